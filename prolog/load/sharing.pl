/** <module> What the memories of one image cannot keep apart

The engine has one set of flags, global variables, records, library hooks and module names. Where two
memories meet in those, an answer may differ from what either gives alone, so every reply says so.
*/

:- module(hornbox_sharing,
          [ watching_shared_state/2,    % +Home, :Goal
            note_foreign_clause/3,      % +Home, +Module, +Indicator
            warn_of_sharing/0,
            unusual_flag/2              % -Flag, -Value
          ]).
:- use_module(library(aggregate), [aggregate_all/3]).
:- use_module(library(lists), [member/2]).
:- use_module(library(solution_sequences), [distinct/2, limit/2]).
:- use_module('../memory/decimals', [is_exact_image/0]).
:- use_module('../base/host', [warn/3]).
:- use_module('../memory/memories', [memory_module/2, module_home/2]).
:- use_module('../memory/predicates', [is_generated/1]).
:- use_module('../memory/aliases', [written_name/2]).

:- meta_predicate
    watching_shared_state(+, 0).

:- dynamic
    shared/2.                           % Home, what it did

%!  watching_shared_state(+Home, :Goal) is semidet.
%   Goal loads a source. The addressed memory is loaded first, so it can overwrite nothing.
watching_shared_state(user, Goal) =>
    once(Goal).
watching_shared_state(Home, Goal) =>
    findall(Cell-Value, state(Cell, Value), Before),
    once(Goal),
    forall(( member(Cell-Old, Before), once(state(Cell, New)), New \== Old, \+ shared(Home, made(Cell)) ),
           note(Home, changed(Cell))),
    forall(( state(Cell, _), \+ memberchk(Cell-_, Before) ), note(Home, made(Cell))).

state('global variable'-Key, Hash) :-
    nb_current(Key, Value),
    is_users(Key),
    catch(variant_hash(Value, Hash), error(_, _), Hash = 0).
state(counter-Key, Value) :-
    current_flag(Key),
    is_users(Key),
    get_flag(Key, Value).
state('record key'-Key, Count) :-
    current_key(Key),
    is_users(Key),
    aggregate_all(count, recorded(Key, _), Count).
state(flag-Key, Value) :-
    current_prolog_flag(Key, Value),
    \+ memberchk(Key, [agc_margin, autoload, break_level, double_quotes, ci_min_speedup_ratio]).

is_users(Key) :-
    \+ ( atom(Key), ( sub_atom(Key, 0, _, _, $) ; sub_atom(Key, 0, _, _, hornbox_) ) ).

%!  note_foreign_clause(+Home, +Module, +Indicator) is det.
%   A source adds to a predicate of the engine or of a library.
note_foreign_clause(Home, Module, Name/Arity) :-
    (   ( is_generated(Name) ; memberchk(Module, [prolog, sandbox, plunit, prolog_colour, license, record, chr]) )
    ->  true
    ;   note(Home, extended(Module:Name/Arity))
    ).

note(Home, What) :-
    (   shared(Home, What)
    ->  true
    ;   assertz(shared(Home, What))
    ).

%!  warn_of_sharing is det.
warn_of_sharing :-
    forall(( once(( memory_module(_, Other), Other \== user )),
             limit(3, distinct(Format-Arguments, sharing(Format, Arguments))) ),
           warn(skipped, Format, Arguments)).

sharing("One of the memories in this call sets the flag ~q to ~q, and that holds for the rules of all of them.", [Flag, Value]) :-
    unusual_flag(Flag, Value).
sharing("The memory ~q changes the ~w ~q, which the memories in this call share. Ask each by itself to keep them apart.",
        [Memory, Kind, Key]) :-
    shared(Home, changed(Kind-Key)),
    memory_module(Memory, Home).
sharing("The memory ~q adds to ~q, which holds for all the memories in this call.", [Memory, Hook]) :-
    shared(Home, extended(Hook)),
    memory_module(Memory, Home).
sharing("The memories ~q and ~q each have a module ~q. In this call a rule of ~q that computes that name, or uses it as a \c
         dict's tag, reaches the other one. Rename one of the modules.", [First, Second, Name, Second]) :-
    module_home(Renamed, Home),
    written_name(Renamed, Name),
    Name \== Renamed,
    module_home(Name, Other),
    memory_module(First, Other),
    memory_module(Second, Home).

%!  unusual_flag(-Flag, -Value) is nondet.
%   A flag that changes answers, and has one value for all modules, is not as it starts.
unusual_flag(Flag, Value) :-
    member(Flag-Usual, [ prefer_rationals-false, iso-false, occurs_check-false, float_overflow-error,
                         float_zero_div-error, float_undefined-error ]),
    current_prolog_flag(Flag, Value),
    Value \== Usual,
    \+ ( Flag == prefer_rationals, is_exact_image ).
