// Asks an agent one question, and prints its steps and its answer.
#include <agent_context.hpp>
#include <transcript.hpp>

#include <cstdlib>
#include <iostream>

#include "printable.hpp"

using namespace lbstream;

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
    Transcript transcript;
    const auto on_event = [&](auto event) {
        transcript.push(event.item());
        if (event->node_tool_use_started)
            std::cout << "... " << printable(event->node_tool_use_started->tips) << std::endl;
    };
    const auto done = [&](auto result) { status = result.status(); };
    const Call call = AgentContext::create(config.set_http_url(url))
                          .conversation_streamed(argv[1], argv[2], std::nullopt, std::nullopt, on_event, done);
    call.on_activity([](CallProgress now) {
        if (now.activity == CallActivity::Reconnecting) std::cerr << "ask: reconnecting\n";
        if (now.activity == CallActivity::Polling) std::cerr << "ask: waiting for the run to end\n";
        if (now.activity == CallActivity::RateLimited) std::cerr << "ask: waiting out a rate limit\n";
    });
    call.wait();
    transcript.finish();

    const TranscriptView run = transcript.view();
    std::cout << printable(run.parts) << '\n';
    for (const Source &source : run.sources) std::cout << '[' << source.index << "] " << printable(source.url) << '\n';
    if (!status) std::cerr << "ask: " << status.message().value_or("") << '\n';
    if (run.error) std::cerr << "ask: " << printable(run.error->message) << '\n';
    if (!run.open_questions.empty()) std::cerr << "ask: the agent has questions, which the chat example can answer\n";
    return status && run.status == TranscriptStatus::Succeeded ? 0 : 1;
}
