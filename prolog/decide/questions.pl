/** <module> The solutions of an askable goal

Each open question has a bit, whose record is question(Owner, Row, Positions, Clause): the arguments of Row
at Positions are its answer. An *instance* is a fact that may hold, as instance(Bit, Owner, Row, Holds, Old).
Old is the stored fact that it would replace, or `none`.

A question for a value has one answer, and so `N > 5 ; N =< 5` holds. But `\+ spouse(P, _)` asks whether
there is any. So a question is *optional* if a rule tests it in that way, or none looks at its value.
*/

:- module(hornbox_questions,
          [ stays_missing/2,            % +Value, -Formula
            answered/6,                 % +Owner, +Goal, +Modes, +Scope, +Condition0, -Condition
            is_one_question/2,          % +Goal, +Modes
            stored_answers/5,           % +Owner, +Subject, +Scope, +Condition, -Answers
            with_arguments/4,           % +Row, +Positions, ?Values, -Changed
            answer_type/4,              % +Owner, +Row, +Position, -Type
            column_type/4,              % +Owner, +Row, +Position, -Type
            has_whole_key/2,            % +Subject, +Modes
            subject/3,                  % +Goal, +Modes, -Subject
            is_closed/2,                % +Owner, +Subject
            stated_false/2,             % +Owner, ?Goal
            is_empty_cell/3,            % +Row, +Modes, -Position
            unbound_positions/2,        % +Row, -Positions
            is_optional/1,              % +Questions
            note_tested/1,              % +Values
            newly_optional/1            % -Questions
          ]).
:- use_module(library(apply), [foldl/4, foldl/5, maplist/2, maplist/3, maplist/4]).
:- use_module(library(lists), [member/2, nth1/3]).
:- use_module(library(solution_sequences), [limit/2]).
:- use_module('../memory/tables/own_clauses', [own_clause/3]).
:- use_module('../memory/tables/columns', [declared_columns/3, predicate_columns/3]).
:- use_module(evaluation).
:- use_module(formulas).
:- use_module('../memory/memories', [addressed_module/1, memory_module/2, module_home/2]).
:- use_module('../memory/tables/missing', [is_missing_in/2]).
:- use_module(notes).
:- use_module('../memory/predicates', [defining_module/3, own_predicate/2]).
:- use_module(solver, [is_impossible/1]).
:- use_module(enumeration).
:- use_module(unknowns).
:- use_module('../analyse/rules', [traced_owner/3]).

%!  answered(+Owner, +Goal, +Modes, +Scope, +Condition0, -Condition) is nondet.
answered(Owner, Goal, Modes, Scope, Condition0, Condition) :-
    subject(Goal, Modes, Subject),
    (   \+ term_questions(Subject, 0),
        is_enumerable(Subject)
    ->  enumerated(Subject, Asked, Condition0, Condition1)
    ;   Asked-Condition1 = Subject-Condition0
    ),
    ( memberchk(answer(_), Modes) -> arg(1, Scope, Mode), with_barrier(Mode, Scope, Inner) ; Inner = Scope ),
    stored_answers(Owner, Asked, Inner, Condition1, Known),
    (   member(Stored-Formula, Known),
        filled(Owner, Stored, Modes, Row)
    ;   open_answer(Owner, Asked, Modes, Known-Inner, Row, Formula)
    ),
    holding(Formula, Condition1, Condition2),
    unify(Goal, Row, Condition2, Condition).

%!  is_one_question(+Goal, +Modes) is semidet.
is_one_question(Goal, Modes) :-
    subject(Goal, Modes, Subject),
    has_whole_key(Subject, Modes),
    term_questions(Subject, 0).

