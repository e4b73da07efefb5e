//! Stored tables as plans read them: a whole column in one array. They are kept for later calls.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Weak};

use bytes::Bytes;
use parking_lot::Mutex;
use rayon::prelude::*;

use super::allowance::{Flow, Reason};
use super::index::Index;
use super::vectors::{Form, Vector};
use super::words::{Dictionary, FLOAT, FRACTION, INTEGER, Sorts, word_of};
use crate::model::{POWERS_OF_TEN, Value};
use crate::sandbox::{Cancel, Spill};
use crate::store::Segment;
use crate::tables::OpenTable;

/// Past this, the next call starts with a new shelf.
const MOST_BYTES: usize = 4 << 30;
const MOST_SYMBOL_BYTES: usize = 1 << 30;

/// A dictionary, and the tables whose words are of it.
#[derive(Default)]
pub struct Shelf {
    pub dictionary: Dictionary,
    tables: Mutex<Vec<(Weak<OpenTable>, Arc<Kept>)>>,
}

#[derive(Default)]
pub struct Kept {
    columns: Mutex<HashMap<usize, Arc<Column>>>,
    indexes: Mutex<HashMap<Vec<usize>, Arc<Index>>>,
    bytes: AtomicUsize,
}

impl Shelf {
    pub fn is_full(&self) -> bool {
        let tables = self.tables.lock().iter().map(|(_, kept)| kept.bytes.load(Relaxed)).sum::<usize>();
        tables > MOST_BYTES || self.dictionary.read().size() > MOST_SYMBOL_BYTES
    }

    pub fn kept_of(&self, table: &Arc<OpenTable>) -> Arc<Kept> {
        let mut tables = self.tables.lock();
        tables.retain(|(table, _)| table.strong_count() > 0);
        let place = tables.iter().position(|(known, _)| known.as_ptr() == Arc::as_ptr(table)).unwrap_or_else(|| {
            tables.push((Arc::downgrade(table), Arc::default()));
            tables.len() - 1
        });
        tables[place].1.clone()
    }
}

impl Kept {
    pub fn column(&self, column: usize, make: impl FnOnce() -> Flow<Column>) -> Flow<Arc<Column>> {
        let mut columns = self.columns.lock();
        if let std::collections::hash_map::Entry::Vacant(entry) = columns.entry(column) {
            let made = make()?;
            self.bytes.fetch_add(made.cells.len(), Relaxed);
            entry.insert(made.into());
        }
        Ok(columns[&column].clone())
    }

    pub fn index(&self, columns: &[usize], make: impl FnOnce() -> Flow<Index>) -> Flow<Arc<Index>> {
        let mut indexes = self.indexes.lock();
        if !indexes.contains_key(columns) {
            if self.bytes.load(Relaxed) > MOST_BYTES {
                return Err(Reason::Memory.into());
            }
            let made = make()?;
            self.bytes.fetch_add(made.size(), Relaxed);
            indexes.insert(columns.to_vec(), made.into());
        }
        Ok(indexes[columns].clone())
    }
}

/// Each cell is `least` plus a number of `width` bytes.
pub struct Column {
    pub sorts: Sorts,
    form: Form,
    least: i64,
    width: usize,
    cells: Bytes,
}

