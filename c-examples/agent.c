// An agent with two tools, on libcurl and lbstream alone. It speaks to any of seven kinds of API.
#include <curl/curl.h>
#include <curl/mprintf.h>
#include <lbstream.h>
#include <stdlib.h>
#include <string.h>

static const char USAGE[] = "agent URL DIALECT MODEL [QUESTION]\nThe environment may hold AGENT_KEY, AGENT_SETTINGS "
                            "(JSON for each request) and AGENT_HISTORY (a file that keeps the chat).";
static const char QUOTE_SCHEMA[] = "{\"type\":\"object\",\"properties\":{\"symbol\":{\"type\":\"string\"}}}";
static const char MULTIPLY_SCHEMA[] =
    "{\"type\":\"object\",\"properties\":{\"a\":{\"type\":\"number\"},\"b\":{\"type\":\"number\"}}}";
static lb_history_t *history;

static void require(bool holds, const char *what, const char *cause) {
    if (holds) return;
    fprintf(stderr, "%s: %s\n", what, cause);
    exit(1);
}

// Leaves out control characters, with which a model could drive the terminal.
static void show(FILE *out, const char *text) {
    for (const unsigned char *byte = (const unsigned char *)text; *byte; byte++) {
        const bool is_c1_control = byte[0] == 0xC2 && byte[1] >= 0x80 && byte[1] < 0xA0;
        if (!is_c1_control && (*byte >= ' ' || *byte == '\n' || *byte == '\t') && *byte != 0x7F) fputc(*byte, out);
        if (is_c1_control) byte++;
    }
    fflush(out);
}

static void run_tool(size_t index, const lb_tool_call_t *call) {
    lb_json_t *arguments = lb_json_new(call->input_json);
    const char *symbol;
    double a, b;
    char *result = NULL;
    if (strcmp(call->name, "get_quote") == 0 && lb_json_text(arguments, "/symbol", &symbol) == LB_LOOKUP_FOUND) {
        result = curl_maprintf("%s costs $48.20", symbol); // A made-up price.
    } else if (strcmp(call->name, "multiply") == 0 && lb_json_number(arguments, "/a", &a) == LB_LOOKUP_FOUND &&
               lb_json_number(arguments, "/b", &b) == LB_LOOKUP_FOUND) {
        result = curl_maprintf("%.15g", a * b);
    }
    const char *content = result ? result : "no such tool, or wrong arguments";
    const char *line[] = {"[", call->name, " ", call->input_json, ": ", content, "]\n", NULL};
    for (const char **piece = line; *piece; piece++) show(stdout, *piece);
    lb_history_add_tool_result(history, index, content, result == NULL);
    curl_free(result);
    lb_json_free(arguments);
}

static void drain(lb_decoder_t *decoder) {
    lb_agent_event_t *event;
    lb_stream_status_t status;
    while ((status = lb_decoder_next_agent_event(decoder, &event)) == LB_STREAM_OK || status == LB_STREAM_BAD_FRAME) {
        event ? lb_history_push_agent_event(history, event) : lb_history_push_bad_frame(history);
        if (event && event->text_delta) show(stdout, event->text_delta->delta);
        if (event && event->turn_end) show(stdout, "\n");
        if (!event || event->error) {
            show(stderr, event ? event->error->message : lb_stream_error_message(lb_decoder_error(decoder)));
            show(stderr, "\n");
        }
        lb_agent_event_free(event);
    }
}

static size_t on_bytes(char *bytes, size_t size, size_t count, void *decoder) {
    if (lb_decoder_feed(decoder, bytes, size * count) != LB_STREAM_OK) return 0;
    drain(decoder);
    return size * count;
}

