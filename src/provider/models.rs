//! A provider's list of models, page by page.

use std::time::SystemTime;

use super::table::Layout;
use super::{Outgoing, Provider};
use crate::dialect::Dialect;
use crate::error::{Error, ErrorKind};
use crate::field::{Json, List, Text};
use crate::json::items::ItemBudget;
use crate::json::value::{Object, Value};
use crate::url_text::escaped;

const OPENROUTER_PAGE: usize = 500;

/// One model that a provider has.
#[repr(C)]
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct ListedModel {
    /// What to give a history as its model.
    pub id: Text,
    /// What to show. It is the id where the provider has no other name.
    pub name: Text,
    /// All that the provider says of it, as JSON.
    pub data_json: Json,
}

/// The models that a provider has.
#[repr(C)]
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct ModelsResponse {
    /// In the provider's order.
    pub models: List<Box<ListedModel>>,
}

/// Which page to ask for. The default is the first.
#[derive(Clone, Default, PartialEq)]
pub(crate) struct Page {
    token: String,
    /// Bedrock has a second list, of the profiles through which most newer models are reached.
    is_of_profiles: bool,
}

impl Provider {
    pub(crate) fn models_request(&self, page: &Page) -> Result<Outgoing, Error> {
        let base = self.base_url()?;
        let token = |name: &str| {
            if page.token.is_empty() { String::new() } else { format!("&{name}={}", escaped(&page.token)) }
        };
        let url = match (self.service.dialect, self.service.layout) {
            (Dialect::Anthropic, _) => format!("{base}/v1/models?limit=1000{}", token("after_id")),
            (_, Layout::Vertex) => {
                format!("{base}/{}/publishers/google/models?pageSize=100{}", self.google_version()?, token("pageToken"))
            }
            (Dialect::Gemini, _) => {
                format!("{base}/{}/models?pageSize=1000{}", self.google_version()?, token("pageToken"))
            }
            (Dialect::Ollama, _) => format!("{base}/api/tags"),
            (Dialect::Bedrock, _) => {
                let base = match self.catalogue_url.trim_end_matches('/') {
                    // The runtime's own host lists nothing, but a gateway that the program has set may.
                    _ if self.url != self.inherited_url => base.replacen("//bedrock-runtime", "//bedrock", 1),
                    "" => base.replacen("//bedrock-runtime", "//bedrock", 1),
                    given => given.to_owned(),
                };
                let profiles = format!("{base}/inference-profiles?maxResults=1000{}", token("nextToken"));
                if page.is_of_profiles { profiles } else { format!("{base}/foundation-models") }
            }
            (_, Layout::Azure) => self.azure_url(&base, None, "models")?,
            (_, Layout::OpenRouter) => format!("{base}/models?limit={OPENROUTER_PAGE}{}", token("offset")),
            _ => format!("{base}/models"),
        };
        self.outgoing(url, None, SystemTime::now())
    }

    /// Adds the models of a page to `all`, and gives the next page if there is one.
    pub(crate) fn read_models(&self, page: &Page, json: &str, all: &mut ModelsResponse) -> Result<Option<Page>, Error> {
        // Together sends the bare list.
        let json = if json.trim_start().starts_with('[') { &format!(r#"{{"data":{json}}}"#) } else { json };
        let budget = ItemBudget::for_document(json);
        let body = Object::parse(json, &budget)?;
        let list =
            first_of(&body, &["data", "models", "publisherModels", "modelSummaries", "inferenceProfileSummaries"]);
        // Google leaves an empty list out, and Ollama sends null.
        let is_empty = matches!(self.service.dialect, Dialect::Gemini | Dialect::Ollama)
            && body.members().all(|(key, _)| matches!(key, "models" | "nextPageToken"));
        if !list.is_list() && !is_empty {
            return Err(Error::new(ErrorKind::WrongFormat, "the reply has no list of models"));
        }
        let listed = list.objects()?;
        all.models.extend(listed.iter().map(|model| Box::new(self.listed(model))));

        let token = match self.service.layout {
            Layout::OpenRouter if listed.len() >= OPENROUTER_PAGE => all.models.len().to_string(),
            _ if self.service.dialect == Dialect::Anthropic && body.get("has_more").is_true() => {
                body.str("last_id").into()
            }
            _ => first_of(&body, &["nextPageToken", "nextToken"]).str().into(),
        };
        if !token.is_empty() {
            return Ok(Some(Page { token, ..*page }));
        }
        let has_profiles_left = self.service.dialect == Dialect::Bedrock && !page.is_of_profiles;
        Ok(has_profiles_left.then_some(Page { token, is_of_profiles: true }))
    }

    fn listed(&self, model: &Object) -> ListedModel {
        let mut id = first_of(model, &["id", "modelId", "inferenceProfileId", "name"]).text();
        if self.service.dialect == Dialect::Gemini {
            id = id.trim_start_matches("publishers/google/").trim_start_matches("models/").into();
        }
        let name = first_of(model, &["display_name", "displayName", "modelName", "inferenceProfileName"]).text();
        let name = if name.is_empty() && model.has("id") { model.text("name") } else { name };
        ListedModel { name: name.or(&id).clone(), id, data_json: model.value().json() }
    }
}

fn first_of<'a>(object: &Object<'a>, keys: &[&'static str]) -> Value<'a> {
    object.get(keys.iter().copied().find(|key| object.has(key)).unwrap_or(keys[0]))
}
