/** <module> The goal of a request, and the what-if that it runs under */

:- module(hornbox_question,
          [ lay_over_memory/2,          % +Request, -Module
            request_goal/4              % +Request, +Module, -Goal, -Bindings
          ]).
:- use_module(library(lists), [member/2]).
:- use_module('../load/arithmetic', [note_source_text/1]).
:- use_module('../memory/clauses', [compilable/3]).
:- use_module('../protocol/host', [atom_field/3, field/3, refuse/3, warn/2]).
:- use_module('../load/libraries', [autoloadable/2]).
:- use_module('../memory/memories', [address_memory/2, memory_module/2, own_predicate/2]).
:- use_module('../protocol/json_values', [data_term/2, data_term/4]).
:- use_module('../compat/packs', [lay_pack/1]).
:- use_module('../memory/patterns', [hide_matches/2]).
:- use_module('../load/program', [load_program/3]).
:- use_module('../load/reader', [read_goal/4]).
:- use_module(unknown, [unknown_message/3]).

%!  lay_over_memory(+Request, -Module) is det.
%   Changes the addressed memory in this view.
lay_over_memory(Request, Module) :-
    address_memory(Request, Module),
    % The image was copied with its random state.
    hornbox_shim:entropy(Seed),
    set_random(seed(Seed)),
    '$set_typein_module'(Module),
    '$set_source_module'(Module),
    (   field(Request, lenient, true)
    ->  be_lenient(Module)
    ;   true
    ),
    forall(( field(Request, directives, Directives), member(Data, Directives), data_term(Data, Directive) ),
           Module:Directive),
    forall(( field(Request, packs, Packs), member(Name, Packs), atom_string(Pack, Name) ), lay_pack(Pack)),
    forall(field(Request, goal, Text), note_source_text(Text)),
    (   field(Request, without, Patterns)
    ->  hide_matches(Module, Patterns)
    ;   true
    ),
    (   field(Request, program, Program)
    ->  (   atom_field(Request, program_label, Label)
        ->  true
        ;   Label = program
        ),
        load_program(Module, Label, Program)
    ;   true
    ).

%   As in swipl-mcp-server: the memory is knowledge_base too, and an unknown predicate fails.
be_lenient(Module) :-
    (   memory_module(knowledge_base, _)
    ->  true
    ;   set_module(knowledge_base:base(Module))
    ),
    assertz((user:exception(undefined_predicate, Indicator, retry) :- fail_with_warning(Module, Indicator))).

fail_with_warning(Module, Indicator) :-
    strip_module(user:Indicator, Caller, Name/Arity),
    ( Caller == knowledge_base ; memory_module(_, Caller) ),
    \+ autoloadable(Name/Arity, _),
    !,
    unknown_message(Module, Name/Arity, Message),
    warn("~w It counts as false here.", [Message]),
    dynamic(Caller:Name/Arity).

%!  request_goal(+Request, +Module, -Goal, -Bindings) is det.
request_goal(Request, Module, Goal, Bindings) :-
    (   field(Request, goal_data, Data)
    ->  data_term(Data, Written, [], Bindings)
    ;   field(Request, goal, Text),
        written_goal(Request, Text, Module, Written, Bindings)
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

%   For a declared tool, text that is not a goal of the rules is the arguments of its predicate.
written_goal(Request, Text, Module, Goal, Bindings) :-
    (   atom_field(Request, predicate, Name)
    ->  (   split_string(Text, "", " \t\r\n", [""])
        ->  Goal-Bindings = Name-[]
        ;   read_goal(Text, Module, Term, Bindings),
            comma_items(Term, Items),
            (   Items = [First|_],
                ( is_goal(Module, First) ; Items = [_], compound(First), \+ own_predicate(Module, Name/1) ),
                \+ ( length(Items, Count), Count > 1, own_predicate(Module, Name/Count), atom(First) )
            ->  Goal = Term
            ;   Goal =.. [Name|Items]
            )
        )
    ;   read_goal(Text, Module, Goal, Bindings)
    ).

comma_items((First, Rest), Items) =>
    Items = [First|Others],
    comma_items(Rest, Others).
comma_items(Last, Items) =>
    Items = [Last].

is_goal(Module, Term) :-
    callable(Term),
    functor(Term, Name, Arity, _),
    (   own_predicate(Module, Name/Arity)
    ->  true
    ;   compound(Term),
        \+ is_list(Term),
        ( Name \== (-), predicate_property(Module:Term, defined) ; own_predicate(Module, Name/_) )
    ->  true
    ).
