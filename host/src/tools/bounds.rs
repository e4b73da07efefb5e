//! Keeps any reply to a size that clients take. The core tools stay far below it by paging.

use std::collections::HashSet;

use serde_json::Value;

use super::Reply;

const LARGEST_RESULT: usize = 400_000;
const LARGEST_NOTE: usize = 4_000;
const MOST_NOTES: usize = 25;

impl Reply {
    /// JSON stays JSON of the same shape, with fewer items.
    pub fn bounded(mut self) -> Self {
        let mut seen = HashSet::new();
        self.notes.retain(|note| seen.insert(note.clone()));
        // The flag of a cut list comes last.
        self.notes.drain(..self.notes.len().saturating_sub(MOST_NOTES));
        self.notes.iter_mut().for_each(|note| shorten(note, LARGEST_NOTE));
        if self.text.len().max(self.structured.as_ref().map_or(0, size)) <= LARGEST_RESULT {
            return self;
        }
        let flag = format!(
            "Cut off: the whole result is over {} KB, and this is only its start. Ask for less at a time.",
            LARGEST_RESULT / 1000
        );
        match serde_json::from_str(&self.text) {
            Ok(mut value) => {
                shrink(&mut value, LARGEST_RESULT);
                self.text = value.to_string();
            }
            Err(_) => shorten(&mut self.text, LARGEST_RESULT),
        }
        if let Some(structured) = &mut self.structured {
            shrink(structured, LARGEST_RESULT);
            if let Some(members) = structured.as_object_mut() {
                members.insert("cut".to_owned(), flag.clone().into());
            }
        }
        self.notes.insert(0, flag);
        self
    }
}

fn size(value: &Value) -> usize {
    value.to_string().len()
}

/// `room` is for the text as JSON spells it, where one character may take six.
fn shorten(text: &mut String, room: usize) {
    let mut used = 0;
    let is_past_room = |(_, character): &(usize, char)| {
        used += if character.is_control() && *character != '\n' {
            6
        } else {
            character.len_utf8() + usize::from("\n\"\\".contains(*character))
        };
        used > room
    };
    if let Some((end, _)) = text.char_indices().find(is_past_room) {
        text.truncate(end);
        text.push('…');
    }
}

fn shrink(value: &mut Value, room: usize) {
    match value {
        Value::String(text) => shorten(text, room),
        Value::Array(items) => {
            let mut used = 0;
            let fits = |item: &&Value| {
                used += size(item) + 1;
                used <= room
            };
            items.truncate(items.iter().take_while(fits).count().max(1));
            items.iter_mut().take(1).for_each(|first| shrink(first, room));
        }
        Value::Object(members) => {
            let large = members.values().filter(|member| size(member) > room / members.len()).count();
            members.values_mut().for_each(|member| shrink(member, room / large.max(1)));
        }
        _ => {}
    }
}
