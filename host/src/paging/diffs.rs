//! The diffs that have more pages to give.

use parking_lot::Mutex;

use super::cursors::oldest_of_greediest;
use super::query::Query;
use crate::project::Catalogue;

const MOST_KEPT: usize = 32;

/// A diff with its two moments fixed, so that every page is of the same comparison.
#[derive(Clone)]
pub struct Pinned {
    pub catalogues: [Catalogue; 2],
    pub queries: [Query; 2],
    pub is_unbounded: bool,
}

impl Pinned {
    pub fn of(catalogues: [Catalogue; 2], query: Query, is_unbounded: bool) -> Self {
        let plain = Query { program: None, program_file: None, without: None, ..query.clone() };
        Self { catalogues, queries: [plain, query], is_unbounded }
    }
}

/// Those that have given a cursor, oldest first, each with its id and its owner.
#[derive(Default)]
pub struct Diffs(Mutex<Vec<(u64, Option<String>, Pinned)>>);

impl Diffs {
    pub fn keep(&self, id: u64, owner: Option<&str>, pinned: Pinned) {
        let mut kept = self.0.lock();
        kept.push((id, owner.map(str::to_owned), pinned));
        if kept.len() > MOST_KEPT {
            let oldest = oldest_of_greediest(&Vec::from_iter(kept.iter().map(|(_, owner, _)| owner)));
            kept.remove(oldest);
        }
    }

    pub fn find(&self, id: u64, owner: Option<&str>) -> Option<Pinned> {
        self.0.lock().iter().find(|(known, own, _)| (*known, own.as_deref()) == (id, owner)).map(|(.., it)| it.clone())
    }
}
