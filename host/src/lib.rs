//! Sandboxed SWI-Prolog with durable memories and explanations.
//!
//! Every MCP tool and every command of the `hornbox` binary is a thin layer over [`Workspace`].
//! Its methods block; from async code, call them in `spawn_blocking`.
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

mod cli;
mod error;
mod manual;
mod mcp;
mod progress;
mod sandbox;
mod store;
mod tables;
mod text;
mod tools;
mod workspace;
mod zpm_import;

#[doc(hidden)]
pub use cli::run_command_line;
pub use error::{Error, ErrorKind};
pub use store::{Mode, Revision, Scope, Snapshot};
pub use workspace::{
    Answers, Checked, Clause, Explain, Explanation, Forget, Format, History, Memory, Options, Predicate, Problem,
    Query, Remember, Schema, Truth, Violation, Workspace, Written,
};
