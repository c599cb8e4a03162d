// Measures the Longbridge client against lbstream-replay, which sets LONGBRIDGE_HTTP_URL. Linux only.
#include <lbstream.h>

#include <sys/resource.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <vector>

#include "process.hpp"

extern "C" size_t official_converse(const char *url);

namespace {

struct Run {
    std::string streamed;
    size_t events = 0;
    lb_call_t *call = nullptr;

    void start(const lb_client_t *client) {
        const auto on_event = [](lb_conversation_stream_event_t *event, const lb_stream_error_t *, const lb_call_t *,
                                 void *user_data) {
            Run &run = *static_cast<Run *>(user_data);
            run.events += event != nullptr;
            if (event && event->message && event->message->message_type[0] == 'a') run.streamed += event->message->text;
            lb_conversation_stream_event_free(event);
        };
        call = lb_client_conversation_streamed(client, "replay", "question", nullptr, nullptr, on_event, nullptr, this);
    }

    bool ends_with_the_right_answer() {
        const lb_reply_t *reply;
        lb_call_wait(call, -1, &reply);
        const bool right = reply->conversation && !streamed.empty() && streamed == reply->conversation->answer;
        lb_call_free(call);
        return right;
    }
};

int many_streams(const lb_client_t *client, size_t count) {
    rlimit files;
    getrlimit(RLIMIT_NOFILE, &files);
    files.rlim_cur = files.rlim_max;
    setrlimit(RLIMIT_NOFILE, &files);

    const auto start = std::chrono::steady_clock::now();
    std::vector<Run> runs(count);
    for (Run &run : runs) run.start(client);
    size_t right = 0;
    long threads = 0;
    for (Run &run : runs) {
        do {
            threads = std::max(threads, process_status("Threads:"));
        } while (lb_call_wait(run.call, 50, nullptr) == LB_STREAM_TIMED_OUT);
        right += run.ends_with_the_right_answer();
    }
    const std::chrono::duration<double> took = std::chrono::steady_clock::now() - start;
    std::printf("%zu paced streams: %zu right in %.1f s, at most %ld threads, peak memory %ld MB\n", count, right,
                took.count(), threads, peak_megabytes());
    return right == count ? 0 : 1;
}

int bulk_stream(const lb_client_t *client) {
    bool right = true;
    const double ours = median_cpu_per_event("lbstream", [&] {
        Run run;
        run.start(client);
        right &= run.ends_with_the_right_answer();
        return run.events;
    });
    setenv("LONGBRIDGE_REGION", "HK", 1);
    const double theirs = median_cpu_per_event("the longbridge crate",
                                               [] { return official_converse(std::getenv("LONGBRIDGE_HTTP_URL")); });
    std::printf("ratio: %.2f\n", ours / theirs);
    return right ? 0 : 1;
}

}

int main(int argc, char **argv) {
    lb_client_config_t *config;
    if (argc != 2 || !std::getenv("LONGBRIDGE_HTTP_URL") ||
        lb_client_config_from_apikey_env(&config, nullptr) != LB_STREAM_OK) {
        std::fputs("usage: lbstream-replay FILE -- client bulk|NUMBER_OF_STREAMS\n", stderr);
        return 2;
    }
    lb_client_t *client = lb_client_new(config);
    const int status =
        argv[1] == std::string("bulk") ? bulk_stream(client) : many_streams(client, std::strtoul(argv[1], nullptr, 10));
    lb_client_free(client);
    lb_client_config_free(config);
    return status;
}
