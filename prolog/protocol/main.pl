/** <module> The guest's entry point */

:- module(hornbox_main,
          [ serve/1                     % :GetRequest
          ]).
:- use_module(errors, [report_error/1]).
:- use_module('../explain/check', [check/1]).
:- use_module('../explain/explain', [explain/1, finish_with_citations/1]).
:- use_module(host, [atom_field/3, forget_warnings/0, read_request/1, refuse/3]).
:- use_module('../memory/indexes', [settle_image/1]).
:- use_module('../load/intake').
:- use_module('../compat/journal', [replay_journal/1]).
:- use_module('../memory/patterns', [report_matches/1]).
:- use_module('../compat/refactor', [report_references/1, report_renaming/1]).
:- use_module('../memory/schema').
:- use_module('../solve/solve', [query/1]).
:- use_module('../memory/stored', [apply_change/2]).

%!  serve is nondet.
%   Called by the shim for each request. Succeeding pauses the request; failing ends it.
serve :-
    serve(read_request).

:- meta_predicate serve(1).

%!  serve(:GetRequest) is nondet.
serve(GetRequest) :-
    catch(( call(GetRequest, Request),
            forget_warnings,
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
handle(Operation, Request) :-
    (   perform(Operation, Request)
    ->  fail
    ;   refuse(exception, "Hornbox's runtime failed to handle `~w`. This is a bug. Nothing was lost.", [Operation])
    ).

perform(change, Request) :-
    atom_field(Request, action, Action),
    apply_change(Action, Request).
perform(settle, Request) :-
    settle_image(Request).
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
