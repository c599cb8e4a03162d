//! Where requests go, and what they carry. None is sent.

use std::time::{Duration, UNIX_EPOCH};

use super::Provider;
use super::sigv4::AwsCredentials;
use crate::dialect::Dialect;
use crate::error::Error;
use crate::history::History;

fn provider(name: &str, variables: &[(&str, &str)]) -> Provider {
    let find = |wanted: &str| variables.iter().find(|(name, _)| *name == wanted).map(|(_, value)| value.to_string());
    Provider::with_environment(name, &find).unwrap()
}

/// The URL, each header, and the body, on lines of their own.
fn request(provider: &Provider, model: &str) -> Result<String, Error> {
    let mut history = History::new();
    history.set_model(model);
    history.add_user_text("Hi")?;
    let request = provider.request(&mut history, "")?;
    let headers: String = request.headers.iter().map(|it| format!("{}: {}\n", it.name, it.value)).collect();
    Ok(format!("{}\n{headers}{}", request.url, request.body))
}

#[test]
fn each_provider_has_its_url_and_its_key_in_a_header() {
    let others =
        [("AZURE_OPENAI_ENDPOINT", "https://r.example/"), ("GOOGLE_CLOUD_PROJECT", "p"), ("AWS_REGION", "eu-west-1")];
    let bearer = "authorization: Bearer the-key";
    let rows = [
        ("anthropic", "https://api.anthropic.com/v1/messages", "x-api-key: the-key"),
        ("openai", "https://api.openai.com/v1/responses", bearer),
        ("openai-chat", "https://api.openai.com/v1/chat/completions", bearer),
        ("azure", "https://r.example/openai/v1/chat/completions", "api-key: the-key"),
        (
            "gemini",
            "https://generativelanguage.googleapis.com/v1beta/models/m:streamGenerateContent?alt=sse",
            "x-goog-api-key: the-key",
        ),
        (
            "vertex",
            "https://aiplatform.googleapis.com/v1beta1/projects/p/locations/global/publishers/google/models/m:streamGenerateContent?alt=sse",
            bearer,
        ),
        ("ollama", "http://127.0.0.1:11434/api/chat", bearer),
        ("bedrock", "https://bedrock-runtime.eu-west-1.amazonaws.com/model/m/converse-stream", bearer),
        ("openrouter", "https://openrouter.ai/api/v1/chat/completions", bearer),
        ("groq", "https://api.groq.com/openai/v1/chat/completions", bearer),
        ("deepseek", "https://api.deepseek.com/chat/completions", bearer),
        ("mistral", "https://api.mistral.ai/v1/chat/completions", bearer),
        ("xai", "https://api.x.ai/v1/chat/completions", bearer),
        ("together", "https://api.together.ai/v1/chat/completions", bearer),
        ("llama.cpp", "http://127.0.0.1:8080/v1/chat/completions", bearer),
        ("lm-studio", "http://127.0.0.1:1234/v1/chat/completions", bearer),
        ("vllm", "http://127.0.0.1:8000/v1/chat/completions", bearer),
    ];
    assert!(Provider::names().eq(rows.map(|row| row.0)));
    for (name, url, header) in rows {
        let mut provider = provider(name, &others);
        let sent = request(provider.set_key("the-key"), "m").unwrap();
        assert_eq!(sent.lines().next(), Some(url));
        assert!(sent.lines().any(|line| line == header) && sent.matches("the-key").count() == 1, "{sent}");
        assert!(!format!("{provider:?}").contains("the-key"));
    }
}

