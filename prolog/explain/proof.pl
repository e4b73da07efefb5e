/** <module> Running a goal so that it leaves a proof

An interpreter would be slow, and would have to imitate cut, if-then-else and indexing. So each
predicate that the goal reaches is compiled again with two more arguments, and the engine runs that:
control is the engine's own, and the answers are those of the plain goal. A step is one of

  - fact(Module, Goal)
  - rule(Module, Goal, Clause, Steps)
  - combined(Module, Goal, Steps, Unlisted), for an answer that a table made of several, as with `sum`
  - tabled(Module, Goal), which justify/3 opens later
  - fold(Module, Goal), which ran without a record since it lies too deep
  - named(Module, Row, Step), for a goal that names columns
  - leaf(Module, Goal), for a built-in or a library
  - absent(Module, Goal), for a negation
  - through(Module, Goal, Steps, Unlisted), for a meta-call such as findall/3
*/

:- module(hornbox_proof,
          [ prove/4,                    % :Goal, +Depth, -Steps, ?Tail
            justify/3,                  % +Module:Goal, +Depth, -Step
            prove_at_best_speed/3       % :Goal, +Depth, -Steps
          ]).
:- use_module(library(aggregate), [aggregate_all/3]).
:- use_module(library(apply), [maplist/4]).
:- use_module(library(lists), [append/2, append/3, member/2, reverse/2]).
:- use_module(library(solution_sequences), [limit/2]).
:- use_module('../load/clauses/arithmetic', [within_inferences/2]).
:- use_module('../memory/tables/columns', [row_goal/3]).
:- use_module('../memory/declared/effective', [row_in_force/4]).
:- use_module('../analyse/scans', [scanned_head/4]).
:- use_module('../memory/tables/served', [scanning/4, stub_body/3]).
:- use_module('../memory/tables/own_clauses', [own_clause/3]).
:- use_module('../analyse/forms',
              [ applied_goal/2, extended_goal/3, goal_form/3, inner_goal/5, meta_arguments/3, unquantified/2,
                unquantified/3
              ]).
:- use_module('../analyse/rules', [goal_owner/3, rule_parts/4, traced_owner/3]).
:- use_module('../engine/attributes', [has_rules/1]).
:- use_module('../engine/tabling', [has_modes/1, table_variant/2]).
:- use_module('../solve/plans/asking', [planned_causes/3, was_planned/1]).
:- use_module('../solve/plans/switching', [at_best_speed/3, at_best_speed/5]).

:- set_module(hornbox_proved:base(system)).

:- meta_predicate
    prove(0, +, -, ?),
    prove_at_best_speed(0, +, -).

:- dynamic
    prepared/4,                         % Name, Arity, Module, the name of its proving version
    derivations/1,                      % Trie from a tabled answer to its first derivation
    justifying/0.

%!  prove(:Goal, +Depth, -Steps, ?Tail) is nondet.
%   As call/1, with the steps of each solution down to Depth rules.
prove(Qualified, Depth, Steps, Tail) :-
    strip_module(Qualified, Module, Goal),
    (   callable(Goal),
        Goal \= _:_
    ->  proving(Goal, Module, Depth, Steps, Tail, Code),
        call(Code)
    ;   call(Qualified)
    ).

%!  prove_at_best_speed(:Goal, +Depth, -Steps) is nondet.
%   Where a plan finds the answers, only they are proved. A rule may need its arguments open, as a `min` table does.
prove_at_best_speed(Goal, Depth, Steps) :-
    copy_term(Goal, Unbound),
    at_best_speed(some, Goal, Goal, prove(Goal, Depth, Steps, []),
                  once((   catch(prove(Goal, Depth, Steps, []), error(_, _), fail)
                       ;   prove(Unbound, Depth, Steps, []),
                           Unbound = Goal
                       ))).

proving(Goal, Module, Depth, Steps, Tail, Code) :-
    goal_form(Module, Goal, Form),
    proving(Form, Goal, Module, Depth, Steps, Tail, Code).

proving(unknown, Goal, Module, Depth, Steps, Tail, Code) =>
    Code = prove(Module:Goal, Depth, Steps, Tail).
proving(planned(Module, Goal, scan(Tests, _)), _, _, Depth, Steps, Tail, Code) =>
    Code = (prove_scan(Module, Goal, Tests, Depth, Step), Steps = [Step|Tail]).
proving(row(_, _), Goal, Module, Depth, Steps, Tail, Code) =>
    Code = (prove_scan(Module, Module:Goal, [], Depth, Step), Steps = [Step|Tail]).
