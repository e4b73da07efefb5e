/** <module> The `decide` request

evaluation.pl turns the goal into a formula over the answers to open questions, and solver.pl looks for answers
that make it true, and false. Where only one of the two has any, the outcome is settled.
*/

:- module(hornbox_decide,
          [ decide/1                    % +Request
          ]).
:- use_module(library(apply), [exclude/3, foldl/4, partition/4]).
:- use_module(library(lists), [append/3, list_to_set/2, member/2, nth1/3]).
:- use_module(library(solution_sequences), [limit/2]).
:- use_module('../solve/answers', [answer_json/4]).
:- use_module('../solve/clock', [clock_was_read/1, hold_clock/0]).
:- use_module(asking).
:- use_module(budget).
:- use_module(remedies).
:- use_module(edits).
:- use_module(evaluation, [evaluate/5]).
:- use_module('../explain/explain', [when_cited/1]).
:- use_module(formulas).
:- use_module('../base/hint_events', [give_last_hints/1, hint_about/2]).
:- use_module('../base/host').
:- use_module('../base/host', [quietly/1]).
:- use_module(interview).
:- use_module(notes).
:- use_module(open_hints).
:- use_module(verdicts).
:- use_module('../memory/memories', [module_home/2]).
:- use_module('../constraints/bad_facts', [must_not_contradict/1]).
:- use_module(plain_run).
:- use_module('../solve/what_if', [lay_over_memory/2, request_goal/4]).
:- use_module(reasons).
:- use_module(reply).
:- use_module('../solve/shared_tables', [drop_kept_tables/0]).
:- use_module(solver).
:- use_module(unknowns, [term_questions/2]).

%!  decide(+Request) is det.
decide(Request) :-
    nb_setval(hornbox_explaining, true),
    begin_deadline(Request),
    lay_over_memory(Request, Module),
    forall(( field(Request, program, _), module_home(Module, Home) ), must_not_contradict(Home)),
    drop_kept_tables,
    hold_clock,
    request_goal(Request, Module, Goal, Bindings),
    quietly(take_typed_answers(Request, Module:Goal, Typed)),
    quietly(catch(with_formulas(Module:Goal, [], decision(Module:Goal, Bindings, Parts)),
                  hornbox_gave_up(Doubt, Met),
                  unfollowed(Module:Goal, Doubt, Met, Parts))),
    findall(Key-Json, ( Typed \== [], Key = gathered, edits_json(Typed, Json) ; Key = now, clock_was_read(Json) ), Further),
    append(Parts, Further, Pairs),
    when_cited(emit_decision(Pairs)).

emit_decision(Pairs) :-
    cited_json(object(Pairs), Json),
    emit(decision, Json),
    memberchk(outcome-Outcome, Pairs),
    ( Outcome == no -> Status = false ; Status = true ),
    nb_setval(hornbox_decided, true),
    give_last_hints(decision_hint(Status)).

decision_hint(Status, Hint) :-
    ( hint_about(outcome(Status), Hint) ; subject_hint(Hint) ; closed_fact_hint(Hint) ).

decision(Goal, Bindings, Parts, Holds, Errors) :-
    search_models(Holds, Errors, Found),
    found_outcome(Found, Outcome),
    ( Outcome == open -> open_decision(Goal, Bindings, Holds-Errors, Found, Parts) ; settled(Outcome, Goal, Bindings, Parts) ).

settled(Outcome, Goal, Bindings, Parts) :-
    ( Outcome == yes -> goal_values(Goal, Bindings, Certain, Others) ; Certain-Others = []-[] ),
    value_questions(Others, Questions, Doubts),
    (   Certain == [],
        Questions-Doubts \== []-[]
    ->  open_parts(Questions, Doubts, Parts)
    ;   forall(Questions \== [], warn_of_open_values(Questions)),
        settled_parts(Outcome, Goal, Certain, Parts)
    ).

settled_parts(Outcome, Module:Goal, Certain, [outcome-Outcome, answers-Answers, reasons-Parts, changes-Changes]) :-
    findall(as_it_is(object(Values)), limit(20, ( member(Answer-_, Certain), answer_json(Module, text, Answer, Values) )), Answers),
    forall(nth1(21, Certain, _), warn("Only the first 20 answers are listed.", [])),
    ( Outcome == yes -> Truth = true ; Truth = false ),
    findall(Found, reasons(Module:Goal, Truth, Found), [Reasons]),
    note_closed_facts(Reasons),
    reason_parts(Reasons, All),
    bounded(reasons, =, All, 9000, Parts),
    tool_advice("`explain`", "Asking why", Explain),
    forall(noted(is_cut(reasons), _), warn("Not every reason was followed to its end. ~w opens any one goal.", [Explain])),
    forall(noted(is_by_cases, _), warn("The grounds depend on how open questions are answered, and those shown are one case.", [])),
    findall(as_it_is(Json), ( Outcome == no, smallest_changes(Module:Goal, Sets), member(Edits, Sets), edits_json(Edits, Json) ), Changes).

%   The values of the goal's variables that hold under all answers, and those that hold under some.
goal_values(Goal, Bindings, Certain, Others) :-
    exclude(is_hidden, Bindings, Shown),
    allow_inferences(2_000_000),
    (   Shown \== [],
        catch(evaluate(Shown, Goal, set, All, _), hornbox_gave_up(_, _), fail)
    ->  partition(is_certain, All, Certain, Uncertain),
        findall(Answer, limit(200, ( member(Answer, Uncertain), Answer = _-Formula, \+ is_impossible(Formula) )), Others)
    ;   Certain-Others = []-[]
    ).

is_hidden(Name=_) :-
    sub_atom(Name, 0, _, _, '_').

is_certain(Answer-Formula) :-
    term_questions(Answer, 0),
    Otherwise is -Formula,
    is_impossible(Otherwise).

