/** <module> Running a goal under all answers at once

This is Prolog's own search, except that each solution carries the formula under which it is one. Where a
cut is reached under some answers only, the later solutions hold under the others. Plain goals go to the engine.

A *scope* is scope(Mode, Barrier, Voids, Frame, Choice, Call):

  - Mode says what matters of the solutions: which there are (`set`), their order too (`ordered`), or also how
    often each comes (`bag`). In `cuts`, the order matters only before a cut.
  - Barrier is the depth of the latest call in which more solutions may mean fewer, as under a negation.
  - Voids are the variables whose values nothing looks at.
  - Frame is frame(Cut, Found, Errors), changed in place: under which answers a cut, a solution or an error has come.
  - Call belongs to loops.pl.
*/

:- module(hornbox_evaluation,
          [ evaluate/5,                 % ?Template, +Module:Goal, +Mode, -Answers, -Errors
            clause_cases/3,             % +Owner:Goal, -Answers, -Errors
            run/5,                      % +Goal, +Module, +Scope, +Condition0, -Condition
            solutions/6,                % ?Template, +Module:Goal, +Mode, +Scope, +Condition, -Answers
            solutions_and_errors/5,     % ?Template, +Module:Goal, +Scope, -Answers, -Errors
            clause_answers/5,           % +Owner, +Goal, +Scope, +Condition, -Answers
            interpret/5,                % +Owner, +Goal, +Scope, +Condition0, -Condition
            natively/4,                 % +Module, +Goal, +Scope, +Condition
            attempt/4,                  % :Run, +Goal, +Scope, +Condition
            with_barrier/3,             % +Mode, +Scope0, -Scope
            holding/3,                  % +Formula, +Condition0, -Condition
            merged/3,                   % +Mode, +Answers, -Merged
            any_answer/2,               % +Answers, -Formula
            has_cut/1,                  % @Body
            give_up/2                   % +Goal, +Why
          ]).
:- use_module(library(apply), [maplist/3, maplist/4]).
:- use_module(library(error), [existence_error/2]).
:- use_module(library(lists), [member/2]).
:- use_module(library(pairs), [group_pairs_by_key/2, pairs_values/2]).
:- use_module(alterations, [altered/5]).
:- use_module(budget, [is_spent/0]).
:- use_module(built_ins, [library_call/6]).
:- use_module(calculation, [simple_comparison/2]).
:- use_module(callees).
:- use_module('../memory/tables/columns', [row_head/4]).
:- use_module('../memory/errors/errors', [describe_error/4]).
:- use_module(formulas).
:- use_module('../memory/memories', [module_home/2]).
:- use_module(notes).
:- use_module(questions, [answered/6, is_one_question/2, note_tested/1]).
:- use_module(loops, [first_call/1, remembered_answers/7]).
:- use_module('../memory/tables/served', [stub_body/3]).
:- use_module(unknowns).
:- use_module('../memory/tables/own_clauses', [own_clause/3]).
:- use_module('../analyse/forms', [applied_goal/2, goal_form/3, standard_form/2]).
:- use_module('../analyse/rules', [rule_parts/4]).
:- use_module('../engine/attributes', [attribute/3]).

:- set_prolog_flag(optimise, true).

:- multifile
    given_answer/4.                     % Owner, Goal, a row that may have unknowns, the formula under which it holds

:- meta_predicate
    attempt(0, +, +, +).

%!  evaluate(?Template, +Goal, +Mode, -Answers, -Errors) is det.
%   Answers are Template-Formula. Errors is the formula under which Goal may throw.
evaluate(Template, Module:Goal, Mode, Answers, Errors) :-
    first_call(Call),
    collected(Template, body(Goal, Module, []), Mode, 0, Call, Answers, Errors).

%!  clause_cases(+Goal, -Answers, -Errors) is det.
%   Answers are (Clause-Goal)-Formula, for the clause that gives each.
clause_cases(Owner:Goal, Answers, Errors) :-
    first_call(Call),
    collected(Clause-Goal, by_clause(Owner, Goal, Clause), set, 0, Call, Answers, Errors).

