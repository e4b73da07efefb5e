/** <module> Facts that give an askable question two answers

A *contradiction* is one of

  - second_answer(Module:Fact, Rival, Question), where Question is what both facts answer
  - denied(Module:Fact, Denier:Written), where Denier has known_false(Written) of that very fact

Either way the older fact would go on deciding, whatever the newer one says.
*/

:- module(hornbox_contradictions,
          [ can_contradict/2,           % +Home, ?Name
            contradiction/3,            % +Home, +Module:Fact, -Contradiction
            still_contradicts/1         % +Contradiction
          ]).
:- use_module(library(apply), [maplist/4]).
:- use_module(library(solution_sequences), [distinct/2]).
:- use_module('../memory/memories', [module_home/2]).
:- use_module('../memory/predicates', [defining_module/3, memory_predicate/3]).
:- use_module('../memory/declared/vocabulary', [askable_modes/3, askable_name/2]).

%!  can_contradict(+Home, ?Name) is nondet.
can_contradict(Home, Name) :-
    distinct(Name, ( askable_name(Home, Name) ; once(askable_name(Home, _)), Name = known_false )).

%!  contradiction(+Home, +Fact, -Contradiction) is nondet.
%   Fact is stored. One with a variable, such as known_false(owns_home(_)), only covers what no other fact does.
contradiction(_, Denier:known_false(Written), denied(Module:Fact, Denier:Written)) :-
    ground(Written),
    strip_module(Denier:Written, Named, Fact),
    callable(Fact),
    functor(Fact, Name, Arity, _),
    defining_module(Named, Name/Arity, Module),
    modes(Module, Fact, _),
    once(clause(Module:Fact, true)).
contradiction(Home, Module:Fact, Contradiction) :-
    ground(Fact),
    modes(Module, Fact, Modes),
    (   memberchk(answer(_), Modes),
        Fact =.. [Name|Arguments],
        maplist(asked, Modes, Arguments, Asked),
        Question =.. [Name|Asked],
        copy_term(Question, Rival),
        once(( clause(Module:Rival, true), ground(Rival), Rival \== Fact )),
        Contradiction = second_answer(Module:Fact, Rival, Question)
    ;   memory_predicate(Home, Denier, known_false/1),
        has_denial(Denier, Fact),
        Contradiction = denied(Module:Fact, Denier:Fact)
    ).

modes(Module, Fact, Modes) :-
    module_home(Module, _),
    functor(Fact, Name, Arity, _),
    catch(askable_modes(Module, Name/Arity, Modes), hornbox_error(_, _, _), fail).

asked(Mode, Argument, Asked) :-
    ( Mode = answer(_) -> true ; Asked = Argument ).

has_denial(Denier, Written) :-
    once(( clause(Denier:known_false(Written), true, Clause), clause(_:known_false(Own), true, Clause), ground(Own) )).

%!  still_contradicts(+Contradiction) is semidet.
still_contradicts(second_answer(Module:Fact, Rival, _)) =>
    modes(Module, Fact, _),
    once(( clause(Module:Fact, true), clause(Module:Rival, true) )).
still_contradicts(denied(Module:Fact, Denier:Written)) =>
    modes(Module, Fact, _),
    once(clause(Module:Fact, true)),
    has_denial(Denier, Written).
