//! The decision tables of a DMN file, as Camunda and Drools save them.

use super::conditions::{Constant, Test};
use super::feel::{self, Literal};
use super::xml::Element;
use super::{DecisionTable, Rule};
use crate::model::{Column, ColumnType, Error, ErrorKind, Hit, Result, UsedTable};
use crate::tables::reading::Job;
use crate::tables::reading::names::snake_case;

const LARGEST: usize = 64 << 20;
const DEEPEST_USE: usize = 50;
const REMEDY: &str = "Mend one of them, or give the table another hit policy";
const SUPPORTED: &str = "It reads constants, dates, comparisons with them, ranges, lists and not(…)";

pub struct Decision {
    pub predicate: String,
    pub table: DecisionTable,
}

struct File<'a> {
    job: &'a Job<'a>,
    root: &'a Element,
    decisions: Vec<&'a Element>,
    done: Vec<Decision>,
}

fn name_of(decision: &Element) -> &str {
    decision.get("name").or(decision.get("id")).unwrap_or("decision")
}

fn predicate_of(decision: &Element) -> String {
    let name = snake_case(name_of(decision));
    if name.starts_with(char::is_alphabetic) { name } else { format!("table_{name}") }
}

fn table_in(decision: &Element) -> Option<&Element> {
    decision.first("encapsulatedLogic").unwrap_or(decision).first("decisionTable")
}

/// The `picked` decisions, or all, each after those that it uses. With whether the file has several.
pub fn read(job: &Job, text: &[u8], picked: &[&str]) -> Result<(Vec<Decision>, bool)> {
    if text.len() > LARGEST {
        return Err(job.too_large(format!("is larger than {} MiB.", LARGEST >> 20)));
    }
    let root = &Element::read(text)
        .map_err(|(line, problem)| job.mistake(line, format!("this is not well-formed XML: {problem:.200}.")))?;
    let decisions =
        Vec::from_iter(root.children.iter().filter(|it| ["decision", "businessKnowledgeModel"].contains(&&*it.name)));
    if decisions.is_empty() {
        return Err(Error::invalid(format!("{} has no decision.", job.label)));
    }
    for (place, one) in decisions.iter().enumerate() {
        if let Some(other) = decisions[..place].iter().find(|other| predicate_of(other) == predicate_of(one)) {
            return Err(job.doubt(
                one.line,
                format!(
                    "this decision and that on line {} would both be {}. Rename one",
                    other.line,
                    predicate_of(one)
                ),
                &[],
            ));
        }
    }
    let find = |name: &&str| {
        let found = decisions
            .iter()
            .copied()
            .find(|it| [snake_case(name_of(it)), predicate_of(it)].contains(&snake_case(name)));
        let listed = Vec::from_iter(decisions.iter().map(|it| name_of(it))).join(", ");
        found.ok_or_else(|| {
            ErrorKind::NotFound.because(format!("{} has no decision `{name:.100}`. It has: {listed:.1500}.", job.label))
        })
    };
    let wanted = if picked.is_empty() { decisions.clone() } else { picked.iter().map(find).collect::<Result<_>>()? };
    let mut file = File { job, root, decisions, done: Vec::new() };
    wanted.into_iter().try_for_each(|decision| file.take(decision, 0).map(drop))?;
    Ok((file.done, file.decisions.len() > 1))
}

impl<'a> File<'a> {
    fn refusal(&self, decision: &Element, line: u32, problem: impl AsRef<str>) -> Error {
        self.job.doubt(line, format!("in the decision {:.80}, {}", name_of(decision), problem.as_ref()), &[])
    }

    fn unread(&self, decision: &Element, entry: &Element) -> Error {
        let problem = format!("`{:.120}` is FEEL that Hornbox does not read. {SUPPORTED}", entry.text_of("text"));
        self.refusal(decision, entry.line, problem)
    }

    /// Returns its place among those that are done.
    fn take(&mut self, decision: &'a Element, depth: usize) -> Result<usize> {
        let predicate = predicate_of(decision);
        if let Some(place) = self.done.iter().position(|done| done.predicate == predicate) {
            return Ok(place);
        }
        let Some(source) = table_in(decision) else { return Err(self.no_table(decision)) };
        if depth > DEEPEST_USE {
            return Err(self.refusal(decision, decision.line, "the tables use each other in a circle"));
        }
        let mut table = self.table(decision, source)?;
        self.link(decision, &mut table, depth)?;
        let columns = table.columns();
        if let Some((_, twice)) =
            columns.iter().enumerate().find(|(at, own)| columns[..*at].iter().any(|it| it.name == own.name))
        {
            return Err(self.refusal(
                decision,
                source.line,
                format!("two columns would be called {}. Rename one", twice.name),
            ));
        }
        self.done.push(Decision { predicate, table: table.checked(self.job, REMEDY)? });
        Ok(self.done.len() - 1)
    }

