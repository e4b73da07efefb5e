//! A text file as UTF-8, off the heap where it is large.

use std::cell::Cell;
use std::io::{self, Read};

use bytes::Bytes;
use encoding_rs::Encoding;
use encoding_rs_io::DecodeReaderBytesBuilder;
use flate2::read::MultiGzDecoder;

use crate::model::{Error, Result};
use crate::tables::reading::job::Job;

/// Calls a check with the number of bytes that have passed.
struct Counted<R, F>(R, u64, F);

impl<R: Read, F: Fn(u64) -> Result<()>> Read for Counted<R, F> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.0.read(buffer)?;
        self.1 += length as u64;
        self.2(self.1).map(|()| length).map_err(io::Error::other)
    }
}

pub fn read(job: &Job, (file, size): (impl Read, u64), is_gzipped: bool, encoding: Option<&str>) -> Result<Bytes> {
    job.check_unpacking(size, size)?;
    let packed = Cell::new(0);
    let file = Counted(file, 0, |bytes| {
        packed.set(bytes);
        job.report(0.2 * bytes as f64 / size.max(1) as f64);
        job.go_on()
    });
    let plain: Box<dyn Read> = match is_gzipped {
        true => Box::new(Counted(MultiGzDecoder::new(file), 0, |bytes| job.check_unpacking(packed.get(), bytes))),
        false => Box::new(file),
    };
    let named = encoding.map(encoding_named).transpose()?;
    let decoded = DecodeReaderBytesBuilder::new().encoding(named).bom_override(true).build(plain);
    let unreadable = |error: io::Error| error.downcast().unwrap_or_else(|error| job.unreadable("its name says", error));
    let text = job.spill.keep_all(decoded, unreadable)?;

    let replaced = || named.and_then(|_| memchr::memmem::find(&text, "\u{fffd}".as_bytes()));
    match str::from_utf8(&text).err().map(|error| error.valid_up_to()).or_else(replaced) {
        None => Ok(without_fence(text)),
        Some(offset) => Err(job.mistake(
            1 + line_breaks(&text[..offset]),
            format!(
                "this line is not valid {}. Name the file's encoding with `encoding`, such as windows-1252, or save it as UTF-8.",
                named.map_or("UTF-8", Encoding::name)
            ),
        )),
    }
}

fn encoding_named(name: &str) -> Result<&'static Encoding> {
    let spellings = [name.to_owned(), name.replace('_', "-"), name.replace(['-', '_'], "")];
    spellings.iter().find_map(|name| Encoding::for_label_no_replacement(name.as_bytes())).ok_or_else(|| {
        Error::invalid(format!(
            "`{name:.60}` is not an encoding. Some are utf-8, utf-16le, windows-1252, latin1, macintosh, shift_jis and gbk."
        ))
    })
}

/// A table that was copied from a chat. The opening line's end stays, and so do the line numbers.
fn without_fence(text: Bytes) -> Bytes {
    let inside = text.strip_prefix(b"```").and_then(|rest| rest.trim_ascii_end().strip_suffix(b"```"));
    let inside = inside.and_then(|inside| Some(text.slice_ref(&inside[memchr::memchr(b'\n', inside)?..])));
    inside.unwrap_or(text)
}

/// A line ends in a line feed, a carriage return, or both.
pub fn line_breaks(text: &[u8]) -> u32 {
    let is_lone = |offset: &usize| text.get(offset + 1) != Some(&b'\n');
    (memchr::memchr_iter(b'\n', text).count() + memchr::memchr_iter(b'\r', text).filter(is_lone).count()) as u32
}
