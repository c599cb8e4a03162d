// Holds a conversation with the Longbridge AI Agent over HTTP, with the official SDK's interface.
// It needs a library that was built with the client.
#ifndef LB_STREAM_AGENT_CONTEXT_HPP
#define LB_STREAM_AGENT_CONTEXT_HPP

#include "lb/answers.hpp"
#include "lb/config.hpp"
#include "lb/event_stream.hpp"
#include "lb/listings.hpp"
#include "lb/log.hpp"

LB_STREAM_BEGIN_AGENT_NAMESPACE

namespace detail {

/// A text argument for the C API, valid to the end of the statement that makes it.
class Argument {
public:
    explicit Argument(const std::string &text) : text_(without_nul(text)) {}
    explicit Argument(const std::optional<std::string> &text) {
        if (text) text_ = without_nul(*text);
    }
    operator const char *() const noexcept { return text_ ? text_->c_str() : nullptr; }

private:
    std::optional<std::string> text_;
};

/// NULL, which fails the call, if any of the text is not UTF-8.
inline Owner<lb_answers_t, lb_answers_free> to_c(const AnswersByToolCall &answers) {
    Owner<lb_answers_t, lb_answers_free> copy(lb_answers_new(nullptr));
    for (const auto &[key, by_question] : answers) {
        for (const auto &[question, answer] : by_question) {
            if (lb_answers_set(copy.get(), Argument(key), Argument(question), Argument(answer)) != LB_STREAM_OK)
                return {};
        }
    }
    return copy;
}

}

/// The client. Copies share it, any thread may use it, and its calls outlive it.
///
/// Each call returns at once, and reports every failure to `done`. A run that failed on the server
/// is a call that succeeded: see the outcome's `status`.
class AgentContext {
    template <class T>
    using Done = AsyncCallback<AgentContext, T>;
    using OnEvent = PushCallback<AgentContext, ConversationStreamEvent>;
    using OptionalText = std::optional<std::string>;
    using Argument = detail::Argument;
    using WorkspacesCallbacks = detail::Callbacks<AgentContext, WorkspacesResponse, &lb_reply_t::workspaces>;
    using ChatsCallbacks = detail::Callbacks<AgentContext, ChatsResponse, &lb_reply_t::chats>;
    using ChatCallbacks = detail::Callbacks<AgentContext, Chat, &lb_reply_t::chat>;
    using AgentsCallbacks = detail::Callbacks<AgentContext, AgentsResponse, &lb_reply_t::agents>;
    using RunCallbacks = detail::Callbacks<AgentContext, ConversationResponse, &lb_reply_t::conversation>;

public:
    /// A client with a copy of the settings.
    static AgentContext create(const Config &config) {
        AgentContext context;
        context.handle_.reset(lb_client_new(config.get()), lb_client_free);
        return context;
    }

    /// Whether the client can work. If not, as with a bad URL, each call fails in the same way.
    Status status() const {
        const lb_stream_error_t *error = lb_client_error(get());
        return error ? Status(StreamError::from_c(error)) : Status();
    }

    /// Replaces the token of a client that was made with a bearer token; false for any other. Calls under
    /// way use it from their next request on.
    LB_STREAM_MUST_USE bool set_bearer_token(const std::string &token) const {
        return lb_client_set_bearer_token(get(), Argument(token)) == LB_STREAM_OK;
    }

    /// Lists the account's workspaces.
    Call workspaces(Done<WorkspacesResponse> done) const {
        return WorkspacesCallbacks{*this, std::move(done)}.start(lb_client_workspaces, get());
    }

    /// Lists a workspace's agents.
    Call agents(const std::string &workspace_id, const std::optional<GetAgentsOptions> &options,
                Done<AgentsResponse> done) const {
        const GetAgentsOptions wanted = options.value_or(GetAgentsOptions());
        return AgentsCallbacks{*this, std::move(done)}.start(lb_client_agents, get(), Argument(workspace_id),
                                                             wanted.page.value_or(0), wanted.limit.value_or(0),
                                                             Argument(wanted.name));
    }

    /// Lists the agents that anyone may ask.
    Call public_agents(const std::optional<GetAgentsOptions> &options, Done<AgentsResponse> done) const {
        const GetAgentsOptions wanted = options.value_or(GetAgentsOptions());
        return AgentsCallbacks{*this, std::move(done)}.start(lb_client_public_agents, get(), wanted.page.value_or(0),
                                                             wanted.limit.value_or(0), Argument(wanted.name));
    }

    /// Lists the account's chats. The route is undocumented.
    Call chats(const GetChatsOptions &options, Done<ChatsResponse> done) const {
        return ChatsCallbacks{*this, std::move(done)}.start(lb_client_chats, get(), options.page, options.limit,
                                                            Argument(options.exclude_agent_uids));
    }

    /// Reads a chat's messages. The route is undocumented.
    Call chat(const std::string &chat_uid, Done<Chat> done) const {
        return ChatCallbacks{*this, std::move(done)}.start(lb_client_chat, get(), Argument(chat_uid));
    }

