:- table shortest(_, min), reached/1, filling/1.
shortest(a, 2).
shortest(a, 1).
reached(a).
filling(Seen) :- ( hornbox_tabling:is_filling_table -> Seen = yes ; Seen = no ).

choice(X) :- X = 1, fail.
choice(X) :- X = 2.

:- begin_tests(engine).
:- use_module('/hornbox/engine/attributes').
:- use_module('/hornbox/engine/compiler').
:- use_module('/hornbox/engine/coverage').
:- use_module('/hornbox/engine/factoring').
:- use_module('/hornbox/engine/tabling').

test(attributes, Values == [1, 2, 1]) :-
    maplist(assertz, [scratch:mixed(1), scratch:(mixed(X) :- X > 1)]),
    maplist(attribute(scratch:mixed(_)), [dynamic, number_of_clauses, number_of_rules], Values).
test(only_facts_are_no_rules, fail) :-
    assertz(scratch:fact(1)),
    has_rules(scratch:fact(_)).
test(asking_links_nothing, fail) :-
    ignore(attribute(scratch:pairs_keys(_, _), defined, _)),
    is_linked(scratch:pairs_keys(_, _)).
test(linking_loads_a_library, From == pairs) :-
    link_predicate(scratch:pairs_values(_, _)),
    attribute(scratch:pairs_values(_, _), imported, From).
test(an_unknown_name_is_cheap_to_ask_about, true(After - Before < 1000)) :-
    statistics(inferences, Before),
    \+ predicate_property(scratch:unheard_of(_), meta_predicate(_)),
    statistics(inferences, After).
test(a_predicate_can_be_made_static, Dynamic == 0) :-
    assertz(scratch:frozen(1)),
    set_attribute(scratch:frozen(_), dynamic, false),
    attribute(scratch:frozen(_), dynamic, Dynamic).

test(modes_leave_the_variant, Arguments == [a]) :-
    table_variant(user:shortest(a, _), Variant),
    Variant =.. [_|Arguments].
test(modes, all(Goal == [shortest(a, 1)])) :-
    member(Goal, [shortest(a, 1), reached(a)]),
    has_modes(user:Goal).
test(the_best_value, Position-Best == 2-min) :-
    best_value(user:shortest(_, _), Position, Best).
test(the_size_of_a_term, all(Cells == [100])) :-
    member(Cells, [3, 100]),
    is_smaller_than(Cells, f(g(a), b)).
test(no_solutions_have_no_extreme, all(Goal == [])) :-
    member(Goal, [aggregate_all(max(_), fail, 100), aggregate_all(min(_ + 1), fail, _)]),
    call(Goal).
test(filling, Inside-Outside == yes-no) :-
    filling(Inside),
    ( is_filling_table -> Outside = yes ; Outside = no ).

test(the_module_is_put_back, Inside-After == scratch-Before) :-
    source_module(Before),
    keeping_modules(( work_in_module(scratch), source_module(Inside) )),
    source_module(After).
test(a_recorded_clause_has_its_place, Place == 'made.pl':7) :-
    record_clause('made.pl', 'made.pl':7, scratch:made(1), Clause),
    clause_property(Clause, file(File)),
    clause_property(Clause, line_count(Line)),
    Place = File:Line.
test(a_declaration, Dynamic == 1) :-
    run_declaration(scratch, dynamic(scratch:declared/1)),
    attribute(scratch:declared(_), dynamic, Dynamic).

test(only_a_clause_that_succeeds_has_exited, Numbers == [2]) :-
    counting_exits(once(choice(_))),
    findall(Number, ( has_exited(Clause), nth_clause(user:choice(_), Number, Clause) ), Numbers).
test(a_term_that_contains_itself, Skeleton-Parts =@= Y-[Y = f(Y)]) :-
    X = f(X),
    shared_parts(X, Skeleton, Parts).
test(each_step_is_still_there, all(Gone == [])) :-
    hornbox_interception:step(Gone, Head),
    \+ attribute(system:Head, defined, 1).

:- end_tests(engine).
