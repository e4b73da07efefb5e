/** <module> Tables of answers that outlive a view: `:- table p/2 as shared`

A view that needs such a table says so. The host has it completed in the image, where later views find
it. Kept tables hold for as long as no clause changes.
*/

:- module(hornbox_shared_tables,
          [ settle_shared_tables/0,
            drop_kept_tables/0,
            begin_sharing/1,            % +Request
            complete_tables/1           % +Request
          ]).
:- use_module(library(lists), [member/2]).
:- use_module(library(occurs), [sub_term/2]).
:- use_module(library(prolog_wrap), [wrap_predicate/4]).
:- use_module('../load/clauses/canonical', [canonical_term/2, canonical_text/2]).
:- use_module('../memory/declarations', [declared_in/4, stored_declaration/3]).
:- use_module('../base/host', [atom_field/3, emit/2, field/3]).
:- use_module('../memory/memories', [address_memory/2]).
:- use_module(solve, [generations/1]).
:- use_module('../engine/tabling', [is_filling_table/0, table_variant/2]).
:- use_module(plans/switching, [is_planned_over_tables/1]).

:- dynamic
    shared/2,                           % The most general head, Module
    kept_at/1,                          % The generations at which the kept tables were completed
    sharing/2.                          % `stop` or `tell`, the generations at the start of the goal

%!  settle_shared_tables is det.
settle_shared_tables :-
    drop_stale_tables,
    forall(newly_shared(Module:Head),
           ( assertz(shared(Head, Module)),
             wrap_predicate(Module:Head, hornbox, Tabled, ( hornbox_shared_tables:calling(Module:Head), Tabled ))
           )).

newly_shared(Owner:Head) :-
    stored_declaration(Module, table(Specification), _),
    once(( sub_term(Option, Specification), Option == shared )),
    declared_in(Module, table(Specification), Owner, Name/Arity),
    functor(Head, Name, Arity),
    \+ shared(Head, Owner),
    predicate_property(Owner:Head, tabled(shared)),
    % A plan is quicker than filling such a table once, and needs no room in the image.
    \+ is_planned_over_tables(Owner:Head).

drop_stale_tables :-
    forall(( kept_at(Generations), \+ generations(Generations) ), drop_kept_tables).

%!  drop_kept_tables is det.
drop_kept_tables :-
    forall(( retract(kept_at(_)), shared(Head, Module) ), abolish_table_subgoals(Module:Head)).

%!  begin_sharing(+Request) is det.
%   With `share` as `stop`, the first call that has no table ends the view, so that nothing is computed twice.
begin_sharing(Request) :-
    forall(( once(shared(_, _)), atom_field(Request, share, Manner), generations(Generations) ),
           assertz(sharing(Manner, Generations))).

calling(Goal) :-
    % The changes of a transaction do not show in the generations until it commits.
    ( current_transaction(_) -> drop_kept_tables ; kept_at(_) -> drop_stale_tables ; true ),
    (   sharing(Manner, Generations),
        \+ current_transaction(_),
        ( Manner == stop -> true ; \+ is_filling_table ),
        term_attvars(Goal, []),
        acyclic_term(Goal),
        \+ has_table(Goal),
        generations(Generations),
        flag(hornbox_shared_calls, Count, Count + 1),
        Count < 10_000
    ->  canonical_text(Goal, Text),
        emit(shared_table, Text),
        forall(Manner == stop, hornbox_shim:abandon)
    ;   true
    ).

has_table(Module:Goal) :-
    (   table_variant(Module:Goal, Variant)
    ->  current_table(Module:Variant, _)
    ;   current_table(Module:Goal, _)
    ).

%!  complete_tables(+Request) is det.
%   The image is `stale` afterwards if that changed a clause, drew a random number, or raised an error that a view must
%   report. The host sees for itself whether it read the clock or a file.
complete_tables(Request) :-
    address_memory(Request, _),
    drop_stale_tables,
    generations(Before),
    field(Request, tables, Texts),
    random_property(state(Random)),
    (   catch(forall(( member(Text, Texts), canonical_term(Text, Goal) ), ignore(Goal)), _, fail),
        random_property(state(Random)),
        generations(Before)
    ->  findall(Module:Head, unshared_table(Module:Head), Others),
        sort(Others, Distinct),
        forall(member(Other, Distinct), abolish_table_subgoals(Other)),
        forall(\+ kept_at(_), assertz(kept_at(Before)))
    ;   emit(stale, @(true))
    ).

unshared_table(Module:Head) :-
    stored_declaration(Declaring, table(Specification), _),
    declared_in(Declaring, table(Specification), Module, Name/Arity),
    functor(Head, Name, Arity),
    \+ shared(Head, Module).
