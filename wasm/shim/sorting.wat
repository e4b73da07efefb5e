;; qsort_r as a merge sort. The C library's smoothsort made an index on a large predicate take several times as long.

(func (export "env.qsort_r") (param $items i32) (param $count i32) (param $width i32) (param $compare i32) (param $context i32)
  (local $spare i32)
  (if (i32.lt_u (local.get $count) (i32.const 2)) (then (return)))
  (local.set $spare (call $malloc (i32.mul (i32.shr_u (local.get $count) (i32.const 1)) (local.get $width))))
  (if (i32.eqz (local.get $spare)) (then (unreachable)))
  (call $merge_sort
    (local.get $items) (local.get $count) (local.get $width) (local.get $compare) (local.get $context) (local.get $spare))
  (call $free (local.get $spare)))

;; $spare has room for the first half of the items.
(func $merge_sort
    (param $next i32) (param $count i32) (param $width i32) (param $compare i32) (param $context i32) (param $spare i32)
  (local $half i32) (local $left i32) (local $left_end i32) (local $right i32) (local $right_end i32) (local $taken i32)
  (if (i32.lt_u (local.get $count) (i32.const 2)) (then (return)))
  (local.set $half (i32.shr_u (local.get $count) (i32.const 1)))
  (local.set $right (i32.add (local.get $next) (i32.mul (local.get $half) (local.get $width))))
  (local.set $right_end (i32.add (local.get $next) (i32.mul (local.get $count) (local.get $width))))
  (call $merge_sort
    (local.get $next) (local.get $half) (local.get $width) (local.get $compare) (local.get $context) (local.get $spare))
  (call $merge_sort
    (local.get $right) (i32.sub (local.get $count) (local.get $half))
    (local.get $width) (local.get $compare) (local.get $context) (local.get $spare))
  ;; The engine sorts the same keys again and again, with a few more each time.
  (if (i32.le_s
        (call_indirect (param i32 i32 i32) (result i32)
          (i32.sub (local.get $right) (local.get $width)) (local.get $right) (local.get $context) (local.get $compare))
        (i32.const 0))
    (then (return)))
  (local.set $left (local.get $spare))
  (local.set $left_end (i32.add (local.get $spare) (i32.sub (local.get $right) (local.get $next))))
  (call $copy_items (local.get $spare) (local.get $next) (i32.sub (local.get $right) (local.get $next)))
  (loop $merge
    (if (i32.le_s
          (call_indirect (param i32 i32 i32) (result i32)
            (local.get $left) (local.get $right) (local.get $context) (local.get $compare))
          (i32.const 0))
      (then
        (local.set $taken (local.get $left))
        (local.set $left (i32.add (local.get $left) (local.get $width))))
      (else
        (local.set $taken (local.get $right))
        (local.set $right (i32.add (local.get $right) (local.get $width)))))
    (call $copy_items (local.get $next) (local.get $taken) (local.get $width))
    (local.set $next (i32.add (local.get $next) (local.get $width)))
    (br_if $merge
      (i32.and (i32.lt_u (local.get $left) (local.get $left_end)) (i32.lt_u (local.get $right) (local.get $right_end)))))
  (call $copy_items (local.get $next) (local.get $left) (i32.sub (local.get $left_end) (local.get $left))))

;; memory.copy calls the embedder, which costs more than most items take to move.
(func $copy_items (param $to i32) (param $from i32) (param $bytes i32)
  (if (i32.eq (local.get $bytes) (i32.const 8))
    (then (return (i64.store (local.get $to) (i64.load (local.get $from))))))
  (if (i32.eq (local.get $bytes) (i32.const 16))
    (then
      (i64.store (local.get $to) (i64.load (local.get $from)))
      (return (i64.store offset=8 (local.get $to) (i64.load offset=8 (local.get $from))))))
  (memory.copy (local.get $to) (local.get $from) (local.get $bytes)))
