// An event handler that was written for the official C SDK.
#include "check.h"

#include <lbstream_sdk_names.h>

static int handle(const lb_conversation_stream_event_t *event) {
    switch (event->kind) {
    case Ping: return 1;
    case HumanInteractionRequired:
        return event->human_interaction_required->status == ConversationStatusInterrupted ? 10 : 0;
    case Other: return 100;
    default: return 0;
    }
}

int main(void) {
    lb_decoder_t *decoder = decoder_of(LB_DIALECT_LONGBRIDGE, "tests/data/conversation_fields.jsonl");
    int sum = 0;
    for (lb_conversation_stream_event_t *event; lb_decoder_next(decoder, &event) == LB_STREAM_OK;
         lb_conversation_stream_event_free(event))
        sum += handle(event);
    lb_decoder_free(decoder);
    CHECK(sum == 111);
    return 0;
}
