// A chat with a coding agent: signing in, and choosing its mode and its model.
#include "chat.h"

typedef lb_call_t *(*chooser_t)(const lb_acp_t *, const char *id, lb_done_callback_t, void *);

static void choose(screen_t *screen, const lb_acp_t *agent, const lb_acp_choice_t *const *choices, size_t count,
                   const char *present, chooser_t set) {
    for (size_t i = 0; i < count; i++)
        show_option(screen, i, choices[i]->name,
                    strcmp(choices[i]->id, present) == 0 ? "(now)" : choices[i]->description);
    if (count == 0) show_heading(screen, "The agent offers no choice.");
    const char *line = count ? ask(screen, "A number: ") : NULL;
    const size_t number = line ? strtoul(line, NULL, 10) : 0;
    if (number < 1 || number > count) return;

    lb_call_t *call = set(agent, choices[number - 1]->id, NULL, NULL);
    wants_to_cancel = 0;
    while (lb_call_wait(call, 50, NULL) == LB_STREAM_TIMED_OUT) {
        if (wants_to_cancel) lb_call_cancel(call);
    }
    if (!wait_for(call)->error) show_heading(screen, choices[number - 1]->name);
    lb_call_free(call);
}

// False for any other line, which may be one of the agent's own commands.
static bool run_command(screen_t *screen, const lb_acp_t *agent, const char *line) {
    const bool is_login = strcmp(line, "/login") == 0, is_mode = strcmp(line, "/mode") == 0,
               is_model = strcmp(line, "/model") == 0;
    if (!is_login && !is_mode && !is_model) return false;

    lb_call_t *call = is_login ? lb_acp_connect(agent, NULL, NULL) : lb_acp_open_session(agent, NULL, NULL);
    const lb_acp_state_t *state = wait_for(call)->acp_state;
    if (state && is_login) choose(screen, agent, state->sign_ins, state->num_sign_ins, "", lb_acp_authenticate);
    if (state && is_mode) choose(screen, agent, state->modes, state->num_modes, state->mode, lb_acp_set_mode);
    if (state && is_model) choose(screen, agent, state->models, state->num_models, state->model, lb_acp_set_model);
    lb_call_free(call);
    return true;
}

int chat_with_coding_agent(const options_t *options) {
    lb_acp_t *agent;
    lb_stream_error_t *error;
    if (lb_acp_start_with_environment(options->acp_command, NULL, options->variables, &agent, &error) != LB_STREAM_OK)
        return give_up(error);

    screen_t screen = screen_open();
    catch_ctrl_c();
    for (const char *line; end_lines(&screen, 2), (line = ask(&screen, "> "));) {
        if (*line && !run_command(&screen, agent, line)) follow(&screen, lb_acp_prompt(agent, line));
    }
    putchar('\n');
    screen_close(&screen);
    lb_acp_free(agent);
    return 0;
}
