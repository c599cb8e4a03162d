// Events outlive their decoder and their originals, and any thread may read, clone and free them.
#include "check.h"

#include <pthread.h>

enum { MOST_EVENTS = 100, THREADS = 4 };

static lb_conversation_stream_event_t *events[MOST_EVENTS];
static size_t count;

static void *clone_all(void *clones) {
    for (size_t i = 0; i < count; i++)
        ((lb_conversation_stream_event_t **)clones)[i] = lb_conversation_stream_event_clone(events[i]);
    return NULL;
}

static void *check_and_free_all(void *all) {
    lb_conversation_stream_event_t **clones = all;
    char streamed[1000] = "";
    for (size_t i = 0; i < count; i++) {
        const lb_conversation_stream_event_t *event = clones[i];
        CHECK(strstr(lb_conversation_stream_event_raw_json(event),
                     event->other_event ? event->other_event : lb_conversation_stream_event_kind_name(event->kind)));
        CHECK_TEXT(lb_conversation_stream_event_run_id(event),
                   event->kind == LB_CONVERSATION_EVENT_PING ? "" : "9000000000000001");
        CHECK(lb_conversation_stream_event_ends_run(event) == (i == count - 1));
        if (event->message && strcmp(event->message->message_type, "answer") == 0)
            strcat(streamed, event->message->text);
        if (event->workflow_finished) CHECK_TEXT(event->workflow_finished->answer, streamed);
        lb_conversation_stream_event_free(clones[i]);
    }
    return NULL;
}

static void on_threads(void *(*body)(void *), lb_conversation_stream_event_t *clones[THREADS][MOST_EVENTS]) {
    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++) CHECK(pthread_create(&threads[i], NULL, body, clones[i]) == 0);
    for (int i = 0; i < THREADS; i++) CHECK(pthread_join(threads[i], NULL) == 0);
}

static void agent_events_too(void) {
    lb_decoder_t *decoder = decoder_of(LB_DIALECT_ANTHROPIC, "samples/anthropic.sse");
    lb_agent_event_t *event;
    CHECK(lb_decoder_next_agent_event(decoder, &event) == LB_STREAM_OK);
    lb_decoder_free(decoder);
    lb_agent_event_t *clone = lb_agent_event_clone(event);
    lb_agent_event_free(event);
    CHECK_TEXT(clone->turn_start->id, "msg_sample");
    CHECK(strstr(lb_agent_event_raw_json(clone), "message_start") && !*lb_agent_event_run_id(clone) &&
          !lb_agent_event_ends_run(clone));
    lb_agent_event_free(clone);
}

static void a_shortened_string_is_freed_whole(void) {
    lb_transcript_t *transcript = lb_transcript_new();
    for (size_t len = 0; len < 2; len++) {
        char *json = lb_transcript_to_json(transcript);
        CHECK(json[0] == '{' && json[strlen(json) - 1] == '}');
        json[len] = '\0';
        lb_string_free(json);
    }
    lb_transcript_free(transcript);
}

int main(void) {
    lb_decoder_t *decoder = decoder_of(LB_DIALECT_LONGBRIDGE, "samples/longbridge.sse");
    while (count < MOST_EVENTS && lb_decoder_next(decoder, &events[count]) == LB_STREAM_OK) count++;
    lb_decoder_free(decoder);
    CHECK(count == 45);

    lb_conversation_stream_event_t *clones[THREADS][MOST_EVENTS];
    on_threads(clone_all, clones);
    check_and_free_all(events);
    on_threads(check_and_free_all, clones);
    agent_events_too();
    a_shortened_string_is_freed_whole();
    return 0;
}
