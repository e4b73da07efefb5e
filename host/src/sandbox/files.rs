//! The guest's file system: WASI's calls that read, on a tree that the host makes up.
//!
//! No folder of the machine is handed to WASI. So an instance holds a descriptor only for a file
//! that its goal has open, and a source can come out of the store.

use std::collections::HashMap;
use std::fs::{self, File};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{Read, Seek, SeekFrom};
use std::ops::Range;
use std::path::PathBuf;
use std::sync::Arc;

use wasmtime::{Caller, Linker};

use super::exchange;
use super::instance::State;
use super::wasi::{BAD_ADDRESS, Call, Fault, Outcome, WASI, answer};
use crate::model::{Error, ErrorKind, Result};

/// `/dev` has no files: looking for `/dev/step` or `/dev/directive` is how a load says that one begins.
const TOP_FOLDERS: &[&str] = &["/memories", "/files", "/program", "/dev"];
const FIRST_FOLDER: u32 = 3;
const FIRST_FILE: u32 = 16;
/// As many as the shim has slots for.
const MOST_OPEN: usize = 128;

#[derive(Clone, Copy)]
pub enum Node {
    Missing,
    Denied,
    Folder,
    /// `modified` is in seconds since 1970.
    File {
        size: u64,
        modified: u64,
    },
}

pub enum Content {
    Bytes(bytes::Bytes),
    File(File),
}

/// Paths are absolute, with no `.` or `..`. An error ends the call, since to the guest it would
/// look like a file that is not there.
pub trait Files: Send + Sync {
    fn node(&self, path: &str) -> Result<Node>;
    fn open(&self, path: &str) -> Result<Content>;
    fn names(&self, path: &str) -> Result<Vec<String>>;

    fn note_read(&self, _bytes: usize) {}

    fn top_folders(&self) -> &'static [&'static str] {
        TOP_FOLDERS
    }
}

pub struct NoFiles;

impl Files for NoFiles {
    fn node(&self, _: &str) -> Result<Node> {
        Ok(Node::Missing)
    }

    fn open(&self, path: &str) -> Result<Content> {
        Err(unreadable(path, "there is no such file"))
    }

    fn names(&self, _: &str) -> Result<Vec<String>> {
        Ok(Vec::new())
    }
}

/// A copy of `prolog/` to boot from, in place of the embedded one.
pub(super) struct RuntimeFolder(pub PathBuf);

impl RuntimeFolder {
    fn path(&self, path: &str) -> PathBuf {
        self.0.join(path.trim_start_matches("/hornbox").trim_start_matches('/'))
    }
}

impl Files for RuntimeFolder {
    fn node(&self, path: &str) -> Result<Node> {
        Ok(match fs::metadata(self.path(path)) {
            Ok(metadata) if metadata.is_dir() => Node::Folder,
            Ok(metadata) => Node::File { size: metadata.len(), modified: 1 },
            Err(_) => Node::Missing,
        })
    }

    fn open(&self, path: &str) -> Result<Content> {
        File::open(self.path(path)).map(Content::File).map_err(|error| unreadable(path, error))
    }

    fn names(&self, _: &str) -> Result<Vec<String>> {
        Ok(Vec::new())
    }

    fn top_folders(&self) -> &'static [&'static str] {
        &["/hornbox"]
    }
}

fn unreadable(path: &str, problem: impl std::fmt::Display) -> Error {
    ErrorKind::Storage.because(format!("Cannot read {path:.300}: {problem}. Nothing was lost."))
}

enum Open {
    File(Content),
    Folder(Vec<String>),
}

pub(super) struct OpenFiles {
    pub served: Arc<dyn Files>,
    pub failure: Option<Error>,
    open: HashMap<u32, (String, Node, Open)>,
    opened: u32,
}

impl OpenFiles {
    pub fn of(served: Arc<dyn Files>) -> Self {
        Self { served, failure: None, open: HashMap::new(), opened: 0 }
    }
}

