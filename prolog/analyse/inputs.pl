/** <module> The inputs of a decision table, or of a predicate that is declared a `decision` */

:- module(hornbox_inputs,
          [ decision_input/4,           % +Owner:Head, -Position, -Type, -Allowed
            free_input/4                % +Module:Goal, -Variable, -Type, -Allowed
          ]).
:- use_module(library(apply), [maplist/2]).
:- use_module(library(lists), [nth1/3]).
:- use_module('../memory/declared/vocabulary', [decision_modes/3]).
:- use_module('../memory/tables/columns', [predicate_columns/3]).
:- use_module('../memory/tables/decisions', [decision_table/2]).
:- use_module(rules, [called_head/3]).

%!  decision_input(+Head, -Position, -Type, -Allowed) is nondet.
%   Allowed is as an askable's.
decision_input(Owner:Head, Position, Type, Allowed) :-
    functor(Head, Name, Arity),
    (   decision_table(Owner:Head, table(_, Inputs, _, _))
    ->  nth1(Position, Inputs, input(_, Own, Test, _)),
        ( Own == day -> Type = date ; Type = Own ),
        (   decision_modes(Owner, Name/Arity, Modes),
            nth1(Position, Modes, input(Declared)),
            Declared \== any
        ->  Allowed = Declared
        ;   Test = [either|Values],
            maplist(atomic, Values)
        ->  Allowed = Values
        ;   Allowed = any
        )
    ;   decision_modes(Owner, Name/Arity, Modes),
        nth1(Position, Modes, input(Allowed)),
        ( predicate_columns(Owner, Name/Arity, Columns) -> nth1(Position, Columns, _-Type) ; Type = any )
    ).

%!  free_input(+Goal, -Variable, -Type, -Allowed) is nondet.
free_input(Module:Goal, Variable, Type, Allowed) :-
    called_head(Module, Goal, Owner:Head),
    decision_input(Owner:Head, Position, Type, Allowed),
    arg(Position, Head, Variable),
    var(Variable).