    /// Asks a question, in a new chat or in `chat_uid`, and gives only the outcome.
    /// Without a stream, a broken connection cannot be recovered.
    Call conversation(const std::string &agent_id, const std::string &query, const OptionalText &chat_uid,
                      const OptionalText &parent_message_id, Done<ConversationResponse> done) const {
        return RunCallbacks{*this, std::move(done)}.start(lb_client_conversation, get(), Argument(agent_id),
                                                          Argument(query), Argument(chat_uid),
                                                          Argument(parent_message_id));
    }

    /// Resumes an interrupted run, and gives only the outcome.
    Call continue_conversation(const std::string &agent_id, const std::string &chat_uid, const std::string &message_id,
                               const AnswersByToolCall &answers, Done<ConversationResponse> done) const {
        return RunCallbacks{*this, std::move(done)}.start(lb_client_continue_conversation, get(), Argument(agent_id),
                                                          Argument(chat_uid), Argument(message_id),
                                                          detail::to_c(answers).get());
    }

    /// Asks a question, and passes each event to `on_event`. The download waits for it.
    /// After an `Other` event named `LB_STREAM_RESTARTED_EVENT`, the run comes again from its start.
    Call conversation_streamed(const std::string &agent_id, const std::string &query, const OptionalText &chat_uid,
                               const OptionalText &parent_message_id, OnEvent on_event,
                               Done<ConversationResponse> done) const {
        return RunCallbacks{*this, std::move(done), std::move(on_event)}.start(
            lb_client_conversation_streamed, get(), Argument(agent_id), Argument(query), Argument(chat_uid),
            Argument(parent_message_id), &RunCallbacks::on_event);
    }

    /// Resumes an interrupted run, and passes each event to `on_event`.
    Call continue_conversation_streamed(const std::string &agent_id, const std::string &chat_uid,
                                        const std::string &message_id, const AnswersByToolCall &answers,
                                        OnEvent on_event, Done<ConversationResponse> done) const {
        return RunCallbacks{*this, std::move(done), std::move(on_event)}.start(
            lb_client_continue_conversation_streamed, get(), Argument(agent_id), Argument(chat_uid),
            Argument(message_id), detail::to_c(answers).get(), &RunCallbacks::on_event);
    }

    /// Asks a question, for a program that pulls the events in its own loop.
    [[nodiscard]] EventStream conversation_events(const std::string &agent_id, const std::string &query,
                                                  const OptionalText &chat_uid = {},
                                                  const OptionalText &parent_message_id = {}) const {
        return EventStream(lb_client_conversation_events(get(), Argument(agent_id), Argument(query), Argument(chat_uid),
                                                         Argument(parent_message_id)));
    }

    /// Resumes an interrupted run, for a program that pulls the events in its own loop.
    [[nodiscard]] EventStream continue_conversation_events(const std::string &agent_id, const std::string &chat_uid,
                                                           const std::string &message_id,
                                                           const AnswersByToolCall &answers) const {
        return EventStream(lb_client_continue_conversation_events(get(), Argument(agent_id), Argument(chat_uid),
                                                                  Argument(message_id), detail::to_c(answers).get()));
    }

    /// Follows a run that another call started, whether it is going, paused or over. `on_event` gets it from
    /// its beginning, and nothing is asked or billed again. The routes are undocumented.
    Call attach_streamed(const std::string &agent_id, const std::string &chat_uid, const std::string &message_id,
                         OnEvent on_event, Done<ConversationResponse> done) const {
        return RunCallbacks{*this, std::move(done), std::move(on_event)}.start(
            lb_client_attach_streamed, get(), Argument(agent_id), Argument(chat_uid), Argument(message_id),
            &RunCallbacks::on_event);
    }

    /// As `attach_streamed`, for a program that pulls the events in its own loop.
    [[nodiscard]] EventStream attach_events(const std::string &agent_id, const std::string &chat_uid,
                                            const std::string &message_id) const {
        return EventStream(
            lb_client_attach_events(get(), Argument(agent_id), Argument(chat_uid), Argument(message_id)));
    }

    /// Cancels every call of every client, and waits until their `done` has returned. Call it before `main`
    /// returns. After true, no callback of those calls runs, and new calls fail at once. False if the time
    /// ran out, and from inside a callback. A negative time is 0.
    LB_STREAM_MUST_USE static bool shutdown(std::chrono::milliseconds timeout) noexcept {
        return lb_client_shutdown(std::max<std::int64_t>(timeout.count(), 0)) == LB_STREAM_OK;
    }

    /// Lets calls start again after `shutdown`. False while that has not finished.
    LB_STREAM_MUST_USE static bool restart() noexcept { return lb_client_restart() == LB_STREAM_OK; }

    /// The C client, which this object keeps.
    const lb_client_t *get() const noexcept { return handle_.get(); }

private:
    std::shared_ptr<lb_client_t> handle_;
};

LB_STREAM_END_AGENT_NAMESPACE

#endif
