//! A module's functions as graphs, and the module again with some of them replaced.

use std::collections::BTreeMap;

use anyhow::{Context, Result};
use wasm_encoder::{BranchHints, CodeSection, FunctionSection, Module, RawSection};
use wasmparser::{FuncType, FunctionBody, Parser, Payload, ValidPayload, Validator, WasmModuleResources};

use super::decode::decode;
use super::encode::encode;
use super::{Graph, Graphs};

struct Original<'a> {
    body: FunctionBody<'a>,
    type_index: u32,
    ty: FuncType,
}

pub struct Code<'a> {
    wasm: &'a [u8],
    originals: BTreeMap<u32, Original<'a>>,
    /// Imports, and the functions that throw or catch, have none.
    pub graphs: Graphs<'a>,
    /// The latter, as they would be if nothing were ever thrown.
    stand_ins: Graphs<'a>,
}

impl<'a> Code<'a> {
    pub fn read(wasm: &'a [u8]) -> Result<Self> {
        let mut code = Self { wasm, originals: BTreeMap::new(), graphs: Graphs::new(), stand_ins: Graphs::new() };
        let mut validator = Validator::new();
        for payload in Parser::new(0).parse_all(wasm) {
            let ValidPayload::Func(function, body) = validator.payload(&payload?)? else { continue };
            let (index, type_index) = (function.index, function.ty);
            let ty =
                function.resources.sub_type_at(type_index).context("a function has no type")?.unwrap_func().clone();
            let validator = function.into_validator(Default::default());
            let (graph, has_exceptions) = decode(&body, validator, ty.results().first().copied())?;
            if has_exceptions { &mut code.stand_ins } else { &mut code.graphs }.insert(index, graph);
            code.originals.insert(index, Original { body, type_index, ty });
        }
        Ok(code)
    }

    pub fn has_functions_of(&self, other: &Code) -> bool {
        let bodies = self.originals.values().map(|original| original.body.as_bytes());
        bodies.eq(other.originals.values().map(|original| original.body.as_bytes()))
    }

    /// The index that an added function gets.
    pub fn next_index(&self) -> u32 {
        self.originals.last_key_value().map_or(0, |(last, _)| last + 1)
    }

    /// Branch hints name byte offsets, so no later pass may encode the module again.
    pub fn write(&self, changed: &Graphs) -> Result<Vec<u8>> {
        let wasm = self.write_sections(changed, true)?;
        Validator::new().validate_all(&wasm)?;
        Ok(wasm)
    }

    /// For an engine that has no exceptions.
    pub fn write_without_exceptions(&self, mut changed: Graphs<'a>) -> Result<Vec<u8>> {
        changed.extend(self.stand_ins.clone());
        self.write_sections(&changed, false)
    }

    fn write_sections(&self, changed: &Graphs, keeps_tags: bool) -> Result<Vec<u8>> {
        let (mut types, mut bodies, mut hints) = (FunctionSection::new(), CodeSection::new(), BranchHints::new());
        let added = changed.range(self.next_index()..).map(|(index, _)| index);
        for index in self.originals.keys().chain(added) {
            let Some(graph) = changed.get(index) else {
                types.function(self.originals[index].type_index);
                bodies.raw(self.originals[index].body.as_bytes());
                continue;
            };
            let original =
                self.originals.get(index).or_else(|| self.originals.values().find(|other| other.fits(graph)));
            types.function(original.context("an added function has a new type")?.type_index);
            let (body, its_hints) = encode(graph).with_context(|| format!("encoding function {index}"))?;
            bodies.function(&body);
            if !its_hints.is_empty() {
                hints.function_hints(*index, its_hints);
            }
        }
        let mut module = Module::new();
        for payload in Parser::new(0).parse_all(self.wasm) {
            let payload = payload?;
            match (&payload, payload.as_section()) {
                (Payload::FunctionSection(_), _) => module.section(&types),
                (Payload::CodeSectionStart { .. }, _) => module.section(&hints).section(&bodies),
                (Payload::TagSection(_), _) if !keeps_tags => continue,
                (_, Some((id, range))) => {
                    module.section(&RawSection { id, data: &self.wasm[range.start as usize..range.end as usize] })
                }
                (_, None) => continue,
            };
        }
        Ok(module.finish())
    }
}

impl Original<'_> {
    fn fits(&self, graph: &Graph) -> bool {
        self.ty.params() == &graph.types[..graph.parameters] && self.ty.results() == graph.result.as_slice()
    }
}
