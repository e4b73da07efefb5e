/** <module> The smallest changes that turn a `no` into a `yes`

The search asks for a `yes` while all facts but a few stay as they are. Where there is none, the clash
names the facts that are in the way, and one of those must change too.
*/

:- module(hornbox_remedies,
          [ smallest_changes/2          % +Module:Goal, -Changes
          ]).
:- use_module(library(apply), [exclude/3, foldl/4, maplist/3]).
:- use_module(library(lists), [append/2, append/3, member/2, nth1/3, reverse/2]).
:- use_module(library(ordsets), [ord_add_element/3, ord_subset/2]).
:- use_module(edits).
:- use_module(formulas).
:- use_module('../base/host', [warn/2]).
:- use_module(notes).
:- use_module(verdicts).
:- use_module(solver).
:- use_module('../memory/declared/vocabulary', [is_changeable/2]).

most_changes(3).

%!  smallest_changes(+Goal, -Changes:list) is det.
%   Each is a list of edits, and has no smaller one inside it.
smallest_changes(Goal, Changes) :-
    (   is_changeable(_, _)
    ->  catch(with_formulas(Goal, [is_changing], changes_from(Goal, Changes)),
              hornbox_gave_up(doubt(_, Why, _), _),
              ( Changes = [], warn("No changes were sought, since a goal cannot be followed: ~w.", [Why]) ))
    ;   Changes = []
    ).

changes_from(Goal, Changes, Holds, Errors) :-
    Safe is -Errors,
    both(Holds, Safe, Yes),
    formula_questions(Yes, Reached),
    last_number(alteration, Count),
    findall(Alteration,
            ( between(1, Count, Number), noted(alteration(Number), Alteration), Alteration = instance(Bit, _, _, _, _)-_-_,
              Bit /\ Reached =\= 0 ),
            Alterations),
    allow_inferences(10_000_000),
    ( satisfy([Yes], [], clash(_)) -> Found = [] ; levels([[]], job(Goal, Yes, Alterations), [], Found) ),
    findall(Edits, member(_-Edits, Found), Reversed),
    reverse(Reversed, Changes),
    forall(( Changes == [], noted(leaves_open, Edits), edits_json(Edits, object([words-Words|_])) ),
           warn("No change is enough by itself. If ~w, the outcome is open.", [Words])),
    forall(noted(is_cut(changes), _), warn("The search for changes was cut short, so there may be others.", [])).

%   Each level has the sets of one size. A set has positions among the alterations.
levels(Sets, Job, Found0, Found) :-
    (   ( Sets == [] ; has_enough(Found0) ; noted(is_cut(changes), _) )
    ->  Found = Found0
    ;   foldl(try_set(Job), Sets, Found0-[], Found1-Larger),
        sort(Larger, Distinct),
        exclude(has_found(Found1), Distinct, Next),
        levels(Next, Job, Found1, Found)
    ).

has_enough(Found) :-
    most_changes(Most),
    length(Found, Count),
    Count >= Most.

has_found(Found, Set) :-
    member(Known-_, Found),
    ord_subset(Known, Set),
    !.

try_set(Job, Set, Found0-Larger0, Found-Larger) :-
    Job = job(_, Yes, Alterations),
    statistics(inferences, Now),
    (   has_enough(Found0)
    ->  Result = clash(0)
    ;   noted(last_inference, Last),
        Now > Last
    ->  Result = unknown
    ;   findall(Formula, ( nth1(Position, Alterations, _-Unchanged-_),
                           ( memberchk(Position, Set) -> Formula = 1 ; Formula = Unchanged ) ), Kept),
        satisfy([Yes|Kept], [], Result)
    ),
    (   Result = model(Model),
        working_edits(Job, Set, [Yes|Kept]-Model, 3, Edits)
    ->  Found-Larger = [Set-Edits|Found0]-Larger0
    ;   forall(Result == unknown, note(is_cut(changes), true)),
        Found = Found0,
        findall(Next, ( in_the_way(Result, Set, Alterations, Position), ord_add_element(Set, Position, Next) ), Larger, Larger0)
    ).

in_the_way(Result, Set, Alterations, Position) :-
    nth1(Position, Alterations, _),
    \+ memberchk(Position, Set),
    ( Result = clash(Causes) -> getbit(Causes, Position) =:= 1 ; Result = model(_), \+ Set = [_, _, _|_] ).

