// Every field of every kind of agent event, from tests/data/agent_fields.jsonl.
// No two fields have the same value, so a swapped pair shows.
#include "check.h"

static void check_turn_start(const lb_turn_start_payload_t *it) {
    CHECK(it->turn == 167);
    CHECK_TEXT(it->id, "t168");
    CHECK_TEXT(it->model, "t169");
    CHECK_TEXT(it->chat_uid, "t249");
}

static void check_text_delta(const lb_delta_payload_t *it) { CHECK_TEXT(it->delta, "t170"); }

static void check_thinking_delta(const lb_delta_payload_t *it) { CHECK_TEXT(it->delta, "t171"); }

static void check_reasoning_complete(const lb_reasoning_complete_payload_t *it) {
    CHECK(it->num_blocks == 1);
    CHECK(it->blocks[0].kind == LB_REASONING_BLOCK_REDACTED);
    CHECK_TEXT(it->blocks[0].text, "t174");
    CHECK_TEXT(it->blocks[0].signature, "t175");
    CHECK_TEXT(it->blocks[0].data, "t176");
}

static void check_tool_call_started(const lb_tool_call_started_payload_t *it) {
    CHECK_TEXT(it->id, "t177");
    CHECK_TEXT(it->name, "t178");
    CHECK(it->index == 228);
}

static void check_tool_call_delta(const lb_tool_call_delta_payload_t *it) {
    CHECK_TEXT(it->id, "t179");
    CHECK_TEXT(it->delta, "t180");
    CHECK(it->index == 229);
}

static void check_tool_call(const lb_tool_call_payload_t *it) {
    CHECK_TEXT(it->call->id, "t182");
    CHECK_TEXT(it->call->name, "t183");
    CHECK_TEXT(it->call->input_json, "[184]");
    CHECK(it->provenance->kind == LB_PROVENANCE_PLUGIN);
    CHECK_TEXT(it->provenance->server, "t187");
    CHECK_TEXT(it->provenance->name, "t188");
    CHECK_TEXT(it->provenance->version, "t189");
    CHECK_TEXT(it->provenance->carrier, "t190");
    CHECK(it->num_summary_fields == 2);
    CHECK_TEXT(it->summary_fields[1], "t191");
    CHECK(it->index == 230);
    CHECK_TEXT(it->toolset, "t252");
}

static void check_tool_executing(const lb_tool_executing_payload_t *it) {
    CHECK_TEXT(it->tool_use_id, "t192");
    CHECK_TEXT(it->name, "t193");
    CHECK_TEXT(it->input_json, "[194]");
}

static void check_tool_result(const lb_tool_result_payload_t *it) {
    CHECK_TEXT(it->result->tool_use_id, "t196");
    CHECK_TEXT(it->result->content, "t197");
    CHECK(it->result->is_error);
    CHECK_TEXT(it->name, "t199");
    CHECK_TEXT(it->output_json, "[200]");
}

static void check_context_compacted(const lb_context_compacted_payload_t *it) {
    CHECK(it->old_tokens == 9007199254741395);
    CHECK(it->new_tokens == 9007199254741397);
}

static void check_turn_end(const lb_turn_end_payload_t *it) {
    CHECK(it->turn == 203);
    CHECK(it->stop_reason == LB_STOP_REASON_MAX_TOKENS);
    CHECK_TEXT(it->raw_stop_reason, "t205");
    CHECK(it->usage->input_tokens == 9007199254741407);
    CHECK(it->usage->output_tokens == 9007199254741409);
    CHECK(it->usage->cache_read_tokens == 9007199254741411);
    CHECK(it->usage->cache_write_tokens == 9007199254741413);
    CHECK(it->usage->reasoning_tokens == 9007199254741415);
    CHECK_TEXT(it->message_json, "[212]");
    CHECK_TEXT(it->container, "t260");
    CHECK(it->usage->total_input_tokens == 9007199254741461);
    CHECK(it->usage->total_output_tokens == 9007199254741463);
    CHECK(it->usage->cost == 253.5);
    CHECK_TEXT(it->dialect, "t233");
}

