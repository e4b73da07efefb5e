/** <module> Calls that found nothing, where that looks like a slip */

:- module(hornbox_misses,
          [ false_hint/1,               % -Hint
            true_hint/1                 % -Hint
          ]).
:- use_module(library(lists), [member/2, reverse/2]).
:- use_module(library(occurs), [sub_term/2]).
:- use_module(library(solution_sequences), [limit/2]).
:- use_module('../memory/decimals', [memory_decimals/2]).
:- use_module('../memory/memories', [addressed_module/1]).
:- use_module('../memory/indexes', [lookup_cost/2]).
:- use_module('../memory/predicates', [defining_module/3]).
:- use_module('../memory/tables/columns', [is_row/1]).
:- use_module('../analyse/steps', [body_step/2, comparison/3]).
:- use_module('../base/hint_events', [with_steps/2]).
:- use_module(mistakes, [mistake_hint/3]).
:- use_module(near_misses).
:- use_module(retrace, [retrace/4]).
:- use_module('../explain/spellings', [spelling_difference/3]).
:- use_module(wording, [finding_hint/3]).
:- use_module('../load/clauses/written').

%!  false_hint(-Hint) is nondet.
false_hint(Hint) :-
    question(Question),
    (   retraced_hint(Question, false, Hint)
    *-> true
    ;   % The walk may have ended before it came to them.
        written_parts(Question, _, Goal),
        subsumes_term((_, _), Goal),
        body_step(Goal, step(Part, [_|_], _)),
        part_hint(Question, Part, Hint)
    ).

retraced_hint(Question, Status, Hint) :-
    written_parts(Question, _, Goal),
    written_module(Question, Module),
    retrace(Module, Goal, Status, Latest),
    reverse(Latest, Events),
    with_steps(2000, limit(3, ( member(Site-What, Events), is_telling(Status, What) ))),
    event_hint(What, Site, Events, Question, Hint).

is_telling(false, What) :-
    What \= matched(_).
is_telling(true, missed(_, _, within)).
is_telling(true, noise(_, _)).
is_telling(true, mixed_dates(_, _)).

event_hint(missed(Module, Call, Where), Site, Events, Question, Hint) :-
    functor(Call, Name, Arity, _),
    (   near_miss(Module, Call, Miss)
    ->  Miss = respelt(_, [Asked-_|_]),
        blamed(Asked, Site, Question, Written)
    ;   Where == outside,
        \+ memberchk(_-matched(Name/Arity), Events),
        swapped_arguments(Module, Call, Miss),
        site_written(Site, Question, Written)
    ),
    written_parts(Written, _, Body),
    (   body_step(Body, step(Part, _, _)),
        strip_module(Part, _, Plain),
        \+ Plain \= Call
    ->  Missed = Plain
    ;   Miss = respelt(_, _),
        Missed = Body
    ),
    miss_finding(Written, Missed, Miss, Finding),
    finding_hint(Written, Finding, Hint).
event_hint(unequal(One, Other), Site, _, Question, Hint) :-
    site_written(Site, Question, Tester),
    (   member(Written, [Question, Tester]),
        member(Asked-Stored, [One-Other, Other-One]),
        mentions(Written, Asked)
    ->  Fix = with(Found, Stored),
        Written = written(Term, _, _, _, _),
        once(( sub_term(Found, Term), Found == Asked ))
    ;   Written-Asked-Stored = Tester-One-Other,
        Fix = text("Spell it one way wherever it is stored or asked for: ~w", [Stored])
    ),
    spelling_difference(Asked, Stored, Why),
    finding_hint(Written, found(near_miss, Asked, "A test compared ~w with ~w: ~w.", [Asked, Stored, '$text'(Why)], Fix), Hint).
event_hint(mixed_dates(Term, Text), Site, _, Question, Hint) :-
    site_written(Site, Question, Written),
    written_parts(Written, _, Body),
    Format = "A test put ~w and ~w in order. Prolog puts a term after any text, whatever their days.",
    Fix = text("Write both as date(Year, Month, Day), or both as 'YYYY-MM-DD'.", []),
    finding_hint(Written, found(near_miss, Body, Format, [Term, Text], Fix), Hint).
event_hint(noise(One, Other), Site, _, Question, Hint) :-
    addressed_module(Home),
    memory_decimals(Home, plain),
    site_written(Site, Question, Written),
    written_parts(Written, _, Body),
    Format = "A test compared ~w with ~w. They differ only because floats are rounded. With the line below in the \c
              program or the memory, decimals are exact.",
    finding_hint(Written, found(float_noise, Body, Format, [One, Other], text(":- decimals(exact).", [])), Hint).
event_hint(suspect(Evidence), Module:Clause, _, _, Hint) :-
    clause_written(Module, Clause, Written),
    mistake_hint(Written, Evidence, Hint),
    arg(1, Hint, Code),
    memberchk(Code, [unbound_test, reassignment, unevaluated_arithmetic]).

blamed(Asked, Site, Question, Written) :-
    (   mentions(Question, Asked)
    ->  Written = Question
    ;   site_written(Site, Question, Written)
    ).

mentions(written(Term, _, _, _, _), Value) :-
    once(( sub_term(Part, Term), Part == Value )).

site_written(goal, Question, Question).
site_written(Module:Clause, _, Written) :-
    once(clause_written(Module, Clause, Written)).

%!  true_hint(-Hint) is nondet.
%   A near miss under a negation or a count makes a goal true, with a wrong answer.
true_hint(Hint) :-
    question(Question),
    written_parts(Question, _, Goal),
    written_module(Question, Module),
    once(( body_step(Goal, step(Part, _, _)), ( passes_value_to_memory(Module, Part) ; compares_floats(Goal, Part) ) )),
    retraced_hint(Question, true, Hint).

compares_floats(Goal, Part) :-
    functor(Part, Name, 2, compound),
    comparison(Name, _, _),
    sub_term(Float, Goal),
    float(Float).

passes_value_to_memory(_, Row) :-
    is_row(Row),
    !,
    once(( get_dict(_, Row, Given), nonvar(Given) )).
passes_value_to_memory(Module, Goal) :-
    functor(Goal, Name, Arity, compound),
    ( Name == (:) ; defining_module(Module, Name/Arity, _) ),
    arg(_, Goal, Given),
    nonvar(Given).

part_hint(Question, Part, Hint) :-
    written_module(Question, Module),
    functor(Part, Name, Arity, compound),
    once(( arg(_, Part, Given), nonvar(Given) )),
    defining_module(Module, Name/Arity, Owner),
    lookup_cost(Owner:Part, small),
    \+ clause(Owner:Part, _),
    near_miss(Module, Part, Miss),
    miss_finding(Question, Part, Miss, Finding),
    finding_hint(Question, Finding, Hint).
