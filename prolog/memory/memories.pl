/** <module> Memories as modules

Each mounted memory is a module, whose predicates are all dynamic. One rule holds whatever ran
before: an ISO built-in cannot be redefined, and any other name is shadowed for that memory alone.
*/

:- module(hornbox_memories,
          [ mount_memory/2,             % +Name, -Module
            memory_module/2,            % ?Name, ?Module
            address_memory/2,           % +Request, -Module
            addressed_module/1,         % -Module
            unloadable/2,               % ?Module, ?Error
            mark_unloadable/2,          % +Module, +Error
            claim_predicate/2,          % +Module, +Indicator
            own_predicate/2,            % +Module, ?Indicator
            shadowed_definition/3,      % +Module, +Indicator, -Where
            clause_origin/2,            % ?Clause, ?Origin
            note_origin/2,              % +Clause, +Origin
            compile_again/1,            % +Module:Head
            erase_clause/1              % +Clause
          ]).
:- use_module(library(lists), [member/2]).
:- use_module(goals, [adapt_rule/3, compiled_inline/1]).
:- use_module('../protocol/host', [atom_field/3, refuse/3, warn/2]).
:- use_module('../load/libraries', [autoloadable/2, library_module/1]).

:- dynamic
    memory_module/2,                    % Name, Module
    unloadable/2,                       % Module, the error that loading it gave
    claimed/3,                          % Name, Arity, Module
    clause_origin/2.                    % Clause, file(Label, Line), written(Canonical), named(Term, Names) or optimised

% A stored fact has no clause_origin/2: it is its own canonical form, and there may be millions.

%!  mount_memory(+Name, -Module) is det.
%   The module has the memory's name, so that Name:Goal just works, unless Prolog needs that name.
mount_memory(Name, Module) :-
    memory_module(Name, Module),
    !.
mount_memory(Name, Module) :-
    (   ( library_module(Name) ; prolog_module(Name) )
    ->  atom_concat('memory ', Name, Module)
    ;   Module = Name
    ),
    set_module(Module:base(user)),
    assertz(memory_module(Name, Module)).

prolog_module(Name) :-
    memberchk(Name, [user, system, prolog]).
prolog_module(Name) :-
    sub_atom(Name, 0, _, _, hornbox_).
prolog_module(Name) :-
    current_module(Name),
    current_predicate(Name:Predicate/Arity),
    functor(Head, Predicate, Arity),
    \+ predicate_property(Name:Head, imported_from(_)).

%!  address_memory(+Request, -Module) is det.
%   Module is the one that Request works on, and that messages leave unnamed.
address_memory(Request, Module) :-
    (   atom_field(Request, memory, Name)
    ->  true
    ;   Name = default
    ),
    mount_memory(Name, Module),
    nb_setval(hornbox_addressed, Module),
    (   unloadable(Module, Error)
    ->  throw(Error)
    ;   true
    ).

%!  addressed_module(-Module) is det.
addressed_module(Module) :-
    (   nb_current(hornbox_addressed, Addressed)
    ->  Module = Addressed
    ;   Module = user
    ).

%!  mark_unloadable(+Module, +Error) is det.
mark_unloadable(Module, Error) :-
    assertz(unloadable(Module, Error)).

%!  own_predicate(+Module, ?Indicator) is nondet.
%   Indicator has, or had, clauses or a declaration in Module.
own_predicate(Module, Name/Arity) :-
    claimed(Name, Arity, Module).

%!  claim_predicate(+Module, +Indicator) is det.
%   Makes Indicator a dynamic predicate of Module itself.
claim_predicate(Module, Name/Arity) :-
    claimed(Name, Arity, Module),
    !.
claim_predicate(Module, Name/Arity) :-
    functor(Head, Name, Arity),
    must_be_definable(Head),
    (   shadowed_definition(Module, Name/Arity, Where)
    ->  warn("~q now hides the one from ~w in this memory. If you meant to use that one, \c
              give yours another name.", [Name/Arity, Where]),
        unlink_import(Module, Head)
    ;   true
    ),
    dynamic(Module:Name/Arity),
    assertz(claimed(Name, Arity, Module)),
    (   compiled_inline(Head)
    ->  compile_rules_again(Module)
    ;   true
    ).

must_be_definable(Head) :-
    functor(Head, Name, Arity),
    (   Head = (_, _)
    ->  refuse(permission, "A clause cannot be a conjunction: end each fact with a full stop, not a comma.", [])
    ;   Head = [_|_]
    ->  refuse(permission, "A clause cannot be a list: wrap it in a name, as in items([…]).", [])
    ;   reserved(Head)
    ->  refuse(permission, "~q is an ISO built-in or a control construct, and cannot be redefined. \c
                            Give your predicate another name.", [Name/Arity])
    ;   true
    ).

reserved(Head) :-
    '$c_current_predicate'(_, system:Head),
    '$get_predicate_attribute'(system:Head, iso, 1).
reserved(Head) :-
    functor(Head, call, Arity),
    Arity > 0.
reserved(Head) :-
    memberchk(Head, [(_ *-> _), (\+ _), '|'(_, _), _:_, @(_, _), $, $(_), (:- _), (?- _), (_ :- _)]).

%!  shadowed_definition(+Module, +Indicator, -Where:text) is semidet.
%   Without clauses of its own, Module would take Indicator from Where. Loads and links nothing.
shadowed_definition(Module, Name/Arity, Where) :-
    functor(Head, Name, Arity),
    (   '$c_current_predicate'(_, system:Head),
        '$get_predicate_attribute'(system:Head, system, 1),
        '$get_predicate_attribute'(system:Head, defined, 1),
        '$get_predicate_attribute'(system:Head, dynamic, 0)
    ->  Where = 'the built-ins'
    ;   (   autoloadable(Name/Arity, Library)
        ->  true
        ;   imported_from(Module, Head, Library)
        )
    ->  format(string(Where), "library(~w)", [Library])
    ).

imported_from(Module, Head, From) :-
    '$c_current_predicate'(_, Module:Head),
    '$get_predicate_attribute'(Module:Head, imported, From).

unlink_import(Module, Head) :-
    (   imported_from(Module, Head, _)
    ->  functor(Head, Name, Arity),
        current_prolog_flag(access_level, Level),
        set_prolog_flag(access_level, system),
        abolish(Module:Name/Arity),
        set_prolog_flag(access_level, Level)
    ;   true
    ).

compile_rules_again(Module) :-
    forall(( claimed(Name, Arity, Module),
             functor(Head, Name, Arity),
             \+ predicate_property(Module:Head, number_of_rules(0))
           ),
           compile_again(Module:Head)).

%!  compile_again(+Head) is det.
%   With the flags and the names of now.
compile_again(Module:Head) :-
    findall(Old-Rule, rule(Module:Head, Rule, Old), Rules),
    forall(member(Old-Rule, Rules),
           ( adapt_rule(Module, Rule, Adapted),
             assertz(Module:Adapted, New),
             forall(clause_origin(Old, Origin), note_origin(New, Origin)),
             erase_clause(Old)
           )).

%!  note_origin(+Clause, +Origin) is det.
note_origin(Clause, Origin) :-
    assertz(clause_origin(Clause, Origin)).

%!  erase_clause(+Clause) is det.
erase_clause(Clause) :-
    retractall(clause_origin(Clause, _)),
    erase(Clause).
