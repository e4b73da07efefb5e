/** <module> The loaded clauses for the search index, and those that a search has found there */

:- module(hornbox_documents,
          [ list_documents/1,           % +Request
            list_found/1                % +Request
          ]).
:- use_module(library(apply), [maplist/3]).
:- use_module(library(lists), [last/2, member/2]).
:- use_module('../load/clauses/canonical', [canonical_term/2]).
:- use_module('../load/clauses/clauses', [clause_indicator/2, clause_module/4]).
:- use_module('../memory/declarations', [predicate_doc/3]).
:- use_module('../memory/tables/forgetting', [is_table_file/1]).
:- use_module('../base/host').
:- use_module(inventory, [row_json/5]).
:- use_module('../memory/memories', [address_memory/2]).
:- use_module('../base/messages', [shortened/3]).
:- use_module('../memory/origins', [clause_file/3, clause_place/2, is_own_file/1]).
:- use_module('../load/clauses/patterns', [has_equal_clause/3, has_hidden_clauses/0]).
:- use_module('../memory/predicates', [has_source_clauses/2, memory_predicate/3]).
:- use_module('../load/clauses/schema', [clause_json/3, clause_of/2, listed_predicates/2]).
:- use_module('../memory/tables/served', [stored_row/4]).
:- use_module('../memory/tables/own_clauses', [own_clause/3]).

:- dynamic
    was_read/1,                         % File
    comment/3.                          % The line of a term, File, a comment above it or after it

%!  list_documents(+Request) is nondet.
%   Pauses after each batch.
list_documents(Request) :-
    address_memory(Request, Home),
    listed_predicates(Home, Predicates),
    findnsols(2000, Json, ( member(Predicate, Predicates), document(Predicate, Json) ), Batch),
    emit(clauses, Batch).

document(Name/Arity-Module, object(Pairs)) :-
    has_source_clauses(Module, Name/Arity),
    functor(Head, Name, Arity),
    findall(Found, once(own_clause(Module:Head, _, Found)), [First]),
    own_clause(Module:Head, Body, Clause),
    clause_file(Clause, File, Line),
    is_own_file(File),
    \+ is_table_file(File),
    (   Body == true,
        \+ predicate_property(Module:Head, non_terminal)
    ->  row_json(Module, Head, File, Line, object(Listed))
    ;   clause_json(Module, Clause, object(Listed))
    ),
    read_comments(File, Module),
    findall(Text, comment(Line, File, Text), Own),
    findall(Text, ( Own == [], Clause == First, predicate_doc(Module, Name/Arity, Text) ), Comments, Own),
    with_comments(Comments, Listed, Pairs).

with_comments([], Pairs, Pairs) :-
    !.
with_comments(Comments, Pairs, [comment-Short|Pairs]) :-
    atomic_list_concat(Comments, '\n', Joined),
    split_string(Joined, "\n", " \t\r%!/*", Lines),
    atomic_list_concat(Lines, ' ', Line),
    normalize_space(string(Text), Line),
    shortened(Text, 1000, Short).

read_comments(File, Module) :-
    (   was_read(File)
    ->  true
    ;   assertz(was_read(File)),
        catch(setup_call_cleanup(open(File, read, Stream), note_comments(Stream, File, Module, 0), close(Stream)), error(_, _), true)
    ).

%   A comment that starts on the line where a term ended is about that term.
note_comments(Stream, File, Module, Previous) :-
    line_count(Stream, Ended),
    (   read_term(Stream, Term, [module(Module), syntax_errors(quiet), term_position(Position), comments(Comments)])
    ->  stream_position_data(line_count, Position, Line),
        stream_position_data(char_count, Position, Start),
        forall(( member(At-Text, Comments), stream_position_data(char_count, At, Offset), ( Offset < Start ; Term == end_of_file ) ),
               note_comment(At, Text, File, Previous-Ended, Line))
    ;   Line = Previous
    ),
    ( Term == end_of_file -> true ; note_comments(Stream, File, Module, Line) ).

note_comment(At, Text, File, Previous-Ended, Line) :-
    (   Previous > 0,
        stream_position_data(line_count, At, Ended)
    ->  split_string(Text, "\n", "", [First|Rest]),
        assertz(comment(Previous, File, First)),
        forall(member(Later, Rest), assertz(comment(Line, File, Later)))
    ;   assertz(comment(Line, File, Text))
    ).

%!  list_found(+Request) is det.
list_found(Request) :-
    address_memory(Request, Home),
    field(Request, hits, Hits),
    findall(Json, ( member(Hit, Hits), atom_field(Hit, kind, Kind), once(found(Kind, Home, Hit, Json)) ), Found),
    emit(clauses, Found).

found(doc, Home, Hit, object(Pairs)) :-
    field(Hit, canonical, Canonical),
    canonical_term(Canonical, (:- doc(Named, Text))),
    clause_module(Home, Named, _, Indicator),
    memory_predicate(Home, Module, Indicator),
    findall(Doc, predicate_doc(Module, Indicator, Doc), Docs),
    last(Docs, Text),
    clause_of(Indicator-Module, Clause),
    clause_json(Module, Clause, object(Listed)),
    with_comments([Text], Listed, Pairs).
found(loaded, Home, Hit, object(Pairs)) :-
    field(Hit, clause, Listed),
    (   has_hidden_clauses
    ->  field(Listed, canonical, Canonical),
        canonical_term(Canonical, Term),
        clause_indicator(Term, Indicator),
        memory_predicate(Home, Module, Indicator),
        has_equal_clause(Module, Term, Clause),
        clause_place(Clause, Place),
        field(Listed, source, Place)
    ;   true
    ),
    findall(Key-Value, ( member(Key, [canonical, readable, source, comment]), field(Listed, Key, Value) ), Pairs).
found(row, Home, Hit, Json) :-
    maplist(atom_field(Hit), [path, name, chunks], [File, Name, Chunks]),
    maplist(field(Hit), [arity, number], [Arity, Number]),
    functor(Row, Name, Arity),
    stored_row(Chunks, Number, Row, Line),
    memory_predicate(Home, Module, Name/Arity),
    ( has_hidden_clauses -> clause(Module:Row, true, Clause), clause_file(Clause, File, Line) ; true ),
    row_json(Module, Row, File, Line, Json).
