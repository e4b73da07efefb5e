//! DMN files.

use serde_json::json;

use crate::support::{Project, assert_has};

/// Each rule is its entries, with ` | ` between them. The last is the output.
fn decision(name: &str, attributes: &str, (inputs, output): (&[&str], &str), rules: &[&str], more: &str) -> String {
    let input = |name: &&str| format!("<input><inputExpression><text>{name}</text></inputExpression></input>");
    let rule = |rule: &&str| {
        let entry = |(place, text): (usize, &str)| {
            let tag = if place < inputs.len() { "inputEntry" } else { "outputEntry" };
            format!("<{tag}><text><![CDATA[{text}]]></text></{tag}>")
        };
        format!("\n<rule>{}</rule>", String::from_iter(rule.split(" | ").enumerate().map(entry)))
    };
    let (inputs, rules) = (String::from_iter(inputs.iter().map(input)), String::from_iter(rules.iter().map(rule)));
    format!(
        "<decision id=\"{name}\" name=\"{name}\">{more}<decisionTable {attributes}>{inputs}<output>{output}</output>{rules}\
         </decisionTable></decision>"
    )
}

fn file(decisions: &[String]) -> String {
    format!("<definitions xmlns=\"https://www.omg.org/spec/DMN/20191111/MODEL/\">{}</definitions>", decisions.concat())
}

#[test]
fn orders_defaults_and_a_table_that_uses_another() {
    let order = r#"<outputValues><text>"High", "Low"</text></outputValues>"#;
    let default = "<defaultOutputEntry><text>0</text></defaultOutputEntry>";
    let uses = "<informationRequirement><requiredDecision href=\"#Risk\"/></informationRequirement>";
    let risks = [r#"- | - | "Low""#, r#"]60..120] | false | "High""#];
    let fees = [r#""High" | < date("2026-01-01") | 9.99"#, r#"not("Low") | >= date("2026-01-01") | 12.5"#];
    let project = Project::new();
    project.write(
        "a.dmn",
        file(&[
            decision("Monthly Fee", "", (&["Risk", "Start"], default), &fees, uses),
            decision("Risk", "hitPolicy=\"PRIORITY\"", (&["Applicant.Age", "Is Fit"], order), &risks, ""),
            decision("All Risks", "hitPolicy=\"OUTPUT ORDER\"", (&["Age", "Fit"], order), &risks, ""),
        ]),
    );
    let mut server = project.serve();
    server.call("load", json!({"path": "a.dmn"}));
    assert_eq!(server.values("risk(60, false, X) ; risk(61, false, X)"), ["'Low'", "'High'"]);
    assert_eq!(server.values("all_risks(61, false, X)"), ["'High'", "'Low'"]);
    let fee = "member(A-S, [61-'2025-12-31', 61-'2026-01-01', 20-'2026-01-01']), \
               monthly_fee{applicant_age: A, is_fit: false, start: S, monthly_fee: X}";
    assert_eq!(server.values(fee), ["9.99", "12.5", "0"]);
    assert_eq!(server.values("monthly_fee{risk: 'High', start: '2027-01-01', monthly_fee: X}"), ["12.5"]);
    project.write("a.dmn", file(&[decision("Risk", "", (&["Age"], ""), &["- | 1"], "")]));
    server.call("load", json!({"path": "a.dmn"}));
    assert_eq!(server.values("all_risks(61, false, X) ; risk(61, X)"), ["1"]);
}

#[test]
fn what_is_not_read_is_refused_by_name_and_place() {
    let project = Project::new();
    let mut server = project.serve();
    for (input, rules, parts) in [
        ("Age", ["< 5 | 1", "> Limit * 2 | 2"], ["a.dmn:3", "> Limit * 2"]),
        ("Age", ["< 5 | 1", "> 5 | Age + 1"], ["a.dmn:3", "Age + 1"]),
        ("Age / 2", ["< 5 | 1", "> 5 | 2"], ["a.dmn:1", "Age / 2"]),
        ("Age", ["< 5 | 1", "> 4 | 2"], ["a.dmn:2", "a.dmn:3"]),
    ] {
        project.write("a.dmn", file(&[decision("Band", "", (&[input], ""), &rules, "")]));
        assert_has(server.refused("load", json!({"path": "a.dmn"})).message, &parts);
    }
}
