//! Keeps the tree of steps, in constant time for each event.

use std::collections::{HashMap, HashSet};

use super::view::{Step, StepKind, StepStatus};
use crate::event::ToolDetails;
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
    /// Each step that was ever left running, and its child's index if it is one.
    running: Vec<(usize, Option<usize>)>,
}

impl StepIndex {
    pub fn of(steps: &Steps) -> Self {
        let mut known = Self::default();
        for (index, step) in steps.iter().enumerate() {
            known.track(index, step);
            known.track_title(index, step);
            for (child_index, child) in step.children.iter().enumerate() {
                known.track_child(index, child_index, child);
            }
        }
        known
    }

    /// Adds a call for the program, which runs each that it is offered, even if two share an id.
    pub fn offer(&mut self, steps: &mut Steps, step: Step) -> usize {
        self.open.remove(&step.id);
        self.update(steps, step)
    }

    /// Ends the step at `index` with what the program's tool gave.
    pub fn finish_at(&mut self, steps: &mut Steps, index: usize, content: &Text, is_error: bool) {
        let step = &mut steps[index];
        if self.open.get(&step.id) == Some(&index) {
            self.open.remove(&step.id);
        }
        step.status = if is_error { StepStatus::Failed } else { StepStatus::Succeeded };
        step.error = if is_error { content.clone() } else { Text::default() };
        step.result = if is_error { Text::default() } else { content.clone() };
    }

    pub fn mark_unfinished(&mut self, steps: &mut Steps) {
        for (index, child_index) in self.running.drain(..) {
            let parent = &mut steps[index];
            let step = match child_index {
                Some(child_index) => &mut parent.children[child_index],
                None => parent,
            };
            if step.status == StepStatus::Running {
                step.status = StepStatus::Unfinished;
            }
        }
    }

    /// Adds a step, or what is new of one. Gives its index.
    pub fn update(&mut self, steps: &mut Steps, news: Step) -> usize {
        let index = self.open.remove(&news.id).unwrap_or(steps.len());
        let has_own_title = self.titled.contains(&index);
        let gains_title = !has_own_title && !news.title.is_empty();
        merge_at(steps, index, news, has_own_title);
        if gains_title {
            self.track_title(index, &steps[index]);
        }
        self.track(index, &steps[index]);
        index
    }

    pub fn report(&self, steps: &mut Steps, id: &Text, progress: &Text) {
        if let Some(&index) = self.open.get(id) {
            steps[index].progress = progress.clone();
        }
    }

    pub fn describe(&mut self, steps: &mut Steps, id: &Text, details: &ToolDetails) {
        let Some(&index) = self.parents.get(id) else { return };
        let step = &mut steps[index];
        step.details = Some(Box::new(details.clone()));
        if !details.title.is_empty() {
            step.title = details.title.clone();
            self.track_title(index, step);
        }
    }

    fn track_title(&mut self, index: usize, step: &Step) {
        if step.title != step.name {
            self.titled.insert(index);
        }
    }

    pub fn update_child(&mut self, steps: &mut Steps, parent: Step, child: Step) {
        let index = self.parents.get(&parent.id).copied().unwrap_or(steps.len());
        if index == steps.len() {
            self.update(steps, parent);
        }
        let children = &mut steps[index].children;
        let key = (index, child.name.clone(), child.arguments.clone());
        let child_index = self.open_children.get_mut(&key).and_then(Vec::pop).unwrap_or(children.len());
        merge_at(children, child_index, child, true);
        self.track_child(index, child_index, &children[child_index]);
    }

    fn track(&mut self, index: usize, step: &Step) {
        if !step.id.is_empty() {
            self.parents.insert(step.id.clone(), index);
        }
        if !is_open(step) {
            self.open.remove(&step.id);
            return;
        }
        if !step.id.is_empty() {
            self.open.insert(step.id.clone(), index);
        }
        self.running.push((index, None));
    }

    fn track_child(&mut self, index: usize, child_index: usize, child: &Step) {
        if is_open(child) {
            self.open_children
                .entry((index, child.name.clone(), child.arguments.clone()))
                .or_default()
                .push(child_index);
            self.running.push((index, Some(child_index)));
        }
    }
}

fn is_open(step: &Step) -> bool {
    matches!(step.status, StepStatus::Running | StepStatus::Unfinished)
}

/// An end often repeats less than its start said, so what is known stands.
fn merge_at(steps: &mut Steps, index: usize, mut news: Step, keeps_title: bool) {
    if let Some(known) = steps.get_mut(index) {
        news.kind = if news.kind == StepKind::Tool { known.kind } else { news.kind };
        news.name = known.name.or(&news.name).clone();
        news.title = if keeps_title { &known.title } else { news.title.or(&news.name) }.clone();
        news.arguments = known.arguments.or(&news.arguments).clone();
        news.children = std::mem::take(&mut known.children);
        news.details = known.details.take();
        **known = news;
    } else {
        news.title = news.title.or(&news.name).clone();
        steps.push(Box::new(news));
    }
}
