/** <module> One solution as JSON

A value is quoted text that reads back as the same term, or JSON that is as exact. Residual
constraints are part of the answer.
*/

:- module(hornbox_answers,
          [ answer_json/4,              % +Module, +Style, +Bindings, -Pairs
            page_size/1                 % -Characters
          ]).
:- use_module(library(apply)).
:- use_module(library(lists), [append/3, member/2, sum_list/2]).
:- use_module(library(option), [merge_options/3]).
:- use_module(library(prolog_stream), [open_prolog_stream/4]).
:- use_module(library(terms), [mapargs/3]).
:- use_module('../base/host', [warn/3]).
:- use_module('../base/messages', [name_variables/3, without_overrides/2]).
:- use_module('../base/json_values', [term_json/3]).
:- use_module('../engine/factoring', [shared_parts/3]).

%!  page_size(-Characters) is det.
page_size(16_000).

%!  answer_json(+Module, +Style, +Bindings, -Pairs) is det.
%   Pairs are the members of the answer's JSON object. Style is `text`, `json`, `toplevel` for text
%   that can stand after `X = `, or `every_text` or `every_json` to leave out no variable.
answer_json(Module, Style, Bindings, Pairs) :-
    findall(Found, answer_pairs(Module, Style, Bindings, Found), [Pairs]).

answer_pairs(Module, Every, Bindings, Pairs) :-
    atom_concat(every_, Style, Every),
    !,
    copy_term_nat(Bindings, Plain),
    without_cycles(Plain-[], Finite-_, _, CycleNames),
    name_variables(Finite-Finite, CycleNames, Names),
    write_options(Style, Module, Names, Options),
    rendered(Style, Options, Finite, [], Pairs).
answer_pairs(Module, Style, Bindings0, Pairs) :-
    exclude(hidden_value, Bindings0, Bindings1),
    without_constraints(Bindings0, Bindings1, Bindings2, Constraints0),
    without_cycles(Bindings2-Constraints0, Bindings-Constraints1, Cycles, CycleNames),
    append(Cycles, Constraints1, Constraints2),
    maplist(unqualified(Module), Constraints2, Constraints),
    partition(hidden, Bindings, Hidden, Visible),
    append(Visible, Hidden, ByPreference),
    foldl(first_name, ByPreference, CycleNames, Given),
    include(says_something(Given), Visible, Shown),
    name_variables(Shown-Constraints, Given, Names),
    write_options(Style, Module, Names, Options),
    rendered(Style, Options, Shown, Constraints, Pairs),
    !.

hidden(Name=_) :-
    sub_atom(Name, 0, _, _, '_').

hidden_value(Name=Value) :-
    nonvar(Value),
    hidden(Name=Value).

first_name(Name=Value, Names0, Names) :-
    (   var(Value),
        \+ ( member(_=Named, Names0), Named == Value )
    ->  Names = [Name=Value|Names0]
    ;   Names = Names0
    ).

says_something(Names, Name=Value) :-
    \+ ( member(Name=Named, Names), Named == Value ).

without_constraints(All, Bindings0, Bindings, Constraints) :-
    term_attvars(All, Constrained),
    phrase(prolog:residual_goals, Stored),
    (   Constrained == []
    ->  Bindings = Bindings0,
        Constraints = Stored
    ;   project(All, Constrained),
        copy_term(Bindings0-Stored-Constrained, Bindings-Collected-_, Attached),
        append(Attached, Collected, Constraints)
    ).

%   As at the toplevel, a solver may eliminate the variables that the goal does not mention.
project(Bindings, Constrained) :-
    term_variables(Bindings, Asked),
    findall(Solver, ( member(Variable, Constrained), solver(Variable, Solver) ), Solvers0),
    sort(Solvers0, Solvers),
    maplist(project_with(Asked, Constrained), Solvers).

project_with(Asked, Constrained, Solver) :-
    (   current_predicate(Solver:project_attributes/2),
        Solver:project_attributes(Asked, Constrained)
    ->  true
    ;   true
    ).

solver(Variable, Solver) :-
    get_attrs(Variable, Attributes),
    attribute_module(Attributes, Solver).

attribute_module(att(Module, _, _), Module).
attribute_module(att(_, _, More), Module) :-
    attribute_module(More, Module).

unqualified(Module, Goal0, Goal) :-
    (   Goal0 = Owner:Plain,
        (   Owner == Module
        ;   predicate_property(Module:Plain, imported_from(Owner))
        )
    ->  Goal1 = Plain
    ;   Goal1 = Goal0
    ),
    mapargs(without_qualifier(Module), Goal1, Goal).