%!  solutions(?Template, +Goal, +Mode, +Scope, +Condition, -Answers) is det.
%   A cut in Goal is its own, and the formulas of Answers leave out Condition.
solutions(Template, Module:Goal, Mode, Scope, Condition, Answers) :-
    Scope = scope(_, Barrier, Voids, _, _, Call),
    collected(Template, body(Goal, Module, Voids), Mode, Barrier, Call, Answers, Errors),
    raise(Errors, Scope, Condition).

%!  solutions_and_errors(?Template, +Goal, +Scope, -Answers, -Errors) is det.
%   For a caller that catches the errors.
solutions_and_errors(Template, Module:Goal, scope(Mode, Barrier, Voids, _, _, Call), Answers, Errors) :-
    collected(Template, body(Goal, Module, Voids), Mode, Barrier, Call, Answers, Errors).

collected(Template, Run, Mode, Barrier, Call, Answers, Errors) :-
    duplicate_term(frame(-1, -1, -1), Frame),
    Scope = scope(Mode, Barrier, [], Frame, _, Call),
    (   Mode == set,
        ground(Template)
    ->  \+ ( solution(Run, Scope, Condition), is_certain(Condition, Scope) ),
        arg(2, Frame, Found),
        ( Found =:= -1 -> Answers = [] ; Answers = [Template-Found] )
    ;   findall(Template-Condition, solution(Run, Scope, Condition), All),
        merged(Mode, All, Answers)
    ),
    arg(3, Frame, Errors).

solution(Run, Scope, Condition) :-
    Scope = scope(_, _, _, Frame, Choice, _),
    prolog_current_choice(Choice),
    call(Run, Scope, Own),
    arg(1, Frame, Cut),
    Uncut is -Cut,
    holding(Uncut, Own, Condition).

%   Never succeeds, but ends the search once it is.
is_certain(Condition, scope(_, _, _, Frame, Choice, _)) :-
    widen(2, Frame, Condition, Choice),
    fail.

widen(Position, Frame, Condition, Choice) :-
    arg(Position, Frame, Earlier),
    either(Earlier, Condition, Wider),
    nb_setarg(Position, Frame, Wider),
    ( Wider =:= 1 -> prolog_cut_to(Choice) ; true ).

body(Goal, Module, Voids, scope(Mode0, Barrier, _, Frame, Choice, Call), Condition) :-
    ( Mode0 == set, has_cut(Goal) -> Mode = cuts ; Mode = Mode0 ),
    run(Goal, Module, scope(Mode, Barrier, Voids, Frame, Choice, Call), 1, Condition).

%!  has_cut(@Body) is semidet.
has_cut(!) => true.
has_cut(_:Body) => has_cut(Body).
has_cut((First, Rest)) => ( has_cut(First) -> true ; has_cut(Rest) ).
has_cut(Body) =>
    standard_form(Body, Form),
    ( Form = or(Left, Right) -> true ; Form = if(_, _, Left, Right) ),
    ( has_cut(Left) -> true ; has_cut(Right) ).

%!  holding(+Formula, +Condition0, -Condition) is semidet.
holding(Formula, Condition0, Condition) :-
    both(Condition0, Formula, Condition),
    Condition =\= -1.

%!  any_answer(+Answers, -Formula) is det.
any_answer(Answers, Formula) :-
    pairs_values(Answers, Formulas),
    any_of(Formulas, Formula).

%!  merged(+Mode, +Answers, -Merged) is det.
merged(Mode, Answers, Merged), ( Mode == bag ; Answers \= [_, _|_] ) =>
    Merged = Answers.
merged(ordered, [First-Left, Second-Right|Answers], Merged) =>
    (   First =@= Second
    ->  either(Left, Right, Either),
        merged(ordered, [First-Either|Answers], Merged)
    ;   Merged = [First-Left|Rest],
        merged(ordered, [Second-Right|Answers], Rest)
    ).
