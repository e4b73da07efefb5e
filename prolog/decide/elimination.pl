/** <module> Numbers that satisfy linear constraints

CLP(Q) could find some too, but it does not say which constraints clash, and the search for a whole
set of answers needs that. This is Fourier-Motzkin elimination, with branching for integers.

A constraint is limit(Terms, Bound, Strict, Causes): the sum is at most Bound, and below it if Strict is 1.
Causes has a bit for each choice that the constraint rests on.
*/

:- module(hornbox_elimination,
          [ solved_limits/3,            % +Limits, :Spend, -Result
            tightened/2,                % +Limit, -Tight
            value_between/4             % +Variable, +Lower, +Upper, -Value
          ]).
:- use_module(library(apply), [foldl/4, maplist/3]).
:- use_module(library(lists), [append/3, clumped/2, member/2, min_member/2, selectchk/3]).
:- use_module(formulas, [are_integers/1]).
:- use_module(notes, [noted/2]).
:- use_module(sums).

:- set_prolog_flag(optimise, true).

:- meta_predicate
    solved_limits(+, 1, -).

%!  solved_limits(+Limits, :Spend, -Result) is det.
%   Result is values(Pairs) or clash(Causes). Spend(Steps) is told of the work, and may throw.
solved_limits(Limits, Spend, Result) :-
    eliminated(Limits, Spend, Found),
    (   Found = between_integers(Variable, Floor)
    ->  call(Spend, 200),
        Negative is -Floor - 1,
        solved_limits([limit([Variable-1], Floor, 0, 0)|Limits], Spend, Below),
        (   Below = clash(Causes)
        ->  solved_limits([limit([Variable- -1], Negative, 0, Causes)|Limits], Spend, Result)
        ;   Result = Below
        )
    ;   Result = Found
    ).

eliminated(Limits0, Spend, Result) :-
    sort(Limits0, Sorted),
    strongest(Sorted, Limits),
    length(Limits, Count),
    call(Spend, Count),
    (   Limits == []
    ->  Result = values([])
    ;   Limits = [limit([], Bound, Strict, Causes)|Others]
    ->  ( ( Bound < 0 ; Bound =:= 0, Strict =:= 1 ) -> Result = clash(Causes) ; eliminated(Others, Spend, Result) )
    ;   next_variable(Limits, Variable),
        split(Limits, Variable, Lowers, Uppers, Others),
        findall(Limit, ( member(Lower, Lowers), member(Upper, Uppers), call(Spend, 1), combined(Lower, Upper, Limit) ), New),
        append(New, Others, Remaining),
        eliminated(Remaining, Spend, Inner),
        ( Inner = values(Values) -> with_value(Variable, Lowers, Uppers, Values, Result) ; Result = Inner )
    ).

%   Of those with the same sum.
strongest([First, Second|Limits], Kept), First = limit(Terms, Bound, Strict, _), Second = limit(Terms, Other, AlsoStrict, _) =>
    ( Other =:= Bound, AlsoStrict > Strict -> strongest([Second|Limits], Kept) ; strongest([First|Limits], Kept) ).
strongest([Limit|Limits], Kept) =>
    Kept = [Limit|Rest],
    strongest(Limits, Rest).
strongest([], Kept) =>
    Kept = [].

%   The last to go is the first to get a value, and so has the freest choice.
next_variable(Limits, Variable) :-
    findall(Found-Large, ( member(limit(Terms, _, _, _), Limits), member(Found-Factor, Terms), Large is sign(abs(Factor) - 1) ), All),
    findall(Found, member(Found-_, All), Variables),
    msort(Variables, Sorted),
    clumped(Sorted, Counts),
    findall(rank(Freedom, Large, Count, Found),
            ( member(Found-Count, Counts),
              freedom(Found, Freedom),
              ( memberchk(Found-1, All) -> Large = 1 ; Large = 0 )
            ),
            Ranks),
    min_member(rank(_, _, _, Variable), Ranks).

freedom(Variable, Freedom) :-
    (   noted(is_rounding(Variable), _)
    ->  Freedom = 3
    ;   are_integers([Variable-1])
    ->  Freedom = 2
    ;   noted(preferred(Variable), _)
    ->  Freedom = 1
    ;   Freedom = 0
    ).

%   Lowers and Uppers are without Variable, and scaled so that its factor was -1 or 1.
split([], _, [], [], []).
split([Limit|Limits], Variable, Lowers, Uppers, Others) :-
    Limit = limit(Terms, Bound, Strict, Causes),
    (   selectchk(Variable-Factor, Terms, Rest)
    ->  Scale is 1 rdiv abs(Factor),
        multiple_of(Scale, Rest+Bound, Scaled+Left),
        Own = limit(Scaled, Left, Strict, Causes),
        (   Factor < 0
        ->  Lowers = [Own|More],
            split(Limits, Variable, More, Uppers, Others)
        ;   Uppers = [Own|More],
            split(Limits, Variable, Lowers, More, Others)
        )
    ;   Others = [Limit|More],
        split(Limits, Variable, Lowers, Uppers, More)
    ).

