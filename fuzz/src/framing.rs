//! Wraps each line of an input as a frame, so that mutations are spent on what the frames hold.

#[derive(Clone, Copy, PartialEq)]
pub enum Framing {
    /// The input as it is, which is JSON Lines until the fuzzer makes it something else.
    Unchanged,
    EventStream,
    Array,
    /// A line is the frame's name, a space, and its payload.
    Binary,
}

const PRELUDE_LEN: usize = 12;
const CHECKSUM_LEN: usize = 4;
/// The header's name and type, which the length of its value follows.
const EVENT_TYPE: &[u8] = b"\x0b:event-type\x07";

fn lines(input: &[u8]) -> impl Iterator<Item = &[u8]> {
    input.split(|byte| matches!(byte, b'\n' | b'\r')).filter(|line| !line.is_empty())
}

impl Framing {
    pub const ALL: [Self; 4] = [Self::Unchanged, Self::EventStream, Self::Array, Self::Binary];

    pub fn wrap(self, input: &[u8]) -> Vec<u8> {
        match self {
            Self::Unchanged => input.to_vec(),
            Self::EventStream => event_stream(input, |_| 0),
            Self::Array => [b"[", &lines(input).collect::<Vec<_>>().join(&b',')[..], b"]"].concat(),
            Self::Binary => binary(input, |_| 0),
        }
    }

    /// The same frames, in a form that the fast path does not take: each has a name of its own, or
    /// its own number of spaces after the opening brace.
    pub fn wrap_for_general_path(self, input: &[u8]) -> Option<Vec<u8>> {
        match self {
            Self::EventStream => Some(event_stream(input, |number| number)),
            Self::Binary => Some(binary(input, |number| number)),
            Self::Unchanged | Self::Array => None,
        }
    }
}

fn event_stream(input: &[u8], name_of: fn(usize) -> usize) -> Vec<u8> {
    let mut stream = Vec::with_capacity(2 * input.len());
    for (number, line) in lines(input).enumerate() {
        // Names of one width keep the offsets in error messages the same.
        let name = [0, 4, 8].map(|shift| b'a' + (name_of(number) >> shift & 15) as u8);
        for part in [b"event:", &name[..], b"\ndata:", line, b"\n\n"] {
            stream.extend_from_slice(part);
        }
    }
    stream
}

fn binary(input: &[u8], padding_of: fn(usize) -> usize) -> Vec<u8> {
    let mut stream = Vec::with_capacity(2 * input.len());
    for (number, line) in lines(input).enumerate() {
        let (name, payload) = line.split_at(line.iter().position(|&byte| byte == b' ').unwrap_or(0));
        let payload = match payload.trim_ascii().strip_prefix(b"{") {
            Some(rest) => &[b"{", &vec![b' '; padding_of(number)][..], rest].concat(),
            None => payload,
        };
        let headers_len = EVENT_TYPE.len() + 2 + name.len();
        let total_len = PRELUDE_LEN + headers_len + payload.len() + CHECKSUM_LEN;
        let [total_len, headers_len] = [total_len, headers_len].map(|len| (len as u32).to_be_bytes());
        let (checksum, name_len) = ([0; CHECKSUM_LEN], (name.len() as u16).to_be_bytes());
        for part in [&total_len, &headers_len, &checksum, EVENT_TYPE, &name_len, name, payload, &checksum] {
            stream.extend_from_slice(part);
        }
    }
    mend_checksums(&mut stream);
    stream
}

fn number_at(bytes: &[u8], at: usize) -> usize {
    u32::from_be_bytes([bytes[at], bytes[at + 1], bytes[at + 2], bytes[at + 3]]) as usize
}

/// Makes the checksums of a binary stream right, as far as its lengths can be followed.
pub fn mend_checksums(mut stream: &mut [u8]) {
    let mend = |bytes: &mut [u8]| {
        let (covered, checksum) = bytes.split_at_mut(bytes.len() - CHECKSUM_LEN);
        checksum.copy_from_slice(&crc32fast::hash(covered).to_be_bytes());
    };
    while stream.len() >= PRELUDE_LEN {
        mend(&mut stream[..PRELUDE_LEN]);
        let len = number_at(stream, 0).max(PRELUDE_LEN + CHECKSUM_LEN);
        let Some(frame) = stream.split_off_mut(..len) else { return };
        mend(frame);
    }
}

/// The lines that `Framing::Binary` would wrap into the frames of a valid stream.
pub fn lines_of_binary(mut stream: &[u8]) -> Vec<Vec<u8>> {
    let mut lines = Vec::new();
    while !stream.is_empty() {
        let (frame, rest) = stream.split_at(number_at(stream, 0));
        let (headers, payload) = frame[PRELUDE_LEN..frame.len() - CHECKSUM_LEN].split_at(number_at(frame, 4));
        if let Some(at) = headers.windows(EVENT_TYPE.len()).position(|window| window == EVENT_TYPE) {
            let value = &headers[at + EVENT_TYPE.len()..];
            lines.push([&value[2..][..usize::from(value[1])], b" ", payload].concat());
        }
        stream = rest;
    }
    lines
}
