//! Bearer tokens, and the `.env` file.

use std::process::Command;
use std::sync::Arc;
use std::{env, fs};

use lbstream::client::*;
use serde_json::json;

use crate::support::*;

fn authorizations(mock: &Mock) -> Vec<String> {
    mock.requests().iter().map(|request| request.headers["authorization"].clone()).collect()
}

#[test]
fn a_bearer_token_in_place_of_an_api_keys_is_sent_unsigned() {
    let mock = Mock::new([Reply::data(json!({}))]);
    let client = AgentContext::new(Config::from_apikey("key", "secret", "Bearer abc").set_http_url(&mock.url)).unwrap();
    client.workspaces().wait().unwrap();
    assert_eq!(authorizations(&mock), ["Bearer abc"]);
    assert!(!mock.requests()[0].headers.contains_key("x-api-signature"));
}

#[test]
fn a_bearer_token_is_replaced_on_a_live_client() {
    let gate = Arc::default();
    let mock = Mock::new([refused_token().behind(&gate), Reply::data(json!({})), refused_token()]);
    let client = AgentContext::new(Config::from_bearer_token("client", "old").set_http_url(&mock.url)).unwrap();
    let under_way = client.workspaces();
    mock.wait_for(1);
    client.clone().set_bearer_token("Bearer new").unwrap();
    gate.set(()).unwrap();
    under_way.wait().unwrap();
    assert_eq!(client.workspaces().wait().unwrap_err().code(), 401004);
    assert_eq!(authorizations(&mock), ["Bearer old", "Bearer new", "Bearer new"]);
    assert!(mock.client().set_bearer_token("for a client that signs").is_err());
}

/// The working folder and the environment are the process's, so this runs in one of its own.
#[test]
#[ignore = "started by the test below"]
fn calls_with_the_settings_of_its_folder() {
    // Were the file's URL missed, this proxy would still keep the request on loopback.
    let proxy = env::var("MOCK_PROXY").unwrap();
    let client = Config::from_apikey_env().and_then(|mut config| AgentContext::new(config.set_proxy(&proxy)));
    if let Err(error) = client.and_then(|client| client.workspaces().wait().map(drop)) {
        println!("failed: {error}");
    }
    assert!(env::var_os("LONGBRIDGE_ACCESS_TOKEN").is_none());
}

#[test]
fn settings_come_from_a_dot_env_file_however_it_was_saved() {
    let mock = Mock::new([Reply::data(json!({}))]);
    let folder = tempfile::tempdir().unwrap();
    fs::create_dir(folder.path().join("below")).unwrap();
    let run = |file: &[u8]| {
        fs::write(folder.path().join(".env"), file).unwrap();
        let mut command = Command::new(env::current_exe().unwrap());
        command.args(["--ignored", "--nocapture", "calls_with_the_settings"]).current_dir(folder.path().join("below"));
        command.env_clear().env("LONGBRIDGE_APP_KEY", "from-environment").env("MOCK_PROXY", &mock.url);
        let output = command.output().unwrap();
        assert!(output.status.success());
        String::from_utf8(output.stdout).unwrap()
    };
    let text = format!(
        "LONGBRIDGE_HTTP_URL={}\n# A note\nnot a setting\nLONGBRIDGE_APP_KEY=from-file\nexport LONGPORT_ACCESS_TOKEN=\"Bearer abc\"\n",
        mock.url
    );
    let from_windows = format!("\u{FEFF}{}", text.replace('\n', "\r\n"));
    let utf16: Vec<u8> = from_windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for file in [text.as_bytes(), from_windows.as_bytes(), &utf16] {
        let output = run(file);
        assert!(!output.contains("failed:"), "{output}");
    }
    assert_eq!(authorizations(&mock), ["Bearer abc"; 3]);
    assert!(mock.requests().iter().all(|request| request.headers["x-api-key"] == "from-environment"));

    let output = run(text.replace('"', "").as_bytes());
    assert!(output.contains("cannot read LONGPORT_ACCESS_TOKEN in line 5") && !output.contains("abc"), "{output}");
    assert!(run(text.replace("http://", "a b").as_bytes()).contains("cannot read LONGBRIDGE_HTTP_URL in line 1"));
    assert_eq!(mock.requests().len(), 3);
}
