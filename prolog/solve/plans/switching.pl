/** <module> Switching a goal from Prolog to a plan

Most goals are done before a plan could be made. So each starts as plain Prolog, and the engine's heartbeat looks at those
that have taken long. If one of them is Datalog, the host evaluates it, and its answers take the place of the running goal.
Such a goal has no effects, so nothing shows that it was begun twice.

A *job* is what could be switched: goal(Pace, Wanted, Goal), or a call of findall/3 or its kin. An *entry* is a job that is
running: entry(Id, Job as it was called, Patience, the inferences at its last answer, its answers so far), changed in place.
*/

:- module(hornbox_switching,
          [ watch_large_goals/0,
            at_best_speed/3,            % +Pace, +Wanted, :Goal
            at_best_speed/5,            % +Pace, +Wanted, :Goal, :Run, :Then
            is_planned_over_tables/1    % +Module:Goal
          ]).
:- use_module(library(apply), [exclude/3]).
:- use_module(library(lists), [append/3, member/2, reverse/2]).
:- use_module(library(prolog_wrap), [wrap_predicate/4]).
:- use_module(library(solution_sequences), [call_nth/2, offset/2]).
:- use_module(library(terms), [mapsubterms/3]).
:- use_module(asking).
:- use_module(clauses, [fact_count/2]).
:- use_module(names, [plan_notes/1]).
:- use_module(obstacles, [forget_obstacle/0, note_obstacle/2]).
:- use_module(translation, [ledger_entry/4, translated_plan/3]).
:- use_module('../../analyse/forms', [unquantified/2, unquantified/3]).
:- use_module('../../analyse/steps', [occurs_in/2]).
:- use_module('../../engine/attributes', [attribute/3]).
:- use_module('../../engine/factoring', [is_smaller_than/2]).
:- use_module('../../engine/frames', [is_called_back/1]).
:- use_module('../../engine/interception', [intercept_as/5]).
:- use_module('../../engine/tabling', [is_filling_table/0]).
:- use_module('../../load/clauses/arithmetic', [calls_are_watched/0]).
:- use_module('../../memory/aliases', [alias/2]).
:- use_module('../../memory/errors/position', [note_innermost_caller/2]).
:- use_module('../../memory/indexes', [has_large_predicate/0]).
:- use_module('../../memory/memories', [module_home/2]).
:- use_module('../../memory/origins', [clause_place/2]).
:- use_module('../../memory/predicates', [own_predicate/2]).

:- meta_predicate
    at_best_speed(+, +, 0),
    at_best_speed(+, +, 0, 0, 0).

:- dynamic
    is_watching/0.

% The inferences that a goal gets first. With 0 it is planned at once, and with `never` not at all.
:- create_prolog_flag(plan_after, 4000, [type(term)]).

%!  watch_large_goals is det.
%   For when clauses have come. A memory with few facts is left as it is.
watch_large_goals :-
    (   ( is_watching ; has_large_predicate ; current_prolog_flag(plan_after, 0) )
    ->  forall(\+ is_watching, watch_library),
        forall(unwatched_table(Module:Head),
               wrap_predicate(Module:Head, hornbox_plans, Run, hornbox_switching:tabled_call(Module:Head, Run)))
    ;   true
    ).

%   Head is called from Module, and has the goal Inner.
library_job(findall(T, Inner, R), Module, Inner, findall(T, Module:Inner, R)).
library_job(setof(T, Inner, R), Module, Inner, setof(T, Module:Inner, R)).
library_job(aggregate:aggregate_all(T, Inner, R), Module, Inner, aggregate_all(T, Module:Inner, R)).
library_job(aggregate:aggregate(T, Inner, R), Module, Inner, whole(aggregate(T, Module:Inner, R))).
library_job(forall(Inner, Claim), Module, Inner, whole(forall(Module:Inner, Module:Claim))).
library_job(solution_sequences:distinct(W, Inner), Module, Inner, whole(distinct(W, Module:Inner))).
library_job(solution_sequences:order_by(K, Inner), Module, Inner, whole(order_by(K, Module:Inner))).
library_job(solution_sequences:limit(N, Inner), Module, Inner, whole(limit(N, Module:Inner))).

watch_library :-
    assertz(is_watching),
    forall(library_job(Head, Caller, Inner, Job),
           intercept_as(hornbox_plans, Head, _, Run,
                        (   strip_module(Inner, Module, _),
                            hornbox_switching:is_memorys(Module)
                        ->  context_module(Caller),
                            hornbox_switching:watched(Job, Caller:Run, true)
                        ;   Run
                        ))).

is_memorys(Module) :-
    ( module_home(Module, _) -> true ; alias(_, Module) -> true ).