%!  stored_answers(+Owner, +Subject, +Scope, +Condition, -Answers) is det.
stored_answers(Owner, Subject, Scope, Condition, Answers) :-
    (   predicate_property(Owner:Subject, number_of_rules(0))
    ->  abstracted(Subject, General, Pairs),
        findall(Subject-Formula, ( natively(Owner, General, Scope, Condition), equate(Pairs, 1, Formula) ), Answers)
    ;   clause_answers(Owner, Subject, Scope, Condition, Answers)
    ).

%!  subject(+Goal, +Modes, -Subject) is det.
%   Subject has only the arguments that pick the question.
subject(Goal, Modes, Subject) :-
    Goal =.. [Name|Arguments],
    maplist(key_argument, Modes, Arguments, Keys),
    Subject =.. [Name|Keys].

key_argument(Mode, Argument, Key) :-
    ( Mode == key -> Key = Argument ; true ).

%!  is_empty_cell(+Row, +Modes, -Position) is nondet.
is_empty_cell(Row, Modes, Position) :-
    nth1(Position, Modes, answer(_)),
    arg(Position, Row, Cell),
    functor(Row, Name, Arity),
    ( predicate_columns(_, Name/Arity, Columns) -> nth1(Position, Columns, _-Type) ; Type = any ),
    is_missing_in(Type, Cell).

%   Fails for a row that another fact has filled in.
filled(Owner, Stored, Modes, Row) :-
    (   \+ is_empty_cell(Stored, Modes, _)
    ->  Row = Stored
    ;   noted(filled(Owner, Stored), Known)
    ->  Row = Known
    ;   findall(Position, is_empty_cell(Stored, Modes, Position), Positions),
        with_arguments(Stored, Positions, _, Pattern),
        abstracted(Pattern, General, _),
        \+ ( clause(Owner:General, true), member(Position, Positions), \+ is_empty_cell(General, Modes, Position) ),
        (   subject(Stored, Modes, Subject),
            is_closed(Owner, Subject)
        ->  Row = Stored
        ;   maplist(empty_cell(Owner, Stored, Modes), Positions, Bits, Cells),
            with_arguments(Stored, Positions, Cells, Row),
            foldl(union, Bits, 0, All),
            note_instance(instance(All, Owner, Row, 1, Stored))
        ),
        note(filled(Owner, Stored), Row)
    ).

union(Bit, Bits0, Bits) :-
    Bits is Bits0 \/ Bit.

%!  with_arguments(+Row, +Positions, ?Values, -Changed) is det.
with_arguments(Row, Positions, Values, Changed) :-
    Row =.. [Name|Arguments],
    foldl(next_argument(Positions), Arguments, Others, 1-Values, _-[]),
    Changed =.. [Name|Others].

next_argument(Positions, Argument, Other, Position-Values0, Next-Values) :-
    Next is Position + 1,
    ( memberchk(Position, Positions) -> Values0 = [Other|Values] ; Other-Values = Argument-Values0 ).

empty_cell(Owner, Stored, Modes, Position, Bit, Cell) :-
    current_clause(Clause),
    with_arguments(Stored, [Position], _, Row),
    new_bit(question(Owner, Row, [Position], Clause), Bit),
    cell(Owner, Row, Modes, Bit, Position, Cell),
    arg(1, Cell, Id),
    note(is_empty(Id), true).

%!  stays_missing(+Value, -Formula) is semidet.
%   Value stands for an empty cell. Where a rule tests for that, `none` is an answer too.
stays_missing('$unknown'(Id, Questions, _, _, _, _), Formula) :-
    noted(is_empty(Id), _),
    (   noted(stays_missing(Id), Known)
    ->  Formula = Known
    ;   new_variable(flag, Questions, _, Flag),
        flag_formula(Flag, Formula),
        note(stays_missing(Id), Formula)
    ).

