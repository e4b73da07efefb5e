/** <module> The `check` request: broken integrity rules, and problems in the rules themselves */

:- module(hornbox_check,
          [ check/1                     % +Request
          ]).
:- use_module(library(lists), [append/2, member/2]).
:- use_module(library(solution_sequences), [distinct/2, limit/2]).
:- use_module('../memory/declarations', [stored_declaration/3]).
:- use_module('../memory/errors/errors', [describe_error/4]).
:- use_module('../base/hint_events', [give_found_hints/1]).
:- use_module('../decide/budget', [begin_deadline/1]).
:- use_module('../decide/flaws', [decision_problem/2]).
:- use_module('../decide/reply', [cited_json/2]).
:- use_module('../gate/supposing', [rule_that_never_matches/2]).
:- use_module('../hints/review', [review_memory/1, reviewed_hint/1]).
:- use_module('../base/host').
:- use_module('../base/host', [quietly/1]).
:- use_module('../memory/memories', [memory_module/2, module_home/2]).
:- use_module('../constraints/bad_facts', [is_shaped/2, misfit/4, misfit_text/2]).
:- use_module('../memory/origins', [is_stored_file/1]).
:- use_module('../memory/predicates', [memory_predicate/3]).
:- use_module('../solve/what_if', [lay_over_memory/2]).
:- use_module('../base/reader', [singletons_in/3]).
:- use_module('../solve/solve', [solution/3]).
:- use_module('../memory/errors/unknown_predicates', [unknown_message/3]).
:- use_module('../constraints/suspects', [violation_text/3]).
:- use_module('../explain/citations').
:- use_module('../explain/explain', [proof_options/4, when_cited/1]).
:- use_module('../explain/formats', [outline_text/3]).
:- use_module('../explain/lint', [rule_problem/2]).
:- use_module('../explain/outline', [outline/3]).
:- use_module('../explain/proof', [prove_at_best_speed/3]).
:- use_module('../analyse/rules', [rule_parts/4]).
:- use_module('../analyse/forms', [control_goal/2]).

:- dynamic
    finding/1.                          % violation(Text, Node) or problem(Severity, Kind, Citation, Message)

%!  check(+Request) is det.
check(Request) :-
    nb_setval(hornbox_explaining, true),
    lay_over_memory(Request, Module),
    module_home(Module, Home),
    proof_options(Request, 4, 600, Options),
    forall(limit(2000, rule_problem(Home, Problem)), assertz(finding(Problem))),
    forall(limit(20, ( is_shaped(Home, Name), misfit_of(Home, Name, Misfit), misfit_text(Misfit, Text) )),
           assertz(finding(problem(error, misfit, none, Text)))),
    begin_deadline(Request),
    quietly(forall(limit(80, decision_problem(Home, Flaw)), assertz(finding(Flaw)))),
    quietly(forall(( memory_module(gate, Home), rule_that_never_matches(Home, Idle) ), assertz(finding(Idle)))),
    review_memory(Home),
    forall(memory_predicate(Home, Owner, integrity_violation/1), check_rules(Owner, Options)),
    when_cited(emit_findings(Module)).

%   A served table was checked when it was loaded, unless its declaration is not the store's.
misfit_of(Home, Name, Misfit) :-
    (   member(Directive, [columns(_), key(_)]),
        stored_declaration(_, Directive, file(File, _)),
        \+ is_stored_file(File)
    ->  misfit(Home, Name, all, Misfit)
    ;   misfit(Home, Name, unserved, Misfit)
    ).

%   A clause at a time, so that one that throws hides no other. A cut rules the later ones out.
check_rules(Module, Options) :-
    Head = integrity_violation(_),
    ignore(( clause(Module:Head, _, Clause),
             Outcome = outcome(cut),
             catch(quietly(find_violations(Module, Clause, Options, Outcome)), Ball,
                   ( nb_setarg(1, Outcome, threw), note_exception(Module, Clause, Ball) )),
             Outcome == outcome(cut)
           )).

