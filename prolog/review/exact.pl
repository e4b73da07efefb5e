/** <module> The Prolog text inside an exact export, written and read

Both run in an empty view, under the operators that the export has declared so far. So the text means
the same whatever memory it is synced into.
*/

:- module(hornbox_exact,
          [ exact_step/2                % +Step, +Request
          ]).
:- use_module(library(apply), [maplist/3]).
:- use_module(library(lists), [member/2]).
:- use_module(library(pairs), [pairs_keys_values/3]).
:- use_module(library(solution_sequences), [call_nth/2]).
:- use_module('../load/clauses/canonical', [canonical_term/2, canonical_text/2]).
:- use_module('../load/clauses/clauses', [clause_indicator/2, clause_module/4, is_fact/1]).
:- use_module('../memory/declarations', [declare/2, declared_predicates/2, is_declaration/1, is_our_declaration/1]).
:- use_module('../memory/errors/errors', [refuse_at_line/3]).
:- use_module('../base/host').
:- use_module('../base/json_text', [json_text/2]).
:- use_module('../base/messages', [brief_text/3]).
:- use_module('../load/clauses/literals', [spelt_text/4]).
:- use_module('../base/notation').
:- use_module('../base/reader', [file_source/3, next_term/4, term_start/3]).
:- use_module('../load/row_events', [emit_rows/2]).
:- use_module('../load/clauses/schema', [clause_text/3]).
:- use_module('../memory/tables/served', [read_table/4]).
:- use_module('../memory/declared/vocabulary', [name_placeholders/3]).

:- set_module(hornbox_exact_syntax:base(system)).

%!  exact_step(+Step, +Request) is nondet.
exact_step(write, Request) :-
    field(Request, clauses, Clauses),
    field(Request, folders, Folders),
    maplist(written(Folders), Clauses, Texts),
    emit(texts, Texts),
    fail.
exact_step(write_rows, Request) :-
    table_head(Request, Head),
    atom_field(Request, chunks, Chunks),
    % A row needs no operator, and so reads the same wherever its table stands.
    findnsols(5000, Line-Text, ( read_table(Chunks-[], Head, Line, Row), as_cells(clause_text(system, Row, Text)) ), Pairs),
    pairs_keys_values(Pairs, Lines, Texts),
    emit(numbers, Lines),
    emit(texts, Texts).
exact_step(read, Request) :-
    atom_field(Request, label, Label),
    field(Request, folders, Folders),
    findnsols(2000, Row,
              ( attached_term(Label, hornbox_exact_syntax, plain, Term, At),
                Term \== (:- encoding(utf8)),
                arg(1, At, Line),
                catch(stored_row(Folders, Term, At, Row), Exception, refuse_at_line(Label, Line, Exception))
              ),
              Rows),
    emit_rows(Label, Rows).
exact_step(read_rows, Request) :-
    atom_field(Request, label, Label),
    table_head(Request, Head),
    call_nth(attached_term(Label, system, exact, Term, at(Line, _, _, _)), Nth),
    catch(as_cells(row_cells(Head, Term, Cells)), Exception, refuse_at_line(Label, Line, Exception)),
    Row =.. [row, Line|Cells],
    hornbox_shim:hand_over(Row),
    Nth mod 20_000 =:= 0.

table_head(Request, Head) :-
    atom_field(Request, name, Name),
    field(Request, arity, Arity),
    functor(Head, Name, Arity).

%   A decimal is written as one, and a float has an exponent.
as_cells(Goal) :-
    as_stored(in_notation(exact, Goal)).

written(Folders, [Canonical, Written], Text) :-
    labelled(Folders, Canonical, plain, Term),
    ( keeps_its_floats(Term) -> with_exact_values(Term, Exact) ; labelled(Folders, Canonical, exact, Exact) ),
    (   string(Written),
        \+ looks_like_ours(Written),
        \+ is_fact(Term),
        reads_as(Written, Term, Exact)
    ->  Text = Written
    ;   spelt_text(Term, Exact, clause_text(hornbox_exact_syntax), Readable),
        reads_as(Readable, Term, Exact)
    ->  Text = Readable
    ;   spelt_text(Term, Exact, canonical_text, Bare),
        string_concat(Bare, " .", Text)
    ),
    catch(learn_syntax(Term), _, true).

labelled(Folders, Canonical, Notation, Term) :-
    in_notation(Notation, canonical_term(Canonical, Stored)),
    ( file_argument(Stored, File, Term, Label) -> file_label(Folders, File, Label) ; Term = Stored ).

reads_as(Text, Plain, Exact) :-
    forall(( Notation-Term = plain-Plain ; \+ keeps_its_floats(Plain), Notation-Term = exact-Exact ),
           ( catch(as_stored(in_notation(Notation, term_string(Again, Text, [module(hornbox_exact_syntax)]))),
                   error(syntax_error(_), _), fail),
             Again =@= Term
           )).

