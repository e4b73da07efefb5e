/** <module> Having the host evaluate a plan

host/src/guest/plan.rs has the questions. An *outcome* is one of

  - rows(Handle, Count, Which), where Which is `all` or `some` of the answers
  - throws(Module:Goal, Clause), for a built-in that Prolog would come to
  - declined(Why, Module:Goal, Clause), and then the goal must run as plain Prolog
*/

:- module(hornbox_plan_asking,
          [ unsent_facts/2,             % +Plan, -Count
            plan_outcome/3,             % +Plan, +Wanted, -Outcome
            planned_row/3,              % +Rows, +From, ?Values
            was_planned/1,              % +Module:Goal
            planned_causes/3,           % +Module:Goal, -Group, -Causes
            is_asking/0
          ]).
:- use_module(library(aggregate), [aggregate_all/3]).
:- use_module(library(apply), [maplist/3]).
:- use_module(library(lists), [append/2, append/3, member/2, nth0/3]).
:- use_module(library(solution_sequences), [limit/2]).
:- use_module(clauses, [relation_fact/2]).
:- use_module(names).
:- use_module(translation).
:- use_module('../../memory/tables/served', [host_stamp/2, kept_stamp/3]).

ask(Question, Cells, Reply) :-
    compound_name_arguments(More, cells, Cells),
    hornbox_shim:ask_host(Question, none, More, Given),
    Reply = Given.

%!  unsent_facts(+Plan, -Count) is det.
unsent_facts(plan(Ledger, _, _), Count) :-
    aggregate_all(sum(Last - First + 1),
                  ( Facts = facts(_, First, Last), ledger_entry(Ledger, relation, _, Facts), \+ is_sent(Facts, _) ),
                  Count).

%   The changes of a transaction do not show in the generation until it commits.
is_sent(Facts, Number) :-
    plan_notes(Notes),
    trie_lookup(Notes, sent(Facts), Generation-Number),
    \+ current_transaction(_),
    generation(Facts, Generation).

generation(facts(Owner:Name/Arity, _, _), Generation) :-
    functor(Head, Name, Arity),
    ( current_transaction(_) -> Generation = none ; predicate_property(Owner:Head, last_modified_generation(Generation)) ).

relation_cells(table(Table, Arity), [table, Stamp, Arity]) :-
    host_stamp(Table, Stamp).
relation_cells(stored(Stored, Arity), [table, Stamp, Arity]) :-
    plan_notes(Notes),
    (   trie_lookup(Notes, opened(Stored), Stamp)
    ->  true
    ;   functor(Row, row, Arity),
        kept_stamp(Stored, Row, Stamp),
        trie_insert(Notes, opened(Stored), Stamp)
    ).
relation_cells(Facts, [facts, Number, Arity]) :-
    Facts = facts(_:_/Arity, _, _),
    ( is_sent(Facts, Number) -> true ; send_facts(Facts, Number) ).

send_facts(Facts, Number) :-
    plan_notes(Notes),
    forall(trie_delete(Notes, sent(Facts), _-Earlier), ask(ask(forget_facts, Earlier), [], _)),
    flag(hornbox_plan_facts, Number, Number + 1),
    Facts = facts(Owner:Name/Arity, _, _),
    functor(Head, Name, Arity),
    (   hornbox_shim:ask_host(ask(new_facts, Number), Head, none, [ok]),
        \+ ( relation_fact(Facts, Fact), \+ hornbox_shim:ask_host(ask(fact, Number), Fact, none, [ok]), \+ send_named(Number, Fact) )
    ->  generation(Facts, Generation),
        trie_insert(Notes, sent(Facts), Generation-Number)
    ;   ask(ask(forget_facts, Number), [], _),
        throw(unplanned(facts, Owner:Head, none))
    ).

send_named(Number, Fact) :-
    Fact =.. [Name|Terms],
    maplist(term_cell, Terms, Cells),
    Named =.. [Name|Cells],
    hornbox_shim:ask_host(ask(fact, Number, named), Named, none, [ok]).

%!  plan_outcome(+Plan, +Wanted, -Outcome) is det.
%   Wanted is wanted(Order, Most, Given): `ordered` or `set`, a number of answers or `all`, and how many Prolog has given.
plan_outcome(Plan, wanted(Order, Most, Given), Outcome) :-
    Plan = plan(Ledger, _, Goal),
    evaluated(Plan, goal, Turn^ask(solve, Turn, Order, Most, Given), Goal, Reply),
    outcome(Reply, Ledger, Outcome),
    plan_notes(Notes),
    forall(( Outcome = rows(_, _, _), ledger_entry(Ledger, predicate, _, Predicate) ), trie_update(Notes, planned(Predicate), true)).

evaluated(Plan, Purpose, Question, Goal, Reply) :-
    setup_call_cleanup(nb_setval(hornbox_is_asking, true),
                       once(exchange(Plan, Purpose, Question, Goal, Reply)),
                       nb_setval(hornbox_is_asking, false)).

%!  is_asking is semidet.
%   The host has one plan at a time.
is_asking :-
    nb_current(hornbox_is_asking, true).

exchange(plan(Ledger, Predicates, _), Purpose, Question, Goal, Reply) :-
    findall(Relation, ledger_entry(Ledger, relation, _, Relation), Relations),
    length(Relations, Count),
    maplist(relation_cells, Relations, Described),
    append([[Count]|Described], Start),
    append(Start, Predicates, Cells),
    ask(ask(rules, Purpose), Cells, Taken),
    ( Taken == [ok] -> with_doubts_settled(Ledger, Question, Goal, first, 12, Reply) ; Reply = Taken ).

