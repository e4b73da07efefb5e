/** <module> All the answers of a goal, for the host to compare with those of another view */

:- module(hornbox_collecting,
          [ collect_answers/1,          % +Request
            collected_goal/2,           % -Module:Goal, -Bindings
            show_answers/1              % +Request
          ]).
:- use_module(library(apply), [exclude/3, maplist/4]).
:- use_module(library(lists), [member/2]).
:- use_module('../load/clauses/canonical', [canonical_text/2]).
:- use_module('../analyse/inputs', [free_input/4]).
:- use_module('../base/hint_events', [give_hints/1, hint_about/2]).
:- use_module('../base/host').
:- use_module('../memory/indexes', [report_new_indexes/1]).
:- use_module('../solve/what_if', [lay_over_memory/2, request_goal/4]).
:- use_module('../solve/solve', [answer_text/5, solution/3]).
:- use_module('../solve/stray_modules', [warn_of_stray_modules/0]).
:- use_module('../solve/plans/switching', [at_best_speed/3, at_best_speed/5]).

%!  collect_answers(+Request) is nondet.
%   Hands over rows that are equal just when the answers are, and pauses after each batch.
collect_answers(Request) :-
    get_time(Began),
    lay_over_memory(Request, Module),
    request_goal(Request, Module, Goal, Bindings),
    exclude(is_hidden, Bindings, Shown),
    maplist(named, Shown, Names, Values),
    Row =.. [row, Truth|Values],
    nb_setval(hornbox_collected, (Module:Goal)-Bindings),
    catch(findall(Row, solution(at_best_speed(all, Values, Module:Goal), Truth, _), Rows),
          error(Formal, Context),
          without_inputs(Module:Goal, error(Formal, Context), Rows)),
    give_hints(hint_about(typed)),
    compound_name_arguments(Kept, rows, Rows),
    atom_field(Request, values, Style),
    nb_linkval(hornbox_answers, answers(Module, Style, Names, Kept)),
    warn_of_stray_modules,
    report_new_indexes(Began),
    arg(Number, Kept, Found),
    hand_over(Found),
    Number mod 20_000 =:= 0.

%   A decision that is asked for all its inputs has no answers to list, but it has cases.
without_inputs(Goal, Error, []) :-
    ( memberchk(Error, [error(instantiation_error, _), error(table_input(_, _, _, absent), _)]), free_input(Goal, _, _, _) -> true ; throw(Error) ).

%!  collected_goal(-Goal, -Bindings) is det.
collected_goal(Goal, Bindings) :-
    nb_getval(hornbox_collected, Kept),
    copy_term(Kept, Goal-Bindings).

is_hidden(Name=_) :-
    sub_atom(Name, 0, _, _, '_').

named(Name=Value, Name, Value).

hand_over(Row) :-
    (   arg(_, Row, Value),
        \+ atom(Value),
        \+ number(Value)
    ->  copy_term(Row, Plain, Constraints),
        canonical_text(Plain-Constraints, Text),
        hornbox_shim:hand_over(row(Text))
    ;   hornbox_shim:hand_over(Row)
    ).

%!  show_answers(+Request) is det.
show_answers(Request) :-
    nb_getval(hornbox_answers, answers(Module, Style, Names, Kept)),
    field(Request, numbers, Numbers),
    forall(( member(Number, Numbers), Position is Number + 1, arg(Position, Kept, Row) ),
           ( Row =.. [row, Truth|Values],
             maplist(named, Bindings, Names, Values),
             answer_text(Module, Style, Bindings, Truth, Text),
             emit_text(Text)
           )).
