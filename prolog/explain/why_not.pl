/** <module> Why a goal has no proof

Each clause that could apply is run again with a mark before each goal. The furthest goal that was
reached never succeeded, so it is the one to follow. Besides the steps of a proof there are

  - held(Module, Goal), which succeeded on the way
  - failed(Module, Goal, Note, Steps)
  - unopened(Module, Goal), a failure that lies past the depth or the budget
  - attempt(Module, Clause, Note, Steps)
  - near(Module, Clause), a clause that almost matches
  - near_row(Module, Row, Clause, Note), the same for a table, with only some of its columns
*/

:- module(hornbox_why_not,
          [ why_not/4                   % +Module:Goal, +Depth, +Inferences, -Steps
          ]).
:- use_module(library(apply), [convlist/3, foldl/4, maplist/2]).
:- use_module(library(lists), [append/2, append/3, member/2, nth1/3]).
:- use_module(library(pairs), [pairs_values/2]).
:- use_module(library(solution_sequences), [limit/2]).
:- use_module('../base/messages', [brief_text/3]).
:- use_module('../memory/tables/columns', [row_head/4]).
:- use_module('../memory/tables/decisions', [decision_table/2]).
:- use_module('../memory/declared/effective', [row_in_force/4]).
:- use_module('../analyse/scans', [scanned_head/4, with_goal_scans/3]).
:- use_module('../memory/tables/served', [scanning/4]).
:- use_module('../analyse/rows', [as_written/2]).
:- use_module(missing_rows, [missing_row/4, named_positions/3]).
:- use_module(nearest, [nearest_clauses/2]).
:- use_module(proof, [prove/4]).
:- use_module('../analyse/forms',
              [ applied_goal/2, conjuncts/2, extended_goal/3, goal_form/3, planned_goal/4, unquantified/2, unquantified/3
              ]).
:- use_module('../analyse/rules', [rule_parts/4, traced_owner/3]).

% A context is context(Depth, left(Inferences), changed in place, Trie of goals opened).

%!  why_not(+Goal, +Depth, +Inferences, -Steps) is det.
%   Goal has failed. Once running parts of it again has cost Inferences, no more goals are opened.
why_not(Module:Goal, Depth, Inferences, Steps) :-
    trie_new(Opened),
    duplicate_term(left(Inferences), Budget),
    body_failure(Goal, Module, context(Depth, Budget, Opened), Steps, _).

%   Progress is progress(goals passed, goals in all, whether a cut was passed).
body_failure(Body, Module, Context, Steps, progress(Passed, Count, Cut)) :-
    conjuncts(Body, Goals),
    length(Goals, Count),
    statistics(inferences, Began),
    furthest(Goals, Module, Reached, Instances, Arrivals, Cut),
    spend_since(Began, Context),
    (   Instances = [First|Others]
    ->  Passed is Reached - 1,
        length(Before, Passed),
        append(Before, [Failing|_], First),
        convlist(held(Module), Before, Held),
        failure(Failing, Module, Context, Failure),
        other_values(Others, Reached, Arrivals, Failing, Module, Alternatives),
        append([Held, Failure, Alternatives], Steps)
    ;   Passed = Count,
        Steps = [failed(Module, Body, "it does not fail when run again, so side effects or chance decide it", [])]
    ).

spend_since(Began, context(_, Budget, _)) :-
    statistics(inferences, Now),
    Budget = left(Before),
    Left is Before - (Now - Began),
    nb_setarg(1, Budget, Left).

held(Module, Goal, held(Module, Plain)) :-
    Goal \== !,
    Goal \== true,
    ( planned_goal(Goal, Original, _, _) -> Plain = Original ; Plain = Goal ).

%   A lone goal is known to fail, and running it again could only tell about a cut inside it.
furthest([Goal], Module, 1, [[Goal]], 1, false) :-
    goal_form(Module, Goal, Form),
    \+ memberchk(Form, [or(_, _), if(_, _, _, _)]),
    !.
