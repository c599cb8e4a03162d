// One loop draws a model's run and a coding agent's.
#include "chat.h"

static void show_diffs(screen_t *screen, const lb_tool_details_t *details) {
    for (size_t i = 0; details && i < details->num_diffs; i++) {
        put(screen, DIM, details->diffs[i]->path);
        put(screen, RED, "\n- ");
        put(screen, RED, details->diffs[i]->old_text);
        put(screen, GREEN, "\n+ ");
        put(screen, GREEN, details->diffs[i]->new_text);
        end_lines(screen, 1);
    }
}

static void show_plan(screen_t *screen, const lb_plan_updated_payload_t *plan) {
    show_heading(screen, "Plan");
    for (size_t i = 0; i < plan->num_entries; i++) {
        show_point(screen, plan->entries[i]->status == LB_PLAN_STATUS_COMPLETED ? "[x] " : "[ ] ",
                   plan->entries[i]->content);
    }
}

// A user who leaves the question cancels the run.
static void put_question(screen_t *screen, const lb_event_stream_t *stream,
                         const lb_input_required_payload_t *question) {
    show_call(screen, either(question->tool_name, question->message), question->input_json);
    show_diffs(screen, question->details);
    for (size_t i = 0; i < question->num_options; i++)
        show_option(screen, i, question->options[i]->label, question->options[i]->description);
    const char *line = ask(screen, question->num_options ? "Allow it? [y/N, or a number] " : "Allow it? [y/N] ");
    const size_t number = line ? strtoul(line, NULL, 10) : 0;
    if (!line) {
        lb_event_stream_cancel(stream);
    } else if (number >= 1 && number <= question->num_options) {
        lb_event_stream_add_answer(stream, question->id, question->options[number - 1]->id);
    } else {
        lb_event_stream_add_approval(stream, question->id, is_yes(line));
    }
}

static void show_ending(screen_t *screen, const char *style, const char *words) {
    open_block(screen, BLOCK_NOTE);
    put(screen, style, words);
    end_lines(screen, 1);
}

static void show_agent_event(screen_t *screen, const lb_agent_event_t *event) {
    if (event->text_delta) {
        open_block(screen, BLOCK_ANSWER);
        const char *text = event->text_delta->delta;
        put(screen, NULL, screen->line_ends >= 2 ? text + strspn(text, "\n") : text);
    } else if (event->thinking_delta) {
        open_block(screen, BLOCK_REASONING);
        put(screen, DIM, event->thinking_delta->delta);
    } else if (event->tool_result) {
        const lb_tool_result_t *result = event->tool_result->result;
        show_step(screen, event->tool_result->name, result->is_error ? "failed" : "succeeded", 0,
                  result->is_error ? result->content : "");
    } else if (event->plan_updated) {
        show_plan(screen, event->plan_updated);
    } else if (event->error) {
        show_ending(screen, RED, event->error->message);
    } else if (event->complete && event->complete->result->stop_reason != LB_STOP_REASON_END_TURN) {
        const bool was_cancelled = event->complete->result->stop_reason == LB_STOP_REASON_CANCELLED;
        show_ending(screen, YELLOW, was_cancelled ? "(stopped)" : "(the answer is not whole)");
    }
}

void follow_agent(screen_t *screen, lb_event_stream_t *stream) {
    lb_call_activity_t shown = LB_CALL_ACTIVITY_NORMAL;
    wants_to_cancel = 0;
    for (lb_stream_status_t status = LB_STREAM_OK; status == LB_STREAM_OK || status == LB_STREAM_NEED_INPUT;) {
        if (wants_to_cancel) lb_event_stream_cancel(stream);
        lb_agent_event_t *event;
        status = lb_event_stream_next_agent_event(stream, 50, &event);
        if (event) show_agent_event(screen, event);
        if (event && event->input_required) put_question(screen, stream, event->input_required);
        lb_agent_event_free(event);

        const lb_call_activity_t activity = lb_event_stream_activity(stream, NULL);
        if (activity != shown) show_activity(screen, activity);
        shown = activity;
        fflush(stdout);
    }
    screen->block = BLOCK_NONE;
    clearerr(stdin); // Ctrl-C at a question ends only the run.
}

int chat_with_coding_agent(const options_t *options) {
    lb_acp_t *agent;
    lb_stream_error_t *error;
    if (lb_acp_start(options->acp_command, NULL, &agent, &error) != LB_STREAM_OK) return give_up(error);
    screen_t screen = screen_open();
    catch_ctrl_c();
    for (const char *line; end_lines(&screen, 2), (line = ask(&screen, "> "));) {
        if (*line == '\0') continue;
        lb_event_stream_t *stream = lb_acp_prompt(agent, line);
        follow_agent(&screen, stream);
        lb_event_stream_free(stream);
    }
    putchar('\n');
    screen_close(&screen);
    lb_acp_free(agent);
    return 0;
}
