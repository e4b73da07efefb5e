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
        Self::with(is_shared.then(Database::new))
    }

    /// For a test of what only SQLite has: the file itself, `knowledge.pl`, or global memories.
    pub fn local() -> Self {
        Self::with(None)
    }

    /// On PostgreSQL. A test that calls this is marked `ignore`.
    pub fn shared() -> Self {
        Self::with(Some(Database::new()))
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
        let mut command = Command::new(binary());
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

    /// Runs a shell script that may mount what it likes. `$0` is the binary.
    #[cfg(target_os = "linux")]
    pub fn with_own_mounts(&self, script: &str) -> Finished {
        let (template, mut command) = (self.command(&[]), Command::new("unshare"));
        command.envs(template.get_envs().filter_map(|(name, value)| Some((name, value?))));
        command.args(["--map-root-user", "--mount", "sh", "-c", script]).arg(template.get_program());
        finish(command.current_dir(self.path("")))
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

/// `packaging/cross-test` names another system's, behind its emulator.
fn binary() -> PathBuf {
    std::env::var_os("HORNBOX_TEST_BINARY").map_or(env!("CARGO_BIN_EXE_hornbox").into(), PathBuf::from)
}

pub fn is_windows() -> bool {
    cfg!(windows) || std::env::var("HORNBOX_TEST_SYSTEM").is_ok_and(|system| system == "windows")
}

pub fn shared_cache() -> PathBuf {
    let emulated = std::env::var_os("HORNBOX_TEST_BINARY").map(PathBuf::from);
    emulated.unwrap_or(Path::new(env!("CARGO_TARGET_TMPDIR")).join("native")).with_file_name("cache")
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

/// Ends a process with no chance to clean up, while another thread still talks to it.
pub fn kill(process_id: u32) {
    let (program, flags) = if cfg!(windows) { ("taskkill", &["/F", "/PID"][..]) } else { ("kill", &["-KILL"][..]) };
    assert!(Command::new(program).args(flags).arg(process_id.to_string()).status().unwrap().success());
}
