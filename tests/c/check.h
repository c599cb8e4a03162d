// Checks that stay on in release builds, and helpers for the C tests.
#ifndef CHECK_H
#define CHECK_H

#include <lbstream.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static inline void check_at(bool holds, const char *claim, const char *file, int line) {
    if (holds) return;
    fprintf(stderr, "%s:%d: failed: %s\n", file, line, claim);
    abort();
}

#define CHECK(claim) check_at((claim) ? true : false, #claim, __FILE__, __LINE__)
#define CHECK_TEXT(text, expected) CHECK(same_text(text, expected))

static inline bool same_text(const char *text, const char *expected) { return text && strcmp(text, expected) == 0; }

// A finished decoder that holds the whole file.
static inline lb_decoder_t *decoder_of(uint32_t dialect, const char *path) {
    lb_decoder_t *decoder = lb_decoder_new(dialect);
    FILE *file = fopen(path, "rb");
    CHECK(decoder && file);
    char piece[61];
    for (size_t len; (len = fread(piece, 1, sizeof piece, file)) > 0;)
        CHECK(lb_decoder_feed(decoder, piece, len) == LB_STREAM_OK);
    fclose(file);
    CHECK(lb_decoder_finish(decoder) == LB_STREAM_OK);
    return decoder;
}

static inline void feed_text(lb_decoder_t *decoder, const char *text) {
    CHECK(lb_decoder_feed(decoder, text, strlen(text)) == LB_STREAM_OK);
}

#endif
