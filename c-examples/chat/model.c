// A chat with a model: its tools, and the file that keeps it.
#include <errno.h>

#include "chat.h"

static const char QUOTE_SCHEMA[] =
    "{\"type\":\"object\",\"properties\":{\"symbol\":{\"type\":\"string\"}},\"required\":[\"symbol\"]}";

static lb_tool_output_t *get_quote(const lb_tool_call_t *call, void *user_data) {
    (void)user_data;
    (void)call;
    lb_tool_output_t *output = lb_tool_output_new(false);
    lb_tool_output_add_text(output, "$48.20"); // A made-up price.
    return output;
}

// The user is asked before each of the server's tools runs.
static int add_mcp(lb_run_settings_t *settings, const options_t *options) {
#ifdef LB_STREAM_HAS_MCP
    lb_mcp_t *server;
    lb_stream_error_t *error;
    if (lb_mcp_start_with_environment(options->mcp_command, options->variables, &server, &error) != LB_STREAM_OK)
        return give_up(error);
    lb_run_settings_add_mcp(settings, server, true);
    lb_mcp_free(server);
    return 0;
#else
    (void)settings, (void)options;
    fputs("chat: this library was built without MCP\n", stderr);
    return 1;
#endif
}

static void draw(screen_t *screen, const lb_history_view_t *chat) {
    for (size_t i = 0; i < chat->num_messages; i++) {
        const lb_history_message_t *message = chat->messages[i];
        for (size_t j = 0; j < message->num_parts; j++) {
            const lb_message_part_t *part = message->parts[j];
            if (part->kind == LB_MESSAGE_PART_CALL) show_call(screen, part->call->name, part->call->input_json);
            if (part->kind != LB_MESSAGE_PART_TEXT) continue;
            open_block(screen, BLOCK_NOTE);
            put(screen, BOLD, message->role == LB_HISTORY_ROLE_USER ? "> " : "");
            put(screen, NULL, part->text);
        }
    }
}

// A file that does not exist yet gives an empty chat.
static int load(lb_history_t *history, const char *path) {
    FILE *file = fopen(path, "rb");
    if (!file && errno == ENOENT) return 0;
    if (file) fclose(file);
    lb_history_t *saved;
    lb_stream_error_t *error;
    if (lb_history_open(path, &saved, &error) != LB_STREAM_OK) return give_up(error);
    lb_history_assign(history, saved);
    lb_history_free(saved);
    return 0;
}

static int converse(lb_chat_agent_t *agent, const options_t *options) {
    lb_history_t *history = lb_chat_agent_history(agent);
    if (options->saved_chat && load(history, options->saved_chat) != 0) return 1;
    lb_history_set_model(history, options->model);

    screen_t screen = screen_open();
    draw(&screen, lb_history_view(history));
    catch_ctrl_c();
    for (const char *line; end_lines(&screen, 2), (line = ask(&screen, "> "));) {
        if (*line == '\0') continue;
        follow(&screen, lb_chat_agent_ask(agent, line));
        lb_stream_error_t *error;
        if (options->saved_chat && lb_history_save(history, options->saved_chat, &error) != LB_STREAM_OK)
            give_up(error);
    }
    putchar('\n');
    screen_close(&screen);
    return 0;
}

int chat_with_model(const options_t *options) {
    lb_provider_t *provider;
    lb_stream_error_t *error;
    if (lb_provider_new(options->provider, &provider, &error) != LB_STREAM_OK) return give_up(error);
    int status = lb_provider_set_url(provider, options->url) == LB_STREAM_OK ? 0 : 2;
    lb_run_settings_t *settings = lb_run_settings_new();
    lb_run_settings_add_tool(settings, "get_quote", "The price of a share", QUOTE_SCHEMA, get_quote, NULL, NULL);
    if (status == 0 && options->mcp_command) status = add_mcp(settings, options);
    lb_chat_agent_t *agent = lb_chat_agent_new(provider, options->model);
    lb_chat_agent_set_settings(agent, settings);
    if (status == 0) status = converse(agent, options);
    lb_chat_agent_free(agent);
    lb_run_settings_free(settings);
    lb_provider_free(provider);
    return status;
}
