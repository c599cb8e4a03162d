// A run on a provider, from C. The server gives a 429, a call and an answer, and then the same two again.
#include "check.h"

static lb_tool_output_t *fail(const lb_tool_call_t *call, void *count) {
    CHECK_TEXT(call->input_json, "{\"symbol\":\"ACME.US\"}");
    *(int *)count += 1;
    return NULL;
}

static void release(void *count) { *(int *)count += 100; }

// Answers each call, and gives the kinds of the events that came, as bits.
static uint32_t kinds_in(lb_event_stream_t *stream, lb_stream_status_t expected) {
    uint32_t kinds = 0;
    lb_agent_event_t *event;
    lb_stream_status_t status;
    while ((status = lb_event_stream_next_agent_event(stream, -1, &event)) == LB_STREAM_OK) {
        kinds |= 1u << event->kind;
        if (event->tool_call)
            CHECK(lb_event_stream_add_tool_result(stream, event->tool_call->call->id, "48.20", false) == LB_STREAM_OK);
        lb_agent_event_free(event);
    }
    CHECK(status == expected);
    return kinds;
}

static void check_refused(lb_event_stream_t *stream) {
    CHECK(kinds_in(stream, LB_STREAM_TRUNCATED) == 1u << LB_AGENT_EVENT_ERROR && !lb_event_stream_history(stream));
    lb_event_stream_free(stream);
}

int main(void) {
    lb_provider_t *provider;
    CHECK(getenv("LBSTREAM_PROVIDER_URL") && lb_provider_new("ollama", &provider, NULL) == LB_STREAM_OK);
    lb_provider_set_timeout(provider, LB_CLIENT_TIMEOUT_RETRY_DELAY, 1);
    lb_history_t *history = lb_history_new();
    lb_history_set_model(history, "example-model");
    lb_history_add_tool(history, "get_quote", "", NULL);
    lb_history_add_user_text(history, "One?");

    lb_event_stream_t *stream = lb_provider_run(provider, history, NULL);
    CHECK(kinds_in(stream, LB_STREAM_END) & 1u << LB_AGENT_EVENT_TOOL_CALL);
    lb_history_t *longer = lb_event_stream_history(stream);
    CHECK(lb_history_view(history)->num_messages == 1 && lb_history_view(longer)->usage->output_tokens == 57);
    lb_history_free(longer);
    lb_event_stream_free(stream);

    check_refused(lb_provider_run(NULL, history, NULL));
    check_refused(lb_provider_run(provider, NULL, NULL));
    check_refused(lb_acp_prompt(NULL, "One?"));
    check_refused(lb_provider_turn(provider, NULL, NULL));

    // The run has its own copy of all three.
    int count = 0;
    lb_run_settings_t *settings = lb_run_settings_new();
    CHECK(lb_run_settings_add_tool(settings, "get_quote", NULL, NULL, fail, &count, release) == LB_STREAM_OK);
    CHECK(lb_run_settings_set_tool_policy(settings, "get_quote", 99) == LB_STREAM_INVALID_ARGUMENT);
    stream = lb_provider_run(provider, history, settings);
    lb_run_settings_free(settings);
    lb_history_free(history);
    lb_provider_free(provider);
    CHECK(!(kinds_in(stream, LB_STREAM_END) & 1u << LB_AGENT_EVENT_TOOL_CALL) && count == 1);
    lb_event_stream_free(stream);
    CHECK(lb_client_shutdown(30000) == LB_STREAM_OK && count == 101);
    return 0;
}
