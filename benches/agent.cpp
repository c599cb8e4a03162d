// Measures jobs, subagents, long chats and the encoders on a callback's model, and a flood from a program. Linux only.
// usage: agent STREAM_OF_CHAT_COMPLETIONS
#include <acp_agent.hpp>
#include <chat_agent.hpp>
#include <encoder.hpp>

#include <sstream>
#include <thread>

#include "process.hpp"

using namespace lbstream;
using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

namespace {

struct Task {
    std::string task;
};
LB_FIELDS(Task, task);

double milliseconds_since(Clock::time_point start) {
    return std::chrono::duration<double, std::milli>(Clock::now() - start).count();
}

void expect(bool holds) {
    if (!holds) std::abort();
}

void pull_answer(AgentEventStream run) {
    for (lb_agent_event_t *event; lb_event_stream_next_agent_event(run.get(), -1, &event) == LB_STREAM_OK;)
        lb_agent_event_free(event);
    expect(run.is_answered());
}

// Every other turn of its model has so many calls.
ChatAgent calling(int count) {
    const auto answer = [count, has_called = false](ModelReply reply) mutable {
        has_called = !has_called;
        for (int i = 0; has_called && i < count; i++) reply.add_call("work", R"({"task":"Go."})");
        reply.add_text("Done.");
        reply.finish();
    };
    return ChatAgent(Provider("synthetic", answer), "m");
}

void slow_tools() {
    ChatAgent agent = calling(3);
    agent.add_tool<Task>("work", "",
                         on_thread([](const Task &) { return std::this_thread::sleep_for(500ms), "done"; }));
    const auto start = Clock::now();
    double longest = 0;
    for (auto run = agent.ask("Go."); run.state() == StreamState::NeedInput;) {
        const auto before = Clock::now();
        const bool has_item = run.next().has_value();
        longest = std::max(longest, milliseconds_since(before));
        if (!has_item) std::this_thread::sleep_for(1ms);
    }
    std::printf("three tools of 500 ms: %.0f ms, and the longest pull %.2f ms\n", milliseconds_since(start), longest);
}

void quick_tools() {
    median_cpu_per_event("a checked call", [] {
        for (int run = 0; run < 200; run++) {
            ChatAgent agent = calling(20);
            agent.settings().add_async_tool<Task>("work", "", [](Task, Job job) { job.finish("done"); });
            pull_answer(agent.ask("Go."));
        }
        return std::size_t{200 * 20};
    });
}

void subagents() {
    std::vector<ModelReply> waiting;
    const long threads_before = process_status("Threads:");
    const auto answer_when_all_ask = [&](ModelReply reply) {
        waiting.push_back(std::move(reply));
        if (waiting.size() < 100) return;
        std::printf("100 subagents at once: %ld more threads\n", process_status("Threads:") - threads_before);
        for (ModelReply &each : waiting) each.add_text("Done."), each.finish();
    };
    ChatAgent child(Provider("synthetic", answer_when_all_ask), "m"), parent = calling(100);
    pull_answer(parent.add_subagent("work", "", child).ask("Go."));
}

void long_chat() {
    const auto answer = [](ModelReply reply) {
        reply.set_usage(reply.history().request(Dialect::Anthropic).value().size() / 4, 50);
        reply.add_text(std::string(200, 'a'));
        reply.finish();
    };
    ChatAgent agent(Provider("synthetic", answer), "m");
    agent.settings().set_context_limit(2000);
    int exchanges = 0;
    for (const int length : {100, 1000, 10000}) {
        for (; exchanges < length; exchanges++) pull_answer(agent.ask("How is the tide?"));
        const History chat = agent.history().clone();
        median_cpu_per_event(("an exchange at " + std::to_string(length)).c_str(), [&] {
            for (int more = 0; more < 100; more++) pull_answer(agent.ask("How is the tide?"));
            agent.history() = chat.clone();
            return std::size_t{100};
        });
        median_cpu_per_event("  saving and opening", [&] {
            expect(History::from_json(chat.to_json()).has_value());
            return static_cast<std::size_t>(length);
        });
    }
}

// Decodes the stream, and has `take` free or keep each event.
template <class Take>
std::size_t decode(std::string_view stream, Take take) {
    AgentDecoder decoder(Dialect::OpenaiChat);
    std::size_t count = 0;
    for (; !stream.empty(); stream.remove_prefix(std::min<std::size_t>(stream.size(), 16384))) {
        (void)decoder.feed(stream.substr(0, 16384));
        for (lb_agent_event_t *event; lb_decoder_next_agent_event(decoder.get(), &event) == LB_STREAM_OK; count++)
            take(event);
    }
    return count;
}

void encoders(const std::string &stream) {
    median_cpu_per_event("decoding", [&] { return decode(stream, lb_agent_event_free); });
    for (Dialect format : {Dialect::OpenaiChat, Dialect::OpenaiResponses, Dialect::Anthropic, Dialect::Gemini,
                           Dialect::Ollama, Dialect::AgUi}) {
        median_cpu_per_event((std::string("  and writing ") + dialect_name(format)).c_str(), [&] {
            Encoder encoder(format);
            return decode(stream, [&](lb_agent_event_t *event) {
                lb_encoder_push(encoder.get(), event);
                lb_encoder_take(encoder.get(), nullptr);
                lb_agent_event_free(event);
            });
        });
    }
}

// The program never reads its input, and the host pulls nothing.
void flood(const char *name, const std::string &line) {
    const char *script =
        R"(read -r _; echo '{"id":1,"result":{"protocolVersion":1}}'; read -r _; echo '{"id":2,"result":{"sessionId":"s"}}'; read -r _; exec yes "$0")";
    const long before = process_status("VmRSS:");
    AcpAgent agent = AcpAgent::start({"sh", "-c", script, line});
    const auto run = agent.prompt("Go.");
    std::this_thread::sleep_for(2s);
    std::printf("a flood of %s for 2 s: %ld MB more\n", name, (process_status("VmRSS:") - before) / 1000);
}

}

int main(int argc, char **argv) {
    expect(argc == 2);
    subagents();
    flood("requests", R"({"id":7,"method":"fs/read_text_file"})");
    flood(
        "diffs",
        R"({"method":"session/update","params":{"update":{"sessionUpdate":"tool_call","toolCallId":"c","content":[{"type":"diff","newText":")" +
            std::string(50000, 'a') + "\"}]}}}");
    slow_tools();
    quick_tools();
    long_chat();
    std::ostringstream stream;
    stream << std::ifstream(argv[1]).rdbuf();
    encoders(stream.str());
}