// Sends the history, and reads the reply into it.
static void ask(CURL *curl, const char *url, uint32_t dialect) {
    char *body;
    lb_stream_error_t *error;
    lb_history_request(history, dialect, getenv("AGENT_SETTINGS"), &body, &error);
    require(body, "no request", lb_stream_error_message(error));
    const char *key_format = dialect == LB_DIALECT_ANTHROPIC ? "x-api-key: %s"
                             : dialect == LB_DIALECT_GEMINI  ? "x-goog-api-key: %s"
                                                             : "Authorization: Bearer %s";
    char *key = getenv("AGENT_KEY") ? curl_maprintf(key_format, getenv("AGENT_KEY")) : NULL;
    struct curl_slist *headers = curl_slist_append(NULL, "Content-Type: application/json");
    if (key) headers = curl_slist_append(headers, key);
    if (dialect == LB_DIALECT_ANTHROPIC) headers = curl_slist_append(headers, "anthropic-version: 2023-06-01");

    lb_decoder_t *decoder = lb_decoder_new(dialect);
    curl_easy_setopt(curl, CURLOPT_URL, url);
    curl_easy_setopt(curl, CURLOPT_POSTFIELDS, body);
    curl_easy_setopt(curl, CURLOPT_HTTPHEADER, headers);
    curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, on_bytes);
    curl_easy_setopt(curl, CURLOPT_WRITEDATA, decoder);
    const CURLcode transfer = curl_easy_perform(curl);
    require(transfer == CURLE_OK, "failed", curl_easy_strerror(transfer));
    lb_decoder_finish(decoder);
    drain(decoder);
    lb_history_finish(history);

    curl_slist_free_all(headers);
    curl_free(key);
    lb_decoder_free(decoder);
    lb_string_free(body);
}

static void load(const char *path) {
    FILE *file = fopen(path, "a+b"); // Makes the file if there is none.
    require(file && fseek(file, 0, SEEK_END) == 0, path, "cannot be opened");
    const size_t len = (size_t)ftell(file);
    char *saved = malloc(len + 1);
    rewind(file);
    require(saved && fread(saved, 1, len, file) == len && fclose(file) == 0, path, "cannot be read");
    lb_stream_error_t *error = NULL;
    if (len > 0) lb_history_from_json(saved, len, &history, &error);
    require(!error, path, lb_stream_error_message(error));
    free(saved);
}

int main(int argc, char **argv) {
    uint32_t dialect = 0;
    require((argc == 4 || argc == 5) && lb_dialect_from_name(argv[2], &dialect), "usage", USAGE);
    const char *path = getenv("AGENT_HISTORY");
    if (path) load(path);
    if (!history) history = lb_history_new();
    lb_history_set_model(history, argv[3]);
    lb_history_add_tool(history, "get_quote", "The price of a share", QUOTE_SCHEMA);
    lb_history_add_tool(history, "multiply", "The product of two numbers", MULTIPLY_SCHEMA);
    const char *question = argc == 5 ? argv[4] : "What do 12 shares of EXRB cost?";
    require(lb_history_add_user_text(history, question) == LB_STREAM_OK, "the question", "is blank");

    CURL *curl = curl_easy_init(); // One handle keeps its connection from turn to turn.
    for (int turns = 0;; turns++) {
        require(turns < 10, "stopped", "the model keeps calling tools");
        ask(curl, argv[1], dialect);
        require(lb_history_outcome(history) != LB_HISTORY_OUTCOME_STOPPED, "stopped", "the reply ended early");
        require(lb_history_outcome(history) == LB_HISTORY_OUTCOME_WHOLE, "failed", "no whole reply came");
        size_t index = 0;
        require(!lb_history_next_question(history, &index), "stopped", "the run waits for a person's answer");
        const lb_tool_call_t *call = lb_history_next_call(history, &index);
        if (!call) break;
        for (; call; call = lb_history_next_call(history, &index)) run_tool(index, call);
    }
    curl_easy_cleanup(curl);
    char *saved = lb_history_to_json(history);
    FILE *file = path ? fopen(path, "wb") : NULL;
    require(!path || (file && fputs(saved, file) >= 0 && fclose(file) == 0), path, "cannot be written");
    lb_string_free(saved);
    lb_history_free(history);
    return 0;
}
