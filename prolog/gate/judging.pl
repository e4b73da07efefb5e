/** <module> The `gate` request: whether the rules object to a call, why, and what would make it pass */

:- module(hornbox_judging,
          [ gate_step/2                 % +Step, +Request
          ]).
:- use_module(library(apply), [maplist/3]).
:- use_module(library(error), [type_error/2]).
:- use_module(library(lists), [append/3, last/2, member/2, selectchk/3]).
:- use_module(library(solution_sequences), [limit/2]).
:- use_module('../base/host').
:- use_module('../base/messages', [brief_text/3, shortened/3]).
:- use_module('../decide/budget', [begin_deadline/1]).
:- use_module('../decide/reply', [cited_json/2]).
:- use_module('../explain/citations', [cite/3]).
:- use_module('../explain/explain', [proof_options/4, when_cited/1]).
:- use_module('../explain/formats', [outline_text/3]).
:- use_module('../explain/outline', [outline/3]).
:- use_module('../explain/proof', [prove/4]).
:- use_module('../explain/words', [value_text/2]).
:- use_module('../load/clauses/arithmetic', [within_inferences/2]).
:- use_module('../load/clauses/canonical', [canonical_term/2, canonical_text/2]).
:- use_module('../memory/declared/vocabulary', [trusted_memory/2]).
:- use_module('../memory/memories', [module_home/2]).
:- use_module('../solve/clock', [hold_clock/0]).
:- use_module('../solve/what_if', [lay_over_memory/2]).
:- use_module(call_words, []).
:- use_module(calls).
:- use_module(open_calls).
:- use_module(policy).
:- use_module(supposing, [plain_verdict/2, policy_outline/2, weakening/3]).

:- dynamic
    policy_home/1.

hornbox_memories:inherited(gate, hornbox_call_words).

%!  gate_step(+Step, +Request) is det.
%   A view may be asked a second time, with the earlier calls.
gate_step(Step, Request) :-
    (   policy_home(Home)
    ->  true
    ;   nb_setval(hornbox_explaining, true),
        lay_over_memory(Request, Module),
        module_home(Module, Home),
        assertz(policy_home(Home)),
        hold_clock,
        forall(field(Request, call, Call), take_call(this_call, Call))
    ),
    begin_deadline(Request),
    must_have_rules(Home),
    quietly(step(Step, Request, Home, Pairs)),
    findall(Name, trusted_memory(Home, Name), Trusted),
    when_cited(emit_step([trusts-Trusted|Pairs])).

emit_step(Pairs) :-
    maplist(finished, Pairs, Finished),
    emit(gate, object(Finished)).

finished(judgement-object(Pairs, Node), Pair) =>
    ( Node == none -> Proof = "" ; outline_text(text, Node, Proof) ),
    cited_json(object([proof-Proof|Pairs]), Json),
    Pair = judgement-Json.
finished(Given, Pair) =>
    Pair = Given.

step(judge, Request, Home, [Pair]) :-
    forall(field(Request, earlier, Entries), take_earlier(Entries)),
    retractall(unseen(_)),
    proof_options(Request, 6, 1500, Options),
    catch(judgement(Home, Options, Judgement), Ball, ( unseen(earlier) -> true ; throw(Ball) )),
    ( unseen(earlier) -> wanted_marks(Marks), Pair = wants-Marks ; Pair = judgement-Judgement ).
step(paths, _, _, [paths-Paths]) :-
    result_paths(Paths).
step(examples, _, Home, [examples-Examples]) :-
    findall(Json, example_json(Home, Json), Examples).
step(outline, _, Home, [carried-Text]) :-
    policy_outline(Home, Outline),
    canonical_text(Outline, Text).
step(weaken, Request, Home, [weakening-Json]) :-
    field(Request, carried, Text),
    canonical_term(Text, Outline),
    weakening(Home, Outline, Json).

