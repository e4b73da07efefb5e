//! One instance of the guest, and the calls across its boundary.

use std::path::PathBuf;
use std::sync::Arc;

use wasmtime::{Memory, Store, StoreContextMut, StoreLimits, StoreLimitsBuilder, Trap, TypedFunc, UpdateDeadline};
use wasmtime_wasi::p1::WasiP1Ctx;
use wasmtime_wasi::{FsPerms, WasiCtxBuilder};

use super::engine::{HOST_STACK, NATIVE_STACK, cannot_start};
use super::pages::{self, Pages, Sharing};
use super::protocol::garbled;
use super::{Reply, Request, Sandbox, Watch};
use crate::error::{ErrorKind, Result};

/// How long a goal that is out of time gets to say where it was.
const GRACE_TICKS: u64 = 20;
const NEVER: u64 = u64::MAX / 2;
/// No honest reply comes near this; a page of answers is a thousand times smaller.
const LARGEST_REPLY: usize = 256 << 20;

/// A host folder that the guest may read.
#[derive(Clone)]
pub struct Folder {
    pub host: PathBuf,
    pub guest: String,
}

/// All that an instance is handed.
pub struct Reach {
    pub folders: Vec<Folder>,
    pub memory: usize,
}

pub(super) struct State {
    wasi: WasiP1Ctx,
    limits: StoreLimits,
    watch: Watch,
    interrupt: Option<TypedFunc<(), ()>>,
    stopped: Option<ErrorKind>,
}

impl State {
    pub(super) fn wasi(&mut self) -> &mut WasiP1Ctx {
        &mut self.wasi
    }
}

pub struct Instance {
    store: Store<State>,
    exports: wasmtime::Instance,
    memory: Memory,
    memory_limit: usize,
    sandbox: &'static Sandbox,
    /// Keeps the image marked as shared. It comes after `store`, so it outlives the mapping.
    _pages: Option<Arc<Pages>>,
}

impl Instance {
    pub(super) fn new(
        sandbox: &'static Sandbox,
        backing: Option<(Arc<Pages>, Sharing)>,
        reach: &Reach,
    ) -> Result<Self> {
        if backing.as_ref().is_some_and(|(pages, _)| pages.length() > reach.memory) {
            return Err(Watch::default().explain(ErrorKind::MemoryLimit, reach.memory, None));
        }
        let mut store = new_store(sandbox, reach);
        let mut exports = None;
        let mut instantiate = |store: &mut Store<State>| {
            let instance = *exports.insert(sandbox.guest.instantiate(&mut *store)?);
            store.data_mut().interrupt = Some(instance.get_typed_func(&mut *store, "interrupt")?);
            let memory = instance.get_memory(store, "memory");
            memory.ok_or_else(|| wasmtime::format_err!("the guest exports no memory"))
        };
        let memory = match &backing {
            Some((pages, sharing)) => pages::instantiate_on(&mut store, pages, *sharing, instantiate),
            None => instantiate(&mut store),
        };
        Ok(Self {
            memory: memory.map_err(cannot_start)?,
            exports: exports.expect("an instance that has a memory was made"),
            store,
            memory_limit: reach.memory,
            sandbox,
            _pages: backing.map(|(pages, _)| pages),
        })
    }

