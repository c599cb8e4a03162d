// Shows a recorded or piped run as it arrives.
#define _POSIX_C_SOURCE 200809L

#include <errno.h>
#include <fcntl.h>

#include "show.h"

static const char usage[] =
    "usage: replay [--dialect NAME] [--json] [FILE]\n"
    "Reads FILE, or standard input, in whichever dialect it is. --json prints one event a line.\n"
    "Exits with 1 if a run failed or was cut off, and with 2 if it could not be read.\n";

typedef struct {
    lb_decoder_t *decoder;
    screen_t screen;
    bool as_json;
    bool all_ok;
} replay_t;

// JSON lets DEL and the C1 controls stand in a string unescaped, but a terminal would obey them.
static void print_json_line(const char *json) {
    while (*json) {
        const int control = control_length(json);
        if (control == 0) putchar(*json);
        if (control > 0) printf("\\u%04x", (unsigned char)json[control - 1]);
        json += control ? control : 1;
    }
    putchar('\n');
}

static void end_run(replay_t *replay) {
    if (replay->as_json) {
        replay->all_ok &= lb_transcript_view(replay->screen.transcript)->status != LB_TRANSCRIPT_STATUS_FAILED;
    } else {
        replay->all_ok &= show_outcome(&replay->screen);
    }
}

static void take_event(replay_t *replay, const lb_conversation_stream_event_t *event) {
    const bool had_run = *lb_transcript_view(replay->screen.transcript)->message_id != '\0' ||
                         lb_transcript_view(replay->screen.transcript)->status != LB_TRANSCRIPT_STATUS_RUNNING;
    if (event->chat_started && had_run) end_run(replay);
    if (replay->as_json) {
        char *json = lb_conversation_stream_event_to_json(event);
        print_json_line(json);
        lb_string_free(json);
        lb_transcript_push(replay->screen.transcript, event);
    } else {
        show_event(&replay->screen, event);
    }
}

// Reads all that the decoder has, and gives the status that stopped it.
static lb_stream_status_t drain(replay_t *replay) {
    for (;;) {
        lb_conversation_stream_event_t *event;
        const lb_stream_status_t status = lb_decoder_next(replay->decoder, &event);
        if (status == LB_STREAM_OK) {
            take_event(replay, event);
            lb_conversation_stream_event_free(event);
        } else if (status == LB_STREAM_BAD_FRAME) {
            show_bad_frame(&replay->screen, lb_decoder_error(replay->decoder));
        } else {
            fflush(stdout);
            return status;
        }
    }
}

static int play(replay_t *replay, int input, const char *name) {
    char buffer[16384];
    long length;
    // Unlike fread, read returns what has come so far.
    while ((length = (long)read(input, buffer, sizeof buffer)) > 0) {
        lb_decoder_feed(replay->decoder, buffer, (size_t)length);
        drain(replay);
    }
    if (length < 0) {
        fprintf(stderr, "replay: cannot read %s: %s\n", name, strerror(errno));
        return 2;
    }
    lb_decoder_finish(replay->decoder);
    const bool whole = drain(replay) == LB_STREAM_END;
    end_run(replay);
    if (!whole) show_error(&replay->screen, "replay", lb_decoder_error(replay->decoder));
    return whole && replay->all_ok ? 0 : 1;
}

int main(int argc, char **argv) {
    const char *dialect = lb_dialect_name(LB_DIALECT_AUTO), *path = NULL;
    bool as_json = false;
    for (int i = 1; i < argc; i++) {
        if (strcmp(argv[i], "--json") == 0) {
            as_json = true;
        } else if (strcmp(argv[i], "--dialect") == 0 && i + 1 < argc) {
            dialect = argv[++i];
        } else if (!path && strncmp(argv[i], "--", 2) != 0) {
            path = argv[i];
        } else {
            const bool asked = strcmp(argv[i], "--help") == 0;
            fputs(usage, asked ? stdout : stderr);
            return asked ? 0 : 2;
        }
    }
    const int input = path && strcmp(path, "-") != 0 ? open(path, O_RDONLY) : 0;
    if (input < 0) {
        fprintf(stderr, "replay: cannot open %s: %s\n", path, strerror(errno));
        return 2;
    }
#ifdef _WIN32
    _setmode(input, O_BINARY); // Standard input starts in text mode, which would garble a binary stream.
#endif
    lb_decoder_t *decoder = decoder_named("replay", dialect);
    if (!decoder) return 2;
    replay_t replay = {decoder, screen_open(), as_json, true};
    replay.screen.shows_query = true;
    const int exit_status = play(&replay, input, path ? path : "standard input");
    screen_close(&replay.screen);
    lb_decoder_free(decoder);
    return exit_status;
}
