//! Random functions do the same before and after the rewrites for speed, whatever the counts say.

use fastrand::Rng;

use crate::flow::{Code, Graphs};
use crate::speed::frame::Frame;
use crate::speed::thread_labels::{Loops, thread_labels};
use crate::speed::{branches, fills, inline, loops};

const FUNCTIONS: usize = 4;
const STACK_POINTER: u32 = 0;
/// Locals below this are the generated code's own. Then come the frame's address, and the turns that are left.
const LOCALS: usize = 5;

struct Writer {
    random: Rng,
    /// Only these may be called, so nothing recurses.
    earlier_functions: usize,
    /// For each open label, whether a branch to it takes a value.
    labels: Vec<bool>,
}

impl Writer {
    fn local(&mut self) -> usize {
        self.random.usize(..LOCALS)
    }

    fn value(&mut self, depth: usize) -> String {
        let inner = depth.saturating_sub(1);
        match self.random.usize(..if depth == 0 { 3 } else { 10 }) {
            0 => format!("(i32.const {})", self.random.i32(0..4)),
            1 => format!("(local.get {})", self.local()),
            2 => format!("(i32.load offset={} (local.get $frame))", 4 * self.random.usize(..16)),
            3 => format!("(local.tee {} {})", self.local(), self.value(inner)),
            4 if self.earlier_functions > 0 => {
                format!(
                    "(call {} {} {})",
                    self.random.usize(..self.earlier_functions),
                    self.value(inner),
                    self.value(inner)
                )
            }
            5 => {
                self.labels.push(true);
                let (first, early, test) = (self.statements(inner), self.value(inner), self.value(inner));
                let block =
                    format!("(block (result i32) {first} (drop (br_if 0 {early} {test})) {})", self.value(inner));
                self.labels.pop();
                block
            }
            6 => {
                let [a, b, c] = [(); 3].map(|()| self.value(inner));
                format!("(i32.{} (i32.lt_u {a} {b}) (i32.eqz {c}))", self.random.choice(["and", "or"]).unwrap())
            }
            _ => {
                let operator = self.random.choice(["add", "sub", "xor", "eq", "ne", "and", "or"]).unwrap();
                format!("(i32.{operator} {} {})", self.value(inner), self.value(inner))
            }
        }
    }

    fn label(&mut self) -> usize {
        let plain: Vec<usize> = (0..self.labels.len()).filter(|up| !self.labels[self.labels.len() - 1 - up]).collect();
        self.random.choice(plain).unwrap()
    }

    fn nested(&mut self, depth: usize) -> String {
        self.labels.push(false);
        let statements = self.statements(depth);
        self.labels.pop();
        statements
    }

    fn statements(&mut self, depth: usize) -> String {
        (0..self.random.usize(1..4)).map(|_| self.statement(depth)).collect()
    }

    fn statement(&mut self, depth: usize) -> String {
        let inner = depth.saturating_sub(1);
        match self.random.usize(..if depth == 0 { 5 } else { 12 }) {
            0 => format!("(local.set {} (i32.const {}))", self.local(), self.random.i32(0..4)),
            1 => format!("(local.set {} {})", self.local(), self.value(inner)),
            2 => format!("(i32.store offset={} (local.get $frame) {})", 4 * self.random.usize(..16), self.value(inner)),
            3 => format!(
                "(global.set $trace (i32.add (i32.mul (global.get $trace) (i32.const 31)) {}))",
                self.value(inner)
            ),
            4 => format!("(br_if {} {})", self.label(), self.value(inner)),
            5 => format!("(br_table {} {})", [(); 6].map(|()| self.label().to_string()).join(" "), self.value(inner)),
            6 => {
                let length = format!("(i32.and (i32.const 63) (i32.mul (i32.const 11) {}))", self.value(inner));
                let length =
                    if self.random.bool() { length } else { format!("(i32.const {})", self.random.usize(..64)) };
                format!("(memory.fill (local.get $frame) (i32.const 0) {length})")
            }
            7 => format!("(block {})", self.nested(inner)),
            8 | 9 => format!("(if {} (then {}) (else {}))", self.value(inner), self.nested(inner), self.nested(inner)),
            _ => {
                let leave = format!(
                    "(br_if {} (i32.eqz (local.tee $turns (i32.shr_u (local.get $turns) (i32.const 1)))))",
                    self.labels.len()
                );
                format!("(loop {leave} {})", self.nested(inner))
            }
        }
    }

