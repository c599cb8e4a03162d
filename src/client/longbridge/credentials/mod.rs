//! Who is asking, and how a request says so.

pub(super) mod oauth;
mod signature;

use std::fmt;

use super::endpoint::Region;
use crate::client::http::request::Request;
use crate::error::Error;
use crate::secrets::Secrets;
use oauth::{OAuth, unix_time};

pub(super) const BEARER_PREFIX: &str = "Bearer ";
const SIGNATURE_HEADER: &str = "x-api-signature";

#[derive(Clone)]
pub(super) enum Credentials {
    Fixed(Proof),
    SignedIn(OAuth),
}

/// What one request carries.
#[derive(Clone)]
pub(super) struct Proof {
    /// The app key, or the OAuth client's id.
    pub key: String,
    pub token: String,
    /// An API key's secret. Without one, the token is sent as a bearer token.
    pub secret: Option<String>,
}

impl fmt::Debug for Credentials {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("(hidden)")
    }
}

impl Credentials {
    pub async fn proof(self) -> Result<Proof, Error> {
        match self {
            Self::Fixed(proof) => Ok(proof),
            Self::SignedIn(oauth) => Ok(Proof::bearer(oauth.client_id(), &oauth.access_token().await?)),
        }
    }

    /// Looks for a token in place of one that the service refused, and says whether there is one.
    pub async fn replace_refused(self, refused: &Proof) -> Result<bool, Error> {
        match self {
            Self::Fixed(proof) => Ok(proof.token != refused.token),
            Self::SignedIn(oauth) => oauth.replace_refused(&refused.token).await.map(|()| true),
        }
    }
}

impl Proof {
    pub fn bearer(client_id: &str, token: &str) -> Self {
        Self { key: client_id.into(), token: token.strip_prefix(BEARER_PREFIX).unwrap_or(token).into(), secret: None }
    }

    pub fn region(&self) -> Region {
        Region::of(&[&self.key, &self.token, self.secret.as_deref().unwrap_or_default()])
    }

    /// `request` is one that has this proof, and so perhaps a signature.
    pub fn secrets(&self, request: &Request) -> Secrets {
        let header = request.headers.get(SIGNATURE_HEADER).and_then(|value| value.to_str().ok());
        let signature = header.and_then(|header| header.rsplit('=').next());
        Secrets::new([Some(&*self.key), Some(&self.token), self.secret.as_deref(), signature].into_iter().flatten())
    }

    pub fn add_to(&self, request: &mut Request) -> Result<(), Error> {
        let time = unix_time().to_string();
        if let Some(secret) = &self.secret {
            let signature = signature::signature(request, &self.key, secret, &self.token, &time);
            request.add_header(SIGNATURE_HEADER, &signature)?;
            request.add_header("authorization", &self.token)?;
        } else {
            request.add_header("authorization", &format!("{BEARER_PREFIX}{}", self.token))?;
        }
        request.add_header("x-api-key", &self.key)?;
        request.add_header("x-timestamp", &time)?;
        request.add_header(Region::HEADER, self.region().name())
    }
}
