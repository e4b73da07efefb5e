/** <module> Memories as modules

Each memory in an image has a home: the module that its clauses go to, unless a file names another.
The addressed memory's home is `user`, as a program's is natively. Another memory's home inherits
from `system`, so it sees nothing of the addressed one.
*/

:- module(hornbox_memories,
          [ mount_memory/2,             % +Name, -Home
            shared_hook/1,              % ?Indicator
            give_user_to/1,             % +Name
            memory_module/2,            % ?Name, ?Home
            module_home/2,              % ?Module, ?Home
            adopt_module/2,             % +Module, +Home
            take_module/2,              % +Module, +Home
            is_prolog_module/1,         % +Name
            address_memory/2,           % +Request, -Home
            addressed_module/1,         % -Home
            unloadable/2,               % ?Home, ?Error
            mark_unloadable/2,          % +Home, +Error
            loading/2,                  % ?Home, ?Manner
            while_loading/3             % +Home, +Manner, :Goal
          ]).
:- use_module(decimals, [use_notation_of/1]).
:- use_module('../base/host', [atom_field/3]).
:- use_module('../engine/libraries', [library_module/1]).

:- meta_predicate
    while_loading(+, +, 0).

:- dynamic
    memory_module/2,                    % Name, Home
    module_home/2,                      % A home or a module of its files, Home
    unloadable/2,                       % Home, the error that loading it gave
    loading/2.                          % Home, `stored` or `program`

:- multifile
    inherited/2.                        % The name of a memory, a module whose predicates it sees

memory_module(default, user).
module_home(user, user).

%!  mount_memory(+Name, -Home) is det.
mount_memory(Name, Home) :-
    memory_module(Name, Known),
    !,
    Home = Known.
mount_memory(Name, Home) :-
    atom_concat('memory ', Name, Home),
    set_module(Home:base(system)),
    forall(shared_hook(Hook), ( export(user:Hook), Home:import(user:Hook) )),
    assertz(memory_module(Name, Home)),
    assertz(module_home(Home, Home)),
    inherit(Name, Home).

inherit(Name, Home) :-
    forall(inherited(Name, Module), add_import_module(Home, Module, start)).

%!  shared_hook(?Indicator) is nondet.
%   The engine looks for these in user alone, so all memories share them.
shared_hook(file_search_path/2).
shared_hook(prolog_file_type/2).
shared_hook(library_directory/1).

%!  give_user_to(+Name) is det.
%   Makes Name the addressed memory of an image that has no clauses yet.
give_user_to(Name) :-
    retractall(memory_module(_, user)),
    asserta(memory_module(Name, user)),
    inherit(Name, user).

%!  adopt_module(+Module, +Home) is semidet.
%   Module is the memory's, or becomes so. Fails for a module of Prolog's or of another memory's.
adopt_module(Module, Home) :-
    module_home(Module, Known),
    !,
    Known == Home.
adopt_module(Module, Home) :-
    \+ is_prolog_module(Module),
    assertz(module_home(Module, Home)),
    (   import_module(Module, user)
    ->  set_module(Module:base(Home))
    ;   true
    ).

%!  take_module(+Module, +Home) is det.
%   A file of the memory has declared Module, which natively inherits from user.
take_module(Module, Home) :-
    set_module(Module:base(Home)),
    forall(\+ module_home(Module, _), assertz(module_home(Module, Home))).

%!  is_prolog_module(+Name) is semidet.
%   The engine, a library or our runtime has, or may get, a module of this name.
is_prolog_module(Name) :-
    (   library_module(Name)
    ;   memberchk(Name, [user, system, prolog])
    ;   sub_atom(Name, 0, _, _, hornbox_)
    ;   sub_atom(Name, 0, _, _, $)
    ),
    !.

%!  address_memory(+Request, -Home) is det.
%   Home is the one that Request works on, and that messages leave unnamed.
address_memory(Request, Home) :-
    (   atom_field(Request, memory, Name)
    ->  true
    ;   Name = default
    ),
    mount_memory(Name, Home),
    use_notation_of(Home),
    nb_setval(hornbox_addressed, Home),
    (   unloadable(Home, Error)
    ->  throw(Error)
    ;   true
    ).

%!  addressed_module(-Home) is det.
addressed_module(Home) :-
    (   nb_current(hornbox_addressed, Addressed)
    ->  Home = Addressed
    ;   Home = user
    ).

%!  mark_unloadable(+Home, +Error) is det.
mark_unloadable(Home, Error) :-
    assertz(unloadable(Home, Error)).

%!  while_loading(+Home, +Manner, :Goal) is semidet.
while_loading(Home, Manner, Goal) :-
    setup_call_cleanup(asserta(loading(Home, Manner)), once(Goal), retractall(loading(_, _))).
