/** <module> Decision tables, as they run

A table is two predicates: its own, whose one rule picks among the rows, and `'NAME row'`, with a rule for each row.
load/decisions.pl makes them. A *test* is a cell as host/src/tables/decisions/conditions.rs writes it.

An *input* is input(Column, Type, Allowed, TakesMissing), where Type is a column's, or `day` for dates with no time.
*/

:- module(hornbox_decisions,
          [ note_decision_table/3,      % +Module:Indicator, +File, +Table
            note_row_tests/3,           % +Module:Indicator, +Clause, +Tests
            decision_table/2,           % ?Module:Head, -Table
            is_decision_file/1,         % +File
            row_name/2,                 % +Name, -RowName
            test_goal/4,                % +Test, +Input, ?Value, -Goal
            test_value/2,               % +Test, -Value
            fitted/4,                   % +Module:Indicator, :IsOpen, +Given, -Values
            applied_rows/2              % +Module:Goal, -Rows
          ]).
:- use_module(library(apply), [foldl/4, maplist/3, maplist/4, maplist/5]).
:- use_module(library(lists), [append/3, member/2, nth1/3, same_length/2]).
:- use_module(library(pairs), [pairs_keys_values/3]).
:- use_module(library(solution_sequences), [limit/2]).
:- use_module('../../base/notation', [exact_value/2]).
:- use_module('../../library/days', [date_moment/2, moment_date/2]).
:- use_module('../errors/errors', []).
:- use_module(missing, [is_missing_in/2]).
:- use_module(own_clauses, [own_clause/3]).

:- meta_predicate
    fitted(+, 1, +, -).