furthest(Goals, Module, Reached, Instances, Arrivals, Cut) :-
    duplicate_term(marks(0, [], 0, true), Marks),
    foldl(marked(Marks, Goals), Goals, Code-1, true-_),
    (   \+ undoing_writes(Module:( Code ; nb_setarg(4, Marks, false), fail ))
    ->  Marks = marks(Reached, Instances, Arrivals, Cut)
    ;   Instances = [],
        Cut = false
    ).

%   snapshot/1 upsets a library that loads inside it, so it is kept for the goals that need it.
undoing_writes(Goal) :-
    (   nb_current(hornbox_goal_writes, true)
    ->  snapshot(Goal)
    ;   call(Goal)
    ).

marked(Marks, Goals, Goal, (hornbox_why_not:mark(Marks, Index, Goals), Run, Rest)-Index, Rest-Next) :-
    (   planned_goal(Goal, Original, Module, scan(Tests, _))
    ->  Run = hornbox_why_not:sampled(Module, Original, Tests)
    ;   Run = Goal
    ),
    Next is Index + 1.

%   Of a large table: a few rows that get as far as each test, and all that pass them.
sampled(Module, Goal, Tests) :-
    append(Passed, Later, Tests),
    (   Later = [Next|_]
    ->  limit(3, ( scanned(Module, Goal, Passed), \+ Next ))
    ;   scanned(Module, Goal, Passed)
    ).

scanned(Module, Goal, Tests) :-
    scanned_head(Module, Goal, Head, _),
    scanning(Head, Tests, 0, Head),
    \+ \+ maplist(call, Tests).

mark(Marks, Index, Goals) :-
    Marks = marks(Reached, Instances, Arrivals0, _),
    (   Index > Reached
    ->  nb_setarg(1, Marks, Index),
        nb_setarg(2, Marks, [Goals]),
        nb_setarg(3, Marks, 1)
    ;   Index =:= Reached
    ->  Arrivals is Arrivals0 + 1,
        nb_setarg(3, Marks, Arrivals),
        (   Arrivals =< 3
        ->  append(Instances, [Goals], More),
            nb_setarg(2, Marks, More)
        ;   true
        )
    ;   true
    ).

other_values(Others, Reached, Arrivals, Failing, Module, Steps) :-
    findall(failed(Module, Goal, "another try", []),
            ( member(Goals, Others), nth1(Reached, Goals, Goal), Goal \=@= Failing ),
            Listed),
    Unlisted is Arrivals - 3,
    (   Unlisted > 0
    ->  append(Listed, [unlisted(Unlisted, tries)], Steps)
    ;   Steps = Listed
    ).

failure(Goal, Module, Context, Steps) :-
    goal_form(Module, Goal, Form),
    failure(Form, Goal, Module, Context, Steps).

failure(planned(Module, Original, _), _, _, Context, Steps) =>
    failure(Original, Module, Context, Steps).
failure(row(Module, Row), Goal, _, Context, Steps) =>
    findall(failed(Module, Goal, Note, Inner),
            ( row_head(Module, Row, Owner:Head, _),
              named_positions(Owner:Head, Row, Named),
              predicate_failure(Head, Named, Owner, Context, Step),
              ( Step = failed(_, _, Note, Inner) -> true ; Note-Inner = ""-[] )
            ),
            Steps).
failure(in(Module, Goal), _, _, Context, Steps) =>
    body_failure(Goal, Module, Context, Steps, _).
failure(if(Arrow, If, Then, Else), Choice, Module, Context, Steps) =>
    (   Arrow == (*->), \+ \+ Module:If
    ->  body_failure((If, Then), Module, Context, Steps, _)
    ;   once(Module:If)
    ->  body_failure(Then, Module, Context, Failure, _),
        Steps = [held(Module, If)|Failure]
    ;   body_failure(If, Module, Context, Unmet, _),
        (   ( Else == fail ; Else == false )
        ->  Steps = Unmet
        ;   body_failure(Else, Module, Context, Failure, _),
            Steps = [failed(Module, Choice, "its condition fails, and so does the other branch", Both)],
            append(Unmet, Failure, Both)
        )
    ).
