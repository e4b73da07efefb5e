//! The toolsets of the systems that Hornbox replaces, with all the code that only they need.

pub mod declared;
pub mod diagnose;
mod edits;
pub mod swipl_mcp;
mod values;
pub mod zpm;
