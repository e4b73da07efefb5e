/** <module> What the integrity rules can read

Predicates are known here by their names alone, which can only make more of them seem to matter.
The graph is part of an image, so that a write which the rules cannot see costs next to nothing.
*/

:- module(hornbox_dependencies,
          [ settle_dependencies/0,
            forget_dependencies/0,
            is_watched/1,               % +Name
            has_open_calls/0,
            calls/2,                    % ?Name, ?Callee
            goal_part/3,                % +Module, +Goal, -Part
            rule_owner/3,               % +Module, +Goal, -Owner
            rule_of/3                   % +Owner, ?Head, -Body
          ]).
:- use_module(library(lists), [member/2]).
:- use_module('../tables/columns', [row_goal/3, row_heads/3]).
:- use_module('../memory/goals', [extended_goal/3, meta_arguments/3, qualified_module/3]).
:- use_module('../tables/inspection', [own_clause/3]).
:- use_module('../memory/memories', [module_home/2]).
:- use_module('../memory/predicates', [defining_module/3, memory_predicate/3, private_predicate/3]).
:- use_module('../explain/proof', [phrase_goal/4, rule_parts/4]).
:- use_module('../memory/reach', [alias/2, alias_home/2]).
:- use_module('../tables/scans', [planned_goal/4]).
:- use_module('../tables/served', [stub_body/3]).

:- dynamic
    is_settled/0,
    visited/3,                          % Name, Arity, Module
    calls/2.                            % Name, the name of a goal in its rules, or [] for one that is unknown

%!  settle_dependencies is det.
%   For the addressed memory.
settle_dependencies :-
    (   ( is_settled ; \+ memory_predicate(user, _, integrity_violation/1) )
    ->  true
    ;   forall(memory_predicate(user, Owner, integrity_violation/1), visit(Owner, integrity_violation(_))),
        assertz(is_settled)
    ).

%!  forget_dependencies is det.
%   For whenever a rule may have come, or a name may have come to mean another predicate.
forget_dependencies :-
    (   retract(is_settled)
    ->  retractall(visited(_, _, _)),
        retractall(calls(_, _))
    ;   true
    ).

%!  is_watched(+Name) is semidet.
is_watched(Name) :-
    once(( Name == integrity_violation ; calls(_, Name) ; calls(_, []) )).

%!  has_open_calls is semidet.
has_open_calls :-
    once(calls(_, [])).

visit(Owner, Goal) :-
    functor(Goal, Name, Arity, _),
    (   visited(Name, Arity, Owner)
    ->  true
    ;   assertz(visited(Name, Arity, Owner)),
        functor(Head, Name, Arity),
        forall(( rule_of(Owner, Head, Body), goal_part(Owner, Body, Part) ), note_call(Name, Part))
    ).

note_call(Name, Part) :-
    ( Part = Module:Goal -> functor(Goal, Callee, _, _) ; Callee = [] ),
    forall(\+ calls(Name, Callee), assertz(calls(Name, Callee))),
    forall(( Callee \== [], rule_owner(Module, Goal, Owner) ), visit(Owner, Goal)).

%!  rule_owner(+Module, +Goal, -Owner) is semidet.
%   Goal calls a predicate of a memory that has rules.
rule_owner(Module, Goal, Owner) :-
    functor(Goal, Name, Arity, _),
    (   defining_module(Module, Name/Arity, Defining)
    ->  Owner = Defining
    ;   module_home(Module, Module),
        private_predicate(Module, Name/Arity, Owner)
    ),
    has_rules(Owner:Goal).

has_rules(Head) :-
    '$get_predicate_attribute'(Head, number_of_rules, Rules),
    Rules > 0.

%!  rule_of(+Owner, ?Head, -Body) is nondet.
rule_of(Owner, Head, Body) :-
    has_rules(Owner:Head),
    copy_term_nat(Head, Like),
    own_clause(Owner:Like, Compiled, Clause),
    Compiled \== true,
    \+ stub_body(Compiled, _, _),
    rule_parts(Owner, Clause, Head, Body).

%!  goal_part(+Module, +Goal, -Part) is nondet.
%   Part is Module:Called for each goal that Goal may call, or `unknown` where that is not known before it runs.
goal_part(_, Goal, Part), \+ callable(Goal) =>
    Part = unknown.
goal_part(Module, _, Part), alias(_, Module), \+ alias_home(Module, _) =>
    Part = unknown.
goal_part(Module, Goal, Part), planned_goal(Module:Goal, Original, Inner, _) =>
    goal_part(Inner, Original, Part).
goal_part(Module, Goal, Part), row_goal(Module:Goal, Inner, Row) =>
    (   \+ ( alias(_, Inner), \+ alias_home(Inner, _) ),
        catch(row_heads(Inner, Row, Heads), hornbox_error(_, _, _), fail)
    ->  member(head(Part, _, _), Heads)
    ;   Part = unknown
    ).
goal_part(Module, Qualifier:Goal, Part) =>
    (   atom(Qualifier),
        Qualifier \== hornbox_table_rows
    ->  qualified_module(Module, Qualifier, Inner),
        goal_part(Inner, Goal, Part)
    ;   Part = unknown
    ).
goal_part(Module, Lambda, Part), compound(Lambda), compound_name_arguments(Lambda, >>, [Parameters, Body|Extra]) =>
    ( is_list(Parameters), length(Parameters, Count), length(Extra, Count) -> goal_part(Module, Body, Part) ; Part = unknown ).
goal_part(Module, Goal, Part), looks_at_anything(Goal) =>
    member(Part, [Module:Goal, unknown]).
goal_part(Module, Goal, Part) =>
    (   Part = Module:Goal
    ;   \+ memberchk(Goal, [format(_, _), format(_, _, _), debug(_, _, _)]),
        meta_arguments(Module, Goal, Specifiers),
        Declaration =.. [specifiers|Specifiers],
        arg(Position, Declaration, Specifier),
        arg(Position, Goal, Argument),
        argument_part(Specifier, Module, Argument, Part)
    ).

looks_at_anything(Goal) :-
    (   memberchk(Goal, [format(Text, _), format(_, Text, _)])
    ->  \+ ( ground(Text), catch(text_to_string(Text, String), error(_, _), fail), \+ sub_string(String, _, _, _, "~@") )
    ;   functor(Goal, Name, _, _),
        memberchk(Name, [current_predicate, predicate_property, nth_clause])
    ).

argument_part(^, Module, Argument, Part) =>
    ( nonvar(Argument), Argument = _^Goal -> argument_part(^, Module, Goal, Part) ; goal_part(Module, Argument, Part) ).
argument_part(//, Module, Grammar, Part) =>
    ( catch(phrase_goal(Grammar, _, _, Goal), error(_, _), fail), \+ subsumes_term(phrase(_, _, _), Goal)
    ->  goal_part(Module, Goal, Part)
    ;   Part = unknown
    ).
argument_part(Count, Module, Closure, Part), integer(Count) =>
    length(Extra, Count),
    ( extended_goal(Closure, Extra, Goal) -> goal_part(Module, Goal, Part) ; Part = unknown ).
argument_part(Specifier, _, _, Part) =>
    Specifier == (:),
    Part = unknown.
