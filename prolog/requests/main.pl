/** <module> The guest's entry point */

:- module(hornbox_main,
          [ serve/1                     % :GetRequest
          ]).
:- use_module(changes, [apply_change/2]).
:- use_module(check, [check/1]).
:- use_module('../review/collecting', [collect_answers/1, show_answers/1]).
:- use_module('../decide/decide', [decide/1]).
:- use_module('../memory/decimals', [use_notation_of/1]).
:- use_module('../analyse/dependencies', [forget_dependencies/0, settle_dependencies/0]).
:- use_module('../review/documents', [list_documents/1, list_found/1]).
:- use_module('../review/exact', [exact_step/2]).
:- use_module('../load/entries', [report_loaded_by_others/1]).
:- use_module('../explain/explain', [explain/1, finish_with_citations/1]).
:- use_module('../review/export', [export_memory/1, render_clauses/1]).
:- use_module('../hints/outcomes', []).
:- use_module('../base/hint_events', [begin_hints/1]).
:- use_module('../base/host', [atom_field/3, begin_warnings/1, read_request/1, refuse/3]).
:- use_module('../memory/indexes', [settle_image/1]).
:- use_module(remembering).
:- use_module('../review/inventory', [report_digests/1, report_inventory/1]).
:- use_module('../compat/journal', [replay_journal/1]).
:- use_module('../load/loader', [load_source/1]).
:- use_module('../load/clauses/patterns', [report_file_matches/1, report_matches/1]).
:- use_module('../review/purging', [purge_step/2]).
:- use_module('../solve/what_if', [lay_over_for_next/1]).
:- use_module('../compat/refactor', [report_references/1, report_renaming/1]).
:- use_module(error_reports, [report_error/1]).
:- use_module('../load/clauses/schema', [list_clauses/1, list_predicates/1]).
:- use_module('../solve/shared_tables', [complete_tables/1, settle_shared_tables/0]).
:- use_module('../solve/solve', [query/1]).
:- use_module('../solve/stray_modules', [note_settled_modules/0]).
:- use_module('../constraints/suspects', [report_constraints/1, report_fresh/1, report_suspects/1, report_violations/1]).
:- use_module('../load/tables', [load_table/1]).
:- use_module('../solve/tabulate', [tabulate/1]).
:- use_module('../compat/toolsets', []).
:- use_module('../review/unit_tests', [list_tests/1, run_test/1]).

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
handle(collect, Request) :-
    !,
    collect_answers(Request).
handle(inventory, Request) :-
    !,
    report_inventory(Request).
handle(documents, Request) :-
    !,
    list_documents(Request).
handle(exact, Request) :-
    !,
    atom_field(Request, step, Step),
    exact_step(Step, Request).
handle(Operation, Request) :-
    (   perform(Operation, Request)
    ->  fail
    ;   refuse(exception, "Hornbox's runtime failed to handle `~w`. This is a bug. Nothing was lost.", [Operation])
    ).

perform(change, Request) :-
    atom_field(Request, action, Action),
    apply_change(Action, Request).
perform(settle, Request) :-
    use_notation_of(user),
    settle_shared_tables,
    settle_dependencies,
    settle_image(Request),
    note_settled_modules.
perform(load, Request) :-
    forget_dependencies,
    load_source(Request).
perform(load_table, Request) :-
    forget_dependencies,
    load_table(Request).
perform(complete, Request) :-
    complete_tables(Request).
perform(entries, Request) :-
    report_loaded_by_others(Request).
perform(lay_over, Request) :-
    lay_over_for_next(Request).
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
perform(decide, Request) :-
    decide(Request).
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
perform(constraints, Request) :-
    report_constraints(Request).
perform(suspects, Request) :-
    report_suspects(Request).
perform(fresh, Request) :-
    report_fresh(Request).
perform(violations, Request) :-
    report_violations(Request).
perform(list_tests, Request) :-
    list_tests(Request).
perform(run_test, Request) :-
    run_test(Request).
perform(show_answers, Request) :-
    show_answers(Request).
perform(digests, Request) :-
    report_digests(Request).
perform(found, Request) :-
    list_found(Request).
perform(purge, Request) :-
    atom_field(Request, step, Step),
    purge_step(Step, Request).
