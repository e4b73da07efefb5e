//! Turns a view's mapping back into the image, so that the next view takes few page faults. They
//! are most of the cost of a short call.

use std::fs::File;
use std::ops::Range;
use std::os::unix::fs::FileExt;
use std::sync::LazyLock;

/// With more changed pages than this, a fresh mapping is quicker.
const MOST_CHANGED_PAGES: usize = 600;
const PRESENT: u64 = 1 << 63;
const SWAPPED: u64 = 1 << 62;
const BACKED_BY_FILE: u64 = 1 << 61;

/// The byte ranges of a private mapping that no longer are the file's own pages, from Linux's
/// `pagemap`. `None` when they are many, or when this system cannot tell.
pub fn changed_ranges(address: usize, length: usize) -> Option<Vec<Range<usize>>> {
    static PAGEMAP: LazyLock<Option<File>> = LazyLock::new(|| File::open("/proc/self/pagemap").ok());
    let page = rustix::param::page_size();
    let mut entries = vec![0; length / page * 8];
    PAGEMAP.as_ref()?.read_exact_at(&mut entries, (address / page * 8) as u64).ok()?;

    let (mut ranges, mut count) = (Vec::<Range<usize>>::new(), 0);
    for (index, entry) in entries.as_chunks().0.iter().enumerate() {
        let entry = u64::from_ne_bytes(*entry);
        if entry & SWAPPED != 0 || entry & (PRESENT | BACKED_BY_FILE) == PRESENT {
            count += 1;
            match ranges.last_mut() {
                Some(last) if last.end == index * page => last.end += page,
                _ => ranges.push(index * page..(index + 1) * page),
            }
        }
    }
    // Every run writes to its stack, so a system that reports no change is not telling.
    (1..=MOST_CHANGED_PAGES).contains(&count).then_some(ranges)
}
