// Every field of every kind of conversation event, from tests/data/conversation_fields.jsonl.
// No two fields have the same value, so a swapped pair shows.
#include "check.h"

static void check_chat_started(const lb_chat_started_payload_t *it) {
    CHECK_TEXT(it->chat_uid, "t1");
    CHECK(it->chat_id == 9007199254740997);
    CHECK_TEXT(it->message_id, "t3");
    CHECK_TEXT(it->error, "t4");
    CHECK_TEXT(it->error_message, "t5");
}

static void check_workflow_started(const lb_workflow_started_payload_t *it) {
    CHECK(it->hit_cache);
    CHECK(it->inputs->chat_id == 9007199254741009);
    CHECK_TEXT(it->inputs->chat_uid, "t9");
    CHECK_TEXT(it->inputs->message_id, "t10");
    CHECK_TEXT(it->inputs->query, "t11");
    CHECK(it->started_at == 9007199254741017);
    CHECK(it->workflow_id == 9007199254741019);
}

static void check_message(const lb_message_payload_t *it) {
    CHECK_TEXT(it->text, "t14");
    CHECK_TEXT(it->message_type, "t15");
    CHECK_TEXT(it->key, "t16");
    CHECK(it->started_at == 9007199254741027);
    CHECK_TEXT(it->stage, "t18");
    CHECK_TEXT(it->stage_title, "t19");
    CHECK_TEXT(it->stage_finished_title, "t20");
    CHECK_TEXT(it->outputs_json, "[21]");
}

static void check_thinking_started(const lb_thinking_started_payload_t *it) {
    CHECK(it->started_at == 9007199254741037);
}

static void check_thinking_finished(const lb_thinking_finished_payload_t *it) {
    CHECK(it->finished_at == 9007199254741039);
    CHECK(it->elapsed_time == 24);
}

static void check_node_tool_use_started(const lb_node_tool_use_started_payload_t *it) {
    CHECK_TEXT(it->tool_use_id, "t25");
    CHECK_TEXT(it->tool_name, "t26");
    CHECK_TEXT(it->tool_func_name, "t27");
    CHECK_TEXT(it->tool_args, "t28");
    CHECK_TEXT(it->tips, "t29");
    CHECK(it->num_tip_chips == 2);
    CHECK_TEXT(it->tip_chips[1], "t30");
    CHECK(it->iteration == 31);
    CHECK(it->started_at == 9007199254741057);
    CHECK(it->call_number == 252);
}

static void check_node_tool_use_finished(const lb_node_tool_use_finished_payload_t *it) {
    CHECK_TEXT(it->tool_use_id, "t33");
    CHECK_TEXT(it->status, "t34");
    CHECK_TEXT(it->error, "t35");
    CHECK(it->elapsed_time == 36.25);
    CHECK(it->started_at == 9007199254741067);
    CHECK_TEXT(it->tool_name, "t38");
    CHECK_TEXT(it->tool_func_name, "t39");
    CHECK_TEXT(it->tool_args, "t40");
    CHECK_TEXT(it->tool_type, "t41");
    CHECK_TEXT(it->tips, "t42");
    CHECK(it->num_tip_chips == 2);
    CHECK_TEXT(it->tip_chips[1], "t43");
    CHECK(it->iteration == 44);
    CHECK(it->is_thinking);
    CHECK(it->outputs->num_references == 1);
    CHECK(it->outputs->references[0].index == 48);
    CHECK(it->outputs->references[0].original_index == 49);
    CHECK_TEXT(it->outputs->references[0].ref_type, "t50");
    CHECK_TEXT(it->outputs->references[0].id, "t51");
    CHECK_TEXT(it->outputs->references[0].title, "t52");
    CHECK_TEXT(it->outputs->references[0].url, "t53");
    CHECK_TEXT(it->outputs->references[0].content_json, "[54]");
    CHECK(it->outputs->num_reference_domains == 2);
    CHECK_TEXT(it->outputs->reference_domains[1], "t55");
    CHECK_TEXT(it->outputs->query, "t56");
    CHECK_TEXT(it->outputs->text, "t57");
    CHECK_TEXT(it->outputs->tool_args_json, "[58]");
    CHECK_TEXT(it->outputs->data_json, "[59]");
}

static void check_subagent_started(const lb_subagent_started_payload_t *it) {
    CHECK_TEXT(it->node_id, "t60");
    CHECK_TEXT(it->tool_use_id, "t61");
    CHECK(it->started_at == 9007199254741117);
    CHECK_TEXT(it->goal, "t63");
    CHECK_TEXT(it->prompt, "t64");
    CHECK_TEXT(it->subagent_id, "t65");
    CHECK_TEXT(it->tools_json, "[66]");
}

