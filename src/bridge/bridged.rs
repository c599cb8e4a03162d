//! A reader of one model, seen through a bridge.

use crate::dialect::{Ending, Frame, Output, Read, Reader, Repeat, Sink};
use crate::error::Error;
use crate::event::EventModel;
use crate::field::{Json, Text};

/// Translates the events of one stream.
pub(crate) trait Bridge: Send {
    type From: EventModel;
    type To: EventModel;

    /// Whether `translate` needs this event's data as it was sent, to pass it on.
    fn needs_sent_data(_event: &Self::From) -> bool {
        false
    }

    fn translate(&mut self, event: Self::From, sent_data: &Json, ends_run: bool, out: &mut Sink<Self::To>);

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
        let mut between = Sink::new(0);
        between.needs_sent_data = B::needs_sent_data;
        Self { reader, between, bridge }
    }

    fn relay<T>(
        &mut self,
        out: &mut Sink<B::To>,
        step: impl FnOnce(&mut dyn Reader<B::From>, &mut Sink<B::From>) -> T,
    ) -> T {
        self.between.gather_limit = out.gather_limit;
        self.between.raw_json = std::mem::take(&mut out.raw_json);
        let result = step(&mut *self.reader, &mut self.between);
        self.translate_queue(out);
        result
    }

    fn translate_queue(&mut self, out: &mut Sink<B::To>) {
        out.raw_json = std::mem::take(&mut self.between.raw_json);
        out.run_id = std::mem::take(&mut self.between.run_id);
        let sent_data = std::mem::take(&mut self.between.sent_data);
        while let Some(output) = self.between.pop() {
            match output {
                Output::Event { event, ends_run } => self.bridge.translate(event, &sent_data, ends_run, out),
                Output::Fault(error) => {
                    self.bridge.lose_frame();
                    out.fault(error);
                }
            }
        }
        self.between.trim_idle();
    }
}

impl<B: Bridge> Reader<B::To> for Bridged<B> {
    fn read(&mut self, frame: &Frame<'_, str>, out: &mut Sink<B::To>) -> Result<Read, Error> {
        self.relay(out, |reader, between| reader.read(frame, between))
    }

    fn pass_on(&mut self, name: Text, out: &mut Sink<B::To>) {
        self.relay(out, |reader, between| reader.pass_on(name, between));
    }

    fn repeat(&mut self, repeat: Repeat<'_>, out: &mut Sink<B::To>) {
        self.relay(out, |reader, between| reader.repeat(repeat, between));
    }

    fn lose_frame(&mut self) {
        self.reader.lose_frame();
        self.between.lose_frame();
        self.bridge.lose_frame();
    }

    fn read_done_marker(&mut self, out: &mut Sink<B::To>) {
        self.relay(out, |reader, between| reader.read_done_marker(between));
    }

    fn finish(&mut self, ending: Ending, out: &mut Sink<B::To>) {
        self.relay(out, |reader, between| reader.finish(ending, between));
        self.bridge.finish(out);
    }
}
