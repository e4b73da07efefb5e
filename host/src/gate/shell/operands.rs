//! The files that common commands read and write.

use super::options::{Parsed, is_among, parsed};
use super::words::{Field, ITEM};
use super::{Input, Walk};
use crate::gate::files::Access::{self, Read, Write};
use crate::gate::files::{Depth, Search, patched_files};

/// Commands whose operands are files. Each row has their access, their options that take a value, and the number
/// of operands before the files.
const PLAIN: [(&str, Access, &str, usize); 11] = [
    ("cat tac nl wc less more bat od xxd hexdump strings base64 rev paste comm cmp diff", Read, "", 0),
    ("md5sum sha1sum sha256sum shasum zcat", Read, "", 0),
    ("head tail", Read, "n c lines bytes", 0),
    ("cut", Read, "b c d f", 0),
    ("sort", Read, "k t o S T output", 0),
    ("uniq", Read, "f s w", 0),
    ("rm rmdir unlink tee vi vim nvim nano ed ex emacs sponge sudoedit", Write, "", 0),
    ("gzip gunzip bzip2 bunzip2 xz unxz", Write, "S", 0),
    ("touch mkdir mkfifo", Write, "d r t m", 0),
    ("truncate shred", Write, "s r n size", 0),
    ("chown chgrp chmod", Write, "", 1),
];
const SEARCH_OPTIONS: &str = "e f m A B C g t T regexp file glob type include exclude exclude-dir";

