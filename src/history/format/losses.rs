//! What a request that was read loses in another format.

use std::collections::BTreeSet;

use super::rules::Rules;
use crate::history::conversation::{Conversation, SourceRequest};
use crate::history::options::{Effort, Setting};
use crate::history::part::Part;
use crate::json::write::ObjectWriter;

pub(super) fn of(chat: &Conversation, source: &SourceRequest, read_by: &Rules, written_by: &Rules) -> Vec<String> {
    let (options, mut names) = (&chat.options, BTreeSet::new());
    let has_neutral_form = |setting| match setting {
        Setting::OutputSchema => !options.output_schema.is_empty(),
        Setting::Thinking => options.effort != Effort::Default || options.thinking_budget.is_some(),
        _ => true,
    };
    let carried: Vec<_> =
        read_by.spellings.iter().filter(|(setting, _)| has_neutral_form(*setting)).map(|(_, path)| *path).collect();
    add_members(&ObjectWriter::copy_of(&source.members, &[]), "", &carried, &mut names);

    for tool in chat.provider_tools.iter().filter(|tool| tool.dialect != written_by.dialect) {
        let tool = ObjectWriter::copy_of(&tool.json, &[]);
        let kind = if tool.has("type") { tool.text_at("type") } else { tool.keys().next().unwrap_or_default().into() };
        if !chat.tools.all().iter().any(|it| it.stands_for.is_some()) || !matches!(&*kind, "custom" | "namespace") {
            names.insert(format!("tools.{kind}"));
        }
    }
    let is_strict = |tool: ObjectWriter| tool.object_at("function").unwrap_or(tool).json_at("strict") == "true";
    if chat
        .tools
        .all()
        .iter()
        .flat_map(|tool| &tool.native)
        .any(|native| is_strict(ObjectWriter::copy_of(&native.json, &[])))
    {
        names.insert("tools.strict".into());
    }
    if options.has_single_calls && !written_by.can_limit_calls {
        names.insert("parallel_tool_calls".into());
    }
    let unsigned =
        chat.entries.iter().filter(|turn| turn.signed.iter().all(|it| it.dialect != written_by.dialect.name()));
    if unsigned.flat_map(|turn| &turn.parts).any(|part| matches!(part, Part::Reasoning(_))) {
        names.insert("messages.reasoning".into());
    }
    names.into_iter().collect()
}

fn add_members(object: &ObjectWriter, prefix: &str, carried: &[&str], names: &mut BTreeSet<String>) {
    for (key, _) in object.members().filter(|(_, json)| !crate::field::is_blank(json) && *json != "null") {
        let (path, inside) = (format!("{prefix}{key}"), format!("{prefix}{key}."));
        if carried.iter().any(|known| known.starts_with(&inside)) {
            add_members(&object.object_at(key).unwrap_or_default(), &inside, carried, names);
        } else if !carried.contains(&&*path) {
            names.insert(path);
        }
    }
}