static void check_complete(const lb_complete_payload_t *it) {
    CHECK_TEXT(it->result->messages_json, "[214]");
    CHECK_TEXT(it->result->final_message_json, "[215]");
    CHECK(it->result->total_usage->input_tokens == 9007199254741427);
    CHECK(it->result->total_usage->output_tokens == 9007199254741429);
    CHECK(it->result->total_usage->cache_read_tokens == 9007199254741431);
    CHECK(it->result->total_usage->cache_write_tokens == 9007199254741433);
    CHECK(it->result->total_usage->reasoning_tokens == 9007199254741435);
    CHECK(it->result->turn_count == 222);
    CHECK_TEXT(it->result->answer, "t250");
    CHECK(it->result->elapsed_time == 251.5);
    CHECK(it->result->stop_reason == LB_STOP_REASON_MAX_TOKENS);
}

static void check_error(const lb_agent_error_payload_t *it) {
    CHECK_TEXT(it->message, "t224");
    CHECK_TEXT(it->code, "t225");
    CHECK_TEXT(it->error_type, "t234");
    CHECK(it->cause == LB_ERROR_CAUSE_QUOTA);
    CHECK(it->http_status == 254);
    CHECK(it->retry_after_ms == 9007199254741479);
    CHECK_TEXT(it->request_id, "t256");
    CHECK(it->usage->input_tokens == 257);
}

static void check_other(const lb_other_payload_t *it) {
    CHECK_TEXT(it->name, "t226");
    CHECK_TEXT(it->data_json, "[227]");
}

static void check_citation(const lb_citation_payload_t *it) {
    CHECK_TEXT(it->url, "t235");
    CHECK_TEXT(it->title, "t236");
    CHECK_TEXT(it->quote, "t237");
    CHECK(it->start == 9007199254741475);
    CHECK(it->end == 9007199254741477);
    CHECK_TEXT(it->data_json, "[240]");
}

static void check_media(const lb_media_payload_t *it) {
    CHECK_TEXT(it->mime_type, "t241");
    CHECK_TEXT(it->base64, "t242");
    CHECK_TEXT(it->url, "t243");
}

static void check_details(const lb_tool_details_t *it) {
    CHECK(it->kind == LB_TOOL_MOVE && it->num_locations == 1 && it->num_diffs == 1 && it->locations[0]->line == 271);
    CHECK_TEXT(it->title, "t265");
    CHECK_TEXT(it->locations[0]->path, "t266");
    CHECK_TEXT(it->diffs[0]->path, "t267");
    CHECK_TEXT(it->diffs[0]->old_text, "t268");
    CHECK_TEXT(it->diffs[0]->new_text, "t269");
}

static void check_input_required(const lb_input_required_payload_t *it) {
    check_details(it->details);
    CHECK_TEXT(it->tool_use_id, "t264");
    CHECK_TEXT(it->id, "t244");
    CHECK_TEXT(it->message, "t245");
    CHECK_TEXT(it->tool_name, "t246");
    CHECK_TEXT(it->input_json, "[247]");
    CHECK_TEXT(it->data_json, "[248]");
    CHECK(it->num_options == 1 && it->multi_select && it->options[0]->kind == LB_INPUT_OPTION_REJECT_ONCE);
    CHECK_TEXT(it->options[0]->id, "t261");
    CHECK_TEXT(it->options[0]->label, "t262");
    CHECK_TEXT(it->options[0]->description, "t263");
}

static void check_plan(const lb_plan_updated_payload_t *it) {
    CHECK(it->num_entries == 1 && it->entries[0]->status == LB_PLAN_STATUS_COMPLETED);
    CHECK_TEXT(it->entries[0]->content, "t270");
}

