/** <module> Calls that a rule would object to, made up from the rule itself

A rule's body is followed with each question about the call *supposed* to hold. A goal that cannot be run yet is passed
over, so where even that finds no call, there is none. A call that it does find is run before it is shown.
*/

:- module(hornbox_supposing,
          [ plain_verdict/2,            % +Home, -Verdict
            rule_that_never_matches/2,  % +Home, -Problem
            policy_outline/2,           % +Home, -Outline
            weakening/3                 % +Home, +Outline, -Json
          ]).
:- use_module(library(apply), [maplist/2, maplist/3, maplist/4]).
:- use_module(library(lists), [append/3, list_to_set/2, member/2, nth1/3, reverse/2, subset/2]).
:- use_module(library(occurs), [sub_term/2]).
:- use_module(library(solution_sequences), [limit/2]).
:- use_module('../analyse/call_graph', [goal_part/3, has_side_effect/1, reached_predicate/4]).
:- use_module('../analyse/forms', [conjuncts/2, goal_form/3]).
:- use_module('../analyse/rules', [goal_owner/3, rule_parts/4]).
:- use_module('../explain/citations', [cite/3]).
:- use_module('../explain/outline', [goal_text/4]).
:- use_module('../explain/words', [listed_words/3]).
:- use_module('../load/clauses/arithmetic', [within_inferences/2]).
:- use_module('../decide/evaluation', [has_cut/1]).
:- use_module('../memory/tables/own_clauses', [own_clause/3]).
:- use_module(calls).
:- use_module(policy).

%!  plain_verdict(+Home, -Verdict) is det.
plain_verdict(Home, Verdict) :-
    ( objecting_head(Home, Own, Head), \+ \+ Head -> Verdict = Own ; Verdict = pass ).

objecting_rule(Home, Verdict, Owner:Clause, Head-Body) :-
    objecting_head(Home, Verdict, Owner:Asked),
    functor(Asked, Name, Arity),
    functor(Any, Name, Arity),
    own_clause(Owner:Any, _, Clause),
    rule_parts(Owner, Clause, Head, Qualified),
    unqualified(Owner, Qualified, Body).

%   A rule of a `program` names the module that a stored one leaves out.
unqualified(Owner, Qualified, Body) :-
    ( subsumes_term(Owner:_, Qualified) -> Qualified = _:Body ; Body = Qualified ).

%   Job is job(Manner, Depth), and Manner is `guessing` if a test may give its variable a value. Facts are the latest first.
supposed(Goal, Module, Job, Facts0, Facts) :-
    goal_form(Module, Goal, Form),
    supposed(Form, Goal, Module, Job, Facts0, Facts).

supposed(and(First, Then), _, Module, Job, Facts0, Facts) =>
    supposed(First, Module, Job, Facts0, Facts1),
    supposed(Then, Module, Job, Facts1, Facts).
supposed(in(Module, Goal), _, _, Job, Facts0, Facts) =>
    supposed(Goal, Module, Job, Facts0, Facts).
supposed(Form, _, Module, Job, Facts0, Facts), memberchk(Form-Ways, [or(A, B)-[A, B], if(_, A, B, C)-[(A, B), C], once(A)-[A]]) =>
    member(Way, Ways),
    supposed(Way, Module, Job, Facts0, Facts).
supposed(call, Goal, Module, Job, Facts0, Facts), goal_owner(Module, Goal, Owner) =>
    Job = job(Manner, Depth),
    (   succ(Less, Depth)
    ->  own_clause(Owner:Goal, Body, _),
        supposed(Body, Owner, job(Manner, Less), Facts0, Facts)
    ;   Facts = Facts0
    ).
supposed(call, Goal, _, _, Facts0, Facts), is_call_goal(Goal) =>
    \+ cannot_come(Goal, _),
    with_fact(Goal, Facts0, Facts).
supposed(collect(aggregate_all, Template, _, Total), _, _, job(guessing, _), Facts0, Facts), ( Template = count ; Template = sum(_) ) =>
    ignore(Total = 0),
    Facts = Facts0.
supposed(call, Goal, Module, job(Manner, _), Facts0, Facts) =>
    Facts = Facts0,
    (   ( memberchk(Goal, [_ = _, memberchk(_, _)]) ; Goal = member(_, List), is_list(List) ; ground(Goal), is_test(Module, Goal) )
    ->  catch(Module:Goal, error(_, _), true)
    ;   Manner == guessing
    ->  ( guess(Goal) *-> true ; true )
    ;   true
    ).
supposed(_, _, _, _, Facts0, Facts) =>
    Facts = Facts0.

with_fact(Goal, Facts0, Facts) :-
    (   Goal = tool(Call, Tool),
        member(tool(Same, Known), Facts0),
        Same == Call
    ->  Tool-Facts = Known-Facts0
    ;   Goal = runs(Call, _, _)
    ->  with_fact(tool(Call, shell), [Goal|Facts0], Facts)
    ;   ( Goal = earlier(_, Other), var(Other) -> length(Facts0, Count), Other is Count + 1 ; true ),
        Facts = [Goal|Facts0]
    ).

