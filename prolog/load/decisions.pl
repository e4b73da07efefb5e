/** <module> The clauses of a decision table

host/src/model/deciding.rs has what the host says of one.
*/

:- module(hornbox_loading_decisions,
          [ add_decision_table/5,       % +Module:Head, +File, +Stored, +Columns, +Deciding
            without_input_check/2       % +Rule0, -Rule
          ]).
:- use_module(library(apply), [exclude/3, maplist/2, maplist/3, maplist/4, maplist/5]).
:- use_module(library(lists), [append/2, append/3, member/2, nth0/3, nth1/3, same_length/2]).
:- use_module(library(pairs), [map_list_to_pairs/3, pairs_values/2]).
:- use_module(library(terms), [mapsubterms/3]).
:- use_module(compiling, [join_predicate/2]).
:- use_module('../analyse/forms', [conjunction/2]).
:- use_module('../base/host', [atom_field/3, field/3]).
:- use_module('../base/json_values', [data_term/2]).
:- use_module('../base/notation', [with_exact_values/2]).
:- use_module('../engine/compiler', [record_clause/3, record_clause/4]).
:- use_module('../memory/declarations', [note_doc/3]).
:- use_module('../memory/origins', [place_text/3]).
:- use_module('../memory/tables/decisions').
:- use_module('../memory/tables/served', [read_table/4]).

%!  add_decision_table(+Head, +File, +Stored, +Columns:pairs, +Deciding:dict) is det.
add_decision_table(Module:Head, File, Stored, Columns, Deciding) :-
    functor(Head, Name, Arity),
    atom_field(Deciding, hit, Hit),
    maplist(data_field(Deciding), [allowed, orders], [Allowed, Orders]),
    findall(Row, stored_rule(Stored, Head, Allowed, Orders, Row), Rows),
    findall(Input, input(Columns, Allowed, Rows, Input), Inputs),
    length(Orders, Count),
    (   data_field(Deciding, default, [Results, DefaultLine])
    ->  place_text(File, DefaultLine, Place)
    ;   Results-Place = none-none
    ),
    note_decision_table(Module:Name/Arity, File, table(Hit, Inputs, Count, Place)),
    map_list_to_pairs(ranks(Orders), Rows, Ranked),
    keysort(Ranked, Sorted),
    pairs_values(Sorted, InOrder),
    add_rows(Module:Name/Arity, File, Inputs-Count, InOrder),
    field(Deciding, uses, Uses),
    own_rule(Module:Head, table(Hit, Inputs, Count, Results), Uses, Rule),
    ( Rows = [row(Second, _, _)|_] -> Line is max(1, Second - 1) ; Line = 1 ),
    record_clause(File, File:Line, Module:Rule).

data_field(Dict, Key, Term) :-
    field(Dict, Key, Json),
    data_term(Json, Term).

stored_rule(Stored, Head, Allowed, Orders, row(Line, Tests, Results)) :-
    read_table(Stored, Head, Line, Row),
    Row =.. [_|Cells],
    same_length(Allowed, Written),
    same_length(Orders, Results),
    once(append([Written, _, Results], Cells)),
    with_exact_values(Written, Tests).

input(Columns, AllAllowed, Rows, input(Column, Type, Allowed, TakesMissing)) :-
    nth1(Position, AllAllowed, Written),
    with_exact_values(Written, Allowed),
    nth1(Position, Columns, Column-Stated),
    findall(Value, ( ( member(row(_, Tests, _), Rows), nth1(Position, Tests, Test) ; Test = Allowed ), test_value(Test, Value) ), Values),
    ( memberchk('', Values) -> TakesMissing = true ; TakesMissing = false ),
    (   Stated == date,
        \+ ( member(Date, Values), sub_atom(Date, 10, _, _, ' ') )
    ->  Type = day
    ;   ( Stated == number -> Type = decimal ; Type = Stated )
    ).

ranks(Orders, row(_, _, Results), Ranks) :-
    maplist(rank, Orders, Results, Ranks).

rank(Order, Value, Rank) :-
    ( nth0(Rank, Order, Value) -> true ; Rank = 0 ).

add_rows(Module:Name/Arity, File, Inputs-Count, Rows) :-
    row_name(Name, RowName),
    length(Inputs, Tested),
    RowArity is Tested + Count,
    join_predicate(Module, RowName/RowArity),
    multifile(Module:RowName/RowArity),
    format(string(Doc), "The rows of the decision table ~q. Ask that, and not these.", [Name]),
    note_doc(Module, RowName/RowArity, Doc),
    forall(member(row(Line, Tests, Results), Rows),
           ( row_rule(RowName, Inputs, Tests, Results, Rule),
             record_clause(File, File:Line, Module:Rule, Clause),
             note_row_tests(Module:Name/Arity, Clause, Tests)
           )).

