//! ZPM's tools that describe a memory, and those that refactor it.

use serde_json::{Value, json};

use super::refactor::Rename;
use super::{name, text, tool, unaddressed};
use crate::model::Group;
use crate::model::Result;
use crate::project::DEFAULT_MEMORY;
use crate::tools::{Arguments, Effect, Kind, Parameter, Reply, Tool};
use crate::workspace::Workspace;

const LARGEST_OVERVIEW: usize = 64 << 10;

pub fn tools() -> Vec<Tool> {
    let arity = || Parameter::new("arity", Kind::Count, "Only this arity");
    let flag = |name, description| Parameter::new(name, Kind::Boolean, description);
    vec![
        tool(
            "get_knowledge_schema",
            Effect::Reads,
            "List the predicates, with their kinds and clause counts.",
            [],
            |memory, _| {
                let predicates = memory.predicates(0)?.into_iter().filter(|predicate| predicate.count > 0);
                let predicates: Vec<Value> = predicates
                .map(|found| json!({"name": found.name, "arity": found.arity, "type": found.kind, "count": found.count}))
                .collect();
                Ok(Reply::json_text(&json!({"predicates": predicates, "total": predicates.len()})))
            },
        ),
        unaddressed(
            "get_kb_overview",
            Effect::Reads,
            "Describe the default memory: predicates with samples, assumptions, snapshots and mounts.",
            [Parameter::new("sample_size", Kind::Integer, "Samples for each predicate, 0 to 50 (default 2)")],
            overview,
        ),
        tool(
            "find_predicate_references",
            Effect::Reads,
            "Find the rules, facts and assumptions that use a predicate. The memory __all__ means every mounted one.",
            [text("functor", "The predicate's name"), arity(), flag("include_cross_memory_refs", "Default: true")],
            references,
        ),
        tool(
            "rename_predicate",
            Effect::Removes,
            "Rename a predicate in heads, rule bodies and assumptions, in one transaction.",
            [
                text("old_functor", "Its name"),
                text("new_functor", "Its new name"),
                arity(),
                flag("dry_run", "Only report what would change"),
                flag("propagate_cross_memory_refs", "Also rewrite the rules of other memories"),
            ],
            rename,
        ),
    ]
}

fn overview(workspace: &Workspace, arguments: &Arguments) -> Result<Reply> {
    let asked = arguments.get("sample_size").and_then(Value::as_i64).unwrap_or(2).clamp(0, 50) as usize;
    let predicates = workspace.predicates(asked)?;
    let (assumptions, snapshots) = (workspace.assumptions()?, workspace.snapshots()?);
    let mut mounts: Vec<_> = workspace.memories()?.into_iter().filter(|memory| memory.mounted).collect();
    mounts.sort_by(|a, b| a.name.cmp(&b.name));
    let items: Vec<Value> =
        mounts.iter().map(|memory| json!({"name": memory.name, "scope": memory.scope, "mode": memory.mode})).collect();
    let mut samples = asked;
    loop {
        let described = predicates.iter().filter(|predicate| predicate.count > 0).map(|predicate| {
            let examples = predicate.examples.iter().take(samples).map(|example| example.strip_suffix('.').unwrap_or(example));
            let examples: Vec<&str> = examples.collect();
            json!({"functor": predicate.name, "arity": predicate.arity, "kind": predicate.kind, "count": predicate.count, "samples": examples})
        });
        let latest = snapshots.first();
        let overview = json!({
            "predicates": described.collect::<Vec<_>>(),
            "assumptions": {"count": assumptions.len(), "names": assumptions},
            "snapshots": {"count": snapshots.len(), "latest": latest.map(|it| &it.name), "latest_at": latest.map(|it| &it.time)},
            "persistence": {"wal_pending": 0, "healthy": true},
            "mounts": {"available": true, "count": items.len(), "items": items},
            "truncated": samples < asked,
        });
        if samples == 0 || overview.to_string().len() <= LARGEST_OVERVIEW {
            return Ok(Reply::json_text(&overview));
        }
        samples /= 2;
    }
}

