/** <module> Hints: the likely cause of a mistake, and the text that mends it

A hint is hint(Code, Place, Cause, Fix). Hints are looked for after the result is out, within a
budget of steps, and nothing that goes wrong meanwhile reaches the caller. So none can change an answer.
*/

:- module(hornbox_hint_events,
          [ begin_hints/1,              % +Request
            wants_hints/0,
            give_hints/1,               % :Find
            give_last_hints/1,          % :Find
            give_found_hints/1,         % +Hints
            found_hints/2,              % :Find, -Hints
            hint_json/2,                % +Hint, -Json
            with_steps/2,               % +Steps, :Goal
            take_step/0,
            hint_about/2,               % +Occasion, -Hint
            notice/1                    % +Event
          ]).
:- use_module(library(apply), [exclude/3, partition/4]).
:- use_module(library(lists), [list_to_set/2, member/2]).
:- use_module(library(solution_sequences), [limit/2]).
:- use_module(host, [emit/2, emit_text/1, field/4]).
:- use_module(messages, [shortened/3]).

:- multifile
    hint_about/2,                       % An occasion, a hint. Its clauses are in hints/, which the callers cannot import.
    noticing/1.                         % An event that later hints depend on

:- meta_predicate
    give_hints(1),
    give_last_hints(1),
    found_hints(1, -),
    with_steps(+, 0).

%!  begin_hints(+Request) is det.
begin_hints(Request) :-
    field(Request, hints, false, Wanted),
    nb_setval(hornbox_hints, Wanted).

%!  wants_hints is semidet.
wants_hints :-
    nb_current(hornbox_hints, true).

%!  give_hints(:Find) is det.
%   Emits the first three kinds of hint that call(Find, Hint) gives.
give_hints(Find) :-
    found_hints(Find, Hints),
    forall(( member(Hint, Hints), hint_json(Hint, Json) ), emit(hint, Json)).

%!  give_found_hints(+Hints:list) is det.
give_found_hints(Hints) :-
    give_hints(among(Hints)).

among(Hints, Hint) :-
    member(Hint, Hints).

%!  give_last_hints(:Find) is det.
%   For a request whose result is complete. The host then keeps it, even if a limit ends the search for hints.
give_last_hints(Find) :-
    (   wants_hints
    ->  emit_text("{\"complete\":true}"),
        give_hints(Find)
    ;   true
    ).

%!  found_hints(:Find, -Hints:list) is det.
found_hints(Find, Hints) :-
    (   wants_hints
    ->  findall(Hint, catch(with_steps(4000, call(Find, Hint)), _, fail), Found),
        merged(Found, 3, Hints)
    ;   Hints = []
    ).

%   Ten facts with one mistake make one hint, which leaves room for other kinds.
merged([], _, Hints) =>
    Hints = [].
merged(_, 0, Hints) =>
    Hints = [].
merged([hint(Code, Place, Cause, Fix)|Found], Room, Hints) =>
    exclude(subsumes_term(hint(_, _, _, Fix)), Found, Further),
    partition(subsumes_term(hint(Code, _, _, _)), Further, Alike, Others),
    findall(Text, fix_line([hint(Code, Place, Cause, Fix)|Alike], Text), Texts),
    list_to_set(Texts, Distinct),
    findall(Text, limit(5, member(Text, Distinct)), Fixes),
    atomic_list_concat(Fixes, '\n', Lines),
    (   Fixes == Distinct
    ->  Said = Cause
    ;   format(string(Said), "~w There are more like it than the fix shows.", [Cause])
    ),
    succ(Less, Room),
    Hints = [hint(Code, Place, Said, Lines)|More],
    merged(Others, Less, More).

%   Where the lines belong in several places, a comment says which.
fix_line(Hints, Text) :-
    member(hint(_, Place, _, Fix), Hints),
    (   forall(member(Hint, Hints), arg(2, Hint, Place))
    ->  Text = Fix
    ;   format(string(Text), "~w  % ~w", [Fix, Place])
    ).

%!  hint_json(+Hint, -Json) is det.
hint_json(hint(Code, Place, Cause, Fix), object([code-Code, place-Place, cause-Said, fix-Text])) :-
    shortened(Cause, 700, Said),
    shortened(Fix, 1500, Text).

%!  with_steps(+Steps, :Goal) is nondet.
with_steps(Steps, Goal) :-
    nb_setval(hornbox_steps, Steps),
    call(Goal).

%!  take_step is semidet.
%   Fails once the steps are used up.
take_step :-
    nb_getval(hornbox_steps, Left),
    succ(Fewer, Left),
    nb_setval(hornbox_steps, Fewer).

%!  notice(+Event) is det.
notice(Event) :-
    forall(noticing(Event), true).
