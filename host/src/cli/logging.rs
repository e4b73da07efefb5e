//! Log lines, on standard error.

use std::io::{self, Write};
use std::sync::OnceLock;
use std::sync::mpsc::{self, SyncSender};

use tracing::level_filters::LevelFilter;

const MOST_WAITING_LINES: usize = 256;

static QUEUE: OnceLock<SyncSender<Vec<u8>>> = OnceLock::new();

pub fn start() {
    let level = ["HORNBOX_LOG", "MCP_LOG_LEVEL"].into_iter().find_map(|name| std::env::var(name).ok());
    let level = level.and_then(|level| level.replace("silent", "off").parse().ok());
    tracing_subscriber::fmt().with_writer(|| Log).with_max_level(level.unwrap_or(LevelFilter::WARN)).init();
}

/// From now on, a line that nobody reads is dropped. Many clients never read a server's standard error.
pub fn never_block() {
    let (queue, lines) = mpsc::sync_channel::<Vec<u8>>(MOST_WAITING_LINES);
    std::thread::spawn(move || lines.iter().try_for_each(|line| io::stderr().write_all(&line)));
    let _ = QUEUE.set(queue);
}

struct Log;

impl Write for Log {
    fn write(&mut self, line: &[u8]) -> io::Result<usize> {
        match QUEUE.get() {
            Some(queue) => {
                let _ = queue.try_send(line.to_vec());
                Ok(line.len())
            }
            None => io::stderr().write(line),
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
