/** <module> Which variables have no value, as far as the clauses that the caller typed tell */

:- module(hornbox_bindings,
          [ is_unbound/3,               % +Written, +Before, +Variable
            passed_argument/5           % +Head, +Variable, -Caller, -Before, -Argument
          ]).
:- use_module('../analyse/steps', [binder/3, body_step/2, occurs_in/2]).
:- use_module('../base/hint_events', [take_step/0]).
:- use_module('../load/clauses/written', [question/1, typed/1, written_parts/3]).

%!  is_unbound(+Written, +Before, +Variable) is semidet.
%   Variable has no value after Before, or has none when the call's own goal or clauses call this one.
is_unbound(Written, Before, Variable) :-
    is_unbound(Written, Before, Variable, 3).

is_unbound(Written, Before, Variable, Depth) :-
    \+ binder(Before, Variable, _),
    written_parts(Written, Head, _),
    (   occurs_in(Variable, Head)
    ->  succ(Less, Depth),
        once(( passed_argument(Head, Variable, Caller, Earlier, Argument),
               var(Argument),
               is_unbound(Caller, Earlier, Argument, Less)
             ))
    ;   true
    ).

%!  passed_argument(+Head, +Variable, -Caller, -Before, -Argument) is nondet.
%   Caller, after Before, passes Argument where Head has Variable, which it has nowhere else.
passed_argument(Head, Variable, Caller, Before, Argument) :-
    findall(At, ( arg(At, Head, Parameter), occurs_in(Variable, Parameter) ), [Position]),
    arg(Position, Head, Whole),
    Whole == Variable,
    ( question(Caller) ; typed(Caller) ),
    take_step,
    written_parts(Caller, _, Body),
    body_step(Body, step(Goal, Before, _)),
    \+ Goal \= Head,
    arg(Position, Goal, Argument).
