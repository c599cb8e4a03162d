// Shows a run on a terminal as it arrives. The C examples share it.
#ifndef SHOW_H
#define SHOW_H

#include <lbstream.h>
#include <stdio.h>
#include <string.h>

#ifdef _WIN32
#include <io.h>
#define isatty _isatty
#else
#include <unistd.h>
#endif

#define PLAIN "\x1b[0m"
#define BOLD "\x1b[1m"
#define DIM "\x1b[2m"
#define RED "\x1b[31m"
#define GREEN "\x1b[32m"
#define YELLOW "\x1b[33m"
#define CYAN "\x1b[36m"

typedef enum { BLOCK_NONE, BLOCK_REASONING, BLOCK_STEPS, BLOCK_ANSWER, BLOCK_NOTE } block_t;

typedef struct {
    lb_transcript_t *transcript;
    bool colour;
    bool shows_query; // Off where the user has just typed it.
    block_t block;    // Blocks of different kinds stand a blank line apart.
    int line_ends;    // How many the output ends in.
    size_t events;
    size_t parts_shown; // Of the answer: whole parts, then bytes of the next.
    size_t bytes_shown;
} screen_t;

static inline screen_t screen_open(void) {
    screen_t screen = {.transcript = lb_transcript_new(), .colour = isatty(1), .line_ends = 2};
    return screen;
}

static inline void screen_close(screen_t *screen) { lb_transcript_free(screen->transcript); }

// The length in bytes of the control character at `text`, or 0. A stream could drive the terminal with them.
static inline int control_length(const char *text) {
    const unsigned char *byte = (const unsigned char *)text;
    if (byte[0] == 0xC2) return byte[1] >= 0x80 && byte[1] <= 0x9F ? 2 : 0;
    return (byte[0] < ' ' && byte[0] != '\n' && byte[0] != '\t') || byte[0] == 0x7F;
}

static inline void put(screen_t *screen, const char *style, const char *text) {
    const bool styled = screen->colour && style && *text;
    if (styled) fputs(style, stdout);
    while (*text) {
        const int control = control_length(text);
        if (control == 0) putchar(*text);
        if (control > 0 && *text != '\r') fputs("\xEF\xBF\xBD", stdout);
        if (*text != '\r') screen->line_ends = *text == '\n' ? screen->line_ends + 1 : 0;
        text += control ? control : 1;
    }
    if (styled) fputs(PLAIN, stdout);
}

static inline void end_lines(screen_t *screen, int count) {
    while (screen->line_ends < count) put(screen, NULL, "\n");
}

static inline void open_block(screen_t *screen, block_t block) {
    if (screen->block == block && block != BLOCK_NOTE) return;
    end_lines(screen, 2);
    screen->block = block;
    if (block == BLOCK_REASONING) put(screen, DIM, "Thinking: ");
}

static inline void show_heading(screen_t *screen, const char *heading) {
    open_block(screen, BLOCK_NOTE);
    put(screen, BOLD, heading);
    end_lines(screen, 1);
}

static inline const char *either(const char *text, const char *fallback) { return *text ? text : fallback; }

static inline void show_step(screen_t *screen, const char *title, const char *status, double seconds,
                             const char *error) {
    const bool failed = *status ? strcmp(status, "succeeded") != 0 : *error != '\0';
    char duration[32] = "";
    if (seconds > 0) snprintf(duration, sizeof duration, "  %.2f s", seconds);
    open_block(screen, BLOCK_STEPS);
    put(screen, failed ? RED : GREEN, failed ? "  \xE2\x9C\x97 " : "  \xE2\x9C\x93 ");
    put(screen, NULL, title);
    put(screen, DIM, duration);
    put(screen, NULL, *error ? "  " : "");
    put(screen, RED, error);
    end_lines(screen, 1);
}

// What a step is doing, under the line that its end will get.
static inline void show_progress(screen_t *screen, const char *text) {
    open_block(screen, BLOCK_STEPS);
    put(screen, DIM, "    ");
    put(screen, DIM, text);
    end_lines(screen, 1);
}

static inline void show_reports(screen_t *screen, const lb_transcript_view_t *view) {
    for (size_t i = 0; i < view->num_steps; i++) {
        const lb_step_t *step = view->steps[i];
        if (step->status == LB_STEP_STATUS_RUNNING && *step->progress) show_progress(screen, step->progress);
    }
}

static inline void show_plan(screen_t *screen, const lb_transcript_view_t *view) {
    if (view->num_plan_entries > 0) show_heading(screen, "Plan");
    for (size_t i = 0; i < view->num_plan_entries; i++) {
        put(screen, NULL, view->plan_entries[i]->status == LB_PLAN_STATUS_COMPLETED ? "  [x] " : "  [ ] ");
        put(screen, NULL, view->plan_entries[i]->content);
        end_lines(screen, 1);
    }
}

