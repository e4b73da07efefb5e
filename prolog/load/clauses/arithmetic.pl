/** <module> Compiled arithmetic

With the `optimise` flag, is/2 and the comparisons become instructions, and run about twice as fast.
That must not show. So a rule keeps that form only if it reads back as it was written, an error
does not blame the rule, and the rules are compiled again as soon as a goal traces or counts calls.
*/

:- module(hornbox_arithmetic,
          [ compile_clause/4,           % +Module, +Clause, :Add, -Reference
            compile_again/1,            % +Module:Head
            as_compiled/2,              % +Clause, -Compiled
            within_inferences/2,        % :Goal, +Most
            calls_are_watched/0
          ]).
:- use_module(library(lists), [member/2]).
:- use_module(library(terms), [mapsubterms/3]).
:- use_module('../../analyse/mapping', [adapt_rule/3]).
:- use_module('../../engine/interception', [call_original/2, intercept/3, intercept/4]).
:- use_module('../../memory/origins', [clause_file/3, clause_origin/2, erase_clause/1, note_origin/2]).
:- use_module('../../memory/errors/position', []).
:- use_module('../../memory/tables/own_clauses', [own_rule/3]).
:- use_module('../../analyse/forms', [control_goal/2]).
% Its exception hook must come first, since ours ends the search for one.

:- meta_predicate
    compile_clause(+, +, 2, -),
    within_inferences(0, +).

:- dynamic
    calls_are_watched/0,
    limiting/1,                         % The closure of call_with_inference_limit/3 itself
    has_optimised/3.                    % Name, Arity, Module

:- set_module(hornbox_trial:base(system)).

%!  compile_clause(+Module, +Clause, :Add, -Reference) is det.
%   Calls Add(Module:Clause, Reference), with the flag set where that is worth it and cannot show.
compile_clause(Module, Clause, Add, Reference) :-
    (   Clause = (Head :- Body),
        Head \= _:_,
        once(( body_goal(Body, Goal), calculates(Goal) )),
        \+ ( body_goal(Body, Other), watches_calls(Other) ),
        \+ calls_are_watched,
        current_prolog_flag(optimise, false),
        reads_back(Clause)
    ->  optimised(call(Add, Module:Clause, Reference)),
        note_optimised(Module:Head, Reference)
    ;   call(Add, Module:Clause, Reference)
    ).

:- meta_predicate optimised(0).

optimised(Goal) :-
    setup_call_cleanup(set_prolog_flag(optimise, true), once(Goal), set_prolog_flag(optimise, false)).

body_goal(Body, Goal) :-
    control_goal(Body, Part),
    callable(Part),
    ( Part = (\+ Negated) -> body_goal(Negated, Goal) ; Goal = Part ).

calculates(Goal) :-
    functor(Goal, Name, 2, _),
    memberchk(Name, [is, <, =<, >, >=, =:=, =\=]).

%   A clause that is running cannot be compiled again, so one that calls these never is optimised.
watches_calls(trace).
watches_calls(spy(_)).

reads_back(Rule) :-
    catch(optimised(as_compiled(Rule, Compiled)), error(_, _), fail),
    (   Rule =@= Compiled
    ->  true
    ;   mapsubterms(as_addition, Rule-Compiled, Written-Read),
        Written =@= Read
    ).

%!  as_compiled(+Clause, -Compiled) is det.
%   Compiled is what rule/3 gives back for Clause.
as_compiled(Clause, Compiled) :-
    assertz(hornbox_trial:Clause, Reference),
    clause_property(Reference, predicate(Indicator)),
    % listing/1 would show an empty predicate that stayed.
    call_cleanup(once(own_rule(hornbox_trial:_, Compiled, Reference)), ( erase(Reference), abolish(Indicator) )).

%   The compiler makes this change with the flag and without it.
as_addition(Result is Variable - Integer, Result is Variable + Negative) :-
    var(Variable),
    integer(Integer),
    Negative is -Integer.

note_optimised(Module:Head, Reference) :-
    note_origin(Reference, optimised),
    functor(Head, Name, Arity, _),
    (   has_optimised(Name, Arity, Module)
    ->  true
    ;   assertz(has_optimised(Name, Arity, Module))
    ).

watch_calls :-
    (   calls_are_watched
    ->  true
    ;   assertz(calls_are_watched),
        forall(( retract(has_optimised(Name, Arity, Module)), functor(Head, Name, Arity) ), compile_again(Module:Head))
    ).

:- forall(member(Head, [trace, step(set_spy_point), call_with_depth_limit(_, _, _)]),
          intercept(Head, Original, ( hornbox_arithmetic:watch_calls, Original ))).
:- intercept(call_with_inference_limit(_, _, _), Closure, Original, ( hornbox_arithmetic:watch_calls, Original )),
   assertz(limiting(Closure)).

%!  within_inferences(:Goal, +Most) is semidet.
%   For our own searches, whose counts nobody sees. So no rule is compiled again for them.
within_inferences(Goal, Most) :-
    limiting(Closure),
    call_original(Closure, [Goal, Most, Result]),
    !,
    Result \== inference_limit_exceeded.

%!  compile_again(+Head) is det.
%   With the flags and the names of now.
compile_again(Module:Head) :-
    findall(Old-Rule, own_rule(Module:Head, Rule, Old), Rules),
    forall(member(Old-Rule, Rules),
           ( adapt_rule(Module, Rule, Adapted),
             assertz(Module:Adapted, New),
             forall(clause_file(Old, File, Line), note_origin(New, file(File, Line))),
             forall(( clause_origin(Old, Origin), Origin \= file(_, _) ), note_origin(New, Origin)),
             erase_clause(Old)
           )).

:- multifile prolog:prolog_exception_hook/5.
:- dynamic prolog:prolog_exception_hook/5.

% The engine blames the rule itself. Which of its calculations it was is known only where they are all of one kind.
prolog:prolog_exception_hook(Error, error(Formal, context(BuiltIn, Message)), Frame, _, _) :-
    subsumes_term(error(_, context(_, _)), Error),
    Error = error(Formal, context(Blamed, Message)),
    \+ subsumes_term(occurs_check(_, _), Formal),
    prolog_frame_attribute(Frame, clause, Clause),
    clause_origin(Clause, optimised),
    prolog_frame_attribute(Frame, predicate_indicator, Indicator),
    strip_module(Indicator, Module, Running),
    ( Blamed == Module:Running ; Module == user, Blamed == Running ),
    !,
    own_rule(_:_, (_ :- Body), Clause),
    findall(system:Name/2, ( body_goal(Body, Goal), calculates(Goal), functor(Goal, Name, 2) ), Found),
    ( sort(Found, [Only]) -> BuiltIn = Only ; true ).