%   One that is kept between calls must fill its table.
unwatched_table(Module:Head) :-
    own_predicate(Module, Name/Arity),
    functor(Head, Name, Arity),
    attribute(Module:Head, tabled, 1),
    predicate_property(Module:Head, wrapped(Wrappers)),
    \+ memberchk(hornbox_plans, Wrappers),
    \+ memberchk(hornbox, Wrappers).

tabled_call(Goal, Run) :-
    ( is_filling_table -> call(Run) ; watched(whole(Goal), Run, true) ).

%!  is_planned_over_tables(+Goal) is semidet.
is_planned_over_tables(Goal) :-
    catch(translated_plan([], Goal, Plan), unplanned(_, _, _), fail),
    has_served_table(Plan).

has_served_table(plan(Ledger, _, _)) :-
    once(ledger_entry(Ledger, relation, _, table(_, _))).

%!  at_best_speed(+Pace, +Wanted, :Goal) is nondet.
%!  at_best_speed(+Pace, +Wanted, :Goal, :Run, :Then) is nondet.
%   As call/1, but only the variables of Wanted are sure to be bound. Pace is `all` if all answers will be taken, and
%   otherwise `some`. Run is what Prolog runs for Goal. If a plan takes over, Then is called after each of its answers.
at_best_speed(Pace, Wanted, Goal) :-
    at_best_speed(Pace, Wanted, Goal, Goal, true).

at_best_speed(Pace, Wanted, Goal, Run, Then) :-
    ( is_watching -> watched(goal(Pace, Wanted, Goal), Run, Then) ; call(Run) ).

watched(aggregate_all(Template, Goal, Result), _, _) :-
    Template == count,
    \+ current_prolog_flag(plan_after, never),
    \+ calls_are_watched,
    fact_count(Goal, Count),
    !,
    Result = Count.
watched(Job, Run, Then) :-
    (   current_prolog_flag(plan_after, Patience),
        integer(Patience),
        \+ is_asking,
        is_smaller_than(2000, Job),
        term_attvars(Job, []),
        acyclic_term(Job)
    ->  statistics(inferences, Now),
        duplicate_term(entry(Now, Job, Patience, Now, 0), Entry),
        catch(running(Entry, Run), hornbox_switch(Now, Nth, Outcome), switched(Entry, Job, Nth, Outcome, Run, Then))
    ;   call(Run)
    ).

running(Entry, Run) :-
    entries(Outer),
    b_setval(hornbox_entries, [Entry|Outer]),
    ( arg(3, Entry, 0) -> consider(Entry) ; listen ),
    prolog_current_choice(Before),
    call(Run),
    prolog_current_choice(After),
    b_setval(hornbox_entries, Outer),
    (   Before == After
    ->  true
    ;   arg(5, Entry, Given),
        More is Given + 1,
        nb_setarg(5, Entry, More),
        ( arg(3, Entry, never) -> true ; ( true ; go_on(Entry), fail ) )
    ).

go_on(Entry) :-
    arg(2, Entry, Job),
    ( pace(Job, all) -> true ; statistics(inferences, Now), nb_setarg(4, Entry, Now) ),
    listen.

pace(Job, Pace) :-
    ( Job = goal(Own, _, _) -> Pace = Own ; Pace = some ).

entries(Entries) :-
    ( nb_current(hornbox_entries, Found) -> Entries = Found ; Entries = [] ).

listen :-
    ( current_prolog_flag(heartbeat, 0) -> set_prolog_flag(heartbeat, 2048) ; true ).

:- multifile hornbox_time:idle_heartbeat/0.

hornbox_time:idle_heartbeat :-
    \+ is_asking,
    set_prolog_flag(heartbeat, 0),
    entries(Innermost),
    reverse(Innermost, Entries),
    statistics(inferences, Now),
    forall(( member(Entry, Entries), Entry = entry(_, _, Patience, Since, _), Patience \== never, Now - Since > Patience ),
           % What the engine has called back must not be left half done.
           ( is_called_back(running/2) -> true ; consider(Entry) )),
    ( member(entry(_, _, Left, _, _), Entries), Left \== never -> listen ; true ).

%   Throws if the host has the answers. Otherwise the entry waits longer, or is given up.
consider(Entry) :-
    Entry = entry(Id, Job, Patience, _, Given),
    nb_setarg(3, Entry, never),
    mapsubterms(any_constant, Job, Shape),
    plan_notes(Notes),
    (   ( trie_lookup(Notes, hopeless(Shape), _) ; calls_are_watched ; current_prolog_flag(debug, true) )
    ->  true
    ;   call_nth(way(Job, Outputs, Goal, Order, _, _), Nth),
        tried(Outputs, Goal, Patience, wanted(Order, Job, Given), Outcome),
        ( Outcome = declined(_, _, _) -> note_obstacle(Goal, Outcome), fail ; true )
    ->  (   Outcome = wait(Longer)
        ->  nb_setarg(3, Entry, Longer)
        ;   forget_obstacle,
            flag(hornbox_plans, Count, Count + 1),
            throw(hornbox_switch(Id, Nth, Outcome))
        )
    ;   Given =:= 0
    ->  trie_insert(Notes, hopeless(Shape), true)
    ;   true
    ).

