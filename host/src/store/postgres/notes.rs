//! What replicas tell each other for a while. It needs neither the write lock nor the disk.

use std::sync::{Arc, mpsc};
use std::time::Duration;

use super::Postgres;
use crate::model::{ErrorKind, Result};
use crate::store::sql::{Parameter, Transaction, nonce};

const BEGIN: &str = "BEGIN ISOLATION LEVEL READ COMMITTED; SET LOCAL synchronous_commit = off";
/// How long a replica that dies keeps a lease.
const LEASED_FOR: Duration = Duration::from_secs(2);

/// A name that one caller holds, until it lets go or its process dies.
pub struct Lease {
    store: Arc<Postgres>,
    name_and_holder: [String; 2],
    _renewing: mpsc::Sender<()>,
}

impl Postgres {
    /// Returns false when the name is in use.
    pub fn leave_note(&self, name: &str, note: &str, time: Duration) -> Result<bool> {
        let session = self.session(Some(BEGIN))?;
        let sql = "DELETE FROM hornbox.notes WHERE name IN
                   (SELECT name FROM hornbox.notes WHERE until < now() FOR UPDATE SKIP LOCKED)";
        session.execute(sql, &[])?;
        let is_left = session.execute(
            "INSERT INTO hornbox.notes VALUES (?, ?, now() + ? * interval '1 ms') ON CONFLICT DO NOTHING",
            &[
                Parameter::Text(Some(name)),
                Parameter::Text(Some(note)),
                Parameter::Integer(Some(time.as_millis() as i64)),
            ],
        )?;
        // Unlike a write, it leaves nothing to be in doubt about.
        let lost =
            |_| ErrorKind::Storage.because("The store went away. This call changed nothing. Try again in a moment.");
        session.commit().map(|()| is_left > 0).map_err(lost)
    }

    pub fn note(&self, name: &str) -> Result<Option<String>> {
        let (sql, mut note) = ("SELECT note FROM hornbox.notes WHERE name = ? AND until >= now()", None);
        self.session(None)?
            .query(sql, &[Parameter::Text(Some(name))], &mut |row| row.get(0).map(|text| note = text))?;
        Ok(note)
    }

    /// `None` while another has it.
    pub fn lease(self: &Arc<Self>, name: &str) -> Result<Option<Lease>> {
        let name_and_holder = [name.to_owned(), nonce().to_string()];
        if !self.leave_note(name, &name_and_holder[1], LEASED_FOR)? {
            return Ok(None);
        }
        let (store, own, (_renewing, dropped)) = (self.clone(), name_and_holder.clone(), mpsc::channel());
        let renew = format!("UPDATE hornbox.notes SET until = now() + interval '{} ms'", LEASED_FOR.as_millis());
        std::thread::spawn(move || {
            while dropped.recv_timeout(LEASED_FOR / 4) == Err(mpsc::RecvTimeoutError::Timeout) {
                store.change_lease(&renew, &own);
            }
        });
        Ok(Some(Lease { store: self.clone(), name_and_holder, _renewing }))
    }

    /// One that cannot be changed runs out.
    fn change_lease(&self, change: &str, name_and_holder: &[String; 2]) {
        let values = name_and_holder.each_ref().map(|text| Parameter::Text(Some(text)));
        let _ = self.session(Some(BEGIN)).and_then(|session| {
            session.execute(&format!("{change} WHERE name = ? AND note = ?"), &values)?;
            session.commit()
        });
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        self.store.change_lease("DELETE FROM hornbox.notes", &self.name_and_holder);
    }
}
