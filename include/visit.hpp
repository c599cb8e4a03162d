// Hands an event's payload to the one of several lambdas that takes its type.
#ifndef LB_STREAM_VISIT_HPP
#define LB_STREAM_VISIT_HPP

#include "agent_event.hpp"
#include "types.hpp"

LB_STREAM_BEGIN_AGENT_NAMESPACE

// Where two kinds share a payload, each has a type of its own here, so that no lambda takes the one for the other.

/// A fragment of the answer.
struct TextDelta {
    const std::string &delta;
};

/// A fragment of the reasoning.
struct ThinkingDelta {
    const std::string &delta;
};

/// The history is being shortened.
struct ContextCompacting {};
/// A Longbridge run paused for a person.
struct HumanInteractionRequired {
    const ConversationResponse &response;
};

/// A Longbridge run ended.
struct WorkflowFinished {
    const ConversationResponse &response;
};

namespace detail {

template <class... Handlers>
struct Overloads : Handlers... {
    using Handlers::operator()...;
};

struct NoPayload {};

template <class Handler, class... Payloads>
constexpr bool takes_one_of = std::disjunction_v<std::is_invocable<Handler &, const NoPayload &>,
                                                 std::is_invocable<Handler &, const Payloads &>...>;

template <class... Handlers, class... Payloads>
void offer(Overloads<Handlers...> handlers, const std::optional<Payloads> &...payloads) {
    static_assert((takes_one_of<Handlers, Payloads...> && ...),
                  "a lambda takes no payload of this event; for a fragment, take TextDelta or ThinkingDelta");
    const auto offer_one = [&](const auto &payload) {
        if constexpr (std::is_invocable_v<decltype(handlers) &, decltype(*payload)>) {
            if (payload) handlers(*payload);
        }
    };
    (offer_one(payloads), ...);
}

template <class View, class Payload>
std::optional<View> view_of(const Payload *payload) {
    return payload ? std::optional(View{*payload}) : std::nullopt;
}

}

/// Calls the lambda that takes the event's payload, if one does. A lambda of `const auto &` takes all the rest.
///
///     visit(*item, [](const TextDelta &text) { … }, [](const AgentErrorPayload &error) { … });
template <class... Handlers>
void visit(const AgentEvent &event, Handlers... handlers) {
    const auto text = detail::view_of<TextDelta>(event.text_delta ? &event.text_delta->delta : nullptr);
    const auto thinking = detail::view_of<ThinkingDelta>(event.thinking_delta ? &event.thinking_delta->delta : nullptr);
    std::optional<ContextCompacting> compacting;
    if (event.kind == AgentEventKind::ContextCompacting) compacting.emplace();
    detail::offer(detail::Overloads<Handlers...>{std::move(handlers)...}, text, thinking, event.turn_start,
                  event.reasoning_complete, event.tool_call_started, event.tool_call_delta, event.tool_call,
                  event.tool_executing, event.tool_result, event.context_compacted, event.turn_end, event.complete,
                  event.error, event.other, event.citation, event.media, event.input_required, event.plan_updated,
                  event.input_answered, event.tool_progress, event.subagent, event.retrying, event.thinking_signed,
                  event.context_used, event.commands_updated, compacting);
}

/// The same for a conversation event. One of another kind gives an `OtherPayload`, and a ping gives nothing.
template <class... Handlers>
void visit(const ConversationStreamEvent &event, Handlers... handlers) {
    const auto paused = detail::view_of<HumanInteractionRequired>(
        event.human_interaction_required ? &*event.human_interaction_required : nullptr);
    const auto finished =
        detail::view_of<WorkflowFinished>(event.workflow_finished ? &*event.workflow_finished : nullptr);
    std::optional<OtherPayload> other;
    if (event.other_event) other = OtherPayload{*event.other_event, event.other_json.value_or("")};
    detail::offer(detail::Overloads<Handlers...>{std::move(handlers)...}, paused, finished, other, event.chat_started,
                  event.workflow_started, event.message, event.thinking_started, event.thinking_finished,
                  event.node_tool_use_started, event.node_tool_use_finished, event.subagent_started,
                  event.subagent_progress, event.subagent_finished, event.agent_tool_started, event.agent_tool_progress,
                  event.agent_tool_finished, event.query_masked, event.plan_changed, event.context_compress_started,
                  event.context_compress_finished, event.chat_finished, event.chat_title_updated);
}

LB_STREAM_END_AGENT_NAMESPACE

#endif