failure(or(Left, Right), _, Module, Context, Steps) =>
    body_failure(Left, Module, Context, First, progress(_, _, Cut)),
    (   Cut == true
    ->  Steps = [failed(Module, (Left ; Right), "the first branch fails after its cut", First)]
    ;   body_failure(Right, Module, Context, Second, _),
        append(First, Second, Both),
        Steps = [failed(Module, (Left ; Right), "every branch fails", Both)]
    ).
failure(call, Goal, Module, Context, Steps), traced_owner(Module, Goal, Owner) =>
    predicate_failure(Goal, [], Owner, Context, Step),
    Steps = [Step].
failure(call, in_force(Date, Row), Module, _, Steps) =>
    findall(held(Owner, Found), limit(5, ( row_in_force(Date, Module:Row, Owner:_, Found), Owner:Found )), Rows),
    ( Rows == [] -> Note = "no row with that key is in force" ; Note = "what is in force has other values" ),
    Steps = [failed(Module, in_force(Date, Row), Note, Rows)].
failure(not(Goal), Negation, Module, context(Depth, _, _), Steps) =>
    copy_term(Goal, Blocking),
    (   prove(Module:Blocking, Depth, Proof, [])
    ->  true
    ;   Proof = []
    ),
    Steps = [failed(Module, Negation, "this proof blocks it", Proof)].
failure(forall(Condition, Action), _, Module, Context, Steps),
        copy_term(Condition-Action, Case-Claim), once(( Module:Case, \+ Module:Claim )) =>
    body_failure(Claim, Module, Context, Failure, _),
    Steps = [failed(Module, forall(Condition, Action), "here is a case against it", [held(Module, Case)|Failure])].
failure(Form, Goal, Module, Context, Steps), needed_goal(Form, Goal, Module, Inner), \+ Module:Inner =>
    body_failure(Inner, Module, Context, Failure, _),
    Steps = [failed(Module, Goal, "", Failure)].
failure(_, Goal, Module, _, Steps) =>
    (   catch(actual_values(Goal, Module, Actual), error(_, _), fail)
    ->  as_written(Actual, Written),
        brief_text(Module, Written, Text),
        string_concat("in fact ", Text, Note)
    ;   Note = ""
    ),
    Steps = [failed(Module, Goal, Note, [])].

%   A meta-call fails if this goal does.
needed_goal(once(Goal), _, _, Goal).
needed_goal(select(Goal), _, _, Goal).
needed_goal(catch(Goal, _, _), _, Module, Goal) :-
    catch(\+ Module:Goal, _, fail).
needed_goal(apply(What), _, _, Goal) :-
    applied_goal(What, Goal).
needed_goal(collect(Name, Template, Quantified, _), _, _, Goal) :-
    Name \== findall,
    \+ ( Name == aggregate_all, \+ memberchk(Template, [max(_), min(_), max(_, _), min(_, _)]) ),
    unquantified(Quantified, Goal).
needed_goal(call, maplist(Closure, List), _, Goal) :-
    is_list(List),
    member(Element, List),
    extended_goal(Closure, [Element], Goal).

%   What a built-in found, where the caller expected something else.
actual_values(_ is Expression, _, Value is Expression) :-
    Value is Expression.
actual_values(Comparison, _, Evaluated) :-
    Comparison =.. [Name, Left, Right],
    memberchk(Name-Opposite, [(<)-(>=), (>)-(=<), (=<)-(>), (>=)-(<), (=:=)-(=\=), (=\=)-(=:=)]),
    \+ ( number(Left), number(Right) ),
    LeftValue is Left,
    RightValue is Right,
    Evaluated =.. [Opposite, LeftValue, RightValue].
