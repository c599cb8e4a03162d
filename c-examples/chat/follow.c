// One loop draws every agent: Longbridge's, a model's run and a coding agent's.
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

// For a run that waits in mid-stream. A user who leaves the question cancels the run.
static void put_question(screen_t *screen, const lb_event_stream_t *stream, const lb_interrupt_t *interrupt) {
    const lb_human_interaction_t *asked = &interrupt->interactions[0];
    const lb_question_t *question = &asked->questions[0];
    show_call(screen, either(asked->tool_name, question->question), asked->tool_args_json);
    show_diffs(screen, interrupt->details);
    for (size_t i = 0; i < question->num_options; i++)
        show_option(screen, i, question->options[i].label, question->options[i].description);

    const char *line = ask(screen, question->num_options ? "Allow it? [y/N, or a number] " : "Allow it? [y/N] ");
    const size_t number = line ? strtoul(line, NULL, 10) : 0;
    const bool is_option = number >= 1 && number <= question->num_options;
    const bool is_answered =
        line && LB_STREAM_OK == (is_option ? lb_event_stream_add_answer(stream, asked->interrupt_id,
                                                                        question->options[number - 1].label)
                                           : lb_event_stream_add_approval(stream, asked->interrupt_id, is_yes(line)));
    if (!is_answered) lb_event_stream_cancel(stream);
}

lb_answers_t *follow(screen_t *screen, lb_event_stream_t *stream) {
    lb_answers_t *answers = NULL;
    lb_stream_status_t status;
    lb_call_activity_t shown = LB_CALL_ACTIVITY_NORMAL;
    wants_to_cancel = 0;
    do {
        if (wants_to_cancel) lb_event_stream_cancel(stream);
        lb_conversation_stream_event_t *event;
        status = lb_event_stream_next(stream, 50, &event);
        if (status == LB_STREAM_OK) {
            show_event(screen, event);
            const lb_interrupt_t *interrupt =
                event->human_interaction_required ? event->human_interaction_required->interrupt : NULL;
            if (interrupt && interrupt->goes_on) put_question(screen, stream, interrupt);
            if (interrupt && !interrupt->goes_on && !answers) answers = lb_answers_new(interrupt);
            lb_conversation_stream_event_free(event);
        } else if (status == LB_STREAM_BAD_FRAME) {
            show_bad_frame(screen, lb_event_stream_error(stream));
        }
        const lb_call_activity_t activity = lb_event_stream_activity(stream, NULL);
        if (activity != shown) show_activity(screen, activity);
        shown = activity;
        fflush(stdout);
    } while (status == LB_STREAM_OK || status == LB_STREAM_BAD_FRAME || status == LB_STREAM_NEED_INPUT);

    // A call that failed before its first event has no run to sum up.
    const bool has_run = screen->events > 0;
    if (has_run) show_outcome(screen);
    const bool has_shown_error = has_run && lb_transcript_view(screen->transcript)->error;
    if (status != LB_STREAM_END && !has_shown_error) show_error(screen, "chat", lb_event_stream_error(stream));
    lb_event_stream_free(stream);
    clearerr(stdin); // Ctrl-C at a question ends only the run.
    return answers;
}

const lb_reply_t *wait_for(lb_call_t *call) {
    const lb_reply_t *reply;
    lb_call_wait(call, -1, &reply);
    if (reply->error) fprintf(stderr, "chat: %s\n", lb_stream_error_message(reply->error));
    return reply;
}
