//! What a sheet shows besides its values: number formats, hidden rows and merged cells.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::error::Error;
use std::io::{BufReader, Cursor};
use std::rc::Rc;

use calamine::Dimensions;
use quick_xml::events::{BytesStart, Event};

use super::number_format::Look;

/// By the name of each sheet.
pub type AllLooks = Result<HashMap<String, Looks>, Box<dyn Error>>;

/// Rows and columns count from 0.
#[derive(Default)]
pub struct Looks {
    /// For each column, the rows at which its format changes.
    formats: HashMap<u32, BTreeMap<u32, Rc<Look>>>,
    pub hidden_rows: BTreeSet<u32>,
    pub merged: Vec<Dimensions>,
    /// The columns in which each formula has a 0 that only stands in for its value.
    pub uncalculated: HashSet<u32>,
}

impl Looks {
    /// For each cell that has a number, from the top down.
    pub fn note(&mut self, (row, column): (u32, u32), look: &Rc<Look>) {
        let changes = self.formats.entry(column).or_default();
        if changes.last_key_value().is_none_or(|(_, last)| last != look) {
            changes.insert(row, look.clone());
        }
    }

    pub fn of(&self, (row, column): (u32, u32)) -> Option<&Look> {
        Some(self.formats.get(&column)?.range(..=row).next_back()?.1)
    }

    /// Those whose formats name several units, as kg and lb.
    pub fn columns_of_mixed_units(&self) -> HashSet<u32> {
        let is_mixed = |changes: &BTreeMap<u32, Rc<Look>>| {
            HashSet::<&str>::from_iter(changes.values().filter_map(|look| look.unit.as_deref())).len() > 1
        };
        self.formats.iter().filter(|(_, changes)| is_mixed(changes)).map(|(column, _)| *column).collect()
    }
}

pub enum Node<'a> {
    Start(Element<'a>),
    Text(&'a str),
    End(&'a str),
}

/// Names are without their prefixes.
pub struct Element<'a>(&'a BytesStart<'a>);

impl Element<'_> {
    pub fn is(&self, name: &str) -> bool {
        self.0.local_name().as_ref() == name
    }

    pub fn get(&self, name: &str) -> Option<String> {
        let attribute =
            self.0.attributes().with_checks(false).flatten().find(|it| it.key.local_name().as_ref() == name)?;
        Some(quick_xml::escape::unescape(&attribute.value).ok()?.into_owned())
    }

    pub fn number(&self, name: &str) -> Option<u32> {
        self.get(name)?.parse().ok()
    }

    pub fn flag(&self, name: &str) -> bool {
        self.get(name).is_some_and(|value| value == "1" || value == "true")
    }
}

/// Of a file in the archive, whatever the case of its name. One that is not there has none.
pub fn each_node(archive: &[u8], path: &str, mut visit: impl FnMut(Node)) -> Result<(), Box<dyn Error>> {
    let mut archive = zip::ZipArchive::new(Cursor::new(archive))?;
    let is_meant = |name: &str| name.replace('\\', "/").eq_ignore_ascii_case(path);
    let Some(index) = archive.file_names().position(|name| name.is_ok_and(|name| is_meant(&name))) else {
        return Ok(());
    };
    let (mut reader, mut buffer) =
        (quick_xml::Reader::from_reader(BufReader::new(archive.by_index(index)?)), Vec::new());
    (reader.config_mut().expand_empty_elements, reader.config_mut().check_end_names) = (true, false);
    loop {
        buffer.clear();
        match reader.read_event_into(&mut buffer)? {
            Event::Start(element) => visit(Node::Start(Element(&element))),
            Event::Text(text) => visit(Node::Text(&text.xml10_content())),
            Event::End(element) => visit(Node::End(element.local_name().as_ref())),
            Event::Eof => return Ok(()),
            _ => {}
        }
    }
}
