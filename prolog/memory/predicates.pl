/** <module> The predicates that a memory defines

One rule holds whatever ran before: an ISO built-in cannot be redefined, and any other name is
shadowed for that module alone. A file's predicates are static, as they are natively, until
something changes one; remembered ones are dynamic.
*/

:- module(hornbox_predicates,
          [ own_predicate/2,            % ?Module, ?Indicator
            memory_predicate/3,         % +Home, ?Module, ?Indicator
            private_predicate/3,        % +Home, +Indicator, -Module
            defining_module/3,          % +Module, +Indicator, -Owner
            note_source_clauses/2,      % +Module, +Indicator
            has_source_clauses/2,       % +Module, +Indicator
            has_clauses/2,              % +Module, +Indicator
            make_room_for/2,            % +Module, +Indicator
            claim_predicate/2,          % +Module, +Indicator
            drop_predicate/2,           % +Module, +Indicator
            thaw/2,                     % +Module, +Indicator
            was_declared_dynamic/2,     % +Module, +Indicator
            emptied_predicate/2,        % +Home, ?Indicator
            note_known/2,               % +Home, +Indicator
            shadowed_definition/3,      % +Module, +Indicator, -Where
            as_system/1,                % :Goal
            is_generated/1,             % +Name
            is_shared_hook/2            % +Module, +Indicator
          ]).
:- use_module('../base/host', [refuse/3, warn/3]).
:- use_module(indexes, [note_changed/2]).
:- use_module('../engine/libraries', [autoloadable/2, is_convenience/1]).
:- use_module(memories, [memory_module/2, module_home/2, shared_hook/1]).
:- use_module('../engine/attributes', [attribute/3, is_linked/1]).

:- dynamic
    claimed/3,                          % Name, Arity, Module
    sourced/3,                          % Name, Arity, Module
    thawed/3,                           % Name, Arity, Module
    known/3.                            % Name, Arity, Home of a predicate that has had a clause at some revision

%!  own_predicate(?Module, ?Indicator) is nondet.
%   Indicator has clauses or a declaration in Module, or had them in this image.
own_predicate(Module, Name/Arity) :-
    claimed(Name, Arity, Module).

%!  memory_predicate(+Home, ?Module, ?Indicator) is nondet.
%   As own_predicate/2, for all the memory's modules but its units of tests.
memory_predicate(Home, Module, Name/Arity) :-
    claimed(Name, Arity, Module),
    module_home(Module, Home),
    \+ module_property(Module, class(test)).

%!  private_predicate(+Home, +Indicator, -Module) is semidet.
%   Module is the only one of the memory's modules that defines Indicator.
private_predicate(Home, Indicator, Module) :-
    findall(Found, memory_predicate(Home, Found, Indicator), [Module]),
    Module \== Home.

%!  defining_module(+Module, +Indicator, -Owner) is semidet.
%   A call from Module runs a predicate of a memory, which Owner defines. Loads and links nothing.
defining_module(Module, Name/Arity, Owner) :-
    (   claimed(Name, Arity, Module)
    ->  Owner = Module
    ;   functor(Head, Name, Arity),
        default_module(Module, Visible),
        is_linked(Visible:Head),
        attribute(Visible:Head, defined, 1)
    ->  (   attribute(Visible:Head, imported, From)
        ->  Owner = From
        ;   Owner = Visible
        ),
        module_home(Owner, _)
    ).

%!  note_source_clauses(+Module, +Indicator) is det.
%   A file or a table defines Indicator in Module.
note_source_clauses(Module, Name/Arity) :-
    (   sourced(Name, Arity, Module)
    ->  true
    ;   assertz(sourced(Name, Arity, Module)),
        forall(\+ claimed(Name, Arity, Module), assertz(claimed(Name, Arity, Module)))
    ),
    note_changed(Module, Name/Arity).

%!  has_source_clauses(+Module, +Indicator) is semidet.
has_source_clauses(Module, Name/Arity) :-
    sourced(Name, Arity, Module),
    !.

%!  has_clauses(+Module, +Indicator) is semidet.
has_clauses(Module, Name/Arity) :-
    claimed(Name, Arity, Module),
    functor(Head, Name, Arity),
    \+ \+ clause(Module:Head, _).

