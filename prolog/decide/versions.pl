/** <module> Whether two versions of a memory can answer a goal differently, in any case

Each version is a view of its own, and the host *carries* a term from one to the other until one has the result:

  1. begin(Keys): the later version follows the goal.
  2. compare(Keys, Notes, Side): the earlier one follows it with the same unknowns, seeks cases, and runs them.
  3. confirm(Findings): the later one runs them too, and reports those that differ.

A *side* is side(Inputs, Answers, Errors), where Inputs has Name=Unknown. The later version comes first, so that its
declarations say which answers can come.
*/

:- module(hornbox_versions,
          [ compare_versions/3          % +Request, +Module:Goal, +Bindings
          ]).
:- use_module(library(apply), [exclude/3, include/3, maplist/2, maplist/3, partition/4]).
:- use_module(library(lists), [append/2, append/3, member/2, nth1/3]).
:- use_module(library(solution_sequences), [limit/2]).
:- use_module('../analyse/call_graph', [reached_predicate/4]).
:- use_module('../analyse/forms', [meta_arguments/3]).
:- use_module('../analyse/inputs', [free_input/4]).
:- use_module('../base/host', [emit/2, field/3, quietly/1]).
:- use_module('../load/clauses/canonical', [canonical_term/2, canonical_text/2]).
:- use_module('../memory/declared/vocabulary', [askable_modes/3, askable_name/2]).
:- use_module('../solve/answers', [answer_json/4]).
:- use_module('../solve/clock', [clock_was_read/1, hold_clock/0]).
:- use_module('../solve/shared_tables', [drop_kept_tables/0]).
:- use_module(budget).
:- use_module(cases).
:- use_module(evaluation, [any_answer/2, evaluate/5]).
:- use_module(formulas).
:- use_module(notes).
:- use_module(questions, [subject/3]).
:- use_module(reply, [cited_json/2, described_doubt/2, doubt_part/2]).
:- use_module(unknowns).
:- use_module(verdicts, [begin_pass/1, next_keys/2]).

%!  compare_versions(+Request, +Goal, +Bindings) is det.
%   Emits `carry` or `cases`, or nothing if the goal reaches no open question in either.
compare_versions(Request, Goal, Bindings) :-
    nb_setval(hornbox_explaining, true),
    begin_deadline(Request),
    ( field(Request, carried, Text) -> canonical_term(Text, Carried) ; Carried = first ),
    quietly(catch(step(Carried, asked(Goal, Bindings), Next), hornbox_gave_up(Doubt, _), given_up(Carried, Doubt, Next))),
    (   Next = report(Pairs)
    ->  cited_json(object(Pairs), Json),
        emit(cases, Json)
    ;   forall(Next \== nothing, ( canonical_text(Next, Further), emit(carry, Further) ))
    ).

given_up(_, Doubt, report([unsure-[Part]])) :-
    with_new_notes(( described_doubt(Doubt, Described), doubt_part(Described, Part) )).

step(first, Asked, Next) :-
    ( has_cases(Asked) -> step(begin([]), Asked, Next) ; Next = idle ).
step(idle, Asked, Next) :-
    ( has_cases(Asked) -> Next = begin([]) ; Next = nothing ).
step(begin(Keys), Asked, compare(Keys, Notes, Side)) :-
    with_new_notes(( begin_pass([is_exhaustive|Keys]),
                     findall(Input, input(Asked, Input), Inputs),
                     side(Asked, Inputs, Side),
                     all_notes(All),
                     findall(Key-Value, ( member(Key-Own, All), shared_note(Key, Own, Value) ), Notes)
                   )).
step(compare(Keys, Notes, Later), Asked, Next) :-
    with_new_notes(( forall(member(Key-Value, Notes), note(Key, Value)),
                     begin_pass([]),
                     arg(1, Later, Inputs),
                     side(Asked, Inputs, Earlier),
                     ( next_keys(Keys, More) -> Next = begin(More) ; findings(Asked, Earlier, Later, Next) )
                   )).
