//! For a proof: the rows from which each row was first derived. Those all came before it, so no proof goes in a circle.

use std::collections::HashMap;

use super::allowance::{Flow, Held};
use super::engine::Engine;
use super::keys::ABSENT;
use super::operations::Demand;
use crate::guest::plan::Term;

/// A row of a relation.
type Place = (usize, u32);

#[derive(Default)]
pub struct Causes {
    /// For each row of a relation: where its causes start. That also tells which of two rows came first.
    starts: HashMap<usize, Vec<usize>>,
    /// The causes of each row end with `None`.
    places: Vec<Option<(u32, u32)>>,
    held: Option<Held>,
}

impl Causes {
    pub fn note<'a>(
        &mut self,
        target: usize,
        parents: &[usize],
        rows: impl Iterator<Item = &'a [i64]>,
        held: impl FnOnce() -> Held,
    ) -> Flow {
        let starts = self.starts.entry(target).or_default();
        for row in rows {
            starts.push(self.places.len());
            self.places.extend(
                parents.iter().zip(row).map(|(relation, row)| Some((*relation as u32, *row as u32))).chain([None]),
            );
        }
        self.held.get_or_insert_with(held).grow_to(20 * self.places.len())
    }

    fn start(&self, (relation, row): Place) -> usize {
        self.starts[&relation][row as usize]
    }

    fn of(&self, place: Place) -> impl Iterator<Item = Place> {
        self.places[self.start(place)..].iter().map_while(|cause| cause.map(|(relation, row)| (relation as usize, row)))
    }
}

impl Engine {
    /// Each relation of answers, with its predicate.
    fn answer_relations(&self) -> impl Iterator<Item = (usize, usize)> {
        self.instances
            .iter()
            .flat_map(|instance| instance.rewritten.answers.iter().map(|(call, relation)| (*relation, call.0)))
    }

    fn first_derived(&self, predicate: usize, answer: &[i64]) -> Option<Place> {
        let own = self.answer_relations().filter(|(_, owner)| *owner == predicate);
        let found =
            own.filter_map(|(relation, _)| Some((relation, self.relations[relation].set()?.find(answer, 1)[0])));
        found
            .filter(|(_, row)| *row != ABSENT)
            .min_by_key(|place| self.causes.as_ref().map(|causes| causes.start(*place)))
    }

    /// The answers of its own group that this one rests on, each after its predicate. `None` if it is no answer.
    pub fn why(&mut self, predicate: usize, answer: &[i64]) -> Flow<Option<Vec<Vec<i64>>>> {
        if self.first_derived(predicate, answer).is_none() {
            let arguments = Vec::from_iter(answer.iter().copied().map(Term::Word));
            let call = self.instance_for(predicate, &vec![true; answer.len()], &arguments, 1.0)?;
            self.answer(&Demand { instance: call.instance, nodes: Vec::new(), keys: call.keys })?;
        }
        let Some((place, causes)) = self.first_derived(predicate, answer).zip(self.causes.as_ref()) else {
            return Ok(None);
        };
        let (mut waiting, mut found) = (Vec::from_iter(causes.of(place)), Vec::new());
        while let Some(place) = waiting.pop() {
            match self.answer_relations().find(|(relation, _)| *relation == place.0).zip(self.relations[place.0].set())
            {
                Some(((_, owner), rows)) => found.push([&[owner as i64], rows.row(place.1 as usize)].concat()),
                None => waiting.extend(causes.of(place)),
            }
        }
        Ok(Some(found))
    }
}
