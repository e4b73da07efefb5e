/** <module> Conditional compilation: if/1, elif/1, else and endif */

:- module(hornbox_conditions,
          [ no_conditions/1,            % -Conditions
            skipped_term/3,             % +Term, +Module, +Conditions
            conditions_ran_goals/1,     % +Conditions
            must_be_closed/1            % +Conditions
          ]).
:- use_module('../base/host', [refuse/3]).

% conditions(Stack, RanGoals) is changed in place. Each open `if` is taking, seeking or done.

%!  no_conditions(-Conditions) is det.
no_conditions(Conditions) :-
    duplicate_term(conditions([], false), Conditions).

%!  skipped_term(+Term, +Module, +Conditions) is semidet.
%   Term is one of the four directives, or lies in a branch that is not taken.
skipped_term(Term, Module, Conditions) :-
    arg(1, Conditions, Stack0),
    (   subsumes_term((:- _), Term),
        Term = (:- Directive),
        nonvar(Directive),
        memberchk(Directive, [if(_), elif(_), else, endif])
    ->  (   next_stack(Directive, Module, Stack0, Stack)
        ->  nb_setarg(1, Conditions, Stack),
            nb_setarg(2, Conditions, true)
        ;   refuse(syntax, "`:- ~q` has no `:- if` before it.", [Directive])
        )
    ;   Stack0 = [State|_],
        State \== taking
    ).

next_stack(if(Goal), Module, Stack, [State|Stack]) :-
    (   Stack = [Outer|_],
        Outer \== taking
    ->  State = done
    ;   branch(seeking, Module:Goal, State)
    ).
next_stack(elif(Goal), Module, [State0|Stack], [State|Stack]) :-
    branch(State0, Module:Goal, State).
next_stack(else, _, [State0|Stack], [State|Stack]) :-
    branch(State0, true, State).
next_stack(endif, _, [_|Stack], Stack).

branch(seeking, Goal, State) =>
    (   \+ Goal
    ->  State = seeking
    ;   State = taking
    ).
branch(_, _, State) =>
    State = done.

%!  conditions_ran_goals(+Conditions) is semidet.
conditions_ran_goals(conditions(_, true)).

%!  must_be_closed(+Conditions) is det.
must_be_closed(conditions(Stack, _)) :-
    (   Stack == []
    ->  true
    ;   refuse(syntax, "An `:- if` has no `:- endif`.", [])
    ).
