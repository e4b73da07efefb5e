/** <module> First calls, made ahead of time

The first call of a predicate links it and builds its index, and a library loads its own imports
only when it needs them. A view throws all that away, so it is done once, before the first image.
*/

:- module(hornbox_warm_up,
          [ warm_up/0
          ]).
:- use_module(library(lists), [member/2]).
:- use_module(library(ordsets), [ord_subtract/3]).
:- use_module(solve/answers, [answer_json/4]).
:- use_module(memory/errors/errors, [describe_error/4]).
:- use_module(base/host, [event_text/3]).
:- use_module(requests/main, [serve/1]).
:- use_module(memory/memories, [memory_module/2, module_home/2]).
:- use_module(memory/aliases, [list_memories/2]).
:- use_module(base/reader, [read_goal/4]).
:- use_module(solve/solve, [solution/3]).
:- use_module(solve/stray_modules, [note_settled_modules/0]).
:- use_module(engine/libraries, [trust_library_index/0]).
:- use_module(engine/compiler, [keeping_modules/1]).

%!  warm_up is det.
warm_up :-
    forall(sample(Library, Text), run_sample(Library, Text)),
    leaving_no_trace(forall(sample_request(Request), \+ serve(=(Request)))),
    abolish_all_tables,
    list_memories([default], []),
    note_settled_modules,
    trust_library_index,
    garbage_collect_clauses,
    garbage_collect_atoms.

sample(lists, "member(X, [a, \"b\", 1.5, f(_)]), append([X], [], Y), length(Y, _), last(Y, _)").
sample(lists, "sum_list([1], _), max_list([1], _), nth1(1, [a], _), numlist(1, 2, _), list_to_set([a], _)").
sample(apply, "foldl([A, B, C]>>(C is A + B), [1], 0, X), maplist(succ, [X], _), include(atom, [a], _)").
sample(aggregate, "aggregate_all(max(X), member(X, [1]), _), aggregate(count, X^member(X, [1]), _)").
sample(clpfd, "[X, Y] ins 1..3, X #< Y, all_different([X, Y]), sum([X, Y], #=, 3), label([X]), _ #> 1").
sample(clpq, "{X = 2 * Y + 1, Y = 3 / 2, Z > X, W = Z * V}").
sample(dif, "dif(X, a)").
sample(lists, "X is foo + 1").
sample(lists, "membr(_, _)").
sample(lists, "X = (").

run_sample(Library, Text) :-
    atom_concat(hornbox_sample_, Library, Module),
    set_module(Module:base(system)),
    use_module(Module:library(Library)),
    catch(forall(( read_goal(Text, Module, Goal, Bindings),
                   solution(Module:Goal, _, _)
                 ),
                 ( answer_json(Module, text, Bindings, Pairs),
                   event_text(answer, object(Pairs), _)
                 )),
          Exception,
          describe_error(Exception, _, _, _)).

sample_request(_{op: "query", memory: "warm up", hints: true, restarts: true,
                 goal: Goal, program: Program, program_label: "warm up"}) :-
    Program = "age(ann, 30). age('Bo B', 4). pair(a-1, [x]).\n\c
               adult(Name) :- age(Name, Age), Age >= 18, \\+ Name = x, ( Age > 1 -> _ is Age + 1 ; true ).\n\c
               below(X, Y) :- age(X, Y).\nbelow(X, Y) :- age(X, Z), below(Z, Y).",
    member(Goal, [ "adult(Who), findall(A, age(_, A), All), X = 1, member(_, [X, 2])", "below(nobody, _)", "adult('Bo B')",
                   "age(\"Ann\", 1.5)", "age(4, _)", "aggregate_all(count, age(bo, _), N)", "adult(ann)" ]).

%   Goal gets a memory of its own. The clauses and global variables that it leaves are taken away.
leaving_no_trace(Goal) :-
    findall(Clause, state_clause(Clause), Before),
    findall(Name, nb_current(Name, _), Variables),
    Home = hornbox_sample_memory,
    set_module(Home:base(system)),
    assertz(memory_module('warm up', Home)),
    assertz(module_home(Home, Home)),
    keeping_modules(( call(Goal), unload_file('warm up') )),
    forall(( nb_current(Name, _), sub_atom(Name, 0, _, _, hornbox_), \+ memberchk(Name, Variables) ), nb_delete(Name)),
    sort(Before, Kept),
    findall(Clause, state_clause(Clause), Now),
    sort(Now, All),
    ord_subtract(All, Kept, New),
    forall(member(Clause, New), erase(Clause)).

state_clause(Clause) :-
    current_module(Module),
    sub_atom(Module, 0, _, _, hornbox_),
    current_predicate(_, Module:Head),
    predicate_property(Module:Head, dynamic),
    \+ predicate_property(Module:Head, imported_from(_)),
    clause(Module:Head, _, Clause).
