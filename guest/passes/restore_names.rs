//! Gives imports and exports the names they had before Emscripten minified them.

use anyhow::{Context, Result};
use walrus::{ExportItem, ImportKind};

use super::module::rewrite;
use crate::glue::Names;

pub fn restore_names(wasm: &[u8], names: &Names) -> Result<Vec<u8>> {
    rewrite(wasm, |module| {
        // Profiles and traps then name a function by its index in upstream's module.
        for (index, function) in module.funcs.iter_mut().enumerate() {
            function.name = Some(format!("swipl_{index}"));
        }
        for import in module.imports.iter_mut() {
            let name = names.imports.get(&import.name);
            import.name = name.with_context(|| format!("the glue does not name import `{}`", import.name))?.clone();
            import.module = "env".to_owned();
            if let ImportKind::Function(function) = import.kind {
                module.funcs.get_mut(function).name = Some(import.name.clone());
            }
        }
        for export in module.exports.iter_mut() {
            let name = names.exports.get(&export.name);
            export.name = name.with_context(|| format!("the glue does not name export `{}`", export.name))?.clone();
            if let ExportItem::Function(function) = export.item {
                module.funcs.get_mut(function).name = Some(export.name.clone());
            }
        }
        Ok(())
    })
}
