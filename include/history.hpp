// An application's chat: what was said, and what to send next to any provider.
#ifndef LB_STREAM_HISTORY_HPP
#define LB_STREAM_HISTORY_HPP

#include <filesystem>

#include "decoder.hpp"
#include "json_builder.hpp"
#include "json_lookup.hpp"
#include "lb/generated/history.hpp"
#include "lb/tool_output.hpp"

LB_STREAM_BEGIN_AGENT_NAMESPACE

/// A call or a question of the last turn that waits for the program.
template <class Request>
struct Waiting {
    /// The number to answer it under.
    std::size_t index = 0;
    /// What the model asked for.
    Request request;
};

/// The bytes that the `base64` of a file or a `media` event stands for.
inline std::string decode_base64(const std::string &base64) {
    std::string bytes(base64.size(), '\0');
    bytes.resize(lb_base64_decode(base64.c_str(), bytes.data(), bytes.size()));
    return bytes;
}

/// A move-only history. One thread at a time may use it.
///
/// A function that gives false changed nothing, and `error` says why.
class History {
    friend class ChatAgent;

public:
    History() : handle_(lb_history_new()) {}
    ~History() {
        if (!is_agents_) lb_history_free(handle_);
    }

    /// An agent keeps its own history, so moving from that makes a copy.
    History(History &&other) noexcept
        : handle_(other.is_agents_ ? lb_history_clone(other.handle_) : std::exchange(other.handle_, nullptr)) {}

    History &operator=(History &&other) noexcept {
        History moved(std::move(other));
        if (is_agents_) {
            lb_history_assign(handle_, moved.handle_);
        } else {
            std::swap(handle_, moved.handle_);
        }
        return *this;
    }

    /// Loads what `to_json` saved. On failure there is no value, and `*error` says why.
    LB_STREAM_MUST_USE static std::optional<History> from_json(std::string_view json, StreamError *error = nullptr) {
        lb_history_t *loaded = nullptr;
        lb_stream_error_t *cause = nullptr;
        if (ok(lb_history_from_json(json.data(), json.size(), &loaded, &cause))) return History(loaded);
        detail::report(cause, error);
        return std::nullopt;
    }

    /// Reads what `save` wrote. On failure there is no value, and `*error` says why.
    LB_STREAM_MUST_USE static std::optional<History> open(const std::filesystem::path &path,
                                                          StreamError *error = nullptr) {
        lb_history_t *loaded = nullptr;
        lb_stream_error_t *cause = nullptr;
        if (ok(lb_history_open(c_path(path).c_str(), &loaded, &cause))) return History(loaded);
        detail::report(cause, error);
        return std::nullopt;
    }

    /// Reads the body of a request in a model format or in AG-UI, so that it can be read, continued, or
    /// written in another. On failure there is no value, and `*error` says where and why.
    LB_STREAM_MUST_USE static std::optional<History> from_request(Dialect dialect, std::string_view json,
                                                                  StreamError *error = nullptr) {
        lb_history_t *loaded = nullptr;
        lb_stream_error_t *cause = nullptr;
        if (ok(lb_history_from_request(static_cast<std::uint32_t>(dialect), json.data(), json.size(), &loaded,
                                       &cause))) {
            return History(loaded);
        }
        detail::report(cause, error);
        return std::nullopt;
    }

    /// Takes over a C history.
    static History adopt(lb_history_t *handle) { return History(handle); }

    /// A copy. It shares the texts and files, and so costs little.
    History clone() const { return History(lb_history_clone(get())); }

    /// A copy of the messages and the totals, to draw.
    HistoryView view() const { return c_view() ? HistoryView::from_c(*c_view()) : HistoryView(); }

    /// The same without a copy, lent until the history next changes. NULL if this object was moved from.
    const lb_history_view_t *c_view() const noexcept { return lb_history_view(get()); }

    /// Sets the model that requests name. Gemini, Bedrock and AG-UI take none in the body.
    void set_model(std::string_view name) { lb_history_set_model(get(), CText(name)); }

