//! Reading one file: its limits, its progress, and the words for what goes wrong.

use std::time::{Duration, Instant};

use super::grid::MOST_COLUMNS;
use crate::model::progress::Progress;
use crate::model::{Error, ErrorKind, Result, Warning, WarningCode};
use crate::sandbox::{Cancel, Spill};

const MOST_ROWS: u64 = 200_000_000;
/// Of a file, and of what it unpacks to.
const LARGEST_TABLE: u64 = 16 << 30;
/// Whatever its size, a file may unpack to this much.
const ALWAYS_UNPACKED: u64 = 128 << 20;
const MOST_PACKING: u64 = 200;

/// What reading one file needs besides the file.
pub struct Job<'a> {
    pub label: String,
    pub spill: &'a Spill,
    pub cancel: &'a Cancel,
    /// Told of this file's fraction.
    pub progress: Option<Progress>,
    /// How long a database may take for one row.
    pub patience: Duration,
    pub warnings: Vec<Warning>,
}

impl Job<'_> {
    pub fn note(&mut self, remark: impl AsRef<str>) {
        self.warnings.push(WarningCode::Advice.saying(format!("{}: {}", self.label, remark.as_ref())));
    }

    pub fn mistake(&self, line: u32, problem: impl AsRef<str>) -> Error {
        mistake(&self.label, line, problem)
    }

    /// Each way is a condition, and the argument to pass if it holds.
    pub fn doubt(&self, line: u32, what: impl AsRef<str>, ways: &[(&str, String)]) -> Error {
        let ways =
            String::from_iter(ways.iter().map(|(condition, argument)| format!(" If {condition}, pass {argument}.")));
        Error::invalid(format!("{}:{line}: {}.{ways} Nothing was changed.", self.label, what.as_ref())).at_line(line)
    }

    /// For one table of the file.
    pub fn labelled(&self, label: String) -> Self {
        Self { label, progress: self.progress.clone(), warnings: Vec::new(), ..*self }
    }

    pub fn unreadable(&self, what: &str, problem: impl std::fmt::Display) -> Error {
        ErrorKind::Syntax
            .because(format!("{} cannot be read as {what}: {problem:.300}. Nothing was changed.", self.label))
    }

    pub fn too_large(&self, how: impl AsRef<str>) -> Error {
        ErrorKind::SizeLimit.because(format!("{} {} Nothing was changed.", self.label, how.as_ref()))
    }

    pub fn check_rows(&self, rows: u64) -> Result<()> {
        let how = || format!("has more than {} million rows. Split it, and load the parts.", MOST_ROWS / 1_000_000);
        if rows <= MOST_ROWS { Ok(()) } else { Err(self.too_large(how())) }
    }

    pub fn check_columns(&self, columns: usize) -> Result<()> {
        let how = || format!("has {columns} columns or more, and a fact can have {MOST_COLUMNS} arguments.");
        if columns <= MOST_COLUMNS { Ok(()) } else { Err(self.too_large(how())) }
    }

    /// `packed` bytes of the file have given `unpacked` ones.
    pub fn check_unpacking(&self, packed: u64, unpacked: u64) -> Result<()> {
        if unpacked > LARGEST_TABLE {
            return Err(
                self.too_large(format!("is larger than {} GiB. Split it, and load the parts.", LARGEST_TABLE >> 30))
            );
        }
        if unpacked > ALWAYS_UNPACKED && unpacked / MOST_PACKING > packed {
            return Err(self.too_large(format!(
                "unpacks to more than {MOST_PACKING} times its size. If that is right, save it as plain CSV and load that."
            )));
        }
        Ok(())
    }

    pub fn go_on(&self) -> Result<()> {
        let cancelled = || ErrorKind::Cancelled.because("The call was cancelled, and changed nothing.");
        if self.cancel.is_cancelled() { Err(cancelled()) } else { Ok(()) }
    }

    pub fn report(&self, fraction: f64) {
        self.progress.iter().for_each(|report| report(fraction));
    }

    pub fn deadline(&self) -> Instant {
        Instant::now() + self.patience
    }
}

pub fn mistake(label: &str, line: u32, problem: impl AsRef<str>) -> Error {
    ErrorKind::Syntax.because(format!("{label}:{line}: {}", problem.as_ref())).at_line(line)
}
