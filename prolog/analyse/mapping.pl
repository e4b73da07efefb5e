/** <module> Rewriting the goals inside a goal */

:- module(hornbox_mapping,
          [ map_goals/4,                % :Map, +Module, +Body0, -Body
            database_argument/4,        % +Goal, -Clause, -Changed, ?NewClause
            adapt_rule/3,               % +Module, +Rule0, -Rule
            compiled_inline/1           % ?Head
          ]).
:- use_module(library(apply), [maplist/3, maplist/4]).
:- use_module(library(lists), [append/3, member/2]).
:- use_module('../memory/memories', [module_home/2]).
:- use_module('../memory/predicates', [own_predicate/2]).
:- use_module('../memory/aliases', [alias_home/2, qualifier_in/3, qualifiers/2, written_name/2]).
:- use_module(scans, [with_scans/3, without_scans/2]).
:- use_module(forms, [extended_goal/3, meta_arguments/3, qualified_module/3]).

:- meta_predicate
    map_goals(3, +, +, -).

%!  map_goals(:Map, +Module, +Body0, -Body) is det.
%   Calls Map(Module, Goal0, Goal) on each goal and closure of Body0, innermost first, and keeps the
%   goal where Map fails. A closure gets its missing arguments for the call. Data is left alone.
map_goals(_, _, Body, Body) :-
    \+ callable(Body),
    !.
map_goals(Map, Module, Qualifier:Inner0, Body) :-
    !,
    (   atom(Qualifier)
    ->  qualified_module(Module, Qualifier, InnerModule),
        map_goals(Map, InnerModule, Inner0, Inner)
    ;   Inner = Inner0
    ),
    map_one(Map, Module, Qualifier:Inner, Body).
map_goals(Map, Module, Goal0, Goal) :-
    (   meta_arguments(Module, Goal0, Specifiers)
    ->  compound_name_arguments(Goal0, Name, Arguments0),
        maplist(map_argument(Map, Module), Specifiers, Arguments0, Arguments),
        compound_name_arguments(Goal1, Name, Arguments)
    ;   Goal1 = Goal0
    ),
    map_one(Map, Module, Goal1, Goal).

map_one(Map, Module, Goal0, Goal) :-
    (   call(Map, Module, Goal0, Mapped)
    ->  Goal = Mapped
    ;   Goal = Goal0
    ).

map_argument(Map, Module, ^, Argument0, Argument), nonvar(Argument0), Argument0 = Free^Goal0 =>
    Argument = Free^Goal,
    map_argument(Map, Module, ^, Goal0, Goal).
map_argument(Map, Module, ^, Qualifier:(Free^Goal0), Argument) =>
    map_argument(Map, Module, ^, Qualifier:Goal0, Goal),
    ( Goal = Meant:Inner -> Argument = Meant:(Free^Inner) ; Argument = Free^Goal ).
map_argument(Map, Module, Specifier, Argument0, Argument), memberchk(Specifier, [0, ^]) =>
    map_goals(Map, Module, Argument0, Argument).
map_argument(Map, Module, Specifier, Argument0, Argument),
        nonvar(Argument0), Argument0 = (Parameters>>Body0), integer(Specifier) =>
    Argument = (Parameters>>Body),
    map_goals(Map, Module, Body0, Body).
