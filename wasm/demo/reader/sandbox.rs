//! What the reader takes from the server's sandbox. A page has only its heap, and reads files that are soon done.

use std::io::{self, Read};

use bytes::Bytes;

use crate::model::{Error, Result};

pub struct Spill;

impl Spill {
    pub fn keep(&self, bytes: Vec<u8>) -> Result<Bytes> {
        Ok(bytes.into())
    }

    pub fn keep_all(&self, mut reader: impl Read, unreadable: impl Fn(io::Error) -> Error) -> Result<Bytes> {
        let mut bytes = Vec::new();
        reader.read_to_end(&mut bytes).map_err(unreadable)?;
        self.keep(bytes)
    }
}

pub struct Cancel;

impl Cancel {
    pub fn is_cancelled(&self) -> bool {
        false
    }
}
