//! The commands `purge` and `compact`.

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::json;

use super::{each, load};
use crate::support::{Client, Finished, Project, assert_has, finish};

const SECRET: &str = "gb99secret";

fn files_with_secret(folder: &Path) -> Vec<PathBuf> {
    let has_it = |path: &Path| {
        fs::read(path).is_ok_and(|bytes| memchr::memmem::find(&bytes.to_ascii_lowercase(), SECRET.as_bytes()).is_some())
    };
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    paths
        .flat_map(
            |path| if path.is_dir() { files_with_secret(&path) } else { Vec::from_iter(has_it(&path).then_some(path)) },
        )
        .collect()
}

/// A purge empties its cache, so these tests have one of their own, which starts with the compiled guest.
struct Apart(Project);

impl Apart {
    fn new() -> Self {
        let project = Project::new();
        project.run(&["query", "true"]);
        fs::create_dir(project.path("../cache")).unwrap();
        for entry in fs::read_dir(crate::support::shared_cache()).unwrap().flatten() {
            if entry.path().extension().is_some_and(|extension| extension == "cwasm") {
                fs::copy(entry.path(), project.path("../cache").join(entry.file_name())).unwrap();
            }
        }
        Self(project)
    }

    fn command(&self, words: &[&str]) -> std::process::Command {
        let mut command = self.0.command(words);
        command.env("HORNBOX_CACHE_DIR", self.0.path("../cache")).env("HORNBOX_ASSERTED_CELLS", "5");
        command
    }

    fn run(&self, words: &[&str]) -> Finished {
        finish(&mut self.command(words))
    }

    fn serve(&self) -> Client {
        Client::start(&mut self.command(&["serve"]))
    }
}

#[test]
fn a_purge_under_a_running_server_leaves_no_trace_and_takes_nothing_else() {
    let apart = Apart::new();
    let (project, mut server) = (&apart.0, apart.serve());
    server.call("memories", json!({"action": "create", "name": "team"}));
    server.call("remember", json!({"clauses": format!("iban(e42, {SECRET})."), "memory": "team"}));
    server.remember(&format!("iban(e42, {SECRET}). iban(e420, kept). note('e42 pays to {SECRET}')."));
    load(project, &mut server, "bank.pl", format!("iban(e42, old_{SECRET}).\niban(e43, kept)."));
    load(project, &mut server, "bank.pl", format!("% e42 has {SECRET}\niban(e42, {SECRET}).\niban(e43, kept)."));
    load(project, &mut server, "iban.csv", format!("person,account\ne44,kept\ne42,{SECRET}\ne45,kept\n"));
    server.call("snapshot", json!({"name": "v1"}));
    let cursor = server.call("query", json!({"goal": "iban(_, X)", "limit": 1}))["cursor"].take();
    assert!(server.call("schema", json!({"search": SECRET}))["clauses"].is_array());
    server.call("forget", json!({"pattern": format!("iban(_, {SECRET})")}));

    let shown = apart.run(&["purge", "--mentioning", "e42"]);
    assert_has(&shown.stdout, &["Would erase", "bank.pl is not changed", "iban.csv is not changed", "--yes"]);
    assert_eq!((shown.code, server.values("team:iban(X, _)")), (1, vec!["e42".to_owned()]));
    assert_eq!(apart.run(&["purge", "--mentioning", "e42", "--yes"]).code, 0);

    assert_eq!(server.raw("query", json!({"cursor": cursor}))["isError"], true);
    for at in [json!(null), json!("v1")] {
        assert_eq!(server.values_of(json!({"goal": "iban(X, _)", "at": at})), ["e420", "e43", "e44", "e45"]);
    }
    assert_has(
        &server.call("explain", json!({"goal": "iban(e43, _), iban(e45, _)"}))["explanation"],
        &["bank.pl:3", "iban.csv:4"],
    );
    assert_eq!(server.call("schema", json!({"search": "e42"}))["clauses"], json!([]));
    assert_eq!(each(&server.call("history", json!({}))["revisions"], "action")[0], "purge");
    for name in ["bank.pl", "iban.csv"] {
        fs::remove_file(project.path(name)).unwrap();
    }
    assert_eq!(server.remember("iban(e46, new).")["added"], 1);
    // There, a temporary file keeps its name until its process ends.
    if crate::support::is_windows() {
        server.close_input_and_wait();
    }
    assert_eq!(files_with_secret(&project.path("..")), [] as [PathBuf; 0]);
}

