//! Sign-in, refresh, and the token file.

use std::io::{Read, Write};
use std::net::{TcpListener, TcpStream};
use std::time::{Duration, SystemTime};
use std::{fs, thread};

use lbstream::client::*;
use lbstream::*;
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::support::*;

struct Setup {
    mock: Mock,
    folder: TempDir,
    port: u16,
}

impl Setup {
    /// With a stored token that expires in so many seconds, if any.
    fn new(expires_in: Option<i64>, replies: impl Into<Vec<Reply>>) -> Self {
        let folder = tempfile::tempdir().unwrap();
        if let Some(seconds) = expires_in {
            let expires_at = SystemTime::UNIX_EPOCH.elapsed().unwrap().as_secs() as i64 + seconds;
            let token = json!({"client_id": "app", "access_token": "old", "refresh_token": "refresh-old", "expires_at": expires_at});
            fs::write(folder.path().join("app"), token.to_string()).unwrap();
        }
        let mock = Mock::new(replies);
        Self { mock, folder, port: TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port() }
    }

    fn builder(&self) -> OAuthBuilder {
        OAuthBuilder::new("app", self.port).set_http_url(&self.mock.url).set_token_folder(self.folder.path()).clone()
    }

    fn without_browser(&self) -> Result<OAuth, Error> {
        self.builder().build(|_| panic!("the browser was opened")).wait().cloned()
    }

    /// Plays the browser: comes back first with a wrong state, then with `query` and the right one.
    fn with_browser(&self, query: &'static str) -> Result<OAuth, Error> {
        let port = self.port;
        let browse = move |url: &str| {
            assert!(url.contains("/oauth2/authorize?") && url.contains(&format!("localhost%3A{port}%2Fcallback")));
            let state = url.split("state=").nth(1).unwrap().split('&').next().unwrap();
            let _idle = TcpStream::connect(("127.0.0.1", port)).unwrap();
            for (query, status) in
                [("code=forged&state=wrong".to_owned(), " 400 "), (format!("{query}&state={state}"), " 200 ")]
            {
                let mut connection = TcpStream::connect(("127.0.0.1", port)).unwrap();
                write!(connection, "GET /callback?{query} HTTP/1.1\r\nhost: localhost\r\n\r\n").unwrap();
                let mut page = String::new();
                connection.read_to_string(&mut page).unwrap();
                assert!(page.contains(status));
            }
        };
        self.builder().build(browse).wait().cloned()
    }

    fn stored(&self) -> Value {
        serde_json::from_slice(&fs::read(self.folder.path().join("app")).unwrap()).unwrap()
    }
}

fn token(refresh_token: Option<&str>) -> Reply {
    Reply::json(
        200,
        json!({"access_token": "new", "token_type": "Bearer", "expires_in": 3600, "refresh_token": refresh_token}),
    )
}

#[test]
fn signs_in_through_the_browser_and_stores_the_token() {
    let setup = Setup::new(None, [token(Some("refresh-new")), Reply::data(json!({}))]);
    let oauth = setup.with_browser("code=right").unwrap();
    AgentContext::new(&Config::from_oauth(&oauth)).unwrap().workspaces().wait().unwrap();

    let [exchange, call] = setup.mock.requests().try_into().unwrap();
    assert_eq!(exchange.line, "POST /oauth2/token");
    assert!(
        ["grant_type=authorization_code", "code=right", "client_id=app", "code_verifier="]
            .iter()
            .all(|part| exchange.body.contains(part))
    );
    assert_eq!((&*call.headers["authorization"], &*call.headers["x-api-key"]), ("Bearer new", "app"));
    assert_eq!(
        ["client_id", "access_token", "refresh_token"].map(|key| setup.stored()[key].clone()),
        ["app", "new", "refresh-new"]
    );
    assert_eq!(fs::read_dir(setup.folder.path()).unwrap().count(), 1);
    #[cfg(unix)]
    assert_eq!(
        std::os::unix::fs::MetadataExt::mode(&fs::metadata(setup.folder.path().join("app")).unwrap()) & 0o777,
        0o600
    );
}

#[test]
fn a_fresh_stored_token_needs_no_request() {
    let setup = Setup::new(Some(400), [Reply::nothing()]);
    assert!(setup.without_browser().is_ok() && setup.mock.requests().is_empty());
}

#[test]
fn a_refresh_without_a_refresh_token_keeps_the_old_one() {
    let setup = Setup::new(Some(200), [token(None)]);
    setup.without_browser().unwrap();
    assert!(setup.mock.requests()[0].body.contains("refresh_token=refresh-old"));
    assert_eq!([&setup.stored()["access_token"], &setup.stored()["refresh_token"]], ["new", "refresh-old"]);
}

#[test]
fn calls_that_start_together_refresh_once() {
    // The first refresh fails, and the token, still valid, is used meanwhile.
    let setup = Setup::new(Some(200), [Reply::new(503, "", ""), token(None), Reply::data(json!({}))]);
    let client = AgentContext::new(&Config::from_oauth(&setup.without_browser().unwrap())).unwrap();
    let calls = [(); 5].map(|()| client.workspaces());
    assert!(calls.iter().all(|call| call.wait().is_ok()));
    assert_eq!(setup.mock.visits().iter().filter(|visit| *visit == "token").count(), 2);
}

#[test]
fn only_a_refused_refresh_opens_the_browser() {
    let refused = Setup::new(Some(-1), [Reply::json(400, json!({"error": "invalid_grant"})), token(None)]);
    assert!(refused.with_browser("code=right").is_ok());
    assert_eq!(Setup::new(Some(-1), [Reply::new(503, "", "")]).without_browser().unwrap_err().http_status(), 503);
    let portal = Setup::new(Some(-1), [Reply::new(200, "content-type: text/html\r\n", "<h1>Wi-Fi</h1>")]);
    assert_eq!(portal.without_browser().unwrap_err().kind(), ErrorKind::WrongFormat);
}

#[test]
fn a_sign_in_can_be_refused_cancelled_or_given_up() {
    let setup = Setup::new(None, [Reply::nothing()]);
    assert!(setup.with_browser("error=access_denied").unwrap_err().message().contains("access_denied"));
    let brief = Duration::from_millis(20);
    assert_eq!(
        setup.builder().set_timeouts(brief, PATIENCE).build(|_| {}).wait().unwrap_err().kind(),
        ErrorKind::Timeout
    );
    let call = setup.builder().build(|_| {});
    thread::sleep(brief);
    call.cancel();
    assert_eq!(call.wait().unwrap_err().kind(), ErrorKind::Cancelled);
    let escaping = OAuthBuilder::new("../app", setup.port).set_http_url(&setup.mock.url).build(|_| {});
    assert_eq!(escaping.wait().unwrap_err().kind(), ErrorKind::InvalidArgument);
}
