// A program is killed in mid-answer, and its next life finishes the conversation. The replay server plays an
// interrupt, its continuation, and a follow-up. With the argument "from-chat", it has no `reconnect`.
#define _POSIX_C_SOURCE 200809L

#include "client_check.h"

#ifdef _WIN32
#include <process.h>
#include <windows.h>
#else
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>
#endif

#define QUESTION "Alert me if it reaches the target."
#define KILLED 9

enum { PAUSED, RESUMED, FOLLOWED_UP, STAGES };

static void first_life(void) {
    lb_client_t *client = client_of(NULL);
    lb_event_stream_t *stream = lb_client_conversation_events(client, "replay", QUESTION, NULL, NULL);
    lb_client_free(client);
    lb_conversation_stream_event_t *event;
    while (lb_event_stream_next(stream, PATIENCE_MS, &event) == LB_STREAM_OK && !event->message)
        lb_conversation_stream_event_free(event);
    CHECK(event);
#ifdef _WIN32
    TerminateProcess(GetCurrentProcess(), KILLED);
#else
    raise(SIGKILL);
#endif
}

static void live_and_be_killed(const char *program) {
#ifdef _WIN32
    CHECK(_spawnl(_P_WAIT, program, "come_back", "first-life", NULL) == KILLED);
#else
    (void)program;
    const pid_t child = fork();
    if (child == 0) first_life();
    int status;
    CHECK(waitpid(child, &status, 0) == child && WIFSIGNALED(status) && WTERMSIG(status) == KILLED);
#endif
}

// Folds a whole stream, frees it, and gives the transcript as JSON.
static char *follow(lb_transcript_t *transcript, lb_event_stream_t *stream) {
    lb_conversation_stream_event_t *event;
    lb_stream_status_t status;
    while ((status = lb_event_stream_next(stream, PATIENCE_MS, &event)) == LB_STREAM_OK) {
        lb_transcript_push(transcript, event);
        lb_conversation_stream_event_free(event);
    }
    CHECK(status == LB_STREAM_END);
    lb_event_stream_free(stream);
    lb_transcript_finish(transcript);
    return lb_transcript_to_json(transcript);
}

// From the run's first stream on: answers the interrupt, and asks a follow-up.
static void converse(const lb_client_t *client, lb_event_stream_t *stream, char *saved[STAGES]) {
    lb_transcript_t *transcript = lb_transcript_new();
    saved[PAUSED] = follow(transcript, stream);
    const lb_transcript_view_t *view = lb_transcript_view(transcript);
    CHECK(view->status == LB_TRANSCRIPT_STATUS_INTERRUPTED && view->num_open_questions == 2);
    CHECK_TEXT(view->answer, "I can set that up once you confirm.\n\n");

    // The paused run cannot be a parent.
    const lb_reply_t *reply =
        reply_of(lb_client_conversation(client, "replay", "q", view->chat_uid, view->message_id, NULL, NULL));
    CHECK(lb_stream_error_code(reply->error) == 400000);
    const lb_chat_t *chat = reply_of(lb_client_chat(client, view->chat_uid, NULL, NULL))->chat;
    CHECK_TEXT(chat->parent_message_id, "");

    CHECK(chat->messages[1]->interrupt && strstr(chat->messages[1]->raw_json, "\"chunks\""));
    CHECK_TEXT(chat->messages[0]->chunks[0]->chunk_type, "text");

    lb_answers_t *answers = lb_answers_from_transcript(transcript);
    const char *choice = view->open_questions[0]->options[0].label;
    CHECK(lb_answers_choose(answers, 0, &choice, 1) == LB_STREAM_OK);
    CHECK(lb_answers_authorize(answers, 1, true) == LB_STREAM_OK);
    stream = lb_client_continue_conversation_events(client, "replay", view->chat_uid, view->message_id, answers);
    lb_answers_free(answers);
    saved[RESUMED] = follow(transcript, stream);

    view = lb_transcript_view(transcript);
    chat = reply_of(lb_client_chat(client, view->chat_uid, NULL, NULL))->chat;
    CHECK_TEXT(view->parent_message_id, "1002");
    CHECK_TEXT(chat->parent_message_id, "1002");
    stream = lb_client_conversation_events(client, "replay", "Why is it up?", chat->uid, chat->parent_message_id);
    saved[FOLLOWED_UP] = follow(transcript, stream);
    view = lb_transcript_view(transcript);
    CHECK(view->status == LB_TRANSCRIPT_STATUS_SUCCEEDED);

    chat = reply_of(lb_client_chat(client, view->chat_uid, NULL, NULL))->chat;
    CHECK(chat->num_messages == 4 && chat->messages[3]->num_sources > 0);
    CHECK_TEXT(chat->messages[3]->text, view->answer);
    lb_transcript_free(transcript);
}

static lb_event_stream_t *find_the_run(const lb_client_t *client) {
    const lb_chats_response_t *page = reply_of(lb_client_chats(client, 0, 0, NULL, NULL, NULL))->chats;
    CHECK(page->num_chats == 1 && !page->has_more);
    const lb_chat_t *chat = reply_of(lb_client_chat(client, page->chats[0]->uid, NULL, NULL))->chat;
    CHECK(chat->num_messages == 2 && chat->messages[0]->sender == LB_CHAT_SENDER_USER);
    CHECK_TEXT(chat->messages[0]->text, QUESTION);
    const lb_chat_message_t *run = chat->messages[1];
    return lb_client_attach_events(client, run->agent_uid, chat->uid, run->id);
}

int main(int argc, char **argv) {
    const char *mode = argc > 1 ? argv[1] : "";
    if (same_text(mode, "first-life")) first_life();
    live_and_be_killed(argv[0]);

    lb_client_t *client = client_of(NULL);
    char *recovered[STAGES], *unbroken[STAGES];
    converse(client, find_the_run(client), recovered);
    converse(client, lb_client_conversation_events(client, "replay", QUESTION, NULL, NULL), unbroken);
    for (int stage = 0; stage < STAGES; stage++) {
        // An outcome from the chat has the answer and the questions, but not all else that a stream brings.
        if (stage == FOLLOWED_UP || !same_text(mode, "from-chat")) CHECK_TEXT(recovered[stage], unbroken[stage]);
        lb_string_free(recovered[stage]);
        lb_string_free(unbroken[stage]);
    }
    reply_of(NULL);
    lb_client_free(client);
    return 0;
}
