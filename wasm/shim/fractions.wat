;; Arithmetic on exact numbers: corrections of the engine's, and short cuts for the small ones that money is made of.
;;
;; A LibBF number (`bf`) has its context at 0, its sign at 4, its exponent at 8, its count of 64-bit limbs at 16,
;; and their address at 32. The highest bit of the last limb is set. A fraction is two of those, 40 bytes apart.
;; An engine's `number` has its type at 0 and its value at 8.

(global $V_INTEGER i32 (i32.const 0))
(global $V_MPZ i32 (i32.const 1))
(global $V_MPQ i32 (i32.const 2))
(global $V_FLOAT i32 (i32.const 3))
(global $BF_EXP_ZERO i64 (i64.const 0x8000000000000000))
(global $BF_RNDZ i32 (i32.const 1))
(global $BF_RNDD i32 (i32.const 2))
(global $NOT_SMALL i64 (i64.const 0x8000000000000000))

(func $bf_init (param $bf i32)
  (memory.fill (local.get $bf) (i32.const 0) (i32.const 40))
  (i32.store (local.get $bf) (global.get $bf_context))
  (i64.store offset=8 (local.get $bf) (global.get $BF_EXP_ZERO)))

(func $bf_free (param $address i32)
  (if (local.get $address)
    (then
      (call_indirect (param i32 i32 i32)
        (i32.load (global.get $bf_context)) (local.get $address) (i32.const 0) (i32.load offset=8 (global.get $bf_context))))))

(func $bf_delete (param $bf i32)
  (call $bf_free (i32.load offset=32 (local.get $bf))))

;; The value of an integer that has at most so many bits.
(func $small (param $bf i32) (param $most i64) (result i64)
  (local $bits i64) (local $limb i64)
  (local.set $bits (i64.load offset=8 (local.get $bf)))
  (if (i64.eq (local.get $bits) (global.get $BF_EXP_ZERO))
    (then (return (i64.const 0))))
  (if (i32.or (i64.ne (i64.load offset=16 (local.get $bf)) (i64.const 1))
              (i64.ge_u (i64.sub (local.get $bits) (i64.const 1)) (local.get $most)))
    (then (return (global.get $NOT_SMALL))))
  (local.set $limb (i64.load (i32.load offset=32 (local.get $bf))))
  (if (i64.ne (i64.shl (local.get $limb) (local.get $bits)) (i64.const 0))
    (then (return (global.get $NOT_SMALL))))
  (local.set $limb (i64.shr_u (local.get $limb) (i64.sub (i64.const 64) (local.get $bits))))
  (select (i64.sub (i64.const 0) (local.get $limb)) (local.get $limb) (i32.load offset=4 (local.get $bf))))

(func $are_small (param $a i64) (param $b i64) (result i32)
  (i32.and (i64.ne (local.get $a) (global.get $NOT_SMALL)) (i64.ne (local.get $b) (global.get $NOT_SMALL))))

(func $magnitude (param $number i64) (result i64)
  (select (i64.sub (i64.const 0) (local.get $number)) (local.get $number) (i64.lt_s (local.get $number) (i64.const 0))))

(func $common_divisor (param $a i64) (param $b i64) (result i64)
  (local $rest i64)
  (loop $each_remainder
    (if (i64.ne (local.get $b) (i64.const 0))
      (then
        (local.set $rest (i64.rem_s (local.get $a) (local.get $b)))
        (local.set $a (local.get $b))
        (local.set $b (local.get $rest))
        (br $each_remainder))))
  (call $magnitude (local.get $a)))

;; In lowest terms. The denominator is above zero.
(func $set_fraction (param $fraction i32) (param $numerator i64) (param $denominator i64)
  (local $common i64)
  (local.set $common (call $common_divisor (local.get $numerator) (local.get $denominator)))
  (call $bf_set_si (local.get $fraction) (i64.div_s (local.get $numerator) (local.get $common)))
  (call $bf_set_si (i32.add (local.get $fraction) (i32.const 40)) (i64.div_s (local.get $denominator) (local.get $common))))

(func $unify_fraction (param $term i32) (param $numerator i64) (param $denominator i64) (result i32)
  (local $unified i32)
  (if (i64.eqz (i64.rem_s (local.get $numerator) (local.get $denominator)))
    (then (return (call $PL_unify_int64 (local.get $term) (i64.div_s (local.get $numerator) (local.get $denominator))))))
  (i32.store (global.get $spare_number) (global.get $V_MPQ))
  (call $bf_init (i32.add (global.get $spare_number) (i32.const 8)))
  (call $bf_init (i32.add (global.get $spare_number) (i32.const 48)))
  (call $set_fraction (i32.add (global.get $spare_number) (i32.const 8)) (local.get $numerator) (local.get $denominator))
  (local.set $unified (call $PL_unify_number (i32.load (global.get $local_data)) (local.get $term) (global.get $spare_number)))
  (call $clearNumber (global.get $spare_number))
  (local.get $unified))

