;; Numbers as text. fractions.wat describes the structures, and number_reading.wat the notations.

(global $BF_RNDNA i32 (i32.const 4))
(global $BF_RNDA i32 (i32.const 5))
(global $BF_DIVIDE i32 (i32.const 1051))
(global $FTOA_PLACES i32 (i32.const 0x810000))
(global $FTOA_GENERAL i32 (i32.const 0x820000))
(global $FTOA_EXPONENT i32 (i32.const 0x900000))
(global $CVT_RATIONAL i32 (i32.const 0x10))
(global $BUF_STACK i32 (i32.const 0x10000))
(global $PL_CHARS_STACK i32 (i32.const 2))

(global $numerator (mut i32) (i32.const 0))
(global $fraction_mark (mut i32) (i32.const 0))
(global $character_before (mut i32) (i32.const 0))

;; The operand of ~f, ~e and ~g.
(func (export "env.format_number") (param $engine i32) (param $term i32) (param $number i32) (result i32)
  (call $kept_whole (call $get_rational (local.get $engine) (local.get $term) (local.get $number)) (local.get $number)))

(func (export "env.format_expression") (param $engine i32) (param $term i32) (param $number i32) (result i32)
  (call $kept_whole (call $valueExpression (local.get $engine) (local.get $term) (local.get $number)) (local.get $number)))

;; The engine would print an integer of up to 64 bits as a float, which has only 53.
(func $kept_whole (param $is_number i32) (param $number i32) (result i32)
  (if (i32.and (i32.ne (local.get $is_number) (i32.const 0)) (i32.eq (i32.load (local.get $number)) (global.get $V_INTEGER)))
    (then
      (if (f64.ge (f64.abs (f64.convert_i64_s (i64.load offset=8 (local.get $number)))) (f64.const 0x1p53))
        (then (return (call $promoteToMPQNumber (local.get $number)))))))
  (local.get $is_number))

;; The engine divides with about as many bits as it prints digits, and so rounds twice: 1.995 became 1.99.
;; With these further bits, no boundary between two texts lies between the fraction and the quotient.
(func $quotient (export "env.format_quotient")
    (param $result i32) (param $numerator i32) (param $denominator i32) (param $bits i64) (param i32) (param i32) (result i32)
  (call $bf_op2 (local.get $result) (local.get $numerator) (local.get $denominator)
    (i64.add (i64.add (local.get $bits) (i64.const 64))
             (i64.add (i64.load offset=8 (local.get $numerator)) (i64.load offset=8 (local.get $denominator))))
    (global.get $BF_RNDA) (global.get $BF_DIVIDE)))

;; A half goes away from zero, as it does natively. The caller frees the text.
(func $digits (param $bf i32) (param $count i64) (param $form i32) (result i32)
  (call $bf_ftoa (i32.const 0) (local.get $bf) (i32.const 10) (local.get $count) (i32.or (local.get $form) (global.get $BF_RNDNA))))

(func (export "env.format_digits") (param $length i32) (param $bf i32) (param i32) (param $count i64) (param $form i32) (result i32)
  (local $text i32)
  (local.set $text
    (if (result i32) (i32.eq (local.get $form) (global.get $FTOA_GENERAL))
      (then (call $general_digits (local.get $bf) (select (i64.const 1) (local.get $count) (i64.eqz (local.get $count)))))
      (else (call $digits (local.get $bf) (local.get $count) (local.get $form)))))
  (i32.store (local.get $length) (call $text_length (local.get $text)))
  (local.get $text))

;; As C's %g, of which the engine took the digits from the precision of its quotient.
(func $general_digits (param $bf i32) (param $count i64) (result i32)
  (local $text i32) (local $end i32) (local $kept i32) (local $exponent i64)
  (local.set $text (call $digits (local.get $bf) (local.get $count) (global.get $FTOA_EXPONENT)))
  (local.set $end (call $find_byte (local.get $text) (i32.const 0x65)))
  (local.set $exponent (i64.extend_i32_s (call $exponent_at (i32.add (local.get $end) (i32.const 1)))))
  (if (i32.and (i64.ge_s (local.get $exponent) (i64.const -4)) (i64.lt_s (local.get $exponent) (local.get $count)))
    (then
      (call $bf_free (local.get $text))
      (local.set $text
        (call $digits (local.get $bf) (i64.sub (i64.sub (local.get $count) (i64.const 1)) (local.get $exponent)) (global.get $FTOA_PLACES)))
      (local.set $end (i32.add (local.get $text) (call $text_length (local.get $text))))))
  (if (i32.load8_u (call $find_byte (local.get $text) (i32.const 0x2e)))
    (then
      (local.set $kept (local.get $end))
      (loop $each_zero
        (br_if $each_zero (i32.eq (i32.load8_u (local.tee $kept (i32.sub (local.get $kept) (i32.const 1)))) (i32.const 0x30))))
      (local.set $kept (i32.add (local.get $kept) (i32.ne (i32.load8_u (local.get $kept)) (i32.const 0x2e))))
      (memory.copy (local.get $kept) (local.get $end) (i32.add (call $text_length (local.get $end)) (i32.const 1)))))
  (local.get $text))

