/** <module> The value that a person means by what they typed */

:- module(hornbox_typed_values,
          [ typed_value/4,              % +Text, +Type, +Allowed, -Value
            says_none/2                 % +Text, +Allowed
          ]).
:- use_module(library(lists), [append/3, member/2, subtract/3]).
:- use_module(library(occurs), [sub_term/2]).
:- use_module('../base/host', [refuse/3]).
:- use_module('../base/notation', [exact_value/2, is_exact_notation/0]).
:- use_module('../memory/predicates', [own_predicate/2]).
:- use_module('../memory/declared/vocabulary', [is_allowed/2]).
:- use_module('../memory/tables/own_clauses', [own_clause/3]).
:- use_module('../memory/tables/types', [has_type/2]).

%!  says_none(+Text, +Allowed) is semidet.
says_none(Text, Allowed) :-
    downcase_atom(Text, none),
    \+ ( is_list(Allowed), memberchk(none, Allowed) ).

%!  typed_value(+Text, +Type, +Allowed, -Value) is det.
%   Refuses a text that has no possible reading, or two.
typed_value(Text, Type, Allowed, Value) :-
    atom_string(Atom, Text),
    (   reading(Atom, Type, Allowed, Value),
        Value \== '',
        has_type(Type, Value),
        is_allowed(Allowed, Value)
    ->  true
    ;   possible_answers(Allowed, Possible),
        refuse(invalid_argument, "~w is not a possible answer. ~wWrite a number as 1200.50, and a date as 2026-01-31.",
               [Text, Possible])
    ).

possible_answers(any, Words) =>
    Words = "".
possible_answers(between(Least, Most), Words) =>
    ( integer(Least), \+ float(Most) -> Kind = "a whole number " ; Kind = "" ),
    format(string(Words), "It must be ~wfrom ~w to ~w. ", [Kind, Least, Most]).
possible_answers(Values, Words) =>
    format(string(Words), "It must be one of ~W. ", [Values, [quoted(true), max_depth(20), spacing(next_argument)]]).

reading(Atom, _, _, Value) :-
    sub_atom(Atom, 0, 1, _, Quote),
    memberchk(Quote, ['\'', '"']),
    catch(term_to_atom(Quoted, Atom), error(syntax_error(_), _), fail),
    atomic(Quoted),
    ( Value = Quoted, ( atom(Quoted) ; is_in_program(Quoted) ) ; atom_string(Value, Quoted) ).
reading(Atom, Type, Allowed, _) :-
    Type \== text,
    \+ is_list(Allowed),
    plain_number(Atom, [First|Whole], [_, _, _]),
    First \== '0',
    Whole \= [_, _, _|_],
    atomic_list_concat(Parts, '.', Atom),
    atomic_list_concat(Parts, Thousands),
    refuse(invalid_argument, "~w can be read in two ways. Write it as ~w, or as ~w0.", [Atom, Thousands, Atom]).
reading(Atom, any, any, _) :-
    is_ambiguous(Atom),
    refuse(invalid_argument, "~w can be read in two ways. Write a number as 1200.50, a text in single quotes, and none \c
                              where there is no value.", [Atom]).
reading(Atom, Type, _, Value) :-
    plain_number(Atom, _, _),
    atom_number(Atom, Number),
    ( Type == decimal -> exact_value(Number, Value) ; Value = Number ).
reading(Atom, _, Allowed, Value) :-
    is_list(Allowed),
    member(Value, Allowed),
    atomic(Value),
    downcase_atom(Atom, Same),
    downcase_atom(Value, Same).
reading(Atom, boolean, _, Value) :-
    downcase_atom(Atom, Word),
    memberchk(Word-Value, [yes-true, y-true, no-false, n-false]).
reading(Atom, any, any, String) :-
    atom_string(Atom, String),
    is_in_program(String),
    (   is_in_program(Atom)
    ->  refuse(invalid_argument, "~w can be read in two ways, since the program has it as an atom and as a string. \c
                                  Write '~w' or ~q.", [Atom, Atom, String])
    ;   true
    ).
reading(Atom, _, _, Atom).

%   Prolog's own syntax would take 31'500 in base 31. A float keeps 15 digits.
plain_number(Atom, Whole, Fraction) :-
    atom_chars(Atom, Signed),
    ( Signed = [Sign|Characters], memberchk(Sign, [+, -]) -> true ; Characters = Signed ),
    (   append(Whole0, ['.'|Fraction0], Characters)
    ->  are_digits(Fraction0),
        length(Characters, Length),
        ( is_exact_notation -> Length =< 300 ; Length =< 16 )
    ;   Whole0-Fraction0 = Characters-[]
    ),
    are_digits(Whole0),
    Whole-Fraction = Whole0-Fraction0.

are_digits([First|Rest]) :-
    forall(member(Digit, [First|Rest]), char_type(Digit, digit(_))).

%   Where no type says what is meant: `no`, a word such as `e` that arithmetic would take for a number, a number
%   with a zero in front, or one in another notation.
is_ambiguous(Atom) :-
    downcase_atom(Atom, no).
is_ambiguous(Atom) :-
    current_arithmetic_function(Atom).
is_ambiguous(Atom) :-
    plain_number(Atom, ['0', _|_], _).
is_ambiguous(Atom) :-
    \+ plain_number(Atom, _, _),
    atom_number(Atom, _).
is_ambiguous(Atom) :-
    atom_chars(Atom, Characters),
    Marks = [',', '\'', '’', '$', '£', '€'],
    subtract(Characters, ['.', ' '|Marks], Others),
    are_digits(Others),
    member(Mark, Marks),
    memberchk(Mark, Characters).

%   An atom never equals a string, so a text is taken as the kind that the program has. Of facts, only the columns
%   that start with that kind are searched.
is_in_program(Text) :-
    b_getval(hornbox_decided_goal, Goal),
    sub_term(Part, Goal),
    Part == Text,
    !.
is_in_program(Text) :-
    own_predicate(Module, Name/Arity),
    functor(Head, Name, Arity),
    (   \+ predicate_property(Module:Head, number_of_rules(0)),
        own_clause(Module:Head, Body, _),
        sub_term(Part, Head-Body),
        Part == Text
    ;   Arity > 0,
        copy_term(Head, First),
        once(clause(Module:First, true)),
        arg(Position, First, Cell),
        ( string(Text) -> string(Cell) ; atom(Cell) ),
        arg(Position, Head, Text),
        clause(Module:Head, true)
    ),
    !.
