% A fare table with three mistakes, which `hornbox check` finds.
:- askable(age(+, -between(0, 120))).
:- decision(fare(+, -)).

fare(P, 0) :- age(P, A), A < 5.
fare(P, 10) :- age(P, A), A > 5, A =< 65.
fare(P, 4) :- age(P, A), A >= 65.
fare(P, 1) :- age(P, A), A > 120.