const DENIED: Fault = Fault::Errno(2);
const BAD_DESCRIPTOR: Fault = Fault::Errno(8);
const TOO_MANY: Fault = Fault::Errno(33);
const MISSING: Fault = Fault::Errno(44);

impl Call<'_> {
    fn top_folder(&self, descriptor: u32) -> Outcome<&'static str> {
        let folders = self.state.files.served.top_folders();
        folders.get(descriptor.wrapping_sub(FIRST_FOLDER) as usize).copied().ok_or(BAD_DESCRIPTOR)
    }

    /// The shim sends a path that is already plain, so one that is not is refused.
    fn find(&mut self, folder: u32, address: u32, length: u32) -> Outcome<(String, Node)> {
        let top = self.top_folder(folder)?;
        let path = match str::from_utf8(self.bytes(address, length as usize)?).map_err(|_| MISSING)? {
            "." => top.to_owned(),
            odd if odd.split('/').any(|name| matches!(name, "" | "." | "..")) || odd.contains('\0') => {
                return Err(DENIED);
            }
            relative => format!("{top}/{relative}"),
        };
        if let step @ ("/dev/step" | "/dev/directive") = &*path {
            self.state.watch.begin_step(step == "/dev/directive");
            return Err(MISSING);
        }
        match self.state.files.served.node(&path)? {
            Node::Missing => Err(MISSING),
            Node::Denied => Err(DENIED),
            node => Ok((path, node)),
        }
    }

    /// The engine takes two paths with one inode for one file.
    fn put_filestat(&mut self, address: u32, path: &str, node: Node) -> Outcome {
        let mut inode = DefaultHasher::new();
        path.hash(&mut inode);
        let (kind, size, seconds) = match node {
            Node::File { size, modified } => (4, size, modified),
            _ => (3, 0, 1),
        };
        let time = seconds.saturating_mul(1_000_000_000);
        self.put(address, [1, inode.finish(), kind, 1, size, time, time, time].map(u64::to_le_bytes).as_flattened())
    }

    fn open(&mut self, path: String, node: Node) -> Outcome<u32> {
        let files = &mut self.state.files;
        if files.open.len() >= MOST_OPEN {
            return Err(TOO_MANY);
        }
        let open = match node {
            Node::Folder => {
                Open::Folder([".", ".."].map(str::to_owned).into_iter().chain(files.served.names(&path)?).collect())
            }
            _ => Open::File(files.served.open(&path)?),
        };
        files.opened = files.opened.wrapping_add(1) % (1 << 30);
        files.open.insert(FIRST_FILE + files.opened, (path, node, open));
        Ok(FIRST_FILE + files.opened)
    }

    /// The part of the memory that the vector at this address names.
    fn vector(&mut self, address: u32) -> Outcome<Range<usize>> {
        let [start, length] = *self.bytes(address, 8)?.as_chunks::<4>().0 else { return Err(BAD_ADDRESS) };
        let (start, length) = (u32::from_le_bytes(start), u32::from_le_bytes(length) as usize);
        self.bytes(start, length).map(|_| start as usize..start as usize + length)
    }

    /// A reply that does not fit is left out, and its length tells the guest so.
    fn exchange(&mut self, vectors: u32, offset: u64) -> Outcome<usize> {
        let (question, room) = (self.vector(vectors)?, self.vector(vectors.wrapping_add(8))?);
        let reply = exchange::reply_to(self.state, &self.memory[question], offset, self.memory.len())?;
        self.memory[room].get_mut(..reply.len()).into_iter().for_each(|room| room.copy_from_slice(reply));
        Ok(reply.len())
    }

    /// Fills the first vector, since a short read is always allowed.
    fn read(&mut self, descriptor: u32, vectors: u32, offset: u64) -> Outcome<usize> {
        if descriptor == exchange::DESCRIPTOR {
            return self.exchange(vectors, offset);
        }
        let vector = self.vector(vectors)?;
        let buffer = &mut self.memory[vector];
        let files = &mut self.state.files;
        let Some((path, _, Open::File(content))) = files.open.get_mut(&descriptor) else {
            return Err(BAD_DESCRIPTOR);
        };
        let read = match content {
            Content::Bytes(bytes) => bytes.get(offset as usize..).unwrap_or_default().read(buffer),
            Content::File(file) => file.seek(SeekFrom::Start(offset)).and_then(|_| file.read(buffer)),
        };
        let read = read.map_err(|error| unreadable(path, error))?;
        files.served.note_read(read);
        Ok(read)
    }

    /// One entry a call, which is all that the shim takes.
    fn next_name(&mut self, descriptor: u32, buffer: u32, room: u32, cookie: u64) -> Outcome<usize> {
        let Some((_, _, Open::Folder(names))) = self.state.files.open.get(&descriptor) else {
            return Err(BAD_DESCRIPTOR);
        };
        let Some(name) = names.get(cookie as usize) else {
            return Ok(0);
        };
        let mut entry = [cookie + 1, 1, name.len() as u64].map(u64::to_le_bytes).as_flattened().to_vec();
        entry.extend(name.as_bytes());
        entry.truncate(room as usize);
        self.put(buffer, &entry)?;
        Ok(entry.len())
    }
}

