/** <module> Reaching a memory by its name

`team:Goal` runs in an alias: an empty module that inherits from the home of the memory team. While
that memory is not in the image the alias inherits nothing, so any call through it is undefined. The
host is then told which memory is needed, and runs the request again in a larger image.
*/

:- module(hornbox_aliases,
          [ ask_for/1,                  % +Names
            list_memories/2,            % +Mounted, +Unmounted
            mount_alias/1,              % +Name
            link_aliases/0,
            alias/2,                    % ?Name, ?Alias
            give_up_alias/1,            % +Name
            alias_home/2,               % +Alias, -Home
            must_reach/1,               % +Alias
            is_mounted/1,               % ?Name
            qualifier_in/3,             % +Home, +Name, -Module
            own_qualifier/3,            % +Home, +Name, -Module
            rename_module/3,            % +Home, +Name, -Module
            written_name/2,             % +Module, -Name
            has_own_names/1,            % +Home
            qualifiers/2,               % +Term, -Names
            reach_named/1,              % +Names
            note_named/2,               % +Home, +Names
            seal_unknown/1              % +Names
          ]).
:- use_module(library(apply), [foldl/4, include/3, maplist/2]).
:- use_module(library(lists), [member/2]).
:- use_module('../base/host', [emit/2, warn/2]).
:- use_module('../engine/interception', [intercept/3]).
:- use_module(memories).

:- dynamic
    is_mounted/1,                       % Name
    alias/2,                            % Name, Alias
    renamed/3,                          % Name of a module, Home, the name that it has in this image
    named/2,                            % A qualifier that the host has been told of, Home
    inspection_is_watched/0.

%!  list_memories(+Mounted, +Unmounted) is det.
%   An unmounted memory has an alias too: a new module would inherit from user, and answer for it.
list_memories(Mounted, Unmounted) :-
    retractall(is_mounted(_)),
    forall(( alias(Name, Alias), Alias \== Name, \+ memberchk(Name, Mounted) ), retract(alias(Name, Alias))),
    maplist(mount_alias, Mounted),
    forall(( member(Name, Unmounted), \+ is_prolog_module(Name) ), make_alias(Name)),
    link_aliases.

%!  mount_alias(+Name) is det.
mount_alias(Name) :-
    (   is_mounted(Name)
    ->  true
    ;   assertz(is_mounted(Name))
    ),
    make_alias(Name).

make_alias(Name) :-
    (   alias(Name, _)
    ->  true
    ;   is_prolog_module(Name)
    ->  atom_concat(@, Name, Alias),
        assertz(alias(Name, Alias))
    ;   module_home(Name, _)
    ->  true
    ;   assertz(alias(Name, Name))
    ).

%!  give_up_alias(+Name) is det.
%   A file's module takes the name.
give_up_alias(Name) :-
    retractall(alias(Name, Name)).

%!  link_aliases is det.
%   While a stored source loads, only its own memory can be reached: so what a memory holds depends
%   on no other, and is the same in every image.
link_aliases :-
    forall(alias(_, Alias), link_alias(Alias)),
    (   is_absent(_)
    ->  watch_inspection
    ;   true
    ).

link_alias(Alias) :-
    (   alias_home(Alias, Home)
    ->  set_module(Alias:base(Home))
    ;   set_module(Alias:base(system)),
        delete_import_module(Alias, system)
    ).

%!  alias_home(+Alias, -Home) is semidet.
%   Fails when the memory cannot be reached now.
alias_home(Alias, Home) :-
    alias(Name, Alias),
    is_mounted(Name),
    memory_module(Name, Home),
    \+ unloadable(Home, _),
    \+ ( loading(Other, stored), Other \== Home ),
    !.

is_absent(Name) :-
    is_mounted(Name),
    \+ memory_module(Name, _).

%!  must_reach(+Alias) is det.
%   For a use of Alias that is no call, and so would quietly find nothing.
must_reach(Alias) :-
    (   alias(Name, Alias),
        \+ alias_home(Alias, _)
    ->  (   loading(_, stored)
        ->  throw(error(permission_error(use, memory, Name), _))
        ;   is_absent(Name)
        ->  ask_for([Name])
        ;   memory_module(Name, Home),
            unloadable(Home, Error)
        ->  throw(Error)
        ;   throw(error(existence_error(memory, Name), _))
        )
    ;   true
    ).

