//! Runs the guest: images of its memory, and throwaway views of them.
//!
//! The guest is untrusted. Every address, length and event that comes out of it is checked.

mod budget;
pub mod cache;
mod clock;
mod component;
mod engine;
mod exchange;
mod files;
mod image;
mod instance;
mod pages;
mod spill;
mod ticker;
mod wasi;
mod watch;

pub use budget::{give_back_memory, memory_in_use, set_memory_budget, take_memory};
pub use component::{booted_component, booted_module};
pub use engine::Sandbox;
pub use exchange::Respondent;
pub use files::{Content, Files, NoFiles, Node};
pub use image::Image;
pub use instance::{Ending, Instance, Output, Reach, garbled};
pub use spill::{Spill, unnamed_file};
pub use watch::{Cancel, Watch};

/// The WASI module that `guest/` builds. A `const` would be copied into the binary for each use.
pub static GUEST: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/guest.wasm"));

/// All that a 32-bit guest can address.
pub const MOST_MEMORY: usize = 2 << 30;
