:- use_module(library(clpfd)).
:- use_module(library(clpq), [{}/1]).
:- use_module(library(clpb), [sat_count/2]).
:- use_module(library(dcg/basics)).
:- op(650, xfx, likes).

:- table fibonacci/2, reaches/2, cheapest(_, _, min), wins/1.
fibonacci(0, 0).
fibonacci(1, 1).
fibonacci(N, F) :- N > 1, A is N - 1, B is N - 2, fibonacci(A, FA), fibonacci(B, FB), F is FA + FB.

road(a, b, 4). road(b, c, 1). road(c, a, 2). road(a, c, 9). road(c, d, 3).
reaches(X, Y) :- reaches(X, Z), road(Z, Y, _).
reaches(X, Y) :- road(X, Y, _).
cheapest(X, Y, Cost) :- road(X, Y, Cost).
cheapest(X, Y, Cost) :- cheapest(X, Z, A), road(Z, Y, B), Cost is A + B.

move(1, 2). move(2, 3). move(3, 4).
wins(X) :- move(X, Y), tnot(wins(Y)).

total(Sum) --> integer(N), ( "+" -> total(Rest), { Sum is N + Rest } ; { Sum = N } ).

sign(N, Sign), N < 0 => Sign = minus.
sign(0, Sign) => Sign = zero.

ann likes tea.
bob likes Drink :- ann likes Drink.

shifted(X) :- reset(( shift(got(1)), shift(got(2)) ), got(A), Next), reset(Next, got(B), _), X = A-B.
offset_all(Offset, In, Out) :- maplist([A, B]>>(B is A + Offset), In, Out).
depth(0, 0) :- !.
depth(N, D) :- M is N - 1, depth(M, E), D is E + 1.
