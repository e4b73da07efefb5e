//! Small questions about a module that several passes ask.

use anyhow::{Context, Result, bail};
use walrus::ir::{Instr, InstrSeqId, Value};
use walrus::{ConstExpr, DataKind, ExportItem, GlobalId, GlobalKind, LocalFunction, Module, ModuleConfig, ValType};

/// Parses (and so validates) a module, lets `change` work on it, and encodes it again.
pub fn rewrite(wasm: &[u8], change: impl FnOnce(&mut Module) -> Result<()>) -> Result<Vec<u8>> {
    let mut module = ModuleConfig::new().generate_producers_section(false).parse(wasm)?;
    change(&mut module)?;
    Ok(module.emit_wasm())
}

pub fn export(module: &Module, name: &str) -> Result<ExportItem> {
    let found = module.exports.iter().find(|export| export.name == name);
    Ok(found.with_context(|| format!("the module does not export `{name}`"))?.item)
}

pub fn exported_global(module: &Module, name: &str) -> Result<GlobalId> {
    match export(module, name)? {
        ExportItem::Global(global) => Ok(global),
        _ => bail!("`{name}` is not a global"),
    }
}

pub fn initial_value(module: &Module, global: GlobalId) -> Result<i32> {
    match &module.globals.get(global).kind {
        GlobalKind::Local(value) => evaluate(value),
        GlobalKind::Import(_) => bail!("an imported global has no value yet"),
    }
}

/// Exports a number, for a later pass to read with `exported_number`.
pub fn export_number(module: &mut Module, name: &str, number: i32) {
    let global = module.globals.add_local(ValType::I32, false, false, constant(number));
    module.exports.add(name, global);
}

pub fn exported_number(module: &Module, name: &str) -> Result<i32> {
    initial_value(module, exported_global(module, name)?)
}

pub fn constant(number: i32) -> ConstExpr {
    ConstExpr::Value(Value::I32(number))
}

pub fn evaluate(expression: &ConstExpr) -> Result<i32> {
    match expression {
        ConstExpr::Value(Value::I32(number)) => Ok(*number),
        _ => bail!("expected an i32 constant, found {expression:?}"),
    }
}

/// Where an active data segment goes; `None` for a passive one.
pub fn data_address(kind: &DataKind) -> Result<Option<usize>> {
    match kind {
        DataKind::Active { offset, .. } => Ok(Some(evaluate(offset)? as usize)),
        DataKind::Passive => Ok(None),
    }
}

pub fn push(number: i32) -> Instr {
    walrus::ir::Const { value: Value::I32(number) }.into()
}

pub fn pushed(instruction: &Instr) -> Option<i32> {
    match instruction {
        Instr::Const(walrus::ir::Const { value: Value::I32(number) }) => Some(*number),
        _ => None,
    }
}

/// Every instruction sequence of a function, outer ones first.
pub fn sequences(function: &LocalFunction) -> Vec<InstrSeqId> {
    let mut found = vec![function.entry_block()];
    let mut next = 0;
    while let Some(&sequence) = found.get(next) {
        next += 1;
        for (instruction, _) in &function.block(sequence).instrs {
            match instruction {
                Instr::Block(block) => found.push(block.seq),
                Instr::Loop(block) => found.push(block.seq),
                Instr::TryTable(block) => found.push(block.seq),
                Instr::IfElse(choice) => found.extend([choice.consequent, choice.alternative]),
                _ => {}
            }
        }
    }
    found
}