cell(Owner, Row, Modes, Questions, Position, Cell) :-
    ( nth1(Position, Modes, answer(Given)) -> Allowed = Given ; Allowed = any ),
    answer_type(Owner, Row, Position, Type),
    new_unknown(Type, Allowed, Questions, Cell),
    arg(1, Cell, Id),
    functor(Row, Name, Arity),
    subject(Row, Modes, Subject),
    note(cell(Owner:Name/Arity, Position, Id), Subject),
    forall(nth1(Position, Modes, key), note(is_key(Id), true)),
    forall(( Type == date, has_times(Owner:Name/Arity, Position) ),
           note(unproved, doubt(_, "its rows have times of day, and only whole days are followed", none))).

has_times(Owner:Name/Arity, Position) :-
    functor(Fact, Name, Arity),
    limit(20, own_clause(Owner:Fact, true, _)),
    arg(Position, Fact, Date),
    atom(Date),
    sub_atom(Date, 10, 1, _, ' '),
    !.

%!  answer_type(+Owner, +Row, +Position, -Type) is det.
%   That a file's amounts have been whole so far does not say that the next one is.
answer_type(Owner, Row, Position, Type) :-
    column_type(Owner, Row, Position, Given),
    functor(Row, Name, Arity),
    (   Given == integer,
        \+ ( declared_columns(Owner, Name/Arity, Columns), nth1(Position, Columns, _-integer) )
    ->  Type = number
    ;   Type = Given
    ).

%!  column_type(+Owner, +Row, +Position, -Type) is det.
column_type(Owner, Row, Position, Type) :-
    functor(Row, Name, Arity),
    ( predicate_columns(Owner, Name/Arity, Columns) -> nth1(Position, Columns, _-Type) ; Type = any ).

note_instance(Instance) :-
    next_number(instance, Number),
    note(instance(Number), Instance).

%   Where a rule gives the answer, the question is not put.
open_answer(Owner, Subject, Modes, Known-Scope, Row, Formula) :-
    (   has_whole_key(Subject, Modes)
    ->  \+ memberchk(_-1, Known),
        (   noted(open(Owner, Subject), Answer)
        ->  true
        ;   ( new_answer(Owner, Subject, Modes, Found) -> Answer = Found ; Answer = closed ),
            note(open(Owner, Subject), Answer)
        ),
        Answer = Row-Holds,
        (   ( memberchk(answer(_), Modes) ; arg(1, Scope, bag) )
        ->  any_answer(Known, Any),
            Unanswered is -Any,
            both(Unanswered, Holds, Formula)
        ;   Formula = Holds
        )
    ;   new_answer(Owner, Subject, Modes, Row-Formula),
        next_number(witness, Number),
        noted(bit_of(Owner, Subject), Bit),
        note(witness(Bit, Number), Row-Formula),
        forall(\+ ( arg(1, Scope, set) ; arg(1, Scope, cuts) ), note(has_ordered_witness, true))
    ).

%!  has_whole_key(+Subject, +Modes) is semidet.
has_whole_key(Subject, Modes) :-
    forall(( nth1(Position, Modes, key), arg(Position, Subject, Key) ), ground(Key)).

new_answer(Owner, Subject, Modes, Row-Holds) :-
    \+ is_closed(Owner, Subject),
    question_bit(Owner, Subject, Modes, Bit),
    term_questions(Subject, Given),
    examine(Given),
    last_number(subjects, Subjects),
    Earlier is Given /\ \Subjects,
    (   Earlier =:= 0
    ->  Questions = Bit
    ;   % An answer that names another subject, as a spouse does, may well be none.
        note_tested(Subject),
        doubt(Subject, "which question this is depends on another answer", Bit, Doubt),
        formula_questions(Doubt, Questions)
    ),
    copy_term(Subject, Row),
    unbound_positions(Row, Positions),
    maplist(cell(Owner, Row, Modes, Questions), Positions, Cells),
    maplist(argument_of(Row), Positions, Cells),
    term_variables(Row, Inner),
    maplist(new_unknown(any, any, Questions), Inner),
    (   memberchk(answer(_), Modes),
        has_whole_key(Subject, Modes),
        Earlier =:= 0,
        \+ noted(optional(Owner:Subject), _),
        \+ noted(optional(all), _)
    ->  Holds = 1,
        note(required(Bit), Owner:Subject)
    ;   new_variable(flag, Questions, _, Flag),
        flag_formula(Flag, Holds)
    ),
    exclude_stated(Owner, Subject, Row, Cells),
    note_instance(instance(Bit, Owner, Row, Holds, none)).

