/** <module> The guest's entry point */

:- module(hornbox_main, []).
:- use_module(errors, [report_error/1]).
:- use_module(host, [atom_field/3, forget_warnings/0, read_request/1]).
:- use_module(solve, [query/1]).

%!  serve is nondet.
%   Called by the shim for each request. Succeeding pauses the request; failing ends it.
serve :-
    catch(( read_request(Request),
            forget_warnings,
            atom_field(Request, op, Operation),
            handle(Operation, Request)
          ),
          Exception,
          ( report_error(Exception),
            fail
          )).

handle(query, Request) :-
    query(Request).
