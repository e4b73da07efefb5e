//! Two clones that share a memory through git lose nothing of either.

use std::fs::{self, File};
use std::process::Command;

use crate::support::{Finished, Project, assert_has, finish};

fn git(project: &Project, words: &[&str]) -> Finished {
    let (template, mut command) = (project.command(&[]), Command::new("git"));
    command.envs(template.get_envs().filter_map(|(name, value)| Some((name, value?))));
    command.args(["-c", "user.name=t", "-c", "user.email=t@example.com", "-c", "pull.rebase=false"]);
    finish(command.args(words).current_dir(project.path("")))
}

/// As `hornbox export --exact > kb.pl && git commit` does.
fn export(project: &Project) -> Finished {
    let finished = finish(project.command(&["export", "--exact"]).stdout(File::create(project.path("kb.pl")).unwrap()));
    if finished.code == 0 {
        git(project, &["add", "kb.pl"]);
        git(project, &["commit", "-m", "export"]);
    }
    finished
}

fn pull(project: &Project, from: &Project) -> i32 {
    git(project, &["pull", "--no-edit", from.path("").to_str().unwrap(), "main"]).code
}

fn clones(clauses: &str) -> [Project; 2] {
    let [first, second] = [Project::new(), Project::new()];
    [&first, &second].into_iter().for_each(|project| drop(git(project, &["init", "--initial-branch", "main"])));
    first.output(&["remember", clauses]);
    export(&first);
    pull(&second, &first);
    second.output(&["sync", "kb.pl"]);
    [first, second]
}

fn values(project: &Project) -> Vec<String> {
    project.serve().values("n(X)")
}

#[test]
fn a_sync_keeps_what_was_never_exported_and_takes_what_was_forgotten_there() {
    let [first, second] = clones("n(1). n(2). n(3). n(last).");
    first.output(&["remember", "n(theirs).", "--replace", "n(1)"]);
    export(&first);
    second.output(&["remember", "n(mine)."]);
    second.output(&["forget", "n(2)"]);
    pull(&second, &first);
    for _ in 0..2 {
        assert_has(second.run(&["sync", "kb.pl"]).stderr, &["keeps changes of its own"]);
        assert_eq!(values(&second), ["3", "last", "theirs", "mine"]);
    }
    export(&second);
    pull(&first, &second);
    first.output(&["sync", "kb.pl"]);
    assert_eq!(values(&first), values(&second));
}

#[test]
fn an_export_does_not_drop_what_a_pull_has_brought() {
    let [first, second] = clones("n(1).");
    first.output(&["remember", "n(theirs)."]);
    export(&first);
    second.output(&["remember", "n(mine)."]);
    pull(&second, &first);
    assert_has(export(&second).stderr, &["hornbox sync kb.pl"]);
    assert_eq!(fs::read(second.path("kb.pl")).unwrap(), fs::read(first.path("kb.pl")).unwrap());
    second.output(&["sync", "kb.pl"]);
    assert_eq!((export(&second).code, values(&second)), (0, ["1", "theirs", "mine"].map(String::from).to_vec()));
}

#[test]
fn git_merges_additions_to_one_predicate_and_stops_at_two_corrections_of_one_fact() {
    let [first, second] = clones("n(1).\n% The rate.\nvat(20).\nbig(X) :-\n    n(X),\n    X > 1.");
    for (project, clause) in [(&first, "n(2)."), (&second, "n(3).")] {
        project.output(&["remember", clause, "--source", "crm"]);
        export(project);
    }
    assert_eq!(pull(&second, &first), 0);
    second.output(&["sync", "kb.pl"]);
    assert_eq!(second.serve().values("big(X)"), ["2", "3"]);
    assert_eq!(fs::read_to_string(second.path("kb.pl")).unwrap().trim_end(), second.output(&["export", "--exact"]));

    for (project, clause) in [(&first, "vat(21)."), (&second, "vat(22).")] {
        project.output(&["remember", clause, "--replace", "vat(_)"]);
        export(project);
    }
    assert_eq!(pull(&second, &first), 1);
    assert_has(second.run(&["sync", "kb.pl"]).stderr, &["merge conflict"]);
}

#[test]
fn a_sync_stops_where_it_cannot_tell_and_either_flag_settles_that() {
    for (flag, expected) in [("--keep", ["0", "3"]), ("--replace", ["0", "2"])] {
        let [first, second] = clones("n(0). n(1).");
        first.output(&["remember", "n(2).", "--replace", "n(1)"]);
        export(&first);
        second.output(&["remember", "n(3).", "--replace", "n(1)"]);
        pull(&second, &first);
        assert_has(second.run(&["sync", "kb.pl"]).stderr, &["both sides", "n(3)", "n(2)", flag]);
        second.output(&["sync", "kb.pl", flag]);
        assert_eq!(values(&second), expected);
    }
    let [first, second] = clones("n(1).");
    second.output(&["remember", "n(mine)."]);
    // This export never reaches the file.
    second.output(&["export", "--exact"]);
    let stranger = Project::new();
    stranger.output(&["remember", "n(mine)."]);
    for project in [&second, &stranger] {
        assert_has(
            project.run(&["sync", first.path("kb.pl").to_str().unwrap()]).stderr,
            &["only the memory has n(mine)"],
        );
    }
}

