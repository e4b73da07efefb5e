/** <module> The engine's own run of a goal, up to the first open question

If it meets none, its result holds under all answers. That settles a goal that evaluation.pl cannot follow.
*/

:- module(hornbox_plain_run,
          [ plain_outcome/2,            % +Module:Goal, -Outcome
            first_question/2            % +Module:Goal, -Question
          ]).
:- use_module(library(lists), [nth1/3]).
:- use_module(library(prolog_wrap), [wrap_predicate/4]).
:- use_module('../engine/interception', [intercept_as/5]).
:- use_module('../memory/predicates', [defining_module/3]).
:- use_module(questions, [has_whole_key/2, is_closed/2, is_empty_cell/3, subject/3, with_arguments/4]).
:- use_module('../solve/solve', [solution/3]).
:- use_module('../memory/declared/vocabulary', [askable_modes/3, askable_predicate/2]).
:- use_module('../solve/plans/switching', [at_best_speed/3, at_best_speed/5]).

%!  plain_outcome(+Goal, -Outcome) is det.
%   Outcome is `yes`, `no`, `undefined`, `unwatched`, or open(Question), as question(Owner, Row, Positions, none).
plain_outcome(Goal, Outcome) :-
    forall(askable_predicate(Owner, Name/Arity),
           ( functor(Head, Name, Arity),
             wrap_predicate(Owner:Head, hornbox_decide, Wrapped, ( hornbox_plain_run:note_call(Owner, Head), Wrapped ))
           )),
    forall(( askable_predicate(_, _) -> ( Reading = clause(Subject, _) ; Reading = clause(Subject, _, _) ) ),
           intercept_as(hornbox_decide, Reading, _, Original,
                        ( strip_module(Subject, Module, Plain), hornbox_plain_run:note_call(Module, Plain), Original ))),
    forall(( askable_predicate(_, _) -> escapes_watching(Escape) ),
           intercept_as(hornbox_decide, Escape, _, Original, ( hornbox_plain_run:note_escape, Original ))),
    abolish_all_tables,
    nb_setval(hornbox_first_open, watching),
    catch(( \+ \+ ( solution(at_best_speed(some, [], Goal), Truth, _), nb_setval(hornbox_truth, Truth) ) -> nb_getval(hornbox_truth, Found)
          ; Found = false ), Ball, true),
    nb_getval(hornbox_first_open, First),
    nb_setval(hornbox_first_open, idle),
    (   First \== watching
    ->  ( atom(First) -> Outcome = unwatched ; Outcome = open(First) )
    ;   nonvar(Ball)
    ->  throw(Ball)
    ;   memberchk(Found-Outcome, [true-yes, false-no, undefined-undefined])
    ).

%!  first_question(+Goal, -Question) is semidet.
%   The first about a known subject that any of its answers meets.
first_question(Goal, Question) :-
    b_setval(hornbox_known_subjects, true),
    plain_outcome(\+ ( Goal, fail ), open(Question)).

%   Another engine does not share the watch, and a limit would count the watching too.
escapes_watching(step(create_engine)).
escapes_watching(call_with_depth_limit(_, _, _)).
escapes_watching(call_with_inference_limit(_, _, _)).

note_escape :-
    ( nb_current(hornbox_first_open, watching) -> nb_setval(hornbox_first_open, unwatched) ; true ).

%   A goal may catch what this throws, so the question is noted too.
note_call(Module, Goal) :-
    (   nb_current(hornbox_first_open, watching),
        callable(Goal),
        functor(Goal, Name, Arity, _),
        defining_module(Module, Name/Arity, Owner),
        askable_modes(Owner, Name/Arity, Modes)
    ->  nb_setval(hornbox_first_open, idle),
        (   copy_term_nat(Goal, Plain),
            open_question(Owner, Plain, Modes, Question)
        ->  nb_setval(hornbox_first_open, Question),
            throw(hornbox_open_question)
        ;   nb_setval(hornbox_first_open, watching)
        )
    ;   true
    ).

open_question(Owner, Goal, Modes, question(Owner, Row, Positions, none)) :-
    subject(Goal, Modes, Subject),
    \+ ( nb_current(hornbox_known_subjects, true), \+ has_whole_key(Subject, Modes) ),
    \+ is_closed(Owner, Subject),
    (   copy_term(Subject, Stored),
        clause(Owner:Stored, true),
        is_empty_cell(Stored, Modes, Position)
    ->  Positions = [Position],
        with_arguments(Stored, Positions, _, Row)
    ;   \+ ( has_whole_key(Subject, Modes), clause(Owner:Subject, true) ),
        Row = Subject,
        findall(Answer, nth1(Answer, Modes, answer(_)), Positions)
    ).
