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
            traced_owner/3,             % +Module, +Goal, -Owner
            rule_parts/4,               % +Module, +Clause, -Head, -Body
            phrase_goal/4               % +Grammar, ?List, ?Rest, -Goal
          ]).
:- use_module(library(apply), [maplist/4]).
:- use_module(library(lists), [append/2, append/3, member/2, reverse/2]).
:- use_module(library(solution_sequences), [limit/2]).
:- use_module('../memory/goals', [extended_goal/3, meta_arguments/3]).
:- use_module('../memory/memories', [module_home/2]).
:- use_module('../memory/predicates', [defining_module/3, private_predicate/3, shadowed_definition/3]).
:- use_module('../memory/reach', [alias_home/2]).
:- use_module('../tables/columns', [row_goal/3]).
:- use_module('../tables/inspection', [own_clause/3, own_rule/3]).
:- use_module('../tables/scans', [planned_goal/4, scanned_head/4]).
:- use_module('../tables/served', [scanning/4, stub_body/3]).

:- set_module(hornbox_proved:base(system)).

:- meta_predicate
    prove(0, +, -, ?).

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

proving(Goal, Module, Depth, Steps, Tail, Code), \+ callable(Goal) =>
    Code = prove(Module:Goal, Depth, Steps, Tail).
proving(Goal, Caller, Depth, Steps, Tail, Code), planned_goal(Caller:Goal, Original, Module, Plan) =>
    (   Plan = scan(Tests, _)
    ->  Code = (prove_scan(Module, Original, Tests, Depth, Step), Steps = [Step|Tail])
    ;   Code = (prove_total(Caller:Goal, Depth, Step), Steps = [Step|Tail])
    ).
proving(Goal, Module, Depth, Steps, Tail, Code), row_goal(Module:Goal, _, _) =>
    Code = (prove_scan(Module, Module:Goal, [], Depth, Step), Steps = [Step|Tail]).
proving(Qualifier:Goal, Module, Depth, Steps, Tail, Code) =>
    (   atom(Qualifier)
    ->  proving(Goal, Qualifier, Depth, Steps, Tail, Code)
    ;   Code = prove(Module:(Qualifier:Goal), Depth, Steps, Tail)
    ).
proving(Control, _, _, Steps, Tail, Code), ( Control == true ; Control == ! ; Control == $ ) =>
    Code = (Control, Steps = Tail).
proving((If -> Then ; Else), Module, Depth, Steps, Tail, Code) =>
    Code = (IfCode -> ThenCode ; ElseCode),
    branches(If, Then, Else, Module, Depth, Steps, Tail, IfCode-ThenCode-ElseCode).
proving((If *-> Then ; Else), Module, Depth, Steps, Tail, Code) =>
    Code = (IfCode *-> ThenCode ; ElseCode),
    branches(If, Then, Else, Module, Depth, Steps, Tail, IfCode-ThenCode-ElseCode).
proving((Left ; Right), Module, Depth, Steps, Tail, Code) =>
    Code = (true, LeftCode ; RightCode),
    proving(Left, Module, Depth, Steps, Tail, LeftCode),
    proving(Right, Module, Depth, Steps, Tail, RightCode).
proving(Sequence, Module, Depth, Steps, Tail, Code),
        compound(Sequence), compound_name_arguments(Sequence, Name, [First, Second]), memberchk(Name, [',', ->, *->]) =>
    Code =.. [Name, FirstCode, SecondCode],
    proving(First, Module, Depth, Steps, Middle, FirstCode),
    proving(Second, Module, Depth, Middle, Tail, SecondCode).
proving(Goal, Module, Depth, Steps, Tail, Code), traced_owner(Module, Goal, Owner) =>
    proving_head(Owner, Goal, Depth, Step, Head),
    Code = (Head, Steps = [Step|Tail]).
proving(Goal, Module, Depth, Steps, Tail, Code), transparent(Goal, Module, Depth, Steps, Tail, Found) =>
    Code = Found.
proving(Goal, Module, Depth, Steps, Tail, Code), collecting(Goal, Way) =>
    Code = (through(Way, Module, Goal, Depth, Step), Steps = [Step|Tail]).
proving(Goal, Module, _, Steps, Tail, Code), tests_instantiation(Goal) =>
    Code = (Module:Goal, copy_term_nat(Goal, Then), Steps = [leaf(Module, Then)|Tail]).
proving(Goal, Module, _, Steps, Tail, Code) =>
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

%   The host does the sum and the count, and only the cases that are listed are proved.
prove_total(Planned, Depth, through(Module, Aggregate, Steps, Unlisted)) :-
    planned_goal(Planned, Aggregate, Module, total(_, Goal, Tests, Skipped, _)),
    Aggregate = aggregate_all(_, Body, _),
    call(Planned),
    hornbox_scans:planned(aggregate_all(count, Body, Count), Module, total(count, Goal, Tests, Skipped, Count)),
    findall(Case, limit(25, prove(Module:Body, Depth, Case, [])), Cases),
    append(Cases, Steps),
    Unlisted is max(0, Count - 25).

