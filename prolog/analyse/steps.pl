/** <module> The order in which a clause's goals run, and what has a value by then

A step is step(Goal, Before, After), where Before and After list the bodies that run before and after
Goal. These are parts of the clause as it was written, so that a hint can point at them.
*/

:- module(hornbox_steps,
          [ body_step/2,                % +Body, -Step
            body_call/3,                % +Body, -Called, -Part
            plain_goal/2,               % +Bodies, -Goal
            binder/3,                   % +Bodies, +Variable, -Goal
            occurs_in/2,                % +Variable, +Term
            comparison/3,               % ?Name, ?Constraint, ?Ordering
            is_constraint/1,            % +Goal
            has_only_facts/2            % +Module, +Goal
          ]).
:- use_module(library(lists), [member/2, nth1/3]).
:- use_module('../memory/predicates', [defining_module/3]).
:- use_module('../memory/tables/columns', [is_row/1]).
:- use_module(forms, [control_goal/2, extended_goal/3, meta_arguments/3, standard_form/2, unquantified/2, unquantified/3]).

%!  body_step(+Body, -Step) is nondet.
body_step(Body, Step) :-
    steps(Body, [], [], Step).

steps(Body, Before, After, Step) :-
    standard_form(Body, Form),
    (   Form = and(First, Then)
    ->  ( steps(First, Before, [Then|After], Step) ; steps(Then, [First|Before], After, Step) )
    ;   Form = if(Arrow, If, Then, _),
        functor(Body, Arrow, _)
    ->  steps((If, Then), Before, After, Step)
    ;   memberchk(Form, [or(_, _), if(_, _, _, _)])
    ->  arg(_, Body, Branch),
        steps(Branch, Before, After, Step)
    ;   is_goal(Body),
        ( Step = step(Body, Before, After) ; inner_body(Form, Body, Inner), steps(Inner, Before, [], Step) )
    ).

is_goal(Term) :-
    once(( callable(Term) ; is_row(Term) )).

inner_body(Form, _, Inner) :-
    memberchk(Form, [not(Goal), once(Goal), ignore(Goal), catch(Goal, _, _), select(Goal), collect(_, _, Goal, _)]),
    unquantified(Goal, Inner).
inner_body(forall(Case, Claim), _, (Case, Claim)).
inner_body(_, Goal, (given(Parameters), Body)) :-
    compound(Goal),
    arg(1, Goal, Lambda),
    nonvar(Lambda),
    Lambda = (Parameters>>Body).

%!  body_call(+Body, -Called, -Part) is nondet.
%   Called is a goal of Body, or what a closure becomes when it is called. Part is as it stands in Body.
body_call(Body, Called, Part) :-
    body_step(Body, step(Goal, _, _)),
    (   Called-Part = Goal-Goal
    ;   meta_arguments(system, Goal, Specifiers),
        nth1(Position, Specifiers, Specifier),
        ( Specifier == (//) -> length(Extra, 2) ; integer(Specifier), length(Extra, Specifier) ),
        arg(Position, Goal, Part),
        extended_goal(Part, Extra, Called)
    ).

%!  plain_goal(+Bodies:list, -Goal) is nondet.
%   Goal is in one of Bodies, with only commas, semicolons and arrows around it.
plain_goal(Bodies, Goal) :-
    member(Body, Bodies),
    control_goal(Body, Goal),
    is_goal(Goal).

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

%!  occurs_in(+Variable, +Term) is semidet.
occurs_in(Variable, Term) :-
    \+ unify_with_occurs_check(Variable, in(Term)).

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
