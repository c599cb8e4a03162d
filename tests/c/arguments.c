// NULL in every position, numbers out of range, and calls out of turn.
#include "check.h"

#define REFUSED(call) CHECK((call) == LB_STREAM_INVALID_ARGUMENT)

static void decoders(void) {
    lb_conversation_stream_event_t *event = (void *)&event;
    lb_agent_event_t *agent_event = (void *)&agent_event;
    CHECK(!lb_decoder_new(254) && !lb_decoder_new(UINT32_MAX) && !lb_decoder_error(NULL));
    uint32_t dialect;
    CHECK(!*lb_dialect_name(254) && lb_decoder_dialect(NULL) == LB_DIALECT_AUTO);
    CHECK(!lb_dialect_from_name(NULL, &dialect) && !lb_dialect_from_name("", &dialect));
    REFUSED(lb_decoder_feed(NULL, "x", 1));
    REFUSED(lb_decoder_finish(NULL));
    REFUSED(lb_decoder_set_frame_limit(NULL, 1));
    REFUSED(lb_decoder_set_gather_limit(NULL, 1));
    REFUSED(lb_decoder_next(NULL, &event));
    REFUSED(lb_decoder_next_agent_event(NULL, &agent_event));
    CHECK(!event && !agent_event);
    lb_decoder_free(NULL);

    lb_decoder_t *decoder = lb_decoder_new(LB_DIALECT_TALOS);
    CHECK(lb_decoder_feed(decoder, NULL, 0) == LB_STREAM_OK && !lb_decoder_error(decoder));
    REFUSED(lb_decoder_feed(decoder, NULL, 1));
    CHECK_TEXT(lb_stream_error_message(lb_decoder_error(decoder)), "`bytes` is NULL");
    REFUSED(lb_decoder_feed(decoder, "x", (size_t)-1));
    REFUSED(lb_decoder_set_frame_limit(decoder, 0));
    REFUSED(lb_decoder_set_gather_limit(decoder, 0));
    feed_text(decoder, "{\"type\":\"turn_start\"}\n");
    REFUSED(lb_decoder_next(decoder, NULL));
    REFUSED(lb_decoder_next_agent_event(decoder, NULL));

    // None of that cost the frame, or chose the model.
    CHECK(lb_decoder_next_agent_event(decoder, &agent_event) == LB_STREAM_OK && agent_event->turn_start);
    lb_agent_event_free(agent_event);
    REFUSED(lb_decoder_next(decoder, &event));
    CHECK(lb_decoder_finish(decoder) == LB_STREAM_OK && lb_decoder_finish(decoder) == LB_STREAM_OK);
    REFUSED(lb_decoder_feed(decoder, "x", 1));
    lb_decoder_free(decoder);

    decoder = lb_decoder_new(LB_DIALECT_TALOS);
    CHECK(lb_decoder_next(decoder, &event) == LB_STREAM_NEED_INPUT);
    REFUSED(lb_decoder_next_agent_event(decoder, &agent_event));
    lb_decoder_free(decoder);
}

static void events(void) {
    CHECK(!lb_conversation_stream_event_clone(NULL) && !lb_conversation_stream_event_to_json(NULL));
    CHECK(!*lb_conversation_stream_event_raw_json(NULL) && !*lb_conversation_stream_event_run_id(NULL));
    CHECK(!lb_conversation_stream_event_ends_run(NULL) && !*lb_conversation_stream_event_kind_name(23));
    CHECK(!lb_agent_event_clone(NULL) && !lb_agent_event_to_json(NULL) && !lb_agent_event_ends_run(NULL));
    CHECK(!*lb_agent_event_raw_json(NULL) && !*lb_agent_event_run_id(NULL) && !*lb_agent_event_kind_name(UINT32_MAX));
    lb_conversation_stream_event_free(NULL);
    lb_agent_event_free(NULL);
    lb_string_free(NULL);

    lb_conversation_stream_event_t *event;
    lb_agent_event_t *agent_event;
    lb_stream_error_t *error;
    REFUSED(lb_conversation_stream_event_from_json(NULL, 1, &event, NULL));
    REFUSED(lb_conversation_stream_event_from_json("{}", 2, NULL, NULL));
    REFUSED(lb_agent_event_from_json(NULL, 1, &agent_event, NULL));
    REFUSED(lb_agent_event_from_json("{}", 2, NULL, &error));
    lb_stream_error_free(error);
    CHECK(lb_agent_event_from_json(NULL, 0, &agent_event, &error) == LB_STREAM_FAILED && !agent_event);
    CHECK(lb_stream_error_kind(error) == LB_STREAM_ERROR_NOT_JSON);
    lb_stream_error_free(error);
}

static void errors(void) {
    CHECK(lb_stream_error_kind(NULL) == LB_STREAM_ERROR_INVALID_ARGUMENT);
    CHECK(!*lb_stream_error_message(NULL) && !*lb_stream_error_excerpt(NULL) && !*lb_stream_error_trace_id(NULL));
    CHECK(!*lb_stream_error_chat_uid(NULL) && !*lb_stream_error_message_id(NULL) && !lb_stream_error_code(NULL));
    CHECK(!lb_stream_error_frame_number(NULL) && !lb_stream_error_byte_offset(NULL) &&
          !lb_stream_error_http_status(NULL));
    lb_stream_error_free(NULL);
}

static void transcripts(void) {
    lb_transcript_t *transcript = lb_transcript_new(), *loaded;
    REFUSED(lb_transcript_push(NULL, NULL));
    REFUSED(lb_transcript_push(transcript, NULL));
    REFUSED(lb_transcript_push_agent_event(NULL, NULL));
    REFUSED(lb_transcript_push_agent_event(transcript, NULL));
    REFUSED(lb_transcript_push_bad_frame(NULL));
    REFUSED(lb_transcript_add_tool_result(NULL, 0, "", false));
    REFUSED(lb_transcript_add_tool_result(transcript, 0, NULL, false));
    REFUSED(lb_transcript_finish(NULL));
    REFUSED(lb_transcript_from_json(NULL, 1, &loaded, NULL));
    REFUSED(lb_transcript_from_json("{}", 2, NULL, NULL));
    CHECK(!loaded && !lb_transcript_view(NULL) && !lb_transcript_to_json(NULL) && lb_transcript_view(transcript));
    lb_transcript_free(transcript);
    lb_transcript_free(NULL);
}

int main(void) {
    CHECK_TEXT(lb_stream_version(), LB_STREAM_VERSION);
    decoders();
    events();
    errors();
    transcripts();
    return 0;
}
