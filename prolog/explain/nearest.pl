/** <module> The clauses that come nearest to matching a goal */

:- module(hornbox_nearest,
          [ nearest_clauses/2           % +Module:Goal, -Clauses
          ]).
:- use_module(library(aggregate), [aggregate_all/3]).
:- use_module(library(lists), [list_to_set/2, member/2]).
:- use_module(library(pairs), [pairs_values/2]).
:- use_module(library(solution_sequences), [limit/2]).

%!  nearest_clauses(+Goal, -Clauses:list) is det.
%   At most three, best first: those that agree in most arguments, or differ by a slip of the pen.
nearest_clauses(Module:Goal, Clauses) :-
    findall(Clause, candidate(Module:Goal, Clause), Found),
    list_to_set(Found, Candidates),
    findall(Score-Clause, ( member(Clause, Candidates), score(Module:Goal, Clause, Score) ), Scored),
    sort(1, @>=, Scored, Ranked),
    (   Ranked = [Best-_|_],
        Best > 0
    ->  findall(Score-Clause, ( member(Score-Clause, Ranked), Score > 0 ), Related)
    ;   Related = Ranked
    ),
    pairs_values(Related, All),
    findall(Clause, limit(3, member(Clause, All)), Clauses).

%   Asking a large predicate by another argument than the first would build an index just for this.
candidate(Module:Goal, Clause) :-
    functor(Goal, Name, Arity, _),
    functor(Probe, Name, Arity),
    (   (   nth_clause(Module:Probe, 2000, _)
        ->  Position = 1
        ;   between(1, Arity, Position)
        ),
        compound(Goal),
        arg(Position, Goal, Argument),
        nonvar(Argument),
        arg(Position, Probe, Argument),
        limit(10, clause(Module:Probe, _, Clause))
    ;   limit(100, clause(Module:Probe, _, Clause))
    ).

score(Module:Goal, Clause, Score) :-
    clause(Module:Head, _, Clause),
    aggregate_all(sum(Points),
                  ( compound(Goal),
                    arg(Position, Goal, Wanted),
                    nonvar(Wanted),
                    arg(Position, Head, Found),
                    likeness(Wanted, Found, Points)
                  ),
                  Score).

likeness(Wanted, Found, Points) :-
    (   \+ Wanted \= Found
    ->  Points = 3
    ;   atomic(Wanted),
        atomic(Found),
        format(atom(WantedText), "~w", [Wanted]),
        format(atom(FoundText), "~w", [Found]),
        (   downcase_atom(WantedText, Lower),
            downcase_atom(FoundText, Lower)
        ;   atom(Wanted),
            atom_length(Wanted, Length),
            between(3, 100, Length),
            dwim_match(WantedText, FoundText)
        )
    ->  Points = 2
    ).
