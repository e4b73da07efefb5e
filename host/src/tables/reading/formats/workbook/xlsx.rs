//! The looks of an xlsx workbook.

use std::collections::{HashMap, HashSet};
use std::error::Error;
use std::rc::Rc;

use calamine::Dimensions;

use super::looks::{AllLooks, Looks, Node, each_node};
use super::number_format::Look;

pub fn looks(archive: &[u8], wanted: &[String]) -> AllLooks {
    let is_workbook = |kind: &str| kind.ends_with("/officeDocument");
    let main = relations(archive, "")?.into_values().find(|(kind, _)| is_workbook(kind));
    let main = main.map_or_else(|| "xl/workbook.xml".to_owned(), |(_, path)| path);
    let (parts, mut sheets, mut awaits_calculation) = (relations(archive, &main)?, Vec::new(), false);
    each_node(archive, &main, |node| match node {
        Node::Start(it) if it.is("sheet") => sheets.extend(it.get("name").zip(it.get("id"))),
        Node::Start(it) if it.is("calcPr") => awaits_calculation = it.flag("fullCalcOnLoad"),
        _ => {}
    })?;
    let styles = styles(archive, &beside(&main, "styles.xml"))?;
    let sheets = sheets.into_iter().filter(|(name, _)| wanted.contains(name));
    let sheets = sheets.filter_map(|(name, id)| Some((name, &parts.get(&id)?.1)));
    sheets.map(|(name, path)| Ok((name, sheet(archive, path, &styles, awaits_calculation)?))).collect()
}

fn beside(part: &str, target: &str) -> String {
    let folder = part.rfind('/').map_or("", |end| &part[..=end]);
    target.strip_prefix('/').map_or_else(|| format!("{folder}{target}"), str::to_owned)
}

/// The type and the path of each file that a part refers to, by its id.
fn relations(archive: &[u8], part: &str) -> Result<HashMap<String, (String, String)>, Box<dyn Error>> {
    let mut found = HashMap::new();
    each_node(
        archive,
        &beside(part, &format!("_rels/{}.rels", part.rsplit('/').next().unwrap_or_default())),
        |node| {
            if let Node::Start(it) = node {
                found
                    .extend(it.get("Id").zip(it.get("Type").zip(it.get("Target").map(|target| beside(part, &target)))));
            }
        },
    )?;
    Ok(found)
}

fn styles(archive: &[u8], path: &str) -> Result<Vec<Rc<Look>>, Box<dyn Error>> {
    let (mut codes, mut styles, mut is_of_cells) = (HashMap::new(), Vec::new(), false);
    each_node(archive, path, |node| match node {
        Node::Start(it) if it.is("numFmt") => codes.extend(it.number("numFmtId").zip(it.get("formatCode"))),
        Node::Start(it) if it.is("cellXfs") => is_of_cells = true,
        Node::End("cellXfs") => is_of_cells = false,
        Node::Start(it) if it.is("xf") && is_of_cells => {
            let number = it.number("numFmtId").unwrap_or_default();
            styles.push(Rc::new(codes.get(&number).map_or_else(|| Look::built_in(number), |code| Look::of(code))));
        }
        _ => {}
    })?;
    Ok(styles)
}

fn sheet(archive: &[u8], path: &str, styles: &[Rc<Look>], awaits_calculation: bool) -> Result<Looks, Box<dyn Error>> {
    let (mut looks, mut calculated) = (Looks::default(), HashSet::new());
    let (mut next, mut place, mut style, mut has_formula, mut is_in_value) = ((0, 0), (0, 0), None, false, false);
    each_node(archive, path, |node| match node {
        Node::Start(it) if it.is("c") => {
            place = it.get("r").and_then(|name| place_of(&name)).unwrap_or(next);
            let is_number = it.get("t").is_none_or(|kind| kind == "n");
            style = styles.get(it.number("s").unwrap_or_default() as usize).filter(|_| is_number);
            (next, has_formula) = ((place.0, place.1 + 1), false);
        }
        Node::Start(it) if it.is("v") => is_in_value = true,
        Node::End("v") => is_in_value = false,
        Node::Text(value) if is_in_value => {
            style.into_iter().for_each(|look| looks.note(place, look));
            if has_formula && awaits_calculation {
                if value == "0" { &mut looks.uncalculated } else { &mut calculated }.insert(place.1);
            }
        }
        Node::Start(it) if it.is("f") => has_formula = true,
        Node::Start(it) if it.is("row") => {
            next = (it.number("r").map_or(next.0, |line| line.saturating_sub(1)), 0);
            looks.hidden_rows.extend(it.flag("hidden").then_some(next.0));
        }
        Node::End("row") => next.0 = next.0.saturating_add(1),
        Node::Start(it) if it.is("mergeCell") => {
            let area = it.get("ref").unwrap_or_default();
            let corners = area.split_once(':').and_then(|(start, end)| place_of(start).zip(place_of(end)));
            looks.merged.extend(corners.map(|(start, end)| Dimensions { start, end }));
        }
        _ => {}
    })?;
    looks.uncalculated.retain(|column| !calculated.contains(column));
    Ok(looks)
}

/// `B3` is row 2 and column 1.
pub fn place_of(name: &str) -> Option<(u32, u32)> {
    let (letters, digits) =
        name.split_at(name.find(|it: char| !it.is_ascii_alphabetic()).filter(|end| (1..=3).contains(end))?);
    let column = letters.bytes().fold(0, |column, letter| column * 26 + u32::from(letter & 31));
    Some((digits.parse::<u32>().ok()?.checked_sub(1)?, column - 1))
}
