//! Each pass maps the bytes of a valid module to the bytes of another, and fails when the module
//! does not have the shape that the pass relies on.

mod defer_data;
mod disown_rounding;
mod embed_files;
mod enlarge_stack;
mod guard_stack;
mod import_sorting;
mod link_shim;
mod module;
mod narrow_integers;
mod reroute_numbers;
mod restore_names;
mod sign_constants;

pub use defer_data::defer_data;
pub use disown_rounding::disown_rounding;
pub use embed_files::embed_files;
pub use enlarge_stack::enlarge_stack;
pub use guard_stack::guard_stack;
pub use import_sorting::import_sorting;
pub use link_shim::link_shim;
pub use narrow_integers::narrow_integers;
pub use reroute_numbers::reroute_numbers;
pub use restore_names::restore_names;
pub use sign_constants::sign_constants;
