/** <module> Clauses as the engine has them, past the wrappers of analyse/inspection.pl */

:- module(hornbox_own_clauses,
          [ own_clause/3,               % :Head, ?Body, ?Clause
            own_rule/3,                 % :Head, ?Rule, ?Clause
            served_part/4,              % +Module, +Head, -Table, -File
            original/3                  % ?Name, ?Arity, ?Closure
          ]).
:- use_module('../../engine/interception', [call_original/2]).
:- use_module(served, [served/2, served_table/4]).

:- meta_predicate
    own_clause(:, ?, ?),
    own_rule(:, ?, ?).

:- dynamic
    original/3.                         % Name, Arity, the closure that runs a built-in with no wrapper of ours

%!  own_clause(:Head, ?Body, ?Clause) is nondet.
%   As clause/3, for the clauses as the engine has them.
own_clause(Head, Body, Clause) :-
    (   original(clause, 3, Closure)
    ->  call_original(Closure, [Head, Body, Clause])
    ;   clause(Head, Body, Clause)
    ).

%!  own_rule(:Head, ?Rule, ?Clause) is nondet.
%   The same for rule/3.
own_rule(Head, Rule, Clause) :-
    (   original(rule, 3, Closure)
    ->  call_original(Closure, [Head, Rule, Clause])
    ;   rule(Head, Rule, Clause)
    ).

%!  served_part(+Module, +Head, -Table, -File) is nondet.
served_part(Module, Head, Table, File) :-
    \+ \+ served(Head, Module),
    functor(Head, Name, Arity),
    functor(General, Name, Arity),
    served_table(Table, Module, General, File).
