/** <module> The clock that a call's rules see */

:- module(hornbox_clock,
          [ begin_clock/1,              % +Request
            hold_clock/0,
            clock_was_read/1            % -Date
          ]).
:- use_module('../base/host', [atom_field/3, refuse/3]).
:- use_module('../engine/attributes', [set_attribute/3]).
:- use_module('../engine/interception', [intercept_as/5]).
:- use_module('../library/calendar', []).
:- use_module('../library/days', [date_moment/2, moment_date/2]).
:- use_module('../memory/memories', [module_home/2]).
:- use_module('../memory/predicates', [as_system/1]).

%!  begin_clock(+Request) is det.
begin_clock(Request) :-
    (   \+ atom_field(Request, now, _)
    ->  nb_setval(hornbox_clock, unread)
    ;   atom_field(Request, now, Date),
        date_moment(Date, Moment)
    ->  nb_setval(hornbox_clock, given(Moment)),
        hold_clock
    ;   refuse(invalid_argument, "`now` is a date, perhaps with a time in UTC, such as 2026-03-31 or 2026-03-31 09:00:00.", [])
    ).

%!  hold_clock is det.
%   In this view, a rule's get_time/1 says what now/1 does.
hold_clock :-
    as_system(set_attribute(system:get_time(_), transparent, true)),
    intercept_as(hornbox_clock, get_time(Time), _, Original,
                 ( context_module(Caller), hornbox_clock:is_for_rules(Caller) -> hornbox_clock:held_time(Time) ; Original )).

is_for_rules(Module) :-
    ( Module == date -> true ; once(module_home(Module, _)) ).

held_time(Time) :-
    hornbox_calendar:clock(Moment),
    Time is float(Moment).

%!  clock_was_read(-Date) is semidet.
clock_was_read(Date) :-
    nb_current(hornbox_clock, read(Moment)),
    moment_date(Moment, Date).
