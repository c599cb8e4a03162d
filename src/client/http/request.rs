//! One HTTP request, as it is signed, recorded and sent.

use http::header::CONTENT_TYPE;
use http::{HeaderMap, HeaderName, HeaderValue, Method};
use url::Url;

use crate::error::Error;

#[derive(Clone)]
pub(crate) struct Request {
    pub method: Method,
    pub url: Url,
    pub headers: HeaderMap,
    pub body: String,
}

impl Request {
    pub fn new(method: Method, url: Url) -> Self {
        Self { method, url, headers: HeaderMap::new(), body: String::new() }
    }

    /// A POST if there is a body, and else a GET.
    pub fn with_body(url: Url, body: Option<String>) -> Self {
        match body {
            Some(body) => Self { body, ..Self::new(Method::POST, url) },
            None => Self::new(Method::GET, url),
        }
    }

    pub fn post(url: Url, media_type: &'static str, body: String) -> Self {
        let mut request = Self::with_body(url, Some(body));
        request.headers.insert(CONTENT_TYPE, HeaderValue::from_static(media_type));
        request
    }

    /// The value is never quoted, since it may be a key.
    pub fn add_header(&mut self, name: &str, value: &str) -> Result<(), Error> {
        let (Ok(valid_name), Ok(mut value)) = (HeaderName::try_from(name), HeaderValue::from_str(value)) else {
            let cause = format!("the header {name:?} has a character that is not printable ASCII");
            return Err(Error::invalid_argument(cause));
        };
        value.set_sensitive(true);
        self.headers.append(valid_name, value);
        Ok(())
    }
}
