/** <module> Gaps, conflicts and dead rules of a decision, over all cases

A *gap* is a case with no value, a *conflict* one with two, and a *dead rule* gives a value in no case.
*/

:- module(hornbox_flaws,
          [ decision_problem/2          % +Home, -Problem
          ]).
:- use_module(library(apply), [foldl/4, foldl/5, maplist/3, partition/4]).
:- use_module(library(lists), [append/3, list_to_set/2, member/2]).
:- use_module(library(occurs), [sub_term/2]).
:- use_module(library(solution_sequences), [limit/2]).
:- use_module('../analyse/inputs', [decision_input/4]).
:- use_module('../explain/citations', [cite/3]).
:- use_module('../explain/outline', [clause_text/3]).
:- use_module('../explain/words', [listed_words/3, value_text/2]).
:- use_module('../memory/declared/vocabulary', [decision_modes/3, decision_name/2]).
:- use_module('../memory/errors/errors', [describe_error/4]).
:- use_module('../memory/memories', [module_home/2]).
:- use_module('../memory/predicates', [memory_predicate/3]).
:- use_module('../memory/tables/decisions', [decision_table/2, row_name/2, test_goal/4]).
:- use_module('../memory/tables/own_clauses', [own_clause/3]).
:- use_module(budget).
:- use_module(cases).
:- use_module(edits, [under_edits/2]).
:- use_module(evaluation, [any_answer/2, clause_cases/3, evaluate/5, merged/3]).
:- use_module(formulas).
:- use_module(notes).
:- use_module(questions, [with_arguments/4]).
:- use_module(reply, [doubt_text/2]).
:- use_module(solver, [satisfy/3]).
:- use_module(unknowns).
:- use_module(verdicts, [in_passes/3]).

% A job is job(Owner:Head, Positions, Inputs, Severity). Head has the Inputs at those Positions.

%!  decision_problem(+Home, -Problem) is nondet.
%   Problem is problem(Severity, Kind, Citation, about(Message, Citations, Case)), and Case has pairs.
decision_problem(Home, problem(error, unknown_predicate, none, Message)) :-
    decision_name(Home, Indicator),
    \+ memory_predicate(Home, _, Indicator),
    format(string(Message), "~q is declared a decision, but has no rules.", [Indicator]).
decision_problem(Home, Problem) :-
    findall(Owner:Head, decided(Home, Owner, Head), All),
    list_to_set(All, Decisions),
    member(Decision, Decisions),
    catch(problems(Decision, Problems), Ball, stopped(Decision, Ball, Problems)),
    member(Problem, Problems).

decided(Home, Owner, Head) :-
    (   decision_name(Home, Name/Arity),
        memory_predicate(Home, Owner, Name/Arity),
        functor(Head, Name, Arity),
        \+ decision_table(Owner:Head, _)
    ;   decision_table(Owner:Head, _),
        module_home(Owner, Home)
    ).

%   A table that nobody has declared a decision may never be asked where it has a gap.
severity(Owner:Head, Severity) :-
    functor(Head, Name, Arity),
    ( decision_modes(Owner, Name/Arity, _) -> Severity = error ; Severity = warning ).

stopped(Decision, Ball, [Problem]) :-
    (   Ball = hornbox_gave_up(Doubt, _)
    ->  true
    ;   memberchk(Ball, [error(_, _), hornbox_error(_, _, _)]),
        Ball \= error(resource_error(_), _)
    ->  describe_error(Ball, _, Why, _),
        Doubt = doubt(_, Why, none)
    ;   throw(Ball)
    ),
    unsure(Decision, "has gaps or conflicts", Doubt, Problem).

unsure(Owner:Head, What, Doubt, problem(Severity, unsure, Citation, Message)) :-
    severity(Owner:Head, Severity),
    functor(Head, Name, Arity),
    ( arg(3, Doubt, none) -> Citation = none ; arg(3, Doubt, Clause), cite(Owner, Clause, Citation) ),
    doubt_text(Doubt, Cause),
    format(string(Message), "Whether ~q ~w ~w", [Name/Arity, What, Cause]).

problems(Decision, Problems) :-
    in_passes([is_exhaustive],
              followed(Decision, Job, Domain, Answers-Errors),
              findall(Problem, problem(Job, Domain, Answers-Errors, Problem), Problems)).

