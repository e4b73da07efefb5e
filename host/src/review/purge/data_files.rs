//! Cutting a name out of a file that a directive reads, so that the rest can still be read.

use jsonc_parser::ParseOptions;
use jsonc_parser::cst::{CstNode, CstRootNode};
use serde::de::IgnoredAny;

use crate::model::words::Mention;

/// Also returns the parts that went: records of JSON, and lines of any other text.
pub fn without_mentions(text: &str, mention: &Mention) -> (String, Vec<String>) {
    let mut lost = Vec::new();
    let is_json = text.trim_start().starts_with(['{', '[']) && serde_json::from_str::<IgnoredAny>(text).is_ok();
    if let Some(root) = is_json.then(|| CstRootNode::parse(text, &ParseOptions::default()).ok()).flatten() {
        root.value().inspect(|value| prune(value, mention, &mut lost));
        return (root.to_string(), lost);
    }
    let lines = Vec::from_iter(text.split_inclusive('\n'));
    let gone = mention.lines_in(&lines);
    lost.extend(gone.iter().map(|line| lines[*line].to_owned()));
    let kept = lines.iter().enumerate().filter(|(line, _)| gone.binary_search(line).is_err());
    (kept.map(|(_, line)| *line).collect(), lost)
}

/// Each member of an object or an array, with its value.
fn members(container: &CstNode) -> Vec<(CstNode, CstNode)> {
    let value = |member: CstNode| member.as_object_prop().and_then(|property| property.value()).unwrap_or(member);
    container.children_exclude_trivia_and_tokens().into_iter().map(|member| (member.clone(), value(member))).collect()
}

fn prune(container: &CstNode, mention: &Mention, lost: &mut Vec<String>) {
    let is_container = |node: &CstNode| matches!(node, CstNode::Container(_));
    for (member, value) in members(container) {
        let key = member.as_object_prop().and_then(|property| property.decoded_name()).unwrap_or_default();
        // An object is one record, and so is an array in an array. Any other array is a list of such.
        let is_record = value.as_object().is_some() || value.as_array().is_some() && container.as_array().is_some();
        let own =
            if is_record { members(&value).into_iter().map(|(_, value)| value).collect() } else { vec![value.clone()] };
        let cells = Vec::from_iter(own.iter().filter(|node| !is_container(node)).map(CstNode::to_string));
        if mention.is_in(&key) || mention.is_among(&cells) {
            lost.push(member.to_string());
            member.remove();
        } else if is_container(&value) {
            prune(&value, mention, lost);
        }
    }
}