%!  make_room_for(+Module, +Indicator) is det.
%   Module is about to define Indicator. A module's own names hide nothing from others, so only a
%   home is warned.
make_room_for(Module, Name/Arity) :-
    functor(Head, Name, Arity),
    must_be_definable(Head),
    (   shadowed_definition(Module, Name/Arity, Where)
    ->  forall(memory_module(_, Module),
               warn(shadowed, "~q now hides the one from ~w in this memory. If you meant to use that one, \c
                               give yours another name.", [Name/Arity, Where])),
        unlink_import(Module, Head)
    ;   forall(is_convenience(Name/Arity), unlink_import(Module, Head))
    ).

%!  claim_predicate(+Module, +Indicator) is det.
%   Makes Indicator a predicate of Module itself, and a dynamic one if it is new.
claim_predicate(Module, Name/Arity) :-
    (   claimed(Name, Arity, Module)
    ->  true
    ;   make_room_for(Module, Name/Arity),
        dynamic(Module:Name/Arity),
        assertz(claimed(Name, Arity, Module))
    ).

%!  drop_predicate(+Module, +Indicator) is det.
%   Module is left as if it had never defined Indicator.
drop_predicate(Module, Name/Arity) :-
    retractall(claimed(Name, Arity, Module)),
    as_system(abolish(Module:Name/Arity)),
    % While it has erased clauses, a call of it is an error before any hook is asked.
    garbage_collect_clauses.

%!  thaw(+Module, +Indicator) is det.
thaw(Module, Name/Arity) :-
    dynamic(Module:Name/Arity),
    assertz(thawed(Name, Arity, Module)).

%!  was_declared_dynamic(+Module, +Indicator) is semidet.
was_declared_dynamic(Module, Name/Arity) :-
    \+ thawed(Name, Arity, Module),
    functor(Head, Name, Arity),
    attribute(Module:Head, dynamic, 1).

%!  note_known(+Home, +Indicator) is det.
note_known(Home, Name/Arity) :-
    assertz(known(Name, Arity, Home)).

%!  emptied_predicate(+Home, ?Indicator) is nondet.
%   Indicator has lost its clauses, so a call of it is false and no mistake.
emptied_predicate(Home, Name/Arity) :-
    known(Name, Arity, Home),
    \+ memory_predicate(Home, _, Name/Arity),
    \+ shadowed_definition(Home, Name/Arity, _).

%!  is_generated(+Name) is semidet.
%   The engine or a library made a predicate of this name for its own use.
is_generated(Name) :-
    (   sub_atom(Name, 0, _, _, $)
    ;   sub_atom(Name, 0, _, _, '__aux')
    ),
    !.

%!  is_shared_hook(+Module, +Indicator) is semidet.
%   The engine has clauses of its own there, so the predicate is no memory's.
is_shared_hook(user, Indicator) :-
    shared_hook(Indicator).

must_be_definable(Head) :-
    functor(Head, Name, Arity),
    (   Head = (_, _)
    ->  refuse(permission, "A clause cannot be a conjunction: end each fact with a full stop, not a comma.", [])
    ;   Head = (_ ; _)
    ->  refuse(permission, "A clause cannot be a disjunction: end each fact with a full stop, not a semicolon.", [])
    ;   Head = (_ -> _)
    ->  refuse(permission, "A rule has its conclusion first: write `Conclusion :- Condition`, not `Condition -> Conclusion`.", [])
    ;   memberchk(Head, [assertz(_), asserta(_), retract(_)])
    ->  refuse(permission, "~q is a built-in, and no clause. Send the fact by itself, or give it to `forget`.", [Name/Arity])
    ;   Head = [_|_]
    ->  refuse(permission, "A clause cannot be a list: wrap it in a name, as in items([…]).", [])
    ;   reserved(Head)
    ->  refuse(permission, "~q is an ISO built-in or a control construct, and cannot be redefined. \c
                            Give your predicate another name.", [Name/Arity])
    ;   true
    ).

reserved(Head) :-
    is_linked(system:Head),
    attribute(system:Head, iso, 1).
reserved(Head) :-
    functor(Head, call, Arity),
    Arity > 0.
reserved(Head) :-
    memberchk(Head, [(_ *-> _), (\+ _), '|'(_, _), _:_, @(_, _), $, $(_), (:- _), (?- _), (_ :- _)]).

%!  shadowed_definition(+Module, +Indicator, -Where:text) is semidet.
%   Without clauses of its own, Module would take Indicator from Where. Loads and links nothing.
shadowed_definition(Module, Name/Arity, Where) :-
    functor(Head, Name, Arity),
    (   is_linked(system:Head),
        attribute(system:Head, system, 1),
        attribute(system:Head, defined, 1),
        attribute(system:Head, dynamic, 0)
    ->  Where = 'the built-ins'
    ;   \+ is_convenience(Name/Arity),
        (   autoloadable(Name/Arity, Library)
        ->  true
        ;   library_import(Module, Head, Library)
        )
    ->  format(string(Where), "library(~w)", [Library])
    ).

library_import(Module, Head, From) :-
    is_linked(Module:Head),
    attribute(Module:Head, imported, From),
    \+ module_home(From, _).

unlink_import(Module, Head) :-
    (   library_import(Module, Head, _)
    ->  functor(Head, Name, Arity),
        as_system(abolish(Module:Name/Arity))
    ;   true
    ).

:- meta_predicate as_system(0).

%!  as_system(:Goal) is nondet.
as_system(Goal) :-
    current_prolog_flag(access_level, Level),
    setup_call_cleanup(set_prolog_flag(access_level, system), Goal, set_prolog_flag(access_level, Level)).
