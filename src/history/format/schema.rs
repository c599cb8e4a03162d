//! Mends a tool's schema for the format that it goes to. What is taken out is told in words, or is still checked
//! by the run.

use crate::dialect::Dialect;
use crate::field::Json;
use crate::history::tools::Tool;
use crate::json::items::ItemBudget;
use crate::json::value::Value;
use crate::json::write::{Draft, ObjectWriter};

/// What lies deeper is sent as it is.
const DEEPEST: usize = 32;
/// References are followed for a plain schema until it has this many parts.
const MOST_PLAIN_PARTS: usize = 2000;
const COMBINATORS: [&str; 3] = ["allOf", "anyOf", "oneOf"];

/// What a format refuses in a schema.
#[derive(Clone, Copy, PartialEq)]
enum Refused {
    /// `allOf`, `anyOf`, `oneOf`, `not` or `enum` at the top.
    CombinedRoot,
    RootWithoutProperties,
    ArrayWithoutItems,
    /// `true` or `false` in the place of a member's schema.
    BooleanSchema,
    /// A name in `required` that is not in `properties`.
    UndeclaredRequired,
}

fn refused_by(dialect: Dialect) -> &'static [Refused] {
    use Refused::*;
    match dialect {
        Dialect::Anthropic | Dialect::Bedrock => &[CombinedRoot],
        // Its imitators stand in front of every other kind of model.
        Dialect::OpenaiChat => {
            &[CombinedRoot, RootWithoutProperties, ArrayWithoutItems, BooleanSchema, UndeclaredRequired]
        }
        Dialect::OpenaiResponses => &[CombinedRoot, RootWithoutProperties, ArrayWithoutItems],
        Dialect::Gemini => &[ArrayWithoutItems, UndeclaredRequired],
        Dialect::Ollama => &[CombinedRoot, RootWithoutProperties, BooleanSchema],
        _ => &[],
    }
}

/// How much of a schema is given up, after a service has refused it.
#[derive(Clone, Copy, PartialEq)]
pub(in crate::history) enum Looseness {
    Mended,
    /// It has only types, members, items, descriptions and lists of words.
    Plain,
    /// It takes any object, and the description has the schema.
    Open,
}

/// `None` if the tool can go as it is.
pub(in crate::history) fn fitted_tool(tool: &Tool, dialect: Dialect, looseness: Looseness) -> Option<Tool> {
    let mut mender = Mender { refused: refused_by(dialect), has_changed: looseness != Looseness::Mended };
    let mut root = ObjectWriter::parse(&tool.schema).ok()?;
    let mut in_words = mender.mend_root(&mut root);
    mender.mend(&mut root, 0);
    let schema = match looseness {
        _ if !mender.has_changed => return None,
        Looseness::Mended => root.finish(),
        Looseness::Plain => {
            let mended = root.finish();
            let root = ObjectWriter::copy_of(&mended, &[]);
            plain(root.clone(), &root, 0, &mut 0).finish()
        }
        Looseness::Open => {
            in_words = tool.schema.clone();
            Json::from_valid(super::OPEN_SCHEMA)
        }
    };
    let mut description = tool.description.clone();
    if !in_words.is_empty() {
        description = format!("{description}\n\nThe arguments must fit this schema: {in_words}").trim_start().into();
    }
    Some(Tool { description, schema, native: None, ..tool.clone() })
}

struct Mender {
    refused: &'static [Refused],
    has_changed: bool,
}

impl Mender {
    /// Whether to mend a `flaw`, which the schema has if `is_there`.
    fn finds(&mut self, flaw: Refused, is_there: bool) -> bool {
        self.finds_anywhere(is_there && self.refused.contains(&flaw))
    }

    /// The same for a flaw that every format refuses.
    fn finds_anywhere(&mut self, is_there: bool) -> bool {
        self.has_changed |= is_there;
        is_there
    }

    /// Gives what it has taken out, as a schema.
    fn mend_root(&mut self, root: &mut ObjectWriter) -> Json {
        let (mut taken, mut properties) = (ObjectWriter::new(), root.object_at("properties").unwrap_or_default());
        if self.finds_anywhere(root.text_at("type") != "object") {
            root.set_text("type", "object");
        }
        for key in COMBINATORS.into_iter().chain(["not", "enum"]) {
            if !self.finds(Refused::CombinedRoot, root.has(key)) {
                continue;
            }
            // The model fills in only the members that it sees at the top.
            for branch in root.objects_at(key).unwrap_or_default() {
                let more = resolved(branch, root).object_at("properties").unwrap_or_default();
                properties = properties.or_defaults(more);
            }
            taken = taken.json(key, root.json_at(key));
            root.remove(key);
        }
        let is_malformed = root.has("properties") && root.object_at("properties").is_none();
        if self.finds(Refused::RootWithoutProperties, !root.has("properties"))
            || self.finds_anywhere(is_malformed)
            || !taken.is_empty()
        {
            root.set("properties", properties.into());
        }
        if taken.is_empty() { Json::default() } else { taken.finish() }
    }

