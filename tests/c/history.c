// The history through the C API: a whole loop, its refusals, and NULL everywhere.
#include "check.h"

#define OK(call) CHECK((call) == LB_STREAM_OK)
#define REFUSED(call) CHECK((call) == LB_STREAM_INVALID_ARGUMENT)

static void push(lb_history_t *history, const char *json) {
    lb_agent_event_t *event;
    OK(lb_agent_event_from_json(json, strlen(json), &event, NULL));
    OK(lb_history_push_agent_event(history, event));
    lb_agent_event_free(event);
}

static bool request_has(const lb_history_t *history, uint32_t dialect, const char *part) {
    char *body;
    OK(lb_history_request(history, dialect, "{\"seed\":7}", &body, NULL));
    const bool has = strstr(body, part) != NULL;
    lb_string_free(body);
    return has;
}

static lb_history_t *saved_and_loaded(lb_history_t *history) {
    char *saved = lb_history_to_json(history);
    lb_history_free(history);
    OK(lb_history_from_json(saved, strlen(saved), &history, NULL));
    lb_string_free(saved);
    return history;
}

static void a_whole_loop(void) {
    lb_history_t *history = lb_history_new();
    OK(lb_history_set_model(history, "example"));
    OK(lb_history_set_instructions(history, "Be brief."));
    OK(lb_history_add_tool(history, "now", NULL, NULL));
    OK(lb_history_add_provider_tool(history, LB_DIALECT_GEMINI, "{\"googleSearch\":{}}"));
    OK(lb_history_add_user_text(history, "caf\xE9"));
    OK(lb_history_add_user_file(history, "image/png", "p\0g", 3, NULL));
    push(history, "{\"type\":\"tool_call\",\"call\":{\"id\":\"a\",\"name\":\"now\"}}");
    push(history, "{\"type\":\"tool_call\",\"call\":{\"id\":\"b\",\"name\":\"read\"}}");
    push(history, "{\"type\":\"turn_end\",\"stop_reason\":\"tool_use\"}");
    OK(lb_history_finish(history));
    CHECK(lb_history_outcome(history) == LB_HISTORY_OUTCOME_WHOLE);

    size_t index = 0;
    const lb_tool_call_t *call = lb_history_next_call(history, &index);
    OK(lb_history_add_tool_result(history, index, call->name, false));
    CHECK_TEXT(call->id, "a");
    char *body;
    lb_stream_error_t *error;
    REFUSED(lb_history_request(history, LB_DIALECT_OLLAMA, NULL, &body, &error));
    CHECK(!body && strstr(lb_stream_error_message(error), "`read`"));
    lb_stream_error_free(error);

    history = saved_and_loaded(history);
    call = lb_history_next_call(history, &index);
    CHECK(index == 1 && same_text(call->input_json, "{}"));
    OK(lb_history_add_tool_result(history, index,
                                  "a\xFF"
                                  "b",
                                  true));
    CHECK(!lb_history_error(history) && !lb_history_next_call(history, &index));
    REFUSED(lb_history_add_tool_result(history, 1, "again", false));
    CHECK(strstr(lb_stream_error_message(lb_history_error(history)), "already has a result"));

    const char *parts[] = {"\"seed\":7", "example", "Be brief.", "caf\xEF\xBF\xBD", "cABn", "a\xEF\xBF\xBD\x62\""};
    for (size_t i = 0; i < sizeof parts / sizeof *parts; i++) CHECK(request_has(history, LB_DIALECT_OLLAMA, parts[i]));
    CHECK(request_has(history, LB_DIALECT_GEMINI, "googleSearch"));
    OK(lb_history_clear_tools(history));
    CHECK(!request_has(history, LB_DIALECT_GEMINI, "googleSearch"));

    OK(lb_history_push_bad_frame(history));
    push(history, "{\"type\":\"turn_end\",\"stop_reason\":\"end_turn\"}");
    OK(lb_history_finish(history));
    CHECK(lb_history_outcome(history) == LB_HISTORY_OUTCOME_INCOMPLETE);

    OK(lb_history_add_user_text(history, "Next."));
    CHECK(lb_history_num_exchanges(history) == 2 && lb_history_drop_oldest(history, 5) == 1);
    OK(lb_history_drop_newest(history));
    CHECK(lb_history_num_exchanges(history) == 0);
    lb_history_free(history);
}

