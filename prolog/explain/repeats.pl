/** <module> What a tree has shown already

A goal can hold in two ways, and a sum counts both. So a step is a repeat only if its proof is the same too.
*/

:- module(hornbox_repeats,
          [ nothing_shown/1,            % -Shown
            occurrence/3,               % +Shown, +Key, -Number
            note_shown/4,               % +Shown, +Text, +Steps, +Depth
            was_shown/4                 % +Shown, +Text, +Steps, +Depth
          ]).
:- use_module(library(apply), [maplist/3]).
:- use_module(library(lists), [member/2]).
:- use_module(folds, [step_goal/2]).

nothing_shown(shown(Counts, [])) :-
    trie_new(Counts).

%!  occurrence(+Shown, +Key, -Number) is det.
%   Key is met for the Number-th time.
occurrence(shown(Counts, _), Key, Number) :-
    ( trie_lookup(Counts, Key, Earlier) -> Now is Earlier + 1 ; Now = 1 ),
    trie_update(Counts, Key, Now),
    Number = Now.

%!  note_shown(+Shown, +Text, +Steps, +Depth) is det.
note_shown(Shown, Text, Steps, Depth) :-
    arg(2, Shown, Proofs),
    setarg(2, Shown, [proof(Text, Steps, Depth)|Proofs]).

%!  was_shown(+Shown, +Text, +Steps, +Depth) is semidet.
%   Steps below Depth are not compared. They may have no record, and a fold must be found again when they have one.
was_shown(shown(_, Proofs), Text, Steps, Depth) :-
    member(proof(Text, Earlier, EarlierDepth), Proofs),
    Levels is min(Depth, EarlierDepth),
    maplist(is_same_step(Levels), Steps, Earlier),
    !.

is_same_step(Levels, Step, Other) :-
    ( step_goal(Step, Goal), step_goal(Other, OtherGoal) -> Goal =@= OtherGoal ; Step =@= Other ),
    (   Levels > 0,
        inner_steps(Step, Steps),
        inner_steps(Other, Others)
    ->  Fewer is Levels - 1,
        maplist(is_same_step(Fewer), Steps, Others)
    ;   true
    ).

inner_steps(rule(_, _, _, Steps), Steps).
inner_steps(combined(_, _, Steps, _), Steps).
inner_steps(through(_, _, Steps, _), Steps).
inner_steps(named(_, _, Step), Steps) :-
    inner_steps(Step, Steps).
