//! The answer as typed parts.

use fastrand::Rng;
use lbstream::*;
use serde_json::json;

use crate::support::*;

/// Answers, and their parts with each marker in ‹›.
const MARKED: &[(&str, &str)] = &[
    ("a[citation 3]b[^12]", "a‹cite 3›b‹cite 12›"),
    ("[CITATION:3][Citation：4][citation: 5 ]", "‹cite 3›‹cite 4›‹cite 5›"),
    ("雨[stock Acme Inc.](ACME.US)é", "雨‹stock Acme Inc.|ACME.US›é"),
    ("[Stock：腾讯](700.HK)[stock:B](BRK-B_1)", "‹stock 腾讯|700.HK›‹stock B|BRK-B_1›"),
    ("[stock Acme] (ACME.US)", "‹stock Acme|› (ACME.US)"),
    ("[stock Acme](a b)[stock Acme]", "‹stock Acme|›(a b)‹stock Acme|›"),
    ("[stock A](AAAAAAAAAAAAAAAAAAAAAAAA)", "‹stock A|AAAAAAAAAAAAAAAAAAAAAAAA›"),
    ("[stock A](AAAAAAAAAAAAAAAAAAAAAAAAA)", "‹stock A|›(AAAAAAAAAAAAAAAAAAAAAAAAA)"),
    ("[[citation 1]]", "[‹cite 1›]"),
    ("a\n```vis-chart\n{\"type\":\"[^1]\"}\n```\nb", "a\n‹chart {\"type\":\"[^1]\"}›b"),
    ("```vis-chart\r\n[1]\r\n```", "‹chart [1]›"),
    ("a<x-widget src=\"widget://q?s=A\"></x-widget>b", "a‹widget widget://q?s=A›b"),
    ("<x-widget src=\"widget://q\"/><x-widget src=\"widget://r\" />", "‹widget widget://q›‹widget widget://r›"),
    ("See widget://q?s=A.US. (widget://r)", "See ‹widget widget://q?s=A.US›. (‹widget widget://r›)"),
    ("```c\n[^1]\n```\n[^2]", "```c\n[^1]\n```\n‹cite 2›"),
];

/// Answers that are all text.
const PLAIN: &[&str] = &[
    "[citation] [citation x] [citation3] [citations 3] [^] [^a] [stock] [stocks A] [link](u) a[0]",
    "[stock A\nB] w wid widget: widget:// <x> a<b",
    "cut in [citation 3",
    "cut in <x-widget src=\"wid",
    "```vis-chart\n{broken\n```\n",
    "```vis-chart\n{\"cut\":",
    "```\n[citation 1] [stock A] widget://q\n```\n",
    "~~~\n```\n[^1]\n~~~\n",
    "````md\n```vis-chart\n{}\n```\n[^1]\n````\n",
];

fn drawn(transcript: &Transcript) -> String {
    let draw = |part: &AnswerPart| match part.kind {
        AnswerPartKind::Text => part.text.to_string(),
        AnswerPartKind::Citation => format!("‹cite {}›", part.index),
        AnswerPartKind::Security => format!("‹stock {}|{}›", part.text, part.symbol),
        AnswerPartKind::Chart => format!("‹chart {}›", part.chart_json.trim()),
        AnswerPartKind::Widget => format!("‹widget {}›", part.url),
        kind => panic!("{kind:?}"),
    };
    transcript.view().parts.iter().map(|part| draw(part)).collect()
}

fn push(transcript: &mut Transcript, event: &str, data: serde_json::Value) {
    transcript.push(&Decoded::from_json(&frame(event, &data.to_string())).unwrap().event);
}

fn in_one_piece(answer: &str) -> Transcript {
    let mut transcript = Transcript::new();
    push(&mut transcript, "message", json!({"text": answer}));
    transcript.finish();
    transcript
}

/// What is drawn must only ever grow, so that no half of a marker is shown.
fn check_streamed(answer: &str, mut cuts_here: impl FnMut() -> bool) {
    let whole = in_one_piece(answer);
    let (mut transcript, at_the_end) = (Transcript::new(), drawn(&whole));
    for piece in answer.split_inclusive(|_| cuts_here()) {
        push(&mut transcript, "message", json!({"text": piece}));
        assert!(at_the_end.starts_with(&drawn(&transcript)), "{answer:?} showed {:?}", drawn(&transcript));
    }
    assert_eq!(reloaded(&transcript), transcript, "{answer:?}");
    transcript.finish();
    assert_eq!(transcript.view().parts, whole.view().parts, "{answer:?}");
    assert_eq!(reloaded(&transcript), transcript, "{answer:?}");
}

#[test]
fn every_form_of_marker_becomes_a_part() {
    for &(answer, expected) in MARKED {
        let transcript = in_one_piece(answer);
        assert_eq!((&*drawn(&transcript), &*transcript.view().answer), (expected, answer));
        check_streamed(answer, || true);
    }
}

#[test]
fn what_is_no_marker_stays_one_text() {
    for &answer in PLAIN {
        let transcript = in_one_piece(answer);
        assert_eq!((&*drawn(&transcript), transcript.view().parts.len()), (answer, 1));
        check_streamed(answer, || true);
    }
}

#[test]
fn a_body_has_up_to_a_hundred_characters() {
    let kind_with = |chars: usize| in_one_piece(&format!("[stock {}]", "雨".repeat(chars))).view().parts[0].kind;
    assert_eq!((kind_with(100), kind_with(101)), (AnswerPartKind::Security, AnswerPartKind::Text));
}

#[test]
fn only_what_may_still_become_a_marker_is_held_back() {
    let mut transcript = Transcript::new();
    for (piece, expected) in
        [("Up [cit", "Up "), ("y] ", "Up [city] "), ("[^1", "Up [city] "), ("]", "Up [city] ‹cite 1›")]
    {
        push(&mut transcript, "message", json!({"text": piece}));
        assert_eq!(drawn(&transcript), expected);
    }
}

#[test]
fn any_cutting_of_any_answer_gives_the_same_parts() {
    let stubs =
        ["\n", "```", "```\n", "~~~\n", "[", "]", "(", ")", " ", "<", "w", "vis-chart\n", "{}", "[stock ", "[^"];
    let pieces: Vec<_> =
        MARKED.iter().map(|row| row.0).chain(PLAIN.iter().copied()).chain(stubs).chain(stubs).collect();
    for seed in 0..400 {
        let mut random = Rng::with_seed(seed);
        let answer: String = (0..random.usize(1..7)).map(|_| pieces[random.usize(..pieces.len())]).collect();
        check_streamed(&answer, || random.u64(..=seed % 8) == 0);
    }
}

#[test]
fn an_outcome_that_restates_the_answer_replaces_the_parts() {
    let mut transcript = Transcript::new();
    push(&mut transcript, "message", json!({"text": "```\ndraft [^1"}));
    push(&mut transcript, "workflow_finished", json!({"status": "succeeded", "outputs": {"answer": "final[^2]"}}));
    assert_eq!(drawn(&transcript), "final‹cite 2›");
}
