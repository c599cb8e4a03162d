//! What the Rust source exports to C: its `pub` `#[repr(C)]` types, its `no_mangle` functions, and
//! the callbacks and opaque types that those name.

use std::collections::{BTreeSet, HashMap};

use quote::ToTokens;
use syn::{Attribute, Expr, Fields, Item, Lit, Visibility};

use super::member::{Member, Shape};

/// A list holds these by value, so they can never grow. Every other list holds pointers.
const LISTED_BY_VALUE: [&str; 7] =
    ["Agent", "HumanInteraction", "Question", "QuestionOption", "ReasoningBlock", "Reference", "Workspace"];

/// In its doc comment, this keeps a member at the end of a struct out of the headers.
const RUST_ONLY: &str = "cbindgen:ignore";

pub struct SourceFile {
    pub path: String,
    pub text: String,
}

/// A type that C can name.
pub struct Type {
    pub name: String,
    /// The file that defines it.
    pub path: String,
    pub docs: Vec<String>,
    pub body: Body,
}

pub enum Body {
    Struct(Vec<Member>),
    Enum(Vec<Variant>),
    /// A function pointer, as Rust spells it.
    Callback(String),
    /// C only holds pointers to it.
    Opaque,
}

pub struct Variant {
    pub name: String,
    pub docs: Vec<String>,
    pub number: String,
    pub is_default: bool,
}

pub struct Function {
    pub name: String,
    pub docs: Vec<String>,
    /// As Rust spells it.
    pub signature: String,
}

#[derive(Default)]
pub struct Api {
    pub types: Vec<Type>,
    pub functions: Vec<Function>,
}

impl Api {
    /// The error names the file, the type and the member that C could not read.
    pub fn read(files: &[SourceFile]) -> Result<Self, String> {
        let mut api = Self::default();
        // Parsing is most of this script's time, and most files export nothing.
        for file in files.iter().filter(|file| file.text.contains("repr(C") || file.text.contains("extern \"C\"")) {
            for item in parse(file)? {
                api.add(&item, &file.path).map_err(|cause| format!("{}: {cause}", file.path))?;
            }
        }
        for name in api.undefined_names() {
            api.types.extend(opaque_types_named(&name, files)?);
        }
        api.check_names()?;
        api.check_members()?;
        Ok(api)
    }

    pub fn type_names(&self) -> impl Iterator<Item = &str> {
        self.types.iter().map(|it| it.name.as_str())
    }

    pub fn find(&self, name: &str) -> Option<&Type> {
        self.types.iter().find(|it| it.name == name)
    }

    fn add(&mut self, item: &Item, path: &str) -> Result<(), String> {
        let (ident, attributes, body) = match item {
            // `List` is the one generic type, and `member` spells it out.
            Item::Struct(it) if it.ident != "List" && is_shared_with_c(&it.vis, &it.attrs) => {
                (&it.ident, &it.attrs, read_struct(it))
            }
            Item::Enum(it) if is_shared_with_c(&it.vis, &it.attrs) => (&it.ident, &it.attrs, read_enum(it)),
            Item::Type(it) if is_public(&it.vis) && spelling(&it.ty).contains("extern \"C\"") => {
                (&it.ident, &it.attrs, Ok(Body::Callback(spelling(&it.ty))))
            }
            Item::Fn(it) if has_attribute(&it.attrs, "unsafe", "no_mangle") => {
                let name = it.sig.ident.to_string();
                // A function may have a body for each platform.
                if self.functions.iter().all(|known| known.name != name) {
                    self.functions.push(Function { name, docs: docs(&it.attrs), signature: spelling(&it.sig) });
                }
                return Ok(());
            }
            _ => return Ok(()),
        };
        if has_attribute(attributes, "repr", ",") {
            return Err(format!("`{ident}`: the headers can describe only a plain `#[repr(C)]`"));
        }
        let body = body.map_err(|cause| format!("`{ident}`: {cause}"))?;
        self.types.push(Type { name: ident.to_string(), path: path.to_owned(), docs: docs(attributes), body });
        Ok(())
    }

    /// The types that signatures and members name.
    fn used_names(&self) -> BTreeSet<&str> {
        let mut signatures: Vec<&str> = self.functions.iter().map(|it| it.signature.as_str()).collect();
        let mut names = BTreeSet::new();
        for it in &self.types {
            match &it.body {
                Body::Callback(signature) => signatures.push(signature),
                Body::Struct(members) => names.extend(members.iter().filter_map(|member| member.shape.named_type())),
                Body::Enum(_) | Body::Opaque => {}
            }
        }
        let words =
            signatures.iter().flat_map(|it| it.split(|letter: char| !letter.is_alphanumeric() && letter != '_'));
        names.extend(words.filter(|word| word.starts_with(char::is_uppercase) && !["C", "Option"].contains(word)));
        names
    }

    fn undefined_names(&self) -> Vec<String> {
        self.used_names().into_iter().filter(|name| self.find(name).is_none()).map(str::to_owned).collect()
    }

    fn check_names(&self) -> Result<(), String> {
        let mut paths = HashMap::new();
        for it in &self.types {
            if let Some(first) = paths.insert(&it.name, &it.path) {
                return Err(format!("C would have two types for `{}`, from {first} and {}", it.name, it.path));
            }
        }
        for name in self.undefined_names() {
            if let Some(function) = self.functions.iter().find(|it| it.signature.contains(&name)) {
                return Err(format!("`{}` names `{name}`, which is no `pub struct` of this crate", function.name));
            }
        }
        Ok(())
    }

