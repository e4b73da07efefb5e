/** <module> The first steps of a goal, taken again to see which calls found nothing

Only the memory's clauses and harmless built-ins are run, and anything else ends the walk. So it does
nothing that the goal has not done already.
*/

:- module(hornbox_retrace,
          [ retrace/4                   % +Module, +Goal, +Status, -Events
          ]).
:- use_module(library(lists), [member/2]).
:- use_module(library(occurs), [sub_term/2]).
:- use_module('../memory/predicates', [defining_module/3]).
:- use_module('../memory/tables/columns', [is_row/1, row_head/4]).
:- use_module(arithmetic_mistakes, [is_calculation/1]).
:- use_module('../analyse/steps', [comparison/3]).
:- use_module('../base/hint_events', [take_step/0, with_steps/2]).
:- use_module(near_misses, [is_respelt/2]).
:- use_module('../analyse/forms', [applied_goal/2, goal_form/3, unquantified/2, unquantified/3]).

%!  retrace(+Module, +Goal, +Status, -Events:list) is det.
%   A goal whose Status is `true` is followed to its first answer.
%   Each event is Site-What, where Site is `goal` or Module:Clause. What is one of:
%
%     - missed(Module, Call, Where): no clause matches Call, `within` a negation or a count, or `outside`.
%     - matched(Indicator): some call of that predicate found a clause.
%     - unequal(Asked, Other): a test failed on two spellings of one value.
%     - noise(One, Other): a test was decided by the rounding of floats.
%     - mixed_dates(Term, Text): a test put two spellings of dates in order.
%     - suspect(Evidence): a test failed in a way that points at a mistake in the clause.
retrace(Module, Goal, Status, Events) :-
    Log = log([]),
    % A spy point on a library's predicate would print again.
    forall(current_prolog_flag(debug, true), ( notrace, nodebug )),
    catch(with_steps(100, \+ \+ ignore(( opaque(Goal, at(Module, goal, outside-6, Log)), Status == true ))), _, true),
    arg(1, Log, Events).

opaque(Goal, At) :-
    prolog_current_choice(Choice),
    walk(Goal, Choice, At).

walk(Goal, Choice, At) :-
    At = at(Module, _, _, _),
    ( is_row(Goal) -> Form = row(Module, Goal) ; goal_form(Module, Goal, Form) ),
    walk(Form, Goal, Choice, At).

walk(unknown, _, _, _) =>
    throw(enough).
walk(true, _, _, _) =>
    true.
walk(cut, _, Choice, _) =>
    prolog_cut_to(Choice).
walk(and(First, Then), _, Choice, At) =>
    walk(First, Choice, At),
    walk(Then, Choice, At).
walk(if(->, If, Then, Else), _, Choice, At) =>
    ( opaque(If, At) -> walk(Then, Choice, At) ; walk(Else, Choice, At) ).
walk(if(*->, If, Then, Else), _, Choice, At) =>
    ( opaque(If, At) *-> walk(Then, Choice, At) ; walk(Else, Choice, At) ).
walk(or(Either, Or), _, Choice, At) =>
    ( walk(Either, Choice, At) ; walk(Or, Choice, At) ).
walk(Form, _, Choice, at(_, Site, Nesting, Log)), memberchk(Form, [in(Module, Goal), planned(Module, Goal, _)]) =>
    walk(Goal, Choice, at(Module, Site, Nesting, Log)).
walk(row(Module, Row), _, Choice, At) =>
    row_head(Module, Row, _:Head, _),
    walk(Head, Choice, At).
walk(Form, Goal, _, At) =>
    step,
    walk_call(Form, Goal, At),
    % Each solution counts too, or a findall/3 over a million facts would be one step.
    step.

step :-
    (   take_step
    ->  true
    ;   throw(enough)
    ).

walk_call(Form, Goal, At) :-
    At = at(Module, Site, _-Depth, Log),
    functor(Goal, Name, Arity, _),
    (   defining_module(Module, Name/Arity, Owner)
    ->  walk_clauses(Owner, Goal, At)
    ;   with_inner_walk(Form, At, at(Module, Site, within-Depth, Log), Walking)
    ->  tested(Goal, Walking, At)
    ;   is_harmless(Name)
    ->  tested(Goal, Module:Goal, At)
    ;   memberchk(Name, [write, writeln, print, nl]) ; Name/Arity == format/2
    ->  true
    ;   throw(enough)
    ).

