//! A chat goes on past its model's context, and keeps every word.

use lbstream::*;

use crate::support::*;

const CONTEXT_BYTES: usize = 3000;

fn agent_whose_summaries_end(format: Dialect, reason: &'static str) -> ChatAgent {
    agent_on(format, move |chat, body| match () {
        _ if body.len() > CONTEXT_BYTES => written(format, &[error("context_overflow", "too long")]),
        _ if chat.instructions.contains("Summarise") => written(format, &[text("They spoke of tides."), end(reason)]),
        _ => says(format, "Noted."),
    })
}

fn question(number: usize) -> String {
    format!("Question {number}: {}", "tide ".repeat(100))
}

#[test]
fn every_question_is_answered_in_every_format() {
    for format in FORMATS {
        let mut agent = agent_whose_summaries_end(format, "end_turn");
        for number in 0..30 {
            assert_eq!(answer_in(&events_of(agent.ask(&question(number)))), Some("Noted."), "{format}");
        }
        let mut reopened = History::from_json(&agent.history.to_json()).unwrap();
        let chat = reopened.view();
        assert_eq!(
            (chat.messages.len(), chat.messages[0].is_summarised, &*chat.summary),
            (60, true, "They spoke of tides.")
        );
        reopened.edit_user_text(2, "Other").unwrap();
        assert_eq!(reopened.view().summary, "");
    }
}

#[test]
fn neither_a_cut_summary_nor_a_huge_question_changes_the_chat() {
    for (reason, last) in [("max_tokens", question(9).repeat(3)), ("end_turn", question(9).repeat(9))] {
        let mut agent = agent_whose_summaries_end(Dialect::Anthropic, reason);
        (0..3).for_each(|number| _ = events_of(agent.ask(&question(number))));
        assert_eq!(events_of(agent.ask(&last)).last().unwrap()["cause"], "context_overflow");
        assert!(agent.history.view().messages.iter().all(|message| message.is_sent));
    }
}

#[test]
fn long_results_are_cut_where_the_model_ends_no_summary() {
    let mut agent = agent_whose_summaries_end(Dialect::Anthropic, "max_tokens");
    for number in 0..2 {
        agent.history.add_user_text("Look.").unwrap();
        agent.history.add_model_call("look", "{}").unwrap();
        agent.history.add_tool_result(0, question(number).repeat(3), false).unwrap();
    }
    assert_eq!(answer_in(&events_of(agent.ask("And?"))), Some("Noted."));
}
