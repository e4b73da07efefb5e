/** <module> Problems that can be seen in rules without running them */

:- module(hornbox_lint,
          [ rule_problem/2              % +Module, -Problem
          ]).
:- use_module(library(lists), [member/2]).
:- use_module(library(occurs), [sub_term/2]).
:- use_module(library(solution_sequences), [distinct/2, limit/2]).
:- use_module('../memory/canonical', [written_clause/3]).
:- use_module('../memory/goals', [called_goal/3]).
:- use_module('../load/libraries', [autoloadable/2]).
:- use_module('../memory/memories').
:- use_module('../load/reader', [program_singletons/3]).
:- use_module('../solve/unknown', [unknown_message/3]).
:- use_module(citations, [ask_about/3, cite/3]).
:- use_module(proof, [rule_parts/4]).

:- dynamic
    calls/4.                            % Way (any, first or negated), Caller, Callee, Clause

%!  rule_problem(+Module, -Problem) is nondet.
%   Problem is problem(Severity, Kind, Citation, Message).
rule_problem(Module, Problem) :-
    forall(call_edge(Module, Way, Caller, Callee, Clause), assertz(calls(Way, Caller, Callee, Clause))),
    (   unknown_call(Module, Problem)
    ;   left_recursion(Module, Problem)
    ;   negative_loop(Module, Problem)
    ;   singletons(Module, Problem)
    ;   odd_name(Module, Problem)
    ).

own_head(Module, Head) :-
    own_predicate(Module, Name/Arity),
    functor(Head, Name, Arity).

own_rule(Module, Head, Body, Clause) :-
    own_head(Module, General),
    \+ predicate_property(Module:General, number_of_rules(0)),
    clause(Module:General, _, Clause),
    rule_parts(Module, Clause, Head, Body),
    Body \== true.

call_edge(Module, Way, Module:Name/Arity, Owner:Called/Count, Clause) :-
    own_rule(Module, Head, Body, Clause),
    functor(Head, Name, Arity, _),
    (   Way = any,
        called_goal(Module, Body, Owner:Goal)
    ;   Way = first,
        first_goal(Module, Body, Owner:Goal),
        ( is_grammar_rule(Module, Clause) ; \+ descends(Head, Goal), \+ meets_cut(Head, Owner:Goal) )
    ;   Way = negated,
        called_goal(Module, Body, Inner:Negation),
        memberchk(Negation, [\+ _, not(_), forall(_, _)]),
        called_goal(Inner, Negation, Owner:Goal)
    ),
    functor(Goal, Called, Count, _).

first_goal(Module, Body, First) :-
    callable(Body),
    (   memberchk(Body, [(Left, _), (Left -> _), (Left *-> _), \+ Left, once(Left)])
    ->  first_goal(Module, Left, First)
    ;   Body = (Left ; Right)
    ->  ( first_goal(Module, Left, First) ; first_goal(Module, Right, First) )
    ;   strip_module(Module:Body, Owner, Goal),
        callable(Goal),
        First = Owner:Goal
    ).

%   The call gets a part of one of the head's arguments, or the head picks out one value.
descends(Head, Goal) :-
    compound(Head),
    arg(Position, Head, Argument),
    nonvar(Argument),
    (   compound(Goal),
        arg(Position, Goal, Passed)
    ->  Passed \== Argument,
        (   nonvar(Passed)
        ;   sub_term(Part, Argument),
            Part == Passed
        )
    ;   compound(Argument)
    ),
    !.

%   A grammar rule's arguments are usually its results, so only reading input is progress.
is_grammar_rule(Module, Clause) :-
    (   clause_origin(Clause, named(Rule, _))
    ->  true
    ;   written_clause(Module, Clause, Rule)
    ),
    Rule = (_ --> _).

%   A call with other arguments, such as a default, that a clause commits to at once.
meets_cut(Head, Owner:Goal) :-
    Goal \=@= Head,
    functor(Goal, Name, Arity, _),
    own_predicate(Owner, Name/Arity),
    functor(Committing, Name, Arity),
    clause(Owner:Committing, Body),
    ( Body == ! ; subsumes_term((!, _), Body) ),
    \+ Committing \= Goal,
    compound(Goal),
    arg(Position, Goal, Key),
    atomic(Key),
    arg(Position, Committing, Matched),
    Matched == Key,
    !.

