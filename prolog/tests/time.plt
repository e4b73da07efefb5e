:- begin_tests(time).

test(in_time_runs_once, all(X == [1])) :-
    call_with_time_limit(30, member(X, [1, 2])).
test(failure_is_failure, fail) :-
    call_with_time_limit(30, fail).
test(a_failure_loop, throws(time_limit_exceeded)) :-
    call_with_time_limit(0.02, (repeat, fail)).
test(a_sleep, throws(time_limit_exceeded)) :-
    call_with_time_limit(0.02, sleep(30)).
test(the_earlier_limit_wins, throws(time_limit_exceeded(outer))) :-
    call_with_time_limit(0.02, call_with_time_limit(30, sleep(30), inner), outer).
test(no_alarm_is_left_behind, Beat == 0) :-
    call_with_time_limit(30, true),
    current_prolog_flag(heartbeat, Beat).

:- end_tests(time).
