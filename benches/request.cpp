// Times writing the next request of a tool loop, in each dialect that has requests.
#include <lbstream.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstring>
#include <string>

namespace {

// Each turn is a sentence and a call from Chat Completions, and 1 kB of result.
lb_history_t *history_of(int turns) {
    lb_history_t *history = lb_history_new();
    lb_history_add_user_text(history, "How did Example Robotics do this week?");
    for (int turn = 0; turn < turns; turn++) {
        const std::string reply =
            R"({"choices":[{"delta":{"content":"Let me look that up.","tool_calls":[{"id":"call_)" +
            std::to_string(turn) +
            R"(","function":{"name":"quote","arguments":"{\"symbol\":\"EXRB.US\"}"}}]},"finish_reason":"tool_calls"}]})";
        lb_decoder_t *decoder = lb_decoder_new(LB_DIALECT_OPENAI_CHAT);
        lb_decoder_feed(decoder, reply.data(), reply.size());
        lb_decoder_finish(decoder);
        for (lb_agent_event_t *event; lb_decoder_next_agent_event(decoder, &event) == LB_STREAM_OK;) {
            lb_history_push_agent_event(history, event);
            lb_agent_event_free(event);
        }
        lb_decoder_free(decoder);
        lb_history_finish(history);
        lb_history_add_tool_result(history, 0, std::string(1000, 'x').c_str(), false);
    }
    return history;
}

// 0 if the dialect has no requests.
size_t write_request(const lb_history_t *history, uint32_t dialect) {
    char *request;
    if (lb_history_request(history, dialect, nullptr, &request, nullptr) != LB_STREAM_OK) return 0;
    const size_t bytes = std::strlen(request);
    lb_string_free(request);
    return bytes;
}

double median_microseconds(const lb_history_t *history, uint32_t dialect) {
    constexpr int passes = 200;
    double runs[5];
    for (double &run : runs) {
        const auto start = std::chrono::steady_clock::now();
        for (int pass = 0; pass < passes; pass++) write_request(history, dialect);
        run = std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - start).count() / passes;
    }
    std::sort(runs, runs + 5);
    return runs[2];
}

}

int main() {
    std::printf("%-12s %6s %8s %8s\n", "dialect", "turns", "bytes", "us");
    for (int turns : {10, 100}) {
        lb_history_t *history = history_of(turns);
        for (uint32_t dialect = 0; *lb_dialect_name(dialect); dialect++) {
            const size_t bytes = write_request(history, dialect);
            if (bytes == 0) continue;
            std::printf("%-12s %6d %8zu %8.1f\n", lb_dialect_name(dialect), turns, bytes,
                        median_microseconds(history, dialect));
        }
        lb_history_free(history);
    }
}
