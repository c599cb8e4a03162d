// Decodes standard input, and prints the number of events and whether the library has the client.
#include <lbstream.h>
#include <stdio.h>

int main(void) {
    lb_decoder_t *decoder = lb_decoder_new(LB_DIALECT_LONGBRIDGE);
    char buffer[4096];
    for (size_t len; (len = fread(buffer, 1, sizeof buffer, stdin)) > 0;) lb_decoder_feed(decoder, buffer, len);
    lb_decoder_finish(decoder);

    int events = 0;
    lb_conversation_stream_event_t *event;
    lb_stream_status_t status;
    while ((status = lb_decoder_next(decoder, &event)) == LB_STREAM_OK || status == LB_STREAM_BAD_FRAME) {
        events += event != NULL;
        lb_conversation_stream_event_free(event);
    }
    lb_decoder_free(decoder);
#ifdef LB_STREAM_HAS_CLIENT
    lb_client_free(lb_client_new(NULL));
    printf("%d events, client ON\n", events);
#else
    printf("%d events, client OFF\n", events);
#endif
    return status == LB_STREAM_END ? 0 : 1;
}
