// Measures runs on a provider against lbstream-replay, which sets LBSTREAM_PROVIDER_URL. Linux only.
#include <curl/curl.h>
#include <lbstream.h>

#include <chrono>
#include <cstdlib>
#include <cstring>
#include <deque>
#include <thread>

#include "process.hpp"

namespace {

using Clock = std::chrono::steady_clock;

lb_history_t *question() {
    lb_history_t *history = lb_history_new();
    lb_history_set_model(history, "synthetic");
    lb_history_add_user_text(history, "How did Example Robotics do this week?");
    return history;
}

struct Run {
    lb_event_stream_t *stream;
    std::string streamed{};
    size_t deltas = 0;
    bool is_right = false;

    explicit Run(const lb_provider_t *provider) {
        lb_history_t *history = question();
        stream = lb_provider_run(provider, history, nullptr);
        lb_history_free(history);
    }
    Run(const Run &) = delete;
    ~Run() { lb_event_stream_free(stream); }

    // Takes events until one does not come in time, and says whether more may come.
    bool pull(int64_t wait_ms) {
        lb_agent_event_t *event;
        lb_stream_status_t status;
        while ((status = lb_event_stream_next_agent_event(stream, wait_ms, &event)) == LB_STREAM_OK) {
            if (event->text_delta) streamed += event->text_delta->delta, deltas++;
            if (event->complete) is_right = deltas > 0 && streamed == event->complete->result->answer;
            lb_agent_event_free(event);
        }
        return status == LB_STREAM_NEED_INPUT;
    }
};

// The same work with a program's own HTTP.
struct OwnHttp {
    lb_history_t *history = question();
    lb_decoder_t *decoder = lb_decoder_new(LB_DIALECT_OPENAI_CHAT);
    std::string streamed{};
    size_t deltas = 0;

    ~OwnHttp() { lb_history_free(history), lb_decoder_free(decoder); }

    void drain() {
        for (lb_agent_event_t *event; lb_decoder_next_agent_event(decoder, &event) == LB_STREAM_OK;) {
            lb_history_push_agent_event(history, event);
            if (event->text_delta) streamed += event->text_delta->delta, deltas++;
            lb_agent_event_free(event);
        }
    }

    static size_t on_bytes(char *bytes, size_t, size_t len, void *self) {
        lb_decoder_feed(static_cast<OwnHttp *>(self)->decoder, bytes, len);
        static_cast<OwnHttp *>(self)->drain();
        return len;
    }

    bool ask(CURL *curl, const lb_provider_t *provider) {
        lb_provider_request_t *request;
        if (lb_provider_request(provider, history, nullptr, &request, nullptr) != LB_STREAM_OK) return false;
        curl_easy_setopt(curl, CURLOPT_URL, request->url);
        curl_easy_setopt(curl, CURLOPT_POSTFIELDS, request->body);
        curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, on_bytes);
        curl_easy_setopt(curl, CURLOPT_WRITEDATA, this);
        curl_easy_perform(curl);
        lb_provider_request_free(request);
        lb_decoder_finish(decoder);
        drain();
        lb_history_finish(history);
        return lb_history_outcome(history) == LB_HISTORY_OUTCOME_WHOLE;
    }
};

bool one_long_run(const lb_provider_t *provider) {
    bool is_right = true;
    const double ours = median_cpu_per_event("a run", [&] {
        Run run(provider);
        run.pull(-1);
        is_right &= run.is_right;
        return run.deltas;
    });
    CURL *curl = curl_easy_init();
    const double theirs = median_cpu_per_event("libcurl and a decoder", [&] {
        OwnHttp own;
        is_right &= own.ask(curl, provider);
        return own.deltas;
    });
    curl_easy_cleanup(curl);
    std::printf("ratio: %.2f\n", ours / theirs);
    return is_right;
}

bool many_runs(const lb_provider_t *provider, size_t count) {
    std::deque<Run> runs;
    while (runs.size() < count) runs.emplace_back(provider);
    long threads = 0;
    for (bool any_is_open = true; any_is_open; std::this_thread::sleep_for(std::chrono::milliseconds(16))) {
        any_is_open = false;
        for (Run &run : runs) any_is_open |= run.pull(0);
        threads = std::max(threads, process_status("Threads:"));
    }
    const auto right =
        static_cast<size_t>(std::count_if(runs.begin(), runs.end(), [](auto &run) { return run.is_right; }));
    std::printf("%zu paced runs: %zu right, at most %ld threads, peak memory %ld MB\n", count, right, threads,
                peak_megabytes());
    return right == count;
}

// One thread waits for the next event, and another cancels.
bool cancel_in_silence(const lb_provider_t *provider) {
    Run run(provider);
    if (!run.pull(1000) || run.deltas == 0) return false;
    Clock::time_point cancelled;
    std::thread canceller([&] {
        std::this_thread::sleep_for(std::chrono::milliseconds(100));
        cancelled = Clock::now();
        lb_event_stream_cancel(run.stream);
    });
    run.pull(-1);
    const auto returned = Clock::now();
    canceller.join();
    std::printf("a cancel while the server is silent returns control in %.2f ms\n",
                std::chrono::duration<double, std::milli>(returned - cancelled).count());
    return true;
}

bool measure(const lb_provider_t *provider, const char *what) {
    if (std::strcmp(what, "bulk") == 0) return one_long_run(provider);
    if (std::strcmp(what, "cancel") == 0) return cancel_in_silence(provider);
    return many_runs(provider, std::strtoul(what, nullptr, 10));
}

}

int main(int argc, char **argv) {
    lb_provider_t *provider;
    if (argc != 2 || !std::getenv("LBSTREAM_PROVIDER_URL") ||
        lb_provider_new("openai-chat", &provider, nullptr) != LB_STREAM_OK) {
        std::fputs("usage: lbstream-replay --provider FILE -- runs bulk|cancel|NUMBER_OF_RUNS\n", stderr);
        return 2;
    }
    const bool is_right = measure(provider, argv[1]);
    lb_provider_free(provider);
    return is_right ? 0 : 1;
}
