% Symbolic derivatives: cuts, and building terms.
derivative(A + B, X, DA + DB) :- !, derivative(A, X, DA), derivative(B, X, DB).
derivative(A - B, X, DA - DB) :- !, derivative(A, X, DA), derivative(B, X, DB).
derivative(A * B, X, DA * B + A * DB) :- !, derivative(A, X, DA), derivative(B, X, DB).
derivative(A / B, X, (DA * B - A * DB) / (B * B)) :- !, derivative(A, X, DA), derivative(B, X, DB).
derivative(sin(A), X, cos(A) * DA) :- !, derivative(A, X, DA).
derivative(cos(A), X, 0 - sin(A) * DA) :- !, derivative(A, X, DA).
derivative(log(A), X, DA / A) :- !, derivative(A, X, DA).
derivative(X, X, 1) :- !.
derivative(_, _, 0).

third(Formula, Third) :-
    derivative(Formula, x, First), derivative(First, x, Second), derivative(Second, x, Third).

run(Size) :-
    Formula = sin(x * x + 3) / (log(x) - x * y),
    forall(between(1, 6000, _), third(Formula, _)),
    third(Formula, Third),
    term_size(Third, Size).