fn references(workspace: &Workspace, arguments: &Arguments) -> Result<Reply> {
    let (functor, arity) = (name(arguments, "functor")?, arguments.count("arity"));
    let asked = arguments.text("memory").unwrap_or(DEFAULT_MEMORY);
    let is_target = |name: &str, count: u32| name == functor && arity.is_none_or(|arity| arity == u64::from(count));
    let (mut rules, mut across, mut assumed, mut facts) = (Vec::new(), Vec::new(), Vec::new(), 0);
    let mounted = workspace.memories()?.into_iter().filter(|memory| memory.mounted).map(|memory| memory.name);
    for owner in mounted.filter(|name| asked == "__all__" || name == asked) {
        let memory = workspace.memory(&owner);
        for found in memory.references(functor, arity)? {
            if found.memory == owner {
                rules.push(json!({"head": found.head, "body": found.body, "memory": found.memory}));
            } else if arguments.flag("include_cross_memory_refs") != Some(false) {
                across
                    .push(json!({"head": found.head, "body": found.body, "memory": found.memory, "qualifier": owner}));
            }
        }
        facts += memory
            .predicates(0)?
            .iter()
            .filter(|found| is_target(&found.name, found.arity))
            .map(|found| found.facts)
            .sum::<u64>();
        for assumption in memory.assumptions()? {
            for (group, fact) in memory.assumed(&assumption)? {
                if matches!(&group, Group::Clauses { name, arity } if is_target(name, *arity)) {
                    assumed.push(json!({"assumption": assumption, "fact": fact, "memory": owner}));
                }
            }
        }
    }
    Ok(Reply::json_text(&json!({
        "target": arity.map_or(functor.to_owned(), |arity| format!("{functor}/{arity}")),
        "memory": asked,
        "rules": rules,
        "direct_facts_count": facts,
        "facts_referenced_in_assumptions": assumed,
        "cross_memory_refs": across,
    })))
}

fn rename(workspace: &Workspace, arguments: &Arguments) -> Result<Reply> {
    let rename = Rename {
        old: name(arguments, "old_functor")?,
        new: name(arguments, "new_functor")?,
        arity: arguments.count("arity"),
        dry_run: arguments.flag("dry_run").unwrap_or_default(),
        propagate: arguments.flag("propagate_cross_memory_refs").unwrap_or_default(),
    };
    let own = arguments.text("memory").unwrap_or(DEFAULT_MEMORY);
    let renamed = workspace.rename(&rename)?;
    let changed =
        || renamed.rewrites.iter().filter(|rewrite| rewrite.old != rewrite.new && rewrite.from.is_predicate());
    let applied = || changed().filter(|rewrite| renamed.memories.contains(&rewrite.memory));
    let heads = |are_facts| {
        applied().filter(|rewrite| rewrite.from != rewrite.to && (rewrite.old_body == "true") == are_facts).count()
    };
    let bodies = applied().filter(|rewrite| rewrite.old_body != rewrite.new_body);
    let mut left: std::collections::BTreeMap<&str, usize> = Default::default();
    for rewrite in changed().filter(|rewrite| !renamed.memories.contains(&rewrite.memory)) {
        *left.entry(&rewrite.memory).or_default() += 1;
    }
    let reason = format!("cross-memory reference not propagated{}", if rename.dry_run { " (dry_run)" } else { "" });
    let mut report = json!({
        "old_functor": rename.old,
        "new_functor": rename.new,
        "memory": own,
        "arity": renamed.arity,
        "dry_run": rename.dry_run,
        "renamed_facts": heads(true),
        "renamed_rules": heads(false),
        "preserved_assumptions": renamed.assumed,
        "rewritten_rule_bodies": Value::from_iter(bodies.map(|it| json!({"head": it.head, "old_body": it.old_body, "new_body": it.new_body}))),
        "affected_rule_ids": Value::from_iter(applied().filter(|it| it.old_body != "true").map(|it| it.head.clone())),
        "cross_memory_impact": {"rewritten": Value::from_iter(renamed.memories.iter().filter(|name| *name != own).cloned())},
        "warnings": Value::from_iter(left.iter().map(|(memory, refs)| json!({"memory": memory, "refs": refs, "reason": reason}))),
        "skipped_readonly": renamed.read_only,
    });
    if let Some(fields) = report.as_object_mut() {
        fields.retain(|_, value| !value.is_null());
    }
    Ok(Reply::json_text(&report))
}