actual_values(Goal, Module, Actual) :-
    functor(Goal, Name, Arity, _),
    memberchk(Name/Arity, [ findall/3, bagof/3, setof/3, aggregate_all/3, length/2, sum_list/2, max_list/2,
                            min_list/2, sort/2, msort/2, atom_length/2 ]),
    Goal =.. [Name|Arguments],
    append(Given, [_], Arguments),
    append(Given, [_], Open),
    Actual =.. [Name|Open],
    with_goal_scans(Module, Actual, Scanning),
    once(Module:Scanning).

%   Named are the positions of the columns that a row names.
predicate_failure(Goal, _, Module, context(Depth, _, _), failed(Module, Goal, Note, Steps)) :-
    decision_table(Module:Goal, table(_, _, Count, _)),
    !,
    Goal =.. [Name|Arguments],
    maplist(list_of(Count), [Wanted, Open]),
    once(append(Inputs, Wanted, Arguments)),
    append(Inputs, Open, Asked),
    General =.. [Name|Asked],
    findall(Step, limit(5, prove(Module:General, Depth, [Step], [])), Steps),
    ( Steps == [] -> Note = "no row applies" ; Note = "the table gives another value" ).
predicate_failure(Goal, Named, Module, context(Depth, Budget, Opened), Step) :-
    copy_term_nat(Goal, Plain),
    findall(Clause, limit(50, applicable(Module:Goal, Clause)), Clauses),
    (   Clauses == [],
        missing_row(Module:Plain, Named, Note, Rows)
    ->  Step = failed(Module, Goal, Note, Rows)
    ;   Clauses == [],
        Named \== []
    ->  Step = failed(Module, Goal, "no row matches", [])
    ;   Clauses == []
    ->  nearest_clauses(Module:Plain, Nearest),
        findall(near(Module, Near), member(Near, Nearest), Steps),
        (   Nearest == []
        ->  Step = failed(Module, Goal, "it has no clauses", [])
        ;   Step = failed(Module, Goal, "no clause matches", Steps)
        )
    ;   trie_lookup(Opened, Module:Plain, _)
    ->  Step = failed(Module, Goal, "see above", [])
    ;   ( Depth =< 0 ; Budget = left(Left), Left < 0 ; trie_property(Opened, value_count(60)) )
    ->  Step = unopened(Module, Goal)
    ;   trie_insert(Opened, Module:Plain, true),
        Inner is Depth - 1,
        attempts(Clauses, Module:Goal, context(Inner, Budget, Opened), Scored),
        sort(1, @>=, Scored, Ranked),
        pairs_values(Ranked, Steps),
        Step = failed(Module, Goal, "", Steps)
    ).

list_of(Count, List) :-
    length(List, Count).

applicable(Module:Goal, Clause) :-
    (   predicate_property(Module:Goal, ssu)
    ->  functor(Goal, Name, Arity, _),
        functor(Head, Name, Arity),
        clause(Module:Head, _, Clause),
        subsumes_term(Head, Goal)
    ;   clause(Module:Goal, _, Clause)
    ).

%   The share of its body that a clause got through is how promising it is.
attempts([], _, _, []).
attempts([Clause|Clauses], Module:Goal, Context, [Share-attempt(Module, Clause, Note, Steps)|Scored]) :-
    copy_term(Goal, Head),
    rule_parts(Module, Clause, Head, Body),
    body_failure(Body, Module, Context, Steps, progress(Passed, Count, Cut)),
    Share is Passed / Count,
    Failing is min(Count, Passed + 1),
    (   Cut == true,
        Clauses \== []
    ->  format(string(Note), "fails at goal ~d of ~d, after a cut that rules out the later clauses", [Failing, Count]),
        Scored = []
    ;   format(string(Note), "fails at goal ~d of ~d", [Failing, Count]),
        attempts(Clauses, Module:Goal, Context, Scored)
    ).