static void questions(void) {
    lb_history_t *history = lb_history_new();
    push(history, "{\"type\":\"input_required\",\"id\":\"q0\"}");
    push(history, "{\"type\":\"input_required\",\"id\":\"q1\"}");
    push(history, "{\"type\":\"turn_end\",\"stop_reason\":\"interrupted\",\"dialect\":\"ag-ui\",\"message\":{}}");
    OK(lb_history_add_approval(history, 0, true));
    size_t index = 0;
    CHECK_TEXT(lb_history_next_question(history, &index)->id, "q1");
    OK(lb_history_add_answer(history, index, NULL));
    CHECK(request_has(history, LB_DIALECT_AG_UI, "{\"approved\":true}"));
    CHECK(request_has(history, LB_DIALECT_AG_UI, "cancelled"));
    OK(lb_history_change_provider(history));
    CHECK(!request_has(history, LB_DIALECT_AG_UI, "resume"));
    lb_history_free(history);
}

static void a_chat_that_is_read_drawn_and_edited(void) {
    const char *body = "{\"messages\":[{\"role\":\"user\",\"content\":\"Old?\"}]}";
    lb_history_t *history;
    OK(lb_history_from_request(LB_DIALECT_OPENAI_CHAT, body, strlen(body), &history, NULL));
    OK(lb_history_edit_user_text(history, 0, "New?"));
    OK(lb_history_add_user_file(history, "application/pdf", "%P\0F", 4, NULL));
    OK(lb_history_add_model_text(history, "Looking."));
    OK(lb_history_add_model_call(history, "chart", NULL));
    lb_tool_output_t *output = lb_tool_output_new(false);
    OK(lb_tool_output_add_text(output, "Here."));
    OK(lb_tool_output_add_file(output, "image/png", "png", 3, "a.png"));
    OK(lb_tool_output_add_file_url(output, "image/png", "https://example.com/b.png", NULL));
    REFUSED(lb_history_add_tool_output(history, "late", output));
    OK(lb_history_add_tool_output(history, lb_history_call_id(history, 0), output));
    lb_tool_output_free(output);
    push(history, "{\"type\":\"text_delta\",\"delta\":\"Half\"}");
    OK(lb_history_keep_partial(history));
    OK(lb_history_set_data(history, "[1]"));
    OK(lb_history_set_message_data(history, 2, "[2]"));

    lb_history_t *copy = lb_history_clone(history);
    OK(lb_history_drop_reply(history));
    CHECK(lb_history_view(history)->num_messages == 1);
    lb_history_free(history);
    const lb_history_view_t *view = lb_history_view(copy);
    CHECK(view->num_messages == 3 && same_text(view->data_json, "[1]") &&
          same_text(view->messages[2]->data_json, "[2]"));
    char bytes[4] = "";
    CHECK(lb_base64_decode(view->messages[0]->parts[1]->file->base64, bytes, 3) == 4 && !bytes[0]);
    CHECK(lb_base64_decode(view->messages[0]->parts[1]->file->base64, bytes, 4) == 4 && !memcmp(bytes, "%P\0F", 4));
    const lb_message_part_t *result = view->messages[1]->parts[2];
    CHECK(result->kind == LB_MESSAGE_PART_RESULT && same_text(result->call->name, "chart") && result->num_files == 2);
    CHECK(view->messages[2]->role == LB_HISTORY_ROLE_MODEL &&
          view->messages[2]->stop_reason == LB_STOP_REASON_CANCELLED);
    lb_history_free(copy);
}