;; How many decimal places a fraction with this denominator has, or 0 if they never end.
(func $places (param $denominator i32) (result i64)
  (local $limb i32) (local $odd_bits i64) (local $twos i64) (local $fives i64) (local $ends i32)
  (local $five i32) (local $power i32) (local $rest i32)
  (local.set $limb (i32.load offset=32 (local.get $denominator)))
  (local.set $odd_bits (i64.shl (i64.load offset=16 (local.get $denominator)) (i64.const 6)))
  (loop $each_limb
    (local.set $odd_bits (i64.sub (local.get $odd_bits) (i64.ctz (i64.load (local.get $limb)))))
    (local.set $ends (i64.eqz (i64.load (local.get $limb))))
    (local.set $limb (i32.add (local.get $limb) (i32.const 8)))
    (br_if $each_limb (local.get $ends)))
  (local.set $twos (i64.sub (i64.load offset=8 (local.get $denominator)) (local.get $odd_bits)))
  ;; Only one power of five has as many bits as the odd part.
  (local.set $fives
    (i64.trunc_f64_u (f64.ceil (f64.div (f64.convert_i64_u (i64.sub (local.get $odd_bits) (i64.const 1))) (f64.const 2.321928094887362)))))
  (call $bf_init (local.tee $five (global.get $spare_bfs)))
  (call $bf_init (local.tee $power (i32.add (global.get $spare_bfs) (i32.const 40))))
  (call $bf_init (local.tee $rest (i32.add (global.get $spare_bfs) (i32.const 80))))
  (call $bf_set_si (local.get $five) (i64.const 5))
  (call $mpz_pow_ui (local.get $power) (local.get $five) (i32.wrap_i64 (local.get $fives)))
  (call $divide (local.get $five) (local.get $rest) (local.get $denominator) (local.get $power) (global.get $BF_RNDZ))
  (local.set $ends (i64.eq (i64.load offset=8 (local.get $rest)) (global.get $BF_EXP_ZERO)))
  (call $bf_delete (local.get $five))
  (call $bf_delete (local.get $power))
  (call $bf_delete (local.get $rest))
  (select (select (local.get $twos) (local.get $fives) (i64.gt_u (local.get $twos) (local.get $fives))) (i64.const 0) (local.get $ends)))

;; Null where the notation or the fraction has no decimal form. The caller frees the text.
(func $decimal_text (param $numerator i32) (param $denominator i32) (result i32)
  (local $places i64) (local $text i32)
  (if (i32.eqz (i32.and (global.get $notation) (global.get $EXACT)))
    (then (return (i32.const 0))))
  (if (i64.eqz (local.tee $places (call $places (local.get $denominator))))
    (then (return (i32.const 0))))
  (call $bf_init (global.get $spare_bfs))
  (drop
    (call $quotient (global.get $spare_bfs) (local.get $numerator) (local.get $denominator)
      (i64.shl (local.get $places) (i64.const 2)) (i32.const 0) (i32.const 0)))
  (local.set $text (call $digits (global.get $spare_bfs) (local.get $places) (global.get $FTOA_PLACES)))
  (call $bf_delete (global.get $spare_bfs))
  (local.get $text))

;; write/1 gives a fraction in these three steps, and only the last has all of it. Its options have their stream
;; at 36, and a stream has the last character that was written to it at 16.
(func (export "env.write_numerator") (param i32) (param $numerator i32) (param i32) (result i32)
  (global.set $numerator (local.get $numerator))
  (i32.const 1))

(func (export "env.write_fraction_mark") (param $mark i32) (param $stream i32) (result i32)
  (global.set $character_before (i32.load offset=16 (local.get $stream)))
  (global.set $fraction_mark (local.get $mark))
  (local.get $mark))

