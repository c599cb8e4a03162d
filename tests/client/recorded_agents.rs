//! What real agents said to this host: codex-acp 0.16.0, Gemini CLI 0.72.0 and OpenCode 1.19.5. Each recording is cut
//! down to the handshake, the session, and a prompt whose key was refused. It has no descriptions, and new ids.

use lbstream::client::{AcpAgent, Program};
use lbstream::{AgentEvent, ErrorCause};

const REPLAY: &str = r#"read -r _; sed -n 1p "$0"; read -r _; sed -n 2p "$0"; read -r _; sed 1,2d "$0"; read -r _"#;

#[test]
fn each_agents_state_and_refused_key_are_typed() {
    // Its modes, models and commands, and the tokens in its context.
    let agents = [
        ("codex-acp", "m", (0, 6, 6, 909)),
        ("gemini", "gemini-2.5-flash", (4, 6, 20, 909)),
        ("opencode", "gateway/m", (2, 10, 3, 0)),
    ];
    for (name, model, counts) in agents {
        let recording = format!("tests/data/acp/{name}.jsonl");
        let agent = AcpAgent::start(&Program::new(["sh", "-c", REPLAY, &recording])).unwrap();
        let last = agent.prompt("Go.").flatten().last().unwrap().event;
        assert!(matches!(&last, AgentEvent::Error(error) if error.cause == ErrorCause::Auth), "{name}: {last:?}");

        let state = agent.state();
        assert_eq!((state.modes.len(), state.models.len(), state.commands.len(), state.context.used_tokens), counts);
        assert!(state.model == model && !state.sign_ins.is_empty() && state.can_load_session, "{state:?}");
    }
}
