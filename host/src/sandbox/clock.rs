//! The WASI calls that need no file: clocks, a short sleep, and random numbers. `wasmtime-wasi` answers them.
//!
//! Only these three of its calls are linked, so its files and sockets cannot be reached at all.

use std::sync::LazyLock;
use std::time::{Duration, Instant};

use futures_util::FutureExt;
use wasmtime::{Caller, Linker};
use wasmtime_wasi::p1::types::{Clockid, Errno, Subclockflags, Subscription, SubscriptionU};
use wasmtime_wasi::p1::{WasiP1Ctx, wasi_snapshot_preview1 as calls};
use wasmtime_wasi::{HostMonotonicClock, WasiCtxBuilder};
use wiggle::{GuestMemory, GuestPtr};

use super::instance::State;
use super::wasi::{WASI, memory_and_state};

/// A goal can be stopped only while the guest runs.
const LONGEST_NAP: Duration = Duration::from_millis(5);

/// An image keeps the times that it read, so all the instances of a process count from one moment.
struct ProcessClock;

impl HostMonotonicClock for ProcessClock {
    fn resolution(&self) -> u64 {
        1
    }

    fn now(&self) -> u64 {
        static START: LazyLock<Instant> = LazyLock::new(Instant::now);
        START.elapsed().as_nanos() as u64
    }
}

pub(super) fn context() -> WasiP1Ctx {
    WasiCtxBuilder::new().monotonic_clock(ProcessClock).allow_blocking_current_thread(true).build_p1()
}

fn answer(
    mut caller: Caller<'_, State>,
    work: impl FnOnce(&mut State, &mut GuestMemory) -> wasmtime::Result<i32>,
) -> wasmtime::Result<i32> {
    let (memory, state) = memory_and_state(&mut caller)?;
    work(state, &mut GuestMemory::Unshared(memory))
}

fn is_short_nap(subscription: &Subscription) -> bool {
    matches!(&subscription.u, SubscriptionU::Clock(clock)
        if clock.flags == Subclockflags::empty() && Duration::from_nanos(clock.timeout) <= LONGEST_NAP)
}

pub(super) fn add_to_linker(linker: &mut Linker<State>) -> wasmtime::Result<()> {
    type From<'a> = Caller<'a, State>;
    linker.func_wrap(WASI, "clock_time_get", |from: From, clock: i32, precision: i64, result: i32| {
        answer(from, |state, memory| {
            state.has_read_clock |= clock == Clockid::Realtime as i32;
            calls::clock_time_get(&mut *state.wasi, memory, clock, precision, result)
        })
    })?;
    linker.func_wrap(WASI, "poll_oneoff", |from: From, wanted: i32, events: i32, count: i32, result: i32| {
        answer(from, |state, memory| {
            if count != 1 || !is_short_nap(&memory.read(GuestPtr::new(wanted as u32))?) {
                return Ok(Errno::Notsup as i32);
            }
            // One relative wait blocks this thread, so no runtime is needed to finish it.
            let nap = calls::poll_oneoff(&mut *state.wasi, memory, wanted, events, count, result);
            nap.now_or_never().unwrap_or(Ok(Errno::Notsup as i32))
        })
    })?;
    linker.func_wrap(WASI, "random_get", |from: From, buffer: i32, length: i32| {
        answer(from, |state, memory| calls::random_get(&mut *state.wasi, memory, buffer, length))
    })?;
    Ok(())
}
