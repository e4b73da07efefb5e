/** <module> How long a search may go on

Each has a number of inferences, so that it ends alike on any machine. All of them also end before the call's own
time limit does, so that the reply can still say what was found.
*/

:- module(hornbox_budget,
          [ begin_deadline/1,           % +Request
            allow_inferences/1,         % +Count
            is_spent/0,
            is_late/0
          ]).
:- use_module('../base/host', [field/3]).
:- use_module(notes).

:- set_prolog_flag(optimise, true).

%!  begin_deadline(+Request) is det.
begin_deadline(Request) :-
    get_time(Now),
    forall(field(Request, timeout_ms, Limit), ( Deadline is Now + 0.0006 * Limit, nb_setval(hornbox_deadline, Deadline) )).

%!  allow_inferences(+Count) is det.
allow_inferences(Count) :-
    statistics(inferences, Now),
    Last is Now + Count,
    note(last_inference, Last).

%!  is_spent is semidet.
is_spent :-
    statistics(inferences, Now),
    ( noted(last_inference, Last), Now > Last -> true ; is_late ).

%!  is_late is semidet.
is_late :-
    nb_current(hornbox_deadline, Deadline),
    get_time(Now),
    Now > Deadline.
