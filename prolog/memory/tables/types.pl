/** <module> The values that a column of each type may have */

:- module(hornbox_types,
          [ has_type/2                  % +Type, @Value
          ]).
:- use_module('../../library/days', [date_moment/2]).

%!  has_type(+Type, @Value) is semidet.
%   A cell may be empty, as in a table.
has_type(_, Value), ( Value == '' ; Value == null ) => true.
has_type(text, Value) => atom(Value).
has_type(integer, Value) => integer(Value).
has_type(number, Value) => number(Value).
has_type(decimal, Value) => rational(Value).
has_type(boolean, Value) => ( Value == true -> true ; Value == false ).
has_type(date, Value) => date_moment(Value, _), ( atom_length(Value, 10) -> true ; sub_atom(Value, 10, 1, _, ' '), sub_atom(Value, 16, 1, _, :) ).
has_type(any, Value) => ground(Value).
