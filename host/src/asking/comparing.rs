//! Which clauses two views differ by, wherever those came from.
//!
//! Each view gives a digest of each of its *parts*, such as a predicate. For the parts that differ it then
//! gives a hash of each clause, and only the clauses that are shown are ever written out.

use std::collections::{BTreeMap, HashMap};
use std::hash::Hash;
use std::ops::Range;

use super::Workspace;
use crate::guest::{Cell, CellReader, ClauseListed, Dialect, PartListed, PartWanted, Request};
use crate::images::Opened;
use crate::model::{Result, Value, Warning};
use crate::paging::Query;
use crate::sandbox::{Watch, garbled};
use crate::store::{ChunkEntry, Digest};

/// Stretches of a table's rows, each as its first row and their number.
type Runs = Vec<(u32, u32)>;

pub struct Compared {
    parts: [Vec<PartWanted>; 2],
    /// For each side, the numbers of the clauses that the other lacks.
    pub only_in: [Vec<usize>; 2],
    pub warnings: Vec<Warning>,
}

impl Workspace {
    /// Each view is taken with its query's `program` and `without`. With `names`, a predicate that has only
    /// remembered clauses is compared only if it is among them.
    pub(crate) fn compare(&self, mut sides: [(&mut Opened, &Query); 2], names: Option<&[String]>) -> Result<Compared> {
        let (mut listed, mut warnings) = (BTreeMap::<String, [Option<PartListed>; 2]>::new(), Vec::new());
        for (side, (opened, query)) in sides.iter_mut().enumerate() {
            let (dialect, time) =
                (Dialect::default(), query.program.as_ref().map(|_| self.project().limits.longest_time));
            let question = &self.question(query, &dialect)?;
            let (view, watch) = ((&mut opened.view, Some(&opened.catalogue)), Watch::new(&self.caller.cancel, time));
            let reply =
                self.ask_under_program(view, (query, question), &Request::Digests { question, names }, &watch)?;
            let reply = reply.finished()?;
            warnings.extend(reply.warnings);
            for part in reply.parts {
                let both = listed.entry(part.key.clone()).or_default();
                both[side] = Some(part);
            }
        }
        let mut parts = [Vec::new(), Vec::new()];
        for (key, both) in listed {
            if !matches!(&both, [Some(first), Some(second)] if first.digest == second.digest) {
                for (wanted, rows) in parts.iter_mut().zip(self.differing_rows(&both)?) {
                    wanted.push(PartWanted { key: key.clone(), rows });
                }
            }
        }
        let mut hashes = [Vec::new(), Vec::new()];
        for (((opened, _), parts), hashes) in sides.iter_mut().zip(&parts).zip(&mut hashes) {
            let request = Request::Inventory { parts, numbers: None };
            self.ask_in_batches(&mut opened.view, &request, |reply| read_hashes(&reply.handed_over, hashes))?;
        }
        Ok(Compared { only_in: surplus(&hashes), parts, warnings })
    }

    /// Two versions of a served table differ only in the chunks that they do not share.
    fn differing_rows(&self, both: &[Option<PartListed>; 2]) -> Result<[Option<Runs>; 2]> {
        let digests = both.each_ref().map(|part| Digest::from_hex(part.as_ref()?.chunks.as_ref()?));
        let [Some(first), Some(second)] = digests else { return Ok([None, None]) };
        let list = |digest| self.shared.images.table_content(&digest).map(|bytes| ChunkEntry::list_of(&bytes));
        let lists = [list(first)?, list(second)?];
        let differing = surplus(&lists.each_ref().map(|list| Vec::from_iter(list.iter().map(|chunk| chunk.digest))));
        Ok([0, 1].map(|side| {
            let spans = lists[side]
                .iter()
                .scan(0, |start, chunk| Some((std::mem::replace(start, *start + chunk.rows), chunk.rows)));
            let spans = Vec::from_iter(spans);
            Some(differing[side].iter().map(|chunk| spans[*chunk]).collect())
        }))
    }
}

impl Compared {
    /// These of the clauses that only one side has.
    pub fn listed(
        &self,
        workspace: &Workspace,
        side: usize,
        opened: &mut Opened,
        page: Range<usize>,
    ) -> Result<Vec<ClauseListed>> {
        let numbers = on_page(&self.only_in[side], &page);
        let request = Request::Inventory { parts: &self.parts[side], numbers: Some(numbers) };
        Ok(if numbers.is_empty() { Vec::new() } else { workspace.ask(&mut opened.view, &request)?.clauses })
    }

    /// The parts that differ although no clause does.
    pub fn reordered(&self) -> Vec<&str> {
        let parts = self.parts[0].iter().filter(|_| self.only_in.iter().all(Vec::is_empty));
        parts.map(|part| &*part.key).collect()
    }
}

pub fn on_page<'a, T>(items: &'a [T], page: &Range<usize>) -> &'a [T] {
    &items[page.start.min(items.len())..page.end.min(items.len())]
}

/// For each list, the positions of the items that the other has fewer of.
pub fn surplus<T: Eq + Hash>(lists: &[Vec<T>; 2]) -> [Vec<usize>; 2] {
    [0, 1].map(|side| {
        let mut others = HashMap::<&T, usize, foldhash::fast::RandomState>::default();
        lists[1 - side]
            .iter()
            .filter(|_| !lists[side].is_empty())
            .for_each(|item| *others.entry(item).or_default() += 1);
        let mut is_extra = |item| others.get_mut(item).filter(|left| **left > 0).map(|left| *left -= 1).is_none();
        (0..lists[side].len()).filter(|position| is_extra(&lists[side][*position])).collect()
    })
}

fn read_hashes(bytes: &[u8], hashes: &mut Vec<u128>) -> Result<()> {
    let (mut reader, mut cells) = (CellReader(bytes), Vec::new());
    while !reader.0.is_empty() {
        reader.read_into(&mut cells)?;
        let hash = match cells[..] {
            [Cell::Value(Value::Text(hex))] => hex.get(..32).and_then(|hex| u128::from_str_radix(hex, 16).ok()),
            _ => None,
        };
        hashes.push(hash.ok_or_else(|| garbled("a clause has no hash"))?);
    }
    Ok(())
}
