// A program with its own HTTP learns why a request failed, and asks again.
#include "check.h"

static void a_refused_request_has_a_cause(void) {
    lb_decoder_t *decoder = lb_decoder_new(LB_DIALECT_OPENAI_CHAT);
    CHECK(lb_decoder_set_http_status(decoder, 429) == LB_STREAM_OK);
    CHECK(lb_decoder_add_http_header(decoder, "Retry-After", "3") == LB_STREAM_OK);
    CHECK(lb_decoder_add_http_header(decoder, "X-Request-Id", "r1") == LB_STREAM_OK);
    CHECK(lb_decoder_add_http_header(decoder, NULL, "") == LB_STREAM_INVALID_ARGUMENT);
    feed_text(decoder, "<html>Slow down</html>");
    CHECK(lb_decoder_set_http_status(decoder, 200) == LB_STREAM_INVALID_ARGUMENT);
    lb_decoder_finish(decoder);

    lb_agent_event_t *event;
    CHECK(lb_decoder_next_agent_event(decoder, &event) == LB_STREAM_OK && event->error &&
          lb_agent_event_ends_run(event));
    CHECK(event->error->cause == LB_ERROR_CAUSE_RATE_LIMIT && event->error->http_status == 429);
    CHECK(event->error->retry_after_ms == 3000);
    CHECK_TEXT(event->error->request_id, "r1");
    lb_agent_event_free(event);
    lb_decoder_free(decoder);
}

static void show(lb_transcript_t *transcript, const char *body) {
    lb_decoder_t *decoder = lb_decoder_new(LB_DIALECT_OLLAMA);
    CHECK(lb_decoder_set_think_tags(decoder, true) == LB_STREAM_OK);
    feed_text(decoder, body);
    lb_decoder_finish(decoder);
    for (lb_agent_event_t *event; lb_decoder_next_agent_event(decoder, &event) == LB_STREAM_OK;
         lb_agent_event_free(event)) {
        lb_transcript_push_agent_event(transcript, event);
    }
    lb_decoder_free(decoder);
    lb_transcript_finish(transcript);
}

static void a_reply_that_was_cut_is_taken_back(void) {
    lb_transcript_t *transcript = lb_transcript_new();
    CHECK(lb_transcript_set_query(transcript, "Tide?") == LB_STREAM_OK);
    show(transcript, "{\"message\":{\"content\":\"Lo\"},\"done\":false}\n");
    CHECK(lb_transcript_restart_turn(transcript) == LB_STREAM_OK);
    show(transcript, "{\"message\":{\"content\":\"<think>Hm</think>High\"},\"done\":true,\"done_reason\":\"stop\"}\n");

    const lb_transcript_view_t *view = lb_transcript_view(transcript);
    CHECK(view->status == LB_TRANSCRIPT_STATUS_SUCCEEDED && view->num_files == 0);
    CHECK_TEXT(view->query, "Tide?");
    CHECK_TEXT(view->reasoning, "Hm");
    CHECK_TEXT(view->answer, "High");
    CHECK(view->num_parts == 1 && view->parts[0]->start == 0 && view->parts[0]->end == 4);
    lb_transcript_free(transcript);
}

int main(void) {
    a_refused_request_has_a_cause();
    a_reply_that_was_cut_is_taken_back();
    return 0;
}
