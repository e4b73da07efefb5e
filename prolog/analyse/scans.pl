/** <module> Telling a served table what follows its goal

When a rule or a goal is compiled, a call of such a table becomes planned(Goal, Module, Plan), which
means the same as Goal. The comparisons stay where they are, and so the host only saves them work.
Plan is scan(Tests, Skipped). This serves goals that run in Prolog; solve/plans has those that the host runs whole.
*/

:- module(hornbox_scans,
          [ with_scans/3,               % +Module, +Rule0, -Rule
            with_goal_scans/3,          % +Module, +Goal0, -Goal
            without_scans/2,            % +Term0, -Term
            scanned_head/4              % +Module, +Goal, -Owner:Head, -Skipped
          ]).
:- use_module(library(apply), [foldl/4, maplist/4]).
:- use_module(library(lists), [member/2]).
:- use_module(library(terms), [mapsubterms/3]).
:- use_module('../memory/tables/columns', [row_goal/3, row_head/4, scan_row/3, skipped_bit/3]).
:- use_module('../memory/tables/host_tests', [is_test/1]).
:- use_module(inspection, [note_rewritten/1]).
:- use_module('../memory/predicates', [defining_module/3]).
:- use_module('../memory/tables/served', [scanning/4, served/2, served_table/4]).
:- use_module(forms, [meta_arguments/3, planned_goal/4, qualified_module/3]).
:- use_module(rules, [goal_owner/3]).

planned(Goal, Module, scan(Tests, Skipped)) :-
    (   row_goal(Goal, Inner, Row)
    ->  scan_row(Inner, Row, Tests)
    ;   strip_module(Module:Goal, Inner, Plain),
        scanning(Inner:Plain, Tests, Skipped, Inner:Plain)
    ).

%!  scanned_head(+Module, +Goal, -Head, -Skipped) is nondet.
%   Goal, by name or by position, calls Head.
scanned_head(Module, Goal, Head, Skipped) :-
    (   row_goal(Goal, Inner, Row)
    ->  row_head(Inner, Row, Head, Skipped)
    ;   strip_module(Module:Goal, Inner, Plain),
        Head-Skipped = (Inner:Plain)-0
    ).

%!  without_scans(+Term0, -Term) is det.
without_scans(Term0, Term) :-
    (   served(_, _)
    ->  mapsubterms(unplanned, Term0, Term)
    ;   Term = Term0
    ).

unplanned(Goal, Plain) :-
    subsumes_term(hornbox_scans:planned(_, _, _), Goal),
    planned_goal(Goal, Original, _, _),
    mapsubterms(unplanned, Original, Plain).

%!  with_scans(+Module, +Rule0, -Rule) is det.
with_scans(Module, Rule0, Rule) :-
    (   served(_, _),
        compound(Rule0),
        compound_name_arguments(Rule0, Neck, [Head, Body0]),
        memberchk(Neck, [:-, =>, ?=>]),
        term_singletons(Rule0, Voids),
        marked(Module, Voids, Body0, Body),
        Body \== Body0
    ->  Rule =.. [Neck, Head, Body],
        note_rewritten(Head)
    ;   Rule = Rule0
    ).

%!  with_goal_scans(+Module, +Goal0, -Goal) is det.
%   Goal binds all that Goal0 does.
with_goal_scans(Module, Goal0, Goal) :-
    without_scans(Goal0, Plain),
    ( served(_, _) -> marked(Module, [], Plain, Goal) ; Goal = Goal0 ).

%   Voids are the variables that occur once in the rule.
marked(_, _, Goal, Marked), \+ callable(Goal) =>
    Marked = Goal.
marked(Module, Voids, (Goal, Rest), Marked), calls_served(Module, Goal) =>
    leading_tests(Rest, Goal, Tests),
    marked_scan(Module, Voids, Goal, Tests, First),
    marked(Module, Voids, Rest, Later),
    Marked = (First, Later).
marked(Module, Voids, Goal, Marked), calls_served(Module, Goal) =>
    marked_scan(Module, Voids, Goal, [], Marked).
marked(Module, Voids, Qualifier:Goal, Marked), atom(Qualifier) =>
    qualified_module(Module, Qualifier, Inner),
    marked(Inner, Voids, Goal, Scanning),
    Marked = Qualifier:Scanning.
marked(Module, Voids0, Goal, Marked), meta_arguments(Module, Goal, Specifiers), \+ goal_owner(Module, Goal, _) =>
    compound_name_arguments(Goal, Name, Arguments0),
    % To bagof/3 or distinct/1, even a variable that occurs once matters.
    (   memberchk(Name, [',', ;, ->, *->, \+, not, once, ignore, forall, findall, aggregate_all, limit, catch])
    ->  Voids = Voids0
    ;   Voids = []
    ),
    maplist(marked_argument(Module, Voids), Specifiers, Arguments0, Arguments),
    compound_name_arguments(Marked, Name, Arguments).
marked(_, _, Goal, Marked) =>
    Marked = Goal.

marked_argument(Module, Voids, ^, Argument, Marked), nonvar(Argument), Argument = Free^Goal =>
    marked_argument(Module, Voids, ^, Goal, Scanning),
    Marked = Free^Scanning.
marked_argument(Module, Voids, Specifier, Argument, Marked), memberchk(Specifier, [0, ^]) =>
    marked(Module, Voids, Argument, Marked).
marked_argument(_, _, _, Argument, Marked) =>
    Marked = Argument.

calls_served(Module, Goal) :-
    (   row_goal(Goal, _, Row)
    ->  is_dict(Row, Name),
        once(( served_table(_, _, Head, _), functor(Head, Name, _) ))
    ;   subsumes_term(_:_, Goal)
    ->  Goal = Qualifier:Inner,
        atom(Qualifier),
        qualified_module(Module, Qualifier, Meant),
        calls_served(Meant, Inner)
    ;   compound(Goal),
        \+ \+ served(Goal, _),
        functor(Goal, Name, Arity),
        defining_module(Module, Name/Arity, Owner),
        \+ \+ served(Goal, Owner)
    ).

marked_scan(Module, Voids, Goal, Tests, Marked) :-
    void_bits(Voids, Goal, Skipped),
    (   Tests-Skipped == []-0
    ->  Marked = Goal
    ;   Marked = hornbox_scans:planned(Goal, Module, scan(Tests, Skipped))
    ).

void_bits(Voids, Goal, Skipped) :-
    strip_module(Goal, _, Plain),
    findall(Position, ( arg(Position, Plain, Argument), member(Void, Voids), Void == Argument ), Positions),
    foldl(skipped_bit, Positions, 0, Skipped).

%   Tests are the first goals of Body, as long as they test variables of Goal.
leading_tests(Body, Goal, Tests) :-
    (   nonvar(Body),
        Body = (First, Rest),
        tests(First, Goal)
    ->  Tests = [First|Later],
        leading_tests(Rest, Goal, Later)
    ;   tests(Body, Goal)
    ->  Tests = [Body]
    ;   Tests = []
    ).

tests(Test, Goal) :-
    is_test(Test),
    term_variables(Goal, Variables),
    ( Test = (\+ Positive) -> true ; Positive = Test ),
    arg(_, Positive, Side),
    member(Variable, Variables),
    Variable == Side,
    !.
