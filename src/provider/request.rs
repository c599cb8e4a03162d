//! A whole request: its URL, headers and body.

use std::fmt;
use std::time::SystemTime;

use super::Provider;
use super::table::{AUTHORIZATION, Layout};
use crate::dialect::Dialect;
use crate::error::{Error, ErrorKind};
use crate::field::{List, Text};
use crate::history::{History, Target};
use crate::json::write::ObjectWriter;

/// Later ones refuse a temperature, and Anthropic's imitators know only this one.
const ANTHROPIC_VERSION: &str = "2023-06-01";

/// One header of a request.
#[repr(C)]
#[derive(Clone, Default, PartialEq)]
#[non_exhaustive]
pub struct RequestHeader {
    /// Its name, in lower case.
    pub name: Text,
    /// Its value, which may be the key.
    pub value: Text,
}

/// What to post, for a program that has its own HTTP. Follow no redirect, since that would carry the key elsewhere.
#[repr(C)]
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ProviderRequest {
    /// Where to.
    pub url: Text,
    /// The headers.
    pub headers: List<Box<RequestHeader>>,
    /// The body.
    pub body: Text,
    /// The dialect of the reply.
    pub dialect: Dialect,
}

/// A request as the client sends it. One without a body is a GET.
pub(crate) struct Outgoing {
    pub url: String,
    pub headers: Vec<(String, String)>,
    pub body: Option<String>,
}

impl Provider {
    /// The next request of this history, which notes that the reply will be this provider's.
    /// `settings_json` is as for [`History::request`].
    pub fn request(&self, history: &mut History, settings_json: &str) -> Result<ProviderRequest, Error> {
        let request = self.typed_request(history, settings_json)?;
        history.expect_reply_from(&self.name);
        Ok(request)
    }

    pub(crate) fn typed_request(&self, history: &History, settings_json: &str) -> Result<ProviderRequest, Error> {
        let Outgoing { url, headers, body } = self.turn_request(history, settings_json)?;
        let headers =
            headers.into_iter().map(|(name, value)| Box::new(RequestHeader { name: name.into(), value: value.into() }));
        Ok(ProviderRequest {
            url: url.into(),
            headers: headers.collect(),
            body: body.unwrap_or_default().into(),
            dialect: self.dialect(),
        })
    }

    pub(crate) fn turn_request(&self, history: &History, settings_json: &str) -> Result<Outgoing, Error> {
        let url = self.turn_url(history.model())?;
        let members = match self.service.dialect {
            // Ollama would else drop old messages in silence when its context is full.
            Dialect::Ollama => ObjectWriter::new().json("truncate", "false").json("shift", "false"),
            _ if self.service.layout == Layout::Azure => ObjectWriter::new().text_if_any("model", &*self.deployment),
            _ => ObjectWriter::new(),
        };
        let target = Target { dialect: self.dialect(), provider: &self.name, habits: self.service.habits, members };
        self.outgoing(url, Some(history.request_to(&target, settings_json)?), SystemTime::now())
    }

    pub(super) fn outgoing(&self, url: String, body: Option<String>, now: SystemTime) -> Result<Outgoing, Error> {
        self.check_for_key()?;
        // Without this, HTTP lets a server compress its reply.
        let mut own = vec![("accept-encoding", "identity".to_owned())];
        if body.is_some() {
            own.push(("content-type", "application/json".to_owned()));
        }
        if self.service.dialect == Dialect::Anthropic {
            own.push((
                "anthropic-version",
                if self.api_version.is_empty() { ANTHROPIC_VERSION } else { &self.api_version }.into(),
            ));
        }
        let sends_key = !self.withholds_key();
        if sends_key && !self.key.is_empty() {
            let header = if self.has_express_key() { "x-goog-api-key" } else { self.key_header };
            let scheme = if header == AUTHORIZATION { "Bearer " } else { "" };
            own.push((header, format!("{scheme}{}", self.key)));
        }
        if let Some(aws) = self.aws.as_ref().filter(|_| sends_key) {
            own.extend(aws.sign(&url, body.as_deref(), self.region()?, now));
        }
        let mut headers: Vec<_> = own.into_iter().map(|(name, value)| (name.to_owned(), value)).collect();
        let inherited =
            self.inherited_headers.iter().filter(|(_, value)| !value.is_empty() && self.is_at_inherited_origin());
        for (name, value) in inherited.chain(&self.headers) {
            headers.retain(|(known, _)| known != name);
            headers.extend((!value.is_empty()).then(|| (name.clone(), value.clone())));
        }
        headers.iter().try_for_each(|(name, value)| check_header(name, value))?;
        Ok(Outgoing { url, headers, body })
    }

    /// A local server or a gateway may need none.
    fn check_for_key(&self) -> Result<(), Error> {
        let is_hosted = self.url.is_empty() && self.service.url.starts_with("https://");
        let is_key = |name: &str| ["key", "auth", "token", "secret", "cookie"].iter().any(|word| name.contains(word));
        let is_in_header = self.given_headers().any(|(name, value)| is_key(name) && !value.is_empty());
        if !is_hosted || !self.key.is_empty() || self.aws.is_some() || is_in_header {
            return Ok(());
        }
        let variable = self.service.key_variables.last().map(|name| format!(", or the variable {name}"));
        Err(Error::new(ErrorKind::SignIn, format!("{} needs a key: set it{}", self.name, variable.unwrap_or_default())))
    }

    fn given_headers(&self) -> impl Iterator<Item = &(String, String)> {
        self.inherited_headers.iter().chain(&self.headers)
    }

    /// All that must stay out of errors.
    pub(crate) fn secrets(&self) -> impl Iterator<Item = &str> {
        let of_aws = self.aws.iter().flat_map(|aws| [&*aws.key_id, &aws.secret, &aws.session_token]);
        self.given_headers().map(|(_, value)| &**value).chain(of_aws).chain([&*self.key])
    }

    /// Sets the key anew, in the header that it had.
    #[cfg(feature = "client")]
    pub(crate) fn renew_key(&mut self, key: Option<String>) -> Result<(), Error> {
        let key = key.ok_or_else(|| Error::sign_in("the key's callback gave no key"))?;
        (self.key, self.aws, self.is_key_inherited) = (key.trim().into(), None, false);
        // Azure's keys last, so one that is renewed is a token.
        if self.service.layout == Layout::Azure {
            self.key_header = AUTHORIZATION;
        }
        Ok(())
    }
}

/// Neither is quoted where it is wrong, since a key may have been put into either.
pub(crate) fn check_header(name: &str, value: &str) -> Result<(), Error> {
    if http::HeaderName::try_from(name).is_err() {
        return Err(Error::invalid_argument("a header's name has a character that is not allowed"));
    }
    if value.contains(char::is_control) {
        return Err(Error::invalid_argument(format!(
            "the key or value for the header `{name}` has a control character"
        )));
    }
    Ok(())
}

impl fmt::Debug for RequestHeader {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("RequestHeader").field("name", &self.name).finish_non_exhaustive()
    }
}
