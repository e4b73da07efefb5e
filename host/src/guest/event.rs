//! All that the guest says. A reply is a run of these, one JSON object on each line.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Cases, Cut, Decision, GateReply, Next, PartListed, RuleListed, Shape, TestListed, TestOutcome};
use crate::model::{
    Answer, Error, ErrorKind, Fingerprints, Group, Hint, NamedColumn, Problem, Truth, Violation, Warning,
};
use crate::store::Hidden;

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Event {
    Answer(Answer),
    Status(Truth),
    Warning(Warning),
    Error(Error),
    Hint(Hint),
    /// These count only if the goal is then stopped.
    LimitHints(Vec<Hint>),
    /// The result is out, and only hints follow.
    Complete(bool),
    Stopped(ErrorKind),
    Position(Position),
    /// What kept a goal over large tables from running a set at a time. An empty one takes that back.
    Unplanned(String),
    Needs(Vec<String>),
    Index(Index),
    SharedTable(SharedTable),
    /// The columns of the answers that are handed over.
    Variables(Vec<String>),

    Explanation(String),
    Tree(Value),
    View(Value),
    Spoiled(bool),
    Decision(Box<Decision>),
    Gate(Box<GateReply>),
    Carry(String),
    Cases(Box<Cases>),
    Cite(Vec<(String, String)>),
    Violation(Violation),
    Problem(Problem),

    Stale(bool),
    Names(String),
    RanGoals(bool),
    /// `None` ends the one that began last.
    Directive(Option<Directive>),
    Reading(Reading),
    Fingerprints(FileFingerprints),
    Uses(String),
    MissingFile(Place),
    Defined(Vec<Indicator>),
    Loads(Loads),

    Rows(Rows),
    Next(Next),
    InSource(String),
    Present(String),
    Matches(Matches),
    Unneeded(Matches),
    Hiding(Hiding),
    Match(String),
    MatchSource(String),

    Predicate(PredicateListed),
    Declaration(String),
    Clause(ClauseListed),
    Clauses(Vec<ClauseListed>),
    Lines(Vec<Line>),
    Texts(Vec<String>),

    Removed(String),
    HasConstraints(bool),
    Enforced(bool),
    OpenCalls(bool),
    Shape(Shape),
    Test(TestListed),
    Rule(RuleListed),
    Outcome(TestOutcome),
    Part(PartListed),
    Numbers(Vec<i64>),
    Cut(Cut),

    Reference(Reference),
    Rewrite(Rewrite),
    Obstacle(Obstacle),
    Arity(u64),
    Kept(Kept),
    Skipped(String),
    /// A directive or a clause of a file went wrong, and loading went on.
    Unloaded(String),
}

#[derive(Deserialize)]
pub(super) struct Position {
    pub depth: u64,
    pub text: String,
}

/// A clause index that a view had to build.
#[derive(Serialize, Deserialize)]
pub struct Index {
    memory: String,
    module: String,
    name: String,
    arity: u32,
    arguments: Vec<u32>,
}

/// A call of a `shared` predicate that a view had to complete, as canonical text.
#[derive(Serialize, Deserialize)]
pub struct SharedTable(String);

#[derive(Clone, Serialize, Deserialize)]
pub struct Indicator {
    pub name: String,
    pub arity: u32,
}

/// `nth` counts the directives of that line, from 0.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Directive {
    pub file: String,
    pub line: u32,
    pub nth: u32,
}

#[derive(Deserialize)]
pub struct Place {
    pub file: String,
    pub line: u32,
}

#[derive(Deserialize)]
pub(super) struct Reading {
    pub file: String,
    pub counted: bool,
}

#[derive(Deserialize)]
pub(super) struct FileFingerprints {
    pub file: String,
    #[serde(default)]
    clauses: Vec<i32>,
    #[serde(default)]
    declarations: Vec<i32>,
}

impl FileFingerprints {
    pub fn split(self) -> (String, Fingerprints) {
        (self.file, Fingerprints { clauses: self.clauses, declarations: self.declarations })
    }
}

#[derive(Deserialize)]
pub(super) struct Loads {
    pub file: String,
    pub name: String,
}

/// Consecutive clauses of one group.
#[derive(Deserialize)]
pub struct Rows {
    pub group: Group,
    /// They follow the event. Each has two offsets, or its line and 0, and then its canonical text.
    #[serde(skip)]
    pub lines: String,
}

#[derive(Deserialize)]
pub struct Matches {
    pub group: Group,
    pub texts: Vec<String>,
}

/// A change to lay over a loaded file.
#[derive(Deserialize)]
pub struct Hiding {
    pub group: Group,
    pub label: String,
    pub canonical: String,
    #[serde(default)]
    pub hidden: Hidden,
}

#[derive(Deserialize)]
pub struct PredicateListed {
    pub name: String,
    pub arity: u32,
    pub module: Option<String>,
    pub r#type: String,
    pub count: u64,
    pub rules: u64,
    pub doc: Option<String>,
    #[serde(default)]
    pub columns: Vec<NamedColumn>,
    pub examples: Vec<ClauseListed>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct ClauseListed {
    pub canonical: String,
    pub readable: String,
    /// `file:line`, for a clause that was loaded.
    pub source: Option<String>,
    /// For a search.
    pub comment: Option<String>,
}

/// A line of an export.
#[derive(Deserialize)]
pub struct Line {
    pub text: String,
    /// For a clause that was remembered.
    pub canonical: Option<String>,
    #[serde(default)]
    pub fact: bool,
}

#[derive(Deserialize)]
pub struct Reference {
    /// The one that has the rule.
    pub memory: String,
    pub head: String,
    pub body: String,
}

/// One clause of a predicate that a renaming touches. `old` equals `new` where it only keeps its place.
#[derive(Deserialize)]
pub struct Rewrite {
    pub memory: String,
    pub from: Group,
    pub old: String,
    pub to: Group,
    pub new: String,
    #[serde(default)]
    pub head: String,
    #[serde(default)]
    pub old_body: String,
    #[serde(default)]
    pub new_body: String,
    /// For a clause of a loaded file: what hides it there, and its line.
    pub hiding: Option<Hiding>,
    pub line: Option<u32>,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Obstacle {
    SeveralArities,
    Collision,
    OldIsOperator,
    NewIsOperator,
}

/// A clause that ZPM's files leave.
#[derive(Deserialize)]
pub struct Kept {
    pub text: String,
    #[serde(default)]
    pub assumptions: Vec<String>,
    #[serde(default)]
    pub sources: Vec<String>,
}
