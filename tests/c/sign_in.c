// Registers, signs in with a device code, and signs out, against the replay server. The argument is the token folder.
#include "client_check.h"

static void show_code(const lb_device_code_t *code, const lb_call_t *call, void *user_data) {
    CHECK(call && strstr(code->verification_uri_complete, code->user_code) && code->expires_in == 300);
    ++*(int *)user_data;
}

static lb_client_oauth_builder_t *builder_for(const char *client_id, const char *folder) {
    lb_client_oauth_builder_t *builder = lb_client_oauth_builder_new(client_id, 0);
    CHECK(lb_client_oauth_builder_set_http_url(builder, getenv("LONGBRIDGE_HTTP_URL")) == LB_STREAM_OK);
    CHECK(lb_client_oauth_builder_set_token_folder(builder, folder) == LB_STREAM_OK);
    CHECK(lb_client_oauth_builder_set_proxy(builder, "") == LB_STREAM_OK);
    return builder;
}

static bool exists(const char *path) {
    FILE *file = fopen(path, "rb");
    return file && fclose(file) == 0;
}

int main(int argc, char **argv) {
    CHECK(argc == 2);
    lb_client_oauth_builder_t *builder = builder_for("", argv[1]);
    const char *client_id =
        reply_of(lb_client_oauth_builder_register(builder, "Test", NULL, NULL))->registration->client_id;
    char token_file[4096];
    snprintf(token_file, sizeof token_file, "%s/%s", argv[1], client_id);
    remove(token_file);
    lb_client_oauth_builder_free(builder);
    builder = builder_for(client_id, argv[1]);

    // The second sign-in takes the stored token, as another program would.
    int shown = 0;
    lb_client_t *clients[2];
    const lb_reply_t *reply = NULL;
    for (int i = 0; i < 2; i++) {
        reply = reply_of(lb_client_oauth_builder_build_with_device_code(builder, show_code, NULL, &shown));
        lb_client_config_t *config = lb_client_config_from_oauth(reply->oauth);
        clients[i] = lb_client_new(config);
        lb_client_config_free(config);
    }
    lb_client_oauth_t *oauth = lb_client_oauth_clone(reply->oauth);
    CHECK(shown == 1 && exists(token_file) && reply_of(lb_client_workspaces(clients[0], NULL, NULL))->workspaces);

    CHECK(!reply_of(lb_client_oauth_sign_out(oauth, NULL, NULL))->error);
    for (int i = 0; i < 2; i++) {
        const lb_stream_error_t *error = reply_of(lb_client_workspaces(clients[i], NULL, NULL))->error;
        CHECK(lb_stream_error_kind(error) == LB_STREAM_ERROR_SIGN_IN && says(error, "signed out"));
        CHECK(lb_stream_error_code(error) == (i == 0 ? 401004 : 0));
        lb_client_free(clients[i]);
    }
    CHECK(!exists(token_file) && !reply_of(lb_client_oauth_builder_sign_out(builder, NULL, NULL))->error);
    lb_client_oauth_free(oauth);
    lb_client_oauth_builder_free(builder);
    reply_of(NULL);
    return 0;
}
