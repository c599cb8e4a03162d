//! Sees each message of a server before `rmcp` does, which would hold any number of them, and sort their keys.

use std::collections::HashMap;
use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering::SeqCst};

use rmcp::model::{JsonObject, ProgressToken};
use tokio::sync::watch;

use crate::field::Json;
use crate::json::fingerprint::fingerprint;
use crate::json::scalar::{self, check_syntax};
use crate::json::surrogates;
use crate::json::write::{Draft, ObjectWriter};
use crate::runtime::waiting::lock;

/// A tool's schema passes through `rmcp` as a string under this key, and so keeps its order and its digits.
const SCHEMA_AS_TEXT: &str = "asText";
const LONGEST_REPORT: usize = 4096;

#[derive(Default)]
pub(super) struct Inbox {
    /// The latest report of each call under way, by its token.
    reports: Mutex<HashMap<Json, watch::Sender<String>>>,
    tools_version: AtomicU64,
}

pub(super) enum Incoming {
    /// With its id, as JSON.
    Response {
        id: String,
        json: String,
    },
    Request {
        id: String,
        is_ping: bool,
    },
    /// It was a notification, or no message at all.
    Nothing,
}

/// The reports of one call, for as long as this lives.
pub(super) struct Reports<'a> {
    pub latest: watch::Receiver<String>,
    inbox: &'a Inbox,
    token: Json,
}

impl Drop for Reports<'_> {
    fn drop(&mut self) {
        lock(&self.inbox.reports).remove(&self.token);
    }
}

impl Inbox {
    pub fn reports_of(&self, token: &ProgressToken) -> Reports<'_> {
        let ((sender, latest), token) = (watch::channel(String::new()), Json::of(token));
        lock(&self.reports).insert(token.clone(), sender);
        Reports { latest, inbox: self, token }
    }

    pub fn tools_version(&self) -> u64 {
        self.tools_version.load(SeqCst)
    }

    pub fn take(&self, text: &str) -> Incoming {
        let text = surrogates::mend(text);
        let Ok(mut message) = ObjectWriter::parse(&text) else { return Incoming::Nothing };
        let (id, method) = (message.json_at("id").to_owned(), message.text_at("method"));
        match &*method {
            "" if message.has("error") && (message.has("id") || message.has("jsonrpc")) => {}
            "" if message.has("id") && (message.has("result") || message.has("jsonrpc")) => {
                message.object_mut("result").map(mend_result);
            }
            "" => return Incoming::Nothing,
            _ if message.has("id") => return Incoming::Request { id, is_ping: method == "ping" },
            _ => {
                self.take_notification(&method, &message.object_at("params").unwrap_or_default());
                return Incoming::Nothing;
            }
        }
        Incoming::Response { id, json: Draft::from(message).into_string() }
    }

    fn take_notification(&self, method: &str, params: &ObjectWriter) {
        if method == "notifications/tools/list_changed" {
            self.tools_version.fetch_add(1, SeqCst);
        } else if method == "notifications/progress"
            && let Some(sender) = lock(&self.reports).get(&Json::from_valid(params.json_at("progressToken")))
        {
            let words = match (params.text_at("message"), params.json_at("progress"), params.json_at("total")) {
                (message, ..) if !message.is_empty() => message.into_owned(),
                (_, done, "") => done.into(),
                (_, done, total) => format!("{done} of {total}"),
            };
            sender.send_replace(words.chars().take(LONGEST_REPORT).collect());
        }
    }
}

pub(super) fn schema_in(wrapped: &JsonObject) -> &str {
    wrapped.get(SCHEMA_AS_TEXT).and_then(|text| text.as_str()).unwrap_or_default()
}

fn mend_result(result: &mut ObjectWriter) {
    if let Some(tools) = result.loose_objects_at("tools") {
        // Nothing else of a tool is used, so nothing else can spoil the list.
        let named = tools.iter().filter(|tool| !tool.text_at("name").is_empty()).map(|tool| {
            let schema = Some(tool.json_at("inputSchema")).filter(|json| json.starts_with('{')).unwrap_or_default();
            let mut wrapped = ObjectWriter::new().text(SCHEMA_AS_TEXT, schema);
            // The new era's HTTP takes the names of its headers from there.
            wrapped = wrapped.json("properties", ObjectWriter::copy_of(schema, &[]).json_at("properties"));
            let tool =
                ObjectWriter::new().text("name", tool.text_at("name")).text("description", tool.text_at("description"));
            tool.object("inputSchema", wrapped)
        });
        result.set("tools", Draft::list(named));
    }
    let data = result.json_at("structuredContent");
    if !data.is_empty() {
        let mut blocks = result.objects_at("content").unwrap_or_default();
        let texts: Vec<_> =
            blocks.iter().filter(|block| block.has("text")).map(|block| block.text_at("text")).collect();
        if !is_repeated(data, &texts) {
            blocks.push(ObjectWriter::of_type("text").text("text", data));
        }
        result.remove("structuredContent");
        result.set("content", Draft::list(blocks));
    }
}

/// Servers say the data again as JSON, or wrap their text in an object of one member.
fn is_repeated(data: &str, texts: &[std::borrow::Cow<str>]) -> bool {
    let wrapper = ObjectWriter::copy_of(data, &[]);
    let only = wrapper.values_as_read().next().filter(|_| wrapper.keys().count() == 1);
    let marks: Vec<_> = only.into_iter().chain([data]).map(fingerprint).collect();
    texts.iter().any(|text| {
        only.is_some_and(|only| scalar::text(only) == *text)
            || (check_syntax(text).is_ok() && marks.contains(&fingerprint(text)))
    })
}
