// Generated from the Rust source. Do not edit; `make header` refreshes it.
#ifndef LB_STREAM_GENERATED_HISTORY_HPP
#define LB_STREAM_GENERATED_HISTORY_HPP

#include "../support.hpp"

LB_STREAM_BEGIN_AGENT_NAMESPACE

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
