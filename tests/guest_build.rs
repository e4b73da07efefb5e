//! The guest, and the passes that make it.

use std::path::Path;
use std::process::Command;

use crate::support::assert_has;
use crate::{passes, pipeline, speed, upstream};

const GUEST: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/guest.wasm"));
pub const TARBALL: &str = env!("HORNBOX_SWIPL_TARBALL");

fn inputs() -> pipeline::Inputs {
    pipeline::Inputs::gather(Path::new(TARBALL)).unwrap()
}

#[test]
fn the_guest_imports_only_the_parts_of_wasi_that_read() {
    let module = walrus::Module::from_buffer(GUEST).unwrap();
    let mut imports: Vec<String> =
        module.imports.iter().map(|import| format!("{} {}", import.module, import.name)).collect();
    imports.sort();
    let expected = [
        "clock_time_get",
        "fd_close",
        "fd_filestat_get",
        "fd_pread",
        "fd_prestat_dir_name",
        "fd_prestat_get",
        "fd_readdir",
        "path_filestat_get",
        "path_open",
        "poll_oneoff",
        "random_get",
    ];
    assert_eq!(imports, expected.map(|name| format!("wasi_snapshot_preview1 {name}")));
}

#[test]
fn the_build_is_reproducible() {
    // The build script itself, since it is optimised and this binary is not.
    let out = tempfile::tempdir().unwrap();
    let mut script = Command::new(env!("HORNBOX_BUILD_SCRIPT"));
    assert!(
        script.env("OUT_DIR", out.path()).env(upstream::TARBALL_VARIABLE, TARBALL).output().unwrap().status.success()
    );
    assert!(std::fs::read(out.path().join("guest.wasm")).unwrap() == GUEST);
}

#[test]
fn a_module_with_no_virtual_machine_fails_the_build_unless_the_rewrites_are_off() {
    let wasm = wat::parse_str("(module (func (param i32) (block (br_table 0 0 (local.get 0)))))").unwrap();
    let without = |names| speed::speed_up(&wasm, &Default::default(), &speed::Switches::read(names)?);
    assert_has(without("").unwrap_err(), &["hundreds of opcodes"]);
    assert_has(without("inlinig").unwrap_err(), &["HORNBOX_GUEST_WITHOUT", "inlining"]);
    assert_eq!(without("all").unwrap(), wasm);
}

#[test]
fn an_import_that_the_shim_lacks_fails_the_build() {
    let mut inputs = inputs();
    let name = inputs.names.imports.values_mut().find(|name| *name == "fd_seek");
    *name.unwrap() = "__syscall_socket".to_owned();
    assert_has(format!("{:#}", pipeline::run(&inputs).unwrap_err()), &["link_shim", "__syscall_socket"]);
}

#[test]
fn another_memory_layout_fails_the_build() {
    let stack_first = wat::parse_str(
        r#"(module (memory 1) (global $top (mut i32) (i32.const 4096))
             (func (export "emscripten_stack_get_current") (result i32) (global.get $top))
             (func (export "emscripten_stack_init") (drop (i32.const 4096)) (drop (i32.const 0))))"#,
    );
    assert_has(passes::enlarge_stack(&stack_first.unwrap()).unwrap_err(), &["no longer lies between"]);
}

#[test]
fn a_tarball_with_another_hash_is_refused() {
    let folder = tempfile::tempdir().unwrap();
    let pin = upstream::Pin::read("wasm/swipl-wasm.json").unwrap();
    let tarball = folder.path().join(format!("swipl-wasm-{}.tgz", pin.version));
    std::fs::copy(TARBALL, &tarball).unwrap();
    assert!(upstream::fetch(&pin, folder.path()).is_ok());
    std::fs::write(&tarball, "something else").unwrap();
    assert_has(pin.check(&tarball).unwrap_err(), &["SHA-256"]);
}
