//! A JSON number, judged by its digits, since a double would round large ones.

/// What a number is as a 64-bit integer.
#[derive(Clone, Copy, Debug)]
pub(super) enum AsInteger {
    Exactly(i64),
    HasFraction,
    OutOfRange,
}

/// `None` unless `text` is a number by JSON's grammar.
pub(super) fn as_integer(text: &str) -> Option<AsInteger> {
    let unsigned = text.strip_prefix('-').unwrap_or(text);
    let (mantissa, exponent) = unsigned.split_once(['e', 'E']).unwrap_or((unsigned, "0"));
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, "0"));
    let exponent_digits = exponent.strip_prefix(['-', '+']).unwrap_or(exponent);
    let is_digits = |part: &str| !part.is_empty() && part.bytes().all(|byte| byte.is_ascii_digit());
    if ![whole, fraction, exponent_digits].into_iter().all(is_digits) || (whole.len() > 1 && whole.starts_with('0')) {
        return None;
    }

    // The number is `significant` times ten to the `power`.
    let digits = [whole, fraction].concat();
    let significant = digits.trim_end_matches('0');
    if significant.is_empty() {
        return Some(AsInteger::Exactly(0));
    }
    let exponent = exponent.parse().unwrap_or(if exponent.starts_with('-') { i64::MIN } else { i64::MAX });
    let power = exponent.saturating_add(whole.len() as i64 - significant.len() as i64);
    if power < 0 {
        return Some(AsInteger::HasFraction);
    }
    Some(scaled(significant, power, text.starts_with('-')).map_or(AsInteger::OutOfRange, AsInteger::Exactly))
}

fn scaled(significant: &str, power: i64, is_negative: bool) -> Option<i64> {
    let size = significant.parse::<u64>().ok()?.checked_mul(10u64.checked_pow(power.try_into().ok()?)?)?;
    if is_negative { 0i64.checked_sub_unsigned(size) } else { size.try_into().ok() }
}