judgement(Home, Options, Judgement) :-
    catch(( must_not_calculate_with_text(Home), plain_verdict(Home, Plain) ), Ball, ( ( unseen(open) ; misfit_words(Ball, Misfit) ) -> true ; throw(Ball) )),
    (   nonvar(Misfit)
    ->  Judgement = object([verdict-deny, reason-Misfit], none)
    ;   unseen(open)
    ->  open_objection(Home, Objection),
        open_judgement(Objection, Home, Judgement)
    ;   Plain == pass
    ->  Judgement = object([verdict-pass], none)
    ;   objecting_head(Home, Plain, Owner:Head),
        once(prove(Owner:Head, 7, [Step], [])),
        outline([Step], Options, [Node]),
        arg(2, Head, Why),
        ( Step = rule(_, _, Clause, Steps) -> true ; once(clause(Owner:Head, _, Clause)), Steps = [] ),
        rule_pairs(Home, Why, Clause, Reason, Place),
        findall(remedy-Text, ( Plain == deny, catch(within_inferences(remedy(Home, Steps, Text), 200_000), _, fail) ), Remedy),
        retractall(unseen(open)),
        append([verdict-Plain, reason-Reason|Place], Remedy, Pairs),
        Judgement = object(Pairs, Node)
    ).

%   Arithmetic would take a text such as "e" or "nan" for a number, so the rules are first tried with another in its place.
must_not_calculate_with_text(Home) :-
    forall(( fact(argument(this_call, Steps, Text)), atom(Text), current_arithmetic_function(Text), atom_concat(Text, ' ', Other) ),
           catch(ignore(passes_with(Home, argument(this_call, Steps, Text), argument(this_call, Steps, Other))),
                 error(type_error(evaluable, Other/0), _),
                 type_error(evaluable, Text/0))).

misfit_words(error(type_error(evaluable, Value/0), _), Words) :-
    member(Fact-Holder, [ argument(this_call, Steps, Value)-"the call", argument(_, Steps, Value)-"an earlier call",
                          result(_, Steps, Value)-"an earlier result" ]),
    fact(Fact),
    atomic_list_concat(Steps, '.', Path),
    shortened(Value, 100, Shown),
    format(string(Words), "The rules need a number for ~w, and ~w has the text \"~w\".", [Path, Holder, Shown]).

open_judgement(none, _, object([verdict-pass], none)).
open_judgement(sure(Verdict, Why, Clause), Home, object([verdict-Verdict, reason-Reason|Place], none)) :-
    rule_pairs(Home, Why, Clause, Reason, Place).
open_judgement(unsure(Why, Clause), Home, object([verdict-ask, reason-Reason, remedy-Remedy|Place], none)) :-
    rule_pairs(Home, Why, Clause, Own, Place),
    ( Clause == none -> Rule = "a rule may apply." ; string_concat("this rule may apply: ", Own, Rule) ),
    (   fact(Fact),
        arg(1, Fact, this_call),
        is_open(Fact)
    ->  Hidden = "The call",
        Remedy = "Written with plain words in the place of its variables and patterns, the call can be judged."
    ;   Hidden-Remedy = "An earlier call"-""
    ),
    format(string(Reason), "~w does not show all that it does, and so ~w", [Hidden, Rule]).

rule_pairs(Home, Why, Clause, Reason, Place) :-
    ( ( string(Why) ; atom(Why) ) -> shortened(Why, 1000, Reason) ; var(Why) -> Reason = "A rule objects." ; brief_text(Home, Why, Reason) ),
    findall(source-source(Citation), ( Clause \== none, cite(Home, Clause, Citation) ), Place).

%   A changed call has been tried before it is named.
remedy(Home, _, Text) :-
    limit(20, ( fact(runs(this_call, Program, Arguments)), member(Option, Arguments), atom(Option), sub_atom(Option, 0, _, _, -) )),
    selectchk(Option, Arguments, Fewer),
    passes_with(Home, runs(this_call, Program, Arguments), runs(this_call, Program, Fewer)),
    format(string(Text), "It would pass without ~w.", [Option]).
remedy(Home, _, Text) :-
    limit(4, ( fact(argument(this_call, [Key], Given)), number(Given) )),
    catch(passing_number(Home, Key, Number), hornbox_gave_up(_, _), fail),
    passes_with(Home, argument(this_call, [Key], Given), argument(this_call, [Key], Number)),
    value_text(Number, Shown),
    format(string(Text), "It would pass with ~w as ~w.", [Key, Shown]).
remedy(Home, Steps, Text) :-
    last(Steps, absent(_, Goal)),
    brief_text(Home, Goal, Shown),
    format(string(Text), "The rule no longer applies once this holds: ~w.", [Shown]).

passes_with(Home, Old, New) :-
    snapshot(( retract(fact(Old)), assertz(fact(New)), plain_verdict(Home, Verdict) )),
    Verdict == pass.
