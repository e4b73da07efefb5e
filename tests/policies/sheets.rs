//! A CSV file as a decision table.

use fastrand::Rng;
use serde_json::{Value, json};

use crate::support::{Client, Project, assert_has};

type Test = Box<dyn Fn(&u32) -> bool>;

fn load(project: &Project, server: &mut Client, text: &str, hit: &str) -> Value {
    project.write("t.csv", text);
    server.raw("load", json!({"path": "t.csv", "decides": "out", "hit": hit}))
}

/// With the numbers from 0 to 9 that pass it.
fn number_test(random: &mut Rng) -> (String, Vec<u32>) {
    let low = random.u32(1..8);
    let high = random.u32(low + 1..9);
    let (text, passes): (String, Test) = match random.u8(..9) {
        0 => ("-".into(), Box::new(|_| true)),
        1 => (format!("{low}"), Box::new(move |n| *n == low)),
        2 => (format!("{low}, {high}"), Box::new(move |n| [low, high].contains(n))),
        3 => (format!("not({low}, > {high})"), Box::new(move |n| *n != low && *n <= high)),
        4 => (format!("{high}+"), Box::new(move |n| *n >= high)),
        5 => (format!("< {low}"), Box::new(move |n| *n < low)),
        6 => (format!("[{low}..{high})"), Box::new(move |n| (low..high).contains(n))),
        7 => (format!("({low}..{high}]"), Box::new(move |n| (low + 1..=high).contains(n))),
        _ => (format!("{low}-{high}"), Box::new(move |n| (low..=high).contains(n))),
    };
    (text, (0..10).filter(passes).collect())
}

#[test]
fn random_tables_agree_with_a_plain_evaluator() {
    let (project, mut random) = (Project::new(), Rng::with_seed(27));
    let mut server = project.serve();
    let kinds = [("any", "abc"), ("a", "a"), ("a, b", "ab"), ("not(a)", "bc"), ("c", "c")];
    for hit in ["unique", "unique", "first", "collect", "sum", "min", "max", "count"].repeat(8) {
        let rows = Vec::from_iter(
            (0..random.usize(1..5)).map(|_| (number_test(&mut random), kinds[random.usize(..5)], random.usize(1..4))),
        );
        let lines = rows.iter().map(|((number, _), (kind, _), out)| format!("\"{number}\",\"{kind}\",{out}\n"));
        let text = format!("n,kind,out\n{}", String::from_iter(lines));
        let (mut expected, mut disagrees) = (Vec::new(), false);
        for (n, kind) in (0..10).flat_map(|n| ['a', 'b', 'c'].map(|kind| (n, kind))) {
            let passing =
                rows.iter().filter(|((_, numbers), (_, kinds), _)| numbers.contains(&n) && kinds.contains(kind));
            let outs = Vec::from_iter(passing.map(|(.., out)| *out));
            disagrees |= outs.iter().any(|out| *out != outs[0]);
            expected.push(match hit {
                "collect" => format!("{outs:?}").replace(' ', ""),
                "count" => format!("[{}]", outs.len()),
                _ if outs.is_empty() => "none".to_owned(),
                "sum" => format!("[{}]", outs.iter().sum::<usize>()),
                "min" => format!("[{}]", outs.iter().min().unwrap()),
                "max" => format!("[{}]", outs.iter().max().unwrap()),
                _ => format!("[{}]", outs[0]),
            });
        }
        let reply = load(&project, &mut server, &text, hit);
        assert_eq!(reply["isError"] == true, hit == "unique" && disagrees, "{hit}\n{text}{reply}");
        if reply["isError"] != true {
            let goal = "between(0, 9, N), member(K, [a, b, c]), \
                        catch(findall(O, t(N, K, O), X), error(no_row(_, _, _), _), X = none)";
            assert_eq!(server.values_of(json!({"goal": goal, "limit": 30})), expected, "{hit}\n{text}");
        }
    }
}

