// Linked against a test build of the library, which panics on the frame "panic".
#include "check.h"

int main(void) {
    lb_decoder_t *decoder = lb_decoder_new(LB_DIALECT_LONGBRIDGE);
    lb_conversation_stream_event_t *before, *event;
    feed_text(decoder, "data:{\"event\":\"message\",\"data\":{\"text\":\"kept\"}}\n\ndata:panic\n\n");
    CHECK(lb_decoder_next(decoder, &before) == LB_STREAM_OK);

    CHECK(lb_decoder_next(decoder, &event) == LB_STREAM_INTERNAL && !event);
    CHECK(lb_stream_error_kind(lb_decoder_error(decoder)) == LB_STREAM_ERROR_INTERNAL);
    CHECK(strstr(lb_stream_error_message(lb_decoder_error(decoder)), "panics on this frame"));
    CHECK(lb_decoder_feed(decoder, "x", 1) == LB_STREAM_INTERNAL &&
          lb_decoder_next(decoder, &event) == LB_STREAM_INTERNAL);
    lb_decoder_free(decoder);

    CHECK_TEXT(before->message->text, "kept");
    lb_conversation_stream_event_free(before);
    return 0;
}
