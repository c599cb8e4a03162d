//! Checks JSON against a JSON Schema. The `boon` crate does the checking, and these modules bound its work.

mod cost;
mod taming;
mod unquoting;

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

use boon::{Compiler, SchemaIndex, Schemas, SchemeUrlLoader, ValidationError};
use serde_json::Value;

use crate::field::Json;
use crate::runtime::waiting::lock;

/// A larger schema checks nothing.
const LARGEST_SCHEMA: usize = 512 << 10;
const MOST_KEPT_SCHEMAS: usize = 128;
const MOST_FAULTS_TOLD: usize = 5;
const LONGEST_FAULT: usize = 300;

struct Checker {
    schema: Value,
    compiled: Schemas,
    root: SchemaIndex,
}

/// Gives the arguments as the tool should get them, or else words that tell the model what is wrong.
pub(crate) fn check_arguments(schema: &Json, arguments: &Json) -> Result<Json, String> {
    let Some(checker) = checker_of(schema) else { return Ok(arguments.clone()) };
    let Err(faults) = checker.check(arguments) else { return Ok(arguments.clone()) };
    let unquoted = unquoting::unquoted(&checker.schema, arguments).ok_or(faults)?;
    checker.check(&unquoted).map(|()| unquoted)
}

pub(crate) fn check_answer(schema: &Json, answer: &str) -> Result<(), String> {
    match checker_of(schema) {
        Some(checker) => checker.check(answer),
        None => parsed(answer).map(drop),
    }
}

/// Each run would else compile its tools' schemas again.
fn checker_of(schema: &Json) -> Option<Arc<Checker>> {
    static KEPT: Mutex<BTreeMap<Json, Option<Arc<Checker>>>> = Mutex::new(BTreeMap::new());
    if schema.len() > LARGEST_SCHEMA {
        return None;
    }
    if let Some(known) = lock(&KEPT).get(schema) {
        return known.clone();
    }
    let checker = Checker::of(schema).map(Arc::new);
    let mut kept = lock(&KEPT);
    if kept.len() >= MOST_KEPT_SCHEMAS {
        kept.clear();
    }
    kept.insert(schema.clone(), checker.clone());
    checker
}

fn parsed(json: &str) -> Result<Value, String> {
    serde_json::from_str(json).map_err(|cause| format!("it cannot be read as JSON: {cause}"))
}

impl Checker {
    fn of(json: &str) -> Option<Self> {
        const PLACE: &str = "urn:lbstream:schema";
        let schema = taming::tamed(parsed(json).ok()?)?;
        if !cost::is_bounded(&schema, &Value::Object(Default::default()), 0) {
            return None;
        }
        let (mut compiler, mut compiled) = (Compiler::new(), Schemas::new());
        // The usual loader reads files.
        compiler.use_loader(Box::new(SchemeUrlLoader::new()));
        compiler.add_resource(PLACE, schema.clone()).ok()?;
        let root = compiler.compile(PLACE, &mut compiled).ok()?;
        Some(Self { schema, compiled, root })
    }

    fn check(&self, json: &str) -> Result<(), String> {
        let value = parsed(json)?;
        if !cost::is_bounded(&self.schema, &value, json.len()) {
            return Err("it is too involved to be checked against the schema".into());
        }
        let Err(error) = self.compiled.validate(&value, self.root) else { return Ok(()) };
        let mut faults = Vec::new();
        gather_faults(&error, &mut faults);
        Err(faults.join("; "))
    }
}

fn gather_faults(error: &ValidationError, faults: &mut Vec<String>) {
    if error.causes.is_empty() && faults.len() < MOST_FAULTS_TOLD {
        let place = error.instance_location.to_string();
        let fault = if place.is_empty() { error.kind.to_string() } else { format!("`{place}`: {}", error.kind) };
        faults.push(fault.chars().take(LONGEST_FAULT).collect());
    }
    error.causes.iter().for_each(|cause| gather_faults(cause, faults));
}
