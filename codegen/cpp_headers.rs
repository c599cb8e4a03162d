//! Writes the C++ mirror of each struct and enum, with its conversion from C: a header for each layer.

use std::collections::{BTreeMap, BTreeSet};

use super::api::{Api, Body, Type, Variant};
use super::member::{Member, Shape};
use super::names::{self, CNames, cpp_enumerator, cpp_type};

/// The official SDK has these beside its settings, in `longbridge`. The rest is in `longbridge::agent`.
const OUTSIDE_AGENT_NAMESPACE: [&str; 2] = ["Language", "Timeout"];

/// The name and text of each header.
pub fn write(api: &Api, c_names: &CNames) -> Vec<(String, String)> {
    let mut layers: BTreeMap<&str, Vec<&Type>> = BTreeMap::new();
    for it in in_order_of_use(api) {
        layers.entry(layer_of(it)).or_default().push(it);
    }
    let writer = Writer { api, c_names };
    layers.iter().map(|(layer, types)| (format!("{layer}.hpp"), writer.header(layer, types))).collect()
}

/// `src/transcript/view.rs` is of the layer `transcript`. Each event model is a layer of its own.
fn layer_of(it: &Type) -> &str {
    let parts: Vec<&str> = it.path.trim_end_matches(".rs").split('/').collect();
    match parts[..] {
        ["src", "event", model, _, ..] => model,
        ["src", "ffi", module, ..] => module.trim_end_matches("_event"),
        [_, module, ..] => module,
        _ => &it.path,
    }
}

/// The mirrored types, each after those that it holds.
fn in_order_of_use(api: &Api) -> Vec<&Type> {
    fn visit<'a>(it: &'a Type, api: &'a Api, seen: &mut BTreeSet<&'a str>, ordered: &mut Vec<&'a Type>) {
        if seen.insert(&it.name) {
            for held in held_types(it, api) {
                visit(held, api, seen, ordered);
            }
            ordered.push(it);
        }
    }
    let mut seen = BTreeSet::new();
    let mut ordered = Vec::new();
    for it in api.types.iter().filter(|it| it.has_mirror()) {
        visit(it, api, &mut seen, &mut ordered);
    }
    ordered
}

fn held_types<'a>(it: &Type, api: &'a Api) -> Vec<&'a Type> {
    let Body::Struct(members) = &it.body else { return Vec::new() };
    members.iter().filter_map(|member| api.find(member.shape.named_type()?)).collect()
}

struct Writer<'a> {
    api: &'a Api,
    c_names: &'a CNames,
}

