/** <module> A number in a goal finds the cell that spells it, whether that is a float or a decimal */

:- module(hornbox_cells,
          [ fit_cell/1,                 % ?Cell
            equal_number/2,             % +Number, -Other
            match_floats_by_position/2, % +Module:Head, +Columns
            float_columns/2             % +Module:Goal, -Arguments
          ]).
:- use_module(library(apply), [convlist/3, maplist/4]).
:- use_module(library(pairs), [pairs_keys_values/3, pairs_values/2]).
:- use_module(library(prolog_wrap), [wrap_predicate/4]).
:- use_module('../../base/notation', [exact_value/2, is_exact_notation/0]).

:- dynamic
    has_floats/3.                       % The most general head, Module, the types of its columns

%!  fit_cell(?Cell) is det.
%   Cell is cell(Type, Given, Stored), for a column of numbers that a goal names.
fit_cell(cell(Type, Given, Stored)) :-
    (   Type \== number
    ->  exact_value(Given, Stored)
    ;   rational(Given),
        \+ integer(Given),
        \+ is_exact_notation
    ->  Stored is float(Given)
    ;   Stored = Given
    ).

%!  equal_number(+Number, -Other) is semidet.
%   One is a float, and the other the decimal that spells it.
equal_number(Number, Other) :-
    (   float(Number)
    ->  exact_value(Number, Other),
        rational(Other)
    ;   abs(Number) < 1.0e300,
        Other is float(Number),
        exact_value(Other, Number)
    ).

%!  match_floats_by_position(+Head, +Columns:pairs) is det.
%   A literal of an exact memory is no float, and would find nothing in a column of those.
match_floats_by_position(Module:Head, Columns) :-
    pairs_values(Columns, Types),
    (   is_exact_notation,
        memberchk(number, Types),
        \+ has_floats(Head, Module, _)
    ->  assertz(has_floats(Head, Module, Types)),
        wrap_predicate(Module:Head, hornbox_cells, Wrapped, hornbox_cells:call_fitted(Types, Head, Wrapped))
    ;   true
    ).

%   Remembered rows may have decimals there.
call_fitted(Types, Head, call(Original)) :-
    Head =.. [_|Given],
    maplist(either_kind, Types, Given, Stored),
    compound_name_arity(Original, Closure, _),
    compound_name_arguments(Goal, Closure, Stored),
    call(Goal).

either_kind(Type, Given, Stored) :-
    (   Type == number,
        number(Given)
    ->  ( equal_number(Given, Stored) ; Stored = Given )
    ;   Stored = Given
    ).

%!  float_columns(+Goal, -Arguments:list) is semidet.
%   Those of Goal that stand where its table has floats.
float_columns(Module:Goal, Arguments) :-
    \+ \+ has_floats(Goal, Module, _),
    functor(Goal, Name, Arity),
    functor(Head, Name, Arity),
    once(has_floats(Head, Module, Types)),
    Goal =.. [_|Given],
    pairs_keys_values(Pairs, Types, Given),
    convlist(float_argument, Pairs, Arguments).

float_argument(number-Argument, Argument).
