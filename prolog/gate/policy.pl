/** <module> What can be told of the gate's rules with no call: what they look for, and where */

:- module(hornbox_policy,
          [ objecting_head/3,           % +Home, ?Verdict, -Owner:Head
            must_have_rules/1,          % +Home
            wanted_marks/1,             % -Marks
            result_paths/1,             % -Paths
            example_json/2              % +Home, -Json
          ]).
:- use_module(library(apply), [maplist/3]).
:- use_module(library(lists), [append/3, member/2]).
:- use_module(library(occurs), [sub_term/2]).
:- use_module('../analyse/forms', [conjuncts/2]).
:- use_module('../analyse/rules', [rule_of/3]).
:- use_module('../base/host', [refuse/3]).
:- use_module('../base/messages', [brief_text/3]).
:- use_module('../memory/origins', [clause_place/2]).
:- use_module('../memory/predicates', [defining_module/3, memory_predicate/3, own_predicate/2]).

%!  objecting_head(+Home, ?Verdict, -Head) is nondet.
objecting_head(Home, Verdict, Owner:Head) :-
    member(Verdict, [deny, ask]),
    defining_module(Home, Verdict/2, Owner),
    Head =.. [Verdict, this_call, _].

%!  must_have_rules(+Home) is det.
must_have_rules(Home) :-
    (   member(Name, [deny, ask]),
        memory_predicate(Home, _, Name/Arity),
        Arity =\= 2
    ->  refuse(invalid_argument, "It defines ~q, which the gate never asks. Write ~w(Call, Why).", [Name/Arity, Name])
    ;   objecting_head(Home, _, _)
    ->  true
    ;   refuse(invalid_argument, "It defines neither deny/2 nor ask/2. For a policy with no rules, write `:- dynamic deny/2.`", [])
    ).

rule_body(Module, Body) :-
    own_predicate(Module, Name/Arity),
    functor(Head, Name, Arity),
    rule_of(Module, Head, Body).

%!  wanted_marks(-Marks:list) is det.
%   Each is [Kind, Text]. An earlier call with none of them makes no difference to any rule.
wanted_marks(Marks) :-
    findall(Mark, ( rule_body(Module, Body), body_mark(Module, Body, Mark) ), Found),
    sort(Found, Sorted),
    ( ( Sorted == [] ; memberchk(all, Sorted) ) -> Marks = [[tool, @(null)]] ; Marks = Sorted ).

body_mark(Module, Body, Mark) :-
    (   subsumes_term((earlier(_, _), _), Body)
    ->  Body = (earlier(_, Other), Rest),
        ( narrowed_by_facts(Module, Rest), guard_mark(Other, Rest, Mark) ; body_mark(Module, Rest, Mark) )
    ;   callable(Body),
        functor(Body, earlier, _, _)
    ->  Mark = all
    ;   compound(Body),
        arg(_, Body, Part),
        body_mark(Module, Part, Mark)
    ).

%   In `reads(Other, File), secret(File)`, File is one of the few that the facts name.
narrowed_by_facts(Module, Rest) :-
    (   conjuncts(Rest, [_, Test|_]),
        compound(Test),
        compound_name_arguments(Test, Name, [Value]),
        defining_module(Module, Name/1, Owner),
        predicate_property(Owner:Test, number_of_rules(0)),
        predicate_property(Owner:Test, number_of_clauses(Count)),
        between(1, 50, Count),
        var(Value)
    ->  Owner:Test
    ;   true
    ).

%   From the goals that must hold too, with no cut on the way to them.
guard_mark(Other, Rest, Mark) :-
    conjuncts(Rest, Goals),
    findall(Rank-Own,
            ( append(Before, [Goal|_], Goals), \+ ( sub_term(Cut, Before), Cut == ! ), compound(Goal), arg(1, Goal, Call), Call == Other,
              goal_mark(Goal, Own), ( Own = [_, @(_)] -> Rank = 1 ; Rank = 0 ) ),
            Ranked),
    ( keysort(Ranked, [_-Best|_]) -> Mark = Best ; Mark = all ).

goal_mark(Goal, [Kind, Text]) :-
    memberchk(Goal-Kind, [tool(_, Given)-tool, runs(_, Given, _)-runs, writes(_, Given, _)-runs, reads(_, Given)-reads, writes(_, Given)-writes]),
    ( subsumes_term(mcp(_, _), Given) -> arg(2, Given, Name) ; Name = Given ),
    ( atom(Name) -> atom_string(Name, Text) ; Text = @(null) ).

%!  result_paths(-Paths:list) is det.
%   Each has the keys that a rule names, and whether it may go further.
result_paths(Paths) :-
    findall(object([keys-Keys, below- @(Below)]),
            ( rule_body(_, Body), sub_term(Goal, Body), callable(Goal), functor(Goal, result, Arity, _),
              ( Arity =:= 3 -> arg(2, Goal, Path), named_keys(Path, Keys, Below) ; Keys-Below = []-true ) ),
            Found),
    sort(Found, Paths).

named_keys(Path, Keys, Below), Path == [] => Keys-Below = []-false.
named_keys(Key, Keys, Below), atom(Key) => named_keys([Key], Keys, Below).
named_keys([Key|Later], Keys, Below), atom(Key) => atom_string(Key, Text), Keys = [Text|More], named_keys(Later, More, Below).
named_keys(_, Keys, Below) => Keys-Below = []-true.

%!  example_json(+Home, -Json) is nondet.
example_json(Home, object([place-Place, text-Text, verdict-Verdict, calls-Json])) :-
    defining_module(Home, example/2, Owner),
    clause(Owner:example(Verdict, Given), Body, Clause),
    Owner:Body,
    ( clause_place(Clause, Place) -> true ; Place = "a remembered example" ),
    brief_text(Owner, Given, Text),
    ( is_list(Given) -> Calls = Given ; Calls = [Given] ),
    (   memberchk(Verdict, [deny, ask, pass]),
        ground(Verdict-Calls),
        catch(maplist(call_json, Calls, Json), error(_, _), fail)
    ->  true
    ;   refuse(invalid_argument, "~w: An example has deny, ask or pass, and then shell(Line), read(File), edit(File), \c
                                  mcp(Server, Name, Json), or a list of those.", [Place])
    ).

call_json(returns(Call, Result), Json) =>
    call_json(Call, [Tool, Input, _]),
    text_to_string(Result, Text),
    Json = [Tool, Input, Text].
call_json(mcp(Server, Name, Arguments), Json) =>
    maplist(text_to_string, [Server, Name, Arguments], [Own, Tool, Text]),
    Json = [[Own, Tool], Text, @(null)].
call_json(Call, Json) =>
    Call =.. [Tool, Given],
    memberchk(Tool-Key, [shell-command, read-file_path, edit-file_path]),
    text_to_string(Given, Text),
    Json = [Tool, object([Key-Text]), @(null)].