is_test(Module, Goal) :-
    findall(Part, limit(2, goal_part(Module, Goal, Part)), [_]),
    \+ has_side_effect(Goal).

guess(member(Item, List)) :-
    limit(2, member(Item, List)).
guess(file_base_name(File, File)).
guess(Goal) :-
    memberchk(Goal, [sub_atom(Whole, Before, _, After, Part), atom_concat(Part, _, Whole)]),
    var(Whole),
    atom(Part),
    ( After == 0, Before \== 0 -> atom_concat(x, Part, Whole) ; atom_concat(Part, x, Whole) ).
guess(Goal) :-
    Goal =.. [Name, Left, Right],
    memberchk(Name, [<, >, =<, >=, =:=, =\=]),
    term_variables(Goal, [Variable|Others]),
    maplist(=(100), Others),
    catch(findall(Root, ( Variable = 0, Root is abs(Right - Left) ), [Bound]), error(_, _), fail),
    member(Step, [0, 1, 1r100, -1]),
    Variable is Bound + Step,
    catch(Goal, error(_, _), fail).

%   No call has such a fact.
cannot_come(Goal, "a text of a call is an atom, so write it in single quotes") :-
    Goal =.. [_, _|Arguments],
    member(Argument, Arguments),
    ( string(Argument) ; compound(Argument), \+ is_dict(Argument), sub_term(Part, Argument), string(Part) ).
cannot_come(tool(_, Tool), "a tool is shell, read, edit or mcp(Server, Name), where it is one of those") :-
    (   atom(Tool)
    ->  ( memberchk(Tool, [bash, 'Bash', 'Shell', 'Read', 'Write', write, 'Edit', apply_patch, run_shell_command]) ; sub_atom(Tool, 0, _, _, mcp) )
    ;   nonvar(Tool),
        Tool \= mcp(_, _)
    ).
cannot_come(runs(_, Program, Arguments), "a command has the base name of its program, and then a list of atoms") :-
    (   atom(Program),
        member(Mark, [/, ' ']),
        sub_atom(Program, _, _, _, Mark)
    ;   nonvar(Arguments),
        \+ memberchk(Arguments, [[], [_|_]])
    ;   sub_term(Part, Arguments),
        number(Part)
    ).
cannot_come(runs(_, _, Arguments), "an option needs single quotes, as in '-f'") :-
    sub_term(Part, Arguments),
    compound(Part),
    compound_name_arity(Part, -, _).
cannot_come(Goal, "a file has its resolved path, with no `./`, `~` or pattern") :-
    ( Goal = reads(_, File) ; Goal = writes(_, File) ),
    atom(File),
    File \== './',
    ( member(Start, ['./', '../', ~]), sub_atom(File, 0, _, _, Start) ; sub_atom(File, _, _, _, *) ).
cannot_come(Goal, "a call that is judged has not ended yet, so ask that of an earlier one") :-
    ( Goal = result(Call, _, _) ; Goal = failed(Call) ),
    Call == this_call.

%!  rule_that_never_matches(+Home, -Problem) is nondet.
rule_that_never_matches(Home, problem(error, never_matches, none, Message)) :-
    catch(( must_have_rules(Home), fail ), hornbox_error(_, Why, _), string_concat("The gate cannot use this policy. ", Why, Message)).
rule_that_never_matches(Home, problem(error, never_matches, Citation, Message)) :-
    objecting_rule(Home, _, Owner:Clause, Head-Body),
    \+ \+ within_inferences(\+ ( arg(1, Head, this_call), supposed(Body, Owner, job(sure, 6), [], Facts), \+ has_misfit(Facts) ), 200_000),
    (   arg(1, Head, this_call),
        conjuncts(Body, Goals),
        maplist(bound_early, Goals),
        member(Goal, Goals),
        is_call_goal(Goal),
        cannot_come(Goal, Cause)
    ->  true
    ;   Cause = "its goals cannot all hold of one call"
    ),
    cite(Owner, Clause, Citation),
    format(string(Message), "This rule can never match, since ~w.", [Cause]).

has_misfit(Facts) :-
    member(Fact, Facts),
    cannot_come(Fact, _).

bound_early(Goal) :-
    ignore(( Goal = memberchk(Item, List), nonvar(Item), memberchk(Item, List) )).

%!  policy_outline(+Home, -Outline:list) is det.
%   For each rule, rule(Verdict, Text, Head-Body, what it rests on, calls that the policy objects to).
policy_outline(Home, Outline) :-
    findall(rule(Verdict, Text, Head-Body, Helpers, Calls),
            ( objecting_rule(Home, Verdict, Owner:_, Head-Body),
              goal_text(Owner, (Head :- Body), operators, Text),
              helpers(Owner, Body, Helpers),
              findall(Facts-Own, limit(40, ( made_up_call(Owner, Head-Body, Facts), verdict_of(Home, Facts, Own), Own \== pass )), Calls)
            ),
            Outline).

