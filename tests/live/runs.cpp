// Runs on each route of a real server.
// usage: runs llama.cpp|ollama|early URL REQUEST, or: runs delegate LLAMA_URL REQUEST OLLAMA_URL
// Here, the request to Gemini has examples of the tool's use
#include <atomic>

#include "../cpp/runs.hpp"

using namespace std::chrono_literals;
using longbridge::Timeout;

struct Route {
    const char *name;
    Provider provider;
};

static std::string examples;
static const char share_schema[] =
    R"({"type":"object","properties":{"symbol":{"type":"string"}},"required":["symbol"]})";

static History history_of_examples() {
    History history = History::from_request(Dialect::Gemini, examples).value();
    history.set_model("smollm2");
    CHECK(history.set_temperature(0)); // On the routes that it imitates, Ollama ignores the model's own.
    return history;
}

static ChatAgent agent_on(const Provider &provider) {
    ChatAgent agent(provider, "");
    agent.history() = history_of_examples();
    agent.add_tool("get_quote", "The price of a share", share_schema,
                   [](const JsonDocument &arguments) { return arguments.text("/symbol").value + " costs $48.20"; });
    return agent;
}

static void look_up(ChatAgent &agent, const std::string &symbol) {
    const Seen seen(agent.ask("Look up " + symbol + "."));
    printf("  [%s] %s%s\n", seen.results.c_str(), seen.text.c_str(), seen.error.c_str());
    // So small a model may misspell the symbol.
    CHECK(seen.is_whole() && has(seen.results, " costs $48.20") && has(seen.text, "48.20"));
}

static void a_cancelled_chat_takes_a_further_question(const Provider &provider) {
    ChatAgent agent = agent_on(provider);
    auto run = agent.ask("Look up NOVA.");
    std::optional<StopReason> ending;
    for (const auto &item : run) {
        if (item->text_delta) run.cancel();
        if (item->complete) ending = item->complete->result.stop_reason;
    }
    CHECK(ending == StopReason::Cancelled);
    look_up(agent, "BOLT");
}

static void an_overflow_names_its_cause(const Provider &provider) {
    ChatAgent agent = agent_on(provider);
    std::string filler;
    while (filler.size() < 12000) filler += "word ";
    CHECK(agent.history().edit_user_text(0, filler) && agent.history().add_model_text("Noted."));
    agent.settings().set_trim_at_overflow(false);
    CHECK(Seen(agent.ask("Say hello.")).cause == ErrorCause::ContextOverflow);
}

// The context has 1,024 tokens, and each question over 300.
static void a_chat_goes_on_to_five_times_the_context(const Provider &provider) {
    ChatAgent agent(provider, "smollm2");
    int asked = 0, answered = 0, cut = 0, summaries = 0, unsummarised = 0;
    for (; asked < 17 && unsummarised < 3; asked++) {
        std::string question;
        while (question.size() < 1400) question += "The ship came in at dawn, and the crew unloaded the tea. ";
        for (const auto &item : agent.ask(question + "This was on day " + std::to_string(asked) + ". What came in?")) {
            summaries += item->context_compacted.has_value();
            if (item->error) {
                CHECK(item->error->cause == ErrorCause::ContextOverflow && has(item->error->message, "whole summary"));
                unsummarised++;
            }
            if (!item->complete) continue;
            answered += item->complete->result.stop_reason == StopReason::EndTurn;
            cut += item->complete->result.stop_reason == StopReason::MaxTokens;
        }
    }
    printf("  of %d questions, %d were answered and %d cut, with %d summaries; at %d the model ended no summary\n",
           asked, answered, cut, summaries, unsummarised);
    CHECK(answered + cut + unsummarised == asked && summaries + unsummarised > 0);
    const std::string saved = agent.history().to_json();
    for (int day = 0; day < asked; day++) CHECK(has(saved, ("day " + std::to_string(day) + ".").c_str()));
}

// So small a model calls only the tool of its examples, so the subagent stands behind that name.
static void a_model_delegates_to_a_second_server(const Provider &first, const Provider &second) {
    ChatAgent parent(first, ""), child = agent_on(second);
    parent.history() = history_of_examples();
    parent.settings().add_async_tool("get_quote", "The price of a share", share_schema,
                                     [&](Job job) { job.delegate(child.ask("Look up EXRB.")); });
    int of_child = 0;
    std::string result;
    auto run = parent.ask("Look up EXRB.");
    for (const auto &item : run) {
        if (item->error) puts(item->error->message.c_str());
        of_child += item->subagent.has_value();
        if (item->tool_result) result = item->tool_result->result.content;
    }
    printf("  %d events of the child, which said: %s\n", of_child, result.c_str());
    CHECK(run.is_answered() && of_child > 0 && has(result, "48.20"));
}

static void the_model_is_listed(const Provider &provider) {
    std::string ids;
    const auto note = [&](auto result) {
        CHECK(result);
        for (const auto &model : result->models) ids += model.id;
    };
    provider.models(note).wait();
    CHECK(has(ids, "smollm2"));
}

// The server refuses the connection at first, and then answers 503 until its model is loaded.
static void an_early_question_waits_for_the_model(Provider provider) {
    std::atomic<int> refusals = 0;
    const Logger logger(LogLevel::Info, [&](auto, auto line) { refusals += line.find("status 503") != line.npos; });
    ChatAgent agent =
        agent_on(provider.set_timeout(Timeout::RetryDelay, 5ms).set_timeout(Timeout::LongestRetryDelay, 5ms));
    agent.settings().set_retries(100000);
    look_up(agent, "EXRB");
    printf("  after %d replies with the status 503\n", refusals.load());
    CHECK(refusals > 0);
}

int main(int argc, char **argv) {
    CHECK(argc >= 4);
    const std::string server = argv[1], url = argv[2];
    examples = argv[3];
    setvbuf(stdout, nullptr, _IOLBF, BUFSIZ); // A failed check aborts.
    std::vector<Route> routes = {
        {"Chat Completions", Provider("llama.cpp").set_url(url + "/v1")},
        {"Messages", Provider("anthropic").set_url(url)},
        {"Responses", Provider("openai").set_url(url + "/v1")},
    };
    if (server == "early") {
        an_early_question_waits_for_the_model(routes[0].provider);
        return 0;
    }
    if (server == "delegate") {
        a_model_delegates_to_a_second_server(routes[0].provider, Provider("ollama").set_url(argv[4]));
        return 0;
    }
    if (server == "ollama") routes.push_back({"Ollama's own", Provider("ollama").set_url(url)});

    for (const auto &[name, provider] : routes) {
        printf("%s: a tool loop, a cancel and a further question, and the list of models\n", name);
        ChatAgent agent = agent_on(provider);
        look_up(agent, "EXRB");
        a_cancelled_chat_takes_a_further_question(provider);
        the_model_is_listed(provider);
        // On the routes that it imitates, Ollama cannot be asked to refuse a prompt that is too long.
        if (server == "ollama" && provider.dialect() != Dialect::Ollama) continue;
        printf("%s: an overflow\n", name);
        an_overflow_names_its_cause(provider);
    }

    puts("a long chat, with the default settings");
    a_chat_goes_on_to_five_times_the_context(server == "ollama" ? routes.back().provider : routes[0].provider);

    puts("a change of provider at each question");
    ChatAgent agent = agent_on(routes[0].provider);
    const char *symbols[] = {"EXRB", "NOVA", "BOLT", "IRON"};
    for (std::size_t at = 0; at < routes.size(); at++) {
        agent.provider() = routes[at].provider;
        look_up(agent, symbols[at]);
    }
}
