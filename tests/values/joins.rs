//! Two tables that spell one value in two ways.

use serde_json::json;

use super::{assert_values, on_both_kinds_of_table, refusal};
use crate::support::{Project, assert_has};

#[test]
fn a_whole_decimal_joins_an_integer() {
    let files = [("sale.csv", "size,units\n7.0,1\n7.5,2\n"), ("shoe.csv", "size,name\n7,a\n8,b\n")];
    on_both_kinds_of_table(&files, |server| {
        let goals = ["sale{size: _S}, shoe{size: _S, name: X}", "shoe{size: _S, name: X}, sale{size: _S}"];
        assert_values(server, &goals.map(|goal| (goal, "a")));
    });
}

#[test]
fn text_against_numbers_is_an_error_that_names_both_columns() {
    let files = [
        ("area.csv", "zip,town\n02134,boston\n10001,nyc\n"),
        ("sale.csv", "code,amount\n10001,5\n10001,6\n"),
        ("rules.pl", "sold(T, A) :- area{zip: Z, town: T}, sale{code: Z, amount: A}.\n"),
    ];
    on_both_kinds_of_table(&files, |server| {
        for goal in [
            "area{zip: Z}, sale{code: Z}",
            "sale{code: Y}, area{zip: Z}, Y == Z",
            "aggregate_all(sum(A), sold(nyc, A), X)",
            "area{zip: Z}, \\+ sale{code: Z}",
        ] {
            assert_has(refusal(server, goal), &["zip of area", "code of sale"]);
        }
    });
}

#[test]
fn a_second_file_in_another_currency_is_refused() {
    let project = Project::new();
    let mut server = project.serve();
    let mut load = |name: &str, amount: &str| {
        project.write(name, format!("id,amount\na,{amount}\n"));
        server.raw("load", json!({"path": name, "predicate": "bill"}))["structuredContent"].take()
    };
    assert_eq!([&load("a.csv", "£5.10")["added"], &load("b.csv", "£1")["added"], &load("c.csv", "2")["added"]], [1; 3]);
    assert_has(&load("d.csv", "$7.00")["error"], &["$7.00 on line 2 is not in £"]);
    assert_eq!(server.values("aggregate_all(sum(_A), bill{amount: _A}, X)"), ["8.1"]);
}
