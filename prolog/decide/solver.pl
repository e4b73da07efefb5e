/** <module> Answers that make formulas true

The search takes a formula apart, and so fixes only the answers that it needs. Each step carries its
*causes*, an integer with a bit for each choice that led to it. A clash reports the causes of its two sides,
and the search then passes over every later choice that is not among them.
*/

:- module(hornbox_solver,
          [ satisfy/3,                  % +Formulas, +Options, -Result
            note_function/2,            % +Variable, :Lemma
            is_impossible/1,            % +Formula
            model_questions/2,          % +Model, -Questions
            model_truth/3,              % +Model, +Formula, -Truth
            model_number/3              % +Model, +Variable, -Number
          ]).
:- use_module(library(apply), [foldl/4, maplist/3]).
:- use_module(library(lists), [append/3, member/2]).
:- use_module(library(pairs), [pairs_values/2]).
:- use_module(elimination).
:- use_module(formulas).
:- use_module(notes).
:- use_module(sums, [scaled_terms/3]).

:- set_prolog_flag(optimise, true).

% state(Truths, Barred, Lowers, Uppers, Owners, Limits, Asked, Most, Progress) has
%   an argument for each formula in Truths, as Formula-Causes, and in Barred, for one that has been tried in vain;
%   an argument for each variable in Lowers and Uppers, as a limit, and in Owners, once its axiom counts;
%   the Limits that have several variables, and Asked, the questions so far as Questions-Causes;
%   and progress(Steps left, the causes of the last clash), which outlasts backtracking.

%!  satisfy(+Formulas, +Options, -Result) is det.
%   Result is model(Model); clash(Causes), with a bit for each position in Formulas that takes part; or
%   `unknown`. Options are most(Count) of questions, and budget(left(Steps)), which is changed in place.
satisfy(Formulas, Options, Result) :-
    ( memberchk(most(Most), Options) -> true ; Most = inf ),
    ( memberchk(budget(Budget), Options) -> true ; duplicate_term(left(300_000), Budget) ),
    refined(Formulas, Most-Budget, 60, Result).

%!  note_function(+Variable, :Lemma) is det.
%   Its axiom says only a part of what holds of Variable. Lemma(Model, Formula) gives more, if Model is wrong about it.
note_function(Variable, Lemma) :-
    ( noted(functions, Earlier) -> true ; Earlier = [] ),
    note(functions, [Variable-Lemma|Earlier]).

refined(Formulas, Limits, Rounds, Result) :-
    attempted(Formulas, Limits, Found),
    findall(Variable-Formula,
            ( Found = model(Model), noted(functions, Functions), member(Variable-Lemma, Functions), call(Lemma, Model, Formula) ),
            Lemmas),
    forall(member(Variable-Formula, Lemmas), add_axiom(Variable, Formula)),
    ( Lemmas == [] -> Result = Found ; succ(Fewer, Rounds) -> refined(Formulas, Limits, Fewer, Result) ; Result = unknown ).

attempted(Formulas, Most-Budget, Result) :-
    last_number(formula, Count),
    last_number(variable, Variables),
    Size is Count + 1,
    maplist(array, [Size, Size, Variables, Variables, Variables], [Truths, Barred, Lowers, Uppers, Owners]),
    arg(1, Budget, Steps),
    duplicate_term(progress(Steps, 0), Progress),
    duplicate_term(state(_, _, _, _, _, [], 0-0, Most, _), State),
    State = state(Truths, Barred, Lowers, Uppers, Owners, _, _, _, Progress),
    catch(searched(Formulas, State, Result), hornbox_out_of_steps, Result = unknown),
    arg(1, Progress, Left),
    nb_setarg(1, Budget, Left).

array(Size, Array) :-
    compound_name_arity(Array, array, Size).

searched(Formulas, State, Result) :-
    (   foldl(assume(State), Formulas, 1-([]-[]), Bit-Choices),
        search(Choices, Bit, State, Numbers)
    ->  State = state(Truths, _, Lowers, Uppers, _, _, Questions-_, _, _),
        Result = model(model(Truths, Lowers, Uppers, Numbers, Questions))
    ;   arg(9, State, progress(_, Causes)),
        Result = clash(Causes)
    ).

assume(State, Formula, Bit-Choices0, Next-Choices) :-
    make(Formula, Bit, State, Choices0, Choices),
    Next is Bit << 1.

