/** <module> Time limits and alarms

SWI-Prolog's library(time) needs threads. This one has the same interface, and looks at the clock
from the engine's heartbeat, every few thousand inferences. So it cannot interrupt one long
built-in; the sandbox's own time limit can.
*/

:- module(hornbox_time,
          [ call_with_time_limit/2,     % +Seconds, :Goal
            call_with_time_limit/3,     % +Seconds, :Goal, +Context
            alarm/3,                    % +Seconds, :Goal, -Id
            alarm/4,                    % +Seconds, :Goal, -Id, +Options
            alarm_at/3,                 % +Time, :Goal, -Id
            alarm_at/4,                 % +Time, :Goal, -Id, +Options
            remove_alarm/1              % +Id
          ]).
:- use_module(library(error), [must_be/2]).

:- meta_predicate
    call_with_time_limit(+, 0),
    call_with_time_limit(+, 0, +),
    alarm(+, 0, -),
    alarm(+, 0, -, +),
    alarm_at(+, 0, -),
    alarm_at(+, 0, -, +).

:- multifile
    idle_heartbeat/0.                   % For others who listen, while no alarm is set

:- dynamic
    scheduled/3.                        % Id, Time, Goal

%!  call_with_time_limit(+Seconds, :Goal) is semidet.
%   Runs Goal as once/1 does, and throws `time_limit_exceeded` when it takes longer.
call_with_time_limit(Seconds, Goal) :-
    call_until(Seconds, Goal, time_limit_exceeded).

%!  call_with_time_limit(+Seconds, :Goal, +Context) is semidet.
call_with_time_limit(Seconds, Goal, Context) :-
    call_until(Seconds, Goal, time_limit_exceeded(Context)).

call_until(Seconds, Goal, Ball) :-
    must_be(number, Seconds),
    (   Seconds > 0
    ->  setup_call_cleanup(alarm(Seconds, throw(Ball), Id), once(Goal), remove_alarm(Id))
    ;   throw(Ball)
    ).

%!  alarm(+Seconds, :Goal, -Id) is det.
alarm(Seconds, Goal, Id) :-
    get_time(Now),
    Time is Now + Seconds,
    alarm_at(Time, Goal, Id).

%!  alarm(+Seconds, :Goal, -Id, +Options) is det.
%   Options are ignored: an alarm is always installed at once, and removed when it has rung.
alarm(Seconds, Goal, Id, _) :-
    alarm(Seconds, Goal, Id).

%!  alarm_at(+Time, :Goal, -Id) is det.
alarm_at(Time, Goal, '$alarm'(Number)) :-
    flag(hornbox_alarms, Number, Number + 1),
    assertz(scheduled(Number, Time, Goal)),
    set_prolog_flag(heartbeat, 200).

%!  alarm_at(+Time, :Goal, -Id, +Options) is det.
alarm_at(Time, Goal, Id, _) :-
    alarm_at(Time, Goal, Id).

%!  remove_alarm(+Id) is det.
remove_alarm('$alarm'(Number)) :-
    retractall(scheduled(Number, _, _)),
    rest_unless_scheduled.

rest_unless_scheduled :-
    (   scheduled(_, _, _)
    ->  true
    ;   set_prolog_flag(heartbeat, 0)
    ).

% If this failed, so would the call that it interrupts. The engine may interrupt this too.
prolog:heartbeat :-
    (   nb_current(hornbox_is_beating, true)
    ->  true
    ;   \+ ( b_setval(hornbox_is_beating, true), ( scheduled(_, _, _) -> ring_due_alarms ; idle_heartbeat ), fail )
    ).

ring_due_alarms :-
    get_time(Now),
    forall(( scheduled(Number, Time, Goal),
             Time =< Now
           ),
           ( remove_alarm('$alarm'(Number)),
             ignore(Goal)
           )).

:- multifile prolog:message//1.

prolog:message(time_limit_exceeded) -->
    [ 'Time limit exceeded' ].
