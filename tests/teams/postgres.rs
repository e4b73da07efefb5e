//! Reaching a PostgreSQL store: its schema, its roles, a pooler, and the password.

use std::process::Stdio;

use serde_json::json;

use crate::support::{Project, assert_has, finish, needed};

#[test]
#[ignore = "needs PostgreSQL: see .ci/with-postgres"]
fn processes_that_start_together_make_one_schema() {
    let project = Project::shared();
    let start = |number| project.command(&["remember", &format!("n({number}).")]).stdout(Stdio::null()).spawn();
    let writers = Vec::from_iter((0..8).map(|number| start(number).unwrap()));
    writers.into_iter().for_each(|mut writer| assert!(writer.wait().unwrap().success()));
    assert_eq!(project.serve().values("aggregate_all(count, n(_), X)"), ["8"]);
}

#[test]
#[ignore = "needs PostgreSQL: see .ci/with-postgres"]
fn a_newer_format_is_refused_even_by_a_running_server() {
    let project = Project::shared();
    let mut server = project.serve();
    server.remember("n(1).");
    project.database().sql("UPDATE hornbox.store SET format = 99");
    assert_has(project.run(&["query", "n(X)"]).stderr, &["format 99"]);
    assert_has(server.refused("query", json!({"goal": "n(X)"})).message, &["format 99"]);
    assert_has(server.refused("remember", json!({"clauses": "n(2)."})).message, &["format 99"]);
    assert_eq!(project.database().sql("SELECT count(*) FROM hornbox.clauses"), "1");
}

#[test]
#[ignore = "needs PostgreSQL: see .ci/with-postgres"]
fn servers_share_the_few_backends_of_a_transaction_pooler() {
    let pooler = needed("HORNBOX_TEST_PGBOUNCER");
    let project = Project::shared();
    let store = ["--store", &format!("{pooler}/{}", project.database().name)];
    let mut servers = [(); 3].map(|()| project.serve_with(&store));
    let mut writes = Vec::new();
    for number in 0..60 {
        writes.push((number % 3, servers[number % 3].begin("remember", json!({"clauses": format!("n({number}).")}))));
    }
    writes.into_iter().for_each(|(server, call)| assert_eq!(servers[server].wait(call)["isError"], false));
    assert_eq!(servers[0].values("aggregate_all(count, n(_), X)"), ["60"]);
    project.output(&[&["purge", "--pattern", "n(7)", "--yes"], &store[..]].concat());
    assert_eq!(servers[1].values("aggregate_all(count, n(_), X)"), ["59"]);
}

#[test]
#[ignore = "needs PostgreSQL: see .ci/with-postgres"]
fn the_password_is_in_no_error_log_or_help() {
    let project = Project::shared();
    let right = project.database().url();
    let wrong = right.replace("pw-for-tests", "pw-mistyped");
    for store in [
        right.clone(),
        format!("{right}_missing"),
        format!("{right}?sslmode=sideways"),
        right.replace("pw-for", "pw-@for"),
        right.replace("postgres:", "mysql:"),
        "host=localhost password=pw-keyed".to_owned(),
        wrong,
    ] {
        for words in
            [&["query", "X = 1"][..], &["doctor"], &["--help"], &["serve", "--help"], &["copy", "--to", &store]]
        {
            let finished = finish(project.command(words).env("HORNBOX_STORE", &store).env("HORNBOX_LOG", "debug"));
            let said = finished.stdout + &finished.stderr;
            assert!(!said.is_empty() && !said.contains("pw-"), "{store} {words:?}: {said}");
        }
    }
}

#[test]
#[ignore = "needs PostgreSQL: see .ci/with-postgres"]
fn a_write_is_a_few_statements_however_many_clauses_it_has() {
    let project = Project::shared();
    let mut server = project.serve();
    server.remember(&String::from_iter((0..3000).map(|number| format!("p{}({number}).\n", number % 300))));
    // `cmin` numbers the statements of the transaction that wrote a row.
    let last: u32 = project.database().sql("SELECT max(cmin::text::int) FROM hornbox.revisions").parse().unwrap();
    assert!((1..20).contains(&last), "{last}");
}

#[test]
#[ignore = "needs PostgreSQL: see .ci/with-postgres"]
fn a_published_store_takes_writes() {
    let project = Project::shared();
    project.database().sql("CREATE PUBLICATION everything FOR ALL TABLES");
    for number in ["1", "2"] {
        project.write("n.pl", format!("n({number})."));
        project.output(&["load", "n.pl"]);
    }
    assert_eq!(project.serve().values("n(X)"), ["2"]);
    let keyless = "SELECT count(*) FROM pg_tables WHERE schemaname = 'hornbox' AND NOT EXISTS
                   (SELECT FROM pg_index WHERE indrelid = ('hornbox.' || tablename)::regclass AND indisprimary)";
    assert_eq!(project.database().sql(keyless), "0");
}

#[test]
#[ignore = "needs PostgreSQL: see .ci/with-postgres"]
fn a_purge_fails_for_a_role_that_cannot_rewrite_the_tables() {
    let project = Project::shared();
    project.output(&["remember", "n(secret)."]);
    let role = &project.database().name;
    project.database().sql(&format!(
        "CREATE ROLE {role} LOGIN PASSWORD 'pw-for-tests';
         GRANT USAGE ON SCHEMA hornbox TO {role}; GRANT ALL ON ALL TABLES IN SCHEMA hornbox TO {role}"
    ));
    let store = project.database().url().replacen("//hornbox:", &format!("//{role}:"), 1);
    let finished = project.run(&["purge", "--mentioning", "secret", "--yes", "--store", &store]);
    assert_eq!(finished.code, 2);
    assert_has(finished.stderr, &["still has its bytes", "only the role hornbox"]);
    project.output(&["purge", "--mentioning", "secret", "--yes"]);
}