    pub(super) fn sandbox(&self) -> &'static Sandbox {
        self.sandbox
    }

    pub(super) fn memory(&self) -> &[u8] {
        self.memory.data(&self.store)
    }

    pub fn size(&self) -> usize {
        self.memory().len()
    }

    /// Anything printed during boot is a warning about our own Prolog, and so a bug.
    pub(super) fn boot(&mut self) -> Result<()> {
        let booted = self.call_on_large_stack("boot");
        let printed = self.read_reply()?.output;
        match booted {
            Ok(1) if printed.is_empty() => Ok(()),
            outcome => Err(cannot_start(format!("boot gave {outcome:?}\n{printed}"))),
        }
    }

    /// After a reply that was stopped, the instance must not run again.
    pub fn run(&mut self, request: &Request, watch: &Watch) -> Result<Reply> {
        let _ticking = self.sandbox.ticker.keep_ticking();
        if self.hand_over(request).is_err() {
            return Err(watch.explain(ErrorKind::MemoryLimit, self.memory_limit, None));
        }
        self.store.data_mut().watch = watch.clone();
        self.store.set_epoch_deadline(1);
        let outcome = self.call_on_large_stack("run");
        self.store.set_epoch_deadline(NEVER);

        let mut reply = self.read_reply()?;
        let stopped = self.store.data().stopped.or(reply.take_last("stopped")?);
        let stopped = stopped.or(match outcome.as_ref().map_err(|error| error.downcast_ref()) {
            Err(Some(Trap::StackOverflow)) => Some(ErrorKind::DepthLimit),
            _ => None,
        });
        match (outcome, stopped) {
            (Ok(0), _) => {}
            (Ok(_), None) => reply.paused = true,
            (_, Some(kind)) => {
                let position = reply.take_last("position")?;
                reply.error = Some(watch.explain(kind, self.memory_limit, position));
            }
            (Err(crash), None) => {
                reply.error = Some(ErrorKind::Exception.because(format!(
                    "The Prolog engine crashed inside the sandbox ({}). Nothing was lost; \
                     try the goal another way.",
                    crash.root_cause()
                )));
            }
        }
        Ok(reply)
    }

    fn hand_over(&mut self, request: &Request) -> wasmtime::Result<()> {
        let buffers = [("reserve_request", Some(&request.json[..])), ("reserve_attachment", request.attachment)];
        for (export, bytes) in buffers {
            let Some(bytes) = bytes else { continue };
            let reserve = self.exports.get_typed_func::<u32, u32>(&mut self.store, export)?;
            let address = reserve.call(&mut self.store, bytes.len().try_into()?)?;
            self.memory.write(&mut self.store, address as usize, bytes)?;
        }
        Ok(())
    }

    /// The stack is ours to make, so that the calling thread can be any.
    fn call_on_large_stack(&mut self, export: &str) -> wasmtime::Result<u32> {
        let function = self.exports.get_typed_func(&mut self.store, export)?;
        stacker::grow(NATIVE_STACK + HOST_STACK, || function.call(&mut self.store, ()))
    }

    fn number(&mut self, export: &str) -> Result<usize> {
        let function = self.exports.get_typed_func::<(), u32>(&mut self.store, export);
        let number = function.and_then(|function| function.call(&mut self.store, ()));
        Ok(number.map_err(garbled)? as usize)
    }

    fn read_reply(&mut self) -> Result<Reply> {
        let events = (self.number("events_address")?, self.number("events_length")?);
        let output = (self.number("output_address")?, self.number("output_length")?);
        let output_was_cut = self.number("output_was_cut")? != 0;
        let bytes = |(address, length): (usize, usize)| {
            let tail = self.memory().get(address..).filter(|_| length <= LARGEST_REPLY);
            tail.and_then(|tail| tail.get(..length))
                .ok_or_else(|| garbled("it is too large, or lies outside the guest's memory"))
        };
        Reply::parse(bytes(events)?, bytes(output)?, output_was_cut)
    }
}

/// WASI starts with no arguments, environment, input or network; the folders are all that we add.
fn new_store(sandbox: &Sandbox, reach: &Reach) -> Store<State> {
    let mut wasi = WasiCtxBuilder::new();
    wasi.allow_blocking_current_thread(true);
    for folder in &reach.folders {
        // A folder that has just been removed is simply not there for the goal.
        let _ = wasi.preopened_dir(&folder.host, &folder.guest, FsPerms::ReadOnly);
    }
    let state = State {
        wasi: wasi.build_p1(),
        limits: StoreLimitsBuilder::new().memory_size(reach.memory).build(),
        watch: Watch::default(),
        interrupt: None,
        stopped: None,
    };
    let mut store = Store::new(sandbox.guest.module().engine(), state);
    store.limiter(|state| &mut state.limits);
    store.set_epoch_deadline(NEVER);
    store.epoch_deadline_callback(on_tick);
    store
}

/// At the time limit the guest is first asked where it is. The trap that follows is the guarantee.
fn on_tick(mut store: StoreContextMut<State>) -> wasmtime::Result<UpdateDeadline> {
    let state = store.data_mut();
    if state.watch.is_cancelled() {
        state.stopped = Some(ErrorKind::Cancelled);
    }
    if state.stopped.is_some() {
        return Ok(UpdateDeadline::Interrupt);
    }
    if !state.watch.is_late() {
        return Ok(UpdateDeadline::Continue(1));
    }
    state.stopped = Some(ErrorKind::TimeLimit);
    if let Some(interrupt) = state.interrupt.take() {
        store.set_epoch_deadline(NEVER);
        interrupt.call(&mut store, ())?;
    }
    Ok(UpdateDeadline::Continue(GRACE_TICKS))
}