merged(_, Answers, Merged) =>
    trie_new(Places),
    maplist(placed(Places), Answers, Placed),
    keysort(Placed, Sorted),
    group_pairs_by_key(Sorted, Groups),
    maplist(group_answer, Groups, Merged).

placed(Places, Term-Formula, Place-(Term-Formula)) :-
    ( trie_lookup(Places, Term, Place) -> true ; trie_property(Places, value_count(Place)), trie_insert(Places, Term, Place) ).

group_answer(_-Answers, Term-Formula) :-
    Answers = [Term-_|_],
    any_answer(Answers, Formula).

%!  with_barrier(+Mode, +Scope0, -Scope) is det.
with_barrier(Mode, scope(_, _, Voids, Frame, Choice, Call), scope(Mode, Depth, Voids, Frame, Choice, Call)) :-
    arg(1, Call, Depth).

%   A goal that stands alone before a cut or an arrow asks whether there is an answer at all.
as_test(Goal, Scope0, scope(ordered, Barrier, Voids, Frame, Choice, Call)) :-
    with_barrier(ordered, Scope0, scope(_, Barrier, Own, Frame, Choice, Call)),
    ( ( var(Goal) ; memberchk(Goal, [(_, _), (_ ; _), (_ -> _), \+ _]) ) -> Voids = Own ; term_variables(Goal-Own, Voids) ).

%!  run(+Goal, +Module, +Scope, +Condition0, -Condition) is nondet.
run((First, Rest), Module, Scope, Condition0, Condition), arg(1, Scope, set) =>
    run(First, Module, Scope, Condition0, Condition1),
    run(Rest, Module, Scope, Condition1, Condition).
run('$unknown'(_, _, _, _, _, _), _, _, _, _) =>
    give_up(_, "the goal itself is unknown").
run(Goal, Module, Scope, Condition0, Condition), noted(looked_up(Module, Goal), Answers) =>
    member(Goal-Formula, Answers),
    holding(Formula, Condition0, Condition),
    note_voids(Scope).
run(Goal, Module, Scope, Condition0, Condition) =>
    goal_form(Module, Goal, Form),
    run(Form, Goal, Module, Scope, Condition0, Condition).

run(unknown, Goal, Module, Scope, Condition0, Condition) =>
    ( callable(Goal) -> give_up(Goal, "its module is not known") ; natively(Module, call(Goal), Scope, Condition0) ),
    Condition = Condition0.
run(true, _, _, _, Condition0, Condition) =>
    Condition = Condition0.
run(and(First, Rest), _, Module, Scope, Condition0, Condition) =>
    (   arg(1, Scope, Mode),
        Mode \== set,
        has_cut(Rest)
    ->  (   Mode == bag
        ->  with_barrier(bag, Scope, Before)
        ;   ( Rest == ! ; subsumes_term((!, _), Rest) ),
            Condition0 =:= 1
        ->  as_test(First, Scope, Before)
        ;   with_barrier(ordered, Scope, Before)
        )
    ;   Before = Scope
    ),
    run(First, Module, Before, Condition0, Condition1),
    run(Rest, Module, Scope, Condition1, Condition).
run(cut, _, _, scope(_, _, _, Frame, Choice, _), Condition0, Condition) =>
    Condition = Condition0,
    ( Condition0 =:= 1 -> prolog_cut_to(Choice) ; ( true ; widen(1, Frame, Condition0, Choice), fail ) ).
run(if(->, If, Then, Else), _, Module, Scope, Condition0, Condition) =>
    as_test(If, Scope, Testing),
    term_variables(If, Variables),
    (   Variables == []
    ->  solutions([], Module:If, set, Testing, Condition0, Answers)
    ;   solutions(Variables, Module:(call(If), !), ordered, Testing, Condition0, Answers)
    ),
    branch(Variables, Answers, Then-Else, Module, Scope, Condition0, Condition).
