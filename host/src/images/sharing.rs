//! Completing `shared` tables in a copy of an image, which then takes its place. No call waits for that but its own.

use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

use super::pool::Pool;
use super::{GoalFiles, Held, Images, Opened};
use crate::guest::{self, Request, SharedTable};
use crate::model::{ErrorKind, Result};
use crate::relations::Session;
use crate::sandbox::{Cancel, Reach, Watch, garbled};

struct Completion {
    pool: Arc<Pool>,
    held: Arc<Held>,
    files: Arc<GoalFiles>,
    memory: usize,
    session: Session,
    tables: Vec<SharedTable>,
}

impl Images {
    /// Returns whether the goal should ask again, as it must when its view was ahead of the image.
    /// Only a limit of time is an error: the goal meets any other by itself, and can tell it better.
    pub fn complete_now(&self, opened: &Opened, tables: Vec<SharedTable>, watch: &Watch) -> Result<bool> {
        if self.pool.using(&opened.held, |_| ()).is_none() {
            self.pool.stop_replaying(&opened.key);
            return Ok(true);
        }
        match self.completion(opened, tables).run(watch) {
            Err(error) if matches!(error.kind, ErrorKind::TimeLimit | ErrorKind::Cancelled) => Err(error),
            _ => Ok(false),
        }
    }

    pub fn complete_later(&self, opened: &Opened, tables: Vec<SharedTable>, time: Duration) {
        if !tables.is_empty() {
            let completion = self.completion(opened, tables);
            self.pool.begin_chore(move || drop(completion.run(&Watch::new(&Cancel::default(), Some(time)))));
        }
    }

    fn completion(&self, opened: &Opened, tables: Vec<SharedTable>) -> Completion {
        // The image goes to callers who may read only the memories in it.
        let mut catalogue = opened.catalogue.clone();
        catalogue.memories.retain(|memory| opened.held.parts.iter().any(|part| part.name == memory.name));
        Completion {
            pool: self.pool.clone(),
            held: opened.held.clone(),
            files: Arc::new(GoalFiles::new(Some(&catalogue), None)),
            memory: self.project.limits.memory_for_writing(),
            session: self.relations.session(opened.held.sources()),
            tables,
        }
    }
}

impl Completion {
    fn run(self, watch: &Watch) -> Result<()> {
        let Some(image) = self.pool.using(&self.held, |entry| entry.image.clone()) else { return Ok(()) };
        let began = Instant::now();
        let image = image.change(&Reach { files: self.files.clone(), memory: self.memory }, |instance| {
            instance.respond_with(self.session);
            let request = Request::Complete { tables: &self.tables };
            let reply = guest::ask(instance, &self.held.addressed().name, &request, watch)?.finished()?;
            let has_looked_out = instance.has_read_clock() || self.files.has_seen_disk.load(Ordering::Relaxed);
            if reply.stale || has_looked_out { Err(garbled("a shared table cannot be kept")) } else { Ok(()) }
        })?;
        self.pool.replace_image(&self.held, image, began.elapsed());
        Ok(())
    }
}
