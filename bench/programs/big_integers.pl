% Factorials and Fibonacci numbers with thousands of digits.
factorial(0, 1) :- !.
factorial(N, Product) :- M is N - 1, factorial(M, Rest), Product is N * Rest.

fibonacci(0, Value, _, Value) :- !.
fibonacci(N, A, B, Value) :- M is N - 1, C is A + B, fibonacci(M, B, C, Value).

remainder(Remainder) :-
    factorial(2000, Product),
    fibonacci(10000, 0, 1, Value),
    Remainder is Product // Value mod 1000003.

run(Remainder) :-
    forall(between(1, 25, _), remainder(_)),
    remainder(Remainder).