proving(in(Module, Goal), _, _, Depth, Steps, Tail, Code) =>
    proving(Goal, Module, Depth, Steps, Tail, Code).
proving(Form, Control, _, _, Steps, Tail, Code), memberchk(Form, [true, cut]) =>
    Code = (Control, Steps = Tail).
proving(and(First, Then), _, Module, Depth, Steps, Tail, Code) =>
    Code = (FirstCode, ThenCode),
    proving(First, Module, Depth, Steps, Middle, FirstCode),
    proving(Then, Module, Depth, Middle, Tail, ThenCode).
proving(or(Left, Right), _, Module, Depth, Steps, Tail, Code) =>
    Code = (true, LeftCode ; RightCode),
    proving(Left, Module, Depth, Steps, Tail, LeftCode),
    proving(Right, Module, Depth, Steps, Tail, RightCode).
proving(if(Arrow, If, Then, Else), _, Module, Depth, Steps, Tail, Code) =>
    Taken =.. [Arrow, IfCode, ThenCode],
    Code = (Taken ; absent(Module, If, Steps, BeforeElse), ElseCode),
    proving(If, Module, Depth, Steps, AfterIf, IfCode),
    proving(Then, Module, Depth, AfterIf, Tail, ThenCode),
    proving(Else, Module, Depth, BeforeElse, Tail, ElseCode).
proving(not(Negated), Goal, Module, _, Steps, Tail, Code) =>
    ( Goal = tnot(_) -> Test = negated_table(Module:Negated) ; Test = (\+ Module:Negated) ),
    Code = (Test, absent(Module, Negated, Steps, Tail)).
proving(once(Goal), _, Module, Depth, Steps, Tail, Code) =>
    Code = once(prove(Module:Goal, Depth, Steps, Tail)).
proving(ignore(Goal), _, Module, Depth, Steps, Tail, Code) =>
    Code = (( prove(Module:Goal, Depth, Steps, Tail) -> true ; absent(Module, Goal, Steps, Tail) ), true).
proving(catch(Goal, Ball, Recovery), _, Module, Depth, Steps, Tail, Code) =>
    Code = catch(prove(Module:Goal, Depth, Steps, Tail), Ball,
                 ( Steps = [leaf(Module, caught(Ball))|Rest], prove(Module:Recovery, Depth, Rest, Tail) )).
proving(apply(What), Goal, Module, Depth, Steps, Tail, Code), What \= lambda(_, _, _) =>
    Code = prove_applied(What, Module, Goal, Depth, Steps, Tail).
proving(_, Goal, Module, Depth, Steps, Tail, Code), traced_owner(Module, Goal, Owner) =>
    proving_head(Owner, Goal, Depth, Step, Head),
    Code = (Head, Steps = [Step|Tail]).
proving(Form, Goal, Module, Depth, Steps, Tail, Code), \+ goal_owner(Module, Goal, _), collecting(Form, Goal, Way) =>
    Code = (through(Way, Module, Goal, Depth, Step), Steps = [Step|Tail]).
proving(_, in_force(Date, Row), Module, Depth, Steps, Tail, Code), \+ goal_owner(Module, in_force(_, _), _) =>
    Code = ( row_in_force(Date, Module:Row, Owner:Head, Head),
             prove(Owner:Head, Depth, Inner, []),
             Steps = [through(Module, in_force(Date, Row), Inner, 0)|Tail]
           ).
proving(_, Goal, Module, _, Steps, Tail, Code), tests_instantiation(Goal) =>
    Code = (Module:Goal, copy_term_nat(Goal, Then), Steps = [leaf(Module, Then)|Tail]).
proving(_, Goal, Module, _, Steps, Tail, Code) =>
    Code = (Module:Goal, Steps = [leaf(Module, Goal)|Tail]).

%   All of a row is fetched, to cite it.
prove_scan(Module, Goal, Tests, Depth, Step) :-
    scanned_head(Module, Goal, Head, _),
    Head = Owner:Plain,
    (   traced_owner(Owner, Plain, Defining)
    ->  proving_head(Defining, Plain, Depth, Inner, Proving)
    ;   Proving-Inner = Head-leaf(Owner, Plain)
    ),
    scanning(Head, Tests, 0, Proving),
    ( row_goal(Goal, Named, Row) -> Step = named(Named, Row, Inner) ; Step = Inner ).

%   Later bindings would make these steps look false, so they are recorded as they were.
absent(Module, Goal, [absent(Module, Then)|Tail], Tail) :-
    copy_term_nat(Goal, Then).

tests_instantiation(Goal) :-
    functor(Goal, Name, Arity, _),
    memberchk(Name/Arity, [var/1, (\==)/2, (@<)/2, (@>)/2, (@=<)/2, (@>=)/2, compare/3]).

