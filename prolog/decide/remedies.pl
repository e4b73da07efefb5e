/** <module> The smallest changes that turn a `no` into a `yes`

The search asks for a `yes` with one change, then with two, and so on. What it has found is ruled out, and so is
all that has it inside.
*/

:- module(hornbox_remedies,
          [ smallest_changes/2          % +Module:Goal, -Changes
          ]).
:- use_module(library(apply), [foldl/4, maplist/3]).
:- use_module(library(lists), [append/2, append/3, member/2, subset/2]).
:- use_module(library(pairs), [pairs_values/2]).
:- use_module(library(solution_sequences), [limit/2]).
:- use_module(budget).
:- use_module(edits).
:- use_module(formulas).
:- use_module('../base/host', [warn/2]).
:- use_module(notes).
:- use_module(verdicts).
:- use_module(solver).
:- use_module('../memory/declared/vocabulary', [is_changeable/2]).

most_shown(3).
most_in_vain(20).

%!  smallest_changes(+Goal, -Changes:list) is det.
%   Each is a list of edits, and has no smaller one inside it.
smallest_changes(Goal, Changes) :-
    (   is_changeable(_, _)
    ->  catch(with_formulas(Goal, [is_changing], changes_from(Goal, Changes)),
              hornbox_gave_up(doubt(_, Why, _), _),
              ( Changes = [], warn("No changes were sought, since a goal cannot be followed: ~w.", [Why]) ))
    ;   Changes = []
    ).

%   Changes that need no open question come first, since nothing else has to be shown of them.
changes_from(Goal, Changes, Holds, Errors) :-
    Safe is -Errors,
    both(Holds, Safe, Yes),
    formula_questions(Yes, Reached),
    last_number(alterations, Alterable),
    Open is Reached /\ \Alterable,
    allow_inferences(10_000_000),
    sets_from(1, job(Goal, Yes, Open), []-[], Ruled-Sure),
    ( Open =:= 0 -> Found = Sure ; sets_from(1, job(Goal, Yes, 0), Ruled-Sure, _-Found) ),
    findall(Size-Edits, ( member(Set-Edits, Found), \+ ( member(Other-_, Found), Other \== Set, subset(Other, Set) ), length(Set, Size) ), Sized),
    keysort(Sized, Sorted),
    pairs_values(Sorted, Smallest),
    most_shown(Most),
    findall(Edits, limit(Most, member(Edits, Smallest)), Changes),
    forall(( Changes == [], noted(leaves_open, Edits), edits_json(Edits, object([words-Words|_])) ),
           warn("No change is enough by itself. If ~w, the outcome is open.", [Words])),
    forall(noted(is_cut(changes), _), warn("The search for changes was cut short, so there may be others.", [])).

%   A set has the formulas of its changes. Ruled has a formula against each set that was tried.
sets_from(Size, Job, Ruled0-Found0, State) :-
    Job = job(_, Yes, Avoided),
    Options = [most_changes(Size), without(Avoided)],
    length(Ruled0, Tried),
    (   has_enough(Size, Found0)
    ->  Result = clash(0)
    ;   ( is_spent ; most_in_vain(Most), Tried > Most )
    ->  Result = unknown
    ;   satisfy([Yes|Ruled0], Options, Result)
    ),
    (   Result = model(Model)
    ->  findall(Alteration, made_alteration(Model, Alteration), Chosen),
        findall(Change, member(_-Change-_, Chosen), Set),
        all_of(Set, All),
        Other is -All,
        ( working_edits(Job, Chosen, search([Yes|Set], Options)-Model, 3, Edits) -> append(Found0, [Set-Edits], Found) ; Found = Found0 ),
        sets_from(Size, Job, [Other|Ruled0]-Found, State)
    ;   Result = clash(Causes),
        getbit(Causes, Tried + 1) =:= 1
    ->  Larger is Size + 1,
        sets_from(Larger, Job, Ruled0-Found0, State)
    ;   forall(Result == unknown, note(is_cut(changes), true)),
        State = Ruled0-Found0
    ).

has_enough(Size, Found) :-
    findall(Set, ( member(Set-_, Found), length(Set, Own), Own =< Size ), Small),
    length(Small, Count),
    most_shown(Most),
    Count >= Most.

made_alteration(Model, Alteration) :-
    last_number(alteration, Count),
    between(1, Count, Number),
    noted(alteration(Number), Alteration),
    Alteration = _-Change-_,
    model_truth(Model, Change, true).

%   A float may round a value on the boundary to its wrong side, so the next ones get a try too.
working_edits(Job, Chosen, State0, Tries, Edits) :-
    Job = job(Goal, _, _),
    foldl(least_altered, Chosen, State0, _-Model),
    findall(Own, ( member(Instance-_-_, Chosen), instance_edits(Model, Instance, Own) ), All),
    append(All, Proposed),
    (   Proposed \== [],
        ( is_enough(Model) -> Complete = Proposed ; completed(Goal, Proposed, Complete) ),
        under_edits(Complete, \+ \+ Goal)
    ->  Edits = Complete
    ;   Tries > 1,
        findall(Other, ( member(Alteration, Chosen), moved_number(Model, Alteration, Variable, _, Value),
                         is_value(Variable, Value, Same), Other is -Same ), Others),
        Others \== [],
        narrowed(Others, State0, State),
        Fewer is Tries - 1,
        working_edits(Job, Chosen, State, Fewer, Edits)
    ).

is_enough(Model) :-
    model_questions(Model, Needed),
    last_number(alterations, Alterable),
    Needed /\ \Alterable =:= 0,
    \+ noted(has_unknown_subject, _).

narrowed(More, search(Formulas0, Options)-_, search(Formulas, Options)-Model) :-
    append(Formulas0, More, Formulas),
    satisfy(Formulas, Options, model(Model)).

is_value(Variable, Value, Formula) :-
    Negative is -Value,
    is_zero([Variable-1]+Negative, Formula).

%   It keeps the fact and its values where it can, and moves a number no further than it must.
least_altered(Alteration, State0, State) :-
    Alteration = instance(_, _, _, Holds, Old)-_-Sames,
    ( Old == none -> Wishes = [] ; Sames = [_, _|_] -> Wishes = [Holds|Sames] ; Sames = [_] -> Wishes = [Holds] ; Wishes = [] ),
    foldl(if_possible, Wishes, State0, State1),
    State1 = _-Model,
    findall(Variable-Wish, moved_number(Model, Alteration, Variable, Wish, _), Moved),
    foldl(nearest, Moved, State1, State).

if_possible(Wish, State0, State) :-
    (   State0 = search(Formulas, Options)-Model,
        model_truth(Model, Wish, true)
    ->  State = search([Wish|Formulas], Options)-Model
    ;   narrowed([Wish], State0, Narrower)
    ->  State = Narrower
    ;   State = State0
    ).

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

within(Variable-Wish, Room, State0, State) :-
    Below is -Wish - Room,
    Above is Wish - Room,
    maplist(at_most_zero, [[Variable-1]+Below, [Variable- -1]+Above], Ends),
    narrowed(Ends, State0, State).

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
    ).

changes_changeable(Edit) :-
    arg(1, Edit, Owner:Fact),
    functor(Fact, Name, Arity),
    once(is_changeable(Owner, Name/Arity)).
