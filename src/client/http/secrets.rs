//! Keeps credentials out of errors.

use crate::error::Error;
use crate::field::Text;

/// Credentials that a server or proxy might echo in an error.
pub(crate) struct Secrets(pub Vec<String>);

impl Secrets {
    /// A shorter match would be chance, and hiding it would garble the message.
    const SHORTEST_MATCH: usize = 8;

    pub fn hide_in(&self, mut error: Error) -> Error {
        let details = &mut *error.0;
        for text in [&mut details.message, &mut details.excerpt, &mut details.trace_id] {
            for secret in &self.0 {
                *text = hide(text, secret);
            }
        }
        error
    }
}

/// Hides a secret's start too, since quotations are cut short.
fn hide(mut text: &str, secret: &str) -> Text {
    let Some((last, c)) = secret.char_indices().nth(Secrets::SHORTEST_MATCH - 1) else { return text.into() };
    let mut hidden = String::new();
    while let Some(at) = text.find(&secret[..last + c.len_utf8()]) {
        let same = text[at..].chars().zip(secret.chars()).take_while(|(a, b)| a == b);
        hidden.extend([&text[..at], "(hidden)"]);
        text = &text[at + same.map(|(c, _)| c.len_utf8()).sum::<usize>()..];
    }
    (hidden + text).into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn hides_whole_and_cut_secrets() {
        assert_eq!(hide("a 0123456789 b 012345678", "0123456789"), "a (hidden) b (hidden)");
        assert_eq!(hide("token invalid", "token"), "token invalid");
    }
}
