//! Look-ups in whole JSON.

use lbstream::LookupError::{Absent, Invalid, OtherType, OutOfRange};
use lbstream::{JsonDocument, JsonType};
use serde_json::Value;

fn parse(json: &str) -> JsonDocument {
    JsonDocument::parse(json).unwrap()
}

#[test]
fn absent_is_told_from_another_type() {
    let json = parse(r#"{"s":"x","n":null,"b":false,"list":[1.5,{}]}"#);
    assert_eq!((json.text("/s"), json.boolean("/b"), json.number("/list/0")), (Ok("x"), Ok(false), Ok(1.5)));
    assert_eq!((json.text("/t"), json.text("/s/0"), json.text("/list/2")), (Err(Absent), Err(Absent), Err(Absent)));
    assert_eq!((json.text("/n"), json.type_of("/n")), (Err(OtherType), Ok(JsonType::Null)));
    assert_eq!((json.integer("/s"), json.length("/s")), (Err(OtherType), Err(OtherType)));
    assert_eq!((json.length(""), json.length("/list"), json.length("/list/1")), (Ok(4), Ok(2), Ok(0)));
    assert_eq!((json.key("", 1), json.key("", 4), json.key("/list", 0)), (Ok("n"), Err(Absent), Err(OtherType)));
    assert_eq!(parse("").type_of(""), Err(Absent));
}

#[test]
fn pointers_follow_their_standard() {
    let json = parse(r#"{"":0,"a/b":1,"~1":2,"\u00e9":3,"01":4,"list":[5,6]}"#);
    for (pointer, value) in [("/", 0), ("/a~1b", 1), ("/~01", 2), ("/é", 3), ("/01", 4), ("/list/0", 5)] {
        assert_eq!(json.integer(pointer), Ok(value), "{pointer}");
    }
    for pointer in ["/list/01", "/list/+1", "/list/-", "/list/", "/list/99999999999999999999"] {
        assert_eq!(json.integer(pointer), Err(Absent), "{pointer}");
    }
    for pointer in ["list", "/~", "/none/~2", "/~~0"] {
        assert_eq!(json.integer(pointer), Err(Invalid), "{pointer}");
    }
}

#[test]
fn integers_are_exact() {
    for (digits, expected) in [
        ("9007199254740993", Ok(9_007_199_254_740_993)),
        ("9223372036854775807", Ok(i64::MAX)),
        ("-9223372036854775808", Ok(i64::MIN)),
        ("9223372036854775808", Err(OutOfRange)),
        ("-9223372036854775809", Err(OutOfRange)),
        ("3.0", Ok(3)),
        ("1.5E+3", Ok(1500)),
        ("1200e-2", Ok(12)),
        ("0.0000000000000000000000001e25", Ok(1)),
        ("-0.0e99999999999999999999", Ok(0)),
        ("1.0000000000000000000001", Err(OtherType)),
        ("1e-99999999999999999999", Err(OtherType)),
        ("1e99999999999999999999", Err(OutOfRange)),
    ] {
        assert_eq!((parse(digits).integer(""), parse(digits).digits("")), (expected, Ok(digits)));
    }
    assert_eq!(parse("1e999").number(""), Err(OutOfRange));
}

#[test]
fn texts_are_always_fit_for_c() {
    let json = parse(r#""\ud83d\ude00 \ud83d \ude00 \u0000 \ud83d\ud83d\ude00 \ud83d\n\/\ud83d""#);
    assert_eq!(json.text(""), Ok("😀 \u{FFFD} \u{FFFD} \u{FFFD} \u{FFFD}😀 \u{FFFD}\n/\u{FFFD}"));
}

#[test]
fn of_a_repeated_key_the_last_counts() {
    let json = parse(r#"{"a":{"x":1},"b":2,"a":"last"}"#);
    assert_eq!((json.text("/a"), json.integer("/a/x"), json.length("")), (Ok("last"), Err(Absent), Ok(2)));
}

#[test]
fn an_error_says_where() {
    for (json, cause) in [("[1,]", "byte 3"), ("{} {}", "byte 3"), ("[1", "too soon"), ("tru", "too soon")] {
        assert!(JsonDocument::parse(json).unwrap_err().message().contains(cause), "{json}");
    }
}

#[test]
fn depth_costs_no_stack() {
    let depth = 200_000;
    let json = parse(&["[".repeat(depth), "7".into(), "]".repeat(depth)].concat());
    assert_eq!(json.clone().integer(&"/0".repeat(depth)), Ok(7));
}

fn assert_same(json: &JsonDocument, pointer: &str, expected: &Value) {
    match expected {
        Value::Null => assert_eq!(json.type_of(pointer), Ok(JsonType::Null)),
        Value::Bool(value) => assert_eq!(json.boolean(pointer), Ok(*value)),
        Value::Number(value) => assert_eq!(json.digits(pointer).unwrap().parse().ok().as_ref(), Some(value)),
        Value::String(value) => assert_eq!(json.text(pointer), Ok(value.as_str())),
        Value::Array(items) => {
            assert_eq!(json.length(pointer), Ok(items.len()));
            for (index, item) in items.iter().enumerate() {
                assert_same(json, &format!("{pointer}/{index}"), item);
            }
        }
        Value::Object(members) => {
            assert_eq!(json.length(pointer), Ok(members.len()));
            for (key, member) in members {
                assert_same(json, &format!("{pointer}/{}", key.replace('~', "~0").replace('/', "~1")), member);
            }
        }
    }
}

#[test]
fn it_agrees_with_serde_json_on_mutated_text() {
    let sample = r#"{"a":[0,-1.5e2,true,null,[],{}],"b\n":{"c":"é\u00e9\"","d":[false,"x"]},"e":10}"#;
    let alphabet: Vec<char> = "{}[],:\"\\ \n\t-+.eE01atu/é\u{1}".chars().collect();
    let mut random = fastrand::Rng::with_seed(13);
    let mut valid = 0;
    for _ in 0..10_000 {
        let mut characters: Vec<char> = sample.chars().collect();
        for _ in 0..random.usize(1..3) {
            let (place, other) = (random.usize(..characters.len()), *random.choice(&alphabet).unwrap());
            match random.u8(..3) {
                0 => characters[place] = other,
                1 => characters.insert(place, other),
                _ => _ = characters.remove(place),
            }
        }
        let text = String::from_iter(characters);
        let ours = JsonDocument::parse(&text);
        assert_eq!(ours.is_ok(), serde_json::from_str::<serde::de::IgnoredAny>(&text).is_ok(), "{text}");
        if let Ok(expected) = serde_json::from_str(&text) {
            assert_same(&ours.unwrap(), "", &expected);
            valid += 1;
        }
    }
    assert!(valid > 1000);
}

#[test]
fn a_subtree_is_json_text_with_its_digits() {
    let json = JsonDocument::parse(r#"{"a": {"b": [0.10, "x\n", null]}}"#).unwrap();
    assert_eq!(json.json("/a"), Ok(r#"{"b":[0.10,"x\n",null]}"#.to_owned()));
    assert!(json.json("/b").is_err());
}

#[test]
fn a_builder_escapes_and_refuses_what_it_cannot_set() {
    let mut builder = lbstream::JsonBuilder::new();
    builder.set_text("/a~1b/-", "\"\n").unwrap().set_integer("/a~1b/-/n", -2).unwrap().set_json("/c", " [] ").unwrap();
    builder.set_boolean("/a~1b/1/is", true).unwrap().set_number("/d", 0.5).unwrap();
    for pointer in ["no slash", "/c/-", "/a~1b/5", &"/x".repeat(200)] {
        assert!(builder.set_integer(pointer, 1).is_err(), "{pointer}");
    }
    assert!(builder.set_number("/d", f64::NAN).is_err() && builder.set_json("/d", "{").is_err());
    assert_eq!(builder.to_json(), r#"{"a/b":["\"\n",{"n":-2,"is":true}],"c":[],"d":0.5}"#);
}
