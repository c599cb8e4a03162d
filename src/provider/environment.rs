//! What a provider takes from the environment, under the names that its vendor's tools use.

use super::Provider;
use super::table::Layout;
use crate::dialect::Dialect;

/// A test sets it, as `lbstream-replay` does, so that no provider goes to its real service or has a real key.
const STAND_IN_URL: &str = "LBSTREAM_PROVIDER_URL";
const OLLAMA_PORT: u16 = 11434;

impl Provider {
    pub(super) fn read_environment(&mut self, environment: &dyn Fn(&str) -> Option<String>) {
        let first_of = |names: &[&str]| {
            let mut values = names.iter().filter(|name| !name.is_empty()).filter_map(|name| environment(name));
            values.find(|value| !value.trim().is_empty()).unwrap_or_default().trim().to_owned()
        };
        let service = self.service;
        self.url = first_of(&[STAND_IN_URL]);
        if !self.url.is_empty() {
            return;
        }
        self.url = self.full_url(first_of(service.url_variables));
        self.set_key(&first_of(service.key_variables));
        let token = first_of(&[service.token_variable]);
        if self.key.is_empty() && !token.is_empty() {
            self.set_bearer_token(&token);
        }
        match service.name {
            "openai" | "openai-chat" => {
                self.set_header("openai-organization", &first_of(&["OPENAI_ORG_ID"]));
                self.set_header("openai-project", &first_of(&["OPENAI_PROJECT_ID"]));
            }
            "anthropic" => {
                for (name, value) in first_of(&["ANTHROPIC_CUSTOM_HEADERS"]).lines().filter_map(|it| it.split_once(':'))
                {
                    self.set_header(name, value);
                }
            }
            "azure" => self.api_version = first_of(&["OPENAI_API_VERSION"]),
            "vertex" => {
                self.project = first_of(&["GOOGLE_CLOUD_PROJECT"]);
                self.region = first_of(&["GOOGLE_CLOUD_LOCATION"]);
            }
            "bedrock" => {
                self.catalogue_url = first_of(&["AWS_ENDPOINT_URL_BEDROCK", "AWS_ENDPOINT_URL"]);
                self.region = first_of(&["AWS_REGION", "AWS_DEFAULT_REGION"]);
                let (key_id, secret) = (first_of(&["AWS_ACCESS_KEY_ID"]), first_of(&["AWS_SECRET_ACCESS_KEY"]));
                if self.key.is_empty() && !key_id.is_empty() {
                    self.set_aws_credentials(&key_id, &secret, &first_of(&["AWS_SESSION_TOKEN"]));
                }
            }
            _ => {}
        }
        self.is_key_inherited = true;
        (self.inherited_url, self.inherited_headers) = (self.url.clone(), std::mem::take(&mut self.headers));
    }

    /// Whether the URL is one for which the environment's settings were meant.
    pub(super) fn is_at_inherited_origin(&self) -> bool {
        let origin = |url: &str| {
            let uri: http::Uri = url.parse().ok()?;
            let port = uri.port_u16().unwrap_or(if uri.scheme_str() == Some("https") { 443 } else { 80 });
            Some((uri.scheme()?.clone(), uri.host()?.to_ascii_lowercase(), port))
        };
        let meant = [origin(&self.inherited_url), self.own_url().ok().as_deref().and_then(origin)];
        self.url.is_empty() || origin(&self.url).is_some_and(|own| meant.contains(&Some(own)))
    }

    pub(crate) fn withholds_key(&self) -> bool {
        self.is_key_inherited && (!self.key.is_empty() || self.aws.is_some()) && !self.is_at_inherited_origin()
    }

    /// Some vendors' variables hold less than a base URL.
    fn full_url(&self, given: String) -> String {
        let given = given.trim_end_matches('/');
        if given.is_empty() {
            return String::new();
        }
        if self.service.dialect == Dialect::Ollama && !given.contains("://") {
            let (address, path) = given.split_at(given.find('/').unwrap_or(given.len()));
            let host = if address.starts_with(':') { "127.0.0.1" } else { "" };
            let has_port = address.contains(':') && !address.ends_with(']');
            let port = if has_port { String::new() } else { format!(":{OLLAMA_PORT}") };
            return format!("http://{host}{address}{port}{path}");
        }
        if self.service.layout == Layout::HostInVariable && !given.ends_with("/v1") {
            return format!("{given}/{}", self.service.url.splitn(4, '/').last().unwrap_or_default());
        }
        given.into()
    }
}