    fn no_table(&self, decision: &Element) -> Error {
        let logic = decision.first("encapsulatedLogic").unwrap_or(decision).children.last();
        let logic = logic.filter(|it| !it.name.ends_with("Requirement") && it.name != "variable");
        let what = logic.map_or("nothing".to_owned(), |it| format!("a {} {:.120}", it.name, it.text_of("text")));
        let tables = Vec::from_iter(self.decisions.iter().filter(|it| table_in(it).is_some()).map(|it| name_of(it)));
        let way =
            tables.first().map(|first| ("the others will do", format!("`table` as \"{first}\", and so on for each")));
        let problem = format!(
            "the decision {:.80} is {}, and Hornbox reads only decision tables",
            name_of(decision),
            what.trim()
        );
        self.job.doubt(decision.line, problem, way.as_slice())
    }

    fn table(&self, decision: &Element, source: &Element) -> Result<DecisionTable> {
        let policy = source.get("hitPolicy").unwrap_or("UNIQUE");
        let word = source.get("aggregation").filter(|_| policy == "COLLECT").unwrap_or(policy);
        let hit = Hit::named(word)
            .ok_or_else(|| self.refusal(decision, source.line, format!("{word:.40} is no hit policy")))?;
        let (inputs, outputs, rules) = (
            Vec::from_iter(source.all("input")),
            Vec::from_iter(source.all("output")),
            Vec::from_iter(source.all("rule")),
        );
        let is_whole = |rule: &&&Element| {
            [rule.all("inputEntry").count(), rule.all("outputEntry").count()] == [inputs.len(), outputs.len()]
        };
        if let Some(line) = rules
            .iter()
            .find(|rule| !is_whole(rule))
            .map(|rule| rule.line)
            .or(outputs.is_empty().then_some(source.line))
        {
            return Err(self.refusal(
                decision,
                line,
                "a rule needs one entry for each input and output, and there must be an output",
            ));
        }
        let mut table = DecisionTable { hit, ..DecisionTable::default() };
        table.rules =
            rules.iter().map(|rule| Rule { line: rule.line, tests: Vec::new(), outputs: Vec::new() }).collect();
        let test = |entry: &Element| feel::test(entry.text_of("text")).ok_or_else(|| self.unread(decision, entry));
        let constants = |test: &Test<Literal>| test.try_map(|(constant, _)| Ok::<_, Error>(constant.clone()));
        for (place, input) in inputs.iter().enumerate() {
            let expression = input.first("inputExpression").unwrap_or(input);
            let allowed = input.first("inputValues").map_or(Ok(Test::any()), test)?;
            let tests = rules
                .iter()
                .filter_map(|rule| rule.all("inputEntry").nth(place))
                .map(test)
                .collect::<Result<Vec<_>>>()?;
            let name = self.input_name(decision, input, expression)?;
            table.inputs.push(self.column(
                decision,
                (&name, expression),
                tests.iter().chain([&allowed]).flat_map(Test::values),
            )?);
            table.allowed.push(constants(&allowed)?);
            for (rule, test) in table.rules.iter_mut().zip(&tests) {
                rule.tests.push(constants(test)?);
            }
        }
        let (literal, mut defaults) = (
            |entry: &Element| feel::literal(entry.text_of("text")).ok_or_else(|| self.unread(decision, entry)),
            Vec::new(),
        );
        for (place, output) in outputs.iter().enumerate() {
            let name = output.get("name").or(output.get("label")).filter(|_| outputs.len() > 1);
            let name = name.map_or_else(|| predicate_of(decision), snake_case);
            let values = rules
                .iter()
                .filter_map(|rule| rule.all("outputEntry").nth(place))
                .map(literal)
                .collect::<Result<Vec<_>>>()?;
            let default = output
                .first("defaultOutputEntry")
                .map(literal)
                .transpose()?
                .map_or(Constant::Missing, |(value, _)| value);
            let order = output
                .first("outputValues")
                .filter(|_| matches!(hit, Hit::Priority | Hit::OutputOrder))
                .map(test)
                .transpose()?;
            table.outputs.push(self.column(decision, (&name, output), values.iter())?);
            table.orders.push(order.iter().flat_map(Test::values).map(|(value, _)| value.clone()).collect());
            table.rules.iter_mut().zip(values).for_each(|(rule, (value, _))| rule.outputs.push(value));
            defaults.push(default);
        }
        if matches!(hit, Hit::Priority | Hit::OutputOrder) && table.orders.iter().all(Vec::is_empty) {
            return Err(self.refusal(
                decision,
                source.line,
                "the hit policy goes by the order of the output values, and none are listed",
            ));
        }
        table.default = defaults.iter().any(|value| *value != Constant::Missing).then(|| (defaults, outputs[0].line));
        Ok(table)
    }