%!  ask_for(+Names:list) is erroneous.
%   A trap, so that no catch/3 can carry on without the memory.
ask_for(Names) :-
    emit(needs, Names),
    hornbox_shim:abandon.

%   These fail for a module that has nothing. They are watched only in a project of several memories.
watch_inspection :-
    inspection_is_watched,
    !.
watch_inspection :-
    assertz(inspection_is_watched),
    forall(member(Subject-Head, [ S-clause(S, _), S-clause(S, _, _), S-current_predicate(S),
                                  S-current_predicate(_, S), S-predicate_property(S, _) ]),
           intercept(Head, Original, ( strip_module(Subject, Module, Plain),
                                       hornbox_aliases:inspecting(Module, Plain),
                                       Original ))).

inspecting(Module, Plain) :-
    (   alias(_, Module)
    ->  must_reach(Module)
    ;   nonvar(Plain),
        Plain = (Inner:_)/_,
        atom(Inner)
    ->  must_reach(Inner)
    ;   true
    ).

%!  qualifier_in(+Home, +Name, -Module) is det.
%   In a goal of that memory, Name:Goal runs in Module.
qualifier_in(Home, Name, Module) :-
    (   alias(Name, Alias),
        Alias \== Name
    ->  Module = Alias
    ;   own_qualifier(Home, Name, Module)
    ).

%!  own_qualifier(+Home, +Name, -Module) is det.
%   A memory that is not the addressed one still means itself by `user`, and its own module by a
%   name that another memory uses too. So does any memory whose module has the name of a library's.
own_qualifier(Home, user, Module) =>
    Module = Home.
own_qualifier(Home, Name, Module), renamed(Name, Home, Renamed) =>
    Module = Renamed.
own_qualifier(user, Name, Module) =>
    Module = Name.
own_qualifier(Home, Name, Module), module_home(Name, Other), Other \== Home, \+ memory_module(Name, Other) =>
    rename_module(Home, Name, Module).
own_qualifier(_, Name, Module) =>
    Module = Name.

%!  rename_module(+Home, +Name, -Module) is det.
rename_module(Home, Name, Module) :-
    format(atom(Module), '~w of ~w', [Name, Home]),
    assertz(renamed(Name, Home, Module)).

%!  written_name(+Module, -Name) is det.
%   Name is what the memory's files call Module. That is the same in every image, so it can be stored.
written_name(Module, Name) :-
    (   renamed(Written, _, Module)
    ->  Name = Written
    ;   Name = Module
    ).

%!  has_own_names(+Home) is semidet.
%   Some qualifier does not mean the module of that name there.
has_own_names(Home) :-
    once(( Home \== user ; renamed(_, Home, _) )).

%!  qualifiers(+Term, -Names:list) is det.
%   The atoms that stand before a colon anywhere in Term.
qualifiers(Term, Names) :-
    qualifiers(Term, Found, []),
    sort(Found, Names).

qualifiers(Name:Inner, Found, Tail), atom(Name) =>
    Found = [Name|Rest],
    qualifiers(Inner, Rest, Tail).
qualifiers(Term, Found, Tail), compound(Term) =>
    compound_name_arguments(Term, _, Arguments),
    foldl(qualifiers, Arguments, Found, Tail).
qualifiers(_, Found, Tail) =>
    Found = Tail.

%!  reach_named(+Names) is det.
%   Asks for the memories that a goal or a program names, before any of it has run.
reach_named(Names) :-
    include(is_wanted, Names, Wanted),
    (   Wanted == []
    ->  forall(( member(Name, Names), is_mounted(Name), module_home(Name, Home), \+ memory_module(Name, Home) ),
               warn("~q is a loaded module here, which hides the memory of that name. Reach the memory with \c
                     the `memory` argument.", [Name]))
    ;   ask_for(Wanted)
    ).

is_wanted(Name) :-
    alias(Name, _),
    is_absent(Name).

%!  note_named(+Home, +Names) is det.
%   Tells the host what a stored rule names, so that it can put those memories in the same image.
note_named(Home, Names) :-
    forall(( member(Name, Names), \+ named(Name, Home) ),
           ( assertz(named(Name, Home)), emit(names, Name) )).

%!  seal_unknown(+Names) is det.
%   A misspelt memory must be an error, and not a new module that inherits the addressed memory.
seal_unknown(Names) :-
    forall(( member(Name, Names), \+ current_module(Name) ), set_module(Name:base(system))).
