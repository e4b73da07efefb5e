/** <module> Compiled arithmetic

With the `optimise` flag, is/2 and the comparisons become instructions, and run about twice as fast.
That must not show. So a rule keeps that form only if it reads back as it was written, an error
still names the built-in, and nothing is optimised once some code could count or trace the calls.
*/

:- module(hornbox_arithmetic,
          [ assert_clause/3,            % +Module, +Clause, -Reference
            note_source_text/1,         % +Text
            calls_are_watched/0,
            check_arithmetic_errors/0
          ]).
:- use_module(library(lists), [member/2]).
:- use_module(library(terms), [mapsubterms/3]).
:- use_module('../memory/memories', [clause_origin/2, compile_again/1, erase_clause/1, note_origin/2]).
% Its exception hook must come first, since ours ends the search for one.
:- use_module('../solve/position', []).

:- dynamic
    calls_are_watched/0,
    has_optimised/1.                    % Module:Head

%!  assert_clause(+Module, +Clause, -Reference) is det.
assert_clause(Module, (Head :- Body), Reference) :-
    calculates(Body),
    \+ calls_are_watched,
    current_prolog_flag(optimise, false),
    set_prolog_flag(optimise, true),
    catch(assertz(Module:(Head :- Body), Optimised), error(_, _), true),
    set_prolog_flag(optimise, false),
    nonvar(Optimised),
    (   reads_back(Module, Optimised, (Head :- Body))
    ->  !,
        Reference = Optimised,
        note_optimised(Module:Head, Reference)
    ;   erase(Optimised),
        fail
    ).
assert_clause(Module, Clause, Reference) :-
    assertz(Module:Clause, Reference).

calculates(Body) :-
    compound(Body),
    compound_name_arity(Body, Name, _),
    (   memberchk(Name, [',', ;, ->, *->, \+])
    ->  once(( arg(_, Body, Part), calculates(Part) ))
    ;   instruction(_, Name)
    ->  true
    ).

instruction(a_is, is).
instruction(a_firstvar_is, is).
instruction(a_lt, <).
instruction(a_le, =<).
instruction(a_gt, >).
instruction(a_ge, >=).
instruction(a_eq, =:=).
instruction(a_ne, =\=).

reads_back(Module, Reference, Rule) :-
    clause(Module:Head, Body, Reference),
    (   Rule =@= (Head :- Body)
    ->  true
    ;   mapsubterms(as_addition, Rule-(Head :- Body), Written-Read),
        Written =@= Read
    ).

%   The compiler makes this change with the flag and without it.
as_addition(Result is Variable - Integer, Result is Variable + Negative) :-
    var(Variable),
    integer(Integer),
    Negative is -Integer.

note_optimised(Module:Head, Reference) :-
    note_origin(Reference, optimised),
    functor(Head, Name, Arity, Type),
    functor(General, Name, Arity, Type),
    (   has_optimised(Module:General)
    ->  true
    ;   assertz(has_optimised(Module:General))
    ).

%!  note_source_text(+Text) is det.
%   Text is about to be compiled or run. A word in a comment counts too, which only costs speed.
note_source_text(Text) :-
    (   \+ calls_are_watched,
        member(Word, ["trace", "spy", "inference", "depth_limit", "vm_list"]),
        sub_string(Text, _, _, _, Word)
    ->  assertz(calls_are_watched),
        forall(retract(has_optimised(Head)), compile_again(Head))
    ;   true
    ).

:- multifile prolog:prolog_exception_hook/5.
:- dynamic prolog:prolog_exception_hook/5.

prolog:prolog_exception_hook(Error, error(Formal, context(system:Name/2, Message)), Frame, _, _) :-
    subsumes_term(error(_, context(_:_, _)), Error),
    Error = error(Formal, context(Blamed, Message)),
    prolog_frame_attribute(Frame, clause, Clause),
    clause_origin(Clause, optimised),
    prolog_frame_attribute(Frame, predicate_indicator, Indicator),
    Indicator == Blamed,
    hornbox_shim:error_offset(Offset),
    calculating(Clause, 0, Offset, Name).

%   The instruction that ends at or after Offset is a part of a call of Name/2.
calculating(Clause, At, Offset, Name) :-
    '$fetch_vm'(Clause, At, Next, Instruction),
    functor(Instruction, Kind, _),
    (   Next < Offset
    ->  calculating(Clause, Next, Offset, Name)
    ;   instruction(Kind, Found)
    ->  Name = Found
    ;   Kind \== a_add_fc,
        sub_atom(Kind, 0, _, _, a_),
        calculating(Clause, Next, Offset, Name)
    ).

%!  check_arithmetic_errors is semidet.
%   Fails where the shim no longer knows the engine's structures.
check_arithmetic_errors :-
    Module = hornbox_sample_arithmetic,
    assert_clause(Module, (sample(X, Y) :- X > 0, 1 is X * Y, X =< Y), Reference),
    retract(has_optimised(Module:_)),
    forall(member(Arguments-Name, [[_, 1]-(>), [1, _]-(is)]),
           catch(( apply(Module:sample, Arguments), fail ), error(_, Context), Context =@= context(system:Name/2, _))),
    erase_clause(Reference).
