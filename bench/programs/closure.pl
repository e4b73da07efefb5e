% The transitive closure of a graph with cycles, tabled.
:- table reaches/2.
reaches(From, To) :- edge(From, To).
reaches(From, To) :- reaches(From, Middle), edge(Middle, To).

edge(From, To) :- between(0, 349, From), To is (From + 1) mod 350.
edge(From, To) :- between(0, 349, From), To is From * 7 mod 350.

run(Count) :- aggregate_all(count, reaches(_, _), Count).
