//! The way from a job or a reply to its run, from any thread.

use std::sync::Weak;

use super::machine::Run;
use crate::runtime::process::is_forked;
use crate::stream::{Outlet, Source};

pub(super) trait HasRun: Source {
    /// The run, which has been told the time.
    fn run(&mut self) -> &mut Run;
}

#[derive(Clone)]
pub(super) struct RunLink(pub Weak<Outlet<dyn HasRun>>);

impl RunLink {
    /// `None` if the run is gone.
    pub fn change<T>(&self, change: impl FnOnce(&mut Run) -> T) -> Option<T> {
        let outlet = self.0.upgrade().filter(|_| !is_forked())?;
        Some(outlet.change(|source| change(source.run())))
    }
}
