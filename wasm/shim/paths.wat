;; Finding a path: among the embedded files, or below a folder that WASI preopened.

(global $ENOENT i32 (i32.const 44))
(global $ENAMETOOLONG i32 (i32.const 37))
(global $LONGEST_PATH i32 (i32.const 4090))
(global $SLASH i32 (i32.const 0x2f))
(global $SYMLINK_FOLLOW i32 (i32.const 1))
(global $WASI_DIRECTORY i32 (i32.const 3))
(global $WASI_REGULAR_FILE i32 (i32.const 4))

;; guest/passes/embed_files.rs fills these two and documents the table's layout.
(data $file_table "")
(data $file_contents "")
(global $ENTRY_SIZE i32 (i32.const 24))
(global $file_table (mut i32) (i32.const 0))

;; What the last $find found.
(global $found_is_folder (mut i32) (i32.const 0))
(global $found_size (mut i64) (i64.const 0))
(global $found_modified (mut i32) (i32.const 0))
(global $found_inode (mut i64) (i64.const 0))
(global $found_entry (mut i32) (i32.const 0))
(global $found_preopen (mut i32) (i32.const 0))
(global $found_relative_path (mut i32) (i32.const 0))

(func $load_file_table
  (memory.init $file_table (global.get $scratch) (i32.const 0) (i32.const 4))
  (global.set $file_table (call $allocate (i32.load (global.get $scratch))))
  (memory.init $file_table (global.get $file_table) (i32.const 0) (i32.load (global.get $scratch))))

(func $entry (param $index i32) (result i32)
  (if (i32.ge_u (local.get $index) (i32.load offset=4 (global.get $file_table)))
    (then (return (i32.const 0))))
  (i32.add
    (i32.add (global.get $file_table) (i32.const 8))
    (i32.mul (local.get $index) (global.get $ENTRY_SIZE))))

(func $entry_path (param $entry i32) (result i32)
  (i32.add (global.get $file_table) (i32.load (local.get $entry))))

;; Returns an errno.
(func $find (param $path i32) (result i32)
  (global.set $found_entry (i32.const 0))
  (global.set $found_preopen (i32.const 0))
  (if (i32.eqz (i32.load8_u (local.get $path)))
    (then (return (global.get $ENOENT))))
  (if (i32.gt_u (call $text_length (local.get $path)) (global.get $LONGEST_PATH))
    (then (return (global.get $ENAMETOOLONG))))
  (local.set $path (call $normalise (local.get $path)))
  (if (i32.eqz (call $starts_with (local.get $path) (global.get $library_prefix)))
    (then
      (call $find_preopen (local.get $path))
      (if (global.get $found_preopen)
        (then (return (call $describe_preopened))))))
  (call $find_embedded (i32.add (local.get $path) (i32.const 1))))

;; Spells the path from the root, without ".", ".." or spare slashes.
(func $normalise (param $path i32) (result i32)
  (local $end i32) (local $length i32) (local $is_dots i32)
  (local.set $end (global.get $normal_path))
  (if (i32.ne (i32.load8_u (local.get $path)) (global.get $SLASH))
    (then
      (local.set $length (call $text_length (global.get $working_directory)))
      (memory.copy (local.get $end) (global.get $working_directory) (local.get $length))
      (local.set $end (i32.add (local.get $end) (local.get $length)))))
  (loop $each_name
    (local.set $length (i32.const 0))
    (loop $each_byte
      (if (i32.and
            (i32.ne (i32.load8_u (i32.add (local.get $path) (local.get $length))) (global.get $SLASH))
            (i32.ne (i32.load8_u (i32.add (local.get $path) (local.get $length))) (i32.const 0)))
        (then
          (local.set $length (i32.add (local.get $length) (i32.const 1)))
          (br $each_byte))))
    (local.set $is_dots
      (if (result i32) (i32.le_u (local.get $length) (i32.const 2))
        (then (call $same_bytes (local.get $path) (global.get $two_dots) (local.get $length)))
        (else (i32.const 0))))
    (if (i32.eqz (local.get $is_dots))
      (then
        (i32.store8 (local.get $end) (global.get $SLASH))
        (memory.copy (i32.add (local.get $end) (i32.const 1)) (local.get $path) (local.get $length))
        (local.set $end (i32.add (local.get $end) (i32.add (local.get $length) (i32.const 1))))))
    (if (i32.and (local.get $is_dots) (i32.eq (local.get $length) (i32.const 2)))
      (then
        (loop $back_to_slash
          (if (i32.gt_u (local.get $end) (global.get $normal_path))
            (then
              (local.set $end (i32.sub (local.get $end) (i32.const 1)))
              (br_if $back_to_slash (i32.ne (i32.load8_u (local.get $end)) (global.get $SLASH))))))))
    (local.set $path (i32.add (local.get $path) (i32.add (local.get $length) (i32.const 1))))
    (br_if $each_name (i32.load8_u (i32.sub (local.get $path) (i32.const 1)))))
  ;; Two zeros, so that the root is still empty after its missing slash is skipped.
  (i32.store16 (local.get $end) (i32.const 0))
  (global.get $normal_path))

