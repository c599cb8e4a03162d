// Typed tools, jobs, subagents and the encoder, with a callback as the model.
#include <condition_variable>
#include <encoder.hpp>
#include <mutex>

#include "runs.hpp"

enum class Side { Buy, Sell };
LB_ENUM(Side, Buy, Sell);

struct Leg {
    Side side;
    std::uint8_t lots;
};
LB_FIELDS(Leg, side, lots);

struct Order {
    std::string symbol;
    std::vector<Leg> legs;
    std::optional<float> limit;
    std::int64_t account;
};
LB_FIELDS(Order, (symbol, "The \"ticker\""), legs, limit, account);

struct Nothing {
    std::optional<bool> flag;
};
LB_FIELDS(Nothing, flag);

// It makes these calls, and then says what the last gave.
static ChatAgent calling(std::vector<std::pair<std::string, std::string>> calls) {
    const auto answer = [calls](ModelReply reply) {
        const HistoryMessage last = reply.history().view().messages.back();
        if (last.role == HistoryRole::Model || calls.empty()) reply.add_text(last.parts.back().text);
        for (const auto &[name, arguments] : calls) {
            if (last.role == HistoryRole::User) reply.add_call(name, arguments);
        }
        reply.finish();
    };
    return ChatAgent(Provider("mine", answer), "m");
}

static std::string order_with(const std::string &lots, const std::string &rest = "") {
    return R"({"symbol":"A","legs":[{"side":"Sell","lots":)" + lots + "}]," + rest + R"("account":9007199254740993})";
}

static void a_struct_is_read_and_written() {
    const std::string json = order_with("255", R"("limit":1.5,)");
    const Order order = from_json<Order>(json).value();
    CHECK(order.legs.at(0).side == Side::Sell && order.account == 9007199254740993 && json_of(order) == json);
    const JsonDocument schema(schema_of<Order>());
    CHECK(schema.text("/properties/symbol/description").value == "The \"ticker\"" &&
          schema.length("/required").value == 3);
}

static void a_number_that_does_not_fit_is_refused() {
    std::string fault;
    for (const char *lots : {"256", "-1", "2.5", "1e30", "\"2\"", "null"})
        CHECK(!from_json<Order>(order_with(lots), &fault) && has(fault, "/legs/0/lots"));
    for (const std::string limit : {"1e39", "1e-60", "16777217"})
        CHECK(!from_json<Order>(order_with("1", "\"limit\":" + limit + ",")));

    ChatAgent agent =
        calling({{"buy", order_with("300")}, {"buy", order_with("3", R"("limt":1,)")}, {"buy", order_with("3")}});
    int orders = 0;
    agent.add_tool<Order>("buy", "", [&](const Order &order) { return orders++, order.legs[0]; });
    const Seen seen(agent.ask("Buy."));
    CHECK(seen.is_whole() && orders == 1 && has(seen.results, "limt") && seen.text == R"({"side":"Sell","lots":3})");
}

static void tools_on_threads_run_side_by_side() {
    std::mutex lock;
    std::condition_variable has_come;
    int come = 0;
    const auto meet = [&](const Nothing &, const Job &job) {
        job.report("waiting");
        std::unique_lock held(lock);
        come++;
        has_come.notify_all();
        return has_come.wait_for(held, std::chrono::seconds(60), [&] { return come == 3; }) ? "+" : "-";
    };
    ChatAgent agent = calling({{"meet", "{}"}, {"meet", "{}"}, {"meet", "{}"}});
    agent.add_tool<Nothing>("meet", "", on_thread(meet));
    CHECK(Seen(agent.ask("Meet.")).results == "+++");
}

static void a_subagents_question_is_the_parents() {
    ChatAgent child = calling({{"look", "{}"}}), parent = calling({{"analyst", R"({"task":"Study."})"}});
    child.add_tool<Nothing>(
        "look", "", [](const Nothing &) { return "cheap"; }, ToolPolicy::Ask);
    parent.add_subagent("analyst", "", child);
    const Seen seen(parent.ask("Is it cheap?"));
    CHECK(seen.questions == 1 && seen.text == "cheap" && child.history().num_exchanges() == 0);
}

static void an_answer_is_read_into_a_struct() {
    ChatAgent echo = calling({});
    CHECK(echo.history().set_output_schema(schema_of<Leg>()));
    std::optional<Leg> leg;
    Encoder encoder(Dialect::Anthropic);
    std::string written;
    for (const auto &item : echo.ask("```json\n{\"side\":\"Buy\",\"lots\":7}\n```")) {
        if (item->complete) leg = answer_as<Leg>(item->complete->result);
        written += encoder.push(item);
    }
    CHECK(leg && leg->lots == 7 && has(written, "text_delta") && !has(written, "message_stop"));
    CHECK(has(std::string(encoder.finish()), "message_stop") && !Encoder(Dialect::Codex));
    CHECK(has(Seen(echo.ask("{}")).error, "does not fit"));
}

int main() {
    a_struct_is_read_and_written();
    a_number_that_does_not_fit_is_refused();
    tools_on_threads_run_side_by_side();
    a_subagents_question_is_the_parents();
    an_answer_is_read_into_a_struct();
}
