/** <module> Calculating with dates and times

docs/calendar.md describes these. A mistake throws no_date(Term), or calendar(Format, Arguments).
*/

:- module(hornbox_calendar,
          [ date_plus/3,                % +Date, +Period, -Later
            date_difference/3,          % +From, +To, ?Period
            weekday/2,                  % +Date, -Name
            date_parts/4,               % ?Date, ?Year, ?Month, ?Day
            time_parts/4,               % +Date, -Hour, -Minute, -Second
            local_time/3,               % ?Utc, +Zone, ?Local
            today/1,                    % -Date
            today/2,                    % +Zone, -Date
            now/1                       % -Moment
          ]).
:- use_module(library(apply), [maplist/2, maplist/3]).
:- use_module(library(error), [instantiation_error/1, must_be/2]).
:- use_module(library(lists), [member/2]).
:- use_module('../base/notation', [exact_value/2]).
:- use_module(days).
:- use_module(zones).

mistake(Format, Arguments) :-
    throw(error(calendar(Format, Arguments), _)).

moment(Date, Moment) :-
    ( date_moment(Date, Found) -> Moment = Found ; var(Date) -> instantiation_error(Date) ; throw(error(no_date(Date), _)) ).

day(Date, Day) :-
    moment(Date, Moment),
    Day is floor(Moment) div 86_400.

%   A result that is given must be a date too, or a slip in it would be a `false`.
is_moment(Moment, Date) :-
    ( var(Date) -> moment_date(Moment, Date) ; moment(Date, Given), Given =:= Moment ).

%   Unit is as in days.pl, or seconds(Length).
period_unit(Period, Unit, Count) :-
    must_be(nonvar, Period),
    (   Period = working_days(Count, Holidays)
    ->  must_be(list, Holidays),
        maplist(day, Holidays, Days),
        holiday_ranks(Days, Ranks),
        Unit = working_days(Ranks)
    ;   compound(Period),
        compound_name_arguments(Period, Name, [Count]),
        memberchk(Name-Unit, [ days-days, weeks-weeks, months-months, years-years, working_days-working_days([]),
                               hours-seconds(3600), minutes-seconds(60), seconds-seconds(1) ])
    ->  true
    ;   mistake("~q is no period. Write days(N), weeks(N), months(N), years(N), hours(N), minutes(N), seconds(N), \c
                 working_days(N) or working_days(N, Holidays).", [Period])
    ).

%!  date_plus(+Date, +Period, -Later) is semidet.
date_plus(Date, Period, Later) :-
    moment(Date, Moment),
    period_unit(Period, Unit, Expression),
    Value is Expression,
    exact_value(Value, Count),
    (   Unit = seconds(Length)
    ->  Shifted is Moment + Count * Length
    ;   integer(Count)
    ->  Day is floor(Moment) div 86_400,
        shifted_day(Unit, Count, Day, Other),
        Shifted is Moment + 86_400 * (Other - Day)
    ;   mistake("~q needs a whole number.", [Period])
    ),
    is_moment(Shifted, Later).

%!  date_difference(+From, +To, ?Period) is semidet.
date_difference(From, To, Period) :-
    maplist(moment, [From, To], [Start, End]),
    period_unit(Period, Unit, Count),
    (   Unit = seconds(Length)
    ->  Whole is truncate((End - Start) rdiv Length)
    ;   First is floor(Start) div 86_400,
        Last is First + truncate((End - Start) rdiv 86_400),
        whole_units(Unit, First, Last, Whole)
    ),
    ( var(Count) -> Count = Whole ; Count =:= Whole ).

%!  weekday(+Date, -Name) is semidet.
weekday(Date, Name) :-
    day(Date, Day),
    (   \+ weekday_name(_, Name)
    ->  mistake("~q is no day of the week. They are monday to sunday, in lower case.", [Name])
    ;   Index is Day mod 7,
        once(weekday_name(Index, Name))
    ).

%!  date_parts(?Date, ?Year, ?Month, ?Day) is semidet.
date_parts(Date, Year, Month, DayOfMonth) :-
    Parts = [Year, Month, DayOfMonth],
    forall(( member(Part, Parts), ( nonvar(Part) ; var(Date) ) ), must_be(integer, Part)),
    (   nonvar(Date)
    ->  day(Date, Day),
        day_parts(Day, Year, Month, DayOfMonth)
    ;   day_parts(Day, Year, Month, DayOfMonth)
    ->  Moment is 86_400 * Day,
        moment_date(Moment, Date)
    ;   mistake("The year ~d has no month ~d with a day ~d.", Parts)
    ).

%!  time_parts(+Date, -Hour, -Minute, -Second) is semidet.
time_parts(Date, Hour, Minute, Second) :-
    moment(Date, Moment),
    Hour is floor(Moment) div 3600 mod 24,
    Minute is floor(Moment) div 60 mod 60,
    Second is floor(Moment) mod 60.

%!  local_time(?Utc, +Zone, ?Local) is semidet.
local_time(Utc, Zone, Local) :-
    (   nonvar(Utc)
    ->  moment(Utc, Moment),
        zone_offset(Zone, Moment, Offset),
        Shown is Moment + Offset,
        is_moment(Shown, Local)
    ;   moment(Local, Shown),
        findall(Date, shown_at(Zone, Shown, Date), Found),
        sort(Found, Dates),
        (   Dates = [Only]
        ->  Utc = Only
        ;   Dates = [One, Other]
        ->  mistake("In ~w the clocks show ~w twice, at ~w and at ~w in UTC.", [Zone, Local, One, Other])
        ;   mistake("In ~w the clocks skip ~w.", [Zone, Local])
        )
    ).

shown_at(Zone, Shown, Date) :-
    member(Distance, [-86_400, 86_400]),
    Near is Shown + Distance,
    zone_offset(Zone, Near, Offset),
    Moment is Shown - Offset,
    zone_offset(Zone, Moment, Offset),
    moment_date(Moment, Date).

%   The clock stands still during a call, so that two rules agree on the day. solve/clock.pl sets and reads it.
clock(Moment) :-
    (   nb_current(hornbox_clock, State),
        memberchk(State, [given(Known), read(Known)])
    ->  Moment = Known
    ;   get_time(Now),
        Moment is floor(Now)
    ),
    nb_setval(hornbox_clock, read(Moment)).

%!  now(-Moment) is semidet.
now(Date) :-
    clock(Moment),
    is_moment(Moment, Date).

%!  today(-Date) is semidet.
%!  today(+Zone, -Date) is semidet.
today(Date) :-
    clock(Moment),
    is_day_of(Moment, Date).

today(Zone, Date) :-
    clock(Moment),
    zone_offset(Zone, Moment, Offset),
    is_day_of(Moment + Offset, Date).

is_day_of(Moment, Date) :-
    Midnight is floor(Moment) div 86_400 * 86_400,
    is_moment(Midnight, Date).
