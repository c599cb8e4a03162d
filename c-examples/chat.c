// A terminal chat. Ctrl-C cancels a run; Ctrl-D leaves.
#define _POSIX_C_SOURCE 200809L

#include <signal.h>
#include <stdlib.h>

#include "show.h"

static const char usage[] = "usage: chat AGENT_ID [OAUTH_CLIENT_ID]\n"
                            "LONGBRIDGE_HTTP_URL must name the service. Without a client id, the API key comes from\n"
                            "LONGBRIDGE_APP_KEY, LONGBRIDGE_APP_SECRET and LONGBRIDGE_ACCESS_TOKEN.\n";

static volatile sig_atomic_t wants_to_cancel;

static void on_ctrl_c(int number) {
    (void)number;
    wants_to_cancel = 1;
}

// The user's next line, valid until the one after it; NULL at the end of input, or on Ctrl-C.
static char *ask(screen_t *screen, const char *prompt) {
    static char *line;
    static size_t capacity;
    put(screen, BOLD, prompt);
    fflush(stdout);
    if (getline(&line, &capacity, stdin) < 0) return NULL;
    line[strcspn(line, "\r\n")] = '\0';
    screen->line_ends = isatty(0) ? 1 : 0;
    end_lines(screen, 1);
    return line;
}

// Takes option numbers such as "1" or "1,2". Any other line is a free answer.
static bool choose(lb_answers_t *answers, size_t index, const lb_open_question_t *open, const char *line) {
    const char *labels[32];
    size_t count = 0;
    const char *rest = line;
    for (char *end; *rest && count < sizeof labels / sizeof *labels; rest = end + strspn(end, ", ")) {
        const unsigned long number = strtoul(rest, &end, 10);
        if (number < 1 || number > open->num_options) break;
        labels[count++] = open->options[number - 1].label;
    }
    return (*rest ? lb_answers_choose(answers, index, &line, 1) : lb_answers_choose(answers, index, labels, count)) ==
           LB_STREAM_OK;
}

static bool ask_question(screen_t *screen, lb_answers_t *answers, size_t index, const lb_open_question_t *open) {
    show_heading(screen, open->question);
    for (size_t i = 0; i < open->num_options; i++) {
        printf("  %zu. ", i + 1);
        put(screen, NULL, open->options[i].label);
        put(screen, NULL, "  ");
        put(screen, DIM, open->options[i].description);
        end_lines(screen, 1);
    }
    const char *prompt = open->num_options == 0 ? "Answer: "
                         : open->multi_select   ? "Numbers, or your own answer: "
                                                : "A number, or your own answer: ";
    const char *line;
    while ((line = ask(screen, prompt)) && !choose(answers, index, open, line)) {
    }
    return line != NULL;
}

static bool ask_permission(screen_t *screen, lb_answers_t *answers, size_t index, const lb_open_question_t *open) {
    open_block(screen, BLOCK_NOTE);
    put(screen, BOLD, open->tool_name);
    put(screen, NULL, " ");
    put(screen, NULL, open->tool_args_json);
    end_lines(screen, 1);
    const char *line = ask(screen, "Allow it? [y/N] ");
    return line &&
           lb_answers_authorize(answers, index, strcmp(line, "y") == 0 || strcmp(line, "yes") == 0) == LB_STREAM_OK;
}

// False if the user gives up, or if the run waits for something that only the official app can give.
static bool fill_in(screen_t *screen, lb_answers_t *answers) {
    size_t count;
    const lb_open_question_t *const *open = lb_answers_questions(answers, &count);
    for (size_t i = 0; i < count; i++) {
        if (open[i]->kind != LB_OPEN_QUESTION_QUESTION && open[i]->kind != LB_OPEN_QUESTION_AUTHORIZATION) return false;
    }
    for (size_t i = 0; i < count; i++) {
        if (!(open[i]->kind == LB_OPEN_QUESTION_QUESTION ? ask_question : ask_permission)(screen, answers, i, open[i]))
            return false;
    }
    return count > 0;
}

