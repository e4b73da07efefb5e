/** <module> The rules that a goal can come to, nearest first */

:- module(hornbox_reached,
          [ reached_rules/3,            % +Module, +Body, -Rules
            question_rules/1,           % -Rules
            called_predicate/3,         % +Module, +Body, -Predicate
            naming_goal/4               % +Running, +Indicator, -Written, -Part
          ]).
:- use_module(library(lists), [append/3, member/2]).
:- use_module(library(occurs), [sub_term/2]).
:- use_module(library(solution_sequences), [limit/2]).
:- use_module('../memory/goals', [qualified_module/3]).
:- use_module('../memory/predicates', [defining_module/3]).
:- use_module(flow, [body_call/3]).
:- use_module(written).

%!  reached_rules(+Module, +Body, -Rules:list) is det.
%   Each is rule(Module, Head, Body, Clause). Only the first clauses of the first predicates are looked at.
reached_rules(Module, Body, Rules) :-
    findall(Predicate, called_predicate(Module, Body, Predicate), Queue),
    rules_from(Queue, [], 60, Rules).

rules_from([], _, _, Rules) =>
    Rules = [].
rules_from(_, _, 0, Rules) =>
    Rules = [].
rules_from([Predicate|Queue], Seen, Room, Rules), memberchk(Predicate, Seen) =>
    rules_from(Queue, Seen, Room, Rules).
rules_from([Module:Name/Arity|Queue], Seen, Room, Rules) =>
    functor(Head, Name, Arity),
    findall(rule(Module, Head, Body, Clause), ( limit(50, clause(Module:Head, Body, Clause)), Body \== true ), Own),
    findall(Next, ( member(rule(_, _, Body, _), Own), called_predicate(Module, Body, Next) ), Called),
    append(Queue, Called, Longer),
    append(Own, More, Rules),
    succ(Less, Room),
    rules_from(Longer, [Module:Name/Arity|Seen], Less, More).

%!  question_rules(-Rules:list) is semidet.
question_rules(Rules) :-
    question(Question),
    written_parts(Question, _, Goal),
    written_module(Question, Module),
    reached_rules(Module, Goal, Rules).

%!  called_predicate(+Module, +Body, -Predicate) is nondet.
%   Predicate is Owner:Name/Arity, and belongs to a memory.
called_predicate(Module, Body, Owner:Indicator) :-
    called_indicator(Module, Body, Inner, Indicator),
    defining_module(Inner, Indicator, Owner).

called_indicator(Module, Body, Inner, Indicator) :-
    body_call(Body, Called, _),
    (   Called = Qualifier:Goal
    ->  atom(Qualifier),
        qualified_module(Module, Qualifier, Other),
        called_indicator(Other, Goal, Inner, Indicator)
    ;   functor(Called, Name, Arity, _),
        Inner-Indicator = Module-Name/Arity
    ).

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
        called_indicator(Module, Goal, _, Name/Arity)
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
    once(called_indicator(Module, Body, _, Indicator)),
    clause_written(Module, Clause, Written).
