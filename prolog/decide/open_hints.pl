/** <module> Hints where a missing fact was taken as false, and may only be unknown */

:- module(hornbox_open_hints,
          [ note_closed_facts/1,        % +Reasons
            subject_hint/1,             % -Hint
            closed_fact_hint/1          % -Hint
          ]).
:- use_module(library(lists), [member/2]).
:- use_module(library(solution_sequences), [limit/2]).
:- use_module('../analyse/call_graph', [reached_predicate/4]).
:- use_module('../analyse/rules', [called_head/3]).
:- use_module('../base/hint_events', []).
:- use_module('../base/host', [quietly/1]).
:- use_module('../explain/spellings', [other_spelling/2]).
:- use_module('../load/clauses/arithmetic', [within_inferences/2]).
:- use_module('../load/clauses/clauses', [compilable/3]).
:- use_module('../load/clauses/written', [question/1]).
:- use_module('../memory/declared/vocabulary', [askable_modes/3, askable_name/2, askable_predicate/2]).
:- use_module(edits, [fact_text/2]).
:- use_module(plain_run, [first_question/2]).
:- use_module(questions, [with_arguments/4]).

:- dynamic
    closed_fact/1.                      % Owner:Goal

%!  note_closed_facts(+Reasons) is det.
%   Whoever has declared nothing askable may not know that they have to. A predicate with no facts at all may be meant so too.
note_closed_facts(Reasons) :-
    forall(once(( member(reason(Module:Goal, false, _, _, _), Reasons),
                  called_head(Module, Goal, Owner:Head),
                  predicate_property(Owner:Head, number_of_rules(0)),
                  compound(Head),
                  functor(Head, Own, Arity),
                  \+ askable_modes(Owner, Own/Arity, _),
                  ( askable_name(_, _) -> predicate_property(Owner:Head, number_of_clauses(0)) ; true ),
                  compound_name_arguments(Head, Name, [Subject|Rest]),
                  atomic(Subject),
                  length(Rest, Count),
                  length(Any, Count),
                  Fact =.. [Name, Subject|Any],
                  \+ Owner:Fact
                )),
           assertz(closed_fact(Owner:Fact))).

%!  closed_fact_hint(-Hint) is semidet.
closed_fact_hint(hint(not_askable, goal, Cause, Fix)) :-
    closed_fact(Owner:Fact),
    fact_text(Owner:Fact, Text),
    format(string(Cause), "There is no ~w, and that counts as false. If it may only be unknown, declare it askable.", [Text]),
    Fact =.. [Name, _|Values],
    findall(", -", member(_, Values), Answers),
    atomic_list_concat(Answers, Modes),
    format(string(Fix), ":- askable(~q(+~w)).", [Name, Modes]).

%!  subject_hint(-Hint) is semidet.
%   The goal is about somebody who has no facts, or about anybody, and a subject that has facts is spelt nearly so.
subject_hint(hint(Code, goal, Cause, Fix)) :-
    question(written((?- Goal), Names, Module, _, _)),
    compound(Goal),
    arg(Position, Goal, Given),
    (   member(Spelt=Variable, Names),
        Variable == Given
    ->  atom_length(Spelt, Length),
        Length >= 3,
        Code = capitalised_name,
        format(string(Cause), "~w starts with a capital, so it is a variable and stands for anybody.", [Spelt])
    ;   ( atom(Given) ; string(Given) ),
        \+ is_subject(Given),
        Code-Spelt = near_miss-Given,
        format(string(Cause), "Nothing is known of ~q, and there are facts under another spelling.", [Given])
    ),
    ( downcase_atom(Spelt, Subject) ; other_spelling(Spelt, Subject) ),
    is_subject(Subject),
    !,
    with_arguments(Goal, [Position], [Subject], Mended),
    fact_text(Module:Mended, Fix).

is_subject(Subject) :-
    limit(50, askable_predicate(Owner, Name/Arity)),
    Arity > 0,
    functor(Fact, Name, Arity),
    arg(1, Fact, Subject),
    clause(Owner:Fact, true),
    !.

hornbox_hint_events:hint_about(outcome(Status), hint(open_question, goal, Cause, Fix)) :-
    Status \== paused,
    \+ nb_current(hornbox_decided, true),
    once(askable_name(_, _)),
    question(written((?- Written), _, Module, _, Text)),
    compilable(Module, ('$goal' :- Written), (_ :- Goal)),
    % Whoever looks the fact up can see that it is not there.
    \+ ( called_head(Module, Goal, Asked:Head), functor(Head, Name, Arity), askable_modes(Asked, Name/Arity, _) ),
    once(( reached_predicate(Module, Goal, 50, Owner:Indicator), askable_modes(Owner, Indicator, _) )),
    quietly(within_inferences(first_question(Module:Goal, question(Defining, Row, _, _)), 30_000)),
    fact_text(Defining:Row, Open),
    format(string(Cause), "Nobody has answered ~w, and this call took it as false. `decide` tells false from not known.", [Open]),
    format(string(Fix), "Call `decide` with the goal ~w", [Text]).