%   A float may round a value on the boundary to its wrong side, so the next ones get a try too.
working_edits(Job, Set, Formulas0-Model0, Tries, Edits) :-
    Job = job(Goal, _, Alterations),
    findall(Alteration, ( member(Position, Set), nth1(Position, Alterations, Alteration) ), Chosen),
    foldl(least_altered, Chosen, Formulas0-Model0, _-Model),
    findall(Own, ( member(Instance-_-_, Chosen), instance_edits(Model, Instance, Own) ), All),
    append(All, Proposed),
    (   Proposed \== [],
        completed(Goal, Proposed, Complete)
    ->  Edits = Complete
    ;   Tries > 1,
        findall(Other, ( member(Alteration, Chosen), moved_number(Model, Alteration, Variable, _, Value),
                         is_value(Variable, Value, Same), Other is -Same ), Others),
        Others \== [],
        append(Formulas0, Others, Formulas),
        satisfy(Formulas, [], model(Next)),
        Fewer is Tries - 1,
        working_edits(Job, Set, Formulas-Next, Fewer, Edits)
    ).

is_value(Variable, Value, Formula) :-
    Negative is -Value,
    is_zero([Variable-1]+Negative, Formula).

%   It keeps the fact and its values where it can, and moves a number no further than it must.
least_altered(Alteration, State0, State) :-
    Alteration = instance(_, _, _, Holds, Old)-_-Sames,
    ( Old == none -> Wishes = [] ; Wishes = [Holds|Sames] ),
    foldl(if_possible, Wishes, State0, State1),
    State1 = _-Model,
    findall(Variable-Wish, moved_number(Model, Alteration, Variable, Wish, _), Moved),
    foldl(nearest, Moved, State1, State).

if_possible(Wish, Formulas0-Model0, State) :-
    append(Formulas0, [Wish], Formulas),
    ( satisfy(Formulas, [], model(Model)) -> State = Formulas-Model ; State = Formulas0-Model0 ).

%   The first model is often the nearest. Where a rule rounds it is not, and the distance is halved until it is.
nearest(Number, State0, State) :-
    distance(Number, State0, Distance),
    Room is Distance - 1r100,
    ( within(Number, Room, State0, State1) -> bisected(Number, 0, State1, State) ; State = State0 ).

bisected(Number, TooNear, State0, State) :-
    distance(Number, State0, Distance),
    Room is floor((TooNear + Distance) * 50) rdiv 100,
    (   Room =< TooNear
    ->  State = State0
    ;   within(Number, Room, State0, State1)
    ->  bisected(Number, TooNear, State1, State)
    ;   bisected(Number, Room, State0, State)
    ).

distance(Variable-Wish, _-Model, Distance) :-
    ( model_number(Model, Variable, Value) -> Distance is abs(Value - Wish) ; Distance = 0 ).

within(Variable-Wish, Room, Formulas0-_, Formulas-Model) :-
    Below is -Wish - Room,
    Above is Wish - Room,
    maplist(at_most_zero, [[Variable-1]+Below, [Variable- -1]+Above], Ends),
    append(Formulas0, Ends, Formulas),
    satisfy(Formulas, [], model(Model)).

moved_number(Model, instance(_, _, Row, Holds, _)-_-_, Variable, Wish, Value) :-
    \+ model_truth(Model, Holds, false),
    compound(Row),
    arg(_, Row, '$unknown'(Variable, _, _, _, _, _)),
    noted(preferred(Variable), Wish),
    model_number(Model, Variable, Value),
    Value =\= Wish.

%   What is still open must be changeable too, and is then part of the change.
completed(Goal, Proposed, Edits) :-
    under_edits(Proposed, outcome(Goal, Outcome, ForYes)),
    (   Outcome == open,
        ForYes \== none,
        forall(member(Edit, ForYes), changes_changeable(Edit))
    ->  append(Proposed, ForYes, Edits),
        under_edits(Edits, outcome(Goal, yes, _))
    ;   forall(( Outcome == open, ForYes \== none, \+ noted(leaves_open, _) ), note(leaves_open, Proposed)),
        Outcome == yes,
        Edits = Proposed
    ),
    under_edits(Edits, \+ \+ Goal).

changes_changeable(Edit) :-
    arg(1, Edit, Owner:Fact),
    functor(Fact, Name, Arity),
    once(is_changeable(Owner, Name/Arity)).
