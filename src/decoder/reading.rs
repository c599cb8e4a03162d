//! Takes one frame through the fast path or its dialect's reader, and says where its faults are.

use super::auto::text_of;
use super::model::Model;
use crate::dialect::{Dialect, Ending, Output, Read, Reader, Shapes, Sink, detect};
use crate::error::{Error, ErrorKind, excerpt};
use crate::event::Decoded;
use crate::field::Text;
use crate::frame::{Frame, Framer, Framing};

pub(super) struct Reading<E> {
    pub dialect: Dialect,
    reader: Box<dyn Reader<E>>,
    pub out: Sink<E>,
    shapes: Shapes,
    pub fast_frames: u64,
}

impl<E: Model> Reading<E> {
    pub fn new(dialect: Dialect, gather_limit: usize) -> Self {
        let (reader, out) = (E::reader(dialect), Sink::new(gather_limit));
        Self { dialect, reader, out, shapes: Shapes::default(), fast_frames: 0 }
    }

    pub fn switch_to(&mut self, dialect: Dialect, has_lost_frame: bool) {
        self.dialect = dialect;
        self.reader = E::reader(dialect);
        if has_lost_frame {
            self.reader.lose_frame();
        }
    }

    /// Reads the next frame straight from the input if it has a known shape, which also tells where it ends.
    #[inline]
    pub fn read_unframed(&mut self, framer: &mut Framer) -> bool {
        if self.shapes.is_empty() {
            return false;
        }
        let Some(ahead) = framer.look_ahead() else { return false };
        let Some(len) = self.read_quickly(&ahead.frame, |len| ahead.ends_after(len)) else { return false };
        framer.take_ahead(len);
        true
    }

    #[inline(never)]
    pub fn read_framed(&mut self, frame: &Frame, framing: Framing) {
        if frame.is_error || self.read_quickly(frame, |len| len == frame.data.len()).is_none() {
            self.read(frame, framing);
        }
    }

    /// Gives the length of the frame that the data starts with, if it had a known shape and was read.
    #[inline]
    fn read_quickly(&mut self, frame: &Frame, is_whole: impl Fn(usize) -> bool) -> Option<usize> {
        let values = self.shapes.find(frame.name, frame.data).filter(|values| is_whole(values.frame_len))?;
        let (raw_json, repeat) = self.shapes.read(frame.data, &values)?;
        self.out.raw_json = raw_json;
        self.reader.repeat(repeat, &mut self.out);
        self.fast_frames += 1;
        Some(values.frame_len)
    }

    #[inline(never)]
    pub fn read(&mut self, frame: &Frame, framing: Framing) {
        #[cfg(lbstream_forced_panic)]
        assert!(frame.data != b"panic", "the test build panics on this frame");
        self.leave_frame();
        if frame.data == b"[DONE]" {
            self.shapes.clear();
            return self.reader.read_done_marker(&mut self.out);
        }
        let json = Text::from(&*text_of(frame.data));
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
    pub fn place_faults(&mut self, data: &[u8], (number, offset): (u64, u64)) {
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

    #[inline]
    pub fn with_source(&mut self, event: E, ends_run: bool) -> Decoded<E> {
        let out = &mut self.out;
        // Nearly every frame gives one event, which can take these and count no references.
        if out.queue.is_empty() {
            Decoded {
                event,
                raw_json: std::mem::take(&mut out.raw_json),
                run_id: std::mem::take(&mut out.run_id),
                ends_run,
            }
        } else {
            Decoded { event, raw_json: out.raw_json.clone(), run_id: out.run_id.clone(), ends_run }
        }
    }
}
