//! A time as text.

use std::time::{Duration, UNIX_EPOCH};

/// "2026-12-29T08:30:00Z", from HTTP's "Tue, 29 Dec 2026 08:30:00 GMT".
pub(crate) fn rfc_3339(since_epoch: Duration) -> String {
    let date = httpdate::fmt_http_date(UNIX_EPOCH + since_epoch);
    let month = "JanFebMarAprMayJunJulAugSepOctNovDec".find(&date[8..11]).unwrap_or(0) / 3 + 1;
    format!("{}-{month:02}-{}T{}Z", &date[12..16], &date[5..7], &date[17..25])
}
