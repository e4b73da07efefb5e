/** <module> Values that are not known yet

An *unknown* is the ground term '$unknown'(Id, Questions, Numeric, Form, Sum, Code):

  - Id is the owner of an answer's variables, or `computed`.
  - Numeric is the formula under which it is a number. Sum is then its value, and Form is `exact`, `float`,
    `written` for an answer where literals are floats, or `unsure`.
  - Otherwise the variable Code tells which constant it is. A date's code is its day, so that dates keep their order.

A *doubt* is a flag for something that is not worked out, such as a built-in on an unknown. It may be true or
false, so no `yes` or `no` rests on it. It has a bit among the questions, and so it can be traced too.
*/

:- module(hornbox_unknowns,
          [ new_unknown/4,              % +Type, +Allowed, +Questions, -Unknown
            term_questions/2,           % @Term, -Questions
            new_bit/2,                  % +Record, -Bit
            current_clause/1,           % -Clause
            doubt/4,                    % +Goal, +Why, +Questions, -Formula
            unsure_solution/4,          % ?Goal, +Why, +Questions, -Formula
            examine/1,                  % +Questions
            note_fractions/1,           % +Sum
            is_far_in_list/1,           % @Term
            unify/4,                    % ?Left, ?Right, +Condition0, -Condition
            abstracted/3,               % +Term, -General, -Pairs
            equate/3,                   % +Pairs, +Condition0, -Condition
            allowed_formula/3,          % +Allowed, +Unknown, -Formula
            date_sum/2,                 % +Term, -Sum
            exact_number/2,             % +Number, -Exact
            has_value/3,                % +Unknown, +Value, -Formula
            day_text/2,                 % +Day, -Text
            settle_unknowns/0
          ]).
:- use_module(library(apply), [foldl/4, foldl/5, maplist/2, maplist/3]).
:- use_module(library(lists), [max_list/2, member/2, min_list/2, numlist/3]).
:- use_module(formulas).
:- use_module('../explain/words', [is_unknown/1]).
:- use_module('../base/notation', [is_exact_notation/0]).
:- use_module('../library/days', [date_moment/2, moment_date/2]).
:- use_module(notes).
:- use_module(sums).

:- set_prolog_flag(optimise, true).

%!  term_questions(@Term, -Questions) is det.
%   0 when Term has no unknown.
term_questions(Term, Questions) :-
    add_questions(Term, 0, Questions).

add_questions(Term, Questions0, Questions) :-
    (   \+ compound(Term)
    ->  Questions = Questions0
    ;   Term = '$unknown'(_, Own, _, _, _, _)
    ->  Questions is Questions0 \/ Own
    ;   compound_name_arity(Term, _, Arity),
        add_arguments(Arity, Term, Questions0, Questions)
    ).

add_arguments(Position, Term, Questions0, Questions) :-
    (   Position =:= 0
    ->  Questions = Questions0
    ;   arg(Position, Term, Argument),
        ( compound(Argument) -> add_questions(Argument, Questions0, Questions1) ; Questions1 = Questions0 ),
        Earlier is Position - 1,
        add_arguments(Earlier, Term, Questions1, Questions)
    ).

%!  new_bit(+Record, -Bit) is det.
new_bit(Record, Bit) :-
    next_number(bit, Number),
    Bit is 1 << (Number - 1),
    note(bit(Number), Record).

%!  current_clause(-Clause) is det.
%   The memory's rule that is being followed, or `none`.
current_clause(Clause) :-
    ( nb_current(hornbox_clause, Known) -> Clause = Known ; Clause = none ).

%!  new_unknown(+Type, +Allowed, +Questions, -Unknown) is det.
new_unknown(Declared, Allowed, Questions, Unknown) :-
    ( Declared == any -> implied_type(Allowed, Type) ; Type = Declared ),
    variables(Type, Questions, Unknown),
    Unknown = '$unknown'(Id, _, _, _, _, _),
    note(type(Id), Type),
    note(answer(Id), Unknown),
    ( Type == boolean, Allowed == any -> Values = [true, false] ; Values = Allowed ),
    (   Values == any,
        Type \== date
    ->  true
    ;   last_number(examined, Examined),
        ( Values == any -> days_formula(Unknown, Axiom) ; allowed_formula(Values, Unknown, Axiom) ),
        note(count(examined), Examined),
        add_axiom(Id, Axiom),
        note_values(Values, Type, Id)
    ).

