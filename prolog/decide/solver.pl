/** <module> Answers that make formulas true

The search takes a formula apart, and so fixes only the answers that it needs. Each step carries its
*causes*, an integer with a bit for each choice that led to it. A clash reports the causes of its two sides,
and the search then passes over every later choice that is not among them. It also learns a *nogood*: those
choices cannot hold together, however they come about.
*/

:- module(hornbox_solver,
          [ satisfy/3,                  % +Formulas, +Options, -Result
            note_function/2,            % +Variable, :Lemma
            note_price/2,               % +Owner, +Ways
            is_impossible/1,            % +Formula
            model_questions/2,          % +Model, -Questions
            model_truth/3,              % +Model, +Formula, -Truth
            model_number/3              % +Model, +Variable, -Number
          ]).
:- use_module(library(apply), [foldl/4, maplist/3]).
:- use_module(library(lists), [append/3, member/2, select/3]).
:- use_module(library(pairs), [pairs_values/2]).
:- use_module(library(option), [option/3]).
:- use_module(budget, [is_late/0]).
:- use_module(elimination).
:- use_module(formulas).
:- use_module(notes).
:- use_module(sums, [scaled_terms/3]).

:- set_prolog_flag(optimise, true).

% state(Truths, Learnt, Lowers, Uppers, Owners, Limits, Asked, Bounds, Progress, Changes, Prices) has
%   an argument for each formula in Truths, as Formula-Causes;
%   learnt(Marks, Nogoods, Chosen, First): a mark for each formula that is in a nogood, a trie of those, and the
%     choice of each bit from First on;
%   an argument for each variable in Lowers and Uppers, as a limit, and in Owners, once its axiom counts;
%   the Limits that have several variables; Asked and Changes, the questions and the count so far, with their causes;
%   bounds(Most questions, Avoided ones, Most changes, the cause that stands for that);
%   progress(Steps left, the causes of the last clash), which outlasts backtracking; and the Prices yet to be chosen.

%!  satisfy(+Formulas, +Options, -Result) is det.
%   Result is model(Model); clash(Causes), with a bit for each position in Formulas that takes part, and the next
%   bit if `most_changes` does; or `unknown`. Options are most(Count) of questions, without(Questions),
%   most_changes(Count), and budget(left(Steps)), which is changed in place.
satisfy(Formulas, Options, Result) :-
    option(most(Most), Options, inf),
    option(without(Avoided), Options, 0),
    option(most_changes(Changes), Options, inf),
    ( memberchk(budget(Budget), Options) -> true ; duplicate_term(left(300_000), Budget) ),
    length(Formulas, Count),
    Cause is 1 << Count,
    refined(Formulas, bounds(Most, Avoided, Changes, Cause)-Budget, 60, Result).

%!  note_price(+Owner, +Ways:list) is det.
%   A model that needs a variable of Owner has one of Ways too. They are tried in order, before any other choice.
note_price(Owner, Ways) :-
    note(price(Owner), Ways).

%!  note_function(+Variable, :Lemma) is det.
%   Its axiom says only a part of what holds of Variable. If Model is wrong about it, Lemma(Model, Formula, Same)
%   gives more, and the formula under which its arguments are as in Model.
note_function(Variable, Lemma) :-
    ( noted(functions, Earlier) -> true ; Earlier = [] ),
    note(functions, [Variable-Lemma|Earlier]).

refined(Formulas, Limits, Rounds, Result) :-
    attempted(Formulas, Limits, Found),
    lemmas(Found, Sames),
    (   Sames == []
    ->  Result = Found
    ;   % A search that is left free mostly runs on to arguments of which nothing is known yet.
        all_of(Sames, Same),
        append(Formulas, [Same], Pinned),
        pinned(Pinned, Limits, 4, Model)
    ->  Result = Model
    ;   succ(Fewer, Rounds)
    ->  refined(Formulas, Limits, Fewer, Result)
    ;   Result = unknown
    ).

pinned(Formulas, Limits, Rounds, Model) :-
    attempted(Formulas, Limits, Found),
    Found = model(_),
    lemmas(Found, Sames),
    ( Sames == [] -> Model = Found ; succ(Fewer, Rounds), pinned(Formulas, Limits, Fewer, Model) ).

