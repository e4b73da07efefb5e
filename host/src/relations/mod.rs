//! Evaluates plans: the part of a goal that is Datalog, a set of rows at a time. docs/plans.md describes how.
//!
//! A clause is unfolded into steps, those are put in order and lowered to operations, and batches of rows run through them.

mod allowance;
mod built_ins;
mod causes;
mod columns;
mod demand;
mod deriving;
mod engine;
mod grouping;
mod index;
mod keys;
mod lowering;
mod number;
mod operations;
mod ordering;
mod relation;
mod running;
mod selecting;
mod session;
mod sorts;
mod steps;
mod tabling;
mod unfolding;
mod vectors;
mod words;

use std::sync::Arc;

use columns::Shelf;
use parking_lot::Mutex;
pub use session::Session;

use crate::store::Source;
use crate::tables::Library;

/// All the tables of a process, and what plans have made of them.
pub struct Relations {
    pub tables: Arc<Library>,
    shelf: Mutex<Arc<Shelf>>,
}

impl Relations {
    pub fn over(tables: Library) -> Self {
        Self { tables: Arc::new(tables), shelf: Mutex::default() }
    }

    /// It serves the tables among these sources, whatever else the guest names.
    pub fn session<'a>(&self, sources: impl IntoIterator<Item = &'a Source>) -> Session {
        let mut shelf = self.shelf.lock();
        if shelf.is_full() {
            *shelf = Arc::default();
        }
        Session::of(self.tables.session(sources), shelf.clone())
    }

    pub fn close_all(&self) {
        self.tables.close_all();
        *self.shelf.lock() = Arc::default();
    }
}
