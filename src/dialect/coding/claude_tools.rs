//! What the tools of Claude Code do, as their names and arguments tell.

use super::location;
use crate::error::Error;
use crate::event::{FileDiff, PlanEntry, ToolDetails, ToolKind};
use crate::field::{List, Text};
use crate::json::value::{Object, Value};

/// Each diff repeats its path, so a longer one, which no system takes, gets none.
const LONGEST_PATH: usize = 4096;

pub(super) fn details(name: &str, input: &Object) -> Result<Option<Box<ToolDetails>>, Error> {
    let (kind, subject) = match name {
        "Read" => (ToolKind::Read, "file_path"),
        "Edit" | "MultiEdit" | "Write" => (ToolKind::Edit, "file_path"),
        "NotebookEdit" => (ToolKind::Edit, "notebook_path"),
        "Grep" | "Glob" => (ToolKind::Search, "pattern"),
        "Bash" | "PowerShell" => (ToolKind::Execute, "command"),
        "WebFetch" => (ToolKind::Fetch, "url"),
        "WebSearch" => (ToolKind::Fetch, "query"),
        "Agent" | "Task" => (ToolKind::Think, "description"),
        _ => return Ok(None),
    };
    let title = format!("{name} {}", input.str(subject)).trim_end().into();
    let path = input.get("file_path").or(input.get("notebook_path")).or(input.get("path"));
    let shared_path = path.text();
    let diff = |old_text, new_text| Box::new(FileDiff { path: shared_path.clone(), old_text, new_text });
    let replacement = |edit: &Object| diff(edit.text("old_string"), edit.text("new_string"));
    let diffs = match name {
        "Write" => [diff(Text::default(), input.text("content"))].into_iter().collect(),
        "Edit" => [replacement(input)].into_iter().collect(),
        "MultiEdit" if shared_path.len() <= LONGEST_PATH => {
            input.get("edits").list_or_empty()?.into_iter().map(|edit| replacement(&edit.object_or_empty())).collect()
        }
        _ => List::default(),
    };
    let locations = location(path, input.get(if name == "Read" { "offset" } else { "line" })).into_iter().collect();
    Ok(Some(Box::new(ToolDetails { title, kind, locations, diffs })))
}

/// Claude Code's `todos` and ACP's `entries` have the same form.
pub(super) fn plan(tasks: Value) -> Result<List<Box<PlanEntry>>, Error> {
    let entry =
        |task: Object| Box::new(PlanEntry { content: task.text("content"), status: super::named(task.get("status")) });
    Ok(tasks.list_or_empty()?.into_iter().map(Value::object_or_empty).map(entry).collect())
}
