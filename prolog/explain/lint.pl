/** <module> Problems that can be seen in rules without running them */

:- module(hornbox_lint,
          [ rule_problem/2,             % +Home, -Problem
            own_head/3                  % +Home, -Module, -Head
          ]).
:- use_module(library(lists), [member/2]).
:- use_module(library(occurs), [sub_term/2]).
:- use_module(library(solution_sequences), [distinct/2, limit/2]).
:- use_module('../tables/inspection', [own_clause/3]).
:- use_module('../tables/columns', [row_goal/3, row_heads/3]).
:- use_module('../tables/rows', [by_position/2]).
:- use_module('../tables/served', [stub_body/3]).
:- use_module('../memory/canonical', [written_clause/3]).
:- use_module('../memory/goals', [called_goal/3]).
:- use_module('../memory/libraries', [autoloadable/2]).
:- use_module('../memory/memories', [module_home/2]).
:- use_module('../memory/origins', [clause_file/3]).
:- use_module('../memory/predicates').
:- use_module('../memory/problems', [load_problem/5]).
:- use_module('../memory/reach', [alias/2, alias_home/2, reach_named/1]).
:- use_module('../memory/stored', [has_remembered/2]).
:- use_module(citations, [ask_about/3, cite/3]).
:- use_module(components, [components/3]).
:- use_module(proof, [rule_parts/4, traced_owner/3]).

:- dynamic
    calls/5,                            % The caller's name, Caller, Way (any, first or negated), Callee, Clause
    guarded/1,                          % Clause that may be ready for a missing predicate
    asserted/2.                         % Name, Arity that some rule adds clauses of

%!  rule_problem(+Home, -Problem) is nondet.
%   Problem is problem(Severity, Kind, Citation, Message).
rule_problem(Home, Problem) :-
    forall(own_rule(Home, Module, Head, Body, Clause), note_rule(Module, Head, Body, Clause)),
    (   load_problem(Home, Severity, Kind, Place, Message),
        Problem = problem(Severity, Kind, place(Place), Message)
    ;   unknown_call(Problem)
    ;   unknown_column(Home, Problem)
    ;   left_recursion(Problem)
    ;   negative_loop(Problem)
    ;   singletons(Home, Problem)
    ;   odd_name(Home, Problem)
    ).

%!  own_head(+Home, -Module, -Head) is nondet.
%   CHR's compiler writes names with three underscores, and its rules need no advice.
own_head(Home, Module, Head) :-
    memory_predicate(Home, Module, Name/Arity),
    \+ is_generated(Name),
    \+ sub_atom(Name, _, _, _, '___'),
    functor(Head, Name, Arity).

own_rule(Home, Module, Head, Body, Clause) :-
    own_head(Home, Module, General),
    '$get_predicate_attribute'(Module:General, number_of_rules, Rules),
    Rules > 0,
    own_clause(Module:General, Compiled, Clause),
    \+ stub_body(Compiled, _, _),
    Compiled \== true,
    rule_parts(Module, Clause, Head, Planned),
    by_position(Planned, Body).

%   A row that is still there has found no columns.
unknown_column(Home, problem(error, unknown_column, Citation, Message)) :-
    own_rule(Home, Module, _, Body, Clause),
    once(( sub_term(Goal, Body),
           row_goal(Goal, Inner, Row),
           catch(( row_heads(Inner, Row, _), fail ), hornbox_error(_, Message, _), true)
         )),
    cite(Module, Clause, Citation).

note_rule(Module, Head, Body, Clause) :-
    functor(Head, Name, Arity, _),
    findall(Called, called_goal(Module, Body, Called), Goals),
    forall(( call_edge(Module, Head, Body, Goals, Clause, Way, Called), callee(Called, Callee) ),
           assertz(calls(Name, Module:Name/Arity, Way, Callee, Clause))),
    forall(( member(_:Guard, Goals), functor(Guard, Asking, _, _),
             memberchk(Asking, [current_predicate, catch, predicate_property]) ),
           assertz(guarded(Clause))),
    forall(( member(_:Write, Goals), written_head(Write, Written), functor(Written, Added, Count, _) ),
           assertz(asserted(Added, Count))).

call_edge(_, _, _, Goals, _, any, Called) :-
    member(Called, Goals).
call_edge(Module, Head, Body, _, Clause, first, Owner:Goal) :-
    first_goal(Module, Body, Owner:Goal),
    ( \+ descends(Head, Goal), \+ meets_cut(Head, Owner:Goal) -> true ; is_grammar_rule(Module, Clause, Head, Goal) ).
call_edge(_, _, _, Goals, _, negated, Called) :-
    member(Inner:Negation, Goals),
    memberchk(Negation, [\+ _, not(_), forall(_, _)]),
    called_goal(Inner, Negation, Called).

callee(Module:Goal, Owner:Name/Arity) :-
    functor(Goal, Name, Arity, _),
    (   traced_owner(Module, Goal, Defining)
    ->  Owner = Defining
    ;   Owner = Module
    ).

