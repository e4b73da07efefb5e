/** <module> Conditions on the answers to open questions

A *formula* is a number: 1 is true, -1 is false, and the negative of any is its negation. Equal formulas
have equal numbers, so a condition that many rules share is kept and searched once. A formula is one of

  - all(Formulas)
  - flag(Variable), which is true or false
  - change(Question), which is too, and which a search can count
  - at_most(Terms, Bound), for a linear sum of variables

A set of questions is an integer, with a bit for each. A variable has an *owner*, the first variable of the
same answer, and the owner's *axiom* is what holds of them all in any case.
*/

:- module(hornbox_formulas,
          [ both/3,                     % +Left, +Right, -Formula
            either/3,                   % +Left, +Right, -Formula
            all_of/2,                   % +Formulas, -Formula
            any_of/2,                   % +Formulas, -Formula
            negations/2,                % +Formulas, -Negations
            at_most_zero/2,             % +Sum, -Formula
            is_zero/2,                  % +Sum, -Formula
            new_variable/4,             % +Kind, +Questions, ?Owner, -Variable
            flag_formula/2,             % +Variable, -Formula
            change_formula/2,           % +Question, -Formula
            add_axiom/2,                % +Owner, +Formula
            are_integers/1,             % +Terms
            formula_questions/2,        % +Formula, -Questions
            terms_questions/2,          % +Terms, -Questions
            fewest_questions/2,         % +Formula, -Questions
            asked_again/3               % +Question, +Formula, -Renamed
          ]).
:- use_module(library(apply), [foldl/4, maplist/3]).
:- use_module(library(lists), [member/2]).
:- use_module(notes).
:- use_module(sums).

:- set_prolog_flag(optimise, true).

%!  both(+Left, +Right, -Formula) is det.
both(Left, Right, Formula) :-
    (   Left =:= 1
    ->  Formula = Right
    ;   ( Right =:= 1 ; Left =:= Right )
    ->  Formula = Left
    ;   ( Left =:= -1 ; Right =:= -1 ; Left =:= -Right )
    ->  Formula = -1
    ;   abs(Left) < abs(Right)
    ->  formula(all([Left, Right]), Formula)
    ;   formula(all([Right, Left]), Formula)
    ).

%!  either(+Left, +Right, -Formula) is det.
either(Left, Right, Formula) :-
    NotLeft is -Left,
    NotRight is -Right,
    both(NotLeft, NotRight, Neither),
    Formula is -Neither.

%!  all_of(+Formulas, -Formula) is det.
all_of([], Formula) =>
    Formula = 1.
all_of([Only], Formula) =>
    Formula = Only.
all_of(Formulas, Formula) =>
    findall(Number-Part, ( member(Part, Formulas), Part =\= 1, Number is abs(Part) ), Pairs),
    sort(Pairs, Sorted),
    (   consistent_parts(Sorted, Parts)
    ->  ( Parts = [_, _|_] -> formula(all(Parts), Formula) ; all_of(Parts, Formula) )
    ;   Formula = -1
    ).

consistent_parts([], []).
consistent_parts([Number-Part|Pairs], [Part|Parts]) :-
    Number =\= 1,
    Pairs \= [Number-_|_],
    consistent_parts(Pairs, Parts).

%!  any_of(+Formulas, -Formula) is det.
any_of(Formulas, Formula) :-
    negations(Formulas, Negations),
    all_of(Negations, None),
    Formula is -None.

%!  negations(+Formulas, -Negations) is det.
negations([], []).
negations([Formula|Formulas], [Negation|Negations]) :-
    Negation is -Formula,
    negations(Formulas, Negations).

%!  at_most_zero(+Sum, -Formula) is det.
%   Among integers, `X >= 18` and `X < 18` get the same number.
at_most_zero([]+Constant, Formula) =>
    ( Constant =< 0 -> Formula = 1 ; Formula = -1 ).
at_most_zero(Terms+Constant, Formula), foldl(add_range, Terms, Constant-Constant, Least-Most), ( Most =< 0 ; Least > 0 ) =>
    ( Most =< 0 -> Formula = 1 ; Formula = -1 ).
at_most_zero([Variable-Factor]+Constant, Formula), abs(Factor) =:= 1, \+ noted(variable(Variable), variable(integer, _, _)) =>
    Bound is -Constant,
    formula(at_most([Variable-Factor], Bound), Formula).
at_most_zero(Terms+Constant, Formula) =>
    whole_factor(Terms, Factor),
    scaled_terms(Factor, Terms, Whole),
    Bound is -Factor * Constant,
    (   \+ are_integers(Whole)
    ->  formula(at_most(Whole, Bound), Formula)
    ;   Whole = [_-First|_],
        First < 0
    ->  scaled_terms(-1, Whole, Opposite),
        Below is -floor(Bound) - 1,
        formula(at_most(Opposite, Below), Negation),
        Formula is -Negation
    ;   Floor is floor(Bound),
        formula(at_most(Whole, Floor), Formula)
    ).

%   An answer's declared range ends a recursion on it, which would otherwise go on until it is cut.
add_range(Variable-Factor, Least0-Most0, Least-Most) :-
    noted(range(Variable), Low-High),
    Least is Least0 + min(Factor * Low, Factor * High),
    Most is Most0 + max(Factor * Low, Factor * High).

%!  is_zero(+Sum, -Formula) is det.
is_zero(Sum, Formula) :-
    multiple_of(-1, Sum, Opposite),
    maplist(at_most_zero, [Sum, Opposite], [NotAbove, NotBelow]),
    both(NotAbove, NotBelow, Formula).

