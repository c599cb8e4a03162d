// The parser that LB_FIELDS makes. Any text is refused with a cause, or gives a value that can be written and read.
#include <cstdlib>
#include <fields.hpp>

namespace {

enum class Side { buy, sell };
LB_ENUM(Side, buy, sell);

struct Order {
    std::string symbol;
    std::optional<Side> side;
    std::optional<bool> is_firm;
    std::optional<std::int8_t> tiny;
    std::optional<std::uint64_t> count;
    std::optional<std::int64_t> cents;
    std::optional<float> share;
    std::optional<double> limit;
    std::optional<std::vector<Order>> legs;
};
LB_FIELDS(Order, symbol, side, is_firm, tiny, count, cents, share, limit, legs);

}

extern "C" void fuzz_typed_struct(const char *json, std::size_t len) {
    using namespace lbstream;
    std::string fault;
    const auto order = from_json<Order>({json, len}, &fault);
    if (order.has_value() != fault.empty()) std::abort();
    if (!order) return;

    const auto count = JsonDocument(std::string_view(json, len)).number("/count");
    if (count.found() && count.value != static_cast<double>(order->count.value())) std::abort();
    const std::string written = json_of(*order);
    if (json_of(from_json<Order>(written).value()) != written) std::abort();
}
