/** <module> Tests that come before their variables have values */

:- module(hornbox_order_mistakes,
          [ order_mistake/4             % +Step, +Written, +Evidence, -Finding
          ]).
:- use_module(library(apply), [exclude/3, include/3]).
:- use_module(library(lists), [append/3, member/2]).
:- use_module(library(occurs), [occurrences_of_var/3]).
:- use_module('../analyse/steps').
:- use_module(wording, [with_body/3]).
:- use_module('../load/clauses/written').
:- use_module(bindings, [is_unbound/3]).
:- use_module('../analyse/forms', [conjunction/2, conjuncts/2]).

%!  order_mistake(+Step, +Written, +Evidence, -Finding) is semidet.
%   Evidence is what a run showed: `instantiation_error`, `unbound_test` within this clause, or `none`.
order_mistake(Step, Written, Evidence, Finding) :-
    Step = step(Goal, _, _),
    (   negative_test(Goal, Effect)
    ->  once(early_test(Step, Effect, Written, Evidence, Finding))
    ;   operands(Goal, Operands)
    ->  once(early_arithmetic(Step, Operands, Written, Evidence, Finding))
    ).

negative_test(\+ Goal, "asks whether there is no such value at all") :-
    callable(Goal),
    \+ memberchk(Goal, [\+ _, var(_), nonvar(_), ground(_), atom(_), atomic(_), number(_), integer(_), is_list(_)]).
negative_test(not(Goal), Effect) :-
    negative_test(\+ Goal, Effect).
negative_test(_ \= _, "fails, since it could still be equal").
negative_test(_ \== _, "succeeds, whatever it becomes later").

operands(_ is Expression, Expression).
operands(Goal, Goal) :-
    functor(Goal, Name, 2, _),
    comparison(Name, _, _).

early_test(Step, Effect, Written, Evidence, found(unbound_test, Goal, Format, [Variable, Goal, '$text'(Effect)], Fix)) :-
    Step = step(Goal, Before, After),
    written_parts(Written, Head, _),
    term_variables(Goal, Variables),
    member(Variable, Variables),
    \+ binder(Before, Variable, _),
    % A negation may search for a value by itself, under a name that the clause uses again later.
    \+ ( \+ occurs_in(Variable, Head), occurrences_of_var(Variable, Goal, Count), Count > 1 ),
    (   binder(After, Variable, _)
    ->  ( Evidence == unbound_test ; is_unbound(Written, Before, Variable) ; could_generate(Written, Step) ),
        moved(Written, Goal, Variables, Fix)
    ;   occurs_in(Variable, Head),
        Goal \= (_ \== _),
        ( Evidence == unbound_test ; question(_), is_unbound(Written, Before, Variable) ),
        Fix = text("First call a predicate that lists the candidates, as in: candidate(~w), ~w", [Variable, Goal])
    ),
    Format = "When ~w is still unbound, `~w` ~w. Put the test after the goals that give it a value.".

%   With no goal to go by: facts right after the test would list all its variables, so the rule is meant to.
could_generate(Written, step(Goal, [], After)) :-
    \+ question(_),
    written_module(Written, Module),
    term_variables(Goal, Variables),
    written_parts(Written, Head, _),
    forall(( member(Variable, Variables), occurs_in(Variable, Head) ),
           ( binder(After, Variable, Later), has_only_facts(Module, Later) )).

early_arithmetic(step(Goal, Before, After), Operands, Written, Evidence, Finding) :-
    term_variables(Operands, Variables),
    member(Variable, Variables),
    written_parts(Written, Head, _),
    (   Evidence == instantiation_error
    ->  true
    ;   \+ occurs_in(Variable, Head-Before),
        binder(After, Variable, _)
    ),
    (   is_unbound(Written, Before, Variable),
        binder(After, Variable, Later),
        \+ is_constraint(Later)
    ->  moved(Written, Goal, Variables, Fix),
        Format = "~w is still unbound in `~w`. Goals run from left to right, so reorder them."
    ;   binder(Before, Variable, Earlier),
        is_constraint(Earlier),
        forall(binder(Before, Variable, Other), ( is_constraint(Other) ; subsumes_term(_ = _, Other) ))
    ->  constraint_for(Goal, Constraint),
        Fix = with(Goal, Constraint),
        Format = "~w has a domain and no value yet, and `~w` needs one. Use the constraint instead, or label first."
    ;   is_unbound(Written, Before, Variable),
        constraint_for(Goal, Constraint),
        Constraint =.. [Name, Left, Right],
        Fix = text(":- use_module(library(clpfd)).  % in `program`, and then: ~w ~w ~w", [Left, '$text'(Name), Right]),
        Format = "Nothing gives ~w a value before `~w`, which cannot solve for it. CLP(FD) can, for integers."
    ),
    Finding = found(unbound_arithmetic, Goal, Format, [Variable, Goal], Fix).

constraint_for(Goal, Constraint) :-
    Goal =.. [Name, Left, Right],
    (   Name == is
    ->  Twin = #=
    ;   comparison(Name, Twin, _)
    ),
    Constraint =.. [Twin, Left, Right].

%   To just after the goal by which all its variables have had their turn.
moved(Written, Goal, Variables, Fix) :-
    written_parts(Written, _, Body),
    conjuncts(Body, Goals),
    exclude(same_term(Goal), Goals, Others),
    include(is_bound_by(Others), Variables, Needed),
    (   Others \== Goals,
        append(First, Later, Others),
        forall(member(Variable, Needed), is_bound_by(First, Variable))
    ->  append(First, [Goal|Later], Reordered),
        conjunction(Reordered, Mended),
        with_body(Written, Mended, Term),
        Fix = whole(Term)
    ;   Fix = text("Move `~w` to the end of its branch.", [Goal])
    ).

is_bound_by(Goals, Variable) :-
    once(binder(Goals, Variable, _)).
