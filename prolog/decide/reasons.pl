/** <module> Why an outcome is `yes` or `no`

A body is walked goal by goal, and the walk goes on past a goal that fails, so that it finds the other
reasons too. A *step* is step(Truth, Goal, Givers): Truth is `true`, `false` or `skipped`, and Givers are
the positions of the earlier goals that first have one of its variables.

A *reason* is reason(Module:Goal, Truth, Values, Trail, Actual). Values are the goals that gave its values. Trail has
within(Module:Goal, Truth, Clause) for each rule around it, innermost first. Where it only tells one
kind of thing from another, such as a hotel from a meal, Actual has the kinds. Otherwise that is empty.
*/

:- module(hornbox_reasons,
          [ reasons/3                   % +Module:Goal, +Truth, -Reasons
          ]).
:- use_module(library(apply), [exclude/3, foldl/4, foldl/5, include/3, maplist/2, maplist/3, partition/4]).
:- use_module(library(lists), [append/2, append/3, last/2, member/2, min_list/2, nth1/3, reverse/2]).
:- use_module(library(occurs), [sub_term/2]).
:- use_module(library(solution_sequences), [limit/2]).
:- use_module('../load/clauses/arithmetic', [within_inferences/2]).
:- use_module(callees, [callee/3]).
:- use_module('../memory/tables/columns', [row_goal/3, row_head/4]).
:- use_module('../memory/tables/decisions', [decision_table/2]).
:- use_module(evaluation, [evaluate/5, holding/3]).
:- use_module(notes).
:- use_module(budget, [allow_inferences/1, is_late/0]).
:- use_module(questions, [with_arguments/4]).
:- use_module('../memory/tables/served', [stub_body/3]).
:- use_module(solver, [is_impossible/1]).
:- use_module(unknowns).
:- use_module('../memory/tables/own_clauses', [own_clause/3]).
:- use_module('../analyse/forms', [applied_goal/2, conjuncts/2, goal_form/3]).
:- use_module('../analyse/rules', [rule_parts/4]).
:- use_module('../engine/attributes', [has_rules/1]).

%!  reasons(+Goal, +Truth, -Reasons:list) is det.
%   If not all are followed to their ends, `is_cut(reasons)` is noted.
reasons(Module:Goal, Truth, Reasons) :-
    statistics(inferences, Now),
    Last is Now + 20_000_000,
    note(last_for_reasons, Last),
    % A question that only the walk past a failure meets may have no answer, and is then no reason.
    note(optional(all), true),
    (   Truth == true
    ->  ( body_grounds(Goal, Module, [], Found) -> Reasons = Found ; Reasons = [] )
    ;   alternatives([attempt(Goal, Module, [], 1)], Reasons)
    ).

is_in_budget(Trail) :-
    statistics(inferences, Now),
    (   noted(last_for_reasons, Last),
        Now < Last,
        \+ is_late,
        \+ length(Trail, 40)
    ->  true
    ;   note(is_cut(reasons), true),
        fail
    ).

%   With its formula. Past a failure a goal may throw or never end, and is then `skipped`.
possible(Module:Goal, Condition0, Found) :-
    term_variables(Goal, Variables),
    allow_inferences(2_000_000),
    (   catch(within_inferences(evaluate(Variables, Module:Goal, set, Answers, Errors), 3_000_000), Ball, is_passing(Ball)),
        nonvar(Answers)
    ->  findall(Variables-Condition,
                ( member(Variables-Formula, Answers), holding(Formula, Condition0, Condition), \+ is_impossible(Condition) ),
                Possible),
        ( Possible == [], Errors =\= -1 -> Found = skipped ; Found = Variables-Possible )
    ;   Found = skipped
    ).

is_passing(Ball) :-
    ( subsumes_term(unwind(_), Ball) -> throw(Ball) ; true ).

