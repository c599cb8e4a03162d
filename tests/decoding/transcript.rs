use lbstream::*;

use crate::samples::*;
use crate::support::*;

fn push(transcript: &mut Transcript, frames: &[impl AsRef<str>]) {
    longbridge(frames).events().iter().for_each(|event| transcript.push(event));
}

fn after(frames: &[impl AsRef<str>]) -> TranscriptView {
    let mut transcript = Transcript::new();
    push(&mut transcript, frames);
    transcript.finish();
    transcript.view().clone()
}

fn say(text: &str) -> String {
    frame("message", &format!(r#"{{"text":"{text}"}}"#))
}

fn steps(steps: &[Box<Step>]) -> Vec<(&str, StepStatus)> {
    steps.iter().map(|step| (step.title.as_str(), step.status)).collect()
}

#[test]
fn shows_all_of_a_run() {
    let [transcript, _] = in_both_models(Dialect::Longbridge, sample("longbridge.sse"));
    let view = transcript.view();
    assert_eq!((view.status, &*view.chat_uid, &*view.message_id), (TranscriptStatus::Succeeded, "sample-chat", "1001"));
    assert_eq!((&*view.title, &*view.stage_title, view.elapsed_time), ("Example Robotics this week", "Planned", 12.4));
    assert!(
        view.reasoning.starts_with("I need")
            && view.answer.starts_with("Let me get")
            && view.plan_json.contains("peers")
    );
    assert!(view.query.ends_with("********.") && view.masked_query == view.query);
    let done = StepStatus::Succeeded;
    assert_eq!(
        steps(&view.steps),
        [
            ("Quote for EXRB.US", done),
            ("News about EXRB.US", done),
            ("Compare with its peers", done),
            ("Valuation agent", done)
        ]
    );
    let subagent = &view.steps[2];
    assert_eq!((subagent.kind, &*subagent.result), (StepKind::Subagent, "Peers trade at 24 times earnings."));
    assert_eq!((steps(&subagent.children), subagent.children[0].elapsed_time), (vec![("Screener", done)], 0.38));
    let source = &view.sources[1];
    assert_eq!(
        (source.index, &*source.url, &*source.description),
        (2, "https://example.com/news/702", "A broker lifts its target to $55.")
    );
    assert_eq!(view.further_questions.len(), 2);
}

#[test]
fn either_model_gives_the_same_picture() {
    for Sample { dialect, bytes: sample, .. } in SAMPLES {
        let [first, second] = in_both_models(dialect, sample).map(|transcript| {
            let it = transcript.view().clone();
            let steps: Vec<_> =
                it.steps.iter().map(|step| (step.id.clone(), step.status, step.children.len())).collect();
            let ids = (it.chat_uid, it.message_id, it.title, it.elapsed_time);
            (
                it.status,
                ids,
                it.answer,
                it.reasoning,
                steps,
                it.sources,
                it.open_questions,
                it.usage,
                it.reasoning_blocks,
            )
        });
        assert_eq!(first, second, "{dialect:?}");
        assert!(matches!(first.0, TranscriptStatus::Succeeded | TranscriptStatus::Interrupted));
    }
}

#[test]
fn agent_runs_add_up_usage_and_know_when_they_are_not_whole() {
    let sample = sample("talos.jsonl");
    let after_tool_turn = &sample[..sample.find(r#"{"type":"tool_result""#).unwrap()];
    let with_a_hole = sample.replacen(r#"{"type":"text_delta""#, "{", 1);
    for (text, status, input_tokens) in [
        (sample, TranscriptStatus::Succeeded, 280),
        (after_tool_turn, TranscriptStatus::Incomplete, 120),
        (&with_a_hole, TranscriptStatus::Failed, 280),
    ] {
        for transcript in in_both_models(Dialect::Talos, text) {
            assert_eq!((transcript.view().status, transcript.view().usage.input_tokens), (status, input_tokens));
        }
    }
}

#[test]
fn only_a_non_empty_answer_replaces_the_streamed_text() {
    assert_eq!(after(&[START, &say("a"), &say("b"), DONE]).answer, "ab");
    assert_eq!(
        after(&[START, &say("a"), &frame("workflow_finished", r#"{"outputs":{"answer":"z"}}"#), &say("late")]).answer,
        "z"
    );
}

#[test]
fn an_interrupt_stands_until_another_stream_resumes_it() {
    let paused = frame("human_interaction_required", r#"{"tool_call_id":"k","questions":[{"question":"Which?"}]}"#);
    for resumption in [&[START, &say("b")][..], &[&say("b")]] {
        let mut transcript = Transcript::new();
        push(&mut transcript, &[START, &say("a"), &paused, DONE, &frame("chat_finished", r#"{"error":"x"}"#)]);
        transcript.finish();
        let mut transcript = Transcript::from_json(&transcript.to_json()).unwrap();
        let view = transcript.view();
        assert_eq!((view.status, &*view.open_questions[0].key), (TranscriptStatus::Interrupted, "k"));
        push(&mut transcript, resumption);
        let view = transcript.view();
        assert_eq!((view.status, &*view.answer, view.open_questions.len()), (TranscriptStatus::Running, "ab", 0));
    }
}

#[test]
fn interactions_win_over_questions() {
    let data = r#"{"tool_call_id":"old","questions":[{}],"interactions":[
        {"tool_call_id":"t","interrupt_id":"i","questions":[{"question":"a"},{"question":"b"}]},
        {"tool_call_id":"u","type":"authorization"},{"interrupt_id":"p","type":"trade_password","questions":[{}]}]}"#;
    let view = after(&[frame("human_interaction_required", &data.replace('\n', ""))]);
    let open: Vec<_> = view.open_questions.iter().map(|it| (it.key.as_str(), it.kind)).collect();
    use OpenQuestionKind::*;
    assert_eq!(open, [("i", Question), ("i", Question), ("u", Authorization), ("p", OfficialApp)]);
}

#[test]
fn another_message_or_a_restart_begins_anew() {
    let title = frame("chat_title_updated", r#"{"title":"T"}"#);
    for reset in [START.replace('7', "8"), frame(STREAM_RESTARTED, "null")] {
        let view = after(&[START, &title, &say("a"), &frame("node_tool_use_started", "{}"), &reset, &say("b")]);
        assert_eq!((&*view.answer, view.steps.len(), &*view.title), ("b", 0, "T"));
    }
}

#[test]
fn a_later_empty_error_blanks_nothing() {
    let view = after(&[
        START,
        &frame("chat_finished", r#"{"error":"blocked"}"#),
        &frame("workflow_finished", r#"{"error_code":7,"status":"failed"}"#),
    ]);
    assert_eq!(view.status, TranscriptStatus::Failed);
    assert_eq!(view.error.map(|error| (error.code, error.message)), Some((7, "blocked".into())));
}

#[test]
fn steps_appear_without_a_start_or_an_end() {
    let progress = |status| {
        frame(
            "subagent_progress",
            &format!(r#"{{"parent_tool_call_id":"p","subagent_tool_name":"c","subagent_status":"{status}"}}"#),
        )
    };
    let unnamed = frame("node_tool_use_started", r#"{"tool_name":"no id"}"#);
    let view = after(&[
        frame("node_tool_use_finished", r#"{"tool_use_id":"a","tool_name":"ended","status":"failed"}"#),
        frame("node_tool_use_started", r#"{"tool_use_id":"a","tool_name":"again"}"#),
        unnamed.clone(),
        unnamed,
        progress("running"),
        progress("succeeded"),
        progress("running"),
    ]);
    use StepStatus::*;
    assert_eq!(
        steps(&view.steps),
        [
            ("ended", Failed),
            ("again", Unfinished),
            ("no id", Unfinished),
            ("no id", Unfinished),
            ("subagent", Unfinished)
        ]
    );
    assert_eq!(steps(&view.steps[4].children), [("c", Succeeded), ("c", Unfinished)]);
    assert_eq!(view.status, TranscriptStatus::Incomplete);
}

#[test]
fn the_saved_form_has_reasoning_blocks_but_no_live_reasoning_or_masked_text() {
    let [longbridge, _] = in_both_models(Dialect::Longbridge, sample("longbridge.sse"));
    assert!(!longbridge.to_json().contains("I need") && !longbridge.to_json().contains("12345678"));
    let [anthropic, _] = in_both_models(Dialect::Anthropic, sample("anthropic.sse"));
    let loaded = Transcript::from_json(&format!("\u{FEFF}{}\r\n", anthropic.to_json())).unwrap();
    assert_eq!(loaded.view().reasoning, "");
    assert_eq!(loaded.view().reasoning_blocks[0].signature, Some("c3ludGhldGlj".into()));
}

/// This file never changes: every later version must open it whole.
#[test]
fn format_version_1_opens_whole() {
    let saved = include_str!("../data/transcript_v1.json");
    let value = |json: &str| serde_json::from_str::<serde_json::Value>(json).unwrap();
    assert_eq!(value(&Transcript::from_json(saved).unwrap().to_json()), value(saved));
}

#[test]
fn what_is_no_transcript_is_refused_by_name() {
    for (json, words) in [
        ("{}", "expected a saved transcript"),
        (r#"{"format":"lbstream-transcript","version":2,"transcript":{"steps":1}}"#, "format version 2"),
        (r#"{"format":"lbstream-transcript","version":1}"#, "`transcript` is missing"),
        (r#"{"format":"lbstream-transcript","version":1,"transcript":{"status":"odd"}}"#, "field `status`"),
        (r#"{"format":"lbstream-tr"#, "not JSON"),
    ] {
        let error = Transcript::from_json(json).unwrap_err();
        assert!(error.message().contains(words), "{error}");
    }
    let deep = format!(
        r#"{{"format":"lbstream-transcript","version":1,"transcript":{{"steps":[{}{}]}}}}"#,
        r#"{"children":["#.repeat(9999),
        "]}".repeat(9999)
    );
    assert_eq!(Transcript::from_json(&deep).unwrap_err().kind(), ErrorKind::BadValue);
}

#[test]
fn stored_agent_events_still_know_which_of_them_ends_the_run() {
    for Sample { dialect, bytes: sample, .. } in SAMPLES {
        let lines: Vec<_> =
            decode::<AgentEvent>(dialect, sample).items.iter().flatten().map(|it| it.to_json().to_string()).collect();
        let mut transcript = Transcript::new();
        lines.iter().for_each(|line| transcript.push_agent_event(&Decoded::from_json(line).unwrap()));
        let [live, _] = in_both_models(dialect, sample);
        assert_eq!((transcript.view().status, &transcript.view().answer), (live.view().status, &live.view().answer));
        assert!(!live.view().answer.is_empty() || live.view().status == TranscriptStatus::Interrupted, "{dialect}");
        assert!(agent(Dialect::Talos, &lines).whole);
    }
}

#[test]
fn an_error_in_mid_run_shows_at_once_and_survives_saving() {
    let error = r#"{"type":"llm_stream_event","event":{"type":"error","message":"bad key"}}"#;
    let run = agent(Dialect::Rskit, &[error, r#"{"type":"complete","result":{"stop_reason":"EndTurn"}}"#]);
    let mut transcript = Transcript::new();
    for decoded in run.items.iter().flatten() {
        transcript.push_agent_event(decoded);
        transcript = Transcript::from_json(&transcript.to_json()).unwrap();
        assert_eq!(transcript.view().error.as_ref().unwrap().message, "bad key");
    }
    assert_eq!(transcript.view().status, TranscriptStatus::Failed);
}

#[test]
fn open_questions_are_not_quadratic_in_size() {
    for long_member in ["tool_args", "tool_name"] {
        let interaction = serde_json::json!({long_member: "x".repeat(8000), "questions": vec![(); 2000]});
        let mut transcript = Transcript::new();
        push(
            &mut transcript,
            &[frame("human_interaction_required", &format!(r#"{{"interactions":[{interaction}]}}"#))],
        );
        assert!(!transcript.view().open_questions.is_empty() && transcript.to_json().len() < 400_000);
    }
}
