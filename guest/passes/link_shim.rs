//! Merges the WAT shim into the engine, so that only WASI is left to import.
//!
//! | The shim imports from | and gets |
//! |---|---|
//! | `wasi_snapshot_preview1` | an import of the guest |
//! | `engine` | the engine's export of that name |
//! | `text` | the address of the import's name, as a C string |
//! | `reserve` | the address of that many zeroed bytes |
//! | `pointer` | a C function pointer to the shim's export `pointer.NAME` |
//!
//! The shim's export `env.NAME` replaces the engine's import `NAME`. Its other exports, and the
//! memory, become the guest's only ones. Its mutable globals move into linear memory, because an
//! image holds nothing else.

use std::collections::HashMap;

use anyhow::{Context, Result, bail, ensure};
use walrus::ir::{self, Instr, InstrSeqId, InstrSeqType, LoadKind, MemArg, StoreKind};
use walrus::{
    DataId, DataKind, ElementItems, ElementKind, ExportItem, FunctionBuilder, FunctionId, FunctionKind, GlobalId,
    GlobalKind, ImportKind, LocalFunction, LocalId, MemoryId, Module, TableId, TagId, TypeId, ValType,
};

use super::module::{constant, export, exported_number, initial_value, push, rewrite, sequences};

const WASI: &str = "wasi_snapshot_preview1";
const WORD: MemArg = MemArg { align: 4, offset: 0 };

pub fn link_shim(wasm: &[u8], shim: &[u8]) -> Result<Vec<u8>> {
    let shim = Module::from_buffer(shim).context("the shim is not valid")?;
    rewrite(wasm, |engine| {
        let mut linker = Linker::new(engine, &shim)?;
        linker.declare_functions();
        linker.resolve_imports()?;
        linker.declare_state()?;
        linker.copy_functions()?;
        linker.replace_engine_imports()?;
        linker.replace_exports();
        walrus::passes::gc::run(engine);
        Ok(())
    })
}

/// What a global of the shim turns into.
enum Global {
    Constant(ir::Value),
    Engine(GlobalId),
    Cell(i32),
    WideCell(i32),
}

struct Linker<'a> {
    engine: &'a mut Module,
    shim: &'a Module,
    memory: MemoryId,
    table: TableId,
    spare: std::ops::Range<i32>,
    functions: HashMap<FunctionId, FunctionId>,
    globals: HashMap<GlobalId, Global>,
    segments: HashMap<DataId, DataId>,
    tags: HashMap<TagId, TagId>,
    locals: HashMap<LocalId, LocalId>,
}

impl<'a> Linker<'a> {
    fn new(engine: &'a mut Module, shim: &'a Module) -> Result<Self> {
        Ok(Self {
            memory: engine.get_memory_id()?,
            table: engine.tables.main_function_table()?.context("no table")?,
            spare: exported_number(engine, "spare_start")?..exported_number(engine, "spare_end")?,
            engine,
            shim,
            functions: HashMap::new(),
            globals: HashMap::new(),
            segments: HashMap::new(),
            tags: HashMap::new(),
            locals: HashMap::new(),
        })
    }

    fn engine_type(&mut self, ty: TypeId) -> TypeId {
        let (params, results) = self.shim.types.params_results(ty);
        self.engine.types.add(params, results)
    }

    fn local(&mut self, local: LocalId) -> LocalId {
        let ty = self.shim.locals.get(local).ty();
        *self.locals.entry(local).or_insert_with(|| self.engine.locals.add(ty))
    }

    fn reserve(&mut self, bytes: i32) -> Result<i32> {
        let address = self.spare.start;
        self.spare.start += (bytes + 7) & !7;
        ensure!(!self.spare.is_empty(), "the shim's data does not fit");
        Ok(address)
    }

    /// Bodies come later, since functions call each other in any order.
    fn declare_functions(&mut self) {
        for (id, function) in self.shim.funcs.iter_local() {
            let (params, results) = self.shim.types.params_results(function.ty());
            let mut builder = FunctionBuilder::new(&mut self.engine.types, params, results);
            let exported = self.shim.exports.get_exported_func(id);
            let name = self.shim.funcs.get(id).name.as_ref();
            if let Some(name) = name.or(exported.map(|export| &export.name)) {
                builder.name(name.clone());
            }
            let arguments = function.args.iter().map(|&arg| self.local(arg)).collect();
            let copy = builder.finish(arguments, &mut self.engine.funcs);
            self.functions.insert(id, copy);
        }
    }

    fn resolve_imports(&mut self) -> Result<()> {
        for import in self.shim.imports.iter() {
            let (from, name) = (import.module.as_str(), import.name.as_str());
            match import.kind {
                ImportKind::Function(id) => {
                    let function = self.import_function(from, name, id)?;
                    self.functions.insert(id, function);
                }
                ImportKind::Global(id) => {
                    let global = self.import_global(from, name)?;
                    self.globals.insert(id, global);
                }
                // The engine has one memory and one table, so there is nothing to choose.
                _ => {}
            }
        }
        Ok(())
    }

