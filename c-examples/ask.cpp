// Asks an agent one question, and prints its steps and its answer.
#include <agent_context.hpp>

#include <cstdlib>
#include <iostream>

#include "printable.hpp"

using namespace longbridge;
using namespace longbridge::agent;

int main(int argc, char **argv) {
    // Runs are billed, so this example never falls back on the live service's address.
    const char *url = std::getenv("LONGBRIDGE_HTTP_URL");
    Status status;
    Config config = Config::from_apikey_env(status);
    if (argc != 3 || !url || !status) {
        std::cerr << "usage: ask AGENT_ID QUESTION\n"
                  << status.message().value_or("LONGBRIDGE_HTTP_URL must name the service.") << '\n';
        return 2;
    }
    bool succeeded = false;
    const auto on_event = [](auto event) {
        if (event->node_tool_use_started)
            std::cout << "... " << printable(event->node_tool_use_started->tips) << std::endl;
    };
    const auto done = [&](auto result) {
        if (!result) std::cerr << "ask: " << *result.status().message() << '\n';
        if (result->error) std::cerr << "ask: " << printable(result->error->message) << '\n';
        if (result->interrupt) std::cerr << "ask: the agent has questions, which the chat example can answer\n";
        std::cout << printable(result->answer) << '\n';
        succeeded = result && result->status == ConversationStatus::Succeeded;
    };
    AgentContext::create(config.set_http_url(url))
        .conversation_streamed(argv[1], argv[2], std::nullopt, std::nullopt, on_event, done)
        .wait();
    return succeeded ? 0 : 1;
}
