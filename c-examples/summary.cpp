// Sums up the run on standard input, in whichever dialect it is.
#include <decoder.hpp>
#include <transcript.hpp>

#include <iostream>

#include "printable.hpp"

using namespace lbstream;

int main() {
    Decoder decoder(Dialect::Auto);
    Transcript transcript;
    const auto take = [&](const Item<ConversationStreamEvent> &item) {
        if (!item) std::cerr << "skipped: " << item.error().message << '\n';
        transcript.push(item);
    };
    for (std::string line; std::getline(std::cin, line);) {
        for (const auto &item : decoder.feed(line + '\n')) take(item);
    }
    for (const auto &item : decoder.finish()) take(item);
    transcript.finish();

    const TranscriptView run = transcript.view();
    for (const Step &step : run.steps) {
        std::cout << printable(step.title) << " (" << step.elapsed_time << " s)\n";
        for (const Step &child : step.children) std::cout << "  " << printable(child.title) << '\n';
    }
    std::cout << '\n' << printable(run.parts) << "\n\n";
    for (const Source &source : run.sources) std::cout << '[' << source.index << "] " << printable(source.url) << '\n';
    return run.status == TranscriptStatus::Succeeded ? 0 : 1;
}
