/** <module> aggregate_all/3 of count, sum, min and max, over a served table

The host folds a run of rows, up to one that it cannot be sure of. That one, a few after it, and each run's result
go through the library's own aggregate_all/3, so results and errors are those of Prolog.
*/

:- module(hornbox_totals,
          [ can_total/3,                % +Specification, +Module:Goal, +Tests
            total/5,                    % +Specification, +Module:Goal, +Tests, +Skipped, -Result
            count_rows/3                % +Table, +Pattern, -Count
          ]).
:- use_module(library(aggregate), [aggregate_all/3]).
:- use_module(library(lists), [member/2]).
:- use_module(cells, [asks_for_float/1]).
:- use_module(host_tests, [host_tests/4]).
:- use_module(served).
:- use_module(own_clauses, [own_clause/3]).
:- use_module('../../engine/attributes', [attribute/3]).

%!  can_total(+Specification, +Goal, +Tests) is semidet.
can_total(Specification, Module:Goal, Tests) :-
    served(Goal, _),
    \+ asks_for_float(Module:Goal),
    folded(Specification, Goal, _, _, _),
    host_tests(Goal, Tests, _, []),
    \+ attribute(Module:Goal, tabled, 1),
    \+ ( own_clause(Module:Goal, Body, _), Body \== true, \+ stub_body(Body, _, _) ).

folded(Specification, _, Fold, Value, Column), Specification == count =>
    Fold-Value-Column = count-1-0.
folded(Specification, Goal, Fold, Value, Column) =>
    compound(Specification),
    compound_name_arguments(Specification, Fold, [Value]),
    memberchk(Fold, [sum, min, max]),
    var(Value),
    once(( arg(Position, Goal, Argument), Argument == Value )),
    Column is Position - 1.

%!  total(+Specification, +Goal, +Tests, +Skipped, -Result) is semidet.
total(Specification, Module:Goal, Tests, Skipped, Result) :-
    folded(Specification, Goal, Fold, Value, Column),
    Job = job(Fold, Value, Column, Tests, Skipped),
    new_state(Fold, State),
    forall(own_clause(Module:Goal, Body, _),
           (   stub_body(Body, Table, _)
           ->  fold_table(Table, Goal, Job, State)
           ;   take_row(Job, State)
           )),
    State = so_far([Result]).

%!  count_rows(+Table, +Pattern, -Count) is det.
count_rows(Table, Pattern, Count) :-
    new_state(count, State),
    (   host_tests(Pattern, [], _, [])
    ->  fold_table(Table, Pattern, job(count, 1, 0, [], 0), State),
        State = so_far([Count])
    ;   aggregate_all(count, numbered_row(Table, Pattern, _, _), Count)
    ).

new_state(Fold, State) :-
    ( memberchk(Fold, [count, sum]) -> Start = [0] ; Start = [] ),
    duplicate_term(so_far(Start), State).

fold_table(Table, Goal, Job, State) :-
    Job = job(_, _, _, Tests, _),
    host_tests(Goal, Tests, Plan, _),
    fold_from(0, Table, _, Goal, Plan, Job, State).

fold_from(end, _, _, _, _, _, _) :-
    !.
fold_from(From, Table, Stamp, Goal, Plan, Job, State) :-
    Job = job(Fold, _, Column, _, Skipped),
    ( State = so_far([SoFar]), float(SoFar) -> Start = SoFar ; Start = exact ),
    fold_rows(Table, ask(Fold, Stamp, From, Skipped, Column, Start), Goal, Plan, Stamp, [Next, Run|Rows]),
    (   Run == none
    ->  true
    ;   Fold == sum,
        float(Start)
    ->  nb_setarg(1, State, [Run])
    ;   take_value(Fold, Run, State)
    ),
    forall(member(Goal, Rows), take_row(Job, State)),
    fold_from(Next, Table, Stamp, Goal, Plan, Job, State).

take_row(job(Fold, Value, _, Tests, _), State) :-
    forall(forall(member(Test, Tests), user:Test), take_value(Fold, Value, State)).

take_value(Fold, Value, State) :-
    ( Fold == count -> Name = sum ; Name = Fold ),
    compound_name_arguments(Specification, Name, [Each]),
    State = so_far(Earlier),
    aggregate_all(Specification, ( member(Each, Earlier) ; Each = Value ), Later),
    nb_setarg(1, State, [Later]).
