//! A second file of a predicate, a reload, and the files of a glob.

use serde_json::json;

use super::{arguments, facts, load_as_t, settled};
use crate::support::{Project, assert_has};

#[test]
fn other_column_names_are_refused_until_columns_says_which_is_which() {
    let project = Project::new();
    let mut server = project.serve();
    load_as_t(&project, &mut server, "a.csv", "payer,payee,n\n1,2,10\n", json!({}));
    project.write("b.csv", "n,to,from\n20,3,4\n");
    let refusal = server.refused("load", arguments("b.csv", json!({}))).message;
    assert_eq!(settled(&refusal), [json!({"columns": "n, payer, payee"})]);
    server.call("load", arguments("b.csv", json!({"columns": "n, payee, payer"})));
    project.write("b.csv", "to,from,n\n3,4,30\n");
    server.call("load", json!({"path": "b.csv"}));
    assert_eq!(facts(&mut server), "t(1,2,10) t(4,3,30)");

    project.write("c.csv", "payer,payee,n,note\n5,6,7,late\n");
    assert_has(server.refused("load", arguments("c.csv", json!({}))).message, &["a.csv has", "together"]);
    load_as_t(&project, &mut server, "d.csv", "n,payer\n40,8\n", json!({}));
    assert_eq!(facts(&mut server), "t(1,2,10) t(4,3,30) t(8,'',40)");
}

#[test]
fn a_reload_may_rename_one_column_but_not_two() {
    let project = Project::new();
    let mut server = project.serve();
    load_as_t(&project, &mut server, "a.csv", "payer,payee,n\n1,2,10\n", json!({}));
    load_as_t(&project, &mut server, "a.csv", "amount,payee,payer\n10,2,1\n", json!({}));
    assert_eq!(server.values("t(1, 2, X), t{amount: X}"), ["10"]);
    project.write("a.csv", "to,from,amount\n2,1,10\n");
    assert_has(server.refused("load", json!({"path": "a.csv"})).message, &["earlier version had", "`columns`"]);
}

#[test]
fn all_that_was_stated_holds_for_a_reload_and_through_an_exact_export() {
    let project = Project::new();
    let stated =
        json!({"lines": "2-", "encoding": "windows-1252", "separator": "^", "totals": "skip", "file_column": "file"});
    load_as_t(&project, &mut project.serve(), "a.csv", b"x^y\nname^n\nZo\xeb^1\n", stated);
    let clone = Project::new();
    clone.write("kb.pl", project.output(&["export", "--exact"]));
    clone.output(&["sync", "kb.pl"]);
    for project in [project, clone] {
        project.write("a.csv", b"x^y\nname^n\nZo\xeb^2\nal^3\nTotal^5\n");
        let mut server = project.serve();
        server.call("load", json!({"path": "a.csv"}));
        assert_eq!(facts(&mut server), "t('Zoë',2,'a.csv') t(al,3,'a.csv')");
    }
}

#[test]
fn a_glob_keeps_each_rows_file_takes_new_files_and_columns_and_names_a_broken_one() {
    let project = Project::new();
    let mut server = project.serve();
    project.write("in/a.csv", "id,n\na,1\n");
    server.call("load", arguments("in/*.csv", json!({"file_column": "Month"})));
    project.write("in/b.csv", "note,id,n\nlate,b,2\n");
    server.call("load", json!({"path": "in/*.csv"}));
    assert_eq!(facts(&mut server), "t(a,1,'in/a.csv','') t(b,2,'in/b.csv',late)");
    assert_eq!(server.values("t{month: X, n: 2}"), ["'in/b.csv'"]);
    for (content, more) in [
        ("id,n\n\"c,3\n", json!({})),
        ("id,cost\nc,3\n", json!({})),
        ("id,n,note,x\nc,3,,y\n", json!({"predicate": "t/4"})),
    ] {
        project.write("in/c.csv", content);
        let mut asked = more;
        asked["path"] = json!("in/*.csv");
        assert_has(server.refused("load", asked).message, &["in/c.csv"]);
    }
}

#[test]
fn a_name_that_needs_quotes_is_shown_with_them() {
    let project = Project::new();
    project.write("t.csv", "town,0-499,2026\na,5,7\n");
    assert_has(project.output(&["load", "t.csv"]), &["t{town: text, '0_499': integer, 2026: integer}"]);
    let mut server = project.serve();
    assert_has(server.refused("query", json!({"goal": "t{0_499: X}"})).message, &["'0_499'"]);
    assert_eq!(server.values("t{'0_499': X}"), ["5"]);
}