    /// Sets the system prompt; "" for none.
    void set_instructions(std::string_view text) { lb_history_set_instructions(get(), CText(text)); }

    /// Offers a tool, in place of any of that name. `schema_json` is a JSON Schema of its arguments.
    LB_STREAM_MUST_USE bool add_tool(std::string_view name, std::string_view description,
                                     std::string_view schema_json = "") {
        return ok(lb_history_add_tool(get(), CText(name), CText(description), CText(schema_json)));
    }

    /// Offers a tool that only one dialect has, such as a web search, in that dialect's own form.
    LB_STREAM_MUST_USE bool add_provider_tool(Dialect dialect, std::string_view definition_json) {
        return ok(lb_history_add_provider_tool(get(), static_cast<std::uint32_t>(dialect), CText(definition_json)));
    }

    /// Withdraws all tools. Their earlier calls and results stay.
    void clear_tools() { lb_history_clear_tools(get()); }

    /// Sets how many tokens a reply may have; 0 leaves it to the service. Each option is written as it was set.
    /// Where a format cannot carry one, `request` refuses and names it.
    void set_max_tokens(std::uint32_t tokens) { lb_history_set_max_tokens(get(), tokens); }

    /// Sets how freely the model picks its words.
    LB_STREAM_MUST_USE bool set_temperature(double temperature) {
        return ok(lb_history_set_temperature(get(), temperature));
    }

    /// Sets the share of likely tokens that the model picks from.
    LB_STREAM_MUST_USE bool set_top_p(double top_p) { return ok(lb_history_set_top_p(get(), top_p)); }

    /// Adds a text at which the model stops.
    LB_STREAM_MUST_USE bool add_stop_sequence(std::string_view text) {
        return ok(lb_history_add_stop_sequence(get(), CText(text)));
    }

    /// Sets how hard the model should think, in place of any budget. It is a hint.
    LB_STREAM_MUST_USE bool set_effort(Effort effort) {
        return ok(lb_history_set_effort(get(), static_cast<std::uint32_t>(effort)));
    }

    /// Sets how many tokens the model may think for, in place of any effort; 0 sets neither. It too is a hint.
    void set_thinking_budget(std::uint32_t tokens) { lb_history_set_thinking_budget(get(), tokens); }

    /// Sets whether the model must call a tool. `name` is that of a named choice.
    LB_STREAM_MUST_USE bool set_tool_choice(ToolChoice choice, std::string_view name = "") {
        return ok(lb_history_set_tool_choice(get(), static_cast<std::uint32_t>(choice), CText(name)));
    }

    /// Sets whether one turn may have several calls, as it may by default.
    void set_parallel_calls(bool are_allowed) { lb_history_set_parallel_calls(get(), are_allowed); }

    /// Has the service hold each call's arguments to its tool's schema.
    void set_strict_tools(bool are_strict) { lb_history_set_strict_tools(get(), are_strict); }

    /// Has the answer be JSON that fits this JSON Schema; "" for free text.
    LB_STREAM_MUST_USE bool set_output_schema(std::string_view schema_json) {
        return ok(lb_history_set_output_schema(get(), CText(schema_json)));
    }

    /// Asks the service to cache the prompt, so that each turn of a loop pays only for what is new. It is a hint.
    void set_caching(bool is_on) { lb_history_set_caching(get(), is_on); }

    /// Asks OpenAI for a summary of the reasoning, which it gives only to verified organisations. It is a hint.
    void set_reasoning_summary(bool is_on) { lb_history_set_reasoning_summary(get(), is_on); }

    /// Takes back every option.
    void clear_options() { lb_history_clear_options(get()); }

    /// Adds text to the user's next message. Blank text is refused.
    LB_STREAM_MUST_USE bool add_user_text(std::string_view text) {
        return ok(lb_history_add_user_text(get(), CText(text)));
    }

