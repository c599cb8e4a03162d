// Helpers for the C tests that run under lbstream-replay.
#ifndef CLIENT_CHECK_H
#define CLIENT_CHECK_H

#include "check.h"

// Only a failing test waits this long.
#define PATIENCE_MS 60000

// The reply lives until the next use of this function.
static inline const lb_reply_t *reply_of(lb_call_t *call) {
    static lb_call_t *last;
    const lb_reply_t *reply = NULL;
    lb_call_free(last);
    last = call;
    CHECK(!call || lb_call_wait(call, PATIENCE_MS, &reply) == LB_STREAM_OK);
    return reply;
}

// A client of the replay server, or of another server on loopback if `url` is not NULL.
static inline lb_client_t *client_of(const char *url) {
    lb_client_config_t *config = lb_client_config_from_bearer_token("client", "token");
    CHECK(lb_client_config_set_http_url(config, url ? url : getenv("LONGBRIDGE_HTTP_URL")) == LB_STREAM_OK);
    lb_client_config_set_proxy(config, "");
    lb_client_config_set_timeout(config, LB_CLIENT_TIMEOUT_POLL_INTERVAL, 50);
    lb_client_t *client = lb_client_new(config);
    lb_client_config_free(config);
    return client;
}

static inline bool says(const lb_stream_error_t *error, const char *words) {
    return strstr(lb_stream_error_message(error), words) != NULL;
}

#endif