run(if(*->, If, Then, Else), _, Module, Scope, Condition0, Condition) =>
    ( Else == fail -> Same = (call(If), Then) ; Same = (call(If), Then ; \+ If, Else) ),
    run(Same, Module, Scope, Condition0, Condition).
run(or(Left, Right), _, Module, Scope, Condition0, Condition) =>
    ( run(Left, Module, Scope, Condition0, Condition) ; run(Right, Module, Scope, Condition0, Condition) ).
run(not(Goal), _, Module, _, Condition0, Condition), ground(Goal), noted(looked_up(Module, Goal), Answers) =>
    any_answer(Answers, Any),
    None is -Any,
    holding(None, Condition0, Condition).
run(not(Goal), _, Module, Scope, Condition0, Condition) =>
    as_test(Goal, Scope, Testing),
    solutions([], Module:Goal, set, Testing, Condition0, Answers),
    branch([], Answers, fail-true, Module, Scope, Condition0, Condition).
run(planned(Module, Original, _), Goal, Caller, Scope, Condition0, Condition) =>
    (   term_questions(Goal, 0),
        is_plain(Module, Original)
    ->  natively(Caller, Goal, Scope, Condition0),
        Condition = Condition0
    ;   run(Original, Module, Scope, Condition0, Condition)
    ).
run(row(Module, Row), _, _, Scope, Condition0, Condition) =>
    row_head(Module, Row, Owner:Head, _),
    run(Head, Owner, Scope, Condition0, Condition).
run(in(Module, Goal), _, _, Scope, Condition0, Condition) =>
    run(Goal, Module, Scope, Condition0, Condition).
run(once(Goal), _, Module, Scope, Condition0, Condition) =>
    % A condition of one goal would count as a test of whether it has an answer.
    run((Goal, true -> true), Module, Scope, Condition0, Condition).
run(ignore(Goal), _, Module, Scope, Condition0, Condition) =>
    run((Goal -> true ; true), Module, Scope, Condition0, Condition).
run(forall(Case, Claim), _, Module, Scope, Condition0, Condition) =>
    run(\+ (Case, \+ Claim), Module, Scope, Condition0, Condition).
run(apply(What), _, Module, Scope, Condition0, Condition), applied_goal(What, Goal) =>
    arg(1, Scope, Given),
    ( Given == cuts -> Mode = set ; Mode = Given ),
    term_variables(Goal, Variables),
    solutions(Variables, Module:Goal, Mode, Scope, Condition0, Answers),
    member(Variables-Formula, Answers),
    holding(Formula, Condition0, Condition),
    note_voids(Scope).
run(call, Goal, _, _, Condition0, Condition), simple_comparison(Goal, Formula) =>
    holding(Formula, Condition0, Condition).
run(_, Goal, Module, Scope, Condition0, Condition) =>
    callee(Module, Goal, Kind),
    called(Kind, Goal, Module, Scope, Condition0, Condition),
    ( Kind = library(_) -> true ; note_voids(Scope) ).

note_voids(Scope) :-
    arg(3, Scope, Voids),
    ( Voids == [] -> true ; note_tested(Voids) ).

branch(Variables, Answers, Then-Else, Module, Scope, Condition0, Condition) :-
    (   Then \== fail,
        member(Variables-Formula, Answers),
        Branch = Then
    ;   any_answer(Answers, Any),
        Formula is -Any,
        Branch = Else
    ),
    holding(Formula, Condition0, Condition1),
    run(Branch, Module, Scope, Condition1, Condition).

called(askable(Owner, Modes), Goal, Module, Scope, Condition0, Condition) :-
    (   is_one_question(Goal, Modes)
    ->  looked_up(Owner, Module:Goal, answered(Owner, Goal, Modes, Scope), Condition0, Condition)
    ;   answered(Owner, Goal, Modes, Scope, Condition0, Condition)
    ).
called(changeable(Owner), Goal, Module, Scope, Condition0, Condition) :-
    looked_up(Owner, Module:Goal, altered(Owner, Goal, Scope), Condition0, Condition).