    fn import_function(&mut self, from: &str, name: &str, id: FunctionId) -> Result<FunctionId> {
        let ty = self.engine_type(self.shim.funcs.get(id).ty());
        if from == WASI {
            return Ok(self.engine.add_import_func(WASI, name, ty).0);
        }
        let function = self.engine.exports.get_func(name)?;
        ensure!(
            self.engine.funcs.get(function).ty() == ty,
            "the engine's `{name}` has another type than the shim expects"
        );
        Ok(function)
    }

    fn import_global(&mut self, from: &str, name: &str) -> Result<Global> {
        let number = match from {
            "engine" => match export(self.engine, name)? {
                ExportItem::Global(global) => return Ok(Global::Engine(global)),
                _ => bail!("the engine's `{name}` is not a global"),
            },
            "reserve" => self.reserve(name.parse()?)?,
            "text" => {
                let address = self.reserve(name.len() as i32 + 1)?;
                let place = DataKind::Active { memory: self.memory, offset: constant(address) };
                self.engine.data.add(place, name.into());
                address
            }
            "pointer" => self.add_to_table(name)?,
            _ => bail!("the shim imports a global from `{from}`"),
        };
        Ok(Global::Constant(ir::Value::I32(number)))
    }

    fn add_to_table(&mut self, name: &str) -> Result<i32> {
        let function = self.functions[&self.shim.exports.get_func(format!("pointer.{name}"))?];
        let table = self.engine.tables.get_mut(self.table);
        let index = table.initial as i32;
        table.initial += 1;
        table.maximum = Some(table.initial);
        let place = ElementKind::Active { table: self.table, offset: constant(index) };
        let items = ElementItems::Functions(vec![function]);
        table.elem_segments.insert(self.engine.elements.add(place, items));
        Ok(index)
    }

    fn declare_state(&mut self) -> Result<()> {
        for global in self.shim.globals.iter() {
            let linked = match &global.kind {
                GlobalKind::Import(_) => continue,
                GlobalKind::Local(walrus::ConstExpr::Value(value)) if !global.mutable => Global::Constant(*value),
                GlobalKind::Local(walrus::ConstExpr::Value(ir::Value::I64(0))) => Global::WideCell(self.reserve(8)?),
                GlobalKind::Local(_) => {
                    let start = initial_value(self.shim, global.id())?;
                    ensure!(start == 0, "a mutable global must start at zero");
                    Global::Cell(self.reserve(4)?)
                }
            };
            self.globals.insert(global.id(), linked);
        }
        for segment in self.shim.data.iter() {
            ensure!(segment.is_passive(), "the shim has an active segment");
            let copy = self.engine.data.add(DataKind::Passive, segment.value.clone());
            self.engine.data.get_mut(copy).name = segment.name.clone();
            self.segments.insert(segment.id(), copy);
        }
        for tag in self.shim.tags.iter() {
            let ty = self.engine_type(tag.ty());
            self.tags.insert(tag.id(), self.engine.tags.add(ty));
        }
        Ok(())
    }

    fn copy_functions(&mut self) -> Result<()> {
        for (id, source) in self.shim.funcs.iter_local() {
            let copy = self.functions[&id];
            let mut labels = HashMap::new();
            labels.insert(source.entry_block(), self.body(copy).entry_block());
            for &sequence in &sequences(source)[1..] {
                let ty = match source.block(sequence).ty {
                    InstrSeqType::MultiValue(ty) => self.engine_type(ty).into(),
                    simple => simple,
                };
                let builder = self.body(copy).builder_mut();
                labels.insert(sequence, builder.dangling_instr_seq(ty).id());
            }
            for sequence in sequences(source) {
                for (instruction, _) in &source.block(sequence).instrs {
                    for translated in self.translate(instruction.clone(), &labels)? {
                        let builder = self.body(copy).builder_mut();
                        builder.instr_seq(labels[&sequence]).instr(translated);
                    }
                }
            }
        }
        Ok(())
    }

    fn body(&mut self, function: FunctionId) -> &mut LocalFunction {
        self.engine.funcs.get_mut(function).kind.unwrap_local_mut()
    }

