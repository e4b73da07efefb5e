//! The compiled guest and its first image, made once per process.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::{Arc, OnceLock};

use wasmtime::{Collector, Config, Engine, InstancePre, Linker, Module};

use super::files::{self, RuntimeFolder};
use super::instance::{Instance, Reach, State};
use super::pages::Pages;
use super::ticker::Ticker;
use super::{Files, GUEST, Image, MOST_MEMORY, NoFiles, cache, clock, pages};
use crate::model::{Error, ErrorKind, Result};

/// Recursion in the engine's C code uses this stack and the guest's own one together.
pub(super) const NATIVE_STACK: usize = 32 << 20;
pub(super) const HOST_STACK: usize = 1 << 20;
/// Only `longjmp` allocates there, a few bytes each time.
const EXCEPTION_HEAP: u64 = 64 << 20;
const FIRST_IMAGE: &str = concat!(env!("HORNBOX_GUEST_ID"), ".image");

pub struct Sandbox {
    pub(super) guest: InstancePre<State>,
    pub(super) ticker: Ticker,
    cached_first_image: Option<Arc<Pages>>,
    first_image: OnceLock<Result<Image>>,
}

impl Sandbox {
    /// Takes some seconds when the cache has no compiled code yet.
    pub fn shared() -> Result<&'static Self> {
        static SANDBOX: OnceLock<Result<Sandbox>> = OnceLock::new();
        let sandbox = SANDBOX.get_or_init(|| Self::new().map_err(cannot_start));
        sandbox.as_ref().map_err(Error::clone)
    }

    /// Whether an earlier process has compiled and booted the guest, so that `shared` will be quick.
    pub fn is_compiled() -> bool {
        cache::open(FIRST_IMAGE).is_some()
    }

    fn new() -> wasmtime::Result<Self> {
        // The two files take about as long to read, and are most of a start.
        let reading = std::thread::spawn(|| {
            let pages = Image::cached_pages(FIRST_IMAGE);
            cache::tidy();
            pages
        });
        let engine = Engine::new(&configuration())?;
        let mut linker = Linker::new(&engine);
        files::add_to_linker(&mut linker)?;
        clock::add_to_linker(&mut linker)?;
        let guest = linker.instantiate_pre(&compiled_guest(&engine)?)?;
        let cached_first_image = reading.join().ok().flatten();
        Ok(Self { guest, ticker: Ticker::start(engine), cached_first_image, first_image: OnceLock::new() })
    }

    /// The guest after boot: our runtime and the common libraries, and no memory.
    pub fn first_image(&'static self) -> Result<Image> {
        let image = self.first_image.get_or_init(|| {
            if let Some(runtime) = runtime_under_development() {
                return self.boot(Arc::new(runtime));
            }
            // Another process may have written it while this one waited for the compiler.
            if let Some(pages) = self.cached_first_image.clone().or_else(|| Image::cached_pages(FIRST_IMAGE)) {
                return Ok(Image::of(self, pages));
            }
            let image = self.boot(Arc::new(NoFiles))?;
            image.write_cached(FIRST_IMAGE, "");
            Ok(image)
        });
        image.clone()
    }

    fn boot(&'static self, files: Arc<dyn Files>) -> Result<Image> {
        let reach = Reach { files, memory: MOST_MEMORY };
        let mut instance = Instance::new(self, None, &reach)?;
        instance.boot()?;
        Image::capture(&instance)
    }
}

/// Lets a debug build try changes to `prolog/` without compiling anything.
fn runtime_under_development() -> Option<RuntimeFolder> {
    let path = std::env::var_os("HORNBOX_RUNTIME_DIR").filter(|_| cfg!(debug_assertions))?;
    Some(RuntimeFolder(path.into()))
}

fn configuration() -> Config {
    let mut config = Config::new();
    config
        .epoch_interruption(true)
        .wasm_exceptions(true)
        .wasm_branch_hinting(true)
        .collector(Collector::Null)
        .gc_heap_reservation(EXCEPTION_HEAP)
        .gc_heap_may_move(false)
        .max_wasm_stack(NATIVE_STACK)
        .async_stack_size(NATIVE_STACK + HOST_STACK)
        // A trap is reported by its kind alone, and these tables are a third of the compiled file.
        .wasm_backtrace_max_frames(None)
        .generate_address_map(false)
        .native_unwind_info(cfg!(windows))
        .memory_init_cow(false);
    pages::configure(&mut config);
    config
}

#[allow(unsafe_code)]
fn compiled_guest(engine: &Engine) -> wasmtime::Result<Module> {
    let mut settings = DefaultHasher::new();
    engine.precompile_compatibility_hash().hash(&mut settings);
    let name = format!("{}-{:x}.code", env!("HORNBOX_GUEST_ID"), settings.finish());
    let cached = || {
        // SAFETY: the file is in this user's own cache, has the checksum that we gave our
        // compiler's output, and is only ever replaced by a rename, never changed.
        let mapped = unsafe { Module::deserialize_open_file(engine, cache::open_verified(&name)?) };
        // SAFETY: the same. No code can run from a file on a `noexec` mount, but it can from a copy.
        mapped.ok().or_else(|| unsafe { Module::deserialize(engine, cache::map_verified(&name)?) }.ok())
    };
    if let Some(module) = cached() {
        return Ok(module);
    }
    let _compiling = cache::wait_for_turn();
    if let Some(module) = cached() {
        return Ok(module);
    }
    tracing::info!("compiling the guest; later starts use the cache");
    let code = engine.precompile_module(GUEST)?;
    cache::write(&name, |file| file.write_all(&code));
    // SAFETY: these bytes came from this engine a moment ago.
    unsafe { Module::deserialize(engine, &code) }
}

pub(super) fn cannot_start(error: impl std::fmt::Display) -> Error {
    ErrorKind::Exception.because(format!("The Prolog sandbox could not start: {error:#}"))
}
