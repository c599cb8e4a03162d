// The ACP host and MCP servers on a pipe. The arguments are the command that starts peer.cpp.
#include <acp_agent.hpp>

#include "runs.hpp"

#ifndef _WIN32
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>
#endif

using namespace std::chrono_literals;
using Words = std::vector<std::string>;

static Words peer_command;

static Words peer(const Words &arguments) {
    Words command = peer_command;
    command.insert(command.end(), arguments.begin(), arguments.end());
    return command;
}

// A program needs this much to find the library, or to run under Wine.
static Words environment_with(const std::string &variable) {
    Words variables{variable};
    for (const char *name : {"PATH", "SystemRoot"}) {
        if (getenv(name)) variables.push_back(name + std::string("=") + getenv(name));
    }
    return variables;
}

static void a_question_is_answered_once_and_never_for_always() {
    AcpAgent agent = AcpAgent::start(peer({"acp"}));
    const Seen allowed(agent.prompt("choose")), denied(agent.prompt("choose"), false);
    CHECK(allowed.is_whole() && allowed.session == "session-1" && has(allowed.text, "too many. yes") &&
          has(denied.text, "too many. no"));

    auto run = agent.prompt("choose");
    std::string text;
    for (const auto &item : run) {
        if (item->text_delta) text += item->text_delta->delta;
        if (!item->input_required) continue;
        const std::string &id = item->input_required->id;
        CHECK(!run.add_answer(id, "odd") && run.add_answer(id, "Always allow") && !run.add_approval(id, true));
    }
    CHECK(has(text, "too many. always") && !run.history());
}

static void a_cancelled_prompt_shows_nothing_in_the_next() {
    AcpAgent agent = AcpAgent::start(peer({"acp"}));
    for (const auto &item : agent.prompt("wait")) {
        if (item->text_delta) break;
    }
    const Seen next(agent.prompt("echo"));
    CHECK(next.is_whole() && !has(next.text, "too late"));
    CHECK(has(Seen(agent.prompt("wait after an error")).error, "Parse error"));
    CHECK(!has(Seen(agent.prompt("echo")).text, "too late"));
}

static void a_session_is_loaded_and_takes_files() {
    AcpAgent agent = AcpAgent::start(peer({"acp"}));
    CHECK(agent.load_session("older").add_file("image/png", "abc") &&
          agent.add_file_url("text/plain", "file:///a.txt"));
    const Seen seen(agent.prompt("echo"));
    CHECK(seen.session == "older" && has(seen.text, "YWJj") && has(seen.text, "file:///a.txt") &&
          !has(seen.text, "long ago"));
    CHECK(agent.add_file("audio/wav", "abc") && has(Seen(agent.prompt("echo")).error, "audio/wav"));
    CHECK(Seen(AcpAgent::start(peer({"acp"})).load_session("locked").prompt("echo")).cause == ErrorCause::Auth);
}

// Waits for a call, and gives its error's message.
template <class Start>
static std::string outcome_of(Start start) {
    std::string message;
    start([&](const auto &result) { message = result.status().message().value_or(""); }).wait();
    return message;
}

static void an_agent_is_signed_in_and_set_up() {
    AcpAgent agent = AcpAgent::start(peer({"full"}));
    std::string ids;
    agent
        .sessions([&](const auto &listed) {
            for (const auto &session : listed->sessions) ids += session.id;
        })
        .wait();
    CHECK(ids == "ab" && agent.state().sign_ins.size() == 1 && agent.state().can_load_session);

    agent.load_session("b").add_mcp_program("quotes", peer({"mcp"}), {"QUOTES_KEY=k"});
    CHECK(has(outcome_of([&](auto done) { return agent.open_session(done); }), "the ways to sign in are: key"));
    CHECK(has(outcome_of([&](auto done) { return agent.authenticate("tty", done); }), "it offers: key"));
    CHECK(outcome_of([&](auto done) { return agent.authenticate("key", done); }).empty());
    CHECK(has(outcome_of([&](auto done) { return agent.set_mode("yolo", done); }), "it offers: ask, auto"));
    CHECK(outcome_of([&](auto done) { return agent.set_mode("auto", done); }).empty());
    CHECK(outcome_of([&](auto done) { return agent.set_model("large", done); }).empty());
    CHECK(outcome_of([&](auto done) { return agent.set_option("fast", "true", done); }).empty());

    const std::string heard = Seen(agent.prompt("echo")).text;
    CHECK(has(heard, R"("env":[{"name":"QUOTES_KEY","value":"k"}])") && has(heard, R"("type":"boolean","value":true)"));
    for (const auto &item : agent.prompt("echo"))
        CHECK(!item->complete || item->complete->result.total_usage.cost == 2);
    const AcpState state = agent.state();
    CHECK(state.mode == "auto" && state.model == "large" && state.context.cost == 4 && state.context.size_tokens == 9);
}

