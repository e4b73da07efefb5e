//! What a workbook shows besides its values, and workbooks of several tables.

use std::io::{Cursor, Write};

use rust_xlsxwriter::{Format, Formula, Workbook, Worksheet};
use serde_json::json;

use super::{archive, arguments, facts, read_alone};
use crate::support::{Project, assert_has};

fn sheet_with(fill: impl FnOnce(&mut Worksheet)) -> Vec<u8> {
    let mut workbook = Workbook::new();
    fill(workbook.add_worksheet());
    workbook.save_to_buffer().unwrap()
}

/// A column `x` of numbers, each in its format.
fn column_of(cells: &[(f64, &str)]) -> Vec<u8> {
    sheet_with(|sheet| {
        sheet.write(0, 0, "x").unwrap();
        for (row, (number, format)) in (1..).zip(cells) {
            sheet.write_with_format(row, 0, *number, &Format::new().set_num_format(*format)).unwrap();
        }
    })
}

#[test]
fn a_format_that_carries_meaning_is_kept() {
    let project = Project::new();
    let mut server = project.serve();
    for (cells, expected) in [
        (&[(2134.0, "00000"), (10001.0, "00000")][..], "t('02134') t('10001')"),
        (&[(21340.0, "00000"), (10001.0, "00000")], "t('21340') t('10001')"),
        (&[(1.0, "[$$-409]#,##0"), (2.0, "[$$-1009]#,##0")], "t('$1') t('CA$2')"),
        (&[(12345678.0, "000\\-00\\-0000"), (7.0, "\"INV-\"0000")], "t('012-34-5678') t('INV-0007')"),
        (&[(0.1, "\"£\"#,##0.00"), (-3.0, "[$£-809]#,##0.00;[Red]\\-0")], "t(0.1) t(-3)"),
        (&[(100.0, "[$€-407]#,##0"), (100.0, "\\$#,##0"), (5.0, "#,##0 [$CHF]")], "t('€100') t('$100') t('5 CHF')"),
        (&[(2.0, "0.0 \"kg\""), (3.0, "0.0 \"kg\"")], "t(2) t(3)"),
        (&[(2.0, "0.0 \"kg\""), (3.0, "0.0 \"lb\"")], "t('2 kg') t('3 lb')"),
        (&[(100.0 * 1.1, "0.00"), (100.1 - 100.0, "General"), (0.1 + 0.2 - 0.3, "0.00")], "t(110) t(0.1) t(0)"),
        (&[(109.996, "0.00"), (0.125, "0%"), (1e-12, "General")], "t(109.996) t(0.125) t(1.0e-12)"),
        (
            &[(0.0, "h:mm"), (1.0, "h:mm"), (61.25 / 86_400.0, "mm:ss.00")],
            "t('00:00:00') t('24:00:00') t('00:01:01.250')",
        ),
        (&[(46023.5 + 0.25 / 86_400.0, "yyyy-mm-dd hh:mm:ss.000")], "t('2026-01-01 12:00:00.250')"),
    ] {
        let found = read_alone(&project, &mut server, "a.xlsx", column_of(cells), json!({"header": true})).0;
        assert_eq!(found.replace("0.000000000001", "1.0e-12"), expected);
    }
}

#[test]
fn formulas_with_no_value_are_refused_unless_they_are_only_totals() {
    let project = Project::new();
    let mut server = project.serve();
    let with = |formulas: &'static [(u32, u16, &str)]| {
        sheet_with(|sheet| {
            sheet
                .write_row(0, 0, ["qty", "n"])
                .unwrap()
                .write_row(1, 0, [2, 5])
                .unwrap()
                .write_row(2, 0, [3, 4])
                .unwrap();
            formulas
                .iter()
                .for_each(|(row, column, text)| _ = sheet.write(*row, *column, Formula::new(*text)).unwrap());
        })
    };
    project.write("a.xlsx", with(&[(1, 1, "A2*2"), (2, 1, "A3*2")]));
    assert_has(server.refused("load", arguments("a.xlsx", json!({}))).message, &["a.xlsx:2", "formula", "n:any"]);
    let (found, reply) = read_alone(&project, &mut server, "a.xlsx", with(&[(3, 1, "SUM(B2:B3)")]), json!({}));
    assert_eq!(found, "t(2,5) t(3,4)");
    assert_has(&reply["warnings"], &["line 4 is a total"]);
}

