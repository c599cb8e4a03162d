// Holds a conversation, and prints its transcript. With an argument, it records to that file.
#include <lbstream.h>
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv) {
    lb_client_config_t *config = NULL;
    if (!getenv("LONGBRIDGE_HTTP_URL") || lb_client_config_from_apikey_env(&config, NULL) != LB_STREAM_OK) return 2;
    if (argc > 1) lb_client_config_set_recording(config, argv[1]);
    lb_client_t *client = lb_client_new(config);
    lb_event_stream_t *stream = lb_client_conversation_events(client, "my-agent", "Why?", NULL, NULL);
    lb_transcript_t *transcript = lb_transcript_new();

    lb_agent_event_t *event;
    lb_stream_status_t status;
    while ((status = lb_event_stream_next_agent_event(stream, -1, &event)) == LB_STREAM_OK) {
        lb_transcript_push_agent_event(transcript, event);
        lb_agent_event_free(event);
    }
    char *saved = lb_transcript_to_json(transcript);
    puts(saved);

    lb_string_free(saved);
    lb_transcript_free(transcript);
    lb_event_stream_free(stream);
    lb_client_free(client);
    lb_client_config_free(config);
    return status == LB_STREAM_END ? 0 : 1;
}
