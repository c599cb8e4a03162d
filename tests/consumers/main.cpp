// Decodes standard input, and prints the number of events. Both spellings of a header must work.
#include <lbstream/decoder.hpp>
#include <lbstream/types.hpp>
#include <types.hpp>

#include <iostream>
#include <iterator>

int main() {
    longbridge::agent::Decoder decoder;
    int events = 0;
    const std::string input(std::istreambuf_iterator<char>(std::cin), {});
    for (const auto &item : decoder.feed(input)) events += item ? 1 : 0;
    std::cout << events << " events\n";
}
