/** <module> Built-ins and libraries, where they meet an unknown or call an askable goal

One that is not modelled here is tried with each allowed value, if there are few. Otherwise it is in doubt.
*/

:- module(hornbox_built_ins,
          [ library_call/6,             % +Goal, +Owner, +Module, +Scope, +Condition0, -Condition
            in_doubt/6                  % +Goal, +Why, +Module, +Scope, +Condition0, -Condition
          ]).
:- use_module(library(apply), [foldl/4, maplist/2]).
:- use_module(library(lists), [member/2]).
:- use_module(library(occurs), [sub_term/2]).
:- use_module(calculation).
:- use_module('../explain/words', [is_unknown/1]).
:- use_module(callees).
:- use_module(collections, [collection/5, is_collection/1]).
:- use_module(dates).
:- use_module('../memory/tables/decisions', [fitted/4]).
:- use_module('../memory/errors/errors', []).
:- use_module(evaluation).
:- use_module(formulas).
:- use_module(list_models).
:- use_module(money, [money_model/2]).
:- use_module('../base/notation', [is_exact_notation/0]).
:- use_module(notes).
:- use_module(questions, [stays_missing/2]).
:- use_module(sums, [multiple_of/3]).
:- use_module(enumeration).
:- use_module(unknowns).
:- use_module('../analyse/call_graph', [has_side_effect/1]).
:- use_module('../analyse/forms', [goal_form/3, inner_goal/5]).

:- multifile
    given_model/2.                      % a goal on unknowns that given_answer/4 made, and a plainer one that means the same

%!  library_call(+Goal, +Owner, +Module, +Scope, +Condition0, -Condition) is nondet.
library_call(Goal, Owner, Module, Scope, Condition0, Condition) :-
    term_questions(Goal, Questions),
    (   is_test(Goal)
    ->  (   Questions =:= 0
        ->  natively(Module, Goal, Scope, Condition0),
            Condition = Condition0
        ;   on_unknowns(Goal, Module, Scope, Condition0, Condition)
        )
    ;   same_as(Goal, Plain)
    ->  run(Plain, Module, Scope, Condition0, Condition)
    ;   has_side_effect(Goal)
    ->  give_up(Goal, "it has a side effect")
    ;   Goal = item(List, Item),
        Owner == hornbox_built_ins
    ->  member(Item, List),
        Condition = Condition0
    ;   ( Questions =:= 0, ( is_plain(Module, Goal) ; reads_plain_clauses(Module, Goal) ) ; needs_no_values(Goal) )
    ->  natively(Module, Goal, Scope, Condition0),
        Condition = Condition0
    ;   Goal = throw(_)
    ->  natively(Module, Goal, Scope, Condition0)
    ;   Owner-Goal = hornbox_decisions-inputs(Predicate, Given, Values)
    ->  attempt(fitted(Predicate, is_unknown, Given, Values), Goal, Scope, Condition0),
        Condition = Condition0
    ;   is_collection(Goal)
    ->  collection(Goal, Module, Scope, Condition0, Condition)
    ;   Goal = missing(Value),
        stays_missing(Value, Formula)
    ->  holding(Formula, Condition0, Condition)
    ;   library_model(Owner, Module, Goal, Plain)
    ->  run(Plain, Module, Scope, Condition0, Condition)
    ;   memberchk(Owner, [lists, apply, pairs, hornbox_money, hornbox_list_models]),
        \+ memberchk(Goal, [rounded(_, _, _), rounded(_, _, _, _), shares(_, _, _, _), bracketed(_, _, _)]),
        \+ predicate_property(Owner:Goal, foreign)
    ->  by_library_rules(Owner, Goal, Module, Scope, Condition0, Condition)
    ;   Goal = catch(_, _, _)
    ->  caught(Goal, Module, Scope, Condition0, Condition)
    ;   on_unknowns(Goal, Module, Scope, Condition0, Condition)
    ).

library_model(hornbox_money, _, Goal, Same) => money_model(Goal, Same).
library_model(hornbox_calendar, _, Goal, Same) => calendar_model(Goal, Same).
library_model(hornbox_effective, Module, Goal, Same) => in_force_model(Module, Goal, Same).
library_model(_, _, Goal, Same), given_model(Goal, Own) => Same = Own.
library_model(_, _, Goal, Same) => ( modelled(Goal, Same) -> true ; list_model(Goal, Same) ).

%   Rules that take an unknown list apart would have a case for each length, and for each choice on the way.
by_library_rules(Owner, Goal, Module, Scope, Condition0, Condition) :-
    catch(interpret(Owner, Module:Goal, Scope, Condition0, Condition),
          hornbox_unknown_list,
          in_doubt(Goal, "it needs a list that is not known", Module, Scope, Condition0, Condition)).

is_test(Goal) :-
    functor(Goal, Name, 2, _),
    memberchk(Name, [=<, >=, <, >, is, =, =:=, =\=, ==, @<, @=<, @>, @>=]).

