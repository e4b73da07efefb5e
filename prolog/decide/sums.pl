/** <module> Linear sums

A sum is Terms+Constant. Terms are Variable-Factor, in the order of the variables, which are numbers.
All arithmetic here is exact.
*/

:- module(hornbox_sums,
          [ sum_of/3,                   % +Left, +Right, -Sum
            difference_of/3,            % +Left, +Right, -Sum
            multiple_of/3,              % +Factor, +Sum, -Multiple
            added_terms/3,              % +Left, +Right, -Terms
            scaled_terms/3,             % +Factor, +Terms, -Scaled
            whole_factor/2              % +Terms, -Factor
          ]).
:- use_module(library(apply), [foldl/4]).

:- set_prolog_flag(optimise, true).

%!  sum_of(+Left, +Right, -Sum) is det.
sum_of(Left+First, Right+Second, Terms+Constant) :-
    added_terms(Left, Right, Terms),
    Constant is First + Second.

%!  difference_of(+Left, +Right, -Sum) is det.
difference_of(Left, Right, Sum) :-
    multiple_of(-1, Right, Negative),
    sum_of(Left, Negative, Sum).

%!  multiple_of(+Factor, +Sum, -Multiple) is det.
multiple_of(Factor, Terms+Constant, Scaled+Product) :-
    ( Factor =:= 0 -> Scaled = [] ; scaled_terms(Factor, Terms, Scaled) ),
    Product is Factor * Constant.

%!  added_terms(+Left, +Right, -Terms) is det.
added_terms([], Right, Terms) =>
    Terms = Right.
added_terms(Left, [], Terms) =>
    Terms = Left.
added_terms([First-Factor|Left], [Second-Other|Right], Terms) =>
    (   First < Second
    ->  Terms = [First-Factor|Rest],
        added_terms(Left, [Second-Other|Right], Rest)
    ;   First > Second
    ->  Terms = [Second-Other|Rest],
        added_terms([First-Factor|Left], Right, Rest)
    ;   Both is Factor + Other,
        ( Both =:= 0 -> Terms = Rest ; Terms = [First-Both|Rest] ),
        added_terms(Left, Right, Rest)
    ).

%!  scaled_terms(+Factor, +Terms, -Scaled) is det.
scaled_terms(_, [], Scaled) =>
    Scaled = [].
scaled_terms(Factor, [Variable-Own|Terms], Scaled) =>
    Product is Factor * Own,
    Scaled = [Variable-Product|Rest],
    scaled_terms(Factor, Terms, Rest).

%!  whole_factor(+Terms, -Factor) is det.
%   The positive Factor that makes those of Terms the smallest whole numbers.
whole_factor(Terms, Factor) :-
    foldl(common_parts, Terms, 0-1, Divisor-Multiple),
    Factor is Multiple rdiv Divisor.

common_parts(_-Factor, Divisor0-Multiple0, Divisor-Multiple) :-
    Divisor is gcd(Divisor0, numerator(Factor)),
    Multiple is lcm(Multiple0, denominator(Factor)).
