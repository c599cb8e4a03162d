// A program keeps working as the library grows: with newer kinds, and with appended members.
#include "check.hpp"

#include <transcript.hpp>

static_assert(std::is_same_v<std::underlying_type_t<lb_stop_reason_t>, std::uint32_t>);

// A program may add to the namespace, for a function that is found by its argument.
namespace longbridge::agent {
static std::uint64_t total(const Usage &usage) { return usage.input_tokens + usage.output_tokens; }
}

static void unknown_kinds_become_other() {
    lb_agent_event_t c_agent_event{};
    c_agent_event.kind = lb_agent_event_kind_t{1000};
    const auto agent_event = AgentEvent::from_c(c_agent_event);
    CHECK(agent_event.kind == AgentEventKind::Other && agent_event.other.has_value());

    lb_conversation_stream_event_t c_event{};
    c_event.kind = lb_conversation_stream_event_type_t{1000};
    const auto event = ConversationStreamEvent::from_c(c_event);
    CHECK(event.kind == ConversationStreamEventKind::Other && event.other_event && event.other_json);

    const lb_usage_t usage{};
    const lb_run_result_t result{"", "", &usage, 1, lb_stop_reason_t{1000}, "", 0, false};
    CHECK(RunResult::from_c(result).stop_reason == StopReason::Other);
}

static void a_kind_without_other_keeps_its_number() {
    const lb_reasoning_block_t block{lb_reasoning_block_kind_t{1000}, "", nullptr, ""};
    CHECK(static_cast<int>(ReasoningBlock::from_c(block).kind) == 1000);
}

static void defaults_never_claim_success() {
    CHECK(ConversationResponse().status == ConversationStatus::Failed);
    CHECK(TurnEndPayload().stop_reason == StopReason::Other && AgentEvent().kind == AgentEventKind::Other);
    CHECK(TranscriptView().status == TranscriptStatus::Running);
}

int main() {
    unknown_kinds_become_other();
    a_kind_without_other_keeps_its_number();
    CHECK(total(Usage{2, 3}) == 5);
    defaults_never_claim_success();
}
