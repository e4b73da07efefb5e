;; The exports of wasm/hornbox.wit, in the canonical ABI. prolog/requests/component.pl lays out the results.
;; A component's host keeps one instance, so after each call the guest puts its booted memory back.

;; The allocator keeps a header right after its last block.
(global $HEAP_TRAILER i32 (i32.const 64))

;; A block at the end of the heap: a copy of the static data, of the heap below it, and of its trailer.
(global $booted (mut i32) (i32.const 0))
(global $booted_end (mut i32) (i32.const 0))
(global $heap_start (mut i32) (i32.const 0))

(func (export "_initialize")
  (local $size i32)
  ;; The component comes booted, and the plain module does not.
  (if (i32.eqz (global.get $file_table))
    (then (drop (call $boot))))
  ;; WASI's adapter makes its state on our heap at its first use, and that must be part of the copy.
  (drop (call $wasi_fd_prestat_get (i32.const 3) (global.get $scratch)))
  (call $register (global.get $granted_folder_name) (i32.const 2) (global.get $granted_folder_pointer))
  (call $register (global.get $reply_so_far_name) (i32.const 3) (global.get $reply_so_far_pointer))
  (call $register (global.get $store_text_name) (i32.const 3) (global.get $store_text_pointer))
  (call $register (global.get $store_word_name) (i32.const 2) (global.get $store_word_pointer))
  (call $clear_reply)
  (global.set $heap_start (global.get $stack_pointer))
  (local.set $size
    (i32.add
      (i32.add (global.get $stack_limit) (global.get $HEAP_TRAILER))
      (i32.sub (i32.shl (memory.size) (i32.const 16)) (global.get $heap_start))))
  (global.set $booted (call $allocate (local.get $size)))
  (global.set $booted_end (i32.add (global.get $booted) (local.get $size)))
  (memory.copy (call $saved_heap) (global.get $heap_start) (i32.sub (global.get $booted) (global.get $heap_start)))
  (memory.copy (call $saved_trailer) (global.get $booted_end) (global.get $HEAP_TRAILER))
  (memory.copy (global.get $booted) (i32.const 0) (global.get $stack_limit)))

(func $saved_trailer (result i32)
  (i32.add (global.get $booted) (global.get $stack_limit)))

(func $saved_heap (result i32)
  (i32.add (call $saved_trailer) (global.get $HEAP_TRAILER)))

(func (export "cabi_post_query") (export "cabi_post_explain") (export "cabi_post_decide") (export "cabi_post_check") (param i32)
  (memory.copy (i32.const 0) (global.get $booted) (global.get $stack_limit))
  (memory.copy (global.get $heap_start) (call $saved_heap) (i32.sub (global.get $booted) (global.get $heap_start)))
  (memory.copy (global.get $booted_end) (call $saved_trailer) (global.get $HEAP_TRAILER)))

;; Nothing is freed, since the heap is put back whole. No type of ours needs more than malloc's alignment.
(func (export "cabi_realloc") (param $old i32) (param $old_size i32) (param $alignment i32) (param $size i32) (result i32)
  (local $new i32)
  (local.set $new (call $allocate (local.get $size)))
  (memory.copy (local.get $new) (local.get $old) (call $smaller (local.get $old_size) (local.get $size)))
  (local.get $new))

(func (export "query") (param i32 i32 i32 i32 i32 i32 i32 i32 i32) (result i32)
  (call $answer (global.get $query_name)
    (local.get 0) (local.get 1) (local.get 2) (local.get 3) (local.get 5) (local.get 6)
    (select (i64.extend_i32_u (local.get 8)) (i64.const -1) (local.get 7))))

(func (export "explain") (param i32 i32 i32 i32 i32 i32 i32 i32 i32) (result i32)
  (call $answer (global.get $explain_name)
    (local.get 0) (local.get 1) (local.get 2) (local.get 3) (local.get 5) (local.get 6)
    (select (i64.extend_i32_u (local.get 8)) (i64.const -1) (local.get 7))))

(func (export "decide") (param i32 i32 i32 i32 i32 i32 i32) (result i32)
  (call $answer (global.get $decide_name)
    (local.get 0) (local.get 1) (local.get 2) (local.get 3) (local.get 5) (local.get 6) (i64.const -1)))

