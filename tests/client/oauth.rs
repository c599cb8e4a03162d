//! Sign-in, refresh, and the token file.

use std::io::{Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::Arc;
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

    fn client(&self) -> AgentContext {
        AgentContext::new(&Config::from_oauth(&self.without_browser().unwrap())).unwrap()
    }

    /// Writes the file, as another program would.
    fn store(&self, access_token: &str, refresh_token: &str) {
        let token = json!({"access_token": access_token, "refresh_token": refresh_token, "expires_at": u32::MAX});
        fs::write(self.folder.path().join("app"), token.to_string()).unwrap();
    }

    fn has_file(&self) -> bool {
        self.folder.path().join("app").exists()
    }

    fn headers(&self, name: &str) -> Vec<String> {
        self.mock.requests().iter().map(|request| request.headers.get(name).cloned().unwrap_or_default()).collect()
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
fn a_busy_sign_in_server_is_no_reason_to_sign_in_again() {
    let rate_limit = |status| Reply::json(status, json!({"code": 429002, "message": "too many with refresh-old"}));
    for (reply, kind) in [
        (rate_limit(200), ErrorKind::Service),
        (rate_limit(400), ErrorKind::Service),
        (Reply::new(408, "", ""), ErrorKind::Http),
    ] {
        let error = Setup::new(Some(-1), [reply]).without_browser().unwrap_err();
        assert!(error.kind() == kind && !error.message().contains("refresh-old"), "{error}");
    }
}

#[test]
fn a_sign_in_that_cannot_connect_in_time_names_the_address() {
    let (setup, silent) = (Setup::new(Some(-1), [Reply::nothing()]), TcpListener::bind("127.0.0.1:0").unwrap());
    let url = format!("https://{}", silent.local_addr().unwrap());
    let call = setup.builder().set_http_url(&url).set_timeouts(PATIENCE, Duration::from_secs(2)).build(|_| {});
    let error = call.wait().unwrap_err();
    assert!(error.kind() == ErrorKind::Timeout && error.message().contains(&url), "{error}");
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

#[test]
fn token_requests_name_their_region() {
    let setup = Setup::new(None, [token(Some("refresh-new")), refused_token(), token(None), Reply::data(json!({}))]);
    setup.with_browser("code=us_right").unwrap();
    setup.client().workspaces().wait().unwrap();
    assert_eq!(setup.headers("x-dc-region"), ["us", "ap", "ap", "ap"]);

    let setup = Setup::new(None, [refused_token(), token(None), Reply::data(json!({}))]);
    setup.store("old", "us_refresh");
    setup.client().workspaces().wait().unwrap();
    assert_eq!(setup.headers("x-dc-region")[1], "us");
}

#[test]
fn a_refused_token_is_replaced_once() {
    let setup = Setup::new(Some(4000), [refused_token(), Reply::stream(start() + &done(""))]);
    let client = setup.client();
    setup.store("from-file", "refresh-2");
    client.conversation_streamed("a", "q", None, None, |_, _| {}).wait().unwrap();
    assert_eq!(setup.headers("authorization"), ["Bearer old", "Bearer from-file"]);

    let setup = Setup::new(Some(4000), [refused_token(), token(None), refused_token()]);
    assert_eq!(setup.client().workspaces().wait().unwrap_err().code(), 401004);
    assert_eq!(setup.headers("authorization"), ["Bearer old", "", "Bearer new"]);

    let setup = Setup::new(Some(4000), [refused_token(), Reply::json(400, json!({"error": "invalid_grant"}))]);
    let error = setup.client().workspaces().wait().unwrap_err();
    assert!(error.kind() == ErrorKind::SignIn && error.code() == 401004 && error.message().contains("invalid_grant"));
}

#[test]
fn a_refresh_that_another_program_beat_takes_its_token() {
    let gate = Arc::default();
    let setup = Setup::new(Some(-1), [oauth_error("invalid_grant").behind(&gate), Reply::data(json!({}))]);
    let call = setup.builder().build(|_| panic!("the browser was opened"));
    setup.mock.wait_for(1);
    setup.store("theirs", "refresh-2");
    gate.set(()).unwrap();
    AgentContext::new(&Config::from_oauth(call.wait().unwrap())).unwrap().workspaces().wait().unwrap();
    assert_eq!(setup.headers("authorization"), ["", "Bearer theirs"]);
}

#[test]
fn a_slow_refresh_holds_up_no_call_whose_token_is_good() {
    let gate = Arc::default();
    let setup = Setup::new(Some(200), [token(None).behind(&gate), Reply::data(json!({}))]);
    let oauth =
        setup.builder().set_timeouts(PATIENCE, PATIENCE * 10).build(|_| {}).wait_timeout(PATIENCE).unwrap().cloned();
    let client = AgentContext::new(&Config::from_oauth(&oauth.unwrap())).unwrap();
    setup.mock.wait_for(1);
    let calls = [(); 4].map(|()| client.workspaces());
    assert!(calls.iter().all(|call| call.wait_timeout(PATIENCE).unwrap().is_ok()));
    gate.set(()).unwrap();
    wait_until(|| setup.stored()["access_token"] == "new");
    client.workspaces().wait().unwrap();
    assert_eq!(
        setup.headers("authorization"),
        ["", "Bearer old", "Bearer old", "Bearer old", "Bearer old", "Bearer new"]
    );
}

#[test]
fn a_refresh_that_ends_after_a_sign_out_brings_no_file_back() {
    for in_this_client in [true, false] {
        let gate = Arc::default();
        let setup = Setup::new(Some(200), [token(Some("refresh-new")).behind(&gate), Reply::new(200, "", "")]);
        let oauth = setup.without_browser().unwrap();
        setup.mock.wait_for(1);
        if in_this_client { oauth.sign_out() } else { setup.builder().sign_out() }.wait().unwrap();
        gate.set(()).unwrap();
        setup.mock.wait_for(5);
        let revoked: Vec<_> = setup.mock.requests()[1..].iter().map(|request| request.body.clone()).collect();
        assert_eq!(
            revoked,
            ["refresh-old", "old", "refresh-new", "new"].map(|token| format!("token={token}&client_id=app"))
        );
        assert!(!setup.has_file() && setup.headers("x-dc-region") == ["ap"; 5]);
    }
}

#[test]
fn a_refresh_that_ends_after_a_new_sign_in_leaves_its_file_alone() {
    let gate = Arc::default();
    let setup = Setup::new(Some(-1), [token(Some("refresh-new")).behind(&gate)]);
    let call = setup.builder().build(|_| panic!("the browser was opened"));
    setup.mock.wait_for(1);
    setup.store("next-user", "refresh-2");
    gate.set(()).unwrap();
    call.wait().unwrap();
    assert_eq!(setup.stored()["access_token"], "next-user");
}

#[test]
fn a_sign_out_that_cannot_revoke_says_so_and_still_forgets() {
    let setup = Setup::new(Some(4000), [Reply::json(400, json!({"error": "unknown refresh-old"}))]);
    let oauth = setup.without_browser().unwrap();
    let error = oauth.sign_out().wait().unwrap_err();
    assert!(error.message().contains("not revoked") && !error.message().contains("refresh-old") && !setup.has_file());
    let client = AgentContext::new(&Config::from_oauth(&oauth)).unwrap();
    assert_eq!(client.workspaces().wait().unwrap_err().kind(), ErrorKind::SignIn);
}

fn device_code() -> Reply {
    Reply::json(200, json!({"device_code": "device-1", "user_code": "AB", "verification_uri": "page", "interval": 0}))
}

fn oauth_error(error: &str) -> Reply {
    Reply::json(400, json!({"error": error}))
}

#[test]
fn the_device_flow_asks_each_region_until_one_has_the_token() {
    let unknown = || oauth_error("invalid_grant");
    let setup =
        Setup::new(None, [device_code(), unknown(), oauth_error("authorization_pending"), unknown(), token(None)]);
    let show = |code: &DeviceCode| {
        assert_eq!((&*code.user_code, &*code.verification_uri, code.expires_in), ("AB", "page", 300))
    };
    setup.builder().build_with_device_code(show).wait().unwrap();
    assert_eq!(setup.headers("x-dc-region"), ["", "ap", "us", "ap", "us"]);
    let requests = setup.mock.requests();
    assert!(requests[3].arrived - requests[2].arrived >= Duration::from_secs(1));
    assert!(requests[4].body.contains("device_code=device-1") && setup.stored()["access_token"] == "new");
}

#[test]
fn the_device_flow_ends_on_a_refusal_and_slows_down_when_told() {
    for (error, kind, requests) in [
        ("access_denied", ErrorKind::SignIn, 2),
        ("expired_token", ErrorKind::SignIn, 3),
        ("slow_down", ErrorKind::Timeout, 3),
    ] {
        let setup = Setup::new(None, [device_code(), oauth_error(error)]);
        let call = setup.builder().set_timeouts(Duration::from_secs(4), PATIENCE).build_with_device_code(|_| {});
        assert_eq!((call.wait().unwrap_err().kind(), setup.mock.requests().len()), (kind, requests));
    }
}

#[test]
fn the_device_flow_waits_longer_after_an_outage() {
    for (outage, seconds) in [(Reply::nothing(), 2), (Reply::new(503, "retry-after: 3\r\n", ""), 3)] {
        let setup = Setup::new(None, [device_code(), outage, oauth_error("authorization_pending"), token(None)]);
        setup.builder().build_with_device_code(|_| {}).wait().unwrap();
        let requests = setup.mock.requests();
        assert!(requests[3].arrived - requests[2].arrived >= Duration::from_secs(seconds));
    }
}

#[test]
fn a_device_code_that_expired_in_either_region_says_so() {
    let setup = Setup::new(None, [device_code(), oauth_error("invalid_grant"), oauth_error("expired_token")]);
    assert!(setup.builder().build_with_device_code(|_| {}).wait().unwrap_err().message().contains("expired_token"));
}

#[test]
fn registers_a_client_for_the_builders_port() {
    let registered = json!({"client_id": "new-client", "registration_access_token": "hunter2"});
    let setup = Setup::new(None, [Reply::json(201, registered), oauth_error("invalid_client_metadata")]);
    let client = setup.builder().register("My \"app\"").wait().unwrap().clone();
    assert!(client.client_id == "new-client" && !format!("{client:?}").contains("hunter2"));
    let redirect = format!("http://localhost:{}/callback", setup.port);
    assert_eq!(setup.mock.requests()[0].json(), json!({"client_name": "My \"app\"", "redirect_uris": [redirect]}));
    assert!(setup.builder().register("").wait().unwrap_err().message().contains("invalid_client_metadata"));
}

#[test]
fn the_replay_server_signs_a_browser_in() {
    /// Gives where the page redirects to.
    fn visit(url: &str) -> Option<String> {
        let (host, path) = url.strip_prefix("http://")?.split_once('/')?;
        let mut connection = TcpStream::connect(host).unwrap();
        write!(connection, "GET /{path} HTTP/1.1\r\nhost: {host}\r\nconnection: close\r\n\r\n").unwrap();
        let page = std::io::read_to_string(connection).unwrap();
        page.lines().find_map(|line| line.strip_prefix("location: ")).map(String::from)
    }
    let server = ReplayServer::new(&[]);
    let setup = Setup::new(None, [Reply::nothing()]);
    let call = setup.builder().set_http_url(&server.url).build(|url| _ = visit(&visit(url).unwrap()));
    AgentContext::new(&Config::from_oauth(call.wait().unwrap())).unwrap().workspaces().wait().unwrap();
    assert_eq!(server.visits(), ["authorize", "token", "workspaces"]);
}

#[test]
fn a_user_who_revoked_the_app_can_sign_in_again() {
    let dead = Reply::json(400, json!({"error": "invalid_grant"}));
    let setup = Setup::new(Some(3600), [refused_token(), dead, token(Some("refresh-new"))]);
    let client = setup.client();
    for _ in 0..2 {
        assert_eq!(client.workspaces().wait().unwrap_err().kind(), ErrorKind::SignIn);
    }
    setup.with_browser("code=right").unwrap();
    assert_eq!(setup.mock.visits(), ["workspaces", "token", "token"]);
    assert_eq!(setup.stored()["refresh_token"], "refresh-new");
}

#[test]
fn an_outage_of_the_sign_in_server_costs_no_refresh_token() {
    let busy = Reply::json(400, json!({"error": "temporarily_unavailable"}));
    let setup = Setup::new(Some(3600), [refused_token(), busy]);
    assert!(setup.client().workspaces().wait().is_err());
    assert_eq!(setup.stored()["refresh_token"], "refresh-old");
}

/// Two sign-ins share nothing but the folder, as two processes do.
#[test]
fn sign_ins_that_share_a_folder_spend_a_refresh_token_once() {
    let gate = Arc::default();
    let spent = Reply::json(400, json!({"error": "invalid_grant"}));
    let setup = Setup::new(Some(-1), [token(Some("refresh-new")).behind(&gate), spent]);
    let sign_ins = [(); 2].map(|()| setup.builder().build(|_| panic!("the browser was opened")));
    setup.mock.wait_for(1);
    thread::sleep(Duration::from_millis(200));
    gate.set(()).unwrap();
    assert!(sign_ins.iter().all(|call| call.wait().is_ok()));
    assert_eq!(setup.mock.visits(), ["token"]);
}
