// What providers, settings and programs have in common: a failure to set one up is reported by its run.
#ifndef LB_STREAM_CONFIGURED_HPP
#define LB_STREAM_CONFIGURED_HPP

#include "event_stream.hpp"

LB_STREAM_BEGIN_AGENT_NAMESPACE

namespace detail {

template <class Self, class C, void (*Free)(C *)>
class Configured {
public:
    /// Why it cannot be used, if it cannot. Each run then fails with this, so there is no need to look.
    const std::optional<StreamError> &error() const noexcept { return error_; }

    /// The C object, which this one keeps.
    C *get() const noexcept { return handle_.get(); }

protected:
    /// Calls a C function that makes the object, with `arguments`, then `out` and `error`.
    template <class Function, class... Arguments>
    void make(Function function, const Arguments &...arguments) {
        C *made = nullptr;
        lb_stream_error_t *cause = nullptr;
        if (!ok(function(arguments..., &made, &cause))) error_ = take_error(cause);
        handle_.reset(made);
    }

    /// A refused setting must not leave the default in force.
    Self &checked(lb_stream_status_t status, const char *what) {
        if (!ok(status) && !error_)
            error_ = StreamError::with_message(StreamErrorKind::InvalidArgument, std::string(what) + " cannot be used");
        return static_cast<Self &>(*this);
    }

    Owner<C, Free> handle_;
    std::optional<StreamError> error_;
};

template <class T>
void release(void *user_data) noexcept {
    delete static_cast<T *>(user_data);
}

/// A provider whose every run fails with this error.
inline Owner<lb_provider_t, lb_provider_free> refusing(const StreamError &error) {
    const auto fail = [](lb_model_reply_t *reply, void *message) {
        lb_model_reply_fail(reply, LB_ERROR_CAUSE_INVALID_REQUEST, static_cast<std::string *>(message)->c_str());
    };
    return Owner<lb_provider_t, lb_provider_free>(
        lb_provider_from_callback("", fail, new std::string(error.message), release<std::string>));
}

inline AgentEventStream refused(const StreamError &error, const History &history = {}) {
    return AgentEventStream(lb_provider_turn(refusing(error).get(), history.get(), nullptr));
}

/// Texts as C takes them: a list that ends in NULL.
class CTexts {
public:
    explicit CTexts(const std::vector<std::string> &texts) {
        for (const auto &text : texts) texts_.push_back(without_nul(text));
        for (const auto &text : texts_) pointers_.push_back(text.c_str());
        pointers_.push_back(nullptr);
    }
    CTexts(const CTexts &) = delete;
    operator const char * const *() const noexcept { return pointers_.data(); }

private:
    std::vector<std::string> texts_;
    std::vector<const char *> pointers_;
};

}

LB_STREAM_END_AGENT_NAMESPACE

#endif
