// The history and the look-ups through the C++ API, without exceptions.
#include <lbstream/history.hpp>

#include "../c/check.h"

using namespace lbstream;
using namespace std::string_view_literals;

static bool has(const std::optional<std::string> &text, std::string_view part) {
    return text && text->find(part) != std::string::npos;
}

static void a_whole_loop() {
    History history;
    history.set_model("example");
    history.set_instructions("Be brief.");
    CHECK(history.add_tool("now", "The time") && history.add_provider_tool(Dialect::Gemini, R"({"googleSearch":{}})"));
    CHECK(!history.add_tool("now", "", "[]") && has(history.error().message, "the schema of `now`"));
    CHECK(history.add_user_text("a\0b"sv) && history.add_user_file("image/png", "p\0g"sv));
    for (const char *event : {R"({"type":"tool_call","call":{"id":"a","name":"now"}})",
                              R"({"type":"input_required","id":"q0"})", R"({"type":"input_required","id":"q1"})",
                              R"({"type":"turn_end","stop_reason":"interrupted","dialect":"ag-ui","message":{}})"}) {
        history.push(Item<AgentEvent>::from_json(event));
    }
    CHECK(history.finish() == HistoryOutcome::Whole);
    StreamError error;
    CHECK(!history.request(Dialect::Gemini, "", &error) && has(error.message, "`now`"));

    history = *History::from_json(history.to_json());
    for (const auto &[index, call] : history.waiting_calls()) CHECK(history.add_tool_result(index, call.name + "!"));
    CHECK(history.add_approval(0, false) && history.waiting_questions().at(0).request.id == "q1");
    CHECK(history.add_answer(history.waiting_questions().at(0).index, "[42]"));
    for (const char *part : {"Be brief.", "a\xEF\xBF\xBD\x62", "cABn", "now!", "[42]", R"("seed":7)"}) {
        CHECK(has(history.request(Dialect::AgUi, R"({"seed":7})"), part));
    }
    history.clear_tools();
    CHECK(history.change_provider() && !has(history.request(Dialect::Gemini), "googleSearch"));

    history.push(Item<AgentEvent>::from_json("a bad frame"));
    history.push(Item<AgentEvent>::from_json(R"({"type":"turn_end","stop_reason":"end_turn"})"));
    CHECK(history.finish() == HistoryOutcome::Incomplete);
    CHECK(history.add_user_text("Next.") && history.drop_oldest(1) == 1 && history.drop_newest());
    CHECK(history.num_exchanges() == 0);
    CHECK(!History::from_json("{}", &error) && error.kind == StreamErrorKind::WrongFormat);
}

static void a_chat_that_is_read_drawn_and_edited() {
    StreamError error;
    CHECK(!History::from_request(Dialect::Gemini, "{}", &error) && has(error.message, "`contents`"));
    History history = *History::from_request(Dialect::OpenaiResponses, R"({"input":"Old?"})");
    CHECK(history.edit_user_text(0, "New?") && history.add_user_file("application/pdf", "%P\0F"sv, "a.pdf"));
    CHECK(history.add_model_text("Looking.") && history.add_model_call("chart") && history.add_model_call("fails"));
    ToolOutput chart = "Here.";
    CHECK(chart.add_file("image/png", "png") && chart.add_file_url("image/png", "https://example.com/b.png"));
    CHECK(history.add_tool_output(history.call_id(0), chart) && history.call_id(2).empty());
    CHECK(history.add_tool_output(history.call_id(1), ToolOutput::error("No.")));
    history.push(Item<AgentEvent>::from_json(R"({"type":"text_delta","delta":"Half"})"));
    CHECK(history.keep_partial() == HistoryOutcome::Stopped && history.set_data("1") &&
          history.set_message_data(0, "2"));
    CHECK(history.add_user_file_url("image/png", "https://example.com/c.png") &&
          history.leave_out_oldest(1, "So.") == 1);

    const HistoryView view = history.clone().view();
    CHECK(view.summary == "So." && view.data_json == "1" && view.messages.at(0).data_json == "2");
    CHECK(decode_base64(view.messages.at(0).parts.at(1).file->base64) == "%P\0F"sv && !view.messages.at(0).is_sent);
    CHECK(view.messages.at(1).parts.at(3).files.size() == 2 && view.messages.at(1).parts.at(4).is_error);
    CHECK(history.drop_reply() && history.view().messages.size() == 4);
}

static void options() {
    const auto schema = JsonBuilder()
                            .set_integer("/a/-", 1)
                            .set_number("/a/-", 0.5)
                            .set_boolean("/b", true)
                            .set_json("/c", "null")
                            .set_text("/d", "\"")
                            .to_json();
    CHECK(schema == R"({"a":[1,0.5],"b":true,"c":null,"d":"\""})" && !JsonBuilder().set_text("no slash", "").to_json());
    CHECK(JsonDocument(*schema).subtree("/a").value == "[1,0.5]" && !JsonDocument(*schema).subtree("/e").found());

    History history;
    CHECK(history.add_tool("now", "") && history.set_tool_choice(ToolChoice::Named, "now") &&
          history.set_output_schema(*schema));
    CHECK(history.set_temperature(0.25) && history.set_top_p(0.75) && history.add_stop_sequence("END") &&
          history.set_effort(Effort::None));
    history.set_max_tokens(9);
    history.set_thinking_budget(2000);
    history.set_parallel_calls(false);
    history.set_strict_tools(true);
    history.set_caching(true);
    for (const char *part :
         {"0.25", "0.75", "END", ":9,", "2000", "disable_parallel", "strict", "cache_control", "[1,0.5]"}) {
        CHECK(has(history.request(Dialect::Anthropic), part));
    }
    history.clear_options();
    CHECK(!has(history.request(Dialect::Anthropic), "END"));
}

static void look_ups() {
    const std::string json = R"({"n":-2,"ok":false,"text":"ab"})";
    const JsonDocument whole(json);
    CHECK(whole.text("/text").value == "ab" && whole.key("", 1).value == "ok" && whole.digits("/n").value == "-2");
    CHECK(whole.integer("/n").value == -2 && whole.number("/n").value == -2 && whole.length("").value == 3);
    CHECK(whole.boolean("/ok").found() && !whole.boolean("/ok").value_or(true) && whole.boolean("/no").value_or(true));
    CHECK(whole.type("/ok").value == JsonType::Boolean && whole.text("/n").status == Lookup::OtherType);
    CHECK(whole.text("/text\0more"sv).status == Lookup::Absent && JsonDocument("{").type("").status == Lookup::Invalid);

    PartialJson partial;
    partial.push(json.substr(0, json.size() - 3));
    CHECK(partial.text("/text").status == Lookup::Growing && partial.text("/text").value == "a");
    CHECK(partial.text("/no").value.empty() && partial.key("", 0).value == "n" && partial.digits("/n").value == "-2");
    CHECK(partial.integer("/n").value == -2 && partial.number("/n").value == -2 && partial.boolean("/ok").found());
    CHECK(partial.type("/n").value == JsonType::Number && partial.length("").value == 3 && !partial.length("").found());
}

int main() {
    a_whole_loop();
    a_chat_that_is_read_drawn_and_edited();
    options();
    look_ups();
    return 0;
}
