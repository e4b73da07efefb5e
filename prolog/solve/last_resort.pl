/** <module> What a call of an undefined predicate does before it is an error */

:- module(hornbox_last_resort,
          [ import_named/2              % +Home, +Goal
          ]).
:- use_module(library(occurs), [sub_term/2]).
:- use_module('../analyse/mapping', [database_argument/4]).
:- use_module('../engine/interception', [call_original/2, intercept/4]).
:- use_module('../engine/libraries', [is_convenience/1]).
:- use_module('../memory/memories', [loading/2, module_home/2]).
:- use_module('../memory/predicates').
:- use_module('../memory/aliases', [alias/2, alias_home/2, is_mounted/1, must_reach/1]).

%   For a toolset that has its own idea of an unknown predicate.
:- multifile define_unknown/2.          % Module, Indicator

%   An unmounted memory is left to the usual error, whose advice names it.
before_autoloading(Module) :-
    forall(( alias(Name, Module), is_mounted(Name) ), must_reach(Module)).

is_unreached(Module) :-
    alias(_, Module),
    \+ alias_home(Module, _).

defines(Module, Name/Arity) :-
    \+ loading(_, stored),
    once(( own_definition(Module, Name/Arity) ; define_unknown(Module, Name/Arity) )),
    functor(Head, Name, Arity),
    predicate_property(Module:Head, defined).

%   What a stored source sees must not depend on what came after it.
own_definition(Module, Indicator) :-
    \+ loading(_, stored),
    once(( alias_home(Module, Home) ; module_home(Module, Home) )),
    (   ( Module == Home ; alias(_, Module) ),
        private_predicate(Home, Indicator, Owner)
    ->  import_private(Home, Owner, Indicator)
    ;   emptied_predicate(Home, Indicator)
    ->  dynamic(Home:Indicator)
    ).

import_private(Home, Owner, Indicator) :-
    export(Owner:Indicator),
    Home:import(Owner:Indicator).

%!  import_named(+Home, +Goal) is det.
%   Goal may assert, retract or inspect a private predicate by its plain name, which is no call of it.
import_named(Home, Goal) :-
    forall(( module_home(Other, Home), Other \== Home -> true ),
           forall(( sub_term(Part, Goal), database_argument(Part, Subject, _, _), named(Subject, Indicator),
                    \+ defining_module(Home, Indicator, _),
                    \+ shadowed_definition(Home, Indicator, _),
                    private_predicate(Home, Indicator, Owner)
                  ),
                  import_private(Home, Owner, Indicator))).

named((Head :- _), Indicator) =>
    named(Head, Indicator).
named(Name/Arity, Indicator), atom(Name), integer(Arity) =>
    Indicator = Name/Arity.
named(Head, Indicator) =>
    callable(Head),
    functor(Head, Name, Arity, _),
    Indicator = Name/Arity.

undefined(Closure, Module, Name/Arity, Action) :-
    before_autoloading(Module),
    (   is_unreached(Module)
    ->  Action = error
    ;   is_convenience(Name/Arity),
        own_definition(Module, Name/Arity)
    ->  Action = retry
    ;   call_original(Closure, [Module, Name, Arity, Usual]),
        (   Usual == error,
            defines(Module, Name/Arity)
        ->  Action = retry
        ;   Action = Usual
        )
    ).

:- intercept(step(find_undefined(Module, Name, Arity, Action)), Closure, _,
             hornbox_last_resort:undefined(Closure, Module, Name/Arity, Action)).