branches(If, Then, Else, Module, Depth, Steps, Tail, IfCode-ThenCode-(Absent, ElseCode)) :-
    proving(If, Module, Depth, Steps, AfterIf, IfCode),
    proving(Then, Module, Depth, AfterIf, Tail, ThenCode),
    Absent = absent(Module, If, Steps, BeforeElse),
    proving(Else, Module, Depth, BeforeElse, Tail, ElseCode).

%   Later bindings would make these steps look false, so they are recorded as they were.
absent(Module, Goal, [absent(Module, Then)|Tail], Tail) :-
    copy_term_nat(Goal, Then).

tests_instantiation(Goal) :-
    functor(Goal, Name, Arity, _),
    memberchk(Name/Arity, [var/1, (\==)/2, (@<)/2, (@>)/2, (@=<)/2, (@>=)/2, compare/3]).

%   Meta-calls that need no step of their own.
transparent(\+ Goal, Module, _, Steps, Tail, (\+ Module:Goal, absent(Module, Goal, Steps, Tail))).
transparent(not(Goal), Module, _, Steps, Tail, (not(Module:Goal), absent(Module, Goal, Steps, Tail))).
transparent(tnot(Goal), Module, _, Steps, Tail, (negated_table(Module:Goal), absent(Module, Goal, Steps, Tail))).
transparent(once(Goal), Module, Depth, Steps, Tail, once(prove(Module:Goal, Depth, Steps, Tail))).
transparent(ignore(Goal), Module, Depth, Steps, Tail,
            (( prove(Module:Goal, Depth, Steps, Tail) -> true ; absent(Module, Goal, Steps, Tail) ), true)).
transparent(catch(Goal, Ball, Recovery), Module, Depth, Steps, Tail,
            catch(prove(Module:Goal, Depth, Steps, Tail), Ball,
                  ( Steps = [leaf(Module, caught(Ball))|Rest], prove(Module:Recovery, Depth, Rest, Tail) ))).
transparent(phrase(Grammar, List), Module, Depth, Steps, Tail, prove_phrase(Module, Grammar, List, [], Depth, Steps, Tail)).
transparent(phrase(Grammar, List, Rest), Module, Depth, Steps, Tail,
            prove_phrase(Module, Grammar, List, Rest, Depth, Steps, Tail)).
transparent(Call, Module, Depth, Steps, Tail, prove_closure(Module:Closure, Extra, Depth, Steps, Tail)) :-
    compound(Call),
    compound_name_arguments(Call, call, [Closure|Extra]).

prove_closure(Closure, Extra, Depth, Steps, Tail) :-
    (   extended_goal(Closure, Extra, Goal)
    ->  prove(Goal, Depth, Steps, Tail)
    ;   apply(Closure, Extra)
    ).

prove_phrase(Module, Grammar, List, Rest, Depth, Steps, Tail) :-
    (   phrase_goal(Grammar, List, Rest, Goal)
    ->  prove(Module:Goal, Depth, Steps, Tail)
    ;   phrase(Module:Grammar, List, Rest),
        Steps = Tail
    ).

%!  phrase_goal(+Grammar, ?List, ?Rest, -Goal) is semidet.
%   Fails where phrase/3 would throw.
phrase_goal(Grammar, List, Rest, Goal) :-
    nonvar(Grammar),
    \+ \+ ( memberchk(List, [[], [_|_]]), memberchk(Rest, [[], [_|_]]) ),
    dcg_translate_rule((phrase --> Grammar), (phrase(List, Rest) :- Goal)).

