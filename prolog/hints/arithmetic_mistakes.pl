/** <module> Arithmetic written as in other languages */

:- module(hornbox_arithmetic_mistakes,
          [ arithmetic_mistake/3,       % +Step, +Written, -Finding
            is_calculation/1            % +Term
          ]).
:- use_module(library(lists), [member/2]).
:- use_module(library(occurs), [sub_term/2]).
:- use_module(library(terms), [mapargs/3]).
:- use_module('../memory/predicates', [defining_module/3]).
:- use_module('../analyse/steps').
:- use_module(functions, [function_mistake/4]).
:- use_module(wording).
:- use_module('../load/clauses/written').
:- use_module(bindings, [is_unbound/3]).

%!  arithmetic_mistake(+Step, +Written, -Finding) is semidet.
arithmetic_mistake(step(Goal, Before, After), Written, Finding) :-
    compound(Goal),
    (   compound_name_arguments(Goal, Name, [Left, Right]),
        relation(Name, Kind)
    ->  once(relation_mistake(Kind, Left-Right, step(Goal, Before, After), Written, Finding))
    ;   once(call_mistake(step(Goal, Before, After), Written, Finding))
    ).

relation(is, assigns).
relation(=, unifies).
relation(==, compares(=:=)).
relation(\=, compares(=\=)).
relation(\==, compares(=\=)).
relation(#=, constrains).
relation(Name, tests) :-
    comparison(Name, _, _).

relation_mistake(Kind, Variable-Expression, Step, Written, Finding) :-
    memberchk(Kind, [assigns, unifies]),
    var(Variable),
    compound(Expression),
    occurs_in(Variable, Expression),
    % As in `N is N // 2 * 2`, which tests that N is even.
    \+ ( sub_term(Part, Expression), compound(Part), functor(Part, Rounding, _),
         memberchk(Rounding, [//, div, truncate, round, floor, ceiling, integer, abs, /\]) ),
    (   ( is_calculation(Expression) ; Kind == assigns )
    ->  Name = is
    ;   Expression = [_|_],
        Step = step(_, Before, _),
        \+ is_unbound(Written, Before, Variable),
        Name = (=)
    ),
    Form =.. [Name, Result, Expression],
    reassignment(Variable, Result^Form, Step, Written, Finding).
relation_mistake(assigns, Variable-Expression, Step, Written, Finding) :-
    var(Variable),
    Step = step(_, Before, _),
    member(Earlier, Before),
    subsumes_term(_ is _, Earlier),
    arg(1, Earlier, Assigned),
    Assigned == Variable,
    reassignment(Variable, Result^(Result is Expression), Step, Written, Finding).
relation_mistake(assigns, Name-_, step(Goal, _, _), Written, Finding) :-
    atom(Name),
    \+ current_arithmetic_function(Name),
    variable_for(Written, Name, Variable),
    Finding = found(lower_case_variable, Goal, "~w is a name, so `~w` is always false. A variable starts with a capital.",
                    [Name, Goal], with(Name, Variable)).
relation_mistake(assigns, Left-Right, step(Goal, _, _), _, Finding) :-
    is_calculation(Left),
    (   var(Right)
    ->  Mended = (Right is Left)
    ;   Mended = (Left =:= Right)
    ),
    Finding = found(unevaluated_arithmetic, Goal, "`is` works out only its right side, so `~w` is always false.",
                    [Goal], with(Goal, Mended)).
relation_mistake(Kind, Left-Right, step(Goal, Before, _), Written, Finding) :-
    memberchk(Kind-Name, [unifies-(=:=), compares(Name)-Name]),
    member(Expression-Other, [Left-Right, Right-Left]),
    is_calculation(Expression),
    (   number(Other)
    ->  true
    ;   Kind = compares(_),
        \+ is_pair(Expression),
        ( var(Other) ; is_calculation(Other) ),
        works_on_numbers(Written, Before, Expression)
    ),
    functor(Goal, Used, _),
    Mended =.. [Name, Left, Right],
    Finding = found(unevaluated_arithmetic, Goal,
                    "`~w` compares terms as they are written, and never works out ~w. `~w` compares numbers.",
                    ['$text'(Used), Expression, '$text'(Name)], with(Goal, Mended)).
relation_mistake(unifies, Left-Right, step(Goal, Before, After), Written, Finding) :-
    member(Expression-Variable, [Right-Left, Left-Right]),
    var(Variable),
    is_calculation(Expression),
    works_on_numbers(Written, Before, Expression),
    \+ ( is_pair(Expression), \+ has_spaced_operator(Written, Expression) ),
    written_parts(Written, Head, Body),
    \+ ( \+ occurs_in(Variable, Head), is_worked_out(After, Variable) ),
    \+ is_one_of_several(Body, Goal),
    (   binder(Before, Variable, _)
    ->  Name = (=:=)
    ;   Name = is
    ),
    Mended =.. [Name, Variable, Expression],
    Finding = found(unevaluated_arithmetic, Goal, "`=` does no arithmetic: it takes ~w as a term, and not its value. Use `~w`.",
                    [Expression, '$text'(Name)], with(Goal, Mended)).
relation_mistake(compares(=:=), Variable-Value, step(Goal, Before, _), Written, Finding) :-
    var(Variable),
    nonvar(Value),
    is_unbound(Written, Before, Variable),
    \+ is_condition(Written, Goal),
    Finding = found(unbound_test, Goal, "`==` only tests, and ~w is still unbound here. `=` gives it the value.",
                    [Variable], with(Goal, Variable = Value)).
relation_mistake(Kind, _, Step, Written, Finding) :-
    function_mistake(Kind, Step, Written, Finding).

%   There, `==` is the way to test an argument without binding it.
is_condition(Written, Goal) :-
    written_parts(Written, _, Body),
    sub_term(Part, Body),
    compound(Part),
    ( Part = (If -> _) ; Part = (If, Then), ( Then == ! ; subsumes_term((!, _), Then) ) ; Part = (\+ If) ),
    plain_goal([If], Test),
    same_term(Test, Goal),
    !.

%   With a value from an earlier goal and the result wanted in the head, the old value gets the new name.
reassignment(Variable, Result^Form, step(Goal, Before, After), Written, Finding) :-
    written_parts(Written, Head, Body),
    (   variable_name(Written, Variable, Name)
    ->  true
    ;   Name = 'N'
    ),
    (   occurs_in(Variable, Head),
        binder(Before, Variable, _)
    ->  atom_concat(Name, 0, Stem),
        new_variable(Written, Stem, Old),
        replaced(Form, Variable, Old, Mended),
        Result = Variable,
        renamed_in(Before, Variable-Old, Goal-Mended, Body, Whole)
    ;   atom_concat(Name, 1, Stem),
        new_variable(Written, Stem, Result),
        renamed_in(After, Variable-Result, Goal-Form, Body, Whole)
    ),
    with_body(Written, Whole, Term),
    Finding = found(reassignment, Goal,
                    "A variable keeps its first value, so `~w` cannot change ~w. Use a new variable for each value.",
                    [Goal, Variable], whole(Term)).

renamed_in(Parts, Old-New, Goal-Mended, Body0, Body) :-
    (   same_term(Body0, Goal)
    ->  Body = Mended
    ;   member(Part, Parts),
        same_term(Part, Body0)
    ->  replaced(Body0, Old, New, Body)
    ;   compound(Body0)
    ->  mapargs(renamed_in(Parts, Old-New, Goal-Mended), Body0, Body)
    ;   Body = Body0
    ).

call_mistake(step(Goal, Before, After), Written, Finding) :-
    subsumes_term(append(_, [_|_], _), Goal),
    Goal = append(List, Added, Same),
    var(List),
    List == Same,
    reassignment(List, Result^append(List, Added, Result), step(Goal, Before, After), Written, Finding).
call_mistake(step(Goal, _, _), Written, Finding) :-
    arg(Position, Goal, Expression),
    compound(Expression),
    memberchk(Expression, [Variable-Amount, Variable+Amount]),
    var(Variable),
    integer(Amount),
    written_module(Written, Module),
    functor(Goal, Name, Arity),
    defining_module(Module, Name/Arity, Owner),
    functor(Head, Name, Arity),
    once(clause(Owner:Head, _)),
    arg(Position, Head, Expected),
    number(Expected),
    new_variable(Written, 'Next', Value),
    replaced(Goal, Expression, Value, Call),
    Finding = found(unevaluated_arithmetic, Goal,
                    "An argument is passed as it is written, so ~w never equals a number. Work it out first, with `is`.",
                    [Expression], with(Goal, (Value is Expression, Call))).

%!  is_calculation(+Term) is semidet.
%   Term is an arithmetic expression of numbers and variables.
is_calculation(Term) :-
    compound(Term),
    current_arithmetic_function(Term),
    Term \= [_|_],
    forall(arg(_, Term, Operand), ( var(Operand) ; number(Operand) ; is_calculation(Operand) )).

%   Key-Value and Row/Column are data far more often than they are sums.
is_pair(Term) :-
    memberchk(Term, [Left-Right, Left/Right]),
    \+ ( var(Left), number(Right) ),
    (   compound(Left)
    ->  is_pair(Left)
    ;   true
    ).

has_spaced_operator(Written, Expression) :-
    (   written_text(Written, _)
    ->  part_layout(Written, Expression, term_position(_, _, Operator, _, [Left, _])),
        arg(2, Left, End),
        End < Operator
    ;   true
    ).

%   A clause with an expression in its head does algebra, and one with new variables takes a term apart.
works_on_numbers(Written, Before, Expression) :-
    written_parts(Written, Head, _),
    term_variables(Expression, Variables),
    forall(member(Variable, Variables), ( occurs_in(Variable, Head) ; binder(Before, Variable, _) )),
    \+ ( compound(Head), arg(_, Head, Argument), is_calculation(Argument), \+ is_pair(Argument) ),
    \+ ( member(Variable, Variables), binder(Before, Variable, Goal), subsumes_term(_ = _, Goal), \+ holds_number(Goal) ).

holds_number(Goal) :-
    arg(_, Goal, Side),
    ( number(Side) ; is_calculation(Side), Goal = (_ = Right), same_term(Side, Right) ),
    !.

%   ( E = A + B ; E = A * B ) makes expressions to choose from.
is_one_of_several(Body, Goal) :-
    sub_term(Choice, Body),
    subsumes_term((_ = _ ; _), Choice),
    plain_goal([Choice], Alternative),
    same_term(Alternative, Goal),
    !.

is_worked_out(After, Variable) :-
    plain_goal(After, Outer),
    body_step(Outer, step(Goal, _, _)),
    functor(Goal, Name, _, _),
    ( memberchk(Name, [is, labeling]) ; comparison(Name, _, _) ; is_constraint(Goal) ),
    occurs_in(Variable, Goal),
    !.
