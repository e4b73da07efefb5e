% Quicksort and merge sort, written out: if-then-else, and garbage to collect.
numbers(0, _, []) :- !.
numbers(Count, Seed, [Next|Rest]) :-
    Next is (Seed * 1103 + 12345) mod 65521, Left is Count - 1, numbers(Left, Next, Rest).

split([], _, [], []).
split([Item|Items], Pivot, Low, High) :-
    (   Item < Pivot
    ->  Low = [Item|Lower], split(Items, Pivot, Lower, High)
    ;   High = [Item|Higher], split(Items, Pivot, Low, Higher)
    ).

quick([], Sorted, Sorted).
quick([Pivot|Items], Sorted, Rest) :-
    split(Items, Pivot, Low, High), quick(Low, Sorted, [Pivot|Middle]), quick(High, Middle, Rest).

run(Least) :-
    numbers(30000, 1, Numbers),
    quick(Numbers, [Least|Sorted], []),
    predsort([Order, A, B]>>compare(Order, A, B), Sorted, _).
