//! What the guest says of a tool call, and of the policy that judges it.

use serde::{Deserialize, Serialize};
use serde_json::Value;

/// A step of `Request::Gate`. prolog/gate/calls.pl says how it takes a call.
#[derive(Clone, Copy, Serialize)]
#[serde(tag = "step", rename_all = "snake_case")]
pub enum GateStep<'a> {
    /// With no `earlier`, the reply may be that it `wants` them, and the same view is then asked again.
    Judge {
        call: &'a Value,
        earlier: Option<&'a [Value]>,
    },
    /// The paths of results that the rules use.
    Paths,
    Examples,
    /// The rules that object, each with a call that it objects to.
    Outline,
    /// Whether these rules let a call through that those of an `Outline` did not.
    Weaken {
        carried: &'a str,
    },
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct GateReply {
    /// The memories that the policy trusts.
    pub trusts: Vec<String>,
    pub judgement: Option<Judgement>,
    /// The earlier calls that have one of these marks: a kind, and a text or null for any.
    pub wants: Option<Vec<(String, Option<String>)>>,
    pub paths: Value,
    pub examples: Vec<GateExample>,
    pub carried: String,
    pub weakening: Option<Weakening>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Ruling {
    #[default]
    Pass,
    Ask,
    Deny,
}

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Judgement {
    #[serde(rename = "verdict")]
    pub ruling: Ruling,
    pub reason: String,
    /// The rule's place.
    pub source: String,
    /// What would make the call pass.
    pub remedy: String,
    pub proof: String,
}

#[derive(Deserialize)]
pub struct GateExample {
    pub place: String,
    pub text: String,
    pub verdict: Ruling,
    /// Each is a tool's name or `[server, name]`, its input, and its result or null.
    pub calls: Vec<(Value, Value, Option<String>)>,
}

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Weakening {
    /// Calls, in words, that the earlier rules objected to more strongly.
    pub lets_through: Vec<String>,
    /// Earlier rules that are gone or changed, and for which no such call was found.
    pub unsure: Vec<String>,
}

impl Ruling {
    pub fn word(self) -> &'static str {
        match self {
            Self::Pass => "pass",
            Self::Ask => "ask",
            Self::Deny => "deny",
        }
    }
}

impl Judgement {
    /// The reason, with its rule's place.
    pub fn cited(&self) -> String {
        if self.source.is_empty() { self.reason.clone() } else { format!("{} [{}]", self.reason, self.source) }
    }

    pub fn message(&self) -> String {
        format!("Hornbox gate: {} {}", self.cited(), self.remedy).trim_end().to_owned()
    }
}
