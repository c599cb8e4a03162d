// Every field of every kind of agent event, from tests/data/agent_fields.jsonl.
// No two fields have the same value, so a swapped pair shows.
#include "check.hpp"

#include <algorithm>

static void check_turn_start(const TurnStartPayload &it) {
    CHECK(it.turn == 167);
    CHECK(it.id == "t168");
    CHECK(it.model == "t169");
    CHECK(it.chat_uid == "t249");
}

static void check_text_delta(const DeltaPayload &it) { CHECK(it.delta == "t170"); }

static void check_thinking_delta(const DeltaPayload &it) { CHECK(it.delta == "t171"); }

static void check_reasoning_complete(const ReasoningCompletePayload &it) {
    CHECK(it.blocks.size() == 1);
    CHECK(it.blocks[0].kind == ReasoningBlockKind::Redacted);
    CHECK(it.blocks[0].text == "t174");
    CHECK(it.blocks[0].signature == "t175");
    CHECK(it.blocks[0].data == "t176");
}

static void check_tool_call_started(const ToolCallStartedPayload &it) {
    CHECK(it.id == "t177");
    CHECK(it.name == "t178");
    CHECK(it.index == 228);
}

static void check_tool_call_delta(const ToolCallDeltaPayload &it) {
    CHECK(it.id == "t179");
    CHECK(it.delta == "t180");
    CHECK(it.index == 229);
}

static void check_tool_call(const ToolCallPayload &it) {
    CHECK(it.call.id == "t182");
    CHECK(it.call.name == "t183");
    CHECK(it.call.input_json == "[184]");
    CHECK(it.provenance.kind == ProvenanceKind::Plugin);
    CHECK(it.provenance.server == "t187");
    CHECK(it.provenance.name == "t188");
    CHECK(it.provenance.version == "t189");
    CHECK(it.provenance.carrier == "t190");
    CHECK(it.summary_fields.size() == 2);
    CHECK(it.summary_fields[1] == "t191");
    CHECK(it.index == 230);
    CHECK(it.toolset == "t252");
}

static void check_tool_executing(const ToolExecutingPayload &it) {
    CHECK(it.tool_use_id == "t192");
    CHECK(it.name == "t193");
    CHECK(it.input_json == "[194]");
}

static void check_tool_result(const ToolResultPayload &it) {
    CHECK(it.result.tool_use_id == "t196");
    CHECK(it.result.content == "t197");
    CHECK(it.result.is_error);
    CHECK(it.name == "t199");
    CHECK(it.output_json == "[200]");
}

static void check_context_compacted(const ContextCompactedPayload &it) {
    CHECK(it.old_tokens == 9007199254741395);
    CHECK(it.new_tokens == 9007199254741397);
}

static void check_turn_end(const TurnEndPayload &it) {
    CHECK(it.turn == 203);
    CHECK(it.stop_reason == StopReason::MaxTokens);
    CHECK(it.raw_stop_reason == "t205");
    CHECK(it.usage.input_tokens == 9007199254741407);
    CHECK(it.usage.output_tokens == 9007199254741409);
    CHECK(it.usage.cache_read_tokens == 9007199254741411);
    CHECK(it.usage.cache_write_tokens == 9007199254741413);
    CHECK(it.usage.reasoning_tokens == 9007199254741415);
    CHECK(it.message_json == "[212]");
    CHECK(it.container == "t260");
    CHECK(it.usage.total_input_tokens == 9007199254741461);
    CHECK(it.usage.total_output_tokens == 9007199254741463);
    CHECK(it.usage.cost == 253.5);
    CHECK(it.dialect == "t233");
}

static void check_complete(const CompletePayload &it) {
    CHECK(it.result.messages_json == "[214]");
    CHECK(it.result.final_message_json == "[215]");
    CHECK(it.result.total_usage.input_tokens == 9007199254741427);
    CHECK(it.result.total_usage.output_tokens == 9007199254741429);
    CHECK(it.result.total_usage.cache_read_tokens == 9007199254741431);
    CHECK(it.result.total_usage.cache_write_tokens == 9007199254741433);
    CHECK(it.result.total_usage.reasoning_tokens == 9007199254741435);
    CHECK(it.result.turn_count == 222);
    CHECK(it.result.answer == "t250");
    CHECK(it.result.elapsed_time == 251.5);
    CHECK(it.result.stop_reason == StopReason::MaxTokens);
}

static void check_error(const AgentErrorPayload &it) {
    CHECK(it.message == "t224");
    CHECK(it.code == "t225");
    CHECK(it.error_type == "t234");
    CHECK(it.cause == ErrorCause::Quota);
    CHECK(it.http_status == 254);
    CHECK(it.retry_after_ms == 9007199254741479);
    CHECK(it.request_id == "t256");
    CHECK(it.usage.input_tokens == 257);
}

static void check_other(const OtherPayload &it) {
    CHECK(it.name == "t226");
    CHECK(it.data_json == "[227]");
}

