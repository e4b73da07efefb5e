/** <module> Modules that a goal made by naming them

Any new module inherits from user, so `M = tema, M:owner(X)` would answer from the addressed memory.
A name that is written out is sealed before the goal runs. One that is computed can only be noticed.
*/

:- module(hornbox_stray_modules,
          [ note_settled_modules/0,
            warn_of_stray_modules/0
          ]).
:- use_module('../base/host', [tool_advice/3, warn/3]).
:- use_module('../memory/memories', [module_home/2]).
:- use_module('../memory/aliases', [alias/2]).
:- use_module('../engine/attributes', [attribute/3, is_linked/1]).

:- dynamic
    settled/1,                          % Module
    settled_count/1.

%!  note_settled_modules is det.
note_settled_modules :-
    forall(new_module(Module), assertz(settled(Module))),
    statistics(modules, Count),
    retractall(settled_count(_)),
    assertz(settled_count(Count)).

new_module(Module) :-
    statistics(modules, Count),
    \+ settled_count(Count),
    current_module(Module),
    \+ settled(Module).

%!  warn_of_stray_modules is det.
warn_of_stray_modules :-
    forall(( new_module(Module), answered_for_memory(Module) ),
           ( assertz(settled(Module)),
             tool_advice("No memory or module is named ~q, so ~q:Goal ran in the addressed memory. The `memories` \c
                          tool lists and mounts them.",
                         "No module is named ~q, so ~q:Goal ran in the program's own.", Format),
             warn(skipped, Format, [Module, Module])
           )).

answered_for_memory(Module) :-
    import_module(Module, user),
    module_property(Module, class(user)),
    \+ module_property(Module, file(_)),
    \+ module_home(Module, _),
    \+ alias(_, Module),
    Module \== knowledge_base,
    is_linked(Module:Head),
    attribute(Module:Head, imported, Owner),
    module_home(Owner, _),
    !.
