% A sieve and a counter, kept with assert and retract.
:- dynamic candidate/1, counter/1.

strike(Prime, Top) :-
    Last is Top // Prime,
    forall(( between(Prime, Last, Factor), Multiple is Prime * Factor ), retractall(candidate(Multiple))).

count :- retract(counter(Old)), New is Old + 1, assertz(counter(New)).

run(Primes) :-
    forall(between(2, 100000, Number), assertz(candidate(Number))),
    forall(( between(2, 316, Prime), candidate(Prime) ), strike(Prime, 100000)),
    assertz(counter(0)),
    forall(( between(1, 5, _), candidate(_) ), count),
    counter(Counted),
    Primes is Counted // 5.
