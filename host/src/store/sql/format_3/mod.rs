//! From format 2 to format 3, in either database. The tables stay as they are, and some numbers in them change.

mod columns;
mod literals;

use super::{Reader, Writer};
use crate::model::Result;

impl Reader<'_> {
    /// Otherwise a store of format 2 reads as one of format 3.
    pub(in crate::store) fn has_numbers_to_migrate(&self) -> Result<bool> {
        Ok(!self.tables_with_guessed_floats()?.is_empty() || !self.clauses_with_exponents()?.is_empty())
    }
}

impl Writer<'_> {
    pub(in crate::store) fn migrate_numbers(&self) -> Result<()> {
        self.make_guessed_floats_exact()?;
        self.mark_float_literals()
    }
}
