// Every field of every kind of conversation event, from tests/data/conversation_fields.jsonl.
// No two fields have the same value, so a swapped pair shows.
#include "check.hpp"

#include <algorithm>

static void check_chat_started(const ChatStartedPayload &it) {
    CHECK(it.chat_uid == "t1");
    CHECK(it.chat_id == 9007199254740997);
    CHECK(it.message_id == "t3");
    CHECK(it.error == "t4");
    CHECK(it.error_message == "t5");
}

static void check_workflow_started(const WorkflowStartedPayload &it) {
    CHECK(it.hit_cache);
    CHECK(it.inputs.chat_id == 9007199254741009);
    CHECK(it.inputs.chat_uid == "t9");
    CHECK(it.inputs.message_id == "t10");
    CHECK(it.inputs.query == "t11");
    CHECK(it.started_at == 9007199254741017);
    CHECK(it.workflow_id == 9007199254741019);
}

static void check_message(const MessagePayload &it) {
    CHECK(it.text == "t14");
    CHECK(it.message_type == "t15");
    CHECK(it.key == "t16");
    CHECK(it.started_at == 9007199254741027);
    CHECK(it.stage == "t18");
    CHECK(it.stage_title == "t19");
    CHECK(it.stage_finished_title == "t20");
    CHECK(it.outputs_json == "[21]");
}

static void check_thinking_started(const ThinkingStartedPayload &it) { CHECK(it.started_at == 9007199254741037); }

static void check_thinking_finished(const ThinkingFinishedPayload &it) {
    CHECK(it.finished_at == 9007199254741039);
    CHECK(it.elapsed_time == 24);
}

static void check_node_tool_use_started(const NodeToolUseStartedPayload &it) {
    CHECK(it.tool_use_id == "t25");
    CHECK(it.tool_name == "t26");
    CHECK(it.tool_func_name == "t27");
    CHECK(it.tool_args == "t28");
    CHECK(it.tips == "t29");
    CHECK(it.tip_chips.size() == 2);
    CHECK(it.tip_chips[1] == "t30");
    CHECK(it.iteration == 31);
    CHECK(it.started_at == 9007199254741057);
    CHECK(it.call_number == 252);
}

static void check_node_tool_use_finished(const NodeToolUseFinishedPayload &it) {
    CHECK(it.tool_use_id == "t33");
    CHECK(it.status == "t34");
    CHECK(it.error == "t35");
    CHECK(it.elapsed_time == 36.25);
    CHECK(it.started_at == 9007199254741067);
    CHECK(it.tool_name == "t38");
    CHECK(it.tool_func_name == "t39");
    CHECK(it.tool_args == "t40");
    CHECK(it.tool_type == "t41");
    CHECK(it.tips == "t42");
    CHECK(it.tip_chips.size() == 2);
    CHECK(it.tip_chips[1] == "t43");
    CHECK(it.iteration == 44);
    CHECK(it.is_thinking);
    CHECK(it.outputs.references.size() == 1);
    CHECK(it.outputs.references[0].index == 48);
    CHECK(it.outputs.references[0].original_index == 49);
    CHECK(it.outputs.references[0].ref_type == "t50");
    CHECK(it.outputs.references[0].id == "t51");
    CHECK(it.outputs.references[0].title == "t52");
    CHECK(it.outputs.references[0].url == "t53");
    CHECK(it.outputs.references[0].content_json == "[54]");
    CHECK(it.outputs.reference_domains.size() == 2);
    CHECK(it.outputs.reference_domains[1] == "t55");
    CHECK(it.outputs.query == "t56");
    CHECK(it.outputs.text == "t57");
    CHECK(it.outputs.tool_args_json == "[58]");
    CHECK(it.outputs.data_json == "[59]");
}

static void check_subagent_started(const SubagentStartedPayload &it) {
    CHECK(it.node_id == "t60");
    CHECK(it.tool_use_id == "t61");
    CHECK(it.started_at == 9007199254741117);
    CHECK(it.goal == "t63");
    CHECK(it.prompt == "t64");
    CHECK(it.subagent_id == "t65");
    CHECK(it.tools_json == "[66]");
}

static void check_subagent_progress(const SubagentProgressPayload &it) {
    CHECK(it.node_id == "t67");
    CHECK(it.parent_tool_call_id == "t68");
    CHECK(it.subagent_tool_name == "t69");
    CHECK(it.subagent_tool_args == "t70");
    CHECK(it.subagent_status == "t71");
    CHECK(it.subagent_duration_ms == 9007199254741137);
    CHECK(it.subagent_iteration == 73);
    CHECK(it.started_at == 9007199254741141);
}

static void check_subagent_finished(const SubagentFinishedPayload &it) {
    CHECK(it.node_id == "t75");
    CHECK(it.tool_use_id == "t76");
    CHECK(it.status == "t77");
    CHECK(it.started_at == 9007199254741149);
    CHECK(it.elapsed_time == 79.25);
    CHECK(it.error == "t80");
    CHECK(it.outputs.goal == "t82");
    CHECK(it.outputs.result == "t83");
    CHECK(it.outputs.subagent_tools_json == "[84]");
}

