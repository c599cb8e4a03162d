// A terminal chat with a model, a coding agent or Longbridge. Ctrl-C stops a reply; Ctrl-D leaves.
#include "chat.h"

static const char usage[] =
    "usage: chat --provider NAME --model MODEL --url URL [--save FILE] [--env NAME] [--mcp COMMAND...]\n"
    "       chat [--env NAME] --acp COMMAND...\n"
    "       chat [--resume] [--device] AGENT_ID [OAUTH_CLIENT_ID]\n"
    "The first talks to a model, with the key of the provider's usual variable. --save keeps the chat in a file.\n"
    "The second starts a coding agent in this folder. Type /login, /mode or /model to choose.\n"
    "Each --env passes one of your variables on to the server or the agent.\n"
    "The third talks to Longbridge, which LONGBRIDGE_HTTP_URL must name. Without a client id, the API key comes from\n"
    "LONGBRIDGE_APP_KEY, LONGBRIDGE_APP_SECRET and LONGBRIDGE_ACCESS_TOKEN.\n"
    "--resume returns to the agent's latest chat. --device signs in without a browser here.\n";

static bool is(const char *word, const char *flag) { return strcmp(word, flag) == 0; }

static const char **value_of_flag(const char *word, options_t *options) {
    if (is(word, "--provider")) return &options->provider;
    if (is(word, "--model")) return &options->model;
    if (is(word, "--url")) return &options->url;
    if (is(word, "--save")) return &options->saved_chat;
    for (size_t i = 0; is(word, "--env") && i + 1 < sizeof options->variables / sizeof *options->variables; i++) {
        if (!options->variables[i]) return &options->variables[i];
    }
    return NULL;
}

static bool read_options(const char *const *words, options_t *options) {
    for (; *words; words++) {
        const char **value = value_of_flag(*words, options);
        if (value && words[1]) {
            *value = *++words;
        } else if (is(*words, "--acp") || is(*words, "--mcp")) {
            *(is(*words, "--acp") ? &options->acp_command : &options->mcp_command) = words + 1;
            return words[1] != NULL;
        } else if (is(*words, "--resume")) {
            options->resumes = true;
        } else if (is(*words, "--device")) {
            options->on_another_device = true;
        } else if (**words != '-' && !options->client_id) {
            *(options->agent_id ? &options->client_id : &options->agent_id) = *words;
        } else {
            return false;
        }
    }
    return true;
}

static bool is_url(const char *text) { return text && strstr(text, "://"); }

// Runs are billed, so this example never falls back on a live service's address.
static int hold_chat(const options_t *options) {
    const int kinds = (options->provider != NULL) + (options->acp_command != NULL) + (options->agent_id != NULL);
    const bool is_for_model = options->model || options->saved_chat || options->mcp_command;
    if (kinds == 1 && options->provider && options->model && is_url(options->url)) return chat_with_model(options);
    if (kinds == 1 && options->acp_command && !is_for_model) return chat_with_coding_agent(options);
    if (kinds == 1 && options->agent_id && !is_for_model && is_url(getenv("LONGBRIDGE_HTTP_URL")) &&
        (options->client_id || !options->on_another_device)) {
        return chat_with_longbridge(options);
    }
    fputs(usage, stderr);
    return 2;
}

int main(int argc, char **argv) {
    options_t options = {.url = getenv("LBSTREAM_PROVIDER_URL")}; // lbstream-replay sets it.
    if (argc < 2 || !read_options((const char *const *)argv + 1, &options)) {
        fputs(usage, stderr);
        return 2;
    }
    const int status = hold_chat(&options);
    lb_client_shutdown(5000);
    return status;
}
