//! The URL of each request.

use super::Provider;
use super::table::Layout;
use crate::dialect::Dialect;
use crate::error::Error;
use crate::url_text::{escaped, segment};

impl Provider {
    /// Where a turn of this model is asked for.
    pub(super) fn turn_url(&self, model: &str) -> Result<String, Error> {
        let base = self.base_url()?;
        Ok(match self.service.dialect {
            Dialect::Anthropic => format!("{base}/v1/messages"),
            Dialect::OpenaiResponses => format!("{base}/responses"),
            Dialect::Ollama => format!("{base}/api/chat"),
            Dialect::Bedrock => format!("{base}/model/{}/converse-stream", segment("model", model)?),
            Dialect::Gemini => {
                format!("{base}/{}/{}:streamGenerateContent?alt=sse", self.google_version()?, self.google_model(model)?)
            }
            _ if self.service.layout == Layout::Azure => {
                let deployment = if self.deployment.is_empty() { model } else { &self.deployment };
                self.azure_url(&base, Some(deployment), "chat/completions")?
            }
            _ => format!("{base}/chat/completions"),
        })
    }

    /// With no slash at its end.
    pub(super) fn base_url(&self) -> Result<String, Error> {
        // The URL is never quoted, since a password may have been put into it.
        let refusal =
            |cause: &str| Error::invalid_argument(format!("the URL of {} cannot be used: {cause}", self.name));
        let url = if self.url.is_empty() { self.own_url()? } else { self.url.clone() };
        if !url.starts_with("https://") && !url.starts_with("http://") {
            return Err(refusal("it must start with https:// or http://"));
        }
        let parsed: http::Uri = url.parse().map_err(|cause| refusal(&format!("{cause}")))?;
        if url.contains(['?', '#']) || parsed.authority().is_some_and(|authority| authority.as_str().contains('@')) {
            return Err(refusal("it must have no user, query or fragment"));
        }
        Ok(self.without_route(url.trim_end_matches('/')).into())
    }

    /// People paste the URL of the route itself, or of a part of it.
    fn without_route<'a>(&self, url: &'a str) -> &'a str {
        let tails: &[&str] = match self.service.dialect {
            Dialect::Anthropic => &["/v1/messages", "/v1"],
            Dialect::OpenaiResponses => &["/responses"],
            Dialect::Ollama => &["/api/chat", "/api"],
            Dialect::Gemini => &["/v1beta/models", "/v1beta", "/v1beta1"],
            Dialect::Bedrock => &["/model"],
            _ => &["/chat/completions"],
        };
        let has_host = |base: &&str| base.matches('/').count() >= 2;
        tails.iter().find_map(|tail| url.strip_suffix(tail).filter(has_host)).unwrap_or(url)
    }

    pub(super) fn own_url(&self) -> Result<String, Error> {
        let url = self.service.url;
        Ok(match (self.service.layout, self.region.as_str()) {
            (Layout::Azure, _) => return Err(self.missing("an endpoint", "AZURE_OPENAI_ENDPOINT")),
            (Layout::Vertex, "" | "global") => url.replace("{region}-", ""),
            (Layout::Vertex, area @ ("us" | "eu")) => format!("https://aiplatform.{area}.rep.googleapis.com"),
            _ if url.contains("{region}") => url.replace("{region}", self.region()?),
            _ => url.into(),
        })
    }

    /// It becomes part of a host's name, to which the key is sent.
    pub(super) fn region(&self) -> Result<&str, Error> {
        if self.region.is_empty() {
            return Err(self.missing("a region", "AWS_REGION"));
        }
        if !self.region.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-') {
            return Err(Error::invalid_argument(format!("\"{}\" is no region", self.region)));
        }
        Ok(&self.region)
    }

    fn missing(&self, what: &str, variable: &str) -> Error {
        Error::invalid_argument(format!("{} needs {what}: set it, or the variable {variable}", self.name))
    }

    /// With a version the deployment is in the path, and without one only in the body.
    pub(super) fn azure_url(&self, base: &str, deployment: Option<&str>, route: &str) -> Result<String, Error> {
        let has_version = !self.api_version.is_empty();
        let query = if has_version { format!("?api-version={}", escaped(&self.api_version)) } else { String::new() };
        let is_complete = base.ends_with("/v1") || base.contains("/deployments/");
        let base = base.strip_suffix("/openai").filter(|rest| !rest.ends_with('/')).unwrap_or(base);
        let between = match deployment {
            _ if is_complete => String::new(),
            _ if !has_version => "/openai/v1".into(),
            Some(deployment) => format!("/openai/deployments/{}", segment("model", deployment)?),
            None => "/openai".into(),
        };
        Ok(format!("{base}{between}/{route}{query}"))
    }

    /// Vertex takes an API key in place of a token, and then needs no project. Google's tokens start with `ya29.`.
    pub(super) fn has_express_key(&self) -> bool {
        self.service.layout == Layout::Vertex && ["AIza", "AQ."].iter().any(|start| self.key.starts_with(start))
    }

    pub(super) fn google_version(&self) -> Result<String, Error> {
        match self.api_version.as_str() {
            "" if self.service.layout == Layout::Vertex => Ok("v1beta1".into()),
            "" => Ok("v1beta".into()),
            version => segment("version", version),
        }
    }

    /// A name with slashes is the path of a resource, as the list of models gives it.
    fn google_model(&self, model: &str) -> Result<String, Error> {
        let path = model.split('/').map(|part| segment("model", part)).collect::<Result<Vec<_>, _>>()?.join("/");
        let path = if model.contains('/') { path } else { format!("models/{path}") };
        if self.service.layout != Layout::Vertex || model.starts_with("projects/") {
            return Ok(path);
        }
        let publisher = if path.starts_with("models/") { "publishers/google/" } else { "" };
        if self.project.is_empty() && self.url.is_empty() && !self.has_express_key() {
            return Err(self.missing("a project", "GOOGLE_CLOUD_PROJECT"));
        }
        if self.project.is_empty() {
            return Ok(format!("{publisher}{path}"));
        }
        let location = if self.region.is_empty() { "global" } else { self.region()? };
        Ok(format!("projects/{}/locations/{location}/{publisher}{path}", segment("project", &self.project)?))
    }
}
