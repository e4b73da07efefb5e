/** <module> Looking for a case in which formulas hold, or showing that there is none

A *case* is case(Edits, Inputs): answers to open questions, and values for the goal's inputs. An *input* is an unknown
that stands for every subject at once, such as any person or any amount.

A search that finds no model is a proof. A model may rest on a doubt, so it is only a candidate until it has been run.
*/

:- module(hornbox_cases,
          [ new_input/3,                % +Type, +Allowed, -Unknown
            is_named_formula/2,         % +Input, -Formula
            candidate_cases/3,          % +Formulas, +Inputs, -Found
            unsure_cause/2,             % +Formulas, -Doubt
            run_case/4,                 % +Edits, ?Template, :Goal, -Result
            case_pairs/3                % +Edits, +Goal, -Pairs
          ]).
:- use_module(library(apply), [foldl/4, maplist/3]).
:- use_module(library(lists), [append/2, append/3, list_to_set/2, member/2, nextto/3]).
:- use_module(library(solution_sequences), [limit/2]).
:- use_module(asking, [bit_record/2, shortest_way/3]).
:- use_module(edits).
:- use_module(formulas).
:- use_module(model_values).
:- use_module(notes).
:- use_module(solver).
:- use_module(unknowns).
:- use_module(verdicts, [required_edits/2, scenario_edits/2]).

:- meta_predicate
    run_case(+, ?, 0, -).

%!  new_input(+Type, +Allowed, -Unknown) is det.
new_input(Type, Allowed, Unknown) :-
    new_bit(input, Bit),
    last_number(subjects, Earlier),
    All is Earlier \/ Bit,
    note(count(subjects), All),
    new_unknown(Type, Allowed, Bit, Unknown),
    arg(1, Unknown, Id),
    forall(Type == any, note(is_subject(Id), true)).

%!  is_named_formula(+Input, -Formula) is det.
%   It is one of the texts that a rule or a fact has in its place.
is_named_formula(Input, Formula) :-
    arg(1, Input, Id),
    findall(Same, ( each_noted(named(Id, Text), _), \+ number(Text), unify(Input, Text, 1, Same) ), Ways),
    any_of(Ways, Formula).

%!  candidate_cases(+Formulas, +Inputs, -Found) is det.
%   Found is `none`, or cases(Cases) with the most natural first. There are no Cases if the search was cut.
candidate_cases(Given, Inputs, Found) :-
    witness_ties(Certain, Likely),
    append(Given, Certain, Formulas),
    satisfy(Formulas, [], Result),
    (   Result = clash(_)
    ->  Found = none
    ;   Result = model(First)
    ->  findall(Case, ( natural_model(Formulas, Likely, Inputs, First, Model), model_case(Model, Inputs, Case) ), All),
        list_to_set(All, Cases),
        Found = cases(Cases)
    ;   Found = cases([])
    ).

%   Each call has a further row of its own. That one row serves them all is likely, and certain if none looks at it.
witness_ties(Certain, Likely) :-
    findall(Bit-Witness, each_noted(witness(Bit, _), Witness), Found),
    keysort(Found, Sorted),
    findall(Bit-Tie, ( nextto(Bit-One, Bit-Other, Sorted), tie(Bit, One, Other, Tie) ), Ties),
    findall(Tie, ( member(Bit-Tie, Ties), \+ is_examined(Bit) ), Certain),
    findall(Tie, ( member(Bit-Tie, Ties), is_examined(Bit) ), Likely).

is_examined(Bit) :-
    last_number(examined, Examined),
    Bit /\ Examined =\= 0.

tie(Bit, Row-Holds, OtherRow-AlsoHolds, Tie) :-
    ( is_examined(Bit), unify(Row, OtherRow, 1, Equal) -> true ; Equal = 1 ),
    all_of([Holds, AlsoHolds, Equal], Both),
    either(Holds, AlsoHolds, Either),
    Neither is -Either,
    either(Both, Neither, Tie).