impl Writer<'_> {
    fn header(&self, layer: &str, types: &[&Type]) -> String {
        let guard = format!("LB_STREAM_GENERATED_{}_HPP", layer.to_uppercase());
        let mut text = format!(
            "// Generated from the Rust source. Do not edit; `make header` refreshes it.\n\
             #ifndef {guard}\n#define {guard}\n\n#include \"../support.hpp\"\n"
        );
        let needed: BTreeSet<&str> = types.iter().flat_map(|it| held_types(it, self.api)).map(layer_of).collect();
        for other in needed.into_iter().filter(|other| *other != layer) {
            text += &format!("#include \"{other}.hpp\"\n");
        }
        for (namespace, is_outside) in [("NAMESPACE", true), ("AGENT_NAMESPACE", false)] {
            let inside = types.iter().filter(|it| OUTSIDE_AGENT_NAMESPACE.contains(&it.name.as_str()) == is_outside);
            let mirrors: String = inside.map(|it| self.mirror(it)).collect();
            if !mirrors.is_empty() {
                text += &format!("\nLB_STREAM_BEGIN_{namespace}\n{mirrors}\nLB_STREAM_END_{namespace}\n");
            }
        }
        text + "\n#endif\n"
    }

    fn mirror(&self, it: &Type) -> String {
        let definition = match &it.body {
            Body::Struct(members) => self.struct_mirror(it, members),
            Body::Enum(variants) => self.enum_mirror(it, variants),
            Body::Callback(_) | Body::Opaque => unreachable!("`{}` has no mirror", it.name),
        };
        format!("\n{}{definition}", doc_comment(&it.docs, ""))
    }

    fn enum_mirror(&self, it: &Type, variants: &[Variant]) -> String {
        let name = cpp_type(&it.name);
        let c_name = &self.c_names[&it.name];
        let mut text = format!("enum class {name} {{\n");
        for variant in variants {
            let in_c = names::c_enumerator(c_name, &variant.name);
            text += &doc_comment(&variant.docs, "    ");
            text += &format!("    {} = {in_c},\n", cpp_enumerator(&it.name, &variant.name));
        }
        text += "};\n";
        // X11 has a macro of this name, and a desktop program may have included it first.
        if variants.iter().any(|variant| variant.name == "None") {
            text = format!("#pragma push_macro(\"None\")\n#undef None\n{text}#pragma pop_macro(\"None\")\n");
        }
        if has_other(variants) {
            text += &format!("\nnamespace detail {{\ninline {name} known_or_other({c_name} c) {{\n    switch (c) {{\n");
            for variant in variants {
                text += &format!("    case {}:\n", names::c_enumerator(c_name, &variant.name));
            }
            text += &format!("        return static_cast<{name}>(c);\n    }}\n    return {name}::Other;\n}}\n}}\n");
        }
        text
    }

    fn struct_mirror(&self, it: &Type, members: &[Member]) -> String {
        let name = cpp_type(&it.name);
        let mut text = format!("struct {name} {{\n");
        let mut copies = String::new();
        for member in members.iter().filter(|member| !is_length_of_text(member, members)) {
            // With an initialiser on each, a brace list that ends before an appended member draws no warning.
            let (of_type, copy) = self.type_and_copy(member);
            text += &doc_comment(&member.docs, "    ");
            text += &format!("    {of_type} {}{{{}}};\n", member.name, self.default_value(member));
            copies += &format!("            {copy},\n");
        }
        let c_name = &self.c_names[&it.name];
        text += &format!("\n    /// Copies the C struct.\n    static {name} from_c(const {c_name} &c) {{\n");
        match naming_of_unknown_kind(name) {
            Some(naming) => {
                text += &format!("        {name} event{{\n{copies}        }};\n");
                text += &format!("        if (event.kind != static_cast<{name}Kind>(c.kind)) {{\n");
                text.extend(naming.iter().map(|statement| format!("            {statement}\n")));
                text += "        }\n        return event;\n";
            }
            None => text += &format!("        return {{\n{copies}        }};\n"),
        }
        text += "    }\n";
        text + "};\n"
    }

    /// A member's C++ type, and the expression that copies it from the C struct `c`.
    fn type_and_copy(&self, member: &Member) -> (String, String) {
        let value = format!("c.{}", member.name);
        let items = format!("{value}, c.num_{}", member.name);
        let held = cpp_type(member.shape.named_type().unwrap_or_default());
        match &member.shape {
            Shape::Number { in_cpp } => ((*in_cpp).to_owned(), value),
            Shape::Text => ("std::string".to_owned(), value),
            Shape::OptionalText => ("std::optional<std::string>".to_owned(), format!("detail::optional_text({value})")),
            Shape::TextList => ("std::vector<std::string>".to_owned(), format!("detail::texts({items})")),
            Shape::Enum(_) if has_other(self.variants_of(member)) => {
                (held.to_owned(), format!("detail::known_or_other({value})"))
            }
            Shape::Enum(_) => (held.to_owned(), format!("static_cast<{held}>({value})")),
            Shape::Pointer(_) => (held.to_owned(), format!("{held}::from_c(*{value})")),
            // An event holds itself in this way, and so is not complete yet.
            Shape::OptionalPointer(name) if name == "AgentEventView" => {
                (format!("std::shared_ptr<const struct {held}>"), format!("detail::shared<{held}>({value})"))
            }
            Shape::OptionalPointer(_) => {
                (format!("std::optional<{held}>"), format!("detail::optional<{held}>({value})"))
            }
            Shape::ValueList(_) | Shape::PointerList(_) => {
                (format!("std::vector<{held}>"), format!("detail::list<{held}>({items})"))
            }
        }
    }

    /// An enum starts at Rust's default, and all else at zero or empty.
    fn default_value(&self, member: &Member) -> String {
        let name = &member.rust_type;
        match self.variants_of(member).iter().find(|variant| variant.is_default) {
            Some(variant) => format!("{}::{}", cpp_type(name), cpp_enumerator(name, &variant.name)),
            None => String::new(),
        }
    }

    fn variants_of(&self, member: &Member) -> &[Variant] {
        match self.api.find(&member.rust_type) {
            Some(Type { body: Body::Enum(variants), .. }) => variants,
            _ => &[],
        }
    }
}

fn has_other(variants: &[Variant]) -> bool {
    variants.iter().any(|variant| variant.name == "Other")
}

/// A `std::string` knows its own length.
fn is_length_of_text(member: &Member, members: &[Member]) -> bool {
    members.iter().any(|text| text.shape == Shape::Text && member.name.strip_suffix("_len") == Some(&text.name))
}

/// An event of a newer library's kind becomes `Other`, whose payload must then have a value.
fn naming_of_unknown_kind(cpp_name: &str) -> Option<&'static [&'static str]> {
    match cpp_name {
        "AgentEvent" => Some(&[r#"event.other = OtherPayload{lb_agent_event_kind_name(c.kind), ""};"#]),
        "ConversationStreamEvent" => {
            Some(&["event.other_event = lb_conversation_stream_event_kind_name(c.kind);", r#"event.other_json = "";"#])
        }
        _ => None,
    }
}

/// The first paragraph, and each further one that is about neither the C API nor Rust.
fn doc_comment(lines: &[String], indent: &str) -> String {
    let prose: Vec<&str> = lines.iter().map(String::as_str).take_while(|line| !line.starts_with(" ```")).collect();
    let mut kept: Vec<&str> = Vec::new();
    for paragraph in prose.split(|line| line.is_empty()).filter(|paragraph| !paragraph.is_empty()) {
        if kept.is_empty() {
            kept.extend(paragraph);
        } else if !paragraph.iter().any(|line| line.contains("`lb_")) {
            kept.push("");
            kept.extend(paragraph);
        }
    }
    kept.iter().map(|line| format!("{indent}///{}\n", line.replace("is not NULL", "has a value"))).collect()
}
