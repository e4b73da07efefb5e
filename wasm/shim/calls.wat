;; The guest's exports: how an embedder boots it, hands it a request and reads the reply.
;; docs/guest.md describes the protocol.

(global $PL_Q_CATCH_EXCEPTION i32 (i32.const 8))
(global $SIGUSR1 i32 (i32.const 10))

(global $request (mut i32) (i32.const 0))
(global $request_length (mut i32) (i32.const 0))
(global $attachment (mut i32) (i32.const 0))
(global $attachment_length (mut i32) (i32.const 0))
(global $query (mut i32) (i32.const 0))
(global $interrupted (mut i32) (i32.const 0))

(func $boot (export "boot") (result i32)
  (local $arguments i32) (local $goal i32)
  (call $constructors)
  (call $load_file_table)
  (local.set $arguments (call $allocate (i32.const 24)))
  (i32.store offset=0 (local.get $arguments) (global.get $program_name))
  (i32.store offset=4 (local.get $arguments) (global.get $quiet_option))
  (i32.store offset=8 (local.get $arguments) (global.get $home_option))
  (i32.store offset=12 (local.get $arguments) (global.get $signals_option))
  (i32.store offset=16 (local.get $arguments) (global.get $packs_option))
  (i32.store offset=20 (local.get $arguments) (i32.const 0))
  (if (i32.eqz (call $PL_initialise (i32.const 5) (local.get $arguments)))
    (then (return (i32.const 0))))
  (call $register_predicates)
  (local.set $goal (call $PL_new_term_ref))
  (drop (call $PL_chars_to_term (global.get $boot_goal) (local.get $goal)))
  (call $PL_call (local.get $goal) (i32.const 0)))

;; A run can be stopped before its first instruction, and the last reply would then be taken for its own.
(func $reserve_request (export "reserve_request") (param $length i32) (result i32)
  (call $clear_reply)
  (call $free (global.get $request))
  (global.set $request (call $allocate (local.get $length)))
  (global.set $request_length (local.get $length))
  (global.get $request))

;; Opening /dev/attachment takes the buffer over, and closing that file frees it.
(func $reserve_attachment (export "reserve_attachment") (param $length i32) (result i32)
  (call $free (global.get $attachment))
  (global.set $attachment (call $allocate (local.get $length)))
  (global.set $attachment_length (local.get $length))
  (global.get $attachment))

;; Returns 1 when the request paused with more answers to give: the next run then goes on with it.
(func $run (export "run") (result i32)
  (call $clear_reply)
  (if (i32.eqz (global.get $query))
    (then
      (global.set $query
        (call $PL_open_query
          (i32.const 0)
          (global.get $PL_Q_CATCH_EXCEPTION)
          (call $PL_predicate (global.get $main_predicate) (i32.const 0) (global.get $main_module))
          (i32.const 0)))))
  (if (call $PL_next_solution (global.get $query))
    (then (return (i32.const 1))))
  (drop (call $PL_close_query (global.get $query)))
  (global.set $query (i32.const 0))
  (i32.const 0))

;; Safe in the middle of a run: it only sets flags, which the engine reads between two calls.
(func $interrupt (export "interrupt")
  (global.set $interrupted (i32.const 1))
  (call $ask_for_position))

(func $ask_for_position
  (drop (call $PL_raise (global.get $SIGUSR1))))
