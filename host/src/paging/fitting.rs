//! How much of a list goes on a page.

use serde::Serialize;

pub const PAGE_BYTES: usize = 14_000;
pub const MOST_ON_A_PAGE: usize = 200;
const LISTED_NAMES: usize = 40;

/// Returns how many items are left, and whether any were dropped.
pub fn fit_page(items: &mut Vec<impl Serialize>) -> (usize, bool) {
    let mut bytes = 0;
    let fitting = items.iter().take(MOST_ON_A_PAGE).take_while(|item| {
        bytes += serde_json::json!(item).to_string().len();
        bytes <= PAGE_BYTES
    });
    let (kept, found) = (fitting.count().max(1), items.len());
    items.truncate(kept);
    (items.len(), kept < found)
}

pub fn cut_list(names: &mut Vec<String>) {
    names.dedup();
    if names.len() > LISTED_NAMES {
        let rest = format!("… and {} more", names.len() - LISTED_NAMES);
        names.splice(LISTED_NAMES.., [rest]);
    }
}
