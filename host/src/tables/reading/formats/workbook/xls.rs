//! The looks of an xls workbook, from the records that [MS-XLS] describes.

use std::collections::HashMap;
use std::io::{Cursor, Read};
use std::rc::Rc;

use calamine::Dimensions;

use super::looks::{AllLooks, Looks};
use super::number_format::Look;

const FORMULA: u32 = 0x06;
const END: u32 = 0x0a;
const SHEET: u32 = 0x85;
const SMALL_NUMBERS: u32 = 0xbd;
const STYLE: u32 = 0xe0;
const MERGED: u32 = 0xe5;
const NUMBER: u32 = 0x203;
const ROW: u32 = 0x208;
const SMALL_NUMBER: u32 = 0x27e;
const FORMAT: u32 = 0x41e;
const IS_HIDDEN: u32 = 0x20;

/// `names` are those of all its sheets, in order.
pub fn looks(file: &[u8], names: &[String]) -> AllLooks {
    let mut stream = Vec::new();
    let mut container = cfb::CompoundFile::open(Cursor::new(file))?;
    // Before 1997, the stream had another name and its records another form.
    let Ok(mut workbook) = container.open_stream("Workbook") else { return Ok(HashMap::new()) };
    workbook.read_to_end(&mut stream)?;
    let (mut codes, mut styles, mut starts) = (HashMap::new(), Vec::new(), Vec::new());
    for (kind, data) in records(&stream) {
        match kind {
            FORMAT => drop(codes.insert(word(data, 0), text(data.get(4..).unwrap_or_default()))),
            STYLE => styles.push(word(data, 1)),
            SHEET => starts.push((word(data, 0) | word(data, 1) << 16) as usize),
            _ => {}
        }
    }
    let look = |number: u32| Rc::new(codes.get(&number).map_or_else(|| Look::built_in(number), |code| Look::of(code)));
    let styles = Vec::from_iter(styles.into_iter().map(look));
    Ok(names
        .iter()
        .cloned()
        .zip(starts.into_iter().map(|start| sheet(stream.get(start..).unwrap_or_default(), &styles)))
        .collect())
}

fn sheet(stream: &[u8], styles: &[Rc<Look>]) -> Looks {
    let mut looks = Looks::default();
    for (kind, data) in records(stream) {
        let mut note = |offset: usize| {
            let place = (word(data, 0), word(data, 1) + offset as u32);
            styles.get(word(data, 2 + 3 * offset) as usize).into_iter().for_each(|look| looks.note(place, look));
        };
        match kind {
            NUMBER | SMALL_NUMBER | FORMULA => note(0),
            SMALL_NUMBERS => (0..data.len().saturating_sub(6) / 6).for_each(note),
            ROW if word(data, 6) & IS_HIDDEN != 0 => drop(looks.hidden_rows.insert(word(data, 0))),
            MERGED => {
                looks.merged.extend(data.get(2..).unwrap_or_default().chunks_exact(8).map(|area| Dimensions {
                    start: (word(area, 0), word(area, 2)),
                    end: (word(area, 1), word(area, 3)),
                }))
            }
            _ => {}
        }
    }
    looks
}

/// The type and the data of each, up to the end of this part of the stream.
fn records(mut stream: &[u8]) -> impl Iterator<Item = (u32, &[u8])> {
    let next = move || {
        let head = stream.split_off(..4)?;
        Some((word(head, 0), stream.split_off(..word(head, 1) as usize)?))
    };
    std::iter::from_fn(next).take_while(|(kind, _)| *kind != END)
}

/// The one with this index, among words of two bytes.
fn word(data: &[u8], index: usize) -> u32 {
    data.get(2 * index..).and_then(<[u8]>::first_chunk).map_or(0, |bytes| u16::from_le_bytes(*bytes).into())
}

/// Its first byte says whether a character has two bytes or one.
fn text(data: &[u8]) -> String {
    match data {
        [flags, rest @ ..] if flags & 1 == 1 => encoding_rs::UTF_16LE.decode_without_bom_handling(rest).0.into_owned(),
        _ => encoding_rs::mem::decode_latin1(data.get(1..).unwrap_or_default()).into_owned(),
    }
}