pub(super) fn add_to_linker(linker: &mut Linker<State>) -> wasmtime::Result<()> {
    type From<'a> = Caller<'a, State>;
    linker.func_wrap(WASI, "fd_prestat_get", |from: From, folder: u32, result: u32| {
        answer(from, |call| {
            let length = call.top_folder(folder)?.len() as u32;
            call.put(result, [0, length].map(u32::to_le_bytes).as_flattened())
        })
    })?;
    linker.func_wrap(WASI, "fd_prestat_dir_name", |from: From, folder: u32, result: u32, _: u32| {
        answer(from, |call| call.put(result, call.top_folder(folder)?.as_bytes()))
    })?;
    linker.func_wrap(
        WASI,
        "path_filestat_get",
        |from: From, folder: u32, _: u32, path: u32, length: u32, result: u32| {
            answer(from, |call| {
                let (path, node) = call.find(folder, path, length)?;
                call.put_filestat(result, &path, node)
            })
        },
    )?;
    // The flags and rights are not looked at: nothing can be opened but for reading.
    linker.func_wrap(
        WASI,
        "path_open",
        |from: From, folder: u32, _: u32, path: u32, length: u32, _: u32, _: u64, _: u64, _: u32, result: u32| {
            answer(from, |call| {
                let (path, node) = call.find(folder, path, length)?;
                let descriptor = call.open(path, node)?;
                call.put(result, &descriptor.to_le_bytes())
            })
        },
    )?;
    linker.func_wrap(WASI, "fd_filestat_get", |from: From, descriptor: u32, result: u32| {
        answer(from, |call| {
            let (path, node, _) = call.state.files.open.get(&descriptor).ok_or(BAD_DESCRIPTOR)?;
            call.put_filestat(result, &path.clone(), *node)
        })
    })?;
    linker.func_wrap(
        WASI,
        "fd_pread",
        |from: From, descriptor: u32, vectors: u32, _: u32, offset: u64, result: u32| {
            answer(from, |call| {
                let read = call.read(descriptor, vectors, offset)? as u32;
                call.put(result, &read.to_le_bytes())
            })
        },
    )?;
    linker.func_wrap(
        WASI,
        "fd_readdir",
        |from: From, descriptor: u32, buffer: u32, room: u32, cookie: u64, result: u32| {
            answer(from, |call| {
                let used = call.next_name(descriptor, buffer, room, cookie)? as u32;
                call.put(result, &used.to_le_bytes())
            })
        },
    )?;
    linker.func_wrap(WASI, "fd_close", |from: From, descriptor: u32| {
        answer(from, |call| call.state.files.open.remove(&descriptor).map(drop).ok_or(BAD_DESCRIPTOR))
    })?;
    Ok(())
}
