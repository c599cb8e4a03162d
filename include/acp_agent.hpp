// Hosts a coding agent that speaks the Agent Client Protocol. It needs a library that was built with the client.
#ifndef LB_STREAM_ACP_AGENT_HPP
#define LB_STREAM_ACP_AGENT_HPP

#include "lb/configured.hpp"
#include "lb/log.hpp"
#include "visit.hpp"

LB_STREAM_BEGIN_AGENT_NAMESPACE

/// One session of a coding agent; move-only. The program lives until this and all its streams are destroyed.
class AcpAgent : public detail::Configured<AcpAgent, lb_acp_t, lb_acp_free> {
public:
    /// Starts the program in a folder, with no shell. Of your environment it gets only a small safe set.
    static AcpAgent start(const std::vector<std::string> &argv, std::string_view folder = ".") {
        AcpAgent agent;
        agent.make(lb_acp_start, detail::CTexts(argv), CText(folder));
        return agent;
    }

    /// The same with these variables too: "NAME=VALUE", or "NAME" to pass the host's own on, or "*" to pass on all.
    static AcpAgent start(const std::vector<std::string> &argv, std::string_view folder,
                          const std::vector<std::string> &environment) {
        AcpAgent agent;
        agent.make(lb_acp_start_with_environment, detail::CTexts(argv), CText(folder), detail::CTexts(environment));
        return agent;
    }

    /// Goes on with an earlier session, whose id was the `chat_uid` of its `turn_start`. Call it before the first
    /// prompt.
    AcpAgent &load_session(std::string_view id) {
        return checked(lb_acp_load_session(get(), CText(id)), "a session's id that is empty or late");
    }

    /// Has the agent start this MCP server for its session. `environment` is as for `start`.
    AcpAgent &add_mcp_program(std::string_view name, const std::vector<std::string> &argv,
                              const std::vector<std::string> &environment = {}) {
        return checked(lb_acp_add_mcp_program(get(), CText(name), detail::CTexts(argv), detail::CTexts(environment)),
                       "an MCP server that is missing or late");
    }

    /// The same for a server of streamable HTTP. Each header is "Name: value".
    AcpAgent &add_mcp_url(std::string_view name, std::string_view url, const std::vector<std::string> &headers = {}) {
        return checked(lb_acp_add_mcp_url(get(), CText(name), CText(url), detail::CTexts(headers)),
                       "an MCP server's URL or header");
    }

    /// Lets the agent read files through `read`, so that it sees unsaved buffers. It takes an absolute path, gives no
    /// value if there is no such file, and runs on a library thread. Set it before the first call or prompt.
    AcpAgent &set_file_reader(std::function<std::optional<std::string>(const std::string &path)> read) {
        struct Reader {
            decltype(read) function;
            std::optional<std::string> content;
        };
        const auto pass = [](const char *path, std::size_t *len, void *user_data) -> const char * {
            auto &reader = *static_cast<Reader *>(user_data);
            reader.content.reset();
            detail::catching([&] { reader.content = reader.function(path); });
            *len = reader.content ? reader.content->size() : 0;
            return reader.content ? reader.content->data() : nullptr;
        };
        return checked(lb_acp_set_file_reader(get(), pass, new Reader{std::move(read), {}}, detail::release<Reader>),
                       "a reader of files that is late");
    }

    /// The same for writing. `write` gives whether it did.
    AcpAgent &set_file_writer(std::function<bool(const std::string &path, std::string_view content)> write) {
        using Writer = decltype(write);
        const auto pass = [](const char *path, const char *content, std::size_t len, void *writer) {
            bool is_written = false;
            detail::catching([&] { is_written = (*static_cast<Writer *>(writer))(path, {content, len}); });
            return is_written;
        };
        return checked(lb_acp_set_file_writer(get(), pass, new Writer(std::move(write)), detail::release<Writer>),
                       "a writer of files that is late");
    }

    /// What the agent has said so far. It is up to date before the event that tells of a change is given.
    AcpState state() const {
        const detail::Owner<lb_acp_state_t, lb_acp_state_free> copy(lb_acp_state(get()));
        return copy ? AcpState::from_c(*copy) : AcpState();
    }

    /// Gets the new state, on a library thread.
    using Done = AsyncCallback<NoContext, AcpState>;

    /// Shakes hands, which shows how the agent can sign in. Each other call, and a prompt, does so first if need be.
    Call connect(Done done) const { return change(std::move(done), lb_acp_connect); }

    /// Signs in by the id of one of the state's `sign_ins`. The agent may open a browser.
    Call authenticate(std::string_view id, Done done) const {
        return change(std::move(done), lb_acp_authenticate, CText(id));
    }

    /// Opens the session, which shows its modes, models and options. The setters and a prompt do so first if need be.
    Call open_session(Done done) const { return change(std::move(done), lb_acp_open_session); }

    /// Chooses one of the state's `modes`, also while a prompt is under way.
    Call set_mode(std::string_view id, Done done) const { return change(std::move(done), lb_acp_set_mode, CText(id)); }

    /// Chooses one of the state's `models`.
    Call set_model(std::string_view id, Done done) const {
        return change(std::move(done), lb_acp_set_model, CText(id));
    }

    /// Sets one of the state's `options` to the id of one of its choices.
    Call set_option(std::string_view id, std::string_view value, Done done) const {
        return change(std::move(done), lb_acp_set_option, CText(id), CText(value));
    }

    /// Lists the agent's earlier sessions in its folder, through all the pages.
    Call sessions(AsyncCallback<NoContext, AcpSessions> done) const {
        return call<AcpSessions, &lb_reply_t::acp_sessions>(std::move(done), lb_acp_sessions);
    }

    /// Sets how long the agent may take to answer a call, or to end a cancelled prompt. It is 60 s at first.
    AcpAgent &set_timeout(std::chrono::milliseconds time) {
        return checked(lb_acp_set_timeout(get(), detail::to_milliseconds(time)), "the timeout");
    }

    /// Adds a file to the next prompt. False if it is empty, or its type is no MIME type.
    LB_STREAM_MUST_USE bool add_file(std::string_view mime_type, std::string_view bytes, std::string_view name = "") {
        return detail::ok(lb_acp_add_file(get(), CText(mime_type), bytes.data(), bytes.size(), CText(name)));
    }

    /// Adds a link to the next prompt, such as a `file://` URL, which the agent reads itself.
    LB_STREAM_MUST_USE bool add_file_url(std::string_view mime_type, std::string_view url, std::string_view name = "") {
        return detail::ok(lb_acp_add_file_url(get(), CText(mime_type), CText(url), CText(name)));
    }

    /// Sends a prompt, once those before it have ended. The stream takes the answers to the agent's questions.
    [[nodiscard]] AgentEventStream prompt(std::string_view text) {
        return error_ ? detail::refused(*error_) : AgentEventStream(lb_acp_prompt(get(), CText(text)));
    }

private:
    using CText = detail::CText;

    AcpAgent() = default;

    template <class Value, auto Member, class Function, class... Arguments>
    Call call(AsyncCallback<NoContext, Value> done, Function function, const Arguments &...arguments) const {
        detail::Callbacks<NoContext, Value, Member> callbacks{{}, std::move(done)};
        callbacks.thrown = error_;
        return std::move(callbacks).start(function, error_ ? nullptr : get(), arguments...);
    }

    template <class Function, class... Arguments>
    Call change(Done done, Function function, const Arguments &...arguments) const {
        return call<AcpState, &lb_reply_t::acp_state>(std::move(done), function, arguments...);
    }
};

LB_STREAM_END_AGENT_NAMESPACE

#endif
