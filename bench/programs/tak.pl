% Takeuchi's function: small integers, and a choice point for each call.
tak(X, Y, Z, Z) :- X =< Y.
tak(X, Y, Z, Result) :-
    X > Y,
    X1 is X - 1, Y1 is Y - 1, Z1 is Z - 1,
    tak(X1, Y, Z, A), tak(Y1, Z, X, B), tak(Z1, X, Y, C),
    tak(A, B, C, Result).

run(Result) :-
    forall(between(1, 11, _), tak(18, 12, 6, 7)),
    tak(18, 12, 6, Result).
