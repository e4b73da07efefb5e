/** <module> A predicate's clauses as a plan needs them

Each is rule(Arguments, Body, Clause). A served table, or a run of facts, is one rule whose body is rows(Relation, Arguments).
Relation is table(Table, Arity), stored(Stored, Arity) for the facts of a small table, or facts(Predicate, First, Last) by the
numbers of those clauses.
*/

:- module(hornbox_plan_clauses,
          [ plannable_clauses/3,        % +Predicate, -Tabling, -Rules
            relation_fact/2,            % +Relation, -Fact
            fact_count/2                % +Module:Goal, -Count
          ]).
:- use_module(library(apply), [maplist/4]).
:- use_module(library(lists), [append/3, subtract/3]).
:- use_module(library(solution_sequences), [call_nth/2, limit/2]).
:- use_module('../../analyse/forms', [conjunction/2, conjuncts/2]).
:- use_module('../../analyse/rules', [goal_owner/3, traced_owner/3]).
:- use_module('../../engine/attributes', [attribute/3]).
:- use_module('../../engine/tabling', [best_value/3, has_modes/1]).
:- use_module('../../memory/declared/vocabulary', [askable_modes/3]).
:- use_module('../../memory/tables/asserted', [asserted_rows/4]).
:- use_module('../../memory/tables/own_clauses', [own_clause/3]).
:- use_module('../../memory/tables/served', [served/2, stub_body/3]).

%!  plannable_clauses(+Predicate, -Tabling:list, -Rules:list) is det.
%   Tabling is as the host reads it.
plannable_clauses(Owner:Name/Arity, Tabling, Rules) :-
    functor(Head, Name, Arity),
    (   is_ordinary(Owner:Head),
        tabling(Owner:Head, Tabling)
    ->  true
    ;   throw(unplanned(predicate, Owner:Head, none))
    ),
    parts(Owner:Head, Parts),
    ( Tabling == [none] -> without_cuts(Parts, Rules) ; Rules = Parts ).

is_ordinary(Owner:Head) :-
    traced_owner(Owner, Head, _),
    \+ attribute(Owner:Head, ssu, 1),
    functor(Head, Name, Arity),
    % `decide` watches the calls of an askable predicate.
    \+ ( askable_modes(Owner, Name/Arity, _), nb_current(hornbox_first_open, watching) ),
    forall(predicate_property(Owner:Head, wrapped(Wrappers)),
           subtract(Wrappers, [table, hornbox, hornbox_cells, hornbox_plans], [])).

tabling(Head, Tabling) :-
    (   \+ attribute(Head, tabled, 1)
    ->  Tabling = [none]
    ;   forall(predicate_property(Head, tabled(Option)), memberchk(Option, [variant, subsumptive, incremental, shared, opaque])),
        (   has_modes(Head)
        ->  best_value(Head, Position, Best),
            Column is Position - 1,
            Tabling = [Best, Column]
        ;   Tabling = [all]
        )
    ).

%   Among a few clauses, a fact may have variables. The host refuses such a one among many.
parts(Owner:Head, Parts) :-
    functor(Head, Name, Arity),
    (   \+ served(Head, Owner),
        attribute(Owner:Head, number_of_rules, 0),
        attribute(Owner:Head, number_of_clauses, Count),
        \+ between(1, 200, Count)
    ->  run_of_facts(Owner:Name/Arity, 1, Count, Parts, [])
    ;   Last = last(0),
        findall(Nth-Rule, limit(1001, ( call_nth(own_clause(Owner:Head, Body, Clause), Nth),
                                        nb_setarg(1, Last, Nth),
                                        rule_part(Head, Body, Clause, Rule) )), Numbered),
        ( length(Numbered, 1001) -> throw(unplanned(size, Owner:Head, none)) ; true ),
        arg(1, Last, Count),
        with_facts(Numbered, 1, Count, Owner:Name/Arity, Parts)
    ).