map_argument(Map, Module, //, Argument0, Argument) =>
    map_grammar(Map, Module, Argument0, Argument).
map_argument(Map, Module, Specifier, Argument0, Argument),
        integer(Specifier), length(Extra, Specifier), extended_goal(Argument0, Extra, Goal0) =>
    map_goals(Map, Module, Goal0, Goal),
    closure_of(Goal, Specifier, Argument).
map_argument(_, _, _, Argument0, Argument) =>
    Argument = Argument0.

map_grammar(Map, Module, {Goal0}, Grammar) =>
    map_goals(Map, Module, Goal0, Goal),
    Grammar = {Goal}.
map_grammar(Map, Module, Grammar0, Grammar),
        compound(Grammar0), memberchk(Grammar0, [(_, _), (_ ; _), '|'(_, _), (_ -> _), (_ *-> _), (\+ _)]) =>
    compound_name_arguments(Grammar0, Name, Parts0),
    maplist(map_grammar(Map, Module), Parts0, Parts),
    compound_name_arguments(Grammar, Name, Parts).
map_grammar(Map, Module, Grammar0, Grammar) =>
    ( memberchk(Grammar0, [[_|_], !]) -> Grammar = Grammar0 ; map_argument(Map, Module, 2, Grammar0, Grammar) ).

closure_of(Qualifier:Goal, Count, Qualifier:Closure) :-
    !,
    closure_of(Goal, Count, Closure).
closure_of(Goal, Count, Closure) :-
    Goal =.. [Name|Arguments],
    length(Extra, Count),
    once(append(Given, Extra, Arguments)),
    Closure =.. [Name|Given].

%!  database_argument(+Goal, -Clause, -Changed, ?NewClause) is semidet.
%   Goal is a built-in that takes a clause or a predicate, and Changed takes NewClause in its place.
database_argument(Goal, Clause, Changed, NewClause) :-
    compound(Goal),
    compound_name_arguments(Goal, Name, [Clause|Rest]),
    memberchk(Name, [assert, asserta, assertz, retract, retractall, clause, current_predicate, predicate_property]),
    compound_name_arguments(Changed, Name, [NewClause|Rest]).

%!  adapt_rule(+Module, +Rule0, -Rule) is det.
%   Rule is ready for assertz/1, and calls what the memory means by each name: user:Goal may name a
%   memory, or a home of another name, and string/1 may be the memory's own.
adapt_rule(Module, Rule0, Rule) :-
    without_scans(Rule0, Plain),
    adapt_names(Module, Plain, Named),
    with_scans(Module, Named, Rule).

adapt_names(Module, (Head :- Body0), Rule) =>
    adapt_body(Module, Body0, Body),
    Rule = (Head :- Body).
adapt_names(Module, ((Head, Guard) => Body0), Rule) =>
    adapt_body(Module, (Guard, !, Body0), Body),
    Rule = ?=>(Head, Body).
adapt_names(Module, (Head => Body0), Rule) =>
    adapt_body(Module, Body0, Body),
    Rule = (Head => Body).
adapt_names(_, Fact, Rule) =>
    Rule = Fact.

adapt_body(Module, Body0, Body) :-
    (   module_home(Module, Home),
        (   shadows_inlined(Module, _)
        ;   qualifiers(Body0, Names),
            member(Name, Names),
            ( qualifier_in(Home, Name, Meant) ; member(Memory, Names), module_of_memory(Memory, Name, Meant) ),
            Meant \== Name
        )
    ->  map_goals(adapt_goal(Home), Module, Body0, Body)
    ;   Body = Body0
    ).

adapt_goal(_, _, Memory:Name:Goal, Meant:Goal) :-
    atom(Memory),
    atom(Name),
    module_of_memory(Memory, Name, Meant).
adapt_goal(Home, _, Name:Goal, Meant:Goal) :-
    atom(Name),
    qualifier_in(Home, Name, Meant).
adapt_goal(Home, Module, Goal, Changed) :-
    database_argument(Goal, Clause, Changed, Adapted),
    subsumes_term(_:_, Clause),
    adapt_goal(Home, Module, Clause, Adapted).
adapt_goal(_, Module, Goal, call(Name, Argument)) :-
    shadows_inlined(Module, Goal),
    Goal =.. [Name, Argument].

module_of_memory(Memory, Name, Module) :-
    alias_home(Memory, Home),
    module_home(Module, Home),
    written_name(Module, Name).

shadows_inlined(Module, Head) :-
    compiled_inline(Head),
    functor(Head, Name, Arity),
    own_predicate(Module, Name/Arity).

%!  compiled_inline(?Head) is nondet.
%   The compiler turns a call of Head into an instruction, without looking for the module's own.
compiled_inline(string(_)).
compiled_inline(rational(_)).
