/** <module> Writes that did something other than what was meant */

:- module(hornbox_write_mistakes,
          [ note_new_predicate/4,       % +Module, +Clause, +Label, +Line
            remember_hint/1,            % -Hint
            forget_write/0
          ]).
:- use_module(library(apply), [maplist/3]).
:- use_module(library(lists), [member/2]).
:- use_module(library(solution_sequences), [limit/2]).
:- use_module('../load/clauses/clauses', [clause_head/2, clause_indicator/2, is_fact/1]).
:- use_module('../memory/predicates', [own_predicate/2]).
:- use_module('../base/hint_events', [found_hints/2, hint_about/2, take_step/0, wants_hints/0]).
:- use_module(mistakes, [typed_hint/2]).
:- use_module(near_misses).
:- use_module(wording, [finding_hint/3]).
:- use_module('../load/clauses/written', [forget_typed/0]).

:- dynamic
    unmatched/1,                        % Written, a pattern of `replace`
    new_predicate/4.                    % Name, Arity, Module, its first clause as Written

%!  pattern_hint(+Label, +Module, +Pattern, +Names, -Hint) is nondet.
%   Before the clauses that Pattern matches are taken away. A `replace` that matches none is noted for remember_hint/1.
pattern_hint(Label, Module, Pattern, Names, Hint) :-
    Written = written(Pattern, Names, Module, place(Label), unknown),
    found_hints(pattern_mistake(Written), Hints),
    forall(( wants_hints, Hints == [], Label == replace, \+ matches(Written) ), assertz(unmatched(Written))),
    member(Hint, Hints).

matches(written(Pattern, _, Module, _, _)) :-
    clause_head(Pattern, Head),
    clause_indicator(Pattern, Indicator),
    own_predicate(Module, Indicator),
    \+ \+ clause(Module:Head, _).

pattern_mistake(Written, Hint) :-
    once(pattern_finding(Written, Finding)),
    finding_hint(Written, Finding, Hint).

pattern_finding(written(Head, _, Module, place(replace), _), found(no_match, Head, Format, [Head], whole((Head :- _)))) :-
    is_fact(Head),
    clause_indicator(Head, Indicator),
    own_predicate(Module, Indicator),
    \+ \+ ( once(clause(Module:Head, Body)), Body \== true ),
    Format = "~w matches only facts, so the old rule is still there beside the new. `forget` it by its own text, or \c
              replace again with this pattern, which removes all the rules with that head.".
pattern_finding(Written, Finding) :-
    Written = written(Pattern, Names, Module, _, _),
    clause_head(Pattern, Head),
    (   matches(Written)
    ->  member(Name=Variable, Names),
        stored_name(Module, Head, Variable, Name, Value),
        \+ \+ ( limit(50, clause(Module:Head, _)), Variable \== Value ),
        (   arg(4, Written, place(without))
        ->  Remedy = ""
        ;   Remedy = " If that was not meant, `restore` the revision before this one first."
        ),
        Finding = found(capitalised_name, Pattern,
                        "~w starts with a capital, so it is a variable, and the pattern matched others besides ~w.~w",
                        [Variable, Value, '$text'(Remedy)], with(Variable, Value))
    ;   near_miss(Module, Head, Miss),
        miss_finding(Written, Head, Miss, found(_, Part, Format, Terms, Fix)),
        string_concat("The pattern matches nothing. ", Format, Longer),
        Finding = found(no_match, Part, Longer, Terms, Fix)
    ).

%!  note_new_predicate(+Module, +Clause, +Label, +Line) is det.
%   Clause is about to be added, and may be the first of its predicate.
note_new_predicate(Module, Clause, Label, Line) :-
    (   wants_hints,
        clause_indicator(Clause, Name/Arity),
        \+ own_predicate(Module, Name/Arity)
    ->  assertz(new_predicate(Name, Arity, Module, written(Clause, [], Module, line(Label, Line), unknown)))
    ;   true
    ).

%!  remember_hint(-Hint) is nondet.
%   Once all the clauses are in the view.
remember_hint(Hint) :-
    (   typed_hint(none, Hint)
    ;   % Replacing what is not there yet is no mistake, if the pattern matches what takes its place.
        unmatched(Written),
        \+ matches(Written),
        idle_replacement(Written, Finding),
        finding_hint(Written, Finding, Hint)
    ;   limit(10, new_predicate(Name, Arity, Module, Written)),
        once(near_predicate(Module, Name/Arity, Written, Finding)),
        finding_hint(Written, Finding, Hint)
    ).

idle_replacement(written(Pattern, _, Module, _, _), found(no_match, Pattern, Format, [Pattern], Fix)) :-
    Format = "~w matches nothing, so no clause was replaced, and an old one may still be there beside the new.",
    clause_indicator(Pattern, Name/Arity),
    functor(Head, Name, Arity),
    (   Arity > 1,
        own_predicate(Module, Name/Arity),
        arg(1, Pattern, Key),
        nonvar(Key),
        arg(1, Head, Key),
        findall(Head, limit(3, clause(Module:Head, true)), [Old, _])
    ->  Fix = text("If this is the old one, `forget` it: ~w", [Old])
    ;   Fix = text("`schema` shows what is stored; `forget` the old clause as it stands there.", [])
    ).

near_predicate(Module, Name/Arity, written(Fact, _, _, _, _), found(near_predicate, Fact, Format, [Name/Arity, Example], Fix)) :-
    is_fact(Fact),
    (   own_predicate(Module, Name/Count),
        abs(Count - Arity) =:= 1,
        Other = Name
    ;   Count = Arity,
        near_name(Module, Name, Other),
        own_predicate(Module, Other/Arity)
    ),
    \+ new_predicate(Other, Count, Module, _),
    functor(Example, Other, Count),
    once(clause(Module:Example, Body)),
    Body == true,
    Format = "~w is a new predicate, and rules about facts such as ~w will not see it. If it is meant to be the same, \c
              `forget` it and remember it as in the fix.",
    Fact =.. [_|Arguments],
    (   Count == Arity
    ->  Mended =.. [Other|Arguments],
        Fix = whole(Mended)
    ;   Fix = text("Give it the ~w arguments of ~w", [Count, Example])
    ).

%   The oldest predicates are compared, and any others are found by the commonest slips.
near_name(Module, Name, Other) :-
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

%!  forget_write is det.
forget_write :-
    forget_typed,
    retractall(unmatched(_)),
    retractall(new_predicate(_, _, _, _)).

hornbox_hint_events:hint_about(pattern(Label, Module, Pattern, Names), Hint) :-
    pattern_hint(Label, Module, Pattern, Names, Hint).
