// A chat with a model and its tools. It needs a library that was built with the client.
#ifndef LB_STREAM_CHAT_AGENT_HPP
#define LB_STREAM_CHAT_AGENT_HPP

#include "lb/log.hpp"
#include "provider.hpp"
#include "visit.hpp"

LB_STREAM_BEGIN_AGENT_NAMESPACE

/// A provider, a history and tools; move-only. Each question goes on from the last.
///
/// A run puts its result into the history when its last event is pulled or its stream is destroyed. So use the
/// agent on the thread that pulls, or only between runs.
class ChatAgent {
public:
    ChatAgent(Provider provider, std::string_view model) : provider_(std::move(provider)) {
        history().set_model(model);
    }

    /// Where the model runs. It may be replaced between questions.
    Provider &provider() noexcept { return provider_; }

    /// The limits and tools of each run.
    RunSettings &settings() noexcept { return settings_; }

    /// The chat. During a run it ends at the question, and the run's result will replace it.
    History &history() { return shared().history; }
    const History &history() const { return shared().history; }

    /// As `RunSettings::add_tool`.
    ChatAgent &add_tool(std::string_view name, std::string_view description, std::string_view schema_json,
                        RunSettings::Tool run, ToolPolicy policy = ToolPolicy::Allow) {
        settings_.add_tool(name, description, schema_json, std::move(run), policy);
        return *this;
    }

    /// As `RunSettings::add_mcp`.
    ChatAgent &add_mcp(const McpServer &server, bool needs_approval = false) {
        settings_.add_mcp(server, needs_approval);
        return *this;
    }

    /// Adds the user's message, and runs until the model has answered. A run that is still going is stopped first.
    [[nodiscard]] AgentEventStream ask(std::string_view text) {
        shared().end_run();
        return history().add_user_text(text) ? run() : detail::refused(history().error());
    }

    /// Runs on the history as it stands, as after a failure or an edit.
    [[nodiscard]] AgentEventStream run() {
        shared().end_run();
        AgentEventStream stream = provider_.run(history(), settings_);
        chat_->running = stream.get();
        stream.handle_.get_deleter().on_end = [chat = chat_](const lb_event_stream_t *ending) {
            if (chat->running == ending) chat->end_run();
        };
        return stream;
    }

private:
    /// Shared with the streams, since either may outlive the other.
    struct Shared {
        History history;
        const lb_event_stream_t *running = nullptr;

        void end_run() noexcept {
            if (!running) return;
            lb_event_stream_cancel(running);
            if (lb_history_t *result = lb_event_stream_history(std::exchange(running, nullptr))) {
                history = History::adopt(result);
            } else {
                history.keep_partial(); // The run was refused. The next question must not be joined to its own.
            }
        }
    };

    /// An agent that was moved from has none.
    Shared &shared() const {
        if (!chat_) chat_ = std::make_shared<Shared>();
        return *chat_;
    }

    Provider provider_;
    RunSettings settings_;
    mutable std::shared_ptr<Shared> chat_;
};

LB_STREAM_END_AGENT_NAMESPACE

#endif