(func (export "env.write_denominator") (param $engine i32) (param $denominator i32) (param $options i32) (result i32)
  (local $stream i32) (local $text i32) (local $next i32) (local $is_written i32) (local $mark i32)
  (local.set $stream (i32.load offset=36 (local.get $options)))
  (local.set $mark (global.get $fraction_mark))
  (i32.store offset=16 (local.get $stream) (global.get $character_before))
  (if (i32.eqz (local.tee $text (call $decimal_text (global.get $numerator) (local.get $denominator))))
    (then
      (if (call $writeMPZ (local.get $engine) (global.get $numerator) (local.get $options))
        (then (local.set $is_written (i32.ne (call $Sputcode (local.get $mark) (local.get $stream)) (i32.const -1)))))
      (if (i32.eqz (local.get $is_written))
        (then (return (i32.const 0))))
      (i32.store offset=16 (local.get $stream) (i32.const -1))
      (return (call $writeMPZ (local.get $engine) (local.get $denominator) (local.get $options)))))
  (local.set $is_written (i32.const 1))
  (if (call $separate (i32.load8_u (local.tee $next (local.get $text))) (local.get $options))
    (then (local.set $is_written (i32.ne (call $Sputcode (i32.const 0x20) (local.get $stream)) (i32.const -1)))))
  (loop $each_character
    (if (i32.and (local.get $is_written) (i32.ne (i32.load8_u (local.get $next)) (i32.const 0)))
      (then
        (local.set $is_written (i32.ne (call $Sputcode (i32.load8_u (local.get $next)) (local.get $stream)) (i32.const -1)))
        (local.set $next (i32.add (local.get $next) (i32.const 1)))
        (br $each_character))))
  (call $bf_free (local.get $text))
  (local.get $is_written))

;; Behind atom_length/2, atomic_list_concat/2 and all else that takes a number for its text.
(func (export "env.PL_get_text") (param $engine i32) (param $term i32) (param $text i32) (param $flags i32) (result i32)
  (local $status i32)
  (if (i32.ne (local.tee $status (call $PL_get_text (local.get $engine) (local.get $term) (local.get $text) (local.get $flags))) (i32.const 1))
    (then (return (local.get $status))))
  (if (i32.and (global.get $notation) (global.get $EXACT))
    (then
      (if (i32.and (local.get $flags) (global.get $CVT_RATIONAL))
        (then (return (call $respell (local.get $engine) (local.get $term) (local.get $text)))))))
  (i32.const 1))

;; A text has its bytes at 0, its length at 4, and its kind of storage at 12.
(func $respell (param $engine i32) (param $term i32) (param $text i32) (result i32)
  (local $number i32) (local $decimal i32) (local $length i32) (local $buffer i32) (local $has_room i32)
  (if (i32.ne (call $PL_term_type (local.get $term)) (global.get $PL_RATIONAL))
    (then (return (i32.const 1))))
  (drop (call $get_rational (local.get $engine) (local.get $term) (local.tee $number (global.get $spare_number))))
  (local.set $decimal
    (call $decimal_text (i32.add (local.get $number) (i32.const 8)) (i32.add (local.get $number) (i32.const 48))))
  (if (i32.eqz (local.get $decimal))
    (then (return (i32.const 1))))
  (local.set $length (call $text_length (local.get $decimal)))
  (local.set $buffer (call $findBuffer (global.get $BUF_STACK)))
  (if (local.tee $has_room (call $growBuffer (local.get $buffer) (i32.add (local.get $length) (i32.const 1))))
    (then
      (memory.copy (i32.load (local.get $buffer)) (local.get $decimal) (i32.add (local.get $length) (i32.const 1)))
      (i32.store (local.get $text) (i32.load (local.get $buffer)))
      (i32.store offset=4 (local.get $text) (local.get $length))
      (i32.store offset=12 (local.get $text) (global.get $PL_CHARS_STACK))))
  (call $bf_free (local.get $decimal))
  (local.get $has_room))

;; The engine pads with at most three zeros unless told otherwise, and so would show 60000.0 as 6.0e+04.
(func (export "env.format_float") (param $text i32) (param $room i32) (param $float f64) (param $zeros i32) (param $letter i32) (result i32)
  (local $length i32)
  (if (i32.ne (global.get $notation) (i32.or (global.get $EXACT) (global.get $STORED)))
    (then
      (if (i32.and (i32.and (i32.eq (local.get $zeros) (i32.const 3)) (i32.eqz (i32.and (global.get $notation) (global.get $STORED))))
                   (i32.and (f64.ge (f64.abs (local.get $float)) (f64.const 1)) (f64.lt (f64.abs (local.get $float)) (f64.const 1e15))))
        (then (local.set $zeros (i32.const 15))))
      (return (call $format_float (local.get $text) (local.get $room) (local.get $float) (local.get $zeros) (local.get $letter)))))
  (local.set $length (call $format_float (local.get $text) (local.get $room) (local.get $float) (local.get $zeros) (i32.const 0x45)))
  (if (i32.and (f64.lt (f64.abs (local.get $float)) (f64.const inf)) (i32.lt_u (i32.add (local.get $length) (i32.const 2)) (local.get $room)))
    (then
      (if (i32.eqz (i32.load8_u (call $find_byte (local.get $text) (i32.const 0x45))))
        (then
          (memory.copy (i32.add (local.get $text) (local.get $length)) (global.get $zero_exponent) (i32.const 3))
          (local.set $length (i32.add (local.get $length) (i32.const 2)))))))
  (local.get $length))