    /// Adds a file to the user's next message: an image, a PDF, a text document in UTF-8, audio or video.
    LB_STREAM_MUST_USE bool add_user_file(std::string_view mime_type, std::string_view bytes,
                                          std::string_view name = "") {
        return ok(lb_history_add_user_file(get(), CText(mime_type), bytes.data(), bytes.size(), CText(name)));
    }

    /// Adds a file that the provider fetches. The library never does.
    LB_STREAM_MUST_USE bool add_user_file_url(std::string_view mime_type, std::string_view url,
                                              std::string_view name = "") {
        return ok(lb_history_add_user_file_url(get(), CText(mime_type), CText(url), CText(name)));
    }

    /// Adds text as if the model had said it, as for an example.
    LB_STREAM_MUST_USE bool add_model_text(std::string_view text) {
        return ok(lb_history_add_model_text(get(), CText(text)));
    }

    /// Adds a call as if the model had made it. It then waits for its result, as any other does.
    LB_STREAM_MUST_USE bool add_model_call(std::string_view name, std::string_view arguments_json = "") {
        return ok(lb_history_add_model_call(get(), CText(name), CText(arguments_json)));
    }

    /// Takes note of an event of the reply, or of a bad frame.
    void push(const Item<AgentEvent> &item) {
        item ? lb_history_push_agent_event(get(), item.get()) : lb_history_push_bad_frame(get());
    }

    /// Says that the reply's stream ended, and tells what became of its last turn.
    LB_STREAM_MUST_USE HistoryOutcome finish() {
        lb_history_finish(get());
        return static_cast<HistoryOutcome>(lb_history_outcome(get()));
    }

    /// In place of `finish`, when the user has pressed Stop. It keeps the text that was pushed, as a stopped turn.
    HistoryOutcome keep_partial() {
        lb_history_keep_partial(get());
        return static_cast<HistoryOutcome>(lb_history_outcome(get()));
    }

    /// The last turn's calls without a result. A turn that is streaming, or was left out, has none.
    std::vector<Waiting<ToolCall>> waiting_calls() const { return waiting<ToolCall>(lb_history_next_call); }

    /// Gives the result of the last turn's call number `index`. `content` may hold any bytes.
    LB_STREAM_MUST_USE bool add_tool_result(std::size_t index, std::string_view content, bool is_error = false) {
        return ok(lb_history_add_tool_result(get(), index, CText(content), is_error));
    }

    /// The id of the last turn's call number `index`, which no other call of this history has; "" past the last.
    std::string call_id(std::size_t index) const {
        return detail::optional_text(lb_history_call_id(get(), index)).value_or("");
    }

    /// Gives the result of the last turn's call with this id. One that comes too late is refused.
    LB_STREAM_MUST_USE bool add_tool_output(std::string_view call_id, const ToolOutput &output) {
        return ok(lb_history_add_tool_output(get(), CText(call_id), output.get()));
    }

    /// The last turn's `input_required` events without an answer.
    std::vector<Waiting<InputRequiredPayload>> waiting_questions() const {
        return waiting<InputRequiredPayload>(lb_history_next_question);
    }

    /// Answers the last turn's question number `index` with yes or no.
    LB_STREAM_MUST_USE bool add_approval(std::size_t index, bool approved) {
        return ok(lb_history_add_approval(get(), index, approved));
    }

    /// Answers it with any JSON, as an AG-UI interrupt may ask; "" declines to answer.
    LB_STREAM_MUST_USE bool add_answer(std::size_t index, std::string_view answer_json) {
        return ok(lb_history_add_answer(get(), index, CText(answer_json)));
    }

    /// The whole body of the next request. `settings_json` is an object whose members win over the
    /// history's own. While a call has no result there is no value, and `*error` names the call.
    LB_STREAM_MUST_USE std::optional<std::string> request(Dialect dialect, std::string_view settings_json = "",
                                                          StreamError *error = nullptr) const {
        char *body = nullptr;
        lb_stream_error_t *cause = nullptr;
        if (ok(lb_history_request(get(), static_cast<std::uint32_t>(dialect), CText(settings_json), &body, &cause))) {
            return detail::take_string(body);
        }
        detail::report(cause, error);
        return std::nullopt;
    }

