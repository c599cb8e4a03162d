// The client's log.
#ifndef LB_STREAM_LOG_HPP
#define LB_STREAM_LOG_HPP

#include "call.hpp"

LB_STREAM_BEGIN_AGENT_NAMESPACE

/// Takes the log's lines up to a level, for all clients, for as long as it lives. A program has one at a time.
class Logger {
public:
    /// It runs on any thread, but never on two at once. It must not block, or call the library.
    using Write = std::function<void(LogLevel, std::string_view line)>;

    Logger(LogLevel level, Write write) : write_(std::move(write)) {
        const auto call = [](lb_log_level_t of_line, const char *line, void *self) {
            detail::catching([&] { static_cast<Logger *>(self)->write_(static_cast<LogLevel>(of_line), line); });
        };
        if (write_) lb_client_set_log_callback(static_cast<std::uint32_t>(level), call, this);
    }
    Logger(const Logger &) = delete;
    Logger &operator=(const Logger &) = delete;
    ~Logger() { lb_client_set_log_callback(0, nullptr, nullptr); }

private:
    Write write_;
};

LB_STREAM_END_AGENT_NAMESPACE

#endif
