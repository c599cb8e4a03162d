//! What a turn cost, as the services that say so put it into their counts.

use crate::json::value::Object;

/// xAI counts in ticks.
const TICKS_IN_A_DOLLAR: f64 = 1e10;

/// In US dollars; 0 where it is missing or makes no sense, since a price must not cost the reply.
pub(crate) fn cost_in(counts: &Object) -> f64 {
    let stated = counts.get("cost").or(counts.get("estimated_cost"));
    // Perplexity lists its parts.
    let dollars = if stated.is_object() { stated.object_or_empty().get("total_cost") } else { stated };
    if dollars.is_present() { dollars.amount() } else { counts.get("cost_in_usd_ticks").amount() / TICKS_IN_A_DOLLAR }
}
