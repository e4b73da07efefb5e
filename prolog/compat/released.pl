/** <module> Requests that Hornbox no longer sends

The module that `hornbox guest` writes is public, so another host may still send them.
*/

:- module(hornbox_released,
          [ declared_encoding/1         % +Request
          ]).
:- use_module('../load/changes', []).
:- use_module('../memory/clauses', [add_clause/3, clause_indicator/2]).
:- use_module('../memory/canonical', [canonical_text/2]).
:- use_module('../memory/declarations', [declare/2, drop_doc/3, note_declaration/3, predicate_doc/3]).
:- use_module('../protocol/host').
:- use_module('../load/intake', []).
:- use_module('../load/loader', [load_program/4]).
:- use_module('../memory/origins', [clause_file/3, erase_clause/1]).
:- use_module('../memory/predicates', [note_source_clauses/2]).
:- use_module('../memory/stored', [add_stored/2, each_attached/2]).

:- multifile
    hornbox_changes:change/3,
    hornbox_intake:other_rows/4.

hornbox_changes:change(add_knowledge, Home, Request) :-
    atom_field(Request, source, Label),
    each_attached(Line-Term, add_knowledge(Term, Home, file(Label, Line))).
hornbox_changes:change(add_constraint_rules, Home, Request) :-
    field(Request, program, Text),
    load_program(Home, 'knowledge.pl', Text, _).
hornbox_changes:change(clear, Home, Request) :-
    atom_field(Request, name, Name),
    field(Request, arity, Arity),
    functor(Head, Name, Arity),
    forall(( clause(Home:Head, _, Clause), \+ clause_file(Clause, _, _) ), erase_clause(Clause)).
hornbox_changes:change(clear_docs, Home, _) :-
    forall(predicate_doc(Home, Indicator, Text), drop_doc(Home, Indicator, Text)).

add_knowledge((:- doc(Indicator, Text)), Home, _) =>
    add_stored(Home, (:- doc(Indicator, Text))).
add_knowledge((:- Directive), Home, Place) =>
    declare(Home, Directive),
    note_declaration(Home, Directive, Place).
add_knowledge(Term, Home, Place) =>
    canonical_text(Term, Text),
    add_clause(Home, Term, [written(Text), Place]),
    clause_indicator(Term, Indicator),
    note_source_clauses(Home, Indicator).

%   Text that is read for the purpose `knowledge` may have CHR, whose terms are a group of their own.
hornbox_intake:other_rows(Term, Reading, place(Line, Start, End, _), Rows) :-
    arg(3, Reading, Purpose),
    (   Purpose == knowledge,
        Term == (:- use_module(library(chr)))
    ->  nb_setarg(3, Reading, constraint_rules),
        fail
    ;   Purpose == constraint_rules,
        is_chr(Term),
        Rows = [constraint_rule-row(Line, Start, End, Term)]
    ).

is_chr((:- Directive)) =>
    compound(Directive),
    compound_name_arity(Directive, Name, _),
    sub_atom(Name, 0, _, _, chr_).
is_chr(Term) =>
    compound(Term),
    compound_name_arity(Term, Name, 2),
    memberchk(Name, [<=>, ==>, @, pragma]).

%!  declared_encoding(+Request) is det.
%   Reports an encoding/1 directive in the start of a file, which may be cut anywhere.
declared_encoding(Request) :-
    field(Request, text, Text),
    open_string(Text, Stream),
    (   between(1, 20, _),
        catch(read_term(Stream, (:- encoding(Encoding)), []), error(syntax_error(_), _), fail),
        atom(Encoding)
    ->  emit(encoding, Encoding)
    ;   true
    ),
    close(Stream).
