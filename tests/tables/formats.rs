//! Workbooks, databases, Parquet, keys of JSON, and archives.

use std::io::Write;
use std::sync::Arc;

use flate2::Compression;
use flate2::write::GzEncoder;
use parquet::data_type::{ByteArrayType, Int32Type, Int64Type, Int96, Int96Type};
use parquet::file::writer::SerializedFileWriter;
use rusqlite::Connection;
use rust_xlsxwriter::{ExcelDateTime, Format, Formula, Workbook};
use serde_json::json;

use super::{archive, arguments, facts, load_as_t, read_alone};
use crate::support::{Project, assert_has};

fn workbook(rate: f64) -> Vec<u8> {
    let mut workbook = Workbook::new();
    let sheet = workbook.add_worksheet().set_name("Staff List").unwrap();
    let day = (ExcelDateTime::from_ymd(2026, 1, 31).unwrap(), Format::new().set_num_format("dd/mm/yyyy"));
    sheet.write(0, 1, "Our staff").unwrap().write_row(2, 1, ["ID", "Pay", "Since", "Active"]).unwrap();
    for (row, id, pay) in [(3, "01", 0.1 + 0.2), (4, "02", 5.0)] {
        sheet.write(row, 1, id).unwrap().write(row, 2, pay).unwrap().write(row, 4, row == 3).unwrap();
        sheet.write_with_format(row, 3, &day.0, &day.1).unwrap();
    }
    sheet.write(5, 1, "Total").unwrap().write(5, 2, Formula::new("SUM(C4:C5)").set_result("5.3")).unwrap();
    workbook.add_worksheet().set_name("Rates").unwrap().write(0, 0, "rate").unwrap().write(1, 0, rate).unwrap();
    workbook.add_worksheet();
    workbook.save_to_buffer().unwrap()
}

fn gzipped(content: &[u8]) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::default());
    encoder.write_all(content).unwrap();
    encoder.finish().unwrap()
}

#[test]
fn each_sheet_is_a_source_of_its_own() {
    let project = Project::new();
    project.write("book.xlsx", workbook(20.0));
    let mut server = project.serve();
    assert_has(server.refused("load", json!({"path": "book.xlsx", "table": "Pay"})).message, &["Staff List, Rates"]);
    server.call("load", json!({"path": "book.xlsx", "table": "staff list", "columns": "pay:decimal"}));
    server.call("load", json!({"path": "book.xlsx", "table": "Rates", "predicate": "vat"}));
    let staff = ["staff_list('01',0.3,'2026-01-31',true)", "staff_list('02',5,'2026-01-31',false)"];
    assert_eq!(server.values("X = staff_list(_, _, _, _), X"), staff);
    let proof = server.call("explain", json!({"goal": "staff_list{id: '02'}"}));
    assert_has(&proof["explanation"], &["book.xlsx#Staff List:5"]);

    project.write("book.xlsx", workbook(21.0));
    let reply = server.call("load", json!({"path": "book.xlsx"}));
    assert_eq!([&reply["added"], &reply["removed"], &reply["already"]], [1, 1, 2]);
    assert_eq!(server.values("vat(X)"), ["21"]);
    assert_eq!(server.call("forget", json!({"source": "book.xlsx#Rates"}))["removed"], 1);
    assert_eq!(server.call("forget", json!({"source": "book.xlsx"}))["removed"], 2);
}

