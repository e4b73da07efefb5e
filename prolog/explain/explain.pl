/** <module> The `explain` request */

:- module(hornbox_explain,
          [ explain/1,                  % +Request
            proof_options/4,            % +Request, +DefaultDepth, +Room, -Options
            rooted/4,                   % +Module:Goal, +Holds, +Nodes, -Root
            quietly/1,                  % :Goal
            when_cited/1,               % :Goal
            finish_with_citations/1     % +Request
          ]).
:- use_module(library(solution_sequences), [limit/2]).
:- use_module('../hints/hints', [give_last_hints/1]).
:- use_module('../hints/outcomes', [outcome_hint/2]).
:- use_module('../protocol/host').
:- use_module('../solve/question', [lay_over_memory/2, request_goal/4]).
:- use_module('../solve/solve', [generations/1, solution/3]).
:- use_module(citations, [emit_questions/0, take_answers/1]).
:- use_module(formats, [outline_json/2, outline_text/3]).
:- use_module(outline, [goal_text/4, outline/3]).
:- use_module(proof, [prove/4]).
:- use_module(why_not, [why_not/4]).

:- meta_predicate
    quietly(0),
    when_cited(0).

%!  explain(+Request) is det.
%   A false goal that changed the facts has `spoiled` this view for the analysis. The host may then
%   ask again in a new one, with `known_false`.
explain(Request) :-
    nb_setval(hornbox_explaining, true),
    lay_over_memory(Request, Module),
    request_goal(Request, Module, Goal, _),
    (   atom_field(Request, format, Format)
    ->  true
    ;   Format = text
    ),
    room(Format, Room),
    proof_options(Request, 12, Room, Options),
    get_dict(recorded, Options, Recorded),
    statistics(inferences, Before),
    generations(Untouched),
    (   field(Request, known_false, true)
    ->  Status = false,
        nb_setval(hornbox_goal_writes, true)
    ;   best_solution(Module:Goal, Recorded, Status, Proof)
    ),
    emit(status, Status),
    (   Status == false
    ->  statistics(inferences, After),
        (   generations(Untouched)
        ->  true
        ;   emit(spoiled, @(true)),
            warn("The goal asserts or retracts, so a step may have failed on other facts than those shown.", [])
        ),
        Budget is 2 * (After - Before) + 5_000,
        get_dict(depth, Options, Depth),
        quietly(why_not(Module:Goal, Depth, Budget, Steps))
    ;   Steps = Proof
    ),
    quietly(outline(Steps, Options, Nodes)),
    ( Format == words, Nodes \= [_] -> Root = node(goal, Status, "the goal", none, "", Nodes, []) ; rooted(Module:Goal, Status, Nodes, Root) ),
    when_cited(( emit_outline(Format, Root), give_last_hints(outcome_hint(Status)) )).

%   JSON and Mermaid spend more characters on each node.
room(Format, Room) :-
    (   memberchk(Format, [text, tree, words])
    ->  Room = 13_000
    ;   Room = 8_000
    ).

%!  proof_options(+Request, +DefaultDepth, +Room, -Options:dict) is det.
%   Where there are assumptions, the proof is recorded far below what is shown, to name them all.
proof_options(Request, DefaultDepth, Room, Options) :-
    field(Request, depth, DefaultDepth, Depth),
    field(Request, assumptions, false, Assumptions),
    (   Assumptions == true
    ->  Recorded = 10_000
    ;   Recorded is Depth + 1
    ),
    (   atom_field(Request, notation, Notation)
    ->  true
    ;   atom_field(Request, format, words)
    ->  Notation = words
    ;   Notation = operators
    ),
    Options = _{depth: Depth, recorded: Recorded, room: Room, assumptions: Assumptions, notation: Notation}.

%   As on the first page of `query`: true if any of its answers is.
best_solution(Goal, Depth, Status, Steps) :-
    First = first(_),
    (   limit(20, solution(prove(Goal, Depth, Steps, []), Truth, _)),
        (   Truth == true
        ->  true
        ;   arg(1, First, Nothing),
            var(Nothing),
            nb_setarg(1, First, Goal-Steps),
            fail
        )
    ->  Status = true
    ;   arg(1, First, Undefined),
        nonvar(Undefined)
    ->  Undefined = Goal-Steps,
        Status = undefined
    ;   Status = false
    ).

%!  rooted(+Goal, +Holds, +Nodes, -Root) is det.
rooted(_, Holds, [Only], Only) :-
    arg(2, Only, Holds),
    !.
rooted(Module:Goal, Holds, Nodes, node(goal, Holds, Text, none, "", Nodes, [])) :-
    goal_text(Module, Goal, operators, Text).

%!  quietly(:Goal) is semidet.
%   Parts of the goal run again for the analysis, and must not print a second time.
quietly(Goal) :-
    current_output(Output),
    setup_call_cleanup(( open_null_stream(Null), set_output(Null) ),
                       once(Goal),
                       ( set_output(Output), close(Null) )).

%!  when_cited(:Goal) is det.
%   Runs Goal now, or in finish_with_citations/1 when the host must first be asked about clauses.
when_cited(Goal) :-
    (   emit_questions
    ->  nb_setval(hornbox_when_cited, Goal)
    ;   call(Goal)
    ).

%!  finish_with_citations(+Request) is det.
finish_with_citations(Request) :-
    take_answers(Request),
    nb_getval(hornbox_when_cited, Goal),
    call(Goal).

emit_outline(json, Root) =>
    outline_json(Root, Json),
    emit(tree, Json).
emit_outline(Format, Root) =>
    outline_text(Format, Root, Text),
    emit(explanation, Text).
