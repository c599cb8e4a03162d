// Times lbstream and its peers on the same bytes, in turns, and prints the medians of five runs' CPU time.
#include <decoder.hpp>
#include <nlohmann/json.hpp>
#include <simdjson.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <ctime>
#include <functional>
#include <string_view>
#include <utility>
#include <vector>

extern "C" size_t official_decode(const char *bytes, size_t len, size_t piece);

namespace {

constexpr size_t piece = 16384;
constexpr int runs = 5;
volatile size_t sink;

template <auto Next, auto Free, class Event>
size_t with_lbstream(std::string_view input, uint32_t dialect) {
    lb_decoder_t *decoder = lb_decoder_new(dialect);
    size_t events = 0;
    for (bool more = true; more; input.remove_prefix(std::min(piece, input.size()))) {
        more = !input.empty();
        more ? lb_decoder_feed(decoder, input.data(), std::min(piece, input.size())) : lb_decoder_finish(decoder);
        Event *event;
        lb_stream_status_t status;
        while ((status = Next(decoder, &event)) == LB_STREAM_OK || status == LB_STREAM_BAD_FRAME) {
            events += event != nullptr;
            Free(event);
        }
    }
    lb_decoder_free(decoder);
    return events;
}

template <class Event>
size_t with_classes(std::string_view input, uint32_t dialect) {
    lbstream::BasicDecoder<Event> decoder(static_cast<lbstream::Dialect>(dialect));
    size_t events = 0;
    for (bool more = true; more; input.remove_prefix(std::min(piece, input.size()))) {
        more = !input.empty();
        for (const auto &item : more ? decoder.feed(input.substr(0, piece)) : decoder.finish()) {
            events += static_cast<bool>(item);
            sink = static_cast<size_t>(item->kind);
        }
    }
    return events;
}

size_t big_endian(std::string_view bytes) {
    size_t number = 0;
    for (unsigned char byte : bytes.substr(0, 4)) number = number << 8 | byte;
    return number;
}

// The JSON peers get the whole input at once and the cheapest framing: each object on its own line,
// or Bedrock's payloads with no header read and no checksum checked.
template <class Read>
size_t for_each_frame(std::string_view input, Read read) {
    size_t frames = 0;
    while (input.size() > 16 && input[0] == '\0') {
        const size_t total = std::max<size_t>(big_endian(input), 16), headers = big_endian(input.substr(4));
        frames += read(input.substr(12 + headers, total - headers - 16));
        input = input.substr(total);
    }
    while (!input.empty()) {
        std::string_view line = input.substr(0, input.find('\n'));
        input.remove_prefix(std::min(line.size() + 1, input.size()));
        if (line.substr(0, 5) == "data:") line.remove_prefix(line.substr(5, 1) == " " ? 6 : 5);
        if (line.substr(0, 1) == "{") frames += read(line);
    }
    return frames;
}

size_t read_every_member(simdjson::ondemand::value value) {
    using simdjson::ondemand::json_type;
    size_t sum = 0;
    switch (value.type()) {
    case json_type::object:
        for (auto member : value.get_object()) {
            sum += member.escaped_key().value().size();
            sum += read_every_member(member.value());
        }
        return sum;
    case json_type::array:
        for (auto item : value.get_array()) sum += read_every_member(item.value());
        return sum;
    case json_type::string: return value.get_string().value().size();
    case json_type::number: return value.get_number().value().is_double();
    case json_type::boolean: return value.get_bool().value();
    default: return value.is_null().value();
    }
}

uint32_t dialect_of(std::string_view input) {
    lb_decoder_t *decoder = lb_decoder_new(LB_DIALECT_AUTO);
    lb_decoder_feed(decoder, input.data(), input.size());
    lb_agent_event_t *first;
    lb_decoder_next_agent_event(decoder, &first);
    lb_agent_event_free(first);
    const uint32_t dialect = lb_decoder_dialect(decoder);
    lb_decoder_free(decoder);
    return dialect;
}

struct Contender {
    const char *name;
    std::function<size_t()> decode;
    std::vector<double> microseconds{};
    double spent = 0;
    int passes = 0;

