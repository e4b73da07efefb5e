;; Open files, all of them read-only.
;; A slot of $open_files has 16 bytes: kind, handle (a table entry, a WASI descriptor or a buffer), position, size.

(global $FIRST_FILE i32 (i32.const 3))
(global $FILE_SLOTS i32 (i32.const 128))
(global $EMBEDDED i32 (i32.const 1))
(global $PREOPENED i32 (i32.const 2))
(global $ATTACHMENT i32 (i32.const 3))

(global $EBADF i32 (i32.const 8))
(global $EISDIR i32 (i32.const 31))
(global $EMFILE i32 (i32.const 33))
(global $ENOTDIR i32 (i32.const 54))
(global $ESPIPE i32 (i32.const 70))
(global $O_WRITE_OR_CREATE i32 (i32.const 0x243))
(global $O_DIRECTORY i32 (i32.const 0x10000))
(global $RIGHTS_READ_SEEK_STAT i64 (i64.const 0x200006))
(global $RIGHTS_READDIR_STAT i64 (i64.const 0x204000))
(global $DIRENT_SIZE i32 (i32.const 280))

(func $slot (param $fd i32) (result i32)
  (i32.add (global.get $open_files) (i32.shl (local.get $fd) (i32.const 4))))

(func $kind (param $fd i32) (result i32)
  (if (result i32) (i32.lt_u (local.get $fd) (global.get $FILE_SLOTS))
    (then (i32.load (call $slot (local.get $fd))))
    (else (i32.const 0))))

(func $occupy (param $fd i32) (param $kind i32) (param $handle i32) (param $size i32) (result i32)
  (local $slot i32)
  (local.set $slot (call $slot (local.get $fd)))
  (i32.store offset=0 (local.get $slot) (local.get $kind))
  (i32.store offset=4 (local.get $slot) (local.get $handle))
  (i32.store offset=8 (local.get $slot) (i32.const 0))
  (i32.store offset=12 (local.get $slot) (local.get $size))
  (local.get $fd))

(func (export "env.__syscall_openat") (param $folder i32) (param $path i32) (param $flags i32) (param $more i32) (result i32)
  (local $fd i32) (local $errno i32)
  (if (i32.and (local.get $flags) (global.get $O_WRITE_OR_CREATE))
    (then (return (call $refuse))))
  (local.set $fd (global.get $FIRST_FILE))
  (loop $each_slot
    (if (call $kind (local.get $fd))
      (then
        (local.set $fd (i32.add (local.get $fd) (i32.const 1)))
        (br $each_slot))))
  (if (i32.eq (local.get $fd) (global.get $FILE_SLOTS))
    (then (return (call $failure (global.get $EMFILE)))))
  (if (call $starts_with (local.get $path) (global.get $attachment_path))
    (then
      (drop (call $occupy (local.get $fd) (global.get $ATTACHMENT) (global.get $attachment) (global.get $attachment_length)))
      (global.set $attachment (i32.const 0))
      (global.set $attachment_length (i32.const 0))
      (return (local.get $fd))))
  (if (local.tee $errno (call $find (local.get $path)))
    (then (return (call $failure (local.get $errno)))))
  (if (i32.ne (global.get $found_is_folder) (i32.ne (i32.and (local.get $flags) (global.get $O_DIRECTORY)) (i32.const 0)))
    (then (return (call $failure (select (global.get $EISDIR) (global.get $ENOTDIR) (global.get $found_is_folder))))))
  (if (global.get $found_entry)
    (then (return (call $occupy (local.get $fd) (global.get $EMBEDDED) (global.get $found_entry) (global.get $found_size)))))
  (local.set $errno
    (call $wasi_path_open
      (global.get $found_preopen) (global.get $SYMLINK_FOLLOW)
      (global.get $found_relative_path) (call $text_length (global.get $found_relative_path))
      (i32.shl (global.get $found_is_folder) (i32.const 1))
      (select (global.get $RIGHTS_READDIR_STAT) (global.get $RIGHTS_READ_SEEK_STAT) (global.get $found_is_folder))
      (i64.const 0) (i32.const 0) (global.get $scratch)))
  (if (local.get $errno)
    (then (return (call $failure (local.get $errno)))))
  (call $occupy (local.get $fd) (global.get $PREOPENED) (i32.load (global.get $scratch)) (global.get $found_size)))

