//! Keeps a token usable: refreshes it, shares it through its file, and gives it up.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use tokio::time::{Instant, timeout, timeout_at};

use super::server::{RefreshError, SignInServer};
use super::token_file::{StoredToken, TokenFile};
use crate::client::call::Promise;
use crate::client::network::NetworkTask;
use crate::error::{Error, ErrorKind};
use crate::runtime::waiting::lock;

/// While the old token is good, a refresh is waited for only this long after it began.
const REFRESH_HEAD_START: Duration = Duration::from_millis(500);
/// And after it has failed, calls begin no other for this long.
const REFRESH_REST: Duration = Duration::from_secs(10);

pub(super) struct Session {
    pub server: SignInServer,
    file: TokenFile,
    /// Never held while the server is asked.
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    token: StoredToken,
    /// What we last read from the file or wrote to it. Anything else there is another program's, and newer.
    in_file: Option<StoredToken>,
    /// The service refused `token`, whatever its expiry says.
    is_refused: bool,
    is_signed_out: bool,
    /// All who need a refresh share the one under way.
    refresh: Option<Refresh>,
    rests_until: Option<Instant>,
}

#[derive(Clone)]
struct Refresh {
    began: Instant,
    promise: Arc<Promise<()>>,
}

enum TokenStatus {
    Usable(String),
    /// It still works, but not for long.
    ExpiresSoon(Refresh),
    Unusable(Refresh),
}

fn signed_out() -> Error {
    Error::sign_in("the user has signed out; sign in again")
}

impl State {
    fn is_usable(&self) -> bool {
        self.token.is_valid() && !self.is_refused
    }

    fn take(&mut self, token: StoredToken) {
        self.token = token;
        self.is_refused = false;
        self.rests_until = None;
    }
}

impl Session {
    pub fn new(server: SignInServer, file: TokenFile) -> Arc<Self> {
        Arc::new(Self { server, file, state: Mutex::default() })
    }

    /// Takes the token of a new sign-in.
    pub fn store(&self, token: StoredToken) -> Result<(), Error> {
        let mut state = lock(&self.state);
        self.file.save(&token)?;
        state.in_file = Some(token.clone());
        state.take(token);
        Ok(())
    }

    /// Whether the stored token will do, perhaps after a refresh.
    pub async fn resume(self: &Arc<Self>) -> Result<(), Error> {
        self.access_token().await?;
        // The first call may try again at once.
        lock(&self.state).rests_until = None;
        Ok(())
    }

    pub async fn access_token(self: &Arc<Self>) -> Result<String, Error> {
        match self.token_status()? {
            TokenStatus::Usable(token) => return Ok(token),
            TokenStatus::ExpiresSoon(it) => _ = timeout_at(it.began + REFRESH_HEAD_START, it.promise.finished()).await,
            TokenStatus::Unusable(it) => _ = it.promise.finished().await?,
        }
        let state = lock(&self.state);
        if state.is_signed_out { Err(signed_out()) } else { Ok(state.token.access_token.clone()) }
    }

    /// Calls that were refused together cause one refresh.
    pub fn note_refusal(&self, refused_token: &str) {
        let mut state = lock(&self.state);
        if state.token.access_token == refused_token {
            state.is_refused = true;
        }
    }

    /// Forgets the token here first, so that this much holds even if the server cannot be reached.
    pub async fn sign_out(&self) -> Result<(), Error> {
        let (token, removed) = {
            let mut state = lock(&self.state);
            // By now the file may be that of a new sign-in.
            if state.is_signed_out && self.file.load() != state.in_file {
                return Ok(());
            }
            self.take_newer_from_file(&mut state);
            state.is_signed_out = true;
            (std::mem::take(&mut state.token), self.file.remove())
        };
        let revoked = self.server.revoke(&token).await;
        removed?;
        revoked.map_err(|error| error.within("the token file is removed, but the token was not revoked"))
    }