    void take_turn() {
        using Clock = std::chrono::steady_clock;
        const auto start = Clock::now();
        const std::clock_t cpu_start = std::clock();
        for (; Clock::now() - start < std::chrono::milliseconds(10); passes++) sink = decode();
        spent += 1e6 * static_cast<double>(std::clock() - cpu_start) / CLOCKS_PER_SEC;
    }

    void end_run() { microseconds.push_back(std::exchange(spent, 0) / std::exchange(passes, 0)); }

    double median() {
        std::sort(microseconds.begin(), microseconds.end());
        return microseconds[runs / 2];
    }
};

}

int main(int argc, char **argv) {
    simdjson::padded_string file;
    if (argc < 2 || simdjson::padded_string::load(argv[1]).get(file)) {
        std::fputs("usage: decode READABLE_FILE [DIALECT]\n", stderr);
        return 2;
    }
    const std::string_view input = file;
    uint32_t dialect = dialect_of(input);
    if (argc > 2 && !lb_dialect_from_name(argv[2], &dialect)) {
        std::fprintf(stderr, "there is no dialect %s\n", argv[2]);
        return 2;
    }
    const bool is_longbridge = dialect == LB_DIALECT_LONGBRIDGE;
    const auto ours =
        is_longbridge
            ? with_lbstream<lb_decoder_next, lb_conversation_stream_event_free, lb_conversation_stream_event_t>
            : with_lbstream<lb_decoder_next_agent_event, lb_agent_event_free, lb_agent_event_t>;

    const auto in_cpp =
        is_longbridge ? with_classes<lbstream::ConversationStreamEvent> : with_classes<lbstream::AgentEvent>;

    simdjson::ondemand::parser parser;
    const auto with_simdjson = [&](std::string_view json) {
        auto document = parser.iterate(json, json.size() + simdjson::SIMDJSON_PADDING);
        sink = read_every_member(document.get_value());
        return true;
    };
    const auto with_nlohmann = [](std::string_view json) { return nlohmann::json::parse(json).is_object(); };
    std::vector<Contender> contenders = {
        {"simdjson " SIMDJSON_VERSION " On-Demand", [&] { return for_each_frame(input, with_simdjson); }},
        {"lbstream", [&] { return ours(input, dialect); }},
        {"lbstream, in C++", [&] { return in_cpp(input, dialect); }},
        {"nlohmann/json", [&] { return for_each_frame(input, with_nlohmann); }},
    };
    if (is_longbridge) {
        contenders.push_back(
            {"the official SDK's way", [&] { return official_decode(input.data(), input.size(), piece); }});
    }

    for (Contender &contender : contenders) {
        try {
            contender.decode();
        } catch (const std::exception &error) {
            std::fprintf(stderr, "%s cannot read %s, so there is nothing to compare: %s\n", contender.name, argv[1],
                         error.what());
            return 1;
        }
    }
    for (int run = 0; run < runs; run++) {
        // Short turns, so that a busy neighbour slows all contenders alike.
        for (int turn = 0; turn < 30; turn++) {
            for (Contender &contender : contenders) contender.take_turn();
        }
        for (Contender &contender : contenders) contender.end_run();
    }
    std::printf("%s: %zu bytes; simdjson's kernel: %s\n%-28s %8s %10s %8s %10s\n", argv[1], input.size(),
                simdjson::get_active_implementation()->name().c_str(), "", "events", "us a pass", "MB/s", "x simdjson");
    for (Contender &it : contenders) {
        std::printf("%-28s %8zu %10.1f %8.0f %10.2f\n", it.name, it.decode(), it.median(),
                    static_cast<double>(input.size()) / it.median(), it.median() / contenders[0].median());
    }
}
