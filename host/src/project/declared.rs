//! A `[[tool]]` of `hornbox.toml`, as it is written there.

use std::collections::BTreeMap;
use std::fmt;

use serde::Deserialize;
use serde::de::{Deserializer, MapAccess, Visitor, value::MapAccessDeserializer};
use serde_json::Value;

#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct DeclaredTool {
    pub name: String,
    pub description: String,
    pub predicate: Option<String>,
    pub args: Option<Vec<ArgumentForm>>,
    pub rules_file: Option<String>,
    pub memory: Option<String>,
    #[serde(default)]
    pub flags: BTreeMap<String, Value>,
}

#[derive(Clone, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct DeclaredArgument {
    pub name: String,
    pub r#type: Option<ArgumentType>,
    #[serde(default)]
    pub description: String,
    /// The allowed values.
    #[serde(default, alias = "enum", alias = "allowed")]
    pub values: Vec<Value>,
    #[serde(default)]
    pub required: bool,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ArgumentType {
    #[serde(alias = "atom")]
    String,
    Integer,
    Number,
    Boolean,
    #[serde(alias = "list")]
    Array,
}

/// A name, or a table. Not `untagged`, which would hide what is wrong in a table.
#[derive(Clone)]
pub struct ArgumentForm(pub DeclaredArgument);

impl<'de> Deserialize<'de> for ArgumentForm {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Either;
        impl<'de> Visitor<'de> for Either {
            type Value = DeclaredArgument;

            fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
                formatter.write_str("an argument's name, or a table with its name and type")
            }

            fn visit_str<E>(self, name: &str) -> Result<Self::Value, E> {
                Ok(DeclaredArgument { name: name.to_owned(), ..DeclaredArgument::default() })
            }

            fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<Self::Value, A::Error> {
                DeclaredArgument::deserialize(MapAccessDeserializer::new(map))
            }
        }
        deserializer.deserialize_any(Either).map(Self)
    }
}