    fn mend(&mut self, schema: &mut ObjectWriter, depth: usize) {
        if self.finds_anywhere(schema.has("required") && !schema.json_at("required").starts_with('[')) {
            schema.remove("required");
        }
        let is_array = schema.json_at("type").contains(r#""array""#);
        if self.finds(Refused::ArrayWithoutItems, is_array && !schema.has("items")) {
            schema.set("items", ObjectWriter::new().into());
        }
        self.declare_required(schema);
        if depth >= DEEPEST {
            return;
        }
        for key in COMBINATORS {
            if let Some(branches) = schema.objects_at(key) {
                schema.set(key, Draft::list(branches));
            }
        }
        for (key, value) in schema.members_mut() {
            match (&**key, value) {
                ("items", item) => self.mend_member(item, depth),
                (_, Draft::List(branches)) => branches.iter_mut().for_each(|branch| self.mend_member(branch, depth)),
                ("properties" | "$defs" | "definitions", named) => {
                    let members = named.open().into_iter().flat_map(ObjectWriter::members_mut);
                    members.for_each(|(_, member)| self.mend_member(member, depth));
                }
                _ => {}
            }
        }
    }

    fn mend_member(&mut self, member: &mut Draft, depth: usize) {
        let boolean = if let Draft::Json(json) = member { json.parse::<bool>().ok() } else { None };
        if self.finds(Refused::BooleanSchema, boolean.is_some()) {
            *member = Draft::Json(if boolean == Some(true) { "{}" } else { r#"{"not":{}}"# }.into());
        } else if let Some(schema) = member.open() {
            self.mend(schema, depth + 1);
        }
    }

    fn declare_required(&mut self, schema: &mut ObjectWriter) {
        let Some(properties) = schema.object_at("properties") else { return };
        let declared: std::collections::HashSet<_> = properties.keys().collect();
        let undeclared: Vec<_> =
            texts_of(schema.json_at("required")).into_iter().filter(|it| !declared.contains(&**it)).collect();
        if self.finds(Refused::UndeclaredRequired, !undeclared.is_empty()) {
            let more = undeclared.into_iter().map(|name| (name.into(), ObjectWriter::new().into()));
            schema.set("properties", properties.extended(more).into());
        }
    }
}

/// None unless `list` has only strings.
fn texts_of(list: &str) -> Vec<String> {
    serde_json::from_str(list).unwrap_or_default()
}

/// What the schema refers to, if that is one of the root's definitions; else the schema.
fn resolved<'a>(schema: ObjectWriter<'a>, root: &ObjectWriter<'a>) -> ObjectWriter<'a> {
    let reference = schema.text_at("$ref");
    let place = reference.strip_prefix("#/").and_then(|path| path.split_once('/'));
    place.and_then(|(holder, name)| root.object_at(holder)?.object_at(name)).unwrap_or(schema)
}

fn plain<'a>(schema: ObjectWriter<'a>, root: &ObjectWriter<'a>, depth: usize, parts: &mut usize) -> ObjectWriter<'a> {
    *parts += 1;
    let described = ObjectWriter::new().text_if_any("description", schema.text_at("description"));
    if depth >= DEEPEST / 4 || *parts > MOST_PLAIN_PARTS {
        return described;
    }
    let mut schema = resolved(schema, root);
    let mut branches: Vec<_> = COMBINATORS.into_iter().filter_map(|key| schema.objects_at(key)).flatten().collect();
    branches.retain(|branch| branch.text_at("type") != "null");
    if branches.len() == 1 && !schema.has("type") {
        schema = resolved(branches.remove(0), root);
    }
    let mut types = texts_of(schema.json_at("type"));
    types.retain(|name| name != "null");
    let type_name = if types.len() == 1 { types.remove(0).into() } else { schema.text_at("type") };
    let words = if texts_of(schema.json_at("enum")).is_empty() { "" } else { schema.json_at("enum") };
    let mut made = described.text_if_any("type", type_name.clone()).json("enum", words);
    if let Some(mut properties) = schema.object_at("properties") {
        for (_, member) in properties.members_mut() {
            *member = plain(member.open().cloned().unwrap_or_default(), root, depth + 1, parts).into();
        }
        let is_closed = if schema.json_at("additionalProperties") == "false" { "false" } else { "" };
        made = made.object("properties", properties).json("required", schema.json_at("required"));
        made = made.json("additionalProperties", is_closed);
    }
    if type_name == "array" {
        made = made.object("items", plain(schema.object_at("items").unwrap_or_default(), root, depth + 1, parts));
    }
    made
}

/// Whether OpenAI can enforce the schema: each object lists all its members, and demands them.
pub(in crate::history) fn can_be_strict(schema: &str) -> bool {
    let root = ObjectWriter::copy_of(schema, &[]);
    root.text_at("type") == "object" && !root.has("anyOf") && is_strict(schema, 0)
}

fn is_strict(json: &str, depth: usize) -> bool {
    const UNSUPPORTED: [&str; 8] =
        ["allOf", "oneOf", "not", "if", "patternProperties", "dependentRequired", "prefixItems", "uniqueItems"];
    let schema = ObjectWriter::copy_of(json, &[]);
    let is_typed = ["type", "$ref", "anyOf"].iter().any(|key| schema.has(key));
    if depth > DEEPEST || !is_typed || UNSUPPORTED.iter().any(|key| schema.has(key)) {
        return false;
    }
    let named = ["properties", "$defs", "definitions"].map(|key| schema.object_at(key).unwrap_or_default());
    if schema.json_at("type").contains(r#""object""#) {
        let required: std::collections::HashSet<_> = texts_of(schema.json_at("required")).into_iter().collect();
        if schema.json_at("additionalProperties") != "false" || !named[0].keys().all(|key| required.contains(key)) {
            return false;
        }
    }
    let mut inner = Value::items_of_valid(schema.json_at("anyOf"), &ItemBudget::for_document(json)).unwrap_or_default();
    inner.extend(named.iter().flat_map(ObjectWriter::values_as_read));
    inner.extend(schema.json_at("type").contains(r#""array""#).then(|| schema.json_at("items")));
    inner.into_iter().all(|json| is_strict(json, depth + 1))
}
