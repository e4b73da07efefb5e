/** <module> The rules that a goal can come to, nearest first */

:- module(hornbox_called_rules,
          [ question_rules/1,           % -Rules
            naming_goal/4               % +Running, +Indicator, -Written, -Part
          ]).
:- use_module(library(lists), [member/2]).
:- use_module(library(occurs), [sub_term/2]).
:- use_module(library(solution_sequences), [limit/2]).
:- use_module('../analyse/steps', [body_call/3]).
:- use_module('../load/clauses/written').
:- use_module('../analyse/call_graph', [goal_part/3, goal_part/4, predicate_rule/5, reached_predicate/4]).

%   Each is rule(Module, Head, Body, Clause). Only the first clauses of the first predicates are looked at.
reached_rules(Module, Body, Rules) :-
    findall(rule(Owner, Head, Plain, Clause),
            ( limit(60, reached_predicate(Module, Body, 50, Owner:Indicator)),
              predicate_rule(Owner:Indicator, 50, Head, _, Clause),
              clause(Owner:Head, Plain, Clause)
            ),
            Rules).

%!  question_rules(-Rules:list) is semidet.
question_rules(Rules) :-
    question(Question),
    written_parts(Question, _, Goal),
    written_module(Question, Module),
    reached_rules(Module, Goal, Rules).

calls_indicator(Module, Body, Name/Arity) :-
    goal_part(Module, Body, _:Goal),
    functor(Goal, Name, Arity, _).

%!  naming_goal(+Running:list, +Indicator, -Written, -Part) is semidet.
%   Part is a goal of Written that calls Indicator. Running has the clauses that were on the stack,
%   innermost first, but a clause leaves the stack when it makes its last call.
naming_goal(Running, Name/Arity, Written, Part) :-
    (   Running = [Module:Clause|_],
        clause(Module:Head, Body, Clause),
        reached_rules(Module, Body, Further),
        member(Rule, [rule(Module, Head, Body, Clause)|Further]),
        naming_rule(Rule, Name/Arity, Written)
    ;   question(Written),
        written_parts(Written, _, Goal),
        written_module(Written, Module),
        calls_indicator(Module, Goal, Name/Arity)
    ;   question_rules(Rules),
        member(Rule, Rules),
        naming_rule(Rule, Name/Arity, Written)
    ),
    Written = written(Term, _, _, _, _),
    compound_name_arity(Term, _, Last),
    arg(Last, Term, Source),
    (   body_call(Source, Called, Part),
        functor(Called, Name, Arity, _)
    ;   sub_term(Part, Source),
        callable(Part),
        functor(Part, Name, _, _)
    ),
    !.

naming_rule(rule(Module, _, Body, Clause), Indicator, Written) :-
    once(calls_indicator(Module, Body, Indicator)),
    clause_written(Module, Clause, Written).