walk_clauses(Owner, Goal, At) :-
    At = at(Module, _, Where-Depth, Log),
    succ(Less, Depth),
    prolog_current_choice(Choice),
    (   clause(Owner:Goal, Body, Clause)
    *-> functor(Goal, Name, Arity, _),
        arg(1, Log, Events),
        ( memberchk(goal-matched(Name/Arity), Events) -> true ; nb_setarg(1, Log, [goal-matched(Name/Arity)|Events]) ),
        walk(Body, Choice, at(Owner, Owner:Clause, Where-Less, Log))
    ;   note(missed(Module, Goal, Where), At),
        fail
    ).

with_inner_walk(not(Goal), _, Within, \+ opaque(Goal, Within)).
with_inner_walk(once(Goal), At, _, once(opaque(Goal, At))).
with_inner_walk(ignore(Goal), _, Within, ignore(opaque(Goal, Within))).
with_inner_walk(forall(Each, Goal), At, Within, forall(opaque(Each, Within), opaque(Goal, At))).
with_inner_walk(apply(What), At, _, opaque(Goal, At)) :-
    applied_goal(What, Goal).
with_inner_walk(collect(Name, Template, Goal, Result), _, Within, Walking) :-
    memberchk(Name, [findall, aggregate_all]),
    Walking =.. [Name, Template, opaque(Goal, Within), Result].
% These fail if their goal does, and what they do otherwise is not followed.
with_inner_walk(Form, At, _, ( opaque(Goal, At) -> throw(enough) )) :-
    memberchk(Form, [collect(_, _, Quantified, _), select(Quantified), catch(Quantified, _, _)]),
    unquantified(Quantified, Goal).

is_harmless(Name) :-
    (   comparison(Name, _, _)
    ->  true
    ;   memberchk(Name, [ =, \=, ==, \==, @<, @>, @=<, @>=, is, fail, false, var, nonvar, atom, number, integer, is_list,
                          member, memberchk, length, between, append, nth0, nth1, last, sort, msort, sum_list, max_list,
                          min_list, dif, atom_number, atom_string, atom_length, succ ])
    ).

tested(Goal, Call, At) :-
    forall(noisy_sides(Goal, One, Other), note(noise(One, Other), At)),
    forall(mixed_dates(Goal, Term, Text), note(mixed_dates(Term, Text), At)),
    (   call(Call)
    *-> true
    ;   forall(once(telling_failure(Goal, What)), note(What, At)),
        fail
    ).

mixed_dates(Goal, Term, Text) :-
    Goal =.. [Name, Left, Right],
    memberchk(Name, [@<, @>, @=<, @>=]),
    member(Term-Text, [Left-Right, Right-Left]),
    subsumes_term(date(_, _, _), Term),
    ( atom(Text) ; string(Text) ),
    sub_atom(Text, 4, 1, _, -).

%   The two sides differ, but only in a float's last digits.
noisy_sides(Goal, One, Other) :-
    compound(Goal),
    compound_name_arguments(Goal, Name, [Left, Right]),
    (   once(( comparison(Name, _, _) ; Name == is ))
    ->  ground(Goal),
        \+ ( sub_term(Part, Goal), ( Part == random_float ; subsumes_term(random(_), Part) ) ),
        catch(( One is Left, Other is Right ), error(_, _), fail)
    ;   memberchk(Name, [=, ==, \=, \==]),
        number(Left),
        number(Right),
        One-Other = Left-Right
    ),
    once(( float(One) ; float(Other) )),
    One =\= Other,
    abs(One - Other) < 1.0e-14 * max(abs(One), abs(Other)).

telling_failure(Goal, suspect(unbound_test)) :-
    memberchk(Goal, [\+ _, not(_), _ \= _]),
    \+ ground(Goal).
telling_failure(_ is _, suspect(none)).
telling_failure(Goal, What) :-
    memberchk(Goal, [Left = Right, Left == Right]),
    (   is_respelt(Left, Right)
    ->  What = unequal(Right, Left)
    ;   ( is_calculation(Left) ; is_calculation(Right) )
    ->  What = suspect(none)
    ;   ( var(Left) ; var(Right) ),
        What = suspect(unbound_test)
    ).
telling_failure(Goal, unequal(Asked, Other)) :-
    memberchk(Goal, [member(Asked, List), memberchk(Asked, List)]),
    is_list(List),
    member(Other, List),
    (   take_step
    ->  is_respelt(Asked, Other)
    ;   !,
        fail
    ).

note(What, at(_, Site, _, Log)) :-
    arg(1, Log, Events),
    (   ( term_size(What, Cells), Cells > 200 ; member(Event, Events), Event =@= Site-What )
    ->  true
    ;   copy_term_nat(What, Plain),
        nb_setarg(1, Log, [Site-Plain|Events])
    ).