(func (export "env.fd_close") (param $fd i32) (result i32)
  (if (i32.eq (call $kind (local.get $fd)) (global.get $PREOPENED))
    (then (drop (call $wasi_fd_close (i32.load offset=4 (call $slot (local.get $fd)))))))
  (if (i32.eq (call $kind (local.get $fd)) (global.get $ATTACHMENT))
    (then (call $free (i32.load offset=4 (call $slot (local.get $fd))))))
  (if (call $kind (local.get $fd))
    (then (i32.store (call $slot (local.get $fd)) (i32.const 0))))
  (i32.const 0))

;; Fills the first vector that has room: a short read is always allowed. Standard input is empty.
(func (export "env.fd_read") (param $fd i32) (param $vectors i32) (param $count i32) (param $read i32) (result i32)
  (local $slot i32) (local $position i32) (local $length i32) (local $errno i32)
  (i32.store (local.get $read) (i32.const 0))
  (if (i32.eqz (call $kind (local.get $fd)))
    (then (return (select (global.get $EBADF) (i32.const 0) (local.get $fd)))))
  (if (i32.and (i32.gt_u (local.get $count) (i32.const 1)) (i32.eqz (i32.load offset=4 (local.get $vectors))))
    (then (local.set $vectors (i32.add (local.get $vectors) (i32.const 8)))))
  (local.set $slot (call $slot (local.get $fd)))
  (local.set $position (call $smaller (i32.load offset=8 (local.get $slot)) (i32.load offset=12 (local.get $slot))))
  (local.set $length
    (call $smaller (i32.load offset=4 (local.get $vectors)) (i32.sub (i32.load offset=12 (local.get $slot)) (local.get $position))))
  (i32.store (local.get $read) (local.get $length))
  (if (i32.eq (i32.load (local.get $slot)) (global.get $EMBEDDED))
    (then
      (memory.init $file_contents
        (i32.load (local.get $vectors))
        (i32.add (i32.load offset=16 (i32.load offset=4 (local.get $slot))) (local.get $position))
        (local.get $length))))
  (if (i32.eq (i32.load (local.get $slot)) (global.get $ATTACHMENT))
    (then
      (memory.copy (i32.load (local.get $vectors)) (i32.add (i32.load offset=4 (local.get $slot)) (local.get $position)) (local.get $length))))
  (if (i32.eq (i32.load (local.get $slot)) (global.get $PREOPENED))
    (then
      (local.set $errno
        (call $wasi_fd_pread
          (i32.load offset=4 (local.get $slot)) (local.get $vectors) (i32.const 1)
          (i64.extend_i32_u (local.get $position)) (local.get $read)))))
  (i32.store offset=8 (local.get $slot) (i32.add (local.get $position) (i32.load (local.get $read))))
  (local.get $errno))

(func (export "env.fd_seek") (param $fd i32) (param $offset i64) (param $whence i32) (param $position i32) (result i32)
  (local $slot i32)
  (if (i32.eqz (call $kind (local.get $fd)))
    (then (return (global.get $ESPIPE))))
  (local.set $slot (call $slot (local.get $fd)))
  (if (i32.eq (local.get $whence) (i32.const 1))
    (then (local.set $offset (i64.add (local.get $offset) (i64.load32_u offset=8 (local.get $slot))))))
  (if (i32.eq (local.get $whence) (i32.const 2))
    (then (local.set $offset (i64.add (local.get $offset) (i64.load32_u offset=12 (local.get $slot))))))
  (if (i64.gt_u (local.get $offset) (i64.const 0xffffffff))
    (then (return (global.get $EINVAL))))
  (i64.store32 offset=8 (local.get $slot) (local.get $offset))
  (i64.store (local.get $position) (local.get $offset))
  (i32.const 0))

