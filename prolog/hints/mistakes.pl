/** <module> The mistakes that can be seen in one goal or clause */

:- module(hornbox_mistakes,
          [ mistake_hint/3,             % +Written, +Evidence, -Hint
            typed_hint/2,               % +Evidence, -Hint
            may_have_mistake/1          % +Written
          ]).
:- use_module(arithmetic_mistakes, [arithmetic_mistake/3]).
:- use_module(flow, [body_step/2, plain_goal/2]).
:- use_module(hints, [take_step/0]).
:- use_module(name_mistakes, [value_mistake/2, variable_mistake/2]).
:- use_module(order_mistakes, [order_mistake/4]).
:- use_module(repairs, [remainder_mended/3]).
:- use_module(scope_mistakes, [precedence_mistake/3, scope_mistake/3]).
:- use_module(wording, [finding_hint/3]).
:- use_module(written).

%!  typed_hint(+Evidence, -Hint) is nondet.
%   For the goal and the clauses that came in this call. Evidence is as order_mistake/4 takes it.
typed_hint(Evidence, Hint) :-
    ( question(Written) ; typed(Written) ),
    mistake_hint(Written, Evidence, Hint).

%!  mistake_hint(+Written, +Evidence, -Hint) is nondet.
mistake_hint(Written, Evidence, Hint) :-
    catch(mistake(Written, Evidence, Finding), error(_, _), fail),
    finding_hint(Written, Finding, Hint).

%!  may_have_mistake(+Written) is semidet.
%   For a clause without its names and text, which take time to get.
may_have_mistake(Written) :-
    (   Written = written(Term, _, _, _, _),
        \+ term_singletons(Term, [])
    ->  true
    ;   \+ \+ catch(mistake(Written, none, _), error(_, _), fail)
    ).

mistake(Written, Evidence, Finding) :-
    written_parts(Written, Head, Body),
    (   variable_mistake(Written, Finding)
    ;   value_mistake(Written, Finding)
    ;   Body == true
    ->  pooled_fact(Head, Finding)
    ;   precedence_mistake(Body, Written, Precedence)
    ->  Finding = Precedence
    ;   body_step(Body, Step),
        take_step,
        step_mistake(Step, Written, Evidence, Finding)
    ).

step_mistake(Step, Written, Evidence, Finding) :-
    (   arithmetic_mistake(Step, Written, Finding)
    ;   order_mistake(Step, Written, Evidence, Finding)
    ;   scope_mistake(Step, Written, Finding)
    ;   swallowed_remainder(Step, Written, Finding)
    ),
    !.

pooled_fact({Choice}, found(other_language, Choice, Format, [{Choice}], text("member(Chosen, [true, false])", []))) :-
    \+ ( plain_goal([Choice], Member), subsumes_term(_:_, Member) ),
    Format = "~w is a fact of {}/1 in Prolog, and not a choice as in answer set programming (ASP). Try each case in a rule.".
pooled_fact(Fact, Finding) :-
    compound(Fact),
    compound_name_arguments(Fact, Name, [Pool]),
    subsumes_term((_ ; _), Pool),
    Pool = (First ; _),
    atomic(First),
    Single =.. [Name, First],
    Finding = found(other_language, Fact, "~w is one fact in Prolog, and not a pool as in answer set programming (ASP).",
                    [Fact], text("One fact for each value: ~w. and so on.", [Single])).

%   Elsewhere in a clause, the rest of the line is missed as a syntax error.
swallowed_remainder(step(Goal, _, []), Written, Finding) :-
    subsumes_term(_ is _, Goal),
    written_text(Written, Text),
    once(sub_string(Text, _, _, _, "%")),
    written_module(Written, Module),
    remainder_mended(Text, Module, Mended),
    Finding = found(foreign_syntax, Goal, "`%` starts a comment, so this is only `~w`. The remainder is `mod`.",
                    [Goal], text("~w", ['$text'(Mended)])).
