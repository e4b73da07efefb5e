//! `load` on tables, as people and spreadsheets save them.

use serde_json::json;

use super::{arguments, facts, load_as_t, read_alone};
use crate::support::{Project, assert_has};

#[test]
fn every_spelling_of_a_table_gives_the_same_facts() {
    let project = Project::new();
    let mut server = project.serve();
    let utf16 = "\u{feff}name\tzip\tpay\tsince\r\nAnn, Jr.\t01234\t1200.5\t2020-01-31\r\nbö\t99501\t7\t2021-03-04\r\n";
    let utf16: Vec<u8> = utf16.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for (name, content) in [
        ("a.csv", "name,zip,pay,since\n\"Ann, Jr.\",01234,1200.5,2020-01-31\nbö,99501,7,2021-03-04".as_bytes()),
        ("b.CSV", "\u{feff}NAME;ZIP;PAY;SINCE\r\nAnn, Jr.;01234;1.200,5;31.01.2020\r\nbö;99501;7;04.03.2021\r\n".as_bytes()),
        ("c.csv", "Staff, 2026\n\nname,zip,pay,since,\n,,,,\n\"Ann, Jr.\",01234,\"1,200.5\",1/31/2020,\n\n bö , 99501 ,7,3/4/2021,\n".as_bytes()),
        ("d.csv", "sep=|\nname|zip|pay|since\rAnn, Jr.|01234|1200.5|31 Jan 2020\rbö|99501|7|March 4, 2021\r".as_bytes()),
        ("e.csv", "\"Ann, Jr.\",01234,1200.5,2020-01-31\nbö,99501,7,2021-03-04\n".as_bytes()),
        ("fenced.csv", "```csv\nname,zip,pay,since\n\"Ann, Jr.\",01234,1200.5,2020-01-31\nbö,99501,7,2021-03-04\n```\n".as_bytes()),
        ("f.tsv", &utf16),
        ("g.jsonl", r#"{"name":"Ann, Jr.","zip":"01234","pay":1200.5,"since":"2020-01-31"}

                       {"since":"2021-03-04","pay":7,"zip":"99501","name":"b\u00f6"}"#.as_bytes()),
        ("h.json", r#"{"rows": [{"name":"Ann, Jr.","zip":"01234","pay":1200.5,"since":"2020-01-31"},
                                {"name":"bö","zip":"99501","pay":7,"since":"2021-03-04"}]}"#.as_bytes()),
    ] {
        let expected = "t('Ann, Jr.','01234',1200.5,'2020-01-31') t(bö,'99501',7,'2021-03-04')";
        assert_eq!(read_alone(&project, &mut server, name, content, json!({})).0, expected, "{name}");
    }
}

#[test]
fn a_header_with_a_blank_cell_is_no_title() {
    let project = Project::new();
    let facts = read_alone(&project, &mut project.serve(), "a.csv", ",city\nal,paris\nbo,rome\n", json!({})).0;
    assert_eq!(facts, "t(al,paris) t(bo,rome)");
}

#[test]
fn cells_are_data_and_json_keeps_its_structure() {
    let project = Project::new();
    let mut server = project.serve();
    let rows =
        r#"[{"a": "X), halt, t(", "b": [1, {"k": true}]}, {"a": "\u0000\n\\", "c": 123456789012345678901234567890}]"#;
    let expected = ["t('X), halt, t(',[1,[k-true]],null)", "t('\0\\n\\\\',null,123456789012345678901234567890)"];
    assert_eq!(read_alone(&project, &mut server, "a.json", rows, json!({})).0, expected.join(" "));
}

#[test]
fn the_file_names_the_predicate_and_its_header_documents_it() {
    let project = Project::new();
    project.write("Staff List.csv", "Full Name,age\nann,41\nbo,\n");
    let mut server = project.serve();
    server.call("load", json!({"path": "Staff List.csv"}));
    let schema = server.call("schema", json!({"predicate": "staff_list"}));
    assert_eq!(schema["predicates"][0]["doc"], "staff_list(Full Name, age)");
    assert_eq!(schema["clauses"][1], json!({"text": "staff_list(bo, '').", "sources": ["Staff List.csv:3"]}));
}

#[test]
fn a_broken_table_is_refused_at_its_line() {
    let project = Project::new();
    let mut server = project.serve();
    for (name, content, line, cause) in [
        ("a.csv", "a,b\n1,2\n\nSmith, J,3\n4,5\n", 4, "3 cells"),
        ("one.csv", "name\nSmith, J\nDoe\n", 2, "2 cells"),
        ("b.csv", "a,b\n1,\"2\n3,4\n", 2, "never closed"),
        ("c.jsonl", "{\"a\":1}\n{\"a\":}\n", 2, "not JSON"),
        ("d.jsonl", "{\"a\":1}\n{\"a\":1,\"a\":2}\n", 2, "twice"),
    ] {
        project.write(name, content);
        let error = server.refused("load", json!({"path": name}));
        assert_eq!(error.reply["error"]["line"], line, "{}", error.message);
        assert_has(error.message, &[cause]);
    }
}

