//! The `test` tool, and its result as JUnit XML.

use serde_json::{Map, Value, json};

use super::{addressed, question, what_if};
use crate::gate::tested;
use crate::guest::Verdict;
use crate::tools::{Effect, Parameter, Reply, Tool};
use crate::workspace::{Case, Tested};

const FAILURE_BYTES: usize = 12_000;
const UNCOVERED_BYTES: usize = 4_000;

pub fn tool() -> Tool {
    let name = Parameter::text("name", "Only tests whose unit:name contains this").positional().optional();
    let description = "Run the memory's PlUnit tests. Says why each failure failed, and which rules no test proved.";
    Tool::new("test", Effect::Reads, description, [name].into_iter().chain(what_if()), |call, arguments| {
        Ok(tested_reply(&tested(&addressed(call, arguments), &question(call, arguments), arguments.text("name"))?))
    })
}

fn with(tested: &Tested, verdict: Verdict) -> impl Iterator<Item = &Case> {
    tested.cases.iter().filter(move |case| case.outcome.verdict == verdict)
}

pub fn tested_reply(tested: &Tested) -> Reply {
    let [passed, failed, skipped] =
        [Verdict::Passed, Verdict::Failed, Verdict::Skipped].map(|verdict| with(tested, verdict).count());
    let failure = |Case { unit, name, place, outcome }: &Case| {
        let mut failure =
            json!({"test": format!("{unit}:{name}"), "place": place, "expected": outcome.expected, "got": outcome.got});
        outcome.why.iter().for_each(|why| failure["why"] = json!(why));
        failure
    };
    let skips = with(tested, Verdict::Skipped)
        .take(10)
        .map(|case| format!("{}: {} did not run: {}", case.place, case.name, case.outcome.got));
    let mut warnings = Vec::from_iter(tested.warnings.iter().map(ToString::to_string).chain(skips));
    let remarks = Vec::from_iter(warnings.iter().map(|text| format!("Warning: {text}")));
    let mut within = |what: &str, items: Vec<Value>, room: usize| {
        let mut used = 0;
        let fits = |item: &&Value| {
            used += item.to_string().len();
            used <= room
        };
        let kept = items.iter().take_while(fits).count().max(1).min(items.len());
        warnings.extend((kept < items.len()).then(|| format!("Only {kept} of the {} {what} are listed.", items.len())));
        json!(items[..kept])
    };
    let mut fields =
        Map::from_iter([("passed", passed), ("failed", failed)].map(|(name, count)| (name.to_owned(), json!(count))));
    fields.extend((skipped > 0).then(|| ("skipped".to_owned(), json!(skipped))));
    fields.insert(
        "failures".to_owned(),
        within("failures", with(tested, Verdict::Failed).map(failure).collect(), FAILURE_BYTES),
    );
    let uncovered = tested.uncovered.iter().map(|rule| json!(rule)).collect();
    fields.insert("uncovered".to_owned(), within("uncovered rules", uncovered, UNCOVERED_BYTES));
    fields.insert("warnings".to_owned(), json!(warnings));
    fields.retain(|_, value| *value != json!([]));

    let failures = with(tested, Verdict::Failed).map(|case| {
        format!("FAILED {}:{}  [{}]\n    {}\n", case.unit, case.name, case.place, report(case).replace('\n', "\n    "))
    });
    let uncovered = tested.uncovered.iter().filter(|_| passed + failed > 0);
    let uncovered = uncovered.map(|it| {
        format!(
            "not proved: {}{}\n",
            it.rule,
            it.place.as_ref().map(|place| format!("  [{place}]")).unwrap_or_default()
        )
    });
    let skips = if skipped > 0 { format!(", {skipped} skipped") } else { String::new() };
    let printed = failures.chain(uncovered).chain([format!("{passed} passed, {failed} failed{skips}.")]).collect();
    Reply { remarks, ..Reply::ok(&fields).printed(printed).exit_code(u8::from(failed > 0 || passed == 0)) }
}

fn report(Case { outcome, .. }: &Case) -> String {
    let why = outcome.why.as_ref().map(|why| format!("\n{why}")).unwrap_or_default();
    format!("expected: {}\ngot: {}{why}", outcome.expected, outcome.got)
}

pub fn junit(tested: &Tested) -> String {
    let counted = |cases: &[Case]| {
        let count = |verdict| cases.iter().filter(|case| case.outcome.verdict == verdict).count();
        format!(
            r#"tests="{}" failures="{}" errors="0" skipped="{}""#,
            cases.len(),
            count(Verdict::Failed),
            count(Verdict::Skipped)
        )
    };
    let mut xml = format!("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites {}>\n", counted(&tested.cases));
    for cases in tested.cases.chunk_by(|first, second| first.unit == second.unit) {
        let unit = escaped(&cases[0].unit);
        xml += &format!("  <testsuite name=\"{unit}\" {}>\n", counted(cases));
        for case in cases {
            let (file, line) = case.place.rsplit_once(':').unwrap_or_default();
            let (name, file, got) = (escaped(&case.name), escaped(file), escaped(&case.outcome.got));
            let inside = match case.outcome.verdict {
                Verdict::Passed => String::new(),
                Verdict::Skipped => format!("<skipped message=\"{got}\"/>"),
                Verdict::Failed => format!("<failure message=\"{got}\">{}</failure>", escaped(&report(case))),
            };
            xml += &format!(
                "    <testcase classname=\"{unit}\" name=\"{name}\" file=\"{file}\" line=\"{}\">{inside}</testcase>\n",
                escaped(line)
            );
        }
        xml += "  </testsuite>\n";
    }
    xml + "</testsuites>\n"
}

/// XML 1.0 has no way to write most control characters, so they are spelt out.
fn escaped(text: &str) -> String {
    let plain = crate::model::text::for_terminal(text).replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}");
    plain.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}
