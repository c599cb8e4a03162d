// The client from C. It runs under lbstream-replay, which plays the interrupt and its continuation.
#include "client_check.h"

#define REFUSED(call) CHECK((call) == LB_STREAM_INVALID_ARGUMENT)

typedef struct {
    char text[200];
    int events, dones, cancel_at;
} seen_t;

static void on_event(lb_conversation_stream_event_t *event, const lb_stream_error_t *bad_frame, const lb_call_t *call,
                     void *user_data) {
    seen_t *seen = user_data;
    CHECK(event && !bad_frame && seen->dones == 0);
    if (event->message) strcat(seen->text, event->message->text);
    REFUSED(lb_call_wait(call, -1, NULL));
    if (++seen->events == seen->cancel_at) CHECK(lb_call_cancel(call) == LB_STREAM_OK);
    lb_conversation_stream_event_free(event);
}

static void on_done(const lb_reply_t *reply, void *user_data) {
    CHECK(!!reply->error + !!reply->workspaces + !!reply->agents + !!reply->conversation + !!reply->oauth == 1);
    ((seen_t *)user_data)->dones++;
}

static void listings(const lb_client_t *client) {
    CHECK_TEXT(reply_of(lb_client_workspaces(client, NULL, NULL))->workspaces->workspaces[0].name, "Replay");
    const lb_agents_response_t *page = reply_of(lb_client_agents(client, "1", 1, 20, "Re", NULL, NULL))->agents;
    CHECK(page->total == 1 && page->num_agents == 1 && page->agents[0].is_published &&
          page->agents[0].published_at == 3);
    CHECK_TEXT(reply_of(lb_client_public_agents(client, 0, 0, NULL, NULL, NULL))->agents->agents[0].uid, "replay");
}

static lb_answers_t *answer(const lb_interrupt_t *interrupt) {
    lb_answers_t *answers = lb_answers_new(interrupt);
    size_t count;
    const lb_open_question_t *const *open = lb_answers_questions(answers, &count);
    CHECK(count == 2 && open[0]->multi_select && open[1]->kind == LB_OPEN_QUESTION_AUTHORIZATION);
    const char *choices[] = {open[0]->options[0].label, open[0]->options[1].label, NULL};
    REFUSED(lb_answers_choose(answers, 0, choices, 3));
    REFUSED(lb_answers_choose(answers, 0, NULL, 1));
    REFUSED(lb_answers_authorize(answers, 0, true));
    CHECK(lb_answers_choose(answers, 0, choices, 2) == LB_STREAM_OK &&
          lb_answers_authorize(answers, 1, true) == LB_STREAM_OK);
    return answers;
}

static void conversations(const lb_client_t *client) {
    lb_answers_t *answers =
        answer(reply_of(lb_client_conversation(client, "a", "q", NULL, NULL, NULL, NULL))->conversation->interrupt);
    const lb_conversation_response_t *whole =
        reply_of(lb_client_continue_conversation(client, "a", "c", "1", answers, NULL, NULL))->conversation;
    CHECK(whole->status == LB_CONVERSATION_STATUS_SUCCEEDED);

    seen_t seen = {"", 0, 0, 0};
    const lb_conversation_response_t *paused =
        reply_of(lb_client_conversation_streamed(client, "a", "q", NULL, NULL, on_event, on_done, &seen))->conversation;
    CHECK(paused->status == LB_CONVERSATION_STATUS_INTERRUPTED && seen.dones == 1);
    seen.dones = 0;
    whole = reply_of(lb_client_continue_conversation_streamed(client, "a", paused->chat_uid, paused->message_id,
                                                              answers, on_event, on_done, &seen))
                ->conversation;
    CHECK_TEXT(whole->answer, seen.text);

    lb_event_stream_t *stream = lb_client_continue_conversation_events(client, "a", "c", "1", answers);
    lb_answers_free(answers);
    lb_conversation_stream_event_t *event;
    int events = 0;
    for (; lb_event_stream_next(stream, -1, &event) == LB_STREAM_OK; events++) lb_conversation_stream_event_free(event);
    CHECK(events == 9 && lb_event_stream_next(stream, 0, &event) == LB_STREAM_END && !lb_event_stream_error(stream));
    lb_event_stream_free(stream);
}

static bool fails_once(lb_call_t *call, seen_t *seen) {
    const bool refused = lb_stream_error_kind(reply_of(call)->error) == LB_STREAM_ERROR_INVALID_ARGUMENT;
    return refused && seen->dones-- == 1;
}