%   These hold whether or not the goal has unknowns.
same_as($(Goal), Same) => Same = once(Goal).
same_as(Goal, Same) =>
    functor(Goal, Name, Arity, _),
    memberchk(Name/Arity, [write/1, writeln/1, writeq/1, print/1, nl/0, format/1, format/2, debug/3, print_message/2]),
    Same = true.

reads_plain_clauses(Module, clause(Head, _)) :-
    strip_module(Module:Head, Inner, Plain),
    callable(Plain),
    callee(Inner, Plain, own(_)).

%   An unknown is a ground term, and these look no further into it.
needs_no_values(Goal) :-
    (   memberchk(Goal, [var(_), nonvar(_), ground(_), copy_term(_, _), term_variables(_, _)])
    ->  true
    ;   memberchk(Goal, [is_list(List), length(List, Length)])
    ->  is_list(List),
        \+ is_unknown(Length)
    ;   memberchk(Goal, [compound(Term), callable(Term), atom(Term), atomic(Term), number(Term), integer(Term)])
    ->  \+ is_unknown(Term)
    ).

%   These hold for a goal that has unknowns.
modelled(Left \= Right, Same) => Same = (\+ Left = Right).
modelled(Left \== Right, Same) => Same = (\+ Left == Right).
modelled(dif(Left, Right), Same) => ground(Left-Right), Same = (\+ Left = Right).
modelled(missing(Value), Same) => Same = ( Value == '' -> true ; Value == null ).
modelled(must_be(_, _), Same) => Same = true.
modelled(member(Item, List), Same) => is_list(List), Same = (hornbox_built_ins:item(List, Found), Item = Found).
modelled(memberchk(Item, List), Same) => ( ground(Item-List) -> Same = (\+ \+ member(Item, List)) ; Same = once(member(Item, List)) ).
modelled(compare(Order, Left, Right), Same) => Same = (Left @< Right -> Order = (<) ; Left == Right -> Order = (=) ; Order = (>)).
modelled(between(Least, Most, Number), Same) => nonvar(Number), Same = (Least =< Number, Number =< Most).
modelled(succ(Before, After), Same) => ( var(Before) -> Same = (After > 0, Before is After - 1) ; Same = (After is Before + 1) ).
modelled(length(List, Length), Same) => is_list(List), length(List, Count), Same = (Length = Count).
modelled(arg(Position, Term, Argument), Same) =>
    integer(Position),
    compound(Term),
    \+ is_unknown(Term),
    ( arg(Position, Term, Found) -> Same = (Argument = Found) ; Same = fail ).
modelled(parse_time(Text, Format, Stamp), Same) => Format == iso_8601, Same = parse_time(Text, Stamp).
modelled(Goal, Same) =>
    Goal =.. [Name, Left, Right],
    memberchk(Name-Operator, ['#='-(=:=), '#\\='-(=\=), '#<'-(<), '#>'-(>), '#=<'-(=<), '#>='-(>=)]),
    \+ ( sub_term(Part, Goal), subsumes_term(_/_, Part) ),
    ( ground(Goal) -> Same =.. [Operator, Left, Right] ; Name == '#=', var(Left), ground(Right), Same = (Left is Right) ).

%   An answer of the wrong kind can make nearly any goal throw, so it is never certain that none does.
caught(catch(Inner, Ball, Recovery), Module, Scope, Condition0, Condition) :-
    term_variables(Inner, Variables),
    with_barrier(bag, Scope, Apart),
    solutions_and_errors(Variables, Module:Inner, Apart, Answers, Errors),
    foldl(add_answer_questions, [[]-Errors|Answers], 0, Reached),
    term_questions(Answers, Values),
    Questions is Reached \/ Values,
    doubt(Inner, "an answer may make it throw, and a rule catches that", Questions, Throws),
    (   member(Variables-Formula, Answers),
        Otherwise is -Throws,
        foldl(holding, [Formula, Otherwise], Condition0, Condition)
    ;   holding(Throws, Condition0, Condition1),
        formula_questions(Throws, All),
        term_variables(Ball, Parts),
        maplist(new_unknown(any, any, All), Parts),
        run(call(Recovery), Module, Scope, Condition1, Condition)
    ).

item(List, Item) :-
    member(Item, List).

on_unknowns(Goal, Module, Scope, Condition0, Condition) :-
    term_questions(Goal, Given),
    forall(division_error(Goal, Operator, Left, Right, Formal),
           \+ ( attempt(comparison(Operator, Left, Right, IsWrong), Goal, Scope, Condition0),
                holding(IsWrong, Condition0, Dividing),
                attempt(throw(error(Formal, _)), Goal, Scope, Dividing)
              )),
    (   attempt(( formula(Goal, Binding, Found) -> true ; Found = none ), Goal, Scope, Condition0)
    ->  (   Found == none
        ->  in_doubt(Goal, "this built-in needs a value that is not known", Module, Scope, Condition0, Condition)
        ;   formula_questions(Found, Own),
            term_questions(Binding, Values),
            last_number(doubts, Doubts),
            (Own \/ Values) /\ Doubts /\ \Given =\= 0,
            is_enumerable(Goal)
        ->  in_doubt(Goal, "", Module, Scope, Condition0, Condition)
        ;   holding(Found, Condition0, Condition1),
            Binding = Left-Right,
            unify(Left, Right, Condition1, Condition)
        )
    ).

