//! The signature of a request that is made with an API key.

use sha1::{Digest, Sha1};

use crate::client::http::request::Request;
use crate::provider::hmac_sha256;
use crate::url_text::hex;

pub(super) fn signature(request: &Request, key: &str, secret: &str, token: &str, time: &str) -> String {
    const NAMES: &str = "authorization;x-api-key;x-timestamp";
    let sha1 = |bytes: &[u8]| hex(&Sha1::digest(bytes));
    let (method, path, query) = (&request.method, request.url.path(), request.url.query().unwrap_or_default());
    let body = if request.body.is_empty() { String::new() } else { sha1(request.body.as_bytes()) };
    let canonical =
        format!("{method}|{path}|{query}|authorization:{token}\nx-api-key:{key}\nx-timestamp:{time}\n|{NAMES}|{body}");
    let signed = format!("HMAC-SHA256|{}", sha1(canonical.as_bytes()));
    let mac = hmac_sha256(secret.as_bytes(), &signed);
    format!("HMAC-SHA256 SignedHeaders={NAMES}, Signature={}", hex(&mac))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The expected values were computed from the published recipe with Python's hashlib and hmac.
    #[test]
    fn signs_as_the_service_expects() {
        let mut request = Request::new(http::Method::POST, "http://127.0.0.1/v1/x?page=2".parse().unwrap());
        let sign = |request: &Request| signature(request, "key", "secret", "token", "1700000000");
        let prefix = "HMAC-SHA256 SignedHeaders=authorization;x-api-key;x-timestamp, Signature=";
        assert_eq!(sign(&request), format!("{prefix}3ddcdd40a5d000637c876c2edfaf78b820f3daa038e4e36371332c2b30f9ccf6"));
        request.body = "{}".into();
        assert_eq!(sign(&request), format!("{prefix}0f5544187e5d5f70b20105a854eed499441609d3abfa1a6c0ab77c91db147a80"));
    }
}