called(given(Owner), Goal, _, _, Condition0, Condition) :-
    given_answer(Owner, Goal, Row, Formula),
    holding(Formula, Condition0, Condition1),
    unify(Goal, Row, Condition1, Condition).
called(library(Owner), Goal, Module, Scope, Condition0, Condition) :-
    library_call(Goal, Owner, Module, Scope, Condition0, Condition).
called(undefined, Goal, Module, Scope, Condition, Condition) :-
    natively(Module, Goal, Scope, Condition).
called(own(Owner), Goal, Module, Scope, Condition0, Condition) :-
    (   is_plain_predicate(Owner, Goal),
        abstracted(Goal, General, Pairs),
        ( has_only_facts(Owner:Goal) -> true ; Pairs == [], \+ runs_in_circles(Owner, Goal) )
    ->  natively(Module, General, Scope, Condition0),
        equate(Pairs, Condition0, Condition)
    ;   interpret(Owner, Module:Goal, Scope, Condition0, Condition)
    ).

%   Facts give the same solutions wherever they are asked for, and many rules ask for the same.
looked_up(Owner, Module:Goal, Run, Condition0, Condition) :-
    (   has_only_facts(Owner:Goal)
    ->  findall(Goal-Own, call(Run, 1, Own), Answers),
        note(looked_up(Module, Goal), Answers),
        member(Goal-Formula, Answers),
        holding(Formula, Condition0, Condition)
    ;   call(Run, Condition0, Condition)
    ).

has_only_facts(Head) :-
    predicate_property(Head, number_of_rules(0)).

%!  interpret(+Owner, +Caller:Goal, +Scope, +Condition0, -Condition) is nondet.
%   By the clauses that Owner has for Goal.
interpret(Owner, Caller:Written, Scope, Condition0, Condition) :-
    (   attribute(Owner:Written, meta_predicate, Declaration)
    ->  Written =.. [Name|Arguments],
        Declaration =.. [_|Specifiers],
        maplist(qualified(Caller), Specifiers, Arguments, Qualified),
        Goal =.. [Name|Qualified]
    ;   Goal = Written
    ),
    clause_answers(Owner, Goal, Scope, Condition0, Answers),
    member(Goal-Formula, Answers),
    holding(Formula, Condition0, Condition).

