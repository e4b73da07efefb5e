//! Hornbox as a Rust library: `cargo run --example library`.

use std::error::Error;
use std::fs;

use hornbox::{Diff, ErrorKind, Load, Options, Outcome, Query, Remember, Verdict, WarningCode, Workspace};

const POLICY: &str = "
:- askable(has_receipt(+)).
approved(Id) :- claim{id: Id, amount: Amount}, Amount =< 50.
approved(Id) :- claim{id: Id, amount: Amount}, Amount =< 180, has_receipt(Id).

:- begin_tests(policy).
test(small_claims_need_nothing, nondet) :- approved(c1).
:- end_tests(policy).
";

fn main() -> Result<(), Box<dyn Error>> {
    let project = tempfile::tempdir()?;
    fs::write(project.path().join("claims.csv"), "c1;12,50\nc2;170,00\n")?;
    fs::write(project.path().join("policy.pl"), POLICY)?;
    let workspace = Workspace::open(Options::new(project.path()))?;
    workspace.load_with(&Load {
        predicate: Some("claim".into()),
        separator: Some(";".into()),
        header: Some(false),
        columns: Some("id, amount".into()),
        ..Load::new("claims.csv")
    })?;
    let loaded = workspace.load("policy.pl", None)?;

    let decision = workspace.decide(&Query::new("approved(c2)"))?.decision;
    assert_eq!(decision.outcome, Outcome::Open);
    println!("To decide c2, ask: {}", decision.ask[0].goal);

    // The goal is checked and the clause added in one step, so no claim is paid twice.
    let pay = |id: &str| {
        let guarded = workspace.only_if(format!("approved({id}), \\+ paid({id})"));
        guarded.remember(&Remember::new(format!("paid({id}).")))
    };
    workspace.remember(&Remember::new(":- dynamic paid/1. has_receipt(c2)."))?;
    pay("c2")?;
    assert_eq!(pay("c2").map(drop).map_err(|error| error.kind), Err(ErrorKind::Conflict));

    let [lost, gained] = workspace.diff(&Diff::of(Query::new("approved(Id)")).since(loaded.revision))?.items;
    assert_eq!((lost.len(), gained.len()), (0, 1));
    println!("Approved since the policy was loaded: {}", gained[0]);

    let tested = workspace.test(&Query::default(), None)?;
    assert_eq!(Vec::from_iter(tested.cases.iter().map(|case| case.outcome.verdict)), [Verdict::Passed]);

    let tried = workspace.dry_run().remember(&Remember::new("late(Id) :- paid(Idd)."))?;
    let warning = tried.warnings.iter().find(|warning| warning.code == WarningCode::Singleton);
    println!("A dry run warns: {}", warning.ok_or("there is no warning")?);
    Ok(())
}
