//! Each way by which one caller might learn what is in another's memory.

use serde_json::{Value, json};

use super::member;
use crate::support::http::{Caller, HttpServer, response};
use crate::support::{Project, assert_has, finish};

/// Words that only the memory `hr` has.
const SECRETS: [&str; 5] = ["zelda", "91234", "quillfeather", "golden_handshake", "payroll"];

/// `clerk` may write to `default`, whose rules read `hr`. `boss` has used both, so every cache has the secrets.
struct Office {
    project: Project,
    server: HttpServer,
    clerk: String,
    boss: String,
}

impl Office {
    fn new() -> Self {
        let project = Project::new();
        project.write("payroll.csv", "person,amount\nquillfeather,91234\n");
        project.write("bonus.pl", "% For zelda.\ngolden_handshake(zelda).\n");
        project.output(&["memories", "create", "hr"]);
        project.output(&["remember", "salary(zelda, 91234). top(zelda).", "--memory", "hr"]);
        project.output(&["load", "bonus.pl", "--memory", "hr"]);
        let mut served = project.command(&["load", "payroll.csv", "--memory", "hr"]);
        assert_eq!(finish(served.env("HORNBOX_ASSERTED_CELLS", "0")).code, 0);
        let rules = ":- table rich/1.\nrich(X) :- hr:salary(X, N), N > 50000.\nmodest(X) :- staff(X), \\+ hr:top(X).
                     quiet(X) :- catch(hr:top(X), _, fail).\nlate(X) :- atom_concat(h, r, M), M:top(X).\nstaff(al).";
        project.output(&["remember", rules]);
        let clerk = member(&project, "clerk", &[("default", "write")]);
        let boss = member(&project, "boss", &[("*", "write")]);
        let flags = ["--tools", "core,zpm,diagnose", "--audit", "audit.jsonl", "--root", "."];
        let server = HttpServer::spawn(HttpServer::command(&project, &flags).env("HORNBOX_ASSERTED_CELLS", "0"));
        for _ in 0..3 {
            assert_eq!(server.to(&boss).values("rich(X), late(X), hr:payroll(_, _)"), ["zelda"]);
        }
        server.to(&boss).call("schema", json!({"memory": "hr", "search": "zelda"}));
        Self { project, server, clerk, boss }
    }

