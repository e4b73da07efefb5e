/** <module> Semicolons and variables that reach further, or less far, than was meant */

:- module(hornbox_scope_mistakes,
          [ precedence_mistake/3,       % +Body, +Written, -Finding
            scope_mistake/3             % +Step, +Written, -Finding
          ]).
:- use_module(library(apply), [exclude/3, foldl/4, include/3, maplist/3, partition/4]).
:- use_module(library(lists), [append/2, append/3, member/2]).
:- use_module(library(occurs), [sub_term/2]).
:- use_module('../analyse/steps').
:- use_module('../memory/tables/columns', [is_row/1]).
:- use_module(wording).
:- use_module('../load/clauses/written').
:- use_module(bindings, [is_unbound/3, passed_argument/5]).
:- use_module('../analyse/forms', [conjunction/2, conjuncts/2]).

%!  precedence_mistake(+Body, +Written, -Finding) is semidet.
%   For a `;` that is not in parentheses, and whose neighbours look like the two alternatives.
precedence_mistake(Body, Written, found(precedence, If, Format, [Search], whole(Term))) :-
    subsumes_term((_, _ -> _ ; _), Body),
    Body = (If -> Then ; Else),
    part_layout(Written, Body, term_position(_, _, _, _, _)),
    part_layout(Written, If, term_position(_, _, _, _, _)),
    conjuncts(If, [Search|Later]),
    written_module(Written, Module),
    has_only_facts(Module, Search),
    once(append(Earlier, [Test], [Search|Later])),
    functor(Test, Name, 2),
    once(( comparison(Name, _, _) ; comparison(_, _, Name) )),
    append(Earlier, [(Test -> Then ; Else)], Goals),
    conjunction(Goals, Mended),
    with_body(Written, Mended, Term),
    Format = "With no parentheses, all before `->` is the condition. So `~w` is tried only until one answer passes, and the \c
              `;` branch is taken also where it has no answer at all.".
precedence_mistake(Body, Written, Finding) :-
    subsumes_term((_ ; _), Body),
    Body = (Left ; Right),
    \+ ( plain_arrow(Left) ; plain_arrow(Right) ),
    conjuncts(Left, LeftGoals),
    once(append(Earlier, [Either], LeftGoals)),
    alternatives(Right, Or, Later),
    Earlier-Later \== []-[],
    (   shares_local_variable(Written, Earlier, Right)
    ->  true
    ;   look_alike(Either, Or, Earlier, Later),
        is_on_one_line(Written, Body)
    ),
    \+ part_layout(Written, Body, parentheses_term_position(_, _, _)),
    \+ ( member(Side, [Left, Right]), subsumes_term((_, _), Side),
         part_layout(Written, Side, parentheses_term_position(_, _, _)) ),
    append([Earlier, [(Either ; Or)], Later], Goals),
    conjunction(Goals, Mended),
    with_body(Written, Mended, Term),
    Finding = found(precedence, Right,
                    "`;` binds more loosely than `,`, so `~w` is one whole alternative, and `~w` the other. \c
                     If only the goals beside the `;` are alternatives, put them in parentheses.",
                    [Left, Right], whole(Term)).

plain_arrow(Body) :-
    nonvar(Body),
    (   Body = (Left ; Right)
    ->  ( plain_arrow(Left) ; plain_arrow(Right) )
    ;   memberchk(Body, [(_ -> _), (_ *-> _)])
    ).

alternatives((Single ; More), Or, Later) =>
    \+ subsumes_term((_, _), Single),
    Or = (Single ; Rest),
    alternatives(More, Rest, Later).
alternatives(Last, Or, Later) =>
    conjuncts(Last, [Or|Later]).

%   The right side tests a variable that only the left side gives a value.
shares_local_variable(Written, Earlier, Right) :-
    written_parts(Written, Head, _),
    term_variables(Right, Variables),
    member(Variable, Variables),
    \+ occurs_in(Variable, Head),
    binder(Earlier, Variable, _),
    (   \+ binder([Right], Variable, _)
    ;   Head \== [],
        term_singletons(Right, Once),
        occurs_in(Variable, Once)
    ),
    !.

look_alike(Either, Or, Earlier, Later) :-
    term_variables(Either, Some),
    term_variables(Or, Others),
    sort(Some, Sorted),
    sort(Others, Same),
    Sorted == Same,
    Sorted \== [],
    % As in the rule for leap years.
    \+ forall(( member(Goal, Earlier) ; member(Goal, Later) ), ( functor(Goal, Test, _, _), comparison(Test, _, _) )),
    (   ( Earlier == [] ; Later == [] )
    ->  true
    ;   once(plain_goal([Or], First)),
        functor(Either, Name, Arity, _),
        functor(First, Name, Arity, _)
    ).

