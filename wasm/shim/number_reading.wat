;; Numbers from text. prolog/base/notation.pl says what the notations are for.

;; A decimal is read as the fraction that it spells, and such a fraction is written as a decimal.
(global $EXACT i32 (i32.const 1))
;; The store's text, which marks a literal that must stay a float with a capital E.
(global $STORED i32 (i32.const 2))
(global $NUM_OK i32 (i32.const 1))
;; Where the store has a larger exponent, nobody typed all those zeros.
(global $MOST_TYPED_ZEROS i32 (i32.const 21))

(global $notation (mut i32) (i32.const 0))
(global $has_read_odd_literal (mut i32) (i32.const 0))

(func (export "pointer.notation") (param $old i32) (param $new i32) (result i32)
  (if (i32.eqz (call $PL_unify_int64 (local.get $old) (i64.extend_i32_u (global.get $notation))))
    (then (return (i32.const 0))))
  (if (i32.eqz (call $PL_get_integer_ex (local.get $new) (global.get $scratch)))
    (then (return (i32.const 0))))
  (global.set $notation (i32.load (global.get $scratch)))
  (i32.const 1))

(func (export "pointer.odd_literal") (result i32)
  (global.get $has_read_odd_literal)
  (global.set $has_read_odd_literal (i32.const 0)))

(func $note_odd_if (param $is_odd i32)
  (global.set $has_read_odd_literal (i32.or (global.get $has_read_odd_literal) (local.get $is_odd))))

;; The first such byte of a C string, or its end.
(func $find_byte (param $text i32) (param $byte i32) (result i32)
  (loop $each_byte
    (if (i32.and (i32.ne (i32.load8_u (local.get $text)) (local.get $byte)) (i32.ne (i32.load8_u (local.get $text)) (i32.const 0)))
      (then
        (local.set $text (i32.add (local.get $text) (i32.const 1)))
        (br $each_byte))))
  (local.get $text))

(func $past_sign (param $text i32) (result i32)
  (i32.add (local.get $text)
    (i32.or (i32.eq (i32.load8_u (local.get $text)) (i32.const 0x2d)) (i32.eq (i32.load8_u (local.get $text)) (i32.const 0x2b)))))

(func $past_digits (param $text i32) (result i32)
  (loop $each_digit
    (if (i32.lt_u (i32.sub (i32.load8_u (local.get $text)) (i32.const 0x30)) (i32.const 10))
      (then
        (local.set $text (i32.add (local.get $text) (i32.const 1)))
        (br $each_digit))))
  (local.get $text))

(func $exponent_at (param $text i32) (result i32)
  (local $next i32) (local $digit i32) (local $size i32)
  (local.set $next (call $past_sign (local.get $text)))
  (loop $each_digit
    (if (i32.lt_u (local.tee $digit (i32.sub (i32.load8_u (local.get $next)) (i32.const 0x30))) (i32.const 10))
      (then
        (local.set $size (call $smaller (i32.add (i32.mul (local.get $size) (i32.const 10)) (local.get $digit)) (i32.const 100000000)))
        (local.set $next (i32.add (local.get $next) (i32.const 1)))
        (br $each_digit))))
  (select (i32.sub (i32.const 0) (local.get $size)) (local.get $size) (i32.eq (i32.load8_u (local.get $text)) (i32.const 0x2d))))

(func (export "env.str_number") (param $text i32) (param $end i32) (param $number i32) (param $flags i32) (result i32)
  (local $status i32)
  (local.set $status (call $str_number (local.get $text) (local.get $end) (local.get $number) (local.get $flags)))
  (if (i32.eq (local.get $status) (global.get $NUM_OK))
    (then
      (if (i32.eq (i32.load (local.get $number)) (global.get $V_FLOAT))
        (then (return (call $read_decimal (local.get $text) (i32.load (local.get $end)) (local.get $number)))))
      (if (i32.eq (i32.load (local.get $number)) (global.get $V_MPQ))
        (then (call $note_odd_if (i32.and (global.get $notation) (global.get $EXACT)))))))
  (local.get $status))

