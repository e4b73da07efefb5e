% CLP(FD): every Golomb ruler with six marks and a length of 17.
:- use_module(library(clpfd)).

distances([], []).
distances([Mark|Marks], All) :-
    foldl(distance(Mark), Marks, All, Rest),
    distances(Marks, Rest).

distance(From, To, [Distance|Rest], Rest) :- Distance #= To - From.

ruler(Marks) :-
    Marks = [0, _, _, _, _, _],
    Marks ins 0..17,
    chain(Marks, #<),
    distances(Marks, Distances),
    all_different(Distances),
    label(Marks).

run(Count) :- aggregate_all(count, ( between(1, 2, _), ruler(_) ), Count).
