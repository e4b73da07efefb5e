/** <module> Which clauses have succeeded */

:- module(hornbox_coverage,
          [ counting_exits/1,           % :Goal
            has_exited/1                % -Clause
          ]).

:- meta_predicate
    counting_exits(0).

%!  counting_exits(:Goal) is nondet.
counting_exits(Goal) :-
    setup_call_cleanup('$cov_start'(Level), Goal, '$cov_stop'(Level)).

%!  has_exited(-Clause) is nondet.
%   Clause is static, and has succeeded under counting_exits/1.
has_exited(Clause) :-
    '$cov_data'(clause(Clause), _, Exits),
    Exits > 0.
