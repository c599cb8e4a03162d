//! The opt-in that reads `<think>` tags as reasoning.

use lbstream::*;
use serde_json::json;

use crate::support::*;
use crate::wire::*;

fn read<E: Model>(dialect: Dialect, reply: &Reply) -> Run<E> {
    let mut decoder = Decoder::new(dialect);
    decoder.set_think_tags(true).unwrap();
    Run::of(decoder, [&reply.bytes()[..]])
}

#[test]
fn the_tags_are_found_however_the_deltas_cut_them() {
    let text = "\n<think>a < b</thin?</think>\n\nSix. <think>";
    for dialect in PROVIDERS {
        for len in 1..=text.len() {
            let pieces: Vec<_> = text.as_bytes().chunks(len).map(|piece| str::from_utf8(piece).unwrap()).collect();
            let reply = Reply::new(dialect).say(&pieces).end();
            let run = read::<AgentEvent>(dialect, &reply);
            assert_eq!((&*run.thinking(), &*run.text()), ("a < b</thin?", "Six. <think>"), "{dialect} in {len}");
            assert_eq!(run.one("reasoning_complete")["blocks"], json!([{"kind": "plain", "text": "a < b</thin?"}]));
            assert_eq!(read::<ConversationStreamEvent>(Dialect::Auto, &reply).transcript(), run.transcript());
        }
    }
}

#[test]
fn text_that_only_starts_like_a_tag_is_not_lost() {
    for pieces in [&["<thi"][..], &[" <th", "ing>"], &["\n"], &["So ", "<think>x</think>"]] {
        let reply = Reply::new(Dialect::Ollama).say(pieces);
        for reply in [reply.clone().end(), reply] {
            assert_eq!(read::<AgentEvent>(Dialect::Ollama, &reply).text(), pieces.concat());
        }
    }
}

#[test]
fn without_the_opt_in_they_stay_text() {
    assert_eq!(Reply::new(Dialect::Ollama).say(&["<think>x</think>"]).end().read().text(), "<think>x</think>");
}

#[test]
fn a_citation_counts_only_the_answer() {
    let cited = json!({"annotations": [{"url_citation": {"url": "u", "start_index": 17, "end_index": 20}}]});
    let reply = Reply::new(Dialect::OpenaiChat).say(&["<think>x</think> Six."]).then(chat_delta(cited)).end();
    assert_eq!(read::<AgentEvent>(Dialect::OpenaiChat, &reply).cited(), json!([["u", "Six"]]));
}