%   Blocked are the variables that a failed goal would have bound, or `none` before any has failed.
walk([], [], _, Condition, Condition, _, []).
walk([Goal|Goals], [Givers|Further], Module, Condition0, Condition, Blocked, [step(Truth, Goal, Givers)|Steps]) :-
    (   ( Goal == ! ; Goal == $ )
    ->  Truth-Condition1 = true-Condition0
    ;   ( shares_variable(Goal, Blocked) -> Found = skipped ; possible(Module:Goal, Condition0, Found) ),
        (   Found = Variables-[First|Others]
        ->  Truth = true,
            member(Variables-Condition1, [First|Others])
        ;   Condition1 = Condition0,
            ( Found == skipped -> Truth = skipped ; Truth = false )
        )
    ),
    ( Truth == true -> Later = Blocked ; Later = Goal-Blocked ),
    walk(Goals, Further, Module, Condition1, Condition, Later, Steps).

shares_variable(Term, Other) :-
    maplist(term_variables, [Term, Other, Term-Other], Lists),
    maplist(length, Lists, [Own, Others, All]),
    All < Own + Others.

%   The goals before a cut give only their first solution.
path(Body, Module, Condition0, Condition, Steps) :-
    conjuncts(Body, All),
    exclude(==(true), All, Goals),
    maplist(term_variables, Goals, Variables),
    copy_term_nat(Variables, Marks),
    foldl(first_places, Marks, Givers, 1, _),
    (   append(Before, [Cut|After], Goals),
        Cut == !,
        same_length_prefix(Before, Givers, Early, [_|Late]),
        limit(200, walk(Before, Early, Module, Condition0, Condition1, none, Firsts)),
        \+ ( member(step(Truth, _, _), Firsts), Truth \== true )
    ->  walk(After, Late, Module, Condition1, Condition, none, Lasts),
        append(Firsts, [step(cut(Condition1), !, [])|Lasts], Steps)
    ;   walk(Goals, Givers, Module, Condition0, Condition, none, Steps)
    ).

first_places(Marks, Givers, Position, Next) :-
    partition(var, Marks, New, Earlier),
    maplist(=(Position), New),
    sort(Earlier, Givers),
    Next is Position + 1.

same_length_prefix(Like, List, Prefix, Rest) :-
    length(Like, Length),
    length(Prefix, Length),
    append(Prefix, Rest, List).

%   What a goal comes to: a rule's call, a negation, a choice of bodies, or a leaf.
shape(Goal, Module, Shape) :-
    goal_form(Module, Goal, Form),
    shape(Form, Goal, Module, Found),
    Shape = Found.

shape(planned(Module, Goal, _), _, _, Shape) =>
    shape(Goal, Module, Shape).
shape(in(Module, Goal), _, _, Shape) =>
    Shape = bodies(Module, [Goal]).
shape(not(Goal), _, Module, Shape) =>
    Shape = negation(Module, Goal).
shape(forall(Case, Claim), _, Module, Shape) =>
    Shape = all(Module, Case, Claim).
shape(Form, _, Module, Shape), branches(Form, Bodies) =>
    Shape = bodies(Module, Bodies).
shape(call, Goal, Module, Shape), callee(Module, Goal, Kind), Kind \= library(_), Kind \== undefined,
        arg(1, Kind, Owner), has_rules(Owner:Goal), \+ decision_table(Owner:Goal, _) =>
    Shape = rules(Owner, Goal).
shape(_, Goal, Module, Shape) =>
    Shape = leaf(Module, Goal).

branches(if(Arrow, If, Then, Else), [Taken|Others]) :-
    ( Arrow == (->) -> Taken = (If, !, Then) ; Taken = (If, Then) ),
    ( Else == fail -> Others = [] ; Others = [(\+ If, Else)] ).
branches(or(Left, Right), [Left, Right]).
branches(and(First, Rest), [(First, Rest)]).
branches(once(Goal), [Goal]).
branches(apply(What), [Goal]) :-
    applied_goal(What, Goal),
    nonvar(Goal).

matching_clause(Owner, Goal, Clause, Body, Condition) :-
    abstracted(Goal, General, Pairs),
    copy_term(General, Like),
    own_clause(Owner:Like, Compiled, Clause),
    ( stub_body(Compiled, _, _) -> General = Like, call(Compiled), Body = true ; rule_parts(Owner, Clause, General, Body) ),
    equate(Pairs, 1, Condition).

