/** <module> A served table as ordinary clauses

These wrappers stand in front of the built-ins that look at clauses or take them away. They give a
stub's rows in its place, and a rule as plain Prolog. They are put there only once an image needs them.
*/

:- module(hornbox_inspection,
          [ note_rewritten/1,           % +Head
            inspect_served/1            % +Head
          ]).
:- use_module(library(aggregate), [aggregate_all/3]).
:- use_module(library(solution_sequences), [call_nth/2]).
:- use_module('../engine/interception', [call_original/2, intercept_as/5]).
:- use_module('../memory/origins', [clause_origin/2, note_origin/2]).
:- use_module('../memory/predicates', [defining_module/3]).
:- use_module(rows, [by_position/2]).
:- use_module('../memory/tables/served').
:- use_module('../memory/tables/served', [count_rows/3]).
:- use_module('../memory/tables/own_clauses', [original/3, own_clause/3, own_rule/3, served_part/4]).

:- dynamic
    rewritten/1,                        % The most general head of a predicate, in any module, that needs them
    row_clause/3.                       % Number, Table, Row. A reference to one of these stands for that row.

%!  note_rewritten(+Head) is det.
%   A rule with this head is not compiled as it was written. A goal is compiled as '$goal'/1.
note_rewritten(Left) :-
    strip_module(Left, _, Plain),
    ( subsumes_term((_, _), Plain) -> arg(1, Plain, Head) ; Head = Plain ),
    (   compound(Head)
    ->  compound_name_arity(Head, Name, Arity),
        compound_name_arity(General, Name, Arity)
    ;   General = Head
    ),
    (   ( \+ callable(General) ; General = '$goal'(_) ; rewritten(General) )
    ->  true
    ;   assertz(rewritten(General)),
        wrap_once(clause/3, wrap_clauses)
    ).

%!  inspect_served(+Head) is det.
inspect_served(Head) :-
    note_rewritten(Head),
    wrap_once(erase/1, wrap_changes).

wrap_once(Name/Arity, Wrapping) :-
    ( original(Name, Arity, _) -> true ; call(Wrapping) ).

%   Where Condition holds, Action runs in place of the built-in. Both have Module and Plain for its first argument.
wrap(Head, Module:Plain, Condition, Action) :-
    arg(1, Head, Subject),
    intercept_as(hornbox_tables, Head, Closure, Original,
                 (   strip_module(Subject, Module, Plain),
                     hornbox_inspection:Condition
                 ->  hornbox_inspection:Action
                 ;   Original
                 )),
    functor(Head, Name, Arity),
    assertz(original(Name, Arity, Closure)).

unwrapped(Name, Arguments) :-
    length(Arguments, Arity),
    once(original(Name, Arity, Closure)),
    call_original(Closure, Arguments).

wrap_clauses :-
    wrap(clause(_, Body), Module:Head, is_rewritten(Head), plain_clause(Module, Head, Body, _)),
    wrap(clause(_, Body, Clause), Module:Head, needs_care(Head, Clause), referred_clause(Module, Head, Body, Clause)),
    wrap(rule(_, Rule), Module:Head, is_rewritten(Head), plain_rule(Module, Head, Rule, _)),
    wrap(rule(_, Rule, Clause), Module:Head, needs_care(Head, Clause), referred_rule(Module, Head, Rule, Clause)).

wrap_changes :-
    wrap(erase(Clause), _, row_of(Clause, Table, Number, _), erase_row(Clause, Table, Number)),
    wrap(retract(_), Module:Term, served_clause(Module, Term, Owner:Head, Body), retract_one(Owner, Head, Body)),
    wrap(retractall(_), Module:Term, is_served(Module, Term, Owner), retract_all(Owner, Term)),
    wrap(nth_clause(_, Nth, Clause), Module:Term, is_counting(Module, Term, Clause, Owner), nth(Owner, Term, Nth, Clause)),
    intercept_as(hornbox_tables, step(read_attribute(Subject, Key, Count)), Closure, Original,
                 (   ( Key == number_of_clauses ; Key == number_of_rules ),
                     strip_module(Subject, Module, Term),
                     hornbox_inspection:is_served(Module, Term, Owner)
                 ->  hornbox_inspection:counted(Key, Owner, Term, Count)
                 ;   Original
                 )),
    assertz(original(read_attribute, 3, Closure)).

is_rewritten(Head) :-
    nonvar(Head),
    \+ \+ rewritten(Head).

needs_care(Head, Clause) :-
    ( nonvar(Clause) -> blob(Clause, clause) ; is_rewritten(Head) ).

