/** <module> The solutions of a changeable goal, while changes are sought

A stored fact may go, or have other values. Where there is none, one may come. Each such *alteration* has a bit,
an instance as in questions.pl, the formula under which it is made, and for each value one under which that stays.
*/

:- module(hornbox_alterations,
          [ altered/5                   % +Owner, +Goal, +Scope, +Condition0, -Condition
          ]).
:- use_module(library(apply), [maplist/2, maplist/3, maplist/4]).
:- use_module(library(lists), [member/2, nth1/3]).
:- use_module(library(occurs), [sub_term/2]).
:- use_module('../memory/tables/columns', [predicate_columns/3]).
:- use_module(evaluation, [holding/3]).
:- use_module(formulas).
:- use_module('../memory/memories', [module_home/2]).
:- use_module('../memory/tables/missing', [is_missing_in/2]).
:- use_module(notes).
:- use_module(questions,
              [ answer_type/4, column_type/4, has_whole_key/2, is_closed/2, stored_answers/5, subject/3, unbound_positions/2,
                with_arguments/4
              ]).
:- use_module(solver, [note_price/2]).
:- use_module('../memory/declared/shapes', [declared_key/3]).
:- use_module(unknowns).
:- use_module('../memory/declared/vocabulary', [askable_modes/3, is_allowed/2]).

%!  altered(+Owner, +Goal, +Scope, +Condition0, -Condition) is nondet.
altered(Owner, Goal, Scope, Condition0, Condition) :-
    value_positions(Owner, Goal, Modes-Positions),
    ( Modes == none -> with_arguments(Goal, Positions, _, Subject) ; subject(Goal, Modes, Subject) ),
    stored_answers(Owner, Subject, Scope, Condition0, Known),
    (   member(Stored-Own, Known),
        ( ground(Stored), clause(Owner:Stored, true) -> alterable(Owner, Stored, Positions, Row-Holds) ; Row-Holds = Stored-1 ),
        both(Own, Holds, Formula)
    ;   ( memberchk(_-1, Known) -> \+ is_about_one(Subject, Modes, Positions) ; true ),
        addable(Owner, Subject, Modes, Row-Formula)
    ),
    holding(Formula, Condition0, Condition1),
    unify(Goal, Row, Condition1, Condition).

is_about_one(Subject, Modes, _), Modes \== none =>
    has_whole_key(Subject, Modes).
is_about_one(Subject, _, Positions) =>
    \+ ( compound(Subject), arg(Position, Subject, Argument), \+ ground(Argument), \+ memberchk(Position, Positions) ).

%   The arguments that are a fact's values. The others say what it is about.
value_positions(Owner, Goal, Modes-Positions) :-
    functor(Goal, Name, Arity, _),
    (   noted(value_positions(Owner, Name, Arity), Known)
    ->  Modes-Positions = Known
    ;   ( askable_modes(Owner, Name/Arity, Modes) -> true ; Modes = none ),
        findall(Position, value_position(Owner, Name/Arity, Modes, Position), Positions),
        note(value_positions(Owner, Name, Arity), Modes-Positions)
    ).

value_position(Owner, Name/Arity, Modes, Position) :-
    (   Modes \== none
    ->  nth1(Position, Modes, answer(_))
    ;   module_home(Owner, Home),
        declared_key(Name, Home, Key),
        predicate_columns(Owner, Name/Arity, Columns)
    ->  nth1(Position, Columns, Column-_),
        \+ memberchk(Column, Key)
    ;   functor(First, Name, Arity),
        once(clause(Owner:First, true)),
        compound(First),
        arg(Position, First, Value),
        Position >= min(2, Arity),
        once(( number(Value) ; date_sum(Value, _) ))
    ).

alterable(Owner, Stored, Positions, Answer) :-
    (   noted(alterable(Owner, Stored), Known)
    ->  Answer = Known
    ;   new_bit(alteration, Bit),
        maplist(alterable_cell(Owner, Stored, Bit), Positions, Cells, Sames),
        with_arguments(Stored, Positions, Cells, Row),
        holds(Bit, Holds),
        all_of([Holds|Sames], Unchanged),
        note_alteration(instance(Bit, Owner, Row, Holds, Stored), Unchanged, Sames),
        Answer = Row-Holds,
        note(alterable(Owner, Stored), Answer)
    ).

