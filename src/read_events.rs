//! Decodes a stream from anything that can be read.

use std::io;

use crate::decoder::{Decoder, Model, Next};
use crate::error::{Error, ErrorKind};
use crate::event::Decoded;

const READ_BYTES: usize = 16 << 10;

/// The events of a whole stream, from [`Decoder::read_from`].
///
/// A bad frame is an `Err`, and reading goes on. If the run was cut off, the last item is an `Err`
/// of the kind [`ErrorKind::Truncated`]; if reading failed, one of [`ErrorKind::Network`].
#[derive(Debug)]
pub struct ReadEvents<E, R> {
    decoder: Decoder<E>,
    source: R,
    buffer: Vec<u8>,
    is_over: bool,
}

impl<E: Model> Decoder<E> {
    /// Reads `source` to its end, as events are asked for.
    ///
    /// ```
    /// use lbstream::{AgentEvent, Decoder, Dialect};
    ///
    /// let reply = r#"{"message":{"content":"Hello"},"done":true,"done_reason":"stop"}"#;
    /// let events = Decoder::<AgentEvent>::new(Dialect::Auto).read_from(reply.as_bytes());
    /// assert_eq!(events.collect::<Result<Vec<_>, _>>()?.len(), 3);
    /// # Ok::<(), lbstream::Error>(())
    /// ```
    pub fn read_from<R: io::Read>(self, source: R) -> ReadEvents<E, R> {
        ReadEvents { decoder: self, source, buffer: vec![0; READ_BYTES], is_over: false }
    }
}

impl<E: Model, R: io::Read> ReadEvents<E, R> {
    /// The decoder, which can say what dialect it found.
    pub fn decoder(&self) -> &Decoder<E> {
        &self.decoder
    }

    fn read_more(&mut self) -> Result<(), Error> {
        match self.source.read(&mut self.buffer) {
            Ok(0) => self.decoder.finish(),
            Ok(len) => self.decoder.feed(&self.buffer[..len])?,
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            Err(error) => {
                // Finishing the decoder could end a run that has no end marker as if it were whole.
                self.is_over = true;
                return Err(Error::new(ErrorKind::Network, format!("the stream could not be read: {error}")));
            }
        }
        Ok(())
    }
}

impl<E: Model, R: io::Read> Iterator for ReadEvents<E, R> {
    type Item = Result<Decoded<E>, Error>;

    fn next(&mut self) -> Option<Self::Item> {
        while !self.is_over {
            match self.decoder.next_event() {
                Next::Event(decoded) => return Some(Ok(decoded)),
                Next::BadFrame(error) => return Some(Err(error)),
                Next::NeedInput => {
                    if let Err(error) = self.read_more() {
                        return Some(Err(error));
                    }
                }
                Next::End => self.is_over = true,
                Next::Truncated => {
                    self.is_over = true;
                    return Some(Err(Error::truncated()));
                }
            }
        }
        None
    }
}