is_served(Module, Head, Owner) :-
    compound(Head),
    \+ \+ served(Head, _),
    functor(Head, Name, Arity),
    defining_module(Module, Name/Arity, Owner),
    \+ \+ served(Head, Owner).

%   Found is clause(Reference), or row(Table, Number, Line).
plain_clause(Module, Head, Body, Found) :-
    own_clause(Module:Head, Compiled, Clause),
    (   stub_body(Compiled, Table, Row)
    ->  Body = true,
        numbered_row(Table, Row, Number, Line),
        Found = row(Table, Number, Line)
    ;   by_position(Compiled, Body),
        Found = clause(Clause)
    ).

referred_clause(Module, Head, Body, Clause), var(Clause) =>
    plain_clause(Module, Head, Body, Found),
    reference(Found, Head, Clause).
referred_clause(Module, Head, Body, Clause), row_of(Clause, Table, _, Row) =>
    Body = true,
    once(served_table(Table, Owner, _, _)),
    (   \+ subsumes_term(_:_, Head),
        ( nonvar(Head) ; Module == Owner )
    ->  Head = Row
    ;   Head = Owner:Row
    ).
referred_clause(Module, Head, Body, Clause) =>
    own_clause(Module:Head, Compiled, Clause),
    strip_module(Head, _, Plain),
    ( is_rewritten(Plain) -> by_position(Compiled, Body) ; Body = Compiled ).

plain_rule(Module, Head, Rule, Found) :-
    own_rule(Module:Head, Compiled, Clause),
    (   Compiled = (_ :- Body),
        stub_body(Body, Table, Row)
    ->  numbered_row(Table, Row, Number, Line),
        Rule-Found = Row-row(Table, Number, Line)
    ;   by_position(Compiled, Rule),
        Found = clause(Clause)
    ).

referred_rule(Module, Head, Rule, Clause), var(Clause) =>
    plain_rule(Module, Head, Rule, Found),
    reference(Found, Rule, Clause).
referred_rule(_, _, Rule, Clause), row_of(Clause, _, _, Row) =>
    Rule = Row.
referred_rule(Module, Head, Rule, Clause) =>
    own_rule(Module:Head, Compiled, Clause),
    by_position(Compiled, Rule).

reference(clause(Clause), _, Clause).
reference(row(Table, Number, Line), Row, Clause) :-
    (   own_clause(row_clause(Number, Table, _), true, Known)
    ->  Clause = Known
    ;   copy_term_nat(Row, Plain),
        assertz(row_clause(Number, Table, Plain), Clause),
        once(served_table(Table, _, _, File)),
        note_origin(Clause, file(File, Line))
    ).

row_of(Clause, Table, Number, Row) :-
    blob(Clause, clause),
    clause_property(Clause, predicate(hornbox_inspection:row_clause/3)),
    own_clause(row_clause(Number, Table, Row), true, Clause).

erase_row(Clause, Table, Number) :-
    hide_row(Table, Number),
    retractall(clause_origin(Clause, _)),
    unwrapped(erase, [Clause]).

served_clause(Module, Term, Owner:Head, Body) :-
    nonvar(Term),
    ( Term = (Left :- Body) -> true ; Left-Body = Term-true ),
    strip_module(Module:Left, Named, Head),
    is_served(Named, Head, Owner).

retract_one(Module, Head, Body) :-
    plain_clause(Module, Head, Body, Found),
    (   Found = row(Table, Number, _)
    ->  hide_row(Table, Number)
    ;   Found = clause(Clause),
        ( clause_property(Clause, erased) -> true ; erase(Clause) )
    ).

retract_all(Module, Head) :-
    forall(own_clause(Module:Head, Body, Clause),
           ( stub_body(Body, Table, Row) -> hide_rows(Table, Row) ; erase(Clause) )).

is_counting(Module, Head, Clause, Owner) :-
    var(Clause),
    is_served(Module, Head, Owner).

nth(Module, Head, Nth, Clause) :-
    functor(Head, Name, Arity),
    functor(General, Name, Arity),
    call_nth(plain_clause(Module, General, _, Found), Nth),
    reference(Found, General, Clause).

counted(Key, Module, Head, Count) :-
    unwrapped(read_attribute, [Module:Head, Key, Own]),
    aggregate_all(sum(More), ( served_part(Module, Head, Table, _), in_place_of_stub(Key, Table, More) ), Sum),
    Count is Own + Sum.

in_place_of_stub(number_of_rules, _, -1).
in_place_of_stub(number_of_clauses, Table, More) :-
    (   whole_count(Table, Count)
    ->  true
    ;   once(served_table(Table, _, Head, _)),
        count_rows(Table, Head, Count)
    ),
    More is Count - 1.
