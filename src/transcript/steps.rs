//! Keeps the tree of steps, in constant time for each event.

use std::collections::{HashMap, HashSet};

use super::view::{Step, StepKind, StepStatus};
use crate::event::{ConversationStreamEvent, SUBAGENT_NAME, step_failed};
use crate::field::{List, Text};

type Steps = List<Box<Step>>;

#[derive(Clone, Debug, Default)]
pub(super) struct StepIndex {
    /// The steps that may still end. A later step may use a finished one's id again.
    open: HashMap<Text, usize>,
    /// Where children go: the latest step with each id, even a finished one.
    parents: HashMap<Text, usize>,
    /// The steps whose title is more than their name. Comparing the two each time would be quadratic.
    titled: HashSet<usize>,
    /// Child steps have no ids, so they are known by parent, name and arguments.
    open_children: HashMap<(usize, Text, Text), Vec<usize>>,
    /// Each step that was ever left running, and its child's place if it is one.
    running: Vec<(usize, Option<usize>)>,
}

impl StepIndex {
    pub fn of(steps: &Steps) -> Self {
        let mut index = Self::default();
        for (place, step) in steps.iter().enumerate() {
            index.track(place, step);
            index.track_title(place, step);
            for (child_place, child) in step.children.iter().enumerate() {
                index.track_child(place, child_place, child);
            }
        }
        index
    }

    /// Applies `event` if it is about a step. Gives the step's place, unless it is a child.
    pub fn push(&mut self, steps: &mut Steps, event: &ConversationStreamEvent) -> Option<usize> {
        match reported_step(event)? {
            Report::Own(step) => {
                // The program runs each call that it is offered, even if two share an id.
                if matches!(event, ConversationStreamEvent::NodeToolUseStarted(start) if start.call_number > 0) {
                    self.open.remove(&step.id);
                }
                Some(self.update(steps, step))
            }
            Report::Child { parent, child } => {
                self.update_child(steps, parent, child);
                None
            }
        }
    }

    /// Ends the step at `place` with what the program's tool gave.
    pub fn finish_at(&mut self, steps: &mut Steps, place: usize, content: &Text, is_error: bool) {
        let step = &mut steps[place];
        if self.open.get(&step.id) == Some(&place) {
            self.open.remove(&step.id);
        }
        step.status = if is_error { StepStatus::Failed } else { StepStatus::Succeeded };
        step.error = if is_error { content.clone() } else { Text::default() };
        step.result = if is_error { Text::default() } else { content.clone() };
    }

    pub fn mark_unfinished(&mut self, steps: &mut Steps) {
        for (place, child_place) in self.running.drain(..) {
            let parent = &mut steps[place];
            let step = match child_place {
                Some(child_place) => &mut parent.children[child_place],
                None => parent,
            };
            if step.status == StepStatus::Running {
                step.status = StepStatus::Unfinished;
            }
        }
    }

    fn update(&mut self, steps: &mut Steps, news: Step) -> usize {
        let place = self.open.remove(&news.id).unwrap_or(steps.len());
        let has_own_title = self.titled.contains(&place);
        let gains_title = !has_own_title && !news.title.is_empty();
        merge_at(steps, place, news, has_own_title);
        if gains_title {
            self.track_title(place, &steps[place]);
        }
        self.track(place, &steps[place]);
        place
    }

    fn track_title(&mut self, place: usize, step: &Step) {
        if step.title != step.name {
            self.titled.insert(place);
        }
    }

    fn update_child(&mut self, steps: &mut Steps, parent: Step, child: Step) {
        let place = self.parents.get(&parent.id).copied().unwrap_or(steps.len());
        if place == steps.len() {
            self.update(steps, parent);
        }
        let children = &mut steps[place].children;
        let key = (place, child.name.clone(), child.arguments.clone());
        let child_place = self.open_children.get_mut(&key).and_then(Vec::pop).unwrap_or(children.len());
        merge_at(children, child_place, child, true);
        self.track_child(place, child_place, &children[child_place]);
    }

    fn track(&mut self, place: usize, step: &Step) {
        if !step.id.is_empty() {
            self.parents.insert(step.id.clone(), place);
        }
        if !is_open(step) {
            self.open.remove(&step.id);
            return;
        }
        if !step.id.is_empty() {
            self.open.insert(step.id.clone(), place);
        }
        self.running.push((place, None));
    }

    fn track_child(&mut self, place: usize, child_place: usize, child: &Step) {
        if is_open(child) {
            self.open_children
                .entry((place, child.name.clone(), child.arguments.clone()))
                .or_default()
                .push(child_place);
            self.running.push((place, Some(child_place)));
        }
    }
}

