// Helpers for the tests of runs.
#ifndef RUNS_HPP
#define RUNS_HPP

#include <chat_agent.hpp>

#include "check.hpp"

// What a run gave, to its end.
struct Seen {
    std::string text, results, faults, error, session;
    ErrorCause cause{};
    std::optional<StopReason> ending;
    int questions = 0;

    explicit Seen(AgentEventStream run, bool approves = true) {
        for (const auto &item : run) {
            visit(
                *item, [&](const TextDelta &piece) { text += piece.delta; },
                [&](const TurnStartPayload &start) { session = start.chat_uid; },
                [&](const ToolResultPayload &tool) {
                    results += (tool.result.is_error ? "!" : "") + tool.result.content;
                    faults += tool.fault;
                },
                [&](const InputRequiredPayload &question) { questions += run.add_approval(question.id, approves); },
                [&](const CompletePayload &end) { ending = end.result.stop_reason; },
                [&](const AgentErrorPayload &failure) { error = failure.message, cause = failure.cause; });
        }
        CHECK(ending.has_value() == error.empty());
    }

    bool is_whole() const { return ending == StopReason::EndTurn; }
};

inline bool has(const std::string &text, const char *words) { return text.find(words) != text.npos; }

// The replay server stands in for the provider.
inline ChatAgent new_agent() {
    CHECK(getenv("LBSTREAM_PROVIDER_URL"));
    return ChatAgent(Provider("ollama"), "example-model");
}

#endif
