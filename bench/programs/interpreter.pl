% A meta-interpreter: clause/2, type tests and call/1.
:- dynamic times/3, added/3.
added(zero, N, N).
added(next(M), N, next(Sum)) :- added(M, N, Sum).
times(zero, _, zero).
times(next(M), N, Product) :- times(M, N, Rest), added(N, Rest, Product), nonvar(Product).

prove(true) :- !.
prove((A, B)) :- !, prove(A), prove(B).
prove(Goal) :- functor(Goal, nonvar, 1), !, call(Goal).
prove(Goal) :- clause(Goal, Body), prove(Body).

numeral(0, zero) :- !.
numeral(N, next(Rest)) :- M is N - 1, numeral(M, Rest).

run(Size) :-
    numeral(40, Forty),
    forall(between(1, 250, _), prove(times(Forty, Forty, _))),
    prove(times(Forty, Forty, Product)),
    term_size(Product, Size).
