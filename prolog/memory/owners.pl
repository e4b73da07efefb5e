/** <module> Which of a memory's modules a name means

A caller need not know how a project is split into modules. A pattern may name a predicate that only
one module defines, and a new clause joins it where that is plainly meant.
*/

:- module(hornbox_owners,
          [ named_module/3,             % +Home, +Indicator, -Module
            clause_owner/3,             % +Home, +Indicator, -Module
            joined_module/3,            % +Home, +Indicator, -Module
            note_matched/2,             % +Module, +Indicator
            own_module/3                % +Home, +Qualifier, -Module
          ]).
:- use_module(library(lists), [member/2]).
:- use_module('../base/host', [refuse/3, warn/2]).
:- use_module(memories, [memory_module/2, module_home/2]).
:- use_module(predicates).
:- use_module(aliases, [own_qualifier/3, qualifier_in/3]).

:- dynamic
    matched/3,                          % Name, Arity, Module that this call's `replace` or `without` found
    advised/2.                          % Name, Arity

%!  named_module(+Home, +Indicator, -Module) is det.
%   The module whose clauses an unqualified pattern means.
named_module(Home, Indicator, Module) :-
    (   visible_owner(Home, Indicator, Owner)
    ->  Module = Owner
    ;   findall(Found, memory_predicate(Home, Found, Indicator), Modules),
        (   Modules = [First, Second|_]
        ->  Indicator = Name/_,
            refuse(invalid_argument, "The modules ~q and ~q each have a ~q. Name one, as in ~q:~q(…).",
                   [First, Second, Indicator, First, Name])
        ;   once(( member(Module, Modules) ; Module = Home ))
        )
    ).

visible_owner(Home, Indicator, Owner) :-
    defining_module(Home, Indicator, Owner),
    own_predicate(Owner, Indicator).

%!  note_matched(+Module, +Indicator) is det.
note_matched(Module, Name/Arity) :-
    assertz(matched(Name, Arity, Module)).

%!  clause_owner(+Home, +Indicator, -Module) is det.
%   The module that gets a clause whose head names none.
clause_owner(Home, Name/Arity, Module) :-
    (   matched(Name, Arity, Matched)
    ->  Module = Matched
    ;   visible_owner(Home, Name/Arity, Owner)
    ->  Module = Owner,
        forall(( Owner == Home, once(other_module(Home, Name/Arity, Other)) ), advise(Other, Name/Arity))
    ;   joined_module(Home, Name/Arity, Private)
    ->  Module = Private
    ;   Module = Home,
        forall(once(other_module(Home, Name/Arity, Other)), advise(Other, Name/Arity))
    ).

%!  joined_module(+Home, +Indicator, -Module) is semidet.
%   The memory has no such predicate of its own, and Module exports one or declares it dynamic.
joined_module(Home, Indicator, Module) :-
    \+ own_predicate(Home, Indicator),
    (   visible_owner(Home, Indicator, Owner)
    ->  module_home(Owner, Home),
        Module = Owner
    ;   private_predicate(Home, Indicator, Module),
        was_declared_dynamic(Module, Indicator)
    ).

other_module(Home, Indicator, Other) :-
    memory_predicate(Home, Other, Indicator),
    Other \== Home.

advise(Module, Name/Arity) :-
    (   advised(Name, Arity)
    ->  true
    ;   assertz(advised(Name, Arity)),
        warn("This ~q is the memory's own, and the rules of module ~q go on using theirs. To add to that one, \c
              write ~q:~q(…).", [Name/Arity, Module, Module, Name])
    ).

%!  own_module(+Home, +Qualifier, -Module) is semidet.
%   Qualifier names the memory itself, or one of its modules.
own_module(Home, Qualifier, Module) :-
    (   qualifier_in(Home, Qualifier, Meant),
        own_qualifier(Home, Qualifier, Meant),
        module_home(Meant, Home)
    ->  Module = Meant
    ;   memory_module(Qualifier, Home)
    ->  Module = Home
    ).
