/** <module> findall/3 and the aggregates, over solutions that hold under some answers only

Each such solution may be in the result or not, so the result has several cases, each with its formula.
*/

:- module(hornbox_collections,
          [ is_collection/1,            % +Goal
            collection/5                % +Goal, +Module, +Scope, +Condition0, -Condition
          ]).
:- use_module(library(apply), [foldl/4]).
:- use_module(library(lists), [member/2, reverse/2]).
:- use_module(library(solution_sequences), [call_nth/2]).
:- use_module(built_ins, [in_doubt/6]).
:- use_module(calculation, [calculated/2]).
:- use_module(evaluation).
:- use_module(notes).
:- use_module('../analyse/forms', [unquantified/2, unquantified/3]).

%!  is_collection(+Goal) is semidet.
is_collection(Goal) :-
    \+ \+ plan(Goal, _, _, _, _).

%   The solutions of Inner are folded, and Finish then takes the Total.
plan(findall(Template, Inner, List), Fold, Goal, Total, Finish) =>
    Fold-Goal-Finish = list(Template)-Inner-(List = Total).
plan(aggregate_all(count, Inner, Count), Fold, Goal, Total, Finish) =>
    Fold-Goal-Finish = sum(1)-Inner-(Count = Total).
plan(aggregate_all(sum(Amount), Inner, Sum), Fold, Goal, Total, Finish) =>
    Fold-Goal-Finish = sum(Amount)-Inner-(Sum = Total).
plan(aggregate_all(Extreme, Inner, Result), Fold, Goal, Total, Finish), ( Extreme = max(_) ; Extreme = min(_) ), nonvar(Extreme) =>
    Fold-Goal-Finish = Extreme-Inner-([Result] = Total).
plan(aggregate_all(Specification, Inner, Result), Fold, Goal, Total, Finish) =>
    term_variables(Specification, Row),
    Fold-Goal-Finish = list(Row)-Inner-aggregate_all(Specification, lists:member(Row, Total), Result).
plan(Grouping, Fold, Goal, Total, Finish) =>
    Grouping =.. [Name, Template, Quantified, List],
    memberchk(Name, [bagof, setof, aggregate]),
    unquantified(Quantified, Goal, Bound),
    term_variables(Goal, Row),
    Fold = list(Row),
    Finish =.. [Name, Template, Bound^(lists:member(Row, Total)), List].

%!  collection(+Goal, +Module, +Scope, +Condition0, -Condition) is nondet.
collection(Goal, Module, Scope, Condition0, Condition) :-
    plan(Goal, Fold, Inner, Total, Finish),
    with_barrier(bag, Scope, Apart),
    last_number(witness, Witnesses),
    (   \+ is_finishing(Inner),
        solutions(Fold, Module:Inner, bag, Apart, Condition0, Answers),
        last_number(witness, Witnesses),
        \+ call_nth(( member(_-Uncertain, Answers), Uncertain =\= 1 ), 100),
        ( Fold = sum(_) -> Start = 0 ; Start = [] ),
        catch(foldl(next_cases, Answers, [Start-1], Cases), error(_, _), fail)
    ->  member(Folded-Formula, Cases),
        ( Fold = list(_) -> reverse(Folded, Total) ; Total = Folded ),
        holding(Formula, Condition0, Condition1),
        run(Finish, Module, Scope, Condition1, Condition)
    ;   in_doubt(Goal, "it collects solutions that are not known", Module, Scope, Condition0, Condition)
    ).

%   The engine would have taken it, if it had no unknowns.
is_finishing(Goal) :-
    subsumes_term(lists:member(_, _), Goal).

next_cases(Item-Formula, Cases0, Cases) :-
    Absent is -Formula,
    findall(Value-Condition,
            (   member(Earlier-Own, Cases0),
                ( holding(Formula, Own, Condition), folded(Item, Earlier, Value) ; holding(Absent, Own, Condition), Value = Earlier )
            ),
            Found),
    merged(set, Found, Cases),
    length(Cases, Count),
    Count =< 512.

folded(list(Item), Items, Value) =>
    Value = [Item|Items].
folded(sum(Amount), Sum, Value) =>
    calculated(Sum + Amount, Value).
folded(Extreme, Earlier, Value) =>
    Extreme =.. [Name, Amount],
    ( Earlier = [Best] -> Expression =.. [Name, Best, Amount] ; Expression = Amount ),
    calculated(Expression, Found),
    Value = [Found].
