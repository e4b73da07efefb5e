% The library at work: trees, findall, setof, sorting and maplist.
tally(Key, Before, After) :-
    ( get_assoc(Key, Before, Old) -> New is Old + 1 ; New = 1 ),
    put_assoc(Key, Before, New, After).

total(_-Keys, Sum) :- sum_list(Keys, Sum).

run(Most) :-
    findall(Key, ( between(1, 60000, N), Key is N * N mod 9973 ), Keys),
    empty_assoc(Empty),
    foldl(tally, Keys, Empty, Tree),
    assoc_to_list(Tree, Pairs),
    findall(Count-Same, setof(Key, member(Key-Count, Pairs), Same), Groups),
    maplist(total, Groups, Sums),
    msort(Keys, Sorted),
    append(Sums, Sorted, All),
    max_list(All, Most).
