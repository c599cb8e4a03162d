// The C++ examples share this.
#ifndef PRINTABLE_HPP
#define PRINTABLE_HPP

#include <transcript.hpp>

#include <string>
#include <string_view>

/// UTF-8 text without its control characters, with which a stream could drive the terminal.
inline std::string printable(std::string_view text) {
    std::string safe;
    for (std::size_t i = 0; i < text.size(); i++) {
        const auto byte = static_cast<unsigned char>(text[i]);
        if (byte == 0xC2 && i + 1 < text.size() && static_cast<unsigned char>(text[i + 1]) < 0xA0) {
            i++;
        } else if ((byte >= ' ' && byte != 0x7F) || byte == '\n' || byte == '\t') {
            safe += text[i];
        }
    }
    return safe;
}

/// An answer for a terminal, with its markup drawn.
inline std::string printable(const std::vector<lbstream::AnswerPart> &parts) {
    std::string drawn;
    for (const lbstream::AnswerPart &part : parts) {
        switch (part.kind) {
        case lbstream::AnswerPartKind::Citation: drawn += '[' + std::to_string(part.index) + ']'; break;
        case lbstream::AnswerPartKind::Security:
            drawn += part.text + (part.symbol.empty() || part.symbol == part.text ? "" : " (" + part.symbol + ')');
            break;
        case lbstream::AnswerPartKind::Chart: drawn += "Chart: " + part.chart_json + '\n'; break;
        case lbstream::AnswerPartKind::Widget: drawn += "Widget: " + part.url; break;
        default: drawn += part.text; break;
        }
    }
    return printable(drawn);
}

#endif