#[test]
fn a_clone_knows_an_emptied_predicate_and_takes_an_old_violation() {
    let [first, second] = clones("n(1). gone(1). integrity_violation(one) :- n(1).");
    first.output(&["remember", ":- enforce(integrity)."]);
    first.output(&["forget", "gone(_)"]);
    export(&first);
    let third = Project::new();
    for clone in [&second, &third] {
        let finished = clone.run(&["sync", first.path("kb.pl").to_str().unwrap()]);
        assert_eq!((finished.code, clone.run(&["query", "gone(_)"]).code), (0, 1), "{}", finished.stderr);
    }
    assert_has(third.run(&["check"]).stdout, &["one"]);
}

#[test]
fn a_merge_goes_by_supports_and_by_what_a_fact_is_about() {
    let [first, second] = clones("n(old). owner(pay, al). secret(e42).");
    first.output(&["remember", "n(1).", "--source", "wiki"]);
    export(&first);
    pull(&second, &first);
    second.output(&["sync", "kb.pl"]);
    first.output(&["forget", "--source", "wiki"]);
    first.output(&["remember", "owner(db, cy).", "--replace", "owner(pay, _)"]);
    export(&first);
    second.output(&["remember", "n(1).", "--source", "hr"]);
    second.output(&["remember", "owner(mail, di).", "--replace", "owner(pay, _)"]);
    assert_has(second.output(&["purge", "--mentioning", "e42", "--yes"]), &["kb.pl"]);
    pull(&second, &first);
    second.output(&["sync", "kb.pl"]);
    second.output(&["forget", "--source", "hr"]);
    assert_eq!(second.serve().values("n(X) ; owner(X, _) ; secret(X)"), ["old", "db", "mail"]);
}

#[test]
fn changes_over_a_loaded_table_stop_a_sync_until_a_flag_settles_them() {
    let [first, second] = clones("n(0).");
    let share = |rows: &str| {
        first.write("claim.csv", format!("id,amount\nc1,10\nc2,20\n{rows}"));
        first.output(&["load", "claim.csv"]);
        export(&first);
        pull(&second, &first);
    };
    share("");
    second.output(&["sync", "kb.pl"]);
    second.output(&["forget", "claim{id: c1}"]);
    share("c3,45\n");
    assert_has(second.run(&["sync", "kb.pl"]).stderr, &["another version", "--keep"]);
    second.output(&["sync", "kb.pl", "--keep"]);
    assert_eq!(second.serve().values("claim(X, _)"), ["c2", "c3"]);

    for (project, clause) in [(&first, "claim(c2, 21)."), (&second, "claim(c2, 22).")] {
        project.output(&["remember", clause, "--replace", "claim{id: c2}"]);
    }
    export(&first);
    pull(&second, &first);
    assert_has(second.run(&["sync", "kb.pl"]).stderr, &["both sides", "21", "22"]);
}

#[test]
fn no_sync_brings_back_what_was_purged_until_it_is_remembered_again() {
    let [first, second] = clones("n(1). n(e42).");
    second.output(&["remember", "n(e42).", "--source", "bank"]);
    export(&second);
    first.output(&["purge", "--mentioning", "e42", "--yes"]);
    pull(&first, &second);
    for words in [&["sync", "kb.pl"][..], &["sync", "kb.pl", "--replace"]] {
        assert_has(first.run(words).stderr, &["purged here"]);
        assert_eq!(values(&first), ["1"]);
    }
    first.output(&["remember", "n(e42)."]);
    first.output(&["sync", "kb.pl"]);
    assert_eq!(values(&first), ["1", "e42"]);
}

#[test]
fn a_clause_put_before_one_that_the_other_side_replaced_is_a_conflict() {
    let [first, second] = clones("n(X) :- vip(X), !. n(usual). vip(a).");
    first.output(&["remember", "n(other).", "--replace", "n(usual)"]);
    export(&first);
    second.output(&["remember", "n(X) :- staff(X), !. n(usual). staff(b).", "--replace", "n(usual) :- true"]);
    pull(&second, &first);
    assert_has(second.run(&["sync", "kb.pl"]).stderr, &["both sides have changed"]);
}

#[test]
fn an_export_is_refused_after_a_pull_that_took_the_file_back_or_left_a_conflict() {
    let [first, second] = clones("n(1). cap(hotel, 180).");
    first.output(&["remember", "n(e42)."]);
    export(&first);
    pull(&second, &first);
    second.output(&["sync", "kb.pl"]);
    second.output(&["forget", "n(e42)"]);
    export(&second);
    pull(&first, &second);
    assert_has(export(&first).stderr, &["hornbox sync"]);
    first.output(&["sync", "kb.pl", "--replace"]);

    for (project, cap) in [(&first, "cap(hotel, 160)."), (&second, "cap(hotel, 200).")] {
        project.output(&["remember", cap, "--replace", "cap(hotel, _)"]);
        export(project);
    }
    assert_ne!(pull(&second, &first), 0);
    assert_has(export(&second).stderr, &["merge conflict"]);
    assert_has(fs::read_to_string(second.path("kb.pl")).unwrap(), &["<<<<<<<", "160", "200"]);
}
