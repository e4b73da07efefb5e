//! `in_force/2`, brackets, and dates in saved files.

use calamine::{Data, Reader, Xlsx};
use serde_json::json;

use crate::support::{Client, Project, assert_has};

fn with_rates(project: &Project) -> Client {
    project
        .write("fee.csv", "kind,since,until,amount\na,2024-01-01,,12\na,2020-01-01,,10\nb,2021-01-01,2021-12-31,7\n");
    let mut server = project.serve();
    server.call("load", json!({"path": "fee.csv"}));
    server.remember(":- key(fee(kind, since)). :- effective(fee(since, until)).");
    server
}

#[test]
fn each_key_has_the_row_that_started_last_until_it_ends() {
    let project = Project::new();
    let mut server = with_rates(&project);
    for (day, amounts) in
        [("2020-01-01", "10"), ("2021-12-31 23:00:00", "10 7"), ("2023-12-31", "10"), ("2024-01-01", "12")]
    {
        assert_eq!(server.values(&format!("in_force('{day}', fee{{amount: X}})")).join(" "), amounts, "{day}");
    }
    assert!(server.values("in_force('2024-01-01', fee{amount: 10, kind: X})").is_empty());
    let early = server.refused("query", json!({"goal": "in_force('2020-06-01', fee{kind: b})"}));
    assert_has(early.message, &["2021-01-01"]);
    for goal in ["in_force('2023-01-01', fee{kind: a})", "in_force('2023-01-01', fee{kind: a, amount: A}), A > 10"] {
        assert_has(&server.call("explain", json!({"goal": goal}))["explanation"], &["fee.csv:3"]);
    }
    server.remember("fee(a, '2023-01-01', '', 11).");
    assert_eq!(server.values("in_force('2023-12-31', fee{amount: X})"), ["11"]);
}

#[test]
fn decide_finds_the_day_of_a_rate_and_the_amount_of_a_tax() {
    let project = Project::new();
    let mut server = with_rates(&project);
    server.remember(
        ":- changeable((sold/1, income/1)). sold('2025-05-05'). income(900).
         cheap :- sold(D), in_force(D, fee{kind: a, amount: A}), A < 12.
         taxed :- income(I), bracketed(I, [0-0, 500-0.2, 1000-0.4], Tax), Tax >= 200.",
    );
    let mut change = |goal: &str| server.call("decide", json!({"goal": goal}))["changes"][0]["program"].take();
    assert_eq!([change("cheap"), change("taxed")], ["sold('2023-12-31').", "income(1250)."]);
}

#[test]
fn saved_files_have_real_dates_and_two_places() {
    let project = Project::new();
    project.write("t.csv", "day,at,amount\n2026-01-31,2026-01-31 09:30:00,10.50\n,,3\n");
    project.output(&["load", "t.csv"]);
    project.output(&["query", "t(Day, At, Amount)", "--out", "x.xlsx"]);
    project.output(&["query", "t(Day, At, Amount)", "--out", "p.parquet"]);
    let mut workbook: Xlsx<_> = calamine::open_workbook(project.path("x.xlsx")).unwrap();
    let sheet = workbook.worksheet_range("Answers").unwrap();
    assert!(matches!(&sheet[(1, 0)], Data::DateTime(day) if day.as_f64() == 46053.0), "{sheet:?}");
    for name in ["x.xlsx", "p.parquet"] {
        assert_has(project.output(&["load", name]), &["{day: date, at: date, amount: decimal}"]);
    }
    assert_eq!(project.serve().values("t(D, A, X), x(D, A, X), p(D, A, X)")[0], "10.5");
}
