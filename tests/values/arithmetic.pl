% Seeded random arithmetic. The guest and native swipl both run this, so it has its own generator.

%!  outcome(+Seed, +Count, -Line:string) is nondet.
%   Line has a goal and what it gave.
outcome(Seed, Count, Line) :-
    nb_setval(seed, Seed),
    set_prolog_flag(prefer_rationals, true),
    case(Operands, Goal, Result),
    between(1, Count, _),
    maplist(call, Operands),
    catch(( Goal -> spelt(Result, Spelt) ; Spelt = failed ), error(Error, _), functor(Error, Spelt, _)),
    findall(Shown, ( member(Operand, Operands), arg(1, Operand, Value), spelt(Value, Shown) ), Values),
    functor(Goal, Name, _),
    ( Goal = (_ is Expression) -> functor(Expression, Operation, _) ; Operation = Name ),
    format(string(Line), "~q ~q: ~q", [Operation, Values, Spelt]).

spelt(Value, Spelt) :-
    ( float(Value) -> Exact is rational(Value), Spelt = float(Exact) ; Spelt = Value ).

case([any(A), any(B)], X is E, X) :-
    member(E, [A + B, A - B, A * B, A / B]).
case([exact(A), exact(B)], X is E, X) :-
    member(E, [A rdiv B, max(A, B), min(A, B)]).
case([whole(A), whole(B)], X is E, X) :-
    member(E, [A // B, A mod B, A rem B, A div B, A /\ B, A \/ B, A xor B, gcd(A, B), lcm(A, B)]).
case([whole(A), small(B, 0, 140)], X is E, X) :-
    member(E, [A << B, A >> B]).
case([any(A)], X is E, X) :-
    member(E, [-A, abs(A), sign(A), floor(A), ceiling(A), round(A), truncate(A), float(A), rational(A)]).
case([exact(A)], X is E, X) :-
    member(E, [numerator(A), denominator(A), float_integer_part(A), float_fractional_part(A)]).
case([whole(A)], X is E, X) :-
    member(E, [\ A, msb(abs(A) + 1), lsb(abs(A) + 1), popcount(abs(A))]).
case([exact(A), small(B, -5, 9)], X is A ** B, X).
case([exact(A), small(B, 2, 5), small(C, 1, 3)], X is ((abs(A) + 1) ** B) ** (C rdiv B), X).
case([whole(A), whole(B), whole(C)], X is powm(abs(A) + 1, abs(B) + 1, abs(C) + 1), X).
case([whole(A), whole(B)], divmod(A, B, Quotient, Remainder), Quotient-Remainder).
case([exact(A), exact(B)], compare(X, A, B), X).
case([exact(A)], copied(A, X), X).
case([whole(A), pick(Format, ["~d", "~D", "~2d", "~8r", "~36R", "~I"])], format(string(X), Format, [A]), X).
case([fraction(A), small(Places, 0, 12)], format(string(X), "~*f", [Places, A]), X).
case([inexact(A), small(Places, 0, 12), pick(Format, ["~*f", "~*e", "~*g"])], format(string(X), Format, [Places, A]), X).

:- dynamic kept/1.

copied(Value, Copy) :-
    assertz(kept(Value)),
    retract(kept(Asserted)),
    fast_term_serialized(Asserted, Bytes),
    fast_term_serialized(Read, Bytes),
    term_to_atom(Read, Text),
    atom_number(Text, Copy).

%!  misprint(+Seed, +Count, -Misprint) is nondet.
%   Native swipl 9 gets some of these wrong itself. So the digits are read back, and must be the nearest.
misprint(Seed, Count, misprint(Format, Places, Value, Text)) :-
    nb_setval(seed, Seed),
    between(1, Count, _),
    exact(Value),
    small(Places, 0, 25),
    member(Format, ["~*f", "~*e"]),
    format(string(Text), Format, [Places, Value]),
    \+ is_nearest(Text, Places, Value).

is_nearest(Text, Places, Value) :-
    split_string(Text, "e", "", [Mantissa|Rest]),
    ( Rest = [Power] -> number_string(Exponent, Power) ; Exponent = 0 ),
    split_string(Mantissa, ".", "", [Whole|Decimals]),
    atomic_list_concat(Decimals, Fraction),
    string_length(Fraction, Places),
    string_concat(Whole, Fraction, Digits),
    number_string(Units, Digits),
    Shift is Places - Exponent,
    Units =:= round(Value * 10 ^ max(Shift, 0) rdiv 10 ^ max(-Shift, 0)),
    forall(( Rest \== [], Value =\= 0 ), ( 10 ^ Places =< abs(Units), abs(Units) < 10 ^ (Places + 1) )).

any(Value) :-
    pick(Kind, [whole, fraction, inexact]),
    call(Kind, Value).

exact(Value) :-
    pick(Kind, [whole, fraction, ratio]),
    call(Kind, Value).

%   The sizes are those at which the engine changes how it keeps an integer.
whole(Value) :-
    pick(Size, [3, 8, 20, 31, 32, 33, 53, 56, 57, 58, 63, 64, 65, 96, 128, 200]),
    bits(Bits, Size),
    pick(Shape, [Bits, Bits, 2 ^ Size, 2 ^ Size - 1, 2 ^ Size + 1, 10 ^ (Size // 3)]),
    pick(Sign, [1, 1, -1]),
    Value is Sign * Shape.

fraction(Value) :-
    small(Numerator, -99_999, 99_999),
    pick(Denominator, [2, 3, 7, 8, 10, 100, 200, 1000]),
    Value is Numerator rdiv Denominator.

ratio(Value) :-
    whole(Numerator),
    whole(Denominator),
    Value is Numerator rdiv (abs(Denominator) + 1).

inexact(Value) :-
    small(Mantissa, -999_999_999, 999_999_999),
    small(Exponent, -60, 60),
    Value is Mantissa * 2.0 ** Exponent.

pick(Item, Items) :-
    length(Items, Count),
    small(Position, 1, Count),
    nth1(Position, Items, Item).

small(Value, Least, Most) :-
    bits(Bits, 32),
    Value is Least + Bits mod (Most - Least + 1).

bits(Bits, Size) :-
    nb_getval(seed, Old),
    New is (Old * 0x9e3779b97f4a7c15f39cc0605cedc8341082276bf3a27251f86c6a11d0c18e95 + 1) mod 2 ^ 256,
    nb_setval(seed, New),
    Bits is New >> (256 - Size).
