/** <module> What a goal calls, and whether the engine can run it by itself

A goal is *plain* if nothing that it can reach is askable or has a side effect. Its kind is one of

  - askable(Owner, Modes)
  - changeable(Owner), only while changes are sought
  - own(Owner), for any other predicate of a memory
  - given(Owner), for a module whose answers come from given_answer/4 of evaluation.pl
  - library(Owner), for a built-in too
  - undefined
*/

:- module(hornbox_callees,
          [ callee/3,                   % +Module, +Goal, -Kind
            is_plain/2,                 % +Module, +Goal
            is_plain_predicate/2,       % +Owner, +Goal
            runs_in_circles/2           % +Owner, +Goal
          ]).
:- use_module('../load/clauses/arithmetic', [within_inferences/2]).
:- use_module('../memory/memories', [module_home/2]).
:- use_module(notes).
:- use_module('../memory/declared/vocabulary', [askable_modes/3, is_changeable/2]).
:- use_module('../analyse/call_graph', [has_side_effect/1, reaches_only/3]).
:- use_module('../analyse/forms', [goal_form/3]).
:- use_module('../analyse/rules', [rule_of/3, rule_of/5, traced_owner/3]).
:- use_module('../engine/attributes', [link_predicate/1]).

%!  callee(+Module, +Goal, -Kind) is det.
callee(Module, Goal, Kind) :-
    functor(Goal, Name, Arity, _),
    (   noted(callee(Module, Name, Arity), Known)
    ->  Kind = Known
    ;   owner(Module, Goal, Owner)
    ->  kind(Owner, Name/Arity, Found),
        note(callee(Module, Name, Arity), Found),
        Kind = Found
    ;   Kind = undefined
    ).

owner(Module, Goal, Owner) :-
    (   traced_owner(Module, Goal, Traced)
    ->  Owner = Traced
    ;   link_predicate(Module:Goal),
        predicate_property(Module:Goal, implementation_module(Owner))
    ).

kind(Owner, Indicator, Kind) :-
    (   noted(given(Owner), _)
    ->  Kind = given(Owner)
    ;   \+ module_home(Owner, _)
    ->  Kind = library(Owner)
    ;   noted(is_changing, _),
        is_changeable(Owner, Indicator)
    ->  Kind = changeable(Owner)
    ;   askable_modes(Owner, Indicator, Modes)
    ->  Kind = askable(Owner, Modes)
    ;   Kind = own(Owner)
    ).

%!  is_plain(+Module, +Goal) is semidet.
is_plain(Module, Goal) :-
    \+ passes_closure_on(Module, Goal),
    has_plain_calls(body(Module, Goal)).

%   A library's private helpers take the closure of their caller, and do not declare it.
passes_closure_on(Module, Goal) :-
    \+ module_home(Module, _),
    compound(Goal),
    arg(_, Goal, Argument),
    subsumes_term(_:_, Argument).

%!  is_plain_predicate(+Owner, +Goal) is semidet.
is_plain_predicate(Owner, Goal) :-
    functor(Goal, Name, Arity, _),
    has_plain_calls(Owner:Name/Arity).

has_plain_calls(Start) :-
    ( noted(plain_predicates, Known) -> true ; trie_new(Known), note(plain_predicates, Known) ),
    reaches_only(plain_call, Known, Start).

plain_call(Module, Goal, Next) :-
    callee(Module, Goal, Kind),
    (   Kind = own(Owner)
    ->  functor(Goal, Name, Arity, _),
        Next = Owner:Name/Arity
    ;   Kind = library(_),
        \+ has_side_effect(Goal),
        \+ memberchk(Goal, [tnot(_), undefined]),
        Next = leaf
    ).

%!  runs_in_circles(+Owner, +Goal) is semidet.
%   Rules that only pass names around seldom take long, unless they go in a circle. loops.pl ends that.
runs_in_circles(Owner, Goal) :-
    functor(Goal, Name, Arity, _),
    (   noted(circles(Owner, Name, Arity), Known)
    ->  true
    ;   functor(Head, Name, Arity),
        (   \+ predicate_property(Owner:Head, tabled),
            forall(rule_of(Owner, Head, Body), ( is_flat(Head), passes_names(Owner, Body) ))
        ->  Known = perhaps
        ;   Known = false
        ),
        note(circles(Owner, Name, Arity), Known)
    ),
    (   Known == perhaps
    ->  \+ catch(within_inferences(forall(Owner:Goal, true), 100_000), error(_, _), true),
        note(circles(Owner, Name, Arity), true)
    ;   Known == true
    ).

passes_names(Module, Body) :-
    goal_form(Module, Body, Form),
    Form \== unknown,
    (   memberchk(Form, [and(_, _), or(_, _), not(_)])
    ->  forall(arg(_, Body, Goal), passes_names(Module, Goal))
    ;   is_flat(Body),
        ( memberchk(Body, [_ = _, _ \= _, _ == _, _ \== _]) -> true ; callee(Module, Body, own(_)) )
    ).

is_flat(Goal) :-
    \+ ( compound(Goal), arg(_, Goal, Argument), compound(Argument) ).