%   Meta-calls whose goals' bindings last are `forward`; those that backtrack over them have `cases`.
collecting(Goal, Way) :-
    functor(Goal, Name, Arity, _),
    (   memberchk(Name/Arity, [ findall/3, findall/4, forall/2, bagof/3, setof/3, aggregate_all/3,
                                aggregate_all/4, aggregate/3, aggregate/4, order_by/2 ])
    ->  Way = cases
    ;   memberchk(Name/Arity, [ maplist/2, maplist/3, maplist/4, maplist/5, foldl/4, foldl/5, include/3, exclude/3,
                                partition/4, convlist/3, limit/2, offset/2, distinct/2, call_nth/2,
                                call_with_time_limit/2, (>>)/_ ])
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
through(cases, Module, Goal, Depth, through(Module, Goal, Steps, Unlisted)) :-
    duplicate_term(cases(0, []), Cases),
    (   Goal = forall(Condition, Action)
    ->  forall(prove(Module:Condition, Depth, Case, Middle),
               ( prove(Module:Action, Depth, Middle, []), keep_case(Cases, Condition, Case) )),
        Asked = Condition
    ;   watched(Module, Goal, each_case(Cases, Depth), Watched),
        call(Module:Watched),
        once(( arg(_, Watched, Argument), case_goal(Argument, Asked) ))
    ),
    Cases = cases(Count, Kept),
    length(Kept, Listed),
    Unlisted is Count - Listed,
    reverse(Kept, InOrder),
    % bagof/3 gives one group at a time, and has bound the variables that tell them apart.
    findall(Own, ( member(Solved-Own, InOrder), \+ Solved \= Asked ), Lists),
    append(Lists, Steps).

case_goal(Argument, Goal), subsumes_term(_^_, Argument) =>
    Argument = _^Inner,
    case_goal(Inner, Goal).
case_goal(Argument, Goal) =>
    subsumes_term(hornbox_proof:each_case(_, _, _:_), Argument),
    Argument = _:each_case(_, _, _:Goal).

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
    prove_closure(Closure, Extra, Depth, Steps, []),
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

%!  traced_owner(+Module, +Goal, -Owner) is semidet.
%   Goal calls a predicate of a memory, which Owner defines, and which means no more than its clauses say.
traced_owner(Module, Goal, Owner) :-
    callable(Goal),
    functor(Goal, Name, Arity, _),
    (   defining_module(Module, Name/Arity, Defining)
    ->  Owner = Defining
    ;   once(( alias_home(Module, Home) ; module_home(Module, Module), Home = Module )),
        private_predicate(Home, Name/Arity, Owner),
        \+ shadowed_definition(Home, Name/Arity, _)
    ),
    '$get_predicate_attribute'(Owner:Goal, defined, 1),
    \+ '$get_predicate_attribute'(Owner:Goal, transparent, 1),
    \+ is_constraint(Owner:Goal).

is_constraint(Module:Goal) :-
    current_predicate(Module:'$chr_initialization'/0),
    functor(Goal, Name, Arity, _),
    format(atom(First), '~w___~w__0', [Name, Arity]),
    current_predicate(Module:First/_).

%   A proving version starts as a stub that compiles it, and becomes one again when the clauses change.
proving_head(Module, Goal, Depth, Step, hornbox_proved:Head) :-
    functor(Goal, Name, Arity, _),
    (   prepared(Name, Arity, Module, Version)
    ->  true
    ;   format(atom(Version), '~w:~w/~w', [Module, Name, Arity]),
        assertz(prepared(Name, Arity, Module, Version)),
        reset_version(Module, Name/Arity),
        prolog_listen(Module:Name/Arity, clauses_changed(Module, Name/Arity))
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

compile_version(Module, Name/Arity) :-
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

has_rules(Head) :-
    \+ predicate_property(Head, number_of_rules(0)).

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

%!  rule_parts(+Module, +Clause, -Head, -Body) is det.
%   The commit of a `=>` rule is a cut in Body.
rule_parts(Module, Clause, Head, Body) :-
    own_rule(Module:_, Rule, Clause),
    (   Rule = (Left :- Right)
    ->  Head-Body = Left-Right
    ;   Rule = ((Left, Guard) => Right)
    ->  Head-Body = Left-(Guard, !, Right)
    ;   Rule = (Left => Right)
    ->  Head-Body = Left-(!, Right)
    ;   Rule = ?=>(Left, Right)
    ->  Head-Body = Left-Right
    ;   Head-Body = Rule-true
    ).

%   The goal's own run takes its answers from the real tables, so they come in the same order.
call_table(Goal) :-
    (   justifying,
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

has_modes(Module:Goal) :-
    functor(Goal, Name, Arity, _),
    functor(General, Name, Arity),
    Module:'$table_mode'(General, Variant, _),
    General \== Variant.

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
    ;   setup_call_cleanup(asserta(justifying, Mode), once(derive(Module:Answer, Trie, Step)), erase(Mode))
    ).

derive(Module:Goal, _, Step), has_modes(Module:Goal) =>
    % An aggregated argument must be unbound when the table is called.
    Module:'$table_mode'(Goal, Variant, _),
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
    Module:'$table_mode'(General, Variant, _),
    own_clause(Module:General, _, Clause),
    flag(hornbox_table_depth, Depth, Depth),
    proving_clause(Module, Clause, Head, Depth, Step, Code),
    Module:'$table_mode'(Head, Variant, _),
    call(Code).

deriving_head(Module:Goal, hornbox_proved:Head) :-
    Goal =.. [Name|Arguments],
    length(Arguments, Arity),
    format(atom(Version), 'deriving ~w:~w', [Module, Name]),
    Head =.. [Version|Arguments],
    (   current_predicate(hornbox_proved:Version/Arity)
    ->  true
    ;   dynamic(hornbox_proved:Version/Arity),
        table(hornbox_proved:Version/Arity),
        functor(General, Name, Arity),
        forall(own_clause(Module:General, _, Clause), compile_derivation(Module, Clause))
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
