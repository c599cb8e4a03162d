// The descriptor of a stream, a call's activity, and shutdown. The replay server plays the sample at a pace,
// drops its first connection, and has no `reconnect`.
#define _POSIX_C_SOURCE 200809L

#ifdef _WIN32
#include <winsock2.h>
#else
#include <poll.h>
#endif

#include "client_check.h"

static bool is_readable(int fd, int timeout_ms) {
#ifdef _WIN32
    WSAPOLLFD watched = {(SOCKET)fd, POLLRDNORM, 0};
    return WSAPoll(&watched, 1, timeout_ms) == 1;
#else
    struct pollfd watched = {fd, POLLIN, 0};
    return poll(&watched, 1, timeout_ms) == 1;
#endif
}

// One event for each wake-up, so the descriptor must stay readable while more wait, and no longer.
static void a_loop_that_only_watches_gets_the_whole_run(const lb_client_t *client) {
    lb_event_stream_t *stream = lb_client_conversation_events(client, "a", "q", NULL, NULL);
    const int fd = lb_event_stream_fd(stream);
    CHECK(fd >= 0 && fd == lb_event_stream_fd(stream));
    lb_stream_status_t status;
    int outcomes = 0, idle_wake_ups = 0;
    do {
        CHECK(is_readable(fd, PATIENCE_MS));
        lb_conversation_stream_event_t *event;
        status = lb_event_stream_next(stream, 0, &event);
        idle_wake_ups += status == LB_STREAM_NEED_INPUT;
        outcomes += event && event->workflow_finished;
        lb_conversation_stream_event_free(event);
    } while (status == LB_STREAM_OK || status == LB_STREAM_NEED_INPUT);
    CHECK(status == LB_STREAM_END && outcomes == 1 && idle_wake_ups == 0 && is_readable(fd, PATIENCE_MS));
    lb_event_stream_free(stream);

    stream = lb_client_attach_events(client, "a", NULL, NULL);
    CHECK(is_readable(lb_event_stream_fd(stream), PATIENCE_MS));
    lb_event_stream_free(stream);
}

static void agent_events_and_activity_wake_the_same_loop(const lb_client_t *client) {
    lb_event_stream_t *stream = lb_client_conversation_events(client, "a", "q", NULL, NULL);
    CHECK(lb_event_stream_watch_activity(stream, true) == LB_STREAM_OK);
    lb_stream_status_t status;
    bool was_polling = false, is_complete = false;
    do {
        CHECK(is_readable(lb_event_stream_fd(stream), PATIENCE_MS));
        lb_agent_event_t *event;
        status = lb_event_stream_next_agent_event(stream, 0, &event);
        was_polling |=
            status == LB_STREAM_NEED_INPUT && lb_event_stream_activity(stream, NULL) == LB_CALL_ACTIVITY_POLLING;
        if (event) is_complete = event->complete != NULL;
        lb_agent_event_free(event);
    } while (status == LB_STREAM_OK || status == LB_STREAM_NEED_INPUT);
    CHECK(status == LB_STREAM_END && is_complete && was_polling);

    lb_conversation_stream_event_t *other_model;
    CHECK(lb_event_stream_next(stream, 0, &other_model) == LB_STREAM_INVALID_ARGUMENT);
    CHECK(says(lb_event_stream_error(stream), "agent events"));
    lb_event_stream_free(stream);
}

static void count_requests(lb_log_level_t level, const char *line, void *count) {
    *(int *)count += level == LB_LOG_LEVEL_INFO && strstr(line, "GET http://127.0.0.1") != NULL;
}

static void calls_work_again_after_a_restart_and_are_logged(const lb_client_t *client) {
    int requests = 0;
    CHECK(lb_client_restart() == LB_STREAM_OK);
    CHECK(lb_client_set_log_callback(9, count_requests, &requests) == LB_STREAM_INVALID_ARGUMENT);
    for (uint32_t level = LB_LOG_LEVEL_WARNING; level <= LB_LOG_LEVEL_INFO; level++) {
        CHECK(lb_client_set_log_callback(level, count_requests, &requests) == LB_STREAM_OK);
        CHECK(reply_of(lb_client_workspaces(client, NULL, NULL))->workspaces);
    }
    CHECK(lb_client_set_log_callback(0, NULL, NULL) == LB_STREAM_OK && requests == 1);
}

typedef struct {
    bool was_polling;
    lb_call_activity_t last;
    int dones;
    lb_stream_error_kind_t ended_as;
    const lb_client_t *retries_with;
} seen_t;

static void on_event(lb_conversation_stream_event_t *event, const lb_stream_error_t *bad_frame, const lb_call_t *call,
                     void *user_data) {
    (void)call;
    CHECK(!bad_frame && ((seen_t *)user_data)->dones == 0 && lb_client_shutdown(0) == LB_STREAM_INVALID_ARGUMENT);
    lb_conversation_stream_event_free(event);
}

static void on_activity(lb_call_activity_t activity, uint64_t wait_ms, void *user_data) {
    seen_t *seen = user_data;
    CHECK(seen->dones == 0 && wait_ms <= 50);
    seen->was_polling |= activity == LB_CALL_ACTIVITY_POLLING;
    seen->last = activity;
}

static void on_done(const lb_reply_t *reply, void *user_data) {
    seen_t *seen = user_data;
    seen->ended_as = lb_stream_error_kind(reply->error);
    if (seen->dones++ == 0 && seen->retries_with) lb_call_free(lb_client_workspaces(seen->retries_with, on_done, seen));
}

static void the_caller_hears_of_the_recovery(const lb_client_t *client) {
    seen_t seen = {0};
    lb_call_t *call = lb_client_conversation_streamed(client, "a", "q", NULL, NULL, on_event, on_done, &seen);
    CHECK(lb_call_on_activity(call, on_activity, &seen) == LB_STREAM_OK);
    CHECK(reply_of(call)->conversation && seen.was_polling && seen.last == LB_CALL_ACTIVITY_NORMAL);
}

static void shutdown_ends_every_call(const lb_client_t *client) {
    seen_t seen = {.retries_with = client};
    lb_event_stream_t *stream = lb_client_conversation_events(client, "a", "q", NULL, NULL);
    lb_call_free(lb_client_conversation_streamed(client, "a", "q", NULL, NULL, on_event, on_done, &seen));
    CHECK(lb_client_shutdown(PATIENCE_MS) == LB_STREAM_OK);
    // The second is that of the call which the first `done` began.
    CHECK(seen.dones == 2 && seen.ended_as == LB_STREAM_ERROR_CANCELLED);

    lb_conversation_stream_event_t *event;
    CHECK(is_readable(lb_event_stream_fd(stream), PATIENCE_MS));
    CHECK(lb_event_stream_next(stream, 0, &event) == LB_STREAM_TRUNCATED);
    lb_event_stream_free(stream);

    lb_call_t *late = lb_client_workspaces(client, on_done, &seen);
    CHECK(seen.dones == 3 && says(reply_of(late)->error, "shut down") && lb_client_shutdown(0) == LB_STREAM_OK);
}

int main(void) {
    lb_client_t *client = client_of(NULL);
    a_loop_that_only_watches_gets_the_whole_run(client);
    agent_events_and_activity_wake_the_same_loop(client);
    the_caller_hears_of_the_recovery(client);
    shutdown_ends_every_call(client);
    calls_work_again_after_a_restart_and_are_logged(client);
    reply_of(NULL);
    lb_client_free(client);
    return 0;
}
