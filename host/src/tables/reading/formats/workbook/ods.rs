//! The looks of an OpenDocument workbook. Its number styles are put as the codes of an xlsx file.

use std::collections::HashMap;
use std::rc::Rc;

use calamine::Dimensions;

use super::looks::{AllLooks, Element, Looks, Node, each_node};
use super::number_format::Look;

/// A sheet may repeat an empty row or cell up to its very end.
const MOST_ROWS: u32 = 1 << 20;
const MOST_COLUMNS: u32 = 1 << 10;

#[derive(Default)]
struct Styles {
    /// By the name of each number style, and the number style of each cell style.
    codes: HashMap<String, String>,
    of_cells: HashMap<String, String>,
    open: Option<String>,
    is_in_text: bool,
}

impl Styles {
    fn read(&mut self, node: &Node) {
        let code = self.open.as_ref().and_then(|name| self.codes.get_mut(name));
        match (node, code) {
            (Node::Start(it), _) if it.is("style") => {
                self.of_cells.extend(it.get("name").zip(it.get("data-style-name")))
            }
            (Node::Start(it), _) if ["number-style", "currency-style", "time-style"].iter().any(|name| it.is(name)) => {
                self.open = it.get("name");
                self.codes.extend(
                    self.open.clone().map(|name| (name, if it.is("time-style") { "h" } else { "" }.to_owned())),
                );
            }
            (Node::End("number-style" | "currency-style" | "time-style"), _) => self.open = None,
            (Node::Start(it), Some(code)) if it.is("number") => *code += &digits(it),
            (Node::Start(it), Some(_)) => self.is_in_text = it.is("text") || it.is("currency-symbol"),
            (Node::Text(text), Some(code)) if self.is_in_text => *code += &format!("\"{}\"", text.replace('"', "")),
            (Node::End(_), _) => self.is_in_text = false,
            _ => {}
        }
    }

    fn look(&self, cell_style: &str) -> Look {
        let code = self.of_cells.get(cell_style).and_then(|name| self.codes.get(name));
        code.map(|code| Look::of(code)).unwrap_or_default()
    }
}

fn digits(number: &Element) -> String {
    match (number.number("decimal-places"), number.number("min-integer-digits").unwrap_or(1)) {
        (None, _) => "General".to_owned(),
        (Some(0), digits) if !number.flag("grouping") => "0".repeat(digits.min(40) as usize),
        _ => "#0.00".to_owned(),
    }
}

pub fn looks(archive: &[u8], wanted: &[String]) -> AllLooks {
    let (mut styles, mut all, mut known) = (Styles::default(), HashMap::new(), HashMap::new());
    each_node(archive, "styles.xml", |node| styles.read(&node))?;
    let (mut name, mut looks, mut column_styles) = (String::new(), Looks::default(), Vec::new());
    let (mut row, mut rows, mut column) = (0u32, 1, 0u32);
    each_node(archive, "content.xml", |node| match &node {
        Node::Start(it) if it.is("table") => {
            (name, row, column_styles) = (it.get("name").unwrap_or_default(), 0, Vec::new())
        }
        Node::End("table") => {
            all.extend(Some((name.clone(), std::mem::take(&mut looks))).filter(|_| wanted.contains(&name)))
        }
        Node::Start(it) if it.is("table-column") => {
            let count = it.number("number-columns-repeated").unwrap_or(1) as usize;
            column_styles
                .resize((column_styles.len() + count).min(MOST_COLUMNS as usize), it.get("default-cell-style-name"));
        }
        Node::Start(it) if it.is("table-row") => {
            (rows, column) = (it.number("number-rows-repeated").unwrap_or(1), 0);
            if it.get("visibility").is_some_and(|visibility| visibility != "visible") {
                looks.hidden_rows.extend(row..row.saturating_add(rows).min(MOST_ROWS));
            }
        }
        Node::End("table-row") => row = row.saturating_add(rows),
        Node::Start(it) if it.is("table-cell") || it.is("covered-table-cell") => {
            let next = column.saturating_add(it.number("number-columns-repeated").unwrap_or(1));
            let [more_rows, more_columns] = ["number-rows-spanned", "number-columns-spanned"]
                .map(|name| it.number(name).unwrap_or(1).saturating_sub(1));
            let end = (row.saturating_add(more_rows), column.saturating_add(more_columns));
            looks.merged.extend((end != (row, column)).then_some(Dimensions { start: (row, column), end }));
            for column in
                (column..next.min(MOST_COLUMNS)).filter(|_| it.get("value").or_else(|| it.get("date-value")).is_some())
            {
                let style = it.get("style-name").or_else(|| column_styles.get(column as usize).cloned().flatten());
                let look = known.entry((style, it.get("currency"))).or_insert_with_key(
                    |(style, currency): &(Option<String>, _)| {
                        let mut look = styles.look(style.as_deref().unwrap_or_default());
                        look.unit = look.unit.take().or_else(|| currency.clone());
                        Rc::new(look)
                    },
                );
                looks.note((row, column), look);
            }
            column = next;
        }
        _ => styles.read(&node),
    })?;
    Ok(all)
}
