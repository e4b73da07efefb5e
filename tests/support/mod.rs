//! A throwaway project, and the real binary started on it.

mod client;
mod database;
pub mod http;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;
use std::time::{Duration, Instant};

pub use client::Client;
pub use database::{Database, needed};
use tempfile::TempDir;

pub struct Project {
    outer: Arc<(TempDir, Option<Database>)>,
}

pub struct Finished {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Project {
    /// On SQLite; or on PostgreSQL, with HORNBOX_TEST_STORE=postgres.
    pub fn new() -> Self {
        let is_shared = std::env::var("HORNBOX_TEST_STORE").is_ok_and(|store| store == "postgres");
        Self::with(is_shared.then(|| Database::new().expect("HORNBOX_TEST_POSTGRES names a server")))
    }

    /// For a test of what only SQLite has: the file itself, `knowledge.pl`, or global memories.
    pub fn local() -> Self {
        Self::with(None)
    }

    /// `None` when there is no PostgreSQL.
    pub fn shared() -> Option<Self> {
        Database::new().map(Some).map(Self::with)
    }

    fn with(database: Option<Database>) -> Self {
        let outer = tempfile::tempdir().unwrap();
        fs::create_dir_all(outer.path().join("project/.hornbox")).unwrap();
        Self { outer: Arc::new((outer, database)) }
    }

    pub fn database(&self) -> &Database {
        self.outer.1.as_ref().expect("the project is shared")
    }

    pub fn store(&self) -> Option<String> {
        self.outer.1.as_ref().map(Database::url)
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.outer.0.path().join("project").join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, content).unwrap();
        path
    }

    /// All tests share one cache, so the guest is compiled once.
    pub fn command(&self, words: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_hornbox"));
        command
            .args(words)
            .current_dir(self.path(""))
            .env("HORNBOX_CACHE_DIR", shared_cache())
            .env("HORNBOX_HOME", self.path("../home"))
            .env("HORNBOX_STORE", self.store().unwrap_or_default())
            .env_remove("HORNBOX_AUTHOR")
            .env_remove("HORNBOX_TOKEN")
            .env_remove("HORNBOX_DIR");
        command
    }

    pub fn run(&self, words: &[&str]) -> Finished {
        finish(&mut self.command(words))
    }

    /// What a command that must succeed prints.
    #[track_caller]
    pub fn output(&self, words: &[&str]) -> String {
        let finished = self.run(words);
        assert_eq!(finished.code, 0, "{words:?}: {}{}", finished.stdout, finished.stderr);
        finished.stdout.trim_end().to_owned()
    }

    pub fn serve(&self) -> Client {
        self.serve_with(&[])
    }

    pub fn serve_with(&self, flags: &[&str]) -> Client {
        let mut client = Client::start(self.command(&["serve"]).args(flags));
        client.project = Some(self.outer.clone());
        client
    }
}

pub fn shared_cache() -> PathBuf {
    Path::new(env!("CARGO_TARGET_TMPDIR")).join("cache")
}

pub fn repository(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(name)
}

pub fn finish(command: &mut Command) -> Finished {
    let output = command.output().unwrap();
    Finished {
        code: output.status.code().expect("no signal ended it"),
        stdout: String::from_utf8(output.stdout).unwrap(),
        stderr: String::from_utf8(output.stderr).unwrap(),
    }
}

#[track_caller]
pub fn assert_has(text: impl ToString, parts: &[&str]) {
    let text = text.to_string();
    for part in parts {
        assert!(text.contains(part), "`{part}` is not in:\n{text}");
    }
}

/// Waits for what another process does in its own time.
#[track_caller]
pub fn eventually(mut holds: impl FnMut() -> bool) {
    let began = Instant::now();
    while !holds() {
        assert!(began.elapsed() < Duration::from_secs(60), "it did not come in a minute");
        std::thread::sleep(Duration::from_millis(50));
    }
}
