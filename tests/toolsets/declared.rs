use serde_json::{Value, json};

use super::{parsed, text};
use crate::support::{Client, Project, assert_has};

const TOOLS: &str = r#"
[[tool]]
name = "price"
description = "What an item costs."
rules_file = "shop.pl"
predicate = "price"
args = [{ name = "item", type = "string", required = true }, { name = "size", type = "integer", values = [1, 2] }, "totalCost"]

[[tool]]
name = "ask"
description = "Any goal."
rules_file = "other.pl"
predicate = "price"
flags = { double_quotes = "codes" }

[[tool]]
name = "stock"
description = "What is in stock."
memory = "default"
predicate = "stock"
args = ["item"]
"#;

fn project() -> Project {
    let project = Project::new();
    project.run(&["remember", "stock(tea)."]);
    project.write("shop.pl", "price('Tea', 1, eur(3)).\nprice('Tea', 2, 5-\"off\").\nprice('', 1, @(none)).");
    project.write("other.pl", "price(jam, \"a\").");
    project.write("hornbox.toml", TOOLS);
    project
}

#[test]
fn arguments_are_typed_data_and_each_tool_has_its_own_rules() {
    let project = project();
    let mut server = project.serve_with(&["--tools", "declared"]);
    let schema = &server.request("tools/list", json!({}))["tools"][0]["inputSchema"];
    assert_eq!((&schema["required"], &schema["properties"]["item"]), (&json!(["item"]), &json!({"type": "string"})));
    let size = json!({"type": "integer", "description": "Leave it out to ask for it (one of [1,2])"});
    assert_eq!(schema["properties"]["size"], json!({"anyOf": [size, {"type": "null"}]}));
    let teas = json!([{"Size": 1, "Totalcost": {"functor": "eur", "args": [3]}}, {"Size": 2, "Totalcost": [5, "off"]}]);
    for (tool, arguments, expected) in [
        ("price", json!({"item": "Tea", "size": null}), teas),
        ("price", json!({"item": "", "size": "1"}), json!([{"Totalcost": null}])),
        ("price", json!({"item": "_, _, _), halt, price(_"}), json!(false)),
        ("price", json!({"item": "Tea", "totalCost": {"variable": "X"}}), json!(false)),
        ("ask", json!({"tool_input": "jam, X"}), json!([{"X": [97]}])),
        ("ask", json!({"tool_input": "price(X, _), X \\== tea"}), json!([{"X": "jam"}])),
        ("stock", json!({"item": "tea"}), json!(true)),
    ] {
        assert_eq!(parsed(&mut server, tool, arguments), expected);
    }
    assert_has(text(&mut server, "price", json!({"item": "Tea", "size": 3})), &["!", "one of [1,2]"]);
    assert_has(text(&mut server, "ask", json!({"tool_input": "jam, _, stock(_)"})), &["!", "price/3"]);
    assert_eq!(project.run(&["stock"]).stdout, "[{\"Item\":\"tea\"}]\n");
}

#[test]
fn a_mistake_stops_the_start_with_its_line() {
    let project = project();
    project.write("../outside.pl", "price(a, b, c).");
    project.write("broken.pl", "price(a, b, c).\nprice(a b).");
    for (from, to, parts) in [
        ("\"integer\"", "\"whole\"", ["hornbox.toml:7", "whole"]),
        ("name = \"ask\"", "name = \"query\"", ["hornbox.toml:9", "taken"]),
        ("args = [\"item\"]", "args = [\"a\", \"b\"]", ["hornbox.toml:16", "stock/2"]),
        ("shop.pl", "../outside.pl", ["hornbox.toml:2", "outside"]),
        ("shop.pl", "broken.pl", ["broken.pl, line 2", "^"]),
    ] {
        project.write("hornbox.toml", TOOLS.replace(from, to));
        let finished = project.run(&["serve"]);
        assert_eq!(finished.code, 2);
        assert_has(finished.stderr, &parts);
    }
}