static void check_agent_tool_started(const AgentToolStartedPayload &it) {
    CHECK(it.node_id == "t85");
    CHECK(it.tool_use_id == "t86");
    CHECK(it.agent_tool_name == "t87");
    CHECK(it.title == "t88");
    CHECK(it.started_at == 9007199254741171);
    CHECK(it.tool_args == "t90");
    CHECK(it.tool_name == "t91");
    CHECK(it.tips == "t92");
    CHECK(it.tip_chips.size() == 2);
    CHECK(it.tip_chips[1] == "t93");
    CHECK(it.is_thinking);
}

static void check_agent_tool_progress(const AgentToolProgressPayload &it) {
    CHECK(it.node_id == "t95");
    CHECK(it.parent_tool_call_id == "t96");
    CHECK(it.agent_tool_name == "t97");
    CHECK(it.inner_tool_name == "t98");
    CHECK(it.inner_tool_args == "t99");
    CHECK(it.status == "t100");
    CHECK(it.duration_ms == 9007199254741195);
    CHECK(it.started_at == 9007199254741197);
    CHECK(it.is_thinking);
}

static void check_agent_tool_finished(const AgentToolFinishedPayload &it) {
    CHECK(it.node_id == "t104");
    CHECK(it.tool_use_id == "t105");
    CHECK(it.agent_tool_name == "t106");
    CHECK(it.status == "t107");
    CHECK(it.started_at == 9007199254741209);
    CHECK(it.elapsed_time == 109.25);
    CHECK(it.error == "t110");
    CHECK(it.tool_args == "t111");
    CHECK(it.outputs_json == "[112]");
    CHECK(it.tool_type == "t113");
    CHECK(it.tips == "t114");
    CHECK(it.tip_chips.size() == 2);
    CHECK(it.tip_chips[1] == "t115");
    CHECK(it.is_thinking);
}

static void check_human_interaction_required(const ConversationResponse &it) {
    CHECK(it.chat_uid == "t1");
    CHECK(it.message_id == "t3");
    CHECK(it.status == ConversationStatus::Interrupted && !it.error);
    CHECK(it.interrupt->node_id == "t117");
    CHECK(it.interrupt->tool_call_id == "t118");
    CHECK(it.interrupt->questions.size() == 1);
    CHECK(it.interrupt->questions[0].question == "t120");
    CHECK(it.interrupt->questions[0].options.size() == 1);
    CHECK(it.interrupt->questions[0].options[0].label == "t122");
    CHECK(it.interrupt->questions[0].options[0].description == "t123");
    CHECK(it.interrupt->questions[0].multi_select);
    CHECK(it.interrupt->interactions.size() == 1);
    CHECK(it.interrupt->interactions[0].tool_call_id == "t126");
    CHECK(it.interrupt->interactions[0].interrupt_id == "t127");
    CHECK(it.interrupt->interactions[0].interaction_type == "t128");
    CHECK(it.interrupt->interactions[0].tool_name == "t129");
    CHECK(it.interrupt->interactions[0].questions.size() == 1);
    CHECK(it.interrupt->interactions[0].questions[0].question == "t131");
    CHECK(it.interrupt->interactions[0].questions[0].options.size() == 1);
    CHECK(it.interrupt->interactions[0].questions[0].options[0].label == "t133");
    CHECK(it.interrupt->interactions[0].questions[0].options[0].description == "t134");
    CHECK(it.interrupt->interactions[0].questions[0].multi_select);
    CHECK(it.interrupt->interactions[0].tool_args_json == "[136]");
    CHECK(it.interrupt->message_id == 9007199254741267);
    CHECK(it.interrupt->chat_id == 9007199254741269);
}

static void check_query_masked(const QueryMaskedPayload &it) {
    CHECK(it.raw_query == "t139");
    CHECK(it.masked_query == "t140");
}

static void check_plan_changed(const PlanChangedPayload &it) {
    CHECK(it.node_id == "t141");
    CHECK(it.started_at == 9007199254741277);
    CHECK(it.outputs_json == "[143]");
    CHECK(it.tool_name == "t144");
}

static void check_context_compress_started(const ContextCompressStartedPayload &it) {
    CHECK(it.started_at == "t145");
    CHECK(it.inputs_json == "[146]");
}

static void check_context_compress_finished(const ContextCompressFinishedPayload &it) {
    CHECK(it.created_at == "t147");
    CHECK(it.inputs_json == "[148]");
    CHECK(it.outputs_json == "[149]");
}

static void check_chat_finished(const ChatFinishedPayload &it) {
    CHECK(it.chat_id == 9007199254741293);
    CHECK(it.chat_uid == "t151");
    CHECK(it.message_id == "t152");
    CHECK(it.error == "t153");
    CHECK(it.error_message == "t154");
}

