/** <module> What the engine does with lists in C, as rules that can be followed when some items are unknown */

:- module(hornbox_list_models,
          [ list_model/2                % +Goal, -Same
          ]).
:- use_module(library(apply), [exclude/3]).
:- use_module(library(lists), [member/2]).
:- use_module(library(pairs), [pairs_keys/2]).
:- use_module(unknowns, [term_questions/2]).

%!  list_model(+Goal, -Same) is semidet.
list_model(Goal, hornbox_list_models:Same) :-
    memberchk(Goal-Same, [ sort(List, Result)-sorted(List, set, Result),
                           msort(List, Result)-sorted(List, bag, Result),
                           list_to_set(List, Result)-firsts(List, [], Result) ]),
    is_list(List),
    ground(List),
    % Each unknown item multiplies the orders.
    exclude(is_known, List, Unknown),
    length(Unknown, Count),
    length(List, Length),
    Length ^ Count =< 1000.

is_known(Item) :-
    term_questions(Item, 0).

sorted([], _, []).
sorted([Item|Items], Kind, Sorted) :-
    sorted(Items, Kind, Others),
    inserted(Others, Item, Kind, Sorted).

inserted([], Item, _, [Item]).
inserted([First|Rest], Item, Kind, Sorted) :-
    (   First @< Item
    ->  inserted(Rest, Item, Kind, Later),
        Sorted = [First|Later]
    ;   Kind == set,
        First == Item
    ->  Sorted = [First|Rest]
    ;   Sorted = [Item, First|Rest]
    ).

firsts([], _, []).
firsts([Item|Items], Seen, Set) :-
    ( memberchk(Item, Seen) -> firsts(Items, Seen, Set) ; firsts(Items, [Item|Seen], Later), Set = [Item|Later] ).

%   As bagof/3 parts its solutions.
group(Pairs, Key, Items) :-
    pairs_keys(Pairs, All),
    sort(All, Keys),
    member(Key, Keys),
    items_of(Pairs, Key, Items).

items_of([], _, []).
items_of([Own-Item|Pairs], Key, Items) :-
    items_of(Pairs, Key, Later),
    ( Own == Key -> Items = [Item|Later] ; Items = Later ).