prove_applied(What, Module, Written, Depth, Steps, Tail) :-
    (   applied_goal(What, Goal)
    ->  prove(Module:Goal, Depth, Steps, Tail)
    ;   call(Module:Written),
        Steps = Tail
    ).

%   Meta-calls whose goals' bindings last are `forward`; those that backtrack over them have `cases`.
collecting(Form, Goal, Way) :-
    functor(Goal, Name, Arity, _),
    (   ( memberchk(Form, [collect(_, _, _, _), forall(_, _)]) ; memberchk(Name/Arity, [findall/4, aggregate_all/4, aggregate/4, order_by/2]) )
    ->  Way = cases
    ;   (   memberchk(Form, [select(_), apply(_)]),
            Goal \= distinct(_)
        ;   memberchk(Name/Arity, [ maplist/2, maplist/3, maplist/4, maplist/5, foldl/4, foldl/5, include/3, exclude/3,
                                    partition/4, convlist/3, call_with_time_limit/2 ])
        )
    ->  Way = forward
    ).

through(forward, Module, Goal, Depth, through(Module, Goal, Steps, 0)) :-
    watched(Module, Goal, collect(Depth), Watched),
    (   nb_current(hornbox_collected, Outer)
    ->  true
    ;   Outer = []
    ),
    b_setval(hornbox_collected, []),
    call(Module:Watched),
    b_getval(hornbox_collected, Reversed),
    b_setval(hornbox_collected, Outer),
    reverse(Reversed, Lists),
    append(Lists, Steps).
through(cases, Module, Goal, Depth, Step) :-
    at_best_speed(some, Goal, Module:Goal, all_cases(Module, Goal, Depth, Step), first_cases(Module, Goal, Depth, Step)).

%   A plan has found the result, and counts the cases too.
first_cases(Module, Goal, Depth, through(Module, Goal, Steps, Unlisted)) :-
    goal_form(Module, Goal, Form),
    ( Form = forall(Case, Claim) -> Inner = (Case, once(Claim)) ; once(inner_goal(Module, Goal, Form, _, Inner)) ),
    aggregate_all(count, Module:Inner, Count),
    findall(Own, limit(25, prove_at_best_speed(Module:Inner, Depth, Own)), Cases),
    append(Cases, Steps),
    Unlisted is max(0, Count - 25).

all_cases(Module, Goal, Depth, through(Module, Goal, Steps, Unlisted)) :-
    duplicate_term(cases(0, []), Cases),
    (   Goal = forall(Condition, Action)
    ->  forall(prove(Module:Condition, Depth, Case, Middle),
               ( prove(Module:Action, Depth, Middle, []), keep_case(Cases, Condition, Case) )),
        Asked = Condition
    ;   watched(Module, Goal, each_case(Cases, Depth), Watched),
        call(Module:Watched),
        once(( arg(_, Watched, Argument),
               unquantified(Argument, Watching),
               subsumes_term(hornbox_proof:each_case(_, _, _:_), Watching),
               Watching = _:each_case(_, _, _:Asked) ))
    ),
    Cases = cases(Count, Kept),
    length(Kept, Listed),
    Unlisted is Count - Listed,
    reverse(Kept, InOrder),
    % bagof/3 gives one group at a time, and has bound the variables that tell them apart.
    findall(Own, ( member(Solved-Own, InOrder), \+ Solved \= Asked ), Lists),
    append(Lists, Steps).

watched(Module, Lambda, Watcher, Watched), compound_name_arguments(Lambda, >>, [Parameters, Body|Extra]) =>
    watched_argument(Module, Watcher, 0, Body, WatchedBody),
    Watched =.. [>>, Parameters, WatchedBody|Extra].
watched(Module, Goal, Watcher, Watched) =>
    meta_arguments(Module, Goal, Specifiers),
    Goal =.. [Name|Arguments],
    maplist(watched_argument(Module, Watcher), Specifiers, Arguments, WatchedArguments),
    Watched =.. [Name|WatchedArguments].

watched_argument(Module, Watcher, ^, Argument, Watched), strip_module(Module:Argument, Inner, Plain), subsumes_term(_^_, Plain) =>
    Plain = Free^Goal,
    Watched = Free^WatchedGoal,
    watched_argument(Inner, Watcher, ^, Goal, WatchedGoal).
watched_argument(Module, Watcher, Specifier, Argument, Watched), ( integer(Specifier) ; Specifier == ^ ) =>
    extended_goal(hornbox_proof:Watcher, [Module:Argument], Watched).
