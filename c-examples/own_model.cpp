// An agent with one tool, whose model runs in this process through llama.cpp. It needs no HTTP.
// usage: own_model MODEL.gguf QUESTION, for a model that was trained on ChatML
#include <llama.h>

#include <future>
#include <iostream>
#include <lbstream/chat_agent.hpp>

#include "printable.hpp"

using namespace lbstream;

constexpr std::size_t context_tokens = 2048, longest_reply = 256;
constexpr std::string_view call_start = "<tool_call>", call_end = "</tool_call>";

class Model {
public:
    explicit Model(const char *path)
        : model_(llama_model_load_from_file(path, llama_model_default_params()), llama_model_free) {}

    explicit operator bool() const { return model_ != nullptr; }

    void answer(ModelReply reply) const {
        std::vector<llama_token> tokens = prompt_of(reply.history().view());
        const std::size_t prompt_size = tokens.size();
        if (prompt_size + longest_reply > context_tokens)
            return reply.fail(ErrorCause::ContextOverflow, "the chat is too long");

        llama_context_params params = llama_context_default_params();
        params.n_ctx = params.n_batch = context_tokens;
        params.n_threads = params.n_threads_batch = 2;
        const Owned<llama_context> context(llama_init_from_model(model_.get(), params), llama_free);
        const Owned<llama_sampler> sampler(llama_sampler_init_greedy(), llama_sampler_free);

        std::string held; // Text that is a call, or may become one.
        std::size_t count = 0;
        for (; count < longest_reply && !reply.is_cancelled() && held.find(call_end) == held.npos; count++) {
            if (!context ||
                llama_decode(context.get(), llama_batch_get_one(tokens.data(), static_cast<int>(tokens.size()))) != 0)
                return reply.fail(ErrorCause::Other, "the model failed");
            tokens = {llama_sampler_sample(sampler.get(), context.get(), -1)};
            if (llama_vocab_is_eog(vocabulary(), tokens[0])) break;
            char piece[256];
            held.append(piece, static_cast<std::size_t>(std::max(
                                   llama_token_to_piece(vocabulary(), tokens[0], piece, sizeof piece, 0, false), 0)));
            if (held.substr(0, call_start.size()) != call_start.substr(0, held.size()))
                reply.add_text(std::exchange(held, ""));
        }

        if (const std::size_t end = held.find(call_end); end != held.npos) {
            const JsonDocument call(held.substr(call_start.size(), end - call_start.size()));
            reply.add_call(call.text("/name").value, call.subtree("/arguments").value);
        } else if (count == longest_reply || held.size() >= call_start.size()) {
            reply.set_stop_reason(StopReason::MaxTokens);
        } else {
            reply.add_text(held);
        }
        reply.set_usage(prompt_size, count);
        reply.finish();
    }

private:
    template <class T>
    using Owned = std::unique_ptr<T, void (*)(T *)>;

    const llama_vocab *vocabulary() const { return llama_model_get_vocab(model_.get()); }

    std::vector<llama_token> prompt_of(const HistoryView &chat) const {
        std::vector<llama_token> tokens;
        // Only our own markers are read as special tokens, so no text can pass for another role's.
        const auto add = [&](const std::string &text, bool is_marker) {
            std::vector<llama_token> more(text.size() + 1);
            const int size = static_cast<int>(text.size());
            more.resize(static_cast<std::size_t>(
                llama_tokenize(vocabulary(), text.data(), size, more.data(), size + 1, false, is_marker)));
            tokens.insert(tokens.end(), more.begin(), more.end());
        };
        const auto say = [&](const std::string &role, const std::string &text) {
            add("<|im_start|>" + role + "\n", true);
            add(text, false);
            add("<|im_end|>\n", true);
        };

        std::string system = chat.instructions + chat.summary + "\nYou can call these tools:\n";
        for (const HistoryTool &tool : chat.tools)
            system += tool.name + ": " + tool.description + " " + tool.schema_json + "\n";
        say("system", system);
        for (const HistoryMessage &message : chat.messages) {
            if (!message.is_sent) continue;
            for (const MessagePart &part : message.parts) {
                if (part.kind == MessagePartKind::Text)
                    say(message.role == HistoryRole::Model ? "assistant" : "user", part.text);
                if (part.kind == MessagePartKind::Result) say("tool", part.text);
                if (part.kind == MessagePartKind::Call)
                    say("assistant", "<tool_call>\n{\"name\": " + json_of(part.call->name) +
                                         ", \"arguments\": " + part.call->input_json + "}\n</tool_call>");
            }
        }
        add("<|im_start|>assistant\n", true);
        return tokens;
    }

    Owned<llama_model> model_;
};

struct Share {
    std::string symbol;
};
LB_FIELDS(Share, symbol);

// A very small model calls a tool only by imitation. The prices are made up.
static void add_examples(History &history) {
    for (const auto &[symbol, price] :
         {std::pair<std::string, std::string>{"ACME", "$12.75"}, {"ZETA", "$301.40"}, {"MOON", "$7.05"}}) {
        history.add_user_text("Look up " + symbol + ".");
        history.add_model_call("get_quote", json_of(Share{symbol}));
        history.add_tool_result(0, symbol + " costs " + price);
        history.add_model_text("One share of " + symbol + " is " + price + ".");
    }
}

int main(int argc, char **argv) {
    llama_log_set([](ggml_log_level, const char *, void *) {}, nullptr);
    ggml_backend_load_all();
    const Model model(argc == 3 ? argv[1] : "");
    if (!model) {
        std::cerr << "usage: own_model MODEL.gguf QUESTION\n";
        return 2;
    }

    // The callback must not block, so the model works on a thread.
    std::future<void> work;
    const auto start = [&](ModelReply reply) {
        work = std::async(std::launch::async, &Model::answer, &model, std::move(reply));
    };
    ChatAgent agent(Provider("llama", start), argv[1]);
    agent.add_tool<Share>("get_quote", "The price of a share",
                          [](const Share &share) { return share.symbol + " costs $48.20"; });
    add_examples(agent.history());

    auto run = agent.ask(argv[2]);
    for (const auto &item : run) {
        if (item->text_delta) std::cout << printable(item->text_delta->delta) << std::flush;
        if (item->tool_result) std::cout << "[" << printable(item->tool_result->result.content) << "]\n";
        if (item->error) std::cerr << printable(item->error->message);
    }
    std::cout << '\n';
    return run.is_answered() ? 0 : 1;
}