natural_model(Formulas, Likely, Inputs, First, Model) :-
    last_number(doubts, Doubts),
    findall(Wish, wish(Inputs, Wish), Wishes),
    ( Doubts =:= 0 -> Options = [] ; member(Options, [[without(Doubts)], []]) ),
    (   Likely-Options == []-[]
    ->  Start = First
    ;   append(Formulas, Likely, Tied),
        satisfy(Tied, Options, model(Start))
    ),
    append(Formulas, Likely, Needed),
    foldl(if_possible(Options), Wishes, Needed-Start, Wished-Best),
    model_questions(Best, Questions),
    (   ( Options == [], popcount(Questions) =< 8 -> shortest_way(Wished, Best, Model) ; Model = Best )
    ;   Questions /\ Doubts =\= 0,
        limit(3, other_model(Wished, Best, Model))
    ).

%   A new subject, a text that the rules know, and no input below zero.
wish(Inputs, Wish) :-
    member(Input, Inputs),
    arg(1, Input, Id),
    is_named_formula(Input, Named),
    abs(Named) =\= 1,
    ( noted(is_subject(Id), _) -> Wish is -Named ; Wish = Named ).
wish(Inputs, Wish) :-
    member('$unknown'(Id, _, _, _, _, _), Inputs),
    noted(is_calculated(Id), _),
    at_most_zero([Id- -1]+0, Wish).

number_variable(Variable) :-
    each_noted(is_calculated(Variable), _),
    integer(Variable).

if_possible(Options, Wish, Formulas0-Model0, State) :-
    Formulas = [Wish|Formulas0],
    ( satisfy(Formulas, Options, model(Model)) -> State = Formulas-Model ; State = Formulas0-Model0 ).

%   A doubt may go the other way for other numbers.
other_model(Formulas0, Model0, Model) :-
    findall(Far,
            ( number_variable(Variable), model_number(Model0, Variable, Value), Limit is abs(Value) * 2 + 1, Half is -Value rdiv 2,
              maplist(at_most_zero, [[Variable- -1]+Limit, [Variable-1]+Half], Ways), any_of(Ways, Far) ),
            Moves),
    member(Move, Moves),
    satisfy([Move|Formulas0], [], model(Model)).

%   To a run, a value that does not matter may still have to be there.
model_case(Model, Inputs, case(Edits, Values)) :-
    model_term(Model, Inputs, Values),
    scenario_edits(Model, Needed),
    required_edits(Model, Required),
    ( Edits = Needed ; append(Needed, Required, Edits) ),
    \+ answers_twice(Edits).

%!  unsure_cause(+Formulas, -Doubt) is det.
%   Why there is neither a proof nor a case that runs.
unsure_cause(Formulas, Doubt) :-
    all_of(Formulas, All),
    formula_questions(All, Questions),
    (   bit_record(Questions, doubt(Goal, Why, Clause))
    ->  Doubt = doubt(Goal, Why, Clause)
    ;   each_noted(witness(Bit, _), _),
        bit_record(Bit, question(_, Row, _, Clause))
    ->  Doubt = doubt(Row, "there may be any number of further ones", Clause)
    ;   satisfy(Formulas, [], unknown)
    ->  Doubt = doubt(_, "the search was cut short", none)
    ;   Doubt = doubt(_, "a case was found, but it does not show when it is run", none)
    ).

%!  run_case(+Edits, ?Template, :Goal, -Result) is semidet.
%   Result is answers(Set) or `error`. Fails if Goal takes long.
run_case(Edits, Template, Goal, Result) :-
    ( ground(Template) -> Run = once(Goal) ; Run = Goal ),
    under_edits(Edits, catch(( findall(Template, Run, All), sort(All, Set), Result = answers(Set) ), error(_, _), Result = error)).

%!  case_pairs(+Edits, +Goal, -Pairs) is det.
%   The members of a case in a reply. Goal is Module:Instance, or `none` if it has no inputs.
case_pairs(Edits, Goal, Pairs) :-
    edits_json(Edits, object([words-Said|Texts])),
    (   Goal == none
    ->  Asked = [],
        ( Edits == [] -> Words = "the facts are as they are now" ; Words = Said )
    ;   fact_text(Goal, Text),
        Asked = [goal-Text],
        ( Edits == [] -> format(string(Words), "~w is asked", [Text]) ; Words = Said )
    ),
    append([[words-Words], Asked, Texts], Pairs).
