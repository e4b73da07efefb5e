/** <module> The values that a column of each type may have */

:- module(hornbox_types,
          [ has_type/2                  % +Type, @Value
          ]).
:- use_module(library(lists), [nth1/3]).

%!  has_type(+Type, @Value) is semidet.
%   A cell may be empty, as in a table.
has_type(_, Value), ( Value == '' ; Value == null ) => true.
has_type(text, Value) => atom(Value).
has_type(integer, Value) => integer(Value).
has_type(number, Value) => number(Value).
has_type(decimal, Value) => rational(Value).
has_type(boolean, Value) => ( Value == true -> true ; Value == false ).
has_type(date, Value) => atom(Value), atom_codes(Value, Codes), phrase(date, Codes), !.
has_type(any, Value) => ground(Value).

date -->
    digits(4, Year), "-", digits(2, Month), "-", digits(2, Day),
    { nth1(Month, [31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31], Days),
      ( Month =:= 2, Year mod 4 =:= 0, ( Year mod 100 =\= 0 ; Year mod 400 =:= 0 ) -> Last = 29 ; Last = Days ),
      between(1, Last, Day)
    },
    ( [] ; " ", digits(2, Hour), ":", digits(2, Minute), ":", digits(2, _), { Hour < 24, Minute < 60 }, anything ).

digits(0, 0) --> !.
digits(Count, Number) -->
    { Fewer is Count - 1 },
    digits(Fewer, Before),
    [Code],
    { between(0'0, 0'9, Code), Number is 10 * Before + Code - 0'0 }.

anything(_, []).