:- dynamic
    table_named/4,                      % Name, Arity, Module, table(Hit, Inputs, the number of outputs, the default's place)
    is_decision_file/1,
    row_tests/2,                        % Clause, its tests
    named/3,                            % A text that a test names, Module:Indicator, the position of its column
    near/4.                             % Its letters and digits or those of a part, Module:Indicator, that position, the text

%!  note_decision_table(+Predicate, +File, +Table) is det.
note_decision_table(Module:Name/Arity, File, Table) :-
    assertz(table_named(Name, Arity, Module, Table)),
    assertz(is_decision_file(File)).

%!  decision_table(?Head, -Table) is nondet.
decision_table(Module:Head, Table) :-
    ( nonvar(Head) -> functor(Head, Name, Arity, _), once(table_named(Name, Arity, Module, Table))
    ; table_named(Name, Arity, Module, Table), functor(Head, Name, Arity) ).

%!  row_name(+Name, -RowName) is det.
row_name(Name, RowName) :-
    atom_concat(Name, ' row', RowName).

%!  note_row_tests(+Predicate, +Clause, +Tests:list) is det.
note_row_tests(Predicate, Clause, Tests) :-
    assertz(row_tests(Clause, Tests)),
    forall(( nth1(Position, Tests, Test), test_value(Test, Text), atom(Text), Text \== '', \+ named(Text, Predicate, Position) ),
           ( assertz(named(Text, Predicate, Position)),
             atomic_list_concat(Halves, ' and ', Text),
             atomic_list_concat(Halves, &, Joined),
             split_string(Joined, "/&+", "", Parts),
             downcase_atom(Text, Lower),
             findall(Truth, member(Lower-Truth, [yes-true, y-true, no-false, n-false]), Truths),
             append([Text|Parts], Truths, Alike),
             forall(( member(Part, Alike), bare(Part, Bare), Bare \== '' ), assertz(near(Bare, Predicate, Position, Text)))
           )).

bare(Text, Bare) :-
    string_lower(Text, Lower),
    split_string(Lower, " _-", "", Words),
    atomic_list_concat(Words, Bare).

%!  test_value(+Test, -Value) is nondet.
test_value([Word|Choices], Value), memberchk(Word, [any, not, either]) =>
    member(Choice, Choices),
    test_value(Choice, Value).
test_value([_, Bound|Range], Value) =>
    ( Value = Bound ; Range = [_, Value] ).
test_value(Constant, Value) =>
    Value = Constant.

%!  test_goal(+Test, +Input, ?Value, -Goal) is det.
test_goal([any], _, _, Goal) =>
    Goal = true.
test_goal([not|Choices], Input, Value, Goal) =>
    Goal = (\+ Either),
    test_goal([either|Choices], Input, Value, Either).
test_goal([either, Only], Input, Value, Goal) =>
    test_goal(Only, Input, Value, Goal).
test_goal([either|Choices], _, Value, Goal), \+ memberchk([_|_], Choices) =>
    Goal = system:memberchk(Value, Choices).
test_goal([either, First|Others], Input, Value, Goal) =>
    Goal = ( One -> true ; Other ),
    test_goal(First, Input, Value, One),
    test_goal([either|Others], Input, Value, Other).
test_goal([Sign, Bound|Range], input(Column, Type, Allowed, TakesMissing), Value, Goal) =>
    % Both sides are of one type, so the check of an exact memory's own comparisons is spared.
    ( number(Bound) -> Own =.. [Sign, Value, Bound] ; atom_concat(@, Sign, Name), Ordering =.. [Name, Value, Bound], Own = system:Ordering ),
    ( Range == [] -> Ends = Own ; test_goal(Range, input(Column, Type, Allowed, false), Value, Other), Ends = (Own, Other) ),
    ( TakesMissing == true -> Goal = (Value \== '', Ends) ; Goal = Ends ).
test_goal(Constant, _, Value, Goal) =>
    Goal = (Value == Constant).

passes(Test, Input, Value) :-
    test_goal(Test, Input, Value, Goal),
    call(Goal).

%   The first goal of a table's own rule.
inputs(Predicate, Given, Values) :-
    fitted(Predicate, is_never_open, Given, Values).

is_never_open(_) :-
    fail.

%!  fitted(+Predicate, :IsOpen, +Given:list, -Values:list) is det.
%   Values are what the rows can test. An input with no value is an error, unless the result does not rest on it.
fitted(Module:Name/Arity, IsOpen, Given, Values) :-
    once(table_named(Name, Arity, Module, table(Hit, Inputs, Outputs, _))),
    each_fitted(Inputs, Given, 1, Module:Name/Arity, IsOpen, Found),
    (   memberchk(absent(_), Found)
    ->  must_do_without(Module:Name, table(Hit, Inputs, Outputs), IsOpen, Found),
        maplist(or_sample, Inputs, Found, Values)
    ;   Values = Found
    ).

each_fitted([], [], _, _, _, []).
each_fitted([Input|Inputs], [Given|Later], Position, Predicate, IsOpen, [Value|Values]) :-
    (   var(Given)
    ->  Value = absent(_)
    ;   compound(Given),
        call(IsOpen, Given)
    ->  Value = Given
    ;   fitted_input(Given, Input, Predicate-Position, Value)
    ->  true
    ;   Predicate = _:Name/_,
        Input = input(Column, Type, _, _),
        throw(error(table_input(Name, Column, Given, type(Type)), _))
    ),
    Next is Position + 1,
    each_fitted(Inputs, Later, Next, Predicate, IsOpen, Values).

fitted_input(Given, input(_, Type, _, _), _, Value), number(Given) =>
    exact_value(Given, Value),
    ( Type == integer -> integer(Value) ; Type == decimal -> rational(Value) ; Type == any ).
fitted_input(Given, Input, Place, Value), string(Given) =>
    atom_string(Text, Given),
    fitted_input(Text, Input, Place, Value).
fitted_input(Given, input(Column, Type, _, TakesMissing), Predicate-Position, Value), atom(Given) =>
    (   named(Given, Predicate, Position)
    ->  Value = Given
    ;   is_missing_in(Type, Given)
    ->  ( TakesMissing == true -> Value = '' ; Value = absent(Given) )
    ;   memberchk(Type, [date, day])
    ->  date_moment(Given, Moment),
        ( ( Type == day ; atom_length(Given, 10) ) -> sub_atom(Given, 0, 10, _, Value) ; moment_date(Moment, Value) )
    ;   Type == boolean
    ->  memberchk(Given, [true, false]),
        Value = Given
    ;   bare(Given, Bare),
        near(Bare, Predicate, Position, Meant)
    ->  Predicate = _:Name/_,
        throw(error(table_input(Name, Column, Given, near(Meant)), _))
    ;   memberchk(Type, [text, any]),
        Value = Given
    ).
fitted_input(_, _, _, _) =>
    fail.

%   Any row that the other inputs let through could be the one, until one is that needs no more.
must_do_without(Module:Name, table(Hit, Inputs, Outputs), IsOpen, Values) :-
    findall(Needs, ( table_row(Module:Name, Inputs, Outputs, _, _, Tests), needs(Tests, Inputs, Values, IsOpen, Needs) ), Rows),
    (   (   Hit == unique
        ->  \+ memberchk([], Rows),
            Deciding = Rows
        ;   memberchk(Hit, [first, priority]),
            append(Deciding, [[]|_], Rows)
        ->  true
        ;   Deciding = Rows
        ),
        member(Needs, Deciding),
        memberchk(Column-Given, Needs)
    ->  throw(error(table_input(Name, Column, Given, absent), _))
    ;   true
    ).

needs([], [], [], _, []).
needs([Test|Tests], [Input|Inputs], [Value|Values], IsOpen, Needs) :-
    (   Test == [any]
    ->  Needs = Later
    ;   Value = absent(Given)
    ->  arg(1, Input, Column),
        Needs = [Column-Given|Later]
    ;   call(IsOpen, Value)
    ->  Needs = [open|Later]
    ;   passes(Test, Input, Value),
        Needs = Later
    ),
    needs(Tests, Inputs, Values, IsOpen, Later).

or_sample(Input, Found, Value) :-
    (   Found = absent(_)
    ->  Input = input(_, Type, Allowed, _),
        once((   ( test_value(Allowed, Bound), ( Value = Bound ; number(Bound), member(Step, [1, -1]), Value is Bound + Step ) ),
                 passes(Allowed, Input, Value)
             ;   memberchk(Type-Value, [integer-0, decimal-0, _-'1970-01-01'])
             ))
    ;   Value = Found
    ).

table_row(Module:Name, Inputs, Outputs, Clause, Results, Tests) :-
    row_name(Name, RowName),
    same_length(Inputs, Values),
    length(Results, Outputs),
    append(Values, Results, Arguments),
    Row =.. [RowName|Arguments],
    own_clause(Module:Row, _, Clause),
    row_tests(Clause, Tests).

%!  applied_rows(+Goal, -Rows:list) is semidet.
%   Those that gave the outputs of Goal, each as row(Clause, Tested, Outputs). Tested has tested(Column, Value, Test).
%   With none, Rows is [default(Place)] if there is one.
applied_rows(Module:Goal, Rows) :-
    decision_table(Module:Goal, table(Hit, Inputs, Count, Default)),
    Goal =.. [Name|Arguments],
    length(Arguments, Arity),
    length(Results, Count),
    once(append(Own, Results, Arguments)),
    same_length(Inputs, Given),
    append(Given, _, Own),
    catch(inputs(Module:Name/Arity, Given, Values), error(_, _), fail),
    ( memberchk(Hit, [sum, count]) -> Most = infinite ; Most-Outputs = 1-Results ),
    row_name(Name, RowName),
    length(Outputs, Count),
    append(Values, Outputs, Cells),
    Row =.. [RowName|Cells],
    findall(row(Clause, Tested, Outputs),
            limit(Most, ( own_clause(Module:Row, Body, Clause), Module:Body, row_tests(Clause, Tests),
                          foldl(tested, Inputs, Given, Tests, Tested, []) )),
            Found),
    ( Found == [], Default \== none -> Rows = [default(Default)] ; Rows = Found ).

tested(input(Column, _, _, _), Value, Test, Tested, Tail) :-
    ( Test == [any] -> Tested = Tail ; Tested = [tested(Column, Value, Test)|Tail] ).

hornbox_errors:error_text(no_row(Name, Columns, Values), Text) :-
    pairs_keys_values(Pairs, Columns, Values),
    findall(Part, ( member(Column-Value, Pairs), nonvar(Value), format(string(Part), "~w ~q", [Column, Value]) ), Parts),
    ( Parts == [] -> Listed = "some inputs" ; atomic_list_concat(Parts, ', ', Listed) ),
    format(string(Text), "No row of the decision table ~q applies to ~w. Add such a row, or a last one that says `otherwise`.",
           [Name, Listed]).
hornbox_errors:error_text(table_input(Name, Column, Given, Why), Text) :-
    ( var(Given) -> Shown = "no value" ; format(string(Shown), "~W", [Given, [quoted(true), max_depth(8)]]) ),
    input_problem(Why, Given, Problem),
    format(string(Text), "The decision table ~q was given ~w for ~w, ~w", [Name, Shown, Column, Problem]).

input_problem(absent, Given, Problem) :-
    ( var(Given) -> Problem = "and a row tests that. Give each input before you ask the table." ; Problem = "which is a missing value, and a row tests that." ).
input_problem(type(Type), _, Problem) :-
    memberchk(Type-Wanted, [integer-"a whole number", decimal-"a number", boolean-"true or false", text-"a text", any-"a text or a number",
                            _-"a date such as '2026-03-31'"]),
    format(string(Problem), "which must be ~w. `columns` gives a table's column another type.", [Wanted]).
input_problem(near(Meant), _, Problem) :-
    format(string(Problem), "where it has ~q. Spell the two alike; in a cell, commas part the values of a list.", [Meant]).
input_problem(forbidden, _, "which is not among the values that it allows.").