%!  is_impossible(+Formula) is semidet.
%   Fails also when a short search cannot tell.
is_impossible(Formula) :-
    (   abs(Formula) =:= 1
    ->  Formula =:= -1
    ;   duplicate_term(left(20_000), Budget),
        satisfy([Formula], [budget(Budget)], clash(_))
    ).

clash(State, Causes) :-
    arg(9, State, Progress),
    Both is Causes,
    nb_setarg(2, Progress, Both),
    fail.

spend(State, Steps) :-
    arg(9, State, Progress),
    arg(1, Progress, Before),
    Left is Before - Steps,
    nb_setarg(1, Progress, Left),
    ( Left < 0 -> throw(hornbox_out_of_steps) ; true ).

%   Draws what follows with no choice. Choices are Soon-Late, and an axiom's come late, since any will mostly do.
make(Formula, Causes, State, Choices0, Choices) :-
    Number is abs(Formula),
    State = state(Truths, Barred, _, _, _, _, _, _, _),
    arg(Number, Truths, Truth),
    (   Number =:= 1
    ->  ( Formula =:= 1 -> Choices = Choices0 ; clash(State, Causes) )
    ;   nonvar(Truth)
    ->  Truth = Made-Earlier,
        ( Made =:= Formula -> Choices = Choices0 ; clash(State, Causes \/ Earlier) )
    ;   arg(Number, Barred, Bar),
        nonvar(Bar),
        Bar = Formula-Earlier
    ->  clash(State, Causes \/ Earlier)
    ;   Truth = Formula-Causes,
        spend(State, 1),
        noted(Number, formula(Definition, Questions, _, _)),
        unfold(Definition, Formula, Questions, Causes, State, Choices0, Choices)
    ).

unfold(all(Parts), Formula, _, Causes, State, Choices0, Choices) :-
    (   Formula > 0
    ->  make_all(Parts, Causes, State, Choices0, Choices)
    ;   negations(Parts, Ways),
        Choices0 = Soon-Late,
        Choices = [Ways-Causes|Soon]-Late
    ).
unfold(flag(Variable), _, Questions, Causes, State, Choices0, Choices) :-
    count_questions(Questions, Causes, State),
    take_axiom(Causes, State, Variable-1, Choices0, Choices).
unfold(at_most(Terms, Bound), Formula, Questions, Causes, State, Choices0, Choices) :-
    count_questions(Questions, Causes, State),
    foldl(take_axiom(Causes, State), Terms, Choices0, Choices),
    (   Formula > 0
    ->  Limit = limit(Terms, Bound, 0, Causes)
    ;   scaled_terms(-1, Terms, Opposite),
        (   are_integers(Terms)
        ->  Below is -Bound - 1,
            Limit = limit(Opposite, Below, 0, Causes)
        ;   Negative is -Bound,
            Limit = limit(Opposite, Negative, 1, Causes)
        )
    ),
    add_limit(Limit, State).

make_all([], _, _, Choices, Choices).
make_all([Part|Parts], Causes, State, Choices0, Choices) :-
    make(Part, Causes, State, Choices0, Choices1),
    make_all(Parts, Causes, State, Choices1, Choices).

count_questions(Questions, Causes, State) :-
    State = state(_, _, _, _, _, _, Asked0-Causes0, Most, _),
    Asked is Asked0 \/ Questions,
    (   Asked =:= Asked0
    ->  true
    ;   All is Causes0 \/ Causes,
        ( Most \== inf, popcount(Asked) > Most -> clash(State, All) ; setarg(7, State, Asked-All) )
    ).

take_axiom(Causes, State, Variable-_, Soon-Late0, Soon-Late) :-
    noted(variable(Variable), variable(_, _, Owner)),
    arg(5, State, Owners),
    arg(Owner, Owners, Taken),
    (   var(Taken),
        Taken = true,
        noted(axiom(Owner), Axiom)
    ->  make(Axiom, Causes, State, []-Late0, Own-Late1),
        append(Own, Late1, Late)
    ;   Late = Late0
    ).

