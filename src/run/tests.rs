//! The run, with scripted replies and a false clock.

use std::time::Duration;

use super::machine::Run;
use super::rules::{Purpose, Retrying, RunRules, Speaker};
use crate::decoder::Next;
use crate::dialect::Dialect;
use crate::error::Error;
use crate::event::{AgentEvent, ErrorCause, StopReason};
use crate::history::{History, ToolOutput};
use crate::stream::Steering;

const CALL: &str = include_str!("../../samples/ollama.jsonl");
const ANSWER: &str = include_str!("../../samples/ollama-answer.jsonl");
const BUSY: Reply = Reply { status: 503, headers: &[], body: r#"{"error":"busy"}"# };

#[derive(Clone, Copy)]
struct Reply {
    status: u16,
    headers: &'static [(&'static str, &'static str)],
    body: &'static str,
}

fn ok(body: &'static str) -> Reply {
    Reply { status: 200, headers: &[], body }
}

fn half_answer() -> Reply {
    ok(ANSWER.split_inclusive('\n').next().unwrap())
}

fn question() -> History {
    let mut history = History::new();
    history.add_tool("get_quote", "", "").unwrap();
    history.add_user_text("First?").unwrap();
    history
}

fn begun(history: &History, rules: RunRules) -> Run {
    let retrying = Retrying { jitter: |wait| wait, ..Retrying::default() };
    let speaker = Speaker { provider: "ollama".into(), dialect: Dialect::Ollama, retrying };
    let mut run = Run::new(Purpose::Answer, speaker, history.clone(), rules);
    run.go_on();
    run
}

/// Drives a run as the client does, and answers each call. Each wait moves the clock.
struct Played {
    run: Run,
    events: Vec<AgentEvent>,
    waits: Vec<u128>,
    requests: Vec<String>,
}

impl Played {
    fn new(rules: RunRules, replies: &[Reply]) -> Self {
        Self::until(&question(), rules, replies, usize::MAX)
    }

    /// Cancels once so many events were pulled.
    fn until(history: &History, rules: RunRules, replies: &[Reply], cancel_after: usize) -> Self {
        let run = begun(history, rules);
        let mut played = Self { run, events: Vec::new(), waits: Vec::new(), requests: Vec::new() };
        loop {
            if played.events.len() == cancel_after {
                played.run.cancel();
            }
            match played.run.next() {
                Next::Event(decoded) => played.take(decoded.event),
                Next::NeedInput => played.serve(replies),
                _ => return played,
            }
        }
    }

    fn take(&mut self, event: AgentEvent) {
        if let AgentEvent::ToolCall(offer) = &event {
            self.run.steer(&offer.call.id, Steering::Output(ToolOutput::of_text("48.20", false))).unwrap();
            assert!(self.run.steer(&offer.call.id, Steering::Output(ToolOutput::of_text("again", false))).is_err());
        }
        self.events.push(event);
    }

    fn serve(&mut self, replies: &[Reply]) {
        let now = Duration::from_millis(self.waits.iter().sum::<u128>() as u64);
        let due = self.run.pause().map_or(now, |(_, due)| due);
        self.waits.push((due - now).as_millis());
        self.run.set_time(due);
        let ask = self.run.take_request().unwrap_or_else(|| panic!("the run is stuck after {:?}", self.events));
        let reply = replies[self.requests.len().min(replies.len() - 1)];
        self.requests.push(ask.history.request(Dialect::Ollama, "").unwrap());
        self.run.read(|attempt| {
            attempt.set_http_status(reply.status).unwrap();
            reply.headers.iter().for_each(|(name, value)| attempt.add_http_header(name, value));
            attempt.feed(reply.body.as_bytes());
            attempt.stop(Error::truncated());
        });
    }

    fn count(&self, kind: &str) -> usize {
        self.events.iter().filter(|event| event.kind().name() == kind).count()
    }

    fn ending(&self) -> Result<StopReason, ErrorCause> {
        assert_eq!(self.count("complete") + self.count("error"), 1);
        match self.events.last().unwrap() {
            AgentEvent::Complete(end) => Ok(end.result.stop_reason),
            AgentEvent::Error(error) => Err(error.cause),
            event => panic!("{event:?} is last"),
        }
    }

    /// However a run ended, the next question can be sent, and is not joined to the one before.
    fn assert_chat_goes_on(&self) {
        let mut history = self.run.history();
        history.add_user_text("Second?").unwrap();
        let request = history.request(Dialect::Ollama, "").unwrap();
        assert!(request.contains(r#""content":"Second?""#), "{request} after {:?}", self.events);
    }
}

#[test]
fn a_call_is_answered_and_the_model_asked_again() {
    let played = Played::new(RunRules::default(), &[ok(CALL), ok(ANSWER)]);
    let AgentEvent::Complete(end) = played.events.last().unwrap() else { panic!() };
    assert_eq!(
        (&*end.result.answer, end.result.turn_count, end.result.total_usage.output_tokens),
        (" A share costs $48.20.", 2, 57)
    );
    assert!(played.requests[1].contains("48.20") && played.count("tool_result") == 1);
}

#[test]
fn a_reply_that_is_cut_at_any_byte_offers_no_call_and_does_not_succeed() {
    for cut in (0..CALL.trim_end().len()).filter(|&cut| CALL.is_char_boundary(cut)) {
        let played = Played::new(RunRules { retries: 0, ..Default::default() }, &[ok(&CALL[..cut])]);
        assert_eq!((played.ending(), played.count("tool_call")), (Err(ErrorCause::Network), 0), "at {cut}");
        played.assert_chat_goes_on();
    }
}

#[test]
fn a_cancel_after_any_event_keeps_what_was_pulled() {
    let all = Played::new(RunRules::default(), &[ok(CALL), ok(ANSWER)]).events.len();
    for pulled in 0..all {
        let played = Played::until(&question(), RunRules::default(), &[ok(CALL), ok(ANSWER)], pulled);
        assert_eq!((played.ending(), played.events.len()), (Ok(StopReason::Cancelled), pulled + 1));
        let has_price =
            played.events.iter().any(|it| matches!(it, AgentEvent::TextDelta(piece) if piece.delta.contains('$')));
        assert_eq!(played.run.history().to_json().contains('$'), has_price, "after {pulled}");
        played.assert_chat_goes_on();
    }
}

#[test]
fn a_cancel_keeps_what_was_pulled_of_a_turn_that_was_about_to_fail() {
    for (pulled, ending) in [(2, Ok(StopReason::Cancelled)), (3, Err(ErrorCause::Network))] {
        let played = Played::until(&question(), RunRules::default(), &[half_answer()], pulled);
        assert_eq!((played.ending(), played.run.history().to_json().contains("A share")), (ending, ending.is_ok()));
    }
}

#[test]
fn waits_double_and_a_services_own_word_counts() {
    let waits = |replies: &[Reply]| Played::new(RunRules::default(), replies).waits;
    assert_eq!(waits(&[BUSY]), [0, 500, 1000]);
    assert_eq!(waits(&[BUSY, BUSY, ok(CALL), BUSY, ok(ANSWER)]), [0, 500, 1000, 0, 500]);
    assert_eq!(waits(&[Reply { headers: &[("retry-after", "60")], ..BUSY }, ok(ANSWER)]), [0, 60_000]);
    assert_eq!(waits(&[Reply { headers: &[("retry-after", "61")], ..BUSY }]), [0]);
    assert_eq!(waits(&[Reply { headers: &[("x-should-retry", "false")], ..BUSY }]), [0]);
    assert_eq!(waits(&[Reply { status: 401, ..BUSY }]), [0]);
}

#[test]
fn a_turn_that_was_shown_is_tried_again_only_on_request() {
    assert_eq!(Played::new(RunRules::default(), &[half_answer(), ok(ANSWER)]).ending(), Err(ErrorCause::Network));
    let played = Played::new(RunRules { restarts_turns: true, ..Default::default() }, &[half_answer(), ok(ANSWER)]);
    assert_eq!((played.ending(), played.count("turn_start"), played.count("other")), (Ok(StopReason::EndTurn), 1, 1));
    assert_eq!(played.run.history().view().messages[1].parts[0].text, " A share costs $48.20.");
}

#[test]
fn each_limit_ends_the_run_with_no_call_left_open() {
    let usual = RunRules::default;
    for (rules, calls) in
        [(usual(), 24), (RunRules { max_turns: 1, ..usual() }, 0), (RunRules { max_tool_calls: 2, ..usual() }, 2)]
    {
        let played = Played::new(rules, &[ok(CALL)]);
        assert_eq!((played.ending(), played.count("tool_call")), (Ok(StopReason::Limit), calls));
        played.assert_chat_goes_on();
    }
    let hurried = RunRules { time_limit: Duration::from_secs(1), ..usual() };
    let played = Played::new(hurried.clone(), &[BUSY]);
    assert_eq!((played.ending(), played.waits), (Err(ErrorCause::Unavailable), vec![0, 500]));
    let mut run = begun(&question(), hurried);
    run.set_time(Duration::from_secs(1));
    assert!(
        matches!(run.next(), Next::Event(it) if matches!(&it.event, AgentEvent::Complete(end) if end.result.stop_reason == StopReason::Limit))
    );
}

#[test]
fn an_overflow_is_summarised_unless_that_is_off_and_the_chat_keeps_all() {
    let mut history = question();
    history.add_model_text("Yes.").unwrap();
    history.add_user_text("More?").unwrap();
    let replies = [
        Reply { status: 400, headers: &[], body: r#"{"error":"the input length exceeds the context length"}"# },
        ok(ANSWER),
    ];
    let play = |trims_at_overflow| {
        Played::until(&history, RunRules { trims_at_overflow, ..Default::default() }, &replies, usize::MAX)
    };
    assert_eq!(play(false).ending(), Err(ErrorCause::ContextOverflow));
    let played = play(true);
    assert_eq!((played.ending(), played.count("context_compacted")), (Ok(StopReason::EndTurn), 1));
    assert!(!played.requests.last().unwrap().contains("First?") && played.run.history().to_json().contains("First?"));
}

#[test]
fn a_call_of_a_tool_that_was_not_offered_gets_an_error() {
    let mut history = question();
    history.clear_tools();
    let played = Played::until(&history, RunRules::default(), &[ok(CALL), ok(ANSWER)], usize::MAX);
    assert_eq!((played.ending(), played.count("tool_call")), (Ok(StopReason::EndTurn), 0));
    assert!(played.requests[1].contains("no tool named"));
}