implied_type(between(Least, Most), Type) =>
    ( atom(Least) -> Type = date ; integer(Least), \+ float(Most) -> Type = integer ; Type = number ).
implied_type(Values, Type) =>
    ( maplist(integer, Values) -> Type = integer ; maplist(atom, Values) -> Type = text ; Type = any ).

variables(Type, Questions, Unknown), memberchk(Type-Kind, [integer-integer, decimal-real, number-real]) =>
    ( Type == number -> answer_form(Form) ; Form = exact ),
    new_variable(Kind, Questions, Id, Id),
    Unknown = '$unknown'(Id, Questions, 1, Form, [Id-1]+0, none).
variables(any, Questions, Unknown) =>
    new_variable(real, Questions, Id, Id),
    new_variable(integer, Questions, Id, Code),
    new_variable(flag, Questions, Id, Flag),
    flag_formula(Flag, Numeric),
    answer_form(Form),
    Unknown = '$unknown'(Id, Questions, Numeric, Form, [Id-1]+0, Code).
variables(_, Questions, Unknown) =>
    new_variable(integer, Questions, Id, Id),
    Unknown = '$unknown'(Id, Questions, -1, written, none, Id).

answer_form(Form) :-
    ( is_exact_notation -> Form = exact ; Form = written ).

note_values(Values, Type, Id) :-
    (   is_list(Values)
    ->  note(values(Id), Values),
        forall(( Type == integer, maplist(integer, Values), min_list(Values, Low), max_list(Values, High) ), note(range(Id), Low-High))
    ;   Values = between(Least, Most),
        number(Least)
    ->  exact_number(Least, Exact),
        note(least(Id), Exact),
        Highest is Most,
        exact_number(Highest, High),
        note(range(Id), Exact-High),
        forall(( Type == integer, integer(Least), integer(Most), Most - Least < 1000, numlist(Least, Most, All) ), note(values(Id), All))
    ;   forall(( Values == any, date_sum('1000-01-01', []+First) ), note(least(Id), First)),
        forall(( Values == any, date_sum('2026-01-01', []+Day) ), note(usual(Id), Day))
    ).

days_formula(Unknown, Formula) :-
    allowed_formula(between('1000-01-01', '9999-12-31'), Unknown, Formula).

%!  allowed_formula(+Allowed, +Unknown, -Formula) is det.
allowed_formula(any, _, Formula) =>
    Formula = 1.
allowed_formula(between(Least, Most), Unknown, Formula) =>
    (   (   number(Least)
        ->  arg(5, Unknown, Sum),
            Sum \== none,
            Highest is Most,
            maplist(exact_number, [Least, Highest], [Low, High])
        ;   maplist(date_sum, [Unknown, Least, Most], [Sum, []+Low, []+High])
        )
    ->  difference_of([]+Low, Sum, Under),
        difference_of(Sum, []+High, Over),
        maplist(at_most_zero, [Under, Over], Ends),
        all_of(Ends, Formula)
    ;   Formula = -1
    ).
allowed_formula(Values, Unknown, Formula) =>
    findall(Equal, ( member(Value, Values), has_value(Unknown, Value, Equal) ), Ways),
    any_of(Ways, Formula).

%!  has_value(+Unknown, +Value, -Formula) is semidet.
%   By its value, whether or not a number is written as a float.
has_value(Unknown, Value, Formula) :-
    (   number(Value)
    ->  same_number(Unknown, Value, Formula)
    ;   unify(Unknown, Value, 1, Formula)
    ).

%!  exact_number(+Number, -Exact) is det.
%   0.1 means a tenth.
exact_number(Number, Exact) :-
    ( float(Number), abs(Number) =:= inf -> Exact is truncate(sign(Number)) * 10 ^ 400 ; Exact is rationalize(Number) ).

