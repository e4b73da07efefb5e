//! `schema` with `search`.

use serde_json::json;

use super::{each, load};
use crate::support::{Client, Project, assert_has};

fn found(server: &mut Client, words: &str) -> Vec<String> {
    each(&server.call("schema", json!({"search": words}))["clauses"], "text")
}

#[test]
fn words_are_found_in_atoms_strings_names_and_comments_with_the_best_first() {
    let mut server = Project::new().serve();
    server.remember("uses(api, pgbouncer_pool). uses(web, redis). note(db, \"Restart PgBouncer\\nafter a failover\").");
    server.remember("% Where the café is.\nsite(paris).");
    assert_eq!(found(&mut server, "failover pgbouncer").len(), 2);
    for (words, best) in [
        ("failover pgbouncer", "note(db"),
        ("AFTER", "note(db"),
        ("uses web", "uses(web"),
        ("cafe", "site(paris)"),
        ("redi", "uses(web"),
        ("\"redis\" OR NEAR(*", "uses(web"),
    ] {
        assert_has(&found(&mut server, words)[0], &[best]);
    }
    assert_eq!(server.call("schema", json!({"search": "kafka"}))["clauses"], json!([]));
    assert_eq!(server.refused("schema", json!({"search": "?!"})).kind, "invalid_argument");
}

#[test]
fn a_search_follows_every_change_of_any_source_and_by_any_process() {
    for cells in ["200000", "0"] {
        let project = Project::new();
        let [mut writer, mut reader] =
            [0; 2].map(|_| Client::start(project.command(&["serve"]).env("HORNBOX_ASSERTED_CELLS", cells)));
        let mut count_after = |tool: &str, arguments| {
            writer.call(tool, arguments);
            found(&mut reader, "york").len()
        };
        project.write("a.pl", "city(york).\n% Near York.\nnear(leeds).\nfar(bath).");
        project.write("staff.csv", "id,home\n1,New York\n2,Hull\n3,York\n");
        assert_eq!(count_after("remember", json!({"clauses": "duke(york)."})), 1);
        assert_eq!(count_after("load", json!({"path": "a.pl"})), 3);
        assert_eq!(count_after("load", json!({"path": "staff.csv"})), 5);
        assert_eq!(count_after("forget", json!({"pattern": "duke(_). city(_). staff(1, _)."})), 2);
        assert_eq!(count_after("restore", json!({"to": "3"})), 5);
        project.write("staff.csv", "id,home\n3,York\n");
        assert_eq!(count_after("load", json!({"path": "staff.csv"})), 4);
        assert_has(reader.call("schema", json!({"search": "staff york"})), &["staff.csv:2"]);
    }
}

#[test]
fn many_matches_come_in_pages() {
    let project = Project::new();
    let mut server = project.serve();
    load(&project, &mut server, "a.pl", String::from_iter((0..30).map(|n| format!("tag({n}, red).\n"))));
    let first = server.call("schema", json!({"search": "red"}));
    let second = server.call("schema", json!({"cursor": first["cursor"]}));
    let all =
        std::collections::BTreeSet::from_iter([first, second].iter().flat_map(|page| each(&page["clauses"], "text")));
    assert_eq!(all.len(), 30);
}

#[test]
fn words_are_found_in_scripts_without_spaces() {
    let project = Project::new();
    let mut server = project.serve();
    server.remember("note('会议改到上海举行'). note('海上に行くAcme社'). note('ประชุมที่กรุงเทพวันนี้').");
    load(&project, &mut server, "t.csv", "name\n서울에서\n");
    for (word, found) in [("上海", "会议"), ("议", "会议"), ("acme", "海上"), ("กรุงเทพ", "ประชุม"), ("서울", "서울에서")]
    {
        let texts = each(&server.call("schema", json!({"search": word}))["clauses"], "text");
        assert!(texts.len() == 1 && texts[0].contains(found), "{word}: {texts:?}");
    }
}