;; The table's paths have no slash at either end.
(func $find_embedded (param $path i32) (result i32)
  (local $length i32) (local $index i32) (local $entry i32)
  (local.set $length (call $text_length (local.get $path)))
  (block $found
    (loop $each_entry
      (if (i32.eqz (local.tee $entry (call $entry (local.get $index))))
        (then (return (global.get $ENOENT))))
      (local.set $index (i32.add (local.get $index) (i32.const 1)))
      (br_if $each_entry (i32.ne (i32.load offset=4 (local.get $entry)) (local.get $length)))
      (br_if $found (call $same_bytes (call $entry_path (local.get $entry)) (local.get $path) (local.get $length)))
      (br $each_entry)))
  (global.set $found_entry (local.get $entry))
  (global.set $found_is_folder (i32.load offset=12 (local.get $entry)))
  (global.set $found_size (i64.load32_u offset=20 (local.get $entry)))
  (global.set $found_modified (i32.const 1))
  (global.set $found_inode (i64.extend_i32_u (local.get $index)))
  (i32.const 0))

;; Preopens are looked up each time: an image outlives the set of folders it was made with.
(func $find_preopen (param $path i32)
  (local $fd i32) (local $length i32) (local $rest i32)
  (local.set $fd (i32.const 2))
  (loop $each_preopen
    (local.set $fd (i32.add (local.get $fd) (i32.const 1)))
    (if (call $wasi_fd_prestat_get (local.get $fd) (global.get $scratch))
      (then (return)))
    (local.set $length (i32.load offset=4 (global.get $scratch)))
    (br_if $each_preopen (i32.gt_u (local.get $length) (i32.const 4096)))
    (br_if $each_preopen (i32.eqz (local.get $length)))
    (br_if $each_preopen (call $wasi_fd_prestat_dir_name (local.get $fd) (global.get $scratch) (local.get $length)))
    ;; A host may name a folder with a slash at its end.
    (local.set $length
      (i32.sub
        (local.get $length)
        (i32.eq
          (i32.load8_u (i32.add (global.get $scratch) (i32.sub (local.get $length) (i32.const 1))))
          (global.get $SLASH))))
    (br_if $each_preopen (i32.eqz (local.get $length)))
    (br_if $each_preopen (i32.gt_u (local.get $length) (call $text_length (local.get $path))))
    (br_if $each_preopen (i32.eqz (call $same_bytes (global.get $scratch) (local.get $path) (local.get $length))))
    (local.set $rest (i32.add (local.get $path) (local.get $length)))
    (if (i32.eq (i32.load8_u (local.get $rest)) (global.get $SLASH))
      (then (local.set $rest (i32.add (local.get $rest) (i32.const 1))))
      (else (br_if $each_preopen (i32.load8_u (local.get $rest))))))
  (if (i32.eqz (i32.load8_u (local.get $rest)))
    (then (local.set $rest (global.get $one_dot))))
  (global.set $found_preopen (local.get $fd))
  (global.set $found_relative_path (local.get $rest)))

(func $describe_preopened (result i32)
  (local $errno i32)
  (local.set $errno
    (call $wasi_path_filestat_get
      (global.get $found_preopen) (global.get $SYMLINK_FOLLOW)
      (global.get $found_relative_path) (call $text_length (global.get $found_relative_path))
      (global.get $scratch)))
  (if (result i32) (local.get $errno)
    (then (local.get $errno))
    (else (call $describe_filestat))))