watched_argument(_, _, _, Argument, Watched) =>
    Watched = Argument.

collect(Depth, Closure) :- collect_with(Depth, Closure, []).
collect(Depth, Closure, A) :- collect_with(Depth, Closure, [A]).
collect(Depth, Closure, A, B) :- collect_with(Depth, Closure, [A, B]).
collect(Depth, Closure, A, B, C) :- collect_with(Depth, Closure, [A, B, C]).
collect(Depth, Closure, A, B, C, D) :- collect_with(Depth, Closure, [A, B, C, D]).

collect_with(Depth, Closure, Extra) :-
    Call =.. [call, Closure|Extra],
    prove_applied(closure(Closure, Extra), system, Call, Depth, Steps, []),
    b_getval(hornbox_collected, Earlier),
    b_setval(hornbox_collected, [Steps|Earlier]).

each_case(Cases, Depth, Module:Goal) :-
    prove(Module:Goal, Depth, Steps, []),
    keep_case(Cases, Goal, Steps).

keep_case(Cases, Goal, Steps) :-
    Cases = cases(Count0, Kept),
    Count is Count0 + 1,
    nb_setarg(1, Cases, Count),
    (   Count =< 25
    ->  nb_setarg(2, Cases, [Goal-Steps|Kept])
    ;   true
    ).

%   A proving version starts as a stub that compiles it, and becomes one again when the clauses change.
proving_head(Module, Goal, Depth, Step, hornbox_proved:Head) :-
    functor(Goal, Name, Arity, _),
    (   prepared(Name, Arity, Module, Version)
    ->  true
    ;   format(atom(Version), '~w:~w/~w', [Module, Name, Arity]),
        sig_atomic(( assertz(prepared(Name, Arity, Module, Version)),
                     reset_version(Module, Name/Arity),
                     prolog_listen(Module:Name/Arity, clauses_changed(Module, Name/Arity)) ))
    ),
    % A predicate has at most 1,024 arguments.
    ( Arity > 1022 -> Arguments = [Goal] ; Goal =.. [_|Arguments] ),
    append(Arguments, [Depth, Step], All),
    Head =.. [Version|All].

clauses_changed(Module, Indicator, _Action, _Context) :-
    reset_version(Module, Indicator).

reset_version(Module, Name/Arity) :-
    functor(Goal, Name, Arity),
    proving_head(Module, Goal, _, _, Head),
    retractall(Head),
    assertz((Head :- compile_version(Module, Name/Arity), Head)).

%   A limit, or a plan that takes over, must not leave a version with only its first clauses.
compile_version(Module, Indicator) :-
    catch(compile_clauses(Module, Indicator), Ball, ( reset_version(Module, Indicator), throw(Ball) )).

compile_clauses(Module, Name/Arity) :-
    functor(Goal, Name, Arity),
    proving_head(Module, Goal, Depth, Step, Head),
    retractall(Head),
    (   predicate_property(Module:Goal, tabled)
    ->  assertz((Head :- call_table(Module:Goal), Step = tabled(Module, Goal)))
    ;   \+ has_rules(Module:Goal)
    ->  assertz((Head :- Module:Goal, Step = fact(Module, Goal)))
    ;   (   predicate_property(Module:Goal, ssu)
        ->  assertz(?=>(Head, (Depth =< 0, !, Module:Goal, Step = fold(Module, Goal))))
        ;   assertz((Head :- Depth =< 0, !, Module:Goal, Step = fold(Module, Goal)))
        ),
        forall(own_clause(Module:Goal, _, Clause), compile_clause(Module, Clause)),
        NoRule = error(existence_error(matching_rule, Module:Goal), context(Module:Name/Arity, _)),
        forall(predicate_property(Module:Goal, ssu), assertz(?=>(Head, throw(NoRule))))
    ).

compile_clause(Module, Clause) :-
    proving_clause(Module, Clause, Goal, Depth, Step, Code),
    proving_head(Module, Goal, Depth, Step, Head),
    (   predicate_property(Module:Goal, ssu)
    ->  assertz(?=>(Head, Code))
    ;   assertz((Head :- Code))
    ).

proving_clause(Module, Clause, Goal, Depth, Step, Code) :-
    rule_parts(Module, Clause, Goal, Body),
    (   Body == true
    ->  Code = (Step = rule(Module, Goal, Clause, []))
    ;   stub_body(Body, _, _)
    ->  Code = (Body, Step = fact(Module, Goal))
    ;   proving(Body, Module, Inner, Steps, [], BodyCode),
        Code = (Inner is Depth - 1, Step = rule(Module, Goal, Clause, Steps), BodyCode)
    ).

