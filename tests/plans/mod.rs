//! Goals that the host evaluates a set at a time.

mod agreement;
mod large;

use crate::tables::serving_all;

const AT_ONCE: &str = ":- set_prolog_flag(plan_after, 0).\n";
const NEVER: &str = ":- set_prolog_flag(plan_after, never).\n";
