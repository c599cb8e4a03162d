//! Google Gemini, as with `alt=sse`. Its SDK raises at a comment, so there is no ping.

use super::failure::{names_of, words_of};
use super::reply::{Block, Reply, Stop};
use super::spelling::Spelling;
use super::wire::{HOLE, Wire};
use crate::event::AgentErrorPayload;
use crate::json::write::ObjectWriter;

#[derive(Default)]
pub(super) struct Gemini;

impl Spelling for Gemini {
    fn open(&mut self, reply: &Reply, wire: &mut Wire) {
        let text = ObjectWriter::new().json("text", HOLE);
        match reply.last() {
            Block::Text(_) => wire.learn_delta(Wire::data, frame(reply, candidate(vec![text]))),
            Block::Thinking(..) => {
                wire.learn_delta(Wire::data, frame(reply, candidate(vec![text.flag("thought", true)])))
            }
            block => wire.data(frame(reply, candidate(vec![part(reply, block)]))),
        }
    }

    fn close(&mut self, reply: &Reply, wire: &mut Wire) {
        if let block @ Block::Thinking(_, seal) = reply.last()
            && !seal.signature.is_empty()
        {
            wire.data(frame(reply, candidate(vec![part(reply, block).text("text", "")])));
        }
    }

    fn end(&mut self, reply: &Reply, stop: Stop, wire: &mut Wire) {
        wire.data(last_frame(reply, Vec::new(), stop));
    }

    fn whole<'a>(&self, reply: &'a Reply, stop: Stop) -> ObjectWriter<'a> {
        last_frame(reply, reply.blocks.iter().map(|block| part(reply, block)).collect(), stop)
    }

    fn error_body<'a>(&self, error: &'a AgentErrorPayload) -> ObjectWriter<'a> {
        let names = names_of(error.cause);
        let inner = ObjectWriter::new().count("code", names.http_status).text("message", words_of(error));
        ObjectWriter::new().object("error", inner.text("status", names.google_status))
    }
}

fn frame<'a>(reply: &'a Reply, candidate: ObjectWriter<'a>) -> ObjectWriter<'a> {
    ObjectWriter::new().list("candidates", [candidate]).text("modelVersion", &reply.model).text("responseId", &reply.id)
}

fn candidate(parts: Vec<ObjectWriter>) -> ObjectWriter {
    ObjectWriter::new().object("content", ObjectWriter::of_role("model").list("parts", parts)).count("index", 0)
}

fn part<'a>(reply: &'a Reply, block: &'a Block) -> ObjectWriter<'a> {
    let part = ObjectWriter::new();
    match block {
        Block::Text(_) => part.text("text", reply.words_of(block)),
        Block::Thinking(_, seal) => part
            .text("text", reply.words_of(block))
            .flag("thought", true)
            .text_if_any("thoughtSignature", &seal.signature),
        Block::Call(call) => {
            let function =
                ObjectWriter::new().text("id", &call.id).text("name", &call.name).json("args", &call.arguments);
            part.object("functionCall", function).text_if_any("thoughtSignature", &call.signature)
        }
        Block::Media(media) => {
            let typed = ObjectWriter::new().text_if_any("mimeType", &media.mime_type);
            if media.url.is_empty() {
                part.object("inlineData", typed.text("data", &media.base64))
            } else {
                part.object("fileData", typed.text("fileUri", &media.url))
            }
        }
    }
}

fn last_frame<'a>(reply: &'a Reply, mut parts: Vec<ObjectWriter<'a>>, stop: Stop) -> ObjectWriter<'a> {
    // The SDK's chat drops a turn that has a frame without parts.
    if parts.is_empty() {
        parts.push(ObjectWriter::new().text("text", ""));
    }
    let reason = match stop {
        Stop::Answered | Stop::Calls => "STOP",
        Stop::OutOfTokens | Stop::Paused => "MAX_TOKENS",
        Stop::Refused => "SAFETY",
    };
    let usage = ObjectWriter::new()
        .count("promptTokenCount", reply.total_input_tokens())
        .count("cachedContentTokenCount", reply.cached_tokens())
        .count("candidatesTokenCount", reply.total_output_tokens() - reply.reasoning_tokens())
        .count("thoughtsTokenCount", reply.reasoning_tokens())
        .count("totalTokenCount", reply.total_tokens());
    let candidate = candidate(parts).text("finishReason", reason).object_if_any("groundingMetadata", grounding(reply));
    frame(reply, candidate).object("usageMetadata", usage)
}

fn grounding(reply: &Reply) -> ObjectWriter<'_> {
    let (mut chunks, mut supports) = (Vec::new(), Vec::new());
    for (index, citation) in reply.citations.iter().enumerate() {
        chunks.push(
            ObjectWriter::new()
                .object("web", ObjectWriter::new().text("uri", &citation.url).text("title", &citation.title)),
        );
        let segment = ObjectWriter::new().count("startIndex", citation.span.start).count("endIndex", citation.span.end);
        supports
            .push(ObjectWriter::new().object("segment", segment).json("groundingChunkIndices", format!("[{index}]")));
    }
    ObjectWriter::new().list_if_any("groundingChunks", chunks).list_if_any("groundingSupports", supports)
}
