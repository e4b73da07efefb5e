/** <module> Dates as numbers

A *day* is counted from 1970-01-01, and a *moment* in seconds from its start. A *unit* is `days`, `weeks`, `months`,
`years`, or working_days(Holidays), where Holidays has the ranks of those days, in order.
*/

:- module(hornbox_days,
          [ date_moment/2,              % @Date, -Moment
            moment_date/2,              % +Moment, -Date
            day_parts/4,                % ?Day, ?Year, ?Month, ?DayOfMonth
            weekday_name/2,             % ?Index, ?Name
            holiday_ranks/2,            % +Days, -Ranks
            shifted_day/4,              % +Unit, +Count, +Day, -Later
            whole_units/4               % +Unit, +From, +To, -Count
          ]).
:- use_module(library(apply), [foldl/4]).
:- use_module(library(lists), [member/2, reverse/2]).

:- set_prolog_flag(optimise, true).

%!  date_moment(@Date, -Moment) is semidet.
%   Fails for anything but a date that the calendar has.
date_moment(Date, Moment) :-
    atom(Date),
    atom_codes(Date, [A, B, C, D, 0'-, E, F, 0'-, G, H|Time]),
    two_digits(A, B, Century),
    two_digits(C, D, InCentury),
    two_digits(E, F, Month),
    two_digits(G, H, DayOfMonth),
    Year is 100 * Century + InCentury,
    day_parts(Day, Year, Month, DayOfMonth),
    time_seconds(Time, Seconds),
    Moment is 86_400 * Day + Seconds.

