/** <module> rounded/3 and its kin, of an amount that is not known, as arithmetic that stays linear */

:- module(hornbox_decide_money,
          [ money_model/2               % +Goal, -Same
          ]).
:- use_module(library(apply), [foldl/4, maplist/4]).
:- use_module(library(lists), [nth1/3, numlist/3]).
:- use_module('../library/money', []).
:- use_module(unknowns, [term_questions/2]).

%!  money_model(+Goal, -Same) is semidet.
money_model(rounded(Expression, Places, Result), Same) =>
    money_model(rounded(Expression, Places, half_up, Result), Same).
money_model(rounded(Expression, Places, Mode, Result), Same) =>
    memberchk(Mode, [half_up, half_even, up, down]),
    scale(Places, Scale),
    Same = (Scaled is Expression * Scale, hornbox_money:whole(Mode, Scaled, Units), Result is Units rdiv Scale).
money_model(shares(Total, Weights, Places, Parts), Same) =>
    scale(Places, Scale),
    term_questions(Weights, 0),
    catch(hornbox_money:proportions(Weights, Proportions), error(_, _), fail),
    length(Proportions, Count),
    numlist(1, Count, Positions),
    maplist(least_share(Units), Proportions, Least, Losses),
    foldl(less, Least, Units, Left),
    maplist(share(Losses, Left), Positions, Least, Shares),
    Same = (   Units is abs(Total) * Scale,
               hornbox_money:must_be_whole(Units, Total, Places),
               ( Total >= 0 -> Unit is 1 rdiv Scale ; Unit is -1 rdiv Scale ),
               maplist(hornbox_money:times(Unit), Shares, Parts)
           ).
money_model(bracketed(Amount, Brackets, Total), Same) =>
    term_questions(Brackets, 0),
    catch(hornbox_money:scale_of(Brackets, Scale), error(_, _), fail),
    Same = hornbox_money:sliced(Scale, Amount, 0, Total).
money_model(_, _) =>
    fail.

scale(Places, Scale) :-
    integer(Places),
    catch(hornbox_money:scale(Places, Scale), error(_, _), fail).

least_share(Units, Proportion, floor(Units * Proportion), Units * Proportion - floor(Units * Proportion)).

less(Amount, Rest, Rest - Amount).

%   Losses differ by less than one, so rounding their difference tells which is larger.
share(Losses, Left, Position, Least, Least + min(1, max(0, Left - Ahead))) :-
    nth1(Position, Losses, Own),
    foldl(count_if_ahead(Position, Own), Losses, 1-0, _-Ahead).

count_if_ahead(Position, Own, Loss, Other-Count0, Next-Count) :-
    Next is Other + 1,
    compare(Order, Other, Position),
    memberchk(Order-Count, [(<)-(Count0 + floor(Loss - Own) + 1), (=)-Count0, (>)-(Count0 + ceiling(Loss - Own))]).
