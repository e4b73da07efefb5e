/** <module> The least or the greatest of no solutions

By its manual, aggregate_all/3 then fails. But the library succeeds if its expression or its result is bound:
it takes 100 for the greatest amount of a customer who has none.
*/

:- module(hornbox_extremes, []).
:- use_module(interception, [call_original/2, intercept/4]).

is_mistaken(Template, Result) :-
    compound(Template),
    compound_name_arguments(Template, Name, [Expression]),
    ( Name == max ; Name == min ),
    ( nonvar(Expression) ; nonvar(Result) ),
    !.

extreme(Closure, Template, Goal, Result) :-
    Template =.. [Name, Expression],
    Plain =.. [Name, Value],
    call_original(Closure, [Plain, ( Goal, system:(Value is Expression) ), Found]),
    Result = Found.

:- intercept(aggregate:aggregate_all(Template, Goal, Result), Closure, Original,
             (   hornbox_extremes:is_mistaken(Template, Result)
             ->  context_module(Caller),
                 hornbox_extremes:extreme(Closure, Template, Caller:Goal, Result)
             ;   Original
             )).
