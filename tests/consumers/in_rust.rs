//! Decodes standard input, and prints the number of events.

use std::io::Read;

use lbstream::{Decoder, Dialect, Next};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut input = Vec::new();
    std::io::stdin().read_to_end(&mut input)?;
    let mut decoder: Decoder = Decoder::new(Dialect::Longbridge);
    decoder.feed(&input)?;
    let ready = std::iter::repeat_with(|| decoder.next_event()).take_while(|next| *next != Next::NeedInput);
    println!("{} events", ready.filter(|next| matches!(next, Next::Event(_))).count());
    Ok(())
}
