/** <module> Clause indexes that outlive a view

The engine builds an index at the first call that needs it, and one built in a view dies with it.
So an image builds the first-argument index of each large predicate, and a view reports any other
that it had to build.
*/

:- module(hornbox_indexes,
          [ note_changed/2,             % +Module, +Indicator
            pause_atom_collection/0,
            settle_image/1,             % +Request
            lookup_cost/2,              % +Module:Goal, -Cost
            report_new_indexes/1,       % +Began
            has_large_predicate/0
          ]).
:- use_module(library(apply), [maplist/2]).
:- use_module(library(lists), [member/2]).
:- use_module('../base/host', [atom_field/3, emit/2, field/3, field/4]).
:- use_module(memories, [memory_module/2, module_home/2]).
:- use_module(tables/served, [served/2]).
:- use_module('../engine/attributes', [attribute/3, is_linked/1]).

:- dynamic
    changed/3,                          % Name, Arity, Module
    large/3,                            % Module:Head, its size, the argument lists of its indexes in the image
    selective/2.                        % Module:Head, the argument list of an index that leaves few clauses

%!  note_changed(+Module, +Indicator) is det.
%   The predicate is about to get clauses that will be part of an image.
note_changed(Module, Name/Arity) :-
    (   changed(Name, Arity, Module)
    ->  true
    ;   assertz(changed(Name, Arity, Module))
    ).

%!  settle_image(+Request) is det.
%   Does the work that each view would otherwise do again.
settle_image(Request) :-
    forall(( \+ field(Request, view, true), retract(changed(Name, Arity, Module)) ),
           build_index(Module, Name/Arity, [1])),
    field(Request, indexes, [], Wanted),
    maplist(build_wanted_index, Wanted),
    (   field(Request, tidy, true)
    ->  garbage_collect_clauses,
        set_prolog_flag(agc_margin, 100_000),
        garbage_collect_atoms
    ;   true
    ),
    set_prolog_flag(agc_margin, 100_000).

%!  has_large_predicate is semidet.
has_large_predicate :-
    once(( served(_, _)
         ; large(_, _, _)
         ; changed(Name, Arity, Module), functor(Head, Name, Arity), is_linked(Module:Head), nth_clause(Module:Head, 300, _)
         )).

%!  pause_atom_collection is det.
%   Until settle_image/1. Each collection scans all atoms, and those of new facts are no garbage.
pause_atom_collection :-
    set_prolog_flag(agc_margin, 0).

build_wanted_index(Index) :-
    atom_field(Index, memory, Memory),
    atom_field(Index, name, Name),
    field(Index, arity, Arity),
    field(Index, arguments, Positions),
    (   atom_field(Index, module, Module)
    ->  true
    ;   ignore(memory_module(Memory, Module))
    ),
    forall(( nonvar(Module), module_home(Module, _) ), build_index(Module, Name/Arity, Positions)).

%   Below some hundreds of clauses an index is built in microseconds. Describing one takes as long
%   as it is large, so that is done only when the engine's count says that there is a new one.
build_index(Module, Name/Arity, Positions) :-
    functor(Head, Name, Arity),
    (   Arity > 0,
        is_linked(Module:Head),
        \+ served(Head, Module),
        nth_clause(Module:Head, 300, Clause)
    ->  clause(Module:Sample, _, Clause),
        call_once_if_static(Module:Sample),
        statistics(indexes_created, Before),
        \+ \+ ( maplist(same_argument(Sample, Head), Positions),
                clause(Module:Head, _)
              ),
        (   statistics(indexes_created, Before),
            large(Module:Head, _, _)
        ->  true
        ;   built_indexes(Module:Head, Indexes),
            predicate_property(Module:Head, number_of_clauses(Count)),
            trust_good_indexes(Module:Head, Count),
            retractall(large(Module:Head, _, _)),
            assertz(large(Module:Head, Count, Indexes))
        )
    ;   retractall(large(Module:Head, _, _)),
        retractall(selective(Module:Head, _))
    ).

%   The first call of a static predicate makes the engine assess all its arguments again, so that must not be in a view.
call_once_if_static(Module:Fact) :-
    (   attribute(Module:Fact, dynamic, 0),
        \+ predicate_property(Module:Fact, wrapped(_)),
        attribute(Module:Fact, number_of_rules, 0)
    ->  \+ \+ call(Module:Fact)
    ;   true
    ).

%   The engine's estimate of an index falls as the predicate grows, even for a unique key. Below the
%   ratio that this flag sets, each call would scan all clauses in search of a better index.
trust_good_indexes(Head, Count) :-
    retractall(selective(Head, _)),
    forall(( predicate_property(Head, indexed(Descriptions)),
             member(Description, Descriptions),
             get_dict(buckets, Description, Buckets),
             Count < Buckets * 20,
             get_dict(speedup, Description, Speedup),
             current_prolog_flag(ci_min_speedup_ratio, Ratio0)
           ),
           ( Ratio is max(Ratio0, 3.0 * Count / Speedup),
             set_prolog_flag(ci_min_speedup_ratio, Ratio),
             forall(built_index(Description, Positions), assertz(selective(Head, Positions)))
           )).

same_argument(Sample, Head, Position) :-
    arg(Position, Sample, Argument),
    arg(Position, Head, Argument).

built_indexes(Head, Indexes) :-
    findall(Positions,
            ( predicate_property(Head, indexed(Descriptions)),
              member(Description, Descriptions),
              built_index(Description, Positions)
            ),
            Indexes).

%   An index on a subterm counts as one on the argument that holds it.
built_index(Description, Positions) :-
    get_dict(realised, Description, true),
    (   get_dict(position, Description, [Outer|_])
    ->  Positions = [Outer]
    ;   get_dict(arguments, Description, Positions)
    ).

%!  lookup_cost(+Goal, -Cost) is det.
%   What it takes to learn that no clause matches Goal. Cost is `small`; `scan` of a large part of the
%   predicate; or `index` where one must be built, unless this view has done so.
lookup_cost(Module:Goal, Cost) :-
    functor(Goal, Name, Arity),
    functor(Head, Name, Arity),
    (   served(Head, Module)
    ->  Cost = index
    ;   selective(Module:Head, Positions),
        are_bound(Positions, Goal)
    ->  Cost = small
    ;   large(Module:Head, _, Indexes)
    ->  ( member(Positions, Indexes), are_bound(Positions, Goal) -> Cost = scan ; Cost = index )
    ;   % It is small, or this view added its clauses, which took longer than any index would.
        Cost = small
    ).

are_bound(Positions, Goal) :-
    forall(member(Position, Positions), ( arg(Position, Goal, Key), nonvar(Key) )).

%!  report_new_indexes(+Began) is det.
%   Began is the time when the work started. An index takes some tenths of a microsecond for each
%   clause to build, so a quicker call need not look.
report_new_indexes(Began) :-
    get_time(Now),
    forall(( large(Module:Head, Count, Known),
             Now - Began > Count * 5.0e-8,
             built_indexes(Module:Head, Indexes),
             member(Positions, Indexes),
             \+ memberchk(Positions, Known),
             module_home(Module, Home),
             memory_module(Memory, Home),
             functor(Head, Name, Arity)
           ),
           emit(index, object([memory-Memory, module-Module, name-Name, arity-Arity, arguments-Positions]))).
