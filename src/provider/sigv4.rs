//! AWS's Signature Version 4, as far as Bedrock needs it. AWS's own crate needs a far newer Rust than this library.

use std::time::{SystemTime, UNIX_EPOCH};

use hmac::{Hmac, Mac};
use sha2::{Digest, Sha256};

use crate::time_text::rfc_3339;

use crate::url_text::{escaped, hex};

const ALGORITHM: &str = "AWS4-HMAC-SHA256";

#[derive(Clone)]
pub(super) struct AwsCredentials {
    pub key_id: String,
    pub secret: String,
    pub session_token: String,
}

impl AwsCredentials {
    /// The headers to add. The query of `url` must be escaped and in order already.
    pub fn sign(&self, url: &str, body: Option<&str>, region: &str, now: SystemTime) -> Vec<(&'static str, String)> {
        let time = rfc_3339(now.duration_since(UNIX_EPOCH).unwrap_or_default()).replace(['-', ':'], "");
        let mut headers = vec![("x-amz-date", time.clone())];
        if !self.session_token.is_empty() {
            headers.push(("x-amz-security-token", self.session_token.clone()));
        }
        let url: http::Uri = url.parse().unwrap_or_default();
        let (mut names, mut lines) = ("host".to_owned(), format!("host:{}\n", host_header(&url)));
        for (name, value) in &headers {
            names += &format!(";{name}");
            lines += &format!("{name}:{value}\n");
        }
        let method = if body.is_some() { "POST" } else { "GET" };
        // The path is escaped a second time.
        let path = url.path().split('/').map(escaped).collect::<Vec<_>>().join("/");
        let (query, body) = (url.query().unwrap_or_default(), sha256(body.unwrap_or_default()));
        let request = sha256(&format!("{method}\n{path}\n{query}\n{lines}\n{names}\n{body}"));

        let scope = format!("{}/{region}/bedrock/aws4_request", &time[..8]);
        let key =
            scope.split('/').fold(format!("AWS4{}", self.secret).into_bytes(), |key, part| hmac_sha256(&key, part));
        let signature = hex(&hmac_sha256(&key, &format!("{ALGORITHM}\n{time}\n{scope}\n{request}")));
        let proof =
            format!("{ALGORITHM} Credential={}/{scope}, SignedHeaders={names}, Signature={signature}", self.key_id);
        headers.push(("authorization", proof));
        headers
    }
}

/// As HTTP libraries send it, without the scheme's usual port.
fn host_header(url: &http::Uri) -> String {
    let usual_port = if url.scheme_str() == Some("https") { ":443" } else { ":80" };
    url.authority().map_or("", |authority| authority.as_str().trim_end_matches(usual_port)).to_ascii_lowercase()
}

pub(crate) fn hmac_sha256(key: &[u8], text: &str) -> Vec<u8> {
    let mac = Hmac::<Sha256>::new_from_slice(key).expect("HMAC takes a key of any length");
    mac.chain_update(text).finalize().into_bytes().to_vec()
}

fn sha256(text: &str) -> String {
    hex(&Sha256::digest(text))
}
