/** <module> Adding the clauses of a file to a memory

Natively, a file that defines a predicate wipes out what was there before. That still holds among
the files that one source loads. But the sources of a memory add to each other.
*/

:- module(hornbox_compiling,
          [ begin_source/0,
            join_predicate/2,           % +Module, +Indicator
            is_joined/2                 % +Module, +Indicator
          ]).
:- use_module(library(lists), [member/2]).
:- use_module(clauses/arithmetic, [compile_clause/4]).
:- use_module(clauses/clauses, [clause_indicator/2, clause_module/4, is_fact/1, new_predicate/2]).
:- use_module('../analyse/mapping', [adapt_rule/3]).
:- use_module('../engine/interception', [intercept/3]).
:- use_module('../memory/memories', [adopt_module/2, loading/2, module_home/2]).
:- use_module(load_errors, [current_place/2, skip_after/4]).
:- use_module('../memory/origins', [is_own_file/1]).
:- use_module('../memory/owners', [clause_owner/3]).
:- use_module('../memory/predicates').
:- use_module('../memory/aliases', [alias/2, alias_home/2, must_reach/1, note_named/2, qualifiers/2]).
:- use_module(sharing, [note_foreign_clause/3]).
:- use_module('../engine/attributes', [attribute/3, is_linked/1]).
:- use_module('../engine/compiler', [is_bookkeeping/1, record_clause/3, record_clause/4, source_module/1]).

:- dynamic
    joined/3.                           % Name, Arity, Module of a predicate that this source has met

%!  begin_source is det.
begin_source :-
    retractall(joined(_, _, _)).

%!  is_joined(+Module, +Indicator) is semidet.
is_joined(Module, Name/Arity) :-
    joined(Name, Arity, Module),
    !.

%!  join_predicate(+Module, +Indicator) is det.
%   The source that is loading is about to define or declare Indicator, in a module of its memory.
join_predicate(Module, Name/Arity) :-
    (   ( joined(Name, Arity, Module) ; is_shared_hook(Module, Name/Arity) )
    ->  true
    ;   (   own_predicate(Module, Name/Arity)
        ->  multifile(Module:Name/Arity),
            note_source_clauses(Module, Name/Arity)
        ;   make_room_for(Module, Name/Arity),
            override_import(Module, Name/Arity),
            note_source_clauses(Module, Name/Arity),
            new_predicate(Module, Name/Arity)
        ),
        assertz(joined(Name, Arity, Module))
    ).

%   The engine does this at the first clause too, but that clause then claims to be the other module's.
override_import(Module, Name/Arity) :-
    functor(Head, Name, Arity),
    (   is_linked(Module:Head),
        attribute(Module:Head, imported, _)
    ->  discontiguous(Module:Name/Arity)
    ;   true
    ).

store(Clause, Owner, Location) :-
    catch(store_clause(Clause, Owner, Location), Exception,
          ( current_place(File, Line), skip_after("this clause", File, Line, Exception) )).

store_clause(Clause, Owner, Location) :-
    source_module(Source),
    clause_module(Source, Clause, Named, Plain),
    clause_indicator(Plain, Name/Arity),
    loading(Home, Manner),
    target_module(Manner, Home, Source-Named, Name/Arity, Module),
    (   Clause = _:_
    ->  strip_module(Clause, Outer, _),
        ( Outer == Named -> Context = Module ; Context = Outer )
    ;   Named == Source,
        Manner == program,
        module_home(Source, Source)
    ->  Context = Module
    ;   Context = Source
    ),
    (   \+ is_generated(Name),
        is_memorys(Module, Home)
    ->  join_predicate(Module, Name/Arity)
    ;   forall(Manner == stored, note_foreign_clause(Home, Module, Name/Arity))
    ),
    (   is_fact(Plain)
    ->  record_clause(Owner, Location, Module:Plain, _)
    ;   forall(Manner == stored, ( qualifiers(Plain, Names), note_named(Home, Names) )),
        adapt_rule(Context, Plain, Adapted),
        qualified(Module, Context, Adapted, Rule),
        compile_clause(Context, Rule, record_clause(Owner, Location), _)
    ).

%   A `program` may add to any memory for its one call.
is_memorys(Module, Home) :-
    (   loading(_, program),
        module_home(Module, _)
    ->  true
    ;   \+ ( module_property(Module, file(File)), \+ is_own_file(File) ),
        adopt_module(Module, Home)
    ).

target_module(_, _, _-Named, _, Module), alias(_, Named) =>
    must_reach(Named),
    alias_home(Named, Module).
target_module(_, Home, _-Named, Indicator, Module), Named == Home, is_shared_hook(user, Indicator) =>
    Module = user.
target_module(program, Home, _-Named, Name/Arity, Module), Named == Home, \+ is_generated(Name) =>
    clause_owner(Home, Name/Arity, Module).
% A program's clauses join the memory's, even under a module header.
target_module(program, Home, Source-Named, Indicator, Module),
        Named == Source, nb_current(hornbox_program, File), module_property(Source, file(File)),
        \+ module_property(Source, class(test)),
        own_predicate(Home, Indicator) =>
    Module = Home.
target_module(_, _, _-Named, _, Module) =>
    Module = Named.

qualified(Module, Module, Rule, Rule) :-
    !.
qualified(Module, _, Rule0, Rule) :-
    Rule0 =.. [Neck, Head, Body],
    Rule =.. [Neck, Module:Head, Body].

is_ours(Owner) :-
    loading(_, _),
    is_own_file(Owner).

:- intercept(step(store_clause(Clause, Owner, Location)), Original,
             (   hornbox_compiling:is_ours(Owner),
                 \+ hornbox_compiler:is_bookkeeping(Clause)
             ->  hornbox_compiling:store(Clause, Owner, Location)
             ;   Original
             )).

% An import with `as` is such a clause, and would wipe what the memory has under the new name.
:- intercept(step(store_own_clause(Clause, Owner)), Original,
             ( forall(hornbox_compiling:is_ours(Owner), hornbox_compiling:join_renamed_import(Clause)), Original )).

join_renamed_import(Clause) :-
    source_module(Source),
    clause_module(Source, Clause, Module, Plain),
    forall(( module_home(Module, _), clause_indicator(Plain, Name/Arity), \+ is_generated(Name) ),
           join_predicate(Module, Name/Arity)).
