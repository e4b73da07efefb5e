/** <module> What the caller probably meant by an unknown predicate */

:- module(hornbox_unknown_predicates,
          [ unknown_message/3,          % +Module, +Indicator, -Message
            near_predicates/3,          % +Module, +Indicator, -Near
            near_own_predicate/3        % +Module, +Indicator, -Scored
          ]).
:- use_module(library(apply), [foldl/4, foldl/6, maplist/3]).
:- use_module(library(lists), [last/2, list_to_set/2, member/2, numlist/3]).
:- use_module(library(pairs), [pairs_values/2]).
:- use_module(library(solution_sequences), [limit/2]).
:- use_module('../../engine/libraries', [autoloadable/2, importable/2, library_module/1]).
:- use_module('../memories', [addressed_module/1, memory_module/2, module_home/2]).
:- use_module('../predicates', [emptied_predicate/2, memory_predicate/3, own_predicate/2]).
:- use_module('../aliases', [alias_home/2, is_mounted/1]).
:- use_module('../../base/host', [tool_advice/3]).

%!  unknown_message(+Module, +Indicator, -Message:string) is det.
unknown_message(Called, Indicator, Message) :-
    (   alias_home(Called, Home)
    ->  Module = Home
    ;   Module = Called
    ),
    shown_indicator(Module, Indicator, Shown),
    once(advice(Module, Indicator, Advice)),
    format(string(Message), "Unknown predicate ~q. ~w", [Shown, Advice]).

shown_indicator(Module, Indicator, Shown) :-
    (   ( addressed_module(Module) ; Module == user ; module_property(Module, class(system)) )
    ->  Shown = Indicator
    ;   memory_module(Memory, Module)
    ->  Shown = Memory:Indicator
    ;   Shown = Module:Indicator
    ).

advice(_, Name/_, "This build has no threads, sockets or processes.") :-
    member(Prefix, [thread_create, thread_send, thread_join, mutex_, message_queue_, concurrent,
                    first_solution, tcp_, process_create, http_open, http_get]),
    sub_atom(Name, 0, _, _, Prefix).
advice(Module, _, Advice) :-
    \+ module_home(Module, _),
    \+ is_mounted(Module),
    \+ library_module(Module),
    \+ memberchk(Module, [user, system]),
    \+ module_property(Module, file(_)),
    tool_advice("No memory named ~q is mounted; the `memories` tool lists and mounts them.", "There is no module ~q.", Format),
    format(string(Advice), Format, [Module]).
advice(Module, Indicator, Advice) :-
    findall(Sentence, suggestion(Module, Indicator, Sentence), Sentences),
    Sentences \== [],
    atomic_list_concat(Sentences, ' ', Advice).
advice(_, Name/1, "Give the goal that is inside it, alone.") :-
    memberchk(Name, [why, why_not, whynot, explain, query, prove]).
advice(_, Indicator, Advice) :-
    tool_advice(": `remember` keeps them, and a `program` lasts for one call", " in the program", Where),
    format(string(Advice), "Give it clauses~w. Or declare `:- dynamic ~q.` if having none should mean false.",
           [Where, Indicator]).

suggestion(Module, Indicator, Sentence) :-
    near_predicates(Module, Indicator, Near),
    Near \== [],
    maplist(term_string, Near, Texts),
    atomic_list_concat(Texts, ', ', Listed),
    format(string(Sentence), "Did you mean ~w?", [Listed]).
suggestion(_, Indicator, Sentence) :-
    once(importable(Indicator, Library)),
    format(string(Sentence), "library(~w) defines it: add `:- use_module(library(~w)).` to the program.",
           [Library, Library]).
suggestion(Module, Name/Arity, Sentence) :-
    module_home(Module, Home),
    limit(3, ( memory_predicate(Home, Other, Name/Arity), Other \== Module, Other \== Home )),
    format(string(Sentence), "Module ~q has it: call ~q:~q(…).", [Other, Other, Name]).

%!  near_predicates(+Module, +Indicator, -Near:list) is det.
%   The memory's own predicates come first; the library is searched only when none is near.
near_predicates(Module, Name/Arity, Near) :-
    findall(Found, near_own_predicate(Module, Name/Arity, Found), Own),
    (   ( Own \== [] ; importable(Name/Arity, _) )
    ->  Scored = Own
    ;   findall(Distance-Candidate, near_built_in(Name/Arity, Candidate, Distance), Scored)
    ),
    keysort(Scored, Sorted),
    pairs_values(Sorted, Ranked),
    list_to_set(Ranked, Distinct),
    findall(Candidate, limit(4, member(Candidate, Distinct)), Near).

%!  near_own_predicate(+Module, +Indicator, -Scored:pair) is nondet.
near_own_predicate(Module, Indicator, Distance-Candidate) :-
    Budget = budget(300),
    (   module_home(Module, Home)
    ->  ( memory_predicate(Home, _, Candidate) ; emptied_predicate(Home, Candidate) )
    ;   own_predicate(Module, Candidate)
    ),
    Candidate \== Indicator,
    distance(Indicator, Candidate, Budget, Distance).

near_built_in(Name/Arity, Other/OtherArity, Distance) :-
    (   current_predicate(system:Other/OtherArity)
    ;   autoloadable(Other/OtherArity, _)
    ),
    (   Other == Name
    ->  OtherArity \== Arity,
        Distance = 0
    ;   OtherArity == Arity,
        atom_length(Name, Length),
        Length > 3,
        \+ sub_atom(Other, 0, _, _, $),
        dwim_match(Name, Other),
        Distance = 1
    ).

distance(Name/Arity, Other/OtherArity, Budget, Edits-ArityGap) :-
    ArityGap is abs(Arity - OtherArity),
    atom_length(Name, Length),
    atom_length(Other, OtherLength),
    (   Name == Other
    ->  Edits = 0
    ;   dwim_match(Name, Other)
    ->  Edits = 1
    ;   Length < 60,
        abs(Length - OtherLength) =< 2,
        shares_a_third(Name, Length, Other),
        spend(Budget),
        edit_distance(Name, Other, Edits),
        Edits =< min(2, Length // 3)
    ->  true
    ;   min(Length, OtherLength) >= 4,
        ( sub_atom(Name, _, _, _, Other) ; sub_atom(Other, _, _, _, Name) )
    ->  Edits = 3
    ).

%   Two edits leave one of three parts whole. Counting edits is slow, so it is kept for few names.
shares_a_third(Name, Length, Other) :-
    Third is Length // 3,
    between(0, 2, Part),
    Start is Part * Third,
    sub_atom(Name, Start, Third, _, Piece),
    sub_atom(Other, _, _, _, Piece),
    !.

spend(Budget) :-
    arg(1, Budget, Left),
    succ(Fewer, Left),
    nb_setarg(1, Budget, Fewer).

edit_distance(From, To, Distance) :-
    atom_chars(From, FromChars),
    atom_chars(To, ToChars),
    length(ToChars, Width),
    numlist(0, Width, FirstRow),
    foldl(next_row(ToChars), FromChars, FirstRow, LastRow),
    last(LastRow, Distance).

next_row(ToChars, Char, [Corner|Above], [First|Row]) :-
    First is Corner + 1,
    foldl(next_cell(Char), ToChars, Above, Row, Corner-First, _).

next_cell(Char, ToChar, Above, Cell, Corner-Left, Above-Cell) :-
    (   Char == ToChar
    ->  Cell = Corner
    ;   Cell is 1 + min(Corner, min(Left, Above))
    ).
