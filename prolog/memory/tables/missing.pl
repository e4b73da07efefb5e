/** <module> Cells that have no value

Such a cell keeps its term: '' or `null`, or a *marker* that someone typed, such as 'N/A'.
*/

:- module(hornbox_missing,
          [ missing/1,                  % +Value
            is_missing_cell/1,          % +Marker
            is_marker/1,                % @Value
            is_missing_in/2,            % +Type, @Value
            column/1,                   % -Column
            has_cell/2,                 % +Column, +Tests
            missing_column/2,           % +Value, -Column
            has_missing_cell/1,         % +Column
            cell_head/3                 % +Column, ?Cell, -Module:Head
          ]).
:- use_module(library(error), [must_be/2]).
:- use_module(library(lists), [member/2, nth1/3]).
:- use_module(columns, [predicate_columns/3]).
:- use_module('../memories', [loading/2]).
:- use_module(served, [scanning/4, stub_body/3]).
:- use_module(own_clauses, [own_clause/3]).

% A column is column(Module:Name/Arity, Position, Its name, Type).

:- dynamic
    known_marker/2.                     % A marker, whether is_missing_cell/1 holds

%!  missing(+Value) is semidet.
%   `NA` may be Namibia. So a marker that is a word counts only if a column of numbers, dates or truth values has it.
missing(Value) :-
    must_be(nonvar, Value),
    marker(Value, Kind),
    ( Kind == sign -> true ; is_missing_cell(Value) ).

%!  is_missing_cell(+Marker) is semidet.
%   Some column has Marker for a missing value.
is_missing_cell(Marker) :-
    (   known_marker(Marker, Known)
    ->  Truth = Known
    ;   ( missing_column(Marker, _) -> Truth = true ; Truth = false ),
        forall(\+ loading(_, _), assertz(known_marker(Marker, Truth)))
    ),
    Truth == true.

%!  is_marker(@Value) is semidet.
is_marker(Value) :-
    marker(Value, _).

%   As is_missing in host/src/tables/typing/mod.rs.
marker(Value, Kind) :-
    atom(Value),
    atom_length(Value, Length),
    (   Length =< 4
    ->  downcase_atom(Value, Lower),
        (   short_marker(Lower, Found)
        ->  Kind = Found
        ;   Value == '#N/A',
            Kind = sign
        )
    ;   sub_atom(Value, 0, 1, _, #),
        Length < 14,
        ( sub_atom(Value, _, 1, 0, !) ; sub_atom(Value, _, 1, 0, ?) ; Value == '#UNCALCULATED' ),
        upcase_atom(Value, Value)
    ->  Kind = sign
    ).

short_marker('', sign).
short_marker(null, sign).
short_marker('n/a', sign).
short_marker('n.a.', sign).
short_marker('\\n', sign).
short_marker('<na>', sign).
short_marker(-, sign).
short_marker(--, sign).
short_marker('–', sign).
short_marker('—', sign).
short_marker(?, sign).
short_marker('.', sign).
short_marker('..', sign).
short_marker(:, sign).
short_marker(na, word).
short_marker(nan, word).
short_marker(nat, word).
short_marker(none, word).
short_marker(inf, word).
short_marker('-inf', word).

%!  is_missing_in(+Type, @Value) is semidet.
is_missing_in(Type, Value) :-
    (   ( Value == '' ; Value == null )
    ->  true
    ;   marker(Value, Kind),
        ( memberchk(Type, [text, any]) -> Kind == sign ; true )
    ).

%!  column(-Column) is nondet.
column(column(Module:Indicator, Position, Name, Type)) :-
    predicate_columns(Module, Indicator, Columns),
    nth1(Position, Columns, Name-Type).

%!  cell_head(+Column, ?Cell, -Head) is det.
cell_head(column(Module:Name/Arity, Position, _, _), Cell, Module:Head) :-
    functor(Head, Name, Arity),
    arg(Position, Head, Cell).

%!  has_cell(+Column, +Tests) is nondet.
%   Tests is Cell-Goals, and a fact has that Cell. A served table needs no index for this.
has_cell(Column, Cell-Tests) :-
    cell_head(Column, Cell, Head),
    own_clause(Head, Body, _),
    ( Body == true -> true ; stub_body(Body, _, _), scanning(Head, Tests, 0, Body) ),
    forall(member(Test, Tests), Test).

%!  missing_column(+Value, -Column) is nondet.
%   Column has Value for a missing one. Those of text come last.
missing_column(Value, Column) :-
    member(IsText, [false, true]),
    column(Column),
    arg(4, Column, Type),
    ( memberchk(Type, [text, any]) -> IsText == true ; IsText == false ),
    is_missing_in(Type, Value),
    \+ \+ has_cell(Column, Cell-[Cell == Value]).

%!  has_missing_cell(+Column) is semidet.
has_missing_cell(Column) :-
    arg(4, Column, Type),
    (   memberchk(Type, [integer, decimal, number])
    ->  \+ \+ has_cell(Column, Cell-[atom(Cell)])
    ;   member(Marker, ['', null, 'N/A', -]),
        \+ \+ has_cell(Column, Cell-[Cell == Marker])
    ->  true
    ).
