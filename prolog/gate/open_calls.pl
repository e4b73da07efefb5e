/** <module> The verdict on a call that does not show all of itself

What is not shown becomes an unknown of `decide`. A run of unknown words is followed in two ways: as the unknown rest
of its list, which overlooks no case, and as none, one or two words, which keeps the words that come after it.
*/

:- module(hornbox_open_calls,
          [ open_objection/2,           % +Home, -Objection
            passing_number/3            % +Home, +Key, -Number
          ]).
:- use_module(library(apply), [maplist/3]).
:- use_module(library(lists), [append/2, member/2]).
:- use_module(library(terms), [mapsubterms/3]).
:- use_module('../decide/evaluation', [any_answer/2, clause_cases/3]).
:- use_module('../decide/formulas').
:- use_module('../decide/model_values', [model_term/3]).
:- use_module('../decide/notes').
:- use_module('../decide/solver', [is_impossible/1, satisfy/3]).
:- use_module('../decide/unknowns').
:- use_module('../decide/verdicts', [in_passes/3]).
:- use_module(calls).
:- use_module(policy, [objecting_head/3]).

%!  open_objection(+Home, -Objection) is det.
%   Objection is `none`, sure(Verdict, Why, Clause), or unsure(Why, Clause). Why may be unbound, and Clause `none`.
open_objection(Home, Objection) :-
    (   catch(followed(Home, rest, Rules, Errors, possible(Rules, Errors, Possible)), hornbox_gave_up(_, _), Possible = unsure(_, none)),
        Possible \== none
    ->  ( catch(followed(Home, words, All, _, certain(All, Sure)), hornbox_gave_up(_, _), fail) -> Objection = Sure ; Objection = Possible )
    ;   Objection = none
    ).

%   Each rule is rule(Verdict, Why, Clause)-Formula, and the denials come first.
followed(Home, Way, Rules, Errors, Use) :-
    in_passes([given(hornbox_call_words), runs_as(Way)], rule_formulas(Home, Rules, Errors), ( keep_to_patterns, Use )).

rule_formulas(Home, Rules, Errors) :-
    findall(Own-Failing,
            ( objecting_head(Home, Verdict, Owner:Head),
              clause_cases(Owner:Head, Answers, Failing),
              findall(rule(Verdict, Why, Clause)-Formula, ( member((Clause-Found)-Formula, Answers), arg(2, Found, Why) ), Own)
            ),
            Pairs),
    findall(Rule, ( member(Own-_, Pairs), member(Rule, Own) ), Rules),
    any_answer(Pairs, Errors).

possible(Rules, Errors, Possible) :-
    (   member(rule(_, Why, Clause)-Formula, Rules),
        \+ is_impossible(Formula)
    ->  abstracted(Why, General, _),
        Possible = unsure(General, Clause)
    ;   ( is_impossible(Errors) -> Possible = none ; Possible = unsure(_, none) )
    ).

certain(Rules, sure(Verdict, General, Clause)) :-
    member(Verdict, [deny, ask]),
    findall(Rule-Formula, ( member(Rule-Formula, Rules), arg(1, Rule, Verdict) ), Own),
    any_answer(Own, Any),
    Otherwise is -Any,
    is_impossible(Otherwise),
    (   member(rule(_, Why, Clause)-Formula, Own),
        Fails is -Formula,
        is_impossible(Fails)
    ;   Own = [rule(_, Why, Clause)-_|_]
    ),
    !,
    abstracted(Why, General, _).

%   "origin/$BRANCH" is not '--force'.
keep_to_patterns :-
    forall(( each_noted(pattern(Id), Unknown-Starts-Ends),
             each_noted(named(Id, Text), _),
             \+ ( atom(Text), sub_atom(Text, 0, _, _, Starts), sub_atom(Text, _, _, 0, Ends) ),
             unify(Unknown, Text, 1, Same)
           ),
           ( Other is -Same, add_axiom(Id, Other) )).

%   A file of 'build/' starts with that, and not with 'src/'.
hornbox_built_ins:given_model(Goal, Same) :-
    (   subsumes_term(sub_atom(_, 0, _, _, _), Goal)
    ->  Goal = sub_atom(Word, 0, Length, After, Part)
    ;   Goal = atom_concat(Part, After, Word)
    ),
    maplist(var, [Length, After]),
    atom(Part),
    once(( each_noted(pattern(_), Unknown-Starts-_), Unknown == Word )),
    (   sub_atom(Starts, 0, _, _, Part)
    ->  Same = true
    ;   \+ sub_atom(Part, 0, _, _, Starts),
        Same = fail
    ).

