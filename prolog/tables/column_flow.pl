/** <module> Which column a variable gets its value from, as far as the text of the rules tells */

:- module(hornbox_column_flow,
          [ argument_column/4,          % +Module, +Goal, +Variable, -Column
            source_column/4,            % +Module, +Bodies, +Variable, -Column
            unquantified/2,             % +Goal, -Inner
            reachable_body/4            % +Module, +Goal, -Owner, -Body
          ]).
:- use_module(library(lists), [member/2, nth1/3]).
:- use_module(columns, [predicate_columns/3]).
:- use_module('../constraints/dependencies', [goal_part/3, rule_of/3, rule_owner/3]).
:- use_module('../hints/flow', [plain_goal/2]).
:- use_module('../memory/goals', [qualified_module/3]).
:- use_module('../memory/predicates', [defining_module/3]).
:- use_module(rows, [by_position/2]).

%!  reachable_body(+Module, +Goal, -Owner, -Body) is nondet.
%   Goal itself, and each rule that it can come to, with their rows by position.
reachable_body(Module, Goal, Owner, Body) :-
    trie_new(Seen),
    body_from(Seen, Module, Goal, Owner, Compiled),
    by_position(Compiled, Body).

body_from(_, Module, Body, Module, Body).
body_from(Seen, Module, Body, Owner, Reached) :-
    goal_part(Module, Body, Inner:Goal),
    rule_owner(Inner, Goal, Callee),
    functor(Goal, Name, Arity, _),
    trie_insert(Seen, Callee:Name/Arity),
    functor(Head, Name, Arity),
    rule_of(Callee, Head, Rule),
    body_from(Seen, Callee, Rule, Owner, Reached).

%!  argument_column(+Module, +Goal, +Variable, -Column) is nondet.
%   Goal gives Variable a cell of Column, or looks it up there. Column is `unknown` for each other way it may have.
argument_column(Module, Goal, Variable, Column) :-
    argument_column(4, Module, Goal, Variable, Column).

argument_column(Depth, Module, Qualifier:Goal, Variable, Column) =>
    atom(Qualifier),
    qualified_module(Module, Qualifier, Inner),
    argument_column(Depth, Inner, Goal, Variable, Column).
argument_column(Depth, Module, Goal, Variable, Column) =>
    compound(Goal),
    once(( arg(Position, Goal, Argument), Argument == Variable )),
    compound_name_arity(Goal, Name, Arity),
    defining_module(Module, Name/Arity, Owner),
    (   predicate_columns(Owner, Name/Arity, Columns)
    ->  nth1(Position, Columns, Named-Type),
        Column = column(Owner:Name/Arity, Position, Named, Type)
    ;   functor(Head, Name, Arity),
        succ(Less, Depth),
        predicate_property(Owner:Head, number_of_clauses(Count)),
        predicate_property(Owner:Head, number_of_rules(Count))
    ->  arg(Position, Head, Parameter),
        rule_of(Owner, Head, Compiled),
        by_position(Compiled, Body),
        ( var(Parameter), source_column(Less, Owner, [Body], Parameter, Found) *-> Column = Found ; Column = unknown )
    ;   Column = unknown
    ).

%!  source_column(+Module, +Bodies, +Variable, -Column) is nondet.
%   After Bodies, Variable may have a cell of Column.
source_column(Module, Bodies, Variable, Column) :-
    source_column(4, Module, Bodies, Variable, Column).

source_column(Depth, Module, Bodies, Variable, Column) :-
    plain_goal(Bodies, Goal),
    (   argument_column(Depth, Module, Goal, Variable, Column)
    ;   subsumes_term(member(_, _), Goal),
        Goal = member(Item, List),
        Item == Variable,
        succ(Less, Depth),
        plain_goal(Bodies, Collecting),
        collected(Collecting, List, Template, Inner),
        source_column(Less, Module, [Inner], Template, Column)
    ).

collected(Goal, List, Template, Inner) :-
    member(Form, [findall(Template, Given, Found), setof(Template, Given, Found), bagof(Template, Given, Found)]),
    subsumes_term(Form, Goal),
    Form = Goal,
    Found == List,
    var(Template),
    unquantified(Given, Inner).

%!  unquantified(+Goal, -Inner) is det.
unquantified(Goal, Inner) :-
    ( subsumes_term(_^_, Goal) -> arg(2, Goal, Rest), unquantified(Rest, Inner) ; Inner = Goal ).