%   A lone value stands in the head, where the engine indexes it. The outputs do not, so that each row is a rule for `test` to cover.
row_rule(RowName, Inputs, Tests, Results, (Head :- Body)) :-
    maplist(argument_test, Inputs, Tests, Values, Goals),
    maplist(equation, Outputs, Results, Equations),
    append(Values, Outputs, Arguments),
    Head =.. [RowName|Arguments],
    body([Goals, Equations], Body).

argument_test(Input, Test, Value, Goal) :-
    ( atomic(Test) -> Value-Goal = Test-true ; test_goal(Test, Input, Value, Goal) ).

equation(Left, Right, Left = Right).

body(Lists, Body) :-
    append(Lists, All),
    exclude(==(true), All, Goals),
    conjunction(Goals, Body).

own_rule(Module:Head, table(Hit, Inputs, Count, Default), Uses, (Head :- Body)) :-
    Head =.. [Name|Arguments],
    length(Arguments, Arity),
    maplist(same_length(Inputs), [Given, Values]),
    maplist(list_of(Count), [Outputs, Found]),
    once(append([Given, _, Outputs], Arguments)),
    maplist(use_goal(Arguments), Uses, Using),
    maplist(allowed_goal(Name), Inputs, Values, Checks),
    (   Default == none
    ->  findall(Column, member(input(Column, _, _, _), Inputs), Columns),
        Otherwise = throw(error(no_row(Name, Columns, Given), _))
    ;   maplist(equation, Found, Default, Defaults),
        conjunction(Defaults, Otherwise)
    ),
    row_name(Name, RowName),
    picking(Hit, RowName-Values, Found, Otherwise, Picking),
    maplist(equation, Outputs, Found, Equations),
    body([Using, [hornbox_decisions:inputs(Module:Name/Arity, Given, Values)], Checks, [Picking], Equations], Body).

list_of(Count, List) :-
    length(List, Count).

%   A caller may give the other table's output, and none of its inputs.
use_goal(Arguments, Use, ( Given -> true ; Goal )) :-
    atom_field(Use, predicate, Name),
    maplist(data_field(Use), [inputs, outputs], [From, To]),
    maplist(maplist(argument_at(Arguments)), [From, To], [Inputs, Outputs]),
    append(Inputs, Outputs, All),
    Goal =.. [Name|All],
    exclude(==(null), To, Used),
    maplist(argument_at(Arguments), Used, Taken),
    maplist(wrapped(var), Inputs, Unbound),
    maplist(wrapped(nonvar), Taken, Bound),
    body([Bound, Unbound], Given).

argument_at(Arguments, Position, Argument) :-
    ( integer(Position) -> nth0(Position, Arguments, Argument) ; true ).

wrapped(Name, Argument, Goal) :-
    Goal =.. [Name, Argument].

allowed_goal(Name, Input, Value, Goal) :-
    Input = input(Column, _, Allowed, _),
    test_goal(Allowed, Input, Value, Test),
    ( Test == true -> Goal = true ; Goal = ( Test -> true ; throw(error(table_input(Name, Column, Value, forbidden), _)) ) ).

picking(Hit, Call, Found, Otherwise, Goal), memberchk(Hit, [unique, first, priority]) =>
    row_goal(Call, Found, Row),
    Goal = ( Row -> true ; Otherwise ).
picking(Hit, Call, Found, Otherwise, Goal), memberchk(Hit, [collect, output_order]) =>
    row_goal(Call, Found, Row),
    ( Otherwise = throw(_) -> Goal = Row ; Goal = ( Row *-> true ; Otherwise ) ).
picking(Hit, Call, [Found], Otherwise, Goal) =>
    row_goal(Call, [Each], Row),
    row_goal(Call, [_], Any),
    ( Hit == count -> Total = count ; Total =.. [Hit, Each] ),
    Totalling = aggregate_all(Total, Row, Found),
    ( Hit-Otherwise = count-throw(_) -> Goal = Totalling ; Goal = ( \+ Any -> Otherwise ; Totalling ) ).

row_goal(RowName-Values, Results, Row) :-
    append(Values, Results, Arguments),
    Row =.. [RowName|Arguments].

%!  without_input_check(+Rule0, -Rule) is det.
%   So that another Prolog system can run it.
without_input_check(Rule0, Rule) :-
    ( decision_table(_, _), Rule0 = (Head :- Body0) -> mapsubterms(unchecked, Body0, Body), Rule = (Head :- Body) ; Rule = Rule0 ).

unchecked(Check, Given = Values) :-
    subsumes_term(hornbox_decisions:inputs(_, _, _), Check),
    Check = _:inputs(_, Given, Values).