step(confirm(Findings), Asked, report(Pairs)) :-
    maplist(confirmed(Asked), Findings, Lists),
    append(Lists, Found),
    findall(Part, member(unsure-Part, Found), Doubts),
    sort(Doubts, Unsure),
    exclude(subsumes_term(unsure-_), Found, Cases),
    ( Found == [] -> Pairs = [proved_same- @(true)] ; append(Cases, [unsure-Unsure], Pairs) ).

has_cases(asked(Module:Goal, _)) :-
    (   free_input(Module:Goal, _, _, _)
    ;   once(askable_name(_, _)),
        reached_predicate(Module, Goal, infinite, Owner:Indicator),
        askable_modes(Owner, Indicator, _)
    ),
    !.

input(asked(Goal, Bindings), Name=Unknown) :-
    member(Name=Variable, Bindings),
    (   free_input(Goal, Free, Type, Allowed),
        Free == Variable
    ->  new_input(Type, Allowed, Unknown)
    ;   noted(is_input(Name), _),
        new_input(any, any, Unknown)
    ).

%   Template has the shown variables that are no inputs.
instance(asked(Written, Names), Inputs, Goal, Template) :-
    copy_term(Written-Names, Goal-Bindings),
    maplist(bind(Bindings), Inputs),
    include(is_output, Bindings, Template).

bind(Bindings, Binding) :-
    memberchk(Binding, Bindings).

is_output(Name=Value) :-
    var(Value),
    \+ sub_atom(Name, 0, _, _, '_').

side(Asked, Inputs, side(Inputs, Answers, Errors)) :-
    drop_kept_tables,
    hold_clock,
    instance(Asked, Inputs, Goal, Template),
    % A goal with variables may run through a whole table.
    forall(Inputs-Template \== []-[], allow_inferences(4_000_000)),
    evaluate(Template, Goal, set, Answers, Errors),
    forall(clock_was_read(_), note(unproved, doubt(_, "the rules read the clock, and were found the same only as of now. Make the date an askable", none))),
    term_questions(Answers, Questions),
    examine(Questions),
    forall(( member(Answer-_, Answers), member(Name='$unknown'(Id, _, _, _, _, _), Answer), noted(is_key(Id), _) ),
           ( note(next_key(is_input(Name)), true), forall(noted(has_ordered_witness, _), note(next_key(rests_on_order), true)) )).

%   What a version has worked out of its own rules stays behind.
shared_note(Key, Own, Value) :-
    \+ memberchk(Key-Own, [ callee(_, _, _)-_, call(_, _, _)-_, so_far(_)-_, waiting(_)-_, looked_up(_, _)-_, circles(_, _, _)-_,
                            plain_predicates-_, last_inference-_, open(_, _)-closed ]),
    \+ ( Key = doubt(Goal, _, _), \+ means_the_same(Goal) ),
    (   subsumes_term(question(_, _, _, _), Own)
    ->  Own = question(Owner, Row, Positions, _),
        Value = question(Owner, Row, Positions, none)
    ;   Key \== unproved,
        subsumes_term(doubt(_, _, _), Own)
    ->  described_doubt(Own, Value)
    ;   Value = Own
    ).

means_the_same(Goal) :-
    (   ( Goal == rounding ; current_arithmetic_function(Goal) )
    ->  true
    ;   predicate_property(system:Goal, system),
        \+ meta_arguments(system, Goal, _)
    ).

findings(_, _, _, nothing) :-
    last_number(bit, 0),
    !.
findings(Asked, Earlier, Later, confirm([Gain, Loss|Doubts])) :-
    maplist(only_formula, [Later, Earlier], [Earlier, Later], [Gained, Lost]),
    settle_unknowns,
    arg(1, Later, Inputs),
    maplist(finding(Asked, Inputs), [could_gain-Gained, could_lose-Lost], [Gain, Loss]),
    findall(unsure(Doubt), ( Gain-Loss = none-none, further_doubt(Earlier, Later, Own), described_doubt(Own, Doubt) ), Doubts).

further_doubt(side(_, _, Errors), side(_, _, AlsoErrors), Doubt) :-
    (   noted(unproved, Doubt)
    ->  true
    ;   noted(rests_on_order, _)
    ->  Doubt = doubt(_, "the answers may rest on the order of the rows", none)
    ;   negations([Errors, AlsoErrors], [Safe, AlsoSafe]),
        maplist(both, [Errors, Safe], [AlsoSafe, AlsoErrors], Ways),
        any_of(Ways, Differs),
        \+ candidate_cases([Differs], [], none),
        ( noted(last_error, Doubt) -> true ; unsure_cause([Differs], Doubt) )
    ).

