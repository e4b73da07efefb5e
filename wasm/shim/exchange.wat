;; Terms to the host and back while a goal runs. host/src/guest/cells.rs describes the bytes, and
;; host/src/sandbox/exchange.rs the descriptor.

(global $HOST_DESCRIPTOR i32 (i32.const 15))
(global $CVT_NUMBER_OR_TEXT_REP_UTF8 i32 (i32.const 0x10101b))
(global $PL_ATOM_REP_UTF8 i32 (i32.const 0x100002))
;; The tags are the engine's own numbers for the types of terms.
(global $PL_VARIABLE i32 (i32.const 1))
(global $PL_ATOM i32 (i32.const 2))
(global $PL_INTEGER i32 (i32.const 3))
(global $PL_RATIONAL i32 (i32.const 4))
(global $PL_FLOAT i32 (i32.const 5))
(global $PL_STRING i32 (i32.const 6))
(global $TAG_ROW i32 (i32.const 7))
(global $TAG_LIST i32 (i32.const 10))
(global $TAG_FRACTION i32 (i32.const 11))

;; $exchanged has two WASI vectors, for the question and the reply.
(global $question_capacity (mut i32) (i32.const 0))
(global $reply_position (mut i32) (i32.const 0))
(global $row_functor (mut i32) (i32.const 0))
(global $pair_functor (mut i32) (i32.const 0))

;; ask_host(+Question, +Row, +More, -Reply). The rows of Reply have the functor of Row.
(func (export "pointer.ask_host") (param $question i32) (param $row i32) (param $more i32) (param $reply i32) (result i32)
  (local $length i32)
  (i32.store offset=4 (global.get $exchanged) (i32.const 0))
  (if (i32.eqz (i32.and (i32.and (call $put_cells (local.get $question)) (call $put_cells (local.get $row)))
                        (call $put_cells (local.get $more))))
    (then (return (i32.const 0))))
  ;; A reply that does not fit is not written, so the question is asked again.
  (loop $until_it_fits
    (local.set $length (call $send (i64.const 0)))
    (if (i32.gt_u (local.get $length) (i32.load offset=12 (global.get $exchanged)))
      (then
        (call $free (i32.load offset=8 (global.get $exchanged)))
        (local.set $length (i32.add (local.get $length) (i32.const 65536)))
        (i32.store offset=8 (global.get $exchanged) (call $allocate (local.get $length)))
        (i32.store offset=12 (global.get $exchanged) (local.get $length))
        (br $until_it_fits))))
  (if (i32.eqz (local.get $length))
    (then (return (i32.const 0))))
  (drop (call $PL_get_functor (local.get $row) (global.get $scratch)))
  (global.set $row_functor (i32.load (global.get $scratch)))
  (global.set $reply_position (i32.load offset=8 (global.get $exchanged)))
  (call $take_term (local.get $reply)))

;; hand_over(+Row)
(func (export "pointer.hand_over") (param $row i32) (result i32)
  (i32.store offset=4 (global.get $exchanged) (i32.const 0))
  (if (i32.eqz (call $put_cells (local.get $row)))
    (then (return (i32.const 0))))
  (drop (call $send (i64.const 1)))
  (i32.const 1))

;; Gives the length of the reply. A host that serves no tables has no such descriptor.
(func $send (param $offset i64) (result i32)
  (if (call $wasi_fd_pread
        (global.get $HOST_DESCRIPTOR) (global.get $exchanged) (i32.const 2) (local.get $offset) (global.get $scratch))
    (then (unreachable)))
  (i32.load (global.get $scratch)))

;; Lengthens the question, and gives the address of the new part.
(func $extend_question (param $length i32) (result i32)
  (local $used i32) (local $needed i32) (local $larger i32)
  (local.set $used (i32.load offset=4 (global.get $exchanged)))
  (local.set $needed (i32.add (local.get $used) (local.get $length)))
  (if (i32.gt_u (local.get $needed) (global.get $question_capacity))
    (then
      (global.set $question_capacity (i32.add (local.get $needed) (i32.const 16384)))
      (local.set $larger (call $allocate (global.get $question_capacity)))
      (memory.copy (local.get $larger) (i32.load (global.get $exchanged)) (local.get $used))
      (call $free (i32.load (global.get $exchanged)))
      (i32.store (global.get $exchanged) (local.get $larger))))
  (i32.store offset=4 (global.get $exchanged) (local.get $needed))
  (i32.add (i32.load (global.get $exchanged)) (local.get $used)))

