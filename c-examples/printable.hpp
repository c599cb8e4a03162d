// The C++ examples share this.
#ifndef PRINTABLE_HPP
#define PRINTABLE_HPP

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

#endif
