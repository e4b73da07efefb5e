;; setjmp and longjmp. Emscripten routes each call that a longjmp may cross through an invoke_* import,
;; which JavaScript wraps in try/catch. Here they stay in the guest: is/2 makes one such call each time.

(tag $longjmp)

(func (export "env._emscripten_throw_longjmp")
  (throw $longjmp))

(func $land (param $stack i32)
  (global.set $stack_pointer (local.get $stack))
  (call $setThrew (i32.const 1) (i32.const 0)))

(func (export "env.invoke_v") (param $target i32)
  (local $stack i32)
  (local.set $stack (global.get $stack_pointer))
  (block $jumped
    (try_table (catch $longjmp $jumped)
      (call_indirect (local.get $target))
      (return)))
  (call $land (local.get $stack)))

(func (export "env.invoke_vi") (param $target i32) (param $a i32)
  (local $stack i32)
  (local.set $stack (global.get $stack_pointer))
  (block $jumped
    (try_table (catch $longjmp $jumped)
      (call_indirect (param i32) (local.get $a) (local.get $target))
      (return)))
  (call $land (local.get $stack)))

(func (export "env.invoke_viii") (param $target i32) (param $a i32) (param $b i32) (param $c i32)
  (local $stack i32)
  (local.set $stack (global.get $stack_pointer))
  (block $jumped
    (try_table (catch $longjmp $jumped)
      (call_indirect (param i32 i32 i32) (local.get $a) (local.get $b) (local.get $c) (local.get $target))
      (return)))
  (call $land (local.get $stack)))

(func (export "env.invoke_ii") (param $target i32) (param $a i32) (result i32)
  (local $stack i32)
  (local.set $stack (global.get $stack_pointer))
  (block $jumped
    (try_table (catch $longjmp $jumped)
      (call_indirect (param i32) (result i32) (local.get $a) (local.get $target))
      (return)))
  (call $land (local.get $stack))
  (i32.const 0))

(func (export "env.invoke_iii") (param $target i32) (param $a i32) (param $b i32) (result i32)
  (local $stack i32)
  (local.set $stack (global.get $stack_pointer))
  (block $jumped
    (try_table (catch $longjmp $jumped)
      (call_indirect (param i32 i32) (result i32) (local.get $a) (local.get $b) (local.get $target))
      (return)))
  (call $land (local.get $stack))
  (i32.const 0))

(func (export "env.invoke_iiii") (param $target i32) (param $a i32) (param $b i32) (param $c i32) (result i32)
  (local $stack i32)
  (local.set $stack (global.get $stack_pointer))
  (block $jumped
    (try_table (catch $longjmp $jumped)
      (call_indirect (param i32 i32 i32) (result i32) (local.get $a) (local.get $b) (local.get $c) (local.get $target))
      (return)))
  (call $land (local.get $stack))
  (i32.const 0))
