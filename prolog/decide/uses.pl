/** <module> What kind of answer a question wants, by its declaration and by what the rules do with it

A *use* is use(Type, Named, Need). Type is a column's or `list`, Named has the values that rules compare the answer with, and
the empty string if they spell dates as strings. Need is `required` if they calculate with it or put it in order, and
never test whether there is one.
*/

:- module(hornbox_uses,
          [ answer_use/3,               % +Owner:Row, +Position, -Use
            all_uses/2,                 % +Module:Goal, -Cells
            known_use/4                 % +Cells, +Owner:Row, +Position, -Use
          ]).
:- use_module(library(apply), [maplist/2]).
:- use_module(library(lists), [append/2, member/2, nth1/3]).
:- use_module(library(solution_sequences), [limit/2]).
:- use_module('../memory/declared/vocabulary', [askable_modes/3]).
:- use_module('../memory/tables/missing', [missing/1]).
:- use_module(evaluation, [evaluate/5]).
:- use_module(notes).
:- use_module(questions, [column_type/4, is_optional/1, subject/3]).
:- use_module(unknowns, [abstracted/3, date_sum/2]).
:- use_module(verdicts, [begin_pass/1]).

%!  answer_use(+Row, +Position, -Use) is det.
%   By the evaluation that is going on.
answer_use(Owner:Row, Position, Use) :-
    functor(Row, Name, Arity),
    findall(Cell, noted_cell(Owner:Name/Arity, Position, Cell), Cells),
    known_use(Cells, Owner:Row, Position, Use).

%!  all_uses(+Goal, -Cells:list) is det.
%   As far as Goal can be followed.
all_uses(Goal, Cells) :-
    with_new_notes(( begin_pass([]),
                     term_variables(Goal, Variables),
                     catch(evaluate(Variables, Goal, set, _, _), hornbox_gave_up(_, _), true),
                     findall(Cell, noted_cell(_, _, Cell), Cells)
                   )).

noted_cell(Predicate, Position, cell(Owner:General, Position, Signs)) :-
    each_noted(cell(Predicate, Position, Id), Subject),
    Predicate = Owner:_,
    abstracted(Subject, General, _),
    findall(Sign, sign(Id, Sign), Signs).

sign(Id, number) :-
    noted(is_calculated(Id), _).
sign(Id, date) :-
    noted(is_dated(Id), _).
sign(Id, list) :-
    noted(is_list(Id), _).
sign(Id, string) :-
    noted(is_string(Id), _).
sign(Id, named(Value)) :-
    each_noted(named(Id, Value), _).
sign(Id, optional) :-
    once(( noted(stays_missing(Id), _) ; noted(answer(Id), Unknown), arg(2, Unknown, Questions), is_optional(Questions) )).

%!  known_use(+Cells, +Row, +Position, -Use) is det.
%   Where no rule tells, the other facts of its predicate may.
known_use(Cells, Owner:Row, Position, use(Type, Named, Need)) :-
    functor(Row, Name, Arity),
    askable_modes(Owner, Name/Arity, Modes),
    subject(Row, Modes, Subject),
    findall(Own, member(cell(Owner:Subject, Position, Own), Cells), Lists),
    append(Lists, Signs),
    findall(Value, ( member(named(Value), Signs) ; memberchk(string, Signs), Value = "" ), Found),
    sort(Found, Named),
    column_type(Owner, Row, Position, Declared),
    nth1(Position, Modes, Mode),
    (   Declared \== any
    ->  Type = Declared
    ;   Mode = answer(between(Least, _))
    ->  ( number(Least) -> Type = number ; Type = date )
    ;   ( Mode = answer([_|_]) ; memberchk(number, Signs), memberchk(date, Signs) )
    ->  Type = any
    ;   member(Type, [list, number, date]),
        memberchk(Type, Signs)
    ->  true
    ;   ( Named == [] -> stored_values(Owner:Name/Arity, Position, Values) ; Values = Named ),
        values_type(Values, Type)
    ),
    ( ( memberchk(number, Signs) ; memberchk(date, Signs) ), \+ memberchk(optional, Signs) -> Need = required ; Need = optional ).

stored_values(Owner:Name/Arity, Position, Values) :-
    functor(Fact, Name, Arity),
    arg(Position, Fact, Value),
    findall(Value, ( limit(20, clause(Owner:Fact, true)), \+ missing(Value) ), Values).

values_type(Values, Type) :-
    (   Values == []
    ->  Type = any
    ;   maplist(is_day, Values)
    ->  Type = date
    ;   forall(member(Value, Values), memberchk(Value, [true, false]))
    ->  Type = boolean
    ;   forall(member(Value, Values), ( atom(Value) ; string(Value) ))
    ->  Type = text
    ;   Type = any
    ).

is_day(Value) :-
    atomic(Value),
    ( Value == "" -> true ; date_sum(Value, _) ).