static void options(void) {
    lb_json_builder_t *builder = lb_json_builder_new();
    OK(lb_json_builder_set_text(builder, "/required/-", "a\"b"));
    REFUSED(lb_json_builder_set_json(builder, "/x", "{"));
    char *schema = lb_json_builder_to_json(builder);
    lb_json_builder_free(builder);

    lb_history_t *history = lb_history_new();
    OK(lb_history_set_output_schema(history, schema));
    lb_string_free(schema);
    OK(lb_history_add_tool(history, "now", NULL, NULL));
    OK(lb_history_set_max_tokens(history, 9));
    OK(lb_history_set_temperature(history, 0.25));
    OK(lb_history_set_effort(history, LB_EFFORT_LOW));
    OK(lb_history_set_tool_choice(history, LB_TOOL_CHOICE_REQUIRED, NULL));
    REFUSED(lb_history_set_effort(history, 77));
    REFUSED(lb_history_set_tool_choice(history, 77, "now"));
    REFUSED(lb_history_set_tool_choice(history, LB_TOOL_CHOICE_NAMED, NULL));
    const char *parts[] = {"[\"a\\\"b\"]", ":9,", "0.25", "\"low\"", "\"required\","};
    for (size_t i = 0; i < sizeof parts / sizeof *parts; i++)
        CHECK(request_has(history, LB_DIALECT_OPENAI_CHAT, parts[i]));
    lb_history_free(history);
}

static void nulls(lb_history_t *history) {
    char *body;
    size_t index = 0;
    REFUSED(lb_history_set_model(history, NULL));
    REFUSED(lb_history_set_instructions(history, NULL));
    REFUSED(lb_history_add_tool(history, NULL, NULL, NULL));
    REFUSED(lb_history_add_provider_tool(history, LB_DIALECT_GEMINI, NULL));
    REFUSED(lb_history_add_user_text(history, NULL));
    REFUSED(lb_history_add_user_file(history, "image/png", NULL, 1, NULL));
    REFUSED(lb_history_push_agent_event(history, NULL));
    REFUSED(lb_history_add_tool_result(history, 0, NULL, false));
    REFUSED(lb_history_add_user_file(history, "image/png", "", (size_t)-1, NULL));
    REFUSED(lb_history_request(history, 77, NULL, &body, NULL));
    REFUSED(lb_history_request(history, LB_DIALECT_GEMINI, NULL, NULL, NULL));
    REFUSED(lb_history_add_user_file(history, NULL, "a", 1, NULL));
    REFUSED(lb_history_add_model_text(history, NULL));
    REFUSED(lb_history_add_tool_output(history, "a", NULL));
    REFUSED(lb_history_add_stop_sequence(history, NULL));
    REFUSED(lb_tool_output_add_text(NULL, "a"));
    CHECK(!lb_history_call_id(history, 0) && lb_base64_decode(NULL, NULL, 0) == 0);
    CHECK(!lb_history_next_call(history, NULL) && !lb_history_next_question(history, &index));
    CHECK(lb_history_num_exchanges(history) == 0 && lb_history_drop_oldest(history, 1) == 0);
    CHECK(lb_history_outcome(history) == LB_HISTORY_OUTCOME_INCOMPLETE);
    lb_history_free(history);
}

int main(void) {
    a_whole_loop();
    questions();
    a_chat_that_is_read_drawn_and_edited();
    options();
    nulls(lb_history_new());
    nulls(NULL);
    REFUSED(lb_history_finish(NULL));
    CHECK(!lb_history_to_json(NULL) && !lb_history_error(NULL) && !lb_history_view(NULL) && !lb_history_clone(NULL));
    lb_history_t *loaded;
    CHECK(lb_history_from_json("{}", 2, &loaded, NULL) == LB_STREAM_FAILED && !loaded);
    return 0;
}
