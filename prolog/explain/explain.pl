/** <module> The `explain` request */

:- module(hornbox_explain,
          [ explain/1,                  % +Request
            proof_options/4,            % +Request, +DefaultDepth, +Room, -Options
            rooted/4,                   % +Module:Goal, +Holds, +Nodes, -Root
            when_cited/1,               % :Goal
            finish_with_citations/1     % +Request
          ]).
:- use_module(library(aggregate), [aggregate_all/3]).
:- use_module(library(apply), [maplist/3]).
:- use_module(library(lists), [member/2]).
:- use_module(library(solution_sequences), [limit/2]).
:- use_module('../base/hint_events', [give_last_hints/1, hint_about/2]).
:- use_module('../base/host').
:- use_module('../solve/what_if', [lay_over_memory/2, request_goal/4]).
:- use_module('../solve/solve', [generations/1, solution/3]).
:- use_module(citations, [emit_questions/0, take_answers/1]).
:- use_module(folds, [segments/2]).
:- use_module(formats, [folded_step/3, outline_json/2, outline_text/3]).
:- use_module(outline, [goal_text/4, outline/3]).
:- use_module(proof, [prove/4, prove_at_best_speed/3]).
:- use_module(why_not, [why_not/4]).

:- meta_predicate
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
    field(Request, depth, 12, Depth),
    field(Request, open, "", Reference),
    segments(Reference, Segments),
    % The steps are made as they were when the first fold was shown, and recorded far enough to open each.
    ( Segments = [segment(_, FirstDepth, _)|_] -> true ; FirstDepth = Depth ),
    aggregate_all(sum(Levels + 1), ( member(segment(_, Levels, _), Segments) ; Levels = Depth ), Needed),
    layout(Request, "", Format, Depth, Options),
    get_dict(recorded, Options, Usual),
    Recorded is max(Usual, Needed),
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
        quietly(why_not(Module:Goal, FirstDepth, Budget, Steps))
    ;   Steps = Proof
    ),
    quietly(opened(Segments, Request, ""-Steps, Outer-Shown)),
    ( field(Request, view, true) -> Formats = [Format, view] ; Formats = [Format] ),
    ( Segments == [] -> Whole = whole(Module:Goal, Status) ; Whole = step ),
    quietly(maplist(laid_out(Request, Outer, Whole, Shown), Formats, Roots)),
    when_cited(( maplist(emit_outline, Formats, Roots), give_last_hints(hint_about(outcome(Status))) )).

%   Outer is the reference of the fold that the steps lie in.
layout(Request, Outer, Format, Depth, Options) :-
    room(Format, Room),
    atom_string(Format, Named),
    put_dict(_{format: Named, depth: Depth}, Request, Laid),
    proof_options(Laid, Depth, Room, Usual),
    ( Format == view -> WithWords = true ; WithWords = false ),
    put_dict(_{within: within(Outer, Format, Depth), with_words: WithWords}, Usual, Options).

laid_out(Request, Outer, Whole, Steps, Format, Root) :-
    field(Request, depth, 12, Depth),
    layout(Request, Outer, Format, Depth, Options),
    outline(Steps, Options, Nodes),
    (   Whole = whole(Goal, Status)
    ->  ( Format == words, Nodes \= [_] -> Root = node(goal, Status, "the goal", none, "", Nodes, []) ; rooted(Goal, Status, Nodes, Root) )
    ;   Nodes = [Root]
    ).

opened([], _, Opened, Opened).
opened([segment(Format, Depth, Text)|Later], Request, Outer-Steps, Opened) :-
    layout(Request, Outer, Format, Depth, Options),
    outline(Steps, Options, Nodes),
    ( Outer == "" -> Reference = Text ; atomics_to_string([Outer, ".", Text], Reference) ),
    (   member(Node, Nodes),
        folded_step(Node, Reference, Folded)
    ->  ( Later = [segment(_, Next, _)|_] -> true ; field(Request, depth, 12, Next) ),
        unfolded(Folded, Next, Step),
        opened(Later, Request, Reference-[Step], Opened)
    ;   refuse(conflict, "This explanation has no folded step ~w now. The goal, the program or the facts have changed \c
                          since it was shown, so explain the goal again.", [Text])
    ).

%   A step that has no record runs again, by itself. If it then turns out otherwise, its first outcome stands.
unfolded(named(Module, Row, Folded), Depth, Step) =>
    unfolded(Folded, Depth, Inner),
    Step = named(Module, Row, Inner).
unfolded(unopened(Module, Goal), Depth, Step) =>
    statistics(inferences, Before),
    (   catch(\+ Module:Goal, error(_, _), fail),
        statistics(inferences, After),
        Budget is 2 * (After - Before) + 5_000,
        why_not(Module:Goal, Depth, Budget, [Failure])
    ->  Step = Failure
    ;   Step = failed(Module, Goal, "it failed here, but does not when it is run by itself", [])
    ).
unfolded(Folded, Depth, Step), memberchk(Folded, [fold(Module, Goal), held(Module, Goal)]) =>
    copy_term(Goal, Again),
    Recorded is Depth + 1,
    (   catch(( prove(Module:Again, Recorded, Steps, []), subsumes_term(Again, Goal) ), error(_, _), fail)
    ->  ( Steps = [Step] -> true ; Step = through(Module, Again, Steps, 0) )
    ;   Step = unrepeatable(Module, Goal)
    ).
unfolded(Recorded, _, Step) =>
    Step = Recorded.

%   JSON and Mermaid spend more characters on each node. So does the view, but no model reads that.
room(Format, Room) :-
    (   memberchk(Format, [text, tree, words, view])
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
    (   limit(20, solution(prove_at_best_speed(Goal, Depth, Steps), Truth, _)),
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

emit_outline(view, Root) =>
    outline_json(Root, Json),
    emit(view, Json).
emit_outline(json, Root) =>
    outline_json(Root, Json),
    emit(tree, Json).
emit_outline(Format, Root) =>
    outline_text(Format, Root, Text),
    emit(explanation, Text).
