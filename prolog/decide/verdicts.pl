/** <module> Whether a goal holds under all answers, under none, or under some */

:- module(hornbox_verdicts,
          [ with_formulas/3,            % +Module:Goal, +Keys, :Use
            in_passes/3,                % +Keys, :Evaluate, :Use
            begin_pass/1,               % +Keys
            next_keys/2,                % +Keys0, -Keys
            search_models/3,            % +Holds, +Errors, -Found
            found_outcome/2,            % +Found, -Outcome
            scenario_edits/2,           % +Model, -Edits
            required_edits/2,           % +Model, -Edits
            outcome/3                   % +Module:Goal, -Outcome, -ForYes
          ]).
:- use_module(library(lists), [append/2, list_to_set/2, member/2]).
:- use_module(budget, [allow_inferences/1]).
:- use_module(edits, [instance_edits/3]).
:- use_module(evaluation, [any_answer/2, evaluate/5]).
:- use_module(notes).
:- use_module(plain_run).
:- use_module(questions, [newly_optional/1]).
:- use_module(solver).
:- use_module(unknowns, [settle_unknowns/0]).

:- meta_predicate
    with_formulas(+, +, 2),
    in_passes(+, 0, 0).

%!  with_formulas(+Goal, +Keys, :Use) is semidet.
%   Calls Use(Holds, Errors), with notes of their own that start with Keys. Throws as give_up/2 does.
with_formulas(Goal, Keys, Use) :-
    in_passes(Keys, evaluate([], Goal, set, Answers, Errors), ( any_answer(Answers, Holds), call(Use, Holds, Errors) )).

%!  in_passes(+Keys, :Evaluate, :Use) is semidet.
%   An evaluation may show that it took a question the wrong way. It then runs again, with further keys.
in_passes(Keys, Evaluate, Use) :-
    duplicate_term(again(none), Again),
    (   with_new_notes(( begin_pass(Keys),
                         once(Evaluate),
                         ( next_keys(Keys, Next) -> nb_setarg(1, Again, Next), fail ; settle_unknowns, Use )
                       ))
    ->  true
    ;   arg(1, Again, More),
        More \== none,
        in_passes(More, Evaluate, Use)
    ).

%!  begin_pass(+Keys) is det.
begin_pass(Keys) :-
    forall(member(Key, Keys), note(Key, true)),
    allow_inferences(15_000_000),
    b_setval(hornbox_clause, none).

%!  next_keys(+Keys0, -Keys) is semidet.
%   Fails if this pass was the last.
next_keys(Keys0, Keys) :-
    newly_optional(Optional),
    findall(Key, ( member(Question, Optional), Key = optional(Question) ; each_noted(next_key(Key), _) ), New),
    New \== [],
    findall(Key, ( memberchk(pass(3), Keys0), Key = optional(all) ), Last),
    ( memberchk(pass(Pass), Keys0) -> Next is Pass + 1 ; Next = 1 ),
    append([[pass(Next)|New], Last, Keys0], Keys).

%!  search_models(+Holds, +Errors, -Found) is det.
%   Found is found(Yes, No, Throws), each as satisfy/3 gives it.
search_models(Holds, Errors, found(Yes, No, Throws)) :-
    satisfy([Errors], [], Throws),
    ( Throws = clash(_) -> Safe = 1 ; Safe is -Errors ),
    Fails is -Holds,
    satisfy([Holds, Safe], [], Yes),
    satisfy([Fails, Safe], [], No).

%!  found_outcome(+Found, -Outcome) is det.
found_outcome(Found, Outcome) :-
    (   Found = found(model(_), clash(_), clash(_))
    ->  Outcome = yes
    ;   Found = found(clash(_), model(_), clash(_))
    ->  Outcome = no
    ;   Outcome = open
    ).

%!  scenario_edits(+Model, -Edits) is det.
%   The answers that Model needs.
scenario_edits(Model, Edits) :-
    last_number(instance, Count),
    findall(Own, ( between(1, Count, Number), noted(instance(Number), Instance), is_needed(Model, Instance),
                   instance_edits(Model, Instance, Own) ), All),
    append(All, Repeated),
    list_to_set(Repeated, Edits).

%!  required_edits(+Model, -Edits) is det.
%   An answer to each question that is taken to have one, whether or not its value matters.
required_edits(Model, Edits) :-
    last_number(instance, Count),
    findall(Edit,
            ( between(1, Count, Number),
              noted(instance(Number), Instance),
              Instance = instance(_, _, _, 1, none),
              \+ is_needed(Model, Instance),
              instance_edits(Model, Instance, [Edit])
            ),
            Edits).

is_needed(Model, instance(Bits, _, _, Holds, _)) :-
    model_questions(Model, Needed),
    Bits /\ Needed =\= 0,
    ( Holds =:= 1 -> true ; model_truth(Model, Holds, _) -> true ; popcount(Bits) =:= 1, only_instance(Bits) ).

only_instance(Bits) :-
    findall(Number, each_noted(instance(Number), instance(Bits, _, _, _, _)), [_]).

%!  outcome(+Goal, -Outcome, -ForYes) is det.
%   For an outcome that is `open`, ForYes has the edits of a scenario, or is `none`.
outcome(Goal, Outcome, ForYes) :-
    catch(with_formulas(Goal, [], searched(Searched, IsExact, ForYes)),
          hornbox_gave_up(_, _),
          Searched-IsExact-ForYes = open-false-none),
    (   Searched-IsExact == open-false,
        plain_outcome(Goal, Plain),
        memberchk(Plain, [yes, no])
    ->  Outcome = Plain
    ;   Outcome = Searched
    ).

searched(Outcome, IsExact, ForYes, Holds, Errors) :-
    search_models(Holds, Errors, Found),
    found_outcome(Found, Outcome),
    ( last_number(doubts, 0) -> IsExact = true ; IsExact = false ),
    ( Outcome == open, arg(1, Found, model(Model)) -> scenario_edits(Model, ForYes) ; ForYes = none ).
