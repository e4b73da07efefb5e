//! One instance of the guest, and the calls across its boundary.

use std::cell::LazyCell;
use std::sync::Arc;
use std::time::Duration;

use wasmtime::{Memory, Store, StoreContextMut, Trap, TypedFunc, UpdateDeadline};
use wasmtime_wasi::p1::WasiP1Ctx;

use super::budget::Growth;
use super::engine::{HOST_STACK, NATIVE_STACK, cannot_start};
use super::exchange::Exchange;
use super::files::OpenFiles;
use super::pages::{self, Pages, Sharing};
use super::{Files, Respondent, Sandbox, Watch, clock};
use crate::model::{Error, ErrorKind, Result};

/// How long a goal that is out of time gets to say where it was.
const GRACE_TICKS: u64 = 20;
const NEVER: u64 = u64::MAX / 2;
/// No honest reply comes near this; a page of answers is a thousand times smaller.
const LARGEST_REPLY: usize = 256 << 20;

/// All that an instance is handed.
pub struct Reach {
    pub files: Arc<dyn Files>,
    pub memory: usize,
}

/// What one run left in the guest's memory, unread, and how it ended.
pub struct Output {
    pub events: Vec<u8>,
    pub printed: Vec<u8>,
    pub was_cut: bool,
    /// Rows of answers, which the guest did not keep.
    pub handed_over: Vec<u8>,
    pub ending: Ending,
}

/// After any but the first two, the instance must not run again.
pub enum Ending {
    Finished,
    /// The request has more to give, and the next run goes on with it.
    Paused,
    /// With the time that was allowed.
    Stopped(ErrorKind, Option<Duration>),
    Trapped(String),
}

pub(super) struct State {
    pub(super) files: OpenFiles,
    pub(super) exchange: Exchange,
    pub(super) memory: Option<Memory>,
    /// Most calls read no clock, and should not pay for seeding its random numbers.
    pub(super) wasi: LazyCell<WasiP1Ctx>,
    pub(super) has_read_clock: bool,
    pub(super) growth: Growth,
    pub(super) watch: Watch,
    interrupt: Option<TypedFunc<(), ()>>,
    stopped: Option<ErrorKind>,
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
            return Err(no_room(reach.memory));
        }
        let mut store = new_store(sandbox, reach);
        let mut exports = None;
        let mut instantiate = |store: &mut Store<State>| {
            let instance = *exports.insert(sandbox.guest.instantiate(&mut *store)?);
            store.data_mut().interrupt = Some(instance.get_typed_func(&mut *store, "interrupt")?);
            let memory = instance.get_memory(&mut *store, "memory");
            store.data_mut().memory = memory;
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

    /// Whether it has asked for the time of day.
    pub fn has_read_clock(&self) -> bool {
        self.store.data().has_read_clock
    }

    pub fn memory_limit(&self) -> usize {
        self.memory_limit
    }

    /// From now on the guest sees these files, and those that it has open.
    pub fn serve(&mut self, files: Arc<dyn Files>) {
        self.store.data_mut().files.served = files;
    }

    pub fn respond_with(&mut self, respondent: impl Respondent + 'static) {
        self.store.data_mut().exchange.respondent = Some(Box::new(respondent));
    }

    /// Anything printed during boot is a warning about our own Prolog, and so a bug.
    pub(super) fn boot(&mut self) -> Result<()> {
        let booted = self.call_on_large_stack("boot");
        let printed = self.output(Ending::Finished)?.printed;
        match booted {
            Ok(1) if printed.is_empty() => Ok(()),
            outcome => Err(cannot_start(format!("boot gave {outcome:?}\n{}", String::from_utf8_lossy(&printed)))),
        }
    }

    pub fn run(&mut self, request: &[u8], attachment: Option<&[u8]>, watch: &Watch) -> Result<Output> {
        let _ticking = self.sandbox.ticker.keep_ticking();
        if self.hand_over(request, attachment).is_err() {
            return Err(no_room(self.memory_limit));
        }
        self.store.data_mut().watch = watch.clone();
        self.store.data_mut().growth.begin_run(watch.is_of_goal());
        // Due at once, so that a call which is already cancelled runs nothing.
        self.store.set_epoch_deadline(0);
        let outcome = self.call_on_large_stack("run");
        self.store.set_epoch_deadline(NEVER);

        let state = self.store.data_mut();
        state.growth.end_run()?;
        if let Some(error) = state.files.failure.take() {
            return Err(error);
        }
        let ending = match (outcome, state.stopped) {
            (Ok(0), _) => Ending::Finished,
            (_, Some(kind)) => Ending::Stopped(kind, state.watch.time()),
            (Ok(_), None) => Ending::Paused,
            (Err(trap), None) if trap.downcast_ref() == Some(&Trap::StackOverflow) => {
                Ending::Stopped(ErrorKind::DepthLimit, None)
            }
            (Err(trap), None) => Ending::Trapped(trap.root_cause().to_string()),
        };
        self.output(ending)
    }

    fn hand_over(&mut self, request: &[u8], attachment: Option<&[u8]>) -> wasmtime::Result<()> {
        for (export, bytes) in [("reserve_request", Some(request)), ("reserve_attachment", attachment)] {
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

    fn output(&mut self, ending: Ending) -> Result<Output> {
        let events = (self.number("events_address")?, self.number("events_length")?);
        let output = (self.number("output_address")?, self.number("output_length")?);
        let was_cut = self.number("output_was_cut")? != 0;
        let handed_over = std::mem::take(&mut self.store.data_mut().exchange.handed_over);
        let bytes = |(address, length): (usize, usize)| {
            let tail = self.memory().get(address..).filter(|_| length <= LARGEST_REPLY);
            tail.and_then(|tail| tail.get(..length))
                .ok_or_else(|| garbled("it is too large, or lies outside the guest's memory"))
        };
        Ok(Output { events: bytes(events)?.to_vec(), printed: bytes(output)?.to_vec(), was_cut, handed_over, ending })
    }
}

pub fn garbled(problem: impl std::fmt::Display) -> Error {
    ErrorKind::Exception.because(format!(
        "The sandbox's reply is not well-formed ({problem}). Did the goal change Hornbox's own \
         predicates? Nothing was lost."
    ))
}

fn no_room(memory: usize) -> Error {
    let megabytes = memory >> 20;
    ErrorKind::MemoryLimit
        .because(format!("The call needs more than the sandbox's {megabytes} MiB of memory. Nothing was lost."))
}

fn new_store(sandbox: &Sandbox, reach: &Reach) -> Store<State> {
    let state = State {
        files: OpenFiles::of(reach.files.clone()),
        exchange: Exchange::default(),
        memory: None,
        wasi: LazyCell::new(clock::context),
        has_read_clock: false,
        growth: Growth::up_to(reach.memory),
        watch: Watch::default(),
        interrupt: None,
        stopped: None,
    };
    let mut store = Store::new(sandbox.guest.module().engine(), state);
    store.limiter(|state| &mut state.growth);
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
