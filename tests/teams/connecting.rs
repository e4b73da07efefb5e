//! Each way to reach PostgreSQL connects or fails just as `psql` does, on the same server.

use std::net::TcpListener;
use std::path::Path;
use std::process::Command;

use crate::support::{Finished, Project, assert_has, eventually, finish, needed};

/// In a home folder of its own. Returns what Hornbox and then `psql` did.
fn connect(project: &Project, url: &str, variables: &[(&str, &str)]) -> [Finished; 2] {
    let mut psql = Command::new("psql");
    psql.args([url, "--no-psqlrc", "--no-password", "-c", "SELECT"]);
    [project.command(&["history", "--store", url]), psql]
        .map(|mut command| finish(command.env("HOME", project.path("")).envs(variables.iter().copied())))
}

#[track_caller]
fn assert_both(connects: bool, project: &Project, url: &str, variables: &[(&str, &str)]) -> String {
    let [ours, theirs] = connect(project, url, variables);
    assert_eq!(
        [ours.code == 0, theirs.code == 0],
        [connects; 2],
        "{url} {variables:?}: {}{}",
        ours.stderr,
        theirs.stderr
    );
    ours.stderr
}

fn write_private(project: &Project, name: &str, content: impl AsRef<[u8]>, mode: &str) {
    assert_eq!(finish(Command::new("chmod").arg(mode).arg(project.write(name, content))).code, 0);
}

#[test]
#[ignore = "needs PostgreSQL: see .ci/with-postgres"]
fn certificates_count_as_they_do_for_psql() {
    let (server, folder) = (needed("HORNBOX_TEST_TLS_POSTGRES"), needed("HORNBOX_TEST_CERTIFICATES"));
    let (project, url) = (Project::local(), format!("{server}/postgres"));
    let sql = |sql: &str| {
        finish(Command::new("psql").args([&url, "-XAt", "-c", sql, "-c", "SELECT pg_reload_conf()"])).stdout
    };
    let set = |name: &str, value: &str| {
        sql(&format!("ALTER SYSTEM SET {name} = '{value}'"));
        eventually(|| sql(&format!("SHOW {name}")).starts_with(value));
    };
    let by_address = url.replace("localhost", "127.0.0.1");
    for (own, root, stranger) in
        [("server", "root", "self"), ("self", "self", "root"), ("old", "root", "self"), ("common", "root", "self")]
    {
        set("ssl_key_file", &format!("{folder}/{own}.key"));
        set("ssl_cert_file", &format!("{folder}/{own}.pem"));
        for newest in ["TLSv1.2", "TLSv1.3"] {
            set("ssl_max_protocol_version", newest);
            assert_both(true, &project, &format!("{url}?sslmode=require"), &[]);
        }
        for (url, mode, root, connects) in [
            (&url, "verify-full", root, true),
            (&by_address, "verify-full", root, false),
            (&by_address, "verify-ca", root, true),
            (&url, "verify-ca", stranger, false),
            (&url, "require", stranger, false),
        ] {
            let variables = [("PGSSLMODE", mode), ("PGSSLROOTCERT", &format!("{folder}/{root}.pem"))];
            let said = assert_both(connects, &project, url, &variables);
            assert!(connects || said.contains("certificate"), "{said}");
        }
        assert_both(false, &project, &url, &[("PGSSLMODE", "verify-full")]);
    }

    // This address is no loopback one, though it reaches this machine.
    let [unchecked, _] = connect(&project, &format!("{url}?hostaddr=0.0.0.0"), &[]);
    assert_has(unchecked.stderr, &["certificate", "sslrootcert"]);
    let file = |name: &str| std::fs::read(Path::new(&folder).join(name)).unwrap();
    project.write(".postgresql/root.crt", file("root.pem"));
    assert_both(true, &project, &format!("{url}?hostaddr=0.0.0.0"), &[]);

    sql("CREATE ROLE holder LOGIN SUPERUSER");
    let as_holder = url.replace("hornbox:pw-for-tests", "holder");
    assert_both(false, &project, &as_holder, &[]);
    project.write(".postgresql/postgresql.crt", file("client.pem"));
    for (mode, connects) in [("644", false), ("600", true)] {
        write_private(&project, ".postgresql/postgresql.key", file("client.key"), mode);
        assert_both(connects, &project, &as_holder, &[]);
    }

    set("ssl", "off");
    assert_has(assert_both(false, &project, &url, &[("PGSSLMODE", "verify-full")]), &["TLS"]);
}

#[test]
#[ignore = "needs PostgreSQL: see .ci/with-postgres"]
fn variables_a_service_and_the_password_file_fill_in_the_url() {
    let project = Project::shared();
    let (url, name) = (project.database().url(), &*project.database().name);
    let port = url.rsplit([':', '/']).nth(1).unwrap();
    let place = [("PGHOST", "localhost"), ("PGPORT", port), ("PGUSER", "hornbox"), ("PGDATABASE", name)];
    assert_both(false, &project, "postgres://", &place);
    assert_both(true, &project, "postgres://", &[&place[..], &[("PGPASSWORD", "pw-for-tests")]].concat());
    assert_both(true, &project, &url, &[("PGPORT", "1"), ("PGPASSWORD", "wrong")]);

    project.write(
        ".pg_service.conf",
        format!("[other]\nport=1\n[rules]\nhost=localhost\nport={port}\nuser=hornbox\ndbname={name}\n"),
    );
    for (mode, connects) in [("600", true), ("644", false)] {
        write_private(
            &project,
            ".pgpass",
            format!("# mine\nother:*:*:*:wrong\nlocalhost:{port}:*:hornbox:pw\\-for-tests\n"),
            mode,
        );
        assert_both(connects, &project, "postgres://?service=rules", &[]);
    }
}

#[test]
#[ignore = "needs PostgreSQL: see .ci/with-postgres"]
fn a_silent_first_host_does_not_stop_the_second() {
    let project = Project::shared();
    let silent = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = project.database().url().replace('@', &format!("@{},", silent.local_addr().unwrap()));
    assert_both(true, &project, &format!("{url}?connect_timeout=2"), &[]);
}