%   A `;` on a line of its own, or at the start of one, sets whole alternatives apart on purpose.
is_on_one_line(Written, Body) :-
    (   part_layout(Written, Body, term_position(_, _, _, _, [Left, Right]))
    ->  arg(2, Left, End),
        arg(1, Right, Start),
        Length is Start - End,
        written_text(Written, Text),
        sub_string(Text, End, Length, _, Between),
        split_string(Between, ";", " \t", [Before, _]),
        \+ sub_string(Before, _, _, _, "\n")
    ;   \+ written_text(Written, _)
    ).

%!  scope_mistake(+Step, +Written, -Finding) is semidet.
scope_mistake(step(Goal, Before, After), Written, Finding) :-
    compound(Goal),
    (   memberchk(Goal, [setof(Template, Inner, _), bagof(Template, Inner, _), aggregate(Template, Inner, _)])
    ->  ( summed_set(Goal, After, Found) -> Finding = Found ; free_variables(Goal, Before, Template, Inner, Written, Finding) )
    ;   Goal = aggregate_all(_, _, _)
    ->  once(( summed_set(Goal, After, Finding) ; unknown_aggregate(Goal, Written, Finding) ; ungrouped(step(Goal, Before, After), Written, Finding) ))
    ;   Goal = findall(Template, Inner, _)
    ->  idle_template(Goal, Template, Before-Inner, Written, Finding)
    ;   arg(1, Goal, Lambda),
        subsumes_term(_>>_, Lambda)
    ->  copied_variables(step(Goal, Before, After), Lambda, Written, Finding)
    ).

free_variables(Goal, Before, Template, Inner, Written, Finding) :-
    Written = written(Term, _, _, _, _),
    quantified(Inner, Quantified, Search),
    replaced(Term, Inner, [], Outside),
    term_variables(Search, Variables),
    include(is_forgotten(Written, Search, Template-Quantified-Outside), Variables, Free),
    Free = [First|_],
    Goal =.. [Name, _, _, Result],
    (   member(Kept, Variables),
        \+ occurs_in(Kept, Template-Quantified-Free),
        \+ binder(Before, Kept, _),
        written_parts(Written, Head, _),
        ( Head == [] ; Name == aggregate )
    ->  with_quantifiers(Free, Inner, Written, Whole),
        Mended =.. [Name, Template, Whole, Result]
    ;   Name == aggregate
    ->  Mended = aggregate_all(Template, Search, Result)
    ;   Name == bagof
    ->  Mended = findall(Template, Search, Result)
    ;   new_variable(Written, 'Unsorted', Found),
        Mended = (findall(Template, Search, Found), sort(Found, Result))
    ),
    Finding = found(free_variable, Goal,
                    "~w/3 gives a separate result for each value of ~w, so each has only a part. A variable that is not \c
                     to part the results needs a name, and `Name^` before the goal.",
                    [Name, First], with(Goal, Mended)).

with_quantifiers(Variables, Goal, Written, Whole) :-
    foldl(with_quantifier(Written), Variables, Goal-1, Whole-_).

with_quantifier(Written, Variable, Goal0-Count, (Named^Goal)-Next) :-
    Next is Count + 1,
    (   variable_name(Written, Variable, _)
    ->  Named-Goal = Variable-Goal0
    ;   atom_concat('_Any', Count, Stem),
        new_variable(Written, Stem, Named),
        replaced(Goal0, Variable, Named, Goal)
    ).

summed_set(Goal, After, found(summed_set, Goal, Format, [], with(Goal, findall(Template, Search, List)))) :-
    ( Goal = setof(Template, Inner, List) ; Goal = aggregate_all(Set, Inner, List), subsumes_term(set(_), Set), Set = set(Template) ),
    plain_goal(After, Summing),
    memberchk(Summing, [sum_list(Summed, _), sumlist(Summed, _)]),
    Summed == List,
    quantified(Inner, _, Search),
    Format = "A set has each value once, so two equal amounts count as one in the sum. findall/3 keeps both.".

unknown_aggregate(Goal, Written, found(not_an_aggregate, Goal, Format, [Name], with(Goal, Mended))) :-
    Goal = aggregate_all(Template, Search, Result),
    compound(Template),
    compound_name_arguments(Template, Name, [Value]),
    memberchk(Name, [avg, average, mean]),
    maplist(new_variable(Written), ['_Sum', '_Count'], [Sum, Count]),
    Mended = (aggregate_all(sum(Value), Search, Sum), aggregate_all(count, Search, Count), Result is Sum / Count),
    Format = "aggregate_all/3 has no ~w. Divide the sum by the count.".

idle_template(Goal, Template, Others, Written, found(misspelled_variable, Goal, Format, [Template], text(Advice, [Template]))) :-
    var(Template),
    variable_name(Written, Template, Name),
    \+ sub_atom(Name, 0, _, _, '_'),
    written_parts(Written, Head, _),
    \+ occurs_in(Template, Head-Others),
    Format = "~w is collected, but the goal beside it does not have that variable, so the list has no values.",
    Advice = "Write the variable of that goal in the place of ~w".