static inline void show_marked_part(screen_t *screen, const lb_answer_part_t *part) {
    char number[16];
    switch (part->kind) {
    case LB_ANSWER_PART_CITATION: // The sources are listed under their numbers when the run has ended.
        snprintf(number, sizeof number, "[%d]", (int)part->index);
        put(screen, CYAN, number);
        break;
    case LB_ANSWER_PART_SECURITY:
        put(screen, BOLD, part->text);
        if (*part->symbol == '\0' || strcmp(part->symbol, part->text) == 0) break;
        put(screen, DIM, " (");
        put(screen, DIM, part->symbol);
        put(screen, DIM, ")");
        break;
    case LB_ANSWER_PART_CHART:
        end_lines(screen, 1);
        put(screen, CYAN, "Chart: ");
        put(screen, DIM, part->chart_json);
        end_lines(screen, 1);
        break;
    case LB_ANSWER_PART_WIDGET:
        put(screen, CYAN, "Widget: ");
        put(screen, DIM, part->url);
        break;
    default: put(screen, NULL, part->text); break;
    }
}

// Draws what the answer has gained. While a run goes on, parts are only appended, and only the last text grows.
static inline void show_new_parts(screen_t *screen, const lb_transcript_view_t *view, bool was_running) {
    for (; screen->parts_shown < view->num_parts; screen->parts_shown++, screen->bytes_shown = 0) {
        const lb_answer_part_t *part = view->parts[screen->parts_shown];
        if (part->kind != LB_ANSWER_PART_TEXT) {
            open_block(screen, BLOCK_ANSWER);
            show_marked_part(screen, part);
            continue;
        }
        // A run that resumes may complete a marker which had been given up as text.
        if (!was_running && screen->bytes_shown > strlen(part->text)) screen->bytes_shown = strlen(part->text);
        const char *fresh = part->text + screen->bytes_shown;
        if (*fresh) open_block(screen, BLOCK_ANSWER);
        put(screen, NULL, fresh);
        screen->bytes_shown += strlen(fresh);
        if (screen->parts_shown + 1 == view->num_parts) return;
    }
}

static inline void show_event(screen_t *screen, const lb_conversation_stream_event_t *event) {
    const lb_transcript_view_t *view = lb_transcript_view(screen->transcript);
    const size_t answer_len = view->answer_len, reasoning_len = view->reasoning_len;
    const bool was_running = view->status == LB_TRANSCRIPT_STATUS_RUNNING;

    // The outcome has the whole answer, which may differ from what was streamed.
    const char *whole = event->workflow_finished ? event->workflow_finished->answer : "";
    const bool differs = *whole && strncmp(whole, view->answer, answer_len) != 0;
    if (differs) show_heading(screen, "The final answer reads:");

    // The transcript knows which messages are answer and which are reasoning: show what it gains.
    lb_transcript_push(screen->transcript, event);
    view = lb_transcript_view(screen->transcript);
    screen->events++;
    if (differs || view->answer_len < answer_len) screen->parts_shown = screen->bytes_shown = 0;

    // The question waits for the first output, since the service may still mask it.
    if (screen->shows_query && screen->block == BLOCK_NONE && *view->query && (event->message || view->num_steps)) {
        show_heading(screen, view->query);
    }
    switch (event->kind) {
    case LB_CONVERSATION_EVENT_MESSAGE:
        if (view->reasoning_len > reasoning_len) {
            open_block(screen, BLOCK_REASONING);
            put(screen, DIM, view->reasoning + reasoning_len);
        }
        break;
    case LB_CONVERSATION_EVENT_NODE_TOOL_USE_FINISHED: {
        const lb_node_tool_use_finished_payload_t *tool = event->node_tool_use_finished;
        const char *title = either(tool->tips, either(tool->tool_name, tool->tool_func_name));
        show_step(screen, title, tool->status, tool->elapsed_time, tool->error);
        break;
    }
    case LB_CONVERSATION_EVENT_SUBAGENT_FINISHED: {
        const lb_subagent_finished_payload_t *sub = event->subagent_finished;
        show_step(screen, either(sub->outputs->goal, "Subagent"), sub->status, sub->elapsed_time, sub->error);
        break;
    }
    case LB_CONVERSATION_EVENT_AGENT_TOOL_FINISHED: {
        const lb_agent_tool_finished_payload_t *agent = event->agent_tool_finished;
        show_step(screen, either(agent->tips, agent->agent_tool_name), agent->status, agent->elapsed_time,
                  agent->error);
        break;
    }
    case LB_CONVERSATION_EVENT_SUBAGENT_PROGRESS:
        if (strcmp(event->subagent_progress->subagent_status, "running") != 0)
            show_progress(screen, event->subagent_progress->subagent_tool_name);
        break;
    case LB_CONVERSATION_EVENT_AGENT_TOOL_PROGRESS:
        if (strcmp(event->agent_tool_progress->status, "running") != 0)
            show_progress(screen, event->agent_tool_progress->inner_tool_name);
        break;
    case LB_CONVERSATION_EVENT_PLAN_CHANGED: show_plan(screen, view); break;
    case LB_CONVERSATION_EVENT_CONTEXT_COMPRESS_STARTED: show_progress(screen, "Shortening the chat"); break;
    case LB_CONVERSATION_EVENT_OTHER:
        if (strcmp(event->other_event, "tool_progress") == 0) show_reports(screen, view);
        if (strcmp(event->other_event, LB_STREAM_RESTARTED_EVENT) == 0) show_heading(screen, "The run starts over:");
        break;
    default: break;
    }
    show_new_parts(screen, view, was_running);
}

