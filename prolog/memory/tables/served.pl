/** <module> Tables whose rows the host serves

Such a table is one clause of its predicate, a *stub*, which asks the host for the rows that match.
What was forgotten or retracted is a list here, and a *stamp* names each state of that list.
host/src/guest/table_calls.rs has the questions. Chunks is the digest that names the stored rows, and Floats lists
the columns, from 0, whose decimals are wanted as floats.
*/

:- module(hornbox_served,
          [ serve_table/5,              % +Module, +Head, +File, +Chunks-Floats, +Count
            read_table/4,               % +Chunks-Floats, +Head, -Line, -Row
            kept_stamp/3,               % +Chunks-Floats, +Head, -Stamp
            stored_row/4,               % +Chunks, +Number, ?Row, -Line
            row_from/5,                 % +Table, +From, +Count, ?Row, -Line
            table_state/3,              % +Table, -Chunks, -Hidden
            served/2,                   % ?Head, ?Module
            served_table/4,             % ?Table, ?Module, ?Head, ?File
            stub_body/3,                % @Body, -Table, -Row
            scanning/4,                 % +Module:Goal, +Tests, +Skipped, :Call
            numbered_row/4,             % +Table, ?Row, -Number, -Line
            hide_row/2,                 % +Table, +Number
            hide_rows/2,                % +Table, +Pattern
            whole_count/2,              % +Table, -Count
            host_stamp/2,               % +Table, -Stamp
            count_rows/3                % +Table, +Pattern, -Count
          ]).
:- use_module(library(aggregate), [aggregate_all/3]).
:- use_module(library(lists), [member/2]).
:- use_module(library(solution_sequences), [limit/2]).
:- use_module(host_tests, [host_tests/4]).
:- use_module('../predicates', [thaw/2]).
:- use_module('../../engine/attributes', [attribute/3]).

:- meta_predicate
    scanning(+, +, +, 0).

:- dynamic
    served/2,                           % The most general head, Module
    served_table/4,                     % Table, Module, the most general head, File
    stored_as/3,                        % Table, Chunks-Floats, the number of its rows
    table_stamp/2,                      % Table, Stamp
    hidden/2.                           % Table, row(Number) or pattern(Row)

%!  serve_table(+Module, +Head, +File, +Stored, +Count) is det.
serve_table(Module, Head, File, Stored, Count) :-
    new_stamp(Table),
    assertz(table_stamp(Table, Table)),
    assertz(stored_as(Table, Stored, Count)),
    assertz(served_table(Table, Module, Head, File)),
    functor(Head, Name, Arity),
    forall(\+ attribute(Module:Head, dynamic, 1), thaw(Module, Name/Arity)),
    assertz(Module:(Head :- hornbox_served:rows(Table, Head))),
    forall(\+ served(Head, Module), assertz(served(Head, Module))).

%   A transaction that is rolled back does not take a stamp back, so none names two states.
new_stamp(Stamp) :-
    flag(hornbox_stamps, Stamp, Stamp + 1).

%!  read_table(+Stored, +Head, -Line, -Row) is nondet.
%   For a table that is to be asserted.
read_table(Stored, Head, Line, Head) :-
    new_stamp(Stamp),
    open_table(Stamp, Stored, once, Head),
    batches(numbered, Stamp, 0, 0, 1024, Head, none, _-Line-Head).

open_table(Stamp, Chunks-Floats, Use, Head) :-
    compound_name_arguments(Columns, floats, Floats),
    hornbox_shim:ask_host(ask(open, Stamp, Chunks, Use), Head, Columns, _).

%!  kept_stamp(+Stored, +Head, -Stamp) is det.
%   For all the stored rows, until the request ends.
kept_stamp(Stored, Head, Stamp) :-
    new_stamp(Stamp),
    open_table(Stamp, Stored, kept, Head).

%!  stored_row(+Chunks, +Number, ?Row, -Line) is semidet.
%   Whether it was forgotten or not.
stored_row(Chunks, Number, Row, Line) :-
    kept_stamp(Chunks-[], Row, Stamp),
    once(batches(numbered, Stamp, Number, 0, 1, Row, none, _-Line-Row)).

%!  row_from(+Table, +From, +Count, ?Row, -Line) is nondet.
%   Count rows, from the one with the number From.
row_from(Table, From, Count, Row, Line) :-
    table_stamp(Table, Stamp),
    ask(Table, Stamp, ask(numbered, Stamp, From, 0, 1), Row, none, _),
    limit(Count, batches(numbered, Stamp, From, 0, 1024, Row, none, _-Line-Row)).

%!  table_state(+Table, -Chunks, -Hidden:list) is det.
table_state(Table, Chunks, Hidden) :-
    once(stored_as(Table, Chunks-_, _)),
    findall(What, hidden(Table, What), Hidden).

%!  stub_body(@Body, -Table, -Row) is semidet.
stub_body(Body, Table, Row) :-
    strip_module(user:Body, hornbox_served, Goal),
    nonvar(Goal),
    Goal = rows(Table, Row).

%!  scanning(+Goal, +Tests, +Skipped, :Call) is nondet.
%   Call calls Goal, and Tests come right after it, so a stub need not give the rows that fail them.
%   Skipped has a bit for each column that nothing looks at. A table of answers must get all of both.
scanning(Module:Goal, Tests, Skipped, Call) :-
    (   attribute(Module:Goal, tabled, 1)
    ->  call(Call)
    ;   b_setval(hornbox_scan, plan(Goal, Tests, Skipped)),
        call(Call),
        b_setval(hornbox_scan, none)
    ).