(func (export "env.mpz_gcd") (param $result i32) (param $first i32) (param $second i32)
  (local $a i64) (local $b i64)
  (if (call $are_small (local.tee $a (call $small (local.get $first) (i64.const 62)))
                       (local.tee $b (call $small (local.get $second) (i64.const 62))))
    (then (return (call $bf_set_si (local.get $result) (call $common_divisor (local.get $a) (local.get $b))))))
  (call $mpz_gcd (local.get $result) (local.get $first) (local.get $second)))

(func $lowest_terms (export "env.mpq_canonicalize") (param $fraction i32)
  (local $numerator i64) (local $denominator i64)
  (local.set $numerator (call $small (local.get $fraction) (i64.const 62)))
  (local.set $denominator (call $small (i32.add (local.get $fraction) (i32.const 40)) (i64.const 62)))
  (if (i32.and (i64.ne (local.get $numerator) (global.get $NOT_SMALL)) (i64.gt_s (local.get $denominator) (i64.const 0)))
    (then (return (call $set_fraction (local.get $fraction) (local.get $numerator) (local.get $denominator)))))
  (call $mpq_canonicalize (local.get $fraction)))

(func (export "env.mpq_add_or_sub") (param $result i32) (param $first i32) (param $second i32) (param $is_sum i32)
  (local $a i64) (local $b i64) (local $below_a i64) (local $below_b i64)
  (if (i32.and
        (call $are_small (local.tee $a (call $small (local.get $first) (i64.const 41)))
                         (local.tee $b (call $small (local.get $second) (i64.const 41))))
        (call $are_small (local.tee $below_a (call $small (i32.add (local.get $first) (i32.const 40)) (i64.const 20)))
                         (local.tee $below_b (call $small (i32.add (local.get $second) (i32.const 40)) (i64.const 20)))))
    (then
      (local.set $b (select (local.get $b) (i64.sub (i64.const 0) (local.get $b)) (local.get $is_sum)))
      (return
        (call $set_fraction (local.get $result)
          (i64.add (i64.mul (local.get $a) (local.get $below_b)) (i64.mul (local.get $b) (local.get $below_a)))
          (i64.mul (local.get $below_a) (local.get $below_b))))))
  (call $mpq_add_or_sub (local.get $result) (local.get $first) (local.get $second) (local.get $is_sum)))

(func $divide (export "env.bf_divrem")
    (param $quotient i32) (param $remainder i32) (param $dividend i32) (param $divisor i32) (param $rounding i32)
  (local $a i64) (local $b i64) (local $rest i64)
  (block $general
    (br_if $general
      (i32.eqz (call $are_small (local.tee $a (call $small (local.get $dividend) (i64.const 62)))
                                (local.tee $b (call $small (local.get $divisor) (i64.const 62))))))
    (br_if $general (i64.eqz (local.get $b)))
    (local.set $rest (i64.rem_s (local.get $a) (local.get $b)))
    (if (i32.and (i64.ne (local.get $rest) (i64.const 0)) (i32.ne (local.get $rounding) (global.get $BF_RNDZ)))
      (then
        (br_if $general (i32.ne (local.get $rounding) (global.get $BF_RNDD)))
        (if (i64.lt_s (i64.xor (local.get $rest) (local.get $b)) (i64.const 0))
          (then (local.set $rest (i64.add (local.get $rest) (local.get $b)))))))
    (call $bf_set_si (local.get $quotient) (i64.div_s (i64.sub (local.get $a) (local.get $rest)) (local.get $b)))
    (return (call $bf_set_si (local.get $remainder) (local.get $rest))))
  (call $bf_divrem (local.get $quotient) (local.get $remainder) (local.get $dividend) (local.get $divisor) (local.get $rounding)))

;; The engine's keeps the sign of the product.
(func (export "env.ar_lcm") (param $first i32) (param $second i32) (param $result i32) (result i32)
  (if (i32.eqz (call $ar_lcm (local.get $first) (local.get $second) (local.get $result)))
    (then (return (i32.const 0))))
  (if (i32.eq (i32.load (local.get $result)) (global.get $V_INTEGER))
    (then (i64.store offset=8 (local.get $result) (call $magnitude (i64.load offset=8 (local.get $result)))))
    (else (i32.store offset=12 (local.get $result) (i32.const 0))))
  (i32.const 1))