    fn check_members(&self) -> Result<(), String> {
        for it in &self.types {
            let Body::Struct(members) = &it.body else { continue };
            for member in members {
                if let Some(cause) = self.fault_of(&member.shape, it) {
                    return Err(format!("{}: `{}`: member `{}`: {cause}", it.path, it.name, member.name));
                }
            }
        }
        Ok(())
    }

    fn fault_of(&self, shape: &Shape, holder: &Type) -> Option<String> {
        let name = shape.named_type()?;
        let cause = match (shape, self.find(name).map(|it| &it.body)) {
            (Shape::Enum(_), Some(Body::Enum(_))) => return None,
            (Shape::Enum(_), Some(Body::Struct(_))) => "must be in a `Box`, so that it can grow",
            (Shape::ValueList(_), Some(Body::Struct(_))) if !LISTED_BY_VALUE.contains(&name) => {
                "must be listed in a `Box`, so that it can grow"
            }
            (_, Some(Body::Struct(_))) => return None,
            (_, Some(Body::Enum(_))) => "is an enum, which can only be held by value",
            (Shape::OptionalPointer(_), Some(Body::Opaque)) if !holder.has_mirror() => return None,
            _ => "is no `pub` type with `#[repr(C)]`",
        };
        Some(format!("`{name}` {cause}"))
    }
}

impl Type {
    /// Whether C++ gets a copy. For a status and a reply it has types of its own.
    pub fn has_mirror(&self) -> bool {
        matches!(self.body, Body::Struct(_) | Body::Enum(_)) && !["StreamStatus", "Reply"].contains(&self.name.as_str())
    }
}

fn parse(file: &SourceFile) -> Result<Vec<Item>, String> {
    match syn::parse_file(&file.text) {
        Ok(parsed) => Ok(parsed.items),
        Err(cause) => Err(format!("{}: {cause}; `rustfmt --check {0}` says where", file.path)),
    }
}

fn opaque_types_named(name: &str, files: &[SourceFile]) -> Result<Vec<Type>, String> {
    let mut found = Vec::new();
    let opening = format!("pub struct {name}");
    for file in files.iter().filter(|file| file.text.contains(&opening)) {
        for item in parse(file)? {
            if let Item::Struct(it) = item
                && it.ident == name
                && is_public(&it.vis)
            {
                let (name, path) = (name.to_owned(), file.path.clone());
                found.push(Type { name, path, docs: docs(&it.attrs), body: Body::Opaque });
            }
        }
    }
    Ok(found)
}

fn read_struct(item: &syn::ItemStruct) -> Result<Body, String> {
    if !matches!(item.fields, Fields::Named(_)) || item.fields.is_empty() || !item.generics.params.is_empty() {
        return Err("C needs named members, and no generics".to_owned());
    }
    let mut members = Vec::new();
    let mut past_the_shared_part = false;
    for field in &item.fields {
        let name = spelling(&field.ident);
        if has_attribute(&field.attrs, "doc", RUST_ONLY) {
            if LISTED_BY_VALUE.iter().any(|listed| item.ident == listed) {
                return Err(format!("member `{name}`: C must know the whole size of a struct that is listed by value"));
            }
            past_the_shared_part = true;
            continue;
        }
        if past_the_shared_part {
            return Err(format!("member `{name}` must come before those that are marked `{RUST_ONLY}`"));
        }
        if has_attribute(&field.attrs, "cfg", "") {
            return Err(format!("member `{name}`: one header serves every build, so it cannot have a `cfg`"));
        }
        members.push(Member::new(name, docs(&field.attrs), &spelling(&field.ty))?);
    }
    Ok(Body::Struct(members))
}

fn read_enum(item: &syn::ItemEnum) -> Result<Body, String> {
    let mut variants = Vec::new();
    for variant in &item.variants {
        let name = variant.ident.to_string();
        let (Fields::Unit, Some((_, Expr::Lit(number)))) = (&variant.fields, &variant.discriminant) else {
            return Err(format!("variant `{name}` needs a number of its own, and no data"));
        };
        let is_default = has_attribute(&variant.attrs, "default", "");
        variants.push(Variant { name, docs: docs(&variant.attrs), number: spelling(number), is_default });
    }
    Ok(Body::Enum(variants))
}

fn is_shared_with_c(visibility: &Visibility, attributes: &[Attribute]) -> bool {
    is_public(visibility) && has_attribute(attributes, "repr", "C")
}

fn is_public(visibility: &Visibility) -> bool {
    matches!(visibility, Visibility::Public(_))
}

fn has_attribute(attributes: &[Attribute], name: &str, containing: &str) -> bool {
    attributes.iter().any(|it| it.path().is_ident(name) && spelling(&it.meta).contains(containing))
}

fn spelling(syntax: &impl ToTokens) -> String {
    syntax.to_token_stream().to_string()
}

/// The lines of a doc comment, each with the space that follows `///`.
fn docs(attributes: &[Attribute]) -> Vec<String> {
    let mut lines = Vec::new();
    for attribute in attributes.iter().filter(|it| it.path().is_ident("doc")) {
        if let Ok(pair) = attribute.meta.require_name_value()
            && let Expr::Lit(literal) = &pair.value
            && let Lit::Str(line) = &literal.lit
        {
            lines.push(line.value());
        }
    }
    lines
}
