//! Stores as each release wrote them open whole, and copies of a store can be put back.

use std::fs;

use serde_json::json;

use crate::support::{Project, assert_has};

/// What release 7c96f9a answered at revisions 1 to 11 of `format_1_files.sql`.
const HISTORY: [&str; 11] = [
    "[0]-[]",
    "[0,1,2,3]-[]",
    "[0,1,2,3]-[2,2]",
    "[0,1,2,3,9]-[2,2]",
    "[0,1,3,9]-[2,2]",
    "[0,1,3,4,9]-[2,2]",
    "[0,1,3,4,9]-[2,2]",
    "[0,1,3,4,9,7]-[2,2]",
    "[0,1,3,4,9,7]-[]",
    "[0,1,2,3,9]-[2,2]",
    "[1,2,3,9,8]-[2,2]",
];
const EVERYTHING: &str = "findall(_N, n(_N), _Ns), findall(_P, sale(_, _P), _Ps), X = _Ns-_Ps";

fn project_with(dump: &str) -> Project {
    let project = Project::local();
    store(&project).execute_batch(dump).unwrap();
    project
}

fn store(project: &Project) -> rusqlite::Connection {
    rusqlite::Connection::open(project.path(".hornbox/store.db")).unwrap()
}

fn format_of(project: &Project) -> u32 {
    store(project).pragma_query_value(None, "user_version", |row| row.get(0)).unwrap()
}

fn history(project: &Project) -> Vec<String> {
    let mut server = project.serve();
    (1..=HISTORY.len()).flat_map(|at| server.values_of(json!({"goal": EVERYTHING, "at": at}))).collect()
}

/// The stored form of clauses is part of the format: a new engine must still write these texts.
#[test]
fn format_1_opens_and_its_canonical_texts_still_match() {
    let mut server = project_with(include_str!("format_1.sql")).serve();
    assert_eq!(server.values("ann likes X"), ["'Thé'-[1.5,\"s\"|_]", "{x}"]);
    assert_eq!(server.values_of(json!({"goal": "gone(X)", "at": "before"})), ["1"]);
    let again = "ann likes 'Thé'-[1.5, \"s\"|_].\nWho likes {x} :- \\+ gone(Who), Who \\== [].";
    assert_eq!(server.remember(again)["already"], 2);
    assert_eq!(server.call("forget", json!({"assumption": "guess"}))["removed"], 0);
}

#[test]
fn every_format_answers_as_before_at_every_revision_and_its_files_can_be_loaded_again() {
    for (dump, format) in [(include_str!("format_1_files.sql"), 1), (include_str!("format_2.sql"), 2)] {
        let project = project_with(dump);
        assert_eq!(history(&project), HISTORY);
        assert_eq!(format_of(&project), format, "reading changes nothing");

        project.write("main.pl", ":- include(part).\nn(10).\nn(X) :- m(X).\n");
        project.write("part.pl", "m(20).");
        project.write("sale.csv", "item,price\ntea,5\n");
        let mut server = project.serve();
        for path in ["main.pl", "sale.csv"] {
            server.call("load", json!({"path": path}));
        }
        assert_eq!(server.values(EVERYTHING), ["[10,20,9,8]-[5]"]);
        assert_eq!((history(&project), format_of(&project)), (HISTORY.map(String::from).to_vec(), 3));
    }
}

#[test]
fn a_revision_of_format_1_says_that_it_uses_todays_knowledge() {
    let project = project_with(include_str!("format_1_files.sql"));
    project.write(".hornbox/memories/default/knowledge.pl", "k(1).");
    let reply = project.serve().call("query", json!({"goal": "k(X)", "at": "middle"}));
    assert_has(&reply["warnings"], &["today's file"]);
}

#[test]
fn sqlite_is_past_the_wal_reset_bug() {
    assert!(rusqlite::version_number() >= 3_051_003, "{}", rusqlite::version());
}

