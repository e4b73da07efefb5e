% What the autoloader may take from this folder, as it does from library(time) natively.
index(alarm(+, 0, -), hornbox_time, time).
index(alarm(+, 0, -, +), hornbox_time, time).
index(alarm_at(+, 0, -), hornbox_time, time).
index(alarm_at(+, 0, -, +), hornbox_time, time).
index(call_with_time_limit(+, 0), hornbox_time, time).
index(call_with_time_limit(+, 0, +), hornbox_time, time).
index(remove_alarm(+), hornbox_time, time).
% Ours, for users' rules.
index(rounded(+, +, -), hornbox_money, money).
index(rounded(+, +, +, -), hornbox_money, money).
index(shares(+, +, +, -), hornbox_money, money).
index(bracketed(+, +, -), hornbox_money, money).
index(missing(+), hornbox_missing, '../memory/tables/missing').
index(in_force(+, 0), hornbox_effective, '../memory/declared/effective').
index(date_plus(+, +, -), hornbox_calendar, calendar).
index(date_difference(+, +, ?), hornbox_calendar, calendar).
index(weekday(+, -), hornbox_calendar, calendar).
index(date_parts(?, ?, ?, ?), hornbox_calendar, calendar).
index(time_parts(+, -, -, -), hornbox_calendar, calendar).
index(local_time(?, +, ?), hornbox_calendar, calendar).
index(today(-), hornbox_calendar, calendar).
index(today(+, -), hornbox_calendar, calendar).
index(now(-), hornbox_calendar, calendar).
index(in_every_case(0), hornbox_claims, '../decide/claims').
index(in_no_case(0), hornbox_claims, '../decide/claims').
