// A bad frame costs that frame, and its error says what and where.
#include "check.h"

static const lb_stream_error_t *next_error(lb_decoder_t *decoder, lb_stream_status_t status,
                                           lb_stream_error_kind_t kind) {
    lb_conversation_stream_event_t *event;
    CHECK(lb_decoder_next(decoder, &event) == status && !event);
    const lb_stream_error_t *error = lb_decoder_error(decoder);
    CHECK(error && lb_stream_error_kind(error) == kind);
    return error;
}

int main(void) {
    lb_decoder_t *decoder = lb_decoder_new(LB_DIALECT_LONGBRIDGE);
    CHECK(lb_decoder_set_frame_limit(decoder, 60) == LB_STREAM_OK);
    feed_text(decoder, "data:{oops\n\n"
                       "data:{\"event\":\"message\",\"data\":{\"started_at\":[]}}\n\n"
                       "data:{\"code\":401004,\"message\":\"token invalid\"}\n\n"
                       "data:{\"type\":\"text_delta\"}\n\n"
                       "data:0123456789012345678901234567890123456789012345678901234567890\n\n"
                       "data:{\"event\":\"ping\"}\n\n");

    CHECK_TEXT(lb_stream_error_excerpt(next_error(decoder, LB_STREAM_BAD_FRAME, LB_STREAM_ERROR_NOT_JSON)), "{oops");
    const lb_stream_error_t *error = next_error(decoder, LB_STREAM_BAD_FRAME, LB_STREAM_ERROR_BAD_VALUE);
    CHECK(lb_stream_error_frame_number(error) == 2 && lb_stream_error_byte_offset(error) == 12);
    CHECK(strstr(lb_stream_error_message(error), "event `message`: field `data.started_at`"));
    CHECK(lb_stream_error_code(next_error(decoder, LB_STREAM_BAD_FRAME, LB_STREAM_ERROR_SERVICE)) == 401004);
    next_error(decoder, LB_STREAM_BAD_FRAME, LB_STREAM_ERROR_WRONG_FORMAT);
    next_error(decoder, LB_STREAM_BAD_FRAME, LB_STREAM_ERROR_LIMIT);

    lb_conversation_stream_event_t *event;
    CHECK(lb_decoder_next(decoder, &event) == LB_STREAM_OK && event->kind == LB_CONVERSATION_EVENT_PING);
    CHECK(!lb_decoder_error(decoder));
    lb_conversation_stream_event_free(event);
    CHECK(lb_decoder_next(decoder, &event) == LB_STREAM_NEED_INPUT);
    lb_decoder_finish(decoder);
    next_error(decoder, LB_STREAM_TRUNCATED, LB_STREAM_ERROR_TRUNCATED);
    next_error(decoder, LB_STREAM_TRUNCATED, LB_STREAM_ERROR_TRUNCATED);
    lb_decoder_free(decoder);
    return 0;
}