(func (export "env.fd_fdstat_get") (param $fd i32) (param $stat i32) (result i32)
  (memory.fill (local.get $stat) (i32.const 0) (i32.const 24))
  (i32.store8 (local.get $stat) (global.get $WASI_REGULAR_FILE))
  (i32.const 0))

(func (export "env.__syscall_fstat64") (param $fd i32) (param $stat i32) (result i32)
  (if (i32.eqz (call $kind (local.get $fd)))
    (then (return (call $failure (global.get $EBADF)))))
  (global.set $found_entry (i32.const 0))
  (global.set $found_is_folder (i32.const 0))
  (global.set $found_size (i32.load offset=12 (call $slot (local.get $fd))))
  (if (i32.eq (call $kind (local.get $fd)) (global.get $PREOPENED))
    (then
      (drop (call $wasi_fd_filestat_get (i32.load offset=4 (call $slot (local.get $fd))) (global.get $scratch)))
      (drop (call $describe_filestat))))
  (call $write_stat (local.get $stat))
  (i32.const 0))

;; One name a call. The position is the next table index, or WASI's cookie.
(func (export "env.__syscall_getdents64") (param $fd i32) (param $dirent i32) (param $size i32) (result i32)
  (if (i32.eq (call $kind (local.get $fd)) (global.get $EMBEDDED))
    (then (return (call $next_embedded_name (call $slot (local.get $fd)) (local.get $dirent)))))
  (if (i32.eq (call $kind (local.get $fd)) (global.get $PREOPENED))
    (then (return (call $next_preopened_name (call $slot (local.get $fd)) (local.get $dirent)))))
  (call $failure (global.get $EBADF)))

(func $next_embedded_name (param $slot i32) (param $dirent i32) (result i32)
  (local $folder i32) (local $entry i32) (local $skipped i32)
  (local.set $folder (i32.load offset=4 (local.get $slot)))
  (loop $each_entry
    (if (i32.eqz (local.tee $entry (call $entry (i32.load offset=8 (local.get $slot)))))
      (then (return (i32.const 0))))
    (i32.store offset=8 (local.get $slot) (i32.add (i32.load offset=8 (local.get $slot)) (i32.const 1)))
    (br_if $each_entry (i32.ne (call $entry (i32.load offset=8 (local.get $entry))) (local.get $folder))))
  (if (local.tee $skipped (i32.load offset=4 (local.get $folder)))
    (then (local.set $skipped (i32.add (local.get $skipped) (i32.const 1)))))
  (call $write_dirent
    (local.get $dirent)
    (i32.add (call $entry_path (local.get $entry)) (local.get $skipped))
    (i32.sub (i32.load offset=4 (local.get $entry)) (local.get $skipped))))

(func $next_preopened_name (param $slot i32) (param $dirent i32) (result i32)
  (local $errno i32)
  (local.set $errno
    (call $wasi_fd_readdir
      (i32.load offset=4 (local.get $slot)) (global.get $scratch) (global.get $DIRENT_SIZE)
      (i64.load32_u offset=8 (local.get $slot)) (i32.add (global.get $scratch) (i32.const 512))))
  (if (i32.or (local.get $errno) (i32.eqz (i32.load offset=512 (global.get $scratch))))
    (then (return (call $failure (local.get $errno)))))
  (i32.store offset=8 (local.get $slot) (i32.load (global.get $scratch)))
  (call $write_dirent
    (local.get $dirent)
    (i32.add (global.get $scratch) (i32.const 24))
    (i32.load offset=16 (global.get $scratch))))

(func $write_dirent (param $dirent i32) (param $name i32) (param $length i32) (result i32)
  (memory.fill (local.get $dirent) (i32.const 0) (global.get $DIRENT_SIZE))
  (i32.store (local.get $dirent) (i32.const 1))
  (i32.store16 offset=16 (local.get $dirent) (global.get $DIRENT_SIZE))
  (memory.copy (i32.add (local.get $dirent) (i32.const 19)) (local.get $name) (call $smaller (local.get $length) (i32.const 255)))
  (global.get $DIRENT_SIZE))