;; The engine has read the text as a float.
(func $read_decimal (param $text i32) (param $end i32) (param $number i32) (result i32)
  (local $point i32) (local $digits_end i32) (local $exponent i32) (local $is_decimal i32) (local $float f64)
  (local.set $float (f64.load offset=8 (local.get $number)))
  (local.set $point (call $past_digits (call $past_sign (local.get $text))))
  (local.set $digits_end (call $past_digits (i32.add (local.get $point) (i32.const 1))))
  (if (i32.eq (i32.load8_u (local.get $point)) (i32.const 0x2e))
    (then
      (local.set $is_decimal (i32.eq (local.get $digits_end) (local.get $end)))
      (if (i32.and (i32.ge_u (global.get $notation) (global.get $STORED)) (i32.eq (i32.load8_u (local.get $digits_end)) (i32.const 0x65)))
        (then
          (local.set $exponent (call $exponent_at (i32.add (local.get $digits_end) (i32.const 1))))
          (local.set $is_decimal
            (i32.le_u (i32.add (local.get $exponent) (global.get $MOST_TYPED_ZEROS)) (i32.shl (global.get $MOST_TYPED_ZEROS) (i32.const 1))))))))
  (call $note_odd_if (i32.eqz (i32.and (local.get $is_decimal) (call $is_usual (local.get $text) (local.get $end) (local.get $float)))))
  (if (i32.and (i32.and (local.get $is_decimal) (i32.and (global.get $notation) (global.get $EXACT)))
               (i64.ne (i64.reinterpret_f64 (local.get $float)) (i64.const 0x8000000000000000)))
    (then
      (call $note_odd_if (i32.or (f64.eq (f64.trunc (local.get $float)) (local.get $float)) (i32.ne (local.get $exponent) (i32.const 0))))
      (return (call $read_fraction (local.get $text) (local.get $point) (local.get $digits_end) (local.get $exponent) (local.get $number)))))
  (global.get $NUM_OK))

;; The store's text for the float spells the same number, and has no exponent if it is small.
(func $is_usual (param $text i32) (param $end i32) (param $float f64) (result i32)
  (local $length i32)
  (local.set $length (i32.sub (local.get $end) (local.get $text)))
  (if (f64.lt (f64.abs (local.get $float)) (f64.const 1e-4))
    (then (return (i64.eqz (i64.reinterpret_f64 (local.get $float))))))
  (if (i32.le_u (local.get $length) (i32.const 16))
    (then (return (i32.const 1))))
  (if (i32.ne (call $format_float (global.get $spare_bfs) (i32.const 64) (local.get $float) (i32.const 3) (i32.const 0x65)) (local.get $length))
    (then (return (i32.const 0))))
  (call $same_bytes (local.get $text) (global.get $spare_bfs) (local.get $length)))

;; Has the engine read 36.12 as 3612r100.
(func $read_fraction (param $text i32) (param $point i32) (param $digits_end i32) (param $exponent i32) (param $number i32) (result i32)
  (local $whole i32) (local $places i32) (local $zeros i32) (local $fraction i32) (local $next i32) (local $status i32)
  (local.set $whole (i32.sub (local.get $point) (local.get $text)))
  (local.set $places (i32.sub (i32.sub (local.get $digits_end) (local.get $point)) (i32.const 1)))
  (local.set $fraction (call $allocate (i32.add (i32.add (local.get $whole) (i32.shl (local.get $places) (i32.const 1))) (i32.const 32))))
  (memory.copy (local.get $fraction) (local.get $text) (local.get $whole))
  (memory.copy (local.tee $next (i32.add (local.get $fraction) (local.get $whole))) (i32.add (local.get $point) (i32.const 1)) (local.get $places))
  (local.set $next (i32.add (local.get $next) (local.get $places)))
  (local.set $zeros (i32.sub (local.get $exponent) (local.get $places)))
  (if (i32.lt_s (local.get $zeros) (i32.const 0))
    (then
      ;; "r1"
      (i32.store16 (local.get $next) (i32.const 0x3172))
      (local.set $next (i32.add (local.get $next) (i32.const 2)))
      (local.set $zeros (i32.sub (i32.const 0) (local.get $zeros)))))
  (memory.fill (local.get $next) (i32.const 0x30) (local.get $zeros))
  (i32.store8 (i32.add (local.get $next) (local.get $zeros)) (i32.const 0))
  (local.set $status (call $str_number (local.get $fraction) (global.get $spare_bfs) (local.get $number) (i32.const 0)))
  (call $free (local.get $fraction))
  (local.get $status))
