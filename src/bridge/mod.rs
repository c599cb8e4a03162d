//! One event model read as the other.

mod to_agent;
mod to_conversation;

pub(crate) use to_agent::ToAgent;
pub(crate) use to_conversation::ToConversation;

use crate::dialect::{Output, Reader, Repeatable, Sink};
use crate::error::Error;
use crate::event::Event;
use crate::field::Text;

/// Translates the events of one stream.
pub(crate) trait Bridge: Send {
    type From: Event;
    type To: Event;

    fn translate(&mut self, event: Self::From, ends_run: bool, out: &mut Sink<Self::To>);

    fn lose_frame(&mut self) {}

    fn finish(&mut self, _out: &mut Sink<Self::To>) {}
}

/// A reader of one model, seen through a bridge as a reader of the other.
pub(crate) struct Bridged<B: Bridge> {
    reader: Box<dyn Reader<B::From>>,
    between: Sink<B::From>,
    bridge: B,
}

impl<B: Bridge> Bridged<B> {
    pub fn new(reader: Box<dyn Reader<B::From>>, bridge: B) -> Self {
        Self { reader, between: Sink::new(0), bridge }
    }

    fn relay<T>(
        &mut self,
        out: &mut Sink<B::To>,
        step: impl FnOnce(&mut dyn Reader<B::From>, &mut Sink<B::From>) -> T,
    ) -> T {
        self.between.gather_limit = out.gather_limit;
        let result = step(&mut *self.reader, &mut self.between);
        out.run_id = std::mem::take(&mut self.between.run_id);
        while let Some(output) = self.between.queue.pop_front() {
            match output {
                Output::Event { event, ends_run } => self.bridge.translate(event, ends_run, out),
                Output::Fault(error) => {
                    self.bridge.lose_frame();
                    out.fault(error);
                }
            }
        }
        self.between.trim_idle();
        result
    }
}

impl<B: Bridge> Reader<B::To> for Bridged<B> {
    fn read(&mut self, frame: &str, out: &mut Sink<B::To>) -> Result<Repeatable, Error> {
        self.relay(out, |reader, between| reader.read(frame, between))
    }

    fn repeat(&mut self, text: Text, out: &mut Sink<B::To>) {
        self.relay(out, |reader, between| reader.repeat(text, between));
    }

    fn set_time(&mut self, time: i64) {
        self.reader.set_time(time);
    }

    fn lose_frame(&mut self) {
        self.reader.lose_frame();
        self.between.lose_frame();
        self.bridge.lose_frame();
    }

    fn read_done_marker(&mut self, out: &mut Sink<B::To>) {
        self.relay(out, |reader, between| reader.read_done_marker(between));
    }

    fn finish(&mut self, out: &mut Sink<B::To>) {
        self.relay(out, |reader, between| reader.finish(between));
        self.bridge.finish(out);
    }
}
