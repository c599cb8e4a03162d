// A chat with a model and its tools.
#ifndef LB_STREAM_CHAT_AGENT_HPP
#define LB_STREAM_CHAT_AGENT_HPP

#include "lb/log.hpp"
#include "provider.hpp"
#include "visit.hpp"

LB_STREAM_BEGIN_AGENT_NAMESPACE

/// A provider, a history and tools; move-only. Each question goes on from the last. One thread at a time may use it,
/// while any thread pulls its stream.
class ChatAgent {
    friend class RunSettings;

public:
    ChatAgent(Provider provider, std::string_view model)
        : provider_(std::move(provider)),
          handle_(
              lb_chat_agent_new(provider_.get() ? provider_.get() : detail::refusing({}).get(), detail::CText(model))),
          history_(lb_chat_agent_history(handle_.get()), true) {}

    ChatAgent(ChatAgent &&other) noexcept : provider_(std::move(other.provider_)), history_(nullptr, true) {
        take(other);
    }

    ChatAgent &operator=(ChatAgent &&other) noexcept {
        provider_ = std::move(other.provider_);
        take(other);
        return *this;
    }

    /// Where the model runs. It may be replaced between questions.
    Provider &provider() noexcept { return provider_; }

    /// The limits and tools of each run.
    RunSettings &settings() noexcept { return settings_; }

    /// The chat, which always has what was pulled. In mid-run a change to its messages is refused, any other change
    /// holds, and assigning another chat stops the run.
    History &history() noexcept { return history_; }
    const History &history() const noexcept { return history_; }

    /// As `RunSettings::add_tool`, with a schema as text. `run` is a function of a `JsonDocument`, or one `on_thread`.
    template <class Function = RunSettings::Tool>
    ChatAgent &add_tool(std::string_view name, std::string_view description, std::string_view schema_json, Function run,
                        ToolPolicy policy = ToolPolicy::Allow) {
        settings_.add_tool(name, description, schema_json, std::move(run), policy);
        return *this;
    }

    /// As `RunSettings::add_tool`, with a struct.
    template <class Arguments, class Function>
    ChatAgent &add_tool(std::string_view name, std::string_view description, Function run,
                        ToolPolicy policy = ToolPolicy::Allow) {
        settings_.add_tool<Arguments>(name, description, std::move(run), policy);
        return *this;
    }

    /// As `RunSettings::add_subagent`.
    ChatAgent &add_subagent(std::string_view name, std::string_view description, ChatAgent &agent,
                            ToolPolicy policy = ToolPolicy::Allow) {
        settings_.add_subagent(name, description, agent, policy);
        return *this;
    }

    /// As `RunSettings::add_mcp`.
    ChatAgent &add_mcp(const McpServer &server, bool needs_approval = false) {
        settings_.add_mcp(server, needs_approval);
        return *this;
    }

    /// Adds the user's message, and runs until the model has answered. A run that is still going is stopped first.
    [[nodiscard]] AgentEventStream ask(std::string_view text) {
        return AgentEventStream(lb_chat_agent_ask(prepared(), detail::CText(text)));
    }

    /// Runs on the history as it stands, as after a failure or an edit.
    [[nodiscard]] AgentEventStream run() { return AgentEventStream(lb_chat_agent_run(prepared())); }

    /// Summarises all but the newest question and turn. The model is asked nothing else.
    [[nodiscard]] AgentEventStream summarise() { return AgentEventStream(lb_chat_agent_summarise(prepared())); }

private:
    /// With a setting that was refused, the run only fails, and none of the settings' tools can run.
    lb_chat_agent_t *prepared() {
        const auto &refusal = provider_.error() ? provider_.error() : settings_.error();
        lb_chat_agent_set_provider(handle_.get(), refusal ? detail::refusing(*refusal).get() : provider_.get());
        lb_chat_agent_set_settings(handle_.get(), refusal ? RunSettings().get() : settings_.get());
        return handle_.get();
    }

    void take(ChatAgent &other) noexcept {
        settings_ = std::move(other.settings_);
        handle_ = std::move(other.handle_);
        history_.handle_ = std::exchange(other.history_.handle_, nullptr);
    }

    Provider provider_;
    RunSettings settings_;
    detail::Owner<lb_chat_agent_t, lb_chat_agent_free> handle_;
    History history_;
};

inline RunSettings &RunSettings::add_subagent(std::string_view name, std::string_view description, ChatAgent &agent,
                                              ToolPolicy policy) {
    return checked(lb_run_settings_add_subagent(get(), CText(name), CText(description), agent.prepared()), "a subagent")
        .guarded(name, policy);
}

LB_STREAM_END_AGENT_NAMESPACE

#endif
