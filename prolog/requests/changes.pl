/** <module> The `change` request: the steps by which a host builds an image */

:- module(hornbox_changes,
          [ apply_change/2              % +Action, +Request
          ]).
:- use_module(library(apply), [maplist/3]).
:- use_module(library(lists), [member/2]).
:- use_module('../memory/decimals', [preset_decimals/2, use_notation_of/1]).
:- use_module('../analyse/dependencies', [forget_dependencies/0]).
:- use_module('../base/host').
:- use_module('../memory/memories').
:- use_module('../memory/predicates', [defining_module/3, is_generated/1, memory_predicate/3, note_known/2]).
:- use_module('../memory/aliases', [link_aliases/0, list_memories/2, mount_alias/1]).
:- use_module('../load/clauses/stored', [add_attached/1, remove_attached/1]).
:- use_module('../constraints/suspects', [report_having_constraints/1]).

%!  apply_change(+Action, +Request) is semidet.
apply_change(address, Request) :-
    !,
    atom_field(Request, memory, Name),
    give_user_to(Name).
apply_change(decimals, Request) :-
    !,
    field(Request, memories, Memories),
    forall(( get_dict(Name, Memories, _), atom_field(Memories, Name, Decimals) ), preset_decimals(Name, Decimals)).
apply_change(list_memories, Request) :-
    !,
    maplist(names(Request), [mounted, unmounted], [Mounted, Unmounted]),
    forget_dependencies,
    list_memories(Mounted, Unmounted).
apply_change(Action, Request) :-
    atom_field(Request, memory, Name),
    mount_memory(Name, Home),
    use_notation_of(Home),
    once(change(Action, Home, Request)).

names(Request, Key, Names) :-
    field(Request, Key, Texts),
    maplist(atom_string, Names, Texts).

change(mount, Home, Request) :-
    forget_dependencies,
    memory_module(Name, Home),
    mount_alias(Name),
    link_aliases,
    % Rules that name this memory were compiled for Prolog's module of that name.
    forall(( field(Request, late, true), is_prolog_module(Name) ), emit(stale, @(true))).
change(unloadable, Home, Request) :-
    field(Request, error, Error),
    atom_field(Error, kind, Kind),
    field(Error, message, Message),
    findall(Key-Number, ( member(Key, [line, column]), field(Error, Key, Number) ), Place),
    mark_unloadable(Home, hornbox_error(Kind, Message, Place)),
    link_aliases.
change(add, Home, _) :-
    add_attached(Home).
change(remove, Home, _) :-
    remove_attached(Home).
change(keep_known, Home, Request) :-
    field(Request, predicates, Predicates),
    forall(( member(Predicate, Predicates), atom_field(Predicate, name, Name), field(Predicate, arity, Arity) ),
           note_known(Home, Name/Arity)).
% The predicates that a goal can call by their plain names, for the store to keep known.
change(report_defined, Home, _) :-
    findall(object([name-Name, arity-Arity]),
            ( memory_predicate(Home, Module, Name/Arity), \+ is_generated(Name), defining_module(Home, Name/Arity, Module) ),
            Predicates),
    emit(defined, Predicates),
    report_having_constraints(Home).
