//! Searches and comparisons for short runs of bytes, where calling `memchr` or `memcmp` costs more
//! than the work does. They take sixteen bytes at a time.

use wide::u8x16;

const BLOCK: usize = 16;

/// The place of the first quote, backslash or control character.
#[inline(always)]
pub(crate) fn find_special(bytes: &[u8]) -> Option<usize> {
    let Some(&last) = bytes.last_chunk::<BLOCK>() else {
        return bytes.iter().position(|&byte| byte == b'"' || byte == b'\\' || byte < b' ');
    };
    for (number, &block) in bytes.as_chunks::<BLOCK>().0.iter().enumerate() {
        if let Some(at) = first_special(block) {
            return Some(BLOCK * number + at);
        }
    }
    first_special(last).map(|at| bytes.len() - BLOCK + at)
}

#[inline(always)]
fn first_special(block: [u8; BLOCK]) -> Option<usize> {
    let block = u8x16::new(block);
    let is_control = block.min(u8x16::splat(0x1F)).cmp_eq(block);
    let found = (block.cmp_eq(u8x16::splat(b'"')) | block.cmp_eq(u8x16::splat(b'\\')) | is_control).move_mask();
    if found == 0 { None } else { Some(found.trailing_zeros() as usize) }
}

/// What follows `prefix`, if `bytes` start with it.
#[inline(always)]
pub(crate) fn after_prefix<'a>(bytes: &'a [u8], prefix: &[u8]) -> Option<&'a [u8]> {
    let (start, rest) = bytes.split_at_checked(prefix.len())?;
    is_same(prefix, start).then_some(rest)
}

/// Where a length is no multiple of the step, the last step overlaps the one before it.
#[inline(always)]
pub(crate) fn is_same(left: &[u8], right: &[u8]) -> bool {
    if left.len() != right.len() {
        return false;
    }
    match left.len() {
        0..4 => left.iter().zip(right).all(|(left, right)| left == right),
        4..8 => have_same_ends::<4>(left, right),
        8..16 => have_same_ends::<8>(left, right),
        16..32 => have_same_ends::<16>(left, right),
        _ => {
            for (left, right) in left.as_chunks::<32>().0.iter().zip(right.as_chunks::<32>().0) {
                if !have_same_ends::<16>(left, right) {
                    return false;
                }
            }
            have_same_ends::<16>(&left[left.len() - 32..], &right[right.len() - 32..])
        }
    }
}

#[inline(always)]
fn have_same_ends<const LEN: usize>(left: &[u8], right: &[u8]) -> bool {
    left.first_chunk::<LEN>() == right.first_chunk() && left.last_chunk::<LEN>() == right.last_chunk()
}

pub(crate) fn common_prefix_len(left: &[u8], right: &[u8]) -> usize {
    let words = left.as_chunks::<8>().0.iter().zip(right.as_chunks::<8>().0);
    let same = 8 * words.take_while(|(left, right)| left == right).count();
    same + left[same..].iter().zip(&right[same..]).take_while(|(left, right)| left == right).count()
}

/// Their number is random, so counting them one by one would be a mispredicted branch in each frame.
#[inline(always)]
pub(crate) fn leading_spaces(bytes: &[u8]) -> usize {
    if let Some(&first) = bytes.first_chunk::<BLOCK>() {
        let count = u8x16::new(first).cmp_eq(u8x16::splat(b' ')).move_mask().trailing_ones() as usize;
        if count < BLOCK {
            return count;
        }
    }
    bytes.iter().take_while(|&&byte| byte == b' ').count()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each run of up to 100 `filler`s that has `odd` in one place, with that place.
    fn runs_with(odd: u8, filler: u8) -> impl Iterator<Item = (Vec<u8>, usize)> {
        (1..100).flat_map(move |len| {
            (0..len).map(move |place| {
                let mut bytes = vec![filler; len];
                bytes[place] = odd;
                (bytes, place)
            })
        })
    }

    #[test]
    fn only_quotes_backslashes_and_control_characters_are_special() {
        for (byte, len) in (0..=u8::MAX).flat_map(|byte| [(byte, 3), (byte, 20)]) {
            let is_special = matches!(byte, b'"' | b'\\' | 0..=0x1F);
            assert_eq!(find_special(&vec![byte; len]), is_special.then_some(0), "{byte}");
        }
    }

    #[test]
    fn one_odd_byte_is_noticed_at_any_place_of_any_length() {
        for (bytes, place) in runs_with(b'"', b' ') {
            let plain = vec![b' '; bytes.len()];
            assert_eq!((find_special(&bytes), find_special(&plain)), (Some(place), None));
            assert_eq!((leading_spaces(&bytes), leading_spaces(&plain)), (place, plain.len()));
            assert!(is_same(&bytes, &bytes) && !is_same(&bytes, &plain) && !is_same(&plain, &plain[1..]));
            assert_eq!(after_prefix(&bytes, &plain[..place]), Some(&bytes[place..]));
            assert_eq!(after_prefix(&bytes, &plain[..=place]), None);
        }
    }
}