is_within(Goal, Truth, Trail) :-
    member(within(Outer, Truth, _), Trail),
    Outer =@= Goal,
    !.

%   The path that is certain, if there is one.
body_grounds(Body, Module, Trail, Reasons) :-
    grounds_of([attempt(Body, Module, Trail, 1)], Reasons).

grounds_of(Attempts, Reasons) :-
    member(Sureness, [certain, possible]),
    member(attempt(Body, Module, Trail, Matched), Attempts),
    limit(200, path(Body, Module, Matched, Condition, Steps)),
    \+ ( member(step(Truth, _, _), Steps), memberchk(Truth, [false, skipped]) ),
    Otherwise is -Condition,
    ( Sureness == certain -> is_impossible(Otherwise) ; note(is_by_cases, true) ),
    held_reasons(Steps, Module, Trail, Reasons),
    !.

%   A goal that gives values is shown with the later test that uses them.
held_reasons(Steps, Module, Trail, Reasons) :-
    findall(Position, ( nth1(Position, Steps, step(true, Goal, _)), shape(Goal, Module, leaf(_, _)) ), Leaves),
    compound_name_arguments(Row, steps, Steps),
    givers(Leaves, Row, Giving),
    findall(Position,
            ( arg(Position, Row, step(true, Goal, _)),
              Goal \== !,
              \+ ( memberchk(Position, Giving), shape(Goal, Module, What), memberchk(What, [leaf(_, _), rules(_, _)]) )
            ),
            Positions),
    maplist(held_step(Row, Module, Trail), Positions, Lists),
    append(Lists, Reasons).

held_step(Row, Module, Trail, Position, Reasons) :-
    arg(Position, Row, step(_, Goal, _)),
    shape(Goal, Module, What),
    values(Position, Row, Module, Values),
    held(What, Values, Trail, Reasons).

held(leaf(Module, Goal), Values, Trail, [reason(Module:Goal, true, Values, Trail, [])]).
held(all(Module, Case, Claim), Values, Trail, Reasons) :-
    held(leaf(Module, forall(Case, Claim)), Values, Trail, Reasons).
held(negation(Module, Goal), _, Trail, Reasons) :-
    alternatives([attempt(Goal, Module, Trail, 1)], Reasons).
held(bodies(Module, Bodies), _, Trail, Reasons) :-
    findall(attempt(Body, Module, Trail, 1), member(Body, Bodies), Attempts),
    grounds_of(Attempts, Reasons).
held(rules(Owner, Goal), Values, Trail, Reasons) :-
    \+ is_within(Owner:Goal, true, Trail),
    (   is_in_budget(Trail)
    ->  clause_attempts(Owner, Goal, true, Trail, Attempts),
        ( grounds_of(Attempts, Found) -> true ; callee(Owner, Goal, askable(_, _)), Found = [] )
    ;   Found = []
    ),
    ( Found == [] -> held(leaf(Owner, Goal), Values, Trail, Reasons) ; Reasons = Found ).

clause_attempts(Owner, Goal, Truth, Trail, Attempts) :-
    findall(attempt(Body, Owner, [within(Owner:Goal, Truth, Clause)|Trail], Condition),
            limit(500, matching_clause(Owner, Goal, Clause, Body, Condition)),
            Attempts).

%   Of a long calculation, the last steps say the most.
values(Position, Row, Module, Values) :-
    givers([Position], Row, Givers),
    reverse(Givers, Latest),
    findall(Module:Goal, limit(12, ( member(Giver, Latest), arg(Giver, Row, step(true, Goal, _)) )), Reversed),
    reverse(Reversed, Values).

%   Those of the steps at Positions, and theirs in turn.
givers(Positions, Row, Givers) :-
    compound_name_arity(Row, _, Count),
    compound_name_arity(Marks, marks, Count),
    foldl(add_givers(Row, Marks), Positions, [], Found),
    sort(Found, Givers).

