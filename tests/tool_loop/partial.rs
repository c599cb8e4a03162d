//! Look-ups in arguments that are still streaming.

use lbstream::LookupError::{Absent, Invalid};
use lbstream::PartialJson;
use lbstream::SoFar::{Closed, Growing};

fn after(fragments: &[&str]) -> PartialJson {
    let mut arguments = PartialJson::new();
    fragments.iter().for_each(|fragment| arguments.push(fragment));
    arguments
}

#[test]
fn a_text_only_grows_wherever_it_is_cut() {
    let (json, whole) = (r#"{"n":[1],"text":"é\n\u00e9\ud83d\ude00\"x"}"#, "é\né😀\"x");
    let mut arguments = PartialJson::new();
    let mut shown = String::new();
    for (place, character) in json.char_indices() {
        arguments.push(&character.to_string());
        assert_eq!(arguments.text("/text"), after(&[&json[..place + character.len_utf8()]]).text("/text"));
        match arguments.text("/text") {
            Ok(Growing(text)) => {
                assert!(text.starts_with(&shown) && whole.starts_with(text));
                shown = text.to_owned();
            }
            Ok(Closed(text)) => assert!(text == whole && place >= json.len() - 2),
            Err(error) => assert!(error == Absent && shown.is_empty()),
        }
    }
    assert_eq!((shown.as_str(), arguments.text("/text")), (whole, Ok(Closed(whole))));
}

#[test]
fn a_number_is_absent_until_its_last_digit_is_known() {
    assert_eq!(after(&[r#"{"shares":10"#]).integer("/shares"), Err(Absent));
    let arguments = after(&[r#"{"shares":10"#, r#"00,"price":0.10,"now":tr"#, "ue}"]);
    assert_eq!((arguments.integer("/shares"), arguments.boolean("/now")), (Ok(1000), Ok(true)));
    assert_eq!((arguments.digits("/price"), arguments.number("/price")), (Ok("0.10"), Ok(0.1)));
}

#[test]
fn the_arguments_never_look_whole() {
    let arguments = after(&[r#"{"a":[1,2],"b":[3,"#]);
    assert_eq!((arguments.length("/a"), arguments.length("/b")), (Ok(Closed(2)), Ok(Growing(1))));
    assert_eq!(after(&[r#"{"a":1}"#]).length(""), Ok(Growing(1)));
    assert_eq!(after(&[r#"{"a":1,"pa"#]).key("", 1), Err(Absent));
}

#[test]
fn a_placeholder_gives_way_to_the_arguments() {
    assert_eq!(after(&["{}", r#"{"a":"x"#]).text("/a"), Ok(Growing("x")));
    assert_eq!(after(&["{", r#"} {"a":"x"#]).text("/a"), Ok(Growing("x")));
    assert_eq!(after(&["{}", "]"]).length(""), Err(Invalid));
}

#[test]
fn a_fault_or_a_repeated_key_ends_all_look_ups() {
    for rest in ["]", r#"}{"a":"y"}"#, r#","a":""#] {
        assert_eq!(after(&[r#"{"a":"long text""#, rest, "}"]).text("/a"), Err(Invalid), "{rest}");
    }
}

#[test]
fn asking_after_every_fragment_allocates_in_proportion() {
    let allocated = |fragments: usize| {
        let stream = || {
            let mut arguments = after(&[r#"{"content":""#]);
            for count in 1..=fragments {
                arguments.push("line\\n");
                assert!(matches!(arguments.text("/content"), Ok(Growing(text)) if text.len() == 5 * count));
            }
        };
        allocation_counter::measure(stream).bytes_total
    };
    assert!(allocated(20_000) < 20 * allocated(2_000));
}
