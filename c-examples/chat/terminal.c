// The user's side of the chat: lines, questions and Ctrl-C.
#define _POSIX_C_SOURCE 200809L

#include "chat.h"

volatile sig_atomic_t wants_to_cancel;

static void on_ctrl_c(int number) {
    wants_to_cancel = 1;
#ifdef _WIN32
    signal(number, on_ctrl_c); // Windows forgets a handler once it has run.
#else
    (void)number;
#endif
}

void catch_ctrl_c(void) {
#ifdef _WIN32
    signal(SIGINT, on_ctrl_c);
#else
    const struct sigaction action = {.sa_handler = on_ctrl_c};
    sigaction(SIGINT, &action, NULL);
#endif
}

char *ask(screen_t *screen, const char *prompt) {
    static char *line;
    static size_t capacity;
    put(screen, BOLD, prompt);
    fflush(stdout);
    size_t length = 0;
    int next;
    do {
        if (length == capacity && !(line = realloc(line, capacity = capacity * 2 + 128))) abort();
        next = getchar();
        line[length++] = next == EOF ? '\0' : (char)next;
    } while (next != EOF && next != '\n');
    if (next == EOF && (length == 1 || ferror(stdin))) return NULL;
    line[length - 1] = '\0';
    line[strcspn(line, "\r")] = '\0';
    screen->line_ends = isatty(0) ? 1 : 0;
    end_lines(screen, 1);
    return line;
}

void show_option(screen_t *screen, size_t index, const char *label, const char *description) {
    printf("  %zu. ", index + 1);
    put(screen, NULL, label);
    put(screen, NULL, "  ");
    put(screen, DIM, description);
    end_lines(screen, 1);
}

void show_call(screen_t *screen, const char *name, const char *arguments) {
    open_block(screen, BLOCK_NOTE);
    put(screen, BOLD, name);
    put(screen, NULL, " ");
    put(screen, NULL, arguments);
    end_lines(screen, 1);
}

bool is_yes(const char *line) { return strcmp(line, "y") == 0 || strcmp(line, "yes") == 0; }

void show_activity(screen_t *screen, lb_call_activity_t activity) {
    const char *note = activity == LB_CALL_ACTIVITY_RECONNECTING   ? "(reconnecting)"
                       : activity == LB_CALL_ACTIVITY_POLLING      ? "(waiting for the run to end)"
                       : activity == LB_CALL_ACTIVITY_RATE_LIMITED ? "(waiting out a rate limit)"
                                                                   : NULL;
    if (!note) return;
    open_block(screen, BLOCK_NOTE);
    put(screen, YELLOW, note);
    end_lines(screen, 1);
}

int give_up(lb_stream_error_t *error) {
    fprintf(stderr, "chat: %s\n", lb_stream_error_message(error));
    lb_stream_error_free(error);
    return 1;
}