%   Domain is the formula of the inputs that count. Each answer is (Clause-Outputs)-Formula.
followed(Owner:Any, job(Owner:Head, Positions, Inputs, Severity), Domain, Answers-Errors) :-
    severity(Owner:Any, Severity),
    findall(Position-Input, ( decision_input(Owner:Any, Position, Type, Allowed), new_input(Type, Allowed, Input) ), Pairs),
    findall(Position, member(Position-_, Pairs), Positions),
    findall(Input, member(_-Input, Pairs), Inputs),
    with_arguments(Any, Positions, Inputs, Head),
    deciding_goal(Owner:Head, Inputs, Goal, Test),
    evaluate([], Owner:Test, set, Passing, _),
    any_answer(Passing, Domain),
    term_variables(Goal, Outputs),
    clause_cases(Owner:Goal, Found, Errors),
    findall((Clause-Outputs)-Formula, member((Clause-Goal)-Formula, Found), Answers),
    term_questions(Answers, Questions),
    examine(Questions).

%   A table's rules are its rows.
deciding_goal(Owner:Head, Inputs, Goal, Test) :-
    (   decision_table(Owner:Head, table(_, Columns, Count, _))
    ->  functor(Head, Name, _),
        row_name(Name, RowName),
        length(Outputs, Count),
        append(Inputs, Outputs, Arguments),
        Goal =.. [RowName|Arguments],
        foldl(allowed_test, Columns, Inputs, true, Test)
    ;   Goal-Test = Head-true
    ).

allowed_test(Column, Input, Earlier, (Earlier, Test)) :-
    arg(3, Column, Allowed),
    test_goal(Allowed, Column, Input, Test).

problem(Job, Domain, Answers-Errors, Problem) :-
    arg(1, Job, Decision),
    (   \+ ( decision_table(Decision, table(Hit, _, _, Default)), ( Default \== none ; memberchk(Hit, [collect, output_order, count]) ) ),
        gap_formulas(Job, Answers-Errors, Formulas),
        flaw(gap, Job, [Domain|Formulas], Problem)
    ;   % Rows that can disagree refuse the load.
        \+ decision_table(Decision, _),
        conflict_formula(Answers, Formula),
        flaw(conflict, Job, [Formula], Problem)
    ;   dead_rule(Job, Domain, Answers, Problem)
    ;   noted(unproved, Doubt),
        unsure(Decision, "has gaps or conflicts", Doubt, Problem)
    ).

%   Rules that can give nothing to a subject that they do not name are about the named ones.
gap_formulas(job(Decision, _, Inputs, _), Answers-Errors, [Lacks|Subjects]) :-
    partition(ground, Answers, Valued, Unbound),
    maplist(any_answer, [Valued, Unbound], [Any, IsUnbound]),
    None is -Any,
    any_of([Errors, None, IsUnbound], Lacks),
    findall(Named,
            ( \+ decision_table(Decision, _),
              member(Input, Inputs),
              is_named_formula(Input, Named),
              Named =\= -1,
              New is -Named,
              satisfy([Any, New], [], clash(_))
            ),
            Subjects).

conflict_formula(Answers, Formula) :-
    findall(Outputs-Own, member((_-Outputs)-Own, Answers), All),
    merged(set, All, Distinct),
    partition(has_unknown, Distinct, Unknown, Known),
    foldl(after_earlier, Known, -1- -1, _-AmongKnown),
    findall(Both,
            ( append(_, [Outputs-Own|Later], Unknown),
              ( member(Others-Also, Later) ; member(Others-Also, Known) ),
              ( unify(Outputs, Others, 1, Same) -> Differ is -Same ; Differ = 1 ),
              all_of([Own, Also, Differ], Both)
            ),
            Pairs),
    any_of([AmongKnown|Pairs], Formula).

has_unknown(Outputs-_) :-
    \+ term_questions(Outputs, 0).

after_earlier(_-Own, Any0-Two0, Any-Two) :-
    both(Any0, Own, Both),
    either(Two0, Both, Two),
    either(Any0, Own, Any).