(func (export "check") (param i32 i32 i32 i32 i32) (result i32)
  (call $answer (global.get $check_name)
    (i32.const 0) (i32.const 0) (local.get 0) (local.get 1) (local.get 3) (local.get 4) (i64.const -1)))

;; An absent memory arrives as zeros, and so as the empty string.
(func $answer (param $name i32) (param $goal i32) (param $goal_length i32) (param $program i32) (param $program_length i32)
  (param $memory i32) (param $memory_length i32) (param $number i64) (result i32)
  (local $terms i32)
  (local.set $terms (call $PL_new_term_refs (i32.const 5)))
  (call $put_text (local.get $terms) (local.get $goal) (local.get $goal_length))
  (call $put_text (i32.add (local.get $terms) (i32.const 1)) (local.get $program) (local.get $program_length))
  (call $put_text (i32.add (local.get $terms) (i32.const 2)) (local.get $memory) (local.get $memory_length))
  (drop (call $PL_unify_int64 (i32.add (local.get $terms) (i32.const 3)) (local.get $number)))
  (if (i32.eqz
        (call $PL_call_predicate
          (i32.const 0) (global.get $PL_Q_CATCH_EXCEPTION)
          (call $PL_predicate (local.get $name) (i32.const 5) (global.get $component_module))
          (local.get $terms)))
    (then (unreachable)))
  (call $integer (i32.add (local.get $terms) (i32.const 4))))

(func $put_text (param $term i32) (param $text i32) (param $length i32)
  (drop (call $PL_unify_chars (local.get $term) (global.get $PL_STRING_REP_UTF8) (local.get $length) (local.get $text))))

(func $integer (param $term i32) (result i32)
  (drop (call $PL_get_integer_ex (local.get $term) (global.get $scratch)))
  (i32.load (global.get $scratch)))

(func (export "pointer.reply_so_far") (param $events_term i32) (param $output_term i32) (param $was_cut i32) (result i32)
  (call $put_text (local.get $events_term) (global.get $events) (global.get $events_length))
  (call $put_text (local.get $output_term) (global.get $output) (global.get $output_length))
  (call $PL_unify_int64 (local.get $was_cut) (i64.extend_i32_u (global.get $output_was_cut))))

(func (export "pointer.store_text") (param $text i32) (param $address_term i32) (param $length_term i32) (result i32)
  (local $address i32) (local $length i32)
  (if (i32.eqz
        (call $PL_get_nchars
          (local.get $text) (global.get $scratch) (i32.add (global.get $scratch) (i32.const 4))
          (global.get $CVT_ATOM_STRING_EXCEPTION_REP_UTF8)))
    (then (return (i32.const 0))))
  (local.set $length (i32.load (global.get $scratch)))
  (local.set $address (call $allocate (local.get $length)))
  (memory.copy (local.get $address) (i32.load offset=4 (global.get $scratch)) (local.get $length))
  (drop (call $PL_unify_int64 (local.get $address_term) (i64.extend_i32_u (local.get $address))))
  (call $PL_unify_int64 (local.get $length_term) (i64.extend_i32_u (local.get $length))))

(func (export "pointer.store_word") (param $address i32) (param $word i32) (result i32)
  (i32.store (call $integer (local.get $address)) (call $integer (local.get $word)))
  (i32.const 1))

(func (export "pointer.granted_folder") (param $descriptor i32) (param $path i32) (result i32)
  (local $fd i32) (local $length i32)
  (local.set $fd (call $integer (local.get $descriptor)))
  (if (call $wasi_fd_prestat_get (local.get $fd) (global.get $scratch))
    (then (return (i32.const 0))))
  (local.set $length (i32.load offset=4 (global.get $scratch)))
  (if (i32.gt_u (local.get $length) (global.get $LONGEST_PATH))
    (then (return (i32.const 0))))
  (drop (call $wasi_fd_prestat_dir_name (local.get $fd) (global.get $scratch) (local.get $length)))
  (call $PL_unify_chars (local.get $path) (global.get $PL_STRING_REP_UTF8) (local.get $length) (global.get $scratch)))
