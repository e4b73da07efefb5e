//! What the guest's eleven WASI calls have in common. `files` and `clock` answer them.

use wasmtime::Caller;

use super::instance::State;
use crate::model::Error;

pub const WASI: &str = "wasi_snapshot_preview1";
pub const BAD_ADDRESS: Fault = Fault::Errno(21);

pub enum Fault {
    /// One of WASI's error numbers.
    Errno(u32),
    Failed(Error),
}

impl From<Error> for Fault {
    fn from(error: Error) -> Self {
        Self::Failed(error)
    }
}

/// One of the guest's calls. Every address in it is checked.
pub struct Call<'a> {
    pub memory: &'a mut [u8],
    pub state: &'a mut State,
}

pub type Outcome<T = ()> = Result<T, Fault>;

impl Call<'_> {
    pub fn bytes(&mut self, address: u32, length: usize) -> Outcome<&mut [u8]> {
        self.memory.get_mut(address as usize..).and_then(|tail| tail.get_mut(..length)).ok_or(BAD_ADDRESS)
    }

    pub fn put(&mut self, address: u32, bytes: &[u8]) -> Outcome {
        self.bytes(address, bytes.len())?.copy_from_slice(bytes);
        Ok(())
    }
}

pub fn memory_and_state<'a>(caller: &'a mut Caller<'_, State>) -> wasmtime::Result<(&'a mut [u8], &'a mut State)> {
    let memory = caller.data().memory.ok_or_else(|| wasmtime::format_err!("the guest has no memory yet"))?;
    Ok(memory.data_and_store_mut(caller))
}

pub fn answer(mut caller: Caller<'_, State>, work: impl FnOnce(&mut Call) -> Outcome) -> wasmtime::Result<u32> {
    let (memory, state) = memory_and_state(&mut caller)?;
    let mut call = Call { memory, state };
    match work(&mut call) {
        Ok(()) => Ok(0),
        Err(Fault::Errno(errno)) => Ok(errno),
        Err(Fault::Failed(error)) => {
            call.state.files.failure = Some(error);
            Err(wasmtime::format_err!("a file could not be read"))
        }
    }
}
