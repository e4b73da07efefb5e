/** <module> assert and retract, on any predicate of a memory

A file's predicates are static, which is faster. The first change to one makes it dynamic, so no
goal needs to know the difference, and one that changes nothing pays nothing.
*/

:- module(hornbox_writes,
          [ in_directive/2,             % +Place, :Goal
            plain_assertz/1             % +Module:Clause
          ]).
:- use_module(library(lists), [member/2]).
:- use_module('../engine/interception', [call_original/2, intercept/3, intercept/4]).
:- use_module(memories, [loading/2, module_home/2]).
:- use_module(origins, [note_origin/2]).
:- use_module(predicates, [defining_module/3, is_generated/1, is_shared_hook/2, note_source_clauses/2, thaw/2]).
:- use_module(aliases, [alias/2, alias_home/2, must_reach/1]).

:- meta_predicate
    in_directive(+, 0).

:- dynamic
    built_in/3,                         % Name, Arity, the closure that runs it unwrapped
    directive/1.                        % file(File, Line), innermost first

%!  in_directive(+Place, :Goal) is semidet.
%   The clauses that Goal adds to a memory have Place as their origin.
in_directive(Place, Goal) :-
    setup_call_cleanup(asserta(directive(Place), Noted), once(Goal), erase(Noted)).

%!  plain_assertz(+Clause) is det.
%   For a dynamic predicate, where the wrapper would only cost time.
plain_assertz(Clause) :-
    built_in(assertz, 1, Closure),
    !,
    call_original(Closure, [Clause]).

needs_care(Module, Term) :-
    (   alias(_, Module)
    ;   directive(_),
        module_home(Module, _)
    ;   nonvar(Term),
        Term = (_:_ :- _)
    ),
    !.

carefully(Name, Given, Term0, Rest) :-
    (   subsumes_term((_:_ :- _), Term0),
        Term0 = (Head0 :- Body),
        strip_module(Head0, Named, Head),
        Head \= _:_
    ->  target(Named, Module),
        Term = (Module:Head :- Body),
        Context = Given
    ;   target(Given, Module),
        Term = Term0,
        Context = Module
    ),
    (   directive(Place),
        module_home(Module, _),
        adds(Name, Adding)
    ->  ( Rest = [Clause] -> true ; true ),
        unwrapped(Adding, [Context:Term, Clause]),
        note_asserted(Clause, Place)
    ;   unwrapped(Name, [Context:Term|Rest])
    ).

target(Named, Module) :-
    must_reach(Named),
    (   alias_home(Named, Home)
    ->  Module = Home
    ;   Module = Named
    ).

adds(assert, assertz).
adds(assertz, assertz).
adds(asserta, asserta).

note_asserted(Clause, Place) :-
    clause_property(Clause, predicate(Indicator)),
    strip_module(user:Indicator, Module, Name/Arity),
    (   loading(Home, _),
        module_home(Module, Home),
        \+ is_generated(Name),
        \+ is_shared_hook(Module, Name/Arity)
    ->  note_source_clauses(Module, Name/Arity),
        note_origin(Clause, Place)
    ;   true
    ).

unwrapped(Name, Arguments) :-
    length(Arguments, Arity),
    once(built_in(Name, Arity, Closure)),
    Error = error(permission_error(_, _, _), _),
    catch(call_original(Closure, Arguments), Error, ( thaw_or_throw(Error), call_original(Closure, Arguments) )).

thaw_or_throw(Error) :-
    (   static_culprit(Error, Indicator),
        strip_module(user:Indicator, Module, Name/Arity),
        defining_module(Module, Name/Arity, Owner)
    ->  thaw(Owner, Name/Arity)
    ;   throw(Error)
    ).

static_culprit(error(permission_error(_, static_procedure, Indicator), _), Indicator).
static_culprit(error(permission_error(clause, erase, Clause), _), Indicator) :-
    clause_property(Clause, predicate(Indicator)).

wrap(Head) :-
    Head =.. [Name, Subject|Rest],
    functor(Head, _, Arity),
    Error = error(permission_error(_, _, _), _),
    intercept(Head, Closure, Original,
              ( strip_module(Subject, Module, Term),
                (   hornbox_writes:needs_care(Module, Term)
                ->  hornbox_writes:carefully(Name, Module, Term, Rest)
                ;   catch(Original, Error, ( hornbox_writes:thaw_or_throw(Error), Original ))
                )
              )),
    assertz(built_in(Name, Arity, Closure)).

:- forall(member(Head, [ assert(_), assert(_, _), asserta(_), asserta(_, _), assertz(_), assertz(_, _),
                         retract(_), retractall(_) ]),
          wrap(Head)).
:- Error = error(permission_error(_, _, _), _),
   intercept(erase(_), Original, catch(Original, Error, ( hornbox_writes:thaw_or_throw(Error), Original ))).