static void check_event(const lb_agent_event_t *event) {
    const void *members[] = {event->turn_start,
                             event->text_delta,
                             event->thinking_delta,
                             event->reasoning_complete,
                             event->tool_call_started,
                             event->tool_call_delta,
                             event->tool_call,
                             event->tool_executing,
                             event->tool_result,
                             event->context_compacted,
                             event->turn_end,
                             event->complete,
                             event->error,
                             event->other,
                             event->citation,
                             event->media,
                             event->input_required,
                             event->plan_updated,
                             event->input_answered,
                             event->tool_progress,
                             event->subagent,
                             event->retrying,
                             event->thinking_signed,
                             event->context_used,
                             event->commands_updated};
    int set = 0;
    for (size_t i = 0; i < sizeof members / sizeof *members; i++) set += members[i] != NULL;
    CHECK(set == (event->kind != LB_AGENT_EVENT_CONTEXT_COMPACTING));

    switch (event->kind) {
    case LB_AGENT_EVENT_TURN_START: check_turn_start(event->turn_start); break;
    case LB_AGENT_EVENT_TEXT_DELTA: check_text_delta(event->text_delta); break;
    case LB_AGENT_EVENT_THINKING_DELTA: check_thinking_delta(event->thinking_delta); break;
    case LB_AGENT_EVENT_REASONING_COMPLETE: check_reasoning_complete(event->reasoning_complete); break;
    case LB_AGENT_EVENT_TOOL_CALL_STARTED: check_tool_call_started(event->tool_call_started); break;
    case LB_AGENT_EVENT_TOOL_CALL_DELTA: check_tool_call_delta(event->tool_call_delta); break;
    case LB_AGENT_EVENT_TOOL_CALL: check_tool_call(event->tool_call); break;
    case LB_AGENT_EVENT_TOOL_EXECUTING: check_tool_executing(event->tool_executing); break;
    case LB_AGENT_EVENT_TOOL_RESULT: check_tool_result(event->tool_result); break;
    case LB_AGENT_EVENT_CONTEXT_COMPACTED: check_context_compacted(event->context_compacted); break;
    case LB_AGENT_EVENT_TURN_END: check_turn_end(event->turn_end); break;
    case LB_AGENT_EVENT_COMPLETE: check_complete(event->complete); break;
    case LB_AGENT_EVENT_ERROR: check_error(event->error); break;
    case LB_AGENT_EVENT_OTHER: check_other(event->other); break;
    case LB_AGENT_EVENT_CITATION: check_citation(event->citation); break;
    case LB_AGENT_EVENT_MEDIA: check_media(event->media); break;
    case LB_AGENT_EVENT_INPUT_REQUIRED: check_input_required(event->input_required); break;
    case LB_AGENT_EVENT_PLAN_UPDATED: check_plan(event->plan_updated); break;
    case LB_AGENT_EVENT_INPUT_ANSWERED: CHECK_TEXT(event->input_answered->id, "t280"); break;
    case LB_AGENT_EVENT_TOOL_PROGRESS: CHECK_TEXT(event->tool_progress->text, "t282"); break;
    case LB_AGENT_EVENT_SUBAGENT: CHECK_TEXT(event->subagent->event->subagent->event->text_delta->delta, "t285"); break;
    case LB_AGENT_EVENT_RETRYING:
        CHECK(event->retrying->delay_ms == 287 && same_text(event->retrying->left_out, "t289"));
        break;
    case LB_AGENT_EVENT_CONTEXT_COMPACTING: break;
    case LB_AGENT_EVENT_THINKING_SIGNED: CHECK_TEXT(event->thinking_signed->block->signature, "t291"); break;
    case LB_AGENT_EVENT_CONTEXT_USED:
        CHECK(event->context_used->size_tokens == 294 && event->context_used->cost == 295.5);
        break;
    case LB_AGENT_EVENT_COMMANDS_UPDATED: CHECK_TEXT(event->commands_updated->commands[0]->hint, "t299"); break;
    }
}

int main(void) {
    FILE *file = fopen("tests/data/agent_fields.jsonl", "rb");
    CHECK(file);
    uint32_t kind = 0;
    for (char line[1024]; fgets(line, sizeof line, file); kind++) {
        lb_agent_event_t *event, *again;
        CHECK(lb_agent_event_from_json(line, strlen(line), &event, NULL) == LB_STREAM_OK);
        CHECK((uint32_t)event->kind == kind);
        check_event(event);

        char *json = lb_agent_event_to_json(event);
        CHECK(lb_agent_event_from_json(json, strlen(json), &again, NULL) == LB_STREAM_OK);
        check_event(again);
        CHECK(strstr(json, lb_agent_event_kind_name(kind)) || kind == LB_AGENT_EVENT_OTHER);
        lb_string_free(json);
        lb_agent_event_free(again);
        lb_agent_event_free(event);
    }
    fclose(file);
    // The file has every kind, since the next number has no name.
    CHECK_TEXT(lb_agent_event_kind_name(kind), "");
    return 0;
}