two_digits(Tens, Ones, Number) :-
    Tens >= 0'0, Tens =< 0'9, Ones >= 0'0, Ones =< 0'9,
    Number is 10 * (Tens - 0'0) + Ones - 0'0.

time_seconds([], Seconds) =>
    Seconds = 0.
time_seconds([Gap, A, B, 0':, C, D|Rest], Seconds), memberchk(Gap, ` T`) =>
    two_digits(A, B, Hour),
    two_digits(C, D, Minute),
    ( Rest = [0':, E, F|Digits] -> two_digits(E, F, Second) ; Second-Digits = 0-Rest ),
    Hour < 24, Minute < 60, Second < 60,
    ( Digits = [0'.|Places] -> fraction(Places, Fraction) ; fraction(Digits, 0), Fraction = 0 ),
    Seconds is 3600 * Hour + 60 * Minute + Second + Fraction.
time_seconds(_, _) =>
    fail.

fraction(Codes, Fraction) :-
    (   ( Codes == [] ; Codes == `Z` )
    ->  Fraction = 0
    ;   var(Fraction),
        Codes = [Code|Later],
        two_digits(0'0, Code, Digit),
        fraction(Later, Rest),
        Fraction is (Digit + Rest) rdiv 10
    ).

%!  moment_date(+Moment, -Date) is det.
%   Midnight has no time, as in a table.
moment_date(Moment, Date) :-
    Day is floor(Moment) div 86_400,
    day_parts(Day, Year, Month, DayOfMonth),
    (   between(0, 9999, Year)
    ->  true
    ;   throw(error(domain_error(year, Year), context(_, 'a date has a year from 0 to 9999')))
    ),
    Micros is round((Moment - 86_400 * Day) * 1_000_000),
    Parts = "~`0t~d~4|-~`0t~d~7|-~`0t~d~10|",
    format(atom(Start), Parts, [Year, Month, DayOfMonth]),
    (   Micros =:= 0
    ->  Date = Start
    ;   Hour is Micros // 3_600_000_000,
        Minute is Micros // 60_000_000 mod 60,
        Second is Micros // 1_000_000 mod 60,
        Rest is Micros mod 1_000_000,
        format(atom(Full), "~w ~`0t~d~13|:~`0t~d~16|:~`0t~d~19|.~`0t~d~26|", [Start, Hour, Minute, Second, Rest]),
        ( Rest =:= 0 -> Length = 19 ; Rest mod 1000 =:= 0 -> Length = 23 ; Length = 26 ),
        sub_atom(Full, 0, Length, _, Date)
    ).

%!  day_parts(?Day, ?Year, ?Month, ?DayOfMonth) is semidet.
%   Day is given, or all of the others are.
day_parts(Day, Year, Month, DayOfMonth) :-
    (   var(Day)
    ->  Month >= 1, Month =< 12, DayOfMonth >= 1,
        Index is 12 * Year + Month - 1,
        month_start(Index, First),
        Day is First + DayOfMonth - 1,
        ( DayOfMonth =< 28 -> true ; month_start(Index + 1, Next), Day < Next )
    ;   month_of(Day, Index, First),
        Year is Index div 12,
        Month is Index mod 12 + 1,
        DayOfMonth is Day - First + 1
    ).

%   Months are counted from the year 0. Years that start in March have the leap day last.
month_start(Index, Day) :-
    Year is (Index - 2) div 12,
    Day is 365 * Year + Year div 4 - Year div 100 + Year div 400 + (153 * ((Index - 2) mod 12) + 2) div 5 - 719_468.

%   400 years have 146,097 days, and no month starts more than a few days from its average place.
month_of(Day, Index, First) :-
    Later is (Day + 719_528 + 10) * 4800 div 146_097,
    month_start(Later, Start),
    ( Start =< Day -> Index-First = Later-Start ; Index is Later - 1, month_start(Index, First) ).

%!  weekday_name(?Index, ?Name) is nondet.
%   The Index of a day is its remainder by 7.
weekday_name(4, monday).
weekday_name(5, tuesday).
weekday_name(6, wednesday).
weekday_name(0, thursday).
weekday_name(1, friday).
weekday_name(2, saturday).
weekday_name(3, sunday).

%   The *rank* of a day counts the Mondays to Fridays up to it.
rank(Day, Rank) :-
    Rank is 5 * ((Day + 3) div 7) + min((Day + 3) mod 7, 4).

%!  holiday_ranks(+Days:list, -Ranks:list) is det.
holiday_ranks(Days, Ranks) :-
    findall(Rank, ( member(Day, Days), (Day + 3) mod 7 < 5, rank(Day, Rank) ), Found),
    sort(Found, Ranks).

%!  shifted_day(+Unit, +Count, +Day, -Later) is det.
shifted_day(_, 0, Day, Later) =>
    Later = Day.
shifted_day(days, Count, Day, Later) =>
    Later is Day + Count.
shifted_day(weeks, Count, Day, Later) =>
    Later is Day + 7 * Count.
shifted_day(years, Count, Day, Later) =>
    Months is 12 * Count,
    shifted_day(months, Months, Day, Later).
shifted_day(months, Count, Day, Later) =>
    month_of(Day, Index, First),
    month_start(Index + Count, Start),
    month_start(Index + Count + 1, Next),
    Later is min(Start + Day - First, Next - 1).
shifted_day(working_days(Holidays), Count, Day, Later) =>
    Step is sign(Count),
    ( Count > 0 -> rank(Day, Start), InTurn = Holidays ; rank(Day - 1, Before), Start is Before + 1, reverse(Holidays, InTurn) ),
    Aim is Start + Count,
    foldl(past_holiday(Start, Step), InTurn, Aim, Rank),
    Later is 7 * (Rank div 5) + Rank mod 5 - 3.

past_holiday(Start, Step, Holiday, Aim0, Aim) :-
    ( (Holiday - Start) * Step > 0, (Aim0 - Holiday) * Step >= 0 -> Aim is Aim0 + Step ; Aim = Aim0 ).

%!  whole_units(+Unit, +From, +To, -Count) is det.
%   The most that shift the day From towards To, and not past it.
whole_units(days, From, To, Count) =>
    Count is To - From.
whole_units(weeks, From, To, Count) =>
    Count is (To - From) // 7.
whole_units(years, From, To, Count) =>
    whole_units(months, From, To, Months),
    Count is Months // 12.
whole_units(months, From, To, Count) =>
    month_of(From, Start, _),
    month_of(To, End, _),
    Most is End - Start,
    shifted_day(months, Most, From, Reached),
    ( (Reached - To) * sign(Most) > 0 -> Count is Most - sign(Most) ; Count = Most ).
whole_units(working_days(Holidays), From, To, Count) =>
    ( From =< To -> rank(From, Low), rank(To, High) ; rank(To - 1, Low), rank(From - 1, High) ),
    findall(Holiday, ( member(Holiday, Holidays), Holiday > Low, Holiday =< High ), Between),
    length(Between, Free),
    Count is sign(To - From) * (High - Low - Free).