#[test]
fn a_purge_takes_a_pattern_or_a_source() {
    let apart = Apart::new();
    let (project, mut server) = (&apart.0, apart.serve());
    server.call("remember", json!({"clauses": format!("n({SECRET}). n(shared)."), "source": "crm"}));
    server.remember(&format!("n(shared). iban(e1, {SECRET}). iban(e2, kept)."));
    load(project, &mut server, "a.pl", format!("n(a_{SECRET})."));
    load(project, &mut server, "pay.csv", format!("person,note\ne1,{SECRET}\ne2,kept\ne3,kept\n"));
    for name in ["a.pl", "pay.csv"] {
        fs::remove_file(project.path(name)).unwrap();
    }
    for subject in [["--source", "crm"], ["--source", "a.pl"], ["--pattern", "iban(e1, _). pay{person: e1}."]] {
        assert_has(apart.run(&["purge", subject[0], subject[1], "--yes"]).stdout, &["Erased"]);
    }
    assert_eq!(server.values("n(X) ; iban(X, _) ; pay(X, _)"), ["shared", "e2", "e2", "e3"]);
    assert_eq!(files_with_secret(&project.path("..")), [] as [PathBuf; 0]);
    assert_eq!(apart.run(&["purge", "--pattern", "n(_)", "--yes", "--read-only"]).code, 2);
}

#[test]
fn compacting_keeps_the_snapshots_and_the_later_revisions() {
    let project = Project::new();
    let mut server = project.serve();
    for number in 1..=4 {
        let secret = if number == 1 { SECRET } else { "" };
        load(&project, &mut server, "a.pl", format!("f({number}). % {secret}"));
        server.call("remember", json!({"clauses": format!("n({number})."), "replace": "n(_)"}));
        if number == 2 {
            server.call("snapshot", json!({"name": "second"}));
        }
    }
    assert_eq!(project.run(&["compact", "--before", "7"]).stdout, "Dropped 5 revisions.\n");
    for server in [&mut server, &mut project.serve()] {
        for (at, values) in [("second", ["2", "2"]), ("7", ["4", "3"]), ("8", ["4", "4"])] {
            assert_eq!(server.values_of(json!({"goal": "f(X) ; n(X)", "at": at})), values);
        }
        assert_has(server.refused("query", json!({"goal": "n(X)", "at": "6"})).message, &["compact"]);
    }
    assert_eq!(files_with_secret(&project.path(".hornbox")), [] as [PathBuf; 0]);
    server.call("restore", json!({"to": "second"}));
    assert_eq!(server.values("f(X) ; n(X)"), ["2", "2"]);
}

#[test]
fn a_purge_says_what_else_goes_with_a_directive_and_keeps_a_file_readable() {
    let project = Project::new();
    let mut server = project.serve();
    load(&project, &mut server, "a.pl", ":- forall(member(X, [e1, e2]), assertz(staff(X))).\nnote(`call e3`).");
    load(&project, &mut server, "m.pl", ":- module(m, [e4/0]).\ne4.");
    assert_has(project.run(&["purge", "--mentioning", "e2"]).stderr, &["a.pl loses the whole directive", "e1"]);
    assert_has(project.run(&["purge", "--mentioning", "e3"]).stdout, &["Would erase 1 clause"]);
    assert_has(project.run(&["purge", "--mentioning", "e4", "--yes"]).stderr, &["m.pl", "--source"]);
    assert_eq!(server.values("e4, staff(X)"), ["e1", "e2"]);
}

