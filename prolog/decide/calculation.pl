/** <module> Arithmetic and order on unknowns

Sums, and products with a known number, stay linear. So do `min`, `max`, `abs`, rounding and whole division,
each with a further variable that an axiom defines. Anything else is in doubt.
*/

:- module(hornbox_calculation,
          [ calculated/2,               % +Expression, -Value
            comparison/4,               % +Operator, +Left, +Right, -Formula
            simple_comparison/2,        % +Goal, -Formula
            sign_formula/3,             % +Operator, +Sum, -Formula
            whole_sum/2,                % +Value, -Sum
            order/4                     % +Left, +Right, -Before, -Same
          ]).
:- use_module(library(apply), [foldl/5, maplist/3, maplist/4]).
:- use_module(library(error), [instantiation_error/1, type_error/2]).
:- use_module(library(lists), [member/2]).
:- use_module(formulas).
:- use_module('../explain/words', [is_unknown/1]).
:- use_module(notes).
:- use_module(sums).
:- use_module(unknowns).

% An amount is Form-Sum.

%!  calculated(+Expression, -Value) is det.
%   As is/2, and throws as that does.
calculated(Expression, Value) :-
    term_questions(Expression, Questions),
    (   Questions =:= 0
    ->  Value is Expression
    ;   amount(Expression, Form-Sum),
        (   Sum = []+Constant,
            Form \== unsure
        ->  ( Form == float -> Value is float(Constant) ; Value = Constant )
        ;   Sum = Terms+_,
            terms_questions(Terms, Own),
            All is Own \/ Questions,
            Value = '$unknown'(computed, All, 1, Form, Sum, none)
        )
    ).

%!  comparison(+Operator, +Left, +Right, -Formula) is det.
comparison(Operator, Left, Right, Formula) :-
    maplist(amount, [Left, Right], [_-First, _-Second]),
    term_questions(Left-Right, Questions),
    examine(Questions),
    difference_of(First, Second, Difference),
    note_fractions(Difference),
    sign_formula(Operator, Difference, Formula).

%!  simple_comparison(+Goal, -Formula) is semidet.
%   A short cut for the commonest goal of all: an answer against a whole number.
simple_comparison(Goal, Formula) :-
    compound(Goal),
    compound_name_arguments(Goal, Operator, [Unknown, Number]),
    integer(Number),
    nonvar(Unknown),
    Unknown = '$unknown'(Id, Questions, _, _, [Id-1]+0, _),
    memberchk(Operator, [<, =<, >, >=]),
    note(is_calculated(Id), true),
    examine(Questions),
    Negative is -Number,
    sign_formula(Operator, [Id-1]+Negative, Formula).

%!  sign_formula(+Operator, +Sum, -Formula) is det.
%   Compares Sum with 0.
sign_formula(=<, Sum, Formula) =>
    at_most_zero(Sum, Formula).
sign_formula(>=, Sum, Formula) =>
    multiple_of(-1, Sum, Opposite),
    at_most_zero(Opposite, Formula).
sign_formula(=:=, Sum, Formula) =>
    is_zero(Sum, Formula).
sign_formula(Operator, Sum, Formula) =>
    memberchk(Operator-Opposite, [(>)-(=<), (<)-(>=), (=\=)-(=:=)]),
    sign_formula(Opposite, Sum, Negation),
    Formula is -Negation.

amount(Expression, _), var(Expression) =>
    instantiation_error(Expression).
amount('$unknown'(Id, _, _, Own, Sum, _), Amount) =>
    ( Sum == none -> type_error(evaluable, text) ; true ),
    note(is_calculated(Id), true),
    ( Own == written -> Amount = unsure-Sum ; Amount = Own-Sum ).
amount(Expression, Amount), term_questions(Expression, 0) =>
    Number is Expression,
    exact_number(Number, Exact),
    ( float(Number) -> Amount = float-([]+Exact) ; Amount = exact-([]+Exact) ).
amount(Expression, Amount) =>
    compound_name_arguments(Expression, Name, Arguments),
    maplist(amount, Arguments, Amounts),
    (   noted(amount(Name, Amounts), Known)
    ->  Amount = Known
    ;   (   linear(Name, Amounts, Found)
        ->  Amount = Found
        ;   ( current_arithmetic_function(Expression) -> true ; functor(Expression, _, Arity), type_error(evaluable, Name/Arity) ),
            doubt(Expression, "this is not linear", 0, Doubt),
            formula_questions(Doubt, Questions),
            new_variable(real, Questions, _, Variable),
            Amount = unsure-([Variable-1]+0)
        ),
        Amount = _-Sum,
        note_fractions(Sum),
        note(amount(Name, Amounts), Amount)
    ).

linear(+, [Amount], Amount).
linear(-, [Form-Sum], Form-Opposite) :-
    multiple_of(-1, Sum, Opposite).
