/** <module> The first steps of a false goal, taken again to see which calls found nothing

Only the memory's clauses and harmless built-ins are run, and anything else ends the walk. So it does
nothing that the goal has not done already.
*/

:- module(hornbox_retrace,
          [ retrace/3                   % +Module, +Goal, -Events
          ]).
:- use_module(library(lists), [member/2]).
:- use_module('../memory/predicates', [defining_module/3]).
:- use_module(arithmetic_mistakes, [is_calculation/1]).
:- use_module(flow, [comparison/3]).
:- use_module(hints, [take_step/0, with_steps/2]).
:- use_module(near_misses, [is_respelt/2]).

%!  retrace(+Module, +Goal, -Events:list) is det.
%   Each event is Site-What, where Site is `goal` or Module:Clause. What is one of:
%
%     - missed(Module, Call): no clause matches Call.
%     - matched(Indicator): some call of that predicate found a clause.
%     - unequal(Asked, Other): a test failed on two spellings of one value.
%     - suspect(Evidence): a test failed in a way that points at a mistake in the clause.
retrace(Module, Goal, Events) :-
    Log = log([]),
    catch(with_steps(60, \+ ( opaque(Goal, at(Module, goal, 6, Log)), fail )), _, true),
    arg(1, Log, Events).

opaque(Goal, At) :-
    prolog_current_choice(Choice),
    walk(Goal, Choice, At).

walk(Goal, _, _), var(Goal) =>
    throw(enough).
walk(true, _, _) =>
    true.
walk(!, Choice, _) =>
    prolog_cut_to(Choice).
walk((First, Then), Choice, At) =>
    walk(First, Choice, At),
    walk(Then, Choice, At).
walk((If -> Then ; Else), Choice, At) =>
    ( opaque(If, At) -> walk(Then, Choice, At) ; walk(Else, Choice, At) ).
walk((If -> Then), Choice, At) =>
    ( opaque(If, At) -> walk(Then, Choice, At) ).
walk((Either ; Or), Choice, At) =>
    ( walk(Either, Choice, At) ; walk(Or, Choice, At) ).
walk(Goal, _, At) =>
    (   take_step
    ->  walk_call(Goal, At)
    ;   throw(enough)
    ).

walk_call(Goal, At) :-
    At = at(Module, _, _, _),
    functor(Goal, Name, Arity, _),
    (   defining_module(Module, Name/Arity, Owner)
    ->  walk_clauses(Owner, Goal, At)
    ;   with_inner_walk(Goal, At, Walking)
    ->  tested(Goal, Walking, At)
    ;   is_harmless(Name)
    ->  tested(Goal, Module:Goal, At)
    ;   memberchk(Name, [write, writeln, print, nl]) ; Name/Arity == format/2
    ->  true
    ;   throw(enough)
    ).

walk_clauses(Owner, Goal, At) :-
    At = at(Module, _, Depth, Log),
    succ(Less, Depth),
    prolog_current_choice(Choice),
    (   clause(Owner:Goal, Body, Clause)
    *-> functor(Goal, Name, Arity, _),
        note(matched(Name/Arity), at(Module, goal, Depth, Log)),
        walk(Body, Choice, at(Owner, Owner:Clause, Less, Log))
    ;   note(missed(Module, Goal), At),
        fail
    ).

with_inner_walk(\+ Goal, At, \+ opaque(Goal, At)).
with_inner_walk(not(Goal), At, \+ opaque(Goal, At)).
with_inner_walk(once(Goal), At, once(opaque(Goal, At))).
with_inner_walk(_^Goal, At, opaque(Goal, At)).
with_inner_walk(forall(Each, Goal), At, forall(opaque(Each, At), opaque(Goal, At))).
with_inner_walk(findall(Template, Goal, All), At, findall(Template, opaque(Goal, At), All)).
with_inner_walk(aggregate_all(Template, Goal, Result), At, aggregate_all(Template, opaque(Goal, At), Result)).
with_inner_walk(bagof(_, Goal, _), At, ( opaque(Goal, At) -> throw(enough) )).
with_inner_walk(setof(_, Goal, _), At, ( opaque(Goal, At) -> throw(enough) )).

is_harmless(Name) :-
    (   comparison(Name, _, _)
    ->  true
    ;   memberchk(Name, [ =, \=, ==, \==, @<, @>, @=<, @>=, is, fail, false, var, nonvar, atom, number, integer, is_list,
                          member, memberchk, length, between, append, nth0, nth1, last, sort, msort, sum_list, max_list,
                          min_list, dif, atom_number, atom_string, atom_length, succ ])
    ).

tested(Goal, Call, At) :-
    (   call(Call)
    *-> true
    ;   forall(once(telling_failure(Goal, What)), note(What, At)),
        fail
    ).

telling_failure(Goal, suspect(unbound_test)) :-
    memberchk(Goal, [\+ _, not(_), _ \= _]),
    \+ ground(Goal).
telling_failure(_ is _, suspect(none)).
telling_failure(Goal, What) :-
    memberchk(Goal, [Left = Right, Left == Right]),
    (   is_respelt(Left, Right)
    ->  What = unequal(Right, Left)
    ;   ( is_calculation(Left) ; is_calculation(Right) ),
        What = suspect(none)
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
