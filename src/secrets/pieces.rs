//! Finds a secret that a stream spells in pieces, each in a JSON string of its own, as a model's deltas do.

use std::ops::Range;

use super::known::Secrets;

/// After so many other strings, a secret that has begun is taken not to go on. One frame may have dozens.
const PATIENCE: u32 = 200;
const MOST_TRAILS: usize = 64;

/// All positions count from the start of the stream.
#[derive(Default)]
pub(crate) struct Pieces {
    /// Where the string begins that has not been looked at.
    scanned: usize,
    trails: Vec<Trail>,
}

#[derive(Clone)]
struct Trail {
    secret: usize,
    matched: usize,
    pieces: Vec<Range<usize>>,
    misses: u32,
}

impl Pieces {
    /// Overwrites the pieces of each whole secret in `held`, which starts at `offset`. Gives how much of it is final.
    pub fn hide(&mut self, secrets: &Secrets, held: &mut [u8], offset: usize) -> usize {
        if secrets.all.is_empty() {
            return held.len();
        }
        // Whatever stands between two quotes is tried, since a binary frame may have stray ones.
        while let Some(len) = memchr::memchr(b'"', &held[self.scanned - offset..]) {
            let (start, end) = (self.scanned - offset, self.scanned - offset + len);
            let Some(&next) = held.get(end + 1) else { break };
            if next != b':' {
                for piece in self.follow(secrets, &held[start..end], self.scanned) {
                    held[piece.start - offset..piece.end - offset].fill(b'*');
                }
            }
            self.scanned += len + 1;
        }
        self.trails.iter().map(|trail| trail.pieces[0].start).fold(self.scanned, usize::min) - offset
    }

    /// Gives the pieces of the secrets that this string, which stands at `at`, completes.
    fn follow(&mut self, secrets: &Secrets, text: &[u8], at: usize) -> Vec<Range<usize>> {
        let (mut found, mut longer) = (Vec::new(), Vec::new());
        for trail in self.trails.iter_mut().filter(|_| !text.is_empty()) {
            trail.misses += 1;
            let rest = &secrets.all[trail.secret].as_bytes()[trail.matched..];
            let len = rest.len().min(text.len());
            if rest[..len] == text[..len] {
                let pieces = trail.pieces.iter().cloned().chain(std::iter::once(at..at + len));
                if len == rest.len() {
                    found.extend(pieces);
                } else {
                    longer.push(Trail { matched: trail.matched + len, pieces: pieces.collect(), misses: 0, ..*trail });
                }
            }
        }
        for (secret, bytes) in secrets.all.iter().map(String::as_bytes).enumerate() {
            if let Some(matched) = (1..bytes.len()).rfind(|&len| text.ends_with(&bytes[..len])) {
                let end = at + text.len();
                longer.push(Trail {
                    secret,
                    matched,
                    pieces: std::iter::once(end - matched..end).collect(),
                    misses: 0,
                });
            }
        }
        self.trails.retain(|trail| trail.misses < PATIENCE);
        self.trails.append(&mut longer);
        self.trails.drain(..self.trails.len().saturating_sub(MOST_TRAILS));
        found
    }
}
