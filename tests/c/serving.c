// A model server in C: a request is read, a callback's model answers it, and an encoder writes the reply.
#include "check.h"

static const char REQUEST[] =
    "{\"model\":\"m\",\"seed\":7,\"temperature\":0,\"messages\":[{\"role\":\"user\",\"content\":\"Hi\"}],"
    "\"tools\":[{\"type\":\"function\",\"function\":{\"name\":\"tide\"}}]}";

static void answer(lb_model_reply_t *reply, void *is_busy) {
    if (*(bool *)is_busy) {
        lb_model_reply_fail(reply, LB_ERROR_CAUSE_QUOTA, "No credit.");
        return;
    }
    const lb_history_view_t *chat = lb_history_view(lb_model_reply_history(reply));
    CHECK(chat->options->has_temperature && !chat->options->has_top_p && !chat->options->is_streamed);
    // A token may end inside a character.
    lb_model_reply_add_text(reply, "caf\xC3");
    lb_model_reply_add_text(reply, "\xA9");
    lb_model_reply_add_call(reply, chat->tools[0]->name, "{}");
    lb_model_reply_finish(reply);
}

static void check_reply(const lb_provider_t *provider, const lb_history_t *request, uint32_t status,
                        const char *words) {
    lb_encoder_t *encoder = lb_encoder_new(LB_DIALECT_OPENAI_CHAT, request);
    lb_event_stream_t *turn = lb_provider_turn(provider, request, NULL);
    for (lb_agent_event_t *event; lb_event_stream_next_agent_event(turn, -1, &event) == LB_STREAM_OK;
         lb_agent_event_free(event))
        CHECK(lb_encoder_push(encoder, event) == LB_STREAM_OK);
    lb_encoder_finish(encoder);

    size_t len;
    const char *body = lb_encoder_take(encoder, &len);
    CHECK(strlen(body) == len && strstr(body, words) && lb_encoder_http_status(encoder) == status);
    CHECK_TEXT(lb_encoder_content_type(encoder), "application/json");
    CHECK_TEXT(lb_encoder_take(encoder, NULL), "");
    lb_event_stream_free(turn);
    lb_encoder_free(encoder);
}

int main(void) {
    lb_history_t *request;
    CHECK(lb_history_from_request(LB_DIALECT_OPENAI_CHAT, REQUEST, strlen(REQUEST), &request, NULL) == LB_STREAM_OK);
    char *lost = lb_history_left_out(request, LB_DIALECT_ANTHROPIC);
    CHECK_TEXT(lost, "seed");
    lb_string_free(lost);

    bool is_busy = false;
    lb_provider_t *provider = lb_provider_from_callback("mine", answer, &is_busy, NULL);
    check_reply(provider, request, 200, "\"content\":\"caf\xC3\xA9\",\"tool_calls\"");
    is_busy = true;
    check_reply(provider, request, 402, "insufficient_quota");
    lb_provider_free(provider);
    lb_history_free(request);

    size_t len = 1;
    CHECK(!lb_encoder_new(LB_DIALECT_TALOS, NULL) && lb_encoder_push(NULL, NULL) == LB_STREAM_INVALID_ARGUMENT);
    CHECK(same_text(lb_encoder_take(NULL, &len), "") && len == 0 && lb_encoder_http_status(NULL) == 500);
    return 0;
}
