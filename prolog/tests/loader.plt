:- begin_tests(loader).
:- use_module('/hornbox/load/clauses/clauses').
:- use_module('/hornbox/load/loader').

loaded(Text, Goal) :-
    gensym('/program/text', File),
    load_program(user, File, Text, Module),
    call(Module:Goal).

test(a_second_file_adds_to_a_predicate, all(X == [1, 2])) :-
    loaded("joined(1).", true),
    loaded("joined(2).", joined(X)).
test(clauses_need_not_stand_together, all(X == [1, 2])) :-
    loaded("apart(1). between_them. apart(2).", apart(X)).
test(a_directive_sees_the_clauses_above_it, all(X == [1])) :-
    loaded("early(1). :- forall(early(X), assertz(seen(X))). early(2).", seen(X)).
test(a_module_keeps_what_it_does_not_export, Found == [shown]) :-
    loaded(":- module(part, [shown/0]). shown :- kept. kept.", shown),
    findall(Name, ( member(Name, [shown, kept]), current_predicate(user:Name/0) ), Found).
test(a_syntax_error_has_its_line, throws(hornbox_error(syntax, _, _))) :-
    loaded("fine.\nbroken(.", true).
test(an_iso_predicate_cannot_be_redefined, throws(hornbox_error(permission, _, _))) :-
    loaded("atom_length(a, 2).", true).
test(indicators, Indicators == [a/1, a/3, a/1, a/2]) :-
    maplist(clause_indicator, [(a(1) :- b), (a(1) --> b), (a(X), X > 1 => b), (a, [x] --> b)], Indicators).

:- end_tests(loader).
