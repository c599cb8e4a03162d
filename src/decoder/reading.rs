//! Takes one frame through the fast path or its dialect's reader, and says where its faults are.

use super::auto::text_of;
use super::model::Model;
use crate::dialect::{Dialect, Ending, Output, Read, Reader, Shapes, Sink, detect};
use crate::error::{Error, ErrorKind, excerpt};
use crate::field::Text;
use crate::frame::{Ahead, Frame, Framer, Framing};

pub(super) struct FrameReader<E> {
    pub dialect: Dialect,
    reader: Box<dyn Reader<E>>,
    pub out: Sink<E>,
    shapes: Shapes,
    pub think_tags: bool,
    pub fast_frames: u64,
}

impl<E: Model> FrameReader<E> {
    pub fn new(dialect: Dialect, gather_limit: usize) -> Self {
        let (reader, out) = (E::reader(dialect, false), Sink::new(gather_limit));
        Self { dialect, reader, out, shapes: Shapes::default(), think_tags: false, fast_frames: 0 }
    }

    pub fn switch_to(&mut self, dialect: Dialect, has_lost_frame: bool) {
        self.dialect = dialect;
        self.reader = E::reader(dialect, self.think_tags);
        if has_lost_frame {
            self.reader.lose_frame();
        }
    }

    /// Lets a new reader know of a frame whose events have been given already.
    pub fn read_again(&mut self, frame: &Frame, framing: Framing, limit: usize) {
        let out = std::mem::replace(&mut self.out, Sink::new(limit));
        self.read(frame, framing, limit);
        self.out = out;
    }

    /// Reads the next frame straight from the input if it has a known shape, which also tells where it ends.
    #[inline(always)]
    pub fn read_unframed(&mut self, framer: &mut Framer) -> bool {
        if self.shapes.is_empty() {
            return false;
        }
        let Some(len) = framer.look_ahead().and_then(|ahead| self.read_quickly(&ahead)) else { return false };
        framer.take_ahead(len);
        true
    }

    #[inline(never)]
    pub fn read_framed(&mut self, framer: &Framer) {
        let frame = framer.frame();
        if frame.is_error || self.read_quickly(&Ahead::of(framer.frame())).is_none() {
            self.read(&frame, framer.framing(), framer.limit());
        }
    }

    /// Gives the frame's length, if it had a known shape and so was read.
    #[inline(always)]
    fn read_quickly(&mut self, ahead: &Ahead) -> Option<usize> {
        let repeat = self.shapes.read(ahead, &mut self.out.raw_json)?;
        let len = self.out.raw_json.len();
        self.reader.repeat(repeat, &mut self.out);
        self.fast_frames += 1;
        Some(len)
    }

    #[inline(never)]
    pub fn read(&mut self, frame: &Frame, framing: Framing, limit: usize) {
        #[cfg(lbstream_forced_panic)]
        assert!(frame.data != b"panic", "the test build panics on this frame");
        self.leave_frame();
        if frame.data == b"[DONE]" {
            self.shapes.clear();
            return self.reader.read_done_marker(&mut self.out);
        }
        let json = Text::from(&*text_of(frame.data));
        // Each byte that is not UTF-8 has become three.
        if json.len() > limit.max(frame.data.len()) {
            return self.refuse(oversized(limit));
        }
        self.out.raw_json = json.clone();
        if let Err(error) = self.parse(&Frame { name: frame.name, data: &json, is_error: frame.is_error }, framing) {
            self.refuse(error);
        }
    }

    fn parse(&mut self, frame: &Frame<'_, str>, framing: Framing) -> Result<(), Error> {
        let row = self.dialect.row();
        let foreign_owner = || detect::foreign_owner(frame, framing, row.dialect);
        let foreign = |expectation: &str, owner: String| {
            Error::new(ErrorKind::WrongFormat, format!("{expectation}, but this frame belongs to {owner}"))
        };
        if !row.framings.contains(&framing)
            && let Some(owner) = foreign_owner()
        {
            return Err(foreign(&format!("expected {}", row.title), owner));
        }
        match self.reader.read(frame, &mut self.out) {
            Ok(Read::Other) => self.shapes.clear(),
            Ok(Read::Aside) => {}
            Ok(Read::Delta(shape)) => self.shapes.remember(shape),
            Ok(Read::Unknown(name)) => match foreign_owner() {
                Some(owner) => return Err(foreign(&format!("expected {}, which has no `{name}`", row.title), owner)),
                None => self.reader.pass_on(name, &mut self.out),
            },
            Err(error) if error.kind() == ErrorKind::WrongFormat => {
                return Err(foreign_owner().map(|owner| foreign(error.message(), owner)).unwrap_or(error));
            }
            Err(error) => return Err(error),
        }
        Ok(())
    }

    pub fn refuse(&mut self, error: Error) {
        self.shapes.clear();
        self.reader.lose_frame();
        self.out.lose_frame();
        self.out.fault(error);
    }

    pub fn finish(&mut self, ending: Ending) {
        self.leave_frame();
        self.shapes.clear();
        self.reader.finish(ending, &mut self.out);
    }

    /// What comes now is not caused by the last frame.
    pub fn leave_frame(&mut self) {
        self.out.raw_json = Text::default();
        self.out.run_id = Text::default();
    }

    /// Tells the faults in the queue which frame they are about.
    #[cold]
    pub fn locate_faults(&mut self, data: &[u8], (number, offset): (u64, u64)) {
        self.out.has_new_faults = false;
        for output in &mut self.out.queue {
            let Output::Fault(error) = output else { continue };
            error.0.frame_number = number;
            error.0.byte_offset = offset;
            error.0.excerpt = excerpt(data);
            if number > 0 {
                *error = error.clone().within(format_args!("frame {number} at byte {offset}"));
            }
        }
    }

    /// The JSON and run id for the event that has just been taken.
    #[inline(always)]
    pub fn source(&mut self) -> (Text, Text) {
        let out = &mut self.out;
        // Nearly every frame gives one event, which can take these and count no references.
        if out.queue.is_empty() {
            (std::mem::take(&mut out.raw_json), std::mem::take(&mut out.run_id))
        } else {
            (out.raw_json.clone(), out.run_id.clone())
        }
    }
}

pub(super) fn oversized(limit: usize) -> Error {
    Error::new(ErrorKind::Limit, format!("it is over the size limit of {limit} bytes"))
}