add_givers(Row, Marks, Position, Found0, Found) :-
    arg(Position, Row, step(_, _, Givers)),
    foldl(add_giver(Row, Marks), Givers, Found0, Found).

add_giver(Row, Marks, Giver, Found0, Found) :-
    arg(Giver, Marks, Mark),
    ( var(Mark) -> Mark = true, add_givers(Row, Marks, Giver, [Giver|Found0], Found) ; Found = Found0 ).

%   Each attempt fails. Those that are for another kind of thing are left out.
alternatives(Attempts, Reasons) :-
    tried(Attempts, Tried),
    partition(is_selected_out, Tried, Selected, Applying),
    findall(Own, ( member(Each, Tried), kept_reasons(Each, Selected, Applying, Own) ), Lists),
    append(Lists, Reasons).

tried([], []).
tried([attempt(Body, Module, Trail, Matched)|Attempts], Tried) :-
    findall(Trail-Steps, limit(200, path(Body, Module, Matched, _, Steps)), Paths),
    findall(Count, ( member(_-Steps, Paths), failure_count(Steps, Count), Count > 0 ), Counts),
    (   min_list(Counts, Fewest)
    ->  findall(Path, ( member(Path, Paths), Path = _-Steps, failure_count(Steps, Fewest) ), Nearest),
        forall(nth1(6, Nearest, _), note(is_cut(reasons), true)),
        findall(tried(Module, Path, First), ( limit(5, member(Path, Nearest)), first_reasons(Module, Path, First) ), Tried, Later)
    ;   Tried = Later
    ),
    ( Paths = [_-Steps|_], memberchk(step(cut(1), _, _), Steps) -> Later = [] ; tried(Attempts, Later) ).

failure_count(Steps, Count) :-
    include(has_failed, Steps, Failed),
    length(Failed, Count).

has_failed(step(false, _, _)).

first_reasons(Module, Trail-Steps, Reasons) :-
    once(nth1(Position, Steps, step(false, _, _))),
    failed_step(Steps, Module, Trail, Position, Reasons).

is_selected_out(tried(_, _, First)) :-
    First \== [],
    \+ memberchk(reason(_, _, _, _, []), First).

kept_reasons(Tried, Selected, Applying, Reasons) :-
    Tried = tried(Module, Trail-Steps, First),
    (   is_selected_out(Tried),
        member(Other, Applying),
        has_passed_kind(Other, First)
    ->  Reasons = []
    ;   is_selected_out(Tried),
        \+ ( Applying == [], Selected = [_] )
    ->  Reasons = First
    ;   findall(Position, nth1(Position, Steps, step(false, _, _)), [_|Positions]),
        maplist(failed_step(Steps, Module, Trail), Positions, Lists),
        append([First|Lists], Reasons)
    ),
    !.

has_passed_kind(tried(Module, Trail-Steps, _), Reasons) :-
    once(append(Passed, [step(false, _, _)|_], Steps)),
    forall(member(reason(_, _, _, _, Actual), Reasons),
           (   member(Kind, Actual),
               ( mentions(Passed, Kind)
               ; held_reasons(Passed, Module, Trail, Grounds), member(reason(Goal, _, Values, _, _), Grounds), mentions(Goal-Values, Kind) )
           )).

mentions(Term, Atom) :-
    sub_term(Part, Term),
    Part == Atom,
    !.

failed_step(Steps, Module, Trail, Position, Reasons) :-
    nth1(Position, Steps, step(_, Goal, _)),
    Count is Position - 1,
    length(Before, Count),
    append(Before, _, Steps),
    (   ( Goal == fail ; Goal == false ),
        exclude(has_failed, Before, Before),
        held_reasons(Before, Module, Trail, Grounds),
        Grounds \== []
    ->  ( memberchk(step(cut(_), _, _), Before) -> Reasons = Grounds ; Reasons = [] )
    ;   shape(Goal, Module, What),
        compound_name_arguments(Row, steps, Steps),
        values(Position, Row, Module, Values),
        once(failed(What, Values, Before, Trail, Reasons))
    ).