    /// Starts a refresh if one is due.
    fn token_status(self: &Arc<Self>) -> Result<TokenStatus, Error> {
        let mut state = lock(&self.state);
        if state.is_signed_out {
            return Err(signed_out());
        }
        if state.is_refused || !state.token.is_fresh() {
            // Another program may have refreshed it, and so spent the refresh token that is held here.
            self.take_newer_from_file(&mut state);
        }
        let is_resting = state.rests_until.is_some_and(|until| Instant::now() < until);
        if state.is_usable() && (state.token.is_fresh() || is_resting) {
            return Ok(TokenStatus::Usable(state.token.access_token.clone()));
        }
        let refresh = match &state.refresh {
            Some(under_way) => under_way.clone(),
            None => self.start_refresh(state.token.clone())?,
        };
        state.refresh = Some(refresh.clone());
        Ok(if state.is_usable() { TokenStatus::ExpiresSoon(refresh) } else { TokenStatus::Unusable(refresh) })
    }

    fn take_newer_from_file(&self, state: &mut State) {
        if let Some(stored) = self.file.load()
            && state.in_file.as_ref() != Some(&stored)
        {
            state.in_file = Some(stored.clone());
            state.take(stored);
        }
    }

    /// In a task of its own: a cancel must not lose a refresh token that was just replaced.
    fn start_refresh(self: &Arc<Self>, old: StoredToken) -> Result<Refresh, Error> {
        let refresh = Refresh { began: Instant::now(), promise: Arc::new(Promise::new()) };
        let session = Arc::clone(self);
        let promise = Arc::clone(&refresh.promise);
        NetworkTask::for_refresh()?.spawn(Box::pin(async move {
            let mut result = session.refresh(old.clone()).await;
            let mut state = lock(&session.state);
            if result.is_err() && !state.is_signed_out {
                // Another program may have spent the refresh token a moment before us.
                session.take_newer_from_file(&mut state);
                if state.token.access_token != old.access_token && state.is_usable() {
                    result = Ok(());
                }
            }
            state.refresh = None;
            // Also after a success, since a token that lives under five minutes is never fresh.
            state.rests_until = Some(Instant::now() + REFRESH_REST);
            promise.set(result);
        }));
        Ok(refresh)
    }

    async fn refresh(&self, old: StoredToken) -> Result<(), Error> {
        if self.file.is_gone() {
            return Err(signed_out());
        }
        // A refresh token works once, so processes that share it take turns.
        let busy = |_| Error::new(ErrorKind::Timeout, "another process has been refreshing the token for too long");
        let _lock = timeout(2 * self.server.timeout, self.file.lock_for_refresh()).await.map_err(busy)?;
        let old = {
            let mut state = lock(&self.state);
            self.take_newer_from_file(&mut state);
            if state.token != old && state.is_usable() {
                return Ok(());
            }
            state.token.clone()
        };
        let refresh_token = old.refresh_token.as_deref().unwrap_or_default();
        if refresh_token.is_empty() {
            self.note_dead(&old);
            return Err(Error::sign_in("the token has expired; sign in again"));
        }
        let new = match self.server.refresh(refresh_token).await {
            Ok(new) => new,
            Err(RefreshError::Other(error)) => return Err(error),
            Err(RefreshError::Refused(error)) => {
                self.note_dead(&old);
                return Err(error);
            }
        };
        {
            let mut state = lock(&self.state);
            if !state.is_signed_out && !self.file.is_gone() {
                self.take_newer_from_file(&mut state);
                // Someone may have signed out and in meanwhile, perhaps as another user. That stands.
                if state.token != old && state.is_usable() {
                    return Ok(());
                }
                // The token works even if it cannot be saved. The next sign-in then says why.
                if self.file.save(&new).is_ok() {
                    state.in_file = Some(new.clone());
                }
                state.take(new);
                return Ok(());
            }
        }
        // The user signed out meanwhile, and nobody else knows of the new token.
        _ = self.server.revoke(&new).await;
        Err(signed_out())
    }

    /// `old` cannot be refreshed. The file must say so, or the next sign-in would take it for good.
    fn note_dead(&self, old: &StoredToken) {
        let mut state = lock(&self.state);
        self.take_newer_from_file(&mut state);
        if state.token != *old || state.is_signed_out {
            return;
        }
        state.token.refresh_token = None;
        if state.is_refused {
            state.token.expires_at = 0;
        }
        if state.token != *old && !self.file.is_gone() && self.file.save(&state.token).is_ok() {
            state.in_file = Some(state.token.clone());
        }
    }
}
