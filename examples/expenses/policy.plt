:- begin_tests(expenses).

test(within_the_cap) :-
    paid(c1).
test(over_the_cap, fail) :-
    paid(c3).
test(approved_by_another, setup(assertz(user:approved(c3, bea)))) :-
    paid(c3).
test(approved_by_oneself, [setup(assertz(user:approved(c3, amir))), Found == self_approved(c3)]) :-
    integrity_violation(Found).

:- end_tests(expenses).
