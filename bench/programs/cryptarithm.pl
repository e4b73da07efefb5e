% CROSS + ROADS = DANGER, a column at a time.
digit(Digit, Free, Free) :- nonvar(Digit), !.
digit(Digit, Free, Left) :- select(Digit, Free, Left).

columns([], [], [Carry], Carry, _) :- Carry > 0.
columns([A|As], [B|Bs], [Sum|Sums], Carry, Free0) :-
    digit(A, Free0, Free1),
    digit(B, Free1, Free2),
    Total is A + B + Carry,
    digit(Sum, Free2, Free),
    Sum =:= Total mod 10,
    Next is Total // 10,
    columns(As, Bs, Sums, Next, Free).

danger([D, A, N, G, E, R]) :-
    numlist(0, 9, Digits),
    columns([S, S, O, R, _C], [S, D, A, O, R], [R, E, G, N, A, D], 0, Digits).

run(Word) :-
    forall(( between(1, 60, _), danger(_) ), true),
    danger(Word).