#[test]
fn a_secret_is_purged_from_every_kind_of_place_in_every_spelling() {
    let (apart, mut random) = (Apart::new(), fastrand::Rng::with_seed(24));
    let (project, mut server) = (&apart.0, apart.serve());
    let mut spelt = || {
        let cased =
            String::from_iter(SECRET.chars().map(|it| if random.bool() { it.to_ascii_uppercase() } else { it }));
        let around = [["", ""], ["to ", "."], ["a\\n", "\\tb"], ["请联系", "确认"], ["old_", "_x"], ["\\u00e9 ", ""]];
        around[random.usize(..around.len())].join(&cased)
    };
    let reading = ":- use_module(library(json)).\n:- open('d.json', read, S), json_read_dict(S, D), close(S),
                   forall((member(R, D), get_dict(name, R, N), atom_string(A, N)), assertz(n(A))).\n";
    for round in 0..4 {
        let clauses = "n('@'). n(\"@\"). n(`@`). n(f([x, '@'-1])). n('@'(1)). '@'(2). n(_{'@': 1}).\n% @\nr(X) :- n(X), X \\== '@'.";
        let mut filled =
            |text: &str| String::from_iter(text.chars().map(|it| if it == '@' { spelt() } else { it.into() }));
        server.remember(&filled(clauses));
        let [source, assumption, name, author] = ["@"; 4].map(|_| filled("@").replace('\\', " "));
        server.call("remember", json!({"clauses": format!("k({round})."), "source": source, "assumption": assumption}));
        server.call("snapshot", json!({"name": name.replace(" n", " ")}));
        assert_eq!(apart.run(&["remember", &format!("k(a{round})."), "--author", &author.replace(" n", " ")]).code, 0);
        project.write("d.json", filled(r#"[{"name": "@", "age": 7}, {"name": "json"}]"#));
        load(
            project,
            &mut server,
            "a.pl",
            filled(&format!(":- dynamic n/1.\n/* @ */ n(file). n('@'). % @\n{reading}")),
        );
        load(project, &mut server, "t.csv", filled("id,name\n1,@\n2,row\n3,@\n"));
        server.call("schema", json!({"search": SECRET}));
    }
    project.output(&["token", "create", &format!("{SECRET}-bot")]);
    for name in ["a.pl", "d.json", "t.csv"] {
        fs::remove_file(project.path(name)).unwrap();
    }
    let finished = apart.run(&["purge", "--mentioning", SECRET, "--yes"]);
    assert_eq!(finished.code, 0, "{}", finished.stderr);
    assert_eq!(server.values("n(X) ; t(_, X) ; aggregate_all(count, k(_), X)"), ["file", "json", "row", "8"]);
    assert_eq!(files_with_secret(&project.path("..")), [] as [PathBuf; 0]);
    if let Some(url) = project.store() {
        assert!(!finish(std::process::Command::new("pg_dump").arg(url)).stdout.to_lowercase().contains(SECRET));
    }
}

#[test]
fn a_purge_matches_numbers_by_value_and_names_over_cells_and_directives() {
    let project = Project::new();
    let mut server = project.serve();
    server.remember(
        "n(4711.0). n(4711.5). n('no. 4711'). n(14711). n('John\\nSmith'). n(p(smith, john)). n(john).
         other('Mary Smith', 'John Doe').",
    );
    load(&project, &mut server, "a.pl", ":- assertz(m(1)).\n:- assertz(m(2)).");
    for subject in [["--mentioning", "4711"], ["--mentioning", "John Smith"], ["--pattern", "m(1)"]] {
        project.output(&["purge", subject[0], subject[1], "--yes"]);
    }
    assert_eq!(server.values("n(X) ; m(X) ; other(X, _)"), ["4711.5", "14711", "john", "2", "'Mary Smith'"]);
}

#[test]
fn a_purge_fails_with_the_place_of_what_it_cannot_erase() {
    let project = Project::local();
    let mut server = project.serve();
    load(&project, &mut server, "a.pl", ":- atom_concat(e, 42, X), assertz(made(X)).");
    load(&project, &mut server, "e43.csv", "id\n1\n");
    project.write(".hornbox/memories/default/knowledge.pl", "own(e44).");
    server.call("memories", json!({"action": "create", "name": "mine", "scope": "global"}));
    server.call("remember", json!({"clauses": "n(e45).", "memory": "mine"}));
    for (subject, place) in [
        (["--mentioning", "e42"], "made(e42)"),
        (["--pattern", "made(_)"], "made(e42)"),
        (["--mentioning", "e43"], "--source e43.csv"),
        (["--mentioning", "e44"], "knowledge.pl:1"),
        (["--mentioning", "e45"], "--memory mine"),
    ] {
        let finished = project.run(&["purge", subject[0], subject[1], "--yes"]);
        assert_eq!((finished.code, finished.stdout.contains("Nothing")), (2, false), "{subject:?}");
        assert_has(finished.stderr, &[place]);
    }
}

#[test]
fn a_purge_names_the_constraints_that_it_broke() {
    let project = Project::new();
    project.serve().remember(
        "boss(a, e42). boss(b, c). staff(a). staff(b). staff(old).
                              integrity_violation(alone(X)) :- staff(X), \\+ boss(X, _).",
    );
    let said = project.run(&["purge", "--mentioning", "e42", "--yes"]).stderr;
    assert!(said.contains("The purge broke") && said.contains("alone(a)") && !said.contains("old"), "{said}");
}
