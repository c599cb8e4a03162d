// Folds the events of a run into what a user interface shows.
#ifndef LB_STREAM_TRANSCRIPT_HPP
#define LB_STREAM_TRANSCRIPT_HPP

#include "lb/item.hpp"
#include "lb/transcript_view.hpp"

LB_STREAM_BEGIN_AGENT_NAMESPACE

/// A move-only transcript. One thread at a time may use it.
class Transcript {
public:
    Transcript() : handle_(lb_transcript_new()) {}

    /// Loads what `to_json` saved. On failure there is no value, and `*error` says why.
    LB_STREAM_MUST_USE static std::optional<Transcript> from_json(std::string_view json, StreamError *error = nullptr) {
        lb_transcript_t *loaded = nullptr;
        lb_stream_error_t *cause = nullptr;
        if (lb_transcript_from_json(json.data(), json.size(), &loaded, &cause) == LB_STREAM_OK) {
            return Transcript(loaded);
        }
        detail::report(cause, error);
        return std::nullopt;
    }

    /// Takes note of a conversation event, or of a bad frame.
    void push(const Item<ConversationStreamEvent> &item) {
        item ? lb_transcript_push(get(), item.get()) : lb_transcript_push_bad_frame(get());
    }

    /// Takes note of an agent event, or of a bad frame.
    void push(const Item<AgentEvent> &item) {
        item ? lb_transcript_push_agent_event(get(), item.get()) : lb_transcript_push_bad_frame(get());
    }

    /// Takes what a tool that your program ran gave, so that the next reply continues this run.
    /// `call_index` counts the last turn's calls from 0. False if there is no such call.
    LB_STREAM_MUST_USE bool add_tool_result(std::size_t call_index, std::string_view content, bool is_error = false) {
        const std::string text = detail::without_nul(content);
        return lb_transcript_add_tool_result(get(), call_index, text.c_str(), is_error) == LB_STREAM_OK;
    }

    /// Sets the question to show, which a provider's events do not carry. Set it before or while its run streams.
    void set_query(std::string_view text) { lb_transcript_set_query(get(), detail::without_nul(text).c_str()); }

    /// Takes back the last reply, as after a cut, so that the next one takes its place in this run.
    void restart_turn() { lb_transcript_restart_turn(get()); }

    /// Says that the stream ended. A run that is still going becomes incomplete.
    void finish() { lb_transcript_finish(get()); }

    /// Where the run stands.
    TranscriptStatus status() const noexcept {
        return c_view() ? static_cast<TranscriptStatus>(c_view()->status) : TranscriptStatus::Incomplete;
    }

    /// The answer so far, at no cost. It is lent until the next push.
    std::string_view answer() const noexcept {
        return c_view() ? std::string_view(c_view()->answer, c_view()->answer_len) : std::string_view();
    }

    /// The reasoning so far, at no cost. It is lent until the next push.
    std::string_view reasoning() const noexcept {
        return c_view() ? std::string_view(c_view()->reasoning, c_view()->reasoning_len) : std::string_view();
    }

    /// A copy of all that there is to draw. Take it once for each repaint, not for each event.
    TranscriptView view() const { return c_view() ? TranscriptView::from_c(*c_view()) : TranscriptView(); }

    /// The same without a copy, lent until the next push. NULL if this object was moved from.
    const lb_transcript_view_t *c_view() const noexcept { return lb_transcript_view(get()); }

    /// The saved form: all but the live reasoning, with a format version.
    std::string to_json() const { return detail::take_string(lb_transcript_to_json(get())); }

    /// The C transcript, which this object keeps.
    lb_transcript_t *get() const noexcept { return handle_.get(); }

private:
    explicit Transcript(lb_transcript_t *handle) : handle_(handle) {}

    detail::Owner<lb_transcript_t, lb_transcript_free> handle_;
};

LB_STREAM_END_AGENT_NAMESPACE

#endif
