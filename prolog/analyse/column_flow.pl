/** <module> Which column a variable gets its value from, as far as the text of the rules tells */

:- module(hornbox_column_flow,
          [ argument_column/4,          % +Module, +Goal, +Variable, -Column
            source_column/4,            % +Module, +Bodies, +Variable, -Column
            reachable_body/4            % +Module, +Goal, -Owner, -Body
          ]).
:- use_module(library(lists), [nth1/3]).
:- use_module('../memory/tables/columns', [predicate_columns/3]).
:- use_module(steps, [plain_goal/2]).
:- use_module('../memory/predicates', [defining_module/3]).
:- use_module(rows, [by_position/2]).
:- use_module(call_graph, [predicate_rule/5, reached_predicate/4]).
:- use_module(forms, [qualified_module/3, standard_form/2, unquantified/2, unquantified/3]).
:- use_module(rules, [rule_of/3, rule_of/5]).

%!  reachable_body(+Module, +Goal, -Owner, -Body) is nondet.
%   Goal itself, and each rule that it can come to, with their rows by position.
reachable_body(Module, Goal, Owner, Body) :-
    (   Owner-Compiled = Module-Goal
    ;   reached_predicate(Module, Goal, infinite, Owner:Indicator),
        predicate_rule(Owner:Indicator, infinite, _, Compiled, _)
    ),
    by_position(Compiled, Body).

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
    standard_form(Goal, collect(Name, Template, Given, Found)),
    memberchk(Name, [findall, setof, bagof]),
    Found == List,
    var(Template),
    unquantified(Given, Inner).