helpers(Owner, Body, Hash) :-
    findall(Indicator-Rule,
            ( catch(reached_predicate(Owner, Body, infinite, Module:Indicator), error(_, _), fail),
              Indicator = Name/Arity,
              functor(Head, Name, Arity),
              own_clause(Module:Head, Qualified, _),
              unqualified(Module, Qualified, Inner),
              Rule = (Head :- Inner)
            ),
            Rules),
    ( goal_part(Owner, Body, unknown) -> Hash = _ ; variant_sha1(Rules, Hash) ).

made_up_call(Owner, Rule, Facts) :-
    copy_term(Rule, Head-Body),
    arg(1, Head, this_call),
    findall(Found, within_inferences(findall(Own, limit(40, supposed(Body, Owner, job(guessing, 6), [], Own)), Found), 200_000), [All]),
    member(Reversed, All),
    reverse(Reversed, Goals),
    maplist(as_fact, Goals, Supposed),
    findall(tool(this_call, Tool), ( \+ memberchk(tool(this_call, _), Supposed), Tool = other ), Facts, Supposed).

as_fact(earlier(_, Other), Fact) =>
    Fact = earlier(Other).
as_fact(Goal, Fact) =>
    ( Goal = runs(_, _, Words) -> once(length(Words, _)) ; true ),
    ( Goal =.. [Name, Call, Key, Value], memberchk(Name, [argument, result]), \+ is_list(Key) -> Fact =.. [Name, Call, [Key], Value] ; Fact = Goal ),
    term_variables(Fact, Free),
    maplist(=(x), Free).

verdict_of(Home, Facts, Verdict) :-
    assume(Facts),
    ( catch(within_inferences(plain_verdict(Home, Own), 200_000), error(_, _), fail) -> Verdict = Own ; Verdict = error ).

%!  weakening(+Home, +Outline, -Json) is det.
weakening(Home, Outline, object([lets_through-Cases, unsure-Doubts])) :-
    findall(Finding, ( member(Rule, Outline), \+ is_kept(Home, Rule), once(finding(Home, Rule, Finding)) ), Findings),
    findall(Text, member(case(Text), Findings), All),
    list_to_set(All, Cases),
    findall(Text, member(unsure(Text), Findings), Doubts).

%   A rule that is as strict has the same goals, wider ones or the first of them, and those mean what they did.
is_kept(Home, rule(Verdict, _, OldHead-OldBody, Helpers, _)) :-
    nonvar(Helpers),
    member(Strict, [deny, Verdict]),
    objecting_rule(Home, Strict, Owner:_, Head-Body),
    maplist(arg(1), [OldHead, Head], [OldCall, Call]),
    maplist(conjuncts, [OldBody, Body], [Old, New]),
    append(Start, _, Old),
    ( maplist(narrowed, Start, New, Narrow), Call-Narrow =@= OldCall-Start ; New == [true], var(Call) ),
    helpers(Owner, OldBody, Same),
    Same == Helpers,
    \+ ( objecting_rule(Home, Strict, _, _-Other), has_cut(Other) ),
    !.

%   Narrow is New, with the list or the limit of Old if New's own takes in more.
narrowed(Old, New, Narrow) :-
    (   Old =.. [Name, _, Before],
        New =.. [Name, Subject, After],
        ground(Before-After),
        is_wider(Name, Before, After)
    ->  Narrow =.. [Name, Subject, Before]
    ;   Narrow = New
    ).

is_wider(member, Before, After) => subset(Before, After).
is_wider(memberchk, Before, After) => append(Before, _, After).
is_wider(Name, Before, After), number(Before), number(After) => ( memberchk(Name, [>, >=]) -> After =< Before ; memberchk(Name, [<, =<]), After >= Before ).
is_wider(_, _, _) => fail.

finding(Home, rule(_, _, _, _, Calls), case(Text)) :-
    member(Facts-Before, Calls),
    verdict_of(Home, Facts, After),
    nth1(Old, [pass, ask, deny], Before),
    nth1(New, [pass, ask, deny], After),
    New < Old,
    findall(Part, ( member(Fact, Facts), Fact \= tool(_, other), fact_words(Home, Fact, Part) ), Parts),
    listed_words(Parts, and, Words),
    format(string(Text), "a call with ~w: ~w before, ~w now.", [Words, Before, After]).
finding(_, rule(_, Text, _, _, _), unsure(Text)).

fact_words(Home, earlier(Other), Text) => goal_text(Home, earlier(this_call, Other), operators, Text).
fact_words(Home, Fact, Text) => goal_text(Home, Fact, operators, Text).
