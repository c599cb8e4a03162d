// The decoder and the transcript from C++. It is built with -fno-exceptions.
#include "check.hpp"

#include <transcript.hpp>

static_assert(!std::is_copy_constructible_v<Decoder> && std::is_nothrow_move_constructible_v<Decoder>);
static_assert(!std::is_copy_constructible_v<Transcript> && std::is_nothrow_move_assignable_v<Transcript>);

template <class Range>
static std::string outline(Range items) {
    std::string words;
    for (const auto &item : items) words += item ? std::string(kind_name(item->kind)) + ' ' : "! ";
    return words;
}

static void the_loop_goes_on_past_a_bad_frame() {
    Decoder decoder;
    CHECK(outline(decoder.feed("data:{\"event\":\"ping\"}\n\ndata:{\n\ndata:{\"event\":\"x\"}\n\ndata:{\"ev")) ==
          "ping ! other ");
    CHECK(decoder.state() == StreamState::NeedInput);

    Decoder moved = std::move(decoder);
    CHECK(outline(moved.feed("ent\":\"workflow_finished\"}")).empty());
    CHECK(outline(moved.finish()) == "workflow_finished " && moved.state() == StreamState::End);
    CHECK(outline(moved.feed("late")) == "! ");
    CHECK(outline(decoder.feed("to a moved-from decoder")) == "! " && decoder.state() == StreamState::Truncated);
}

static void a_loop_that_stops_early_loses_nothing() {
    AgentDecoder decoder(Dialect::Talos);
    CHECK(decoder.set_frame_limit(30) && decoder.set_gather_limit(100) && !decoder.set_frame_limit(0));
    for (const auto &item :
         decoder.feed("{\"type\":\"turn_start\"}\n{\"type\":\"text_delta\",\"delta\":\"too long\"}\n")) {
        if (item->turn_start) break;
    }
    const auto bad = decoder.next().value();
    CHECK(!bad && bad.error().kind == StreamErrorKind::Limit && bad.error().frame_number == 2 &&
          bad->other->name == "bad_frame");
    CHECK(outline(decoder.finish()).empty() && decoder.state() == StreamState::Truncated);
}

static void a_whole_body_takes_one_loop() {
    Decoder decoder;
    CHECK(outline(decoder.finish("{\"event\":\"ping\"}\n{\"event\":\"workflow_finished\"}")) ==
          "ping workflow_finished ");
    CHECK(decoder.state() == StreamState::End && outline(decoder.finish("late")) == "! ");
}

static void items_are_values() {
    const std::string json = R"({"event":"ping","workflow_run_id":"5"})";
    std::vector<Item<ConversationStreamEvent>> kept(2, Item<ConversationStreamEvent>::from_json(json));
    CHECK(kept[1].raw_json() == json && kept[1].to_json() == json && kept[1].run_id() == "5" && !kept[1].ends_run());
    CHECK(Item<AgentEvent>::from_json(json).error().kind == StreamErrorKind::WrongFormat);
}

static void a_transcript_shows_the_run() {
    Decoder decoder;
    Transcript transcript;
    for (const auto &item : decoder.feed(contents_of("samples/longbridge.sse") + "data:{\n\n")) transcript.push(item);
    CHECK(transcript.status() == TranscriptStatus::Succeeded && transcript.answer().size() == 248);
    CHECK(transcript.reasoning().substr(0, 6) == "I need");

    const TranscriptView view = Transcript::from_json(transcript.to_json()).value().view();
    CHECK(view.answer == transcript.answer() && view.bad_frames == 1 && view.sources.at(0).publisher == "Example Wire");
    CHECK(view.steps.at(3).kind == StepKind::Agent && view.steps[3].children.at(0).name == "GetEarnings");
    StreamError error;
    CHECK(!Transcript::from_json("{}", &error) && error.kind == StreamErrorKind::WrongFormat);

    AgentDecoder cut_off(Dialect::OpenaiChat);
    for (const auto &item : cut_off.feed(contents_of("samples/openai.sse").substr(0, 1500))) transcript.push(item);
    transcript.finish();
    CHECK(transcript.status() == TranscriptStatus::Incomplete && transcript.view().message_id == "chatcmpl-sample");
}

static void dialects_have_names_and_are_found() {
    CHECK(dialect_from_name("ag-ui") == Dialect::AgUi && !dialect_from_name("odd"));
    CHECK(!dialect_from_name(std::string_view("openai\0x", 8)));
    CHECK_TEXT(dialect_name(Dialect::OpenaiResponses), "responses");

    AgentDecoder decoder(Dialect::Auto);
    CHECK(decoder.dialect() == Dialect::Auto);
    CHECK(!outline(decoder.feed(contents_of("samples/anthropic.sse"))).empty());
    CHECK(decoder.dialect() == Dialect::Anthropic);
}

static void a_tool_result_finishes_its_step() {
    AgentDecoder decoder(Dialect::Anthropic);
    Transcript transcript;
    for (const auto &item : decoder.feed(contents_of("samples/anthropic.sse"))) transcript.push(item);
    CHECK(!transcript.add_tool_result(1, "no such call") && transcript.add_tool_result(0, "48.20"));
    const Step step = transcript.view().steps.at(0);
    CHECK(step.status == StepStatus::Succeeded && step.result == "48.20");
}

static void the_answer_comes_in_parts() {
    Transcript transcript;
    transcript.push(Item<ConversationStreamEvent>::from_json(R"({"event":"workflow_finished","data":{
        "status":"succeeded","outputs":{"answer":"Up[citation 3]","references":[{"index":3,"title":"News"}]}}})"));
    const std::vector<AnswerPart> parts = transcript.view().parts;
    CHECK(parts.size() == 2 && parts[0].kind == AnswerPartKind::Text && parts[0].text == "Up" && !parts[0].source);
    CHECK(parts[1].kind == AnswerPartKind::Citation && parts[1].index == 3 && parts[1].source.value().title == "News");
}

static void a_failed_reply_is_taken_back() {
    Transcript transcript;
    transcript.set_query("Tide?");
    AgentDecoder decoder(Dialect::Ollama);
    CHECK(decoder.set_think_tags(true) && decoder.set_http_status(503));
    decoder.add_http_header("retry-after", "1");
    for (const auto &item : decoder.feed(R"({"error":"busy"})")) transcript.push(item);
    for (const auto &item : decoder.finish()) {
        CHECK(item->error.value().cause == ErrorCause::Unavailable && item->error.value().retry_after_ms == 1000);
        transcript.push(item);
    }
    CHECK(transcript.view().status == TranscriptStatus::Failed);
    transcript.restart_turn();
    CHECK(transcript.view().status == TranscriptStatus::Running && transcript.view().query == "Tide?");
}

int main() {
    a_failed_reply_is_taken_back();
    dialects_have_names_and_are_found();
    a_tool_result_finishes_its_step();
    the_answer_comes_in_parts();
    the_loop_goes_on_past_a_bad_frame();
    a_loop_that_stops_early_loses_nothing();
    a_whole_body_takes_one_loop();
    items_are_values();
    a_transcript_shows_the_run();
}
