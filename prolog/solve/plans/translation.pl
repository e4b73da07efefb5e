/** <module> A goal and the rules that it can reach, as a plan for the host

host/src/guest/plan.rs reads the cells. What is not Datalog throws unplanned(Why, Module:Goal, Clause).
A plan's *ledger* is a trie that numbers its predicates, relations and built-ins, each from 0.
*/

:- module(hornbox_plan_translation,
          [ translated_plan/3,          % +Outputs, +Module:Goal, -Plan
            goal_cells/4,               % +Ledger, +Outputs, +Module:Goal, -Cells
            ledger_entry/4              % +Ledger, +Kind, ?Number, -Entry
          ]).
:- use_module(library(apply), [exclude/3, foldl/4, maplist/2, maplist/3]).
:- use_module(library(lists), [append/3, member/2]).
:- use_module(built_ins, [built_in_meaning//1, is_pure_built_in/1]).
:- use_module(clauses, [plannable_clauses/3]).
:- use_module(names, [term_cell/2]).
:- use_module('../../analyse/forms', [applied_goal/2, goal_form/3, unquantified/2, unquantified/3]).
:- use_module('../../analyse/rules', [goal_owner/3]).
:- use_module('../../analyse/steps', [occurs_in/2]).
:- use_module('../../memory/tables/cells', [fit_cell/1, float_columns/2]).
:- use_module('../../memory/tables/columns', [row_heads/3, warn_of_unnamed/1]).

% A context is at(Ledger, Module, Clause, how much deeper goals may be nested).

%!  translated_plan(+Outputs:list, +Goal, -Plan) is det.
%   Plan is plan(Ledger, the cells of the predicates, the cells of the goal).
translated_plan(Outputs, Goal, plan(Ledger, Cells, GoalCells)) :-
    trie_new(Ledger),
    goal_cells(Ledger, Outputs, Goal, GoalCells),
    phrase(predicates(0, Ledger), Definitions),
    findall(Arity, ledger_entry(Ledger, predicate, _, _:_/Arity), Arities),
    phrase(counted(Arities), Cells, Definitions).

%!  goal_cells(+Ledger, +Outputs:list, +Goal, -Cells:list) is det.
goal_cells(Ledger, Outputs, Module:Goal, Cells) :-
    phrase(clause_cells(Ledger, Module, rule(Outputs, Goal, none)), Cells).

%!  ledger_entry(+Ledger, +Kind, ?Number, -Entry) is nondet.
ledger_entry(Ledger, Kind, Number, Entry) :-
    (   var(Number)
    ->  entries(Ledger, Kind, Count),
        between(1, Count, Nth),
        Number is Nth - 1
    ;   true
    ),
    trie_lookup(Ledger, entry(Kind, Number), Found),
    Entry = Found.

entries(Ledger, Kind, Count) :-
    ( trie_lookup(Ledger, count(Kind), Count) -> true ; Count = 0 ).

new_entry(Ledger, Kind, Entry, Number) :-
    entries(Ledger, Kind, Number),
    Count is Number + 1,
    trie_update(Ledger, count(Kind), Count),
    trie_insert(Ledger, entry(Kind, Number), Entry).

entry_number(Ledger, Kind, Entry, Number) :-
    (   trie_lookup(Ledger, number(Entry), Number)
    ->  true
    ;   new_entry(Ledger, Kind, Entry, Number),
        trie_insert(Ledger, number(Entry), Number)
    ).

predicates(Number, Ledger) -->
    (   { ledger_entry(Ledger, predicate, Number, Owner:Indicator) }
    ->  { ( Number < 500 -> true ; throw(unplanned(size, Owner:Indicator, none)) ),
          plannable_clauses(Owner:Indicator, Tabling, Rules),
          length(Rules, Count),
          Next is Number + 1
        },
        cells(Tabling),
        [Count],
        foldl(clause_cells(Ledger, Owner), Rules),
        predicates(Next, Ledger)
    ;   []
    ).

cells(List, Cells, Tail) :-
    append(List, Tail, Cells).

counted(List) -->
    { length(List, Count) },
    cells([Count|List]).

%   The clause's variables become their numbers, once all of it has been looked at.
clause_cells(Ledger, Module, Rule) -->
    { copy_term(Rule, rule(Arguments, Body, Clause)),
      At = at(Ledger, Module, Clause, 60),
      phrase(( terms(Arguments, Arguments, At), body(Body, At) ), Cells),
      term_variables(Cells, Variables),
      length(Variables, Count),
      ( Count < 10_000 -> true ; unplanned(size, Body, At) ),
      foldl(succ_of, Variables, 0, _)
    },
    cells([Count|Cells]).

succ_of(Number, Number, Next) :-
    Next is Number + 1.

unplanned(Why, Goal, at(_, Module, Clause, _)) :-
    throw(unplanned(Why, Module:Goal, Clause)).

terms(Terms, Goal, At) -->
    { length(Terms, Count) },
    [Count],
    foldl(term(Goal, At), Terms).

term(Goal, At, Term) -->
    (   { var(Term) }
    ->  [v, Term]
    ;   { term_cell(Term, Cell) }
    ->  [c, Cell]
    ;   { unplanned(structure, Goal, At) }
    ).

%   The number of its steps, and then those.
body(Goal, at(Ledger, Module, Clause, Room)) -->
    { At = at(Ledger, Module, Clause, Less),
      ( succ(Less, Room) -> true ; unplanned(size, Goal, At) ),
      phrase(goal(Goal, At), Steps),
      length(Steps, Count)
    },
    [Count],
    foldl(cells, Steps).

step(Grammar) -->
    { phrase(Grammar, Cells) },
    [Cells].

%   The cells of each step.
goal(Goal, At) -->
    { arg(2, At, Module),
      goal_form(Module, Goal, Form)
    },
    form(Form, Goal, At).

form(true, _, _) ==> [].
form(and(First, Then), _, At) ==>
    goal(First, At),
    goal(Then, At).
form(or(Either, Or), _, At) ==>
    step(( [or, 2], body(Either, At), body(Or, At) )).
form(if(Arrow, If, Then, Else), _, At) ==>
    { ( Arrow == (->) -> Taken = (once(If), Then) ; Taken = (If, Then) ) },
    ( { Else == fail } -> goal(Taken, At) ; goal((Taken ; \+ If, Else), At) ).
form(in(hornbox_plan_clauses, Part), _, At) ==>
    part(Part, At).
form(in(Module, Goal), _, at(Ledger, _, Clause, Room)) ==>
    goal(Goal, at(Ledger, Module, Clause, Room)).
form(planned(Module, Goal, _), _, At) ==>
    form(in(Module, Goal), _, At).
form(row(Module, Row), Goal, At) ==>
    { catch(row_heads(Module, Row, Heads), hornbox_error(_, _, _), unplanned(unknown, Goal, At)),
      warn_of_unnamed(Heads),
      length(Heads, Count)
    },
    step(( [or, Count], foldl(row(At), Heads) )).
form(not(Negated), Goal, At) ==>
    % tnot/1 wants no unbound variable, and nor does ==/2 in a plan.
    ( { Goal = tnot(_) } -> { term_variables(Negated, Variables) }, foldl(must_be_bound(At), Variables) ; [] ),
    step(( [not], body(Negated, At) )).
form(forall(Case, Claim), _, At) ==>
    goal(\+ (Case, \+ Claim), At).
form(once(Goal), _, At) ==>
    selection([], none, some(1), Goal, At).
form(ignore(Goal), _, At) ==>
    goal((Goal -> true ; true), At).
form(apply(closure(Closure, Extra)), _, At), applied_goal(closure(Closure, Extra), Goal), nonvar(Goal) ==>
    goal(Goal, At).
form(select(_), Goal, At), selected(Goal, Order, Distinct, Limit, Inner) ==>
    selection(Order, Distinct, Limit, Inner, At).
form(collect(Name, Template, Quantified, Result), Goal, At), folded(Name, Template, Fold, Value, Last) ==>
    { groups(Name, Template, Quantified, Inner, Groups) },
    step(( [fold, Fold], cells(Groups), term(Goal, At, Value), term(Goal, At, Result), body((Inner, Last), At) )).
form(call, Goal, At) ==>
    call_of(Goal, At).
form(Form, Goal, At) ==>
    { functor(Form, Why, _),
      unplanned(Why, Goal, At)
    }.

%   What clauses.pl puts in a body.
part(rows(Relation, Arguments), At) -->
    { arg(1, At, Ledger),
      entry_number(Ledger, relation, Relation, Number)
    },
    step(( [scan, Number], terms(Arguments, Arguments, At) )).
part(of_clause(Clause, Body), at(Ledger, Module, _, Room)) -->
    goal(Body, at(Ledger, Module, Clause, Room)).

must_be_bound(At, Variable) -->
    goal(system:(Variable == Variable), At).

%   A number that is given for a column of numbers is first made to fit it, which the host does not do.
row(At, head(Head, _, Cells)) -->
    { foldl(fitted, Cells, Checks, []),
      phrase(goal(Head, At), Steps, []),
      append(Checks, Steps, All),
      length(All, Count)
    },
    [Count],
    foldl(cells, All).

fitted(cell(Type, Given, Stored), Checks, Tail) :-
    (   var(Given)
    ->  Stored = Given,
        ( Type == number -> Check = unbound ; Check = exact ),
        Checks = [[Check, v, Given]|Tail]
    ;   fit_cell(cell(Type, Given, Stored)),
        Checks = Tail
    ).

selected(limit(Count, Goal), Order, Distinct, Limit, Inner) =>
    Limit = some(Count),
    (   strip_module(Goal, Module, Plain),
        goal_form(Module, Plain, select(_)),
        selected(Plain, Order, Distinct, none, Own)
    ->  ( subsumes_term(_:_, Goal) -> Inner = Module:Own ; Inner = Own )
    ;   Order-Distinct-Inner = []-none-Goal
    ).
selected(distinct(Goal), Order, Distinct, Limit, Inner) =>
    selected(distinct(Goal, Goal), Order, Distinct, Limit, Inner).
selected(distinct(Witness, Goal), Order, Distinct, Limit, Inner) =>
    term_variables(Witness, Variables),
    Order-Distinct-Limit-Inner = []-some(Variables)-none-Goal.
selected(order_by(Keys, Goal), Order, Distinct, Limit, Inner) =>
    is_list(Keys),
    Keys \== [],
    forall(member(Key, Keys), ( nonvar(Key), memberchk(Key, [asc(Value), desc(Value)]), var(Value) )),
    Order-Distinct-Limit-Inner = Keys-none-none-Goal.
selected(_, _, _, _, _) =>
    fail.

selection(Order, Distinct, Limit, Goal, At) -->
    { length(Order, Count) },
    step(( [select, Count],
           foldl(key, Order),
           ( { Distinct = some(Variables) } -> [some], terms(Variables, Goal, At) ; [none] ),
           ( { Limit = some(Most) } -> [some], term(Goal, At, Most) ; [none] ),
           body(Goal, At)
         )).

key(Key) -->
    { Key =.. [Direction, Variable] },
    [v, Variable, Direction].

%   Last gives the Value that is folded.
folded(Name, Template, Fold, Value, Last) :-
    memberchk(Name, [aggregate_all, aggregate]),
    nonvar(Template),
    (   Template == count
    ->  Fold-Value-Last = count-1-true
    ;   Template =.. [Fold, Expression],
        memberchk(Fold, [sum, min, max]),
        (   ( Fold == sum ; Name == aggregate_all )
        ->  Last = system:(Value is Expression)
        ;   var(Expression),
            Value-Last = Expression-true
        )
    ).

groups(aggregate_all, _, Goal, Goal, [none]).
groups(aggregate, Template, Quantified, Goal, [some, Count|Free]) :-
    unquantified(Quantified, Goal, Bound),
    term_variables(Goal, Variables),
    exclude(is_in(Template-Bound), Variables, Free),
    length(Free, Count).

is_in(Term, Variable) :-
    occurs_in(Variable, Term).

call_of(Goal, At), arg(2, At, Module), goal_owner(Module, Goal, Owner) ==>
    { Goal =.. [Name|Arguments],
      length(Arguments, Arity),
      arg(1, At, Ledger),
      entry_number(Ledger, predicate, Owner:Name/Arity, Number),
      ( float_columns(Owner:Goal, Floats) -> true ; Floats = [] )
    },
    foldl(must_be_unbound(Goal, At), Floats),
    step(( [call, Number], terms(Arguments, Goal, At) )).
call_of(Goal, _), ( Goal == fail ; Goal == false ) ==>
    step([or, 0]).
call_of(Left = Right, At), maplist(is_simple, [Left, Right]) ==>
    step(( [unify], foldl(term(Left = Right, At), [Left, Right]) )).
call_of(Left \= Right, At) ==>
    goal(\+ Left = Right, At).
call_of(member(Item, List), At), is_simple(Item), is_list(List), maplist(term_cell, List, Cells) ==>
    step(( [among], term(member(Item, List), At, Item), counted(Cells) )).
call_of(memberchk(Item, List), At), is_list(List), ground(List) ==>
    goal(once(lists:member(Item, List)), At).
call_of(Result is Expression, At) ==>
    built_in(Own is Expression, Expression-Own, At),
    goal(Result = Own, At).
call_of(Goal, At) ==>
    built_in(Goal, Goal, At).

is_simple(Term) :-
    once(( var(Term) ; ground(Term) )).

must_be_unbound(Goal, At, Argument) -->
    step(( [unbound], term(Goal, At, Argument) )).

built_in(Goal, Ordered, At) -->
    { At = at(Ledger, Module, Clause, _),
      ( is_pure_built_in(Goal) -> true ; unplanned(call, Goal, At) ),
      term_variables(Ordered, Variables),
      new_entry(Ledger, built_in, built_in(Variables, Module:Goal, Clause), Number)
    },
    step(( [builtin, Number], counted(Variables), ( built_in_meaning(Goal) -> [] ; [other] ) )).