failed(leaf(Module, Goal), Values, Before, Trail, [reason(Module:Goal, false, All, Trail, Actual)]) :-
    ( other_kind(Module, Goal, Before-Trail, Actual, Instead) -> append(Values, Instead, All) ; All-Actual = Values-[] ).
failed(negation(Module, Goal), Values, Before, Trail, Reasons) :-
    (   copy_term(Goal, Blocking),
        body_grounds(Blocking, Module, Trail, Grounds),
        Grounds \== []
    ->  maplist(with_values(Values), Grounds, Reasons)
    ;   failed(leaf(Module, \+ Goal), Values, Before, Trail, Reasons)
    ).
failed(all(Module, Case, Claim), Values, Before, Trail, Reasons) :-
    failed(negation(Module, (Case, \+ Claim)), Values, Before, Trail, Reasons).
failed(bodies(Module, Bodies), Values, _, Trail, Reasons) :-
    findall(attempt(Body, Module, Trail, 1), member(Body, Bodies), Attempts),
    alternatives(Attempts, Found),
    maplist(with_values(Values), Found, Reasons).
failed(rules(Owner, Goal), Values, Before, Trail, Reasons) :-
    (   ( is_within(Owner:Goal, false, Trail) ; noted(was_refuted(Owner, Goal), _) ; recurs_past_failure(Owner:Goal, Before, Trail) )
    ->  Reasons = []
    ;   is_in_budget(Trail),
        clause_attempts(Owner, Goal, false, Trail, Attempts),
        alternatives(Attempts, Reasons),
        Reasons \== []
    ->  forall(memberchk(reason(_, _, _, _, []), Reasons), note(was_refuted(Owner, Goal), true))
    ;   failed(leaf(Owner, Goal), Values, Before, Trail, Reasons)
    ).

%   The goal that failed may be what ends the recursion.
recurs_past_failure(Owner:Goal, Before, Trail) :-
    memberchk(step(false, _, _), Before),
    functor(Goal, Name, Arity, _),
    member(within(Owner:Outer, _, _), Trail),
    functor(Outer, Name, Arity, _).

with_values(Values, reason(Goal, Truth, Own, Trail, Actual), reason(Goal, Truth, All, Trail, Actual)) :-
    ( Own == [] -> All = Values ; All = Own ).

%   The goal fails on one name. Instead has the fact that there is in its place.
other_kind(Module, Goal, _, Actual, Instead), memberchk(Goal, [Left = Right, Left == Right, member(Left, Right), memberchk(Left, Right)]) =>
    callee(Module, Goal, library(_)),
    atom(Left),
    ( atom(Right) -> Actual = [Left, Right] ; is_list(Right), Actual = [Left] ),
    Instead = [].
other_kind(Module, Goal, Before-Trail, Actual, Instead) =>
    ( row_goal(Module:Goal, Inner, Row) -> once(row_head(Inner, Row, Owner:Head, _)) ; Owner:Head = Module:Goal ),
    compound(Head),
    \+ callee(Owner, Head, library(_)),
    findall(Given, ( about(Head, Trail, Given) ; member(step(_, Given, _), Before) ), Known),
    findall(Position, ( arg(Position, Head, Value), atom(Value), \+ mentions(Known, Value) ), Positions),
    reverse(Positions, Last),
    member(Position, Last),
    \+ \+ ( arg(Other, Head, Subject), Other \== Position, nonvar(Subject) ; functor(Head, _, 1) ),
    copy_term(Head, Copy),
    with_arguments(Copy, [Position], [Kind], General),
    possible(Owner:General, 1, Variables-[Values-1|_]),
    with_arguments(Head, [Position], [Kind], Shown),
    findall(Kind, Variables = Values, [Kind]),
    atom(Kind),
    !,
    Actual-Instead = [Kind]-[Owner:Shown].

%   The goals whose names say what a lookup is about, and not which kind it looks for.
about(Head, Trail, Goal) :-
    ( functor(Head, _, 1) -> member(within(_:Goal, _, _), Trail) ; last(Trail, within(_:Goal, _, _)) ).
