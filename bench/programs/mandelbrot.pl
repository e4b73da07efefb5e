% Floating point: the points of a grid that stay in the Mandelbrot set.
stays(0, _, _, _, _) :- !.
stays(Steps, X, Y, Real, Imaginary) :-
    X * X + Y * Y < 4.0,
    X1 is X * X - Y * Y + Real,
    Y1 is 2.0 * X * Y + Imaginary,
    Left is Steps - 1,
    stays(Left, X1, Y1, Real, Imaginary).

inside :-
    between(0, 99, Column), between(0, 99, Row),
    Real is Column / 40.0 - 2.0, Imaginary is Row / 40.0 - 1.25,
    stays(100, 0.0, 0.0, Real, Imaginary).

run(Count) :- aggregate_all(count, inside, Count).