static void what_an_agent_lacks_is_named() {
    AcpAgent agent = AcpAgent::start(peer({"acp"}));
    CHECK(has(outcome_of([&](auto done) { return agent.sessions(done); }), "cannot list"));
    CHECK(has(Seen(agent.add_mcp_url("quotes", "http://127.0.0.1:1").prompt("echo")).error, "no MCP server at a URL"));
}

static void files_are_the_hosts_to_give() {
    const std::string root = JsonBuilder().set_text("", std::filesystem::current_path().string()).to_json().value();
    const auto reply_to = [&](AcpAgent &agent, const std::string &verb, const std::string &params) {
        return Seen(agent.prompt(R"(request {"id":"f","method":"fs/)" + verb + R"(_text_file","params":{"path":)" +
                                 params + "}}"))
            .text;
    };
    AcpAgent bare = AcpAgent::start(peer({"acp"})), editor = AcpAgent::start(peer({"acp"}));
    CHECK(has(reply_to(bare, "write", root + R"(,"content":"a")"), "-32601"));

    const auto buffer = std::make_shared<std::optional<std::string>>();
    editor.set_file_reader([buffer](const std::string &) { return *buffer; });
    editor.set_file_writer([buffer](const std::string &, std::string_view content) { return *buffer = content, true; });
    CHECK(has(reply_to(editor, "read", root), "-32002") && has(reply_to(editor, "read", "\"notes\""), "not absolute"));
    CHECK(has(reply_to(editor, "write", root + R"(,"content":"a\r\nb\u0000\nc")"), R"("result":{})"));
    CHECK(has(reply_to(editor, "read", root + R"(,"line":2,"limit":1)"), R"("content":"b\u0000\n")"));
    *buffer = "caf\xE9";
    CHECK(has(reply_to(editor, "read", root), "not in UTF-8"));
}

static void a_program_that_fails_is_named_with_its_last_words() {
    CHECK(has(Seen(AcpAgent::start({"no-such-program"}).prompt("echo")).error, "no-such-program"));
    AcpAgent agent = AcpAgent::start(peer({"acp"}), ".", environment_with("PEER_KEY=never-to-be-shown"));
    for (const char *prompt : {"die", "to a program that is dead"}) {
        const Seen seen(agent.prompt(prompt));
        CHECK(has(seen.error, "out of cheese") && !has(seen.error, "never-to-be-shown"));
    }
}

#ifdef LB_STREAM_HAS_MCP
static void a_servers_tools_run_unless_they_are_denied() {
    ChatAgent agent = new_agent();
    agent.add_mcp(McpServer::start(peer({"mcp"})), true);
    CHECK(Seen(agent.ask("One?")).results == "ACME.US costs $48.20");
    const Seen denied(agent.ask("Two?"), false);
    CHECK(denied.is_whole() && denied.results[0] == '!');

    McpServer silent = McpServer::start(peer({"mcp"}), environment_with("PEER_IS_SILENT=1"));
    auto run = new_agent().add_mcp(silent).ask("Three?");
    std::string result;
    for (const auto &item : run) {
        if (item->turn_start) silent.set_timeout(50ms);
        if (item->tool_result) result = item->tool_result->result.content;
    }
    CHECK(run.state() == StreamState::End && has(result, "no answer"));
    CHECK(has(Seen(new_agent().add_mcp(McpServer::start({"no-such-program"})).ask("Four?")).error, "no-such-program"));
}
#endif