%   Most calls have few rows, so the tests are translated only for those that have more.
rows(Table, Goal) :-
    (   nb_current(hornbox_scan, plan(Planned, Tests, Skipped)),
        Planned == Goal
    ->  true
    ;   Tests = [],
        Skipped = 0
    ),
    table_stamp(Table, Stamp),
    ask(Table, Stamp, ask(rows, Stamp, 0, Skipped, 8), Goal, none, [Next|Rows]),
    (   Next == end
    ->  member(Goal, Rows)
    ;   (   member(Goal, Rows)
        ;   host_tests(Goal, Tests, Plan, _),
            batches(rows, Stamp, Next, Skipped, 64, Goal, Plan, Goal)
        )
    ).

batches(Kind, Stamp, From, Skipped, Most, Goal, Plan, Item) :-
    Position = at(From, Most),
    repeat,
    Position = at(Start, Count),
    hornbox_shim:ask_host(ask(Kind, Stamp, Start, Skipped, Count), Goal, Plan, [Next|Items]),
    (   Next == end
    ->  !
    ;   More is min(4 * Count, 2048),
        nb_setarg(1, Position, Next),
        nb_setarg(2, Position, More)
    ),
    member(Item, Items).

%   Stamp is the table's present one, or one that the host has answered for.
ask(Table, Stamp, Question, Row, More, Reply) :-
    hornbox_shim:ask_host(Question, Row, More, Given),
    (   Given == unknown
    ->  tell_host(Table, Stamp),
        hornbox_shim:ask_host(Question, Row, More, Reply)
    ;   Reply = Given
    ).

%   The host hears of Stamp only with the last step, since a heartbeat may end this one at any moment.
tell_host(Table, Stamp) :-
    served_table(Table, _, Head, _),
    stored_as(Table, Stored, _),
    !,
    new_stamp(Opened),
    open_table(Opened, Stored, kept, Head),
    findall(Number, hidden(Table, row(Number)), Numbers),
    compound_name_arguments(Rows, rows, Numbers),
    forall(hidden(Table, pattern(Row)), hornbox_shim:ask_host(ask(hide, Opened, Opened, pattern), Row, none, _)),
    hornbox_shim:ask_host(ask(hide, Opened, Stamp, rows), Head, Rows, _).

%!  numbered_row(+Table, ?Row, -Number, -Line) is nondet.
numbered_row(Table, Row, Number, Line) :-
    table_stamp(Table, Stamp),
    ask(Table, Stamp, ask(numbered, Stamp, 0, 0, 4), Row, none, [Next|Rows]),
    (   Next == end
    ->  member(Number-Line-Row, Rows)
    ;   (   member(Number-Line-Row, Rows)
        ;   host_tests(Row, [], Plan, _),
            batches(numbered, Stamp, Next, 0, 64, Row, Plan, Number-Line-Row)
        )
    ).

%!  host_stamp(+Table, -Stamp) is det.
%   The host knows the table's present state by Stamp.
host_stamp(Table, Stamp) :-
    table_stamp(Table, Stamp),
    once(served_table(Table, _, Head, _)),
    ask(Table, Stamp, ask(rows, Stamp, 0, 0, 0), Head, none, _).

%!  count_rows(+Table, +Pattern, -Count) is det.
count_rows(Table, Pattern, Count) :-
    (   is_flat(Pattern)
    ->  host_stamp(Table, Stamp),
        counted_from(0, Stamp, Pattern, Count)
    ;   aggregate_all(count, numbered_row(Table, Pattern, _, _), Count)
    ).

counted_from(From, Stamp, Pattern, Count) :-
    hornbox_shim:ask_host(ask(count, Stamp, From), Pattern, none, [Next, Own]),
    ( Next == end -> Count = Own ; counted_from(Next, Stamp, Pattern, Later), Count is Own + Later ).

%!  whole_count(+Table, -Count) is semidet.
%   Fails for a table that has lost rows.
whole_count(Table, Count) :-
    \+ hidden(Table, _),
    stored_as(Table, _, Count).

%!  hide_row(+Table, +Number) is det.
hide_row(Table, Number) :-
    once(served_table(Table, _, Head, _)),
    hide(Table, [Number], rows, Head).

%!  hide_rows(+Table, +Pattern) is det.
%   Each scan must check each pattern, so few rows are hidden by their numbers.
hide_rows(Table, Pattern) :-
    findall(Number, limit(1001, numbered_row(Table, Pattern, Number, _)), Numbers),
    (   Numbers == []
    ->  true
    ;   \+ length(Numbers, 1001)
    ->  hide(Table, Numbers, rows, Pattern)
    ;   is_flat(Pattern)
    ->  hide(Table, [], pattern, Pattern)
    ;   findall(Number, numbered_row(Table, Pattern, Number, _), All),
        hide(Table, All, rows, Pattern)
    ).

%   The host can tell by itself which rows match.
is_flat(Pattern) :-
    forall(arg(_, Pattern, Argument), ( var(Argument) ; atom(Argument) ; number(Argument) )),
    term_attvars(Pattern, []),
    term_variables(Pattern, Variables),
    term_singletons(Pattern, Singletons),
    length(Variables, Count),
    length(Singletons, Count).

hide(Table, Numbers, Kind, Pattern) :-
    forall(member(Number, Numbers), assertz(hidden(Table, row(Number)))),
    forall(Kind == pattern, assertz(hidden(Table, pattern(Pattern)))),
    once(retract(table_stamp(Table, Before))),
    new_stamp(After),
    assertz(table_stamp(Table, After)),
    compound_name_arguments(Rows, rows, Numbers),
    hornbox_shim:ask_host(ask(hide, Before, After, Kind), Pattern, Rows, _),
    % For all that watches the predicate's clauses, such as incremental tables.
    once(served_table(Table, Module, Head, _)),
    assertz(Module:Head, Passing),
    erase(Passing).
