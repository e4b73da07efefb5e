//! `rounded` and `shares`.

use serde_json::json;

use super::{assert_values, load, refusal};
use crate::support::{Project, assert_has};

#[test]
fn each_mode_rounds_as_it_says_and_shares_add_up() {
    let mut server = Project::new().serve();
    assert_values(&mut server, &[("rounded(2.675, 2, X)", "2.68"), ("rounded(1.005 * 1000, 0, X)", "1005")]);
    server.remember(":- decimals(exact).");
    let modes = |value| format!("member(_M, [half_up, half_even, up, down]), rounded({value}, 2, _M, X)");
    assert_values(
        &mut server,
        &[
            (&modes("2.665"), "2.67 2.66 2.67 2.66"),
            (&modes("-2.675"), "-2.68 -2.68 -2.68 -2.67"),
            (&modes("1 / 3"), "0.33 0.33 0.34 0.33"),
            (&modes("-0.001"), "0 0 -0.01 0"),
            ("rounded(1250, -2, X)", "1300"),
            ("rounded(sqrt(2), 3, X), rational(X)", "1.414"),
            ("shares(100, [1, 1, 1], 2, X)", "[33.34,33.33,33.33]"),
            ("shares(-0.05, [3, 0, 7], 2, X)", "[-0.02,0,-0.03]"),
            ("shares(10, [0.1, 0.25, 0.65], 0, X)", "[1,3,6]"),
        ],
    );
    assert_has(refusal(&mut server, "rounded(1, 2, nearest, X)"), &["half_even"]);
    assert_has(refusal(&mut server, "shares(0.005, [1], 2, X)"), &["round it first"]);
    assert_has(refusal(&mut server, "shares(1, [0, 0], 2, X)"), &["above zero"]);
}

#[test]
fn a_memory_may_have_its_own_predicates_of_these_names() {
    let mut server = Project::new().serve();
    server.remember("missing(keys). rounded(a, b, c). shares(ann, acme, 10, 2024).");
    assert_values(&mut server, &[("missing(X)", "keys"), ("rounded(a, b, X)", "c"), ("shares(X, _, _, _)", "ann")]);
}

#[test]
fn decide_follows_them_to_the_penny() {
    let mut server = Project::new().serve();
    server.remember(
        ":- askable(net(+, -between(0.0, 200.0))).
         within(C) :- net(C, N), rounded(N * 1.2, 2, G), G =< 36.12.
         never(C) :- net(C, N), rounded(N, 2, down, R), R > N.
         fair(C) :- net(C, N), rounded(N, 2, R), shares(R, [1, 1], 2, [A, B]), A - B =< 0.01.",
    );
    for (goal, outcome) in [("within(a)", "open"), ("never(a)", "no"), ("fair(a)", "yes")] {
        let decision = server.call("decide", json!({"goal": goal}));
        assert_eq!(decision["outcome"], outcome, "{goal}: {decision}");
    }
    let open = server.call("decide", json!({"goal": "within(a)"}));
    for outcome in ["yes", "no"] {
        let program = &open["scenarios"][outcome]["program"];
        assert!(!program.as_str().unwrap().contains('r'), "{program}");
        assert_eq!(server.call("decide", json!({"goal": "within(a)", "program": program}))["outcome"], outcome);
    }
}

#[test]
fn the_smallest_change_is_the_nearest_amount_under_rounding_too() {
    let project = Project::new();
    let mut server = project.serve();
    load(&project, &mut server, "bill.csv", "id,amount\na,50.25\nc,130.00\n");
    server.remember(
        ":- changeable(bill/2).
         capped(I) :- bill{id: I, amount: A}, rounded(A * 1.175, 2, G), G =< 100.
         split(I) :- bill{id: I, amount: A}, shares(A, [1, 1, 1], 2, [P|_]), P =< 33.33.",
    );
    for (goal, nearest) in [("capped(c)", "bill(c, 85.11)"), ("split(c)", "bill(c, 99.99)")] {
        assert_has(&server.call("decide", json!({"goal": goal}))["changes"], &[nearest]);
    }
}
