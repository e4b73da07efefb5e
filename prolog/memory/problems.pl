/** <module> What went wrong while a memory was loaded

A stored source loads on past a directive that goes wrong, as it does natively. Each such problem is
a warning then, and stays with the image, so that `check` lists it and no answer hides it.
*/

:- module(hornbox_problems,
          [ note_problem/4,             % +Home, +Kind, +Place, +Message
            note_problem_while/5,       % :Condition, +Home, +Kind, +Place, +Message
            load_problem/5,             % ?Home, ?Severity, ?Kind, ?Place, ?Message
            warn_of_skipped/0
          ]).
:- use_module(library(lists), [append/3, member/2]).
:- use_module('../protocol/host', [warn/3]).

:- meta_predicate
    note_problem_while(0, +, +, +, +).

:- dynamic
    noted/5.                            % Kind, Home, Place, Message, the goal that says whether it still holds

%!  note_problem(+Home, +Kind, +Place:text, +Message) is det.
note_problem(Home, Kind, Place, Message) :-
    note_problem_while(true, Home, Kind, Place, Message).

%!  note_problem_while(:Condition, +Home, +Kind, +Place:text, +Message) is det.
%   For a problem that a later clause or file may end, with no new image.
note_problem_while(Condition, Home, Kind, Place, Message) :-
    assertz(noted(Kind, Home, Place, Message, Condition)),
    kind(Kind, _, Code),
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