static void check_subagent_progress(const lb_subagent_progress_payload_t *it) {
    CHECK_TEXT(it->node_id, "t67");
    CHECK_TEXT(it->parent_tool_call_id, "t68");
    CHECK_TEXT(it->subagent_tool_name, "t69");
    CHECK_TEXT(it->subagent_tool_args, "t70");
    CHECK_TEXT(it->subagent_status, "t71");
    CHECK(it->subagent_duration_ms == 9007199254741137);
    CHECK(it->subagent_iteration == 73);
    CHECK(it->started_at == 9007199254741141);
}

static void check_subagent_finished(const lb_subagent_finished_payload_t *it) {
    CHECK_TEXT(it->node_id, "t75");
    CHECK_TEXT(it->tool_use_id, "t76");
    CHECK_TEXT(it->status, "t77");
    CHECK(it->started_at == 9007199254741149);
    CHECK(it->elapsed_time == 79.25);
    CHECK_TEXT(it->error, "t80");
    CHECK_TEXT(it->outputs->goal, "t82");
    CHECK_TEXT(it->outputs->result, "t83");
    CHECK_TEXT(it->outputs->subagent_tools_json, "[84]");
}

static void check_agent_tool_started(const lb_agent_tool_started_payload_t *it) {
    CHECK_TEXT(it->node_id, "t85");
    CHECK_TEXT(it->tool_use_id, "t86");
    CHECK_TEXT(it->agent_tool_name, "t87");
    CHECK_TEXT(it->title, "t88");
    CHECK(it->started_at == 9007199254741171);
    CHECK_TEXT(it->tool_args, "t90");
    CHECK_TEXT(it->tool_name, "t91");
    CHECK_TEXT(it->tips, "t92");
    CHECK(it->num_tip_chips == 2);
    CHECK_TEXT(it->tip_chips[1], "t93");
    CHECK(it->is_thinking);
}

static void check_agent_tool_progress(const lb_agent_tool_progress_payload_t *it) {
    CHECK_TEXT(it->node_id, "t95");
    CHECK_TEXT(it->parent_tool_call_id, "t96");
    CHECK_TEXT(it->agent_tool_name, "t97");
    CHECK_TEXT(it->inner_tool_name, "t98");
    CHECK_TEXT(it->inner_tool_args, "t99");
    CHECK_TEXT(it->status, "t100");
    CHECK(it->duration_ms == 9007199254741195);
    CHECK(it->started_at == 9007199254741197);
    CHECK(it->is_thinking);
}

static void check_agent_tool_finished(const lb_agent_tool_finished_payload_t *it) {
    CHECK_TEXT(it->node_id, "t104");
    CHECK_TEXT(it->tool_use_id, "t105");
    CHECK_TEXT(it->agent_tool_name, "t106");
    CHECK_TEXT(it->status, "t107");
    CHECK(it->started_at == 9007199254741209);
    CHECK(it->elapsed_time == 109.25);
    CHECK_TEXT(it->error, "t110");
    CHECK_TEXT(it->tool_args, "t111");
    CHECK_TEXT(it->outputs_json, "[112]");
    CHECK_TEXT(it->tool_type, "t113");
    CHECK_TEXT(it->tips, "t114");
    CHECK(it->num_tip_chips == 2);
    CHECK_TEXT(it->tip_chips[1], "t115");
    CHECK(it->is_thinking);
}

static void check_human_interaction_required(const lb_conversation_response_t *it) {
    CHECK_TEXT(it->chat_uid, "t1");
    CHECK_TEXT(it->message_id, "t3");
    CHECK(it->status == LB_CONVERSATION_STATUS_INTERRUPTED && !it->error);
    CHECK_TEXT(it->interrupt->node_id, "t117");
    CHECK_TEXT(it->interrupt->tool_call_id, "t118");
    CHECK(it->interrupt->num_questions == 1);
    CHECK_TEXT(it->interrupt->questions[0].question, "t120");
    CHECK(it->interrupt->questions[0].num_options == 1);
    CHECK_TEXT(it->interrupt->questions[0].options[0].label, "t122");
    CHECK_TEXT(it->interrupt->questions[0].options[0].description, "t123");
    CHECK(it->interrupt->questions[0].multi_select);
    CHECK(it->interrupt->num_interactions == 1);
    CHECK_TEXT(it->interrupt->interactions[0].tool_call_id, "t126");
    CHECK_TEXT(it->interrupt->interactions[0].interrupt_id, "t127");
    CHECK_TEXT(it->interrupt->interactions[0].interaction_type, "t128");
    CHECK_TEXT(it->interrupt->interactions[0].tool_name, "t129");
    CHECK(it->interrupt->interactions[0].num_questions == 1);
    CHECK_TEXT(it->interrupt->interactions[0].questions[0].question, "t131");
    CHECK(it->interrupt->interactions[0].questions[0].num_options == 1);
    CHECK_TEXT(it->interrupt->interactions[0].questions[0].options[0].label, "t133");
    CHECK_TEXT(it->interrupt->interactions[0].questions[0].options[0].description, "t134");
    CHECK(it->interrupt->interactions[0].questions[0].multi_select);
    CHECK_TEXT(it->interrupt->interactions[0].tool_args_json, "[136]");
    CHECK(it->interrupt->message_id == 9007199254741267);
    CHECK(it->interrupt->chat_id == 9007199254741269);
}

