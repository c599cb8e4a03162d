// Reads a request to Gemini, and prints it as a saved history.
// usage: import_chat REQUEST SCHEMA_OF_THE_ANSWER
#include "../c/check.h"

int main(int argc, char **argv) {
    lb_history_t *history;
    CHECK(argc == 3 &&
          lb_history_from_request(LB_DIALECT_GEMINI, argv[1], strlen(argv[1]), &history, NULL) == LB_STREAM_OK);
    CHECK(lb_history_set_output_schema(history, argv[2]) == LB_STREAM_OK);
    if (*argv[2]) CHECK(lb_history_set_tool_choice(history, LB_TOOL_CHOICE_NONE, NULL) == LB_STREAM_OK);
    char *saved = lb_history_to_json(history);
    puts(saved);
    lb_string_free(saved);
    lb_history_free(history);
    return 0;
}
