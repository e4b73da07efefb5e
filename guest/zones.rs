//! The time zones of the IANA database, as the files that prolog/library/zones.pl reads.

use std::collections::HashMap;
use std::fmt::Write;

use anyhow::Result;
use jiff::Timestamp;

use crate::sources::Files;

/// The start of 2100. The database is reliable from 1970, which is second 0.
const END: i64 = 4_102_444_800;

/// Each is a list of `Start-Offset` in seconds, or `same(Zone)` where an earlier zone has that list.
pub fn files() -> Result<Files> {
    let (database, mut files, mut known) = (jiff::tz::TimeZoneDatabase::bundled(), Files::new(), HashMap::new());
    let mut names = Vec::from_iter(database.available().map(|name| name.to_string()));
    names.sort();
    for name in names {
        let zone = database.get(&name)?;
        let mut list = format!("[0- {}", zone.to_offset(Timestamp::UNIX_EPOCH).seconds());
        for change in zone.following(Timestamp::UNIX_EPOCH).take_while(|change| change.timestamp().as_second() < END) {
            write!(list, ",{}- {}", change.timestamp().as_second(), change.offset().seconds())?;
        }
        let text = known.get(&list).map_or(format!("{list}]."), |first| format!("same('{first}')."));
        files.insert(format!("swipl/zones/{}", name.to_lowercase()), text.into_bytes());
        known.entry(list).or_insert(name);
    }
    Ok(files)
}
