//! The committed headers follow the Rust source, and the generator refuses what C would misread.

#[path = "../codegen/api.rs"]
#[expect(dead_code, reason = "the writers use the rest")]
mod api;
#[path = "../codegen/member.rs"]
#[expect(dead_code, reason = "the writers use the rest")]
mod member;

#[allow(dead_code, clippy::enum_variant_names, reason = "the copies are only measured")]
mod rust_layout {
    use std::ffi::c_char;
    use std::mem::offset_of;

    use lbstream::{Json, List, Text};

    include!(concat!(env!("OUT_DIR"), "/layout.rs"));
}

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::{env, fs};

use api::{Api, Body, SourceFile};
use member::Shape;

const GENERATED: &str = concat!(env!("OUT_DIR"), "/include");

/// The generated headers under `root`, by their paths from there.
fn headers_in(root: &str) -> BTreeMap<PathBuf, String> {
    let mut paths = vec![PathBuf::from("lbstream.h")];
    for entry in fs::read_dir(Path::new(root).join("lb/generated")).unwrap() {
        paths.push(Path::new("lb/generated").join(entry.unwrap().file_name()));
    }
    paths.into_iter().map(|path| (path.clone(), fs::read_to_string(Path::new(root).join(path)).unwrap())).collect()
}

#[test]
fn the_committed_headers_are_fresh() {
    let generated = headers_in(GENERATED);
    if env::var_os("LBSTREAM_REFRESH_HEADER").is_some() {
        fs::remove_dir_all("include/lb/generated").unwrap();
        fs::create_dir("include/lb/generated").unwrap();
        for (path, text) in &generated {
            fs::write(Path::new("include").join(path), text).unwrap();
        }
    }
    assert!(headers_in("include") == generated, "the generated headers in include/ are stale; run `make header`");
}

#[test]
fn each_generated_header_can_be_reached() {
    let mut includers = String::new();
    for folder in ["include", "include/lb", "include/lb/generated"] {
        let files = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).filter(|path| path.is_file());
        for text in files.map(|path| fs::read_to_string(path).unwrap()) {
            // Generated headers include each other by the bare name.
            includers += &if folder.ends_with("generated") { text.replace("#include \"", "generated/") } else { text };
        }
    }
    for entry in fs::read_dir(Path::new(GENERATED).join("lb/generated")).unwrap() {
        let name = entry.unwrap().file_name().into_string().unwrap();
        assert!(includers.contains(&format!("generated/{name}\"")), "no header includes lb/generated/{name}");
    }
}

#[test]
#[cfg(unix)]
fn c_and_cpp_find_each_member_where_rust_puts_it() {
    assert!(rust_layout::FACTS.len() > 400);
    let mut source = String::from("#include <assert.h>\n#include <lbstream.h>\n");
    for (expression, value) in rust_layout::FACTS {
        source += &format!("static_assert({expression} == {value}, \"in Rust, {expression} is {value}\");\n");
    }
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, source).unwrap();
    for (language, standard) in [("c", "-std=c11"), ("c++", "-std=c++17")] {
        let mut compiler = std::process::Command::new("cc");
        compiler.args(["-fsyntax-only", standard, "-I", GENERATED, "-x", language]).arg(file.path());
        assert!(compiler.status().unwrap().success(), "{language} lays a struct out differently");
    }
}

/// Reads `source` beside a few types that its members may name.
fn read(source: &str) -> Result<Api, String> {
    let others = "#[repr(C)] pub struct TextSpan { start: u64 } #[repr(C)] pub enum Side { Buy = 0 } pub struct Plain;";
    let file = |path: &str, text: &str| SourceFile { path: path.into(), text: text.into() };
    Api::read(&[file("src/order.rs", source), file("src/others.rs", others)])
}

fn order_with(member: &str) -> String {
    format!("#[repr(C)] pub struct Order {{ {member} }}")
}

#[test]
fn a_member_is_known_by_its_whole_type() {
    for (rust_type, shape) in [
        ("Box<TextSpan>", Shape::Pointer("TextSpan".into())),
        ("Option<Box<TextSpan>>", Shape::OptionalPointer("TextSpan".into())),
        ("*const TextSpan", Shape::OptionalPointer("TextSpan".into())),
        ("List<Box<TextSpan>>", Shape::PointerList("TextSpan".into())),
        ("Side", Shape::Enum("Side".into())),
        ("Option<Text>", Shape::OptionalText),
        ("List<Text>", Shape::TextList),
        ("Json", Shape::Text),
    ] {
        let api = read(&order_with(&format!("note: {rust_type}"))).unwrap();
        let Body::Struct(members) = &api.find("Order").unwrap().body else { panic!("`Order` is a struct") };
        assert_eq!(members[0].shape, shape);
    }
}

#[test]
fn a_last_member_may_be_for_rust_alone() {
    let api = read(&order_with("note: Text, /** cbindgen:ignore */ cache: String")).unwrap();
    assert!(matches!(&api.find("Order").unwrap().body, Body::Struct(members) if members.len() == 1));
}

#[test]
fn a_member_that_c_would_misread_is_refused_by_name() {
    for rust_type in [
        "List<Box<Text>>",
        "Option<Json>",
        "Box<Text>",
        "List<List<Text>>",
        "List<TextSpan>",
        "List<Side>",
        "TextSpan",
        "Option<Side>",
        "Option<u32>",
        "Vec<u8>",
        "String",
        "Plain",
        "Option<Box<Plain>>",
        "Box<str>",
        "(u32, u32)",
        "[u8; 4]",
        "u128",
    ] {
        let refusal = read(&order_with(&format!("note: {rust_type}"))).err().expect(rust_type);
        assert!(refusal.starts_with("src/order.rs: `Order`: member `note`: "), "{refusal}");
    }
}

#[test]
fn other_definitions_that_c_would_misread_are_refused() {
    for (source, cause) in [
        (&*order_with("class: Text"), "has taken that name"),
        (&*order_with("#[cfg(unix)] note: Text"), "cannot have a `cfg`"),
        (&*order_with("/** cbindgen:ignore */ cache: String, note: Text"), "`note` must come before"),
        ("#[repr(C)] pub struct Agent { id: u64, /** cbindgen:ignore */ cache: String }", "listed by value"),
        ("#[repr(C, packed)] pub struct Order { id: u64 }", "only a plain `#[repr(C)]`"),
        ("#[repr(C)] pub struct Order(u64);", "named members"),
        ("#[repr(C)] pub enum Kind { First, Second }", "a number of its own"),
        ("#[repr(C)] pub struct TextSpan { end: u64 }", "two types for `TextSpan`"),
        ("#[unsafe(no_mangle)] pub extern \"C\" fn lb_take(text: String) {}", "`lb_take` names `String`"),
    ] {
        let refusal = read(source).err().expect(source);
        assert!(refusal.contains(cause), "{refusal}");
    }
}