with_doubts_settled(Ledger, Question, Goal, Turn, TurnsLeft, Reply) :-
    copy_term(Question, Turn^Asked),
    ask(Asked, Goal, Given),
    (   Given == [doubts]
    ->  ask(ask(doubts), [], Doubts),
        (   ( TurnsLeft =:= 0 -> member(Doubt, Doubts) ; nth0(Number, Doubts, Doubt), \+ settle(Ledger, Number, Doubt) )
        ->  Doubt = [doubt, BuiltIn|_],
            Reply = [doubts, BuiltIn]
        ;   Fewer is TurnsLeft - 1,
            with_doubts_settled(Ledger, Question, Goal, again, Fewer, Reply)
        )
    ;   Reply = Given
    ).

%   Fails for a built-in that leaves a variable unbound, or has too many solutions.
settle(Ledger, Number, [doubt, BuiltIn|Values]) :-
    ledger_entry(Ledger, built_in, BuiltIn, built_in(Variables, Goal, _)),
    maplist(cell_term, Values, Variables),
    (   catch(findall(Variables, limit(100_001, Goal), Solutions), error(_, _), fail)
    ->  length(Solutions, Count),
        Count =< 100_000,
        append(Solutions, Terms),
        maplist(term_cell, Terms, Cells)
    ;   Count-Cells = throws-[]
    ),
    ask(ask(settle, Number, Count), Cells, [ok]).

outcome([Which, Handle, Count], _, Outcome), memberchk(Which, [all, some]) =>
    Outcome = rows(Handle, Count, Which).
outcome([throws, BuiltIn|Values], Ledger, Outcome) =>
    ledger_entry(Ledger, built_in, BuiltIn, built_in(Variables, Goal, Clause)),
    maplist(cell_term, Values, Variables),
    Outcome = throws(Goal, Clause).
outcome([Why, Number], Ledger, Outcome), memberchk(Why, [untabled, unstratified]) =>
    ledger_entry(Ledger, predicate, Number, Predicate),
    Outcome = declined(Why, Predicate, none).
outcome([Why, Number], Ledger, Outcome) =>
    ledger_entry(Ledger, built_in, Number, built_in(_, Goal, Clause)),
    Outcome = declined(Why, Goal, Clause).
outcome([Why], _, Outcome) =>
    Outcome = declined(Why, none, none).

%!  planned_row(+Rows, +From, ?Values:list) is nondet.
%   The answers from the one with that number. The host lets go of them afterwards.
planned_row(rows(Handle, Count, _), From, Values) :-
    compound_name_arguments(Row, row, Values),
    (   has_named_terms
    ->  compound_name_arity(Row, _, Arity),
        compound_name_arity(Cells, row, Arity),
        Decoding = ( compound_name_arguments(Cells, _, Given), maplist(cell_term, Given, Terms), Values = Terms )
    ;   Cells-Decoding = Row-true
    ),
    call_cleanup(batches(Handle, From, Count, Cells), ask(ask(release, Handle), [], _)),
    call(Decoding).

%   The shim cannot make a compound with no arguments.
batches(_, From, Count, row()) :-
    !,
    First is From + 1,
    between(First, Count, _).
batches(Handle, From, Count, Row) :-
    Position = from(From),
    repeat,
    arg(1, Position, Start),
    hornbox_shim:ask_host(ask(fetch, Handle, Start), Row, none, Rows),
    length(Rows, Length),
    Next is Start + Length,
    ( Next >= Count -> ! ; nb_setarg(1, Position, Next) ),
    member(Row, Rows).

%!  was_planned(+Goal) is semidet.
%   A plan of this request has had Goal's predicate in it.
was_planned(Module:Goal) :-
    functor(Goal, Name, Arity, _),
    plan_notes(Notes),
    trie_lookup(Notes, planned(Module:Name/Arity), _).

%!  planned_causes(+Answer, -Group:list, -Causes:list) is semidet.
%   Group has the predicates that depend on that of the tabled Answer and it on them. Causes are the answers of those from
%   which it was first derived. All the answers of a proof are asked of one plan, or else they might prove each other.
planned_causes(Module:Answer, Group, Causes) :-
    ground(Answer),
    functor(Answer, Name, Arity, _),
    plan_notes(Notes),
    (   trie_lookup(Notes, proving, Plan),
        Plan = plan(Ledger, _, _),
        ledger_entry(Ledger, predicate, _, Module:Name/Arity)
    ->  goal_cells(Ledger, [], Module:Answer, Goal)
    ;   catch(translated_plan([], Module:Answer, Plan), unplanned(_, _, _), fail),
        Plan = plan(Ledger, _, Goal),
        trie_update(Notes, proving, Plan)
    ),
    catch(evaluated(Plan, why, Turn^ask(why, Turn), Goal, Reply), unplanned(_, _, _), fail),
    Reply = [causes, [group|Numbers]|Answers],
    maplist(ledger_entry(Ledger, predicate), Numbers, Group),
    maplist(cause(Ledger), Answers, Causes).

cause(Ledger, [answer, Number|Cells], Owner:Answer) :-
    ledger_entry(Ledger, predicate, Number, Owner:Name/_),
    maplist(cell_term, Cells, Arguments),
    Answer =.. [Name|Arguments].
