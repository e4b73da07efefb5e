//! All that the host asks of the guest. prolog/requests/main.pl has the same list.

use std::io::{self, Write};

use std::collections::BTreeMap;

use serde::Serialize;

use super::{Check, Directive, Exact, GateStep, Hit, Index, Indicator, PartWanted, Purge, SharedTable};
use crate::model::{Deciding, Decimals, Error, NamedColumn, Term};

#[derive(Serialize)]
#[serde(tag = "op", rename_all = "snake_case")]
pub enum Request<'a> {
    Query {
        #[serde(flatten)]
        question: &'a Question<'a>,
        limit: u64,
        share: Option<Sharing>,
    },
    /// Hands over all the answers, or the `most` first, and pauses after each batch.
    Tabulate {
        #[serde(flatten)]
        question: &'a Question<'a>,
        most: Option<u64>,
        /// Lists and other terms come as JSON, and not as Prolog text.
        nested: bool,
    },
    /// Goes on with a request that has paused.
    Resume {
        limit: u64,
    },
    Explain {
        #[serde(flatten)]
        question: &'a Question<'a>,
        #[serde(flatten)]
        how: &'a Explaining,
        assumptions: bool,
        /// The goal is not run again, since an earlier run changed the facts and failed.
        known_false: bool,
    },
    Decide {
        #[serde(flatten)]
        question: &'a Question<'a>,
        /// The goal of a question, and what a person typed in answer to it.
        typed: &'a [(String, String)],
        /// The numbers and dates that each typed text can be.
        readings: &'a serde_json::Value,
    },
    Check {
        #[serde(flatten)]
        question: &'a Question<'a>,
        assumptions: bool,
    },
    Gate {
        #[serde(flatten)]
        question: &'a Question<'a>,
        #[serde(flatten)]
        step: GateStep<'a>,
    },
    /// Lays a question's `without` and `program` over the memory, for the next request.
    LayOver {
        #[serde(flatten)]
        question: &'a Question<'a>,
    },
    /// Answers a reply's `cite`, in its order.
    Cited {
        citations: Vec<Citation>,
    },
    Change {
        #[serde(flatten)]
        change: Change<'a>,
    },
    /// Loads a Prolog file as a source of the memory.
    Load {
        path: &'a str,
        /// The working directory meanwhile.
        folder: &'a str,
        labels_from: &'a [String],
        stopped: Vec<StoppedDirective>,
        count: Option<Count>,
        /// Holds for the later requests too.
        uncounted: Option<Vec<String>>,
    },
    /// Makes a table a source of the memory. The guest asks for its rows: all at once, unless it is `served`.
    LoadTable {
        path: &'a str,
        name: &'a str,
        doc: &'a str,
        labels_from: &'a [String],
        columns: Vec<NamedColumn>,
        /// The columns, from 0, that are decimals only because nobody stated a type.
        guessed_decimals: Vec<usize>,
        rows: u64,
        /// The digest of its list of chunks.
        chunks: String,
        served: bool,
        deciding: Option<&'a Deciding>,
    },
    /// Completes these tables, to be kept until the next change.
    Complete {
        tables: &'a [SharedTable],
    },
    /// Asks which files these seem to load.
    Entries {
        paths: &'a [String],
    },
    /// Does the work that each view would otherwise do again. A `view` builds only the indexes that it needs.
    Settle {
        view: bool,
        tidy: bool,
        indexes: &'a [Index],
    },
    BeginReading {
        source: &'a str,
        text: &'a str,
        purpose: Purpose,
        report_present: bool,
    },
    ReadBatch,
    ReadRows {
        source: &'a str,
        name: &'a str,
        report_present: bool,
        #[serde(skip)]
        rows: &'a [u8],
    },
    /// Removes what matches from the view, and reports it. With `keep`, only lists it.
    Match {
        label: &'a str,
        #[serde(flatten)]
        patterns: &'a Patterns<'a>,
        keep: bool,
    },
    /// As `Match`, for all the clauses of one file.
    MatchFile {
        path: &'a str,
    },
    Predicates {
        predicate: Option<&'a str>,
        offset: usize,
        limit: usize,
        examples: usize,
    },
    Clauses {
        predicate: &'a str,
        offset: usize,
        limit: usize,
    },
    Export,
    /// Each clause is its canonical text, and its text as written.
    Render {
        clauses: &'a [(String, String)],
    },
    /// Asks what the memory declares of its own facts.
    Constraints,
    /// In a view that has a write's changes: what may be violations that it made.
    Suspects {
        check: Check,
        /// The write changed a Prolog file, and so may have changed anything.
        files: bool,
        tables: &'a [Indicator],
        /// The declarations that `Constraints` gave before the write.
        earlier: &'a [String],
        /// The clauses that were gained and lost.
        #[serde(skip)]
        terms: &'a str,
    },
    /// In a view from before the write: which of the suspects are not there.
    Fresh {
        check: Check,
        #[serde(skip)]
        terms: &'a str,
    },
    /// Describes the suspects with these numbers.
    Violations {
        check: Check,
        numbers: &'a [usize],
        assumptions: bool,
    },
    ListTests {
        #[serde(flatten)]
        question: &'a Question<'a>,
    },
    /// In a copy of the view that listed them.
    RunTest {
        number: usize,
        assumptions: bool,
        covering: bool,
    },
    /// Hands over a row for each answer, and keeps them for `ShowAnswers`. It pauses after each batch.
    Collect {
        #[serde(flatten)]
        question: &'a Question<'a>,
    },
    ShowAnswers {
        numbers: &'a [usize],
    },
    /// After `Collect`, a step in comparing two views over all cases. What one carries, the other gets.
    Compare {
        carried: Option<&'a str>,
        timeout_ms: u64,
    },
    /// A digest for each part of the memory. With `names`, only for those predicates and the loaded ones.
    Digests {
        #[serde(flatten)]
        question: &'a Question<'a>,
        names: Option<&'a [String]>,
    },
    /// Hands over a hash for each clause of these parts, and pauses after each batch. With `numbers`, lists those instead.
    Inventory {
        parts: &'a [PartWanted],
        numbers: Option<&'a [usize]>,
    },
    /// Lists the clauses of the memory's Prolog files, with their comments. It pauses after each batch.
    Documents,
    /// Lists the clauses that these stand for, if the memory still has them.
    Found {
        hits: &'a [Hit],
    },
    Exact {
        #[serde(flatten)]
        step: Exact<'a>,
    },
    Purge {
        #[serde(flatten)]
        step: Purge<'a>,
    },
    References {
        name: &'a str,
        arity: Option<u64>,
    },
    Rename {
        name: &'a str,
        arity: Option<u64>,
        to: &'a str,
    },
    Import {
        own_name: &'a str,
        steps: &'a [Step],
    },
}