alterable_cell(Owner, Stored, Bit, Position, Cell, Same) :-
    arg(Position, Stored, Value),
    column_type(Owner, Stored, Position, Declared),
    allowed(Owner, Stored, Position, Allowed),
    functor(Stored, Name, Arity),
    Key = has_fractions(Owner:Name/Arity, Position),
    ( noted(Key, _) -> value_type(Value, decimal, Type) ; value_type(Value, Declared, Type) ),
    ( is_allowed(Allowed, Value) -> new_unknown(Type, Allowed, Bit, Cell) ; new_unknown(Type, any, Bit, Cell) ),
    arg(1, Cell, Id),
    forall(( Type-Allowed == integer-any, answer_type(Owner, Stored, Position, Wider), Wider \== integer ), note(seems_whole(Id), Key)),
    forall(( number(Value) -> exact_number(Value, Exact) ; Type == date, date_sum(Value, []+Exact) ), note(preferred(Id), Exact)),
    allowed_formula([Value], Cell, Same),
    forall(( Allowed \== any, allowed_formula(Allowed, Cell, IsAllowed), either(Same, IsAllowed, Axiom) ), add_axiom(Id, Axiom)).

value_type(Value, Declared, Type) :-
    (   number(Value)
    ->  ( integer(Value), \+ memberchk(Declared, [number, decimal]) -> Type = integer
        ; rational(Value), Declared \== number -> Type = decimal ; Type = number )
    ;   atom(Value), date_sum(Value, []+Day), integer(Day)
    ->  Type = date
    ;   atom(Value), \+ is_missing_in(Declared, Value), memberchk(Declared, [text, boolean, any])
    ->  ( Declared == boolean, memberchk(Value, [true, false]) -> Type = boolean ; Type = text )
    ;   Type = any
    ).

allowed(Owner, Row, Position, Allowed) :-
    functor(Row, Name, Arity),
    ( askable_modes(Owner, Name/Arity, Modes), nth1(Position, Modes, answer(Given)) -> Allowed = Given ; Allowed = any ).

%   An open question has no answer that could stay, so any answer to it is a change.
addable(Owner, Subject, Modes, Answer) :-
    (   noted(addable(Owner, Subject), Known)
    ->  Answer = Known
    ;   new_bit(alteration, Bit),
        copy_term(Subject, Row),
        unbound_positions(Row, Positions),
        maplist(addable_cell(Owner, Row, Bit), Positions),
        term_variables(Row, Inner),
        maplist(new_unknown(any, any, Bit), Inner),
        holds(Bit, Holds),
        ( Modes \== none, \+ is_closed(Owner, Subject) -> Unchanged = -1 ; Unchanged is -Holds ),
        forall(\+ term_questions(Subject, 0), note(has_unknown_subject, true)),
        note_alteration(instance(Bit, Owner, Row, Holds, none), Unchanged, []),
        Answer = Row-Holds,
        note(addable(Owner, Subject), Answer)
    ).

addable_cell(Owner, Row, Bit, Position) :-
    column_type(Owner, Row, Position, Type),
    allowed(Owner, Row, Position, Allowed),
    arg(Position, Row, Cell),
    new_unknown(Type, Allowed, Bit, Cell).

holds(Bit, Holds) :-
    new_variable(flag, Bit, _, Flag),
    flag_formula(Flag, Holds).

note_alteration(Instance, Unchanged, Sames) :-
    Instance = instance(Bit, _, Row, Holds, _),
    change_formula(Bit, Change),
    ( Unchanged =:= -1 -> Ways = [Change] ; Ways = [Unchanged, Change] ),
    noted(Holds, formula(flag(Flag), _, _, _)),
    forall(( Owner = Flag ; sub_term('$unknown'(Owner, Bit, _, _, _, _), Row), Owner \== computed ), note_price(Owner, Ways)),
    last_number(alterations, Earlier),
    All is Earlier \/ Bit,
    note(count(alterations), All),
    next_number(alteration, Number),
    note(alteration(Number), Instance-Change-Sames).
