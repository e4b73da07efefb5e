;; Clocks, sleeping and the calendar. The guest has no time zone, so local time is UTC.

(global $CLOCK_REALTIME i32 (i32.const 0))
(global $CLOCK_MONOTONIC i32 (i32.const 1))
;; The embedder can stop a goal only while the guest runs, so no single wait lasts longer than this.
(global $LONGEST_NAP_MICROSECONDS i32 (i32.const 5000))

(func (export "env.clock_time_get") (param $clock i32) (param $precision i64) (param $time i32) (result i32)
  (call $wasi_clock_time_get (local.get $clock) (local.get $precision) (local.get $time)))

(func (export "env.emscripten_date_now") (result f64)
  (call $milliseconds (global.get $CLOCK_REALTIME)))

(func (export "env.emscripten_get_now") (result f64)
  (call $milliseconds (global.get $CLOCK_MONOTONIC)))

(func $milliseconds (param $clock i32) (result f64)
  (drop (call $wasi_clock_time_get (local.get $clock) (i64.const 1) (global.get $scratch)))
  (f64.div (f64.convert_i64_u (i64.load (global.get $scratch))) (f64.const 1e6)))

(func $nap (param $microseconds i32)
  ;; One subscription: tag 0 (a clock) at 8, the clock at 16, the wait in nanoseconds at 24.
  (memory.fill (global.get $scratch) (i32.const 0) (i32.const 48))
  (i32.store offset=16 (global.get $scratch) (global.get $CLOCK_MONOTONIC))
  (i64.store offset=24 (global.get $scratch)
    (i64.mul
      (i64.extend_i32_u (call $smaller (local.get $microseconds) (global.get $LONGEST_NAP_MICROSECONDS)))
      (i64.const 1000)))
  (drop
    (call $wasi_poll_oneoff
      (global.get $scratch) (i32.add (global.get $scratch) (i32.const 64))
      (i32.const 1) (i32.add (global.get $scratch) (i32.const 128)))))

(func (export "env._tzset_js") (param $offset i32) (param $has_summer_time i32) (param $name i32) (param $summer_name i32)
  (i32.store (local.get $offset) (i32.const 0))
  (i32.store (local.get $has_summer_time) (i32.const 0))
  (memory.copy (local.get $name) (global.get $time_zone) (i32.const 4))
  (memory.copy (local.get $summer_name) (global.get $time_zone) (i32.const 4)))

(func $floor_divide (param $number i64) (param $divisor i64) (result i64)
  (i64.sub
    (i64.div_s (local.get $number) (local.get $divisor))
    (i64.extend_i32_u (i64.lt_s (i64.rem_s (local.get $number) (local.get $divisor)) (i64.const 0)))))

(func $modulo (param $number i64) (param $divisor i64) (result i64)
  (i64.sub
    (local.get $number)
    (i64.mul (call $floor_divide (local.get $number) (local.get $divisor)) (local.get $divisor))))

;; Days from 1970-01-01 to the first of a month, counted from January 1900; any month number will do.
(func $month_start (param $month i64) (result i64)
  (local $year i64)
  ;; Years that begin in March end with their leap day, and their month lengths follow a straight line.
  (local.set $month (i64.sub (local.get $month) (i64.const 2)))
  (local.set $year (i64.add (call $floor_divide (local.get $month) (i64.const 12)) (i64.const 1900)))
  (i64.mul (local.get $year) (i64.const 365))
  (i64.add (call $floor_divide (local.get $year) (i64.const 4)))
  (i64.sub (call $floor_divide (local.get $year) (i64.const 100)))
  (i64.add (call $floor_divide (local.get $year) (i64.const 400)))
  (i64.add
    (i64.div_u
      (i64.add (i64.mul (call $modulo (local.get $month) (i64.const 12)) (i64.const 153)) (i64.const 2))
      (i64.const 5)))
  (i64.sub (i64.const 719468)))

;; Fills a struct tm: second, minute, hour, day, month, year, weekday, day of the year, summer time, offset.
(func $split_time (export "env._localtime_js") (param $time i64) (param $fields i32) (result i32)
  (local $day i64) (local $second i64) (local $month i64) (local $year i64)
  (local.set $day (call $floor_divide (local.get $time) (i64.const 86400)))
  (local.set $second (call $modulo (local.get $time) (i64.const 86400)))
  ;; 400 years have 4,800 months and 146,097 days; the estimate is too high by three months at most.
  (local.set $month
    (i64.add
      (call $floor_divide (i64.mul (local.get $day) (i64.const 4800)) (i64.const 146097))
      (i64.const 842)))
  (loop $too_late
    (if (i64.gt_s (call $month_start (local.get $month)) (local.get $day))
      (then
        (local.set $month (i64.sub (local.get $month) (i64.const 1)))
        (br $too_late))))
  (local.set $year (call $floor_divide (local.get $month) (i64.const 12)))
  (i64.store32 offset=0 (local.get $fields) (i64.rem_u (local.get $second) (i64.const 60)))
  (i64.store32 offset=4 (local.get $fields) (i64.rem_u (i64.div_u (local.get $second) (i64.const 60)) (i64.const 60)))
  (i64.store32 offset=8 (local.get $fields) (i64.div_u (local.get $second) (i64.const 3600)))
  (i64.store32 offset=12 (local.get $fields)
    (i64.add (i64.sub (local.get $day) (call $month_start (local.get $month))) (i64.const 1)))
  (i64.store32 offset=16 (local.get $fields) (call $modulo (local.get $month) (i64.const 12)))
  (i64.store32 offset=20 (local.get $fields) (local.get $year))
  (i64.store32 offset=24 (local.get $fields) (call $modulo (i64.add (local.get $day) (i64.const 4)) (i64.const 7)))
  (i64.store32 offset=28 (local.get $fields)
    (i64.sub (local.get $day) (call $month_start (i64.mul (local.get $year) (i64.const 12)))))
  (i64.store offset=32 (local.get $fields) (i64.const 0))
  (i32.const 0))

(func (export "env._mktime_js") (param $fields i32) (result i64)
  (local $time i64)
  (call $month_start
    (i64.add
      (i64.mul (i64.load32_s offset=20 (local.get $fields)) (i64.const 12))
      (i64.load32_s offset=16 (local.get $fields))))
  (i64.add (i64.sub (i64.load32_s offset=12 (local.get $fields)) (i64.const 1)))
  (i64.mul (i64.const 86400))
  (i64.add (i64.mul (i64.load32_s offset=8 (local.get $fields)) (i64.const 3600)))
  (i64.add (i64.mul (i64.load32_s offset=4 (local.get $fields)) (i64.const 60)))
  (i64.add (i64.load32_s offset=0 (local.get $fields)))
  (local.set $time)
  (drop (call $split_time (local.get $time) (local.get $fields)))
  (local.get $time))
