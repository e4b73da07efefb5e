:- begin_tests(solver).
:- use_module('/hornbox/decide/formulas').
:- use_module('/hornbox/decide/notes').
:- use_module('/hornbox/decide/solver').

flag_of(Questions, Formula) :-
    new_variable(flag, Questions, _, Variable),
    flag_formula(Variable, Formula).

%   Low =< X =< High, with X of that Kind.
between_bounds(Kind, Low, High, X, Formulas) :-
    new_variable(Kind, 1, _, X),
    Negated is -High,
    maplist(at_most_zero, [[X-(-1)]+Low, [X-1]+Negated], Formulas).

outcome(Formulas, Name) :-
    satisfy(Formulas, [], Result),
    functor(Result, Name, _).

test(a_model_has_only_the_answers_that_it_needs, Count == 1) :-
    with_new_notes(( maplist(flag_of, [1, 2], Flags), any_of(Flags, Either), satisfy([Either], [], model(Model)),
                     model_questions(Model, Questions) )),
    Count is popcount(Questions).
test(a_clash_names_only_its_causes, Causes == 0b101) :-
    with_new_notes(( maplist(flag_of, [1, 2], [A, B]), NotA is -A, satisfy([A, B, NotA], [], clash(Causes)) )).
test(only_a_real_lies_between_neighbours, Outcomes == [clash, model]) :-
    findall(Outcome,
            ( member(Kind, [integer, real]),
              with_new_notes(( between_bounds(Kind, 1r3, 2r3, _, Formulas), outcome(Formulas, Outcome) ))
            ),
            Outcomes).
test(a_number_keeps_its_bounds, Number == 18) :-
    with_new_notes(( between_bounds(integer, 18, 18, X, Formulas), satisfy(Formulas, [], model(Model)),
                     model_number(Model, X, Number) )).

random_clause(Count, Literals) :-
    findall(Sign-Place, ( between(1, 3, _), random_member(Sign, [1, -1]), random_between(1, Count, Place) ), Literals).

clause_formula(Flags, Literals, Formula) :-
    findall(Signed, ( member(Sign-Place, Literals), nth1(Place, Flags, Flag), Signed is Sign * Flag ), Parts),
    any_of(Parts, Formula).

has_model(Clauses) :-
    length(Signs, 5),
    maplist([Sign]>>member(Sign, [1, -1]), Signs),
    forall(member(Literals, Clauses), ( member(Sign-Place, Literals), nth1(Place, Signs, Sign) )).

test(it_agrees_with_trying_everything, Wrong == []) :-
    set_random(seed(25)),
    findall(Clauses,
            ( between(1, 60, _),
              findall(Literals, ( between(1, 22, _), random_clause(5, Literals) ), Clauses),
              ( has_model(Clauses) -> Expected = model ; Expected = clash ),
              \+ with_new_notes(( maplist(flag_of, [1, 2, 4, 8, 16], Flags), maplist(clause_formula(Flags), Clauses, Formulas),
                                  outcome(Formulas, Expected) ))
            ),
            Wrong).

:- end_tests(solver).