// Shows a run to its end, and frees the stream. Gives blank answers if the run was interrupted.
static lb_answers_t *follow(screen_t *screen, lb_event_stream_t *stream) {
    lb_answers_t *answers = NULL;
    lb_stream_status_t status;
    wants_to_cancel = 0;
    do {
        if (wants_to_cancel) lb_event_stream_cancel(stream);
        lb_conversation_stream_event_t *event;
        status = lb_event_stream_next(stream, 100, &event);
        if (status == LB_STREAM_OK) {
            show_event(screen, event);
            if (event->human_interaction_required && !answers)
                answers = lb_answers_new(event->human_interaction_required->interrupt);
            lb_conversation_stream_event_free(event);
        } else if (status == LB_STREAM_BAD_FRAME) {
            show_bad_frame(screen, lb_event_stream_error(stream));
        }
        fflush(stdout);
    } while (status == LB_STREAM_OK || status == LB_STREAM_BAD_FRAME || status == LB_STREAM_NEED_INPUT);

    // A call that failed before its first event has no run to sum up.
    if (screen->events > 0) show_outcome(screen);
    if (status != LB_STREAM_END) show_error(screen, "chat", lb_event_stream_error(stream));
    lb_event_stream_free(stream);
    return answers;
}

static void chat(const lb_client_t *client, const char *agent) {
    screen_t screen = screen_open();
    for (const char *line; end_lines(&screen, 2), (line = ask(&screen, "> "));) {
        if (*line == '\0') continue;
        // The ids are "" before the first run, which opens a new chat.
        const lb_transcript_view_t *view = lb_transcript_view(screen.transcript);
        lb_answers_t *answers =
            follow(&screen, lb_client_conversation_events(client, agent, line, view->chat_uid, view->message_id));
        while (answers && fill_in(&screen, answers)) {
            view = lb_transcript_view(screen.transcript);
            lb_event_stream_t *resumed =
                lb_client_continue_conversation_events(client, agent, view->chat_uid, view->message_id, answers);
            lb_answers_free(answers);
            answers = follow(&screen, resumed);
        }
        lb_answers_free(answers);
    }
    putchar('\n');
    screen_close(&screen);
}

static void open_url(const char *url, const lb_call_t *call, void *user_data) {
    (void)call, (void)user_data;
    fprintf(stderr, "To sign in, open %s\n", url);
}

static lb_client_config_t *sign_in(const char *client_id) {
    lb_client_oauth_builder_t *builder = lb_client_oauth_builder_new(client_id, 0);
    lb_call_t *call = lb_client_oauth_builder_build(builder, open_url, NULL, NULL);
    const lb_reply_t *reply;
    lb_call_wait(call, -1, &reply);
    if (reply->error) fprintf(stderr, "chat: %s\n", lb_stream_error_message(reply->error));
    lb_client_config_t *config = lb_client_config_from_oauth(reply->oauth);
    lb_call_free(call);
    lb_client_oauth_builder_free(builder);
    return config;
}

static lb_client_config_t *use_api_key(void) {
    lb_client_config_t *config;
    lb_stream_error_t *error;
    if (lb_client_config_from_apikey_env(&config, &error) != LB_STREAM_OK)
        fprintf(stderr, "chat: %s\n", lb_stream_error_message(error));
    lb_stream_error_free(error);
    return config;
}

int main(int argc, char **argv) {
    // Runs are billed, so this example never falls back on the live service's address.
    const char *url = getenv("LONGBRIDGE_HTTP_URL");
    if (argc < 2 || argc > 3 || !url || !strstr(url, "://")) {
        fputs(usage, stderr);
        return 2;
    }
    lb_client_config_t *config = argc == 3 ? sign_in(argv[2]) : use_api_key();
    if (!config) return 1;
    lb_client_t *client = lb_client_new(config);
    lb_client_config_free(config);

    const struct sigaction action = {.sa_handler = on_ctrl_c};
    sigaction(SIGINT, &action, NULL);
    chat(client, argv[1]);
    lb_client_free(client);
    return 0;
}
