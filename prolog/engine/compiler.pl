/** <module> The state of the engine's own loader */

:- module(hornbox_compiler,
          [ source_module/1,            % -Module
            work_in_module/1,           % +Module
            keeping_modules/1,          % :Goal
            record_clause/4,            % +Owner, +Location, +Clause, -Reference
            record_clause/3,            % +Owner, +Location, +Clause
            run_declaration/2,          % +Module, +Directive
            is_being_loaded/1,          % +Stream
            included_file/2,            % +File, -Included
            main_goal/3,                % ?File, -Line, -Goal
            forget_search_results/1,    % :IsStale
            is_bookkeeping/1,           % +Clause
            is_dict_expansion/1         % +Reference
          ]).
:- use_module(library(lists), [member/2]).

:- meta_predicate
    keeping_modules(0),
    forget_search_results(1).

%!  source_module(-Module) is det.
%   Where a clause with no module of its own would go.
source_module(Module) :-
    '$current_source_module'(Module).

%!  work_in_module(+Module) is det.
%   Its operators and flags apply to whatever is read, printed and loaded from now on.
work_in_module(Module) :-
    '$set_typein_module'(Module),
    '$set_source_module'(Module).

%!  keeping_modules(:Goal) is semidet.
%   Undoes any work_in_module/1 of Goal.
keeping_modules(Goal) :-
    '$current_typein_module'(Typein),
    '$current_source_module'(Source),
    call_cleanup(once(Goal), ( '$set_typein_module'(Typein), '$set_source_module'(Source) )).

%!  record_clause(+Owner, +Location, +Clause) is det.
%!  record_clause(+Owner, +Location, +Clause, -Reference) is det.
%   Adds Clause as a clause of the file Owner. Location is File:Line, or `-` for the term just read.
record_clause(Owner, Location, Clause) :-
    '$record_clause'(Clause, Owner, Location).

record_clause(Owner, Location, Clause, Reference) :-
    '$record_clause'(Clause, Owner, Location, Reference).

%!  run_declaration(+Module, +Directive) is semidet.
%   Runs one such as dynamic/1 as a file's directive, which is not quite as a goal.
run_declaration(Module, Directive) :-
    ( '$pattr_directive'(Directive, Module) -> true ; Module:Directive ).

%!  is_being_loaded(+Stream) is nondet.
is_being_loaded(Stream) :-
    '$load_input'(_, Stream).

%!  included_file(+File, -Included) is nondet.
included_file(File, Included) :-
    system:'$included'(File, _, Included, _).

%!  main_goal(?File, -Line, -Goal) is nondet.
%   File has `:- initialization(Goal, main)` or the same with `program`.
main_goal(File, Line, Goal) :-
    system:'$init_goal'(when(When), Goal, File:Line),
    memberchk(When, [main, program]).

%!  forget_search_results(:IsStale) is det.
%   The engine looks again for each file that IsStale.
forget_search_results(IsStale) :-
    forall(( member(Found, ['$resolved_source_path_db'(_, _, File), '$search_path_file_cache'(_, _, File)]),
             clause(system:Found, true, Clause),
             call(IsStale, File)
           ),
           erase(Clause)).

%!  is_bookkeeping(+Clause) is semidet.
%   The loader stores Clause for itself.
is_bookkeeping(Clause) :-
    member(Form, [system:'$load_context_module'(_, _, _), system:'$init_goal'(_, _, _), system:'$included'(_, _, _, _)]),
    subsumes_term(Form, Clause),
    !.

%!  is_dict_expansion(+Reference) is semidet.
%   This clause of term_expansion/2,4 is the engine's own, for functions on dicts.
is_dict_expansion(Reference) :-
    clause_property(Reference, module('$dicts')).
