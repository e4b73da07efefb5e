% Naive reversal: calls and list unification, and nothing else.
joined([], Rest, Rest).
joined([Item|Items], Rest, [Item|All]) :- joined(Items, Rest, All).

reversed([], []).
reversed([Item|Items], All) :- reversed(Items, Front), joined(Front, [Item], All).

run(Result) :-
    numlist(1, 30, List),
    forall(between(1, 10000, _), reversed(List, _)),
    reversed(List, [Result|_]).
