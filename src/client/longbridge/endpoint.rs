//! The service's hosts.

use std::fmt;

use url::Url;

use crate::client::http::connection::{Connection, HttpClient, url_under};
use crate::client::longbridge::environment::Environment;
use crate::error::Error;

const GLOBAL_URL: &str = "https://openapi.longbridge.com";
const CHINA_URL: &str = "https://openapi.longbridge.cn";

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
    pub connection: Connection,
}

impl Endpoint {
    pub fn new(environment: &Environment) -> Self {
        Self { address: address_in(environment).unwrap_or_else(Address::Unreadable), connection: Connection::default() }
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
        url_under(base, path)
    }

    /// Checks all of the settings.
    pub fn http_client(&self) -> Result<HttpClient, Error> {
        self.connection.http_client(&self.url_of(Region::AsiaPacific, "")?)
    }
}

/// The URL may hold a password.
impl fmt::Debug for Endpoint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let url = self.url_of(Region::AsiaPacific, "").map(String::from);
        f.debug_struct("Endpoint").field("url", &url).field("connection", &self.connection).finish_non_exhaustive()
    }
}

fn address_in(environment: &Environment) -> Result<Address, Error> {
    if let Some(url) = environment.optional("HTTP_URL")? {
        return Ok(Address::Given(url));
    }
    let region = environment.optional("REGION")?.unwrap_or_default();
    Ok(if region.eq_ignore_ascii_case("cn") { Address::China } else { Address::Global })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_account_in_the_united_states_never_goes_to_the_china_host() {
        let endpoint = Endpoint { address: Address::China, connection: Connection::default() };
        let url = |credential| endpoint.url_of(Region::of(&["key", credential]), "/x").unwrap().to_string();
        assert_eq!([url("token"), url("us_token")], [format!("{CHINA_URL}/x"), format!("{GLOBAL_URL}/x")]);
    }
}
