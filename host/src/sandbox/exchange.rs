//! How a running goal reaches the host: it asks for rows of a table, and hands over rows of answers.
//!
//! The guest imports only WASI, so both are an `fd_pread` of a descriptor that no file has. Its first
//! vector is the question, and its second gets the reply.

use super::Watch;
use super::instance::State;
use crate::model::{ErrorKind, Result};

pub(super) const DESCRIPTOR: u32 = 15;
/// The offset of a read that hands over a row. Any other asks a question.
const HANDING_OVER: u64 = 1;
const MOST_HANDED_OVER: usize = 256 << 20;

/// Each instance has its own. The question comes out of the guest, and so may be anything.
pub trait Respondent: Send {
    /// `room` is the memory that the instance has not taken yet.
    fn respond(&mut self, question: &[u8], reply: &mut Vec<u8>, watch: &mut Watch, room: usize) -> Result<()>;
}

#[derive(Default)]
pub(super) struct Exchange {
    pub respondent: Option<Box<dyn Respondent>>,
    reply: Vec<u8>,
    pub handed_over: Vec<u8>,
}

pub(super) fn reply_to<'a>(state: &'a mut State, question: &[u8], offset: u64, memory: usize) -> Result<&'a [u8]> {
    let room = state.growth.room_beside(memory);
    let Exchange { respondent, reply, handed_over } = &mut state.exchange;
    reply.clear();
    match (offset, respondent) {
        (HANDING_OVER, _) if handed_over.len() + question.len() > MOST_HANDED_OVER => {
            return Err(ErrorKind::SizeLimit.because("The values of these answers are too long to be saved."));
        }
        (HANDING_OVER, _) => handed_over.extend(question),
        (_, Some(respondent)) => respondent.respond(question, reply, &mut state.watch, room)?,
        (_, None) => return Err(super::garbled("it asks for a table, and there is none")),
    }
    Ok(reply)
}