lemmas(Found, Sames) :-
    findall(Same,
            ( Found = model(Model), noted(functions, Functions), member(Variable-Lemma, Functions),
              call(Lemma, Model, Formula, Same), add_axiom(Variable, Formula) ),
            Sames).

attempted(Formulas, Bounds-Budget, Result) :-
    last_number(formula, Count),
    last_number(variable, Variables),
    length(Formulas, Given),
    Size is Count + 1,
    First is Given + 1,
    Levels is Size + First,
    maplist(array, [Size, Size, Levels, Variables, Variables, Variables], [Truths, Marks, Chosen, Lowers, Uppers, Owners]),
    trie_new(Nogoods),
    arg(1, Budget, Steps),
    duplicate_term(progress(Steps, 0), Progress),
    duplicate_term(state(_, _, _, _, _, [], 0-0, Bounds, _, 0-0, []), State),
    State = state(Truths, learnt(Marks, Nogoods, Chosen, First), Lowers, Uppers, Owners, _, _, _, Progress, _, _),
    catch(searched(Formulas, First, State, Result), hornbox_out_of_steps, Result = unknown),
    trie_destroy(Nogoods),
    arg(1, Progress, Left),
    nb_setarg(1, Budget, Left).

array(Size, Array) :-
    compound_name_arity(Array, array, Size).