%   A variable that is used afterwards, or has a name beside one that has none, was meant to part the results.
ungrouped(step(Goal, Before, After), Written, found(ungrouped, Goal, Format, [Key], with(Goal, aggregate(Template, Whole, Result)))) :-
    Goal = aggregate_all(Template, Search, Result),
    written_parts(Written, [], _),
    term_variables(Search, Variables),
    exclude(is_within(Template-Before), Variables, Own),
    partition(is_shown(Written), Own, [Key], Others),
    (   plain_goal(After, Later),
        occurs_in(Key, Later),
        \+ ( Later = aggregate_all(_, _, _) ; Later = findall(_, _, _) ; binder([Later], Key, _) )
    ;   ( is_row(Search) -> Template \== count ; Others = [_|_] ),
        term_singletons(Search, Once),
        occurs_in(Key, Once)
    ),
    with_quantifiers(Others, Search, Written, Whole),
    Format = "aggregate_all/3 gives one result for all, and leaves ~w unbound. For a result for each, use aggregate/3.".

is_within(Term, Variable) :-
    occurs_in(Variable, Term).

is_shown(Written, Variable) :-
    variable_name(Written, Variable, Name),
    \+ sub_atom(Name, 0, _, _, '_').

quantified(Some^Inner, Quantified, Search) =>
    Quantified = Some-More,
    quantified(Inner, More, Search).
quantified(Inner, Quantified, Search) =>
    Quantified-Search = []-Inner.

%   A named variable of the request's goal is shown in each answer, so grouping by it is plain to see.
is_forgotten(Written, Search, Known, Variable) :-
    \+ occurs_in(Variable, Known),
    \+ ( written_parts(Written, [], _), is_shown(Written, Variable) ),
    once(binder([Search], Variable, _)).

copied_variables(step(Goal, Before, After), Lambda, Written, Finding) :-
    Lambda = (Left>>Body),
    written_parts(Written, Head, _),
    term_variables(Body, Variables),
    Goal =.. [_, _|Arguments],
    include(is_shared(Left, Head-Before-After-Arguments), Variables, Shared),
    include(is_open_in(Written, Before, Body), Shared, [First|More]),
    (   subsumes_term(_/_, Left)
    ->  Left = Free0/Parameters,
        foldl(also_free, [First|More], Free0, Free)
    ;   Parameters = Left,
        foldl(also_free, More, First, Free)
    ),
    Finding = found(lambda_copy, Goal,
                    "A lambda works on a copy of ~w, which has no value yet, so what it binds or constrains is lost. \c
                     Name it before a `/` to share it.",
                    [First], with(Lambda, {Free}/Parameters>>Body)).

also_free(Variable, Free, (Free, Variable)).

is_shared(Declared, Outside, Variable) :-
    \+ occurs_in(Variable, Declared),
    occurs_outside_lambdas(Variable, Outside).

occurs_outside_lambdas(Variable, Term) :-
    (   compound(Term)
    ->  \+ subsumes_term(_>>_, Term),
        once(( arg(_, Term, Argument), occurs_outside_lambdas(Variable, Argument) ))
    ;   Term == Variable
    ).

is_open_in(Written, Before, Body, Variable) :-
    (   is_unbound(Written, Before, Variable)
    ->  true
    ;   once(( plain_goal([Body], Goal), is_constraint(Goal), occurs_in(Variable, Goal) )),
        may_be_constrained(Written, Before, Variable, 4)
    ).

%   Variable is, or comes from, one that has constraints and is not labelled yet.
may_be_constrained(Written, Before, Variable, Depth) :-
    succ(Less, Depth),
    written_parts(Written, Head, Body),
    \+ ( binder(Before, Variable, Goal), gives_value(Written, Goal, Variable) ),
    (   body_step(Body, step(Goal, _, _)),
        memberchk(Goal, [in(Unknowns, _), ins(Unknowns, _), label(Unknowns), labeling(_, Unknowns)]),
        occurs_in(Variable, Unknowns)
    ;   binder(Before, Variable, Goal),
        (   is_constraint(Goal)
        ;   sub_term(Other, Goal),
            var(Other),
            Other \== Variable,
            may_be_constrained(Written, Before, Other, Less)
        )
    ;   \+ binder(Before, Variable, _),
        (   question(_)
        ->  passed_argument(Head, Variable, Caller, Earlier, Argument),
            var(Argument),
            may_be_constrained(Caller, Earlier, Argument, Less)
        ;   true
        )
    ),
    !.

gives_value(Written, Goal, Variable) :-
    (   memberchk(Goal, [Value is _, length(_, Value), between(_, _, Value), label(Value), labeling(_, Value)])
    ->  occurs_in(Variable, Value)
    ;   Goal = (Left = Right)
    ->  ( ground(Left) ; ground(Right) )
    ;   written_module(Written, Module),
        has_only_facts(Module, Goal)
    ).
