//! What was acknowledged is on disk, whatever happens next; what failed is an error.

use std::collections::BTreeSet;
use std::time::Duration;
use std::{env, fs, thread};

use serde_json::json;

use crate::support::{Client, Project, assert_has, kill};

const WRITERS: u64 = 3;
const PARTS: usize = 20;

/// Writes batches until the server dies. Returns those that were acknowledged.
fn write_until_killed(mut server: Client, prefix: &str, after: Duration) -> Vec<String> {
    let victim = server.process_id();
    thread::scope(|scope| {
        scope.spawn(|| {
            thread::sleep(after);
            kill(victim);
        });
        let batches = (0..).map(|number| format!("{prefix}_{number}"));
        let acknowledged = batches.take_while(|batch| {
            let parts: String = (0..PARTS).map(|part| format!("part({batch}, {part}).\n")).collect();
            let arguments = json!({"clauses": format!("{parts}latest({batch})."), "replace": "latest(_)"});
            let call = server.begin("remember", arguments);
            let response = server.response(call);
            response.inspect(|response| assert_eq!(response["result"]["isError"], false, "{response}")).is_some()
        });
        acknowledged.collect()
    })
}

/// HORNBOX_CRASH_ROUNDS=100 makes it 300 kills.
#[test]
fn sigkill_loses_no_acknowledged_write_and_leaves_none_half_done() {
    let rounds = env::var("HORNBOX_CRASH_ROUNDS").map_or(4, |rounds| rounds.parse().unwrap());
    let project = Project::new();
    project.serve().remember("latest(none). part(none, _) :- fail.");
    let mut random = fastrand::Rng::with_seed(1);
    let mut acknowledged = BTreeSet::new();
    for round in 0..rounds {
        thread::scope(|scope| {
            let writers: Vec<_> = (0..WRITERS)
                .map(|writer| {
                    let (mut server, after) = (project.serve(), Duration::from_micros(random.u64(..200_000)));
                    server.values("latest(X)");
                    scope.spawn(move || write_until_killed(server, &format!("b{round}_{writer}"), after))
                })
                .collect();
            acknowledged.extend(writers.into_iter().flat_map(|writer| writer.join().unwrap()));
        });
        let given: String = acknowledged.iter().map(|batch| format!("acknowledged({batch}).\n")).collect();
        let lost_or_torn = format!(
            "( acknowledged(X) ; distinct(X, part(X, _)) ), \\+ aggregate_all(count, part(X, _), {PARTS}) \
             ; aggregate_all(count, latest(_), X), X \\== 1"
        );
        let arguments = json!({"goal": lost_or_torn, "program": format!(":- dynamic acknowledged/1.\n{given}")});
        assert_eq!(project.serve().values_of(arguments), [""; 0], "round {round}");
    }
    assert!(!acknowledged.is_empty());
}

/// Runs a script with `.hornbox` on a 600 KB disk of its own. `$0` is the binary.
#[cfg(target_os = "linux")]
fn on_a_small_disk(project: &Project, script: &str) -> crate::support::Finished {
    project.with_own_mounts(&format!("mount -t tmpfs -o size=600k none .hornbox || exit\n{script}"))
}

#[cfg(target_os = "linux")]
#[test]
fn a_full_disk_is_a_storage_error_and_keeps_what_was_there() {
    let project = Project::local();
    project.write("big.pl", (0..30_000).map(|number| format!("n({number}).\n")).collect::<String>());
    let script = r#""$0" remember 'n(kept).'; "$0" load big.pl --json; "$0" query 'n(X)'; "$0" remember 'n(later).'"#;
    let finished = on_a_small_disk(&project, script);
    assert_has(finished.stdout + &finished.stderr, &["\"kind\":\"storage\"", "disk space", "X = kept.", "Revision 2"]);
}

#[cfg(target_os = "linux")]
#[test]
fn a_read_only_folder_is_a_storage_error_and_can_still_be_read() {
    let script =
        r#""$0" remember 'n(kept).'; mount -o remount,ro .hornbox; "$0" remember 'n(lost).' --json; "$0" query 'n(X)'"#;
    let finished = on_a_small_disk(&Project::local(), script);
    assert_has(finished.stdout + &finished.stderr, &["\"kind\":\"storage\"", "X = kept."]);
}

#[test]
fn a_newer_or_foreign_store_is_refused_by_name_and_left_alone() {
    let project = Project::local();
    project.run(&["remember", "n(1)."]);
    let path = project.path(".hornbox/store.db");
    rusqlite::Connection::open(&path).unwrap().pragma_update(None, "user_version", 99).unwrap();
    for (content, cause) in
        [(fs::read(&path).unwrap(), "format 99"), (b"not a database, but long enough".to_vec(), "damaged")]
    {
        fs::write(&path, &content).unwrap();
        for words in [["query", "n(X)"], ["remember", "n(2)."]] {
            assert_has(project.run(&words).stderr, &["store.db", cause]);
        }
        assert!(fs::read(&path).unwrap() == content);
    }
}

#[cfg(unix)]
#[test]
fn a_server_notices_that_its_store_was_replaced() {
    let project = Project::local();
    let mut server = project.serve();
    server.remember("n(old).");
    assert_eq!(server.values("n(X)"), ["old"]);
    fs::remove_dir_all(project.path(".hornbox")).unwrap();
    project.run(&["remember", "n(new).", "--dir", "."]);
    server.remember("n(later).");
    assert_eq!(server.values("n(X)"), ["new", "later"]);
    assert_eq!(project.serve().values("n(X)"), ["new", "later"]);
}
