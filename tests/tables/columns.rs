//! Columns by name, in goals, facts, patterns and explanations.

use serde_json::json;

use super::serving_all;
use crate::support::{Client, Project, assert_has};

const STAFF: &str = "Staff ID,homeCity,IBAN,Pay (£),2026\n01,Leeds,GB11,10.5,1\n02,York,GB22,7,2\n03,York,GB33,0.1,3\n";

/// With the table asserted, and with it served.
fn with_staff(check: impl Fn(&Project, &mut Client)) {
    for serve in [Project::serve, serving_all] {
        let project = Project::new();
        project.write("staff.csv", STAFF);
        let mut server = serve(&project);
        server.call("load", json!({"path": "staff.csv", "columns": "pay:decimal"}));
        check(&project, &mut server);
    }
}

#[test]
fn a_row_is_a_goal_wherever_one_can_stand() {
    with_staff(|project, server| {
        project.write(
            "rules.pl",
            ":- module(rules, [city//1, paid/1, first/1]).
             :- meta_predicate tally(0, -).
             tally(Goal, Count) :- aggregate_all(count, Goal, Count).
             paid(Count) :- tally((staff{pay: Pay}, Pay > 1), Count).
             city(City) --> [Id], { staff{staff_id: Id, home_city: City} }.
             :- once(staff{iban: Iban}), assertz(first(Iban)).",
        );
        server.call("load", json!({"path": "rules.pl"}));
        server.remember("north(P) :- staff{staff_id: P, home_city: 'York'}. kept(point{x: 1}).");
        for (goal, expected) in [
            ("north(X)", "'02' '03'"),
            ("paid(X) ; first(X) ; phrase(city(X), ['01'])", "2 'GB11' 'Leeds'"),
            ("staff{2026: 2, iban: X} ; staff{pay: 0.1, iban: X}", "'GB22' 'GB33'"),
            ("setof(_C, staff{home_city: _C}, X)", "['Leeds','York']"),
            ("maplist([_I, _P]>>staff{staff_id: _I, pay: _P}, ['01', '02'], X)", "[10.5,7]"),
            ("member(X, ['01', '09']), \\+ staff{staff_id: X}", "'09'"),
            ("retract(staff{staff_id: '02'}), north(X)", "'03'"),
            ("clause(north(p), X)", "staff(p,'York',_,_,_)"),
            ("kept(X)", "point{x:1}"),
        ] {
            assert_eq!(server.values(goal).join(" "), expected, "{goal}");
        }
        server.call("memories", json!({"action": "create", "name": "other"}));
        let asked = json!({"goal": "default:staff{staff_id: '01', home_city: X}", "memory": "other"});
        assert_eq!(server.values_of(asked), ["'Leeds'"]);
    });
}

#[test]
fn a_row_is_a_fact_and_a_pattern() {
    with_staff(|_, server| {
        let moved = json!({"clauses": "staff{staff_id: '02', home_city: 'Hull', pay: 0.2}.", "replace": "staff{staff_id: '02'}"});
        let reply = server.call("remember", moved);
        assert_eq!([&reply["added"], &reply["removed"]], [1, 1]);
        assert_has(&reply["warnings"], &["iban, 2026", "''"]);
        assert_eq!(server.values("X = staff('02', _, _, _, _), X"), ["staff('02','Hull','',0.2,'')"]);
        let what_if = json!({"goal": "staff{home_city: X}", "without": "staff{pay: 10.5}", "program": "staff{home_city: 'Bath'}."});
        assert_eq!(server.values_of(what_if), ["'York'", "'Hull'", "'Bath'"]);
        assert_eq!(server.call("forget", json!({"pattern": "staff{home_city: 'York'}"}))["removed"], 1);
    });
}

#[test]
fn an_unknown_column_is_an_error_with_the_near_names() {
    with_staff(|_, server| {
        assert_has(
            server.refused("query", json!({"goal": "fail, staff{city: _}"})).message,
            &["near name are: home_city."],
        );
        assert_has(server.refused("remember", json!({"clauses": "a :- staff{ibna: _}."})).message, &["iban"]);
        assert_has(server.refused("forget", json!({"pattern": "staff{age: 3}"})).message, &["staff_id, home_city"]);
        server.remember("early :- later{id: 1}.");
        assert_has(
            server.refused("query", json!({"goal": "early"})).message,
            &["no loaded table is called later", "staff"],
        );
        assert_has(&server.call("check", json!({}))["problems"], &["unknown_column"]);
    });
}

#[test]
fn a_rule_follows_its_columns_through_a_reload_and_into_an_export() {
    with_staff(|project, server| {
        server.remember("north(P) :- staff{staff_id: P, home_city: 'York'}.");
        project.write("staff.csv", "home_city,staff_id\nYork,4\n");
        assert_has(&server.call("load", json!({"path": "staff.csv"}))["warnings"], &["another number of arguments"]);
        assert_eq!(server.values("north(X)"), ["'4'"]);
        let export = project.run(&["export"]).stdout;
        assert_eq!(Project::new().serve().values_of(json!({"goal": "north(X)", "program": export})), ["'4'"]);
    });
}

#[test]
fn an_explanation_shows_only_the_columns_that_were_asked_about() {
    with_staff(|_, server| {
        server.remember("north(P) :- staff{staff_id: P, home_city: 'York', pay: Pay}, Pay > 1.");
        for (goal, said) in [
            ("north('02')", "staff{home_city:'York', pay:7, staff_id:'02'}  [staff.csv:3]"),
            ("north('03')", "✓ staff{home_city:'York', pay:0.1, staff_id:'03'}  [staff.csv:4]"),
            (
                "north('01')",
                "nearest: staff{home_city:'Leeds', pay:10.5, staff_id:'01'}  [staff.csv:2]  (differs in home_city)",
            ),
            ("north('09')", "no row has staff_id '09'"),
            ("north('2')", "There is staff{staff_id:'02'}"),
            ("staff('01', 'York', _, _, _)", "nearest: staff{home_city:'Leeds', staff_id:'01'}"),
            ("aggregate_all(count, staff{home_city: 'York'}, _)", "✓ staff{home_city:'York'}  [staff.csv:3]"),
        ] {
            let goal = goal.replace("'2'", "2");
            let reply = server.call("explain", json!({"goal": goal})).to_string();
            assert_has(&reply, &[said]);
            assert!(!reply.contains("GB") && !reply.contains("hornbox_"), "{reply}");
        }
    });
}

#[test]
fn a_remembered_row_that_a_reload_has_left_behind_is_reported() {
    with_staff(|project, server| {
        server.remember("staff{staff_id: '09'}.");
        project.write("staff.csv", "staff_id\n01\n");
        server.call("load", json!({"path": "staff.csv"}));
        assert_has(
            &server.call("query", json!({"goal": "staff{staff_id: X}"}))["warnings"],
            &["does not see the facts"],
        );
    });
}

#[test]
fn a_row_of_the_most_columns_is_explained() {
    let project = Project::new();
    let row = |prefix: &str| Vec::from_iter((0..1024).map(|number| format!("{prefix}{number}"))).join(",");
    project.write("wide.csv", format!("{}\n{}\n", row("c"), row("")));
    let mut server = project.serve();
    server.call("load", json!({"path": "wide.csv", "header": true}));
    assert_has(&server.call("explain", json!({"goal": "wide{c1023: 1023}"}))["explanation"], &["wide.csv:2"]);
}
