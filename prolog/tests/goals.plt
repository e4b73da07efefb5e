:- begin_tests(goals).
:- use_module('/hornbox/memory/goals').

renamed(Body0, Body) :-
    map_goals(rename, user, Body0, Body).

rename(_, Old, New) :-
    Old =.. [old|Arguments],
    New =.. [new|Arguments].

test(control, Body == (new -> \+ new ; new(1))) :-
    renamed((old -> \+ old ; old(1)), Body).
test(data_is_left_alone, Body == findall(old, new(old), [old])) :-
    renamed(findall(old, old(old), [old]), Body).
test(closures, Body == (maplist(new(1), []), call(new, 2), phrase(new, []))) :-
    renamed((maplist(old(1), []), call(old, 2), phrase(old, [])), Body).
test(existential_variables, Body == setof(X, Y^new(X, Y), [])) :-
    renamed(setof(X, Y^old(X, Y), []), Body).
test(lambdas, Body == maplist([X]>>new(X), [])) :-
    renamed(maplist([X]>>old(X), []), Body).
test(unknown_closure, fail) :-
    extended_goal(_, [a], _).

:- end_tests(goals).
