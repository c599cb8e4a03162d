// A scripted program on a pipe: a coding agent with the argument `acp` or `full`, and an MCP server with `mcp`.
// With `mcp slow SECONDS` it starts late, and with `acp stays` it outlives its input.
#include <json_builder.hpp>
#include <json_lookup.hpp>

#include <chrono>
#include <iostream>
#include <thread>

#include "check.hpp"

#ifndef _WIN32
#include <fcntl.h>
#include <signal.h>
#include <unistd.h>
#endif

static void sleep_for(int seconds) { std::this_thread::sleep_for(std::chrono::seconds(seconds)); }

static void respond(const std::string &id, const char *member, const std::string &json) {
    std::cout << R"({"jsonrpc":"2.0","id":)" << id << ",\"" << member << "\":" << json << "}" << std::endl;
}

static std::string as_json(const std::string &text) { return JsonBuilder().set_text("", text).to_json().value_or(""); }

static void say(const std::string &text) {
    std::cout << R"({"method":"session/update","params":{"update":{"sessionUpdate":"agent_message_chunk",)"
              << R"("content":{"type":"text","text":)" << as_json(text) << "}}}}" << std::endl;
}

static std::string next_line() {
    std::string line;
    std::getline(std::cin, line);
    return line;
}

// Plays the sample between its handshake and its end, and gives the option that the host chose.
static std::string play_sample() {
    std::istringstream sample(contents_of("samples/acp.jsonl"));
    std::string chosen;
    for (std::string line; std::getline(sample, line);) {
        if (line.find("\"method\"") != line.npos) std::cout << line << std::endl;
        if (line.find("request_permission") != line.npos)
            chosen = JsonDocument(next_line()).text("/result/outcome/optionId").value;
    }
    return chosen;
}

#ifndef _WIN32
static std::string inheritance(int hosts_descriptor) {
    sigset_t mask;
    struct sigaction action;
    sigprocmask(SIG_BLOCK, nullptr, &mask);
    sigaction(SIGCHLD, nullptr, &action);
    const bool is_clean = !sigismember(&mask, SIGUSR1) && !sigismember(&mask, SIGTERM) && action.sa_handler == SIG_DFL;
    return is_clean && getsid(0) == getpid() && fcntl(hosts_descriptor, F_GETFD) < 0 ? "clean" : "inherited";
}

// The child holds the write end of a FIFO for as long as it lives.
static void leave_child(const std::string &fifo) {
    const int held = open(fifo.c_str(), O_WRONLY);
    if (fork() == 0) {
        sleep_for(100);
        _exit(0);
    }
    close(held);
}
#endif

static void take_prompt(const std::string &id, const JsonDocument &message) {
    const std::string text = message.text("/params/prompt/0/text").value, argument = text.substr(text.find(' ') + 1);
    const auto is = [&](const char *command) { return text.rfind(command, 0) == 0; };
    if (is("die")) {
        std::cerr << "out of cheese, with " << getenv("PEER_KEY") << std::endl;
        exit(3);
    } else if (is("wait")) {
        say("waiting");
        if (is("wait after an error")) respond("null", "error", R"({"code":-32700,"message":"Parse error"})");
        next_line();
        say("too late");
        return respond(id, "result", R"({"stopReason":"cancelled"})");
    } else if (is("echo")) {
        say(message.subtree("/params").value);
    } else if (is("request")) {
        std::cout << argument << std::endl;
        say(next_line());
    } else if (is("choose")) {
        say(" " + play_sample());
#ifndef _WIN32
    } else if (is("inherit")) {
        say(inheritance(std::stoi(argument)));
    } else if (is("fork")) {
        leave_child(argument);
#endif
    } else {
        play_sample();
    }
    respond(id, "result", R"({"stopReason":"end_turn"})");
}