static void check_workflow_finished(const ConversationResponse &it) {
    CHECK(it.chat_uid == "t1");
    CHECK(it.message_id == "t3");
    CHECK(it.status == ConversationStatus::Failed && !it.interrupt);
    CHECK(it.answer == "the answer");
    CHECK(it.error->message == "the cause");
    CHECK(it.error->code == 5003);
    CHECK(it.elapsed_time == 1.5);
    CHECK(it.further_questions.size() == 1 && it.references.size() == 1);
    CHECK(it.further_questions[0] == "next");
    CHECK(it.references[0].index == 155);
    CHECK(it.references[0].original_index == 156);
    CHECK(it.references[0].ref_type == "t157");
    CHECK(it.references[0].id == "t158");
    CHECK(it.references[0].title == "t159");
    CHECK(it.references[0].url == "t160");
    CHECK(it.references[0].content_json == "[161]");
}

static void check_chat_title_updated(const ChatTitleUpdatedPayload &it) {
    CHECK(it.chat_id == 9007199254741317);
    CHECK(it.chat_uid == "t163");
    CHECK(it.source == "t164");
    CHECK(it.title == "t165");
    CHECK(it.updated_at == 9007199254741325);
}

static void check_other(const ConversationStreamEvent &event) {
    CHECK(event.other_event == "quota_warning");
    CHECK(event.other_json == "[3]");
}

static void check_event(const ConversationStreamEvent &event) {
    using Kind = ConversationStreamEventKind;
    const bool members[] = {event.chat_started.has_value(),
                            event.workflow_started.has_value(),
                            event.message.has_value(),
                            event.thinking_started.has_value(),
                            event.thinking_finished.has_value(),
                            event.node_tool_use_started.has_value(),
                            event.node_tool_use_finished.has_value(),
                            event.subagent_started.has_value(),
                            event.subagent_progress.has_value(),
                            event.subagent_finished.has_value(),
                            event.agent_tool_started.has_value(),
                            event.agent_tool_progress.has_value(),
                            event.agent_tool_finished.has_value(),
                            event.human_interaction_required.has_value(),
                            event.query_masked.has_value(),
                            event.plan_changed.has_value(),
                            event.context_compress_started.has_value(),
                            event.context_compress_finished.has_value(),
                            event.chat_finished.has_value(),
                            event.workflow_finished.has_value(),
                            event.chat_title_updated.has_value(),
                            event.other_event.has_value(),
                            event.other_json.has_value()};
    const auto set = std::count(std::begin(members), std::end(members), true);
    CHECK(set == (event.kind == Kind::Ping ? 0 : event.kind == Kind::Other ? 2 : 1));

    switch (event.kind) {
    case Kind::ChatStarted: check_chat_started(event.chat_started.value()); break;
    case Kind::WorkflowStarted: check_workflow_started(event.workflow_started.value()); break;
    case Kind::Message: check_message(event.message.value()); break;
    case Kind::Ping: break;
    case Kind::ThinkingStarted: check_thinking_started(event.thinking_started.value()); break;
    case Kind::ThinkingFinished: check_thinking_finished(event.thinking_finished.value()); break;
    case Kind::NodeToolUseStarted: check_node_tool_use_started(event.node_tool_use_started.value()); break;
    case Kind::NodeToolUseFinished: check_node_tool_use_finished(event.node_tool_use_finished.value()); break;
    case Kind::SubagentStarted: check_subagent_started(event.subagent_started.value()); break;
    case Kind::SubagentProgress: check_subagent_progress(event.subagent_progress.value()); break;
    case Kind::SubagentFinished: check_subagent_finished(event.subagent_finished.value()); break;
    case Kind::AgentToolStarted: check_agent_tool_started(event.agent_tool_started.value()); break;
    case Kind::AgentToolProgress: check_agent_tool_progress(event.agent_tool_progress.value()); break;
    case Kind::AgentToolFinished: check_agent_tool_finished(event.agent_tool_finished.value()); break;
    case Kind::HumanInteractionRequired:
        check_human_interaction_required(event.human_interaction_required.value());
        break;
    case Kind::QueryMasked: check_query_masked(event.query_masked.value()); break;
    case Kind::PlanChanged: check_plan_changed(event.plan_changed.value()); break;
    case Kind::ContextCompressStarted: check_context_compress_started(event.context_compress_started.value()); break;
    case Kind::ContextCompressFinished: check_context_compress_finished(event.context_compress_finished.value()); break;
    case Kind::ChatFinished: check_chat_finished(event.chat_finished.value()); break;
    case Kind::WorkflowFinished: check_workflow_finished(event.workflow_finished.value()); break;
    case Kind::ChatTitleUpdated: check_chat_title_updated(event.chat_title_updated.value()); break;
    case Kind::Other: check_other(event); break;
    }
}

int main() {
    Decoder decoder;
    int kind = 0;
    for (const auto &item : decoder.feed(contents_of("tests/data/conversation_fields.jsonl"))) {
        CHECK(item && static_cast<int>(item->kind) == kind++);
        check_event(*item);
    }
    CHECK(kind == 23);
}