impl Column {
    pub fn of(table: &OpenTable, column: usize, dictionary: &Dictionary, cancel: &Cancel) -> Flow<Self> {
        let segment = |chunk| {
            if cancel.is_cancelled() { Err(Reason::Time.into()) } else { Flow::Ok(table.segment(chunk, column)?) }
        };
        let segments = (0..table.chunks.len()).into_par_iter().map(segment).collect::<Flow<Vec<_>>>()?;
        let parts = || segments.par_iter().zip(table.chunks.par_iter().map(|chunk| chunk.rows as usize));
        let scaled = |places: u8| {
            let fits = |(segment, rows): (&&Segment, usize)| {
                let factor = POWERS_OF_TEN[usize::from(places - segment.places().unwrap_or_default())];
                factor == 1 || (0..rows).all(|row| segment.word(row).checked_mul(factor).is_some())
            };
            parts().all(fits).then_some(Form::Over(POWERS_OF_TEN[usize::from(places)]))
        };
        let are_floats =
            || parts().all(|(segment, rows)| (0..rows).all(|row| matches!(segment.value(row), Value::Float(_))));
        let places = segments.iter().try_fold(0, |most, segment| Some(segment.places()?.max(most)));
        let form = places.and_then(scaled).unwrap_or_else(|| if are_floats() { Form::Floats } else { Form::Words });

        let cells_of = |(segment, rows): (&&Segment, usize)| match cancel.is_cancelled() {
            true => Err(Reason::Time.into()),
            false => cells_of(segment, rows, form, dictionary),
        };
        let survey = |part| {
            let cells = cells_of(part)?;
            let sorts = match form {
                Form::Words => dictionary.read().sorts_of(&cells),
                Form::Over(1) => INTEGER,
                Form::Floats => FLOAT,
                _ => INTEGER | FRACTION,
            };
            Flow::Ok((
                sorts,
                cells.iter().copied().min().unwrap_or(i64::MAX),
                cells.iter().copied().max().unwrap_or(i64::MIN),
            ))
        };
        let both = |a: (Sorts, i64, i64), b: (Sorts, i64, i64)| Ok((a.0 | b.0, a.1.min(b.1), a.2.max(b.2)));
        let (sorts, least, most) = parts().map(survey).try_reduce(|| (0, i64::MAX, i64::MIN), both)?;
        let width = [1, 2, 4].into_iter().find(|width| most.abs_diff(least) >> (8 * width) == 0).unwrap_or(8);

        let mut bytes = vec![0; width * table.rows as usize];
        let mut rest = &mut bytes[..];
        let rooms =
            Vec::from_iter(table.chunks.iter().map_while(|chunk| rest.split_off_mut(..width * chunk.rows as usize)));
        parts().zip(rooms).try_for_each(|(part, room)| {
            for (cell, room) in cells_of(part)?.iter().zip(room.chunks_exact_mut(width)) {
                room.iter_mut().zip(cell.abs_diff(least).to_le_bytes()).for_each(|(place, byte)| *place = byte);
            }
            Flow::Ok(())
        })?;
        Ok(Self { sorts, form, least, width, cells: Spill::after(1 << 20).keep(bytes)? })
    }

    pub fn run(&self, rows: Range<usize>) -> Vector {
        self.decoded(Rows::Run(rows))
    }

    pub fn at(&self, rows: &[i64]) -> Vector {
        self.decoded(Rows::At(rows))
    }

    fn decoded(&self, rows: Rows) -> Vector {
        let cells = match self.width {
            1 => self.widened(rows, |bytes| u8::from_le_bytes(bytes).into()),
            2 => self.widened(rows, |bytes| u16::from_le_bytes(bytes).into()),
            4 => self.widened(rows, |bytes| u32::from_le_bytes(bytes).into()),
            _ => self.widened(rows, i64::from_le_bytes),
        };
        Vector { form: self.form, cells }
    }

    #[inline(always)]
    fn widened<const WIDTH: usize>(&self, rows: Rows, widen: impl Fn([u8; WIDTH]) -> i64) -> Vec<i64> {
        let (cells, least) = (self.cells.as_chunks::<WIDTH>().0, self.least);
        match rows {
            Rows::Run(rows) => cells[rows].iter().map(|cell| least.wrapping_add(widen(*cell))).collect(),
            Rows::At(rows) => rows.iter().map(|row| least.wrapping_add(widen(cells[*row as usize]))).collect(),
        }
    }
}

enum Rows<'a> {
    Run(Range<usize>),
    At(&'a [i64]),
}

fn cells_of(segment: &Segment, rows: usize, form: Form, dictionary: &Dictionary) -> Flow<Vec<i64>> {
    match (form, segment.dictionary()) {
        (Form::Over(denominator), _) => {
            let factor = denominator / POWERS_OF_TEN[usize::from(segment.places().unwrap_or_default())];
            Ok((0..rows).map(|row| segment.word(row) * factor).collect())
        }
        (Form::Floats, _) => Ok((0..rows)
            .map(|row| if let Value::Float(float) = segment.value(row) { float.to_bits() as i64 } else { 0 })
            .collect()),
        (_, Some(texts)) => {
            let mut symbols = dictionary.write();
            let words = texts.map(|text| symbols.code(text)).collect::<Flow<Vec<_>>>()?;
            drop(symbols);
            (0..rows).map(|row| words.get(segment.word(row) as usize).copied().ok_or(Reason::Values.into())).collect()
        }
        (_, None) => {
            let code = |value| word_of(value).map_or_else(|| dictionary.write().code(value), Ok);
            (0..rows).map(|row| code(segment.value(row))).collect()
        }
    }
}