add_limit(Limit, State) :-
    State = state(_, _, Lowers, Uppers, _, Limits, _, _, _),
    (   Limit = limit([Variable-Factor], Bound, Strict, Causes)
    ->  ( Factor > 0 -> Own-Opposite = Uppers-Lowers ; Own-Opposite = Lowers-Uppers ),
        arg(Variable, Opposite, Other),
        arg(Variable, Own, Known),
        (   nonvar(Other),
            Other = limit(_, Negative, AlsoStrict, Earlier),
            sign(Bound + Negative) < max(Strict, AlsoStrict)
        ->  clash(State, Causes \/ Earlier)
        ;   var(Known)
        ->  Known = Limit
        ;   Known = limit(_, Old, WasStrict, _),
            ( ( Old < Bound ; Old =:= Bound, WasStrict >= Strict ) -> true ; setarg(Variable, Own, Limit) )
        )
    ;   setarg(6, State, [Limit|Limits])
    ).

search([]-[], _, State, Numbers) :-
    !,
    State = state(_, _, Lowers, Uppers, _, Limits, _, _, _),
    findall(Limit,
            (   member(Limit, Limits)
            ;   member(limit(Terms, _, _, _), Limits),
                member(Variable-_, Terms),
                member(Side, [Lowers, Uppers]),
                arg(Variable, Side, Limit),
                nonvar(Limit)
            ),
            All),
    solved_limits(All, spend(State), Result),
    ( Result = clash(Causes) -> clash(State, Causes) ; Result = values(Numbers) ).
search([]-[Choice|Late], Bit, State, Numbers) :-
    !,
    search([Choice]-Late, Bit, State, Numbers).
search([Ways-Causes|Soon]-Late, Bit, State, Numbers) :-
    State = state(Truths, _, _, _, _, _, Asked-_, _, _),
    (   member(Way, Ways),
        Number is abs(Way),
        arg(Number, Truths, Truth),
        nonvar(Truth),
        Truth = Way-_
    ->  search(Soon-Late, Bit, State, Numbers)
    ;   with_costs(Ways, Asked, Costed),
        keysort(Costed, Sorted),
        pairs_values(Sorted, InOrder),
        try_ways(InOrder, Causes, Soon-Late, Bit, State, Numbers)
    ).

with_costs([], _, []).
with_costs([Way|Ways], Asked, [Cost-Way|Costed]) :-
    fewest_questions(Way, Questions),
    Cost is popcount(Questions \/ Asked),
    with_costs(Ways, Asked, Costed).

try_ways([Last], Causes, Choices0, Bit, State, Numbers) :-
    !,
    make(Last, Causes, State, Choices0, Choices),
    search(Choices, Bit, State, Numbers).
try_ways([Way|Ways], Causes, Choices0, Bit, State, Numbers) :-
    spend(State, 1),
    (   make(Way, Bit, State, Choices0, Choices),
        Next is Bit << 1,
        search(Choices, Next, State, Numbers)
    ->  true
    ;   State = state(_, Barred, _, _, _, _, _, _, progress(_, Clash)),
        Clash /\ Bit =\= 0,
        Others is Clash xor Bit,
        Number is abs(Way),
        ignore(arg(Number, Barred, Way-Others)),
        All is Causes \/ Others,
        try_ways(Ways, All, Choices0, Bit, State, Numbers)
    ).

%!  model_questions(+Model, -Questions) is det.
%   Those whose answers it needs.
model_questions(model(_, _, _, _, Questions), Questions).

%!  model_truth(+Model, +Formula, -Truth) is semidet.
%   Fails if the model leaves Formula open.
model_truth(model(Truths, _, _, _, _), Formula, Truth) :-
    Number is abs(Formula),
    ( Number =:= 1 -> Made = 1 ; arg(Number, Truths, Known), nonvar(Known), Known = Made-_ ),
    ( Made =:= Formula -> Truth = true ; Truth = false ).

%!  model_number(+Model, +Variable, -Number) is semidet.
%   Fails if the model leaves Variable free.
model_number(model(_, Lowers, Uppers, Numbers, _), Variable, Number) :-
    (   memberchk(Variable-Found, Numbers)
    ->  Number = Found
    ;   arg(Variable, Lowers, Below),
        arg(Variable, Uppers, Above),
        ( var(Below) -> Lower = none ; Below = limit(_, Negative, Strict, _), Least is -Negative, Lower = Least-Strict ),
        ( var(Above) -> Upper = none ; Above = limit(_, Most, AlsoStrict, _), Upper = Most-AlsoStrict ),
        Lower-Upper \== none-none,
        value_between(Variable, Lower, Upper, Number)
    ).
