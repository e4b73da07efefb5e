/** <module> Telling the caller what kept a goal over much data from being planned */

:- module(hornbox_plan_obstacles,
          [ note_obstacle/2,            % +Module:Goal, +Declined
            forget_obstacle/0,
            warn_of_obstacle/1          % +Began
          ]).
:- use_module(library(aggregate), [aggregate_all/3]).
:- use_module(library(solution_sequences), [limit/2]).
:- use_module(names, [plan_notes/1]).
:- use_module('../../analyse/call_graph', [reached_predicate/4]).
:- use_module('../../analyse/rows', [as_written/2]).
:- use_module('../../base/host', [emit/2, warn/2]).
:- use_module('../../base/messages', [brief_text/3]).
:- use_module('../../engine/attributes', [attribute/3]).
:- use_module('../../memory/origins', [clause_place/2]).

%!  note_obstacle(+Goal, +Declined) is det.
%   The host hears of it at once, since a limit may end the call at any moment.
note_obstacle(Module:Goal, declined(Why, Culprit, Clause)) :-
    (   remedy(Why, Format),
        \+ ( Culprit = Ours:_, sub_atom(Ours, 0, _, _, hornbox_) ),
        aggregate_all(sum(Count), size_reached(Module, Goal, Count), Rows),
        Rows >= 20_000
    ->  culprit_text(Culprit, Clause, Named),
        format(string(Cause), Format, [Named]),
        format(string(Text), "It went through its rows one at a time, which is slow for ~D of them. ~w", [Rows, Cause]),
        say(Text)
    ;   true
    ).

size_reached(Module, Goal, Count) :-
    limit(200, reached_predicate(Module, Goal, 200, Owner:Name/Arity)),
    functor(Head, Name, Arity),
    attribute(Owner:Head, number_of_clauses, Count).

culprit_text(none, _, "a goal").
culprit_text(Module:Goal, Clause, Text) :-
    as_written(Goal, Written),
    brief_text(Module, Written, Brief),
    (   Clause \== none,
        clause_property(Clause, predicate(_:Indicator))
    ->  ( clause_place(Clause, Place) -> format(string(At), " (~w)", [Place]) ; At = "" ),
        format(string(Text), "`~w` in ~q~w", [Brief, Indicator, At])
    ;   format(string(Text), "`~w`", [Brief])
    ).

remedy(call, "The cause is ~w. Move it out of the rules and the aggregate, and apply it to their results.").
remedy(cut, "The cause is the cut ~w. Write an if-then-else, or put the cut directly among its clause's goals.").
remedy(structure, "The cause is the term with variables in ~w. Pass its parts as arguments of their own, and build it last.").
remedy(collect, "The cause is the list that ~w makes. Use count, sum, min or max with aggregate_all/3, or distinct/2, \c
                 order_by/2 and limit/2.").
remedy(select, "The cause is ~w. Use limit/2, distinct/2, or order_by/2 on plain variables.").
remedy(apply, "The cause is ~w, whose goal is not written out. Write the call itself.").
remedy(unknown, "The cause is ~w, whose goal is not known beforehand. Write the call itself.").
remedy(catch, "The cause is ~w. Put catch/3 around the whole goal instead.").
remedy(predicate, "The cause is ~w. Write it with `:-` rules and no meta_predicate declaration, and table it plainly or \c
                   with one `min` or `max`.").
remedy(facts, "The cause is that ~w has facts with variables among many others. Give those a predicate of their own.").
remedy(untabled, "The cause is that ~w calls itself and is not tabled. Declare it with `:- table`.").
remedy(unstratified, "The cause is that ~w depends on itself through a negation, an aggregate or a `min` or `max`. \c
                      Derive the relation first, and negate or total it in another predicate.").
remedy(unbound, "The cause is that ~w has a variable with no value yet, or with one after only some branches. \c
                 Put the goal that gives it a value first.").
remedy(doubts, "The cause is ~w, which only Prolog can run, and has too many different arguments. Narrow the rows before it, \c
                or save its result as a column.").
remedy(memory, "A set at a time, ~w needs more memory than the call has. Give an argument, or narrow the rows first.").

say(Text) :-
    plan_notes(Notes),
    trie_update(Notes, obstacle, Text),
    emit(unplanned, Text).

%!  forget_obstacle is det.
%   For when a part of the goal has been planned after all.
forget_obstacle :-
    forall(obstacle(_), say("")).

obstacle(Text) :-
    nb_current(hornbox_plan_notes, Notes),
    Notes \== none,
    trie_lookup(Notes, obstacle, Text),
    Text \== "".

%!  warn_of_obstacle(+Began) is det.
warn_of_obstacle(Began) :-
    forall(( obstacle(Text), get_time(Now), Now - Began > 1 ), ( warn("The goal was slow. ~w", [Text]), say("") )).