hornbox_evaluation:given_answer(hornbox_call_words, Goal, Row, Formula) :-
    abstracted(Goal, General, _),
    call_row(General, Found),
    (   noted(varied, Path-Number),
        Found = argument(this_call, Asked, _),
        memberchk(Asked, [Path, [Path]])
    ->  Row-Formula = argument(this_call, Asked, Number)-1
    ;   is_open(Found)
    ->  open_row(Found, Row, Formula)
    ;   Row-Formula = Found-1
    ).

open_row(runs(Call, Program, Arguments), Row, Formula), atom(Program) =>
    Key = runs(Call, Program, Arguments),
    (   noted(row(Key), Rows)
    ->  true
    ;   findall(runs(Call, Program, Words)-Own, words(Arguments, Words, Own), Rows),
        note(row(Key), Rows)
    ),
    member(Row-Formula, Rows).
open_row(Found, Row, Formula), ( Found = tool(_, _) ; Found = argument(_, _, _) ; Found = result(_, _, _) ) =>
    ( noted(row(Found), Row) -> true ; mapsubterms(unknown_word, Found, Row), note(row(Found), Row) ),
    Formula = 1.
open_row(Found, Row, Formula) =>
    % It may be none or several, so each goal gets one of its own.
    ( Found = runs(Call, _, _) -> Row = runs(Call, Program, Rest), maplist(unknown_rest, [Program, Rest]) ; mapsubterms(unknown_word, Found, Row) ),
    next_number(witness, _),
    new_flag(Formula).

words(Arguments, Words, Formula) :-
    (   noted(runs_as(words), _),
        memberchk(open(_, _, true), Arguments)
    ->  maplist(new_flag, [IsEmpty, IsOne]),
        negations([IsEmpty, IsOne], [HasSome, HasMore]),
        member(Count-Parts, [0-[IsEmpty], 1-[HasSome, IsOne], 2-[HasSome, HasMore]]),
        all_of(Parts, Formula),
        maplist(as_words(Count), Arguments, Lists),
        append(Lists, Words)
    ;   until_run(Arguments, Words),
        Formula = 1
    ).

as_words(Count, open(_, _, true), Words) => findall(Word, ( between(1, Count, _), unknown_word(open("", "", false), Word) ), Words).
as_words(_, Word, Words) => ( unknown_word(Word, Unknown) -> Words = [Unknown] ; Words = [Word] ).

until_run([], Words) => Words = [].
until_run([open(_, _, true)|_], Words) => unknown_rest(Words).
until_run([Word|Later], Words) => as_words(1, Word, [Own]), Words = [Own|Rest], until_run(Later, Rest).

unknown_word(open(Starts, Ends, _), Unknown) :-
    new_bit(word, Bit),
    new_unknown(text, any, Bit, Unknown),
    arg(1, Unknown, Id),
    note(pattern(Id), Unknown-Starts-Ends).

unknown_rest(Unknown) :-
    new_bit(word, Bit),
    new_unknown(any, any, Bit, Unknown).

new_flag(Formula) :-
    new_bit(word, Bit),
    new_variable(flag, Bit, _, Flag),
    flag_formula(Flag, Formula).

%!  passing_number(+Home, +Key, -Number) is semidet.
%   With that for the argument at Key, no rule objects. It is above zero, and near the one that was given.
passing_number(Home, Key, Number) :-
    fact(argument(this_call, [Key], Given)),
    in_passes([given(hornbox_call_words), runs_as(rest)],
              ( new_bit(word, Bit), new_unknown(decimal, any, Bit, Unknown), note(varied, Key-Unknown),
                rule_formulas(Home, Rules, Errors) ),
              ( arg(1, Unknown, Id),
                note(preferred(Id), Given),
                any_answer([errors-Errors|Rules], Objects),
                at_most_zero([Id-1]+0, IsNothing),
                negations([Objects, IsNothing], Formulas),
                satisfy(Formulas, [], model(Model)),
                model_term(Model, Unknown, Number) )).