looks_like_ours(Text) :-
    member(Start, ["\n%@", "\n<<<<<<< ", "\n>>>>>>> "]),
    sub_string(Text, _, _, _, Start).

%   Other is the same change over a file, with another name for that.
file_argument((:- Change), File, (:- Other), OtherFile) :-
    compound(Change),
    Change =.. [Name, File|Rest],
    memberchk(Name, [hide, hide_declaration]),
    atom(File),
    Other =.. [Name, OtherFile|Rest].

file_label([Top, Inside], File, Label) :-
    once(( member(Folder, [Inside, Top, ""]), atom_concat(Folder, Label, File) )).

learn_syntax(Term) :-
    forall(( subsumes_term((:- _), Term), Term = (:- Directive), is_declaration(Directive),
             \+ is_our_declaration(Directive),
             \+ declared_predicates(Directive, _)
           ),
           declare(hornbox_exact_syntax, Directive)).

%   Other is the term in the exact notation, where that has more to tell than a plain one.
attached_term(Label, Module, Notation, Term, at(Line, Start, End, Other)) :-
    open_attachment(Stream),
    file_source(Label, Stream, Source),
    repeat,
    ignore(has_read_odd_literal),
    as_stored(in_notation(Notation, next_term(Source, Module, [term_position(Position), variable_names(Names)], Term))),
    (   Notation == plain,
        has_read_odd_literal,
        \+ keeps_its_floats(Term)
    ->  as_stored(read_again(Stream, Position, Module, exact, Other))
    ;   Other = none
    ),
    name_placeholders(Module, Term, Names),
    (   Term == end_of_file
    ->  !,
        close(Stream),
        fail
    ;   term_start(Position, Start, Line),
        character_count(Stream, End)
    ).

stored_row(Folders, Term, at(Line, Start, End, Other), Group-Row) :-
    stored_form(Folders, Term, Group, Stored),
    (   Other == none
    ->  Row = row(Line, Start, End, Stored)
    ;   stored_form(Folders, Other, _, Exact),
        spelt_text(Stored, Exact, canonical_text, Text),
        Row = spelt(Line, Start, End, Text)
    ).

stored_form([Top, Inside], Term, Group, Stored), nonvar(Term), file_argument(Term, Label, Changed, File) =>
    ( sub_atom(Label, 0, _, _, /) -> atom_concat(Top, Label, File) ; atom_concat(Inside, Label, File) ),
    Changed = (:- Change),
    functor(Change, Group, _),
    Stored = Changed.
stored_form(_, (:- doc(Indicator, Text)), Group, Stored) =>
    Group-Stored = doc-(:- doc(Indicator, Text)).
stored_form(_, (:- Directive), Group, Stored) =>
    (   is_declaration(Directive)
    ->  learn_syntax((:- Directive)),
        Group-Stored = declaration-(:- Directive)
    ;   brief_text(hornbox_exact_syntax, Directive, Text),
        refuse(invalid_argument, "~w is not a declaration. Any other directive must stand inside the section of a file.", [Text])
    ).
stored_form(_, Term, Group, Stored) =>
    ( subsumes_term((_ :- true), Term) -> arg(1, Term, Clause) ; Clause = Term ),
    clause_module([], Clause, Module, Plain),
    clause_indicator(Plain, Indicator),
    ( Module == [] -> Group-Stored = Indicator-Plain ; Group-Stored = (:)/2-(Module:Plain) ).

row_cells(Head, Term, Cells) :-
    (   subsumes_term(Head, Term),
        Term =.. [_|Values],
        maplist(cell, Values, Cells)
    ->  true
    ;   functor(Head, Name, Arity),
        refuse(invalid_argument, "A row of this table is a fact of ~q, whose arguments are atoms, numbers or lists.", [Name/Arity])
    ).

cell(Value, Cell), ( atom(Value) ; number(Value) ) =>
    Cell = Value.
cell(Value, Cell) =>
    is_list(Value),
    nested(Value, Json),
    json_text(Json, Text),
    text_to_string(Text, Cell).

%   The reverse of how a table's JSON becomes a term.
nested(Value, Json), atom(Value) =>
    atom_string(Value, Json).
nested(Value, Json), number(Value) =>
    Json = Value.
nested(Pairs, Json), is_list(Pairs), Pairs = [First|_], subsumes_term(_-_, First) =>
    maplist(nested_member, Pairs, Members),
    Json = object(Members).
nested(Items, Json) =>
    is_list(Items),
    maplist(nested, Items, Json).

nested_member(Pair, Name-Json) :-
    subsumes_term(_-_, Pair),
    Pair = Key-Value,
    atom(Key),
    atom_string(Key, Name),
    nested(Value, Json).