;; Reads the WASI filestat in $scratch. A pipe or a device could block for ever, so it is refused.
(func $describe_filestat (result i32)
  (local $type i32)
  (local.set $type (i32.load8_u offset=16 (global.get $scratch)))
  (global.set $found_is_folder (i32.eq (local.get $type) (global.get $WASI_DIRECTORY)))
  (global.set $found_inode (i64.load offset=8 (global.get $scratch)))
  (global.set $found_size (i64.load offset=32 (global.get $scratch)))
  (global.set $found_modified
    (i32.wrap_i64 (i64.div_u (i64.load offset=48 (global.get $scratch)) (i64.const 1_000_000_000))))
  (select
    (i32.const 0)
    (global.get $EACCES)
    (i32.or (global.get $found_is_folder) (i32.eq (local.get $type) (global.get $WASI_REGULAR_FILE)))))

;; Fills Emscripten's struct stat.
(func $write_stat (param $stat i32)
  (memory.fill (local.get $stat) (i32.const 0) (i32.const 96))
  (i32.store offset=0 (local.get $stat) (i32.eqz (global.get $found_entry)))
  (i32.store offset=4 (local.get $stat)
    (select (i32.const 0x416d) (i32.const 0x8124) (global.get $found_is_folder)))
  (i32.store offset=8 (local.get $stat) (i32.const 1))
  (i64.store offset=24 (local.get $stat) (global.get $found_size))
  (i32.store offset=32 (local.get $stat) (i32.const 4096))
  (i32.store offset=56 (local.get $stat) (global.get $found_modified))
  (i64.store offset=88 (local.get $stat) (global.get $found_inode)))

(func $stat (export "env.__syscall_stat64") (export "env.__syscall_lstat64") (param $path i32) (param $stat i32) (result i32)
  (local $errno i32)
  (if (i32.eqz (local.tee $errno (call $find (local.get $path))))
    (then (call $write_stat (local.get $stat))))
  (call $failure (local.get $errno)))

(func (export "env.__syscall_newfstatat") (param $folder i32) (param $path i32) (param $stat i32) (param $flags i32) (result i32)
  (call $stat (local.get $path) (local.get $stat)))

(func (export "env.__syscall_faccessat") (param $folder i32) (param $path i32) (param $mode i32) (param $flags i32) (result i32)
  (local $errno i32)
  (if (local.tee $errno (call $find (local.get $path)))
    (then (return (call $failure (local.get $errno)))))
  ;; Nothing can be written (2), and only a folder can be entered (1).
  (select
    (call $refuse)
    (i32.const 0)
    (i32.and (local.get $mode) (select (i32.const 2) (i32.const 3) (global.get $found_is_folder)))))

;; $working_directory is normalised, so the root is empty.
(func (export "env.__syscall_getcwd") (param $buffer i32) (param $size i32) (result i32)
  (local $length i32)
  (local.set $length (i32.add (call $text_length (global.get $working_directory)) (i32.const 1)))
  (if (i32.ge_u (local.get $length) (local.get $size))
    (then (return (call $failure (global.get $ENAMETOOLONG)))))
  (i32.store16 (local.get $buffer) (global.get $SLASH))
  (if (i32.eq (local.get $length) (i32.const 1))
    (then (return (i32.const 2))))
  (memory.copy (local.get $buffer) (global.get $working_directory) (local.get $length))
  (local.get $length))

(func (export "env.__syscall_chdir") (param $path i32) (result i32)
  (local $errno i32) (local $length i32)
  (if (local.tee $errno (call $find (local.get $path)))
    (then (return (call $failure (local.get $errno)))))
  (if (i32.eqz (global.get $found_is_folder))
    (then (return (call $failure (global.get $ENOTDIR)))))
  (local.set $length (call $text_length (global.get $normal_path)))
  (if (i32.gt_u (local.get $length) (global.get $LONGEST_PATH))
    (then (return (call $failure (global.get $ENAMETOOLONG)))))
  (memory.copy (global.get $working_directory) (global.get $normal_path) (i32.add (local.get $length) (i32.const 1)))
  (i32.const 0))
