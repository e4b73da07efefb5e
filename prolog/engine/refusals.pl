/** <module> Built-ins that make no sense in the sandbox

These replacements only give a good error: the walls themselves are the guest's missing imports.
Left alone, shell/2 would do nothing and succeed, and the JavaScript hooks would trap.
*/

:- module(hornbox_refusals, []).
:- use_module(library(error), [must_be/2]).
:- use_module(library(time), []).

replace(Head, Body) :-
    functor(Head, Name, Arity),
    current_prolog_flag(access_level, Level),
    set_prolog_flag(access_level, system),
    abolish(system:Name/Arity),
    assertz(system:(Head :- hornbox_refusals:Body)),
    compile_predicates([system:Name/Arity]),
    '$set_predicate_attribute'(system:Head, system, true),
    set_prolog_flag(access_level, Level).

wall(Indicator, Reason) :-
    throw(error(permission_error(call, sandboxed, Indicator), context(_, Reason))).

%   The engine's own sleep spins, and handles no signal while it does.
nap_for(Seconds) :-
    must_be(number, Seconds),
    get_time(Now),
    End is Now + Seconds,
    nap_until(End).

nap_until(End) :-
    get_time(Now),
    (   Now >= End
    ->  true
    ;   Microseconds is ceiling(min(End - Now, 1) * 1_000_000),
        hornbox_shim:nap(Microseconds),
        hornbox_time:ring_due_alarms,
        nap_until(End)
    ).

:- replace(halt(_), wall(halt/1, 'there is no process to end; leave halt out')).
:- replace(shell(_, _), wall(shell/2, 'the sandbox cannot start a process')).
:- replace('$js_call'(_, _), wall('$js_call'/2, 'the sandbox has no JavaScript')).
:- replace(js_run_script(_), wall(js_run_script/1, 'the sandbox has no JavaScript')).
:- replace(sleep(Seconds), nap_for(Seconds)).
% The `iso` mark is what keeps a program from redefining it.
:- '$iso'(system:halt/1).