#[test]
fn rows_that_are_not_data_are_left_out_with_a_warning_and_lines_keeps_them() {
    let project = Project::new();
    let mut server = project.serve();
    for (content, warning) in [
        ("name,mass\na,10\nb,5\nc,6\nTotal,21\n", "line 5 is a total"),
        ("name,mass\na,10\nb,5\nc,6\n,21\n", "line 5 is a total"),
        ("name,mass\n,kg\na,10\nb,5\nc,6\n", "line 2 has units"),
        ("name,mass\na,10\nb,5\nc,6\n\nSource: our scales\n", "from line 6 on"),
        ("Weights of 2026,\n\nname,mass\na,10\nb,5\nc,6\n", "starts on line 3"),
    ] {
        let (facts, reply) = read_alone(&project, &mut server, "a.csv", content, json!({}));
        assert_eq!(facts, "t(a,10) t(b,5) t(c,6)", "{content}");
        assert_has(&reply["warnings"], &[warning, "`lines`"]);
    }
    let kept = read_alone(&project, &mut server, "a.csv", "name,mass\na,1\nTotal,1\nb,2\n", json!({"lines": "1-3"}));
    assert_eq!(kept.0, "t(a,1) t('Total',1)");
}

#[test]
fn a_guess_about_the_header_is_reported_and_can_be_overridden() {
    let project = Project::new();
    let mut server = project.serve();
    for (content, guessed, header, stated) in [
        ("al,paris\nbo,rome\n", "t(bo,rome)", false, "t(al,paris) t(bo,rome)"),
        ("land,19\nx,5\ny,7\n", "t(land,19) t(x,5) t(y,7)", true, "t(x,5) t(y,7)"),
    ] {
        let (facts, reply) = read_alone(&project, &mut server, "a.csv", content, json!({}));
        assert_eq!(facts, guessed);
        assert_has(&reply["warnings"], &[&format!("`header` as {header}")]);
        let (facts, reply) = read_alone(&project, &mut server, "a.csv", content, json!({"header": header}));
        assert_eq!((&*facts, reply.get("warnings")), (stated, None));
    }
}

#[test]
fn a_quote_in_a_tsv_is_text_unless_a_program_has_quoted_the_cells() {
    let project = Project::new();
    let mut server = project.serve();
    for (content, expected) in [
        ("n\tname\n1\t\"Big day\n2\tThe 12\"\n", r#"t(1,'"Big day') t(2,'The 12"')"#),
        ("n\tname\n1\t\"Heroes\"\n2\tLow\n", r#"t(1,'"Heroes"') t(2,'Low')"#),
        ("\"n\"\t\"name\"\n1\t\"Heroes\"\n", "t(1,'Heroes')"),
        ("n\tname\n1\t\"The 12\"\"\"\n2\t\"two\nlines\"\n", r#"t(1,'The 12"') t(2,'two\nlines')"#),
    ] {
        assert_eq!(read_alone(&project, &mut server, "a.tsv", content, json!({})).0, expected);
    }
}

#[test]
fn pasted_marks_of_direction_load_and_one_line_of_ndjson_is_a_row() {
    let project = Project::new();
    let mut server = project.serve();
    let pasted = "name,n\n\u{202a}al\u{202c},\u{200e}12\u{200e}\nb\u{202e}o,3\n";
    load_as_t(&project, &mut server, "a.csv", pasted, json!({}));
    assert_eq!(project.serve().values("t(_Name, X), ( _Name == al ; atom_length(_Name, 3) )"), ["12", "3"]);
    server.call("forget", json!({"source": "a.csv"}));
    assert_eq!(read_alone(&project, &mut server, "a.ndjson", r#"{"id":1,"tags":[]}"#, json!({})).0, "t(1,[])");
}

#[test]
fn another_encoding_is_refused_until_it_is_named() {
    let project = Project::new();
    let mut server = project.serve();
    project.write("a.csv", b"name,n\nal,1\nZo\xeb \x80,2\n");
    let refusal = server.refused("load", arguments("a.csv", json!({})));
    assert_has(refusal.message, &["a.csv:3", "`encoding`"]);
    assert_has(server.refused("load", arguments("a.csv", json!({"encoding": "elvish"}))).message, &["windows-1252"]);
    server.call("load", arguments("a.csv", json!({"encoding": "cp1252"})));
    assert_eq!(facts(&mut server), "t(al,1) t('Zoë €',2)");
}

#[test]
fn a_row_is_cited_by_its_line_far_into_a_file_with_gaps() {
    let project = Project::new();
    let mut server = project.serve();
    for ending in ["\n", "\r\n", "\r"] {
        let row =
            |n| if n % 100 == 0 { format!("{n},\"a{ending}b\"{ending}{ending}") } else { format!("{n},x{ending}") };
        let rows: String = (1..=12_000).map(row).collect();
        load_as_t(&project, &mut server, "a.csv", format!("n,note{ending}{rows}"), json!({}));
        let line = 1 + 11_999 + 2 * 119;
        assert_has(
            &server.call("explain", json!({"goal": "t(11999, _)"}))["explanation"],
            &[&format!("a.csv:{line}]")],
        );
    }
}

#[test]
fn a_quote_that_a_later_row_closes_is_refused() {
    let project = Project::new();
    let mut server = project.serve();
    project.write("q.csv", "id,name,amount\n1,\"Big Al,10\n2,Bo,20\n3,\"Di\",40\n");
    assert_has(server.refused("load", json!({"path": "q.csv"})).message, &["q.csv:2", "never closed"]);
}