static void check_query_masked(const lb_query_masked_payload_t *it) {
    CHECK_TEXT(it->raw_query, "t139");
    CHECK_TEXT(it->masked_query, "t140");
}

static void check_plan_changed(const lb_plan_changed_payload_t *it) {
    CHECK_TEXT(it->node_id, "t141");
    CHECK(it->started_at == 9007199254741277);
    CHECK_TEXT(it->outputs_json, "[143]");
    CHECK_TEXT(it->tool_name, "t144");
}

static void check_context_compress_started(const lb_context_compress_started_payload_t *it) {
    CHECK_TEXT(it->started_at, "t145");
    CHECK_TEXT(it->inputs_json, "[146]");
}

static void check_context_compress_finished(const lb_context_compress_finished_payload_t *it) {
    CHECK_TEXT(it->created_at, "t147");
    CHECK_TEXT(it->inputs_json, "[148]");
    CHECK_TEXT(it->outputs_json, "[149]");
}

static void check_chat_finished(const lb_chat_finished_payload_t *it) {
    CHECK(it->chat_id == 9007199254741293);
    CHECK_TEXT(it->chat_uid, "t151");
    CHECK_TEXT(it->message_id, "t152");
    CHECK_TEXT(it->error, "t153");
    CHECK_TEXT(it->error_message, "t154");
}

static void check_workflow_finished(const lb_conversation_response_t *it) {
    CHECK_TEXT(it->chat_uid, "t1");
    CHECK_TEXT(it->message_id, "t3");
    CHECK(it->status == LB_CONVERSATION_STATUS_FAILED && !it->interrupt);
    CHECK_TEXT(it->answer, "the answer");
    CHECK_TEXT(it->error->message, "the cause");
    CHECK(it->error->code == 5003);
    CHECK(it->elapsed_time == 1.5);
    CHECK(it->num_further_questions == 1 && it->num_references == 1);
    CHECK_TEXT(it->further_questions[0], "next");
    CHECK(it->references[0].index == 155);
    CHECK(it->references[0].original_index == 156);
    CHECK_TEXT(it->references[0].ref_type, "t157");
    CHECK_TEXT(it->references[0].id, "t158");
    CHECK_TEXT(it->references[0].title, "t159");
    CHECK_TEXT(it->references[0].url, "t160");
    CHECK_TEXT(it->references[0].content_json, "[161]");
}

static void check_chat_title_updated(const lb_chat_title_updated_payload_t *it) {
    CHECK(it->chat_id == 9007199254741317);
    CHECK_TEXT(it->chat_uid, "t163");
    CHECK_TEXT(it->source, "t164");
    CHECK_TEXT(it->title, "t165");
    CHECK(it->updated_at == 9007199254741325);
}

static void check_other(const lb_conversation_stream_event_t *event) {
    CHECK_TEXT(event->other_event, "quota_warning");
    CHECK_TEXT(event->other_json, "[3]");
}

