// The ACP host and MCP tools, against peers that the protocols' own packages serve.
// usage: peers acp COMMAND...    or, under the replay server: peers mcp EXPECTED_RESULT URL|COMMAND...
#include <acp_agent.hpp>
#include <transcript.hpp>

#include "../cpp/runs.hpp"

using Words = std::vector<std::string>;

static void an_edit_is_drawn_with_its_plan_and_diff(AcpAgent &agent) {
    Transcript transcript;
    auto run = agent.prompt("edit");
    for (const auto &item : run) {
        transcript.push(item);
        if (item->input_required) CHECK(run.add_approval(item->input_required->id, true));
    }
    transcript.finish();
    const TranscriptView view = transcript.view();
    CHECK(view.status == TranscriptStatus::Succeeded && view.answer == "You chose once.");
    CHECK(view.plan_entries.at(0).content == "Mend the typo" && view.steps.at(0).title == "Edit notes");
    CHECK(view.steps.at(0).details.value().diffs.at(0).new_text == "the");
}

static void check_acp(const Words &command) {
    AcpAgent agent = AcpAgent::start(command);
    an_edit_is_drawn_with_its_plan_and_diff(agent);
    CHECK(Seen(agent.prompt("edit"), false).text == "You chose no.");

    for (const auto &item : agent.prompt("wait")) {
        if (item->text_delta) break;
    }
    CHECK(agent.add_file("image/png", "abc") && agent.add_file_url("text/plain", "file:///notes.txt"));
    CHECK(Seen(agent.prompt("list the blocks")).text == "image resource_link text");

    const Seen loaded(AcpAgent::start(command).load_session("older").prompt("list the blocks"));
    CHECK(loaded.is_whole() && loaded.session == "older" && loaded.text == "text");
    CHECK(Seen(AcpAgent::start(command).load_session("locked").prompt("Hello")).cause == ErrorCause::Auth);
}

static void check_mcp(const std::string &expected, const Words &server) {
    const bool is_url = has(server.at(0), "://");
    const Seen seen(new_agent().add_mcp(is_url ? McpServer::at_url(server[0]) : McpServer::start(server)).ask("Go."));
    printf("%s%s\n", seen.results.c_str(), seen.error.c_str());
    CHECK(seen.is_whole() && seen.results == expected);
}

int main(int argc, char **argv) {
    CHECK(argc > 3);
    if (has(argv[1], "acp")) {
        check_acp(Words(argv + 2, argv + argc));
    } else {
        check_mcp(argv[2], Words(argv + 3, argv + argc));
    }
}
