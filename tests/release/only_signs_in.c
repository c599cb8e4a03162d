// Makes no decoder and no client, and yet reads a struct that can grow.
#include <lbstream.h>

int main(void) {
    lb_client_oauth_builder_t *builder = lb_client_oauth_builder_new("", 0);
    lb_call_t *call = lb_client_oauth_builder_sign_out(builder, NULL, NULL);
    const lb_reply_t *reply = NULL;
    lb_call_wait(call, -1, &reply);
    return reply->registration != NULL;
}
