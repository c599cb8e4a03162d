// Drives the decoder from libcurl's write callback, for a program that has its own HTTP.
#define _POSIX_C_SOURCE 200809L

#include <curl/curl.h>
#include <stdlib.h>

#include "show.h"

typedef struct {
    lb_decoder_t *decoder;
    screen_t screen;
} download_t;

static lb_stream_status_t drain(download_t *download) {
    lb_conversation_stream_event_t *event;
    lb_stream_status_t status;
    while ((status = lb_decoder_next(download->decoder, &event)) == LB_STREAM_OK || status == LB_STREAM_BAD_FRAME) {
        event ? show_event(&download->screen, event)
              : show_bad_frame(&download->screen, lb_decoder_error(download->decoder));
        lb_conversation_stream_event_free(event);
    }
    fflush(stdout);
    return status;
}

static size_t on_bytes(char *bytes, size_t size, size_t count, void *user_data) {
    download_t *download = user_data;
    if (lb_decoder_feed(download->decoder, bytes, size * count) != LB_STREAM_OK) return 0;
    return drain(download) == LB_STREAM_NEED_INPUT ? size * count : 0;
}

int main(int argc, char **argv) {
    lb_decoder_t *decoder = argc == 3   ? lb_decoder_new(LB_DIALECT_AUTO)
                            : argc == 4 ? decoder_named("curl_stream", argv[1])
                                        : NULL;
    if (!decoder) {
        fputs("usage: curl_stream [DIALECT] URL JSON_BODY\n"
              "Posts the body, and shows the run. STREAM_HEADER may hold a header, such as one with a key.\n",
              stderr);
        return 2;
    }
    download_t download = {decoder, screen_open()};
    curl_global_init(CURL_GLOBAL_DEFAULT);
    struct curl_slist *headers = curl_slist_append(NULL, "Accept: text/event-stream");
    headers = curl_slist_append(headers, "Content-Type: application/json");
    // From the environment, since other users can read a command line.
    if (getenv("STREAM_HEADER")) headers = curl_slist_append(headers, getenv("STREAM_HEADER"));

    CURL *curl = curl_easy_init();
    curl_easy_setopt(curl, CURLOPT_URL, argv[argc - 2]);
    curl_easy_setopt(curl, CURLOPT_POSTFIELDS, argv[argc - 1]);
    curl_easy_setopt(curl, CURLOPT_HTTPHEADER, headers);
    curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, on_bytes);
    curl_easy_setopt(curl, CURLOPT_WRITEDATA, &download);
    const CURLcode transfer = curl_easy_perform(curl);

    // An HTTP error's body goes through the decoder too, which quotes it in a bad frame.
    lb_decoder_finish(decoder);
    const bool whole = drain(&download) == LB_STREAM_END;
    const bool ok = show_outcome(&download.screen) && whole;
    if (transfer != CURLE_OK) fprintf(stderr, "curl_stream: %s\n", curl_easy_strerror(transfer));

    curl_easy_cleanup(curl);
    curl_slist_free_all(headers);
    curl_global_cleanup();
    screen_close(&download.screen);
    lb_decoder_free(decoder);
    return ok ? 0 : 1;
}
