/** <module> The hints that `check` gives, for all the clauses of a memory */

:- module(hornbox_review,
          [ review_memory/1,            % +Home
            reviewed_hint/1             % -Hint
          ]).
:- use_module(library(solution_sequences), [distinct/2, limit/2]).
:- use_module('../explain/citations', [ask_about/3, citation_sources/2, citation_text/2]).
:- use_module('../explain/lint', [own_head/3]).
:- use_module('../memory/origins', [clause_file/3]).
:- use_module('../base/hint_events', [wants_hints/0, with_steps/2]).
:- use_module(mistakes, [may_have_mistake/1, mistake_hint/3]).
:- use_module('../load/clauses/written', [clause_written/3, nameless_written/3]).

:- dynamic
    found/1,                            % Hint
    doubted/2.                          % Written without names, the citation that will have its text

%!  review_memory(+Home) is det.
review_memory(Home) :-
    forall(( wants_hints, limit(2000, doubtful_clause(Home, Module, Clause)) ), review(Module, Clause)).

%   Facts are alike, so the first of them stand for the rest.
doubtful_clause(Home, Module, Clause) :-
    own_head(Home, Module, Head),
    limit(200, clause(Module:Head, Body, Clause)),
    (   Body == true
    ->  once(( compound(Head), arg(_, Head, Argument), \+ atomic(Argument) )),
        Term = Head
    ;   Term = (Head :- Body)
    ),
    with_steps(2000, may_have_mistake(written(Term, [], Module, place(none), unknown))).

review(Module, Clause) :-
    (   clause_file(Clause, _, _)
    ->  forall(( clause_written(Module, Clause, Written), \+ arg(5, Written, unknown), checked_hint(Written, Hint) ),
               assertz(found(Hint)))
    ;   nameless_written(Module, Clause, Written),
        ask_about(Module, Clause, Citation),
        assertz(doubted(Written, Citation))
    ).

checked_hint(Written, Hint) :-
    with_steps(2000, mistake_hint(Written, none, Hint)).

%!  reviewed_hint(-Hint) is nondet.
%   Once the host has answered for the remembered clauses.
reviewed_hint(Hint) :-
    distinct(Hint, ( found(Hint) ; remembered_hint(Hint) )).

remembered_hint(Hint) :-
    doubted(written(_, _, Module, Unlabelled, _), Citation),
    citation_text(Citation, Text),
    catch(term_string(Term, Text, [module(Module), variable_names(Names)]), error(_, _), fail),
    (   citation_sources(Citation, [Source|_])
    ->  Origin = place(Source)
    ;   Origin = Unlabelled
    ),
    checked_hint(written(Term, Names, Module, Origin, Text), Hint).