flaw(Kind, Job, Formulas, Problem) :-
    Job = job(Owner:Head, Positions, Inputs, Severity),
    candidate_cases(Formulas, Inputs, cases(Cases)),
    (   member(case(Edits, Values), Cases),
        with_arguments(Head, Positions, Values, Goal),
        term_variables(Goal, Outputs),
        run_case(Edits, Outputs, Owner:Goal, Result),
        shown(Kind, Result, Edits, Owner:Goal, What, Clauses)
    ->  case_pairs(Edits, Owner:Goal, Case),
        memberchk(goal-Asked, Case),
        ( Edits == [] -> If = "" ; memberchk(words-Words, Case), string_concat(" if ", Words, If) ),
        format(string(Message), "~w ~w~w.", [Asked, What, If]),
        maplist(cite(Owner), Clauses, Citations),
        ( Citations = [First|_] -> true ; First = none ),
        Problem = problem(Severity, Kind, First, about(Message, Citations, Case))
    ;   unsure_cause(Formulas, Doubt),
        format(string(What), "has a ~w", [Kind]),
        unsure(Owner:Head, What, Doubt, Problem)
    ).

shown(gap, Result, _, Owner:Goal, What, Clauses) :-
    (   decision_table(Owner:Goal, _)
    ->  Result = error,
        What = "has no row"
    ;   \+ ground(Result)
    ->  What = "leaves its value unbound"
    ;   memberchk(Result-What, [answers([])-"has no value", error-"ends in an error"])
    ),
    functor(Goal, Name, Arity),
    functor(Any, Name, Arity),
    findall(Clause, limit(10, own_clause(Owner:Any, _, Clause)), Clauses).
shown(conflict, answers([One, Other|_]), Edits, Owner:Goal, What, Clauses) :-
    maplist(value_text, [One, Other], Texts),
    listed_words(Texts, and, Listed),
    string_concat("has two values, ", Listed, Two),
    ( Edits == [] -> What = Two ; string_concat(Two, ",", What) ),
    under_edits(Edits, with_new_notes(clause_cases(Owner:Goal, Answers, _))),
    findall(Clause, member((Clause-_)-_, Answers), All),
    list_to_set(All, Clauses).

dead_rule(job(Owner:Head, _, Inputs, _), Domain, Answers, Problem) :-
    % A time of day is followed only roughly.
    \+ ( decision_table(Owner:Head, table(_, Columns, _, _)), memberchk(input(_, date, _, _), Columns) ),
    deciding_goal(Owner:Head, Inputs, Goal, _),
    functor(Goal, Name, Arity),
    functor(Any, Name, Arity),
    findall(Clause, ( own_clause(Owner:Any, Body, Clause), \+ is_not_for_a_value(Any-Body) ), Clauses),
    trie_new(Giving),
    foldl(note_giving(Owner:Head, Giving), Answers, -1, _),
    member(Clause, Clauses),
    ( trie_lookup(Giving, Clause, Formula) -> true ; Formula = -1 ),
    (   is_spent
    ->  !,
        unsure(Owner:Head, "has further dead rules", doubt(_, "the search was cut short", none), problem(_, Kind, Citation, Message)),
        Problem = problem(warning, Kind, Citation, Message)
    ;   satisfy([Domain, Formula], [], clash(_)),
        cite(Owner, Clause, Citation),
        (   Goal == Head
        ->  clause_text(Owner, Clause, Text),
            format(string(Message), "This rule gives a value in no case: ~w", [Text])
        ;   Message = "This row is never the one that applies."
        ),
        Problem = problem(warning, dead_rule, Citation, Message)
    ).

%   It is there to refuse a case, or for a missing value.
is_not_for_a_value(Rule) :-
    sub_term(Part, Rule),
    nonvar(Part),
    ( memberchk(Part, [fail, throw(_), '']) ; Part = (_, false) ),
    !.

note_giving(Decision, Giving, (Clause-_)-Own, Earlier, Any) :-
    (   decision_table(Decision, table(Hit, _, _, _)),
        memberchk(Hit, [first, priority])
    ->  Free is -Earlier,
        both(Own, Free, Formula),
        either(Earlier, Own, Any)
    ;   Formula-Any = Own-Earlier
    ),
    ( trie_lookup(Giving, Clause, Known) -> either(Known, Formula, All) ; All = Formula ),
    trie_update(Giving, Clause, All).
