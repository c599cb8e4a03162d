// Reads an AG-UI request on standard input, and writes a run with a subagent and an approval for it.
#include <encoder.hpp>
#include <iostream>

#include "../cpp/runs.hpp"

// Its model makes these calls, one in each turn, and then says the last result.
static ChatAgent calling(std::vector<std::string> names) {
    const auto answer = [names](ModelReply reply) {
        std::vector<std::string> results;
        for (const HistoryMessage &message : reply.history().view().messages) {
            if (message.parts.back().kind == MessagePartKind::Result) results.push_back(message.parts.back().text);
        }
        reply.add_reasoning("Hm.");
        reply.add_text(results.empty() ? "So." : results.back());
        if (results.size() < names.size()) reply.add_call(names[results.size()], R"({"task":"Go."})");
        reply.finish();
    };
    return ChatAgent(Provider("scripted", answer), "m");
}

int main() {
    ChatAgent child = calling({"look"}), agent = calling({"analyst", "buy"});
    child.add_tool("look", "", "", [](const JsonDocument &) { return "Cheap."; });
    agent.add_subagent("analyst", "", child)
        .add_tool(
            "buy", "", "", [](const JsonDocument &) { return "Bought."; }, ToolPolicy::Ask);
    agent.history() =
        History::from_request(Dialect::AgUi, std::string(std::istreambuf_iterator<char>(std::cin), {})).value();

    Encoder encoder(Dialect::AgUi, agent.history());
    auto run = agent.run();
    bool has_turn = false;
    for (const auto &item : run) {
        std::cout << encoder.push(item);
        has_turn |= item->turn_start.has_value();
        if (item->input_required && has_turn) break;
        // Before the first turn, only a call waits that the request's `resume` has approved.
        if (item->input_required) run.add_approval(item->input_required->id, true);
    }
    std::cout << encoder.finish();
}
