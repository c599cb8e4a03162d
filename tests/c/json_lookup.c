// Look-ups by JSON Pointer through the C API.
#include "check.h"

#define FOUND(call) CHECK((call) == LB_LOOKUP_FOUND)

static const char *text;
static int64_t integer;
static double number;
static bool flag;
static size_t len;
static lb_json_type_t type;

static void whole(void) {
    lb_json_t *json = lb_json_new("{\"path\":\"a\\u00e9\",\"id\":9007199254740993,\"x\":[0.50,true,1e30]}");
    FOUND(lb_json_integer(json, "/id", &integer));
    FOUND(lb_json_number(json, "/x/0", &number));
    FOUND(lb_json_boolean(json, "/x/1", &flag));
    FOUND(lb_json_length(json, "/x", &len));
    FOUND(lb_json_type(json, "", &type));
    CHECK(integer == 9007199254740993 && number == 0.5 && flag && len == 3 && type == LB_JSON_TYPE_OBJECT);
    CHECK(lb_json_digits(json, "/x/0", &text) == LB_LOOKUP_FOUND && same_text(text, "0.50"));
    CHECK(lb_json_key(json, "", 1, &text) == LB_LOOKUP_FOUND && same_text(text, "id"));
    CHECK(lb_json_text(json, "/path", &text) == LB_LOOKUP_FOUND && same_text(text, "a\xC3\xA9"));

    integer = 5;
    CHECK(lb_json_integer(json, "/none", &integer) == LB_LOOKUP_ABSENT);
    CHECK(lb_json_integer(json, "/path", &integer) == LB_LOOKUP_OTHER_TYPE);
    CHECK(lb_json_integer(json, "/x/2", &integer) == LB_LOOKUP_OUT_OF_RANGE);
    CHECK(lb_json_integer(json, "id", &integer) == LB_LOOKUP_INVALID);
    CHECK(lb_json_integer(json, NULL, &integer) == LB_LOOKUP_INVALID);
    CHECK(lb_json_integer(NULL, "/id", &integer) == LB_LOOKUP_INVALID);
    CHECK(integer == 5);
    FOUND(lb_json_text(json, "/path", NULL));
    lb_json_free(json);
    CHECK(!lb_json_new("{\"cut\":") && !lb_json_new(NULL));
}

static void partial(void) {
    lb_partial_json_t *json = lb_partial_json_new();
    CHECK(lb_partial_json_push(json, "{\"n\":-2,\"ok\":false,\"text\":\"ab\\u00") == LB_STREAM_OK);
    CHECK(lb_partial_json_text(json, "/text", &text, &len) == LB_LOOKUP_GROWING && same_text(text, "ab") && len == 2);
    FOUND(lb_partial_json_integer(json, "/n", &integer));
    FOUND(lb_partial_json_number(json, "/n", &number));
    FOUND(lb_partial_json_boolean(json, "/ok", &flag));
    FOUND(lb_partial_json_type(json, "/text", &type));
    CHECK(integer == -2 && number == -2 && !flag && type == LB_JSON_TYPE_STRING);
    CHECK(lb_partial_json_digits(json, "/n", &text) == LB_LOOKUP_FOUND && same_text(text, "-2"));
    CHECK(lb_partial_json_key(json, "", 2, &text) == LB_LOOKUP_FOUND && same_text(text, "text"));

    CHECK(lb_partial_json_push(json, "41\"}") == LB_STREAM_OK);
    CHECK(lb_partial_json_text(json, "/text", &text, NULL) == LB_LOOKUP_FOUND && same_text(text, "abA"));
    CHECK(lb_partial_json_length(json, "", &len) == LB_LOOKUP_GROWING && len == 3);
    CHECK(lb_partial_json_push(json, NULL) == LB_STREAM_INVALID_ARGUMENT);
    CHECK(lb_partial_json_push(NULL, "") == LB_STREAM_INVALID_ARGUMENT);
    CHECK(lb_partial_json_text(NULL, "", &text, &len) == LB_LOOKUP_INVALID);
    lb_partial_json_free(json);
}

int main(void) {
    whole();
    partial();
    return 0;
}
