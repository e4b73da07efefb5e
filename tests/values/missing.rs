//! Missing cells and dates are never ordered as if they were something else.

use serde_json::json;

use super::{assert_values, hints, on_both_kinds_of_table, refusal};
use crate::support::{Project, assert_has};

const STAFF: (&str, &str) = (
    "staff.csv",
    "name,salary,filed,country\nann,100.50,2026-03-30,NA\nbob,,,FR\ncy,N/A,N/A,FR\ndi,300,-,\ned,20,2026-04-01,DE\n",
);

#[test]
fn a_missing_cell_keeps_its_term_and_can_be_left_out() {
    on_both_kinds_of_table(&[STAFF], |server| {
        assert_values(
            server,
            &[
                ("staff{salary: X}, missing(X)", "'' 'N/A'"),
                ("staff{name: X, filed: _D}, missing(_D)", "bob cy di"),
                ("staff{name: X, country: _C}, missing(_C)", "di"),
                ("aggregate_all(sum(_S), (staff{salary: _S}, \\+ missing(_S)), X)", "420.5"),
                ("staff{name: X, filed: _D}, \\+ missing(_D), _D @=< '2026-03-31'", "ann"),
            ],
        );
    });
}

#[test]
fn ordering_or_calculating_with_one_names_its_table_column_and_line() {
    on_both_kinds_of_table(&[STAFF], |server| {
        for (goal, column, line) in [
            ("staff{name: bob, filed: _D}, \\+ _D @> '2026-03-31'", "filed", "3"),
            ("staff{name: cy, filed: _D}, _D @=< '2026-03-31'", "filed", "4"),
            ("staff{name: di, filed: _D}, compare(_, _D, '2026-03-31')", "filed", "5"),
            ("staff{filed: _D}, _D @< '2026-03-31'", "filed", "3"),
            ("staff{salary: _S}, _S > 1000", "salary", "3"),
            ("staff{name: cy, salary: _S}, X is _S * 2", "salary", "4"),
            ("aggregate_all(sum(_S), staff{salary: _S}, X)", "salary", "3"),
            ("aggregate_all(max(_S), staff{salary: _S}, X)", "salary", "3"),
            ("findall(_S, staff{salary: _S}, _L), max_member(X, _L)", "salary", "3"),
            ("findall(_S, staff{salary: _S}, _L), sum_list(_L, X)", "salary", "3"),
        ] {
            let message = refusal(server, goal);
            assert_has(
                format!("{goal}: {message}").replacen(goal, "", 1),
                &[column, &format!("staff.csv:{line}"), "missing"],
            );
        }
    });
}

#[test]
fn sorting_or_joining_on_missing_cells_gets_a_hint() {
    on_both_kinds_of_table(&[STAFF, ("office.csv", "city,country\nparis,FR\nnowhere,\n")], |server| {
        for goal in [
            "order_by([desc(S)], staff{name: N, salary: S})",
            "findall(_S, staff{salary: _S}, _L), msort(_L, X)",
            "staff{name: N, country: C}, office{city: T, country: C}",
        ] {
            assert_has(hints(server, goal), &["missing cells"]);
        }
        assert_eq!(hints(server, "order_by([desc(S)], (staff{salary: S}, \\+ missing(S)))"), "null");
    });
}

#[test]
fn decide_asks_for_a_missing_cell_if_it_may_and_refuses_otherwise() {
    let rules = ("rules.pl", "in_time(N) :- staff{name: N, filed: D}, \\+ D @> '2026-03-31'.\n");
    on_both_kinds_of_table(&[STAFF, rules], |server| {
        for name in ["bob", "cy", "di"] {
            let goal = format!("in_time({name})");
            assert_has(server.refused("decide", json!({"goal": goal})).message, &["filed", "missing"]);
            let program = ":- askable(staff{name: +, filed: -}).";
            assert_eq!(server.call("decide", json!({"goal": goal, "program": program}))["outcome"], "open", "{name}");
        }
    });
}