written_head(Write, Head) :-
    Write =.. [Name, Clause],
    memberchk(Name, [assert, asserta, assertz, retractall]),
    strip_module(Clause, _, Plain),
    (   subsumes_term((_ :- _), Plain)
    ->  arg(1, Plain, Head)
    ;   Head = Plain
    ),
    callable(Head).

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
is_grammar_rule(Module, Clause, Head, Goal) :-
    list_argument(Head, Input),
    list_argument(Goal, Passed),
    Input == Passed,
    written_clause(Module, Clause, (_ --> _)).

list_argument(Goal, Input) :-
    functor(Goal, _, Arity, _),
    succ(Position, Arity),
    Position > 0,
    arg(Position, Goal, Input).

%   A call with other arguments, such as a default, that a clause commits to at once.
meets_cut(Head, Owner:Goal) :-
    Goal \=@= Head,
    functor(Goal, Name, Arity, _),
    own_predicate(Owner, Name/Arity),
    \+ '$get_predicate_attribute'(Owner:Goal, number_of_rules, 0),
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

unknown_call(problem(Severity, Kind, Citation, unknown(Indicator, Callee))) :-
    distinct(Caller-Callee, calls(_, Caller, any, Callee, Clause)),
    Callee = Owner:Name/Arity,
    forall(alias(Memory, Owner), reach_named([Memory])),
    functor(Goal, Name, Arity),
    \+ own_predicate(Owner, Name/Arity),
    \+ asserted(Name, Arity),
    \+ ( module_home(Owner, Home), emptied_predicate(Home, Name/Arity) ),
    \+ ( ( \+ alias(_, Owner) ; alias_home(Owner, _) ), predicate_property(Owner:Goal, defined) ),
    (   ( own_predicate(Owner, Name/_) ; current_predicate(system:Name/_) ; autoloadable(Name/_, _) )
    ->  Kind = wrong_arity
    ;   Kind = undefined
    ),
    (   guarded(Clause)
    ->  Severity = warning
    ;   Severity = error
    ),
    Caller = Module:Indicator,
    cite(Module, Clause, Citation).

left_recursion(problem(error, left_recursion, Citation, Message)) :-
    on_cycle(first, first, Module:Indicator, _, Clause),
    format(string(Message),
           "~q calls itself before anything else, so it loops once its answers run out. \c
            Add `:- table ~q.`, or put another goal first.", [Indicator, Indicator]),
    cite(Module, Clause, Citation).

negative_loop(problem(warning, recursion_through_negation, Citation, Message)) :-
    on_cycle(negated, any, Module:Indicator, _:Negated, Clause),
    format(string(Message),
           "~q depends on itself through the negation of ~q, so on cyclic data it loops or depends on \c
            the order of clauses. Table both, and negate with tnot/1.", [Indicator, Negated]),
    cite(Module, Clause, Citation).

%   Clause calls Callee in that Way, and calls of the kind Back lead from there to Caller.
on_cycle(Way, Back, Caller, Callee, Clause) :-
    findall(Start, calls(_, Start, Way, _, _), Starts),
    components(edge(Back), Starts, Marks),
    distinct(Caller, ( calls(_, Caller, Way, Callee, Clause),
                       \+ ( Way == first, is_tabled(Caller) ),
                       trie_lookup(Marks, Caller, Component),
                       trie_lookup(Marks, Callee, Component)
                     )).

edge(Way, Caller, Callee) :-
    \+ ( Way == first, is_tabled(Caller) ),
    Caller = _:Name/_,
    calls(Name, Caller, Way, Callee, _).

is_tabled(Module:Name/Arity) :-
    own_predicate(Module, Name/Arity),
    functor(Head, Name, Arity),
    predicate_property(Module:Head, tabled).

%   Only the text as written tells a named variable from _, and the host has that of a remembered clause.
singletons(Home, problem(warning, singleton, Written, singletons_of(Written))) :-
    limit(1500, ( own_head(Home, Module, Head),
                  functor(Head, Name, Arity),
                  has_remembered(Module, Name/Arity),
                  clause(Module:Head, Body, Clause),
                  \+ term_singletons(Head-Body, []),
                  \+ clause_file(Clause, _, _)
                )),
    ask_about(Module, Clause, Written).

odd_name(Home, problem(warning, Kind, Citation, Message)) :-
    own_head(Home, Module, Head),
    functor(Head, Name, Arity),
    (   Module == Home,
        shadowed_definition(Module, Name/Arity, Where)
    ->  Kind = shadowed,
        format(string(Message), "~q hides the one from ~w in this memory.", [Name/Arity, Where])
    ;   Name == integrity_violation,
        Arity \== 1
    ->  Kind = wrong_arity,
        format(string(Message), "~q is never checked: only integrity_violation/1 is.", [Name/Arity])
    ),
    once(clause(Module:Head, _, Clause)),
    cite(Module, Clause, Citation).
