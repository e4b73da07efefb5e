/** <module> The goals inside a goal */

:- module(hornbox_goals,
          [ map_goals/4,                % :Map, +Module, +Body0, -Body
            qualified_module/3,         % +Module, +Qualifier, -Inner
            meta_arguments/3,           % +Module, +Goal, -Specifiers
            called_goal/3,              % +Module, +Body, -Called
            extended_goal/3,            % +Closure, +Extra, -Goal
            database_argument/4,        % +Goal, -Clause, -Changed, ?NewClause
            adapt_rule/3,               % +Module, +Rule0, -Rule
            compiled_inline/1           % ?Head
          ]).
:- use_module(library(apply), [maplist/4]).
:- use_module(library(lists), [append/3, member/2, reverse/2]).
:- use_module(memories, [module_home/2]).
:- use_module(predicates, [defining_module/3, own_predicate/2]).
:- use_module(reach, [alias_home/2, qualifier_in/3, qualifiers/2, written_name/2]).
:- use_module('../tables/scans', [with_scans/3, without_scans/2]).

:- set_module(hornbox_probe:base(system)).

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

%!  qualified_module(+Module, +Qualifier, -Inner) is det.
%   Qualifier:Goal, in a rule of Module, calls what Inner defines.
qualified_module(Module, Qualifier, Inner) :-
    (   module_home(Module, Home)
    ->  qualifier_in(Home, Qualifier, Meant)
    ;   Meant = Qualifier
    ),
    (   alias_home(Meant, Other)
    ->  Inner = Other
    ;   Inner = Meant
    ).

map_one(Map, Module, Goal0, Goal) :-
    (   call(Map, Module, Goal0, Mapped)
    ->  Goal = Mapped
    ;   Goal = Goal0
    ).

map_argument(Map, Module, ^, Argument0, Argument), nonvar(Argument0), Argument0 = Free^Goal0 =>
    Argument = Free^Goal,
    map_argument(Map, Module, ^, Goal0, Goal).
map_argument(Map, Module, Specifier, Argument0, Argument), memberchk(Specifier, [0, ^]) =>
    map_goals(Map, Module, Argument0, Argument).
map_argument(Map, Module, Specifier, Argument0, Argument),
        nonvar(Argument0), Argument0 = (Parameters>>Body0), integer(Specifier) =>
    Argument = (Parameters>>Body),
    map_goals(Map, Module, Body0, Body).
map_argument(Map, Module, //, Argument0, Argument), nonterminal(Argument0) =>
    map_argument(Map, Module, 2, Argument0, Argument).
map_argument(Map, Module, Specifier, Argument0, Argument),
        integer(Specifier), length(Extra, Specifier), extended_goal(Argument0, Extra, Goal0) =>
    map_goals(Map, Module, Goal0, Goal),
    closure_of(Goal, Specifier, Argument).
map_argument(_, _, _, Argument0, Argument) =>
    Argument = Argument0.

nonterminal(Body) :-
    callable(Body),
    \+ memberchk(Body, [(_, _), (_ ; _), '|'(_, _), (_ -> _), (\+ _), {_}, [_|_], !]).

closure_of(Qualifier:Goal, Count, Qualifier:Closure) :-
    !,
    closure_of(Goal, Count, Closure).
closure_of(Goal, Count, Closure) :-
    Goal =.. [Name|Arguments],
    length(Extra, Count),
    once(append(Given, Extra, Arguments)),
    Closure =.. [Name|Given].

%!  called_goal(+Module, +Body, -Called) is nondet.
%   Called is Owner:Goal for each goal and closure of Body that is known before it runs.
called_goal(Module, Body, Called) :-
    Found = found([]),
    map_goals(note_goal(Found), Module, Body, _),
    arg(1, Found, Reversed),
    reverse(Reversed, Goals),
    member(Called, Goals).

note_goal(Found, Module, Goal, Goal) :-
    Goal \= _:_,
    arg(1, Found, Earlier),
    setarg(1, Found, [Module:Goal|Earlier]).

%!  extended_goal(+Closure, +Extra:list, -Goal) is semidet.
%   Goal is what call/N would run. Fails when Closure is not known yet.
extended_goal(Closure, _, _) :-
    \+ callable(Closure),
    !,
    fail.
extended_goal(Qualifier:Closure, Extra, Qualifier:Goal) :-
    !,
    extended_goal(Closure, Extra, Goal).
extended_goal(Closure, Extra, Goal) :-
    (   compound(Closure)
    ->  compound_name_arguments(Closure, Name, Given)
    ;   Name = Closure,
        Given = []
    ),
    append(Given, Extra, Arguments),
    Goal =.. [Name|Arguments].

%!  meta_arguments(+Module, +Goal, -Specifiers:list) is semidet.
%   Goal calls a built-in or library meta-predicate. The question is put to another module, since
%   asking links the library's predicate into the module that is asked.
meta_arguments(Module, Goal, Specifiers) :-
    compound(Goal),
    compound_name_arity(Goal, Name, Arity),
    \+ defining_module(Module, Name/Arity, _),
    (   Name == call
    ->  Extra is Arity - 1,
        findall(?, between(1, Extra, _), Rest),
        Specifiers = [Extra|Rest]
    ;   predicate_property(hornbox_probe:Goal, meta_predicate(Declaration)),
        compound_name_arguments(Declaration, _, Specifiers)
    ).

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
