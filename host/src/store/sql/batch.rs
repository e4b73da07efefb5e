//! Changes to single clauses. They are worked out in memory, so that any number of them take a few statements.

use std::borrow::Cow;
use std::collections::HashMap;

use foldhash::fast::RandomState;

use super::clauses::hash;
use super::fields::ToParameter;
use super::{Parameter, Writer, integer, key_of};
use crate::model::{Group, Result};
use crate::store::Origin;

/// The `died` of a clause that has a support.
pub(super) const ALIVE: i64 = i64::MAX;

/// What a batch will look for in the store.
#[derive(Default)]
pub(super) struct Wanted<'a> {
    pub groups: Vec<&'a Group>,
    pub origins: Vec<&'a Origin>,
    /// The clauses that have these canonical texts now.
    pub texts: Vec<&'a str>,
    /// These too, whether or not anything supports them.
    pub clauses: Vec<i64>,
}

/// A clause's position in the batch.
#[derive(Clone, Copy)]
pub(super) struct Handle(usize);

pub(super) struct Clause<'a> {
    id: i64,
    pub group: i64,
    pub canonical: Cow<'a, str>,
    pub text: Option<Cow<'a, str>>,
    pub repeats: bool,
    supports: Vec<Support>,
}

impl<'a> Clause<'a> {
    pub fn new(group: i64, canonical: &'a str, text: Option<Cow<'a, str>>, repeats: bool) -> Self {
        Self { id: 0, group, canonical: canonical.into(), text, repeats, supports: Vec::new() }
    }

    pub fn is_alive(&self) -> bool {
        self.supports.iter().any(|support| support.is_open)
    }
}

#[derive(Clone, Copy)]
struct Support {
    origin: i64,
    line: Option<u32>,
    is_new: bool,
    is_open: bool,
}

/// The rows of `predicates` or `origins` that are known, and those that are to be made.
struct Numbered<K> {
    ids: HashMap<K, i64>,
    new: Vec<(i64, K)>,
    table: &'static str,
}

impl<K: Clone + Eq + std::hash::Hash> Numbered<K> {
    fn of(table: &'static str, rows: Vec<(K, i64)>) -> Self {
        Self { ids: rows.into_iter().collect(), new: Vec::new(), table }
    }

    fn id(&mut self, key: &K, writer: &Writer) -> Result<i64> {
        if let Some(id) = self.ids.get(key) {
            return Ok(*id);
        }
        let id = self.new.last().map_or_else(|| writer.reader().last_id(self.table), |(id, _)| Ok(*id))? + 1;
        self.ids.insert(key.clone(), id);
        self.new.push((id, key.clone()));
        Ok(id)
    }
}

pub(super) struct Batch<'a> {
    writer: &'a Writer<'a>,
    memory: i64,
    revision: i64,
    groups: Numbered<Group>,
    origins: Numbered<Origin>,
    /// Those of the store in the order of their ids, and then the new ones.
    clauses: Vec<Clause<'a>>,
    stored: usize,
    /// For each hash that was asked for, the clauses that have it, in order.
    copies: HashMap<i64, Vec<Handle>, RandomState>,
    pub changed: bool,
}

impl<'a> Batch<'a> {
    pub fn begin(writer: &'a Writer<'a>, (memory, revision): (i64, u64), wanted: Wanted) -> Result<Self> {
        let mut batch = Self {
            groups: Numbered::of("predicates", stored_groups(writer, memory, &wanted.groups)?),
            origins: Numbered::of("origins", stored_origins(writer, memory, &wanted.origins)?),
            copies: wanted.texts.iter().map(|text| (hash(text), Vec::new())).collect(),
            revision: revision as i64,
            clauses: Vec::new(),
            stored: 0,
            changed: false,
            writer,
            memory,
        };
        let hashes = Vec::from_iter(batch.copies.keys().copied());
        if !hashes.is_empty() {
            batch.read("hash IN ?1 AND died = 9223372036854775807", &hashes)?;
        }
        if !wanted.clauses.is_empty() {
            batch.read("id IN ?1", &wanted.clauses)?;
        }
        batch.clauses.sort_by_key(|clause| clause.id);
        batch.clauses.dedup_by_key(|clause| clause.id);
        batch.stored = batch.clauses.len();
        (0..batch.stored).for_each(|position| batch.note_copy(Handle(position)));
        Ok(batch)
    }

