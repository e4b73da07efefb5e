//! Sandboxed SWI-Prolog with durable memories and explanations.
//!
//! Every MCP tool and every command of the `hornbox` binary is a thin layer over [`Workspace`].
//! Its methods block; from async code, call them in `spawn_blocking`.
//! `examples/library.rs` loads a table, decides, compares, tests and makes a guarded write.
//!
//! ```
//! use hornbox::{Options, Query, Remember, Workspace};
//!
//! # let project = tempfile::tempdir().unwrap();
//! let workspace = Workspace::open(Options::new(project.path()))?;
//! workspace.remember(&Remember::new("parent(tom, bob)."))?;
//! let page = workspace.query(&Query::new("parent(X, bob)"))?;
//! assert_eq!(page.answers[0]["X"], "tom");
//! # Ok::<(), hornbox::Error>(())
//! ```

#![deny(unsafe_code)]

// Each of these uses only those in the groups below it. docs/architecture.md says what they do.
mod cli;
mod mcp;

mod tools;

mod gate;

mod workspace;

mod review;

mod writing;

mod asking;

mod paging;

mod ingest;

mod images;

mod project;
mod relations;

mod tables;

mod guest;

mod sandbox;
mod store;

mod model;

#[doc(hidden)]
pub use cli::run_command_line;
pub use guest::{Cases, Decision, Edits, Outcome, Remark, Scenarios, TestOutcome, Verdict};
pub use model::{Error, ErrorKind, Example, Hint, Hit, Problem, Totals, Truth, Violation, Warning, WarningCode};
pub use project::{Memory, Options};
pub use store::{Mode, Revision, Scope, Snapshot};
pub use workspace::{
    Answers, Case, Checked, Clause, Decided, Diff, Difference, Explain, Explanation, Forget, Format, History, Load,
    Predicate, Query, Remember, Schema, Tested, Uncovered, Workspace, Written,
};
