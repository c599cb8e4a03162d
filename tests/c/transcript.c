// The transcript's view from C, before and after saving.
#include "check.h"

static void check_longbridge(const lb_transcript_view_t *view) {
    CHECK(view->status == LB_TRANSCRIPT_STATUS_SUCCEEDED && !view->error && view->bad_frames == 0);
    CHECK(view->answer_len == 248 && strlen(view->answer) == 248 && strlen(view->reasoning) == view->reasoning_len);
    CHECK_TEXT(view->title, "Example Robotics this week");
    CHECK(view->num_steps == 4 && view->steps[0]->elapsed_time == 0.04 && view->steps[3]->kind == LB_STEP_AGENT);
    CHECK(view->steps[2]->num_children == 1 && view->steps[2]->children[0]->status == LB_STEP_STATUS_SUCCEEDED);
    CHECK_TEXT(view->steps[2]->children[0]->arguments, "{\"industry\":\"robotics\"}");
    CHECK(view->num_sources == 2 && view->num_further_questions == 2 && view->num_open_questions == 0);
    CHECK_TEXT(view->sources[1]->url, "https://example.com/news/702");
    CHECK_TEXT(view->further_questions[1], "Who are its peers?");
}

int main(void) {
    lb_transcript_t *transcript = lb_transcript_new(), *loaded;
    lb_decoder_t *decoder = decoder_of(LB_DIALECT_LONGBRIDGE, "samples/longbridge.sse");
    for (lb_conversation_stream_event_t *event; lb_decoder_next(decoder, &event) == LB_STREAM_OK;
         lb_conversation_stream_event_free(event)) {
        CHECK(lb_transcript_push(transcript, event) == LB_STREAM_OK);
    }
    lb_decoder_free(decoder);
    check_longbridge(lb_transcript_view(transcript));

    char *saved = lb_transcript_to_json(transcript);
    CHECK(lb_transcript_from_json(saved, strlen(saved), &loaded, NULL) == LB_STREAM_OK);
    lb_string_free(saved);
    check_longbridge(lb_transcript_view(loaded));
    CHECK(lb_transcript_view(transcript)->reasoning_len > 0 && lb_transcript_view(loaded)->reasoning_len == 0);
    lb_transcript_free(loaded);

    // The next run, of the other model, starts the same transcript anew.
    decoder = decoder_of(LB_DIALECT_ANTHROPIC, "samples/anthropic.sse");
    for (lb_agent_event_t *event; lb_decoder_next_agent_event(decoder, &event) == LB_STREAM_OK;
         lb_agent_event_free(event)) {
        CHECK(lb_transcript_push_agent_event(transcript, event) == LB_STREAM_OK);
    }
    lb_decoder_free(decoder);
    const lb_transcript_view_t *view = lb_transcript_view(transcript);
    CHECK(view->status == LB_TRANSCRIPT_STATUS_SUCCEEDED && view->usage->output_tokens == 42 && view->num_sources == 0);
    CHECK(view->num_steps == 1 && view->steps[0]->status == LB_STEP_STATUS_UNFINISHED &&
          view->num_reasoning_blocks == 1);
    CHECK_TEXT(view->reasoning_blocks[0].signature, "c3ludGhldGlj");
    lb_transcript_free(transcript);
    return 0;
}