fn is_open(step: &Step) -> bool {
    matches!(step.status, StepStatus::Running | StepStatus::Unfinished)
}

/// An end often repeats less than its start said, so what is known stands.
fn merge_at(steps: &mut Steps, place: usize, mut news: Step, keeps_title: bool) {
    if let Some(known) = steps.get_mut(place) {
        news.name = known.name.or(&news.name).clone();
        news.title = if keeps_title { &known.title } else { news.title.or(&news.name) }.clone();
        news.arguments = known.arguments.or(&news.arguments).clone();
        news.children = std::mem::take(&mut known.children);
        **known = news;
    } else {
        news.title = news.title.or(&news.name).clone();
        steps.push(Box::new(news));
    }
}

enum Report {
    Own(Step),
    /// `parent` stands in if its start never came.
    Child {
        parent: Step,
        child: Step,
    },
}

fn reported_step(event: &ConversationStreamEvent) -> Option<Report> {
    let none = &Text::default();
    let subagent = |id, goal, prompt| Step::running(StepKind::Subagent, id, &SUBAGENT_NAME.into(), goal, prompt);
    let child = |name, arguments, status: &Text, milliseconds: i64| {
        let step = Step::running(StepKind::Tool, none, name, none, arguments);
        if *status == "running" { step } else { step.ended(status, none, none, milliseconds as f64 / 1000.0) }
    };
    Some(match event {
        ConversationStreamEvent::NodeToolUseStarted(it) => {
            let (name, title) = (it.tool_func_name.or(&it.tool_name), it.tips.or(&it.tool_name));
            Report::Own(Step::running(StepKind::Tool, &it.tool_use_id, name, title, &it.tool_args))
        }
        ConversationStreamEvent::NodeToolUseFinished(it) => {
            let (name, title) = (it.tool_func_name.or(&it.tool_name), it.tips.or(&it.tool_name));
            let step = Step::running(StepKind::Tool, &it.tool_use_id, name, title, &it.tool_args);
            let result = it.outputs.text.or(it.outputs.data_json.text());
            Report::Own(step.ended(&it.status, &it.error, result, it.elapsed_time))
        }
        ConversationStreamEvent::SubagentStarted(it) => Report::Own(subagent(&it.tool_use_id, &it.goal, &it.prompt)),
        ConversationStreamEvent::SubagentProgress(it) => Report::Child {
            parent: subagent(&it.parent_tool_call_id, none, none),
            child: child(&it.subagent_tool_name, &it.subagent_tool_args, &it.subagent_status, it.subagent_duration_ms),
        },
        ConversationStreamEvent::SubagentFinished(it) => {
            let step = subagent(&it.tool_use_id, &it.outputs.goal, none);
            Report::Own(step.ended(&it.status, &it.error, &it.outputs.result, it.elapsed_time))
        }
        ConversationStreamEvent::AgentToolStarted(it) => {
            let (name, title) = (it.agent_tool_name.or(&it.tool_name), it.title.or(&it.tips).or(&it.tool_name));
            Report::Own(Step::running(StepKind::Agent, &it.tool_use_id, name, title, &it.tool_args))
        }
        ConversationStreamEvent::AgentToolProgress(it) => Report::Child {
            parent: Step::running(StepKind::Agent, &it.parent_tool_call_id, &it.agent_tool_name, none, none),
            child: child(&it.inner_tool_name, &it.inner_tool_args, &it.status, it.duration_ms),
        },
        ConversationStreamEvent::AgentToolFinished(it) => {
            let step = Step::running(StepKind::Agent, &it.tool_use_id, &it.agent_tool_name, &it.tips, &it.tool_args);
            Report::Own(step.ended(&it.status, &it.error, it.outputs_json.text(), it.elapsed_time))
        }
        _ => return None,
    })
}

impl Step {
    fn running(kind: StepKind, id: &Text, name: &Text, title: &Text, arguments: &Text) -> Self {
        let (id, name, title, arguments) = (id.clone(), name.clone(), title.clone(), arguments.clone());
        Self { kind, id, name, title, arguments, ..Self::default() }
    }

    fn ended(self, status: &str, error: &Text, result: &Text, elapsed_time: f64) -> Self {
        let status = if step_failed(status, error) { StepStatus::Failed } else { StepStatus::Succeeded };
        Self { status, error: error.clone(), result: result.clone(), elapsed_time, ..self }
    }
}
