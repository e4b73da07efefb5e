/** <module> What went wrong while a memory was loaded

A stored source loads on past a directive that goes wrong, as it does natively. Each such problem is
a warning then, and stays with the image, so that `check` lists it and no answer hides it.
*/

:- module(hornbox_problems,
          [ note_problem/4,             % +Home, +Kind, +Place, +Message
            load_problem/5,             % ?Home, ?Severity, ?Kind, ?Place, ?Message
            warn_of_skipped/0
          ]).
:- use_module(library(lists), [append/3, member/2]).
:- use_module('../protocol/host', [warn/3]).

:- dynamic
    problem/4.                          % Kind, Home, Place, Message

%!  note_problem(+Home, +Kind, +Place:text, +Message) is det.
note_problem(Home, Kind, Place, Message) :-
    assertz(problem(Kind, Home, Place, Message)),
    kind(Kind, _, Code),
    warn(Code, "~w: ~w", [Place, Message]).

%   Kind, its severity, and the code of its warning.
kind(skipped, error, skipped).
kind(singleton, warning, singleton).
kind(loading, warning, advice).

%!  load_problem(?Home, ?Severity, ?Kind, ?Place, ?Message) is nondet.
load_problem(Home, Severity, Kind, Place, Message) :-
    problem(Kind, Home, Place, Message),
    kind(Kind, Severity, _).

%!  warn_of_skipped is det.
%   For each call that runs a goal: its answers may rest on what was skipped.
warn_of_skipped :-
    (   problem(skipped, _, _, _)
    ->  findall(Place-Message, problem(skipped, _, Place, Message), Skipped),
        (   length(Shown, 2),
            append(Shown, [_, _|_], Skipped)
        ->  true
        ;   Shown = Skipped
        ),
        forall(member(Place-Message, Shown), warn(skipped, "~w: ~w", [Place, Message])),
        length(Skipped, Count),
        forall(Shown \== Skipped, warn(skipped, "In all, ~D parts were skipped in loading; `check` lists them.", [Count]))
    ;   true
    ).
