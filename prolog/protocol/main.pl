/** <module> The guest's entry point */

:- module(hornbox_main,
          [ serve/1                     % :GetRequest
          ]).
:- use_module('../load/changes', [apply_change/2]).
:- use_module('../explain/check', [check/1]).
:- use_module('../load/entries', [report_loaded_by_others/1]).
:- use_module('../explain/explain', [explain/1, finish_with_citations/1]).
:- use_module('../memory/export', [export_memory/1, render_clauses/1]).
:- use_module('../hints/hints', [begin_hints/1]).
:- use_module(host, [atom_field/3, begin_warnings/1, read_request/1, refuse/3]).
:- use_module('../memory/indexes', [settle_image/1]).
:- use_module('../load/intake').
:- use_module('../compat/journal', [replay_journal/1]).
:- use_module('../load/loader', [load_source/1]).
:- use_module('../memory/patterns', [report_file_matches/1, report_matches/1]).
:- use_module('../solve/question', [lay_over_for_next/1]).
:- use_module('../compat/refactor', [report_references/1, report_renaming/1]).
:- use_module('../compat/released', [declared_encoding/1]).
:- use_module(reports, [report_error/1]).
:- use_module('../memory/schema', [list_clauses/1, list_predicates/1]).
:- use_module('../solve/shared_tables', [complete_tables/1, settle_shared_tables/0]).
:- use_module('../solve/solve', [query/1]).
:- use_module('../solve/stray_modules', [note_settled_modules/0]).
:- use_module('../load/tables', [load_table/1]).
:- use_module('../solve/tabulate', [tabulate/1]).
:- use_module('../compat/toolsets', []).

%!  serve is nondet.
%   Called by the shim for each request. Succeeding pauses the request; failing ends it.
serve :-
    serve(read_request).

:- meta_predicate serve(1).

%!  serve(:GetRequest) is nondet.
serve(GetRequest) :-
    catch(( call(GetRequest, Request),
            begin_warnings(Request),
            begin_hints(Request),
            atom_field(Request, op, Operation),
            handle(Operation, Request)
          ),
          Exception,
          ( report_error(Exception),
            fail
          )).

handle(query, Request) :-
    !,
    query(Request).
handle(tabulate, Request) :-
    !,
    tabulate(Request).
handle(export, Request) :-
    !,
    export_memory(Request).
handle(Operation, Request) :-
    (   perform(Operation, Request)
    ->  fail
    ;   refuse(exception, "Hornbox's runtime failed to handle `~w`. This is a bug. Nothing was lost.", [Operation])
    ).

perform(change, Request) :-
    atom_field(Request, action, Action),
    apply_change(Action, Request).
perform(settle, Request) :-
    settle_shared_tables,
    settle_image(Request),
    note_settled_modules.
perform(load, Request) :-
    load_source(Request).
perform(load_table, Request) :-
    load_table(Request).
perform(complete, Request) :-
    complete_tables(Request).
perform(entries, Request) :-
    report_loaded_by_others(Request).
perform(lay_over, Request) :-
    lay_over_for_next(Request).
perform(encoding, Request) :-
    declared_encoding(Request).
perform(begin_reading, Request) :-
    begin_reading(Request).
perform(read_batch, Request) :-
    read_batch(Request).
perform(read_rows, Request) :-
    read_rows(Request).
perform(match, Request) :-
    report_matches(Request).
perform(match_file, Request) :-
    report_file_matches(Request).
perform(predicates, Request) :-
    list_predicates(Request).
perform(clauses, Request) :-
    list_clauses(Request).
perform(explain, Request) :-
    explain(Request).
perform(check, Request) :-
    check(Request).
perform(cited, Request) :-
    finish_with_citations(Request).
perform(references, Request) :-
    report_references(Request).
perform(rename, Request) :-
    report_renaming(Request).
perform(import, Request) :-
    replay_journal(Request).
perform(render, Request) :-
    render_clauses(Request).
