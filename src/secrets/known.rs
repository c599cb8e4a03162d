//! The values to hide, and where they stand in a text.

use memchr::memmem;

use crate::error::Error;
use crate::field::Text;

/// A shorter match would be chance, and hiding it would garble the text.
const SHORTEST_MATCH: usize = 8;
const LONGEST_DUMMY: usize = 12;

/// Values that the program gave, and that a server, a proxy or a child might echo.
#[derive(Clone, Default)]
pub(crate) struct Secrets {
    pub(super) all: Vec<String>,
    /// Only whole secrets are hidden, since the text is no quotation that may have been cut.
    is_for_content: bool,
}

impl Secrets {
    pub fn new<'a>(secrets: impl IntoIterator<Item = &'a str>) -> Self {
        let mut all = Self::default();
        for secret in secrets {
            // A program may print one line of a key, or a token without its scheme, such as `Bearer`.
            let pieces = secret.lines().map(str::trim).chain(secret.rsplit(' ').next()).filter(|it| *it != secret);
            pieces.chain([secret]).filter(|it| it.len() >= SHORTEST_MATCH).for_each(|it| all.add_password(it));
        }
        all
    }

    /// Those to hide in what a model or a tool says. A dummy key, such as `lm-studio`, may well be a word of that.
    pub fn for_content(&self) -> Self {
        let is_word = |it: &str| it.len() < LONGEST_DUMMY && !it.contains(|it: char| it.is_ascii_digit());
        Self { all: self.all.iter().filter(|it| !is_word(it)).cloned().collect(), is_for_content: true }
    }

    /// A password is hidden even if it is short.
    pub fn add_password(&mut self, password: &str) {
        if password.is_empty() {
            return;
        }
        self.all.push(password.into());
        // As it stands in JSON, where some servers escape the slash too.
        let quoted = serde_json::Value::from(password).to_string();
        let escaped = &quoted[1..quoted.len() - 1];
        self.all.extend([escaped.to_owned(), escaped.replace('/', "\\/")].into_iter().filter(|form| form != password));
    }

    pub fn hide_in(&self, mut error: Error) -> Error {
        let details = &mut *error.0;
        for text in [&mut details.message, &mut details.excerpt, &mut details.trace_id] {
            *text = self.hide(text);
        }
        error
    }

    pub fn hide(&self, text: &str) -> Text {
        String::from_utf8_lossy(&self.hide_in_bytes(text.as_bytes())).as_ref().into()
    }

    /// Hides a secret's start too, since quotations are cut short.
    pub fn hide_in_bytes(&self, bytes: &[u8]) -> Vec<u8> {
        let mut hidden = Vec::new();
        let mut done = 0;
        for (start, end) in self.matches(bytes) {
            if start >= done {
                hidden.extend_from_slice(&bytes[done..start]);
                hidden.extend_from_slice(b"(hidden)");
            }
            done = done.max(end);
        }
        hidden.extend_from_slice(&bytes[done..]);
        hidden
    }

    /// How much of a body so far can be written, since no secret that begins in it may go on after it.
    #[cfg(feature = "client")]
    pub fn safe_len(&self, bytes: &[u8]) -> usize {
        let unfinished_start = |secret: &String| {
            let earliest = bytes.len().saturating_sub(secret.len() - 1);
            (earliest..bytes.len()).find(|&start| secret.as_bytes().starts_with(&bytes[start..]))
        };
        let len = self.all.iter().filter_map(unfinished_start).min().unwrap_or(bytes.len());
        let cut_through = self.matches(bytes).into_iter().find(|&(start, end)| start < len && len < end);
        cut_through.map_or(len, |(start, _)| start)
    }

    /// The range of each secret, or start of one, in order.
    fn matches(&self, bytes: &[u8]) -> Vec<(usize, usize)> {
        let mut ranges = Vec::new();
        for secret in self.all.iter().map(String::as_bytes) {
            for start in memmem::find_iter(bytes, &secret[..secret.len().min(SHORTEST_MATCH)]) {
                let same = bytes[start..].iter().zip(secret).take_while(|(a, b)| a == b).count();
                if same == secret.len() || !self.is_for_content {
                    ranges.push((start, start + same));
                }
            }
        }
        ranges.sort_unstable();
        ranges
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn hides_whole_cut_and_escaped_secrets() {
        let secrets = Secrets::new(["0123456789", "token", "ab/cd/efgh/ij"]);
        assert_eq!(secrets.hide("a 0123456789 b 012345678"), "a (hidden) b (hidden)");
        assert_eq!(secrets.hide(r"token invalid: ab\/cd\/efgh\/ij"), "token invalid: (hidden)");
    }

    #[test]
    fn a_secret_is_hidden_wherever_a_body_is_cut() {
        let (secrets, body) = (Secrets::new(["0123456780123"]), b"x 0123456780123 01 y");
        for cut in 0..body.len() {
            let (first, second) = body.split_at(secrets.safe_len(&body[..cut]));
            assert_eq!([secrets.hide_in_bytes(first), secrets.hide_in_bytes(second)].concat(), b"x (hidden) 01 y");
        }
    }
}