/// What a goal does at a `shared` table that its image does not have.
#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Sharing {
    /// It names the table, and ends.
    Stop,
    /// It names the table, and completes it for itself.
    Tell,
}

/// A step in building an image.
#[derive(Serialize)]
#[serde(tag = "action", rename_all = "snake_case")]
pub enum Change<'a> {
    /// Makes this memory the one that is `user`.
    Address,
    /// Comes first, since it decides how all else is read.
    Decimals {
        memories: &'a BTreeMap<String, Decimals>,
    },
    ListMemories {
        mounted: &'a [String],
        unmounted: &'a [String],
    },
    /// Gives a memory other than the addressed one its place in the image.
    Mount,
    /// Calls that reach the memory then get this error, and never a `false`.
    Unloadable {
        error: &'a Error,
    },
    /// Canonical texts, one on each line.
    Add {
        #[serde(skip)]
        terms: &'a str,
    },
    Remove {
        #[serde(skip)]
        terms: &'a str,
    },
    KeepKnown {
        predicates: &'a [Indicator],
    },
    ReportDefined,
}

impl Change<'_> {
    /// Appends a line for `Add` or `Remove`. One that `repeats` is added even where a source has it.
    pub fn push_term(terms: &mut String, canonical: &str, repeats: bool) {
        terms.extend(if repeats { [":-(again(", canonical, ")) .\n"] } else { ["", canonical, " .\n"] });
    }
}

/// Of which files a load reports the fingerprints.
#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Count {
    All,
    /// All but the `uncounted`.
    New,
}

#[derive(Clone, Serialize)]
pub struct StoppedDirective {
    #[serde(flatten)]
    pub directive: Directive,
    pub why: String,
}

#[derive(Clone, Copy, Default, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Purpose {
    #[default]
    Store,
    /// A rule is an error.
    Facts,
}

/// A goal, and what to lay over the memory for it.
#[derive(Clone, Serialize)]
pub struct Question<'a> {
    pub goal: &'a str,
    pub program: Option<&'a str>,
    /// Where the guest finds the files beside the program.
    pub program_path: Option<String>,
    pub program_label: Option<&'a str>,
    pub labels_from: Vec<String>,
    pub without: Option<&'a str>,
    /// What the clock is to say.
    pub now: Option<&'a str>,
    /// So that a search can end in time to say what it has found.
    pub timeout_ms: u64,
    pub values: Values,
    /// Rule packs of `prolog/compat` that goals can reach in the default memory.
    pub packs: &'a [&'static str],
    /// A `knowledge.pl` that loaded only in part is no error.
    pub keeps_going: bool,
    #[serde(flatten)]
    pub dialect: &'a Dialect,
}