static void nulls(const lb_client_t *client) {
    seen_t seen = {"", 0, 0, 0};
    CHECK(fails_once(lb_client_workspaces(NULL, on_done, &seen), &seen));
    CHECK(fails_once(lb_client_agents(client, NULL, 0, 0, NULL, on_done, &seen), &seen));
    CHECK(fails_once(lb_client_public_agents(client, 0, 0, "\xFF", on_done, &seen), &seen));
    CHECK(fails_once(lb_client_conversation(client, NULL, "q", NULL, NULL, on_done, &seen), &seen));
    CHECK(fails_once(lb_client_conversation(client, "a", NULL, NULL, NULL, on_done, &seen), &seen));
    CHECK(fails_once(lb_client_continue_conversation(client, "a", "c", "1", NULL, on_done, &seen), &seen));
    CHECK(fails_once(lb_client_conversation_streamed(client, "a", "q", NULL, NULL, NULL, on_done, &seen), &seen));
    CHECK(fails_once(lb_client_continue_conversation_streamed(client, "a", NULL, NULL, NULL, on_event, on_done, &seen),
                     &seen));
    CHECK(fails_once(lb_client_oauth_builder_build(NULL, NULL, on_done, &seen), &seen));

    CHECK(fails_once(lb_client_oauth_builder_build_with_device_code(NULL, NULL, on_done, &seen), &seen));
    CHECK(fails_once(lb_client_oauth_builder_register(NULL, "name", on_done, &seen), &seen));
    CHECK(fails_once(lb_client_oauth_builder_sign_out(NULL, on_done, &seen), &seen));
    CHECK(fails_once(lb_client_oauth_sign_out(NULL, on_done, &seen), &seen));
    CHECK(fails_once(lb_client_chats(NULL, 0, 0, NULL, on_done, &seen), &seen));
    CHECK(fails_once(lb_client_chat(client, NULL, on_done, &seen), &seen));
    CHECK(fails_once(lb_client_attach_streamed(client, "a", "c", NULL, on_event, on_done, &seen), &seen));
    CHECK(fails_once(lb_client_attach_streamed(client, "a", "c", "", on_event, on_done, &seen), &seen));

    lb_conversation_stream_event_t *event;
    lb_event_stream_t *stream = lb_client_conversation_events(NULL, "a", "q", NULL, NULL);
    REFUSED(lb_event_stream_next(stream, 0, NULL));
    REFUSED(lb_event_stream_set_waker(stream, NULL, NULL));
    CHECK(lb_event_stream_next(stream, -1, &event) == LB_STREAM_TRUNCATED);
    CHECK_TEXT(lb_stream_error_message(lb_event_stream_error(stream)), "`client` is NULL");
    lb_event_stream_free(stream);

    lb_client_t *broken = lb_client_new(NULL);
    CHECK(lb_client_error(broken) && !lb_client_error(client) && !lb_client_error(NULL) &&
          !lb_event_stream_error(NULL));
    lb_client_free(broken);
    CHECK(!lb_client_config_from_apikey("k", NULL, "t") && !lb_client_config_from_bearer_token(NULL, "t"));
    CHECK(!lb_client_config_from_oauth(NULL) && !lb_client_oauth_clone(NULL) && !lb_client_oauth_builder_new(NULL, 0));
    CHECK(!lb_answers_questions(NULL, NULL));
    REFUSED(lb_client_config_from_apikey_env(NULL, NULL));
    REFUSED(lb_client_config_set_recovery(NULL, true));
    REFUSED(lb_client_oauth_builder_set_timeouts(NULL, 1, 1));
    REFUSED(lb_answers_set(NULL, "k", "q", "a"));
    REFUSED(lb_client_config_set_proxy(NULL, ""));
    REFUSED(lb_client_set_bearer_token(client, "for a client that signs"));
    REFUSED(lb_call_on_activity(NULL, NULL, NULL));
    CHECK(lb_call_activity(NULL, NULL) == LB_CALL_ACTIVITY_NORMAL && lb_event_stream_fd(NULL) == -1);
    CHECK(lb_event_stream_activity(NULL, NULL) == LB_CALL_ACTIVITY_NORMAL && lb_stream_error_retry_after_ms(NULL) == 0);
    REFUSED(lb_call_cancel(NULL));
    REFUSED(lb_call_wait(NULL, 0, NULL));
    REFUSED(lb_event_stream_next(NULL, 0, &event));
    REFUSED(lb_event_stream_cancel(NULL));
    lb_event_stream_free(NULL);
    lb_client_free(NULL);
    lb_client_config_free(NULL);
    lb_client_oauth_free(NULL);
    lb_client_oauth_builder_free(NULL);
    lb_answers_free(NULL);
}

int main(void) {
    lb_client_config_t *config = NULL;
    CHECK(getenv("LONGBRIDGE_HTTP_URL") && lb_client_config_from_apikey_env(&config, NULL) == LB_STREAM_OK);
    REFUSED(lb_client_config_set_language(config, 3));
    REFUSED(lb_client_config_set_timeout(config, 99, 1));
    REFUSED(lb_client_config_set_http_url(config, NULL));
    REFUSED(lb_client_config_set_ca_file(config, NULL));
    CHECK(lb_client_config_set_timeout(config, LB_CLIENT_TIMEOUT_SILENCE, UINT64_MAX) == LB_STREAM_OK);
    lb_client_t *client = lb_client_new(config);
    lb_client_config_free(config);
    listings(client);
    conversations(client);
    nulls(client);

    // The client goes while its call is under way, and the call cancels itself.
    seen_t seen = {"", 0, 0, 2};
    lb_call_t *call = lb_client_conversation_streamed(client, "a", "q", NULL, NULL, on_event, on_done, &seen);
    lb_client_free(client);
    CHECK(lb_stream_error_kind(reply_of(call)->error) == LB_STREAM_ERROR_CANCELLED && seen.events == 2 &&
          seen.dones == 1);
    reply_of(NULL);
    return 0;
}