    /// Names what the request that was read has, and one in this dialect would not, as in "seed, tools.web_search".
    std::string left_out(Dialect dialect) const {
        return detail::take_string(lb_history_left_out(get(), static_cast<std::uint32_t>(dialect)));
    }

    /// Forgets all signatures and reasoning so far, before going on with another provider of the same dialect.
    LB_STREAM_MUST_USE bool change_provider() { return ok(lb_history_change_provider(get())); }

    /// How many exchanges there are. Each is a message of the user and all that follows until the next.
    std::size_t num_exchanges() const noexcept { return lb_history_num_exchanges(get()); }

    /// Drops the `count` oldest exchanges, but never the newest, and says how many went.
    std::size_t drop_oldest(std::size_t count) { return lb_history_drop_oldest(get(), count); }

    /// Takes back the newest exchange.
    LB_STREAM_MUST_USE bool drop_newest() { return ok(lb_history_drop_newest(get())); }

    /// Drops all that follows the user's last message, so that the next request asks again.
    LB_STREAM_MUST_USE bool drop_reply() { return ok(lb_history_drop_reply(get())); }

    /// Replaces the text of the user's message with this index in the view, and drops all that follows it.
    LB_STREAM_MUST_USE bool edit_user_text(std::size_t message_index, std::string_view text) {
        return ok(lb_history_edit_user_text(get(), message_index, CText(text)));
    }

    /// Leaves the `count` oldest exchanges out of requests, but never the newest, and says how many that is.
    /// They stay readable, and `summary` is sent in their place.
    std::size_t leave_out_oldest(std::size_t count, std::string_view summary = "") {
        return lb_history_leave_out_oldest(get(), count, CText(summary));
    }

    /// Keeps JSON of your own with the chat, such as its title; "" for none. It is saved, but never sent.
    LB_STREAM_MUST_USE bool set_data(std::string_view json) { return ok(lb_history_set_data(get(), CText(json))); }

    /// The same for the message with this index in the view.
    LB_STREAM_MUST_USE bool set_message_data(std::size_t message_index, std::string_view json) {
        return ok(lb_history_set_message_data(get(), message_index, CText(json)));
    }

    /// The saved form, with a format version.
    std::string to_json() const { return detail::take_string(lb_history_to_json(get())); }

    /// Writes that to a file, which is replaced in one step. On failure the old file is whole, and `*error` says why.
    [[nodiscard]] bool save(const std::filesystem::path &path, StreamError *error = nullptr) const {
        lb_stream_error_t *cause = nullptr;
        if (ok(lb_history_save(get(), c_path(path).c_str(), &cause))) return true;
        detail::report(cause, error);
        return false;
    }

    /// Why the last change was refused.
    StreamError error() const { return StreamError::from_c(lb_history_error(get())); }

    /// The C history, which this object keeps.
    lb_history_t *get() const noexcept { return handle_; }

private:
    using CText = detail::CText;

    explicit History(lb_history_t *handle, bool is_agents = false) : handle_(handle), is_agents_(is_agents) {}

    static bool ok(lb_stream_status_t status) noexcept { return detail::ok(status); }

    static std::string c_path(const std::filesystem::path &path) {
        const auto text = path.u8string();
        return detail::without_nul(std::string(text.begin(), text.end()));
    }

    template <class Request, class Next>
    std::vector<Waiting<Request>> waiting(Next next) const {
        std::vector<Waiting<Request>> all;
        for (std::size_t index = 0; const auto *request = next(get(), &index); index++) {
            all.push_back({index, Request::from_c(*request)});
        }
        return all;
    }

    lb_history_t *handle_;
    bool is_agents_ = false;
};

LB_STREAM_END_AGENT_NAMESPACE

#endif
