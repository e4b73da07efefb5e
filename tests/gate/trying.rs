//! Trying a policy before it counts: its examples, `check`, `diff` and the log.

use std::fs;

use super::{POLICY, bash, judged, with_example, with_policy};
use crate::support::assert_has;

#[test]
fn the_examples_pass_their_own_tests_and_checks() {
    for name in ["first", "coding", "shop"] {
        let project = with_example(name);
        assert_has(project.output(&["test", "--memory", "gate"]), &[" passed, 0 failed."]);
        assert!(!project.output(&["check", "--memory", "gate"]).contains("knowledge.pl"), "{name}");
    }
    let wrong = with_policy("deny(C, no) :- runs(C, rm, _).\nexample(pass, shell(\"sudo rm a\")).");
    assert_has(wrong.run(&["test", "--memory", "gate"]).stdout, &["FAILED", "knowledge.pl:2", "got: deny no"]);
}

#[test]
fn check_names_a_rule_that_can_never_match() {
    for (body, cause) in [
        ("tool(C, 'Bash')", "a tool is shell"),
        ("runs(C, git, A), memberchk(\"--force\", A)", "single quotes"),
        ("runs(C, rm, A), memberchk(-rf, A)", "single quotes"),
        ("runs(C, '/bin/rm', _)", "base name"),
        ("writes(C, './a')", "resolved path"),
        ("tool(C, read), runs(C, rm, _)", "cannot all hold"),
        ("result(C, id, _)", "not ended"),
    ] {
        let checked = with_policy(&format!("deny(C, no) :- {body}.")).run(&["check", "--memory", "gate"]).stdout;
        assert_has(checked, &["knowledge.pl:1", "can never match", cause]);
    }
    assert_has(with_policy("deny(C) :- runs(C, rm, _).").run(&["check", "--memory", "gate"]).stdout, &["deny/1"]);
}

#[test]
fn diff_reads_the_other_memories_in_both_versions() {
    let rule = ":- trusts(default).\ndeny(C, no) :- argument(C, customer, Who), default:blocked(Who).";
    let project = with_policy(rule);
    project.output(&["remember", "blocked(c3)."]);
    project.write(POLICY, format!("{rule} 'Odd name'(1). bare."));
    project.write("old.pl", rule);
    assert_has(project.output(&["gate", "diff", "old.pl"]), &["nothing new"]);
    project.write(POLICY, ":- trusts(default).\ndeny(C, no) :- runs(C, rm, _), default:blocked(rm).");
    assert_has(project.run(&["gate", "diff", "old.pl"]).stdout, &["c3", "deny before, pass now"]);
}

#[test]
fn diff_and_the_log_show_what_an_edit_lets_through() {
    let changed = |name: &str, from: &str, to: &str| {
        let project = with_example(name);
        let old = fs::read_to_string(project.path(POLICY)).unwrap();
        project.write("old.pl", &old);
        judged(&project, &bash("git push --mirror"));
        project.write(POLICY, old.replacen(from, to, 1));
        (project.run(&["gate", "diff", "old.pl"]).stdout, project)
    };
    let (said, project) = changed("coding", "forces('--mirror').", "");
    assert_has(said, &["[push, '--mirror']", "deny before, pass now"]);
    assert_has(project.output(&["gate", "log"]), &["git push --mirror", "✓ runs(", "Today's policy would say pass"]);
    let hidden = project.output(&["diff", "--memory", "gate", "--without", "secret('.env')"]);
    assert_has(hidden, &["'.env'", "ask before, pass now"]);
    assert_has(changed("coding", "ask(Call", "deny(Call").0, &["nothing new"]);
    assert_has(changed("coding", "'migrations/').", "'migrations/old/').").0, &["migrations/x"]);
    assert_has(changed("shop", "Amount > 100", "Amount > 50").0, &["nothing new"]);
    assert_has(changed("shop", "Amount > 100", "Amount > 200").0, &["Not sure", ">100"]);
}
