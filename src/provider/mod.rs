//! The services that run models: where a request goes, and with which headers. No I/O.

mod address;
mod environment;
#[cfg(feature = "client")]
pub(crate) mod models;
mod request;
mod sigv4;
mod table;

use std::fmt;

#[cfg(feature = "client")]
pub(crate) use request::Outgoing;
pub use request::{ProviderRequest, RequestHeader};

use crate::dialect::Dialect;
use crate::error::Error;
use crate::history;
use sigv4::AwsCredentials;
#[cfg(feature = "client")]
pub(crate) use sigv4::hmac_sha256;
use table::{SERVICES, Service};

/// A service that runs models, with its URL and key. A setting that cannot be used is reported by the request.
///
/// ```
/// let mut provider = lbstream::Provider::new("groq")?;
/// provider.set_url("http://127.0.0.1:8000/v1").set_key("made-up");
/// let mut history = lbstream::History::new();
/// history.add_user_text("Hello")?;
/// assert_eq!(provider.request(&mut history, "")?.url, "http://127.0.0.1:8000/v1/chat/completions");
/// # Ok::<(), lbstream::Error>(())
/// ```
#[derive(Clone)]
pub struct Provider {
    service: Service,
    name: String,
    /// "" for the service's own.
    url: String,
    /// Where Bedrock lists its models, if the environment says so.
    catalogue_url: String,
    key: String,
    key_header: &'static str,
    /// The key or the AWS credentials are the environment's.
    is_key_inherited: bool,
    /// The URL and the headers that the environment gave.
    inherited_url: String,
    inherited_headers: Vec<(String, String)>,
    aws: Option<AwsCredentials>,
    /// In lower case. One without a value is not sent.
    headers: Vec<(String, String)>,
    api_version: String,
    deployment: String,
    project: String,
    region: String,
}

impl Provider {
    /// The service of this name, with what its variables in the environment say. It fails only for an unknown name.
    pub fn new(name: &str) -> Result<Self, Error> {
        Self::with_environment(name, &|variable| std::env::var(variable).ok())
    }

    fn with_environment(name: &str, environment: &dyn Fn(&str) -> Option<String>) -> Result<Self, Error> {
        let Some(&service) = SERVICES.iter().find(|service| service.name == name) else {
            let known = Self::names().collect::<Vec<_>>().join(", ");
            return Err(Error::invalid_argument(format!("there is no provider \"{name}\"; there are {known}")));
        };
        let mut provider = Self::of(service, name);
        provider.read_environment(environment);
        Ok(provider)
    }

    /// Any other service that speaks one of the six model formats. A history knows its turns by `name`.
    pub fn custom(name: &str, dialect: Dialect, base_url: &str) -> Result<Self, Error> {
        if name.is_empty() || base_url.is_empty() || !history::is_model_format(dialect) {
            return Err(Error::invalid_argument("a provider needs a name, a URL and one of the six model formats"));
        }
        Ok(Self { url: base_url.into(), ..Self::of(table::plain(dialect), name) })
    }

    /// For a model that the program answers for. Its replies are read as Chat Completions.
    pub(crate) fn without_service(name: &str) -> Self {
        Self::of(table::plain(Dialect::OpenaiChat), name)
    }

    fn of(service: Service, name: &str) -> Self {
        Self {
            service,
            name: name.into(),
            url: String::new(),
            catalogue_url: String::new(),
            key: String::new(),
            key_header: service.key_header,
            is_key_inherited: false,
            inherited_url: String::new(),
            inherited_headers: Vec::new(),
            aws: None,
            headers: Vec::new(),
            api_version: String::new(),
            deployment: String::new(),
            project: String::new(),
            region: String::new(),
        }
    }

    /// The names that [`new`](Self::new) takes.
    pub fn names() -> impl Iterator<Item = &'static str> {
        SERVICES.iter().map(|service| service.name)
    }

    /// Its name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The format of its requests and replies.
    pub fn dialect(&self) -> Dialect {
        self.service.dialect
    }

    /// Sets the base URL. For OpenAI and its imitators that is what precedes `/chat/completions`, and for the others the bare host.
    /// A key from the environment goes only to the vendor, or to the environment's own URL.
    pub fn set_url(&mut self, base_url: &str) -> &mut Self {
        self.url = base_url.trim().into();
        self
    }

    /// Sets the API key, or Vertex's token; "" for none. White space around it is left out.
    pub fn set_key(&mut self, key: &str) -> &mut Self {
        (self.key, self.key_header, self.aws) = (key.trim().into(), self.service.key_header, None);
        self.is_key_inherited = false;
        self
    }

    /// As [`set_key`](Self::set_key), for a token that goes as a bearer's, such as one of Microsoft Entra.
    pub fn set_bearer_token(&mut self, token: &str) -> &mut Self {
        self.set_key(token).key_header = table::AUTHORIZATION;
        self
    }

    /// Has Bedrock's requests signed, in place of a key. `session_token` may be "".
    pub fn set_aws_credentials(&mut self, key_id: &str, secret: &str, session_token: &str) -> &mut Self {
        let [key_id, secret, session_token] = [key_id, secret, session_token].map(|text| text.trim().to_owned());
        self.set_key("").aws = Some(AwsCredentials { key_id, secret, session_token });
        self
    }

    /// Sends this header with each request, in place of any of that name. With an empty value it is not sent.
    pub fn set_header(&mut self, name: &str, value: &str) -> &mut Self {
        let name = name.trim().to_ascii_lowercase();
        self.headers.retain(|(known, _)| *known != name);
        self.headers.push((name, value.trim().into()));
        self
    }

    /// Sets the version of the API, for Azure, Anthropic, Gemini or Vertex.
    pub fn set_api_version(&mut self, version: &str) -> &mut Self {
        self.api_version = version.into();
        self
    }

    /// Sets Azure's deployment, which is otherwise named like the model.
    pub fn set_deployment(&mut self, deployment: &str) -> &mut Self {
        self.deployment = deployment.into();
        self
    }

    /// Sets Vertex's project.
    pub fn set_project(&mut self, project: &str) -> &mut Self {
        self.project = project.into();
        self
    }

    /// Sets Bedrock's region, or Vertex's location.
    pub fn set_region(&mut self, region: &str) -> &mut Self {
        self.region = region.into();
        self
    }
}

impl AsRef<Self> for Provider {
    fn as_ref(&self) -> &Self {
        self
    }
}

impl AsMut<Self> for Provider {
    fn as_mut(&mut self) -> &mut Self {
        self
    }
}

/// The key stays out, and so does the URL, which may have been given a password.
impl fmt::Debug for Provider {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Provider").field("name", &self.name).finish_non_exhaustive()
    }
}

#[cfg(test)]
mod tests;
