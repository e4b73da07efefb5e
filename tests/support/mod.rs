//! A throwaway project, and the real binary started on it.

mod client;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;

pub use client::Client;
use tempfile::TempDir;

pub struct Project {
    outer: Arc<TempDir>,
}

pub struct Finished {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Project {
    pub fn new() -> Self {
        let outer = tempfile::tempdir().unwrap();
        fs::create_dir_all(outer.path().join("project/.hornbox")).unwrap();
        Self { outer: Arc::new(outer) }
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.outer.path().join("project").join(name)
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
            .env_remove("HORNBOX_TOKEN")
            .env_remove("HORNBOX_DIR");
        command
    }

    pub fn run(&self, words: &[&str]) -> Finished {
        finish(&mut self.command(words))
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
