/** <module> Applying the store's changes

These are the only requests that run in an image, so they run no goal of a user's. A store can come
from elsewhere, so what it holds is checked again.
*/

:- module(hornbox_stored,
          [ apply_change/2,             % +Action, +Request
            add_stored/2,               % +Module, +Term
            stored_declaration/3,       % ?Module, ?Directive, ?Place
            predicate_doc/3,            % ?Module, ?Indicator, ?Text
            is_declared/2               % +Module, +Indicator
          ]).
:- use_module(library(lists), [member/2]).
:- use_module('../load/arithmetic', [note_source_text/1]).
:- use_module(canonical).
:- use_module(clauses, [add_clause/3, clause_head/2, clause_indicator/2, is_fact/1]).
:- use_module(declarations, [declare/2, declared_predicates/2, is_declaration/1]).
:- use_module('../protocol/host').
:- use_module(indexes, [note_changed/2, pause_atom_collection/0]).
:- use_module(memories).
:- use_module('../load/program', [load_program/3]).

:- dynamic
    stored_declaration/3,               % Module, Directive, `store` or file(Label, Line)
    predicate_doc/3.                    % Module, Indicator, Text

%!  apply_change(+Action, +Request) is det.
apply_change(Action, Request) :-
    atom_field(Request, memory, Name),
    mount_memory(Name, Module),
    change(Action, Module, Request).

change(mount, Module, Request) :-
    % Rules that name this memory were compiled for Prolog's module of that name.
    (   field(Request, late, true),
        \+ memory_module(Module, Module)
    ->  emit(stale, @(true))
    ;   true
    ).
change(unloadable, Module, Request) :-
    field(Request, error, Error),
    atom_field(Error, kind, Kind),
    field(Error, message, Message),
    findall(Key-Number, ( member(Key, [line, column]), field(Error, Key, Number) ), Place),
    mark_unloadable(Module, hornbox_error(Kind, Message, Place)).
change(add, Module, _) :-
    pause_atom_collection,
    each_attached(Term, add_stored(Module, Term)).
change(add_knowledge, Module, Request) :-
    atom_field(Request, source, Label),
    each_attached(Line-Term, add_knowledge(Term, Module, file(Label, Line))).
change(add_constraint_rules, Module, Request) :-
    field(Request, program, Text),
    load_program(Module, 'knowledge.pl', Text).
change(remove, Module, _) :-
    each_attached(Term, remove_stored(Term, Module)).
change(clear, Module, Request) :-
    request_head(Request, Head),
    (   \+ ( clause(Module:Head, _, First), !, clause_origin(First, _) ),
        predicate_property(Module:Head, number_of_rules(0))
    ->  retractall(Module:Head)
    ;   forall(stored_clause(Module:Head, Clause), erase_clause(Clause))
    ).
change(clear_docs, Module, _) :-
    forall(( clause(predicate_doc(Module, _, _), true, Doc), \+ clause_origin(Doc, _) ), erase(Doc)).
change(keep_known, Module, Request) :-
    field(Request, predicates, Predicates),
    forall(member(Predicate, Predicates), keep_known(Module, Predicate)).

request_head(Request, Head) :-
    atom_field(Request, name, Name),
    field(Request, arity, Arity),
    functor(Head, Name, Arity).

:- meta_predicate each_attached(?, 0).

each_attached(Template, Goal) :-
    open_attachment(Stream),
    repeat,
    read_canonical(Stream, Term),
    (   Term == end_of_file
    ->  !,
        close(Stream)
    ;   Template = Term,
        once(Goal),
        fail
    ).

%!  add_stored(+Module, +Term) is det.
%   Term is a clause, (:- Declaration) or (:- doc(Indicator, Text)).
add_stored(Module, (:- doc(Indicator, Text))) =>
    assertz(predicate_doc(Module, Indicator, Text)).
add_stored(Module, (:- Directive)) =>
    add_declaration(Module, Directive, store).
add_stored(Module, Term), is_fact(Term) =>
    functor(Term, Name, Arity, _),
    note_changed(Module, Name/Arity),
    assertz(Module:Term).
add_stored(Module, Rule) =>
    add_with_origins(Module, Rule, []).

add_knowledge((:- doc(Indicator, Text)), Module, Place) =>
    assertz(predicate_doc(Module, Indicator, Text), Doc),
    note_origin(Doc, Place).
add_knowledge((:- Directive), Module, Place) =>
    add_declaration(Module, Directive, Place).
add_knowledge(Term, Module, Place) =>
    add_with_origins(Module, Term, [Place]).

add_declaration(Module, Directive, Place) :-
    (   is_declaration(Directive)
    ->  declare(Module, Directive),
        assertz(stored_declaration(Module, Directive, Place))
    ;   refuse(storage, "The store holds `:- ~q`, which is not a declaration.", [Directive])
    ).

add_with_origins(Module, Term, Places) :-
    clause_indicator(Term, Indicator),
    note_changed(Module, Indicator),
    (   is_fact(Term)
    ->  Origins = Places
    ;   canonical_text(Term, Text),
        note_source_text(Text),
        Origins = [written(Text)|Places]
    ),
    add_clause(Module, Term, Origins).

%   A clause of knowledge.pl has a file among its origins, and a stored one does not.
stored_clause(Head, Clause) :-
    clause(Head, _, Clause),
    \+ clause_origin(Clause, file(_, _)).

remove_stored((:- doc(Indicator, Text)), Module) =>
    retract(predicate_doc(Module, Indicator, Text)).
remove_stored(Term, Module) =>
    copy_term(Term, Copy),
    clause_head(Copy, Head),
    (   stored_clause(Module:Head, Clause),
        written_clause(Module, Clause, Written),
        Written =@= Term
    ->  erase_clause(Clause)
    ;   emit(stale, @(true))
    ).

%   A predicate that has lost its clauses gives false, unless the library has that name. Nothing
%   can put a library predicate back, so the image is then made anew.
keep_known(Module, Predicate) :-
    request_head(Predicate, Head),
    functor(Head, Name, Arity),
    (   \+ shadowed_definition(Module, Name/Arity, _)
    ->  claim_predicate(Module, Name/Arity)
    ;   own_predicate(Module, Name/Arity),
        \+ clause(Module:Head, _),
        \+ is_declared(Module, Name/Arity)
    ->  emit(stale, @(true))
    ;   true
    ).

%!  is_declared(+Module, +Indicator) is semidet.
is_declared(Module, Indicator) :-
    stored_declaration(Module, Directive, _),
    declared_predicates(Directive, Indicators),
    memberchk(Indicator, Indicators),
    !.