const NUMBERS: &str = r#"
[[tool]]
name = "price"
description = "A price."
rules_file = "shop.pl"
predicate = "price"
args = ["item", { name = "size", type = "integer" }, "cost"]
"#;

fn serving_numbers(rules: &str) -> Client {
    let project = Project::new();
    project.write("hornbox.toml", NUMBERS);
    project.write("shop.pl", rules);
    project.serve()
}

fn blocks(server: &mut Client, arguments: Value) -> Vec<String> {
    let result = server.raw("price", arguments);
    result["content"].as_array().unwrap().iter().map(|block| block["text"].as_str().unwrap().to_owned()).collect()
}

#[test]
fn a_number_that_comes_another_way_is_never_a_bare_false() {
    let mut server = serving_numbers(
        "price(milk, 2, 150). price(zip, 1, '10001'). price(oil, 1, 2.0).\n\
         price(gold, N, C) :- N is 10**30, C is N + 1.\nprice(tea, 1, C) :- C is 2 * 75.\nprice(jam, 1, C) :- C > 100.\n\
         price(any, 1, C) :- \\+ price(milk, _, C).",
    );
    assert_eq!(blocks(&mut server, json!({"item": "milk", "size": 2.0})), [r#"[{"Cost":150}]"#]);
    for (item, size, cost, spelling) in [
        ("milk", 2, json!("150"), "cost = 150,"),
        ("milk", 2, json!(150.0), "cost = 150,"),
        ("zip", 1, json!(10001), r#"cost = "10001""#),
        ("oil", 1, json!(2), "cost = 2.0"),
        ("jam", 1, json!("150"), "cost = 150,"),
    ] {
        let texts = blocks(&mut server, json!({"item": item, "size": size, "cost": cost}));
        assert_eq!(texts[0], "true", "{item}");
        assert_has(&texts[1], &[spelling]);
    }
    for cost in [json!("150"), json!(150.0)] {
        assert_eq!(blocks(&mut server, json!({"item": "any", "size": 1, "cost": cost}))[0], "false");
    }
    let calculated = blocks(&mut server, json!({"item": "tea", "size": 1, "cost": "150"}));
    assert_eq!(calculated[0], "false");
    assert_has(&calculated[1], &["With cost = 150 it would be true"]);
    assert_eq!(blocks(&mut server, json!({"item": "milk", "size": 2, "cost": "151"})), ["false"]);
    // A near miss would show a fact that the model was not given.
    assert_eq!(blocks(&mut server, json!({"item": "Milk", "size": 2})), ["false"]);

    let gold = &parsed(&mut server, "price", json!({"item": "gold"}))[0];
    assert_eq!(blocks(&mut server, json!({"item": "gold", "size": gold["Size"], "cost": gold["Cost"]}))[0], "true");
    assert_has(text(&mut server, "price", json!({"item": "gold", "size": 1e30})), &["!", "string of digits"]);
}

#[test]
fn a_large_result_is_cut_to_whole_solutions_and_flagged() {
    let mut server =
        serving_numbers("price(milk, N, Text) :- between(1, 1000, N), format(atom(Text), '~`xt~12000|', []).");
    let texts = blocks(&mut server, json!({"item": "milk"}));
    let solutions: Vec<Value> = serde_json::from_str(&texts[0]).unwrap();
    assert!(texts[0].len() <= 400_000 && solutions.len() > 20);
    assert!(solutions.iter().all(|solution| solution["Cost"].as_str().unwrap().len() == 12_000));
    assert_has(&texts[1], &["Cut off"]);
}

#[cfg(unix)]
#[test]
fn the_handshake_does_not_wait_for_the_compiler() {
    let project = project();
    let cache = project.path("../cold");
    std::fs::create_dir(&cache).unwrap();
    // While this is held, the server waits for its turn to compile.
    let turn = std::fs::File::create(cache.join("compiling.lock")).unwrap();
    turn.lock().unwrap();
    let mut server = Client::start(project.command(&["serve"]).env("HORNBOX_CACHE_DIR", &cache));
    assert_has(server.request("tools/list", json!({})), &["price"]);
}
