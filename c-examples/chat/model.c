// A chat with a model: its tools, and the file that keeps it.
#include <errno.h>

#include "chat.h"

static const char QUOTE_SCHEMA[] =
    "{\"type\":\"object\",\"properties\":{\"symbol\":{\"type\":\"string\"}},\"required\":[\"symbol\"]}";

static lb_tool_output_t *get_quote(const lb_tool_call_t *call, void *user_data) {
    (void)user_data;
    lb_json_t *arguments = lb_json_new(call->input_json);
    const char *symbol;
    const bool has_symbol = lb_json_text(arguments, "/symbol", &symbol) == LB_LOOKUP_FOUND;
    lb_tool_output_t *output = lb_tool_output_new(!has_symbol);
    lb_tool_output_add_text(output, has_symbol ? "$48.20" : "The symbol is missing."); // A made-up price.
    lb_json_free(arguments);
    return output;
}

// The user is asked before each of the server's tools runs.
static int add_mcp(lb_run_settings_t *settings, const char *const *command) {
#ifdef LB_STREAM_HAS_MCP
    lb_mcp_t *server;
    lb_stream_error_t *error;
    if (lb_mcp_start(command, &server, &error) != LB_STREAM_OK) return give_up(error);
    lb_run_settings_add_mcp(settings, server, true);
    lb_mcp_free(server);
    return 0;
#else
    (void)settings, (void)command;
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

// A file that does not exist yet, or is empty, gives an empty chat. One that cannot be read gives NULL.
static lb_history_t *load(const char *path) {
    FILE *file = path ? fopen(path, "rb") : NULL;
    if (!path || (!file && errno == ENOENT)) return lb_history_new();
    char *saved = NULL;
    size_t len = 0;
    for (size_t room = 4096; file && !feof(file) && !ferror(file); room *= 2) {
        if (!(saved = realloc(saved, len + room))) abort();
        len += fread(saved + len, 1, room, file);
    }
    lb_history_t *history = NULL;
    lb_stream_error_t *error;
    if (!file || ferror(file)) {
        perror(path);
    } else if (len == 0) {
        history = lb_history_new();
    } else if (lb_history_from_json(saved, len, &history, &error) != LB_STREAM_OK) {
        give_up(error);
    }
    if (file) fclose(file);
    free(saved);
    return history;
}

// Writes beside the file and then renames, so that a failure leaves the old chat whole.
static void save(const lb_history_t *history, const char *path) {
    char *json = lb_history_to_json(history), *beside = malloc(strlen(path) + sizeof ".new");
    if (!beside) abort();
    FILE *file = fopen(strcat(strcpy(beside, path), ".new"), "wb");
    bool is_written = file && fputs(json, file) >= 0;
    if (file && fclose(file) != 0) is_written = false;
#ifdef _WIN32
    if (is_written) remove(path); // Its rename replaces no file.
#endif
    if (!is_written || rename(beside, path) != 0) perror(path);
    free(beside);
    lb_string_free(json);
}

static int converse(const lb_provider_t *provider, const lb_run_settings_t *settings, const options_t *options) {
    lb_history_t *history = load(options->saved_chat);
    if (!history) return 1;
    lb_history_set_model(history, options->model);
    screen_t screen = screen_open();
    draw(&screen, lb_history_view(history));
    catch_ctrl_c();
    for (const char *line; end_lines(&screen, 2), (line = ask(&screen, "> "));) {
        if (lb_history_add_user_text(history, line) != LB_STREAM_OK) {
            if (*line) show_error(&screen, "chat", lb_history_error(history));
            continue;
        }
        lb_event_stream_t *stream = lb_provider_run(provider, history, settings);
        follow_agent(&screen, stream);
        lb_history_t *longer = lb_event_stream_history(stream);
        lb_event_stream_free(stream);
        if (!longer) break;
        lb_history_free(history);
        history = longer;
        if (options->saved_chat) save(history, options->saved_chat);
    }
    putchar('\n');
    screen_close(&screen);
    lb_history_free(history);
    return 0;
}

int chat_with_model(const options_t *options) {
    lb_provider_t *provider;
    lb_stream_error_t *error;
    if (lb_provider_new(options->provider, &provider, &error) != LB_STREAM_OK) return give_up(error);
    int status = lb_provider_set_url(provider, options->url) == LB_STREAM_OK ? 0 : 2;
    lb_run_settings_t *settings = lb_run_settings_new();
    lb_run_settings_add_tool(settings, "get_quote", "The price of a share", QUOTE_SCHEMA, get_quote, NULL, NULL);
    if (status == 0 && options->mcp_command) status = add_mcp(settings, options->mcp_command);
    if (status == 0) status = converse(provider, settings, options);
    lb_run_settings_free(settings);
    lb_provider_free(provider);
    return status;
}
