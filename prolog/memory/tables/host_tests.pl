/** <module> The comparisons that the host can make on a table's cells */

:- module(hornbox_host_tests,
          [ is_test/1,                  % @Goal
            host_tests/4                % +Row, +Tests, -Plan, -Left
          ]).
:- use_module('../predicates', [own_predicate/2]).

%!  is_test(@Goal) is semidet.
%   The host may be able to run Goal, depending on what its variables are by then.
is_test(Goal) :-
    compound(Goal),
    compound_name_arity(Goal, Name, Arity),
    (   Arity =:= 1
    ->  ( memberchk(Name, [number, atom]) -> true ; subsumes_term(\+ missing(_), Goal) )
    ;   Arity =:= 2,
        comparison(Name, _, _, _)
    ).

%   With its kind, the host's name for it, and that with its sides exchanged.
comparison(<, arithmetic, <, >).
comparison(=<, arithmetic, =<, >=).
comparison(>, arithmetic, >, <).
comparison(>=, arithmetic, >=, =<).
comparison(=:=, arithmetic, =:=, =:=).
comparison(=\=, arithmetic, =\=, =\=).
comparison(@<, standard, @<, @>).
comparison(@=<, standard, @=<, @>=).
comparison(@>, standard, @>, @<).
comparison(@>=, standard, @>=, @=<).
comparison(==, standard, ==, ==).
comparison(\==, standard, \==, \==).
comparison(=, standard, ==, ==).
comparison(\=, standard, \==, \==).

%!  host_tests(+Row, +Tests:list, -Plan, -Left:list) is det.
%   Plan has the first of Tests for the host, and Left is the rest. Binding a constrained variable
%   runs goals, which come before any test.
host_tests(Row, Tests, Plan, Left) :-
    (   term_attvars(Row, [])
    ->  findall(Cell, repeated_variable(Row, Cell), Cells, Translated),
        translated(Tests, Row, Translated, Left)
    ;   Cells = [],
        Left = [constraints|Tests]
    ),
    compound_name_arguments(Plan, tests, Cells).

repeated_variable(Row, Cell) :-
    arg(Position, Row, Variable),
    column_of(Variable, Row, First),
    Column is Position - 1,
    First < Column,
    arg(_, cells(First, ==, column, Column), Cell).

translated([Test|Tests], Row, [Column, Name, Sort, Operand|Cells], Left) :-
    test_cells(Test, Row, Column, Name, Sort, Operand),
    !,
    translated(Tests, Row, Cells, Left).
translated(Left, _, [], Left).

test_cells(\+ missing(Variable), Row, Column, present, column, Column) :-
    \+ own_predicate(_, missing/1),
    column_of(Variable, Row, Column).
test_cells(Test, Row, Column, Name, column, Column) :-
    compound_name_arguments(Test, Name, [Variable]),
    column_of(Variable, Row, Column).
test_cells(Test, Row, Column, Name, Sort, Operand) :-
    compound_name_arguments(Test, Written, [Left, Right]),
    comparison(Written, Kind, Straight, Exchanged),
    (   column_of(Left, Row, Column)
    ->  Name-Other = Straight-Right
    ;   column_of(Right, Row, Column),
        Name-Other = Exchanged-Left
    ),
    (   column_of(Other, Row, Operand)
    ->  Sort = column
    ;   Sort = value,
        constant(Kind, Other, Operand)
    ).

%   From 0.
column_of(Variable, Row, Column) :-
    var(Variable),
    arg(Position, Row, Argument),
    Argument == Variable,
    !,
    Column is Position - 1.

constant(standard, Term, Term) :-
    ( atom(Term) ; number(Term) ),
    !.
constant(arithmetic, Expression, Value) :-
    acyclic_term(Expression),
    is_plain_calculation(Expression),
    catch(Value is Expression, error(_, _), fail).

is_plain_calculation(Expression) :-
    (   number(Expression)
    ->  true
    ;   compound(Expression),
        compound_name_arity(Expression, Name, _),
        memberchk(Name, [+, -, *, /, rdiv]),
        forall(arg(_, Expression, Part), is_plain_calculation(Part))
    ).
