//! What a server records of its calls: metrics, and the audit log.

use std::fs::File;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::{Instant, SystemTime};

use axum::http::StatusCode;
use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::Gauge;
use prometheus_client::metrics::histogram::{Histogram, exponential_buckets};
use prometheus_client::registry::Registry;
use serde_json::{Map, Value, json};

use crate::model::text::shortened;
use crate::model::{ErrorKind, Result};
use crate::project::DEFAULT_MEMORY;
use crate::sandbox::memory_in_use;
use crate::workspace::Workspace;

const LONGEST_ARGUMENT: usize = 1000;
const MOST_ARGUMENTS: usize = 32;

type Labels<const N: usize> = [(&'static str, String); N];

/// No metric names a caller or a memory, since any caller can read them.
pub struct Records {
    registry: Registry,
    calls: Family<Labels<2>, Counter>,
    seconds: Family<Labels<1>, Histogram>,
    refusals: Family<Labels<1>, Counter>,
    gauges: [Gauge; 3],
    audit: Option<PathBuf>,
}

/// A call that has begun.
pub struct Entry {
    /// A tool's name, or an MCP method.
    what: String,
    arguments: Map<String, Value>,
    began: Instant,
}

impl Entry {
    pub fn of(what: &str, arguments: &Map<String, Value>) -> Self {
        let short = |value: &Value| match value {
            Value::String(text) => shortened(text, LONGEST_ARGUMENT).into(),
            Value::Array(_) | Value::Object(_) => shortened(&value.to_string(), LONGEST_ARGUMENT).into(),
            plain => plain.clone(),
        };
        let arguments = arguments.iter().take(MOST_ARGUMENTS).map(|(name, value)| (shortened(name, 80), short(value)));
        Self { what: what.to_owned(), arguments: arguments.collect(), began: Instant::now() }
    }

    pub fn about(what: &str, argument: &str, value: &str) -> Self {
        Self::of(what, &Map::from_iter([(argument.to_owned(), value.into())]))
    }
}

/// Anew for each line, so that the file can be rotated by renaming it.
fn open(path: &Path) -> std::io::Result<File> {
    let mut options = File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options.create(true).append(true).open(path)
}

impl Records {
    pub fn new(audit: Option<PathBuf>) -> Result<Self> {
        if let Some(path) = &audit {
            open(path)
                .map_err(|error| ErrorKind::Storage.because(format!("Cannot write {}: {error}.", path.display())))?;
        }
        let (calls, refusals, gauges): (Family<_, _>, Family<_, _>, [Gauge; 3]) = Default::default();
        let histogram: fn() -> Histogram = || Histogram::new(exponential_buckets(0.001, 4.0, 9));
        let (seconds, mut registry) = (Family::new_with_constructor(histogram), Registry::with_prefix("hornbox"));
        registry.register("calls", "Calls that have ended", calls.clone());
        registry.register("call_seconds", "How long calls took", seconds.clone());
        registry.register("refusals", "Requests that were refused for their token", refusals.clone());
        registry.register("running_calls", "Calls that have a slot", gauges[0].clone());
        registry.register("running_goals", "Goals in the sandbox", gauges[1].clone());
        registry.register("goal_memory_bytes", "What they have of the memory budget", gauges[2].clone());
        Ok(Self { registry, calls, seconds, refusals, gauges, audit })
    }

    /// `workspace` is the call's own handle, and `None` when it is not known who called.
    pub fn note_call(&self, entry: Entry, workspace: Option<&Workspace>, outcome: &str) {
        let (tool, time) = (("tool", entry.what.clone()), entry.began.elapsed());
        self.calls.get_or_create(&[tool.clone(), ("outcome", outcome.to_owned())]).inc();
        self.seconds.get_or_create(&[tool]).observe(time.as_secs_f64());
        self.write_line(|| {
            json!({
                "who": workspace.map(|workspace| &workspace.identity().name),
                "what": entry.what,
                "memory": entry.arguments.get("memory").and_then(Value::as_str).unwrap_or(DEFAULT_MEMORY),
                "revision": workspace.and_then(Workspace::noted_revision),
                "outcome": outcome,
                "milliseconds": time.as_millis() as u64,
                "arguments": entry.arguments,
            })
        });
    }

    pub fn note_refusal(&self, status: StatusCode, who: Option<&String>) {
        self.refusals.get_or_create(&[("status", status.as_str().to_owned())]).inc();
        let outcome = if status == StatusCode::FORBIDDEN { "forbidden" } else { "unauthorized" };
        self.write_line(|| json!({"who": who, "what": "request", "revision": null, "outcome": outcome}));
    }

    fn write_line(&self, fields: impl FnOnce() -> Value) {
        let Some(path) = &self.audit else { return };
        let now = chrono::DateTime::<chrono::Utc>::from(SystemTime::now());
        let mut line = fields();
        let time = now.to_rfc3339_opts(chrono::SecondsFormat::Millis, true);
        line.as_object_mut().expect("a line is an object").shift_insert(0, "time".to_owned(), time.into());
        // One write, so that the lines of several threads and processes do not mix.
        if let Err(error) = open(path).and_then(|mut file| file.write_all(format!("{line}\n").as_bytes())) {
            tracing::error!("Cannot write {}: {error}. This line is lost: {line}", path.display());
        }
    }

    /// In the OpenMetrics text format.
    pub fn metrics(&self, running_calls: usize, running_goals: usize) -> String {
        for (gauge, value) in self.gauges.iter().zip([running_calls, running_goals, memory_in_use()]) {
            gauge.set(value as i64);
        }
        let mut text = String::new();
        prometheus_client::encoding::text::encode(&mut text, &self.registry).expect("a string takes any text");
        text
    }
}
