/** <module> Hints for a goal that threw */

:- module(hornbox_failures,
          [ error_hint/2                % +Exception, -Hint
          ]).
:- use_module(library(lists), [member/2]).
:- use_module('../memory/errors/position', [running_clauses/1, was_thrown_within/1]).
:- use_module('../analyse/steps', [body_step/2, comparison/3]).
:- use_module(mistakes, [mistake_hint/3, typed_hint/2]).
:- use_module(operands, [not_a_number/3, operand_finding/4]).
:- use_module(called_rules, [naming_goal/4, question_rules/1]).
:- use_module(unknown_names, [unknown_finding/5]).
:- use_module(wording, [finding_hint/3, likely_domain/2]).
:- use_module('../load/clauses/written').

%!  error_hint(+Exception, -Hint) is nondet.
error_hint(Exception, Hint) :-
    (   subsumes_term(error(_, _), Exception),
        Exception = error(Formal, Context),
        nonvar(Formal)
    ->  (   once(( cause(Formal, Context, Written, Finding), finding_hint(Written, Finding, Hint) ))
        ;   evidence(Formal, Evidence),
            ( typed_hint(Evidence, Hint) ; stored_hint(Formal, Evidence, Hint) )
        )
    ;   typed_hint(none, Hint)
    ).

evidence(Formal, Evidence) :-
    (   Formal == instantiation_error,
        \+ is_labelling
    ->  Evidence = instantiation_error
    ;   Evidence = none
    ).

is_labelling :-
    was_thrown_within(clpfd:labeling/2).

stored_hint(Formal, Evidence, Hint) :-
    memberchk(Formal-Code, [instantiation_error-unbound_arithmetic, type_error(evaluable, _)-not_a_function]),
    suspect(Written),
    \+ arg(5, Written, span(_, _)),
    Written \= written((?- _), _, _, _, _),
    mistake_hint(Written, Evidence, Hint),
    arg(1, Hint, Code),
    !.

%   Where the error may have come from, likeliest first.
suspect(Written) :-
    (   running_clauses([Module:Clause|_]),
        clause_written(Module, Clause, Written)
    ;   question(Written)
    ;   question_rules(Rules),
        member(rule(Module, _, _, Clause), Rules),
        clause_written(Module, Clause, Written)
    ).

suspect_goal(Written, Goal) :-
    suspect(Written),
    written_parts(Written, _, Body),
    body_step(Body, step(Goal, _, _)).

cause(existence_error(procedure, Called), _, Written, Finding) :-
    strip_module(user:Called, Module, Indicator),
    running_clauses(Running),
    naming_goal(Running, Indicator, Written, Part),
    unknown_finding(Module, Indicator, Written, Part, Finding).
cause(instantiation_error, _, Written, found(no_domain, Goal, Format, [], with(Goal, (Domain, Goal)))) :-
    is_labelling,
    suspect_goal(Written, Goal),
    memberchk(Goal, [label(Unknowns), labeling(_, Unknowns)]),
    likely_domain(Written, Bounds),
    Domain = ins(Unknowns, Bounds),
    Format = "Labelling needs a finite domain for each variable, and for the one that it optimises. \c
              The bounds in the fix are a guess: give ones that fit the problem.".
cause(type_error(Type, Found), Context, Written, Finding) :-
    subsumes_term(context(_, _), Context),
    Context = context(_:Name/2, _),
    not_a_number(Type, Found, Value),
    (   suspect_goal(Written, Goal),
        is_arithmetic(Goal),
        functor(Goal, Name, 2)
    ;   suspect_goal(Written, Goal),
        is_arithmetic(Goal)
    ),
    operand_finding(Value, Written, Goal, Finding).

is_arithmetic(Goal) :-
    functor(Goal, Name, 2, compound),
    once(( Name == is ; comparison(Name, _, _) )).
