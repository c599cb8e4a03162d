//! Follows what the agent says of itself and of its session.

use super::state::{AcpChoice, AcpOption, AcpSession, AcpState};
use crate::dialect::{acp_commands, acp_context};
use crate::field::{Json, List, Text};
use crate::json::value::{Object, Value};

#[derive(Default)]
pub(super) struct Known {
    pub state: AcpState,
    /// Set once the handshake is done.
    pub capabilities: Option<Json>,
    pub can_resume: bool,
}

impl Known {
    /// `params` are those of the request that the `result` answers.
    pub fn take_result(&mut self, method: &str, params: &Object, result: &Object) {
        match method {
            "initialize" if result.get("protocolVersion").raw() == "1" => self.take_handshake(result),
            "session/new" | "session/load" | "session/resume" => {
                let state = &mut self.state;
                state.session_id = params.get("sessionId").or(result.get("sessionId")).text();
                let (modes, models) = (result.get("modes").object_or_empty(), result.get("models").object_or_empty());
                (state.modes, state.mode) = (choices(modes.get("availableModes"), "id"), modes.text("currentModeId"));
                (state.models, state.model) =
                    (choices(models.get("availableModels"), "modelId"), models.text("currentModelId"));
                self.take_options(result);
            }
            "session/set_mode" => self.take_mode(params.text("modeId")),
            "session/set_model" => self.state.model = params.text("modelId"),
            "session/set_config_option" => self.take_options(result),
            _ => {}
        }
    }

    fn take_handshake(&mut self, result: &Object) {
        let (about, can) =
            (result.get("agentInfo").object_or_empty(), result.get("agentCapabilities").object_or_empty());
        let of_sessions = can.get("sessionCapabilities").object_or_empty();
        self.capabilities = Some(can.value().json());
        self.can_resume = of_sessions.has("resume");

        // The other kind is a command for a terminal, which this host has not offered.
        let ways = objects(result.get("authMethods")).filter(|way| way.str("type") != "terminal");
        let state = &mut self.state;
        (state.agent_name, state.agent_version) =
            (about.get("title").or(about.get("name")).text(), about.text("version"));
        state.sign_ins = ways.map(|way| choice(&way, "id")).collect();
        state.can_load_session = self.can_resume || can.get("loadSession").is_true();
        state.can_list_sessions = of_sessions.has("list");
        state.takes_mcp_urls = can.get("mcpCapabilities").object_or_empty().get("http").is_true();
    }

    pub fn take_update(&mut self, params: &Object) {
        let (update, state) = (params.get("update").object_or_empty(), &mut self.state);
        // An update may come ahead of the response that names the session.
        if !state.session_id.is_empty() && state.session_id != params.text("sessionId") {
            return;
        }
        match &*update.str("sessionUpdate") {
            "available_commands_update" => state.commands = acp_commands(&update).commands,
            "usage_update" => {
                let mut context = acp_context(&update);
                if !update.has("cost") {
                    (context.cost, context.currency) = (state.context.cost, state.context.currency.clone());
                }
                *state.context = context;
            }
            "session_info_update" if update.members().any(|(key, _)| key == "title") => {
                state.title = update.text("title")
            }
            "current_mode_update" => self.take_mode(update.get("currentModeId").or(update.get("modeId")).text()),
            "config_option_update" => self.take_options(&update),
            _ => {}
        }
    }

    fn take_mode(&mut self, id: Text) {
        let with_mode = |it: &AcpOption| AcpOption {
            value: if it.category == "mode" { id.clone() } else { it.value.clone() },
            ..it.clone()
        };
        self.state.options = self.state.options.iter().map(|option| Box::new(with_mode(option))).collect();
        self.state.mode = id;
    }

    /// An agent that has a mode or a model among its options may tell of it in no other way.
    fn take_options(&mut self, holder: &Object) {
        if !holder.has("configOptions") {
            return;
        }
        self.state.options = objects(holder.get("configOptions")).filter_map(|it| option(&it)).collect();
        if let Some(option) = self.option_for("mode").cloned() {
            (self.state.modes, self.state.mode) = (option.choices, option.value);
        }
        if let Some(option) = self.option_for("model").cloned() {
            (self.state.models, self.state.model) = (option.choices, option.value);
        }
    }

    pub fn option_for(&self, category: &str) -> Option<&AcpOption> {
        self.state.options.iter().find(|option| option.category == category).map(|option| &**option)
    }
}

fn objects(list: Value<'_>) -> impl Iterator<Item = Object<'_>> {
    list.list_or_empty().unwrap_or_default().into_iter().map(Value::object_or_empty)
}

fn choice(sent: &Object, id_key: &'static str) -> Box<AcpChoice> {
    Box::new(AcpChoice {
        id: sent.text(id_key),
        name: sent.get("name").or(sent.get(id_key)).text(),
        description: sent.text("description"),
    })
}

fn choices(list: Value, id_key: &'static str) -> List<Box<AcpChoice>> {
    objects(list).map(|it| choice(&it, id_key)).collect()
}

/// `None` for a kind of option that a later protocol has.
fn option(sent: &Object) -> Option<Box<AcpOption>> {
    let is_switch = sent.str("type") == "boolean";
    let choices = if is_switch {
        let side =
            |(id, name): (&str, &str)| Box::new(AcpChoice { id: id.into(), name: name.into(), ..Default::default() });
        [("true", "On"), ("false", "Off")].into_iter().map(side).collect()
    } else if sent.str("type") == "select" {
        let ungrouped = objects(sent.get("options"))
            .flat_map(|it| if it.has("group") { objects(it.get("options")).collect() } else { vec![it] });
        ungrouped.map(|it| choice(&it, "value")).collect()
    } else {
        return None;
    };
    let AcpChoice { id, name, description } = *choice(sent, "id");
    Some(Box::new(AcpOption {
        id,
        name,
        description,
        category: sent.text("category"),
        is_switch,
        value: sent.text("currentValue"),
        choices,
    }))
}

pub(super) fn sessions_in<'a>(page: &Object<'a>) -> impl Iterator<Item = Box<AcpSession>> + use<'a> {
    objects(page.get("sessions")).map(|it| {
        Box::new(AcpSession {
            id: it.text("sessionId"),
            folder: it.text("cwd"),
            title: it.text("title"),
            updated_at: it.text("updatedAt"),
        })
    })
}
