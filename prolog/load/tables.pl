/** <module> A table's rows as facts */

:- module(hornbox_tables,
          [ load_rows/1,                % +Request
            attached_facts/2            % +Name, -Facts
          ]).
:- use_module(library(apply), [maplist/3]).
:- use_module(library(lists), [member/2]).
:- use_module('../memory/canonical', [fingerprint/2]).
:- use_module(compiling, [begin_source/0, join_predicate/2]).
:- use_module('../memory/declarations', [note_doc/3]).
:- use_module('../protocol/host').
:- use_module('../memory/indexes', [pause_atom_collection/0]).
:- use_module('../protocol/json_values', [data_term/2]).
:- use_module(loader, [name_files/1]).
:- use_module('../memory/memories', [mount_memory/2]).
:- use_module('../memory/owners', [clause_owner/3]).
:- use_module(progress, [begin_progress/1, report_fingerprints/3]).

%!  load_rows(+Request) is det.
%   Adds one chunk of the table at `path`. The first comes with the `doc`.
load_rows(Request) :-
    atom_field(Request, memory, Memory),
    mount_memory(Memory, Home),
    atom_field(Request, path, File),
    atom_field(Request, name, Name),
    name_files(Request),
    begin_progress(Request),
    pause_atom_collection,
    attached_facts(Name, Facts),
    forall(Facts = [_-First|_], add_facts(Request, Home, File, First, Facts)).

add_facts(Request, Home, File, First, Facts) :-
    functor(First, Name, Arity),
    clause_owner(Home, Name/Arity, Module),
    forall(field(Request, doc, Doc), ( begin_source, note_doc(Module, Name/Arity, Doc) )),
    join_predicate(Module, Name/Arity),
    multifile(Module:Name/Arity),
    forall(member(Line-Fact, Facts), '$record_clause'(Module:Fact, File, File:Line)),
    forall(field(Request, count, _),
           ( findall(Number, ( member(_-Fact, Facts), fingerprint(Fact, Number) ), Numbers),
             report_fingerprints(File, clauses, Numbers)
           )).

%!  attached_facts(+Name, -Facts:pairs) is det.
%   The attachment is a JSON array of rows, each its line and then the arguments of its fact.
attached_facts(Name, Facts) :-
    open_attachment(Stream),
    read_term(Stream, Rows, [module(hornbox_tables)]),
    close(Stream),
    maplist(row_fact(Name), Rows, Facts).

row_fact(Name, [Line|Cells], Line-Fact) :-
    maplist(cell_term, Cells, Arguments),
    Fact =.. [Name|Arguments].

cell_term(Cell, Term) :-
    (   string(Cell)
    ->  atom_string(Term, Cell)
    ;   json_value(Cell, Json),
        data_term(Json, Term)
    ).
