//! Reads what a client has recorded.

use std::collections::{BTreeMap, HashMap};
use std::error::Error;
use std::path::Path;

use axum::http::{HeaderName, StatusCode};
use base64::prelude::{BASE64_STANDARD, Engine};
use serde::Deserialize;

use crate::in_order::{FixedReply, last_segment};

/// Each line has the members of one step of its exchange.
#[derive(Deserialize)]
struct Line {
    exchange: u64,
    method: Option<String>,
    #[serde(default)]
    path: String,
    status: Option<u16>,
    #[serde(default)]
    headers: BTreeMap<String, String>,
    text: Option<String>,
    base64: Option<String>,
    end: Option<String>,
}

#[derive(Default)]
struct Exchanges {
    /// None for a request that never reached the server.
    replies: Vec<Option<FixedReply>>,
    by_id: HashMap<u64, usize>,
}

pub fn load(path: &Path) -> Result<Vec<FixedReply>, String> {
    let text = std::fs::read_to_string(path).map_err(|cause| format!("cannot read {}: {cause}", path.display()))?;
    let mut exchanges = Exchanges::default();
    for (index, line) in text.trim_start_matches('\u{feff}').lines().enumerate() {
        if !line.trim().is_empty() {
            let refusal = |cause| format!("line {} of {} is not of a recording: {cause}", index + 1, path.display());
            exchanges.add(line).map_err(refusal)?;
        }
    }
    Ok(exchanges.replies.into_iter().flatten().collect())
}

impl Exchanges {
    fn add(&mut self, line: &str) -> Result<(), Box<dyn Error>> {
        let line: Line = serde_json::from_str(line)?;
        if let Some(method) = line.method {
            let request = Some((method.parse()?, last_segment(&line.path)));
            self.by_id.insert(line.exchange, self.replies.len());
            self.replies.push(Some(FixedReply { request, ..Default::default() }));
        }
        let slot = &mut self.replies[*self.by_id.get(&line.exchange).ok_or("its request is missing")?];
        if line.end.as_deref() == Some("not connected") {
            *slot = None;
        }
        let Some(reply) = slot else { return Ok(()) };
        if let Some(status) = line.status {
            reply.status = Some(StatusCode::from_u16(status)?);
        }
        for (name, value) in line.headers {
            reply.headers.insert(name.parse::<HeaderName>()?, value.parse()?);
        }
        reply.pieces.extend(line.text.map(Into::into));
        if let Some(encoded) = line.base64 {
            reply.pieces.push(BASE64_STANDARD.decode(encoded)?.into());
        }
        reply.is_whole |= line.end.as_deref() == Some("whole");
        Ok(())
    }
}