;; The number of the term's arguments, and each of them.
(func $put_cells (param $term i32) (result i32)
  (local $count i32) (local $index i32) (local $cell i32)
  (if (call $PL_get_compound_name_arity (local.get $term) (global.get $scratch) (i32.add (global.get $scratch) (i32.const 4)))
    (then (local.set $count (i32.load offset=4 (global.get $scratch)))))
  (i32.store (call $extend_question (i32.const 4)) (local.get $count))
  (local.set $cell (call $PL_new_term_ref))
  (loop $each_cell
    (if (i32.lt_u (local.get $index) (local.get $count))
      (then
        (local.set $index (i32.add (local.get $index) (i32.const 1)))
        (drop (call $PL_get_arg (local.get $index) (local.get $term) (local.get $cell)))
        (br_if $each_cell (call $put_cell (local.get $cell)))
        (return (i32.const 0)))))
  (i32.const 1))

(func $put_cell (param $cell i32) (result i32)
  (local $tag i32) (local $at i32) (local $length i32) (local $notation i32)
  (local.set $tag (call $PL_term_type (local.get $cell)))
  (if (i32.eq (local.get $tag) (global.get $PL_RATIONAL))
    (then (if (call $put_small_fraction (local.get $cell)) (then (return (i32.const 1))))))
  (if (i32.eq (local.get $tag) (global.get $PL_INTEGER))
    (then
      (if (i32.eqz (call $PL_get_int64 (local.get $cell) (global.get $scratch)))
        (then (local.set $tag (global.get $PL_RATIONAL))))))
  (if (i32.eq (local.get $tag) (global.get $PL_FLOAT))
    (then (drop (call $PL_get_float (local.get $cell) (global.get $scratch)))))
  (i32.store8 (call $extend_question (i32.const 1)) (local.get $tag))
  (if (i32.or (i32.eq (local.get $tag) (global.get $PL_VARIABLE)) (i32.gt_u (local.get $tag) (global.get $PL_STRING)))
    (then (return (i32.const 1))))
  (if (i32.or (i32.eq (local.get $tag) (global.get $PL_INTEGER)) (i32.eq (local.get $tag) (global.get $PL_FLOAT)))
    (then
      (i64.store (call $extend_question (i32.const 8)) (i64.load (global.get $scratch)))
      (return (i32.const 1))))
  ;; The host knows a large fraction by its lowest terms, whatever the notation.
  (local.set $notation (global.get $notation))
  (global.set $notation (i32.const 0))
  (local.set $length
    (call $PL_get_nchars
      (local.get $cell) (global.get $scratch) (i32.add (global.get $scratch) (i32.const 4))
      (global.get $CVT_NUMBER_OR_TEXT_REP_UTF8)))
  (global.set $notation (local.get $notation))
  (if (i32.eqz (local.get $length))
    (then (return (i32.const 0))))
  (local.set $length (i32.load (global.get $scratch)))
  (local.set $at (call $extend_question (i32.add (local.get $length) (i32.const 4))))
  (i32.store (local.get $at) (local.get $length))
  (memory.copy (i32.add (local.get $at) (i32.const 4)) (i32.load offset=4 (global.get $scratch)) (local.get $length))
  (i32.const 1))

;; Returns whether it is one.
(func $put_small_fraction (param $cell i32) (result i32)
  (local $numerator i64) (local $denominator i64) (local $power i64) (local $at i32)
  (drop (call $get_rational (i32.load (global.get $local_data)) (local.get $cell) (global.get $spare_number)))
  (local.set $numerator (call $small (i32.add (global.get $spare_number) (i32.const 8)) (i64.const 63)))
  (local.set $denominator (call $small (i32.add (global.get $spare_number) (i32.const 48)) (i64.const 63)))
  (if (i32.eqz (call $are_small (local.get $numerator) (local.get $denominator)))
    (then (return (i32.const 0))))
  (if (i64.ne (i64.rem_u (i64.const 1000000000000000000) (local.get $denominator)) (i64.const 0))
    (then (return (i32.const 0))))
  ;; The host's decimals have units of 64 bits, over the least power of ten that will do.
  (local.set $power (i64.const 10))
  (loop $each_place
    (if (i64.ne (i64.rem_u (local.get $power) (local.get $denominator)) (i64.const 0))
      (then
        (local.set $power (i64.mul (local.get $power) (i64.const 10)))
        (br $each_place))))
  (if (i64.gt_u (call $magnitude (local.get $numerator))
                (i64.div_u (i64.const 0x7fffffffffffffff) (i64.div_u (local.get $power) (local.get $denominator))))
    (then (return (i32.const 0))))
  (i32.store8 (local.tee $at (call $extend_question (i32.const 17))) (global.get $TAG_FRACTION))
  (i64.store offset=1 (local.get $at) (local.get $numerator))
  (i64.store offset=9 (local.get $at) (local.get $denominator))
  (i32.const 1))

