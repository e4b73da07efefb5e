//! The module that `hornbox guest` writes still takes the requests of release 7c96f9a.

use serde_json::{Value, json};
use wasmtime::{Config, Engine, Instance, Linker, Module, Store, Val};

use crate::support::Project;

const NOT_OFFERED: i32 = 8;

struct Guest(Store<()>, Instance);

impl Guest {
    /// Every WASI call fails, since these requests need none.
    fn boot() -> Self {
        let project = Project::new();
        project.run(&["guest", "--module", "prolog.wasm"]);
        let engine = Engine::new(Config::new().wasm_exceptions(true)).unwrap();
        let module = Module::new(&engine, std::fs::read(project.path("prolog.wasm")).unwrap()).unwrap();
        let mut linker = Linker::new(&engine);
        for import in module.imports() {
            let refuse = |_: wasmtime::Caller<()>, _: &[Val], results: &mut [Val]| {
                results.fill(Val::I32(NOT_OFFERED));
                Ok(())
            };
            linker.func_new(import.module(), import.name(), import.ty().unwrap_func().clone(), refuse).unwrap();
        }
        let mut store = Store::new(&engine, ());
        let instance = linker.instantiate(&mut store, &module).unwrap();
        let mut guest = Self(store, instance);
        assert_eq!(guest.call("boot"), 1);
        guest
    }

    fn call(&mut self, export: &str) -> usize {
        self.1.get_typed_func::<(), u32>(&mut self.0, export).unwrap().call(&mut self.0, ()).unwrap() as usize
    }

    /// Returns the events, without the plain lines that follow `rows`.
    fn ask(&mut self, request: Value, attachment: &str) -> Vec<Value> {
        let memory = self.1.get_memory(&mut self.0, "memory").unwrap();
        for (export, text) in [("reserve_request", &*format!("{request:#}")), ("reserve_attachment", attachment)] {
            let reserve = self.1.get_typed_func::<u32, u32>(&mut self.0, export).unwrap();
            let address = reserve.call(&mut self.0, text.len() as u32).unwrap();
            memory.write(&mut self.0, address as usize, text.as_bytes()).unwrap();
        }
        self.call("run");
        let (start, length) = (self.call("events_address"), self.call("events_length"));
        let lines = memory.data(&self.0)[start..][..length].split(|byte| *byte == b'\n');
        lines.filter_map(|line| serde_json::from_slice(line).ok()).collect()
    }
}

#[test]
fn the_requests_of_the_first_release_still_work() {
    let mut guest = Guest::boot();
    let change = |action: &str, memory: &str| json!({"op": "change", "action": action, "memory": memory});
    let mut knowledge = change("add_knowledge", "default");
    knowledge["source"] = "knowledge.pl".into();
    let mut clear = change("clear", "default");
    (clear["name"], clear["arity"]) = ("gone".into(), 1.into());
    for (request, attachment) in [
        (knowledge, "-(3,n(0)) .\n"),
        (change("add", "default"), "n(1) .\nn(2) .\ngone(1) .\n"),
        (change("remove", "default"), "n(2) .\n"),
        (clear, ""),
        (change("mount", "team"), ""),
        (change("add", "team"), "n(3) .\n"),
        (json!({"op": "settle"}), ""),
    ] {
        assert_eq!(guest.ask(request.clone(), attachment), [Value::Null; 0], "{request}");
    }
    let answer = |value: &str| json!({"answer": {"X": value}});
    let events = guest.ask(json!({"op": "query", "goal": "n(X) ; gone(X) ; team:n(X)"}), "");
    assert_eq!(events, [answer("0"), answer("1"), answer("3"), json!({"status": "true"})]);
    let events = guest.ask(json!({"op": "query", "goal": "p(1)", "program": "p(Lonely)."}), "");
    assert!(events[0]["warning"].is_string(), "{events:?}");
    let encoding = guest.ask(json!({"op": "encoding", "text": ":- encoding(iso_latin_1)."}), "");
    assert_eq!(encoding, [json!({"encoding": "iso_latin_1"})]);
}