linear(+, [Left-First, Right-Second], Form-Sum) :-
    joint_form(Left, Right, Form),
    sum_of(First, Second, Exact),
    with_float_error([Left-First, Right-Second], Exact, Sum).
linear(-, [Left, Right], Amount) :-
    linear(-, [Right], Opposite),
    linear(+, [Left, Opposite], Amount).
linear(*, [Left-First, Right-Second], Form-Sum) :-
    ( First = []+Factor -> Other = Second ; Second = []+Factor, Other = First ),
    joint_form(Left, Right, Form),
    multiple_of(Factor, Other, Exact),
    with_float_error([Left-First, Right-Second], Exact, Sum).
linear(/, [Left-Dividend, Right-([]+Divisor)], Form-Sum) :-
    linear(rdiv, [Left-Dividend, Right-([]+Divisor)], _-Exact),
    joint_form(Left, Right, Joint),
    (   Joint == exact,
        current_prolog_flag(prefer_rationals, true)
    ->  Form-Sum = exact-Exact
    ;   ( Joint == float -> Form = float ; Form = unsure ),
        Inverse is 1 rdiv Divisor,
        with_float_error([float-([]+Inverse)], Exact, Sum)
    ).
linear(rdiv, [_-Dividend, _-([]+Divisor)], exact-Sum) :-
    Inverse is 1 rdiv Divisor,
    multiple_of(Inverse, Dividend, Sum).
linear(float, [_-Sum], float-Sum).
linear(max, [Left-First, Right-Second], Form-Sum) :-
    ( Left == Right -> Form = Left ; Form = unsure ),
    difference_of(First, Second, Difference),
    at_most_zero(Difference, IsSecond),
    choice(IsSecond, Second, First, Sum).
linear(min, [Left, Right], Amount) :-
    maplist(opposite, [Left, Right], Opposites),
    linear(max, Opposites, Highest),
    opposite(Highest, Amount).
linear(abs, [Amount], Absolute) :-
    opposite(Amount, Opposite),
    linear(max, [Amount, Opposite], Absolute).
linear(floor, [_-Sum], exact-Floor) :-
    floor_of(Sum, Floor).
linear(ceiling, [Amount], Ceiling) :-
    opposite(Amount, Opposite),
    linear(floor, [Opposite], Floor),
    opposite(Floor, Ceiling).
linear(Name, [_-Sum], exact-Whole) :-
    memberchk(Name-Half, [truncate-0, round-1r2, integer-1r2]),
    sum_of(Sum, []+Half, Above),
    difference_of(Sum, []+Half, Below),
    floor_of(Above, Down),
    linear(ceiling, [exact-Below], _-Up),
    at_most_zero(Sum, IsNegative),
    choice(IsNegative, Up, Down, Whole).
