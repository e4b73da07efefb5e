% A zebra puzzle: unification of structures, and deep backtracking.
among(Item, [Item|_]).
among(Item, [_|Items]) :- among(Item, Items).

left_of(A, B, [A, B|_]).
left_of(A, B, [_|Items]) :- left_of(A, B, Items).

beside(A, B, Items) :- left_of(A, B, Items).
beside(A, B, Items) :- left_of(B, A, Items).

street(Houses, Owner) :-
    Houses = [_, _, _, _, _],
    among(house(red, ada, _, _, _), Houses),
    among(house(_, bo, dog, _, _), Houses),
    among(house(green, _, _, coffee, _), Houses),
    among(house(_, cy, _, tea, _), Houses),
    left_of(house(white, _, _, _, _), house(green, _, _, _, _), Houses),
    among(house(_, _, snail, _, chess), Houses),
    among(house(yellow, _, _, _, golf), Houses),
    Houses = [house(_, di, _, _, _), _, house(_, _, _, milk, _), _, _],
    beside(house(_, _, _, _, judo), house(_, _, fox, _, _), Houses),
    beside(house(_, _, _, _, golf), house(_, _, horse, _, _), Houses),
    among(house(_, _, _, juice, polo), Houses),
    among(house(_, ed, _, _, darts), Houses),
    beside(house(_, di, _, _, _), house(blue, _, _, _, _), Houses),
    among(house(_, Owner, zebra, _, _), Houses).

run(Owner) :-
    forall(( between(1, 50, _), street(_, _) ), true),
    street(_, Owner).
