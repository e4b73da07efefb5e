/** <module> What a goal calls, and whether the engine can run it by itself

A goal is *plain* if nothing that it can reach is askable or has a side effect. Its kind is one of

  - askable(Owner, Modes)
  - changeable(Owner), only while changes are sought
  - own(Owner), for any other predicate of a memory
  - library(Owner), for a built-in too
  - undefined
*/

:- module(hornbox_callees,
          [ callee/3,                   % +Module, +Goal, -Kind
            is_plain/2,                 % +Module, +Goal
            is_plain_predicate/2,       % +Owner, +Goal
            runs_in_circles/2,          % +Owner, +Goal
            has_side_effect/1           % +Goal
          ]).
:- use_module(library(lists), [member/2]).
:- use_module('../memory/arithmetic', [within_inferences/2]).
:- use_module('../constraints/dependencies', [goal_part/3, rule_of/3]).
:- use_module('../memory/memories', [module_home/2]).
:- use_module(notes).
:- use_module('../explain/proof', [traced_owner/3]).
:- use_module(vocabulary, [askable_modes/3, is_changeable/2]).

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
    ;   '$define_predicate'(Module:Goal),
        predicate_property(Module:Goal, implementation_module(Owner))
    ).

kind(Owner, Indicator, Kind) :-
    (   \+ module_home(Owner, _)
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
    with_visits(plain_body(Module, Goal)).

%   A library's private helpers take the closure of their caller, and do not declare it.
passes_closure_on(Module, Goal) :-
    \+ module_home(Module, _),
    compound(Goal),
    arg(_, Goal, Argument),
    subsumes_term(_:_, Argument).

%!  is_plain_predicate(+Owner, +Goal) is semidet.
is_plain_predicate(Owner, Goal) :-
    functor(Goal, Name, Arity, _),
    ( noted(is_plain(Owner, Name, Arity), Known) -> Known == true ; with_visits(plain_predicate(Owner, Goal)) ).

%   Inside a loop, a predicate is known to be plain only once all of the loop is.
with_visits(Search) :-
    trie_new(Visited),
    call(Search, Visited),
    forall(trie_gen(Visited, Key), note(Key, true)).

plain_body(Module, Body, Visited), subsumes_term((_, _), Body) =>
    forall(arg(_, Body, Goal), plain_body(Module, Goal, Visited)).
plain_body(Module, Goal, Visited) =>
    forall(goal_part(Module, Goal, Part), ( Part = Inner:Called, callee(Inner, Called, Kind), plain_call(Kind, Called, Visited) )).

plain_call(own(Owner), Goal, Visited) :-
    plain_predicate(Owner, Goal, Visited).
plain_call(library(_), Goal, _) :-
    \+ has_side_effect(Goal),
    \+ memberchk(Goal, [tnot(_), undefined]).

plain_predicate(Owner, Goal, Visited) :-
    functor(Goal, Name, Arity, _),
    Key = is_plain(Owner, Name, Arity),
    (   noted(Key, Known)
    ->  Known == true
    ;   \+ trie_insert(Visited, Key)
    ->  true
    ;   functor(Head, Name, Arity),
        forall(rule_of(Owner, Head, Body), plain_body(Owner, Body, Visited))
    ->  true
    ;   note(Key, false),
        fail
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
    callable(Body),
    (   memberchk(Body, [(_, _), (_ ; _), \+ _])
    ->  forall(arg(_, Body, Goal), passes_names(Module, Goal))
    ;   is_flat(Body),
        ( memberchk(Body, [_ = _, _ \= _, _ == _, _ \== _]) -> true ; callee(Module, Body, own(_)) )
    ).

is_flat(Goal) :-
    \+ ( compound(Goal), arg(_, Goal, Argument), compound(Argument) ).

%!  has_side_effect(+Goal) is semidet.
%   One that later goals can see. It would happen under some answers and not under others.
has_side_effect(Goal) :-
    functor(Goal, Name, _, _),
    member(Start, [assert, retract, abolish, erase, record, nb_, b_setval, setarg, flag, set_flag, set_prolog_flag, trie_,
                   ht_, consult, load_files, gensym, read, open]),
    sub_atom(Name, 0, _, _, Start),
    Name \== assertion,
    !.
