/** <module> Which cell an error over a missing value came from

The value alone does not tell, since all empty cells are one atom. So the goal runs once more, while the tables
that have such a cell note the last row that gave one.
*/

:- module(hornbox_culprits,
          [ note_goal/1,                % +Module:Goal
            find_culprit/1,             % +Exception
            missing_text/2              % +Formal, -Text
          ]).
:- use_module(library(lists), [member/2]).
:- use_module(library(occurs), [occurrences_of_var/3]).
:- use_module(library(prolog_wrap), [wrap_predicate/4]).
:- use_module(library(solution_sequences), [limit/2]).
:- use_module('../load/clauses/arithmetic', [within_inferences/2]).
:- use_module('../analyse/column_flow', [reachable_body/4, source_column/4]).
:- use_module('../memory/tables/columns', [predicate_columns/3]).
:- use_module('../analyse/steps', [body_step/2, comparison/3]).
:- use_module('../memory/errors/errors', []).
:- use_module('../memory/tables/missing', [cell_head/3, is_marker/1, missing_column/2]).
:- use_module('../memory/origins', [clause_place/2]).
:- use_module('../base/host', [quietly/1]).

%!  note_goal(+Goal) is det.
note_goal(Goal) :-
    ( predicate_columns(_, _, _) -> get_time(Began), nb_setval(hornbox_goal, Began-Goal) ; true ).

missing_in(missing_value(Value), Value).
missing_in(no_date(Value), Value) :-
    is_marker(Value).
missing_in(type_error(_, Found), Value) :-
    ( subsumes_term(_/0, Found) -> arg(1, Found, Value) ; Value = Found ),
    is_marker(Value).

%!  find_culprit(+Exception) is det.
%   For an exception that has ended the request. A slow goal does not run again, lest the time limit hide its error.
find_culprit(Exception) :-
    (   subsumes_term(error(_, _), Exception),
        arg(1, Exception, Formal),
        nonvar(Formal),
        missing_in(Formal, Value),
        nb_current(hornbox_goal, Began-Goal),
        get_time(Now),
        Now - Began < 2
    ->  suspects(Value, Columns),
        forall(setof(Column, ( member(Column, Columns), arg(1, Column, Table) ), Own), watch(Table, Own, Value)),
        ignore(quietly(catch(( within_inferences(forall(Goal, true), 3_000_000), fail ), error(Formal, _), confirm)))
    ;   true
    ).

watch(Module:Name/Arity, Columns, Value) :-
    functor(Head, Name, Arity),
    wrap_predicate(Module:Head, hornbox_culprits, Original, ( Original, hornbox_culprits:note_row(Columns, Value, Head) )).

note_row(Columns, Value, Row) :-
    (   member(Column, Columns),
        arg(2, Column, Position),
        arg(Position, Row, Cell),
        Cell == Value
    ->  nb_setval(hornbox_last_missing, Column-Row)
    ;   true
    ).

confirm :-
    nb_current(hornbox_last_missing, Last),
    nb_setval(hornbox_culprit, Last).

%   Of the columns that have Value: those that the rules compare or calculate with, or else use, or else all.
suspects(Value, Columns) :-
    findall(Column, missing_column(Value, Column), All),
    findall(Use-Column, ( All = [_, _|_], used_column(Use, Column) ), Used),
    (   member(Use, [compared, read]),
        findall(Column, ( member(Column, All), memberchk(Use-Column, Used) ), Columns),
        Columns \== []
    ->  true
    ;   Columns = All
    ).

used_column(Use, Column) :-
    nb_current(hornbox_goal, _-(Module:Goal)),
    reachable_body(Module, Goal, Owner, Body),
    body_step(Body, step(Part, Before, _)),
    term_variables(Part, Variables),
    member(Variable, Variables),
    (   functor(Part, Name, _, _),
        once(( comparison(Name, _, _) ; memberchk(Name, [is, @<, @>, @=<, @>=, compare, parse_time, rounded, shares, bracketed,
                                                             date_plus, date_difference, weekday, date_parts, in_force]) ))
    ->  Use-Bodies = compared-Before
    ;   \+ occurrences_of_var(Variable, Body, 1),
        Use-Bodies = read-[Part]
    ),
    source_column(Owner, Bodies, Variable, Column).

%!  missing_text(+Formal, -Text:string) is semidet.
missing_text(Formal, Text) :-
    missing_in(Formal, Value),
    ( Formal = missing_value(_) -> Deed = "compared" ; Deed = "calculated with" ),
    (   cell_words(Value, Words)
    ->  true
    ;   Formal \= type_error(_, _),
        Words = "A value"
    ),
    format(string(Text), "~w is missing (it is ~q), and so cannot be ~w. Fill it in, or leave such rows out with \c
                          \\+ missing(Value).", [Words, Value, Deed]).

cell_words(Value, Words) :-
    (   nb_current(hornbox_culprit, Column-Row)
    ->  cell_head(Column, _, Module:_),
        Head = Module:Row
    ;   suspects(Value, [Column|_]),
        cell_head(Column, Value, Head)
    ),
    Column = column(_:Table/_, _, Name, _),
    findall(Place, limit(3, ( clause(Head, true, Clause), clause_place(Clause, Place) )), Places),
    atomic_list_concat(Places, ' or ', Listed),
    (   Places == []
    ->  format(string(Words), "A value in the column ~q of ~q", [Name, Table])
    ;   ( Places = [_, _, _] -> Further = " or a later line" ; Further = "" ),
        format(string(Words), "The value in the column ~q of ~q at ~w~w", [Name, Table, Listed, Further])
    ).

hornbox_errors:error_text(Formal, Text) :-
    missing_text(Formal, Text).