impl Walk<'_> {
    pub(super) fn operands(&mut self, name: &str, arguments: &[Field], input: &Input) {
        match name {
            "grep" | "egrep" | "fgrep" | "rg" => self.search(name, arguments),
            "sed" | "perl" => {
                let given = parsed(arguments, "e f expression file", false);
                let is_in_place = arguments.iter().any(|it| it.text.starts_with("-i")) || given.has("i in-place");
                self.after_program(&given, if is_in_place { Write } else { Read }, &Depth::Name);
            }
            "awk" | "gawk" | "jq" | "yq" => {
                let given = parsed(arguments, "F v f file", false);
                self.after_program(&given, if given.has("i") { Write } else { Read }, &Depth::Name);
            }
            "cp" | "mv" | "ln" | "install" | "rsync" | "scp" => self.copy(name, arguments),
            "dd" => {
                for (key, access) in [("if=", Read), ("of=", Write)] {
                    self.touch_all(access, &after_start(arguments, key), false);
                }
            }
            "curl" | "wget" => self.transfer(name, arguments),
            "tar" => self.archive(arguments),
            "zip" => self.zip(&parsed(arguments, "", false).operands),
            "unzip" => self.touch_all(Write, &parsed(arguments, "d", false).values("d"), false),
            "git" => self.git(arguments, input),
            "apply_patch" => self.patch(arguments, input),
            "patch" => {
                let given = parsed(arguments, "p i d o input output", false);
                self.touch_all(Write, &[given.values("o output"), given.operands].concat(), false);
                self.patch(&[], input);
            }
            _ => {
                let Some((_, access, valued, skipped)) = PLAIN.iter().find(|(names, ..)| is_among(names, name)) else {
                    return;
                };
                let given = parsed(arguments, valued, false);
                // In `chmod -x f`, the mode looks like an option.
                let skipped = if given.has("x w r reference") { 0 } else { *skipped };
                let files = given.operands.get(skipped..).unwrap_or_default();
                self.touch_all(*access, files, given.has("r R recursive"));
                self.touch_all(Write, &given.values("o output"), false);
                self.touch_all(Write, files.get(1..).filter(|_| name == "uniq").unwrap_or_default(), false);
            }
        }
    }

    fn touch_all(&mut self, access: Access, files: &[Field], is_whole: bool) {
        self.touch_to(access, files, &Depth::of(is_whole));
    }

    fn touch_to(&mut self, access: Access, files: &[Field], depth: &Depth) {
        let named = files.iter().filter(|file| file.text != "-" && !file.text.is_empty());
        named.for_each(|file| self.touch(access, file, depth));
    }

    fn search(&mut self, name: &str, arguments: &[Field]) {
        let mut given = parsed(arguments, SEARCH_OPTIONS, false);
        if name.ends_with("grep") && !given.has("r R recursive") {
            return self.after_program(&given, Read, &Depth::Name);
        }
        if given.operands.len() + usize::from(given.has("e f regexp file")) == 1 && !(name == "rg" && self.is_piped) {
            given.operands.push(Field::of("."));
        }
        let left_out = given.values("exclude exclude-dir").into_iter().map(|it| Field::of(format!("!{}", it.text)));
        let globs = given.values("g glob include").into_iter().chain(left_out);
        let globs = globs.map(|glob| glob.known().map(str::to_owned)).collect::<Option<_>>().unwrap_or_default();
        let unrestricted = given.options.iter().filter(|(option, _)| *option == "u").count();
        let skips_hidden = name == "rg" && unrestricted < 2 && !given.has(". hidden");
        let skips_ignored = !name.ends_with("grep") && unrestricted == 0 && !given.has("no-ignore no-index");
        self.after_program(&given, Read, &Depth::Search(Search { globs, skips_hidden, skips_ignored }));
    }

    fn patch(&mut self, arguments: &[Field], input: &Input) {
        let document = if let Input::Text(text) = input { Some(text) } else { None };
        let files = arguments.iter().map(|field| &field.text).chain(document).flat_map(|text| patched_files(text));
        self.touch_all(Write, &Vec::from_iter(files.map(Field::of)), false);
    }

    fn zip(&mut self, files: &[Field]) {
        let (archive, packed) = files.split_at(files.len().min(1));
        self.touch_all(Write, archive, false);
        self.touch_all(Read, packed, true);
    }

    /// The first operand is a pattern or a script, unless an option gave that.
    fn after_program(&mut self, given: &Parsed, access: Access, depth: &Depth) {
        let has_program = given.has("e f regexp expression file") || given.operands.first().is_some_and(|it| it.splits);
        let files = given.operands.get(usize::from(!has_program)..).unwrap_or_default();
        self.touch_all(Read, &given.values("f file"), false);
        self.touch_to(Read, files, depth);
        self.touch_all(Write, if access == Write { files } else { &[] }, false);
    }

    fn copy(&mut self, name: &str, arguments: &[Field]) {
        let valued = match name {
            "rsync" => "e exclude include",
            "scp" => "P i o F",
            "install" => "t m o g target-directory",
            _ => "t S target-directory",
        };
        let given = parsed(arguments, valued, false);
        let (mut sources, folder) = (given.operands.clone(), given.values("t target-directory").pop());
        let Some(target) = folder
            .clone()
            .or_else(|| if name == "ln" && sources.len() == 1 { Some(Field::of(".")) } else { sources.pop() })
        else {
            return;
        };
        let is_local = |field: &Field| {
            !is_among("rsync scp", name) || !field.text.split('/').next().is_some_and(|it| it.contains(':'))
        };
        let local = Vec::from_iter(sources.iter().filter(|it| is_local(it)).cloned());
        self.touch_all(Read, &local, name != "ln");
        self.touch_all(Write, if name == "mv" { &local } else { &[] }, true);
        let is_folder = folder.is_some()
            || target.text.ends_with('/')
            || self.folders.iter().flatten().any(|it| it.join(&target.text).is_dir());
        let inside = |source: &Field| {
            let own = source.text.trim_end_matches('/').rsplit('/').next().unwrap_or_default();
            let own = if name == "rsync" && source.text.ends_with('/') { "." } else { own };
            Field { text: format!("{}/{own}", target.text), splits: source.splits || target.splits }
        };
        let written =
            if is_folder && !given.has("T") { sources.iter().map(inside).collect() } else { vec![target.clone()] };
        self.touch_all(Write, if is_local(&target) { &written } else { &[] }, true);
        let made = self.folders.iter().flatten().flat_map(|folder| written.iter().map(|link| folder.join(&link.text)));
        self.links.extend(Vec::from_iter(made.filter(|_| name == "ln")));
    }

    fn transfer(&mut self, name: &str, arguments: &[Field]) {
        let (written, sent) = match name {
            "curl" => ("o output", "T K upload-file config"),
            _ => ("O output-document", "i post-file body-file input-file"),
        };
        let data = "d F data data-binary data-urlencode json form";
        let given = parsed(arguments, &format!("{written} {sent} {data} H X u A e"), false);
        let values = given.values(data);
        let named =
            values.iter().filter_map(|value| Some(Field::of(value.text.split_once(['@', '<'])?.1.split(';').next()?)));
        self.touch_all(Read, &Vec::from_iter(named.chain(given.values(sent))), false);
        self.touch_all(Write, &given.values(written), false);
        let keeps_name = if name == "curl" { given.has("O remote-name") } else { !given.has(written) };
        if keeps_name {
            let last_part = |address: &Field| Field::of(address.text.rsplit('/').next().unwrap_or_default());
            self.touch_all(Write, &Vec::from_iter(given.operands.iter().map(last_part)), false);
        }
    }

    fn archive(&mut self, arguments: &[Field]) {
        let mut arguments = arguments.to_vec();
        arguments
            .first_mut()
            .filter(|first| !first.text.starts_with('-'))
            .into_iter()
            .for_each(|first| first.text.insert(0, '-'));
        let given = parsed(&arguments, "f C file directory exclude", false);
        let is_packing = given.has("c r u create append update");
        self.touch_all(if is_packing { Write } else { Read }, &given.values("f file"), false);
        if is_packing {
            self.touch_all(Read, &given.operands, true);
        } else if given.has("x extract") {
            self.touch_all(Write, &[given.values("C directory"), given.operands].concat(), false);
        }
    }

    fn git(&mut self, arguments: &[Field], input: &Input) {
        let given = parsed(arguments, "C c git-dir work-tree", true);
        let Some((verb, rest)) = given.operands.split_first() else { return };
        let own = parsed(rest, "s source", false);
        self.in_subshell(|walk| {
            given.values("C").iter().for_each(|folder| walk.change_folder(folder.known()));
            match verb.text.as_str() {
                "restore" if own.has("S staged") && !own.has("W worktree") => {}
                "rm" | "mv" | "restore" => walk.touch_all(Write, &pathspecs(own.operands), true),
                "checkout" => walk.touch_all(Write, &pathspecs(walk.among_revisions(rest)), true),
                "diff" | "show" | "blame" => walk.touch_all(Read, &walk.among_revisions(rest), false),
                "grep" => walk.search("git", rest),
                "apply" | "am" => walk.patch(&[], input),
                _ => {}
            }
        });
    }

    /// The files: those after `--`, those of `HEAD:file`, and other operands that are on the disk.
    fn among_revisions(&self, arguments: &[Field]) -> Vec<Field> {
        let (before, after) = arguments.split_at(arguments.iter().take_while(|field| field.text != "--").count());
        let file = |field: Field| match field.text.split_once(':') {
            Some((_, file)) => Some(Field::of(file)),
            None => self.folders.iter().flatten().any(|it| it.join(&field.text).exists()).then_some(field),
        };
        let operands = parsed(before, "b B", false).operands;
        operands.into_iter().filter_map(file).chain(after.iter().skip(1).cloned()).collect()
    }
}

/// Git expands its own patterns, at any depth.
fn pathspecs(fields: Vec<Field>) -> Vec<Field> {
    let is_pattern = |field: &Field| field.text.contains(['*', '?', '[']) || field.text.starts_with(':');
    fields.into_iter().map(|field| if is_pattern(&field) { Field::many(ITEM) } else { field }).collect()
}

fn after_start(fields: &[Field], start: &str) -> Vec<Field> {
    fields
        .iter()
        .filter_map(|field| Some(Field { text: field.text.strip_prefix(start)?.to_owned(), ..*field }))
        .collect()
}
