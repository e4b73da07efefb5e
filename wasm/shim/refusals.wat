;; What the guest does not have: writing, an environment, a terminal, JavaScript and a process to end.

(global $EACCES i32 (i32.const 2))
(global $EINVAL i32 (i32.const 28))
(global $ENOTTY i32 (i32.const 59))

;; Emscripten's system calls return the errno negated.
(func $failure (param $errno i32) (result i32)
  (i32.sub (i32.const 0) (local.get $errno)))

(func $refuse (result i32)
  (call $failure (global.get $EACCES)))

(func (export "env.__syscall_rmdir") (param i32) (result i32)
  (call $refuse))
(func (export "env.__syscall_chmod") (param i32 i32) (result i32)
  (call $refuse))
(func (export "env.__syscall_ftruncate64") (param i32 i64) (result i32)
  (call $refuse))
(func (export "env.__syscall_dup3") (export "env.__syscall_mkdirat") (export "env.__syscall_symlinkat")
  (export "env.__syscall_unlinkat") (param i32 i32 i32) (result i32)
  (call $refuse))
(func (export "env.__syscall_renameat") (export "env.__syscall_utimensat") (param i32 i32 i32 i32) (result i32)
  (call $refuse))
(func (export "env.__syscall_linkat") (param i32 i32 i32 i32 i32) (result i32)
  (call $refuse))

(func (export "env.__syscall_readlinkat") (param i32 i32 i32 i32) (result i32)
  (call $failure (global.get $EINVAL)))
(func (export "env.__syscall_ioctl") (param i32 i32 i32) (result i32)
  (call $failure (global.get $ENOTTY)))
(func (export "env.__syscall_fcntl64") (param i32 i32 i32) (result i32)
  (i32.const 0))
(func (export "env.__syscall_umask") (param i32) (result i32)
  (i32.const 0))
(func (export "env.__syscall_getuid32") (result i32)
  (i32.const 0))
(func (export "env._munmap_js") (param i32 i32 i32 i32 i32 i64) (result i32)
  (i32.const 0))

;; No read ever blocks, so each descriptor is ready for what was asked of it.
(func $poll (export "env.__syscall_poll_nonblocking") (param $requests i32) (param $count i32) (result i32)
  (local $done i32)
  (loop $each_request
    (if (i32.lt_u (local.get $done) (local.get $count))
      (then
        (i32.store16 offset=6 (local.get $requests) (i32.load16_u offset=4 (local.get $requests)))
        (local.set $requests (i32.add (local.get $requests) (i32.const 8)))
        (local.set $done (i32.add (local.get $done) (i32.const 1)))
        (br $each_request))))
  (local.get $count))
(func (export "env.__syscall_poll") (param $requests i32) (param $count i32) (param $timeout i32) (result i32)
  (call $poll (local.get $requests) (local.get $count)))

(func (export "env.environ_sizes_get") (param $count i32) (param $bytes i32) (result i32)
  (i32.store (local.get $count) (i32.const 0))
  (i32.store (local.get $bytes) (i32.const 0))
  (i32.const 0))
(func (export "env.environ_get") (param i32 i32) (result i32)
  (i32.const 0))

;; prolog/engine/refusals.pl replaces the predicates that lead here with ones that throw, so a trap is only the backstop.
(func (export "env.emscripten_asm_const_int") (export "env.emscripten_asm_const_ptr") (param i32 i32 i32) (result i32)
  (unreachable))
(func (export "env.emscripten_run_script") (export "env.exit") (param i32)
  (unreachable))
(func (export "env._abort_js")
  (unreachable))
