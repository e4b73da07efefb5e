% A housing grant, with facts that may be missing. Try: hornbox decide 'eligible(dara)' --program examples/grant.pl

:- askable(age(+, -)).
:- askable(income(+, -)).
:- askable(owns_home(+)).
:- changeable(income/2).
:- changeable(owns_home/1).
:- says(adult(P), "{P} is an adult", "{P} is under age").
:- says(low_income(P), "{P} has a low income", "{P} earns too much").
:- says(owns_home(P), "{P} owns a home", "{P} owns no home").

eligible(P) :- adult(P), low_income(P), \+ owns_home(P).

% 2.1 An applicant is at least 18.
adult(P) :- age(P, Age), Age >= 18.

% 2.2 Income is at most 30,000.
low_income(P) :- income(P, Income), Income =< 30000.

age(dara, 19).
age(eli, 40).
income(eli, 31000).
owns_home(eli).