%   The goal's own run takes its answers from the real tables, so they come in the same order.
call_table(Goal) :-
    (   nb_current(hornbox_causes, causes(Group, Causes)),
        Goal = Module:Plain,
        functor(Plain, Name, Arity, _),
        memberchk(Module:Name/Arity, Group)
    ->  ( member(Goal, Causes) ; Causes \== [], \+ has_modes(Goal), from_causes(Goal, Group, [], 1, _) )
    ;   justifying,
        \+ was_planned(Goal),
        \+ has_modes(Goal)
    ->  deriving_head(Goal, Deriving),
        call(Deriving)
    ;   call(Goal)
    ).

negated_table(Goal) :-
    (   justifying
    ->  \+ Goal
    ;   tnot(Goal)
    ).

%!  justify(+Goal, +Depth, -Step) is semidet.
%   Step is a rule that gives the tabled answer Goal. A tabled copy of the predicate notes the first
%   derivation of each answer, whose parts were all derived earlier: so no proof goes in a circle.
justify(Module:Goal, Depth, Step) :-
    (   derivations(Trie)
    ->  true
    ;   trie_new(Trie),
        assertz(derivations(Trie))
    ),
    copy_term_nat(Goal, Answer),
    flag(hornbox_table_depth, _, Depth),
    (   trie_lookup(Trie, Module:Answer, Step)
    ->  true
    ;   was_planned(Module:Answer),
        planned_causes(Module:Answer, Group, Causes),
        % An answer that needs no other is proved so, since call_table/1 may take it for a cause of any.
        (   within_inferences(from_causes(Module:Answer, Group, [], Depth, Found), 20_000)
        ;   from_causes(Module:Answer, Group, Causes, Depth, Found)
        )
    ->  Step = Found
    ;   setup_call_cleanup(asserta(justifying, Mode), once(derive(Module:Answer, Trie, Step)), erase(Mode))
    ).

%   The calls of the predicates in Group have only these answers.
from_causes(Module:Goal, Group, Causes, Depth, Step) :-
    ( nb_current(hornbox_causes, Outer) -> true ; Outer = none ),
    copy_term(Goal, Like),
    own_clause(Module:Like, _, Clause),
    proving_clause(Module, Clause, Goal, Depth, Step, Code),
    b_setval(hornbox_causes, causes(Group, Causes)),
    call(Code),
    b_setval(hornbox_causes, Outer).

derive(Module:Goal, _, Step), has_modes(Module:Goal) =>
    % An aggregated argument must be unbound when the table is called.
    table_variant(Module:Goal, Variant),
    (   contribution(Module, Variant, Head, Step),
        Head =@= Goal
    ->  true
    ;   findall(Part, contribution(Module, Variant, _, Part), Parts),
        length(Parts, Count),
        findall(Part, limit(25, member(Part, Parts)), Listed),
        Unlisted is max(0, Count - 25),
        Step = combined(Module, Goal, Listed, Unlisted)
    ).
derive(Goal, Trie, Step) =>
    deriving_head(Goal, Deriving),
    \+ \+ call(Deriving),
    trie_lookup(Trie, Goal, Step).

contribution(Module, Variant, Head, Step) :-
    table_variant(Module:General, Variant),
    own_clause(Module:General, _, Clause),
    flag(hornbox_table_depth, Depth, Depth),
    proving_clause(Module, Clause, Head, Depth, Step, Code),
    table_variant(Module:Head, Variant),
    call(Code).

deriving_head(Module:Goal, hornbox_proved:Head) :-
    Goal =.. [Name|Arguments],
    length(Arguments, Arity),
    format(atom(Version), 'deriving ~w:~w', [Module, Name]),
    Head =.. [Version|Arguments],
    (   current_predicate(hornbox_proved:Version/Arity)
    ->  true
    ;   functor(General, Name, Arity),
        sig_atomic(( dynamic(hornbox_proved:Version/Arity),
                     table(hornbox_proved:Version/Arity),
                     forall(own_clause(Module:General, _, Clause), compile_derivation(Module, Clause)) ))
    ).

compile_derivation(Module, Clause) :-
    flag(hornbox_table_depth, Depth, Depth),
    proving_clause(Module, Clause, Goal, Depth, Step, Code),
    deriving_head(Module:Goal, Head),
    assertz((Head :- Code, note_derivation(Module:Goal, Step))).

note_derivation(Goal, Step) :-
    derivations(Trie),
    (   trie_lookup(Trie, Goal, _)
    ->  true
    ;   trie_insert(Trie, Goal, Step)
    ).
