//! JSON that only one dialect understands.

use serde::{Deserialize, Serialize};

use crate::dialect::Dialect;
use crate::field::Json;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Native {
    #[serde(with = "dialect_by_name")]
    pub dialect: Dialect,
    pub json: Json,
}

pub(super) mod dialect_by_name {
    use serde::{Deserialize, Deserializer, Serializer, de};

    use crate::dialect::Dialect;
    use crate::field::Text;

    pub fn serialize<S: Serializer>(dialect: &Dialect, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(dialect.name())
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Dialect, D::Error> {
        Dialect::from_name(&Text::deserialize(deserializer)?)
            .ok_or_else(|| de::Error::custom("it is no dialect's name"))
    }
}