%!  doubt(+Goal, +Why, +Questions, -Formula) is det.
%   The same ground Goal has the same doubt wherever it is met.
doubt(Goal, Why, Questions, Formula) :-
    (   noted(doubt(Goal, Why, Questions), Known)
    ->  Formula = Known
    ;   current_clause(Clause),
        new_bit(doubt(Goal, Why, Clause), Bit),
        last_number(doubts, Earlier),
        Doubts is Earlier \/ Bit,
        note(count(doubts), Doubts),
        term_questions(Goal, Own),
        All is Bit \/ Own \/ Questions,
        examine(All),
        new_variable(flag, All, _, Flag),
        flag_formula(Flag, Formula),
        forall(ground(Goal), note(doubt(Goal, Why, Questions), Formula))
    ).

%!  unsure_solution(?Goal, +Why, +Questions, -Formula) is det.
%   Goal may hold, with any values. That one solution stands for all of them, and so it is counted as a
%   *witness*: it cannot serve for two calls, or be counted.
unsure_solution(Goal, Why, Questions, Formula) :-
    doubt(Goal, Why, Questions, Formula),
    formula_questions(Formula, All),
    term_variables(Goal, Variables),
    maplist(new_unknown(any, any, All), Variables),
    next_number(witness, _).

%!  examine(+Questions) is det.
%   Something has looked at the values of their answers.
examine(Questions) :-
    last_number(examined, Earlier),
    All is Earlier \/ Questions,
    ( All =:= Earlier -> true ; note(count(examined), All) ).

%!  note_fractions(+Sum) is det.
%   A stored 40 may be a count or an amount. It is an amount if a rule calculates with it in fractions.
note_fractions(Terms+Constant) :-
    (   ( member(_-Number, Terms) ; Number = Constant ),
        \+ integer(Number)
    ->  forall(( member(Variable-_, Terms), noted(seems_whole(Variable), Key) ), note(next_key(Key), true))
    ;   true
    ).

%!  is_far_in_list(@Term) is semidet.
%   An argument is what is left of an unknown list after its first few items.
is_far_in_list(Term) :-
    compound(Term),
    arg(_, Term, Argument),
    is_unknown(Argument),
    arg(1, Argument, Id),
    noted(items_before(Id), Count),
    Count >= 3,
    !.

%!  unify(?Left, ?Right, +Condition0, -Condition) is semidet.
%   Fails if they are equal under no answers.
unify(Left, Right, Condition0, Condition) :-
    (   ( var(Left) ; var(Right) ; Left == Right )
    ->  Left-Condition = Right-Condition0
    ;   is_unknown(Left)
    ->  unknown_equals(Left, Right, Condition0, Condition)
    ;   is_unknown(Right)
    ->  unknown_equals(Right, Left, Condition0, Condition)
    ;   compound(Left),
        compound(Right),
        compound_name_arguments(Left, Name, Lefts),
        compound_name_arguments(Right, Name, Rights),
        foldl(unify, Lefts, Rights, Condition0, Condition)
    ).

unknown_equals(Unknown, Term, Condition0, Condition) :-
    term_questions(Unknown-Term, Questions),
    examine(Questions),
    equality(Term, Unknown, Formula),
    both(Condition0, Formula, Condition),
    Condition =\= -1.

equality(Number, Unknown, Formula), number(Number) =>
    same_number(Unknown, Number, Equal),
    arg(4, Unknown, Form),
    (   Form == written,
        \+ ( float(Number), float_fractional_part(Number) =:= 0 )
    ->  Formula = Equal
    ;   ( float(Number) -> Other = float ; Other = exact ),
        same_form(Form, Other, Unknown = Number, Same),
        both(Equal, Same, Formula)
    ).
