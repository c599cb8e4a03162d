// Generated from the Rust source. Do not edit; `make header` refreshes it.
#ifndef LB_STREAM_GENERATED_RUN_HPP
#define LB_STREAM_GENERATED_RUN_HPP

#include "../support.hpp"

LB_STREAM_BEGIN_AGENT_NAMESPACE

/// What a run does when the model calls a tool. More may be added.
enum class ToolPolicy {
    /// It runs when the model calls it.
    Allow = LB_TOOL_POLICY_ALLOW,
    /// An `input_required` asks for an approval first.
    Ask = LB_TOOL_POLICY_ASK,
    /// The model is not told of it.
    Hide = LB_TOOL_POLICY_HIDE,
};

LB_STREAM_END_AGENT_NAMESPACE

#endif
