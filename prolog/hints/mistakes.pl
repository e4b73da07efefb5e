/** <module> The mistakes that can be seen in one goal or clause */

:- module(hornbox_mistakes,
          [ mistake_hint/3,             % +Written, +Evidence, -Hint
            typed_hint/2,               % +Evidence, -Hint
            may_have_mistake/1          % +Written
          ]).
:- use_module(library(lists), [last/2]).
:- use_module(arithmetic_mistakes, [arithmetic_mistake/3]).
:- use_module('../analyse/steps', [body_step/2, plain_goal/2]).
:- use_module('../base/hint_events', [take_step/0]).
:- use_module(name_mistakes, [value_mistake/2, variable_mistake/2]).
:- use_module(order_mistakes, [order_mistake/4]).
:- use_module('../base/syntax/repairs', [remainder_mended/3]).
:- use_module(scope_mistakes, [precedence_mistake/3, scope_mistake/3]).
:- use_module(wording, [finding_hint/3, mended_term/3]).
:- use_module('../load/clauses/written').

%!  typed_hint(+Evidence, -Hint) is nondet.
%   For the goal and the clauses that came in this call. Evidence is as order_mistake/4 takes it.
typed_hint(Evidence, Hint) :-
    ( question(Written) ; typed(Written) ),
    mistake_hint(Written, Evidence, Hint).

%!  mistake_hint(+Written, +Evidence, -Hint) is nondet.
mistake_hint(Written, Evidence, Hint) :-
    Seen = seen([]),
    catch(mistake(Written, Evidence, First), error(_, _), fail),
    First = found(Code, Part, Format, Terms, _),
    arg(1, Seen, Codes),
    \+ memberchk(Code, Codes),
    nb_setarg(1, Seen, [Code|Codes]),
    (   mended_again(Written, First, 5, Term)
    ->  Finding = found(Code, Part, Format, Terms, whole(Term))
    ;   Finding = First
    ),
    finding_hint(Written, Finding, Hint).

%   One fix mends all the mistakes of a kind in its clause, where there are more than one.
mended_again(Written, Finding, Turns, Term) :-
    succ(Fewer, Turns),
    arg(1, Finding, Code),
    memberchk(Code, [lower_case_variable, unevaluated_arithmetic, unbound_test, unbound_arithmetic, lambda_copy]),
    mended_term(Written, Finding, Mended),
    Written = written(_, Names, Module, Origin, Text),
    Next = written(Mended, Names, Module, Origin, Text),
    once(( catch(mistake(Next, none, Further), error(_, _), fail), arg(1, Further, Code) )),
    (   mended_again(Next, Further, Fewer, Last)
    ->  Term = Last
    ;   mended_term(Next, Further, Term)
    ).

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
    ;   swallowed_remainder(Written, Remainder)
    ->  Finding = Remainder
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
    ),
    !.

pooled_fact(Fact, found(missing_neck, Fact, "Without `:-` in front, ~w is a fact and declares nothing.", [Fact], text(":- ~w.", [Fact]))) :-
    compound(Fact),
    compound_name_arguments(Fact, Name, [Subject]),
    memberchk(Name, [askable, changeable, decision, dynamic, table]),
    compound(Subject),
    once(( Subject = _/_ ; arg(_, Subject, Mode), memberchk(Mode, [+, -]), nonvar(Mode) )).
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

%   Anywhere but on the last line, the full stop is missed as a syntax error.
swallowed_remainder(Written, found(foreign_syntax, Clause, Format, [], text("~w", ['$text'(Mended)]))) :-
    arg(1, Written, Clause),
    written_text(Written, Text),
    split_string(Text, "%", "", [_, _|_]),
    split_string(Text, "", " \n.", [Trimmed]),
    split_string(Trimmed, "\n", "", Lines),
    last(Lines, Last),
    once(sub_string(Last, _, _, _, "%")),
    written_module(Written, Module),
    remainder_mended(Text, Module, Mended),
    Format = "`%` starts a comment, so the rest of its line is lost. The remainder is `mod`.".
