/** <module> findall/3 and the aggregates, over solutions that hold under some answers only

Each such solution may be in the result or not, so the result has several cases, each with its formula.
*/

:- module(hornbox_collections,
          [ is_collection/1,            % +Goal
            collection/5                % +Goal, +Module, +Scope, +Condition0, -Condition
          ]).
:- use_module(library(apply), [foldl/4]).
:- use_module(library(lists), [append/3, member/2, reverse/2]).
:- use_module(library(solution_sequences), [call_nth/2]).
:- use_module(built_ins, [in_doubt/6]).
:- use_module(calculation, [calculated/2]).
:- use_module(evaluation).
:- use_module(list_models, []).
:- use_module(notes).
:- use_module('../analyse/forms', [unquantified/3]).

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
plan(aggregate_all(Gathering, Inner, Result), Fold, Goal, Total, Finish), nonvar(Gathering),
        memberchk(Gathering-Last, [bag(Template)-(Result = Total), set(Template)-sort(Total, Result)]) =>
    Fold-Goal-Finish = list(Template)-Inner-Last.
plan(aggregate_all(Specification, Inner, Result), Fold, Goal, Total, Finish) =>
    % This is its own Finish, and the engine would have taken that if it had no unknowns.
    \+ subsumes_term(lists:member(_, _), Inner),
    term_variables(Specification, Row),
    Fold-Goal-Finish = list(Row)-Inner-aggregate_all(Specification, lists:member(Row, Total), Result).
plan(Grouping, Fold, Goal, Total, Finish) =>
    Grouping =.. [Name, Template, Quantified, Result],
    memberchk(Name-Last, [ bagof-(Result = Items), setof-sort(Items, Result),
                           aggregate-aggregate_all(Template, lists:member(Template, Items), Result) ]),
    unquantified(Quantified, Goal, Bound),
    term_variables(Template-Bound, Own),
    term_variables(Own-Goal, All),
    append(Own, Free, All),
    Fold = list(Free-Template),
    Finish = (hornbox_list_models:group(Total, Free, Items), Last).

%!  collection(+Goal, +Module, +Scope, +Condition0, -Condition) is nondet.
collection(Goal, Module, Scope, Condition0, Condition) :-
    plan(Goal, Fold, Inner, Total, Finish),
    with_barrier(bag, Scope, Apart),
    last_number(witness, Witnesses),
    (   solutions(Fold, Module:Inner, bag, Apart, Condition0, Answers),
        last_number(witness, Witnesses),
        forall(( Finish = (_:group(_, _, _), _), member(list(Key-_)-_, Answers) ), ground(Key)),
        \+ call_nth(( member(_-Uncertain, Answers), Uncertain =\= 1 ), 100),
        ( Fold = sum(_) -> Start = 0 ; Start = [] ),
        catch(foldl(next_cases, Answers, [Start-1], Cases), error(_, _), fail)
    ->  member(Folded-Formula, Cases),
        ( Fold = list(_) -> reverse(Folded, Total) ; Total = Folded ),
        holding(Formula, Condition0, Condition1),
        run(Finish, Module, Scope, Condition1, Condition)
    ;   in_doubt(Goal, "it collects solutions that are not known", Module, Scope, Condition0, Condition)
    ).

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
