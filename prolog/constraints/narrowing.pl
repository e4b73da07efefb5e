/** <module> The violations that some changed facts could have made, without looking at all the others

A new solution of a rule has a first goal that behaves otherwise than before, and that goal reads a
changed fact. So for each goal that could, a *shadow* of the goals up to it is unified with that fact.
The rule then runs in its own order, and drops whatever disagrees with the shadow. Only a lookup of
facts takes its arguments from the shadow beforehand, since only there does that change nothing else.
*/

:- module(hornbox_narrowing,
          [ note_changed_fact/1,        % +Fact
            new_solution/2,             % +Owner, -Violation
            has_solution/2,             % +Owner, +Violation
            can_unfold/2                % +Owner, +Goal
          ]).
:- use_module(library(apply), [maplist/2, maplist/3]).
:- use_module(library(lists), [append/3, member/2, select/3]).
:- use_module(library(occurs), [sub_term/2]).
:- use_module(library(pairs), [pairs_keys_values/3]).
:- use_module(library(solution_sequences), [call_nth/2, distinct/2]).
:- use_module('../analyse/dependencies', [calls/2]).
:- use_module('../memory/predicates', [defining_module/3]).
:- use_module('../memory/tables/own_clauses', [own_clause/3]).
:- use_module('../analyse/call_graph', [goal_part/3, goal_part/4]).
:- use_module('../analyse/forms', [conjuncts/2, goal_form/3, qualified_module/3]).
:- use_module('../analyse/rules', [rule_of/3, rule_of/5, rule_owner/3]).
:- use_module('../engine/attributes', [attribute/3]).

:- dynamic
    changed/1,                          % A fact, or a pattern of facts
    affected/1.                         % The name of a predicate that can read one

%!  note_changed_fact(+Fact) is det.
note_changed_fact(Fact) :-
    assertz(changed(Fact)),
    functor(Fact, Name, _, _),
    maplist(note_affected, [Name, []]).

note_affected(Name) :-
    (   affected(Name)
    ->  true
    ;   assertz(affected(Name)),
        forall(calls(Caller, Name), note_affected(Caller))
    ).

%!  new_solution(+Owner, -Violation) is nondet.
%   Gives every new solution of integrity_violation/1, among some that are old. Throws
%   `hornbox_too_wide` once it would be as quick to ask for all.
new_solution(Owner, Violation) :-
    statistics(inferences, Began),
    route(Owner, integrity_violation(Violation), [], Steps, Touched, Rest),
    copy_term(Steps-Touched, Shadows-(Module:Goal)),
    maplist(assume, Shadows),
    distinct(Shadows, ( touches(Module, Goal, []), must_be_quick(Began) )),
    in_shadow(Steps, Shadows),
    call(Rest).

must_be_quick(Began) :-
    statistics(inferences, Now),
    ( Now - Began < 500_000 -> true ; throw(hornbox_too_wide) ).

%!  has_solution(+Owner, +Violation) is semidet.
has_solution(Owner, Violation) :-
    \+ \+ ( rule_of(Owner, integrity_violation(Found), Body),
            steps(Owner, Body, Steps),
            copy_term(Found-Steps, Wanted-Shadows),
            copy_term(Violation, Wanted),
            maplist(assume, Shadows),
            catch(in_shadow(Steps, Shadows), error(_, _), fail),
            copy_term_nat(Found, Plain),
            Plain =@= Violation
          ).

%   One way to reach the goal Touched: after Steps, and before Rest.
route(Module, Goal, Open, Steps, Touched, Rest) :-
    goal_form(Module, Goal, Form),
    route(Form, Module, Goal, Open, Steps, Touched, Rest).

route(and(First, Second), Module, _, Open, Steps, Touched, Rest) =>
    (   route(Module, First, Open, Steps, Touched, Inner),
        Rest = (Inner, Module:Second)
    ;   route(Module, Second, Open, Later, Touched, Rest),
        steps(Module, First, Earlier),
        append(Earlier, Later, Steps)
    ).
route(or(Left, Right), Module, _, Open, Steps, Touched, Rest) =>
    member(Branch, [Left, Right]),
    route(Module, Branch, Open, Steps, Touched, Rest).
route(_, Module, Goal, _, _, _, _), \+ may_be_affected(Module, Goal) =>
    fail.
route(_, Module, Goal, Open, Steps, Touched, Rest), unfolds(Module, Goal, Open, Owner, Plain, Inside) =>
    functor(Plain, Name, Arity),
    functor(Head, Name, Arity),
    rule_of(Owner, Head, Body),
    Steps = [system:(Plain = Head)|Later],
    route(Owner, Body, Inside, Later, Touched, Rest).
route(_, Module, Goal, _, Steps, Touched, Rest) =>
    Touched = Module:Goal,
    ( lookup(Module, Goal, _) -> Steps-Rest = [Touched]-true ; Steps-Rest = []-Touched ).

may_be_affected(Module, Goal) :-
    \+ \+ ( goal_part(Module, Goal, Part), ( Part = _:Called -> functor(Called, Name, _, _), affected(Name) ; true ) ).

steps(Module, Body, Steps) :-
    conjuncts(Body, Goals),
    maplist(qualified(Module), Goals, Steps).

qualified(Module, Goal, Module:Goal).