    /// A name may have spaces, and a path full stops. Other signs make an expression, unless the file declares such a name.
    fn input_name(&self, decision: &Element, input: &Element, expression: &Element) -> Result<String> {
        let text =
            Some(expression.text_of("text")).filter(|text| !text.is_empty()).or(input.get("label")).unwrap_or_default();
        let is_declared = |name: &str| self.root.children.iter().any(|it| it.get("name") == Some(name));
        let is_plain = |name: &str| {
            let has_keyword =
                name.split(' ').any(|word| ["and", "or", "in", "if", "between", "instance"].contains(&word));
            name.starts_with(char::is_alphabetic)
                && name.chars().all(|it| it.is_alphanumeric() || "_ ?'".contains(it))
                && !has_keyword
        };
        match is_declared(text) || text.split('.').map(str::trim).all(|part| is_declared(part) || is_plain(part)) {
            true => Ok(snake_case(text)),
            false => Err(self.refusal(decision, expression.line, format!(
                "the input `{text:.120}` is an expression, and Hornbox reads only a name there. Work it out in a rule, and give the input a name"
            ))),
        }
    }

    fn column<'l>(
        &self,
        decision: &Element,
        (name, element): (&str, &Element),
        values: impl Iterator<Item = &'l Literal>,
    ) -> Result<Column> {
        let mut kinds = values.filter(|(value, _)| *value != Constant::Missing).map(|(_, kind)| *kind);
        let first = kinds.next();
        let is_whole = element.get("typeRef").is_some_and(|kind| ["integer", "long"].contains(&kind));
        let kind = match (first, kinds.all(|kind| Some(kind) == first)) {
            (_, false) if element.name == "output" => ColumnType::Any,
            (_, false) => {
                return Err(self.refusal(
                    decision,
                    element.line,
                    format!("the tests of {name} have values of several types"),
                ));
            }
            (Some(ColumnType::Decimal), _) if is_whole && element.name != "output" => ColumnType::Integer,
            (kind, _) => kind.unwrap_or(ColumnType::Any),
        };
        Ok(Column { kind: Some(kind), is_stated: true, ..Column::called(name) })
    }

    /// Drools names another decision's output by the decision, and Camunda by the output or the decision's id.
    fn link(&mut self, decision: &'a Element, table: &mut DecisionTable, depth: usize) -> Result<()> {
        let links = decision.all("informationRequirement").filter_map(|it| it.first("requiredDecision")?.get("href"));
        let ids = Vec::from_iter(links.map(|link| link.rsplit('#').next()));
        let required = self.decisions.iter().copied().filter(|other| ids.contains(&other.get("id")));
        for (other, source) in Vec::from_iter(required.filter_map(|other| Some((other, table_in(other)?)))) {
            let variable = other.first("variable").and_then(|variable| variable.get("name"));
            let (owners, is_single) =
                ([other.get("name"), other.get("id"), variable], source.all("output").count() == 1);
            let place_of = |output: &Element| {
                let own = output.get("name").unwrap_or_default();
                let by_decision = owners.iter().flatten().flat_map(|owner| {
                    [format!("{owner} {own}"), if is_single { (*owner).to_owned() } else { String::new() }]
                });
                let names = Vec::from_iter(by_decision.chain([own.to_owned()]).map(|name| snake_case(&name)));
                table.inputs[..table.allowed.len()].iter().position(|input| names.contains(&input.name))
            };
            let outputs = Vec::from_iter(source.all("output").map(place_of));
            if outputs.iter().all(Option::is_none) {
                continue;
            }
            let place = self.take(other, depth + 1)?;
            let used = &self.done[place];
            if used.table.hit.has_several_answers() {
                return Err(self.refusal(
                    decision,
                    decision.line,
                    format!("an input is the list that {} collects, and a test takes one value", used.predicate),
                ));
            }
            let mut inputs = Vec::new();
            for column in &used.table.inputs {
                let known = table.inputs.iter().position(|own| own.name == column.name);
                inputs.push(known.unwrap_or(table.inputs.len()));
                table.inputs.extend(known.is_none().then(|| column.clone()));
            }
            table.uses.push(UsedTable { predicate: used.predicate.clone(), inputs, outputs });
        }
        Ok(())
    }
}
