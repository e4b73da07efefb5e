/** <module> The Prolog values that a model of the solver gives to unknowns */

:- module(hornbox_model_values,
          [ model_term/3                % +Model, +Term, -Known
          ]).
:- use_module(library(apply), [foldl/4, maplist/3]).
:- use_module(library(lists), [member/2]).
:- use_module(library(terms), [mapsubterms/3]).
:- use_module(notes).
:- use_module(solver, [model_number/3, model_truth/3, satisfy/3]).
:- use_module(unknowns, [day_text/2]).
:- use_module('../explain/words', [is_unknown/1]).

%!  model_term(+Model, +Term, -Known) is det.
%   With values for its unknowns, also for those that Model leaves free.
model_term(Model, Term, Known) :-
    mapsubterms(model_value(Model), Term, Known).

model_value(Given, Unknown, Value) :-
    is_unknown(Unknown),
    Unknown = '$unknown'(Id, _, Numeric, Form, Sum, Code),
    (   noted(axiom(Id), Axiom),
        \+ model_truth(Given, Axiom, true),
        satisfy([Axiom], [], model(Own))
    ->  Model = Own
    ;   Model = Given
    ),
    ( model_truth(Model, Numeric, Truth) -> true ; noted(is_calculated(Id), _) -> Truth = true ; Truth = false ),
    (   Truth == true,
        % To be a number is only one way to differ from a text.
        \+ ( Code \== none, \+ noted(is_calculated(Id), _), \+ noted(is_tested_as_number(Id), _), \+ model_number(Model, Id, _) )
    ->  Sum = Terms+Constant,
        foldl(add_modelled(Model), Terms, Constant, Exact),
        (   noted(values(Id), Values),
            member(Value, Values),
            number(Value),
            rationalize(Value) =:= Exact
        ->  true
        ;   ( Form == exact ; integer(Exact), Form \== float )
        ->  Value = Exact
        ;   Value is float(Exact)
        )
    ;   (   Truth == false,
            Code \== none,
            model_number(Model, Code, Number)
        ->  true
        ;   ( noted(is_subject(Id), _) -> Number = 10_000_002 ; Number = 10_000_001 )
        ),
        coded(Model, Id, Number, Value)
    ).

add_modelled(Model, Variable-Factor, Sum0, Sum) :-
    ( model_number(Model, Variable, Value) -> true ; Value = 0 ),
    Sum is Sum0 + Factor * Value.

coded(Model, Id, Number, Value) :-
    (   noted(constant(Number), Key)
    ->  (   Key = Name/Arity
        ->  ( noted(parts(Id, Number), Parts) -> maplist(model_value(Model), Parts, Arguments)
            ; findall(other, between(1, Arity, _), Arguments) ),
            compound_name_arguments(Value, Name, Arguments)
        ;   Value = Key
        )
    ;   between(-719_528, 2_932_896, Number),
        ( noted(is_dated(Id), _) ; noted(is_text(Id), _) )
    ->  day_text(Number, Date),
        ( is_string(Model, Id) -> atom_string(Date, Value) ; Value = Date )
    ;   noted(unnamed(Number), Known)
    ->  Value = Known
    ;   ( noted(is_subject(Id), _) -> Name = anyone ; Name = other ),
        next_number(unnamed(Name), Count),
        ( Count =:= 1 -> Value = Name ; atomic_list_concat([Name, Count], '_', Value) ),
        note(unnamed(Number), Value)
    ).

is_string(Model, Id) :-
    ( noted(as_string(Id), AsString), model_truth(Model, AsString, Truth) -> Truth == true ; noted(is_string(Id), _) ).
