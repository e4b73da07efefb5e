/** <module> A new predicate that is nearly an old one */

:- module(hornbox_near_names,
          [ near_predicate/4,           % +Module, +Fact, :IsOld, -Finding
            misspelt_name/3             % +Module, +Name, -Other
          ]).
:- use_module(library(apply), [maplist/3]).
:- use_module(library(lists), [member/2]).
:- use_module(library(solution_sequences), [limit/2]).
:- use_module('../base/hint_events', [take_step/0]).
:- use_module('../explain/spellings', [spelling_key/2]).
:- use_module('../memory/declared/vocabulary', [askable_modes/3]).
:- use_module('../memory/predicates', [own_predicate/2]).

:- meta_predicate
    near_predicate(+, +, 1, -).

%!  near_predicate(+Module, +Fact, :IsOld, -Finding) is nondet.
%   Fact is the first of its predicate. IsOld holds of a fact that was there before this call.
near_predicate(Module, Fact, IsOld, found(near_predicate, Fact, Format, [Name/Arity, Other/Count, Example], Fix)) :-
    functor(Fact, Name, Arity),
    (   own_predicate(Module, Name/Count),
        abs(Count - Arity) =:= 1,
        Other = Name
    ;   Count = Arity,
        near_name(Module, Name, Other),
        own_predicate(Module, Other/Arity)
    ),
    functor(Example, Other, Count),
    ( clause(Module:Example, Body) -> Body == true, call(IsOld, Example) ; askable_modes(Module, Other/Count, _) ),
    Format = "~w is a new predicate, and rules about ~w, as in ~w, will not see it. If it is meant to be the same, write it as in the fix.",
    Fact =.. [_|Arguments],
    (   Count == Arity
    ->  Mended =.. [Other|Arguments],
        Fix = whole(Mended)
    ;   Fix = text("Give it the ~w arguments of ~w", [Count, Example])
    ).

near_name(Module, Name, Other) :-
    (   ( member(Start, [is_, has_]), atom_concat(Start, Other, Name) ; member(End, ['_of', 'Of']), atom_concat(Other, End, Name) )
    ;   member(Start-End, [is_-'', has_-'', ''-'_of']),
        atomic_list_concat([Start, Name, End], Other)
    ;   spelling_key(Name, Key),
        limit(200, own_predicate(Module, Other/_)),
        Other \== Name,
        spelling_key(Other, Key)
    ).
near_name(Module, Name, Other) :-
    misspelt_name(Module, Name, Other).

%!  misspelt_name(+Module, +Name, -Other) is nondet.
%   The oldest predicates are compared, and any others are found by the commonest slips.
misspelt_name(Module, Name, Other) :-
    atom_length(Name, Length),
    Length >= 4,
    (   atom_concat(Name, s, Other)
    ;   sub_atom(Name, Before, 1, After, Letter),
        char_type(Letter, lower),
        sub_atom(Name, 0, Before, _, Start),
        sub_atom(Name, _, After, 0, End),
        atom_concat(Start, End, Other)
    ;   limit(200, own_predicate(Module, Other/_)),
        take_step,
        Other \== Name,
        is_near(Name, Length, Other)
    ),
    % Short words are one letter from many others: wage and age, or likes and lives.
    sub_atom(Name, 0, 1, _, First),
    sub_atom(Other, 0, 1, _, First),
    \+ ( member(Either, [Name, Other]), sub_atom(Either, _, 2, 0, Ending), is_numbering(Ending) ).

is_near(Name, Length, Other) :-
    atom_length(Other, OtherLength),
    dwim_match(Name, Other),
    once(( Length >= 6 ; Length \== OtherLength ; maplist(sorted_letters, [Name, Other], [Same, Same]) )).

sorted_letters(Name, Sorted) :-
    atom_chars(Name, Letters),
    msort(Letters, Sorted).

%   As in level1 and level2, or plan_a and plan_b.
is_numbering(Ending) :-
    (   sub_atom(Ending, 0, 1, _, '_')
    ;   sub_atom(Ending, 1, 1, _, Last),
        char_type(Last, digit)
    ),
    !.
