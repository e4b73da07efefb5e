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
index(missing(+), hornbox_missing, '../tables/missing').
