//! The tool `decide`.

mod answers;
mod brute_force;
mod outcomes;
mod proofs;
mod random_policies;
mod replies;

use serde_json::{Value, json};

use crate::support::Client;

const GRANT: &str = r#":- askable(age(+, -)).
:- askable(income(+, -)).
:- askable(owns_home(+)).
:- changeable(income/2).
:- changeable(owns_home/1).
:- says(adult(P), "{P} is an adult", "{P} is under age").
:- says(low_income(P), "{P} has a low income", "{P} earns too much").
:- says(owns_home(P), "{P} owns a home", "{P} owns no home").
eligible(P) :- adult(P), low_income(P), \+ owns_home(P).
% 2.1 An applicant is at least 18.
adult(P) :- age(P, A), A >= 18.
low_income(P) :- pensioner(P), income(P, I), I =< 40000.
% 2.2 Income is at most 30,000.
low_income(P) :- income(P, I), I =< 30000.
pensioner(eve).
"#;

fn decide(server: &mut Client, goal: &str, program: &str) -> Value {
    server.call("decide", json!({"goal": goal, "program": program}))
}

/// The field `name` of each item of a list that a reply may have left out.
fn each<'a>(list: &'a Value, name: &str) -> Vec<&'a str> {
    list.as_array().into_iter().flatten().map(|item| item[name].as_str().unwrap_or_default()).collect()
}
