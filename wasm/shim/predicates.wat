;; The foreign predicates of module hornbox_shim. prolog/base/host.pl documents and wraps them.

(global $PL_STRING_REP_UTF8 i32 (i32.const 0x100006))
(global $CVT_ATOM_STRING_EXCEPTION_REP_UTF8 i32 (i32.const 0x101003))

(func $register_predicates
  (call $register (global.get $request_text_name) (i32.const 1) (global.get $request_text_pointer))
  (call $register (global.get $put_event_name) (i32.const 1) (global.get $put_event_pointer))
  (call $register (global.get $ask_host_name) (i32.const 4) (global.get $ask_host_pointer))
  (call $register (global.get $hand_over_name) (i32.const 1) (global.get $hand_over_pointer))
  (call $register (global.get $notation_name) (i32.const 2) (global.get $notation_pointer))
  (call $register (global.get $odd_literal_name) (i32.const 0) (global.get $odd_literal_pointer))
  (call $register (global.get $nap_name) (i32.const 1) (global.get $nap_pointer))
  (call $register (global.get $entropy_name) (i32.const 1) (global.get $entropy_pointer))
  (call $register (global.get $abandon_name) (i32.const 0) (global.get $abandon_pointer))
  (call $register (global.get $interrupted_name) (i32.const 0) (global.get $interrupted_pointer)))

(func $register (param $name i32) (param $arity i32) (param $pointer i32)
  (drop
    (call $PL_register_foreign_in_module
      (global.get $shim_module) (local.get $name) (local.get $arity) (local.get $pointer)
      (i32.const 0) (i32.const 0))))

(func (export "pointer.request_text") (param $text i32) (result i32)
  (call $PL_unify_chars
    (local.get $text) (global.get $PL_STRING_REP_UTF8) (global.get $request_length) (global.get $request)))

(func (export "pointer.put_event") (param $text i32) (result i32)
  (local $length i32) (local $bytes i32)
  (if (i32.eqz
        (call $PL_get_nchars
          (local.get $text) (global.get $scratch) (i32.add (global.get $scratch) (i32.const 4))
          (global.get $CVT_ATOM_STRING_EXCEPTION_REP_UTF8)))
    (then (return (i32.const 0))))
  (local.set $length (i32.load (global.get $scratch)))
  (local.set $bytes (i32.load offset=4 (global.get $scratch)))
  (call $make_room_for_event (local.get $length))
  (call $append_event (local.get $bytes) (local.get $length))
  (i32.const 1))

(func (export "pointer.nap") (param $microseconds i32) (result i32)
  (if (i32.eqz (call $PL_get_integer_ex (local.get $microseconds) (global.get $scratch)))
    (then (return (i32.const 0))))
  (call $nap (i32.load (global.get $scratch)))
  (i32.const 1))

(func (export "pointer.entropy") (param $number i32) (result i32)
  (drop (call $wasi_random_get (global.get $scratch) (i32.const 8)))
  (call $PL_unify_int64 (local.get $number) (i64.shr_u (i64.load (global.get $scratch)) (i64.const 9))))

(func (export "pointer.abandon") (result i32)
  (unreachable))

(func (export "pointer.interrupted") (result i32)
  (global.get $interrupted))
