//! The types of columns: guessed, stated, and taken from earlier files.

use serde_json::json;

use super::{arguments, facts, load_as_t, read_alone, settled};
use crate::support::{Project, assert_has};

/// A file with a column `x` of these cells, which are parted by `|`.
fn column_of(cells: &str) -> String {
    let rows = cells.split('|').map(|cell| format!("\"{cell}\"\n"));
    rows.fold("x\n".to_owned(), |all, row| all + &row)
}

#[test]
fn a_guess_loses_nothing_and_is_reported_where_it_could_change_an_answer() {
    let project = Project::new();
    let mut server = project.serve();
    for (cells, expected, warning) in [
        ("344.4|344.40|2.5", "t(344.4) t(344.4) t(2.5)", ""),
        ("+3|-2|+5", "t(3) t(-2) t(5)", "respelled"),
        ("1|2|X", "t(1) t(2) t('X')", "X on line 4"),
        ("CHF 5|6.50 CHF", "t(5) t(6.5)", "respelled"),
        ("02.03.2026|04.03.2026", "t('2026-03-02') t('2026-03-04')", "respelled"),
        ("31/01/24|03/04/24", "t('2024-01-31') t('2024-04-03')", "respelled"),
        ("1/15/98 1:30 PM|2/3/26", "t('1998-01-15 13:30:00') t('2026-02-03')", "respelled"),
        (
            "2026-10-25T02:30:00+02:00|2026-10-25 02:10:00.5Z",
            "t('2026-10-25 00:30:00') t('2026-10-25 02:10:00.500')",
            "UTC",
        ),
        ("2026-01-01T00:30-0130|2026-01-01 05:45:00 +05:45", "t('2026-01-01 02:00:00') t('2026-01-01')", "UTC"),
        ("+4912345|5", "t('+4912345') t('5')", "line 2"),
        ("0.12345678901234567890123|1", "t(0.12345678901234567890123) t(1)", ""),
        ("12|3a", "t('12') t('3a')", "3a on line 3"),
        ("01/02/2024|03/04/2024", "t('01/02/2024') t('03/04/2024')", "x:date(dmy)"),
        ("26/01/31|26/02/14", "t('26/01/31') t('26/02/14')", "date(ymd)"),
        ("2024-01-31|soon|2024-02-01", "t('2024-01-31') t(soon) t('2024-02-01')", "soon on line 3"),
        ("1,234|5", "t(1234) t(5)", "respelled"),
        ("1|1,2|3", "t(1) t('1,2') t(3)", "1,2 on line 3"),
        ("$5|€6", "t('$5') t('€6')", "different currencies"),
        ("5%|6", "t('5%') t('6')", "different units"),
        ("12|N/A|\\N|#DIV/0!", r"t(12) t('N/A') t('\\N') t('#DIV/0!')", "N/A on line 3"),
        ("03/15/2026|NULL|11/02/2026", "t('2026-03-15') t('NULL') t('2026-11-02')", "NULL on line 3"),
        ("$1,227.08|($118.13)|-$0.10|$7", "t(1227.08) t(-118.13) t(-0.1) t(7)", "respelled"),
        ("1 200,50 €|3,5 €", "t(1200.5) t(3.5)", "x:text"),
        ("12.5%|7%|-0.1 %", "t(0.125) t(0.07) t(-0.001)", "respelled"),
        ("TRUE|False", "t(true) t(false)", "respelled"),
        ("147.22000122070312|1.000000000000000056e-01", "t(147.22000122070312) t(0.1)", ""),
        ("123456789012345678901234567890|-1.5e-3|-0.0", "t(123456789012345678901234567890) t(-0.0015) t(0)", ""),
    ] {
        let (facts, reply) = read_alone(&project, &mut server, "a.csv", column_of(cells), json!({"header": true}));
        assert_eq!(facts, expected);
        assert_has(&reply["warnings"], &[warning]);
        assert_eq!(warning.is_empty(), reply.get("warnings").is_none(), "{reply}");
    }
}

#[test]
fn a_doubt_about_a_column_is_refused_and_each_type_that_it_offers_loads() {
    let project = Project::new();
    let mut server = project.serve();
    for (cells, cause, ways) in [
        ("1.1|1.10", "one number", ["t(1.1) t(1.1)", "t('1.1') t('1.10')"]),
        ("1,234|5,678", "thousands", ["t(1234) t(5678)", "t(1.234) t(5.678)"]),
        ("2|2,5|3|1,5", "among whole numbers", ["t(2) t(2.5) t(3) t(1.5)", "t('2') t('2,5') t('3') t('1,5')"]),
        ("£1.50|TBC|£2", "TBC on line 3", ["t(1.5) t('TBC') t(2)", "t('£1.50') t('TBC') t('£2')"]),
        ("14/08/57|31/01/25", "century", ["t('1957-08-14') t('2025-01-31')", "t('2057-08-14') t('2025-01-31')"]),
        (
            "2026-01-01 10:00+01|2026-01-01 10:00",
            "time zone",
            ["t('2026-01-01 09:00:00') t('2026-01-01 10:00:00')", "t('2026-01-01 10:00+01') t('2026-01-01 10:00')"],
        ),
    ] {
        project.write("a.csv", column_of(cells));
        let refusal = server.refused("load", arguments("a.csv", json!({}))).message;
        assert_has(&refusal, &[cause]);
        let loaded = settled(&refusal)
            .into_iter()
            .map(|way| read_alone(&project, &mut server, "a.csv", column_of(cells), way).0);
        assert_eq!(Vec::from_iter(loaded), ways);
    }
}

