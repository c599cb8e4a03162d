//! The sign-in routes. Whoever asks is let in, but the tokens then expire and can be revoked.

use std::collections::{HashMap, HashSet};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use axum::Router;
use axum::body::Bytes;
use axum::extract::{Form, Query, Request, State};
use axum::http::{HeaderMap, StatusCode, Uri, header};
use axum::middleware::{self, Next};
use axum::response::{IntoResponse, Redirect, Response};
use axum::routing::{get, post};
use serde_json::json;

use crate::reply::{failure, plain_json, unix_time};

/// The rest of an access token is when it expires, so that a stored one outlives the server.
const ACCESS_PREFIX: &str = "replay-access-";
const CODE: &str = "replay-code";
const DEVICE_CODE: &str = "replay-device-code";
const USER_CODE: &str = "REPL-AY00";

struct SignIn {
    url: String,
    token_lifetime: u64,
    tokens: Mutex<Tokens>,
}

#[derive(Default)]
struct Tokens {
    issued: u64,
    revoked: HashSet<String>,
    device_polls: u32,
}

type Shared = State<Arc<SignIn>>;
type Fields = HashMap<String, String>;

/// Adds the routes to those of `service`, which from then on refuse a token that has ended.
pub fn around(service: Router, url: &str, token_lifetime: u32) -> Router {
    let sign_in = Arc::new(SignIn { url: url.into(), token_lifetime: token_lifetime.into(), tokens: Mutex::default() });
    Router::new()
        .route("/oauth2/register", post(register))
        .route("/oauth2/authorize", get(authorize))
        .route("/oauth2/device/authorize", post(authorize_device))
        .route("/oauth2/device", get(async || "The replay server approves every device by itself."))
        .route("/oauth2/token", post(token))
        .route("/oauth2/revoke", post(revoke))
        .with_state(Arc::clone(&sign_in))
        .merge(service.layer(middleware::from_fn_with_state(sign_in, check_token)))
}

async fn check_token(State(sign_in): Shared, request: Request, next: Next) -> Response {
    let authorization = request.headers().get(header::AUTHORIZATION).and_then(|value| value.to_str().ok());
    let token = authorization.and_then(|value| value.strip_prefix("Bearer ")).unwrap_or_default();
    let expires_at = token.strip_prefix(ACCESS_PREFIX).and_then(|rest| rest.split('-').next()?.parse::<u64>().ok());
    if expires_at.is_some_and(|at| at <= unix_time()) || sign_in.tokens().revoked.contains(token) {
        // The body is read, or closing the connection could reset it under the client.
        _ = axum::body::to_bytes(request.into_body(), usize::MAX).await;
        return failure(StatusCode::UNAUTHORIZED, 401_004, "the token has expired or was revoked");
    }
    next.run(request).await
}

async fn register(State(sign_in): Shared, _body: Bytes) -> Response {
    let client = json!({
        "client_id": "replay-client",
        "registration_access_token": "replay-registration",
        "registration_client_uri": format!("{}/oauth2/register/replay-client", sign_in.url),
    });
    plain_json(StatusCode::CREATED, &client)
}

async fn authorize(Query(query): Query<Fields>) -> Response {
    let target = field(&query, "redirect_uri");
    let is_loopback = target.parse::<Uri>().is_ok_and(|uri| matches!(uri.host(), Some("localhost" | "127.0.0.1")));
    if !is_loopback {
        return refusal("invalid_request", "redirect_uri must be on loopback");
    }
    let state: String = field(&query, "state").bytes().map(|byte| format!("%{byte:02X}")).collect();
    Redirect::to(&format!("{target}?code={CODE}&state={state}")).into_response()
}

async fn authorize_device(State(sign_in): Shared, _body: Bytes) -> Response {
    sign_in.tokens().device_polls = 0;
    let page = format!("{}/oauth2/device", sign_in.url);
    let reply = json!({
        "device_code": DEVICE_CODE, "user_code": USER_CODE, "expires_in": 300, "interval": 1,
        "verification_uri": page, "verification_uri_complete": format!("{page}?user_code={USER_CODE}"),
    });
    plain_json(StatusCode::OK, &reply)
}

async fn token(State(sign_in): Shared, headers: HeaderMap, Form(form): Form<Fields>) -> Response {
    if !headers.contains_key("x-dc-region") {
        return refusal("invalid_request", "the header x-dc-region is missing");
    }
    let mut tokens = sign_in.tokens();
    let is_granted = match field(&form, "grant_type") {
        "authorization_code" => field(&form, "code") == CODE,
        "refresh_token" => !tokens.revoked.contains(field(&form, "refresh_token")),
        "urn:ietf:params:oauth:grant-type:device_code" => {
            // A client asks each of two regions, so this lets it see one round of waiting.
            tokens.device_polls += 1;
            if tokens.device_polls <= 2 {
                return refusal("authorization_pending", "the user has not decided yet");
            }
            field(&form, "device_code") == DEVICE_CODE
        }
        _ => return refusal("unsupported_grant_type", "the replay server has no such grant"),
    };
    if !is_granted {
        return refusal("invalid_grant", "the code is wrong, or the token was revoked");
    }
    tokens.issued += 1;
    let name = format!("{}-{}", unix_time() + sign_in.token_lifetime, tokens.issued);
    let token = json!({
        "access_token": format!("{ACCESS_PREFIX}{name}"), "refresh_token": format!("replay-refresh-{name}"),
        "token_type": "Bearer", "expires_in": sign_in.token_lifetime,
    });
    plain_json(StatusCode::OK, &token)
}

async fn revoke(State(sign_in): Shared, Form(form): Form<Fields>) -> Response {
    let token = field(&form, "token");
    if token.is_empty() {
        return refusal("invalid_request", "the token is missing");
    }
    sign_in.tokens().revoked.insert(token.into());
    StatusCode::OK.into_response()
}

fn field<'f>(fields: &'f Fields, name: &str) -> &'f str {
    fields.get(name).map_or("", String::as_str)
}

fn refusal(error: &str, description: &str) -> Response {
    plain_json(StatusCode::BAD_REQUEST, &json!({"error": error, "error_description": description}))
}

impl SignIn {
    fn tokens(&self) -> MutexGuard<'_, Tokens> {
        self.tokens.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