static void check_event(const lb_conversation_stream_event_t *event) {
    const void *members[] = {event->chat_started,
                             event->workflow_started,
                             event->message,
                             event->thinking_started,
                             event->thinking_finished,
                             event->node_tool_use_started,
                             event->node_tool_use_finished,
                             event->subagent_started,
                             event->subagent_progress,
                             event->subagent_finished,
                             event->agent_tool_started,
                             event->agent_tool_progress,
                             event->agent_tool_finished,
                             event->human_interaction_required,
                             event->query_masked,
                             event->plan_changed,
                             event->context_compress_started,
                             event->context_compress_finished,
                             event->chat_finished,
                             event->workflow_finished,
                             event->chat_title_updated,
                             event->other_event,
                             event->other_json};
    int set = 0;
    for (size_t i = 0; i < sizeof members / sizeof *members; i++) set += members[i] != NULL;
    CHECK(set == (event->kind == LB_CONVERSATION_EVENT_PING ? 0 : event->kind == LB_CONVERSATION_EVENT_OTHER ? 2 : 1));

    switch (event->kind) {
    case LB_CONVERSATION_EVENT_CHAT_STARTED: check_chat_started(event->chat_started); break;
    case LB_CONVERSATION_EVENT_WORKFLOW_STARTED: check_workflow_started(event->workflow_started); break;
    case LB_CONVERSATION_EVENT_MESSAGE: check_message(event->message); break;
    case LB_CONVERSATION_EVENT_PING: break;
    case LB_CONVERSATION_EVENT_THINKING_STARTED: check_thinking_started(event->thinking_started); break;
    case LB_CONVERSATION_EVENT_THINKING_FINISHED: check_thinking_finished(event->thinking_finished); break;
    case LB_CONVERSATION_EVENT_NODE_TOOL_USE_STARTED: check_node_tool_use_started(event->node_tool_use_started); break;
    case LB_CONVERSATION_EVENT_NODE_TOOL_USE_FINISHED:
        check_node_tool_use_finished(event->node_tool_use_finished);
        break;
    case LB_CONVERSATION_EVENT_SUBAGENT_STARTED: check_subagent_started(event->subagent_started); break;
    case LB_CONVERSATION_EVENT_SUBAGENT_PROGRESS: check_subagent_progress(event->subagent_progress); break;
    case LB_CONVERSATION_EVENT_SUBAGENT_FINISHED: check_subagent_finished(event->subagent_finished); break;
    case LB_CONVERSATION_EVENT_AGENT_TOOL_STARTED: check_agent_tool_started(event->agent_tool_started); break;
    case LB_CONVERSATION_EVENT_AGENT_TOOL_PROGRESS: check_agent_tool_progress(event->agent_tool_progress); break;
    case LB_CONVERSATION_EVENT_AGENT_TOOL_FINISHED: check_agent_tool_finished(event->agent_tool_finished); break;
    case LB_CONVERSATION_EVENT_HUMAN_INTERACTION_REQUIRED:
        check_human_interaction_required(event->human_interaction_required);
        break;
    case LB_CONVERSATION_EVENT_QUERY_MASKED: check_query_masked(event->query_masked); break;
    case LB_CONVERSATION_EVENT_PLAN_CHANGED: check_plan_changed(event->plan_changed); break;
    case LB_CONVERSATION_EVENT_CONTEXT_COMPRESS_STARTED:
        check_context_compress_started(event->context_compress_started);
        break;
    case LB_CONVERSATION_EVENT_CONTEXT_COMPRESS_FINISHED:
        check_context_compress_finished(event->context_compress_finished);
        break;
    case LB_CONVERSATION_EVENT_CHAT_FINISHED: check_chat_finished(event->chat_finished); break;
    case LB_CONVERSATION_EVENT_WORKFLOW_FINISHED: check_workflow_finished(event->workflow_finished); break;
    case LB_CONVERSATION_EVENT_CHAT_TITLE_UPDATED: check_chat_title_updated(event->chat_title_updated); break;
    case LB_CONVERSATION_EVENT_OTHER: check_other(event); break;
    }
}

int main(void) {
    lb_decoder_t *decoder = decoder_of(LB_DIALECT_LONGBRIDGE, "tests/data/conversation_fields.jsonl");
    lb_conversation_stream_event_t *event, *again;
    for (uint32_t kind = 0; kind <= LB_CONVERSATION_EVENT_OTHER; kind++) {
        CHECK(lb_decoder_next(decoder, &event) == LB_STREAM_OK && (uint32_t)event->kind == kind);
        check_event(event);

        char *json = lb_conversation_stream_event_to_json(event);
        CHECK(lb_conversation_stream_event_from_json(json, strlen(json), &again, NULL) == LB_STREAM_OK);
        check_event(again);
        CHECK(strstr(json, lb_conversation_stream_event_kind_name(kind)) || kind == LB_CONVERSATION_EVENT_OTHER);
        lb_string_free(json);
        lb_conversation_stream_event_free(again);
        lb_conversation_stream_event_free(event);
    }
    CHECK(lb_decoder_next(decoder, &event) == LB_STREAM_END);
    lb_decoder_free(decoder);
    return 0;
}