value_questions(Answers, Questions, Doubts) :-
    foldl(add_answer_bits, Answers, 0, Bits),
    findall(Question, ( Question = question(_, _, _, _), bit_record(Bits, Question) ), Questions),
    last_number(doubts, All),
    Own is Bits /\ All,
    findall(Doubt, first_doubt(Own, Doubt), Doubts).

add_answer_bits(Answer-Formula, Bits0, Bits) :-
    term_questions(Answer, InValues),
    formula_questions(Formula, InFormula),
    Bits is Bits0 \/ InValues \/ InFormula.

warn_of_open_values(Questions) :-
    findall(Text, ( limit(20, member(Question, Questions)), question_part(Question, object([goal-Text|_])) ), Texts),
    list_to_set(Texts, Distinct),
    atomic_list_concat(Distinct, ', ', Listed),
    warn("These answers hold in any case. Further ones depend on open questions: ~w.", [Listed]).

open_decision(Goal, Bindings, Holds-Errors, found(Yes, No, Throws), Parts) :-
    ( Throws = clash(_) -> Failing = -1 ; Failing = Errors ),
    Safe is -Failing,
    ( Yes = model(Some) -> shortest_way([Holds, Safe], Some, Short), model_questions(Short, First) ; Short-First = none-0 ),
    ( No = model(Against) -> true ; Against = none ),
    formula_questions(Holds, Deciding),
    formula_questions(Failing, Throwing),
    last_number(doubts, All),
    Doubts is (Deciding \/ Throwing) /\ All,
    findall(Outcome-as_it_is(Json),
            ( member(Outcome-Model, [yes-Short, no-Against]), scenario(Goal, Outcome, Model, Doubts, Edits), edits_json(Edits, Json) ),
            Scenarios),
    (   Scenarios = [_, _],
        Failing =:= -1
    ->  Plain-Unsure = unneeded-[]
    ;   plain_outcome(Goal, Plain),
        findall(Doubt, first_doubt(Doubts, Doubt), Unsure)
    ),
    (   memberchk(Plain, [yes, no])
    ->  settled(Plain, Goal, Bindings, Parts)
    ;   wanted_questions(Holds, Failing, First, Wanted),
        ( Wanted == [], Plain = open(Question) -> Questions = [Question] ; Questions = Wanted ),
        open_parts(Questions, Unsure, Start),
        ( Scenarios == [] -> Parts = Start ; append(Start, [scenarios-object(Scenarios)], Parts) ),
        warn_of_cuts([Yes, No, Throws])
    ).

%   Not one that only follows from another.
first_doubt(Doubts, doubt(Goal, Why, Clause)) :-
    bit_record(Doubts, doubt(Goal, Why, Clause)),
    term_questions(Goal, Questions),
    Questions /\ Doubts =:= 0.

%   One that rests on a doubt is tried first. To `query`, a value that does not matter may still have to be there.
scenario(Goal, Outcome, Model, Doubts, Edits) :-
    Model \== none,
    scenario_edits(Model, Needed),
    Needed \== [],
    required_edits(Model, Required),
    (   ( Required == [] ; under_edits(Needed, ( \+ Goal -> Outcome == no ; Outcome == yes )) )
    ->  Edits = Needed
    ;   append(Needed, Required, Edits)
    ),
    \+ answers_twice(Edits),
    ( Doubts =:= 0, last_number(witness, 0) -> true ; under_edits(Edits, outcome(Goal, Outcome, _)) ).

open_parts(Questions, Doubts, [outcome-open, ask-Ask, unsure-Unsure]) :-
    bounded(questions, question_part, Questions, 24_000, Ask),
    findall(Doubt, limit(30, member(Doubt, Doubts)), Firsts),
    bounded(doubts, doubt_part, Firsts, 2000, Unsure).

warn_of_cuts(Results) :-
    forall(memberchk(unknown, Results), warn("The search was cut short, so the outcome may be settled though it is given as open.", [])),
    forall(noted(is_cut(order), _), warn("The search for the shortest way to yes was cut short.", [])),
    forall(noted(is_cut(relevance), _), warn("The search was cut short, so some of the last questions may not matter.", [])).

unfollowed(Goal, Doubt, Met, Parts) :-
    plain_outcome(Goal, Outcome),
    (   memberchk(Outcome, [yes, no])
    ->  Doubt = doubt(_, Why, _),
        tool_advice("`explain`", "Asking why", Explain),
        warn("The goal met no open question. There are no reasons, since a step cannot be followed: ~w. ~w gives them.", [Why, Explain]),
        Parts = [outcome-Outcome]
    ;   ( Met == [] -> findall(Question, Outcome = open(Question), Questions) ; Questions = Met ),
        warn("The goal was followed only as far as `unsure` says, so other questions may matter too.", []),
        with_new_notes(open_parts(Questions, [Doubt], Parts))
    ).

:- meta_predicate bounded(+, 2, +, +, -).

%   As many different parts as fit in Room characters.
bounded(What, Describe, Items, Room, Parts) :-
    fitting(Items, Describe, Room, [], Parts, Left),
    length(Left, Count),
    forall(Count > 0, warn("~D more ~w are not listed.", [Count, What])).

fitting(Items, Describe, Room, Seen, Parts, Left) :-
    (   Items = [Item|Rest],
        Room > 0
    ->  once(call(Describe, Item, Part)),
        (   memberchk(Part, Seen)
        ->  fitting(Rest, Describe, Room, Seen, Parts, Left)
        ;   write_length(Part, Length, []),
            Less is Room - Length,
            Parts = [Part|More],
            fitting(Rest, Describe, Less, [Part|Seen], More, Left)
        )
    ;   Parts-Left = []-Items
    ).
