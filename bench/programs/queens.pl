% All ways to place nine queens: backtracking with comparisons.
pick(Item, [Item|Rest], Rest).
pick(Item, [Other|Items], [Other|Rest]) :- pick(Item, Items, Rest).

unattacked([], _, _).
unattacked([Other|Others], Row, Distance) :-
    Row =\= Other + Distance,
    Row =\= Other - Distance,
    Next is Distance + 1,
    unattacked(Others, Row, Next).

place([], Placed, Placed).
place(Rows, Placed, All) :-
    pick(Row, Rows, Left),
    unattacked(Placed, Row, 1),
    place(Left, [Row|Placed], All).

run(Count) :-
    numlist(1, 9, Rows),
    aggregate_all(count, ( between(1, 3, _), place(Rows, [], _) ), Count).
