//! Names for predicates and columns, which a goal can write without quotes.

use std::path::Path;

use super::grid::Grid;
use crate::model::{Error, Result};

const UNNAMED_SHEETS: [&str; 6] = ["sheet", "tabelle", "feuil", "hoja", "blad", "foglio"];

/// `Staff ID` and `staffID` both give `staff_id`.
pub fn snake_case(text: &str) -> String {
    let characters = Vec::from_iter(text.chars().filter(|character| !matches!(character, '\'' | '’')));
    let mut spaced = String::new();
    for (index, &character) in characters.iter().enumerate() {
        let is = |offset: isize, test: fn(char) -> bool| {
            index.checked_add_signed(offset).and_then(|near| characters.get(near)).is_some_and(|near| test(*near))
        };
        // In `XMLFile` a word starts, but not in `IDs`.
        let ends_capitals = is(-1, char::is_uppercase) && is(1, char::is_lowercase) && is(2, char::is_lowercase);
        if character.is_uppercase() && (is(-1, char::is_lowercase) || ends_capitals) {
            spaced.push(' ');
        }
        spaced.push(character);
    }
    words(&spaced).join("_")
}

/// An accent that is a character of its own stays with its letter.
fn words(text: &str) -> Vec<String> {
    let is_gap = |character: char| !character.is_alphanumeric() && !('\u{300}'..='\u{36f}').contains(&character);
    text.to_lowercase().split(is_gap).filter(|word| !word.is_empty()).map(str::to_owned).collect()
}

/// No two are the same, and one with no heading is named by its position. `Margin` and `Margin %` are numbered
/// in the order of their texts, so that another file's order cannot exchange them.
pub fn column_names(headings: &[String]) -> Vec<String> {
    let plain = Vec::from_iter(headings.iter().map(|heading| snake_case(heading)));
    let mut positions = Vec::from_iter(0..headings.len());
    positions.sort_by_key(|position| headings[*position].trim().to_lowercase());
    let mut names = vec![String::new(); headings.len()];
    for position in positions {
        let own = &plain[position];
        let stem = if own.is_empty() { format!("column{}", position + 1) } else { own.clone() };
        let numbered = (2..).map(|number| format!("{stem}_{number}"));
        let is_free = |name: &String| !names.contains(name) && (name == own || !plain.contains(name));
        names[position] = [stem.clone()].into_iter().chain(numbered).find(is_free).expect("there is no last number");
    }
    names
}

/// `Staff List 2026` gives `staff_list_2026`.
fn predicate_name(text: &str) -> String {
    let words = words(text);
    match words.first() {
        Some(first) if first.starts_with(char::is_alphabetic) => words.join("_"),
        _ => ["table".to_owned()].into_iter().chain(words).collect::<Vec<_>>().join("_"),
    }
}

fn name_from_file(path: &Path) -> String {
    let is_gzipped = path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("gz"));
    let plain = if is_gzipped { path.with_extension("") } else { path.to_owned() };
    predicate_name(&plain.file_stem().unwrap_or_default().to_string_lossy())
}

/// Takes `staff` and `staff/3` alike. The arity is checked once `columns` is known.
pub fn given_name(predicate: &str, columns: Option<usize>) -> Result<String> {
    let (name, arity) = predicate.trim().split_once('/').unwrap_or((predicate.trim(), ""));
    let is_plain = name.starts_with(|first: char| first.is_alphabetic() && !first.is_uppercase())
        && name.chars().all(|character| character.is_alphanumeric() || character == '_');
    match columns.filter(|columns| !arity.is_empty() && arity != columns.to_string()) {
        Some(columns) => {
            Err(Error::invalid(format!("The arity in `predicate` must be the number of columns, {columns}.")))
        }
        None if is_plain => Ok(name.to_owned()),
        None => {
            Err(Error::invalid("`predicate` must be a name that starts with a lower-case letter, such as `staff`."))
        }
    }
}

/// `is_picked` says that its name was asked for. A sheet that kept the name it was made with says nothing by it.
pub fn name_of_table(path: &Path, grid: &Grid, is_picked: bool, is_alone: bool) -> String {
    let is_unnamed = |part: &str| UNNAMED_SHEETS.contains(&part.to_lowercase().trim_end_matches(['1', ' ']));
    match grid.part.as_deref() {
        Some(part) if is_picked || !is_alone || grid.is_one_of_several && !is_unnamed(part) => predicate_name(part),
        _ => name_from_file(path),
    }
}
