/** <module> Matches that no row could ever make

The text '10001' is not the number 10001, '02/03/2026' is not the date '2026-03-02', and a float is not `==` to a
decimal. Under a sum or a negation such a goal gives a wrong answer and not even `false`, so it is refused before it runs.
*/

:- module(hornbox_joins,
          [ note_numerals/3,            % +Module:Head, +Columns, +Rows
            must_join_like_with_like/2  % +Module, +Goal
          ]).
:- use_module(library(lists), [member/2, nth1/3, nth1/4]).
:- use_module(column_flow, [argument_column/4, reachable_body/4, source_column/4]).
:- use_module('../memory/tables/ordering', [term_kind/2]).
:- use_module('../memory/tables/columns', [table_columns/3]).
:- use_module(steps, [body_step/2]).
:- use_module('../base/host', [refuse/3]).
:- use_module('../base/notation', [is_exact_notation/0]).

:- dynamic
    has_numerals/3,                     % Module:Indicator, the position of a column of text, one of its cells
    has_other_dates/3,                  % The same
    has_numbers/2.                      % Module:Indicator, the position of a column of the type `any`

%!  note_numerals(+Head, +Columns:pairs, +Rows:list) is det.
%   Rows are the first of a table.
note_numerals(Module:Head, Columns, Rows) :-
    functor(Head, Name, Arity),
    forall(( nth1(Position, Columns, _-text),
             once(( member(Row, Rows), arg(Position, Row, Cell), atom(Cell), is_numeral(Cell) ))
           ),
           assertz(has_numerals(Module:Name/Arity, Position, Cell))),
    forall(( nth1(Position, Columns, _-text),
             once(( member(Row, Rows), arg(Position, Row, Cell), term_kind(Cell, Kind), Kind \== marker )),
             Kind == other_date
           ),
           assertz(has_other_dates(Module:Name/Arity, Position, Cell))),
    forall(( nth1(Position, Columns, _-any), once(( member(Row, Rows), arg(Position, Row, Cell), number(Cell) )) ),
           assertz(has_numbers(Module:Name/Arity, Position))).

is_numeral(Cell) :-
    split_string(Cell, "", "0123456789.", [""]),
    atom_number(Cell, _).

%!  must_join_like_with_like(+Module, +Goal) is det.
must_join_like_with_like(Module, Goal) :-
    (   once(( has_numerals(_, _, _)
             ; has_other_dates(_, _, _)
             ; is_exact_notation, table_columns(_, _, Columns), memberchk(_-number, Columns)
             )),
        catch(( reachable_body(Module, Goal, Owner, Body), body_step(Body, Step), mismatch(Owner, Step, Format, Arguments) ),
              error(_, _),
              fail)
    ->  refuse(invalid_argument, Format, Arguments)
    ;   true
    ).

mismatch(Module, step(Goal, Before, _), Format, Arguments) :-
    once(has_other_dates(_, _, _)),
    compound(Goal),
    arg(Position, Goal, Date),
    atom(Date),
    term_kind(Date, date),
    compound_name_arguments(Goal, Name, Given),
    (   Given = [_, _],
        memberchk(Name, [=, ==, \=, \==, dif])
    ->  member(Variable, Given),
        var(Variable),
        only_kind(source_column(Module, Before, Variable), Column)
    ;   nth1(Position, Given, _, Others),
        nth1(Position, Opened, Variable, Others),
        compound_name_arguments(General, Name, Opened),
        only_kind(argument_column(Module, General, Variable), Column)
    ),
    unlike(Column, date-Date, Format, Arguments).
mismatch(Module, step(Goal, Before, _), Format, Arguments) :-
    Before \== [],
    compound(Goal),
    (   compound_name_arguments(Goal, Test, [Left, Right]),
        memberchk(Test, [=, ==, \=, \==, dif])
    ->  member(Variable-Other, [Left-Right, Right-Left]),
        var(Variable),
        only_kind(source_column(Module, Before, Variable), One),
        (   var(Other)
        ->  only_kind(source_column(Module, Before, Other), Beside),
            ( unlike(One, Beside, Format, Arguments) ; Beside = exact-_, float_with_exact(One, Format, Arguments) )
        ;   rational(Other),
            float_with_exact(One, Format, Arguments)
        )
    ;   term_variables(Goal, Variables),
        member(Variable, Variables),
        only_kind(argument_column(Module, Goal, Variable), Wanted),
        only_kind(source_column(Module, Before, Variable), Given),
        ( unlike(Given, Wanted, Format, Arguments) ; unlike(Wanted, Given, Format, Arguments) )
    ).

%   A rule that takes both kinds may well be meant for both.
only_kind(Find, Kind-Column) :-
    findall(Each, call(Find, Each), [Column|Others]),
    kind(Column, Kind),
    forall(member(Other, Others), kind(Other, Kind)).

kind(column(_, _, _, Type), Kind) :-
    memberchk(Type-Kind, [text-text, integer-exact, decimal-exact, number-float, date-date, any-mixed]).

unlike(text-column(Table, Position, Name, _), Kind-column(Owner:Other/Arity, Place, OtherName, _), Format, Arguments) :-
    ( Kind == mixed -> has_numbers(Owner:Other/Arity, Place) ; memberchk(Kind, [exact, float]) ),
    once(has_numerals(Table, Position, Cell)),
    Table = _:Texts/_,
    Format = "The column ~q of ~q is text, such as ~q, and the column ~q of ~q has numbers, so no row of one can match \c
              a row of the other. Load ~q again with `columns` as \"~w:text\", or ~q with \"~w:decimal\" if zeros in front \c
              do not matter.",
    Arguments = [Name, Texts, Cell, OtherName, Other, Other, OtherName, Texts, Name].
unlike(text-column(Table, Position, Name, _), date-_, Format, [Name, Texts, Cell, Name, Name]) :-
    once(has_other_dates(Table, Position, Cell)),
    Table = _:Texts/_,
    Format = "The column ~q of ~q is text, such as ~q, so it matches no date. Load the table again with `columns` as \c
              \"~w:date(dmy)\" if the day comes first, or \"~w:date(mdy)\" if the month does.".

float_with_exact(float-column(Module:Table/Arity, _, Name, _), Format, [Name, Table, Name]) :-
    is_exact_notation,
    table_columns(Module, Table/Arity, _),
    Format = "The column ~q of ~q has floats, and a float is never the same term as an exact number. Compare them with \c
              =:= or =\\=, or load the table again with `columns` as \"~w:decimal\".".
