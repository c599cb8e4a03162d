// Keeps a conversation, and writes it as the next request to any provider.
#ifndef LB_STREAM_HISTORY_HPP
#define LB_STREAM_HISTORY_HPP

#include "decoder.hpp"
#include "json_lookup.hpp"

LB_STREAM_BEGIN_AGENT_NAMESPACE

/// A call or a question of the last turn that waits for the program.
template <class Request>
struct Waiting {
    /// The number to answer it under.
    std::size_t index = 0;
    /// What the model asked for.
    Request request;
};

/// A move-only history. One thread at a time may use it.
///
/// A function that gives false changed nothing, and `error` says why.
class History {
public:
    History() : handle_(lb_history_new()) {}

    /// Loads what `to_json` saved. On failure there is no value, and `*error` says why.
    static std::optional<History> from_json(std::string_view json, StreamError *error = nullptr) {
        lb_history_t *loaded = nullptr;
        lb_stream_error_t *cause = nullptr;
        if (ok(lb_history_from_json(json.data(), json.size(), &loaded, &cause))) return History(loaded);
        report(cause, error);
        return std::nullopt;
    }

    /// Sets the model that requests name. Gemini, Bedrock and AG-UI take none in the body.
    void set_model(std::string_view name) { lb_history_set_model(get(), CText(name)); }

    /// Sets the system prompt; "" for none.
    void set_instructions(std::string_view text) { lb_history_set_instructions(get(), CText(text)); }

    /// Offers a tool, in place of any of that name. `schema_json` is a JSON Schema of its arguments.
    bool add_tool(std::string_view name, std::string_view description, std::string_view schema_json = "") {
        return ok(lb_history_add_tool(get(), CText(name), CText(description), CText(schema_json)));
    }

    /// Offers a tool that only one dialect has, such as a web search, in that dialect's own form.
    bool add_provider_tool(Dialect dialect, std::string_view definition_json) {
        return ok(lb_history_add_provider_tool(get(), static_cast<std::uint32_t>(dialect), CText(definition_json)));
    }

    /// Withdraws all tools. Their earlier calls and results stay.
    void clear_tools() { lb_history_clear_tools(get()); }

    /// Adds text to the user's next message. Blank text is refused.
    bool add_user_text(std::string_view text) { return ok(lb_history_add_user_text(get(), CText(text))); }

    /// Adds the bytes of a PNG, JPEG, GIF or WebP file to the user's next message.
    bool add_user_image(std::string_view mime_type, std::string_view bytes) {
        return ok(lb_history_add_user_image(get(), CText(mime_type), bytes.data(), bytes.size()));
    }

    /// Takes note of an event of the reply, or of a bad frame.
    void push(const Item<AgentEvent> &item) {
        item ? lb_history_push_agent_event(get(), item.get()) : lb_history_push_bad_frame(get());
    }

    /// Says that the reply's stream ended, and tells what became of its last turn.
    HistoryOutcome finish() {
        lb_history_finish(get());
        return static_cast<HistoryOutcome>(lb_history_outcome(get()));
    }

    /// The last turn's calls without a result. A turn that is streaming, or was left out, has none.
    std::vector<Waiting<ToolCall>> waiting_calls() const { return waiting<ToolCall>(lb_history_next_call); }

    /// Gives the result of the last turn's call number `index`. `content` may hold any bytes.
    bool add_tool_result(std::size_t index, std::string_view content, bool is_error = false) {
        return ok(lb_history_add_tool_result_bytes(get(), index, content.data(), content.size(), is_error));
    }

    /// The last turn's `input_required` events without an answer.
    std::vector<Waiting<InputRequiredPayload>> waiting_questions() const {
        return waiting<InputRequiredPayload>(lb_history_next_question);
    }

    /// Answers the last turn's question number `index` with yes or no.
    bool add_approval(std::size_t index, bool approved) { return ok(lb_history_add_approval(get(), index, approved)); }

    /// Answers it with any JSON, as an AG-UI interrupt may ask; "" declines to answer.
    bool add_answer(std::size_t index, std::string_view answer_json) {
        return ok(lb_history_add_answer(get(), index, CText(answer_json)));
    }

    /// The whole body of the next request. `settings_json` is an object whose members win over the
    /// history's own. While a call has no result there is no value, and `*error` names the call.
    std::optional<std::string> request(Dialect dialect, std::string_view settings_json = "",
                                       StreamError *error = nullptr) const {
        char *body = nullptr;
        lb_stream_error_t *cause = nullptr;
        if (ok(lb_history_request(get(), static_cast<std::uint32_t>(dialect), CText(settings_json), &body, &cause))) {
            return detail::take_string(body);
        }
        report(cause, error);
        return std::nullopt;
    }

    /// Forgets all signatures and reasoning so far, before going on with another provider of the same dialect.
    bool change_provider() { return ok(lb_history_change_provider(get())); }

    /// How many exchanges there are. Each is a message of the user and all that follows until the next.
    std::size_t num_exchanges() const noexcept { return lb_history_num_exchanges(get()); }

    /// Drops the `count` oldest exchanges, but never the newest, and says how many went.
    std::size_t drop_oldest(std::size_t count) { return lb_history_drop_oldest(get(), count); }

    /// Takes back the newest exchange.
    bool drop_newest() { return ok(lb_history_drop_newest(get())); }

    /// The saved form, with a format version.
    std::string to_json() const { return detail::take_string(lb_history_to_json(get())); }

    /// Why the last change was refused.
    StreamError error() const { return StreamError::from_c(lb_history_error(get())); }

    /// The C history, which this object keeps.
    lb_history_t *get() const noexcept { return handle_.get(); }

private:
    /// A C string that lives until the end of the call that it is passed to.
    struct CText {
        explicit CText(std::string_view view) : text(detail::without_nul(view)) {}
        operator const char *() const noexcept { return text.c_str(); }
        std::string text;
    };

    explicit History(lb_history_t *handle) : handle_(handle) {}

    static bool ok(lb_stream_status_t status) noexcept { return status == LB_STREAM_OK; }

    static void report(lb_stream_error_t *cause, StreamError *error) {
        StreamError copy = detail::take_error(cause);
        if (error) *error = std::move(copy);
    }

    template <class Request, class Next>
    std::vector<Waiting<Request>> waiting(Next next) const {
        std::vector<Waiting<Request>> all;
        for (std::size_t index = 0; const auto *request = next(get(), &index); index++) {
            all.push_back({index, Request::from_c(*request)});
        }
        return all;
    }

    detail::Owner<lb_history_t, lb_history_free> handle_;
};

LB_STREAM_END_AGENT_NAMESPACE

#endif
