% A proposal for grant.pl.
low_income(P) :- income(P, Income), Income =< 32000.