rule_part(Head, Body, Clause, rule(Arguments, Goal, Clause)) :-
    \+ ( Body == true, ground(Head) ),
    Head =.. [_|Arguments],
    length(Arguments, Arity),
    ( stub_body(Body, Table, _) -> Goal = hornbox_plan_clauses:rows(table(Table, Arity), Arguments) ; Goal = Body ).

with_facts(Numbered, First, Count, Predicate, Parts) :-
    (   Numbered = [Nth-Rule|Later]
    ->  Last is Nth - 1,
        Next is Nth + 1,
        with_facts(Later, Next, Count, Predicate, Others),
        Rest = [Rule|Others]
    ;   Last-Rest = Count-[]
    ),
    run_of_facts(Predicate, First, Last, Parts, Rest).

run_of_facts(Predicate, First, Last, Parts, Tail) :-
    Predicate = Owner:Name/Arity,
    functor(Head, Name, Arity),
    Head =.. [_|Arguments],
    Rule = rule(Arguments, hornbox_plan_clauses:rows(Relation, Arguments), none),
    (   First > Last
    ->  Parts = Tail
    ;   asserted_rows(Owner:Head, Stored, From, To),
        between(First, Last, From)
    ->  Relation = stored(Stored, Arity),
        succ(Before, From),
        succ(To, After),
        run_of_facts(Predicate, First, Before, Parts, [Rule|Later]),
        run_of_facts(Predicate, After, Last, Later, Tail)
    ;   Relation = facts(Predicate, First, Last),
        Parts = [Rule|Tail]
    ).

%!  relation_fact(+Relation, -Fact) is nondet.
relation_fact(facts(Owner:Name/Arity, First, Last), Fact) :-
    functor(Fact, Name, Arity),
    (   First =:= 1,
        fact_count(Owner:Fact, Last)
    ->  call(Owner:Fact)
    ;   call_nth(limit(Last, own_clause(Owner:Fact, _, _)), Nth),
        Nth >= First
    ).

%!  fact_count(+Goal, -Count) is semidet.
%   Goal asks for all of a predicate that is nothing but facts.
fact_count(Qualified, Count) :-
    strip_module(Qualified, Module, Goal),
    is_most_general_term(Goal),
    goal_owner(Module, Goal, Owner),
    \+ served(Goal, Owner),
    \+ predicate_property(Owner:Goal, wrapped(_)),
    attribute(Owner:Goal, number_of_rules, 0),
    attribute(Owner:Goal, number_of_clauses, Count).

%   From the first clause that has a cut among its goals, the rest are one if-then-else.
without_cuts([], []).
without_cuts([Rule|Rules], Plain) :-
    Rule = rule(Own, Body, _),
    (   around_cut(Body, _, _)
    ->  length(Own, Arity),
        length(Arguments, Arity),
        alternatives([Rule|Rules], Arguments, Choice),
        Plain = [rule(Arguments, Choice, none)]
    ;   Plain = [Rule|Others],
        without_cuts(Rules, Others)
    ).

around_cut(Body, Before, After) :-
    conjuncts(Body, Goals),
    append(Earlier, [Cut|Later], Goals),
    Cut == !,
    !,
    conjunction([true|Earlier], Before),
    conjunction([true|Later], After).

alternatives([rule(Own, Body, Clause)|Rules], Arguments, hornbox_plan_clauses:of_clause(Clause, Choice)) :-
    maplist(equation, Own, Arguments, Equations),
    conjunction([true|Equations], Matching),
    ( Rules == [] -> Otherwise = fail ; alternatives(Rules, Arguments, Otherwise) ),
    (   around_cut(Body, Guard, After)
    ->  committed(After, Then),
        Choice = ( Matching, Guard -> Then ; Otherwise )
    ;   Otherwise == fail
    ->  Choice = (Matching, Body)
    ;   Choice = (Matching, Body ; Otherwise)
    ).

equation(Own, Argument, Own = Argument).

committed(Body, Goal) :-
    ( around_cut(Body, Before, After) -> committed(After, Then), Goal = (Before -> Then) ; Goal = Body ).