;; Gives the address of the next bytes of the reply, and moves past them.
(func $take_bytes (param $length i32) (result i32)
  (global.get $reply_position)
  (global.set $reply_position (i32.add (global.get $reply_position) (local.get $length))))

(func $take_term (param $term i32) (result i32)
  (local $tag i32) (local $count i32) (local $part i32) (local $unified i32)
  (local.set $tag (i32.load8_u (call $take_bytes (i32.const 1))))
  (if (i32.eq (local.get $tag) (global.get $PL_VARIABLE))
    (then (return (i32.const 1))))
  (if (i32.eq (local.get $tag) (global.get $PL_INTEGER))
    (then (return (call $PL_unify_int64 (local.get $term) (i64.load (call $take_bytes (i32.const 8)))))))
  (if (i32.eq (local.get $tag) (global.get $PL_FLOAT))
    (then (return (call $PL_unify_float (local.get $term) (f64.load (call $take_bytes (i32.const 8)))))))
  (if (i32.eq (local.get $tag) (global.get $TAG_FRACTION))
    (then
      (return
        (call $unify_fraction
          (local.get $term) (i64.load (call $take_bytes (i32.const 8))) (i64.load (call $take_bytes (i32.const 8)))))))
  (local.set $count (i32.load (call $take_bytes (i32.const 4))))
  (if (i32.eq (local.get $tag) (global.get $PL_ATOM))
    (then
      (return
        (call $PL_unify_chars
          (local.get $term) (global.get $PL_ATOM_REP_UTF8) (local.get $count) (call $take_bytes (local.get $count))))))
  (if (i32.eqz (local.tee $part (call $PL_new_term_refs (i32.const 2))))
    (then (return (i32.const 0))))
  (local.set $unified (call $take_parts (local.get $tag) (local.get $count) (local.get $term) (local.get $part)))
  (call $PL_reset_term_refs (local.get $part))
  (local.get $unified))

;; $part is the first of two free term references.
(func $take_parts (param $tag i32) (param $count i32) (param $term i32) (param $part i32) (result i32)
  (if (i32.eq (local.get $tag) (global.get $PL_RATIONAL))
    (then
      (return
        (i32.and
          (call $PL_put_term_from_chars (local.get $part) (i32.const 0) (local.get $count) (call $take_bytes (local.get $count)))
          (call $PL_unify (local.get $term) (local.get $part))))))
  (if (i32.eq (local.get $tag) (global.get $TAG_LIST))
    (then (return (call $take_list (local.get $count) (local.get $term) (local.get $part)))))
  (if (i32.eqz (global.get $pair_functor))
    (then (global.set $pair_functor (call $PL_new_functor (call $PL_new_atom (global.get $minus)) (i32.const 2)))))
  (if (i32.eqz
        (call $PL_unify_functor (local.get $term)
          (select (global.get $row_functor) (global.get $pair_functor) (i32.eq (local.get $tag) (global.get $TAG_ROW)))))
    (then (return (i32.const 0))))
  (call $take_arguments (local.get $count) (local.get $term) (local.get $part)))

(func $take_arguments (param $count i32) (param $term i32) (param $argument i32) (result i32)
  (local $index i32)
  (loop $each_argument
    (if (i32.lt_u (local.get $index) (local.get $count))
      (then
        (local.set $index (i32.add (local.get $index) (i32.const 1)))
        (drop (call $PL_get_arg (local.get $index) (local.get $term) (local.get $argument)))
        (br_if $each_argument (call $take_term (local.get $argument)))
        (return (i32.const 0)))))
  (i32.const 1))

(func $take_list (param $count i32) (param $term i32) (param $item i32) (result i32)
  (local $tail i32)
  (local.set $tail (i32.add (local.get $item) (i32.const 1)))
  (drop (call $PL_put_term (local.get $tail) (local.get $term)))
  (loop $each_item
    (if (local.get $count)
      (then
        (local.set $count (i32.sub (local.get $count) (i32.const 1)))
        (if (call $PL_unify_list (local.get $tail) (local.get $item) (local.get $tail))
          (then (br_if $each_item (call $take_term (local.get $item)))))
        (return (i32.const 0)))))
  (call $PL_unify_nil (local.get $tail)))
