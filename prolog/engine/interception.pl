/** <module> Standing in front of a built-in

The engine is pinned, so its own predicates can be wrapped. The boot fails when one of them is gone.
*/

:- module(hornbox_interception,
          [ intercept/3,                % +Head, -Original, +Body
            intercept/4,                % +Head, -Closure, -Original, +Body
            intercept_as/5,             % +Name, +Head, -Closure, -Original, +Body
            call_original/2             % +Closure, +Arguments
          ]).
:- use_module(attributes, [attribute/3]).

%!  intercept(+Head, -Original, +Body) is det.
%   A call of the built-in Head runs Body, in which Original is the call as it was. Body runs in
%   the caller's context, so it must qualify its own predicates. Head may be step(Step), one of step/2.
intercept(Head, Original, Body) :-
    intercept(Head, _, Original, Body).

%!  intercept(+Head, -Closure, -Original, +Body) is det.
%   Closure is for call_original/2.
intercept(Head, Closure, Original, Body) :-
    intercept_as(hornbox, Head, Closure, Original, Body).

%!  intercept_as(+Name, +Head, -Closure, -Original, +Body) is det.
%   A wrapper replaces one of the same Name, and stands in front of any other.
intercept_as(Name, Called, Closure, Original, Body) :-
    ( Called = step(Step) -> once(step(Step, Head)) ; Head = Called ),
    strip_module(system:Head, Named, Plain),
    attribute(Named:Plain, defined, 1),
    ( attribute(Named:Plain, imported, Module) -> true ; Module = Named ),
    '$wrap_predicate'(Module:Plain, Name, Closure, Original, Module:Body).

%   What the engine does in private, by our name for it. call_original/2 takes the engine's own arguments.
step(run_directive(Goal), '$execute_directive_3'(Goal)).
step(run_initialization(Goal, Place), '$run_init_goal'(Goal, Place)).
step(store_clause(Clause, Owner, Location), '$store_clause'(Clause, _, Owner, Location)).
step(store_own_clause(Clause, Owner), '$store_admin_clause'(Clause, _, Owner, _)).
step(open_source(Input, Parents), '$open_source'(Input, _, _, Parents, _)).
step(is_loaded_already(File), '$noload'(_, File, _)).
step(start_module(Name, Public, State, Options), '$start_module'(Name, Public, State, Options)).
step(start_plain_file(File, Term, State, Options), '$start_non_module'(File, Term, State, Options)).
step(find_undefined(Module, Name, Arity, Action), '$undefined_procedure'(Module, Name, Arity, Action)).
step(read_attribute(Head, Key, Value), '$get_predicate_attribute'(Head, Key, Value)).
step(set_spy_point, '$spy'(_)).
step(create_engine, '$engine_create'(_, _, _)).
step(keep_larger(One, Other), '$tabling':max(One, Other, _)).
step(keep_smaller(One, Other), '$tabling':min(One, Other, _)).

%!  call_original(+Closure, +Arguments:list) is nondet.
%   Runs the built-in itself, with other arguments than it was given.
call_original(Closure, Arguments) :-
    compound_name_arguments(Goal, Closure, Arguments),
    call(Goal).