equality(Other, Unknown, Formula), is_unknown(Other) =>
    Unknown = '$unknown'(Id, _, Numeric, Form, Sum, Code),
    Other = '$unknown'(OtherId, _, AlsoNumeric, OtherForm, OtherSum, OtherCode),
    msort([Unknown, Other], [First, Second]),
    (   ( Sum == none ; OtherSum == none )
    ->  AsNumbers = -1
    ;   difference_of(Sum, OtherSum, Difference),
        is_zero(Difference, Equal),
        ( subset_of([Form, OtherForm], [written, exact]) -> Same = 1 ; same_form(Form, OtherForm, First = Second, Same) ),
        all_of([Numeric, AlsoNumeric, Equal, Same], AsNumbers)
    ),
    (   ( Code == none ; OtherCode == none )
    ->  AsConstants = -1
    ;   forall(( member(Each-Beside, [Id-OtherId, OtherId-Id]), \+ noted(type(Beside), date) ), note(is_named(Each), true)),
        difference_of([Code-1]+0, [OtherCode-1]+0, Apart),
        is_zero(Apart, SameCode),
        ( noted(type(Id), any), noted(type(OtherId), any) -> same_parts(Code, First = Second, Parts) ; Parts = 1 ),
        negations([Numeric, AlsoNumeric], Constants),
        all_of([SameCode, Parts|Constants], AsConstants)
    ),
    either(AsNumbers, AsConstants, Formula).
equality(Term, '$unknown'(Id, Questions, Numeric, _, _, Code), Formula), Code \== none, ( atom(Term) ; noted(type(Id), any) ) =>
    constant_code(Term, Number),
    ( abs(Number) < 10_000_000 -> true ; note(is_named(Id), true) ),
    note(is_text(Id), true),
    forall(atomic(Term), note(named(Id, Term), true)),
    forall(( string(Term), abs(Number) < 10_000_000 ), note(is_string(Id), true)),
    Negative is -Number,
    is_zero([Code-1]+Negative, SameCode),
    Constant is -Numeric,
    both(Constant, SameCode, Alike),
    (   compound(Term)
    ->  compound_name_arguments(Term, _, Arguments),
        parts(Id, Questions, Number, Term, Parts),
        ( foldl(unify, Parts, Arguments, Alike, Whole) -> Formula = Whole ; Formula = -1 )
    ;   abs(Number) < 10_000_000,
        noted(type(Id), any)
    ->  spelt_as_string(Id, Questions, AsString),
        ( string(Term) -> Spelling = AsString ; Spelling is -AsString ),
        both(Alike, Spelling, Formula)
    ;   Formula = Alike
    ).
equality(_, _, Formula) =>
    Formula = -1.

%   A day has one code, whether it is an atom or a string.
spelt_as_string(Id, Questions, Formula) :-
    (   noted(as_string(Id), Known)
    ->  Formula = Known
    ;   new_variable(flag, Questions, Id, Flag),
        flag_formula(Flag, Formula),
        note(as_string(Id), Formula)
    ).

subset_of(Items, Set) :-
    forall(member(Item, Items), memberchk(Item, Set)).

same_number('$unknown'(Id, _, Numeric, _, Sum, _), Number, Formula) :-
    (   Sum \== none,
        Number =:= Number
    ->  note(is_calculated(Id), true),
        note(named(Id, Number), true),
        exact_number(Number, Exact),
        difference_of(Sum, []+Exact, Difference),
        is_zero(Difference, Equal),
        both(Numeric, Equal, Formula)
    ;   Formula = -1
    ).

same_form(Form, Other, Goal, Formula) :-
    (   subset_of([Form, Other], [exact, float])
    ->  ( Form == Other -> Formula = 1 ; Formula = -1 )
    ;   doubt(Goal, "an integer and a float of the same value do not unify", 0, Formula)
    ).

same_parts(Code, Goal, Formula) :-
    at_most_zero([Code-1]+ -999_999_999_999, Atomic),
    doubt(Goal, "two unknown terms are compared", 0, Doubt),
    either(Atomic, Doubt, Formula).

