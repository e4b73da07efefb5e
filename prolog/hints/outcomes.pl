/** <module> Hints for a goal that ran: from its answers, its `false`, or the limit that it met */

:- module(hornbox_outcomes, []).
:- use_module(library(apply), [include/3]).
:- use_module(library(lists), [member/2]).
:- use_module('../memory/errors/position', []).
:- use_module('../analyse/steps', [body_step/2, occurs_in/2]).
:- use_module('../analyse/forms', [standard_form/2]).
:- use_module('../base/hint_events', [found_hints/2, hint_about/2, hint_json/2, wants_hints/0]).
:- use_module(misses, [false_hint/1, true_hint/1]).
:- use_module(missing_cells, [missing_cells_hint/1]).
:- use_module(mistakes, [typed_hint/2]).
:- use_module(near_misses, [stored_name/5]).
:- use_module(new_clauses, [new_clause_hint/3, new_clauses/3]).
:- use_module(recursion, [recursion_hint/2]).
:- use_module(wording, [finding_hint/3, likely_domain/2, with_body/3]).
:- use_module('../load/clauses/written').

% The global variable hornbox_seen is seen(Count, Hashes, Signs), for the first answers.
% A sign is what answer_sign/4 gives.

hornbox_hint_events:hint_about(outcome(Status), Hint) :-
    outcome_hint(Status, Hint).

hornbox_hint_events:hint_about(typed, Hint) :-
    written_hint(Hint).

hornbox_hint_events:noticing(answer(Bindings, Text)) :-
    (   wants_hints,
        seen(Seen),
        Seen = seen(Count, Hashes, Signs),
        Count < 20
    ->  term_hash(Text, Hash),
        findall(Sign, ( answer_sign(Count, Hash-Hashes, Bindings, Sign), \+ memberchk(Sign, Signs) ), All, Signs),
        succ(Count, Next),
        nb_setval(hornbox_seen, seen(Next, [Hash|Hashes], All))
    ;   true
    ).

seen(Seen) :-
    (   nb_current(hornbox_seen, Kept)
    ->  Seen = Kept
    ;   Seen = seen(0, [], [])
    ).

answer_sign(_, Hash-Earlier, _, repeats) :-
    memberchk(Hash, Earlier).
answer_sign(0, _, Bindings, unlabelled(Names, Bounded)) :-
    \+ term_attvars(Bindings, []),
    findall(Name, ( member(Name=Value, Bindings), \+ sub_atom(Name, 0, _, _, '_'), unknowns(Value, [_|_]) ), Names),
    Names \== [],
    unknowns(Bindings, Unknowns),
    (   member(Unknown, Unknowns),
        clpfd:fd_size(Unknown, sup)
    ->  Bounded = false
    ;   Bounded = true
    ).
answer_sign(_, _, Bindings, Sign) :-
    member(Name=Value, Bindings),
    atom_length(Name, Length),
    Length >= 3,
    ( atom(Value) ; string(Value) ),
    (   atom_length(Value, Length),
        sub_atom_icasechk(Value, 0, Name)
    ->  Sign = own_name(Name, Value)
    ;   Sign = other_name(Name)
    ).

unknowns(Term, Unknowns) :-
    term_variables(Term, Variables),
    include(clpfd:fd_var, Variables, Unknowns).

%!  outcome_hint(+Status, -Hint) is nondet.
%   Status is `paused` while the goal may have more answers. Nothing is then run again.
outcome_hint(Status, Hint) :-
    (   written_hint(Hint)
    ;   missing_cells_hint(Hint)
    ;   Status == false
    ->  false_hint(Hint)
    ;   seen(seen(_, _, Signs)),
        member(Sign, Signs),
        sign_hint(Sign, Signs, Hint)
    ;   Status == true,
        ( true_hint(Hint) ; inner_name_hint(Hint) )
    ).

written_hint(Hint) :-
    (   typed_hint(none, Hint)
    ;   question(Question),
        written_module(Question, Module),
        new_clauses(Module, program, Clauses),
        new_clause_hint(Clauses, tried, Hint)
    ).

sign_hint(repeats, _, Hint) :-
    recursion_hint(repeats, Hint).
sign_hint(unlabelled(Names, Bounded), _, Hint) :-
    question(Question),
    written_parts(Question, _, Goal),
    findall('$VAR'(Name), member(Name, Names), Shown),
    Unknowns = '$VAR'('_Unknowns'),
    (   Bounded == true
    ->  Search = label(Unknowns),
        Format = "Constraints only narrow the values down, and there may be no solution at all. Label the variables to find out."
    ;   Search = (ins(Unknowns, Domain), label(Unknowns)),
        likely_domain(Question, Domain),
        Format = "Constraints only narrow the values down. To get values, give each variable a domain that fits, and label it."
    ),
    appended(Goal, (term_variables(Shown, Unknowns), Search), Mended),
    with_body(Question, Mended, Term),
    finding_hint(Question, found(unlabelled, Goal, Format, [], whole(Term)), Hint).
sign_hint(other_name(Name), Signs, Hint) :-
    question(Question),
    Question = written((?- Goal), Names, Module, _, _),
    memberchk(Name=Variable, Names),
    once(( memberchk(own_name(Name, Value), Signs)
         ; body_step(Goal, step(Part, _, _)), stored_name(Module, Part, Variable, Name, Value)
         )),
    Format = "~w starts with a capital, so it is a variable and matches anything. To ask about ~w, write the name.",
    finding_hint(Question, found(capitalised_name, Goal, Format, [Variable, Value], with(Variable, Value)), Hint).

%   Inside an aggregate, no answer shows what the variable has matched.
inner_name_hint(Hint) :-
    question(Question),
    Question = written((?- Goal), Names, _, _, _),
    term_singletons(Goal, Once),
    member(Name=Variable, Names),
    occurs_in(Variable, Once),
    once(( body_step(Goal, step(Part, _, _)), standard_form(Part, collect(_, _, Inner, _)), occurs_in(Variable, Inner) )),
    sign_hint(other_name(Name), [], Hint).

appended((First, Then), Last, Body) =>
    Body = (First, More),
    appended(Then, Last, More).
appended(Goal, Last, Body) =>
    Body = (Goal, Last).

hornbox_position:limit_hints(Running, Json) :-
    found_hints(limit_hint(Running), Hints),
    findall(Each, ( member(Hint, Hints), hint_json(Hint, Each) ), Json).

limit_hint(Running, Hint) :-
    ( recursion_hint(limit(Running), Hint) ; typed_hint(none, Hint) ).