static void be_agent(const std::string &id, const std::string &method, const JsonDocument &message) {
    if (method == "initialize")
        respond(
            id, "result",
            R"({"protocolVersion":1,"agentCapabilities":{"loadSession":true,"promptCapabilities":{"image":true}}})");
    if (method == "session/new") respond(id, "result", R"({"sessionId":"session-1"})");
    if (method == "session/prompt") take_prompt(id, message);
    if (method == "session/load" && message.text("/params/sessionId").value == "locked") {
        respond(id, "error", R"({"code":-32000,"message":"Sign in first"})");
    } else if (method == "session/load") {
        say("from long ago");
        respond(id, "result", "{}");
    }
}

static void be_server(const std::string &id, const std::string &method, const JsonDocument &message) {
    if (method == "initialize") {
        respond(
            id, "result",
            R"({"protocolVersion":"2025-11-25","capabilities":{"tools":{}},"serverInfo":{"name":"peer","version":"1"}})");
    } else if (method == "tools/list") {
        respond(id, "result", R"({"tools":[{"name":"get_quote","inputSchema":{"type":"object"}}]})");
    } else if (method == "tools/call") {
        const std::string text = message.text("/params/arguments/symbol").value + " costs $48.20";
        if (!getenv("PEER_IS_SILENT"))
            respond(id, "result", R"({"content":[{"type":"text","text":)" + as_json(text) + "}]}");
    } else if (!id.empty()) {
        respond(id, "error", R"({"code":-32601,"message":"Method not found"})");
    }
}

// It wants a sign-in, has its model among its options, and says each request back in the next prompt.
static void be_full_agent(const std::string &id, const std::string &method, const JsonDocument &message) {
    static std::string heard;
    heard += method + message.subtree("/params").value;
    const auto options = [](const std::string &model) {
        return R"("configOptions":[{"id":"fast","type":"boolean","currentValue":false},{"id":"m","category":"model","type":"select","currentValue":")" +
               model + R"(","options":[{"group":"g","options":[{"value":"small"},{"value":"large"}]}]}])";
    };
    if (method == "initialize") {
        respond(
            id, "result",
            R"({"protocolVersion":1,"authMethods":[{"id":"key"},{"id":"tty","type":"terminal"}],"agentCapabilities":{"sessionCapabilities":{"list":{},"resume":{}}}})");
    } else if (method == "session/list") {
        respond(id, "result",
                message.text("/params/cursor").found() ? R"({"sessions":[{"sessionId":"b"}]})"
                                                       : R"({"sessions":[{"sessionId":"a"}],"nextCursor":"2"})");
    } else if (method == "session/resume" && heard.find("authenticate") == heard.npos) {
        respond(id, "error", R"({"code":-32000,"message":"Sign in first"})");
    } else if (method == "session/resume") {
        respond(id, "result",
                R"({"modes":{"currentModeId":"ask","availableModes":[{"id":"ask"},{"id":"auto"}]},)" +
                    options("small") + "}");
    } else if (method == "session/set_config_option") {
        respond(id, "result", "{" + options("large") + "}");
    } else if (method == "session/prompt") {
        static int dollars = 0;
        std::cout
            << R"({"method":"session/update","params":{"sessionId":"b","update":{"sessionUpdate":"usage_update","used":5,"size":9,"cost":{"currency":"USD","amount":)"
            << (dollars += 2) << "}}}}" << std::endl;
        say(heard);
        respond(id, "result", R"({"stopReason":"end_turn"})");
    } else {
        respond(id, "result", "{}");
    }
}

int main(int argc, char **argv) {
    CHECK(argc >= 2);
    std::cout << "A banner, which is no JSON" << std::endl;
    if (argc == 4) sleep_for(std::stoi(argv[3]));
    for (std::string line; std::getline(std::cin, line);) {
        const JsonDocument message(line);
        (same_text(argv[1], "acp") ? be_agent
         : same_text(argv[1], "full")
             ? be_full_agent
             : be_server)(message.subtree("/id").value, message.text("/method").value, message);
    }
    if (argc == 3) sleep_for(100);
}