#ifndef _WIN32
static void reap_all(int) {
    const int saved = errno;
    while (waitpid(-1, nullptr, WNOHANG) > 0) {
    }
    errno = saved;
}

// Reading the FIFO ends only when the agent's own child has ended too.
static void nothing_is_inherited_or_left_behind(void (*on_child)(int), const Words &arguments) {
    signal(SIGCHLD, on_child);
    const std::string fifo = "/tmp/lbstream-test-" + std::to_string(getpid());
    CHECK(mkfifo(fifo.c_str(), 0600) == 0);
    const int held = open(fifo.c_str(), O_RDONLY | O_NONBLOCK), stray = fcntl(held, F_DUPFD, 100);
    {
        AcpAgent agent = AcpAgent::start(peer(arguments));
        CHECK(Seen(agent.prompt("inherit " + std::to_string(stray))).text == "clean");
        CHECK(Seen(agent.prompt("fork " + fifo)).is_whole());
    }
    char byte;
    CHECK(fcntl(held, F_SETFL, 0) == 0 && read(held, &byte, 1) == 0);
    // Programs end in the background. This only looks, so a child that the library does not reap is seen for ever.
    for (siginfo_t child; waitid(P_ALL, 0, &child, WEXITED | WNOHANG | WNOWAIT) == 0;) poll(nullptr, 0, 10);
    CHECK(close(held) == 0 && close(stray) == 0 && unlink(fifo.c_str()) == 0);
}

// It forks, so it must come before any other use of the client.
static void a_host_that_exits_takes_its_programs_along() {
    const std::string fifo = "/tmp/lbstream-test-" + std::to_string(getpid());
    CHECK(mkfifo(fifo.c_str(), 0600) == 0);
    const int held = open(fifo.c_str(), O_RDONLY | O_NONBLOCK);
    if (fork() == 0) {
        static AcpAgent *never_freed = new AcpAgent(AcpAgent::start(peer({"acp", "stays"})));
        exit(Seen(never_freed->prompt("fork " + fifo)).is_whole() ? 0 : 1);
    }
    int status;
    CHECK(wait(&status) > 0 && status == 0);
    pollfd watched = {held, POLLIN, 0};
    CHECK(poll(&watched, 1, 60000) == 1 && close(held) == 0 && unlink(fifo.c_str()) == 0);
}
#endif

int main(int argc, char **argv) {
    peer_command.assign(argv + 1, argv + argc);
#ifndef _WIN32
    a_host_that_exits_takes_its_programs_along();
#endif
    a_question_is_answered_once_and_never_for_always();
    a_cancelled_prompt_shows_nothing_in_the_next();
    a_session_is_loaded_and_takes_files();
    an_agent_is_signed_in_and_set_up();
    what_an_agent_lacks_is_named();
    files_are_the_hosts_to_give();
    a_program_that_fails_is_named_with_its_last_words();
#ifdef LB_STREAM_HAS_MCP
    a_servers_tools_run_unless_they_are_denied();
#endif
#ifdef _WIN32
    CHECK(Seen(AcpAgent::start(peer({"acp", "stays"})).prompt("echo")).is_whole());
#else
    sigset_t blocked;
    sigemptyset(&blocked);
    sigaddset(&blocked, SIGUSR1);
    pthread_sigmask(SIG_BLOCK, &blocked, nullptr);
    nothing_is_inherited_or_left_behind(SIG_DFL, {"acp", "stays"});
    nothing_is_inherited_or_left_behind(SIG_IGN, {"acp"});
    nothing_is_inherited_or_left_behind(reap_all, {"acp"});
#endif
    CHECK(lb_client_shutdown(30000) == LB_STREAM_OK);
}
