// An agent with one tool, for a server that speaks Chat Completions. agent.c speaks to any.
#include <curl/curl.h>
#include <lbstream/history.hpp>

#include <cstdlib>
#include <iostream>

#include "printable.hpp"

using namespace lbstream;

struct Download {
    History &history;
    AgentDecoder decoder{Dialect::OpenaiChat};

    void take(Items<AgentDecoder> items) {
        for (const auto &item : items) {
            history.push(item);
            if (item->text_delta) std::cout << printable(item->text_delta->delta) << std::flush;
            if (!item) std::cerr << printable(item.error().message) << '\n';
            if (item->error) std::cerr << printable(item->error->message) << '\n';
        }
    }
};

static std::size_t on_bytes(char *bytes, std::size_t size, std::size_t count, void *user_data) {
    auto &download = *static_cast<Download *>(user_data);
    download.take(download.decoder.feed({bytes, size * count}));
    return size * count;
}

// Sends the history, and reads the reply into it.
static HistoryOutcome ask(CURL *curl, History &history, const char *url) {
    const std::optional<std::string> body = history.request(Dialect::OpenaiChat);
    if (!body) return HistoryOutcome::Failed;
    Download download{history};
    curl_slist *headers = curl_slist_append(nullptr, "Content-Type: application/json");
    curl_easy_setopt(curl, CURLOPT_URL, url);
    curl_easy_setopt(curl, CURLOPT_HTTPAUTH, CURLAUTH_BEARER);
    curl_easy_setopt(curl, CURLOPT_XOAUTH2_BEARER, std::getenv("AGENT_KEY"));
    curl_easy_setopt(curl, CURLOPT_POSTFIELDS, body->c_str());
    curl_easy_setopt(curl, CURLOPT_HTTPHEADER, headers);
    curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, on_bytes);
    curl_easy_setopt(curl, CURLOPT_WRITEDATA, &download);
    if (const CURLcode failure = curl_easy_perform(curl)) std::cerr << curl_easy_strerror(failure) << '\n';
    curl_slist_free_all(headers);
    download.take(download.decoder.finish());
    std::cout << '\n';
    return history.finish();
}

int main(int argc, char **argv) {
    History history;
    if (argc != 4 || !history.add_user_text(argv[3])) {
        std::cerr << "usage: agent_cpp URL MODEL QUESTION\nAGENT_KEY may hold a key.\n";
        return 2;
    }
    history.set_model(argv[2]);
    history.add_tool("get_quote", "The price of a share",
                     R"({"type":"object","properties":{"symbol":{"type":"string"}},"required":["symbol"]})");

    // One handle keeps its connection from turn to turn.
    const std::unique_ptr<CURL, void (*)(CURL *)> curl(curl_easy_init(), curl_easy_cleanup);
    for (int turn = 0; turn < 10 && ask(curl.get(), history, argv[1]) == HistoryOutcome::Whole; turn++) {
        const auto calls = history.waiting_calls();
        if (calls.empty()) return 0;
        for (const auto &[index, call] : calls) {
            const auto symbol = JsonDocument(call.input_json).text("/symbol");
            if (call.name == "get_quote" && symbol.found()) {
                history.add_tool_result(index, symbol.value + " costs $48.20"); // A made-up price.
            } else {
                history.add_tool_result(index, "no such tool, or wrong arguments", true);
            }
        }
    }
    std::cerr << "no whole answer came\n";
    return 1;
}
