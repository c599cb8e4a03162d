//! Reads a request of Gemini, which takes each key in two spellings, and one object in place of a list.

use crate::dialect::has_error_member;
use crate::error::Error;
use crate::field::Json;
use crate::history::file::MessageFile;
use crate::history::format::import::{Import, UserBlock, bad_value, each_of, output_of, text_part, unknown_role};
use crate::history::options::ToolChoice;
use crate::history::part::{Part, ToolOutput};
use crate::json::items::ItemBudget;
use crate::json::value::{Object, Value};
use crate::json::write::{Draft, ObjectWriter};

const DEEPEST_SCHEMA: usize = 64;

fn either<'a>(object: &Object<'a>, camel: &'static str, snake: &'static str) -> Value<'a> {
    if object.has(camel) { object.get(camel) } else { object.get(snake) }
}

fn one_or_many(value: Value<'_>) -> Result<Vec<Value<'_>>, Error> {
    if value.is_object() { Ok(vec![value]) } else { value.list() }
}

pub(crate) fn request(body: &Object, import: &mut Import) -> Result<(), Error> {
    let mut members = ObjectWriter::copy_of(body.value().raw(), &["contents"]);
    respell(&mut members);
    let members = members.finish();
    let budget = ItemBudget::for_document(&members);
    settings(&Object::of_valid(&members, &budget)?, import)?;
    *import.members_mut() = members;
    if !body.has("contents") {
        return Err(bad_value("`contents` is missing"));
    }
    each_of(one_or_many(body.get("contents"))?, "contents", |sent| content(sent, import))
}

/// Gives the objects into which options are written one spelling, so that no key is there in both.
fn respell(request: &mut ObjectWriter) {
    fn to_camel(object: &mut ObjectWriter) {
        for (key, _) in object.members_mut().filter(|(key, _)| key.contains('_')) {
            let capital = |word: &str| {
                word.chars().enumerate().map(|(at, it)| if at == 0 { it.to_ascii_uppercase() } else { it }).collect()
            };
            let words =
                key.split('_').enumerate().map(|(at, word)| if at == 0 { word.to_owned() } else { capital(word) });
            *key = words.collect::<String>().into();
        }
    }
    to_camel(request);
    for (outer, inner) in [("generationConfig", "thinkingConfig"), ("toolConfig", "functionCallingConfig")] {
        if let Some(outer) = request.object_mut(outer) {
            to_camel(outer);
            outer.object_mut(inner).map(to_camel);
        }
    }
}

fn settings(members: &Object, import: &mut Import) -> Result<(), Error> {
    let instructions = one_or_many(members.object("systemInstruction")?.get("parts"))?;
    import.instruct(
        &instructions.into_iter().filter_map(|it| text_part(it.object_or_empty().get("text"))).collect::<Vec<_>>(),
    );
    each_of(one_or_many(members.get("tools"))?, "tools", |tool| tools(tool, import))?;
    let config = members.object("generationConfig")?;
    import.sampling(["maxOutputTokens", "temperature", "topP", "stopSequences"].map(|key| config.get(key)))?;
    import.output_schema(&schema(config.get("responseJsonSchema"), config.get("responseSchema"))?);
    let thinking = config.get("thinkingConfig").object_or_empty();
    import.thinking(&thinking.str("thinkingLevel"), Some(thinking.get("thinkingBudget")));
    let calling = members.object("toolConfig")?.object("functionCallingConfig")?;
    match &*calling.str("mode").to_ascii_uppercase() {
        "NONE" => import.options().tool_choice = ToolChoice::None,
        "ANY" => {
            import.require_call(calling.get("allowedFunctionNames").list()?.into_iter().map(Value::text).collect())
        }
        _ => {}
    }
    Ok(())
}

fn tools(sent: &Object, import: &mut Import) -> Result<(), Error> {
    const KEYS: [&str; 2] = ["functionDeclarations", "function_declarations"];
    each_of(one_or_many(either(sent, KEYS[0], KEYS[1]))?, KEYS[0], |function| {
        let given = either(function, "parametersJsonSchema", "parameters_json_schema");
        import.tool(function, &schema(given, function.get("parameters"))?, Some(function))
    })?;
    let others = sent.members().filter(|(key, json)| !KEYS.contains(key) && *json != "null");
    let others: ObjectWriter = others.map(|(key, json)| (key, Draft::Json(json.into()))).collect();
    if !others.is_empty() {
        import.provider_tool(others.finish());
    }
    Ok(())
}

/// The JSON Schema if there is one, and else the OpenAPI schema made into one.
fn schema(json_schema: Value, open_api: Value) -> Result<Json, Error> {
    if json_schema.is_present() || !open_api.is_present() {
        return Ok(json_schema.json());
    }
    let mut schema = Draft::Json(open_api.raw().into());
    to_json_schema(&mut schema, 0)?;
    Ok(schema.finish())
}

fn to_json_schema(schema: &mut Draft, depth: usize) -> Result<(), Error> {
    if depth > DEEPEST_SCHEMA {
        return Err(bad_value(format!("a schema is nested more than {DEEPEST_SCHEMA} levels deep")));
    }
    let Some(schema) = schema.open() else { return Ok(()) };
    schema.remove("propertyOrdering");
    schema.remove("property_ordering");
    let type_name = schema.text_at("type");
    if !type_name.is_empty() {
        let type_name = Draft::Text(type_name.to_ascii_lowercase().into());
        let is_nullable = schema.json_at("nullable") == "true";
        schema.set(
            "type",
            if is_nullable { Draft::List(vec![type_name, Draft::Text("null".into())]) } else { type_name },
        );
        schema.remove("nullable");
    }
    for key in ["anyOf", "any_of"] {
        if let Some(choices) = schema.objects_at(key) {
            schema.set(key, Draft::list(choices));
        }
    }
    for (key, value) in schema.members_mut() {
        match (&**key, value) {
            ("items" | "additionalProperties", inner) => to_json_schema(inner, depth + 1)?,
            (_, Draft::List(choices)) => choices.iter_mut().try_for_each(|inner| to_json_schema(inner, depth + 1))?,
            ("properties" | "defs" | "$defs", named) => {
                named
                    .open()
                    .into_iter()
                    .flat_map(ObjectWriter::members_mut)
                    .try_for_each(|(_, inner)| to_json_schema(inner, depth + 1))?;
            }
            _ => {}
        }
    }
    Ok(())
}

fn content(sent: &Object, import: &mut Import) -> Result<(), Error> {
    if !sent.has("parts") {
        return Err(bad_value("`parts` is missing"));
    }
    let parts = one_or_many(sent.get("parts"))?;
    match &*sent.str("role") {
        "model" => {
            import.model_message(sent);
            each_of(parts, "parts", |part| model_part(part, import))
        }
        "" | "user" | "function" | "tool" => {
            let mut blocks = Vec::new();
            each_of(parts, "parts", |part| user_part(part).map(|read| blocks.push((part.value().raw(), read))))?;
            import.user_blocks(sent, "parts", blocks)
        }
        role => Err(unknown_role(role)),
    }
}

fn model_part(part: &Object, import: &mut Import) -> Result<(), Error> {
    import.signature(either(part, "thoughtSignature", "thought_signature"));
    let call = either(part, "functionCall", "function_call");
    if call.is_present() {
        let call = call.object()?;
        return import.call(call.text("id"), call.text("name"), call.get("args"));
    }
    match file_in(part)? {
        _ if part.get("thought").is_true() => import.model_part(Part::Reasoning(part.text("text"))),
        Some(file) => import.model_part(file),
        None => import.model_part(Part::Text(part.text("text"))),
    }
    Ok(())
}

fn user_part(part: &Object) -> Result<UserBlock, Error> {
    let result = either(part, "functionResponse", "function_response");
    if result.is_present() {
        let result = result.object()?;
        return Ok(UserBlock::Result { id: result.text("id"), name: result.text("name"), output: output(&result)? });
    }
    let read = match (file_in(part)?, part.members().find(|(_, json)| *json != "null")) {
        (None, Some((key, _))) if !part.has("text") => Some(Part::Foreign(key.into())),
        (file, _) => file.or_else(|| text_part(part.get("text"))),
    };
    Ok(read.map_or(UserBlock::Nothing, UserBlock::Part))
}

/// A response with nothing but its output or its error is that. Any other is its JSON.
fn output(result: &Object) -> Result<ToolOutput, Error> {
    let response = result.object("response")?;
    let only = response.get("output").or(response.get("error"));
    let text = if only.is_present() && response.members().count() == 1 { only } else { response.value() };
    let mut parts: Vec<_> = text_part(text).into_iter().collect();
    each_of(result.get("parts").list()?, "parts", |part| file_in(part).map(|file| parts.extend(file)))?;
    Ok(output_of(parts, has_error_member(&response)))
}

fn file_in(part: &Object) -> Result<Option<Part>, Error> {
    let (inline, linked) = (either(part, "inlineData", "inline_data"), either(part, "fileData", "file_data"));
    let sent = inline.or(linked).object()?;
    let mime_type = either(&sent, "mimeType", "mime_type").str();
    let file = if inline.is_present() {
        MessageFile::of_base64(&mime_type, &sent.str("data"))
    } else if linked.is_present() {
        MessageFile::at(
            if mime_type.is_empty() { "video/*" } else { &mime_type },
            &either(&sent, "fileUri", "file_uri").str(),
        )
    } else {
        return Ok(None);
    };
    Ok(Some(Part::File(file.named(either(&sent, "displayName", "display_name").text()))))
}
