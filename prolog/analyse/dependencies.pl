/** <module> What the integrity rules can read

Predicates are known here by their names alone, which can only make more of them seem to matter.
The graph is part of an image, so that a write which the rules cannot see costs next to nothing.
*/

:- module(hornbox_dependencies,
          [ settle_dependencies/0,
            forget_dependencies/0,
            is_watched/1,               % +Name
            has_open_calls/0,
            calls/2                     % ?Name, ?Callee
          ]).
:- use_module('../memory/predicates', [memory_predicate/3]).
:- use_module(call_graph, [goal_part/3, goal_part/4, predicate_rule/5, reached_predicate/4]).

:- dynamic
    is_settled/0,
    calls/2.                            % Name, the name of a goal in its rules, or [] for one that is unknown

%!  settle_dependencies is det.
%   For the addressed memory.
settle_dependencies :-
    (   ( is_settled ; \+ memory_predicate(user, _, integrity_violation/1) )
    ->  true
    ;   forall(( integrity_call(Name, Callee), \+ calls(Name, Callee) ), assertz(calls(Name, Callee))),
        assertz(is_settled)
    ).

integrity_call(Name, Callee) :-
    memory_predicate(user, Start, integrity_violation/1),
    reached_predicate(Start, integrity_violation(_), infinite, Owner:Name/Arity),
    predicate_rule(Owner:Name/Arity, infinite, _, Body, _),
    goal_part(Owner, Body, Part),
    ( Part = _:Goal -> functor(Goal, Callee, _, _) ; Callee = [] ).

%!  forget_dependencies is det.
%   For whenever a rule may have come, or a name may have come to mean another predicate.
forget_dependencies :-
    (   retract(is_settled)
    ->  retractall(calls(_, _))
    ;   true
    ).

%!  is_watched(+Name) is semidet.
is_watched(Name) :-
    once(( Name == integrity_violation ; calls(_, Name) ; calls(_, []) )).

%!  has_open_calls is semidet.
has_open_calls :-
    once(calls(_, [])).
