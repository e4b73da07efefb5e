/** <module> Rounding, sharing out an amount, and scales of brackets

A float among the operands stands for the decimal that spells it, so 2.675 is rounded up in any memory.
*/

:- module(hornbox_money,
          [ rounded/3,                  % +Expression, +Places, -Result
            rounded/4,                  % +Expression, +Places, +Mode, -Result
            shares/4,                   % +Total, +Weights, +Places, -Parts
            bracketed/3                 % +Amount, +Brackets, -Total
          ]).
:- use_module(library(apply), [maplist/2, maplist/3, maplist/4]).
:- use_module(library(error), [domain_error/2, must_be/2]).
:- use_module(library(lists), [numlist/3, sum_list/2]).
:- use_module(library(pairs), [pairs_keys_values/3, pairs_values/2]).
:- use_module('../base/notation', [exact_value/2, is_exact_notation/0, meanwhile/3, with_exact_values/2]).

%!  rounded(+Expression, +Places:integer, -Result) is det.
%   A half goes away from zero.
rounded(Expression, Places, Result) :-
    rounded(Expression, Places, half_up, Result).

%!  rounded(+Expression, +Places:integer, +Mode, -Result) is det.
%   Mode is `half_up`, `half_even`, `up` (away from zero) or `down`. With -2 places, Result is whole hundreds.
rounded(Expression, Places, Mode, Result) :-
    scale(Places, Scale),
    must_be_mode(Mode),
    exactly(Expression, Value),
    Scaled is Value * Scale,
    whole(Mode, Scaled, Units),
    amount(Scale, Units, Result).

must_be_mode(Mode) :-
    Modes = [half_up, half_even, up, down],
    ( atom(Mode), memberchk(Mode, Modes) -> true ; must_be(atom, Mode), domain_error(oneof(Modes), Mode) ).

scale(Places, Scale) :-
    ( integer(Places), abs(Places) =< 300 -> true ; must_be(between(-300, 300), Places) ),
    ( Places >= 0 -> Scale is 10 ^ Places ; Scale is 1 rdiv 10 ^ (-Places) ).

exactly(Expression, Value) :-
    Quick is Expression,
    (   rational(Quick)
    ->  Value = Quick
    ;   with_exact_values(Expression, Exact),
        current_prolog_flag(prefer_rationals, Usual),
        sig_atomic(meanwhile(set_prolog_flag(prefer_rationals, true), Again is Exact, set_prolog_flag(prefer_rationals, Usual))),
        exact_value(Again, Value),
        must_be(rational, Value)
    ).

%   `decide` follows these clauses, so they use only the arithmetic that it knows.
whole(half_up, Scaled, Units) :-
    Units is round(Scaled).
whole(half_even, Scaled, Units) :-
    Below is floor(Scaled),
    ( 2 * (Scaled - Below) =:= 1 -> Units is Below + Below mod 2 ; Units is round(Scaled) ).
whole(up, Scaled, Units) :-
    ( Scaled >= 0 -> Units is ceiling(Scaled) ; Units is floor(Scaled) ).
whole(down, Scaled, Units) :-
    Units is truncate(Scaled).

%   Where literals are floats, a fraction would be shown as 67r25.
amount(Scale, Units, Amount) :-
    Exact is Units rdiv Scale,
    ( ( Scale =< 1 ; is_exact_notation ) -> Amount = Exact ; Amount is float(Exact) ).

%!  shares(+Total, +Weights:list, +Places:integer, -Parts:list) is det.
%   Parts are in proportion to Weights, and add up to Total. What is left after rounding down goes to those that
%   lost most by it, and among equals to the earlier.
shares(Total, Weights, Places, Parts) :-
    scale(Places, Scale),
    proportions(Weights, Proportions),
    exactly(Total, Value),
    Units is abs(Value) * Scale,
    must_be_whole(Units, Value, Places),
    maplist(least_share(Units), Proportions, Least, Losses),
    sum_list(Least, Given),
    Left is Units - Given,
    ranks(Losses, Ranks),
    Sign is sign(Value),
    maplist(share(Left, Sign-Scale), Least, Ranks, Found),
    Parts = Found.

proportions(Weights, Proportions) :-
    must_be(list, Weights),
    maplist(exactly, Weights, Values),
    sum_list(Values, Sum),
    (   Sum > 0,
        maplist(=<(0), Values)
    ->  maplist(proportion(Sum), Values, Proportions)
    ;   throw(error(domain_error(weights, Weights), context(shares/4, 'none may be negative, and one must be above zero')))
    ).

proportion(Sum, Weight, Proportion) :-
    Proportion is Weight rdiv Sum.

must_be_whole(Units, Total, Places) :-
    (   Units =:= floor(Units)
    ->  true
    ;   throw(error(domain_error(decimal_places(Places), Total), context(shares/4, 'no such parts add up to it; round it first')))
    ).

least_share(Units, Proportion, Least, Loss) :-
    Least is floor(Units * Proportion),
    Loss is Units * Proportion - Least.

%   From 1, for the largest.
ranks(Losses, Ranks) :-
    length(Losses, Count),
    numlist(1, Count, Numbers),
    pairs_keys_values(Numbered, Losses, Numbers),
    sort(1, @>=, Numbered, Sorted),
    pairs_values(Sorted, Order),
    pairs_keys_values(Ranked, Order, Numbers),
    keysort(Ranked, InPlace),
    pairs_values(InPlace, Ranks).

share(Left, Sign-Scale, Least, Rank, Part) :-
    ( Rank =< Left -> Units is Sign * (Least + 1) ; Units is Sign * Least ),
    amount(Scale, Units, Part).

%   For the model that `decide` has of shares/4.
times(Factor, Expression, Product) :-
    Product is Factor * Expression.

%!  bracketed(+Amount, +Brackets:pairs, -Total) is det.
%   Each of Brackets is From-Rate, for the part of Amount between its From and the next.
bracketed(Amount, Brackets, Total) :-
    scale_of(Brackets, Scale),
    exactly(Amount, Value),
    sliced(Scale, Value, 0, Exact),
    ( ( integer(Exact) ; is_exact_notation ) -> Total = Exact ; Total is float(Exact) ).

scale_of(Brackets, Scale) :-
    must_be(list(pair), Brackets),
    maplist(exact_bracket, Brackets, Exact),
    sort(Exact, Scale),
    (   Scale \== [],
        sort(1, @<, Scale, Scale)
    ->  true
    ;   throw(error(domain_error(brackets, Brackets), context(bracketed/3, 'there must be some, and one rate for each start')))
    ).

exact_bracket(From-Rate, Start-Factor) :-
    exactly(From, Start),
    exactly(Rate, Factor).

%   `decide` follows these clauses too.
sliced([From-Rate|Higher], Amount, Below, Total) :-
    (   Amount =< From
    ->  Total = Below
    ;   Higher = [Next-_|_],
        Amount > Next
    ->  More is Below + (Next - From) * Rate,
        sliced(Higher, Amount, More, Total)
    ;   Total is Below + (Amount - From) * Rate
    ).