#[test]
fn merged_cells_over_years_are_a_header_and_hidden_rows_are_named() {
    let book = sheet_with(|sheet| {
        let plain = Format::new();
        sheet.merge_range(0, 0, 0, 4, "Budget", &plain).unwrap().merge_range(1, 0, 2, 0, "Region", &plain).unwrap();
        sheet.merge_range(1, 1, 1, 2, "Plan", &plain).unwrap().merge_range(1, 3, 1, 4, "Actual", &plain).unwrap();
        sheet.write_row(2, 1, [2025, 2026, 2025, 2026]).unwrap().write_column(3, 0, ["north", "south"]).unwrap();
        sheet.write_row_matrix(3, 1, [[1, 2, 3, 4], [5, 6, 7, 9]]).unwrap().set_row_hidden(4).unwrap();
    });
    let project = Project::new();
    project.write("a.xlsx", book);
    let mut server = project.serve();
    assert_has(&server.call("load", arguments("a.xlsx", json!({})))["warnings"], &["line 5 is hidden"]);
    assert_eq!(server.values("t{region: _R, actual_2025: _N}, X = _R-_N"), ["north-3", "south-7"]);
}

fn book_of(sheets: &[(&str, &[&[&str]])]) -> Vec<u8> {
    let mut workbook = Workbook::new();
    for (name, rows) in sheets {
        let sheet = workbook.add_worksheet().set_name(*name).unwrap().set_hidden(*name == "Old");
        (0..).zip(*rows).for_each(|(row, cells)| _ = sheet.write_row(row, 0, cells.iter().copied()).unwrap());
    }
    workbook.save_to_buffer().unwrap()
}

#[test]
fn a_workbook_loads_whole_and_a_reload_follows_its_sheets() {
    let project = Project::new();
    let mut server = project.serve();
    let (claims, caps): (&[&[&str]], &[&[&str]]) = (&[&["id", "n"], &["7", "1"]], &[&["kind"], &["taxi"]]);
    project.write(
        "b.xlsx",
        book_of(&[("Read me", &[&["Kept by finance."]]), ("Claim", claims), ("Cap", caps), ("Old", claims)]),
    );
    let reply = server.call("load", json!({"path": "b.xlsx", "columns": "id:text"}));
    assert_has(&reply["warnings"], &["hidden sheets are not loaded: Old", "notes are not loaded: Read me"]);
    assert_eq!(server.values("claim{id: X} ; cap(X)"), ["'7'", "taxi"]);
    assert_has(server.refused("load", json!({"path": "b.xlsx", "columns": "di:text"})).message, &["column di"]);
    server.call("load", json!({"path": "b.xlsx", "table": "Old"}));

    project.write("b.xlsx", book_of(&[("Claim", claims), ("Rate", caps), ("Old", claims)]));
    server.call("load", json!({"path": "b.xlsx"}));
    assert_eq!(server.values("claim{id: X} ; rate(X) ; old{id: X}"), ["'7'", "taxi", "7"]);
    assert_eq!(server.values("aggregate_all(count, catch(cap(_), _, fail), X)"), ["0"]);
}

#[test]
fn sheets_go_into_one_predicate_with_their_names_and_a_doubt_names_its_sheet() {
    let project = Project::new();
    let mut server = project.serve();
    project.write("b.xlsx", book_of(&[("Jan", &[&["id", "n"], &["a", "1"]]), ("Feb", &[&["n", "id"], &["2", "b"]])]));
    server.call("load", arguments("b.xlsx", json!({"file_column": "sheet"})));
    assert_eq!(facts(&mut server), "t(a,1,'b.xlsx#Jan') t(b,2,'b.xlsx#Feb')");

    project.write("c.xlsx", book_of(&[("Edge", &[&["a", "b"], &["b", "c"]]), ("Node", &[&["id"], &["a"]])]));
    assert_has(server.refused("load", json!({"path": "c.xlsx"})).message, &["c.xlsx#Edge:1", "`table` as \"Edge\""]);
    server.call("load", json!({"path": "c.xlsx", "table": "Edge", "header": false}));
    server.call("load", json!({"path": "c.xlsx", "table": "*"}));
    assert_eq!(server.values("edge(X, _) ; node(X)"), ["a", "b", "a"]);
}