searched(Formulas, Level, State, Result) :-
    (   foldl(assume(State), Formulas, 1-([]-[]), _-Choices),
        search(Choices, Level, State, Numbers)
    ->  State = state(Truths, _, Lowers, Uppers, _, _, Questions-_, _, _, _, _),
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
    ( ( Left < 0 ; Left >> 10 =\= Before >> 10, is_late ) -> throw(hornbox_out_of_steps) ; true ).

%   Draws what follows with no choice. Choices are Soon-Late, and an axiom's come late, since any will mostly do.
make(Formula, Causes, State, Choices0, Choices) :-
    Number is abs(Formula),
    State = state(Truths, learnt(Marks, Nogoods, _, _), _, _, _, _, _, _, _, _, _),
    arg(Number, Truths, Truth),
    (   Number =:= 1
    ->  ( Formula =:= 1 -> Choices = Choices0 ; clash(State, Causes) )
    ;   nonvar(Truth)
    ->  Truth = Made-Earlier,
        ( Made =:= Formula -> Choices = Choices0 ; clash(State, Causes \/ Earlier) )
    ;   arg(Number, Marks, Mark),
        nonvar(Mark),
        trie_gen(Nogoods, nogood(Formula, Others), Given),
        causes_of(Others, Truths, Given, Earlier)
    ->  clash(State, Causes \/ Earlier)
    ;   Truth = Formula-Causes,
        spend(State, 1),
        noted(Number, formula(Definition, Questions, _, _)),
        unfold(Definition, Formula, Questions, Causes, State, Choices0, Choices)
    ).

causes_of([], _, Causes, Causes).
causes_of([Formula|Formulas], Truths, Causes0, Causes) :-
    Number is abs(Formula),
    arg(Number, Truths, Truth),
    nonvar(Truth),
    Truth = Formula-Own,
    Causes1 is Causes0 \/ Own,
    causes_of(Formulas, Truths, Causes1, Causes).

unfold(change(_), Formula, _, Causes, State, Choices, Choices) :-
    (   Formula > 0
    ->  State = state(_, _, _, _, _, _, _, bounds(_, _, Most, Cause), _, Count0-Causes0, _),
        Count is Count0 + 1,
        All is Causes0 \/ Causes,
        ( Most \== inf, Count > Most -> clash(State, All \/ Cause) ; setarg(10, State, Count-All) )
    ;   true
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
    State = state(_, _, _, _, _, _, Asked0-Causes0, bounds(Most, Avoided, _, _), _, _, _),
    Asked is Asked0 \/ Questions,
    (   Asked =:= Asked0
    ->  true
    ;   Questions /\ Avoided =\= 0
    ->  clash(State, Causes)
    ;   All is Causes0 \/ Causes,
        ( Most \== inf, popcount(Asked) > Most -> clash(State, All) ; setarg(7, State, Asked-All) )
    ).

take_axiom(Causes, State, Variable-_, Soon-Late0, Soon-Late) :-
    noted(variable(Variable), variable(_, _, Owner)),
    arg(5, State, Owners),
    arg(Owner, Owners, Taken),
    (   var(Taken),
        Taken = true
    ->  ( noted(price(Owner), Ways) -> arg(11, State, Prices), setarg(11, State, [Ways-Causes|Prices]) ; true ),
        ( noted(axiom(Owner), Axiom) -> make(Axiom, Causes, State, []-Late0, Own-Late1), append(Own, Late1, Late) ; Late = Late0 )
    ;   Late = Late0
    ).

add_limit(Limit, State) :-
    State = state(_, _, Lowers, Uppers, _, Limits, _, _, _, _, _),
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

search(Choices, Level, State, Numbers) :-
    arg(11, State, [Ways-Causes|Prices]),
    !,
    setarg(11, State, Prices),
    ( has_true(Ways, State) -> search(Choices, Level, State, Numbers) ; try_ways(Ways, Causes, Choices, Level, State, Numbers) ).
search([]-[], _, State, Numbers) :-
    !,
    State = state(_, _, Lowers, Uppers, _, Limits, _, _, _, _, _),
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
search([]-[Choice|Late], Level, State, Numbers) :-
    !,
    search([Choice]-Late, Level, State, Numbers).
search([Ways-Causes|Soon]-Late, Level, State, Numbers) :-
    (   has_true(Ways, State)
    ->  search(Soon-Late, Level, State, Numbers)
    ;   arg(7, State, Asked-_),
        with_costs(Ways, Asked, Costed),
        keysort(Costed, Sorted),
        pairs_values(Sorted, InOrder),
        try_ways(InOrder, Causes, Soon-Late, Level, State, Numbers)
    ).

has_true([Way|Ways], State) :-
    arg(1, State, Truths),
    Number is abs(Way),
    arg(Number, Truths, Truth),
    ( nonvar(Truth), Truth = Way-_ -> true ; has_true(Ways, State) ).

with_costs([], _, []).
with_costs([Way|Ways], Asked, [Cost-Way|Costed]) :-
    fewest_questions(Way, Questions),
    Cost is popcount(Questions \/ Asked),
    with_costs(Ways, Asked, Costed).

try_ways([Last], Causes, Choices0, Level, State, Numbers) :-
    !,
    make(Last, Causes, State, Choices0, Choices),
    search(Choices, Level, State, Numbers).
try_ways([Way|Ways], Causes, Choices0, Level, State, Numbers) :-
    spend(State, 1),
    Bit is 1 << Level,
    arg(2, State, Learnt),
    (   arg(3, Learnt, Chosen),
        arg(Level, Chosen, Way),
        make(Way, Bit, State, Choices0, Choices),
        Next is Level + 1,
        search(Choices, Next, State, Numbers)
    ->  true
    ;   arg(9, State, progress(_, Clash)),
        Clash /\ Bit =\= 0,
        Others is Clash xor Bit,
        learn(Way, Others, Learnt),
        All is Causes \/ Others,
        try_ways(Ways, All, Choices0, Level, State, Numbers)
    ).

%   Any member of a short nogood may be the last to come. A long one is kept for its latest choice only.
learn(Way, Causes, learnt(Marks, Nogoods, Chosen, First)) :-
    Given is Causes /\ ((1 << First) - 1),
    Choices is Causes xor Given,
    chosen(Choices, Chosen, Earlier),
    forall(( popcount(Choices) < 4 -> select(Formula, [Way|Earlier], Others) ; Formula-Others = Way-Earlier ),
           ( Number is abs(Formula), nb_setarg(Number, Marks, true), trie_update(Nogoods, nogood(Formula, Others), Given) )).

chosen(Bits, Chosen, Ways) :-
    (   Bits =:= 0
    ->  Ways = []
    ;   Level is msb(Bits),
        arg(Level, Chosen, Way),
        Rest is Bits xor (1 << Level),
        Ways = [Way|More],
        chosen(Rest, Chosen, More)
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