#[test]
fn one_refusal_has_all_doubts_and_repeats_what_was_stated() {
    let project = Project::new();
    let mut server = project.serve();
    project.write("a.csv", "id\tborn\tpay\n7\t14/08/25\t1,234\n8\t15/08/25\t5,678\n");
    let refusal = server.refused("load", arguments("a.csv", json!({"columns": "id:text"}))).message;
    let ways = settled(&refusal);
    assert_eq!(ways, [json!({"columns": "id:text, born:date(dmy from 1930), pay:decimal(point)"})]);
    server.call("load", arguments("a.csv", ways[0].clone()));
    assert_eq!(facts(&mut server), "t('7','2025-08-14',1234) t('8','2025-08-15',5678)");
}

#[test]
fn a_column_follows_the_spelling_that_another_shows_and_its_name_tells_versions() {
    let project = Project::new();
    let mut server = project.serve();
    for (name, content, expected) in [
        ("a.csv", "from,to\n01/02/2026,28/02/2026\n", "t('2026-02-01','2026-02-28')"),
        ("a.csv", "a;b\n1.234;0,5\n", "t(1234,0.5)"),
        ("a.csv", "version,price\n3.9,1.1\n3.10,1.10\n", "t('3.9',1.1) t('3.10',1.1)"),
        ("a.json", r#"[{"day": "31/01/2026"}, {"day": "02/03/2026"}]"#, "t('2026-01-31') t('2026-03-02')"),
    ] {
        assert_eq!(read_alone(&project, &mut server, name, content, json!({})).0, expected);
    }
}

#[test]
fn dates_that_stayed_text_are_matched_with_no_date() {
    let project = Project::new();
    let mut server = project.serve();
    load_as_t(&project, &mut server, "a.csv", "id,day\na,02/03/2026\n", json!({}));
    project.write("rate.csv", "day,rate\n2026-03-02,5\n");
    server.call("load", json!({"path": "rate.csv"}));
    for goal in
        ["t{day: '2026-03-02'}", "t(_, D), D == '2026-03-02'", "aggregate_all(count, (t{day: D}, rate{day: D}), N)"]
    {
        assert_has(server.refused("query", json!({"goal": goal})).message, &["day:date(dmy)"]);
    }
    assert_eq!(server.values("t(X, '02/03/2026')"), ["a"]);
}

#[test]
fn a_stated_type_overrides_any_guess() {
    let project = Project::new();
    let mut server = project.serve();
    for (kind, cells, expected) in [
        ("text", "7|1.50", "t('7') t('1.50')"),
        ("integer", "007|+5|3.0", "t(7) t(5) t(3)"),
        ("integer(comma)", "1.000", "t(1000)"),
        ("number", "1.1|1.10|2", "t(1.1) t(1.1) t(2)"),
        ("decimal", "0.10|$1,000.00|(0.125)|12%", "t(0.1) t(1000) t(-0.125) t(0.12)"),
        ("decimal", "0.0000000000000000000025", "t(0.0000000000000000000025)"),
        (
            "date(dmy)",
            "01/02/26|3.4.2026 1:30 PM|46023|20260102",
            "t('2026-02-01') t('2026-04-03 13:30:00') t('2026-01-01') t('2026-01-02')",
        ),
        ("date", "13/02/2026|01/02/2026", "t('2026-02-13') t('2026-02-01')"),
        ("boolean", "Yes|0", "t(true) t(false)"),
        ("any", "12|3a|007", "t(12) t('3a') t('007')"),
    ] {
        let stated = json!({"columns": format!("X:{kind}")});
        assert_eq!(read_alone(&project, &mut server, "a.csv", column_of(cells), stated).0, expected);
    }
    for (columns, cells, causes) in [
        ("x:integer", "1|2.5", ["a.csv:3", "2.5"]),
        ("x:date", "01/02/2026", ["line 2", "date(mdy)"]),
        ("x:date(mdy)", "13/02/2026", ["a.csv:2", "date(mdy)"]),
        ("x:money", "1", ["x:money", "decimal"]),
        ("x:text, y:text", "1", ["no column y", "It has: x"]),
    ] {
        project.write("a.csv", column_of(cells));
        assert_has(server.refused("load", arguments("a.csv", json!({"columns": columns}))).message, &causes);
    }
}

#[test]
fn a_later_file_and_a_reload_are_matched_by_name_and_take_the_same_types() {
    let project = Project::new();
    let mut server = project.serve();
    load_as_t(
        &project,
        &mut server,
        "jan.csv",
        "Emp,Amount,Day\n01001,5,31/01/2026\n",
        json!({"columns": "amount:decimal"}),
    );
    let reply = load_as_t(&project, &mut server, "feb.csv", "day,amount,emp\n01/02/2026,0.5,10020\n", json!({}));
    assert_has(&reply["warnings"], &["is read as dmy", "column emp is text here"]);
    load_as_t(&project, &mut server, "mar.jsonl", r#"{"amount": 0.1, "emp": 7}"#, json!({}));
    load_as_t(&project, &mut server, "jan.csv", "amount,day,emp\n2.5,2026-01-30,1\n", json!({}));
    let all = "t('1',2.5,'2026-01-30') t('10020',0.5,'2026-02-01') t('7',0.1,null)";
    assert_eq!(facts(&mut server), all);

    project.write("apr.csv", "emp,amount,day\n1,2,2026-04-01\n2,lots,2026-04-02\n");
    assert_has(server.refused("load", arguments("apr.csv", json!({}))).message, &["apr.csv:3", "lots", "amount"]);
    assert_eq!(facts(&mut server), all);
}

#[test]
fn guessed_integers_make_room_for_fractions_but_not_for_codes() {
    let project = Project::new();
    let mut server = project.serve();
    for (name, cells) in [("a.csv", "1"), ("b.csv", "2.0"), ("c.csv", "2.5")] {
        load_as_t(&project, &mut server, name, column_of(cells), json!({}));
    }
    assert_eq!(facts(&mut server), "t(1) t(2) t(2.5)");
    project.write("d.csv", column_of("007"));
    assert_has(server.refused("load", arguments("d.csv", json!({}))).message, &["007", "x:text"]);
}

#[test]
fn the_files_of_one_load_are_typed_together() {
    let project = Project::new();
    project.write("in/a.csv", "id,day\n10020,01/02/2026\n");
    project.write("in/b.csv", "day,id\n28/02/2026,01001\n");
    let mut server = project.serve();
    let reply = server.call("load", arguments("in", json!({})));
    assert_eq!(facts(&mut server), "t('10020','2026-02-01') t('01001','2026-02-28')");
    let columns = json!([{"name": "id", "type": "text"}, {"name": "day", "type": "date"}]);
    assert_eq!(reply["predicates"], json!([{"name": "t", "arity": 2, "count": 2, "columns": columns}]));
}

#[test]
fn what_was_stated_holds_for_a_reload() {
    let project = Project::new();
    let mut server = project.serve();
    let stated = json!({"header": false, "columns": "from, to, cost:decimal"});
    load_as_t(&project, &mut server, "a.csv", "a,b,1\n", stated);
    load_as_t(&project, &mut server, "a.csv", "a,b,NA\nb,c,0.1\n", json!({}));
    assert_eq!(server.values("t{from: _From, cost: _Cost}, X = _From-_Cost"), ["a-'NA'", "b-0.1"]);
}

#[test]
fn headings_that_give_one_name_keep_their_columns_in_any_order() {
    let project = Project::new();
    let mut server = project.serve();
    let reply = load_as_t(&project, &mut server, "a.csv", "k,Margin,Margin %\na,500,5\n", json!({}));
    assert_has(&reply["warnings"], &["`Margin %` is named margin_2"]);
    load_as_t(&project, &mut server, "b.csv", "k,Margin %,Margin\nb,7,700\n", json!({}));
    assert_eq!(server.values("t{margin: X}"), ["500", "700"]);
}

#[test]
fn values_that_would_not_meet_across_files_are_converted_or_reported() {
    let project = Project::new();
    let mut server = project.serve();
    load_as_t(&project, &mut server, "a.csv", "k,paid\na,10.5\n", json!({}));
    assert_eq!(server.values("t{k: X, paid: 10.5}"), ["a"]);
    let reply = load_as_t(&project, &mut server, "b.csv", "k,paid\nb,10.5\n", json!({"columns": "paid:number"}));
    assert_has(&reply["warnings"], &["number here, but decimal in a.csv"]);

    project.write("cost/us.csv", "k,cost\na,$10\n");
    project.write("cost/eu.csv", "k,cost\nb,€20\n");
    server.call("load", json!({"path": "cost/*.csv", "predicate": "cost"}));
    assert_eq!(server.values("cost(a, X)"), ["'$10'"]);
}

#[test]
fn dates_that_lost_their_format_and_a_row_of_dashes_for_units_are_reported() {
    let project = Project::new();
    let mut server = project.serve();
    let reply = load_as_t(&project, &mut server, "a.csv", "k,pay,Due Date\n,-,\na,5,43861\nb,7,43862\n", json!({}));
    assert_has(&reply["warnings"], &["line 2 has units", "count of days"]);
    assert_eq!(server.values("t(X, _, _)"), ["a", "b"]);
}
