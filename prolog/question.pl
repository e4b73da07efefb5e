/** <module> The goal of a request, and the what-if that it runs under */

:- module(hornbox_question,
          [ lay_over_memory/2,          % +Request, -Module
            request_goal/4              % +Request, +Module, -Goal, -Bindings
          ]).
:- use_module(library(lists), [member/2]).
:- use_module(clauses, [compilable/3]).
:- use_module(host, [field/3, refuse/3]).
:- use_module(memories, [address_memory/2]).
:- use_module(json_values, [data_term/4]).
:- use_module(packs/packs, [lay_pack/1]).
:- use_module(patterns, [hide_matches/2]).
:- use_module(program, [load_program/3]).
:- use_module(reader, [read_goal/4]).

%!  lay_over_memory(+Request, -Module) is det.
%   Changes the addressed memory in this view.
lay_over_memory(Request, Module) :-
    address_memory(Request, Module),
    % The image was copied with its random state.
    hornbox_shim:entropy(Seed),
    set_random(seed(Seed)),
    '$set_typein_module'(Module),
    '$set_source_module'(Module),
    forall(( field(Request, packs, Packs), member(Name, Packs), atom_string(Pack, Name) ), lay_pack(Pack)),
    (   field(Request, without, Patterns)
    ->  hide_matches(Module, Patterns)
    ;   true
    ),
    (   field(Request, program, Program)
    ->  load_program(Module, program, Program)
    ;   true
    ).

%!  request_goal(+Request, +Module, -Goal, -Bindings) is det.
request_goal(Request, Module, Goal, Bindings) :-
    (   field(Request, goal_data, Data)
    ->  data_term(Data, Written, [], Bindings)
    ;   field(Request, goal, Text),
        read_goal(Text, Module, Written, Bindings)
    ),
    (   callable(Written)
    ->  compilable(Module, (goal :- Written), Clause)
    ;   refuse(invalid_argument, "A goal is a call such as parent(X, bob), not a lone variable, number \c
                                  or string. A predicate's name starts with a lower-case letter.", [])
    ),
    (   Clause = (goal :- Expanded)
    ->  Goal = Expanded
    ;   Goal = true
    ).