#[test]
fn typed_spellings_are_read_or_refused_with_their_place() {
    let project = Project::new();
    let mut server = project.serve();
    for (cell, passing) in [
        ("≥ 18", "18 65 66"),
        ("18 – 65", "18 65"),
        ("between 18 and 65", "18 65"),
        ("65 or over", "65 66"),
        ("under £18.00", "17"),
        (">= 18 and < 65", "18"),
        ("<> 18", "17 65 66"),
        ("ANY", "17 18 65 66"),
    ] {
        assert_ne!(
            load(&project, &mut server, &format!("Title\n\nAge;Out\n{cell};1\n0;1\n"), "collect")["isError"],
            true
        );
        assert_eq!(server.values("member(X, [17, 18, 65, 66]), t(X, _)").join(" "), passing, "{cell}");
    }
    for cell in ["about 18", "65-18", "> 18, < 65", ">> 18", "N/A"] {
        let reply = load(&project, &mut server, &format!("age;out\n< 5;1\n{cell};1\n"), "first");
        assert_eq!(reply["isError"], true, "{cell}");
        assert_has(reply, &["t.csv:3"]);
    }
}

#[test]
fn an_input_that_cannot_be_tested_is_an_error_only_where_it_matters() {
    let project = Project::new();
    let mut server = project.serve();
    load(&project, &mut server, "tier,day,out\nGold,-,1\nsilver,before 2026-04-01,2\notherwise,,3\n", "unique");
    assert_eq!(
        server.values("t{tier: 'Gold', out: X} ; t(silver, '2026-03-31 23:00:00', X) ; t(tin, '', X)"),
        ["1", "2", "3"]
    );
    for (goal, part) in [
        ("t(gold, _, _)", "'Gold'"),
        ("t(silver, '', _)", "missing"),
        ("t(silver, 5, _)", "a date"),
        ("t(_, _, _)", "no value"),
    ] {
        assert_has(server.refused("query", json!({"goal": goal})).message, &[part]);
    }
}

#[test]
fn coverage_diff_and_an_exact_export_work_through_a_table() {
    let project = Project::new();
    let mut server = project.serve();
    load(&project, &mut server, "age,out\n< 18,minor\n18+,adult\n", "unique");
    let program = ":- begin_tests(ages). test(young) :- t(17, minor). :- end_tests(ages).";
    assert_has(server.call("test", json!({"program": program}))["uncovered"].take(), &["t.csv:3"]);
    load(&project, &mut server, "age,out\n< 16,minor\n16+,adult\n", "unique");
    let changed = server.call("diff", json!({"goal": "between(10, 20, Age), t(Age, adult)", "from": 1}));
    assert_has(changed, &["\"Age\":\"16\"", "\"Age\":\"17\""]);
    let clone = Project::new();
    clone.write("kb.pl", project.output(&["export", "--exact"]));
    clone.output(&["sync", "kb.pl"]);
    assert_has(clone.output(&["explain", "t(16, X)"]), &["adult", "t.csv:3"]);
    assert!(!clone.output(&["schema"]).contains("hornbox_"));
}

#[test]
fn what_would_fall_to_the_default_unnoticed_is_refused() {
    let project = Project::new();
    let mut server = project.serve();
    for (table, cause) in [
        ("day,out\nMon-Fri,1", "a text or a range"),
        ("time,out\n09:00-17:00,1", "a text or a range"),
        ("Min spend,out\n5000,1", "names a bound"),
    ] {
        assert_has(load(&project, &mut server, &format!("{table}\notherwise,0\n"), "unique"), &[cause]);
    }
    load(&project, &mut server, "kind,out\nNo,1\ngold and silver,2\nany other,0\n", "unique");
    assert_eq!(server.values("t(tin, X)"), ["0"]);
    for (goal, meant) in [("t(false, _)", "'No'"), ("t(gold, _)", "gold and silver")] {
        assert_has(server.refused("query", json!({"goal": goal})).message, &[meant]);
    }
}
