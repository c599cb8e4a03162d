// Serves the five model formats and AG-UI on loopback, in front of any provider.
#include <httplib.h>

#include <iostream>
#include <lbstream/encoder.hpp>
#include <lbstream/provider.hpp>

using namespace lbstream;
using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

constexpr std::size_t body_limit = 32 << 20;
// The HTTP head waits this long for an error's status. Only after it can the server tell that its client has left.
constexpr auto patience = 3s;
constexpr auto ping_interval = 10s;

// Destroying it stops the upstream request.
struct Reply {
    Encoder encoder;
    AgentEventStream upstream;
    std::string unsent{};
    bool has_ended = false;
    Clock::time_point last_sent = Clock::now();

    void read_a_little() {
        for (const auto &item : upstream.poll(100ms)) {
            unsent += encoder.push(item);
            if (unsent.size() > 1 << 16) return;
        }
        has_ended = upstream.state() != StreamState::NeedInput;
        if (has_ended) unsent += encoder.finish();
    }

    bool send_more(httplib::DataSink &sink) {
        if (unsent.empty() && !has_ended) read_a_little();
        if (unsent.empty() && Clock::now() - last_sent > ping_interval) unsent = encoder.ping();
        // The head has said 200, so an error that is a whole body can only be told by breaking off.
        if (encoder.http_status() != 200 || !sink.is_writable()) return false;
        if (!unsent.empty()) {
            if (!sink.write(unsent.data(), unsent.size())) return false;
            unsent.clear();
            last_sent = Clock::now();
        }
        if (has_ended) sink.done();
        return true;
    }
};

static void answer(const std::shared_ptr<Reply> &reply, httplib::Response &response) {
    while (reply->unsent.empty() && Clock::now() - reply->last_sent < patience) reply->read_a_little();
    Encoder &encoder = reply->encoder;
    if (reply->unsent.empty()) reply->unsent = encoder.ping();

    response.status = encoder.http_status();
    if (encoder.retry_after() > 0s) response.set_header("Retry-After", std::to_string(encoder.retry_after().count()));
    if (response.status != 200) return response.set_content(reply->unsent, encoder.content_type());
    response.set_chunked_content_provider(
        encoder.content_type(), [reply](std::size_t, httplib::DataSink &sink) { return reply->send_more(sink); });
}

static void refuse(Dialect format, int status, std::string_view words, httplib::Response &response) {
    Encoder encoder(format == Dialect::AgUi ? Dialect::OpenaiChat : format);
    const std::string body(encoder.fail(ErrorCause::InvalidRequest, words));
    response.status = status;
    response.set_content(body, encoder.content_type());
}

// Any web page can post to loopback, also under a name of its own, and would spend the provider's key.
static bool is_from_web_page(const httplib::Request &request) {
    const std::string host = request.get_header_value("Host"), name = host.substr(0, host.rfind(':'));
    return request.has_header("Origin") || (name != "127.0.0.1" && name != "localhost");
}

static auto handler_for(Dialect format, Provider provider, std::string model) {
    return [=](const httplib::Request &request, httplib::Response &response, const httplib::ContentReader &read) {
        if (is_from_web_page(request) || request.is_multipart_form_data())
            return refuse(format, 403, "this gateway serves no web page", response);
        std::string body;
        const bool is_whole =
            read([&](const char *bytes, std::size_t len) { return body.append(bytes, len).size() <= body_limit; });
        if (!is_whole) return refuse(format, 413, "the body is cut off, or has over 32 MiB", response);

        StreamError error;
        auto history = History::from_request(format, body, &error);
        if (!history) return refuse(format, 400, error.message, response);
        // Gemini has these two in its URL.
        if (format == Dialect::Gemini) history->set_model(request.matches[1].str());
        Encoder encoder(format, *history);
        if (format == Dialect::Gemini) encoder.set_streaming(request.matches[2] == "streamG");

        if (!model.empty()) history->set_model(model);
        if (const std::string lost = history->left_out(provider.dialect()); !lost.empty())
            std::cerr << "gateway: left out " + lost + "\n";
        RunSettings settings;
        settings.set_retries(0); // The client has its own.
        answer(std::make_shared<Reply>(Reply{std::move(encoder), provider.turn(*history, settings)}), response);
    };
}

int main(int argc, char **argv) {
    if (argc != 4 && argc != 5) {
        std::cerr << "usage: gateway PORT PROVIDER URL [MODEL]\n"
                     "The key comes from the provider's usual variable. With the port 0, a free one is printed.\n";
        return 2;
    }
    Provider provider(argv[2]);
    if (provider.set_url(argv[3]).error()) {
        std::cerr << "gateway: " << provider.error()->message << '\n';
        return 2;
    }

    httplib::Server server;
    server.new_task_queue = [] { return new httplib::ThreadPool(64); };
    server.set_tcp_nodelay(true);
    server.set_keep_alive_max_count(1); // Or the unread body of a refused request would be taken for the next.
    const std::pair<const char *, Dialect> routes[] = {
        {"/v1/chat/completions", Dialect::OpenaiChat},
        {"/v1/responses", Dialect::OpenaiResponses},
        {"/v1/messages", Dialect::Anthropic},
        {"/v1(?:beta)?/models/([^/:]{1,200}):(streamG|g)enerateContent", Dialect::Gemini},
        {"/api/chat", Dialect::Ollama},
        {"/ag-ui", Dialect::AgUi},
    };
    for (const auto &[path, format] : routes)
        server.Post(path, handler_for(format, provider, argc == 5 ? argv[4] : ""));

    int port = std::atoi(argv[1]);
    port = port == 0 ? server.bind_to_any_port("127.0.0.1") : server.bind_to_port("127.0.0.1", port) ? port : -1;
    if (port < 0) {
        std::cerr << "gateway: cannot listen on the port " << argv[1] << '\n';
        return 1;
    }
    std::cout << "http://127.0.0.1:" << port << std::endl;
    return server.listen_after_bind() ? 0 : 1;
}
