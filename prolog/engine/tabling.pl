/** <module> The engine's tables of answers */

:- module(hornbox_tabling,
          [ table_variant/2,            % +Goal, ?Variant
            has_modes/1,                % +Goal
            is_filling_table/0,
            is_table_set_up/1           % +Goal
          ]).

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