find_violations(Module, Clause, Options, Outcome) :-
    rule_parts(Module, Clause, Head, Body),
    get_dict(recorded, Options, Depth),
    (   control_goal(Body, Cut),
        Cut == !
    ->  Marked = (true, Body ; system:nb_setarg(1, Outcome, ended), fail)
    ;   Marked = Body,
        nb_setarg(1, Outcome, ended)
    ),
    forall(limit(101, distinct(Head, solution(prove_at_best_speed(Module:Marked, Depth, Steps), Truth, _))),
           note_violation(Truth, Module, Head, rule(Module, Head, Clause, Steps), Options)).

note_violation(Truth, Module, integrity_violation(What), Step, Options) :-
    violation_text(Module, What, Text),
    (   Truth == undefined
    ->  arg(3, Step, Clause),
        cite(Module, Clause, Citation),
        format(string(Message), "Whether ~w is a violation is undefined: it rests on a loop through negation.", [Text]),
        assertz(finding(problem(error, integrity_error, Citation, Message)))
    ;   finding(violation(Text, _))
    ->  true
    ;   outline([Step], Options, [Node]),
        assertz(finding(violation(Text, Node)))
    ).

note_exception(Module, Clause, Ball) :-
    describe_error(Ball, _, Why, _),
    cite(Module, Clause, Citation),
    format(string(Message), "An integrity rule threw, so what it guards is unchecked: ~w", [Why]),
    assertz(finding(problem(error, integrity_error, Citation, Message))).

emit_findings(Module) :-
    findall(Hint, limit(80, reviewed_hint(Hint)), Hints),
    forall(member(hint(Code, Place, Cause, Fix), Hints),
           ( format(string(Message), "~w Fix: ~w", [Cause, Fix]),
             assertz(finding(problem(warning, Code, place(Place), Message)))
           )),
    give_found_hints(Hints),
    findall(object([violation-Text, explanation-Why]),
            ( finding(violation(Text, Node)), outline_text(text, Node, Why) ),
            Violations),
    % More than fit, and few enough that the advice for each costs little.
    findall(Json, limit(80, ( member(Severity, [error, warning]), problem_json(Module, Severity, Json) )), Problems),
    emit_within(violation, Violations, 9_000),
    emit_within(problem, Problems, 6_000).

problem_json(Module, Severity, object(Pairs)) :-
    finding(problem(Severity, Kind, Citation, Said)),
    (   Said = singletons_of(Written)
    ->  citation_text(Written, Text),
        singletons_in(Text, Module, Names),
        format(string(Message), "Singleton variable ~w in `~w`. It matches anything; if that is meant, write _.",
               [Names, Text])
    ;   Said = unknown(Caller, Owner:Callee)
    ->  unknown_message(Owner, Callee, Advice),
        format(string(Message), "In ~q: ~w", [Caller, Advice])
    ;   Said = about(Own, _, _)
    ->  Message = Own
    ;   Message = Said
    ),
    (   citation_sources(Citation, [Source|_])
    ->  Place = [source-Source]
    ;   Place = []
    ),
    (   Said = about(_, Citations, Case)
    ->  findall(Rule, ( member(Cited, Citations), citation_sources(Cited, [Rule|_]) ), Rules),
        cited_json(object([rules-Rules, case-object(Case)]), object(Further))
    ;   Further = []
    ),
    append([[kind-Kind, severity-Severity, message-Message], Place, Further], Pairs).

emit_within(_, [], _).
emit_within(Name, [Json|Rest], Room) :-
    event_text(Name, Json, Text),
    emit_text(Text),
    string_length(Text, Length),
    Left is Room - Length,
    (   Left < 0,
        Rest \== []
    ->  length(Rest, Count),
        forget_warnings,
        warn("At least ~D more of the ~ws are not shown. Mend these, and check again.", [Count, Name])
    ;   emit_within(Name, Rest, Left)
    ).