%!  unbound_positions(+Row, -Positions) is det.
%   The first of each variable.
unbound_positions(Row, Positions) :-
    findall(Position,
            ( compound(Row), arg(Position, Row, Argument), var(Argument), once(( arg(First, Row, Same), Same == Argument )),
              First =:= Position ),
            Positions).

argument_of(Row, Position, Value) :-
    arg(Position, Row, Value).

question_bit(Owner, Subject, Modes, Bit) :-
    (   noted(bit_of(Owner, Subject), Known)
    ->  Bit = Known
    ;   current_clause(Clause),
        findall(Position, nth1(Position, Modes, answer(_)), Positions),
        new_bit(question(Owner, Subject, Positions, Clause), Bit),
        note(bit_of(Owner, Subject), Bit)
    ).

%   known_false(status(dara, single)) takes one answer away. Fails if none is left.
exclude_stated(Owner, Subject, Row, Cells) :-
    findall(Formula, ( term_questions(Subject, 0), stated_false(Owner, Subject), unify(Row, Subject, 1, Formula) ), Ways),
    any_of(Ways, Excluded),
    (   ( Excluded =:= -1 ; Cells == [] )
    ->  true
    ;   Allowed is -Excluded,
        \+ is_impossible(Allowed),
        forall(member('$unknown'(Id, _, _, _, _, _), Cells), add_axiom(Id, Allowed))
    ).

%!  is_closed(+Owner, +Subject) is semidet.
%   known_false/1 says that it has no further answers.
is_closed(Owner, Subject) :-
    copy_term(Subject, Stated),
    stated_false(Owner, Stated),
    Stated =@= Subject,
    !.

%!  stated_false(+Owner, ?Goal) is nondet.
stated_false(Owner, Goal) :-
    findall(Defining,
            ( ( Module = Owner ; module_home(Owner, Module) ; addressed_module(Module) ),
              defining_module(Module, known_false/1, Defining) ),
            Found),
    sort(Found, Modules),
    member(Defining, Modules),
    written_in(Defining, Owner:Goal, Written),
    Defining:known_false(Written).

%   The ways in which Module can name Goal. Another memory or module may have a predicate of the same name.
written_in(Module, Owner:Goal, Goal) :-
    functor(Goal, Name, Arity),
    (   defining_module(Module, Name/Arity, Meant)
    ->  Meant == Owner
    ;   \+ ( own_predicate(Other, Name/Arity),
             Other \== Owner,
             forall(( module_home(Owner, Home), module_home(Module, Home) ), module_home(Other, Home)) )
    ).
written_in(_, Owner:Goal, Owner:Goal).
written_in(_, Owner:Goal, Memory:Goal) :-
    module_home(Owner, Home),
    traced_owner(Home, Goal, Owner),
    memory_module(Memory, Home).

%!  note_tested(+Values) is det.
%   A rule has asked for these only to learn that there are any.
note_tested(Values) :-
    term_questions(Values, Questions),
    last_number(tested, Earlier),
    All is Earlier \/ Questions,
    note(count(tested), All).

%!  is_optional(+Questions) is semidet.
%   The rules can do without a value for them.
is_optional(Questions) :-
    last_number(examined, Examined),
    last_number(tested, Tested),
    Questions /\ Examined /\ \Tested =:= 0.

%!  newly_optional(-Questions:list) is det.
%   Those that this evaluation has wrongly taken to have an answer.
newly_optional(Questions) :-
    findall(Question, ( each_noted(required(Bit), Question), is_optional(Bit) ), Questions).
