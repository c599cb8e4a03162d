//! The device flow of RFC 8628: the user approves the sign-in on another machine.

use std::time::Duration;

use super::server::SignInServer;
use super::token_file::StoredToken;
use crate::client::longbridge::endpoint::Region;
use crate::client::longbridge::wrapper::{is_rate_limit, is_temporary};
use crate::error::Error;
use crate::field::Text;
use crate::runtime::waiting::FOR_EVER;
use crate::secrets::Secrets;

const USUAL_LIFETIME_SECONDS: u64 = 300;
const USUAL_INTERVAL_SECONDS: u64 = 5;
/// What each `slow_down` adds to the interval.
const SLOW_DOWN: Duration = Duration::from_secs(5);
/// The wait doubles while the server cannot be reached, but no further than this.
const LONGEST_BACKOFF: Duration = Duration::from_secs(30);

/// What to show a user who signs in on another machine.
#[repr(C)]
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct DeviceCode {
    /// The page to visit.
    pub verification_uri: Text,
    /// The code to enter there.
    pub user_code: Text,
    /// The page with the code filled in, as for a QR code; "" if the service has none.
    pub verification_uri_complete: Text,
    /// For how many seconds the code works.
    pub expires_in: u64,
}

pub(super) struct DeviceSignIn {
    pub shown: DeviceCode,
    device_code: Text,
    interval: Duration,
    /// Before the next round of requests: the interval, or more after an outage.
    wait: Duration,
}

impl DeviceSignIn {
    pub async fn begin(server: &SignInServer) -> Result<Self, Error> {
        let reply = server.post_form("/oauth2/device/authorize", None, &[("client_id", &server.client_id)]).await?;
        if reply.device_code.is_empty() || reply.verification_uri.or(&reply.verification_uri_complete).is_empty() {
            return Err(reply.refusal("device code"));
        }
        let shown = DeviceCode {
            verification_uri: reply.verification_uri.or(&reply.verification_uri_complete).clone(),
            user_code: reply.user_code,
            verification_uri_complete: reply.verification_uri_complete,
            expires_in: reply.expires_in.unwrap_or(USUAL_LIFETIME_SECONDS),
        };
        // An interval of 0 would flood the service.
        let interval = Duration::from_secs(reply.interval.unwrap_or(USUAL_INTERVAL_SECONDS).max(1)).min(FOR_EVER);
        Ok(Self { shown, device_code: reply.device_code, interval, wait: interval })
    }

    /// Asks until the user has decided. The caller limits the time.
    pub async fn token(mut self, server: &SignInServer) -> Result<StoredToken, Error> {
        let secrets = Secrets::new([self.device_code.as_str()]);
        loop {
            tokio::time::sleep(self.wait).await;
            if let Some(token) = self.ask_each_region(server).await.map_err(|error| secrets.hide_in(error))? {
                return Ok(token);
            }
        }
    }

    /// Only the account's own region has the token, and the other may not even know the code.
    /// So one refusal ends nothing, unless it is the user's.
    async fn ask_each_region(&mut self, server: &SignInServer) -> Result<Option<StoredToken>, Error> {
        const REGIONS: [Region; 2] = [Region::AsiaPacific, Region::UnitedStates];
        let form = [
            ("grant_type", "urn:ietf:params:oauth:grant-type:device_code"),
            ("device_code", self.device_code.as_str()),
            ("client_id", &server.client_id),
        ];
        let mut refusals = Vec::new();
        let mut must_slow_down = false;
        let mut backoff = Duration::ZERO;
        for region in REGIONS {
            match server.post_form("/oauth2/token", Some(region), &form).await {
                Ok(reply) if !reply.access_token.is_empty() => {
                    return Ok(Some(server.token(&reply.access_token, &reply.refresh_token, reply.expires_in)));
                }
                Ok(reply) => match reply.error.as_str() {
                    "authorization_pending" => {}
                    "slow_down" => must_slow_down = true,
                    "access_denied" => return Err(reply.refusal("token")),
                    // It comes first, as it says more than that the other region lacks the code.
                    "expired_token" => refusals.insert(0, reply.refusal("token")),
                    _ => refusals.push(reply.refusal("token")),
                },
                Err(error) if is_temporary(&error) => {
                    must_slow_down |= is_rate_limit(&error);
                    let asked = error.retry_after().unwrap_or_default().min(FOR_EVER);
                    let doubled = (self.wait * 2).min(LONGEST_BACKOFF);
                    backoff = backoff.max(asked).max(doubled);
                }
                Err(error) => refusals.push(error),
            }
        }
        if must_slow_down {
            self.interval += SLOW_DOWN;
        }
        self.wait = self.interval.max(backoff);
        if refusals.len() == REGIONS.len() { Err(refusals.remove(0)) } else { Ok(None) }
    }
}
