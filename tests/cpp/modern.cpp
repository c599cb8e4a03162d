// Ranges under C++20, visiting, and items as light values.
#include <visit.hpp>

#include <algorithm>
#include <ranges>

#include "check.hpp"

static_assert(std::ranges::input_range<Items<AgentDecoder>> && std::ranges::input_range<Items<Decoder>>);
static_assert(sizeof(Item<AgentEvent>) <= 2 * sizeof(void *));

// Each line has another kind of event, and each kind's payload comes once.
template <class Event>
static void every_kind_is_visited(const char *path) {
    std::istringstream lines(contents_of(path));
    for (std::string line; std::getline(lines, line);) {
        const auto item = Item<Event>::from_json(line);
        int visits = 0;
        visit(*item, [&](const auto &) { visits++; });
        CHECK(item && visits == (same_text(kind_name(item->kind), "ping") ? 0 : 1));
    }
}

int main() {
    const std::string sample = contents_of("samples/ollama.jsonl");
    AgentDecoder decoder(Dialect::Ollama);
    std::vector<Item<AgentEvent>> kept;
    std::ranges::copy_if(decoder.finish(sample), std::back_inserter(kept),
                         [](const auto &item) { return !item->turn_start; });

    std::string text, thinking;
    int others = 0;
    for (const auto &item : kept) {
        visit(
            *item, [&](const TextDelta &piece) { text += piece.delta; },
            [&](const ThinkingDelta &piece) { thinking += piece.delta; }, [&](const auto &) { others++; });
    }
    CHECK(text.starts_with("Acme") && thinking.starts_with("The filing") &&
          others == static_cast<int>(kept.size()) - 5);

    const Item<AgentEvent> taken = std::move(kept[0]);
    CHECK(taken->thinking_delta && taken.error().message.empty() && !kept[0] && kept[0]->kind == AgentEventKind::Other);

    every_kind_is_visited<AgentEvent>("tests/data/agent_fields.jsonl");
    every_kind_is_visited<ConversationStreamEvent>("tests/data/conversation_fields.jsonl");
}
