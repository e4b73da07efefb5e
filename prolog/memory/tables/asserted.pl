/** <module> Tables whose rows are facts

The host has those rows too, so a plan need not be sent them.
*/

:- module(hornbox_asserted,
          [ assert_table/3,             % +Module:Head, +File, +Stored
            asserted_rows/4             % +Module:Head, -Stored, -First, -Last
          ]).
:- use_module(served, [read_table/4]).
:- use_module('../../engine/compiler', [record_clause/4]).

:- dynamic
    asserted/6.                         % The most general head, Module, Stored, its rows, the first and the last clause

%!  assert_table(+Head, +File, +Stored) is det.
assert_table(Module:Head, File, Stored) :-
    duplicate_term(rows(0, none, none), Rows),
    forall(read_table(Stored, Head, Line, Row), ( record_clause(File, File:Line, Module:Row, Clause), count_row(Rows, Clause) )),
    Rows = rows(Count, First, Last),
    forall(Count > 500, assertz(asserted(Head, Module, Stored, Count, First, Last))).

count_row(Rows, Clause) :-
    arg(1, Rows, Earlier),
    Count is Earlier + 1,
    nb_setarg(1, Rows, Count),
    ( Earlier =:= 0 -> nb_setarg(2, Rows, Clause) ; nb_setarg(3, Rows, Clause) ).

%!  asserted_rows(+Head, -Stored, -First, -Last) is nondet.
%   The clauses with these numbers are all the rows of a table. None can come between them, so their count tells that.
asserted_rows(Module:Head, Stored, First, Last) :-
    asserted(Head, Module, Stored, Count, FirstClause, LastClause),
    \+ ( clause_property(FirstClause, erased) ; clause_property(LastClause, erased) ),
    nth_clause(_, First, FirstClause),
    nth_clause(_, Last, LastClause),
    Last - First + 1 =:= Count.
