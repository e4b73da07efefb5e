//! A folder or a glob is one revision, and each of its files is a source.

use serde_json::json;

use super::load;
use crate::support::{Project, assert_has};

#[test]
fn equal_rows_of_two_tables_both_count_and_a_file_that_has_gone_is_dropped() {
    let project = Project::new();
    project.write("months/jan.csv", "item,price\ncoffee,3\ntea,7");
    let february = project.write("months/feb.csv", "item,price\ncoffee,3");
    project.write("months/old/dec.csv", "item,price\ncake,100");
    let mut server = project.serve();
    let mut total = || {
        let revision = server.call("load", json!({"path": "months/*.csv", "predicate": "sale"}))["revision"].take();
        (revision, server.values("aggregate_all(sum(_P), sale(_, _P), X)").remove(0))
    };
    assert_eq!(total(), (json!(1), "13".to_owned()));
    project.run(&["load", "months/f*.csv", "--predicate", "sale"]);
    std::fs::remove_file(february).unwrap();
    assert_eq!(total(), (json!(3), "10".to_owned()));
    assert_has(server.refused("load", json!({"path": "months/*.pl"})).message, &["no Prolog file"]);
}

#[test]
fn a_folder_starts_from_the_files_that_load_the_others() {
    let project = Project::new();
    project.write("app/facts.pl", "ann likes tea.");
    project.write("app/main.pl", ":- op(700, xfx, likes).\n:- include(facts).");
    project.write("app/all.plt", ":- begin_tests(all).\ntest(tea) :- ann likes tea.\n:- end_tests(all).");
    project.write("app/.old/main.pl", "broken(");
    let mut server = project.serve();
    assert_eq!(load(&mut server, "app").get("warnings"), None);
    assert_eq!(server.values("run_tests, ann likes X"), ["tea"]);
    assert_eq!(server.call("schema", json!({}))["sources"], json!(["app"]));
    server.call("forget", json!({"source": "app/"}));
    assert_eq!(server.values("likes(_, X)"), [""; 0]);
}

#[test]
fn a_file_keeps_its_place_and_an_included_one_is_the_same_source() {
    let project = Project::new();
    project.write("rules.pl", ":- include(rates).\nfee(X) :- rate(X), !.");
    project.write("rates.pl", "rate(1).");
    let mut server = project.serve();
    load(&mut server, "rules.pl");
    server.remember("fee(default).");
    for (changed, rate) in [("rules.pl", "2"), ("rates.pl", "3")] {
        project.write("rates.pl", format!("rate({rate})."));
        load(&mut server, changed);
        assert_eq!(server.values("fee(X) ; rate(X)"), [rate, rate]);
    }
}