parts(Id, Questions, Code, Term, Parts) :-
    (   noted(parts(Id, Code), Known)
    ->  Parts = Known
    ;   compound_name_arity(Term, _, Arity),
        length(Parts, Arity),
        maplist(new_unknown(any, any, Questions), Parts),
        note(parts(Id, Code), Parts),
        ( noted(items_before(Id), Earlier) -> Count is Earlier + 1 ; Count = 1 ),
        forall(Term-Parts = [_|_]-[_, '$unknown'(Tail, _, _, _, _, _)], ( note(items_before(Tail), Count), note(is_list(Id), true) ))
    ).

%   Codes lie apart, so that a value next to one stands for a constant that no rule names.
constant_code(Term, Code) :-
    ( compound(Term) -> compound_name_arity(Term, Name, Arity), Key = Name/Arity ; Key = Term ),
    (   noted(code(Key), Known)
    ->  Code = Known
    ;   date_sum(Term, []+Day),
        integer(Day)
    ->  Code = Day
    ;   next_number(code, Number),
        ( compound(Term) -> Base = 1_000_000_000_000 ; Term @< '0' -> Base = -1_000_000_000_000 ; Base = 10_000_000 ),
        Code is Base + 1000 * Number,
        note(code(Key), Code),
        note(constant(Code), Key)
    ).

%!  date_sum(+Term, -Sum) is semidet.
%   The day of a date, or of an unknown that may be one. A time of day counts as noon.
date_sum('$unknown'(Id, _, _, _, _, Code), Sum) =>
    Code \== none,
    note(is_dated(Id), true),
    Sum = [Code-1]+0.
date_sum(Date, Sum) =>
    ( atom(Date) -> true ; string(Date) ),
    sub_atom(Date, 0, 10, Rest, Start),
    date_moment(Start, Midnight),
    Moment is Midnight // 86_400 + sign(Rest) rdiv 2,
    Sum = []+Moment.

%!  day_text(+Day, -Text) is det.
day_text(Day, Text) :-
    Moment is 86_400 * Day,
    moment_date(Moment, Text).

%!  settle_unknowns is det.
%   An answer with no type is a number if rules only calculate with it, and a date if they only put it in order.
%   Such a date is spelt as those that it is compared with.
settle_unknowns :-
    forall(( each_noted(as_string(Id), AsString), noted(is_ordered(Id), _) ),
           ( ( noted(is_string(Id), _) -> Spelling = AsString ; Spelling is -AsString ), add_axiom(Id, Spelling) )),
    forall(( each_noted(answer(Id), Unknown), noted(type(Id), Type), memberchk(Type, [any, text]), \+ noted(is_named(Id), _) ),
           settle(Id, Unknown)).

settle(Id, Unknown) :-
    arg(3, Unknown, Numeric),
    (   noted(is_calculated(Id), _)
    ->  forall(\+ ( noted(is_dated(Id), _) ; noted(is_text(Id), _) ), add_axiom(Id, Numeric))
    ;   noted(is_dated(Id), _)
    ->  days_formula(Unknown, Days),
        Constant is -Numeric,
        both(Constant, Days, Axiom),
        add_axiom(Id, Axiom),
        arg(6, Unknown, Code),
        note_values(any, date, Code)
    ;   true
    ).

%!  abstracted(+Term, -General, -Pairs) is det.
%   General has a variable for each unknown, so that the engine can match it.
abstracted(Term, General, Pairs) :-
    ( term_questions(Term, 0) -> General-Pairs = Term-[] ; abstracted(Term, General, Pairs, []) ).

abstracted(Term, General, Pairs, Tail) :-
    (   \+ compound(Term)
    ->  General-Pairs = Term-Tail
    ;   is_unknown(Term)
    ->  Pairs = [General-Term|Tail]
    ;   compound_name_arguments(Term, Name, Arguments),
        foldl(abstracted, Arguments, Generals, Pairs, Tail),
        compound_name_arguments(General, Name, Generals)
    ).

%!  equate(+Pairs, +Condition0, -Condition) is semidet.
equate([], Condition, Condition).
equate([Value-Unknown|Pairs], Condition0, Condition) :-
    unify(Value, Unknown, Condition0, Condition1),
    equate(Pairs, Condition1, Condition).
