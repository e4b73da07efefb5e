/** <module> Writes that did something other than what was meant */

:- module(hornbox_write_mistakes,
          [ note_new_predicate/4,       % +Module, +Clause, +Label, +Line
            remember_hint/3,            % +Module, +Label, -Hint
            forget_write/0
          ]).
:- use_module(library(lists), [member/2]).
:- use_module(library(solution_sequences), [limit/2]).
:- use_module('../load/clauses/clauses', [clause_head/2, clause_indicator/2, is_fact/1]).
:- use_module('../memory/predicates', [own_predicate/2]).
:- use_module('../base/hint_events', [found_hints/2, hint_about/2, wants_hints/0]).
:- use_module(mistakes, [typed_hint/2]).
:- use_module(near_misses).
:- use_module(near_names, [near_predicate/4]).
:- use_module(new_clauses, [new_clause_hint/3, new_clauses/3]).
:- use_module(wording, [finding_hint/3]).
:- use_module('../load/clauses/written', [forget_typed/0]).

:- dynamic
    unmatched/1,                        % Written, a pattern of `replace`
    has_bad_replace/0,                  % Its own hint says what is still there
    swept/2,                            % Written, one that matches the facts of so many subjects
    new_predicate/4.                    % Name, Arity, Module, its first clause as Written

%!  pattern_hint(+Label, +Module, +Pattern, +Names, -Hint) is nondet.
%   Before the clauses that Pattern matches are taken away. A `replace` that matches none is noted for remember_hint/3.
pattern_hint(Label, Module, Pattern, Names, Hint) :-
    Written = written(Pattern, Names, Module, place(Label), unknown),
    found_hints(pattern_mistake(Written), Hints),
    forall(( wants_hints, Label == replace, \+ ( Hints == [], matches(Written) ) ), assertz(has_bad_replace)),
    forall(( wants_hints, Hints == [], Label == replace, \+ matches(Written) ), assertz(unmatched(Written))),
    forall(( wants_hints, Hints == [], Label == replace, matched_subjects(Module, Pattern, Count) ), assertz(swept(Written, Count))),
    member(Hint, Hints).

matched_subjects(Module, Pattern, Count) :-
    is_fact(Pattern),
    functor(Pattern, Name, Arity),
    Arity > 1,
    own_predicate(Module, Name/Arity),
    arg(1, Pattern, Subject),
    var(Subject),
    \+ ( arg(_, Pattern, Argument), nonvar(Argument) ),
    findall(Subject, limit(100, clause(Module:Pattern, true)), Found),
    sort(Found, Subjects),
    length(Subjects, Count),
    Count > 1.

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

%!  remember_hint(+Module, +Label, -Hint) is nondet.
%   Once all the clauses are in the view.
remember_hint(Module, Label, Hint) :-
    new_clauses(Module, Label, Clauses),
    (   ( stored_hint(Clauses, Own), with_undoing(Own, Hint) )
    ;   % Replacing what is not there yet is no mistake, if the pattern matches what takes its place.
        unmatched(Written),
        \+ matches(Written),
        idle_replacement(Written, Finding),
        finding_hint(Written, Finding, Hint)
    ;   swept(Written, Count),
        wide_replacement(Written, Count, Clauses, Finding),
        finding_hint(Written, Finding, Hint)
    ).

stored_hint(Clauses, Hint) :-
    (   typed_hint(none, Hint)
    ;   \+ has_bad_replace,
        new_clause_hint(Clauses, stored, Hint)
    ;   limit(10, new_predicate(_, _, Module, Written)),
        arg(1, Written, Fact),
        is_fact(Fact),
        once(near_predicate(Module, Fact, is_of_old_predicate(Module), Finding)),
        finding_hint(Written, Finding, Hint)
    ).

is_of_old_predicate(Module, Fact) :-
    functor(Fact, Name, Arity),
    \+ new_predicate(Name, Arity, Module, _).

with_undoing(hint(Code, Place, Cause, Fix), hint(Code, Place, Said, Fix)) :-
    string_concat(Cause, " It is stored as you wrote it: `forget` it, or `restore` the revision before this one.", Said).

%   One fact has taken the place of those of several subjects.
wide_replacement(written(Pattern, _, _, _, _), Count, Clauses, found(wide_replace, Pattern, Format, [Pattern, Count], whole(Narrow))) :-
    findall(Fact, ( member(written(Fact, _, _, _, _), Clauses), subsumes_term(Pattern, Fact) ), [Only]),
    copy_term(Pattern, Narrow),
    arg(1, Only, Subject),
    arg(1, Narrow, Subject),
    Format = "~w removed the facts of at least ~w subjects, and one has come in their place. If only that one was meant, \c
              `restore` the revision before this one, and use this `replace`.".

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

%!  forget_write is det.
forget_write :-
    forget_typed,
    retractall(unmatched(_)),
    retractall(has_bad_replace),
    retractall(swept(_, _)),
    retractall(new_predicate(_, _, _, _)).

hornbox_hint_events:hint_about(pattern(Label, Module, Pattern, Names), Hint) :-
    pattern_hint(Label, Module, Pattern, Names, Hint).
