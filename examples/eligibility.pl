% Who gets a housing grant. Try: eligible(amir), or ask why not: eligible(bea), eligible(chen).

%! eligible(Person): an adult on a low income for their household, and not disqualified.
eligible(Person) :-
    age(Person, Age), Age >= 18,
    low_income(Person),
    \+ disqualified(Person).

%! low_income(Person): the ceiling is 30,000, and 5,000 more for each dependant.
low_income(Person) :-
    income(Person, Income),
    aggregate_all(count, dependant(Person, _), Count),
    Income =< 30000 + 5000 * Count.

disqualified(Person) :- owns_home(Person).

age(amir, 34).
age(bea, 52).
age(chen, 41).
income(amir, 38000).
income(bea, 31000).
income(chen, 22000).
dependant(amir, lina).
dependant(amir, omar).
owns_home(chen).

%! integrity_violation(What): `check` reports each solution.
integrity_violation(two_ages(Person)) :- age(Person, A), age(Person, B), A < B.
