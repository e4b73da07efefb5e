:- meta_predicate twice(0).
twice(Goal) :- Goal, Goal.

wins(X) :- move(X, Y), \+ wins(Y).
move(X, Y) :- step(X, Y).
step(1, 2).
noisy :- move(_, _), nb_setval(key, 1).

:- begin_tests(analyse).
:- use_module('/hornbox/analyse/call_graph').
:- use_module('/hornbox/analyse/forms').
:- use_module('/hornbox/analyse/mapping').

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

test(grammar_bodies, Body == phrase((new, [old], {new}, \+ new(1) ; user:new), [])) :-
    renamed(phrase((old, [old], {old}, \+ old(1) ; user:old), []), Body).
test(own_meta_predicates, Body == twice(new)) :-
    renamed(twice(old), Body).

test(forms, Forms =@= [unknown, unknown, if(->, a, b, fail), or(_, b), in(lists, a), not(a), collect(setof, x, y^a, z), select(a)]) :-
    maplist(goal_form(user), [_, _:a, (a -> b), (_ ; b), lists:a, not(a), setof(x, y^a, z), call_nth(a, 1)], Forms).
test(a_form_binds_nothing, Goal =@= (_ ; _)) :-
    Goal = (_ ; _),
    goal_form(user, Goal, _).
test(a_name_that_the_memory_has_taken, Form == call) :-
    hornbox_predicates:note_source_clauses(scratch, offset/2),
    goal_form(scratch, offset(1, a), Form).

test(ways, all(Way-Name == [positive-a, tested-b, positive-c, negated-d, aggregated-e, negated-f])) :-
    goal_part(user, (a, (b -> c ; \+ d), setof(X, Y^(e(X, Y), forall(f, true)), _)), Way, _:Goal),
    functor(Goal, Name, _),
    atom_length(Name, 1).
test(what_only_a_run_can_tell, all(Goal == [a])) :-
    member(Goal, [a, call(_), maplist(_, []), phrase((a, _), []), assertz(a), format("~@", [a])]),
    \+ goal_part(user, Goal, unknown).
test(nearest_first, all(Name == [wins, move, step])) :-
    reached_predicate(user, wins(_), infinite, _:Name/_).
test(cycles, all(Found == [negated-wins/1])) :-
    recursive_call([user:wins/1, user:move/2], _, Way, _:Callee, _),
    Found = Way-Callee.

harmless(Module, Goal, Next) :-
    \+ has_side_effect(Goal),
    ( called_predicate(Module, Goal, Predicate) -> Next = Predicate ; Next = leaf ).

test(purity, all(Goal == [wins(1)])) :-
    trie_new(Known),
    member(Goal, [noisy, wins(1), twice(wins(1))]),
    reaches_only(harmless, Known, body(user, Goal)).

:- end_tests(analyse).
