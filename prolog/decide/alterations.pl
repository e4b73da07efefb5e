/** <module> The solutions of a changeable goal, while changes are sought

A stored fact may go, or have other values. Where there is none, one may come. Each such *alteration* has a bit,
an instance as in questions.pl, the formula under which things stay as they are, and one such for each value.
*/

:- module(hornbox_alterations,
          [ altered/5                   % +Owner, +Goal, +Scope, +Condition0, -Condition
          ]).
:- use_module(library(apply), [maplist/2, maplist/3, maplist/4]).
:- use_module(library(lists), [member/2, nth1/3]).
:- use_module('../memory/tables/columns', [predicate_columns/3]).
:- use_module(evaluation, [holding/3]).
:- use_module(formulas).
:- use_module('../memory/memories', [module_home/2]).
:- use_module('../memory/tables/missing', [is_missing_in/2]).
:- use_module(notes).
:- use_module(questions, [column_type/4, has_whole_key/2, stored_answers/5, subject/3, unbound_positions/2, with_arguments/4]).
:- use_module('../memory/declared/shapes', [declared_key/3]).
:- use_module(unknowns).
:- use_module('../memory/declared/vocabulary', [askable_modes/3, is_allowed/2]).

%!  altered(+Owner, +Goal, +Scope, +Condition0, -Condition) is nondet.
altered(Owner, Goal, Scope, Condition0, Condition) :-
    value_positions(Owner, Goal, Positions),
    functor(Goal, Name, Arity),
    ( askable_modes(Owner, Name/Arity, Modes) -> subject(Goal, Modes, Subject)
    ; Modes = none, with_arguments(Goal, Positions, _, Subject) ),
    stored_answers(Owner, Subject, Scope, Condition0, Known),
    (   member(Stored-Own, Known),
        ( ground(Stored), clause(Owner:Stored, true) -> alterable(Owner, Stored, Positions, Row-Holds) ; Row-Holds = Stored-1 ),
        both(Own, Holds, Formula)
    ;   ( memberchk(_-1, Known) -> \+ is_about_one(Subject, Modes, Positions) ; true ),
        addable(Owner, Subject, Row-Formula)
    ),
    holding(Formula, Condition0, Condition1),
    unify(Goal, Row, Condition1, Condition).

is_about_one(Subject, Modes, _), Modes \== none =>
    has_whole_key(Subject, Modes).
is_about_one(Subject, _, Positions) =>
    \+ ( compound(Subject), arg(Position, Subject, Argument), \+ ground(Argument), \+ memberchk(Position, Positions) ).

%   The arguments that are a fact's values. The others say what it is about.
value_positions(Owner, Goal, Positions) :-
    functor(Goal, Name, Arity, _),
    (   noted(value_positions(Owner, Name, Arity), Known)
    ->  Positions = Known
    ;   findall(Position, value_position(Owner, Name/Arity, Position), Positions),
        note(value_positions(Owner, Name, Arity), Positions)
    ).

value_position(Owner, Name/Arity, Position) :-
    (   askable_modes(Owner, Name/Arity, Modes)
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
    value_type(Value, Declared, Type),
    allowed(Owner, Stored, Position, Allowed),
    ( is_allowed(Allowed, Value) -> new_unknown(Type, Allowed, Bit, Cell) ; new_unknown(Type, any, Bit, Cell) ),
    arg(1, Cell, Id),
    forall(( number(Value) -> exact_number(Value, Exact) ; Type == date, date_sum(Value, []+Exact) ), note(preferred(Id), Exact)),
    allowed_formula([Value], Cell, Same),
    allowed_formula(Allowed, Cell, IsAllowed),
    either(Same, IsAllowed, Axiom),
    add_axiom(Id, Axiom).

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

addable(Owner, Subject, Answer) :-
    (   noted(addable(Owner, Subject), Known)
    ->  Answer = Known
    ;   new_bit(alteration, Bit),
        copy_term(Subject, Row),
        unbound_positions(Row, Positions),
        maplist(addable_cell(Owner, Row, Bit), Positions),
        term_variables(Row, Inner),
        maplist(new_unknown(any, any, Bit), Inner),
        holds(Bit, Holds),
        Unchanged is -Holds,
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
    next_number(alteration, Number),
    note(alteration(Number), Instance-Unchanged-Sames).
