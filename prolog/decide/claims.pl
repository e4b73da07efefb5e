/** <module> Claims about all cases, for tests */

:- module(hornbox_claims,
          [ in_every_case/1,            % :Goal
            in_no_case/1                % :Goal
          ]).
:- use_module(library(lists), [member/2]).
:- use_module('../memory/errors/errors', []).
:- use_module('../solve/clock', [hold_clock/0]).
:- use_module(cases).
:- use_module(formulas, [either/3]).
:- use_module(reply, [doubt_text/2]).
:- use_module(verdicts, [with_formulas/3]).

:- meta_predicate
    in_every_case(0),
    in_no_case(0).

%!  in_every_case(:Goal) is det.
%!  in_no_case(:Goal) is det.
%   Throws with a case against the claim, or with why it is not proved. An error of Goal counts against both.
in_every_case(Goal) :-
    claim(Goal, [[]]).

in_no_case(Goal) :-
    claim(Goal, []).

claim(Goal, Expected) :-
    hold_clock,
    catch(with_formulas(Goal, [is_exhaustive], judged(Goal, Expected, Verdict)), hornbox_gave_up(Doubt, _), Verdict = unproved(Doubt)),
    ( Verdict == proved -> true ; throw(error(Verdict, _)) ).

judged(Goal, Expected, Verdict, Holds, Errors) :-
    ( Expected == [] -> Wrong = Holds ; Wrong is -Holds ),
    either(Wrong, Errors, Against),
    candidate_cases([Against], [], Found),
    (   Found == none
    ->  Verdict = proved
    ;   Found = cases(Cases),
        member(case(Edits, _), Cases),
        run_case(Edits, [], Goal, Result),
        Result \== answers(Expected)
    ->  case_pairs(Edits, none, Case),
        Verdict = case_against(Result, Case)
    ;   unsure_cause([Against], Doubt),
        Verdict = unproved(Doubt)
    ).

hornbox_errors:error_text(case_against(Result, Case), Text) :-
    memberchk(Result-What, [error-"ends in an error", answers([])-"fails", _-"holds"]),
    memberchk(words-Words, Case),
    findall(Part, ( member(Name-Value, Case), Name \== words, Value \== "", format(string(Part), " The ~w: ~w", [Name, Value]) ), Parts),
    atomic_list_concat(Parts, Texts),
    format(string(Text), "The goal ~w if ~w.~w", [What, Words, Texts]).
hornbox_errors:error_text(unproved(Doubt), Text) :-
    doubt_text(Doubt, Cause),
    format(string(Text), "The claim is not proved, since it ~w", [Cause]).
