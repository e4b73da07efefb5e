//! The WASI calls that need no file: clocks, a short sleep, and random numbers.

use std::sync::LazyLock;
use std::time::{Duration, Instant, SystemTime};

use wasmtime::{Caller, Linker};

use super::instance::State;
use super::wasi::{Call, Fault, Outcome, WASI, answer};

const REAL_TIME: u32 = 0;
const MONOTONIC: u32 = 1;
const NO_SUCH_CLOCK: Fault = Fault::Errno(8);
const NO_RANDOMNESS: Fault = Fault::Errno(29);
/// A goal can be stopped only while the guest runs.
const LONGEST_NAP: Duration = Duration::from_millis(5);

fn now(clock: u32) -> Outcome<Duration> {
    static START: LazyLock<Instant> = LazyLock::new(Instant::now);
    match clock {
        REAL_TIME => Ok(SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default()),
        MONOTONIC => Ok(START.elapsed()),
        _ => Err(NO_SUCH_CLOCK),
    }
}

/// The shim subscribes to one clock, with the nanoseconds at byte 24, and reads no event.
fn nap(call: &mut Call, subscription: u32) -> Outcome {
    let nanoseconds = u64::from_le_bytes(call.bytes(subscription, 32)?.as_chunks().0[3]);
    std::thread::sleep(Duration::from_nanos(nanoseconds).min(LONGEST_NAP));
    Ok(())
}

pub(super) fn add_to_linker(linker: &mut Linker<State>) -> wasmtime::Result<()> {
    type From<'a> = Caller<'a, State>;
    linker.func_wrap(WASI, "clock_time_get", |from: From, clock: u32, _: u64, result: u32| {
        answer(from, |call| {
            call.state.has_read_clock |= clock == REAL_TIME;
            call.put(result, &(now(clock)?.as_nanos() as u64).to_le_bytes())
        })
    })?;
    linker.func_wrap(WASI, "poll_oneoff", |from: From, subscription: u32, _: u32, _: u32, _: u32| {
        answer(from, |call| nap(call, subscription))
    })?;
    linker.func_wrap(WASI, "random_get", |from: From, buffer: u32, length: u32| {
        answer(from, |call| getrandom::fill(call.bytes(buffer, length as usize)?).map_err(|_| NO_RANDOMNESS))
    })?;
    Ok(())
}
