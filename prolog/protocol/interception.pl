/** <module> Standing in front of a built-in

The engine is pinned, so its own predicates can be wrapped. The boot fails when one of them is gone.
*/

:- module(hornbox_interception,
          [ intercept/3,                % +Head, -Original, +Body
            intercept/4,                % +Head, -Closure, -Original, +Body
            intercept_as/5,             % +Name, +Head, -Closure, -Original, +Body
            call_original/2             % +Closure, +Arguments
          ]).

%!  intercept(+Head, -Original, +Body) is det.
%   A call of the built-in Head runs Body, in which Original is the call as it was. Body runs in
%   the caller's context, so it must qualify its own predicates.
intercept(Head, Original, Body) :-
    intercept(Head, _, Original, Body).

%!  intercept(+Head, -Closure, -Original, +Body) is det.
%   Closure is for call_original/2.
intercept(Head, Closure, Original, Body) :-
    intercept_as(hornbox, Head, Closure, Original, Body).

%!  intercept_as(+Name, +Head, -Closure, -Original, +Body) is det.
%   A wrapper replaces one of the same Name, and stands in front of any other.
intercept_as(Name, Head, Closure, Original, Body) :-
    '$get_predicate_attribute'(system:Head, defined, 1),
    (   '$get_predicate_attribute'(system:Head, imported, Module)
    ->  true
    ;   Module = system
    ),
    '$wrap_predicate'(Module:Head, Name, Closure, Original, Module:Body).

%!  call_original(+Closure, +Arguments:list) is nondet.
%   Runs the built-in itself, with other arguments than it was given.
call_original(Closure, Arguments) :-
    compound_name_arguments(Goal, Closure, Arguments),
    call(Goal).