#[test]
fn a_backup_is_put_back_whatever_log_was_left_beside_the_store() {
    let project = Project::local();
    let (store, log) = (project.path(".hornbox/store.db"), project.path(".hornbox/store.db-wal"));
    let mut server = project.serve();
    server.remember("n(1).");
    assert_eq!(project.run(&["backup", "copy.db"]).code, 0);
    server.remember("n(2).");
    let leftover = fs::read(&log).unwrap();
    drop(server);

    fs::copy(project.path("copy.db"), &store).unwrap();
    fs::write(&log, &leftover).unwrap();
    assert_eq!(project.serve().values("n(X)"), ["1"]);

    fs::remove_file(&store).unwrap();
    fs::write(&log, &leftover).unwrap();
    project.run(&["remember", "n(3)."]);
    assert_eq!(project.serve().values("n(X)"), ["3"]);

    project.write("notes.txt", "mine");
    assert_has(project.run(&["backup", "notes.txt"]).stderr, &["is not a backup"]);
}

/// Goals with the revision to ask at. Release 5721c83 gave the same, but for the first two, where it gave float noise.
const MONEY: [(&str, u32, &str); 8] = [
    ("aggregate_all(sum(_N), (member(_C, [a, b]), claim(_C, _N, _)), X)", 1, "0.3"),
    ("within(X)", 3, "a b c d"),
    ("claim(X, 10.0, _)", 4, "d"),
    ("claim{id: X, net: 7.0}", 7, "g"),
    ("claim{id: X}", 8, "a b c f"),
    ("claim{id: X, net: 2.5}", 8, "f"),
    ("part(X, 0.1), part(X, _Mass), float(_Mass)", 8, "a"),
    ("cap(60000.0), fee(10.0), tiny(1.0e-9), plain:price(X)", 8, "0.1 0.2"),
];

#[track_caller]
fn assert_money_is_exact(project: &Project) {
    let mut server = project.serve();
    for (goal, at, expected) in MONEY {
        assert_eq!(server.values_of(json!({"goal": goal, "at": at})).join(" "), expected, "{goal}");
    }
    let plain = json!({"goal": "aggregate_all(sum(_P), price(_P), X)", "memory": "plain"});
    assert_eq!(server.values_of(plain), ["0.30000000000000004"]);
}

#[test]
fn guessed_floats_become_exact_in_the_whole_history() {
    let project = project_with(include_str!("format_2_money.sql"));
    assert_money_is_exact(&project);
    assert_eq!(format_of(&project), 3);

    let mut server = project.serve();
    assert_eq!(server.remember("cap(60000.0). tiny(1.0e-9). fee(10.0).")["already"], 3);
    project.write(
        "claim.csv",
        "id,net,due\na,£0.10,2026-03-30\nb,£0.25,\nc,£30.10,2026-04-01\ng,£7.00,2026-01-05\nh,£1.10,2026-01-05\n",
    );
    let reloaded = server.call("load", json!({"path": "claim.csv"}));
    assert_eq!([&reloaded["added"], &reloaded["already"]], [2, 3]);
    server.call("restore", json!({"to": "first"}));
    assert_eq!(server.values("claim{net: X}"), ["0.1", "0.2", "30.1", "10", "'N/A'"]);
    assert_money_is_exact(&project);
}

#[test]
fn a_store_of_format_3_opens() {
    assert_money_is_exact(&project_with(include_str!("format_3.sql")));
}

#[cfg(target_os = "linux")]
#[test]
fn a_store_that_cannot_be_written_to_answers_as_if_it_were_migrated() {
    let project = project_with(include_str!("format_2_money.sql"));
    let script = "mount --bind -o ro .hornbox .hornbox && \"$0\" query 'within(c), X = 0.2, claim(b, X, _)' --at 3";
    assert_has(project.with_own_mounts(script).stdout, &["X = 0.2"]);
    assert_eq!(format_of(&project), 2);
}

#[test]
#[ignore = "needs PostgreSQL: see .ci/with-postgres"]
fn a_shared_store_is_migrated_when_a_server_connects() {
    let project = Project::shared();
    project.output(&["remember", ":- decimals(exact). tiny(1.0e-9)."]);
    let as_format_2 = "UPDATE hornbox.store SET format = 2; UPDATE hornbox.clauses SET canonical = lower(canonical);
                       ALTER TABLE hornbox.store DROP CONSTRAINT store_pkey; ALTER TABLE hornbox.files DROP row_key;
                       CREATE PUBLICATION everything FOR ALL TABLES";
    project.database().sql(as_format_2);
    assert_eq!(project.serve().values("tiny(X), float(X)"), ["1.0e-09"]);
    assert_has(project.database().sql("SELECT format FROM hornbox.store"), &["3"]);
}
