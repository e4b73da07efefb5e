/** <module> The order in which a clause's goals run, and what has a value by then

A step is step(Goal, Before, After), where Before and After list the bodies that run before and after
Goal. Nothing here loads a library, so only the common meta-predicates are looked into.
*/

:- module(hornbox_flow,
          [ body_step/2,                % +Body, -Step
            body_call/3,                % +Body, -Called, -Part
            plain_goal/2,               % +Bodies, -Goal
            binder/3,                   % +Bodies, +Variable, -Goal
            is_unbound/3,               % +Written, +Before, +Variable
            passed_argument/5,          % +Head, +Variable, -Caller, -Before, -Argument
            occurs_in/2,                % +Variable, +Term
            conjuncts/2,                % +Body, -Goals
            conjunction/2,              % +Goals, -Body
            comparison/3,               % ?Name, ?Constraint, ?Ordering
            is_constraint/1,            % +Goal
            has_only_facts/2            % +Module, +Goal
          ]).
:- use_module(library(lists), [member/2]).
:- use_module('../memory/goals', [extended_goal/3]).
:- use_module('../memory/predicates', [defining_module/3]).
:- use_module('../tables/columns', [is_row/1]).
:- use_module(hints, [take_step/0]).
:- use_module(written, [question/1, typed/1, written_parts/3]).

%!  body_step(+Body, -Step) is nondet.
body_step(Body, Step) :-
    steps(Body, [], [], Step).

steps((First, Then), Before, After, Step) =>
    ( steps(First, Before, [Then|After], Step) ; steps(Then, [First|Before], After, Step) ).
steps((If -> Then), Before, After, Step) =>
    steps((If, Then), Before, After, Step).
steps((If *-> Then), Before, After, Step) =>
    steps((If, Then), Before, After, Step).
steps((Either ; Or), Before, After, Step) =>
    ( steps(Either, Before, After, Step) ; steps(Or, Before, After, Step) ).
steps(Goal, Before, After, Step) =>
    once(( callable(Goal) ; is_row(Goal) )),
    (   Step = step(Goal, Before, After)
    ;   inner_goal(Goal, Inner),
        steps(Inner, Before, [], Step)
    ).

inner_goal(\+ Goal, Goal).
inner_goal(not(Goal), Goal).
inner_goal(once(Goal), Goal).
inner_goal(ignore(Goal), Goal).
inner_goal(catch(Goal, _, _), Goal).
inner_goal(_^Goal, Goal).
inner_goal(forall(Each, Goal), (Each, Goal)).
inner_goal(findall(_, Goal, _), Goal).
inner_goal(setof(_, Goal, _), Goal).
inner_goal(bagof(_, Goal, _), Goal).
inner_goal(aggregate(_, Goal, _), Goal).
inner_goal(aggregate_all(_, Goal, _), Goal).
inner_goal(limit(_, Goal), Goal).
inner_goal(distinct(_, Goal), Goal).
inner_goal(order_by(_, Goal), Goal).
inner_goal(Goal, (given(Parameters), Body)) :-
    compound(Goal),
    arg(1, Goal, Lambda),
    nonvar(Lambda),
    Lambda = (Parameters>>Body).

%!  body_call(+Body, -Called, -Part) is nondet.
%   Called is a goal of Body, or what a closure becomes when it is called. Part is as it stands in Body.
body_call(Body, Called, Part) :-
    body_step(Body, step(Goal, _, _)),
    (   Called-Part = Goal-Goal
    ;   compound(Goal),
        compound_name_arity(Goal, Name, Arity),
        closure_arguments(Name, Arity, Count),
        arg(1, Goal, Part),
        length(Extra, Count),
        extended_goal(Part, Extra, Called)
    ).

closure_arguments(Name, Arity, Count) :-
    (   memberchk(Name, [call, maplist, foldl])
    ->  succ(Count, Arity)
    ;   memberchk(Name-Count, [include-1, exclude-1, partition-1, convlist-2, phrase-2, predsort-3])
    ).

