//! Writes the Rust side of the test that compares Rust's offsets with C's.
//!
//! Some structs and members are private, so the test measures copies of their definitions. The copies
//! hold the library's own `Text`, `Json` and `List`, and `#[repr(C)]` lays them out alike.

use super::api::{Api, Body};
use super::names::CNames;

/// The copies, and `FACTS`: C expressions, each with the value that Rust gives it.
pub fn write(api: &Api, c_names: &CNames) -> String {
    let mut copies = String::new();
    let mut facts = String::new();
    for it in &api.types {
        let name = &it.name;
        let c_name = &c_names[name];
        match &it.body {
            Body::Struct(members) => {
                copies += &format!("#[repr(C)]\nstruct {name} {{\n");
                for member in members {
                    let field = &member.name;
                    let offset = format!("offset_of!({name}, {field})");
                    copies += &format!("    {field}: {},\n", member.rust_type);
                    facts += &format!("    (\"offsetof({c_name}, {field})\", {offset}),\n");
                    if member.is_list() {
                        facts +=
                            &format!("    (\"offsetof({c_name}, num_{field})\", {offset} + size_of::<usize>()),\n");
                    }
                }
            }
            Body::Enum(variants) => {
                copies += &format!("#[repr(C)]\nenum {name} {{\n");
                copies.extend(variants.iter().map(|variant| format!("    {} = {},\n", variant.name, variant.number)));
            }
            Body::Callback(_) | Body::Opaque => {
                copies += &format!("struct {name};\n");
                continue;
            }
        }
        copies += "}\n";
        facts += &format!("    (\"sizeof({c_name})\", size_of::<{name}>()),\n");
    }
    format!("{copies}pub const FACTS: &[(&str, usize)] = &[\n{facts}];\n")
}
