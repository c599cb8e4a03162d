//! Which tools a request lets the model call.

use std::collections::{BTreeMap, HashSet};

use super::History;
use super::options::ToolChoice;
use crate::event::ToolCallPayload;
use crate::field::{Json, Text};
use crate::json::write::ObjectWriter;

#[derive(Default)]
pub(crate) struct Offered {
    /// The tools that the history defines, with their schemas.
    schemas: BTreeMap<Text, Json>,
    /// Those that are defined in a format's own JSON.
    native_names: HashSet<Text>,
    has_native_tools: bool,
    /// A provider's tool makes calls under names that its definition does not have.
    takes_any_name: bool,
}

impl Offered {
    /// `settings_json` has the members that win over the history's own.
    pub fn by(history: &History, settings_json: &str) -> Self {
        let (conversation, mut offered) = (&history.conversation, Self::default());
        if conversation.options.tool_choice == ToolChoice::None {
            return offered;
        }
        let allowed = conversation.tools.all().iter().filter(|tool| conversation.options.allows(&tool.name));
        offered.schemas = allowed.map(|tool| (tool.name.clone(), tool.schema.clone())).collect();
        let settings = ObjectWriter::parse(settings_json).unwrap_or_default();
        let in_settings = [settings.object_at("toolConfig").unwrap_or_default(), settings];
        let in_settings = in_settings.iter().flat_map(|holder| holder.objects_at("tools")).flatten();
        let of_providers = conversation.provider_tools.iter().map(|tool| ObjectWriter::copy_of(&tool.json, &[]));
        in_settings.chain(of_providers).for_each(|definition| offered.add_native(&definition));
        offered
    }

    fn add_native(&mut self, definition: &ObjectWriter) {
        let kind = definition.text_at("type");
        self.has_native_tools = true;
        self.takes_any_name |= kind.starts_with("computer_use")
            || kind.starts_with("tool_search")
            || ["computerUse", "computer_use"].iter().any(|key| definition.has(key));
        let holders = ["function", "custom", "toolSpec"].into_iter().filter_map(|key| definition.object_at(key));
        let lists = ["tools", "functionDeclarations", "function_declarations"].map(|key| definition.objects_at(key));
        for named in holders.chain(lists.into_iter().flatten().flatten()).chain([definition.clone()]) {
            self.native_names.insert(named.text_at("name").as_ref().into());
        }
    }

    pub fn has(&self, offer: &ToolCallPayload) -> bool {
        let name = &offer.call.name;
        let is_named_by_type = name.ends_with("_call") || !offer.toolset.is_empty();
        self.schemas.contains_key(name)
            || self.native_names.contains(name)
            || self.takes_any_name
            || (self.has_native_tools && is_named_by_type)
    }

    /// `None` for a tool that has none, or that only a format's own JSON defines.
    pub fn schema_of(&self, offer: &ToolCallPayload) -> Option<&Json> {
        self.schemas.get(&offer.call.name).filter(|schema| !schema.is_empty() && offer.toolset.is_empty())
    }

    pub fn names(&self) -> Vec<&str> {
        let mut names: Vec<_> = self.schemas.keys().chain(&self.native_names).map(Text::as_str).collect();
        names.retain(|name| !name.is_empty());
        names.sort_unstable();
        names
    }
}
