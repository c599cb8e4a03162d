//! Writes `lbstream.h`. cbindgen gets the API as plain Rust, in which each owning member is already
//! the pointers that C reads.

use std::error::Error;
use std::fs;
use std::path::Path;

use super::api::{Api, Body, Type};
use super::member::{Member, Shape};
use super::names::{self, CNames};

const MAJOR: &str = env!("CARGO_PKG_VERSION_MAJOR");
const MINOR: &str = env!("CARGO_PKG_VERSION_MINOR");

pub fn write(api: &Api, mut config: cbindgen::Config, out_dir: &Path) -> Result<String, Box<dyn Error>> {
    let source = out_dir.join("c_api.rs");
    fs::write(&source, plain_rust(api, &config.export.rename))?;
    config.export.include = api.type_names().map(str::to_owned).collect();
    config.after_includes = Some(config.after_includes.unwrap_or_default() + &version_macros());
    let mut generated = Vec::new();
    cbindgen::Builder::new().with_config(config).with_src(source).generate()?.write(&mut generated);

    let generated = String::from_utf8(generated)?;
    let mut header = String::new();
    for line in generated.lines() {
        match line.strip_suffix('{') {
            Some(opening) if line.starts_with("typedef enum ") => header += &format!("{opening}LB_STREAM_ENUM_TYPE {{"),
            _ => header += line,
        }
        header.push('\n');
    }
    Ok(header)
}

fn version_macros() -> String {
    format!(
        "\n// The version of this header. `lb_stream_version` gives the loaded library's.\n\
         #define LB_STREAM_VERSION \"{}\"\n\
         #define LB_STREAM_VERSION_MAJOR {MAJOR}\n\
         #define LB_STREAM_VERSION_MINOR {MINOR}\n\
         #define LB_STREAM_VERSION_PATCH {}\n\n\
         // The C++ types grow with each version, so each version has its own namespace for them.\n\
         #define LB_STREAM_VERSION_NAMESPACE lbstream_v{MAJOR}_{MINOR}",
        env!("CARGO_PKG_VERSION"),
        env!("CARGO_PKG_VERSION_PATCH"),
    )
}

fn plain_rust(api: &Api, c_names: &CNames) -> String {
    let mut source = String::new();
    for it in &api.types {
        source += &doc_comment(&it.docs);
        source += &plain_type(it, c_names);
    }
    for function in &api.functions {
        source += &doc_comment(&function.docs);
        source += &format!("#[unsafe(no_mangle)]\npub {} {{}}\n", function.signature);
    }
    source
}

fn plain_type(it: &Type, c_names: &CNames) -> String {
    let name = &it.name;
    match &it.body {
        Body::Struct(members) => {
            format!("#[repr(C)]\npub struct {name} {{\n{}}}\n", members.iter().map(plain_member).collect::<String>())
        }
        Body::Enum(variants) => {
            let mut source = format!("#[repr(C)]\npub enum {name} {{\n");
            for variant in variants {
                source += &doc_comment(&variant.docs);
                source += &format!("{} = {},\n", names::c_enumerator(&c_names[name], &variant.name), variant.number);
            }
            source + "}\n"
        }
        Body::Callback(signature) => format!("pub type {name} = {signature};\n"),
        Body::Opaque => format!("pub struct {name};\n"),
    }
}

fn plain_member(member: &Member) -> String {
    let plain = match &member.shape {
        Shape::Number { .. } | Shape::Enum(_) => member.rust_type.clone(),
        Shape::Text | Shape::OptionalText => "*const c_char".to_owned(),
        Shape::TextList => "*const *const c_char".to_owned(),
        Shape::Pointer(name) | Shape::OptionalPointer(name) | Shape::ValueList(name) => format!("*const {name}"),
        Shape::PointerList(name) => format!("*const *const {name}"),
    };
    let mut source = format!("{}pub {}: {plain},\n", doc_comment(&member.docs), member.name);
    if member.is_list() {
        source += &format!("pub num_{}: usize,\n", member.name);
    }
    source
}

/// Without its examples, which are Rust.
fn doc_comment(lines: &[String]) -> String {
    let prose = lines.iter().take_while(|line| !line.starts_with(" ```")).map(|line| format!("///{line}\n"));
    prose.collect::<String>().trim_end_matches("///\n").to_owned()
}