#[test]
fn the_environment_gives_urls_and_keys_unless_a_test_server_stands_in() {
    let has = |name, variables: &[(&str, &str)], words: &str| {
        request(&provider(name, variables), "m").unwrap().contains(words)
    };
    assert!(has("anthropic", &[("ANTHROPIC_API_KEY", " k1\n")], "x-api-key: k1\n"));
    assert!(has("anthropic", &[("ANTHROPIC_AUTH_TOKEN", "t1")], "authorization: Bearer t1\n"));
    assert!(has("ollama", &[("OLLAMA_HOST", "box")], "http://box:11434/api/chat"));
    assert!(has("ollama", &[], r#""truncate":false"#));
    assert!(has("groq", &[("GROQ_BASE_URL", "http://box")], "http://box/openai/v1/chat"));
    let stand_in = [("LBSTREAM_PROVIDER_URL", "http://127.0.0.1:9"), ("OPENAI_API_KEY", "real")];
    assert!(has("openai", &stand_in, "http://127.0.0.1:9/responses") && !has("openai", &stand_in, "real"));
}

#[test]
fn a_users_text_stays_text_in_a_url() {
    let mut azure = provider("azure", &[("AZURE_OPENAI_ENDPOINT", "https://r.example")]);
    let sent = request(azure.set_api_version("1&x").set_deployment("a/b?"), "m").unwrap();
    assert!(
        sent.starts_with("https://r.example/openai/deployments/a%2Fb%3F/chat/completions?api-version=1%26x\n"),
        "{sent}"
    );
    let gemini = Provider::custom("mine", Dialect::Gemini, "http://box").unwrap();
    assert!(request(&gemini, "a#b").unwrap().contains("/models/a%23b:"));
    assert!(request(&gemini, "../x").is_err());
}

#[test]
fn what_cannot_be_used_is_refused_by_name_and_never_quoted() {
    let refusal = |name, change: fn(&mut Provider) -> &mut Provider| {
        request(change(&mut provider(name, &[])), "m").unwrap_err().to_string()
    };
    for (message, words) in [
        (refusal("openai", |it| it), "OPENAI_API_KEY"),
        (refusal("azure", |it| it), "AZURE_OPENAI_ENDPOINT"),
        (refusal("openai", |it| it.set_key("hidden\r\nx: 1")), "authorization"),
        (refusal("ollama", |it| it.set_url("http://me:hidden@box")), "no user"),
        (refusal("bedrock", |it| it.set_key("hidden").set_region("evil.example/")), "no region"),
    ] {
        assert!(message.contains(words) && !message.contains("hidden"), "{message}");
    }
    assert!(Provider::new("antropic").unwrap_err().message().contains("anthropic"));
}

/// The signatures are those that botocore 1.45.9 gives for the same requests.
#[test]
fn requests_are_signed_as_botocore_signs_them() {
    let leap_day = UNIX_EPOCH + Duration::from_secs(1_709_251_198);
    for (url, body, token, signature) in [
        (
            "https://bedrock-runtime.eu-west-1.amazonaws.com/model/arn%3Aaws%3Abedrock%3Ax%2Fy-v1%3A0/converse-stream",
            Some(r#"{"a":"é"}"#),
            "",
            "d5c9c84ffbb06a9add84f974f5d2d5e01ac1e9e4cb30816eb3c54d4ccc1fcf9f",
        ),
        (
            "http://127.0.0.1:8123/model/m/converse-stream",
            Some(r#"{}"#),
            "session/token+=",
            "e5292813c2c5f0bd81b365bb9dd463a260409a2d750b21a08eedc0b3931518aa",
        ),
        (
            "https://bedrock.eu-west-1.amazonaws.com:443/inference-profiles?maxResults=1000&nextToken=a%2Bb",
            None,
            "",
            "a5005498144490976ad5df895ae237dde5951afaec3d5a7d10ac756b365c23cc",
        ),
    ] {
        let credentials = AwsCredentials {
            key_id: "AKIDEXAMPLE".into(),
            secret: "example/secret+key".into(),
            session_token: token.into(),
        };
        let headers = credentials.sign(url, body, "eu-west-1", leap_day);
        assert_eq!(headers[0], ("x-amz-date", "20240229T235958Z".into()));
        assert!(headers.last().unwrap().1.ends_with(&format!("Signature={signature}")), "{url}");
    }
}
