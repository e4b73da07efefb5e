/** <module> The call that is judged, and the earlier ones of its conversation

The call itself is `this_call`, and an earlier one is its number in the log. A *word* is an atom, or
open(Starts, Ends, Many) for one that the call does not show. With Many as `true`, it is any number of words.
*/

:- module(hornbox_calls,
          [ take_call/2,                % +Call, +Json
            take_earlier/1,             % +Entries
            has_history/0,
            assume/1,                   % +Facts
            fact/1,                     % ?Fact
            call_row/2,                 % +Goal, -Row
            is_call_goal/1,             % @Goal
            is_open/1,                  % @Term
            unseen/1                    % ?What
          ]).
:- use_module(library(apply), [exclude/3, maplist/3]).
:- use_module(library(lists), [member/2, same_length/2]).
:- use_module(library(occurs), [sub_term/2]).
:- use_module('../base/host', [field/3]).
:- use_module('../base/json_values', [data_term/2]).

:- dynamic
    fact/1,
    has_history/0,
    unseen/1.                           % `earlier` or `open`: a rule has met that, whether or not it caught the ball

%!  is_call_goal(@Goal) is semidet.
is_call_goal(Goal) :-
    compound(Goal),
    compound_name_arity(Goal, Name, Arity),
    memberchk(Name/Arity, [tool/2, argument/3, result/3, runs/3, reads/2, writes/2, writes/3, earlier/2, failed/1]).

%!  take_call(+Call, +Json) is det.
take_call(Call, Json) :-
    forall(json_fact(Call, Json, Fact), assertz(fact(Fact))).

json_fact(Call, Json, tool(Call, Tool)) :-
    field(Json, tool, Given),
    ( is_dict(Given) -> maplist(field(Given), [server, name], Parts), maplist(word, Parts, Words), Tool =.. [mcp|Words] ; word(Given, Tool) ).
json_fact(Call, Json, argument(Call, Path, Value)) :-
    field(Json, arguments, Leaves),
    leaf(Leaves, Path, Value).
json_fact(Call, Json, runs(Call, Program, Arguments)) :-
    field(Json, commands, Commands),
    member(Command, Commands),
    maplist(field(Command), [program, arguments], [Name, Given]),
    maplist(word, [Name|Given], [Program|Arguments]).
json_fact(Call, Json, writes(Call, Program, File)) :-
    field(Json, commands, Commands),
    member(Command, Commands),
    maplist(field(Command), [program, writes], [Name, Files]),
    member(Given, Files),
    maplist(word, [Name, Given], [Program, File]).
json_fact(Call, Json, Fact) :-
    member(Key, [reads, writes]),
    field(Json, Key, Files),
    member(Given, Files),
    word(Given, File),
    Fact =.. [Key, Call, File].

word(Json, Word) :-
    (   is_dict(Json)
    ->  maplist(field(Json), [starts, ends, many], Fields),
        Word =.. [open|Fields]
    ;   atom_string(Word, Json)
    ).

leaf(Leaves, Path, Value) :-
    member([Steps, Json], Leaves),
    data_term(Steps, Path),
    ( Json == null -> Value = open("", "", false) ; data_term(Json, Value) ).

%!  take_earlier(+Entries) is det.
take_earlier(Entries) :-
    assertz(has_history),
    forall(( member(Entry, Entries), maplist(field(Entry), [number, call, failed, result], [Call, Json, Failed, Leaves]) ),
           ( assertz(fact(earlier(Call))),
             take_call(Call, Json),
             forall(Failed == true, assertz(fact(failed(Call)))),
             forall(leaf(Leaves, Path, Value), assertz(fact(result(Call, Path, Value))))
           )).

%!  assume(+Facts) is det.
%   In the place of all others.
assume(Facts) :-
    retractall(fact(_)),
    forall(\+ has_history, assertz(has_history)),
    forall(member(Fact, Facts), assertz(fact(Fact))).

%   For the engine's own run, which ends where it would need what it does not have.
holds(Goal) :-
    call_row(Goal, Row),
    (   is_open(Row)
    ->  \+ ( arg(2, Goal, Asked), arg(2, Row, Own), atom(Asked), atom(Own), Asked \== Own ),
        stop_at(open)
    ;   Goal = Row
    ).

stop_at(What) :-
    assertz(unseen(What)),
    throw(hornbox_error(exception, "The rule needs what the call does not show.", [])).

%!  call_row(+Goal, -Row) is nondet.
%   Row is a fact for the call and the path of Goal. Its other arguments may differ from Goal's, or be open.
call_row(earlier(Call, Other), Row) =>
    ( has_history -> true ; fact(tool(_, _)) -> stop_at(earlier) ; true ),
    ( Call = this_call ; fact(earlier(Call)) ),
    fact(earlier(Other)),
    ( Call == this_call -> true ; Other < Call ),
    Row = earlier(Call, Other).
call_row(Goal, Row), Goal =.. [Name, Call, Path, _], memberchk(Name, [argument, result]) =>
    Fact =.. [Name, Call, Steps, Value],
    fact(Fact),
    ( var(Path) -> exclude(integer, Steps, Keys), ( Keys = [Path] -> true ; Path = Keys ) ; once(is_at(Path, Steps)) ),
    Row =.. [Name, Call, Path, Value].
call_row(Goal, Row), Goal =.. [Name, Call, File], memberchk(Name, [reads, writes]), atom(File) =>
    % A rule may name a folder without its slash.
    Fact =.. [Name, Call, Own],
    fact(Fact),
    ( atom(Own), atom_concat(File, /, Own) -> Row = Goal ; Row = Fact ).
call_row(Goal, Row) =>
    Goal =.. [Name, Call|Rest],
    same_length(Rest, Others),
    Row =.. [Name, Call|Others],
    fact(Row).

%   A position in an array is passed over, unless the path has a number or a variable there.
is_at(Path, Steps) :-
    ( is_list(Path) -> leads_to(Path, Steps) ; leads_to([Path], Steps) ).

leads_to([], Steps) :-
    exclude(integer, Steps, []).
leads_to([Key|Keys], [Step|Steps]) :-
    ( integer(Step), nonvar(Key), \+ integer(Key) -> leads_to([Key|Keys], Steps) ; Key = Step, leads_to(Keys, Steps) ).

%!  is_open(@Term) is semidet.
is_open(Term) :-
    sub_term(Part, Term),
    compound(Part),
    compound_name_arity(Part, open, 3),
    !.
