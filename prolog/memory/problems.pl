/** <module> What went wrong while a memory was loaded

A stored source loads on past a directive that goes wrong, as it does natively. The host stores it only with
`keep_going`. Each such problem is a warning then, and stays with the image, so that `check` lists it and no answer hides it.
*/

:- module(hornbox_problems,
          [ note_problem/4,             % +Home, +Kind, +Place, +Message
            note_problem_while/5,       % :Condition, +Home, +Kind, +Place, +Message
            load_problem/5,             % ?Home, ?Severity, ?Kind, ?Place, ?Message
            note_unaccepted/2,          % +Place, +Message
            must_be_whole/0,
            warn_of_skipped/0
          ]).
:- use_module(library(lists), [append/3, member/2]).
:- use_module('../base/host', [emit/2, refuse/3, warn/3]).

:- meta_predicate
    note_problem_while(0, +, +, +, +).

:- dynamic
    unaccepted/2,                       % Place, Message
    noted/5.                            % Kind, Home, Place, Message, the goal that says whether it still holds

%!  note_problem(+Home, +Kind, +Place:text, +Message) is det.
note_problem(Home, Kind, Place, Message) :-
    note_problem_while(true, Home, Kind, Place, Message).

%!  note_problem_while(:Condition, +Home, +Kind, +Place:text, +Message) is det.
%   For a problem that a later clause or file may end, with no new image.
note_problem_while(Condition, Home, Kind, Place, Message) :-
    assertz(noted(Kind, Home, Place, Message, Condition)),
    kind(Kind, Severity, Code),
    forall(Severity == error, ( format(string(Text), "~w: ~w", [Place, Message]), emit(unloaded, Text) )),
    warn(Code, "~w: ~w", [Place, Message]).

problem(Kind, Home, Place, Message) :-
    noted(Kind, Home, Place, Message, Condition),
    \+ \+ call(Condition).

%   Kind, its severity, and the code of its warning.
kind(skipped, error, skipped).
kind(disconnected, warning, skipped).
kind(singleton, warning, singleton).
kind(loading, warning, advice).

%!  load_problem(?Home, ?Severity, ?Kind, ?Place, ?Message) is nondet.
load_problem(Home, Severity, Kind, Place, Message) :-
    problem(Kind, Home, Place, Message),
    kind(Kind, Severity, _).

%!  note_unaccepted(+Place, +Message) is det.
%   For what was skipped in a knowledge.pl, which no `load` has had the chance to refuse.
note_unaccepted(Place, Message) :-
    assertz(unaccepted(Place, Message)).

%!  must_be_whole is det.
must_be_whole :-
    forall(unaccepted(Place, Message),
           refuse(invalid_argument, "~w: ~w Answers could be wrong without that. Mend the file, or if the directive may \c
                                     go wrong, write it as `:- ignore(catch(Goal, _, true)).`", [Place, Message])).

%!  warn_of_skipped is det.
%   For each call that runs a goal: its answers may rest on what was skipped.
warn_of_skipped :-
    findall(Place-Message, ( kind(Kind, _, skipped), problem(Kind, _, Place, Message) ), Skipped),
    (   Skipped \== []
    ->  (   length(Shown, 2),
            append(Shown, [_, _|_], Skipped)
        ->  true
        ;   Shown = Skipped
        ),
        forall(member(Place-Message, Shown), warn(skipped, "~w: ~w", [Place, Message])),
        length(Skipped, Count),
        forall(Shown \== Skipped, warn(skipped, "In all, loading met ~D such problems; `check` lists them.", [Count]))
    ;   true
    ).