any_constant(Goal, General) :-
    compound(Goal),
    \+ is_dict(Goal),
    Goal \= _:_,
    \+ ( arg(_, Goal, Argument), compound(Argument) ),
    compound_name_arguments(Goal, Name, Arguments),
    findall(Kind, ( member(Argument, Arguments), ( var(Argument) -> Kind = (-) ; Kind = (+) ) ), Kinds),
    compound_name_arguments(General, Name, Kinds).

%   Sending facts to the host takes as long as some inferences for each, so Prolog gets that long first. One that
%   asks for a served row is slow itself.
tried(Outputs, Goal, Patience, wanted(Order, Job, Given), Outcome) :-
    catch(( translated_plan(Outputs, Goal, Plan),
            unsent_facts(Plan, Unsent),
            ( has_served_table(Plan) -> Needed = Unsent ; Needed is 8 * Unsent ),
            (   Patience > 0,
                Needed > Patience
            ->  Outcome = wait(Needed)
            ;   ( Job = goal(some, _, _) -> Most is 16 * Given + 1024 ; Most = all ),
                plan_outcome(Plan, wanted(Order, Most, Given), Outcome)
            )
          ),
          unplanned(Why, Culprit, Clause),
          Outcome = declined(Why, Culprit, Clause)).

%   The host finds the Outputs of Goal, and Replacement does the job with those Rows in the place of Goal.
way(goal(_, Wanted, Goal), Outputs, Goal, ordered, Rows, Rows) :-
    term_variables(Wanted, Outputs).
way(whole(Goal), Outputs, system:Goal, ordered, Rows, Rows) :-
    term_variables(Goal, Outputs).
way(findall(Template, Goal, All), Outputs, Goal, ordered, Rows, findall(Template, Rows, All)) :-
    term_variables(Template, Outputs).
way(setof(Template, Quantified, All), Outputs, Goal, set, Rows, setof(Template, Rows, All)) :-
    unquantified(Quantified, Goal, Bound),
    term_variables(Goal, Variables),
    exclude(is_in(Template-Bound), Variables, Free),
    term_variables(Free-Template, Outputs).
way(aggregate_all(Template, Goal, Result), Outputs, Planned, Order, Rows, Replacement) :-
    nonvar(Template),
    (   Template = set(_)
    ->  Order = set
    ;   Order = ordered
    ),
    (   functor(Template, Name, Arity),
        memberchk(Name/Arity, [count/0, sum/1, min/1, max/1]),
        way(whole(aggregate_all(Template, Goal, Result)), Outputs, Planned, Order, Rows, Replacement)
    ;   term_variables(Template, Outputs),
        Planned-Replacement = Goal-aggregate_all(Template, Rows, Result)
    ).

is_in(Term, Variable) :-
    occurs_in(Variable, Term).

switched(_, _, _, throws(Goal, Clause), Run, _) :-
    catch(Goal, Error, ( note_thrower(Clause), throw(Error) )),
    call(Run).
switched(Entry, Job, Nth, Rows, Run, Then) :-
    Rows = rows(_, _, _),
    call_nth(way(Job, Outputs, Goal, _, hornbox_switching:Answers, Replacement), Nth),
    arg(5, Entry, Given),
    (   Rows = rows(_, _, all)
    ->  Answers = planned_row(Rows, Given, Outputs),
        call(Replacement),
        call(Then)
    ;   in_stages(Rows, Given, Outputs, Goal, Run, Then)
    ).

note_thrower(Clause) :-
    forall(( Clause \== none, clause_property(Clause, predicate(_:Indicator)) ),
           ( ( clause_place(Clause, Place) -> true ; Place = none ), note_innermost_caller(Indicator, Place) )).

%   The host has found only the first answers, so it is asked for more as they run out.
in_stages(Rows, Given, Outputs, Goal, Run, Then) :-
    Rows = rows(_, Count, Which),
    (   Which == all
    ->  planned_row(Rows, Given, Outputs),
        call(Then)
    ;   planned_row(Rows, Given, Outputs),
        call(Then)
    ;   tried(Outputs, Goal, 0, wanted(ordered, goal(some, _, _), Count), Further),
        ( Further = rows(_, _, _) -> in_stages(Further, Count, Outputs, Goal, Run, Then) ; offset(Count, Run) )
    ).
