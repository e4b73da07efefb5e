;; The reply lives in linear memory, so what was said before a trap can still be read after it.

(global $OUTPUT_CAPACITY i32 (i32.const 16384))
;; Room is kept for one last short event, since there may be no memory left to make it then.
(global $LAST_EVENT_ROOM i32 (i32.const 64))

(global $events (mut i32) (i32.const 0))
(global $events_length (mut i32) (i32.const 0))
(global $events_capacity (mut i32) (i32.const 0))
(global $output_length (mut i32) (i32.const 0))
(global $output_was_cut (mut i32) (i32.const 0))

(func (export "events_address") (result i32) (global.get $events))
(func (export "events_length") (result i32) (global.get $events_length))
(func (export "output_address") (result i32) (global.get $output))
(func (export "output_length") (result i32) (global.get $output_length))
(func (export "output_was_cut") (result i32) (global.get $output_was_cut))

(func $clear_reply
  (global.set $events_length (i32.const 0))
  (global.set $output_length (i32.const 0))
  (global.set $output_was_cut (i32.const 0))
  (call $make_room_for_event (i32.const 0)))

(func $make_room_for_event (param $length i32)
  (local $needed i32) (local $larger i32)
  (local.set $needed
    (i32.add (i32.add (global.get $events_length) (local.get $length)) (global.get $LAST_EVENT_ROOM)))
  (if (i32.le_u (local.get $needed) (global.get $events_capacity))
    (then (return)))
  (local.set $needed (i32.add (local.get $needed) (i32.shr_u (local.get $needed) (i32.const 1))))
  (local.set $larger (call $allocate (local.get $needed)))
  (memory.copy (local.get $larger) (global.get $events) (global.get $events_length))
  (call $free (global.get $events))
  (global.set $events (local.get $larger))
  (global.set $events_capacity (local.get $needed)))

(func $append_event (param $text i32) (param $length i32)
  (local $end i32)
  (local.set $end (i32.add (global.get $events) (global.get $events_length)))
  (memory.copy (local.get $end) (local.get $text) (local.get $length))
  (i32.store8 (i32.add (local.get $end) (local.get $length)) (i32.const 10))
  (global.set $events_length
    (i32.add (global.get $events_length) (i32.add (local.get $length) (i32.const 1)))))

;; A trap, so that no catch/3 can carry on past a limit.
(func $stop_with_event (param $text i32)
  (if (global.get $events)
    (then (call $append_event (local.get $text) (call $text_length (local.get $text)))))
  (unreachable))

(func $append_output (param $text i32) (param $length i32)
  (local $kept i32)
  (local.set $kept
    (call $smaller (local.get $length) (i32.sub (global.get $OUTPUT_CAPACITY) (global.get $output_length))))
  (memory.copy (i32.add (global.get $output) (global.get $output_length)) (local.get $text) (local.get $kept))
  (global.set $output_length (i32.add (global.get $output_length) (local.get $kept)))
  ;; This asks nothing of use, but lets a host that can stop a goal only by ending it copy the output first.
  (if (local.get $kept)
    (then (drop (call $wasi_fd_prestat_get (i32.const 1) (i32.const 0)))))
  (if (i32.lt_u (local.get $kept) (local.get $length))
    (then (global.set $output_was_cut (i32.const 1)))))

;; Files open for reading only, so every write is to standard output or standard error.
(func (export "env.fd_write") (param $fd i32) (param $vectors i32) (param $count i32) (param $written i32) (result i32)
  (local $total i32)
  (if (i32.gt_u (local.get $fd) (i32.const 2))
    (then (return (global.get $EBADF))))
  (block $done
    (loop $each_vector
      (br_if $done (i32.eqz (local.get $count)))
      (call $append_output (i32.load (local.get $vectors)) (i32.load offset=4 (local.get $vectors)))
      (local.set $total (i32.add (local.get $total) (i32.load offset=4 (local.get $vectors))))
      (local.set $vectors (i32.add (local.get $vectors) (i32.const 8)))
      (local.set $count (i32.sub (local.get $count) (i32.const 1)))
      (br $each_vector)))
  (i32.store (local.get $written) (local.get $total))
  (i32.const 0))