%!  plain_goal(+Bodies:list, -Goal) is nondet.
%   Goal is in one of Bodies, with only commas, semicolons and arrows around it.
plain_goal(Bodies, Goal) :-
    member(Body, Bodies),
    once(( callable(Body) ; is_row(Body) )),
    (   memberchk(Body, [(Left, Right), (Left ; Right), (Left -> Right), (Left *-> Right)])
    ->  plain_goal([Left, Right], Goal)
    ;   Goal = Body
    ).

%!  binder(+Bodies:list, +Variable, -Goal) is nondet.
%   Goal is in one of Bodies, and may give Variable a value or a constraint.
binder(Bodies, Variable, Goal) :-
    plain_goal(Bodies, Goal),
    result_part(Goal, Result),
    occurs_in(Variable, Result).

result_part(Goal, Result), memberchk(Goal, [findall(_, _, Found), aggregate_all(_, _, Found), Found is _]) =>
    Result = Found.
result_part(Goal, _), functor(Goal, Name, _, _), ( comparison(Name, _, _) ; only_tests(Name) ) =>
    fail.
result_part(Goal, Result) =>
    Result = Goal.

only_tests(Name) :-
    memberchk(Name, [\+, not, forall, \=, \==, ==, @<, @>, @=<, @>=, write, writeln, print, dif]).

%!  is_unbound(+Written, +Before, +Variable) is semidet.
%   Variable has no value after Before, or has none when the call's own goal or clauses call this one.
is_unbound(Written, Before, Variable) :-
    is_unbound(Written, Before, Variable, 3).

is_unbound(Written, Before, Variable, Depth) :-
    \+ binder(Before, Variable, _),
    written_parts(Written, Head, _),
    (   occurs_in(Variable, Head)
    ->  succ(Less, Depth),
        once(( passed_argument(Head, Variable, Caller, Earlier, Argument),
               var(Argument),
               is_unbound(Caller, Earlier, Argument, Less)
             ))
    ;   true
    ).

%!  passed_argument(+Head, +Variable, -Caller, -Before, -Argument) is nondet.
%   Caller, after Before, passes Argument where Head has Variable, which it has nowhere else.
passed_argument(Head, Variable, Caller, Before, Argument) :-
    findall(At, ( arg(At, Head, Parameter), occurs_in(Variable, Parameter) ), [Position]),
    arg(Position, Head, Whole),
    Whole == Variable,
    ( question(Caller) ; typed(Caller) ),
    take_step,
    written_parts(Caller, _, Body),
    body_step(Body, step(Goal, Before, _)),
    \+ Goal \= Head,
    arg(Position, Goal, Argument).

%!  occurs_in(+Variable, +Term) is semidet.
occurs_in(Variable, Term) :-
    \+ unify_with_occurs_check(Variable, in(Term)).

%!  conjuncts(+Body, -Goals:list) is det.
conjuncts((First, Then), Goals) =>
    Goals = [First|More],
    conjuncts(Then, More).
conjuncts(Goal, Goals) =>
    Goals = [Goal].

%!  conjunction(+Goals:list, -Body) is det.
conjunction([Only], Body) =>
    Body = Only.
conjunction([First|More], Body) =>
    Body = (First, Then),
    conjunction(More, Then).

%!  comparison(?Name, ?Constraint, ?Ordering) is nondet.
%   An arithmetic comparison, its twin in CLP(FD), and its twin for text and other terms.
comparison(<, #<, @<).
comparison(>, #>, @>).
comparison(=<, #=<, @=<).
comparison(>=, #>=, @>=).
comparison(=:=, #=, ==).
comparison(=\=, #\=, \==).

%!  is_constraint(+Goal) is semidet.
is_constraint(Goal) :-
    functor(Goal, Name, _, compound),
    (   sub_atom(Name, 0, _, _, #)
    ->  true
    ;   memberchk(Name, [in, ins, all_different, all_distinct, element, sum, scalar_product, serialized, {}])
    ).

%!  has_only_facts(+Module, +Goal) is semidet.
%   Goal calls a predicate of a memory that, by its first clause, is data.
has_only_facts(Module, Goal) :-
    functor(Goal, Name, Arity, compound),
    defining_module(Module, Name/Arity, Owner),
    functor(Head, Name, Arity),
    once(clause(Owner:Head, Body)),
    Body == true,
    ground(Head).