%!  new_variable(+Kind, +Questions, ?Owner, -Variable) is det.
%   Kind is `flag`, `integer` or `real`. With no Owner it is its own.
new_variable(Kind, Questions, Owner, Variable) :-
    next_number(variable, Variable),
    ignore(Owner = Variable),
    note(variable(Variable), variable(Kind, Questions, Owner)).

%!  flag_formula(+Variable, -Formula) is det.
flag_formula(Variable, Formula) :-
    formula(flag(Variable), Formula).

%!  change_formula(+Question, -Formula) is det.
change_formula(Question, Formula) :-
    formula(change(Question), Formula).

%!  add_axiom(+Owner, +Formula) is det.
add_axiom(Owner, Formula) :-
    ( noted(axiom(Owner), Earlier) -> both(Earlier, Formula, Axiom) ; Axiom = Formula ),
    note(axiom(Owner), Axiom).

%!  are_integers(+Terms) is semidet.
are_integers([]).
are_integers([Variable-_|Terms]) :-
    noted(variable(Variable), variable(integer, _, _)),
    are_integers(Terms).

%   With each go all its questions, and a guess at the fewest that make it true, and false.
formula(Definition, Formula) :-
    (   noted(number_of(Definition), Known)
    ->  Formula = Known
    ;   next_number(formula, Count),
        Formula is Count + 1,
        questions_of(Definition, All, ForTrue, ForFalse),
        note(number_of(Definition), Formula),
        note(Formula, formula(Definition, All, ForTrue, ForFalse))
    ).

questions_of(all(Parts), All, ForTrue, ForFalse) :-
    parts_questions(Parts, 0, All, 0, ForTrue, none, ForFalse).
questions_of(change(All), All, All, All).
questions_of(flag(Variable), All, All, All) :-
    terms_questions([Variable-1], All).
questions_of(at_most(Terms, _), All, All, All) :-
    terms_questions(Terms, All).

parts_questions([], All, All, ForTrue, ForTrue, ForFalse, ForFalse).
parts_questions([Part|Parts], All0, All, ForTrue0, ForTrue, ForFalse0, ForFalse) :-
    (   Part > 0
    ->  noted(Part, formula(_, Own, True, False))
    ;   Number is -Part,
        noted(Number, formula(_, Own, False, True))
    ),
    All1 is All0 \/ Own,
    ForTrue1 is ForTrue0 \/ True,
    ( ForFalse0 \== none, popcount(ForFalse0) =< popcount(False) -> ForFalse1 = ForFalse0 ; ForFalse1 = False ),
    parts_questions(Parts, All1, All, ForTrue1, ForTrue, ForFalse1, ForFalse).

%!  terms_questions(+Terms, -Questions) is det.
terms_questions(Terms, Questions) :-
    foldl(add_questions, Terms, 0, Questions).

add_questions(Variable-_, Questions0, Questions) :-
    noted(variable(Variable), variable(_, Own, _)),
    Questions is Questions0 \/ Own.

%!  formula_questions(+Formula, -Questions) is det.
formula_questions(Formula, Questions) :-
    Number is abs(Formula),
    ( noted(Number, formula(_, All, _, _)) -> Questions = All ; Questions = 0 ).

%!  fewest_questions(+Formula, -Questions) is det.
%   A guess at the fewest that make it true, which overlooks contradictions.
fewest_questions(Formula, Questions) :-
    Number is abs(Formula),
    (   noted(Number, formula(_, _, ForTrue, ForFalse))
    ->  ( Formula > 0 -> Questions = ForTrue ; Questions = ForFalse )
    ;   Questions = 0
    ).

%!  asked_again(+Question, +Formula, -Renamed) is det.
%   Renamed is Formula for a second answer to Question, and the same answers to all others.
asked_again(Question, Formula, Renamed) :-
    Number is abs(Formula),
    (   noted(Number, formula(Definition, All, _, _)),
        All /\ Question =\= 0
    ->  (   noted(again(Question, Number), Known)
        ->  true
        ;   renamed(Definition, Question, Known),
            note(again(Question, Number), Known)
        ),
        Renamed is sign(Formula) * Known
    ;   Renamed = Formula
    ).

renamed(all(Parts), Question, Formula) :-
    maplist(asked_again(Question), Parts, Renamed),
    all_of(Renamed, Formula).
renamed(flag(Variable), Question, Formula) :-
    renamed_term(Question, Variable-1, Twin-_),
    flag_formula(Twin, Formula).
renamed(at_most(Terms, Bound), Question, Formula) :-
    maplist(renamed_term(Question), Terms, Renamed),
    keysort(Renamed, Sorted),
    Constant is -Bound,
    at_most_zero(Sorted+Constant, Formula).

renamed_term(Question, Variable-Factor, Twin-Factor) :-
    noted(variable(Variable), variable(Kind, Questions, Owner)),
    (   Questions /\ Question =:= 0
    ->  Twin = Variable
    ;   noted(twin(Question, Variable), Known)
    ->  Twin = Known
    ;   Owner =:= Variable
    ->  new_variable(Kind, Questions, _, Twin),
        note(twin(Question, Variable), Twin),
        forall(noted(axiom(Owner), Axiom), ( asked_again(Question, Axiom, Again), add_axiom(Twin, Again) ))
    ;   renamed_term(Question, Owner-1, TwinOwner-_),
        % Renaming the owner's axiom may have come to this variable.
        (   noted(twin(Question, Variable), Known)
        ->  Twin = Known
        ;   new_variable(Kind, Questions, TwinOwner, Twin),
            note(twin(Question, Variable), Twin)
        )
    ).
