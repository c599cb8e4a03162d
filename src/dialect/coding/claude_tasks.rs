//! Claude Code's plan, which its tools `TaskCreate` and `TaskUpdate` change one task at a time.

use crate::event::PlanEntry;
use crate::field::{List, Text};
use crate::json::value::Object;
use crate::json::write::ObjectWriter;

/// Each change gives the whole plan, so its size has a bound.
const MOST_TASKS: usize = 128;
const LONGEST_TEXT: usize = 500;

/// Each with its id.
#[derive(Default)]
pub(super) struct Tasks(Vec<(Text, PlanEntry)>);

impl Tasks {
    pub fn are_changed_by(tool: &str) -> bool {
        matches!(tool, "TaskCreate" | "TaskUpdate")
    }

    /// For a call that has its `output`, and the `words` that the model was told. False if nothing changed.
    pub fn change(&mut self, tool: &str, arguments: &str, output: &Object, words: &str) -> bool {
        if !Self::are_changed_by(tool) || output.get("success").raw() == "false" {
            return false;
        }
        let input = ObjectWriter::copy_of(arguments, &[]);
        let subject = shortened(&input.text_at("subject"));
        if tool == "TaskCreate" {
            let told = words.split_once('#').and_then(|(_, rest)| rest.split_whitespace().next()).unwrap_or_default();
            let id = shortened(&output.get("task").object_or_empty().str("id")).or(&shortened(told)).clone();
            self.0.push((id, PlanEntry { content: subject, ..Default::default() }));
            self.0.drain(..self.0.len().saturating_sub(MOST_TASKS));
            return true;
        }
        let id = shortened(&crate::json::scalar::text(input.json_at("taskId")));
        let Some(index) = self.0.iter().rposition(|task| task.0 == id) else { return false };
        let task = &mut self.0[index].1;
        task.content = subject.or(&task.content).clone();
        match &*input.text_at("status") {
            "" => {}
            "deleted" => _ = self.0.remove(index),
            _ => task.status = serde_json::from_str(input.json_at("status")).unwrap_or_default(),
        }
        true
    }

    pub fn plan(&self) -> List<Box<PlanEntry>> {
        self.0.iter().map(|(_, task)| Box::new(task.clone())).collect()
    }
}

fn shortened(text: &str) -> Text {
    text.chars().take(LONGEST_TEXT).collect::<String>().into()
}
