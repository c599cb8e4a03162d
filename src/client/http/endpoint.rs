//! The service's address, and the way there.

use std::fmt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use reqwest::{Certificate, Proxy, Url, redirect};

use super::reply::causes;
use crate::client::environment::Environment;
use crate::error::Error;

const GLOBAL_URL: &str = "https://openapi.longbridge.com";
const CHINA_URL: &str = "https://openapi.longbridge.cn";
const PROXY_SCHEMES: [&str; 6] = ["http", "https", "socks4", "socks4a", "socks5", "socks5h"];

/// The data centre that holds an account.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Region {
    AsiaPacific,
    UnitedStates,
}

impl Region {
    pub const HEADER: &str = "x-dc-region";

    pub fn of(credentials: &[&str]) -> Self {
        if credentials.iter().any(|it| it.starts_with("us_")) { Self::UnitedStates } else { Self::AsiaPacific }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::AsiaPacific => "ap",
            Self::UnitedStates => "us",
        }
    }
}

#[derive(Clone)]
enum Address {
    Global,
    China,
    Given(String),
    /// A setting could not be read, and no default may stand in for it.
    Unreadable(Error),
}

#[derive(Clone)]
pub(crate) struct Endpoint {
    address: Address,
    pub ca_file: Option<PathBuf>,
    /// None leaves it to the environment, and "" means no proxy.
    pub proxy: Option<String>,
}

impl Endpoint {
    pub fn new(environment: &Environment) -> Self {
        Self { address: address_in(environment).unwrap_or_else(Address::Unreadable), ca_file: None, proxy: None }
    }

    pub fn set_url(&mut self, url: &str) {
        self.address = Address::Given(url.into());
    }

    /// The URL of `path`, which is already percent-encoded.
    pub fn url_of(&self, region: Region, path: &str) -> Result<Url, Error> {
        let base = match &self.address {
            Address::China if region == Region::AsiaPacific => CHINA_URL,
            // An account in the United States works only at the global host.
            Address::China | Address::Global => GLOBAL_URL,
            Address::Given(url) => url,
            Address::Unreadable(error) => return Err(error.clone()),
        };
        // The URL is never quoted, since a password may have been put into it.
        let refusal = |cause: &str| Error::invalid_argument(format!("the service's URL cannot be used: {cause}"));
        let mut url = Url::parse(base).map_err(|cause| refusal(&cause.to_string()))?;
        if !matches!(url.scheme(), "http" | "https") {
            return Err(refusal("it must start with https:// or http://"));
        }
        if !url.username().is_empty() || url.password().is_some() || url.query().is_some() || url.fragment().is_some() {
            return Err(refusal("it must have no user, query or fragment"));
        }
        url.set_path(&format!("{}{path}", url.path().trim_end_matches('/')));
        Ok(url)
    }

    /// Checks all of the settings.
    pub fn http_client(&self, connect_timeout: Duration) -> Result<reqwest::Client, Error> {
        self.url_of(Region::AsiaPacific, "")?;
        // A redirect would carry credentials to an address that the user never chose.
        let mut builder = reqwest::Client::builder()
            .redirect(redirect::Policy::none())
            .connect_timeout(connect_timeout)
            .user_agent(concat!("lbstream/", env!("CARGO_PKG_VERSION")));
        if let Some(path) = &self.ca_file {
            for certificate in read_certificates(path)? {
                builder = builder.add_root_certificate(certificate);
            }
        }
        match self.proxy.as_deref() {
            None => {}
            Some("") => builder = builder.no_proxy(),
            Some(url) => builder = builder.proxy(proxy_at(url)?),
        }
        builder.build().map_err(|cause| Error::invalid_argument(format!("cannot set up HTTP: {}", causes(&cause))))
    }
}

/// Both URLs may hold a password.
impl fmt::Debug for Endpoint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let url = self.url_of(Region::AsiaPacific, "").map(String::from);
        f.debug_struct("Endpoint").field("url", &url).field("ca_file", &self.ca_file).finish_non_exhaustive()
    }
}

fn address_in(environment: &Environment) -> Result<Address, Error> {
    if let Some(url) = environment.optional("HTTP_URL")? {
        return Ok(Address::Given(url));
    }
    let region = environment.optional("REGION")?.unwrap_or_default();
    Ok(if region.eq_ignore_ascii_case("cn") { Address::China } else { Address::Global })
}

fn proxy_at(url: &str) -> Result<Proxy, Error> {
    let refusal = || {
        let schemes = PROXY_SCHEMES.join(", ");
        Error::invalid_argument(format!("the proxy must be SCHEME://HOST:PORT, with one of the schemes {schemes}"))
    };
    let url = Url::parse(url).map_err(|_| refusal())?;
    if !PROXY_SCHEMES.contains(&url.scheme()) || !url.has_host() {
        return Err(refusal());
    }
    Proxy::all(url).map_err(|_| refusal())
}

fn read_certificates(path: &Path) -> Result<Vec<Certificate>, Error> {
    let refusal =
        |cause: String| Error::invalid_argument(format!("cannot use the CA file {}: {cause}", path.display()));
    let pem = std::fs::read(path).map_err(|cause| refusal(cause.to_string()))?;
    let certificates = Certificate::from_pem_bundle(&pem).map_err(|cause| refusal(causes(&cause)))?;
    if certificates.is_empty() { Err(refusal("it holds no PEM certificate".into())) } else { Ok(certificates) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_account_in_the_united_states_never_goes_to_the_china_host() {
        let endpoint = Endpoint { address: Address::China, ca_file: None, proxy: None };
        let url = |credential| endpoint.url_of(Region::of(&["key", credential]), "/x").unwrap().to_string();
        assert_eq!([url("token"), url("us_token")], [format!("{CHINA_URL}/x"), format!("{GLOBAL_URL}/x")]);
    }
}
