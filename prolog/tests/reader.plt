:- begin_tests(reader).
:- use_module('/hornbox/base/reader').

syntax_place(Text, Line-Column) :-
    catch(read_terms(text, Text, user, _), hornbox_error(syntax, _, [_, line-Line, column-Column]), true).

test(goal_and_names, Goal-Names =@= p(X, Y, _)-['X'=X, 'Y'=Y]) :-
    read_goal("?- p(X, Y, _).", user, Goal, Names).
test(last_stop_is_optional, Terms == [a, b]) :-
    read_terms(text, "a. b", user, Terms).
test(a_comment_may_follow_a_missing_stop, Terms == [a, b]) :-
    read_terms(text, "a. b % done.", user, Terms).
test(a_percent_sign_in_quotes_is_no_comment, Terms == ['5%']) :-
    read_terms(text, "'5%'", user, Terms).
test(only_comments, Terms == []) :-
    read_terms(text, "% nothing\n/* here */", user, Terms).
test(a_fence_keeps_line_numbers, Place == 3-3) :-
    syntax_place("```prolog\na.\nb c.\n```", Place).
test(columns_count_characters, Place == 1-8) :-
    syntax_place("f('東京' b).", Place).
test(a_second_goal_is_refused, throws(hornbox_error(syntax, _, [line-1, column-4]))) :-
    read_goal("a. b.", user, _, _).

:- end_tests(reader).
