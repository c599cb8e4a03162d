// ChatAgent and Provider. The server gives a call and then an answer three times, and after that only answers.
#include <stdexcept>

#include "runs.hpp"

static void tools_run_while_the_events_are_pulled() {
    ChatAgent agent = new_agent();
    agent.add_tool("get_quote", "", "",
                   [](const auto &arguments) { return arguments.text("/symbol").value + " 48.20"; });
    const Seen seen(agent.ask("One?"));
    CHECK(seen.is_whole() && seen.results == "ACME.US 48.20" && agent.history().num_exchanges() == 1);

    agent.add_tool(
        "get_quote", "", "", [](const auto &) -> std::string { throw std::runtime_error("closed"); }, ToolPolicy::Ask);
    const Seen thrown(agent.ask("Two?"));
    CHECK(thrown.is_whole() && thrown.questions == 1 && thrown.results == "!The tool failed.");
    CHECK(thrown.faults == "closed" && !has(agent.history().to_json(), "closed"));
    CHECK(agent.history().view().usage.output_tokens == 2 * 57);
}

static void a_program_can_answer_calls_itself() {
    History history;
    CHECK(history.add_tool("get_quote", "", "") && history.add_user_text("One?"));
    int keys = 0;
    Provider provider("ollama");
    provider.set_key_callback([&](bool) { return std::to_string(++keys); });
    auto run = Provider(provider).run(history);
    for (const auto &item : run) {
        if (item->tool_call)
            CHECK(run.add_tool_output(item->tool_call->call.id, "48.20") && !run.add_tool_output("odd", ""));
    }
    const auto longer = run.history();
    CHECK(run.state() == StreamState::End && keys == 2 && longer && has(longer->to_json(), "costs $48.20"));
    const auto request = provider.request(history);
    CHECK(request && has(request->url, "/api/chat") && request->dialect == Dialect::Ollama);
}

static void a_run_that_is_left_keeps_what_was_shown() {
    ChatAgent agent = new_agent();
    for (const auto &item : agent.ask("One?")) {
        if (item->text_delta) break;
    }
    CHECK(agent.history().view().messages.at(1).parts.at(0).text == " A share");

    auto older = agent.ask("Two?");
    CHECK(Seen(agent.ask("Three?")).is_whole() && Seen(std::move(older)).ending == StopReason::Cancelled);
    CHECK(agent.history().num_exchanges() == 3 &&
          agent.history().view().messages.back().parts.at(0).text == " A share costs $48.20.");
    CHECK(Seen(new_agent().ask("The stream outlives its agent")).is_whole());
}

static void every_failure_is_the_last_event() {
    CHECK(has(Seen(ChatAgent(Provider("olama"), "m").ask("One?")).error, "olama"));
    ChatAgent agent = new_agent();
    CHECK(!Seen(agent.ask(" ")).error.empty());
    agent.settings().set_tool_policy("no_such_tool", ToolPolicy::Hide);
    CHECK(has(Seen(agent.ask("One?")).error, "no_such_tool"));
    agent.settings().set_tool_policy("no_such_tool", ToolPolicy{99});
    CHECK(has(Seen(agent.ask("Two?")).error, "cannot be used") && agent.history().num_exchanges() == 2);

    std::string message;
    CHECK(Provider("olama").models([&](auto listed) { message = listed.status().message().value_or(""); }).wait());
    CHECK(has(message, "olama") && Provider::names().size() == 17);
}

int main() {
    tools_run_while_the_events_are_pulled();
    a_program_can_answer_calls_itself();
    a_run_that_is_left_keeps_what_was_shown();
    every_failure_is_the_last_event();
    CHECK(lb_client_shutdown(30000) == LB_STREAM_OK);
}
