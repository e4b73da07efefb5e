//! A number that came another way than the rules have it: 150 as "150" or 150.0, or the reverse.

use serde_json::{Number, Value};

use crate::model::{ErrorKind, Result, Term, Truth, WarningCode};
use crate::tools::arguments::{has_lost_digits, whole};
use crate::workspace::Answers;

/// Each try runs the goal again.
const MOST_TRIES: usize = 8;

/// Another spelling's answers stand in only where the rules show that they need it. Otherwise "10001" may be
/// meant as text, so a `false` stays, with a note.
pub fn in_any_spelling(names: &[&str], given: &[Term], ask: impl Fn(&[Term]) -> Result<Answers>) -> Result<Answers> {
    let mut first = ask(given);
    if let Ok(found) = &mut first
        && given.iter().any(|term| matches!(term, Term::Number(number) if has_lost_digits(number)))
    {
        found.warnings.push(
            WarningCode::Advice
                .saying("A very large number was taken as a float. Send an integer as a string of digits."),
        );
    }
    let is_false = |found: &Result<Answers>| found.as_ref().is_ok_and(|found| found.status == Truth::False);
    let is_needed = shows_slip(&first) || is_false(&first) && has_big_integer(given);
    let is_worth_trying = is_needed || is_false(&first) && has_disguised_number(given);
    if !is_worth_trying {
        return first;
    }
    for changed in respellings(given) {
        let other = ask(&changed);
        let is_no_better = shows_slip(&other) || is_false(&first) && is_false(&other);
        let Some(mut found) = other.ok().filter(|_| !is_no_better) else { continue };
        let differences = differences(names, given, &changed);
        if is_needed {
            found.warnings.push(
                WarningCode::Advice
                    .saying(format!("This is the result for {differences}, which is the form that the rules need.")),
            );
            return Ok(found);
        }
        let note = format!("With {differences} it would be true. The rules tell text, integers and floats apart.");
        first.iter_mut().for_each(|none| none.warnings.push(WarningCode::Advice.saying(note.clone())));
        break;
    }
    first
}

/// A value nearly matched a fact, perhaps under a negation, or arithmetic met text.
fn shows_slip(outcome: &Result<Answers>) -> bool {
    let hints = match outcome {
        Ok(found) => &found.hints,
        Err(error) if error.kind == ErrorKind::Exception => error.hints(),
        Err(_) => &[],
    };
    hints.iter().any(|hint| ["near_miss", "text_in_arithmetic"].contains(&&*hint.code))
}

/// The arguments with all their numerals as plain numbers, and then with one at a time in each other spelling.
fn respellings(arguments: &[Term]) -> Vec<Vec<Term>> {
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
fn has_disguised_number(arguments: &[Term]) -> bool {
    arguments.iter().any(|argument| as_plain_numbers(argument) != *argument)
}

/// Whether an argument is what a reply makes of an integer that is too large for JSON.
fn has_big_integer(arguments: &[Term]) -> bool {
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
        Term::Number(number) => Term::Number(whole(number).unwrap_or_else(|| number.clone())),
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
fn differences(names: &[&str], given: &[Term], changed: &[Term]) -> String {
    let differing = names.iter().zip(given.iter().zip(changed)).filter(|(_, (given, changed))| given != changed);
    let shown = |term: &Term| match term {
        Term::Integer { integer: digits } | Term::Decimal { decimal: digits } => digits.clone(),
        other => serde_json::to_value(other).unwrap_or(Value::Null).to_string(),
    };
    Vec::from_iter(differing.map(|(name, (_, changed))| format!("{name} = {:.100}", shown(changed)))).join(", ")
}
