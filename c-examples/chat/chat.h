// What the parts of the terminal chat share.
#ifndef CHAT_H
#define CHAT_H

#include <signal.h>
#include <stdlib.h>

#include "../show.h"

typedef struct {
    const char *provider, *model, *url, *saved_chat;
    const char *const *acp_command, *const *mcp_command;
    const char *variables[17]; // Those that the agent or the server gets, and then NULL.
    const char *agent_id, *client_id;
    bool resumes, on_another_device;
} options_t;

// Each holds the whole chat, and gives the program's exit status.
int chat_with_model(const options_t *options);
int chat_with_coding_agent(const options_t *options);
int chat_with_longbridge(const options_t *options);

extern volatile sig_atomic_t wants_to_cancel;
void catch_ctrl_c(void);

// The user's next line, valid until the one after it; NULL at the end of input, or on Ctrl-C.
char *ask(screen_t *screen, const char *prompt);
bool is_yes(const char *line);

void show_option(screen_t *screen, size_t index, const char *label, const char *description);
void show_call(screen_t *screen, const char *name, const char *arguments);
void show_activity(screen_t *screen, lb_call_activity_t activity);

// Shows the error, frees it, and gives the exit status.
int give_up(lb_stream_error_t *error);

// Shows a run to its end, puts its questions to the user, and frees the stream. Gives blank answers if Longbridge's
// agent has ended the run with an interrupt.
lb_answers_t *follow(screen_t *screen, lb_event_stream_t *stream);

// The reply, which lives until the call is freed. A failure is shown.
const lb_reply_t *wait_for(lb_call_t *call);

#endif