// An error's message never holds control characters.
static inline void show_error(screen_t *screen, const char *what, const lb_stream_error_t *error) {
    end_lines(screen, 1);
    fflush(stdout);
    fprintf(stderr, "%s: %s\n", what, lb_stream_error_message(error));
}

static inline void show_bad_frame(screen_t *screen, const lb_stream_error_t *error) {
    lb_transcript_push_bad_frame(screen->transcript);
    show_error(screen, "skipped", error);
}

static inline void show_unfinished_steps(screen_t *screen, const lb_transcript_view_t *view) {
    for (size_t i = 0; i < view->num_steps; i++) {
        if (view->steps[i]->status != LB_STEP_STATUS_UNFINISHED) continue;
        open_block(screen, BLOCK_STEPS);
        put(screen, YELLOW, "  ? ");
        put(screen, NULL, view->steps[i]->title);
        put(screen, NULL, " ");
        put(screen, NULL, view->steps[i]->arguments);
        put(screen, DIM, "  no result\n");
    }
}

static inline void show_sources(screen_t *screen, const lb_transcript_view_t *view) {
    if (view->num_sources > 0) show_heading(screen, "Sources");
    for (size_t i = 0; i < view->num_sources; i++) {
        const lb_source_t *source = view->sources[i];
        char number[24];
        snprintf(number, sizeof number, "  [%d] ", (int)source->index);
        put(screen, NULL, number);
        put(screen, NULL, either(source->title, source->description));
        put(screen, NULL, *source->url ? "\n      " : "");
        put(screen, DIM, source->url);
        end_lines(screen, 1);
    }
}

static inline void show_point(screen_t *screen, const char *label, const char *text) {
    put(screen, NULL, "  - ");
    put(screen, NULL, label);
    put(screen, NULL, text);
    end_lines(screen, 1);
}

static inline void show_questions(screen_t *screen, const lb_transcript_view_t *view) {
    if (view->num_further_questions > 0) show_heading(screen, "You could ask");
    for (size_t i = 0; i < view->num_further_questions; i++) show_point(screen, "", view->further_questions[i]);

    if (view->num_open_questions > 0) show_heading(screen, "Waiting for");
    for (size_t i = 0; i < view->num_open_questions; i++) {
        const lb_open_question_t *open = view->open_questions[i];
        if (open->kind == LB_OPEN_QUESTION_QUESTION) show_point(screen, "", open->question);
        if (open->kind == LB_OPEN_QUESTION_AUTHORIZATION) show_point(screen, "Permission to run ", open->tool_name);
        if (open->kind == LB_OPEN_QUESTION_OFFICIAL_APP)
            show_point(screen, "In the Longbridge app: ", open->interaction_type);
    }
}

// Ends the run's display, and says whether it neither failed nor was cut off.
static inline bool show_outcome(screen_t *screen) {
    static const char *const names[] = {"running", "succeeded", "interrupted", "failed", "stopped", "cut off"};
    lb_transcript_finish(screen->transcript);
    const lb_transcript_view_t *view = lb_transcript_view(screen->transcript);
    const bool ok = view->status != LB_TRANSCRIPT_STATUS_FAILED && view->status != LB_TRANSCRIPT_STATUS_INCOMPLETE;
    show_new_parts(screen, view, false);
    show_unfinished_steps(screen, view);
    show_sources(screen, view);
    show_questions(screen, view);

    char duration[32] = "", counts[160];
    if (view->elapsed_time > 0) snprintf(duration, sizeof duration, " in %.1f s", view->elapsed_time);
    snprintf(counts, sizeof counts, "%s (events: %zu, tool calls: %zu, answer: %zu bytes, sources: %zu)\n", duration,
             screen->events, view->num_steps, view->answer_len, view->num_sources);
    open_block(screen, BLOCK_NOTE);
    put(screen, !ok ? RED : view->status == LB_TRANSCRIPT_STATUS_SUCCEEDED ? GREEN : YELLOW, names[view->status]);
    put(screen, DIM, counts);
    if (view->error) put(screen, RED, view->error->message);
    end_lines(screen, 1);
    screen->block = BLOCK_NONE;
    screen->events = 0;
    return ok;
}

// A decoder for the dialect of this name. If there is none, it says which there are, and gives NULL.
static inline lb_decoder_t *decoder_named(const char *program, const char *name) {
    uint32_t dialect;
    if (lb_dialect_from_name(name, &dialect)) return lb_decoder_new(dialect);
    fprintf(stderr, "%s: there is no dialect \"%s\". There are: %s", program, name, lb_dialect_name(LB_DIALECT_AUTO));
    for (dialect = 0; *lb_dialect_name(dialect); dialect++) fprintf(stderr, ", %s", lb_dialect_name(dialect));
    fputc('\n', stderr);
    return NULL;
}

#endif
