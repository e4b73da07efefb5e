/** <module> The guest's entry point */

:- module(hornbox_main,
          [ serve/1                     % :GetRequest
          ]).
:- use_module(changes, [apply_change/2]).
:- use_module(check, [check/1]).
:- use_module('../review/collecting', [collect_answers/1, collected_goal/2, show_answers/1]).
:- use_module('../decide/claims', []).
:- use_module('../decide/decide', [decide/1]).
:- use_module('../decide/versions', [compare_versions/3]).
:- use_module('../memory/decimals', [use_notation_of/1]).
:- use_module('../analyse/dependencies', [forget_dependencies/0, settle_dependencies/0]).
:- use_module('../review/documents', [list_documents/1, list_found/1]).
:- use_module('../review/exact', [exact_step/2]).
:- use_module('../load/entries', [report_loaded_by_others/1]).
:- use_module('../explain/explain', [explain/1, finish_with_citations/1]).
:- use_module('../review/export', [export_memory/1, render_clauses/1]).
:- use_module('../gate/judging', [gate_step/2]).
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
:- use_module('../solve/clock', [begin_clock/1]).
:- use_module('../solve/plans/names', [forget_plans/0]).
:- use_module('../solve/plans/switching', [watch_large_goals/0]).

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
            forget_plans,
            begin_clock(Request),
            atom_field(Request, op, Operation),
            handle(Operation, Request)
          ),
          Exception,
          ( report_error(Exception),
            fail
          )).

handle(Operation, Request) :-
    (   pausing(Operation, Handler)
    ->  call(Handler, Request)
    ;   single(Operation, Handler),
        call(Handler, Request)
    ->  fail
    ;   refuse(exception, "Hornbox's runtime failed to handle `~w`. This is a bug. Nothing was lost.", [Operation])
    ).

%   These succeed to pause, with more to give.
pausing(query, query).
pausing(tabulate, tabulate).
pausing(export, export_memory).
pausing(collect, collect_answers).
pausing(inventory, report_inventory).
pausing(documents, list_documents).
pausing(exact, in_step(step, exact_step)).

single(change, in_step(action, apply_change)).
single(purge, in_step(step, purge_step)).
single(settle, settle).
single(load, with_new_rules(load_source)).
single(load_table, with_new_rules(load_table)).
single(complete, complete_tables).
single(entries, report_loaded_by_others).
single(lay_over, lay_over_for_next).
single(begin_reading, begin_reading).
single(read_batch, read_batch).
single(read_rows, read_rows).
single(match, report_matches).
single(match_file, report_file_matches).
single(predicates, list_predicates).
single(clauses, list_clauses).
single(explain, explain).
single(decide, decide).
single(check, check).
single(gate, in_step(step, gate_step)).
single(cited, finish_with_citations).
single(references, report_references).
single(rename, report_renaming).
single(import, replay_journal).
single(render, render_clauses).
single(constraints, report_constraints).
single(suspects, report_suspects).
single(fresh, report_fresh).
single(violations, report_violations).
single(list_tests, list_tests).
single(run_test, run_test).
single(show_answers, show_answers).
single(compare, compare_collected).
single(digests, report_digests).
single(found, list_found).

in_step(Key, Handler, Request) :-
    atom_field(Request, Key, Step),
    call(Handler, Step, Request).

compare_collected(Request) :-
    collected_goal(Goal, Bindings),
    compare_versions(Request, Goal, Bindings).

with_new_rules(Load, Request) :-
    forget_dependencies,
    call(Load, Request).

settle(Request) :-
    use_notation_of(user),
    settle_shared_tables,
    settle_dependencies,
    settle_image(Request),
    watch_large_goals,
    note_settled_modules.