    fn clerk(&self) -> Caller<'_> {
        self.server.to(&self.clerk)
    }

    #[track_caller]
    fn learns_nothing(&self, tool: &str, arguments: Value) -> String {
        let asked = arguments.to_string();
        assert_no_secret(response(self.clerk().begin(tool, arguments)), &asked)
    }

    #[track_caller]
    fn is_denied(&self, tool: &str, arguments: Value) {
        assert_has(self.learns_nothing(tool, arguments), &[r#""kind":"permission""#]);
    }
}

/// An error may repeat what was `asked`.
#[track_caller]
fn assert_no_secret(reply: String, asked: &str) -> String {
    assert_has(&reply, &["jsonrpc"]);
    let told = SECRETS.iter().find(|secret| reply.contains(**secret) && !asked.contains(**secret));
    assert_eq!(told, None, "{asked} gave {reply}");
    reply
}

#[test]
fn a_goal_that_needs_an_unreadable_memory_is_refused_and_never_false() {
    let office = Office::new();
    assert_eq!(office.clerk().values("staff(X)"), ["al"]);
    for goal in [
        "hr:salary(X, Y)",
        "rich(X)",
        "modest(X)",
        "quiet(X)",
        "late(X)",
        "\\+ hr:top(al)",
        "findall(X, hr:top(X), L)",
        "clause(hr:top(X), true)",
        "current_predicate(hr:X)",
        "hr:payroll(X, Y)",
    ] {
        office.is_denied("query", json!({"goal": goal}));
        office.is_denied("query", json!({"goal": goal, "at": "4"}));
        office.is_denied("explain", json!({"goal": goal}));
    }
    office.is_denied("check", json!({}));
    office.is_denied("decide", json!({"goal": "modest(al)"}));
    office.is_denied("query", json!({"goal": "mine(X)", "program": ":- forall(hr:top(X), assertz(mine(X)))."}));
    office.is_denied("remember", json!({"clauses": "n(1).", "only_if": "hr:top(_)"}));
    office.is_denied("diff", json!({"from": "4", "goal": "rich(X)"}));
}

#[test]
fn no_tool_can_address_an_unreadable_memory() {
    let office = Office::new();
    for (tool, mut arguments) in [
        ("query", json!({"goal": "salary(X, Y)"})),
        ("explain", json!({"goal": "top(X)"})),
        ("decide", json!({"goal": "top(al)"})),
        ("schema", json!({})),
        ("schema", json!({"search": "salary"})),
        ("check", json!({})),
        ("test", json!({})),
        ("history", json!({})),
        ("diff", json!({"from": "0"})),
        ("remember", json!({"clauses": "top(al).", "dry_run": true})),
        ("forget", json!({"pattern": "top(_)", "dry_run": true})),
        ("restore", json!({"to": "0", "dry_run": true})),
    ] {
        arguments["memory"] = "hr".into();
        office.is_denied(tool, arguments);
    }
    assert_has(office.learns_nothing("get_knowledge_schema", json!({"memory": "hr"})), &["may not read"]);
}

#[test]
fn hints_listings_search_and_history_leave_an_unreadable_memory_out() {
    let office = Office::new();
    for goal in [
        "golden_handshak(X)",
        "payrol(X, Y)",
        "salary(X, Y)",
        "staff(zeld)",
        "current_atom(X), sub_atom(X, 0, _, _, zeld)",
    ] {
        office.learns_nothing("query", json!({"goal": goal}));
    }
    for (tool, arguments) in [
        ("schema", json!({})),
        ("schema", json!({"search": "zel"})),
        ("check", json!({})),
        ("history", json!({})),
        ("diff", json!({"from": "0"})),
        ("get_kb_overview", json!({})),
    ] {
        office.learns_nothing(tool, arguments);
    }
    assert!(!office.learns_nothing("memories", json!({})).contains("hr"));
}

#[test]
fn resources_and_prompts_leave_an_unreadable_memory_out() {
    let office = Office::new();
    let clauses = json!({"uri": "hornbox://memories/hr/clauses"});
    assert_has(office.server.to(&office.boss).request("resources/read", clauses.clone()), &["zelda"]);
    assert_no_secret(office.clerk().request("resources/read", clauses), "");
    assert!(!office.clerk().request("resources/list", json!({})).contains("memories/hr"));
    let listed = office.clerk().request("prompts/list", json!({}));
    for name in listed.split(r#"{"name":""#).skip(1).map(|rest| rest.split('"').next().unwrap()) {
        assert_no_secret(office.clerk().request("prompts/get", json!({"name": name})), "");
    }
}

#[test]
fn no_file_of_an_unreadable_memory_can_be_read_or_loaded() {
    let office = Office::new();
    office.project.write(".hornbox/memories/hr/notes.pl", "note(zelda).\n");
    office.project.write("thief.pl", ":- include('bonus.pl').\n");
    for goal in [
        "read_file_to_string('/memories/hr/notes.pl', X, [])",
        "read_file_to_string('/memories/default/../hr/notes.pl', X, [])",
        "consult('/memories/hr/notes.pl'), note(X)",
    ] {
        assert_has(office.learns_nothing("query", json!({"goal": goal})), &[r#""isError":true"#]);
    }
    office.project.output(&["forget", "--source", "payroll.csv", "--memory", "hr"]);
    for path in ["bonus.pl", "payroll.csv", "audit.jsonl", ".hornbox/memories/hr/notes.pl"] {
        office.is_denied("load", json!({"path": path}));
    }
    for path in ["thief.pl", "*.pl", "."] {
        office.learns_nothing("load", json!({"path": path}));
        office.learns_nothing("query", json!({"goal": "golden_handshake(X)"}));
    }
}

#[test]
fn a_constraint_of_an_unreadable_memory_tells_nothing_and_still_holds() {
    let office = Office::new();
    let rule = ":- enforce(integrity).\nintegrity_violation(clash(zelda)) :- default:staff(bo).";
    office.project.output(&["remember", rule, "--memory", "hr"]);
    for clauses in ["staff(bo).", "staff(cy)."] {
        office.is_denied("remember", json!({"clauses": clauses}));
    }
    assert_eq!(office.clerk().values("staff(X)"), ["al"]);
}

#[test]
fn a_directive_cannot_keep_the_facts_of_another_memory() {
    let office = Office::new();
    office.project.write("copy.pl", ":- dynamic mine/1.\n:- forall(hr:top(X), assertz(mine(X))).\n");
    office.learns_nothing("load", json!({"path": "copy.pl", "keep_going": true}));
    // Not even when one who may read both does the loading.
    assert_has(
        &office.server.to(&office.boss).call("load", json!({"path": "copy.pl", "keep_going": true}))["warnings"],
        &["hr"],
    );
    office.learns_nothing("query", json!({"goal": "mine(X)"}));
}

#[test]
fn a_rule_that_reads_an_unreadable_memory_binds_only_the_writes_that_it_could_see() {
    let office = Office::new();
    office.project.output(&["memories", "create", "open"]);
    office.project.output(&["grant", "clerk", "open", "write"]);
    let rule = ":- enforce(integrity). :- dynamic intern/1.\nintegrity_violation(X) :- intern(X), hr:top(X).";
    office.project.output(&["remember", rule, "--memory", "open"]);
    assert_eq!(office.clerk().remember("staff(bo).").get("warnings"), None);
    office.is_denied("remember", json!({"clauses": "intern(bo).", "memory": "open"}));
}

#[test]
fn over_http_only_a_named_root_can_be_loaded() {
    let project = Project::new();
    project.write("backup.csv", "id\nsecret\n");
    project.write("rules/n.pl", "n(1).");
    project.write("rules/up.pl", ":- include('../private.pl').");
    project.write("private.pl", "n(2).");
    let token = member(&project, "writer", &[("default", "write")]);
    HttpServer::start(&project, &[]).to(&token).refused("permission", "load", json!({"path": "rules/n.pl"}));
    let server = HttpServer::start(&project, &["--root", "rules"]);
    for path in ["../backup.csv", "rules/up.pl", project.path("backup.csv").to_str().unwrap()] {
        server.to(&token).refused("permission", "load", json!({"path": path}));
    }
    server.to(&token).call("load", json!({"path": "rules/n.pl"}));
    assert_eq!(server.to(&token).values("n(X)"), ["1"]);
}
