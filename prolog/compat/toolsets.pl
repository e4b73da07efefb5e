/** <module> How the toolsets of other systems bend a question */

:- module(hornbox_toolsets, []).
:- use_module(library(lists), [member/2]).
:- use_module('../base/host', [atom_field/3, field/3, warn/2]).
:- use_module('../base/json_values', [data_term/2]).
:- use_module('../solve/last_resort', []).
:- use_module('../memory/memories', [addressed_module/1, module_home/2]).
:- use_module(packs, [lay_pack/1]).
:- use_module('../memory/predicates', [memory_predicate/3]).
:- use_module('../solve/what_if', []).
:- use_module('../memory/aliases', [alias/2]).
:- use_module('../base/reader', [read_goal/4]).
:- use_module('../memory/errors/unknown_predicates', [unknown_message/3]).

:- multifile
    hornbox_what_if:before_program/2,
    hornbox_what_if:written_goal/5,
    hornbox_last_resort:define_unknown/2.

:- dynamic
    is_lenient/0.

%   As in swipl-mcp-server: the memory is knowledge_base too, and an unknown predicate fails.
hornbox_what_if:before_program(Request, Home) :-
    field(Request, lenient, true),
    assertz(is_lenient),
    forall(\+ alias(knowledge_base, _), set_module(knowledge_base:base(Home))).
hornbox_what_if:before_program(Request, Home) :-
    field(Request, directives, Directives),
    member(Data, Directives),
    data_term(Data, Directive),
    Home:Directive.
hornbox_what_if:before_program(Request, _) :-
    field(Request, packs, Packs),
    member(Name, Packs),
    atom_string(Pack, Name),
    lay_pack(Pack).

hornbox_last_resort:define_unknown(Caller, Indicator) :-
    is_lenient,
    once(( Caller == knowledge_base ; module_home(Caller, _) ; alias(_, Caller) )),
    addressed_module(Home),
    unknown_message(Home, Indicator, Message),
    warn("~w It counts as false here.", [Message]),
    dynamic(Caller:Indicator).

%   For a declared tool, text that is not a goal of the rules is the arguments of its predicate.
hornbox_what_if:written_goal(Request, Text, Module, Goal, Bindings) :-
    atom_field(Request, predicate, Name),
    (   split_string(Text, "", " \t\r\n", [""])
    ->  Goal-Bindings = Name-[]
    ;   read_goal(Text, Module, Term, Bindings),
        comma_items(Term, Items),
        (   Items = [First|_],
            ( is_goal(Module, First) ; Items = [_], compound(First), \+ defines(Module, Name/1) ),
            \+ ( length(Items, Count), Count > 1, defines(Module, Name/Count), atom(First) )
        ->  Goal = Term
        ;   Goal =.. [Name|Items]
        )
    ).

defines(Module, Indicator) :-
    module_home(Module, Home),
    memory_predicate(Home, _, Indicator).

comma_items((First, Rest), Items) =>
    Items = [First|Others],
    comma_items(Rest, Others).
comma_items(Last, Items) =>
    Items = [Last].

is_goal(Module, Term) :-
    callable(Term),
    functor(Term, Name, Arity, _),
    (   defines(Module, Name/Arity)
    ->  true
    ;   compound(Term),
        \+ is_list(Term),
        ( Name \== (-), predicate_property(Module:Term, defined) ; defines(Module, Name/_) )
    ->  true
    ).
