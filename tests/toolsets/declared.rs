use serde_json::json;

use super::{parsed, text};
use crate::support::{Project, assert_has};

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
    assert_eq!((&schema["required"], &schema["properties"]["size"]["enum"]), (&json!(["item"]), &json!([1, 2])));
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