    /// With a frame and a guard, in the shape that the earlier passes leave.
    fn function(&mut self) -> String {
        let body = self.nested(4);
        format!(
            r#"(func (export "{}") (param i32 i32) (result i32) (local i32 i32 i32) (local $frame i32) (local $turns i32)
                 (global.set $stack (local.tee $frame (i32.sub (global.get $stack) (i32.const 64))))
                 (if (i32.lt_s (global.get $stack) (i32.const 16)) (then (unreachable)))
                 (memory.fill (local.get $frame) (i32.const 1) (i32.const 64))
                 (local.set $turns (i32.const 255))
                 (block {body})
                 (i32.add (local.get 2) (i32.load offset=8 (local.get $frame)))
                 (global.set $stack (i32.add (local.get $frame) (i32.const 64))))"#,
            self.earlier_functions,
        )
    }
}

fn random_module(seed: u64) -> Vec<u8> {
    let mut random = Rng::with_seed(seed);
    let functions: String = (0..FUNCTIONS)
        .map(|earlier_functions| Writer { random: random.fork(), earlier_functions, labels: Vec::new() }.function())
        .collect();
    let state = r#"(global $stack (export "stack") (mut i32) (i32.const 65536)) (global $trace (export "trace") (mut i32) (i32.const 0))"#;
    wat::parse_str(format!("(module (memory 1) {state} {functions})")).unwrap()
}

fn behaviour(wasm: &[u8]) -> Vec<[Option<i32>; 3]> {
    let engine = wasmi::Engine::default();
    let mut store = wasmi::Store::new(&engine, ());
    let instance = wasmi::Instance::new(&mut store, &wasmi::Module::new(&engine, wasm).unwrap(), &[]).unwrap();
    let calls = (0..FUNCTIONS).flat_map(|function| (0..16).map(move |arguments| (function, arguments)));
    let run = |(function, arguments): (usize, i32)| {
        let function = instance.get_typed_func::<(i32, i32), i32>(&store, &function.to_string()).unwrap();
        let result = function.call(&mut store, (arguments / 4, arguments % 4)).unwrap();
        let [stack, trace] =
            ["stack", "trace"].map(|name| instance.get_global(&store, name).unwrap().get(&store).i32());
        [Some(result), stack, trace]
    };
    calls.map(run).collect()
}

fn invent_counts(graphs: &mut Graphs, random: &mut Rng) {
    for graph in graphs.values_mut() {
        graph.split_edges();
        graph.blocks.iter_mut().for_each(|block| block.runs = 10_f64.powi(random.i32(2..6)));
        graph.blocks[0].runs = 1e6;
    }
}

#[test]
fn rewritten_functions_behave_as_before() {
    let mut growth = 0;
    for seed in 0..120 {
        let (wasm, mut random) = (random_module(seed), Rng::with_seed(seed));
        let code = Code::read(&wasm).unwrap();
        let mut graphs = code.graphs.clone();
        for graph in graphs.values_mut() {
            fills::unroll_short_fills(graph);
            graph.tidy();
            branches::split_compound_tests(graph);
        }
        invent_counts(&mut graphs, &mut random);
        inline::inline_hot_calls(&mut graphs, STACK_POINTER);
        for graph in graphs.values_mut() {
            graph.tidy();
            assert!(Frame::merge(graph, STACK_POINTER).is_some(), "seed {seed}");
            thread_labels(graph, Loops::Kept);
        }
        invent_counts(&mut graphs, &mut random);
        for graph in graphs.values_mut() {
            if random.bool() {
                loops::peel_short_loops(graph)
            } else {
                loops::unroll_busy_loops(graph)
            }
            branches::compare_for_common_cases(graph);
            branches::straighten_common_paths(graph);
            graph.tidy();
        }
        let rewritten = code.write(&graphs).unwrap();
        assert_eq!(behaviour(&rewritten), behaviour(&wasm), "seed {seed}");
        growth += usize::from(rewritten.len() > wasm.len());
    }
    assert!(growth > 10, "hardly anything was copied");
}
