/** <module> Trying every allowed value of an unknown

This is how a built-in that cannot be reasoned about is still followed exactly.
*/

:- module(hornbox_enumeration,
          [ is_enumerable/1,            % +Term
            enumerated/4                % +Term, -Known, +Condition0, -Condition
          ]).
:- use_module(library(apply), [foldl/4]).
:- use_module(library(lists), [member/2]).
:- use_module(library(occurs), [sub_term/2]).
:- use_module(library(terms), [mapsubterms/3]).
:- use_module(formulas, [both/3]).
:- use_module(notes, [noted/2]).
:- use_module(unknowns, [examine/1, has_value/3]).
:- use_module('../explain/words', [is_unknown/1]).

%!  is_enumerable(+Term) is semidet.
%   Its unknowns have few enough allowed values to try them all.
is_enumerable(Term) :-
    term_choices(Term, Choices),
    foldl(times_values, Choices, 1, Count),
    Count =< 2000.

times_values(Id-_, Count0, Count) :-
    noted(values(Id), Values),
    length(Values, Length),
    Count is Count0 * Length.

term_choices(Term, Choices) :-
    findall(Id-_, ( sub_term(Part, Term), is_unknown(Part), rests_on(Part, Id) ), Found),
    sort(1, @<, Found, Choices).

rests_on('$unknown'(computed, _, _, Form, Terms+_, _), Id) =>
    ( Form == exact -> member(Id-_, Terms) ; Id = none ).
rests_on(Answer, Id) =>
    arg(1, Answer, Id).

%!  enumerated(+Term, -Known, +Condition0, -Condition) is nondet.
enumerated(Term, Known, Condition0, Condition) :-
    term_choices(Term, Choices),
    foldl(choose, Choices, Condition0, Condition),
    mapsubterms(chosen(Choices), Term, Known).

choose(Id-Value, Condition0, Condition) :-
    noted(answer(Id), Unknown),
    arg(2, Unknown, Questions),
    examine(Questions),
    noted(values(Id), Values),
    member(Value, Values),
    has_value(Unknown, Value, Equal),
    both(Condition0, Equal, Condition),
    Condition =\= -1.

chosen(Choices, Unknown, Value) :-
    is_unknown(Unknown),
    (   Unknown = '$unknown'(computed, _, _, _, Terms+Constant, _)
    ->  foldl(add_chosen(Choices), Terms, Constant, Value)
    ;   arg(1, Unknown, Id),
        memberchk(Id-Value, Choices)
    ).

add_chosen(Choices, Id-Factor, Sum0, Sum) :-
    memberchk(Id-Value, Choices),
    Sum is Sum0 + Factor * rationalize(Value).
