//! A throwaway database in the PostgreSQL that `.ci/with-postgres` starts.

use std::env;
use std::io::Write;
use std::process::Command;

use super::finish;

pub struct Database {
    server: String,
    pub name: String,
}

#[track_caller]
fn psql(url: &str, sql: &str) -> String {
    let finished = finish(Command::new("psql").args([url, "--no-psqlrc", "--tuples-only", "--no-align", "-c", sql]));
    assert_eq!(finished.code, 0, "{}", finished.stderr);
    finished.stdout.trim().to_owned()
}

/// `None` when the variable is not set. The test is then skipped, and says so past the harness's capture.
pub fn needed(variable: &str) -> Option<String> {
    let value = env::var(variable).ok();
    if value.is_none() {
        let test = std::thread::current().name().unwrap_or_default().to_owned();
        let notice = format!("skipped on PostgreSQL: {test}. `.ci/with-postgres cargo test` runs it.\n");
        std::io::stderr().write_all(notice.as_bytes()).unwrap();
    }
    value
}

impl Database {
    pub fn new() -> Option<Self> {
        let (server, name) = (needed("HORNBOX_TEST_POSTGRES")?, format!("test_{:016x}", getrandom::u64().unwrap()));
        psql(&format!("{server}/postgres"), &format!("CREATE DATABASE {name}"));
        Some(Self { server, name })
    }

    pub fn url(&self) -> String {
        format!("{}/{}", self.server, self.name)
    }

    #[track_caller]
    pub fn sql(&self, sql: &str) -> String {
        psql(&self.url(), sql)
    }
}

impl Drop for Database {
    fn drop(&mut self) {
        let (url, sql) = (format!("{}/postgres", self.server), format!("DROP DATABASE {} WITH (FORCE)", self.name));
        let _ = Command::new("psql").args([&url, "--no-psqlrc", "-c", &sql]).output();
    }
}