#[test]
fn an_open_document_sheet_keeps_its_formats_merged_cells_and_hidden_rows() {
    let text = |text: &str, more: &str| {
        format!(r#"<table:table-cell office:value-type="string" {more}><text:p>{text}</text:p></table:table-cell>"#)
    };
    let number = |more: &str| format!(r#"<table:table-cell office:value-type="float" office:value="21" {more}/>"#);
    let (zip, time) = (
        number(r#"table:style-name="zip""#),
        r#"<table:table-cell office:value-type="time" office:time-value="PT09H05M00.5S"/>"#,
    );
    let content = format!(
        r#"<office:document-content><number:number-style style:name="N"><number:number number:decimal-places="0" number:min-integer-digits="4"/></number:number-style>
        <style:style style:name="zip" style:data-style-name="N"/><table:table table:name="A"><table:table-row>{}</table:table-row>
        <table:table-row>{}{zip}{}{time}</table:table-row>
        <table:table-row table:visibility="filter"><table:covered-table-cell/>{zip}{}{time}</table:table-row></table:table></office:document-content>"#,
        ["region", "zip", "fee", "at"].map(|name| text(name, "")).concat(),
        text("north", r#"table:number-rows-spanned="2""#),
        number(r#"office:currency="EUR""#),
        number(r#"office:currency="USD""#),
    );
    let file = archive(&[
        ("mimetype", b"application/vnd.oasis.opendocument.spreadsheet"),
        ("META-INF/manifest.xml", b"<manifest:manifest/>"),
        ("content.xml", content.as_bytes()),
    ]);
    let project = Project::new();
    let (found, reply) = read_alone(&project, &mut project.serve(), "a.ods", file, json!({}));
    assert_eq!(found, "t(north,'0021','21 EUR','09:05:00.500') t(north,'0021','21 USD','09:05:00.500')");
    assert_has(&reply["warnings"], &["line 3 is hidden", "different currencies"]);
}

#[test]
fn an_xls_sheet_keeps_its_formats_and_hidden_rows() {
    let words = |words: &[u16]| Vec::from_iter(words.iter().flat_map(|word| word.to_le_bytes()));
    let record = |kind: u16, data: Vec<u8>| [words(&[kind, data.len() as u16]), data].concat();
    let start = |part| record(0x809, words(&[0x600, part, 0, 0, 0, 0, 0, 0]));
    let globals = |sheet: u16| {
        let format = record(0x41e, [words(&[164, 5]), b"\x0000000".to_vec()].concat());
        let style = record(0xe0, words(&[0, 164, 0, 0, 0, 0, 0, 0, 0, 0]));
        [
            start(5),
            format,
            style,
            record(0x85, [words(&[sheet, 0, 0]), b"\x01\0A".to_vec()].concat()),
            record(0x0a, vec![]),
        ]
        .concat()
    };
    let number = record(0x203, [words(&[0, 0, 0]), 2134f64.to_le_bytes().to_vec()].concat());
    let sheet = [start(0x10), record(0x208, words(&[0, 0, 1, 255, 0, 0, 0x120, 15])), number, record(0x0a, vec![])];
    let mut file = cfb::CompoundFile::create_with_version(cfb::Version::V3, Cursor::new(Vec::new())).unwrap();
    file.create_stream("Workbook")
        .unwrap()
        .write_all(&[globals(globals(0).len() as u16), sheet.concat()].concat())
        .unwrap();
    let project = Project::new();
    let (found, reply) =
        read_alone(&project, &mut project.serve(), "a.xls", file.into_inner().into_inner(), json!({"header": false}));
    assert_eq!(found, "t('02134')");
    assert_has(&reply["warnings"], &["line 1 is hidden"]);
}
