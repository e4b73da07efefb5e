//! The last pass: rewrites the functions that Prolog spends its time in, so that Cranelift compiles them well.
//!
//! It learns which those are by running `training.pl`. The counts only choose between forms that do the
//! same, so a program that differs from the training may be slower, and never wrong.

pub mod branches;
mod dispatch;
pub mod fills;
pub mod frame;
pub mod inline;
pub mod loops;
mod machine;
mod profile;
mod registers;
mod single_loop;
pub mod thread_labels;

use anyhow::{Result, ensure};

use self::frame::Frame;
use self::inline::inline_hot_calls;
use self::machine::Machine;
use self::profile::Trainer;
use self::thread_labels::thread_labels;
use crate::flow::Code;
use crate::sources::Files;

/// Names the rewrites to leave out, with commas between them, or says `all`.
pub const SWITCH_VARIABLE: &str = "HORNBOX_GUEST_WITHOUT";
const REWRITES: [&str; 6] = ["fills", "inlining", "loops", "branches", "links", "main_engine"];
/// A function in which the training ran fewer steps stays as it is.
const LEAST_WORK: f64 = 1000.0;

pub struct Switches(Vec<String>);

impl Switches {
    pub fn read(text: &str) -> Result<Self> {
        let names: Vec<String> = text.split_terminator(',').map(|name| name.trim().to_owned()).collect();
        let are_known = names.iter().all(|name| name == "all" || REWRITES.contains(&name.as_str()));
        ensure!(are_known, "{SWITCH_VARIABLE} takes `all`, or some of {}", REWRITES.join(", "));
        Ok(Self(names))
    }

    fn allow(&self, rewrite: &str) -> bool {
        !self.0.iter().any(|name| name == rewrite)
    }
}

pub fn speed_up(wasm: &[u8], files: &Files, switches: &Switches) -> Result<Vec<u8>> {
    if !switches.allow("all") {
        return Ok(wasm.to_vec());
    }
    let code = Code::read(wasm)?;
    let mut graphs = code.graphs.clone();
    let machine = Machine::prepare(&mut graphs)?;
    let trainee = profile::trainee(wasm, files)?;
    let trainer = Trainer::new(&trainee, &code)?;
    for graph in graphs.values_mut() {
        if switches.allow("fills") {
            fills::unroll_short_fills(graph);
        }
        graph.tidy();
        if switches.allow("branches") {
            branches::split_compound_tests(graph);
        }
    }

    trainer.measure(&mut graphs)?;
    graphs.retain(|_, graph| graph.work() >= LEAST_WORK);
    if switches.allow("inlining") {
        inline_hot_calls(&mut graphs, machine.stack_pointer);
    }
    let mut machine_frame = None;
    for (&index, graph) in &mut graphs {
        graph.tidy();
        let frame = Frame::merge(graph, machine.stack_pointer);
        thread_labels(graph, thread_labels::Loops::Kept);
        if index == machine.index {
            machine_frame = frame;
        }
    }

    if switches.allow("loops") {
        trainer.measure(&mut graphs)?;
        for (&index, graph) in &mut graphs {
            if index == machine.index { loops::unroll_busy_loops(graph) } else { loops::peel_short_loops(graph) }
        }
    }

    let mut profile = trainer.measure(&mut graphs)?;
    if !switches.allow("links") {
        profile.successors.clear();
    }
    machine.make_one_loop(&mut graphs, machine_frame, &profile.successors)?;
    for graph in graphs.values_mut() {
        if switches.allow("branches") {
            branches::compare_for_common_cases(graph);
            branches::straighten_common_paths(graph);
        }
        graph.tidy();
    }
    if switches.allow("main_engine") {
        machine.specialise(&mut graphs, code.next_index(), profile.engine);
    }
    code.write(&graphs)
}
