/** <module> Running one PlUnit test, and saying why it failed

PlUnit reads the tests and their options. Its own runner only prints, and has cleaned up by the time
that it reports, so the tests are run here.
*/

:- module(hornbox_unit_tests,
          [ list_tests/1,               % +Request
            run_test/1                  % +Request
          ]).
:- use_module(library(apply), [maplist/2, maplist/3]).
:- use_module(library(lists), [append/3, member/2, nth0/3]).
:- use_module('../load/clauses/canonical', [readable_text/3]).
:- use_module('../memory/errors/errors', [describe_error/4]).
:- use_module('../explain/explain', [proof_options/4, rooted/4, when_cited/1]).
:- use_module('../explain/formats', [outline_text/3]).
:- use_module('../base/host').
:- use_module('../base/host', [quietly/1]).
:- use_module('../memory/memories', [module_home/2]).
:- use_module('../base/messages', [shortened/3]).
:- use_module('../memory/origins', [clause_file/3, file_label/2, is_own_file/1, place_text/3]).
:- use_module('../explain/outline', [outline/3]).
:- use_module('../memory/problems', [load_problem/5]).
:- use_module('../explain/proof', [prove/4]).
:- use_module('../solve/what_if', [lay_over_memory/2]).
:- use_module('../load/clauses/schema', [clause_json/3, listed_predicates/2]).
:- use_module('../memory/tables/served', [stub_body/3]).
:- use_module('../solve/shared_tables', [drop_kept_tables/0]).
:- use_module('../explain/why_not', [why_not/4]).
:- use_module('../memory/tables/own_clauses', [own_clause/3, own_rule/3]).
:- use_module('../engine/attributes', [has_rules/1, set_attribute/3]).
:- use_module('../engine/coverage', [counting_exits/1, has_exited/1]).

:- multifile
    prolog:assertion_failed/2.

:- dynamic
    listed/2,                           % Number, Test
    is_running/0.

% A test is test(Unit, Name, Place, Module, Body, Options, UnitOptions). An outcome is `passed`,
% skipped(Reason) or failed(Expected, Got, Why), where Why is `none` or a node of an outline.

%!  list_tests(+Request) is det.
%   And the rules that they could prove. Each test then runs in a copy of this view.
list_tests(Request) :-
    nb_setval(hornbox_explaining, true),
    lay_over_memory(Request, Addressed),
    drop_kept_tables,
    module_home(Addressed, Home),
    findall(Test, memory_test(Home, Test), Tests),
    forall(nth0(Number, Tests, Test), assertz(listed(Number, Test))),
    ignore(listed(0, _)),
    forall(member(test(Unit, Name, Place, _, _, _, _), Tests),
           ( maplist(plain_text, [Unit, Name], [UnitText, Text]),
             emit(test, object([unit-UnitText, name-Text, place-Place]))
           )),
    forall(( load_problem(Home, error, _, Place, Message), is_beside_tests(Place) ),
           emit(outcome, object([verdict-failed, case-Place, expected-"that all of a file with tests loads", got-Message]))),
    listed_predicates(Home, Predicates),
    forall(( Tests \== [], member(Name/Arity-Module, Predicates), functor(Head, Name, Arity), own_rule_of(Module:Head, Clause) ),
           ( make_static(Module:Head),
             rule_key(Module, Clause, Key),
             clause_json(Module, Clause, object(Pairs)),
             emit(rule, object([key-Key|Pairs]))
           )).

%   The engine counts no exits of dynamic predicates. A test that changes this one makes it dynamic again.
make_static(Head) :-
    forall(\+ predicate_property(Head, incremental), set_attribute(Head, dynamic, false)).

%   What was skipped there may have been a test.
is_beside_tests(Place) :-
    current_predicate(plunit:current_unit/4),
    clause(plunit:current_unit(_, Module, _, _), true),
    module_property(Module, file(File)),
    file_label(File, Label),
    atom_concat(Label, :, Start),
    sub_atom(Place, 0, _, _, Start),
    !.

plain_text(Term, Text) :-
    format(string(Text), "~w", [Term]).

memory_test(Home, test(Unit, Name, Place, Module, Body, Options, UnitOptions)) :-
    current_predicate(plunit:current_unit/4),
    clause(plunit:current_unit(Unit, Module, _, UnitOptions), true),
    module_home(Module, Home),
    current_predicate(Module:'unit test'/4),
    clause(Module:'unit test'(Name, Line, Options, Call), true, Clause),
    clause_file(Clause, File, _),
    place_text(File, Line, Place),
    once(own_clause(Call, Body, _)).

own_rule_of(Head, Clause) :-
    has_rules(Head),
    own_clause(Head, Body, Clause),
    Body \== true,
    \+ stub_body(Body, _, _),
    \+ ( clause_file(Clause, File, _), \+ is_own_file(File) ).

rule_key(Module, Clause, Key) :-
    once(own_rule(Module:_, Rule, Clause)),
    findall(File:Line, clause_file(Clause, File, Line), Place),
    variant_sha1(Rule-Place, Key).

