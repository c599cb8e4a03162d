// A chat with the Longbridge AI Agent: signing in, following a run, and answering its interrupts.
#include "chat.h"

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
    for (size_t i = 0; i < open->num_options; i++)
        show_option(screen, i, open->options[i].label, open->options[i].description);
    const char *prompt = open->num_options == 0 ? "Answer: "
                         : open->multi_select   ? "Numbers, or your own answer: "
                                                : "A number, or your own answer: ";
    const char *line;
    while ((line = ask(screen, prompt)) && !choose(answers, index, open, line)) {
    }
    return line != NULL;
}

static bool ask_permission(screen_t *screen, lb_answers_t *answers, size_t index, const lb_open_question_t *open) {
    show_call(screen, open->tool_name, open->tool_args_json);
    const char *line = ask(screen, "Allow it? [y/N] ");
    return line && lb_answers_authorize(answers, index, is_yes(line)) == LB_STREAM_OK;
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

// Follows a run through all of its interrupts.
static void converse(screen_t *screen, const lb_client_t *client, const char *agent, lb_event_stream_t *stream) {
    lb_answers_t *answers = follow(screen, stream);
    while (answers && fill_in(screen, answers)) {
        const lb_transcript_view_t *view = lb_transcript_view(screen->transcript);
        stream = lb_client_continue_conversation_events(client, agent, view->chat_uid, view->message_id, answers);
        lb_answers_free(answers);
        answers = follow(screen, stream);
    }
    lb_answers_free(answers);
}

// Starts reading the agent's latest chat on the list's first page. NULL if there is none.
static lb_call_t *read_latest_chat(const lb_client_t *client, const char *agent) {
    lb_call_t *listing = lb_client_chats(client, 0, 0, NULL, NULL, NULL);
    const lb_chats_response_t *page = wait_for(listing)->chats;
    const lb_chat_summary_t *latest = NULL;
    for (size_t i = 0; page && i < page->num_chats; i++) {
        const lb_chat_summary_t *chat = page->chats[i];
        if (strcmp(chat->agent_uid, agent) == 0 && (!latest || chat->updated_at > latest->updated_at)) latest = chat;
    }
    if (page && !latest) fputs("chat: this agent has no recent chat, so a new one begins\n", stderr);
    lb_call_t *reading = latest ? lb_client_chat(client, latest->uid, NULL, NULL) : NULL;
    lb_call_free(listing);
    return reading;
}

static void chat(const lb_client_t *client, const char *agent, bool resumes) {
    screen_t screen = screen_open();
    lb_call_t *reading = resumes ? read_latest_chat(client, agent) : NULL;
    const lb_chat_t *earlier = reading ? wait_for(reading)->chat : NULL;
    const lb_chat_message_t *last =
        earlier && earlier->num_messages ? earlier->messages[earlier->num_messages - 1] : NULL;
    if (last && last->sender == LB_CHAT_SENDER_ASSISTANT) {
        screen.shows_query = true;
        converse(&screen, client, agent, lb_client_attach_events(client, agent, earlier->uid, last->id));
        screen.shows_query = false;
    }
    for (const char *line; end_lines(&screen, 2), (line = ask(&screen, "> "));) {
        if (*line == '\0') continue;
        // The ids are "" before the first run, which opens a new chat. The parent is never a run that failed.
        const lb_transcript_view_t *view = lb_transcript_view(screen.transcript);
        const char *chat_uid = either(view->chat_uid, earlier ? earlier->uid : "");
        const char *parent = either(view->parent_message_id, earlier ? earlier->parent_message_id : "");
        converse(&screen, client, agent, lb_client_conversation_events(client, agent, line, chat_uid, parent));
    }
    putchar('\n');
    lb_call_free(reading);
    screen_close(&screen);
}

static void open_url(const char *url, const lb_call_t *call, void *user_data) {
    (void)call, (void)user_data;
    fprintf(stderr, "To sign in, open %s\n", url);
}

static void show_code(const lb_device_code_t *code, const lb_call_t *call, void *user_data) {
    (void)call, (void)user_data;
    screen_t screen = screen_open();
    put(&screen, NULL, "To sign in, open ");
    put(&screen, NULL, code->verification_uri);
    put(&screen, NULL, " and enter ");
    put(&screen, BOLD, code->user_code);
    end_lines(&screen, 2);
    fflush(stdout);
    screen_close(&screen);
}

static lb_client_config_t *sign_in(const char *client_id, bool on_another_device) {
    lb_client_oauth_builder_t *builder = lb_client_oauth_builder_new(client_id, 0);
    lb_call_t *call = on_another_device ? lb_client_oauth_builder_build_with_device_code(builder, show_code, NULL, NULL)
                                        : lb_client_oauth_builder_build(builder, open_url, NULL, NULL);
    lb_client_config_t *config = lb_client_config_from_oauth(wait_for(call)->oauth);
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

int chat_with_longbridge(const options_t *options) {
    lb_client_config_t *config =
        options->client_id ? sign_in(options->client_id, options->on_another_device) : use_api_key();
    if (!config) return 1;
    lb_client_t *client = lb_client_new(config);
    lb_client_config_free(config);

    catch_ctrl_c();
    chat(client, options->agent_id, options->resumes);
    lb_client_free(client);
    return 0;
}