static void check_citation(const CitationPayload &it) {
    CHECK(it.url == "t235");
    CHECK(it.title == "t236");
    CHECK(it.quote == "t237");
    CHECK(it.start == 9007199254741475);
    CHECK(it.end == 9007199254741477);
    CHECK(it.data_json == "[240]");
}

static void check_media(const MediaPayload &it) {
    CHECK(it.mime_type == "t241");
    CHECK(it.base64 == "t242");
    CHECK(it.url == "t243");
}

static void check_input_required(const InputRequiredPayload &it) {
    CHECK(it.id == "t244");
    CHECK(it.message == "t245");
    CHECK(it.tool_name == "t246");
    CHECK(it.input_json == "[247]");
    CHECK(it.data_json == "[248]");
    CHECK(it.options.size() == 1 && it.multi_select && it.options[0].kind == InputOptionKind::RejectOnce);
    CHECK(it.options[0].id == "t261" && it.options[0].label == "t262" && it.options[0].description == "t263");
}

static void check_event(const AgentEvent &event) {
    using Kind = AgentEventKind;
    const bool members[] = {event.turn_start.has_value(),
                            event.text_delta.has_value(),
                            event.thinking_delta.has_value(),
                            event.reasoning_complete.has_value(),
                            event.tool_call_started.has_value(),
                            event.tool_call_delta.has_value(),
                            event.tool_call.has_value(),
                            event.tool_executing.has_value(),
                            event.tool_result.has_value(),
                            event.context_compacted.has_value(),
                            event.turn_end.has_value(),
                            event.complete.has_value(),
                            event.error.has_value(),
                            event.other.has_value(),
                            event.citation.has_value(),
                            event.media.has_value(),
                            event.input_required.has_value(),
                            event.plan_updated.has_value(),
                            event.input_answered.has_value(),
                            event.tool_progress.has_value(),
                            event.subagent.has_value(),
                            event.retrying.has_value(),
                            event.thinking_signed.has_value(),
                            event.context_used.has_value(),
                            event.commands_updated.has_value()};
    const auto set = std::count(std::begin(members), std::end(members), true);
    CHECK(set == (event.kind != Kind::ContextCompacting));

    switch (event.kind) {
    case Kind::TurnStart: check_turn_start(event.turn_start.value()); break;
    case Kind::TextDelta: check_text_delta(event.text_delta.value()); break;
    case Kind::ThinkingDelta: check_thinking_delta(event.thinking_delta.value()); break;
    case Kind::ReasoningComplete: check_reasoning_complete(event.reasoning_complete.value()); break;
    case Kind::ToolCallStarted: check_tool_call_started(event.tool_call_started.value()); break;
    case Kind::ToolCallDelta: check_tool_call_delta(event.tool_call_delta.value()); break;
    case Kind::ToolCall: check_tool_call(event.tool_call.value()); break;
    case Kind::ToolExecuting: check_tool_executing(event.tool_executing.value()); break;
    case Kind::ToolResult: check_tool_result(event.tool_result.value()); break;
    case Kind::ContextCompacted: check_context_compacted(event.context_compacted.value()); break;
    case Kind::TurnEnd: check_turn_end(event.turn_end.value()); break;
    case Kind::Complete: check_complete(event.complete.value()); break;
    case Kind::Error: check_error(event.error.value()); break;
    case Kind::Other: check_other(event.other.value()); break;
    case Kind::Citation: check_citation(event.citation.value()); break;
    case Kind::Media: check_media(event.media.value()); break;
    case Kind::InputRequired: check_input_required(event.input_required.value()); break;
    case Kind::PlanUpdated: CHECK(event.plan_updated.value().entries.at(0).content == "t270"); break;
    case Kind::InputAnswered: CHECK(event.input_answered.value().id == "t280"); break;
    case Kind::ToolProgress: CHECK(event.tool_progress.value().text == "t282"); break;
    case Kind::Subagent:
        CHECK(event.subagent.value().event->subagent.value().event->text_delta.value().delta == "t285");
        break;
    case Kind::Retrying: CHECK(event.retrying.value().cause == ErrorCause::Quota); break;
    case Kind::ContextCompacting: CHECK(!event.context_compacted); break;
    case Kind::ThinkingSigned: CHECK(event.thinking_signed.value().block.signature == "t291"); break;
    case Kind::ContextUsed: CHECK(event.context_used.value().currency == "t296"); break;
    case Kind::CommandsUpdated: CHECK(event.commands_updated.value().commands.at(0).name == "t297"); break;
    }
}

int main() {
    std::istringstream lines(contents_of("tests/data/agent_fields.jsonl"));
    int kind = 0;
    for (std::string line; std::getline(lines, line); kind++) {
        const auto item = Item<AgentEvent>::from_json(line);
        CHECK(item && static_cast<int>(item->kind) == kind);
        check_event(*item);
    }
    // The file has every kind, since the next number has no name.
    CHECK_TEXT(kind_name(static_cast<AgentEventKind>(kind)), "");
}
