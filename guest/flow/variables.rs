//! A small set of variables, in order.

use super::Variable;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Variables(Vec<Variable>);

impl Variables {
    pub fn iter(&self) -> impl Iterator<Item = Variable> {
        self.0.iter().copied()
    }

    pub fn contains(&self, variable: Variable) -> bool {
        self.0.contains(&variable)
    }

    pub fn insert(&mut self, variable: Variable) {
        if let Err(place) = self.0.binary_search(&variable) {
            self.0.insert(place, variable);
        }
    }

    /// Says whether it was there.
    pub fn remove(&mut self, variable: Variable) -> bool {
        self.0.binary_search(&variable).map(|place| self.0.remove(place)).is_ok()
    }

    pub fn without(&self, others: &Self) -> Self {
        Self(self.iter().filter(|&variable| !others.contains(variable)).collect())
    }
}

impl FromIterator<Variable> for Variables {
    fn from_iter<I: IntoIterator<Item = Variable>>(variables: I) -> Self {
        let mut all = Vec::from_iter(variables);
        all.sort_unstable();
        all.dedup();
        Self(all)
    }
}
