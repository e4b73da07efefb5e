//! One test binary, since each one links Wasmtime. Nearly every test drives the real `hornbox`.

mod support;

mod answers;
mod apps;
mod cache;
mod clients;
mod command_line;
mod cursors;
mod decide;
mod differential;
mod durability;
mod errors;
mod explain;
mod formats;
mod gate;
mod goal_forms;
mod guards;
mod guest_build;
mod hints;
mod history;
mod http;
mod layers;
mod limits;
mod memories;
mod model;
mod plans;
mod plunit;
mod policies;
mod protocol;
mod remembering;
mod rewrites;
mod schema;
mod setup;
#[path = "sources/mod.rs"]
mod source_files;
mod speed_ups;
mod systems;
mod tables;
mod teams;
mod toolsets;
mod values;
mod walls;

// The build script's modules, which name each other from the crate's root.
#[path = "../guest/flow/mod.rs"]
mod flow;
#[path = "../guest/glue.rs"]
mod glue;
#[path = "../guest/passes/mod.rs"]
mod passes;
#[path = "../guest/pipeline.rs"]
mod pipeline;
#[path = "../guest/sources.rs"]
mod sources;
#[path = "../guest/speed/mod.rs"]
mod speed;
#[path = "../guest/upstream.rs"]
mod upstream;
#[path = "../guest/zones.rs"]
mod zones;