%   Goal throws Formal where that comparison holds.
division_error(Goal, Operator, Left, Right, Formal) :-
    functor(Goal, Name, _, _),
    memberchk(Name, [is, <, >, =<, >=, =:=, =\=]),
    abstracted(Goal, General, Pairs),
    sub_term(Part, General),
    compound(Part),
    compound_name_arguments(Part, Division, [Dividend, Divisor]),
    (   memberchk(Division, [/, //, div, mod, rem, rdiv]),
        \+ ground(Divisor),
        test(Operator, Left, Right, Formal) = test(=:=, Divisor, 0, evaluation_error(zero_divisor))
    ;   memberchk(Division, [//, div, mod, rem]),
        \+ ground(Dividend),
        test(Operator, Left, Right, Formal) = test(<, floor(Dividend), Dividend, fraction_in(Division))
    ),
    equate(Pairs, 1, _).

hornbox_errors:error_text(fraction_in(Division), Text) :-
    format(string(Text), "~w takes no fraction. If the answer is whole, declare that, as in -between(0, inf).", [Division]).

%   Goal holds under Formula, if the two sides of Binding unify too.
formula(Left = Right, Binding, Formula) =>
    Binding-Formula = (Left-Right)-1.
formula(Result is Expression, Binding, Formula) =>
    calculated(Expression, Value),
    Binding-Formula = (Result-Value)-1.
formula(parse_time(Date, Stamp), Binding, Formula) =>
    is_unknown(Date),
    date_sum(Date, Day),
    multiple_of(86400, Day, Seconds),
    term_questions(Date, Questions),
    ( is_exact_notation -> Form = exact ; Form = float ),
    Binding-Formula = (Stamp-'$unknown'(computed, Questions, 1, Form, Seconds, none))-1.
formula(Goal, Binding, Formula) =>
    Binding = []-[],
    test_formula(Goal, Formula).

test_formula(Left == Right, Formula) =>
    term_variables(Left-Right, Variables),
    findall(Found, ( unify(Left, Right, 1, Found), term_variables(Variables, Unbound), Unbound == Variables ), Ways),
    any_of(Ways, Formula).
test_formula(Left @< Right, Formula) => order(Left, Right, Formula, _).
test_formula(Left @> Right, Formula) => order(Right, Left, Formula, _).
test_formula(Left @=< Right, Formula) => order(Right, Left, After, _), Formula is -After.
test_formula(Left @>= Right, Formula) => order(Left, Right, Before, _), Formula is -Before.
test_formula(Goal, Formula), is_test(Goal) =>
    Goal =.. [Operator, Left, Right],
    comparison(Operator, Left, Right, Formula).
test_formula(Goal, Formula) =>
    Goal =.. [Test, '$unknown'(Id, Questions, Numeric, Form, Sum, _)],
    ( noted(type(Id), Type) -> true ; Type = number ),
    (   Test == number
    ->  examine(Questions),
        note(is_named(Id), true),
        note(is_tested_as_number(Id), true),
        Formula = Numeric
    ;   Test == integer,
        Form == exact,
        Sum = Terms+Constant,
        are_integers(Terms),
        forall(( member(_-Number, Terms) ; Number = Constant ), integer(Number))
    ->  Formula = 1
    ;   Type \== any,
        Constants is -Numeric,
        memberchk(Test-Formula, [atom-Constants, atomic-1, compound-(-1), is_list-(-1), string-(-1)])
    ).

%!  in_doubt(+Goal, +Why, +Module, +Scope, +Condition0, -Condition) is nondet.
in_doubt(Goal, Why, Module, Scope, Condition0, Condition) :-
    (   \+ term_questions(Goal, 0),
        is_enumerable(Goal)
    ->  enumerated(Goal, Known, Condition0, Condition1),
        run(Known, Module, Scope, Condition1, Condition)
    ;   forall(( memberchk(Goal, [length(List, _), sort(List, _), msort(List, _)]), is_unknown(List), arg(1, List, Id) ), note(is_list(Id), true)),
        goal_form(Module, Goal, Form),
        findall(Inner, ( inner_goal(Module, Goal, Form, _, Inner), nonvar(Inner) ), Inners),
        with_barrier(set, Scope, Apart),
        foldl(add_inner_questions(Module, Apart, Condition0), Inners, 0, Questions),
        unsure_solution(Goal, Why, Questions, Formula),
        holding(Formula, Condition0, Condition)
    ).

%   Running it shows which questions it rests on, and whether it has a side effect.
add_inner_questions(Module, Scope, Condition, Goal, Questions0, Questions) :-
    term_variables(Goal, Variables),
    solutions(Variables, Module:Goal, set, Scope, Condition, Answers),
    term_questions(Answers, Values),
    All is Questions0 \/ Values,
    foldl(add_answer_questions, Answers, All, Questions).

add_answer_questions(_-Formula, Questions0, Questions) :-
    formula_questions(Formula, Own),
    Questions is Questions0 \/ Own.
