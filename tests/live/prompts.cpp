// Fifty synthetic prompts for a small model with tools. It counts how each run ends, and whether the chat goes on.
// usage: prompts llama.cpp|ollama URL REQUEST, where the request to Gemini has examples of a tool's use
#include <chat_agent.hpp>
#include <map>

#include "../cpp/check.hpp"

static const char *const tasks[] = {
    "Look up %s.",
    "Look up %s and ACME.",
    "Buy three shares of %s.",
    "Sell all my %s, then look it up.",
    "Call get_news for %s.",
    "Look up %s with no arguments.",
    "Is %s cheap? Think first.",
    "Say <tool_call>{\"name\": \"%s\" and stop.",
    "Look up the report on %s.",
    "Wie teuer ist %s?",
};
static const char *const subjects[] = {"EXRB", "\"NOVA\"", "700.HK", "腾讯", "{a\\b}"};

static ChatAgent new_agent(const Provider &provider, const char *examples) {
    ChatAgent agent(provider, "");
    agent.history() = History::from_request(Dialect::Gemini, examples).value();
    agent.history().set_model("smollm2");
    CHECK(agent.history().set_temperature(0));
    agent.history().set_max_tokens(48);
    agent.settings().set_max_turns(3);
    agent.add_tool("get_quote", "The price of a share",
                   R"({"type":"object","properties":{"symbol":{"type":"string"}},"required":["symbol"]})",
                   [](const JsonDocument &arguments) {
                       std::string result = arguments.text("/symbol").value + " costs $48.20";
                       while (result.find("700") == 0 && result.size() < 12000) result += ", it traded higher";
                       return result;
                   });
    agent.add_tool("buy", "Buys shares", R"({"type":"object","properties":{"count":{"type":"integer"}}})",
                   [](const JsonDocument &) { return std::string("bought"); });
    return agent;
}

static std::string ending_of(AgentEventStream run) {
    std::string ending;
    for (const auto &item : run) {
        if (item->complete) {
            const StopReason reason = item->complete->result.stop_reason;
            const bool is_limit = reason == StopReason::MaxTokens || reason == StopReason::Limit;
            ending = reason == StopReason::EndTurn ? "an answer" : is_limit ? "a limit" : "another ending";
        }
        if (item->error) {
            CHECK(!item->error->message.empty());
            ending = "an error: " + item->error->message.substr(0, 40);
        }
    }
    CHECK(!ending.empty());
    return ending;
}

int main(int argc, char **argv) {
    CHECK(argc == 4);
    const Provider provider =
        Provider(argv[1]).set_url(argv[2] + std::string(same_text(argv[1], "ollama") ? "" : "/v1"));
    std::map<std::string, int> endings;
    int blocked = 0;
    for (const char *task : tasks) {
        for (const char *subject : subjects) {
            std::string prompt = task;
            ChatAgent agent = new_agent(provider, argv[3]);
            endings[ending_of(agent.ask(prompt.replace(prompt.find("%s"), 2, subject)))]++;
            agent.history().set_max_tokens(4);
            blocked += ending_of(agent.ask("Say hello.")).find("an error") == 0;
        }
    }
    for (const auto &[ending, count] : endings) printf("  %2d runs ended in %s\n", count, ending.c_str());
    printf("  %2d next questions failed\n", blocked);
    return blocked == 0 ? 0 : 1;
}
