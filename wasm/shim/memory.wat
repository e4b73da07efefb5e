;; The heap, the C stack's limit, and helpers for bytes.

;; Past this many pages (64 MiB), each growth asks where the goal is: the last answer explains a memory limit.
(global $WATCHED_PAGES i32 (i32.const 1024))
;; Growing by 2 MiB at least keeps the calls to the embedder few.
(global $GROWTH_PAGES i32 (i32.const 32))

(func (export "env.emscripten_get_heap_max") (result i32)
  (i32.const 0x80000000))

(func (export "env.emscripten_resize_heap") (param $bytes i32) (result i32)
  (local $missing i32)
  (local.set $missing
    (i32.sub (i32.add (i32.shr_u (local.get $bytes) (i32.const 16)) (global.get $GROWTH_PAGES)) (memory.size)))
  (if (i32.eq (memory.grow (local.get $missing)) (i32.const -1))
    (then (call $stop_with_event (global.get $out_of_memory_event))))
  (if (i32.gt_u (memory.size) (global.get $WATCHED_PAGES))
    (then (call $ask_for_position)))
  (i32.const 1))

(func (export "env.stack_overflow")
  (call $stop_with_event (global.get $stack_overflow_event)))

(func $allocate (param $length i32) (result i32)
  (local $address i32)
  (if (i32.eqz (local.tee $address (call $malloc (local.get $length))))
    (then (call $stop_with_event (global.get $out_of_memory_event))))
  (local.get $address))

(func $smaller (param $a i32) (param $b i32) (result i32)
  (select (local.get $a) (local.get $b) (i32.lt_u (local.get $a) (local.get $b))))

(func $text_length (param $text i32) (result i32)
  (local $length i32)
  (loop $each_byte
    (if (i32.load8_u (i32.add (local.get $text) (local.get $length)))
      (then
        (local.set $length (i32.add (local.get $length) (i32.const 1)))
        (br $each_byte))))
  (local.get $length))

(func $same_bytes (param $a i32) (param $b i32) (param $length i32) (result i32)
  (loop $each_byte
    (if (local.get $length)
      (then
        (local.set $length (i32.sub (local.get $length) (i32.const 1)))
        (br_if $each_byte
          (i32.eq
            (i32.load8_u (i32.add (local.get $a) (local.get $length)))
            (i32.load8_u (i32.add (local.get $b) (local.get $length)))))
        (return (i32.const 0)))))
  (i32.const 1))

(func $starts_with (param $text i32) (param $prefix i32) (result i32)
  (call $same_bytes (local.get $text) (local.get $prefix) (call $text_length (local.get $prefix))))
