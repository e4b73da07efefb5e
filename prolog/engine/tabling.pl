/** <module> The engine's tables of answers */

:- module(hornbox_tabling,
          [ table_variant/2,            % +Goal, ?Variant
            has_modes/1,                % +Goal
            is_filling_table/0,
            is_table_set_up/1,          % +Goal
            best_value/3                % +Goal, -Position, -Best
          ]).
:- use_module(library(lists), [member/2]).
:- use_module(library(occurs), [sub_term/2]).

%!  table_variant(+Goal, ?Variant) is semidet.
%   Variant is the call whose table answers Module:Goal. It lacks the arguments that a mode such as `min` combines.
table_variant(Module:Goal, Variant) :-
    Module:'$table_mode'(Goal, Variant, _).

%!  has_modes(+Goal) is semidet.
%   Module:Goal is tabled, and keeps one combined answer for some of its arguments.
has_modes(Module:Goal) :-
    functor(Goal, Name, Arity, _),
    functor(General, Name, Arity),
    table_variant(Module:General, Variant),
    General \== Variant.

%!  is_filling_table is semidet.
%   The running goal is part of working out some table.
is_filling_table :-
    '$tbl_scc'(_).

%!  is_table_set_up(+Goal) is semidet.
%   A `table` directive leaves such a goal, to run when its file has loaded.
is_table_set_up(Goal) :-
    subsumes_term('$wrap_tabled'(_, _), Goal).

%!  best_value(+Goal, -Position, -Best) is semidet.
%   The table of Module:Goal has one mode, `min` or `max`, for the argument at Position.
best_value(Module:Goal, Position, Best) :-
    functor(Goal, Name, Arity),
    functor(General, Name, Arity),
    Module:'$table_mode'(General, _, Moded),
    var(Moded),
    once(( arg(Position, General, Argument), Argument == Moded )),
    clause(Module:'$table_update'(General, _, _, _), Update),
    once(( member(Best, [min, max]), functor(Step, Best, 3), sub_term(Part, Update), subsumes_term('$tabling':Step, Part) )).