#[test]
fn a_date_is_ordered_against_dates_alone() {
    let files = [("t.csv", "id,due\na,2026-03-30\nb,2026-04-01\n"), ("u.csv", "id,due\na,05/01/2025\nb,11/12/2024\n")];
    on_both_kinds_of_table(&files, |server| {
        for limit in ["\"2026-03-31\"", "2026-03-31", "date(2026, 3, 31)", "'31/03/2026'", "'2026-3-31'", "20260331"] {
            assert_has(refusal(server, &format!("t{{due: D}}, D @< {limit}")), &["Write '2026-03-31'"]);
        }
        assert_has(refusal(server, "u{due: D}, D @< '2024-12-31'"), &["due:date(dmy)"]);
        assert_values(
            server,
            &[("t{id: X, due: _D}, _D @< '2026-03-31'", "a"), ("msort([b, '2026-03-31', 1], X)", "[1,'2026-03-31',b]")],
        );
    });
}

#[test]
fn days_are_counted_exactly_and_never_from_a_missing_date() {
    let rules = "days(N, D) :- staff{name: N, filed: F}, parse_time(F, End), parse_time('2026-03-27', Start), D is (End - Start) / 86400.
                 late(N) :- days(N, D), D > 3.";
    on_both_kinds_of_table(&[STAFF, ("rules.pl", rules), ("u.csv", "id,due\na,05/01/2025\n")], |server| {
        assert_values(
            server,
            &[("days(ann, 3), days(ann, _D), X is _D * 0.10", "0.3"), ("\\+ parse_time(soon, _), X = no", "no")],
        );
        assert_has(refusal(server, "\\+ late(cy)"), &["filed", "staff.csv:4"]);
        assert_has(server.refused("decide", json!({"goal": "\\+ late(bob)"})).message, &["filed", "staff.csv:3"]);
        assert_has(refusal(server, "u{due: D}, parse_time(D, T)"), &["due:date(dmy)"]);
        for other in ["1.5", "1.5e9"] {
            assert_has(refusal(server, &format!("'2026-01-05' @< {other}")), &["not a date"]);
        }
    });
}

#[test]
fn a_stated_order_of_day_and_month_outlasts_a_mistyped_cell() {
    let project = Project::new();
    let mut server = project.serve();
    project.write("t.csv", "id,day\na,05/04/2026\n");
    server.call("load", json!({"path": "t.csv", "columns": "day:date(dmy)"}));
    project.write("t.csv", "id,day\na,05/04/2026\nb,04/13/2026\n");
    assert_has(server.refused("load", json!({"path": "t.csv"})).message, &["04/13/2026", "date(dmy)"]);
    assert_eq!(server.values("t{day: X}"), ["'2026-04-05'"]);
}

#[test]
fn a_cell_that_a_rule_tests_for_may_stay_missing() {
    let rules = ":- askable(staff{name: +, filed: -}).\nunfiled(N) :- staff{name: N, filed: D}, missing(D).";
    on_both_kinds_of_table(&[STAFF, ("rules.pl", rules)], |server| {
        let open = server.call("decide", json!({"goal": "unfiled(bob)"}));
        assert_eq!(open["outcome"], "open");
        for outcome in ["yes", "no"] {
            let program = open["scenarios"][outcome]["program"].as_str().unwrap();
            assert_eq!(server.call("decide", json!({"goal": "unfiled(bob)", "program": program}))["outcome"], outcome);
        }
    });
}

#[test]
fn a_mistyped_date_and_a_tabled_maximum_are_errors_too() {
    let paid = ("paid.csv", "id,day\na,2026-03-31\nb,2026-31-03\nc,2026-02-29\nd,TBC\n");
    let rules = ("rules.pl", ":- table best(max).\nbest(S) :- staff{salary: S}.");
    on_both_kinds_of_table(&[STAFF, paid, rules], |server| {
        for id in ["b", "c", "d"] {
            for test in ["parse_time(D, _)", "D @> '2026-01-01'"] {
                assert_has(refusal(server, &format!("paid{{id: {id}, day: D}}, {test}")), &["not a date"]);
            }
        }
        assert_has(refusal(server, "best(X)"), &["salary", "missing"]);
        assert_values(server, &[("paid{id: a, day: X}, X @> '2026-02-31'", "'2026-03-31'")]);
    });
}