without_qualifier(Module, Argument0, Argument) :-
    (   subsumes_term(Module:_, Argument0)
    ->  Argument0 = _:Argument
    ;   Argument = Argument0
    ).

%   A cyclic value becomes equations, as the toplevel shows it: X = node(X).
without_cycles(Answer0, Answer, Equations, Names) :-
    (   acyclic_term(Answer0)
    ->  Answer = Answer0,
        Equations = [],
        Names = []
    ;   shared_parts(Answer0, Bindings0-Constraints, Shared),
        exclude(inlined, Shared, Cyclic),
        foldl(name_cycle, Bindings0, Bindings, Cyclic-[], Equations-Names),
        Answer = Bindings-Constraints
    ).

inlined(Variable=Value) :-
    unify_with_occurs_check(Variable, Value).

name_cycle(Name=Value0, Name=Value, Cyclic0-Names0, Cyclic-Names) :-
    (   append(Before, [Variable=Cycle|After], Cyclic0),
        Variable == Value0
    ->  Value = Cycle,
        append(Before, After, Cyclic),
        Names = [Name=Variable|Names0]
    ;   Value = Value0,
        Cyclic-Names = Cyclic0-Names0
    ).

write_options(Style, Module, Names, Options) :-
    Exact = [quoted(true), numbervars(false), module(Module), variable_names(Names)],
    (   Style == toplevel
    ->  Options = [priority(699), spacing(next_argument)|Exact]
    ;   Options = [priority(999)|Exact]
    ).

rendered(Style, Options, Shown, Constraints, Pairs) :-
    findall(Length, ( member(_=Value, Shown), text_length(Options, Value, Length) ), Lengths),
    share_of_page(Lengths, Share),
    maplist(value_pair(Style, Options, Share), Shown, Lengths, Values),
    constraint_pairs(Constraints, Options, Residue),
    append(Values, Residue, Pairs).

%   Never more than a page and one, so a huge term costs no more than a small one.
text_length(Options, Value, Length) :-
    page_size(Page),
    (   write_length(Value, Exact, [max_length(Page)|Options])
    ->  Length = Exact
    ;   Length is Page + 1
    ).

%   Short values stay whole, and the long ones share what is left.
share_of_page(Lengths, Share) :-
    page_size(Page),
    length(Lengths, Count),
    Even is Page // max(1, Count),
    partition(>=(Even), Lengths, Short, Long),
    sum_list(Short, Used),
    length(Long, LongCount),
    (   sum_list(Lengths, Total),
        Total =< Page
    ->  Share = Page
    ;   Share is (Page - Used) // max(1, LongCount)
    ).

value_pair(Style, Options, Share, Name=Value, Length, Name-Json) :-
    (   Length > Share
    ->  warn(cut, "The value of ~w is too long for a reply, and is cut at the …. Ask for a part or a \c
                   summary of it, or start its name with _ to leave it out.", [Name]),
        cut_text(Value, Options, Share, Text),
        (   Style == json
        ->  Json = object([cut-Text])
        ;   Json = Text
        )
    ;   Style == json
    ->  term_json(Value, Options, Json)
    ;   format(string(Text), "~W", [Value, Options]),
        without_overrides(Text, Json)
    ).

%   The stream throws its first full buffer, so the rest of the value is never written.
cut_text(Value, Options, Limit, Text) :-
    open_prolog_stream(hornbox_answers, write, Stream, []),
    Bytes is 4 * max(Limit, 16),
    set_stream(Stream, buffer(full)),
    set_stream(Stream, buffer_size(Bytes)),
    catch(( write_term(Stream, Value, Options), flush_output(Stream) ), first_buffer(Start), true),
    catch(close(Stream, [force(true)]), first_buffer(_), true),
    string_concat(Start, "…", Text).

stream_write(_, Buffer) :-
    throw(first_buffer(Buffer)).

stream_close(_).

constraint_pairs([], _, []) :-
    !.
constraint_pairs(Constraints, Options, ['_constraints'-Texts]) :-
    page_size(Page),
    Room is Page // 2,
    merge_options([priority(999)], Options, GoalOptions),
    constraint_texts(Constraints, GoalOptions, Room, Texts).

constraint_texts([], _, _, []).
constraint_texts([Goal|Goals], Options, Room, [Text|Texts]) :-
    (   write_length(Goal, Length, [max_length(Room)|Options])
    ->  format(string(Text), "~W", [Goal, Options]),
        Left is max(0, Room - Length - 3),
        constraint_texts(Goals, Options, Left, Texts)
    ;   length([Goal|Goals], Count),
        format(string(Text), "… and ~D more", [Count]),
        Texts = [],
        warn(cut, "The answer's constraints are cut. Label the variables to get values.", [])
    ).