    fn read(&mut self, condition: &str, list: &[i64]) -> Result<()> {
        let sql = format!(
            "SELECT id, predicate, canonical, text, repeats, origin, line FROM clauses
             LEFT JOIN supports ON clause = id AND +removed IS NULL
             WHERE {condition} AND (SELECT memory FROM predicates WHERE predicates.id = predicate) = ?2 ORDER BY +id"
        );
        let mut read = Vec::<Clause>::new();
        self.writer.reader().each(&sql, &[&list, &self.memory], |row| {
            let id = row.get(0)?;
            if read.last().is_none_or(|clause| clause.id != id) {
                let (canonical, text) = (row.get::<String>(2)?.into(), row.get::<Option<String>>(3)?.map(Cow::from));
                read.push(Clause { id, canonical, ..Clause::new(row.get(1)?, "", text, row.get(4)?) });
            }
            let line = row.get(6)?;
            let support =
                row.get::<Option<i64>>(5)?.map(|origin| Support { origin, line, is_new: false, is_open: true });
            read.last_mut().expect("it was just pushed").supports.extend(support);
            Ok(())
        })?;
        self.clauses.append(&mut read);
        Ok(())
    }

    fn note_copy(&mut self, clause: Handle) {
        if let Some(copies) = self.copies.get_mut(&hash(&self.clauses[clause.0].canonical)) {
            copies.push(clause);
        }
    }

    pub fn known_group(&self, group: &Group) -> Option<i64> {
        self.groups.ids.get(group).copied()
    }

    pub fn group_id(&mut self, group: &Group) -> Result<i64> {
        self.groups.id(group, self.writer)
    }

    pub fn origin_id(&mut self, origin: &Origin) -> Result<i64> {
        self.origins.id(origin, self.writer)
    }

