//! The manual and the prompts, as the server offers them.

pub const LICENSE: &str = include_str!("../../../LICENSE");

macro_rules! pages {
    ($($name:literal),*) => {
        [("readme", include_str!("../../../README.md")), $(($name, include_str!(concat!("../../../docs/", $name, ".md")))),*]
    };
}

pub const PAGES: &[(&str, &str)] = &pages!(
    "guide",
    "glossary",
    "troubleshooting",
    "install",
    "proof-view",
    "query",
    "hints",
    "memories",
    "loading",
    "tables",
    "spreadsheets",
    "values",
    "calendar",
    "decision-tables",
    "large-tables",
    "plans",
    "saving",
    "explain",
    "decide",
    "proofs",
    "gate",
    "constraints",
    "reviewing",
    "erasing",
    "git",
    "declared-tools",
    "coming-from",
    "command-line",
    "teams",
    "elsewhere",
    "security",
    "store",
    "architecture",
    "guest",
    "performance"
);

pub struct Prompt {
    pub name: &'static str,
    /// The name that swipl-mcp-server's code gives it.
    pub alias: Option<&'static str>,
    pub description: &'static str,
    /// Its name, and whether it is required.
    pub argument: Option<(&'static str, bool)>,
    /// With `{argument}`, `{tools}` and `{schema}` to fill in.
    pub template: &'static str,
}

pub const PROMPTS: [Prompt; 6] = [
    Prompt {
        name: "init_expert",
        alias: Some("prolog_init_expert"),
        description: "Work on a project as a Prolog expert",
        argument: Some(("task", false)),
        template: "Act as an expert in SWI-Prolog. Let Prolog do the reasoning, and report what it found, not what you \
            expect. Reuse the predicates that exist before you add new ones.\n\n{tools}\n\n{schema}\n\nTask: {argument}",
    },
    Prompt {
        name: "quick_reference",
        alias: Some("prolog_quick_reference"),
        description: "Prolog's syntax and built-ins, and a tour of this server",
        argument: None,
        template: "Give me a short tour of Prolog on this server, with one working example of each tool.\n\n\
            Facts: parent(tom, bob). Rules: grand(X, Z) :- parent(X, Y), parent(Y, Z). Variables start with a capital; quote \
            'Other Text'. Comma is and, semicolon is or, \\+ is not. Numbers: is, =:=, <, =<. Collect with findall/3, \
            setof/3 and aggregate_all/3. Lists: member/2, append/3, length/2, msort/2, maplist/3. Constraints need \
            :- use_module(library(clpfd)). Left recursion needs :- table name/arity.\n\n{tools}",
    },
    Prompt {
        name: "analyze_kb",
        alias: Some("prolog_analyze_knowledge_base"),
        description: "Review the stored clauses and suggest improvements",
        argument: None,
        template: "Review this knowledge base. Look for calls to undefined predicates, two names for one idea, facts that \
            contradict each other, and recursion that may not end. Confirm each finding with a query, and change nothing \
            until I agree.\n\n{schema}\n\n{tools}",
    },
    Prompt {
        name: "expert_reasoning",
        alias: None,
        description: "Work through a hard logical problem",
        argument: Some(("task", false)),
        template: "Solve this with Prolog. List the entities and constraints, write each constraint as one goal, and ask \
            for more than one answer to learn whether the solution is unique. If there is none, drop constraints one at a \
            time to find the conflict.\n\n{tools}\n\nProblem: {argument}",
    },
    Prompt {
        name: "kb_builder",
        alias: Some("prolog_knowledge_base_builder"),
        description: "Model a domain, step by step",
        argument: Some(("domain", true)),
        template: "Build a knowledge base for this domain: {argument}\n\nStart from the questions that it must answer. Store \
            one fact for each observation, derive the rest with rules, and write integrity_violation/1 rules for what must \
            never hold. Test each rule with a true case and a false one.\n\n{schema}\n\n{tools}",
    },
    Prompt {
        name: "query_optimizer",
        alias: Some("prolog_query_optimizer"),
        description: "Speed up a goal",
        argument: Some(("query", true)),
        template: "Make this goal faster without changing its answers: {argument}\n\nPut the most selective goals first, test \
            as early as the variables allow, table repeated subgoals, and replace generate-and-test with constraints. \
            Compare the answers before and after; time/1 prints the cost.\n\n{schema}\n\n{tools}",
    },
];
