// Generated from the Rust source. Do not edit; `make header` refreshes it.
#ifndef LB_STREAM_GENERATED_EVENT_HPP
#define LB_STREAM_GENERATED_EVENT_HPP

#include "../support.hpp"

LB_STREAM_BEGIN_AGENT_NAMESPACE

/// Where a run stands.
enum class TranscriptStatus {
    /// It has not ended.
    Running = LB_TRANSCRIPT_STATUS_RUNNING,
    /// The answer is whole.
    Succeeded = LB_TRANSCRIPT_STATUS_SUCCEEDED,
    /// It waits for answers to the open questions.
    Interrupted = LB_TRANSCRIPT_STATUS_INTERRUPTED,
    /// It failed; any answer is partial.
    Failed = LB_TRANSCRIPT_STATUS_FAILED,
    /// It was stopped early; any answer is partial.
    Stopped = LB_TRANSCRIPT_STATUS_STOPPED,
    /// The stream ended before the run did; any answer is partial.
    Incomplete = LB_TRANSCRIPT_STATUS_INCOMPLETE,
};

/// An event that the model has no kind for.
struct OtherPayload {
    /// The event's own name.
    std::string name{};
    /// What it carries, as JSON.
    std::string data_json{};

    /// Copies the C struct.
    static OtherPayload from_c(const lb_other_payload_t &c) {
        return {
            c.name,
            c.data_json,
        };
    }
};

/// What became of the last turn of a reply. More outcomes may be added.
enum class HistoryOutcome {
    /// It is whole, and was kept.
    Whole = LB_HISTORY_OUTCOME_WHOLE,
    /// The model stopped early, as when tokens run out. Its text and its whole calls were kept.
    Stopped = LB_HISTORY_OUTCOME_STOPPED,
    /// The stream was empty, cut off or cancelled, or lost a frame. The turn was left out.
    Incomplete = LB_HISTORY_OUTCOME_INCOMPLETE,
    /// The provider reported an error, or refused. The turn was left out.
    Failed = LB_HISTORY_OUTCOME_FAILED,
};

LB_STREAM_END_AGENT_NAMESPACE

#endif
