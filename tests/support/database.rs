//! A throwaway database in the PostgreSQL that `.ci/with-postgres` starts.

use std::env;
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

pub fn needed(variable: &str) -> String {
    env::var(variable).unwrap_or_else(|_| panic!("{variable} is not set: run this test under `.ci/with-postgres`"))
}

impl Database {
    pub fn new() -> Self {
        let (server, name) = (needed("HORNBOX_TEST_POSTGRES"), format!("test_{:016x}", getrandom::u64().unwrap()));
        psql(&format!("{server}/postgres"), &format!("CREATE DATABASE {name}"));
        Self { server, name }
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
