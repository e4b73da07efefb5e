/** <module> The `tabulate` request: all the answers of a goal, handed to the host as rows */

:- module(hornbox_tabulate,
          [ tabulate/1                  % +Request
          ]).
:- use_module(library(apply), [exclude/3, maplist/4]).
:- use_module(library(solution_sequences), [call_nth/2, limit/2]).
:- use_module('../base/hint_events', [give_last_hints/1, hint_about/2]).
:- use_module('../base/host').
:- use_module('../base/json_text', [json_text/2]).
:- use_module('../base/json_values', [term_json/3]).
:- use_module('../base/messages', [name_variables/3, without_overrides/2]).
:- use_module(what_if, [lay_over_memory/2, request_goal/4]).
:- use_module(solve, [solution/3]).
:- use_module(stray_modules, [warn_of_stray_modules/0]).
:- use_module(plans/switching, [at_best_speed/3, at_best_speed/5]).

%!  tabulate(+Request) is nondet.
%   Pauses after each batch of rows.
tabulate(Request) :-
    lay_over_memory(Request, Module),
    request_goal(Request, Module, Goal, Bindings),
    exclude(is_hidden, Bindings, Shown),
    (   Shown == []
    ->  refuse(invalid_argument, "A table of answers has a column for each variable of the goal, and this goal has none. \c
                                  A name that starts with _ does not count.", [])
    ;   maplist(named, Shown, Names, Values)
    ),
    emit(variables, Names),
    Row =.. [row|Values],
    field(Request, most, infinite, Most),
    ( Most == infinite -> Pace = all ; Pace = some ),
    field(Request, nested, false, Nested),
    duplicate_term(found(false), Found),
    (   call_nth(limit(Most, solution(at_best_speed(Pace, Row, Module:Goal), Truth, _)), Nth),
        hand_over(Truth, Row, Module-Nested),
        nb_setarg(1, Found, true),
        Nth mod 2000 =:= 1
    ;   flush_output(user_output),
        warn_of_stray_modules,
        forall(Found == found(false), give_last_hints(hint_about(outcome(false)))),
        fail
    ).

is_hidden(Name=_) :-
    sub_atom(Name, 0, _, _, '_').

named(Name=Value, Name, Value).

hand_over(undefined, _, _) =>
    refuse(invalid_argument, "An answer is undefined, neither true nor false, and a row cannot say so. \c
                              `query` shows which. To save those too, add a column with call_delays/2.", []).
hand_over(true, Row, Style) =>
    (   arg(_, Row, Value),
        \+ atom(Value),
        \+ number(Value)
    ->  must_be_unconstrained(Row),
        name_variables(Row, [], Names),
        Row =.. [row|Values],
        cells(Values, Style, Names, Cells),
        Flat =.. [row|Cells],
        hornbox_shim:hand_over(Flat)
    ;   hornbox_shim:hand_over(Row)
    ).

must_be_unconstrained(Row) :-
    (   term_attvars(Row, [])
    ->  true
    ;   refuse(invalid_argument, "An answer has constraints in place of values, and a row cannot hold those. \c
                                  Label its variables.", [])
    ).

cells([], _, _, []).
cells([Value|Values], Style, Names, [Cell|Cells]) :-
    cell(Value, Style, Names, Cell),
    cells(Values, Style, Names, Cells).

cell(Value, _, _, Cell), ( var(Value) ; atom(Value) ; number(Value) ) =>
    Cell = Value.
cell(Value, _, _, Cell), string(Value) =>
    atom_string(Cell, Value).
cell(Value, Module-Nested, Names, Cell) =>
    Options = [quoted(true), cycles(true), module(Module), variable_names(Names)],
    (   Nested == true,
        acyclic_term(Value)
    ->  term_json(Value, Options, Json),
        json_text(Json, Text),
        text_to_string(Text, Cell)
    ;   format(string(Written), "~W", [Value, Options]),
        without_overrides(Written, Readable),
        atom_string(Cell, Readable)
    ).
