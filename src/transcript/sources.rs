//! Joins the mentions of a source into one entry.

use std::collections::HashMap;

use super::view::Source;
use crate::field::{List, Text};

/// Finds a source in constant time, by its number or, where it came without one, by what it is.
#[derive(Clone, Default)]
pub(super) struct SourceIndex {
    by_number: HashMap<i32, usize>,
    by_identity: HashMap<Text, usize>,
    highest_number: i32,
}

pub(super) struct Joined {
    pub position: usize,
    pub is_changed: bool,
}

impl SourceIndex {
    pub fn of(sources: &[Box<Source>]) -> Self {
        let mut index = Self::default();
        for (position, source) in sources.iter().enumerate() {
            index.track(position, source);
        }
        index
    }

    /// The number for a source that came without one: the one that it has, or the next.
    pub fn number_for(&self, sources: &[Box<Source>], news: &Source) -> i32 {
        match self.by_identity.get(identity(news)) {
            Some(&position) => sources[position].index,
            None => self.highest_number.saturating_add(1),
        }
    }

    /// Adds `news`, or fills the gaps of the entry that it already has.
    pub fn join(&mut self, sources: &mut List<Box<Source>>, news: Source) -> Joined {
        let known =
            if news.index == 0 { self.by_identity.get(identity(&news)) } else { self.by_number.get(&news.index) };
        let Some(&position) = known else {
            self.track(sources.len(), &news);
            sources.push(Box::new(news));
            return Joined { position: sources.len() - 1, is_changed: true };
        };
        let known = &mut sources[position];
        let mut is_changed = false;
        for (gap, value) in [
            (&mut known.ref_type, news.ref_type),
            (&mut known.id, news.id),
            (&mut known.title, news.title),
            (&mut known.url, news.url),
            (&mut known.description, news.description),
            (&mut known.publisher, news.publisher),
        ] {
            if gap.is_empty() && !value.is_empty() {
                *gap = value;
                is_changed = true;
            }
        }
        if is_changed {
            self.track(position, &sources[position]);
        }
        Joined { position, is_changed }
    }

    fn track(&mut self, position: usize, source: &Source) {
        self.highest_number = self.highest_number.max(source.index);
        self.by_number.entry(source.index).or_insert(position);
        self.by_identity.entry(identity(source).clone()).or_insert(position);
    }
}

fn identity(source: &Source) -> &Text {
    source.url.or(&source.id).or(&source.title).or(&source.description)
}
