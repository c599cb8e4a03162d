// A request that the program answers itself: as a model, or with its own HTTP.
#ifndef LB_STREAM_MODEL_REPLY_HPP
#define LB_STREAM_MODEL_REPLY_HPP

#include "../history.hpp"
#include "generated/provider.hpp"

LB_STREAM_BEGIN_AGENT_NAMESPACE

namespace detail {

inline void give_up(lb_model_reply_t *reply) {
    lb_model_reply_fail(reply, LB_ERROR_CAUSE_OTHER, "the reply was destroyed unfinished");
}

}

/// Move-only, and one thread at a time may fill it in. If it is destroyed unfinished, the run fails.
class ModelReply {
public:
    /// Takes over a C reply.
    explicit ModelReply(lb_model_reply_t *handle) : handle_(handle) {}

    /// The chat as it is to be sent, with the run's tools.
    History history() const { return History::adopt(lb_history_clone(lb_model_reply_history(get()))); }

    /// What a transport is to post.
    ProviderRequest request() const {
        return detail::optional<ProviderRequest>(lb_model_reply_request(get())).value_or(ProviderRequest());
    }

    /// Whether the run wants no more of the reply.
    bool is_cancelled() const noexcept { return lb_model_reply_is_cancelled(get()); }

    /// Adds to your model's answer. A piece may end inside a character, as a token does.
    void add_text(std::string_view piece) { lb_model_reply_add_text(get(), CText(piece)); }

    /// Adds to its reasoning.
    void add_reasoning(std::string_view piece) { lb_model_reply_add_reasoning(get(), CText(piece)); }

    /// Adds a whole call. If its arguments are no JSON object, the model is told so.
    void add_call(std::string_view name, std::string_view arguments_json) {
        lb_model_reply_add_call(get(), CText(name), CText(arguments_json));
    }

    /// Tells how many tokens your model has read and written.
    void set_usage(std::uint64_t input, std::uint64_t output) { lb_model_reply_set_usage(get(), input, output); }

    /// Tells why it stopped, if that was not at the end of its answer or of its calls.
    void set_stop_reason(StopReason reason) {
        lb_model_reply_set_stop_reason(get(), static_cast<std::uint32_t>(reason));
    }

    /// Tells the status that your HTTP got, before the body.
    void set_http_status(std::uint32_t status) { lb_model_reply_set_http_status(get(), status); }

    /// Tells one of the headers, from which the run takes a request id and a wait.
    void add_http_header(std::string_view name, std::string_view value) {
        lb_model_reply_add_http_header(get(), CText(name), CText(value));
    }

    /// Gives more of the body, cut anywhere.
    void feed(std::string_view bytes) { lb_model_reply_feed(get(), bytes.data(), bytes.size()); }

    /// Ends the reply: your model has said all, or the body has ended.
    void finish() { lb_model_reply_finish(handle_.release()); }

    /// Ends it as failed. The run tries again, or makes room, as it would for a service with this cause.
    void fail(ErrorCause cause, std::string_view message) {
        lb_model_reply_fail(handle_.release(), static_cast<std::uint32_t>(cause), CText(message));
    }

    /// The C reply, which this object keeps.
    lb_model_reply_t *get() const noexcept { return handle_.get(); }

private:
    using CText = detail::CText;
    detail::Owner<lb_model_reply_t, detail::give_up> handle_;
};

LB_STREAM_END_AGENT_NAMESPACE

#endif