%!  run_test(+Request) is det.
%   With `covering`, also reports the keys of the rules that it proved.
run_test(Request) :-
    hornbox_shim:entropy(Seed),
    set_random(seed(Seed)),
    field(Request, number, Number),
    once(listed(Number, Test)),
    assertz(is_running),
    proof_options(Request, 8, 2500, Layout),
    Run = quietly(findall(Case-Outcome, outcome(Test, Layout, Case, Outcome), Outcomes)),
    (   field(Request, covering, true)
    ->  counting_exits(Run),
        findall(Key, proved_rule(Key), Keys),
        emit(texts, Keys)
    ;   call(Run)
    ),
    (   Outcomes == []
    ->  emit_outcome(none-skipped("its forall has no cases."))
    ;   when_cited(maplist(emit_outcome, Outcomes))
    ).

proved_rule(Key) :-
    has_exited(Clause),
    \+ clause_property(Clause, fact),
    \+ clause_property(Clause, erased),
    clause_property(Clause, predicate(Indicator)),
    strip_module(user:Indicator, Module, _),
    module_home(Module, _),
    rule_key(Module, Clause, Key).

outcome(test(_, _, _, Module, Body, Options, UnitOptions), Layout, Case, Outcome) :-
    ( memberchk(blocked(Reason), Options) -> Prepared = skipped(Reason) ; prepared(Module, UnitOptions, Prepared) ),
    (   Prepared \== ready
    ->  Case-Outcome = none-Prepared
    ;   memberchk(forall(Generator), Options)
    ->  catch(Module:Generator, Ball, true),
        (   nonvar(Ball)
        ->  threw("its forall to give cases", Ball, Outcome),
            Case = none
        ;   case_text(Module, Generator, Case),
            case_outcome(Module, Body, Options, Layout, Outcome)
        )
    ;   Case = none,
        case_outcome(Module, Body, Options, Layout, Outcome)
    ).

case_text(Module, Generator, Text) :-
    ( Generator = member(Item, _) -> true ; Item = Generator ),
    shown(Module, Item, Text).

%   Runs the condition and the setup. Outcome is `ready` if the test can go ahead.
prepared(Module, Options, Outcome) :-
    (   memberchk(blocked(Reason), Options)
    ->  Outcome = skipped(Reason)
    ;   ( memberchk(condition(Condition), Options) -> result(Module:Condition, Holds) ; Holds = true ),
        ( Holds == true, memberchk(setup(Setup), Options) -> result(Module:Setup, Result) ; Result = Holds ),
        (   Holds == false
        ->  Outcome = skipped("its condition is false.")
        ;   Result == true
        ->  Outcome = ready
        ;   unexpected(Result, "its condition and setup to run", none, Outcome)
        )
    ).

case_outcome(Module, Body, Options, Layout, Outcome) :-
    prepared(Module, Options, Prepared),
    (   Prepared == ready
    ->  forall(memberchk(occurs_check(Check), Options), set_prolog_flag(occurs_check, Check)),
        judged(Module, Body, Options, Layout, Judged),
        forall(memberchk(cleanup(Cleanup), Options), result(Module:Cleanup, _)),
        ( memberchk(fixme(Reason), Options), Judged \== passed -> Outcome = skipped(Reason) ; Outcome = Judged )
    ;   Outcome = Prepared
    ).

result(Goal, Result) :-
    ( catch(Goal, Ball, true) -> ( var(Ball) -> Result = true ; Result = threw(Ball) ) ; Result = false ).

threw(Expected, Ball, failed(Expected, Got, none)) :-
    describe_error(Ball, _, Got, _).

%   The verdict is copied out, so that the reason is sought with the body as it was written.
judged(Module, Body, Options, Layout, Outcome) :-
    once(( member(Expectation, [true(_), fail, throws(_), all(_), set(_)]), memberchk(Expectation, Options) )),
    ( memberchk(timeout(Seconds), Options), Seconds > 0 -> Limit = call_with_time_limit(Seconds) ; Limit = call ),
    statistics(inferences, Before),
    nb_setval(hornbox_failed_assertion, none),
    findall(Found, once(verdict(Expectation, Module, Limit-Body, Found)), [Plain]),
    nb_getval(hornbox_failed_assertion, Assertion),
    with_assertion(Plain, Assertion, Verdict),
    statistics(inferences, After),
    (   Verdict = failed(Expected, Got, Doubt)
    ->  flag(hornbox_explained, Count, Count + 1),
        ( Count < 5, catch(reason(Doubt, Module, 2 * (After - Before) + 5000, Layout, Node), _, fail) -> Why = Node ; Why = none ),
        Outcome = failed(Expected, Got, Why)
    ;   Outcome = Verdict
    ).

%   As in PlUnit, it fails the test even if the test catches the error.
prolog:assertion_failed(_, Goal) :-
    is_running,
    nb_current(hornbox_failed_assertion, none),
    nb_setval(hornbox_failed_assertion, Goal),
    fail.

with_assertion(passed, Module:Goal, Verdict) =>
    shown(Module, assertion(Goal), Expected),
    Verdict = failed(Expected, "false", [false-(Module:Goal)]).
with_assertion(Plain, _, Verdict) =>
    Verdict = Plain.

