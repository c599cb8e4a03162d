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
    CHECK(history.add_user_text("a\0b"sv) && history.add_user_image("image/png", "p\0g"sv));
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
    look_ups();
    return 0;
}
