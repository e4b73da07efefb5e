/** <module> Remembered clauses, and the changes that are laid over sources

A store can come from elsewhere, so what it holds is checked again. A change that an image cannot
take in place makes it `stale`, and the host then builds it anew.
*/

:- module(hornbox_stored,
          [ add_attached/1,             % +Home
            remove_attached/1,          % +Home
            add_stored/2,               % +Home, +Term
            stored_module/4,            % +Home, +Term, -Module, -Plain
            has_remembered/2,           % +Module, +Indicator
            is_hidden_declaration/2,    % +File, +Directive
            each_attached/2             % ?Template, :Goal
          ]).
:- use_module(canonical).
:- use_module(clauses).
:- use_module('../../memory/declarations').
:- use_module('../../analyse/dependencies', [forget_dependencies/0]).
:- use_module('../../memory/errors/errors', [describe_error/4]).
:- use_module('../../base/host').
:- use_module('../../memory/indexes', [note_changed/2, pause_atom_collection/0]).
:- use_module(literals, [drop_spelling/2, note_spelling/3]).
:- use_module('../../memory/memories', [adopt_module/2, module_home/2]).
:- use_module('../../base/messages', [brief_text/3]).
:- use_module('../../base/notation', [with_exact_values/2]).
:- use_module('../../memory/origins', [clause_file/3, erase_clause/1]).
:- use_module('../../memory/owners', [joined_module/3]).
:- use_module(patterns, [drop_unneeded/2, has_equal_clause/3, hide_in_file/4, matching_spelling/3, note_unneeded/2]).
:- use_module('../../memory/predicates').
:- use_module('../../memory/problems', [note_problem/4, note_problem_while/5]).
:- use_module('../../memory/aliases', [note_named/2, own_qualifier/3, qualifiers/2, seal_unknown/1]).
:- use_module('../../memory/writes', [plain_assertz/1]).
:- use_module('../../engine/attributes', [attribute/3, is_linked/1]).

:- meta_predicate
    each_attached(?, 0).

:- dynamic
    remembered/3,                       % Name, Arity, Module
    hidden_declaration/2.               % File, Directive

%!  each_attached(?Template, :Goal) is det.
each_attached(Template, Goal) :-
    each_attached(Template, _, Goal).

each_attached(Template, Spelling, Goal) :-
    open_attachment(Stream),
    repeat,
    read_canonical(Stream, Term, Spelling),
    (   Term == end_of_file
    ->  !,
        close(Stream)
    ;   Template = Term,
        once(Goal),
        fail
    ).

%!  add_attached(+Home) is det.
%   One clause that cannot be added costs only itself, and is reported with every answer.
add_attached(Home) :-
    pause_atom_collection,
    each_attached(Term, Spelling, catch(add_spelt(Home, Term, Spelling), Error, skip(Home, Term, Error))).

add_spelt(Home, Term, Spelling) :-
    (   Spelling == usual
    ->  true
    ;   ( Term = (:- again(Clause)) -> true ; Clause = Term ),
        note_spelling(Home, Clause, Spelling)
    ),
    add_stored(Home, Term).

skip(Home, Term, Error) :-
    describe_error(Error, _, Why, _),
    brief_text(Home, Term, Text),
    format(string(Message), "~w is skipped, and `forget` by source or `restore` takes it out. ~w", [Text, Why]),
    note_problem(Home, skipped, "remembered", Message),
    emit(skipped, Why).

%!  add_stored(+Home, +Term) is det.
%   Term is a clause, (:- Declaration), or one of the store's own directives below. A clause that
%   a source has given already is left out, unless it comes as again(Clause).
add_stored(Home, (:- doc(Indicator, Text))) =>
    documented(Home, Indicator, Module, Plain),
    note_doc(Module, Plain, Text).
add_stored(Home, (:- again(Term))) =>
    stored_module(Home, Term, Module, Plain),
    add_remembered(Home, Module, Plain, Term).
add_stored(Home, (:- hide(File, Named, Pattern, Most))) =>
    own_qualifier(Home, Named, Module),
    matching_spelling(Module, Pattern, Matching),
    hide_in_file(File, Module, Matching, Most).
add_stored(Home, (:- hide(File))) =>
    forall(( memory_predicate(Home, Module, Name/Arity), functor(Head, Name, Arity) ),
           hide_in_file(File, Module, (Head :- _), infinite)).
add_stored(_, (:- hide_declaration(File, Directive))) =>
    assertz(hidden_declaration(File, Directive)).
add_stored(Home, (:- Directive)) =>
    (   is_declaration(Directive)
    ->  forget_dependencies,
        declare(Home, Directive),
        note_declaration(Home, Directive, store)
    ;   refuse(storage, "The store holds `:- ~q`, which is not a declaration.", [Directive])
    ).