combined(limit(Left, First, LeftStrict, LeftCauses), limit(Right, Second, RightStrict, RightCauses), Limit) :-
    sum_of(Left+First, Right+Second, Terms+Bound),
    Strict is max(LeftStrict, RightStrict),
    Causes is LeftCauses \/ RightCauses,
    tightened(limit(Terms, Bound, Strict, Causes), Limit).

%!  tightened(+Limit, -Tight) is det.
%   With whole factors, and among integers a whole bound.
tightened(limit([], Bound, Strict, Causes), Tight) =>
    Tight = limit([], Bound, Strict, Causes).
tightened(limit(Terms, Bound, Strict, Causes), Tight) =>
    whole_factor(Terms, Factor),
    multiple_of(Factor, Terms+Bound, Whole+Scaled),
    (   are_integers(Whole)
    ->  ( Strict =:= 1 -> Highest is ceiling(Scaled) - 1 ; Highest is floor(Scaled) ),
        Tight = limit(Whole, Highest, 0, Causes)
    ;   Tight = limit(Whole, Scaled, Strict, Causes)
    ).

with_value(Variable, Lowers, Uppers, Values0, Result) :-
    append(Lowers, Uppers, Limits),
    % A variable whose limits all went with this one is free.
    findall(Free-0, ( member(limit(Terms, _, _, _), Limits), member(Free-_, Terms), \+ memberchk(Free-_, Values0) ), Found),
    sort(Found, Defaults),
    append(Defaults, Values0, Values),
    maplist(room(Values), [Lowers, Uppers], [Opposite, Upper]),
    ( Opposite = Negative-Strict -> Least is -Negative, Lower = Least-Strict ; Lower = none ),
    (   value_between(Variable, Lower, Upper, Value)
    ->  Result = values([Variable-Value|Values])
    ;   Lower = Least-Strict,
        Floor is floor(Least),
        Result = between_integers(Variable, Floor)
    ).

room(Values, Limits, Room) :-
    foldl(narrower(Values), Limits, none, Room).

narrower(Values, limit(Terms, Bound, Strict, _), Room0, Room) :-
    foldl(less_term(Values), Terms, Bound, Left),
    ( Room0 = Known-_, ( Known < Left ; Known =:= Left, Strict =:= 0 ) -> Room = Room0 ; Room = Left-Strict ).

less_term(Values, Variable-Factor, Left0, Left) :-
    memberchk(Variable-Value, Values),
    Left is Left0 - Factor * Value.

%!  value_between(+Variable, +Lower, +Upper, -Value) is semidet.
%   Each end is `none` or Bound-Strict. Value is the preferred one, or else a round one next to an end.
value_between(Variable, Lower, Upper, Value) :-
    (   noted(preferred(Variable), Wish)
    ->  true
    ;   noted(usual(Variable), Usual)
    ->  % The calendar's own ends would make a silly case.
        ( member(Wish-_, [Lower, Upper]), abs(Wish - Usual) < 100_000 -> true ; Wish = Usual )
    ;   Lower = Wish-_,
        \+ ( Upper \== none, noted(least(Variable), Wish) )
    ->  true
    ;   ( Upper = Wish-_ -> true ; Wish = 0 )
    ),
    ( Lower = Least-_, Wish < Least -> Aim = Least ; Upper = Most-_, Wish > Most -> Aim = Most ; Aim = Wish ),
    near_value(Variable, Aim, Lower-Upper, Value),
    \+ ( Lower = Bound-Strict, sign(Value - Bound) < Strict ),
    \+ ( Upper = Bound-Strict, sign(Bound - Value) < Strict ),
    !.

near_value(Variable, Aim, Ends, Value) :-
    (   are_integers([Variable-1])
    ->  on_grid(1, Aim, Value)
    ;   real_value(Variable, Aim, Ends, Value)
    ).

real_value(Variable, Aim, Ends, Value) :-
    (   Aim * 100 =:= floor(Aim * 100),
        Value = Aim
    ;   ( integer(Aim), \+ noted(preferred(Variable), _) -> member(Grid, [1, 100, 10_000]) ; member(Grid, [100, 10_000]) ),
        on_grid(Grid, Aim, Value)
    ;   Ends = (Least-_)-(Most-_),
        Value is (Least + Most) rdiv 2
    ).

on_grid(Grid, Aim, Value) :-
    member(Step, [0, 1, -1]),
    Value is (floor(Aim * Grid) + Step) rdiv Grid.