%   The first side has an answer that the second lacks.
only_formula(side(_, Answers, Errors), side(_, Others, AlsoErrors), Formula) :-
    partition(is_known, Others, Known, Unknown),
    findall(Only,
            ( member(Answer-Own, Answers),
              ( is_known(Answer) -> findall(Answer-Same, ( member(Other-Same, Known), Other =@= Answer ), Like, Unknown) ; Like = Others ),
              findall(Answer-Equal, ( member(Other-Same, Like), same_answer(Answer, Other, Same, Equal) ), Ways),
              any_answer(Ways, Any),
              Lacks is -Any,
              either(AlsoErrors, Lacks, Missed),
              both(Own, Missed, Only)
            ),
            Formulas),
    any_of(Formulas, Some),
    Safe is -Errors,
    both(Some, Safe, Formula).

is_known(Answer) :-
    term_questions(Answer, 0).

same_answer(Answer, Other, Condition0, Condition) :-
    ( ground(Answer-Other) -> unify(Answer, Other, Condition0, Condition) ; Answer =@= Other, Condition = Condition0 ).

finding(Asked, Inputs, Name-Formula, Finding) :-
    findall(Unknown, member(_=Unknown, Inputs), Unknowns),
    candidate_cases([Formula], Unknowns, Found),
    (   Found = cases(Cases)
    ->  findall(ran(Edits, Given, Result),
                ( member(case(Edits, Values), Cases),
                  findall(Input=Value, ( nth1(Position, Inputs, Input=_), nth1(Position, Values, Value) ), Given),
                  ran(Asked, Edits, Given, _, Result)
                ),
                Runs),
        unsure_cause([Formula], Own),
        described_doubt(Own, Doubt),
        Finding = found(Name, Runs, Doubt)
    ;   Finding = none
    ).

ran(Asked, Edits, Inputs, Goal, Result) :-
    \+ ( member(add(Fact), Edits), is_answered(Fact) ),
    instance(Asked, Inputs, Goal, Template),
    run_case(Edits, Template, Goal, Result).

%   The other version has no fact for the question, and this one has.
is_answered(Owner:Fact) :-
    functor(Fact, Name, Arity),
    askable_modes(Owner, Name/Arity, Modes),
    subject(Fact, Modes, Stored),
    clause(Owner:Stored, true),
    Stored \== Fact.

confirmed(_, none, []).
confirmed(_, unsure(Doubt), [unsure-Part]) :-
    with_new_notes(doubt_part(Doubt, Part)).
confirmed(Asked, found(Name, Runs, Doubt), Pairs) :-
    (   member(ran(Edits, Inputs, Before), Runs),
        ran(Asked, Edits, Inputs, Goal, After),
        ( Name == could_gain -> has_more(After, Before) ; has_more(Before, After) )
    ->  ( Inputs == [] -> case_pairs(Edits, none, Own) ; case_pairs(Edits, Goal, Own) ),
        Goal = Module:_,
        maplist(result_text(Module), [Before, After], [Was, Is]),
        append(Own, [before-Was, after-Is], All),
        Pairs = [Name-object(All)]
    ;   confirmed(Asked, unsure(Doubt), Pairs)
    ).

has_more(answers(Answers), Other) :-
    member(Answer, Answers),
    \+ ( Other = answers(Others), member(Same, Others), Same =@= Answer ),
    !.

result_text(_, error, "an error").
result_text(Module, answers(Answers), Text) :-
    findall(Line,
            ( limit(5, member(Answer, Answers)),
              answer_json(Module, text, Answer, Values),
              findall(Part, ( member(Name-Value, Values), format(string(Part), "~w = ~w", [Name, Value]) ), Parts),
              ( Parts == [] -> Line = true ; atomic_list_concat(Parts, ', ', Line) )
            ),
            Lines),
    ( Lines == [] -> Text = "false" ; atomic_list_concat(Lines, ' ; ', Joined), atom_string(Joined, Text) ).