% Nearly all of a large memory is further facts of a predicate that has no source.
add_stored(Home, Fact), compound(Fact), compound_name_arity(Fact, Name, Arity),
        remembered(Name, Arity, Home), \+ has_source_clauses(Home, Name/Arity) =>
    note_changed(Home, Name/Arity),
    plain_assertz(Home:Fact).
add_stored(Home, Term) =>
    stored_module(Home, Term, Module, Plain),
    clause_indicator(Plain, Indicator),
    (   has_source_clauses(Module, Indicator),
        has_equal_clause(Module, Plain, Clause),
        clause_file(Clause, _, _)
    ->  note_unneeded(Module, Term)
    ;   add_remembered(Home, Module, Plain, Term)
    ).

documented(Home, Indicator, Module, Plain) :-
    clause_module(user, Indicator, Named, Plain),
    own_qualifier(Home, Named, Module).

add_remembered(Home, Module, Plain, Term) :-
    clause_indicator(Plain, Name/Arity),
    (   Term == Plain,
        is_fact(Plain)
    ->  Origins = []
    ;   forget_dependencies,
        canonical_text(Term, Text),
        Origins = [written(Text)],
        qualifiers(Plain, Names),
        forall(\+ is_fact(Plain), ( note_named(Home, Names), seal_unknown(Names) ))
    ),
    add_clause(Module, Plain, Origins),
    note_changed(Module, Name/Arity),
    (   remembered(Name, Arity, Module)
    ->  true
    ;   assertz(remembered(Name, Arity, Module))
    ).

%!  stored_module(+Home, +Term, -Module, -Plain) is det.
%   A clause that names no module may be older than the module that it belongs to, as in a store of
%   format 1. One that names a module may have outlived its file.
stored_module(Home, Term, Module, Plain) :-
    clause_module([], Term, Named, Plain),
    (   Named == []
    ->  clause_indicator(Plain, Indicator),
        ( joined_module(Home, Indicator, Joined) -> Module = Joined ; Module = Home )
    ;   own_qualifier(Home, Named, Module),
        must_be_memorys(Module, Home, Named)
    ).

must_be_memorys(Module, Home, Named) :-
    (   module_home(Module, Home)
    ->  true
    ;   adopt_module(Module, Home)
    ->  format(string(Message), "no loaded file defines the module ~q now, so no rule uses the clauses that were \c
                                 remembered for it. Forget them, or load its file.", [Named]),
        note_problem_while(is_stranded(Module), Home, disconnected, "remembered", Message)
    ;   refuse(permission, "~q is not a module of this memory.", [Named])
    ).

is_stranded(Module) :-
    \+ module_property(Module, file(_)),
    remembered(Name, Arity, Module),
    has_clauses(Module, Name/Arity).

%!  remove_attached(+Home) is det.
remove_attached(Home) :-
    each_attached(Term, Spelling,
                  (   remove_stored(Term, Home)
                  ->  forall(Spelling \== usual, drop_spelling(Home, Spelling))
                  ;   emit(stale, @(true))
                  )).

remove_stored((:- doc(Indicator, Text)), Home) =>
    documented(Home, Indicator, Module, Plain),
    drop_doc(Module, Plain, Text).
remove_stored(Term, Home) =>
    stored_module(Home, Term, Module, Plain),
    (   drop_unneeded(Module, Plain)
    ->  true
    ;   has_equal_clause(Module, Plain, Clause),
        \+ clause_file(Clause, _, _)
    ->  erase_clause(Clause),
        clause_indicator(Plain, Indicator),
        drop_if_empty(Module, Indicator)
    ).

%   A new image would not have the predicate at all. Fails where that is more than dropping it:
%   nothing can put a library's predicate, or an import, back.
drop_if_empty(Module, Name/Arity) :-
    functor(Head, Name, Arity),
    (   (   \+ predicate_property(Module:Head, number_of_clauses(0))
        ;   is_declared(Module, Name/Arity)
        ;   has_source_clauses(Module, Name/Arity)
        )
    ->  true
    ;   module_home(Module, Module),
        \+ predicate_property(Module:Head, multifile),
        \+ shadowed_definition(Module, Name/Arity, _),
        \+ is_exported_elsewhere(Module, Name/Arity),
        retractall(remembered(Name, Arity, Module)),
        drop_predicate(Module, Name/Arity)
    ).

is_exported_elsewhere(Module, Name/Arity) :-
    functor(Head, Name, Arity),
    current_module(Other),
    Other \== Module,
    is_linked(Other:Head),
    attribute(Other:Head, exported, 1),
    !.

%!  has_remembered(+Module, +Indicator) is semidet.
has_remembered(Module, Name/Arity) :-
    once(remembered(Name, Arity, Module)).

%!  is_hidden_declaration(+File, +Directive) is semidet.
is_hidden_declaration(File, Directive) :-
    hidden_declaration(File, Hidden),
    with_exact_values(Hidden-Directive, One-Other),
    One =@= Other,
    !.