unknown_call(Module, problem(Severity, Kind, Citation, Message)) :-
    distinct(Caller-Callee, calls(any, Caller, Callee, Clause)),
    Callee = Owner:Name/Arity,
    functor(Goal, Name, Arity),
    \+ predicate_property(Owner:Goal, defined),
    \+ is_asserted(Module, Goal),
    (   ( own_predicate(Owner, Name/_) ; current_predicate(system:Name/_) ; autoloadable(Name/_, _) )
    ->  Kind = wrong_arity
    ;   Kind = undefined
    ),
    (   member(Guard, [current_predicate/_, catch/3, predicate_property/2]),
        calls(any, _, _:Guard, Clause)
    ->  Severity = warning
    ;   Severity = error
    ),
    unknown_message(Owner, Name/Arity, Advice),
    Caller = _:Indicator,
    format(string(Message), "In ~q: ~w", [Indicator, Advice]),
    cite(Module, Clause, Citation).

is_asserted(Module, Goal) :-
    member(Writer, [assert/1, asserta/1, assertz/1, retractall/1]),
    calls(any, _, _:Writer, Clause),
    rule_parts(Module, Clause, _, Body),
    called_goal(Module, Body, _:Write),
    Writer = Name/1,
    Write =.. [Name, Written],
    nonvar(Written),
    memberchk(Written, [Goal, (Goal :- _)]),
    !.

left_recursion(Module, problem(error, left_recursion, Citation, Message)) :-
    distinct(Caller, ( calls(first, Caller, Callee, Clause), leads_to(first, Callee, Caller) )),
    Caller = _:Indicator,
    format(string(Message),
           "~q calls itself before anything else, so it loops once its answers run out. \c
            Add `:- table ~q.`, or put another goal first.", [Indicator, Indicator]),
    cite(Module, Clause, Citation).

negative_loop(Module, problem(warning, recursion_through_negation, Citation, Message)) :-
    distinct(Caller, ( calls(negated, Caller, Callee, Clause), leads_to(any, Callee, Caller) )),
    Caller = _:Indicator,
    Callee = _:Negated,
    format(string(Message),
           "~q depends on itself through the negation of ~q, so on cyclic data it loops or depends on \c
            the order of clauses. Table both, and negate with tnot/1.", [Indicator, Negated]),
    cite(Module, Clause, Citation).

leads_to(Way, From, To) :-
    trie_new(Visited),
    once(reaches(Way, From, To, Visited)).

reaches(Way, From, To, Visited) :-
    \+ ( Way == first, is_tabled(From) ),
    (   From == To
    ->  true
    ;   trie_insert(Visited, From),
        calls(Way, From, Next, _),
        reaches(Way, Next, To, Visited)
    ).

is_tabled(Module:Name/Arity) :-
    own_predicate(Module, Name/Arity),
    functor(Head, Name, Arity),
    predicate_property(Module:Head, tabled).

singletons(_, problem(warning, singleton, place(Place), Message)) :-
    program_singletons(Label, Line, Names),
    format(string(Place), "~w:~d", [Label, Line]),
    format(string(Message), "Singleton variable ~w. Check the spelling, or start the name with _.", [Names]).
singletons(Module, problem(warning, singleton, Written, singletons_of(Written))) :-
    % Only the text as written tells a named variable from _, and the host has that.
    limit(1500, ( own_head(Module, Head),
                  clause(Module:Head, Body, Clause),
                  \+ term_singletons(Head-Body, []),
                  \+ clause_origin(Clause, file(program, _))
                )),
    ask_about(Module, Clause, Written).

odd_name(Module, problem(warning, Kind, Citation, Message)) :-
    own_head(Module, Head),
    functor(Head, Name, Arity),
    once(clause(Module:Head, _, Clause)),
    (   shadowed_definition(Module, Name/Arity, Where)
    ->  Kind = shadowed,
        format(string(Message), "~q hides the one from ~w in this memory.", [Name/Arity, Where])
    ;   Name == integrity_violation,
        Arity \== 1
    ->  Kind = wrong_arity,
        format(string(Message), "~q is never checked: only integrity_violation/1 is.", [Name/Arity])
    ),
    cite(Module, Clause, Citation).