linear(Name, [Dividend, exact-([]+Divisor)], Quotient) :-
    memberchk(Name-Rounding, [(div)-floor, (//)-truncate]),
    integer(Divisor),
    linear(rdiv, [Dividend, exact-([]+Divisor)], Exact),
    linear(Rounding, [Exact], Quotient).
linear(Name, [Form-Dividend, exact-([]+Divisor)], exact-Rest) :-
    memberchk(Name-Division, [(mod)-(div), (rem)-(//)]),
    linear(Division, [Form-Dividend, exact-([]+Divisor)], _-Quotient),
    multiple_of(Divisor, Quotient, Whole),
    difference_of(Dividend, Whole, Left),
    defined(integer, Left, Rest, is_same(Left)).

opposite(Amount, Opposite) :-
    linear(-, [Amount], Opposite).

joint_form(Left, Right, Form) :-
    ( ( Left == float ; Right == float ) -> Form = float ; Left == Right -> Form = Left ; Form = unsure ).

%   A float such as 0.1 is not quite a tenth, so the result may be a little off.
with_float_error(Operands, Exact, Sum) :-
    (   member(float-([]+Constant), Operands),
        popcount(denominator(Constant)) > 1,
        Exact = [_|_]+_
    ->  Exact = Terms+_,
        terms_questions(Terms, Own),
        doubt(rounding, "floats are rounded, and an answer may lie just on a boundary", Own, Doubt),
        formula_questions(Doubt, Questions),
        new_variable(real, Questions, _, Error),
        note(is_rounding(Error), true),
        note(preferred(Error), 0),
        maplist(at_most_zero, [[Error-1]+ -1r1000000, [Error- -1]+ -1r1000000], Ends),
        all_of(Ends, Axiom),
        add_axiom(Error, Axiom),
        sum_of(Exact, [Error-1]+0, Sum)
    ;   Sum = Exact
    ).

floor_of(Sum, Floor) :-
    (   is_whole(Sum)
    ->  Floor = Sum
    ;   noted(floor(Sum), Known)
    ->  Floor = Known
    ;   defined(integer, Sum, Floor, is_floor(Sum)),
        note(floor(Sum), Floor)
    ).

%!  whole_sum(+Value, -Sum) is semidet.
%   Of an integer, or of an unknown that must be one wherever Sum is used.
whole_sum(Value, Sum) :-
    amount(Value, _-Own),
    ( is_whole(Own) -> Sum = Own ; Own = [_|_]+_, defined(integer, Own, Sum, is_same(Own)) ).

is_whole(Terms+Constant) :-
    integer(Constant),
    are_integers(Terms),
    forall(member(_-Factor, Terms), integer(Factor)).

choice(Condition, Then, Else, Sum) :-
    (   abs(Condition) =:= 1
    ->  ( Condition =:= 1 -> Sum = Then ; Sum = Else )
    ;   ( is_whole(Then), is_whole(Else) -> Kind = integer ; Kind = real ),
        Then = Left+_,
        Else = Right+_,
        findall(Term, ( member(Term, Left) ; member(Term, Right) ), Terms),
        defined(Kind, Terms+0, Sum, is_chosen(Condition, Then, Else))
    ).

%   Sum is a new variable, which depends on those of Terms. Define(Sum, Axiom) says how.
defined(Kind, Terms+_, Sum, Define) :-
    terms_questions(Terms, Questions),
    new_variable(Kind, Questions, _, Variable),
    Sum = [Variable-1]+0,
    call(Define, Sum, Axiom),
    add_axiom(Variable, Axiom).

is_same(Value, Sum, Axiom) :-
    difference_of(Sum, Value, Difference),
    is_zero(Difference, Axiom).

is_floor(Value, Floor, Axiom) :-
    difference_of(Floor, Value, Difference),
    sum_of(Difference, []+1, Next),
    maplist(sign_formula, [=<, >], [Difference, Next], Ends),
    all_of(Ends, Axiom).

is_chosen(Condition, Then, Else, Sum, Axiom) :-
    is_same(Then, Sum, IsThen),
    is_same(Else, Sum, IsElse),
    Otherwise is -Condition,
    maplist(both, [Condition, Otherwise], [IsThen, IsElse], Ways),
    any_of(Ways, Axiom).

%!  order(+Left, +Right, -Before, -Same) is semidet.
%   The formulas under which Left @< Right, and Left == Right. Fails unless the unknowns are dates or exact numbers.
order(Left, Right, Before, Same), term_questions(Left-Right, 0) =>
    compare(Order, Left, Right),
    memberchk(Order-Before-Same, [(<)-1-(-1), (=)-(-1)-1, (>)-(-1)-(-1)]).
order(Left, Right, Before, Same), ( is_unknown(Left) ; is_unknown(Right) ) =>
    (   maplist(exact_sum, [Left, Right], [First, Second]),
        once(( member(Side, [Left, Right]), is_number(Side) ))
    ->  forall(member('$unknown'(Id, _, _, _, _, _), [Left, Right]), note(is_calculated(Id), true))
    ;   once(( member(Side, [Left, Right]), is_date(Side) )),
        forall(( member(Text-Other, [Left-Right, Right-Left]), string(Text) ),
               ( arg(1, Other, Id), noted(type(Id), any), note(is_string(Id), true) )),
        forall(member('$unknown'(Id, _, _, _, _, _), [Left, Right]), note(is_ordered(Id), true)),
        maplist(date_sum, [Left, Right], [First, Second])
    ),
    term_questions(Left-Right, Questions),
    examine(Questions),
    difference_of(First, Second, Difference),
    maplist(sign_formula, [<, =:=], [Difference, Difference], [Before, Same]).
order(Left, Right, Before, Same) =>
    compound(Left),
    compound(Right),
    compound_name_arguments(Left, Name, Lefts),
    compound_name_arguments(Right, Name, Rights),
    foldl(next_in_order, Lefts, Rights, -1-1, Before-Same).

next_in_order(Left, Right, Before0-Same0, Before-Same) :-
    order(Left, Right, Earlier, Equal),
    both(Same0, Earlier, Decided),
    either(Before0, Decided, Before),
    both(Same0, Equal, Same).

exact_sum(Term, Sum) :-
    ( is_unknown(Term) -> Term = '$unknown'(_, _, _, exact, Sum, _) ; rational(Term), Sum = []+Term ).

is_number(Term) :-
    ( Term = '$unknown'(Id, _, Numeric, _, _, _) -> once(( Numeric =:= 1 ; noted(is_calculated(Id), _) )) ; true ).

is_date(Term) :-
    ( is_unknown(Term) -> arg(1, Term, Id), noted(type(Id), date) ; date_sum(Term, _) ).