/// How a toolset of another system bends a question.
#[derive(Clone, Default, Serialize)]
pub struct Dialect {
    /// Instead of the text, for a goal whose values must never be read as Prolog.
    pub goal_data: Option<Term>,
    /// Text that is not a goal is this predicate's arguments.
    pub predicate: Option<String>,
    /// Goals to run before the program is read.
    pub directives: Vec<Term>,
    /// The first page is empty, and only says that the goal could be read.
    pub paused: bool,
    /// An unknown predicate fails, with a warning.
    pub lenient: bool,
    /// No memory is loaded, so the program stands alone.
    #[serde(skip)]
    pub alone: bool,
    /// Only the warnings that bear on the answers are passed on.
    #[serde(skip)]
    pub terse: bool,
}

#[derive(Clone, Copy, Debug, Default, Serialize, serde::Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Values {
    #[default]
    Text,
    Json,
    /// Text that can stand after `X = `.
    Toplevel,
    /// With the variables that are unbound or start with `_` too.
    EveryText,
    EveryJson,
}

#[derive(Serialize)]
pub struct Explaining {
    /// `text`, `tree`, `json` or `mermaid`.
    pub format: &'static str,
    pub depth: Option<u64>,
    /// `functional` writes goals without operators.
    pub notation: Option<&'static str>,
    /// The reference of a folded step, to show in place of the whole.
    pub open: Option<String>,
    /// A second tree, with words, is wanted for the proof view.
    pub view: bool,
}

#[derive(Default, Serialize)]
pub struct Citation {
    pub sources: Vec<String>,
    pub assumptions: Vec<String>,
    pub authors: Vec<String>,
    pub text: Option<String>,
}

/// Patterns, as text or as data.
#[derive(Default, Serialize)]
pub struct Patterns<'a> {
    pub text: Option<&'a str>,
    pub data: Option<&'a [Term]>,
    /// The most clauses that each may match.
    pub most: Option<u64>,
    pub widen: Option<Widening>,
}

impl<'a> Patterns<'a> {
    pub fn of(text: &'a str) -> Self {
        Self { text: Some(text), ..Self::default() }
    }
}

#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Widening {
    /// To the facts and rules whose head unifies.
    Head,
    /// To those with the same name, arity and first argument.
    Key,
}

/// A ZPM file to read (`source`, `snapshot`), or a journal's record (`assert`, `retract`, `retractall`).
#[derive(Clone, Serialize)]
pub struct Step {
    pub op: String,
    pub text: String,
    pub place: String,
}

impl Request<'_> {
    pub(super) fn to_json(&self, memory: &str) -> Vec<u8> {
        #[derive(Serialize)]
        struct Envelope<'a> {
            #[serde(flatten)]
            request: &'a Request<'a>,
            memory: &'a str,
            restarts: bool,
            hints: bool,
        }
        to_json(&Envelope { request: self, memory, restarts: true, hints: true })
    }

    /// Bulk text goes beside the request, so that it is never copied to Prolog's stacks.
    pub(super) fn attachment(&self) -> Option<&[u8]> {
        match self {
            Self::ReadRows { rows, .. } => Some(rows),
            Self::Change { change: Change::Add { terms } | Change::Remove { terms } } => Some(terms.as_bytes()),
            Self::Suspects { terms, .. }
            | Self::Fresh { terms, .. }
            | Self::Exact { step: Exact::Read { terms, .. } | Exact::ReadRows { terms, .. } }
            | Self::Purge { step: Purge::Clauses { terms } | Purge::File { terms, .. } } => Some(terms.as_bytes()),
            _ => None,
        }
    }
}

/// JSON in the spelling that the guest reads: it ends in a full stop, and a space follows each colon.
pub fn to_json(value: &impl Serialize) -> Vec<u8> {
    let mut json = Vec::new();
    let mut serializer = serde_json::Serializer::with_formatter(&mut json, SpacedColons);
    value.serialize(&mut serializer).expect("requests are plain data");
    json.extend(b" .");
    json
}

/// The guest reads JSON with Prolog's reader, to which `"a":-1` would be a rule.
struct SpacedColons;

impl serde_json::ser::Formatter for SpacedColons {
    fn begin_object_value<W: ?Sized + Write>(&mut self, writer: &mut W) -> io::Result<()> {
        writer.write_all(b": ")
    }
}
