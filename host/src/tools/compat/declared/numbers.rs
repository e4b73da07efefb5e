//! A number that came another way than the rules have it: 150 as "150" or 150.0, or the reverse.

use serde_json::{Number, Value};

use crate::model::Term;

/// Each try runs the goal again.
const MOST_TRIES: usize = 8;

/// The arguments with all their numerals as plain numbers, and then with one at a time in each other spelling.
pub fn respellings(arguments: &[Term]) -> Vec<Vec<Term>> {
    let mut tries = vec![Vec::from_iter(arguments.iter().map(as_plain_numbers))];
    for (position, argument) in arguments.iter().enumerate() {
        for spelling in spellings(argument) {
            let mut changed = arguments.to_vec();
            changed[position] = spelling;
            tries.extend(Some(changed).filter(|changed| !tries.contains(changed)));
        }
    }
    tries.into_iter().filter(|changed| changed != arguments).take(MOST_TRIES).collect()
}

/// Whether an argument spells a number as text, or a whole one with a fraction.
pub fn has_disguised_number(arguments: &[Term]) -> bool {
    arguments.iter().any(|argument| as_plain_numbers(argument) != *argument)
}

/// Whether an argument is what a reply makes of an integer that is too large for JSON.
pub fn has_big_integer(arguments: &[Term]) -> bool {
    arguments.iter().any(|argument| match argument {
        Term::Atom(text) => Term::big_integer(text).is_some(),
        Term::List(items) => has_big_integer(items),
        _ => false,
    })
}

fn as_plain_numbers(term: &Term) -> Term {
    match term {
        Term::Atom(text) => Term::big_integer(text)
            .or_else(|| text.parse().ok().map(|number| as_plain_numbers(&Term::Number(number))))
            .unwrap_or_else(|| term.clone()),
        Term::Number(number) => Term::Number(crate::tools::arguments::whole(number).unwrap_or_else(|| number.clone())),
        Term::List(items) => Term::List(items.iter().map(as_plain_numbers).collect()),
        _ => term.clone(),
    }
}

fn spellings(term: &Term) -> Vec<Term> {
    let plain = as_plain_numbers(term);
    let Term::Number(number) = &plain else {
        return vec![plain];
    };
    let float = number.as_f64().and_then(Number::from_f64).map(Term::Number);
    [Some(plain.clone()), float, Some(Term::Atom(number.to_string()))].into_iter().flatten().collect()
}

/// Such as `cost = 150`, for each argument that differs.
pub fn differences(names: &[&str], given: &[Term], changed: &[Term]) -> String {
    let differing = names.iter().zip(given.iter().zip(changed)).filter(|(_, (given, changed))| given != changed);
    let shown = |term: &Term| match term {
        Term::Integer { integer } => integer.clone(),
        other => serde_json::to_value(other).unwrap_or(Value::Null).to_string(),
    };
    Vec::from_iter(differing.map(|(name, (_, changed))| format!("{name} = {:.100}", shown(changed)))).join(", ")
}
