//! The component, under Wasmtime's component API with only stock WASI.

use std::fs;

use serde_json::{Value, json};
use wasmtime::component::{Component, Instance, Linker, ResourceTable, Val};
use wasmtime::{Config, Engine, Store};
use wasmtime_wasi::{FsPerms, WasiCtx, WasiCtxView, WasiView};

use crate::support::{Project, assert_has, repository};

struct Host(WasiCtx, ResourceTable);

impl WasiView for Host {
    fn ctx(&mut self) -> WasiCtxView<'_> {
        WasiCtxView { ctx: &mut self.0, table: &mut self.1 }
    }
}

fn as_json(value: &Val) -> Value {
    match value {
        Val::String(text) | Val::Enum(text) => text.as_str().into(),
        Val::Bool(flag) => (*flag).into(),
        Val::List(items) => items.iter().map(as_json).collect(),
        Val::Record(fields) => fields.iter().map(|(name, value)| (name.clone(), as_json(value))).collect(),
        Val::Result(Ok(Some(inner)) | Err(Some(inner))) => as_json(inner),
        other => panic!("{other:?} is not in the world"),
    }
}

fn call(store: &mut Store<Host>, instance: Instance, name: &str, texts: &[&str], memory: Option<&str>) -> Value {
    let mut arguments: Vec<Val> = texts.iter().map(|text| Val::String((*text).to_owned())).collect();
    arguments.push(Val::Option(memory.map(|name| Box::new(Val::String(name.to_owned())))));
    arguments.extend((name != "check").then_some(Val::Option(None)));
    let mut result = [Val::Bool(false)];
    instance.get_func(&mut *store, name).unwrap().call(store, &arguments, &mut result).unwrap();
    as_json(&result[0])
}

#[test]
fn the_component_gives_the_replies_of_the_host_and_keeps_nothing() {
    let project = Project::new();
    project.run(&["guest", "--component", "prolog.wasm"]);
    project.write("music/knowledge.pl", "note(c). note(d).");
    let engine = Engine::new(Config::new().wasm_exceptions(true)).unwrap();
    let mut linker = Linker::new(&engine);
    wasmtime_wasi::p2::add_to_linker_sync(&mut linker).unwrap();
    let mut wasi = WasiCtx::builder();
    wasi.preopened_dir(project.path("music"), "/memories/music", FsPerms::ReadOnly).unwrap();
    let mut store = Store::new(&engine, Host(wasi.build(), ResourceTable::new()));
    let component = Component::from_file(&engine, project.path("prolog.wasm")).unwrap();
    let instance = linker.instantiate(&mut store, &component).unwrap();
    let mut ask = |name: &str, texts: &[&str], memory| call(&mut store, instance, name, texts, memory);

    let mut server = project.serve();
    let program = fs::read_to_string(repository("tests/differential/program.pl")).unwrap();
    let goals = fs::read_to_string(repository("tests/differential/goals.txt")).unwrap();
    for goal in goals.lines().filter(|line| !line.starts_with('%')) {
        let host = server.raw("query", json!({"goal": goal, "program": program}))["structuredContent"].take();
        let reply = ask("query", &[goal, &program], None);
        let Some(answers) = reply["answers"].as_array() else {
            let before_hints = reply["message"].as_str().unwrap().split("\nHint (").next();
            assert_eq!(
                (&reply["kind"], before_hints),
                (&host["error"]["kind"], host["error"]["message"].as_str()),
                "{goal}"
            );
            continue;
        };
        let value = |answer: &Value| answer["bindings"][0]["value"].clone();
        let expected = host["answers"].as_array().unwrap().iter().map(|answer| answer["X"].clone());
        assert!(answers.iter().map(value).eq(expected), "{goal}: {reply}");
        assert_eq!((&reply["status"], &reply["more"]), (&host["status"], &host["more"]), "{goal}");
    }

    let policy = fs::read_to_string(repository("examples/eligibility.pl")).unwrap() + "age(bea, 3).";
    let explained = server.call("explain", json!({"goal": "eligible(chen)", "program": policy}));
    assert_eq!(ask("explain", &["eligible(chen)", &policy], None)["explanation"], explained["explanation"]);
    assert_eq!(
        ask("check", &[&policy], None)["violations"],
        server.call("check", json!({"program": policy}))["violations"]
    );

    assert_eq!(ask("query", &["note(d), write(é)", ""], Some("music"))["output"], "é");
    assert_eq!(ask("query", &["music:note(c)", ""], Some("music"))["status"], "true");
    assert_has(&ask("query", &["note(\"d\")", ""], Some("music"))["warnings"], &["Hint (goal)", "note(d)"]);
    assert_has(&ask("query", &["not note(d)", ""], None)["message"], &["Hint (goal)", r"\\+ note(d)"]);
    // Each turn takes megabytes, so that the time limit is far away on a busy machine too.
    let greedy = "deep(Kept) :- functor(Wide, f, 1000000), deep([Wide|Kept]), Kept \\== [].";
    assert_eq!(ask("query", &["deep([])", greedy], None)["kind"], "memory_limit");
    assert_eq!(ask("query", &["note(_)", ""], None)["kind"], "unknown_predicate");
    assert_has(ask("query", &["true", ""], Some("absent")), &["not_found", "grant"]);
}
