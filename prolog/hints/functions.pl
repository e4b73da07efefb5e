/** <module> Predicates used as if they were functions */

:- module(hornbox_functions,
          [ function_mistake/4,         % +Kind, +Step, +Written, -Finding
            foreign_function/2          % +Expression, -Call
          ]).
:- use_module(library(lists), [append/3, member/2]).
:- use_module('../engine/libraries', [has_own_functions/0]).
:- use_module('../memory/predicates', [defining_module/3]).
:- use_module('../analyse/steps', [binder/3]).
:- use_module(wording, [new_variable/3, replaced/4]).
:- use_module('../load/clauses/written', [written_module/2]).

%!  function_mistake(+Kind, +Step, +Written, -Finding) is semidet.
%   The step's goal has two sides, and Kind says whether it assigns, tests, constrains, unifies or compares.
function_mistake(Kind, step(Goal, Before, _), Written, found(not_a_function, Goal, Format, [Name/Arity], with(Goal, Mended))) :-
    function_call(Kind, Goal, Before, Call),
    without_calls(Kind, Written, Goal, Call, 1, Mended),
    !,
    functor(Call, Name, Arity, _),
    Format = "~w is no arithmetic function. A predicate returns nothing: it gives its result in a last argument.".

function_call(Kind, Goal, Before, Call) :-
    Goal =.. [_, Left, Right],
    (   memberchk(Kind, [assigns, tests, constrains])
    ->  ( Kind \== assigns, Side = Left ; Side = Right ),
        foreign_function(Side, Call),
        \+ has_own_functions
    ;   member(Call, [Left, Right]),
        compound(Call),
        memberchk(Call, [len(List), length(List)]),
        once(( is_list(List) ; var(List), binder(Before, List, _) ))
    ).

without_calls(Kind, Written, Goal, Call, Count, Mended) :-
    (   arg(2, Goal, Right),
        same_term(Call, Right),
        Kind \== tests
    ->  arg(1, Goal, Left),
        function_goal(Kind, Written, Call, Left, Mended)
    ;   atom_concat('Value', Count, Stem),
        new_variable(Written, Stem, Value),
        function_goal(Kind, Written, Call, Value, First),
        replaced(Goal, Call, Value, Then),
        succ(Count, Next),
        (   function_call(Kind, Then, [], Further),
            without_calls(Kind, Written, Then, Further, Next, Rest)
        ->  Mended = (First, Rest)
        ;   Mended = (First, Then)
        )
    ).

%!  foreign_function(+Expression, -Call) is nondet.
%   Call is a part of Expression that arithmetic has no function for.
foreign_function(Expression, Call) :-
    callable(Expression),
    (   current_arithmetic_function(Expression)
    ->  compound(Expression),
        arg(_, Expression, Operand),
        foreign_function(Operand, Call)
    ;   Call = Expression
    ).

function_goal(Kind, Written, Call, Result, Goal) :-
    Call =.. [Name|Arguments],
    append(Arguments, [Result], Extended),
    length(Extended, Arity),
    written_module(Written, Module),
    (   defining_module(Module, Name/Arity, _)
    ->  Goal =.. [Name|Extended]
    ;   Kind == constrains,
        Call = sum(List)
    ->  Goal = sum(List, #=, Result)
    ;   usual_goal(Call, Result, Goal)
    ->  true
    ;   Arguments = [_|_],
        memberchk(Name, [sum_list, sumlist, max_list, min_list, atom_length, string_length, last, nth0, nth1]),
        Goal =.. [Name|Extended]
    ).

usual_goal(Call, Result, length(List, Result)) :-
    memberchk(Call, [len(List), length(List), size(List), count(List)]).
usual_goal(sum(List), Result, sum_list(List, Result)).
usual_goal(max(List), Result, max_list(List, Result)).
usual_goal(min(List), Result, min_list(List, Result)).
usual_goal(Call, Result, (sum_list(List, Sum), length(List, Count), Result is Sum / Count)) :-
    memberchk(Call, [avg(List), average(List), mean(List)]),
    Sum-Count = '$VAR'('ListSum')-'$VAR'('ListLength').
usual_goal(round(Number, Digits), Result, Result is round(Number * 10 ** Digits) / 10 ** Digits).
usual_goal(int(Number), Result, Result is truncate(Number)).
usual_goal(ceil(Number), Result, Result is ceiling(Number)).
usual_goal(Call, Result, Result is Base ** Exponent) :-
    memberchk(Call, [pow(Base, Exponent), power(Base, Exponent)]).
usual_goal(Call, Result, Result is Extreme) :-
    Call =.. [Name, First, Second, Third|More],
    memberchk(Name, [max, min]),
    Rest =.. [Name, Second, Third|More],
    (   More == []
    ->  Inner = Rest
    ;   usual_goal(Rest, _, _ is Inner)
    ),
    Extreme =.. [Name, First, Inner].