;; The engine's flips the bits of a large number's magnitude.
(func (export "env.ar_negation") (param $number i32) (param $result i32) (result i32)
  (local $is_done i32)
  (if (i32.ne (i32.load (local.get $number)) (global.get $V_MPZ))
    (then (return (call $ar_negation (local.get $number) (local.get $result)))))
  (i32.store (global.get $spare_number) (global.get $V_INTEGER))
  (i64.store offset=8 (global.get $spare_number) (i64.const -1))
  (local.set $is_done (call $ar_minus (global.get $spare_number) (local.get $number) (local.get $result)))
  (call $clearNumber (global.get $spare_number))
  (local.get $is_done))

;; The engine's overwrites the whole part of a fraction before it subtracts that.
(func (export "env.ar_fractional_part") (param $number i32) (param $result i32) (result i32)
  (local $is_done i32)
  (if (i32.ne (i32.load (local.get $number)) (global.get $V_MPQ))
    (then (return (call $ar_fractional_part (local.get $number) (local.get $result)))))
  (drop (call $ar_integer_part (local.get $number) (global.get $spare_number)))
  (local.set $is_done (call $ar_minus (local.get $number) (global.get $spare_number) (local.get $result)))
  (call $clearNumber (global.get $spare_number))
  (local.get $is_done))

;; For a fractional exponent, the engine's cuts a whole base to 32 bits, can leave a negative denominator, and
;; searches for a root of any degree: X ** 0.3333333 would take the ten-millionth.
(func (export "env.ar_pow") (param $base i32) (param $exponent i32) (param $result i32) (result i32)
  (local $degree i64) (local $bits i64)
  (if (call $is_too_long_a_power (local.get $base) (local.get $exponent))
    (then (if (i32.eqz (call $promoteToFloatNumber (local.get $base))) (then (return (i32.const 0))))))
  (block $usual
    (br_if $usual (i32.ne (i32.load (local.get $exponent)) (global.get $V_MPQ)))
    (br_if $usual (i32.eq (i32.load (local.get $base)) (global.get $V_FLOAT)))
    (br_if $usual (i32.and (i32.eqz (i32.load (local.get $base))) (i64.le_u (i64.load offset=8 (local.get $base)) (i64.const 1))))
    (drop (call $promoteToMPQNumber (local.get $base)))
    (local.set $degree (call $small (i32.add (local.get $exponent) (i32.const 48)) (i64.const 62)))
    (local.set $bits (i64.add (i64.load offset=16 (local.get $base)) (i64.load offset=56 (local.get $base))))
    (if (i32.and (i64.gt_u (local.get $degree) (local.get $bits)) (i64.gt_u (local.get $bits) (i64.const 2)))
      (then
        (br_if $usual (call $promoteToFloatNumber (local.get $base)))
        (return (i32.const 0))))
    (if (i32.eqz (call $ar_pow (local.get $base) (local.get $exponent) (local.get $result)))
      (then (return (i32.const 0))))
    (if (i32.eq (i32.load (local.get $result)) (global.get $V_MPQ))
      (then (call $settle_fraction (local.get $result))))
    (return (i32.const 1)))
  (call $ar_pow (local.get $base) (local.get $exponent) (local.get $result)))

;; Past the flag max_rational_size of an exact memory, the engine would make it a float only after seconds of work.
(func $is_too_long_a_power (param $base i32) (param $exponent i32) (result i32)
  (if (i32.or (i32.ne (i32.load (local.get $base)) (global.get $V_MPQ)) (i32.ne (i32.load (local.get $exponent)) (global.get $V_INTEGER)))
    (then (return (i32.const 0))))
  (i32.and (global.get $notation)
    (i64.gt_u (call $magnitude (i64.load offset=8 (local.get $exponent)))
      (i64.div_u (i64.const 32768) (i64.add (i64.load offset=16 (local.get $base)) (i64.load offset=56 (local.get $base)))))))

(func $settle_fraction (param $number i32)
  (call $lowest_terms (i32.add (local.get $number) (i32.const 8)))
  (if (i64.eq (call $small (i32.add (local.get $number) (i32.const 48)) (i64.const 1)) (i64.const 1))
    (then
      (call $bf_delete (i32.add (local.get $number) (i32.const 48)))
      (i32.store (local.get $number) (global.get $V_MPZ)))))
