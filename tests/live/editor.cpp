// Hosts a real coding agent, as an editor would. coding_agents.py plays its model, and gives it its environment.
// usage: editor acp SIGN_IN MCP_SERVER... -- COMMAND...    or: editor codex <STREAM
#include <acp_agent.hpp>
#include <iostream>

#include "../cpp/runs.hpp"

using Words = std::vector<std::string>;

static Words command, mcp_server;
static std::string sign_in;

template <class Start>
static void must(Start start) {
    bool has_worked = false;
    start([&](const auto &result) {
        has_worked = result.is_ok();
        if (!has_worked) puts(*result.status().message());
    }).wait();
    CHECK(has_worked);
}

static AcpAgent started() {
    AcpAgent agent = AcpAgent::start(command, ".", {"*"});
    agent.add_mcp_program("quotes", mcp_server);
    must([&](auto done) { return agent.connect(done); });
    if (!sign_in.empty()) must([&](auto done) { return agent.authenticate(sign_in, done); });
    return agent;
}

static Seen shown(const char *title, Seen seen) {
    printf("  %s: %d questions [%.90s] %.70s%.200s\n", title, seen.questions, seen.results.c_str(), seen.text.c_str(),
           seen.error.c_str());
    return seen;
}

static std::string first_session() {
    AcpAgent agent = started();
    const Seen approved = shown("approved", Seen(agent.prompt("DO write approved.txt")));
    CHECK(approved.is_whole() && approved.questions > 0 && has(contents_of("approved.txt"), "tide") &&
          !has(approved.results, "{\""));
    CHECK(shown("denied", Seen(agent.prompt("DO write denied.txt"), false)).questions > 0 &&
          !std::filesystem::exists("denied.txt"));

    std::optional<StopReason> ending;
    auto stalled = agent.prompt("DO stall");
    for (const auto &item : stalled) {
        if (item->text_delta && has(item->text_delta->delta, "Low")) stalled.cancel();
        if (item->complete) ending = item->complete->result.stop_reason;
    }
    CHECK(ending == StopReason::Cancelled);
    CHECK(has(shown("after a cancel, an MCP tool", Seen(agent.prompt("DO quote"))).text, "costs $48.20"));

    AcpState state = agent.state();
    printf("  %s %s: %zu modes, %zu models, %zu commands, %llu tokens in its context\n", state.agent_name.c_str(),
           state.agent_version.c_str(), state.modes.size(), state.models.size(), state.commands.size(),
           static_cast<unsigned long long>(state.context.used_tokens));
    const std::string other_mode = state.modes.at(state.modes.at(0).id == state.mode ? 1 : 0).id;
    must([&](auto done) { return agent.set_mode(other_mode, done); });
    CHECK(agent.state().mode == other_mode);
    CHECK(shown("a refused key", Seen(agent.prompt("DO refuse"))).cause == ErrorCause::Auth);
    return approved.session;
}

static void as_a_subagent(AcpAgent &coder) {
    const auto answer = [](ModelReply reply) {
        const MessagePart last = reply.history().view().messages.back().parts.back();
        last.kind == MessagePartKind::Result ? reply.add_text(last.text) : reply.add_call("coder", "{}");
        reply.finish();
    };
    ChatAgent parent(Provider("scripted", answer), "m");
    parent.settings().add_async_tool("coder", "", "", [&](Job job) { job.delegate(coder.prompt("DO recall")); });
    CHECK(has(shown("resumed, as a subagent", Seen(parent.ask("Go."))).text, "I remember."));
}

static void read_codex() {
    AgentDecoder decoder(Dialect::Codex);
    for (const auto &item : decoder.finish(std::string(std::istreambuf_iterator<char>(std::cin), {}))) {
        if (item->complete) std::cout << item->complete->result.answer;
        if (item->error) std::cout << (item->error->cause == ErrorCause::Auth ? "auth" : item->error->message);
    }
}

int main(int, char **argv) {
    setvbuf(stdout, nullptr, _IOLBF, BUFSIZ); // A failed check aborts.
    if (same_text(argv[1], "codex")) return read_codex(), 0;
    sign_in = argv[2];
    for (argv += 3; !same_text(*argv, "--"); argv++) mcp_server.push_back(*argv);
    while (*++argv) command.push_back(*argv);

    const std::string session = first_session();
    AcpAgent again = started();
    if (again.state().can_list_sessions) {
        bool is_listed = false;
        again
            .sessions([&](const auto &listed) {
                for (const auto &it : listed->sessions) is_listed |= it.id == session;
            })
            .wait();
        CHECK(is_listed);
    }
    as_a_subagent(again.load_session(session));
}