%   A verdict is `passed` or failed(Expected, Got, Doubt). Doubt is `none`, or a list of goals whose
%   truth is a surprise: the first that is so is explained.
verdict(true(Conditions), Module, Limit-Body, Verdict) =>
    copy_term(Body-Conditions, Asked-Wanted),
    result(call(Limit, Module:Body), Result),
    (   Result \== true
    ->  conditions_text(Module, Wanted, Expected),
        unexpected(Result, Expected, [false-Asked], Verdict)
    ;   nth0(Position, Conditions, Condition),
        bare_condition(Condition, Test),
        result(Module:Test, Holds),
        Holds \== true
    ->  nth0(Position, Wanted, Written),
        conditions_text(Module, [Written], Expected),
        (   Condition = cmp(Name, Comparison)
        ->  arg(1, Comparison, Value),
            shown(Module, Value, Text),
            format(string(Got), "~w = ~w", [Name, Text])
        ;   shown(Module, Test, Text),
            format(string(Got), "~w, which does not hold", [Text])
        ),
        bare_condition(Written, Wish),
        findall(false-Asked, ( Wish =.. [Operator, Left, Right], memberchk(Operator, [==, =, =@=]), Left = Right ), Missing),
        append(Missing, [true-Body], Doubt),
        Verdict = failed(Expected, Got, Doubt)
    ;   Verdict = passed
    ).
verdict(fail, Module, Limit-Body, Verdict) =>
    result(call(Limit, Module:Body), Result),
    ( Result == false -> Verdict = passed ; unexpected(Result, "false", [true-Body], Verdict) ).
verdict(throws(Ball), Module, Limit-Body, Verdict) =>
    shown(Module, Ball, Text),
    string_concat("the exception ", Text, Expected),
    result(call(Limit, Module:Body), Result),
    ( Result = threw(Thrown), subsumes_term(Ball, Thrown) -> Verdict = passed ; unexpected(Result, Expected, [Result-Body], Verdict) ).
verdict(Expectation, Module, Limit-Body, Verdict) =>
    Expectation =.. [Way, Comparison],
    Comparison =.. [Operator, Template, Wanted],
    shown(Module, Wanted, Expected),
    result(call(Limit, findall(Template, Module:Body, Found)), Result),
    (   Result \== true
    ->  unexpected(Result, Expected, none, Verdict)
    ;   ( Way == set -> maplist(sort, [Found, Wanted], [Left, Right]) ; Left-Right = Found-Wanted ),
        catch(maplist(Operator, Left, Right), error(_, _), fail)
    ->  Verdict = passed
    ;   shown(Module, Found, Got),
        findall(Truth-Body,
                ( member(Truth-Among-Others, [false-Wanted-Found, true-Found-Wanted]),
                  once(( member(Template, Among), \+ memberchk(Template, Others) ))
                ),
                Doubt),
        Verdict = failed(Expected, Got, Doubt)
    ).

unexpected(threw(Ball), Expected, _, Verdict) =>
    threw(Expected, Ball, Verdict).
unexpected(Truth, Expected, Doubt, Verdict) =>
    plain_text(Truth, Got),
    Verdict = failed(Expected, Got, Doubt).

bare_condition(Condition, Test) :-
    ( Condition = cmp(_, Inner) -> Test = Inner ; Test = Condition ).

conditions_text(Module, Conditions, Text) :-
    maplist(condition_text(Module), Conditions, Texts),
    atomic_list_concat(Texts, ', ', Text).

condition_text(Module, cmp(Name, Comparison), Text) =>
    Comparison =.. [Operator, _, Value],
    shown(Module, Value, Shown),
    format(string(Text), "~w ~w ~w", [Name, Operator, Shown]).
condition_text(Module, Condition, Text) =>
    shown(Module, Condition, Text).

shown(Module, Term, Short) :-
    copy_term_nat(Term, Plain),
    readable_text(Module, Plain, Text),
    shortened(Text, 600, Short).

reason(Doubts, Module, Inferences, Layout, Root) :-
    member(Truth-Goal, Doubts),
    get_dict(depth, Layout, Depth),
    get_dict(recorded, Layout, Recorded),
    (   Truth == false
    ->  \+ Module:Goal,
        Budget is Inferences,
        why_not(Module:Goal, Depth, Budget, Steps)
    ;   prove(Module:Goal, Recorded, Steps, [])
    ),
    outline(Steps, Layout, Nodes),
    rooted(Module:Goal, Truth, Nodes, Root),
    !.

emit_outcome(Case-Outcome) :-
    outcome_pairs(Outcome, Pairs),
    ( Case == none -> emit(outcome, object(Pairs)) ; emit(outcome, object([case-Case|Pairs])) ).

outcome_pairs(passed, [verdict-passed]).
outcome_pairs(skipped(Reason), [verdict-skipped, got-Text]) :-
    plain_text(Reason, Text).
outcome_pairs(failed(Expected, Got, Why), [verdict-failed, expected-Expected, got-Got|More]) :-
    findall(why-Text, ( Why \== none, outline_text(text, Why, Text) ), More).