    pub fn get(&self, clause: Handle) -> &Clause<'a> {
        &self.clauses[clause.0]
    }

    /// For one of `Wanted::clauses`.
    pub fn with_id(&self, id: i64) -> Option<Handle> {
        self.clauses[..self.stored].binary_search_by_key(&id, |clause| clause.id).ok().map(Handle)
    }

    /// For one of `Wanted::texts`.
    pub fn first_open_copy(&self, group: i64, canonical: &str) -> Option<Handle> {
        let is_it = |clause: &Clause| clause.group == group && clause.is_alive() && clause.canonical == canonical;
        self.copies.get(&hash(canonical))?.iter().copied().find(|copy| is_it(self.get(*copy)))
    }

    pub fn append(&mut self, clause: Clause<'a>) -> Handle {
        let handle = Handle(self.clauses.len());
        self.clauses.push(clause);
        self.note_copy(handle);
        handle
    }

    pub fn support(&mut self, clause: Handle, origin: i64, line: Option<u32>) {
        let supports = &mut self.clauses[clause.0].supports;
        if !supports.iter().any(|support| support.origin == origin && support.is_open) {
            supports.retain(|support| support.origin != origin || !support.is_new);
            supports.reserve_exact(1);
            supports.push(Support { origin, line, is_new: true, is_open: true });
            self.changed = true;
        }
    }

    pub fn close(&mut self, clause: Handle) {
        self.clauses[clause.0].supports.iter_mut().for_each(|support| support.is_open = false);
        self.changed = true;
    }

    pub fn move_supports(&mut self, from: Handle, to: Handle) {
        for support in self.get(from).supports.clone().into_iter().filter(|support| support.is_open) {
            self.support(to, support.origin, support.line);
        }
        self.close(from);
    }

    pub fn write(mut self) -> Result<()> {
        if self.clauses.len() > self.stored {
            let ids = self.writer.reader().last_clause_id()? + 1..;
            self.clauses[self.stored..].iter_mut().zip(ids).for_each(|(clause, id)| clause.id = id);
        }
        self.write_names()?;
        self.write_stored_clauses()?;
        let (writer, revision) = (self.writer, self.revision);
        writer.insert(
            "clauses (id, predicate, born, hash, died, repeats, canonical, text)",
            self.clauses[self.stored..].iter().map(|clause| {
                let died = if clause.is_alive() { ALIVE } else { revision };
                let numbers = [clause.id, clause.group, revision, hash(&clause.canonical), died, clause.repeats.into()];
                let texts = [Some(&*clause.canonical), clause.text.as_deref()];
                numbers.map(integer).into_iter().chain(texts.map(Parameter::Text)).collect()
            }),
        )?;
        let (stored, new) = self.clauses.split_at(self.stored);
        // An earlier step of this revision may have given the same support, and taken it.
        let again =
            "ON CONFLICT (clause, origin, added) DO UPDATE SET removed = excluded.removed, line = excluded.line";
        for (clauses, conflict) in [(stored, again), (new, "")] {
            let mut supports = clauses.iter().flat_map(|clause| {
                clause.supports.iter().filter(|support| support.is_new).map(|support| {
                    let (removed, line) = ((!support.is_open).then_some(revision), support.line.map(i64::from));
                    [Some(clause.id), Some(support.origin), Some(revision), removed, line]
                        .map(Parameter::Integer)
                        .into()
                })
            });
            writer.0.insert("supports (clause, origin, added, removed, line)", conflict, &mut supports)?;
        }
        Ok(())
    }

    fn write_names(&self) -> Result<()> {
        self.writer.insert(
            "predicates (id, memory, name, arity)",
            self.groups.new.iter().map(|(id, group)| {
                let (name, arity) = key_of(group);
                vec![integer(*id), integer(self.memory), Parameter::Text(Some(name)), integer(arity)]
            }),
        )?;
        self.writer.insert(
            "origins (id, memory, source, assumption, loaded)",
            self.origins.new.iter().map(|(id, Origin { source, assumption, loaded })| {
                vec![integer(*id), integer(self.memory), source.parameter(), assumption.parameter(), loaded.parameter()]
            }),
        )
    }

    fn write_stored_clauses(&self) -> Result<()> {
        let update = |sql: &str, value: i64, is_meant: fn(&Clause) -> bool| {
            let ids = Vec::from_iter(self.clauses[..self.stored].iter().filter(|it| is_meant(it)).map(|it| it.id));
            if ids.is_empty() { Ok(()) } else { self.writer.execute(sql, &[&value, &ids]).map(drop) }
        };
        update("UPDATE supports SET removed = ? WHERE clause IN ? AND +removed IS NULL", self.revision, |clause| {
            clause.supports.iter().any(|support| !support.is_new && !support.is_open)
        })?;
        let sql = "UPDATE clauses SET died = ?1 WHERE id IN ?2 AND +died != ?1";
        update(sql, self.revision, |clause| !clause.is_alive() && !clause.supports.is_empty())?;
        update(sql, ALIVE, |clause| clause.is_alive() && clause.supports.iter().all(|support| support.is_new))
    }
}

fn stored_groups(writer: &Writer, memory: i64, groups: &[&Group]) -> Result<Vec<(Group, i64)>> {
    let names = std::collections::BTreeSet::from_iter(groups.iter().map(|group| key_of(group).0));
    let sql = "SELECT name, arity, id FROM predicates WHERE memory = ? AND name IN ?";
    writer.reader().rows(sql, &[&memory, &Vec::from_iter(names)], |row| Ok((super::group_at(row, 0)?, row.get(2)?)))
}

fn stored_origins(writer: &Writer, memory: i64, origins: &[&Origin]) -> Result<Vec<(Origin, i64)>> {
    if origins.is_empty() {
        return Ok(Vec::new());
    }
    let sources = std::collections::BTreeSet::from_iter(origins.iter().filter_map(|origin| origin.source.as_deref()));
    writer.reader().rows(
        "SELECT source, assumption, loaded, id FROM origins WHERE memory = ?1 AND source IN ?2
         UNION ALL SELECT source, assumption, loaded, id FROM origins WHERE memory = ?1 AND source IS NULL AND ?3 = 1",
        &[&memory, &Vec::from_iter(sources), &origins.iter().any(|origin| origin.source.is_none())],
        |row| Ok((Origin { source: row.get(0)?, assumption: row.get(1)?, loaded: row.get(2)? }, row.get(3)?)),
    )
}
