//! The `core` toolset.

mod query;

use super::Tool;

pub fn tools() -> Vec<Tool> {
    vec![query::tool()]
}
