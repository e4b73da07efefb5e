//! `load` on tables, as people and spreadsheets save them.

use serde_json::{Value, json};

use crate::support::{Client, Project, assert_has};

/// The facts that a file gives, and the reply to loading it.
fn load(project: &Project, server: &mut Client, name: &str, content: &[u8], arity: usize) -> (Vec<String>, Value) {
    project.write(name, content);
    let reply = server.call("load", json!({"path": name, "predicate": "t"}));
    let facts = server.values(&format!("functor(X, t, {arity}), X"));
    server.call("forget", json!({"source": name}));
    (facts, reply)
}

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
        let expected = ["t('Ann, Jr.','01234',1200.5,'2020-01-31')", "t(bö,'99501',7,'2021-03-04')"];
        assert_eq!(load(&project, &mut server, name, content, 4).0, expected, "{name}");
    }
}

#[test]
fn a_column_stays_text_when_a_number_or_date_would_lose_or_guess() {
    let project = Project::new();
    let mut server = project.serve();
    for (cells, expected, warning) in [
        ("1.1;1.10", "t('1.1') t('1.10')", "one number"),
        ("+4912345;5", "t('+4912345') t('5')", "line 2"),
        ("0.12345678901234567890123;1", "t('0.12345678901234567890123') t('1')", "line 2"),
        ("a;Total", "t(a) t('Total')", "looks like a total"),
        ("12;n/a", "t('12') t('n/a')", "n/a on line 3"),
        ("01/02/2024;03/04/2024", "t('01/02/2024') t('03/04/2024')", "day or the month"),
        ("\"1,234\";5", "t('1,234') t('5')", "thousands"),
        ("123456789012345678901234567890;-1.5e-3", "t(123456789012345678901234567890) t(-0.0015)", ""),
    ] {
        let (facts, reply) =
            load(&project, &mut server, "a.csv", format!("x\n{}", cells.replace(';', "\n")).as_bytes(), 1);
        assert_eq!(facts.join(" "), expected);
        assert_has(&reply["warnings"], &[warning]);
    }
}

#[test]
fn a_header_with_a_blank_cell_is_no_title() {
    let project = Project::new();
    let facts = load(&project, &mut project.serve(), "a.csv", b",city\nal,paris\nbo,rome\n", 2).0;
    assert_eq!(facts, ["t(al,paris)", "t(bo,rome)"]);
}

#[test]
fn cells_are_data_and_json_keeps_its_structure() {
    let project = Project::new();
    let mut server = project.serve();
    let rows =
        r#"[{"a": "X), halt, t(", "b": [1, {"k": true}]}, {"a": "\u0000\n\\", "c": 123456789012345678901234567890}]"#;
    let expected = ["t('X), halt, t(',[1,[k-true]],null)", "t('\0\\n\\\\',null,123456789012345678901234567890)"];
    assert_eq!(load(&project, &mut server, "a.json", rows.as_bytes(), 3).0, expected);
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
