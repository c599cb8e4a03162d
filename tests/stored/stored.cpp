// Stores things and opens them again, for stored.py. It prints one result a line.
#include <agent_context.hpp>
#include <decoder.hpp>
#include <history.hpp>
#include <transcript.hpp>

#include <iostream>
#include <iterator>
#include <sstream>

using namespace longbridge;
using namespace longbridge::agent;

static std::string all_input() { return std::string(std::istreambuf_iterator<char>(std::cin), {}); }

template <class... Values>
static void print(const Values &...values) {
    std::ostringstream text;
    ((text << values << '|'), ...);
    for (char c : text.str()) std::cout << (c == '\n' || c == '\r' ? ' ' : c);
}

static void print_steps(const std::vector<Step> &steps) {
    for (const Step &it : steps) {
        print("step", int(it.kind), int(it.status), it.id, it.name, it.title, it.arguments, it.elapsed_time, it.result,
              it.error, it.children.size());
        print_steps(it.children);
    }
}

// All but the live reasoning, which is not saved.
static void print_view(const TranscriptView &view) {
    print(int(view.status), view.chat_uid, view.message_id, view.title, view.query, view.masked_query, view.answer,
          view.is_thinking, view.stage_title, view.plan_json, view.elapsed_time, view.bad_frames);
    print(view.usage.input_tokens, view.usage.output_tokens, view.usage.cache_read_tokens,
          view.usage.cache_write_tokens, view.usage.reasoning_tokens);
    print_steps(view.steps);
    for (const auto &it : view.sources) {
        print("source", it.index, it.ref_type, it.id, it.title, it.url, it.description, it.publisher);
    }
    for (const auto &it : view.further_questions) print("further", it);
    for (const auto &it : view.open_questions) {
        print("open", int(it.kind), it.key, it.question, it.multi_select, it.interaction_type, it.tool_name,
              it.tool_args_json);
        for (const auto &option : it.options) print(option.label, option.description);
    }
    for (const auto &it : view.reasoning_blocks)
        print("block", int(it.kind), it.text, it.signature.value_or("-"), it.data);
    if (view.error) print("error", view.error->code, view.error->message);
    std::cout << '\n';
}

// Each event's JSON, then the transcript's as saved after that event; at the end, the live view.
template <class Event>
static int store(Dialect dialect) {
    BasicDecoder<Event> decoder(dialect);
    Transcript transcript;
    const auto keep = [&](const Item<Event> &item) {
        if (!item) return;
        transcript.push(item);
        std::cout << item.to_json() << '\n' << transcript.to_json() << '\n';
    };
    for (const auto &item : decoder.feed(all_input())) keep(item);
    for (const auto &item : decoder.finish()) keep(item);
    print_view(transcript.view());
    return 0;
}

// Each stored event's JSON again; at the end, the view that they fold into.
template <class Event>
static int open_events() {
    Transcript transcript;
    for (std::string line; std::getline(std::cin, line);) {
        const auto item = Item<Event>::from_json(line);
        if (!item) {
            std::cerr << item.error().message << '\n';
            return 1;
        }
        transcript.push(item);
        std::cout << item.to_json() << '\n';
    }
    print_view(transcript.view());
    return 0;
}

// Each transcript's view, and then its JSON again.
static int open_transcripts() {
    for (std::string line; std::getline(std::cin, line);) {
        StreamError error;
        const auto transcript = Transcript::from_json(line, &error);
        if (!transcript) {
            std::cerr << error.message << '\n';
            return 1;
        }
        print_view(transcript->view());
        std::cout << transcript->to_json() << '\n';
    }
    return 0;
}

// The view of a transcript that was saved in mid-run, and then took the rest of the events.
template <class Event>
static int go_on() {
    std::string line;
    std::getline(std::cin, line);
    auto transcript = Transcript::from_json(line);
    if (!transcript) return 1;
    while (std::getline(std::cin, line)) transcript->push(Item<Event>::from_json(line));
    print_view(transcript->view());
    return 0;
}

static void answer_all(History &history) {
    for (const auto &waiting : history.waiting_calls()) history.add_tool_result(waiting.index, "48.20", waiting.index);
    for (const auto &waiting : history.waiting_questions()) history.add_approval(waiting.index, true);
}

// A chat with the reply in it, saved while its calls wait, once they are answered, and after a further question.
static int store_history(Dialect dialect) {
    History history;
    history.set_model("a-model");
    history.set_instructions("Be brief.");
    history.add_tool("get_quote", "A share's price", R"({"type":"object","properties":{"symbol":{"type":"string"}}})");
    history.add_provider_tool(Dialect::Anthropic, R"({"type":"web_search_20250305","name":"web_search"})");
    history.add_user_text("What does this cost?");
    history.add_user_file("image/gif", "GIF89a");
    AgentDecoder decoder(dialect);
    for (const auto &item : decoder.finish(all_input())) history.push(item);
    history.finish();
    std::cout << history.to_json() << '\n';
    answer_all(history);
    std::cout << history.to_json() << '\n';
    history.add_user_text("And now?");
    std::cout << history.to_json() << '\n';
    return 0;
}

// What waits in a saved history, and then its request in each dialect.
static int open_history() {
    StreamError error;
    auto history = History::from_json(all_input(), &error);
    if (!history) {
        std::cerr << error.message << '\n';
        return 1;
    }
    print(history->num_exchanges());
    for (const auto &it : history->waiting_calls())
        print(it.index, it.request.id, it.request.name, it.request.input_json);
    for (const auto &it : history->waiting_questions()) print(it.index, it.request.id, it.request.message);
    std::cout << '\n';
    answer_all(*history);
    for (int dialect = int(Dialect::Anthropic); dialect <= int(Dialect::AgUi); dialect++) {
        std::cout << history->request(static_cast<Dialect>(dialect)).value_or("null") << '\n';
    }
    return 0;
}

// Signs in as "app" with the token in `folder`, and makes one call with it.
static int sign_in(const std::string &url, const std::string &folder) {
    OAuth oauth;
    OAuthBuilder builder("app");
    builder.set_http_url(url).set_token_folder(folder);
    builder.build([](const std::string &) { std::_Exit(1); }, [&](auto result) { oauth = *result; }).wait();
    bool listed = false;
    AgentContext::create(Config::from_oauth(oauth)).workspaces([&](auto result) { listed = result.is_ok(); }).wait();
    return listed ? 0 : 1;
}

int main(int argc, char **argv) {
    const std::vector<std::string> words(argv + 1, argv + argc);
    const std::string &command = words.at(0);
    if (command == "sign-in") return sign_in(words.at(1), words.at(2));
    if (command == "open-transcripts") return open_transcripts();
    if (command == "store-history") return store_history(static_cast<Dialect>(std::stoi(words.at(1))));
    if (command == "open-history") return open_history();
    const bool as_agent_events = words.at(1) == "agent";
    if (command == "go-on") return as_agent_events ? go_on<AgentEvent>() : go_on<ConversationStreamEvent>();
    if (command == "open-events") {
        return as_agent_events ? open_events<AgentEvent>() : open_events<ConversationStreamEvent>();
    }
    const auto dialect = static_cast<Dialect>(std::stoi(words.at(2)));
    return as_agent_events ? store<AgentEvent>(dialect) : store<ConversationStreamEvent>(dialect);
}