qualified(Caller, Specifier, Argument, Qualified) :-
    (   ( integer(Specifier) ; memberchk(Specifier, [:, ^, //]) ),
        \+ subsumes_term(_:_, Argument)
    ->  Qualified = Caller:Argument
    ;   Qualified = Argument
    ).

%!  clause_answers(+Owner, +Goal, +Scope, +Condition, -Answers) is det.
clause_answers(Owner, Goal, Scope, Condition, Answers) :-
    Scope = scope(Given, Barrier, _, _, _, Call),
    must_be_in_budget(Goal),
    ( ( Given == cuts ; Given == ordered, ground(Goal) ) -> Mode = set ; Mode = Given ),
    remembered_answers(Owner:Goal, Mode, Barrier, Call, hornbox_evaluation:fresh_answers, Answers, Errors),
    raise(Errors, Scope, Condition).

fresh_answers(Owner:Goal, Mode, Barrier, Call, Answers, Errors) :-
    collected(Goal, by_clause(Owner, Goal, _), Mode, Barrier, Call, Answers, Errors).

by_clause(Owner, Goal, Clause, Scope, Condition) :-
    abstracted(Goal, General, Pairs),
    (   attribute(Owner:Goal, ssu, 1)
    ->  (   subsuming_clause(Owner, Goal, General-Pairs, Clause, Body, Matched)
        ;   attempt(existence_error(matching_rule, Goal), Goal, Scope, 1)
        )
    ;   own_clause(Owner:General, Body, Clause),
        ( stub_body(Body, _, _) -> call(Body), must_be_in_budget(Goal) ; true ),
        ( Pairs == [] -> true ; must_not_take_list_apart(Owner, Pairs) ),
        equate(Pairs, 1, Matched)
    ),
    (   ( Body == true ; stub_body(Body, _, _) )
    ->  Condition = Matched
    ;   ( module_home(Owner, _) -> b_setval(hornbox_clause, Clause) ; true ),
        term_singletons(Goal-Body, Voids),
        Scope = scope(Mode0, Barrier, _, Frame, Choice, Call),
        ( Mode0 == set, has_cut(Body) -> Mode = cuts ; Mode = Mode0 ),
        run(Body, Owner, scope(Mode, Barrier, Voids, Frame, Choice, Call), Matched, Condition)
    ).

must_not_take_list_apart(Owner, Pairs) :-
    forall(( member(Value-'$unknown'(Id, _, _, _, _, _), Pairs), subsumes_term([_|_], Value), \+ module_home(Owner, _) ),
           ( note(is_list(Id), true), throw(hornbox_unknown_list) )).

subsuming_clause(Owner, Goal, General-Pairs, Clause, Body, Matched) :-
    functor(Goal, Name, Arity, _),
    functor(Any, Name, Arity),
    term_variables(Goal, Variables),
    own_clause(Owner:Any, _, Clause),
    rule_parts(Owner, Clause, Head, Body),
    Head = General,
    equate(Pairs, 1, Matched),
    term_variables(Variables, Left),
    Left == Variables.

%!  natively(+Module, +Goal, +Scope, +Condition) is nondet.
natively(Module, Goal, Scope, Condition) :-
    attempt(Module:Goal, Goal, Scope, Condition),
    must_be_in_budget(Goal),
    ( term_attvars(Goal, []) -> true ; give_up(Goal, "it leaves constraints on its variables") ).

%!  attempt(:Run, +Goal, +Scope, +Condition) is nondet.
%   Runs a step of Goal. An error may come under some answers only, so it is noted, and the step fails.
attempt(Run, Goal, Scope, Condition) :-
    catch(Run, Ball, ( note_error(Ball, Goal, Scope, Condition), fail )).

note_error(Ball, Goal, Scope, Condition) :-
    (   memberchk(Ball, [ hornbox_error(_, _, _), hornbox_gave_up(_, _), unwind(_), inference_limit_exceeded,
                          error(existence_error(procedure, _), _), error(resource_error(_), _) ])
    ->  throw(Ball)
    ;   abstracted(Ball, Plain, _),
        describe_error(Plain, _, Message, _),
        format(string(Why), "it can end in an error: ~w", [Message]),
        (   noted(is_exhaustive, _)
        ->  % A proof about all cases must know that the error does come.
            Errors = 1,
            current_clause(Clause),
            note(last_error, doubt(Goal, Why, Clause))
        ;   doubt(Goal, Why, 0, Errors)
        ),
        raise(Errors, Scope, Condition)
    ).

raise(Errors, scope(_, _, _, Frame, _, _), Condition) :-
    (   Errors =:= -1
    ->  true
    ;   Frame = frame(Cut, Found, Earlier),
        negations([Cut, Found], Reached),
        all_of([Errors, Condition|Reached], New),
        either(Earlier, New, All),
        nb_setarg(3, Frame, All)
    ).

must_be_in_budget(Goal) :-
    ( is_spent -> give_up(Goal, "the search was cut short here") ; true ).

%!  give_up(+Goal, +Why) is erroneous.
%   Throws hornbox_gave_up(Doubt, Questions), with the questions that were met so far.
give_up(Goal, Why) :-
    current_clause(Clause),
    copy_term_nat(Goal, Plain),
    abstracted(Plain, General, _),
    findall(Number-Question, ( Question = question(_, _, _, _), each_noted(bit(Number), Question) ), Numbered),
    keysort(Numbered, Sorted),
    pairs_values(Sorted, Met),
    throw(hornbox_gave_up(doubt(General, Why, Clause), Met)).
