// What a tool gave.
#ifndef LB_STREAM_TOOL_OUTPUT_HPP
#define LB_STREAM_TOOL_OUTPUT_HPP

#include "support.hpp"

LB_STREAM_BEGIN_AGENT_NAMESPACE

/// Texts and files, in order. It is move-only, and a string converts to it.
class ToolOutput {
public:
    ToolOutput() : handle_(lb_tool_output_new(false)) {}
    ToolOutput(std::string_view text) : ToolOutput() { add_text(text); }
    ToolOutput(const std::string &text) : ToolOutput(std::string_view(text)) {}
    ToolOutput(const char *text) : ToolOutput(std::string_view(text)) {}

    /// Tells the model that the tool failed, and why.
    static ToolOutput error(std::string_view text) {
        ToolOutput output(text);
        lb_tool_output_set_error(output.get(), true);
        return output;
    }

    /// Adds text.
    void add_text(std::string_view text) { lb_tool_output_add_text(get(), detail::CText(text)); }

    /// Adds a file. False if it is empty, or its type is no MIME type.
    LB_STREAM_MUST_USE bool add_file(std::string_view mime_type, std::string_view bytes, std::string_view name = "") {
        return detail::ok(
            lb_tool_output_add_file(get(), detail::CText(mime_type), bytes.data(), bytes.size(), detail::CText(name)));
    }

    /// Adds a file that the provider fetches.
    LB_STREAM_MUST_USE bool add_file_url(std::string_view mime_type, std::string_view url, std::string_view name = "") {
        return detail::ok(
            lb_tool_output_add_file_url(get(), detail::CText(mime_type), detail::CText(url), detail::CText(name)));
    }

    /// Says that the user has seen and accepted the `pending_safety_checks` in the arguments of a `computer_call`.
    void acknowledge_safety_checks() { lb_tool_output_acknowledge_safety_checks(get()); }

    /// The C output, which this object keeps.
    lb_tool_output_t *get() const noexcept { return handle_.get(); }

    /// Hands the C output over to the caller.
    lb_tool_output_t *release() noexcept { return handle_.release(); }

private:
    detail::Owner<lb_tool_output_t, lb_tool_output_free> handle_;
};

LB_STREAM_END_AGENT_NAMESPACE

#endif
