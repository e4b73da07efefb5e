/** <module> Recursion that goes round in circles, or never meets its base case */

:- module(hornbox_recursion,
          [ recursion_hint/2            % +Symptom, -Hint
          ]).
:- use_module(library(aggregate), [aggregate_all/3]).
:- use_module(library(lists), [member/2]).
:- use_module(library(occurs), [sub_term/2]).
:- use_module(library(solution_sequences), [limit/2]).
:- use_module('../analyse/steps').
:- use_module('../base/hint_events', [take_step/0]).
:- use_module(called_rules, [question_rules/1]).
:- use_module(wording, [finding_hint/3]).
:- use_module('../load/clauses/written').
:- use_module('../analyse/call_graph', [called_predicate/3]).
:- use_module('../analyse/forms', [conjuncts/2]).

%!  recursion_hint(+Symptom, -Hint) is semidet.
%   Symptom is `repeats`, or limit(Running) with the predicates that were on the stack.
recursion_hint(Symptom, Hint) :-
    question_rules(Rules),
    member(Rule, Rules),
    Rule = rule(Module, Head, Body, Clause),
    functor(Head, Name, Arity, _),
    once(( Symptom == repeats ; Symptom = limit(Running), ( Running == [] ; memberchk(Module:Name/Arity, Running) ) )),
    once(( called_predicate(Module, Body, Next), leads_to(Rules, Next, Module:Name/Arity, 3) )),
    clause_written(Module, Clause, Written),
    recursion_finding(Symptom, Rule, Written, Finding),
    !,
    finding_hint(Written, Finding, Hint).

leads_to(_, Predicate, Predicate, _).
leads_to(Rules, Module:Name/Arity, Target, Depth) :-
    succ(Less, Depth),
    member(rule(Module, Head, Body, _), Rules),
    functor(Head, Name, Arity, _),
    take_step,
    called_predicate(Module, Body, Next),
    Next \== Module:Name/Arity,
    leads_to(Rules, Next, Target, Less).

recursion_finding(limit(_), _, Written, found(no_base_case, Step, Format, [Counter], with(Step, (Counter > Base, Step)))) :-
    written_parts(Written, Head, Body),
    body_step(Body, step(Step, _, _)),
    subsumes_term(_ is _ - _, Step),
    Step = (_ is Counter - _),
    arg(Position, Head, Argument),
    var(Argument),
    Argument == Counter,
    \+ ( body_step(Body, step(Test, _, _)), functor(Test, Name, _, _), comparison(Name, _, _), occurs_in(Counter, Test) ),
    written_module(Written, Module),
    functor(Head, Predicate, Arity),
    functor(Fact, Predicate, Arity),
    arg(Position, Fact, Value),
    aggregate_all(max(Value), ( limit(20, clause(Module:Fact, Rest)), Rest == true, integer(Value) ), Base),
    Format = "Nothing stops ~w at its base case, so the search for further answers counts down for ever.".
recursion_finding(limit(_), rule(Module, Head, Body, Clause), _, found(no_base_case, Body, Format, [Name/Arity], Fix)) :-
    functor(Head, Name, Arity, _),
    functor(Any, Name, Arity),
    \+ ( clause(Module:Any, _, Other), Other \== Clause ),
    \+ ( body_step(Body, step(Goal, _, _)), functor(Goal, Test, _, _), comparison(Test, _, _) ),
    \+ ( sub_term(Part, Body), subsumes_term((_ ; _), Part) ),
    Format = "~w has only this clause, which calls it again, so nothing ends the recursion.",
    Fix = text("Add a clause for the smallest case, such as 0 or [], and guard this one against it.", []).
recursion_finding(Symptom, rule(Module, Head, Body, _), _, found(needs_tabling, Body, Format, [Name/Arity], Fix)) :-
    \+ predicate_property(Module:Head, tabled),
    functor(Head, Name, Arity, _),
    \+ ( body_call(Body, Goal, _), functor(Goal, Effect, _, _),
         memberchk(Effect, [assertz, asserta, assert, retract, format, write]) ),
    findall(Goal, ( plain_goal([Body], Goal), functor(Goal, Name, Arity, _) ), Calls),
    (   (   \+ ( member(Term, [Head|Calls]), compound(Term), arg(_, Term, Argument), compound(Argument) ),
            \+ ( plain_goal([Body], Goal), memberchk(Goal, [_ is _, _ = [_|_], append(_, _, _)]) )
        ;   starts_on_same_input(Head, Body)
        )
    ->  Fix = text(":- table ~w.", [Name/Arity]),
        symptom_text(Symptom, Format)
    ;   Symptom = limit(_),
        Calls = [_, _|_],
        Fix = text(":- table ~w.", [Name/Arity]),
        Format = "~w calls itself twice, and so works out the same values again and again. Tabling remembers them."
    ;   Symptom = limit(_),
        cost_modes(Head, Body, Modes),
        Fix = text(":- table ~w.", [Modes]),
        Format = "Round a cycle in the data, ~w finds ever larger totals. Tabling with `min` keeps the least, and ends."
    ).

%   A grammar rule that calls itself before it reads anything.
starts_on_same_input(Head, Body) :-
    conjuncts(Body, [First|Later]),
    functor(Head, Name, Arity, compound),
    functor(First, Name, Arity, compound),
    succ(Position, Arity),
    arg(Position, Head, Input),
    arg(Position, First, Passed),
    Input == Passed,
    \+ ( plain_goal(Later, Goal), subsumes_term(_ is _, Goal) ).

symptom_text(repeats, "Answers repeat, since ~w comes to them along several paths or round a cycle. \c
                       Tabling gives each once, and ends.").
symptom_text(limit(_), "~w calls itself with no progress, on the left or round a cycle in the data. Tabling ends that.").

cost_modes(Head, Body, Modes) :-
    \+ ( arg(_, Head, Argument), compound(Argument) ),
    plain_goal([Body], Total is Sum),
    subsumes_term(_ + _, Sum),
    arg(Position, Head, Result),
    Result == Total,
    !,
    functor(Head, Name, Arity),
    functor(Modes, Name, Arity),
    arg(Position, Modes, min),
    numbervars(Modes, 0, _, [singletons(true)]).