#[test]
fn an_open_document_sheet_loads() {
    let cell = |kind: &str, value: &str| match kind {
        "string" => {
            format!(r#"<table:table-cell office:value-type="string"><text:p>{value}</text:p></table:table-cell>"#)
        }
        "date" => format!(r#"<table:table-cell office:value-type="date" office:date-value="{value}"/>"#),
        _ => format!(r#"<table:table-cell office:value-type="{kind}" office:value="{value}"/>"#),
    };
    let rows =
        [[cell("string", "share"), cell("string", "day")], [cell("percentage", "0.25"), cell("date", "2026-01-31")]];
    let rows = rows.map(|cells| format!("<table:table-row>{}</table:table-row>", cells.concat())).concat();
    let content = format!(
        r#"<office:document-content><table:table table:name="A">{rows}</table:table></office:document-content>"#
    );
    let file = archive(&[
        ("mimetype", b"application/vnd.oasis.opendocument.spreadsheet"),
        ("META-INF/manifest.xml", b"<manifest:manifest/>"),
        ("content.xml", content.as_bytes()),
    ]);
    let project = Project::new();
    assert_eq!(read_alone(&project, &mut project.serve(), "a.ods", file, json!({})).0, "t(0.25,'2026-01-31')");
}

#[test]
fn a_database_is_read_as_it_is_and_left_as_it_was() {
    let project = Project::local();
    let schema = r#"PRAGMA journal_mode = WAL;
        CREATE TABLE "a ""b"""(name TEXT, n); CREATE INDEX covering ON "a ""b"""(name, n);
        INSERT INTO "a ""b""" VALUES ('z', 2.0), ('007', NULL), ('m', X'00ff');
        CREATE VIEW named AS SELECT name FROM "a ""b""" WHERE n = 2;
        CREATE VIEW endless AS WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT max(i) FROM n;
        CREATE VIEW nosy AS SELECT load_extension('x');"#;
    Connection::open(project.path("a.db")).unwrap().execute_batch(schema).unwrap();
    project.write("hornbox.toml", "[limits]\ntimeout_ms = 1000");
    let mut server = project.serve();
    assert_has(server.refused("load", json!({"path": "a.db"})).message, &[r#"a "b", endless, named, nosy"#]);
    server.call("load", arguments("a.db", json!({"table": "a \"b\""})));
    assert_eq!(facts(&mut server), "t(z,2) t('007',null) t(m,'00ff')");
    server.call("load", json!({"path": "a.db", "table": "named"}));
    assert_eq!(server.values("named{name: X}"), ["z"]);
    assert_eq!(server.refused("load", json!({"path": "a.db", "table": "endless"})).kind, "time_limit");
    assert_has(server.refused("load", json!({"path": "a.db", "table": "nosy"})).message, &["load_extension"]);
    assert!(!project.path("a.db-wal").exists() && !project.path("a.db-shm").exists());
    assert_eq!(server.refused("load", json!({"path": ".hornbox/store.db", "table": "clauses"})).kind, "permission");
}

#[test]
fn parquet_keeps_its_decimals_dates_and_times() {
    let schema = "message m { required int64 price (DECIMAL(10, 2)); required int64 seen (TIMESTAMP(NANOS, false));
                              optional int32 day (DATE); }";
    let (schema, mut bytes) = (Arc::new(parquet::schema::parser::parse_message_type(schema).unwrap()), Vec::new());
    let mut file = SerializedFileWriter::new(&mut bytes, schema, Arc::default()).unwrap();
    let mut group = file.next_row_group().unwrap();
    for values in [[-5, 1200], [86_400_000_000_000, 1_500_000_000]] {
        let mut column = group.next_column().unwrap().unwrap();
        column.typed::<Int64Type>().write_batch(&values, None, None).unwrap();
        column.close().unwrap();
    }
    let mut column = group.next_column().unwrap().unwrap();
    column.typed::<Int32Type>().write_batch(&[-1], Some(&[0, 1]), None).unwrap();
    column.close().unwrap();
    group.close().unwrap();
    file.close().unwrap();
    let project = Project::new();
    let facts = read_alone(&project, &mut project.serve(), "a.parquet", bytes, json!({})).0;
    assert_eq!(facts, "t(-0.05,'1970-01-02',null) t(12,'1970-01-01 00:00:01.500','1969-12-31')");
}

#[test]
fn parquet_keeps_the_fractions_of_old_times_and_tells_bytes_from_text() {
    let schema = "message m { required int96 seen; required binary data; }";
    let (schema, mut bytes) = (Arc::new(parquet::schema::parser::parse_message_type(schema).unwrap()), Vec::new());
    let mut file = SerializedFileWriter::new(&mut bytes, schema, Arc::default()).unwrap();
    let mut group = file.next_row_group().unwrap();
    let mut column = group.next_column().unwrap().unwrap();
    let times = [1_000_123_000, 0, 1].map(|nanoseconds| Int96::from(vec![nanoseconds, 0, 2_440_589]));
    column.typed::<Int96Type>().write_batch(&times, None, None).unwrap();
    column.close().unwrap();
    let mut column = group.next_column().unwrap().unwrap();
    column.typed::<ByteArrayType>().write_batch(&[&b"ab"[..], b"\xab", b"\\xab"].map(Into::into), None, None).unwrap();
    column.close().unwrap();
    group.close().unwrap();
    file.close().unwrap();
    let project = Project::new();
    let facts = read_alone(&project, &mut project.serve(), "a.parquet", bytes, json!({})).0;
    let expected = [
        r"t('1970-01-02 00:00:01.000123',ab)",
        r"t('1970-01-02','\\xab')",
        r"t('1970-01-02 00:00:00.000000001','\\x5c786162')",
    ];
    assert_eq!(facts, expected.join(" "));
}

#[test]
fn table_picks_a_key_of_a_json_object_which_may_be_gzipped() {
    let project = Project::new();
    project
        .write("Graph.json.gz", gzipped(br#"{"nodes": [{"id": 1}], "links": [{"from": 1, "to": 1}], "tags": ["a"]}"#));
    let mut server = project.serve();
    assert_has(server.refused("load", json!({"path": "Graph.json.gz"})).message, &["`table`: nodes, links."]);
    for key in ["links", "tags"] {
        server.call("load", json!({"path": "Graph.json.gz", "table": key}));
    }
    assert_eq!(server.values("links{to: X} ; tags(X)"), ["1", "a"]);
    project.write("Plain List.csv.gz", [gzipped(b"n\n1\n"), gzipped(b"2\n")].concat());
    server.call("load", json!({"path": "Plain List.csv.gz"}));
    assert_eq!(server.values("plain_list(X)"), ["1", "2"]);
}

#[test]
fn a_damaged_file_or_one_that_unpacks_to_a_huge_one_changes_nothing() {
    let project = Project::new();
    let mut server = project.serve();
    load_as_t(&project, &mut server, "good.csv", "n\n1\n", json!({}));
    let megabyte = vec![b'0'; 1 << 20];
    for (name, content, kind) in [
        ("bomb.csv.gz", gzipped(&megabyte).repeat(20_000), "size_limit"),
        ("bomb.xlsx", archive(&[("xl/sharedStrings.xml", &megabyte.repeat(140))]), "size_limit"),
        ("cut.csv.gz", gzipped(&b"n\n1\n".repeat(1000))[..30].to_vec(), "syntax"),
        ("cut.xlsx", workbook(1.0)[..2000].to_vec(), "syntax"),
        ("text.xls", b"n\n1\n".to_vec(), "syntax"),
        ("text.parquet", b"n\n1\n".to_vec(), "syntax"),
        ("text.db", b"n\n1\n".repeat(100), "syntax"),
    ] {
        project.write(name, content);
        assert_eq!(server.refused("load", arguments(name, json!({}))).kind, kind, "{name}");
    }
    std::fs::File::create(project.path("huge.csv")).unwrap().set_len(17 << 30).unwrap();
    assert_has(server.refused("load", json!({"path": "huge.csv"})).message, &["16 GiB"]);
    assert_eq!(facts(&mut server), "t(1)");
}

#[test]
fn a_merged_label_goes_in_each_of_its_rows_and_a_merged_amount_in_the_first() {
    let (mut workbook, plain) = (Workbook::new(), Format::new());
    let sheet = workbook.add_worksheet();
    sheet.write_row(0, 0, ["region", "item", "fee", "note"]).unwrap().write_column(1, 1, ["a", "b", "c"]).unwrap();
    for (column, text) in [(0, "north"), (2, ""), (3, "late")] {
        sheet.merge_range(1, column, 2, column, text, &plain).unwrap();
    }
    sheet.write(1, 2, 5).unwrap().write(3, 0, "south").unwrap().write(3, 2, 7).unwrap();
    let project = Project::new();
    let (facts, reply) =
        read_alone(&project, &mut project.serve(), "a.xlsx", workbook.save_to_buffer().unwrap(), json!({}));
    assert_eq!(facts, "t(north,a,5,late) t(north,b,'',late) t(south,c,7,'')");
    assert_has(&reply["warnings"], &["merged"]);
}
