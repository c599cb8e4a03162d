//! Puts credentials on a request, and keeps them out of everything else.

use std::fmt;
use std::time::SystemTime;

use reqwest::Request;
use reqwest::header::HeaderValue;
use ring::{digest, hmac};

use super::oauth::OAuth;
use crate::error::Error;
use crate::field::Text;

#[derive(Clone)]
pub(super) enum Credentials {
    ApiKey { key: String, secret: String, token: String },
    Bearer { client_id: String, token: String },
    SignedIn(OAuth),
}

impl fmt::Debug for Credentials {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("(hidden)")
    }
}

pub(super) fn unix_time() -> u64 {
    SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs()
}

impl Credentials {
    /// Adds the headers. Gives what it used, to be kept out of the request's errors.
    pub async fn authorize(&self, request: &mut Request) -> Result<Secrets, Error> {
        let (key, token, secret) = match self {
            Self::ApiKey { key, secret, token } => (key.clone(), token.clone(), Some(secret.clone())),
            Self::Bearer { client_id, token } => (client_id.clone(), token.clone(), None),
            Self::SignedIn(oauth) => (oauth.client_id().to_owned(), oauth.access_token().await?, None),
        };
        let time = unix_time().to_string();
        let authorization = match &secret {
            Some(secret) => {
                add_header(request, "x-api-signature", &signature(request, &key, secret, &token, &time))?;
                token.clone()
            }
            None => format!("Bearer {token}"),
        };
        add_header(request, "authorization", &authorization)?;
        add_header(request, "x-api-key", &key)?;
        add_header(request, "x-timestamp", &time)?;
        let secrets = Secrets([key, token].into_iter().chain(secret).collect());
        let in_us = secrets.0.iter().any(|credential| credential.starts_with("us_"));
        add_header(request, "x-dc-region", if in_us { "us" } else { "ap" })?;
        Ok(secrets)
    }
}

fn add_header(request: &mut Request, name: &'static str, value: &str) -> Result<(), Error> {
    let mut value = HeaderValue::from_str(value).map_err(|_| {
        Error::invalid_argument(format!("the credential for `{name}` holds a line end or control character"))
    })?;
    value.set_sensitive(true);
    request.headers_mut().insert(name, value);
    Ok(())
}

fn signature(request: &Request, key: &str, secret: &str, token: &str, time: &str) -> String {
    const NAMES: &str = "authorization;x-api-key;x-timestamp";
    let sha1 = |bytes: &[u8]| hex(digest::digest(&digest::SHA1_FOR_LEGACY_USE_ONLY, bytes).as_ref());
    let (method, path, query) = (request.method(), request.url().path(), request.url().query().unwrap_or_default());
    let body = request.body().and_then(reqwest::Body::as_bytes).map(sha1).unwrap_or_default();
    let canonical =
        format!("{method}|{path}|{query}|authorization:{token}\nx-api-key:{key}\nx-timestamp:{time}\n|{NAMES}|{body}");
    let signed = format!("HMAC-SHA256|{}", sha1(canonical.as_bytes()));
    let mac = hmac::sign(&hmac::Key::new(hmac::HMAC_SHA256, secret.as_bytes()), signed.as_bytes());
    format!("HMAC-SHA256 SignedHeaders={NAMES}, Signature={}", hex(mac.as_ref()))
}

fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}

/// Credentials that a server or proxy might echo in an error.
#[derive(Clone)]
pub(super) struct Secrets(pub Vec<String>);

impl Secrets {
    /// A shorter match would be chance, and hiding it would garble the message.
    const SHORTEST_MATCH: usize = 8;

    pub fn hide_in(&self, mut error: Error) -> Error {
        let details = &mut *error.0;
        for text in [&mut details.message, &mut details.excerpt, &mut details.trace_id] {
            *text = self.0.iter().fold(text.clone(), |text, secret| hide(&text, secret));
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

    /// The expected values were computed from the published recipe with Python's hashlib and hmac.
    #[test]
    fn signs_as_the_service_expects() {
        let mut request = Request::new(reqwest::Method::POST, "http://127.0.0.1/v1/x?page=2".parse().unwrap());
        let sign = |request: &Request| signature(request, "key", "secret", "token", "1700000000");
        let prefix = "HMAC-SHA256 SignedHeaders=authorization;x-api-key;x-timestamp, Signature=";
        assert_eq!(sign(&request), format!("{prefix}3ddcdd40a5d000637c876c2edfaf78b820f3daa038e4e36371332c2b30f9ccf6"));
        *request.body_mut() = Some("{}".into());
        assert_eq!(sign(&request), format!("{prefix}0f5544187e5d5f70b20105a854eed499441609d3abfa1a6c0ab77c91db147a80"));
    }

    #[test]
    fn hides_whole_and_cut_secrets() {
        assert_eq!(hide("a 0123456789 b 012345678", "0123456789"), "a (hidden) b (hidden)");
        assert_eq!(hide("token invalid", "token"), "token invalid");
    }
}