    fn translate(&mut self, mut instruction: Instr, labels: &HashMap<InstrSeqId, InstrSeqId>) -> Result<Vec<Instr>> {
        let relabel = |label: &mut InstrSeqId| *label = labels[label];
        match &mut instruction {
            Instr::GlobalGet(get) => return Ok(self.read_global(get.global)),
            Instr::GlobalSet(set) => return self.write_global(set.global),
            Instr::Block(ir::Block { seq: label })
            | Instr::Loop(ir::Loop { seq: label })
            | Instr::Br(ir::Br { block: label })
            | Instr::BrIf(ir::BrIf { block: label }) => relabel(label),
            Instr::IfElse(choice) => {
                relabel(&mut choice.consequent);
                relabel(&mut choice.alternative);
            }
            Instr::TryTable(attempt) => {
                relabel(&mut attempt.seq);
                for catch in &mut attempt.catches {
                    let ir::TryTableCatch::Catch { tag, label } = catch else {
                        bail!("the shim may only catch by tag");
                    };
                    *tag = self.tags[tag];
                    relabel(label);
                }
            }
            Instr::Throw(throw) => throw.tag = self.tags[&throw.tag],
            Instr::Call(call) => call.func = self.functions[&call.func],
            Instr::CallIndirect(call) => (call.ty, call.table) = (self.engine_type(call.ty), self.table),
            Instr::LocalGet(ir::LocalGet { local })
            | Instr::LocalSet(ir::LocalSet { local })
            | Instr::LocalTee(ir::LocalTee { local }) => *local = self.local(*local),
            Instr::Load(ir::Load { memory, .. })
            | Instr::Store(ir::Store { memory, .. })
            | Instr::MemoryFill(ir::MemoryFill { memory })
            | Instr::MemoryGrow(ir::MemoryGrow { memory })
            | Instr::MemorySize(ir::MemorySize { memory }) => *memory = self.memory,
            Instr::MemoryCopy(copy) => (copy.src, copy.dst) = (self.memory, self.memory),
            Instr::MemoryInit(init) => (init.memory, init.data) = (self.memory, self.segments[&init.data]),
            Instr::Const(_)
            | Instr::Binop(_)
            | Instr::Unop(_)
            | Instr::Select(_)
            | Instr::Drop(_)
            | Instr::Return(_)
            | Instr::Unreachable(_) => {}
            other => bail!("the linker does not know the instruction {other:?}"),
        }
        Ok(vec![instruction])
    }

    fn read_global(&self, global: GlobalId) -> Vec<Instr> {
        match self.globals[&global] {
            Global::Constant(value) => vec![ir::Const { value }.into()],
            Global::Engine(global) => vec![ir::GlobalGet { global }.into()],
            Global::Cell(address) => {
                let load = ir::Load { memory: self.memory, kind: LoadKind::I32 { atomic: false }, arg: WORD };
                vec![push(address), load.into()]
            }
            Global::WideCell(address) => {
                let load = ir::Load { memory: self.memory, kind: LoadKind::I64 { atomic: false }, arg: WORD };
                vec![push(address), load.into()]
            }
        }
    }

    fn write_global(&mut self, global: GlobalId) -> Result<Vec<Instr>> {
        let (address, ty, kind) = match self.globals[&global] {
            Global::Constant(_) => bail!("the shim sets a constant"),
            Global::Engine(global) => return Ok(vec![ir::GlobalSet { global }.into()]),
            Global::Cell(address) => (address, ValType::I32, StoreKind::I32 { atomic: false }),
            Global::WideCell(address) => (address, ValType::I64, StoreKind::I64 { atomic: false }),
        };
        let (local, store) = (self.engine.locals.add(ty), ir::Store { memory: self.memory, kind, arg: WORD });
        Ok(vec![ir::LocalSet { local }.into(), push(address), ir::LocalGet { local }.into(), store.into()])
    }

    fn replace_engine_imports(&mut self) -> Result<()> {
        let mut replacements = HashMap::new();
        for function in self.engine.funcs.iter() {
            let FunctionKind::Import(imported) = &function.kind else {
                continue;
            };
            let import = self.engine.imports.get(imported.import);
            if import.module == WASI {
                continue;
            }
            let name = &import.name;
            let replacement = self.shim.exports.get_func(format!("env.{name}"));
            let replacement = self.functions
                [&replacement.with_context(|| format!("the engine imports `{name}`, which wasm/shim lacks"))?];
            ensure!(
                self.engine.funcs.get(replacement).ty() == imported.ty,
                "the shim's `{name}` has another type than the engine expects"
            );
            replacements.insert(function.id(), replacement);
        }
        let replace = |function: &mut FunctionId| {
            *function = *replacements.get(function).unwrap_or(function);
        };
        for (_, function) in self.engine.funcs.iter_local_mut() {
            for sequence in sequences(function) {
                for (instruction, _) in &mut function.block_mut(sequence).instrs {
                    if let Instr::Call(call) = instruction {
                        replace(&mut call.func);
                    }
                }
            }
        }
        for segment in self.engine.elements.iter_mut() {
            if let ElementItems::Functions(functions) = &mut segment.items {
                functions.iter_mut().for_each(replace);
            }
        }
        Ok(())
    }

    fn replace_exports(&mut self) {
        let old: Vec<_> = self.engine.exports.iter().map(|old| old.id()).collect();
        for export in old {
            self.engine.exports.delete(export);
        }
        self.engine.exports.add("memory", self.memory);
        for export in self.shim.exports.iter() {
            if let (ExportItem::Function(id), false) = (export.item, export.name.contains('.')) {
                self.engine.exports.add(&export.name, self.functions[&id]);
            }
        }
    }
}
