/** <module> The declarations columns/1, key/1 and enforce/1 */

:- module(hornbox_shapes,
          [ is_constraint_declaration/1, % @Directive
            declare_constraint/3,       % +Module, +Directive, :Define
            declared_key/3,             % ?Name, ?Home, ?Columns
            is_enforced/1               % +Home
          ]).
:- use_module(library(apply), [maplist/2, maplist/3]).
:- use_module(library(lists), [is_set/1]).
:- use_module(library(pairs), [pairs_keys/2]).
:- use_module('../tables/columns', [declare_columns/3, declared_columns/3]).
:- use_module('../../base/host', [refuse/3]).
:- use_module('../memories', [module_home/2]).
:- use_module('../../base/messages', [brief_text/3]).
:- use_module('../owners', [joined_module/3]).
:- use_module('../predicates', [defining_module/3]).

:- meta_predicate
    declare_constraint(+, +, 2).

:- dynamic
    declared_key/3,                     % The name of a predicate, Home, the names of the key's columns
    enforced/1.                         % Home

%!  is_constraint_declaration(@Directive) is semidet.
is_constraint_declaration(Directive) :-
    compound(Directive),
    compound_name_arity(Directive, Name, 1),
    memberchk(Name, [columns, key, enforce]).

%!  is_enforced(+Home) is semidet.
is_enforced(Home) :-
    once(enforced(Home)).

%!  declare_constraint(+Module, +Directive, :Define) is det.
%   Define(Module, Indicator) gives Module a predicate that has no clauses yet.
declare_constraint(Module, Directive, Define) :-
    ( module_home(Module, Home) -> true ; Home = user ),
    declare(Directive, Module, Home, Define).

declare(enforce(What), _, Home, _) =>
    (   What == integrity
    ->  assertz(enforced(Home))
    ;   refuse(invalid_argument, "The one thing to enforce is `integrity`. Columns and keys are enforced once they are declared.", [])
    ).
declare(key(Key), _, Home, _) =>
    (   parts(Key, Name, Columns),
        maplist(atom, Columns)
    ->  assertz(declared_key(Name, Home, Columns))
    ;   refuse(invalid_argument, "A key names a predicate and some of its columns, as in key(price(item, day)).", [])
    ).
declare(columns(Shape), Module, Home, Define) =>
    (   parts(Shape, Name, Written)
    ->  maplist(column(Module), Written, Columns)
    ;   refuse(invalid_argument, "Name the predicate and all its columns, as in columns(age(person:text, years:integer)).", [])
    ),
    pairs_keys(Columns, Names),
    length(Columns, Arity),
    (   is_set(Names)
    ->  true
    ;   refuse(invalid_argument, "Each column of ~q needs a name of its own.", [Name])
    ),
    (   ( defining_module(Module, Name/Arity, Owner) ; Module == Home, joined_module(Home, Name/Arity, Owner) )
    ->  true
    ;   Owner = Module,
        call(Define, Owner, Name/Arity)
    ),
    must_agree(Owner, Name/Arity, Columns),
    declare_columns(Owner, Name/Arity, Columns).

parts(Term, Name, Arguments) :-
    compound(Term),
    \+ memberchk(Term, [_/_, [_|_], (_, _), _:_]),
    compound_name_arguments(Term, Name, Arguments),
    Arguments \== [].

column(_, Name, Column), atom(Name) =>
    Column = Name-any.
column(_, Name:Type, Column), atom(Name), atom(Type), memberchk(Type, [text, integer, number, decimal, date, boolean, any]) =>
    Column = Name-Type.
column(Module, Written, _) =>
    brief_text(Module, Written, Text),
    refuse(invalid_argument, "~w is no column. Write name:type, with a lower-case name and one of the types text, integer, \c
                              number, decimal, date, boolean and any.", [Text]).

must_agree(Owner, Name/Arity, Columns) :-
    (   declared_columns(Owner, Name/Arity, Earlier),
        Earlier \== Columns
    ->  functor(Any, Name, Arity),
        brief_text(user, Any, Text),
        refuse(invalid_argument, "~q has other columns declared already. To change them, remember this with \c
                                  replace: \":- columns(~w)\".", [Name/Arity, Text])
    ;   true
    ).