assume(_:Goal) :-
    ( subsumes_term(_ = _, Goal) -> call(Goal) ; true ).

%   Succeeds for each way in which Goal may read a changed fact.
touches(Module, Goal, Open) :-
    goal_part(Module, Goal, Part),
    (   Part = Inner:Called
    ->  functor(Called, Name, _, _),
        affected(Name),
        (   changed(Called)
        ;   rule_owner(Inner, Called, Owner),
            (   can_open(Owner, Called, Open, Inside)
            ->  rule_of(Owner, Called, Body),
                touches(Owner, Body, Inside)
            ;   once(( calls(Name, Callee), affected(Callee) ))
            )
        )
    ;   true
    ).

%   A table may be called with fewer arguments than its goal has.
can_open(Owner, Goal, Open, [Owner:Name/Arity|Open]) :-
    functor(Goal, Name, Arity, _),
    \+ memberchk(Owner:Name/Arity, Open),
    \+ length(Open, 8),
    functor(Head, Name, Arity),
    \+ call_nth(own_clause(Owner:Head, _, _), 200),
    \+ attribute(Owner:Head, tabled, 1).

unfolds(Module, Qualifier:Goal, Open, Owner, Plain, Inside) =>
    atom(Qualifier),
    qualified_module(Module, Qualifier, Inner),
    unfolds(Inner, Goal, Open, Owner, Plain, Inside).
unfolds(Module, Goal, Open, Owner, Plain, Inside) =>
    callable(Goal),
    rule_owner(Module, Goal, Owner),
    can_open(Owner, Goal, Open, Inside),
    has_plain_rules(Owner, Goal),
    Plain = Goal.

%!  can_unfold(+Owner, +Goal) is semidet.
%   A call of Goal means no more than any one of its rules.
can_unfold(Owner, Goal) :-
    unfolds(Owner, Goal, [], _, _, _).

has_plain_rules(Owner, Goal) :-
    functor(Goal, Name, Arity, _),
    functor(Head, Name, Arity),
    \+ ( member(Attribute, [transparent, ssu]), attribute(Owner:Head, Attribute, 1) ),
    attribute(Owner:Head, number_of_clauses, Count),
    attribute(Owner:Head, number_of_rules, Count),
    \+ ( rule_of(Owner, Head, Body), sub_term(Part, Body), ( Part == ! ; Part == $ ) ).

%   Goal only looks up facts, by the arguments of Head.
lookup(Module, Goal, Owner:Head) :-
    findall(Goal-Part, goal_part(Module, Goal, Part), [Goal-(Inner:Head)]),
    functor(Head, Name, Arity, _),
    defining_module(Inner, Name/Arity, Owner),
    attribute(Owner:Head, number_of_rules, 0).

in_shadow(Steps, Shadows) :-
    pairs_keys_values(Pairs, Steps, Shadows),
    distinct(Shadows, join(Pairs)),
    maplist(narrowed([]), Steps, Shadows).

%   A lookup that the shadow has given a value may tell it more, and so narrow an earlier goal.
join([First|Pairs]) :-
    \+ is_narrowed(First),
    select((Module:Goal)-(_:Shadow), Pairs, Others),
    is_narrowed(Goal-Shadow),
    lookup(Module, Shadow, _),
    \+ call_nth(Module:Shadow, 1000),
    !,
    call(Module:Shadow),
    join([First|Others]).
join(_).

is_narrowed(Goal-Shadow) :-
    term_variables(Goal, Variables),
    term_variables(Shadow, Left),
    length(Variables, Count),
    \+ length(Left, Count).

narrowed(Open, Module:Goal, _:Shadow) :-
    (   \+ is_narrowed(Goal-Shadow)
    ->  call(Module:Goal)
    ;   goal_form(Module, Goal, or(Left, Right))
    ->  Shadow = (LeftShadow ; RightShadow),
        member(Branch-Shade, [Left-LeftShadow, Right-RightShadow]),
        narrowed_body(Open, Module, Branch, Shade)
    ;   copy_term_nat(Goal, Plain),
        lookup(Module, Plain, Owner:Head)
    ->  copy_term(Plain-Head, Shadow-Wanted),
        Plain = Goal,
        ( has_open_fact(Owner, Wanted) -> true ; take_values(Head, Wanted) ),
        call(Module:Goal)
    ;   unfolds(Module, Goal, Open, Defining, Called, Inside)
    ->  rule_of(Defining, Called, Body),
        copy_term_nat(Goal-Body, Shadow-Shade),
        narrowed_body(Inside, Defining, Body, Shade)
    ;   call(Module:Goal)
    ),
    copy_term_nat(Goal, Shadow).

narrowed_body(Open, Module, Body, Shade) :-
    steps(Module, Body, Steps),
    steps(Module, Shade, Shadows),
    maplist(narrowed(Open), Steps, Shadows).

%   A fact such as grant(al, _) would leave its argument unbound, and a later goal may tell.
has_open_fact(Owner, Wanted) :-
    \+ \+ ( own_clause(Owner:Wanted, true, Clause), own_clause(Owner:Fact, true, Clause), \+ ground(Fact) ).

take_values(Head, Wanted) :-
    Head =.. [_|Arguments],
    Wanted =.. [_|Values],
    maplist(take_value, Arguments, Values).

take_value(Argument, Value) :-
    ( ground(Value) -> Argument = Value ; true ).
