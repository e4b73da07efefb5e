/** <module> Names and dates that Prolog reads as something else */

:- module(hornbox_name_mistakes,
          [ variable_mistake/2,         % +Written, -Finding
            value_mistake/2             % +Written, -Finding
          ]).
:- use_module(library(apply), [exclude/3, foldl/4, include/3, maplist/2]).
:- use_module(library(lists), [member/2, nextto/3]).
:- use_module(library(occurs), [sub_term/2]).
:- use_module(library(solution_sequences), [limit/2]).
:- use_module(library(terms), [mapsubterms/3]).
:- use_module('../memory/predicates', [defining_module/3]).
:- use_module('../analyse/steps').
:- use_module(near_misses, [stored_name/5]).
:- use_module('../explain/spellings', [curly_quoted/2]).
:- use_module(wording, [replaced/4, variable_for/3]).
:- use_module('../load/clauses/written').
:- use_module('../memory/tables/ordering', [date_text/2]).

%!  variable_mistake(+Written, -Finding) is nondet.
%   For the variables that a clause has only once.
variable_mistake(Written, Finding) :-
    Written = written(Term, Names, _, _, _),
    Names \== [],
    written_parts(Written, Head, Body),
    Head \== [],
    term_singletons(Term, Once),
    include(is_named(Written), Once, Lone),
    Lone \== [],
    (   Body == true,
        term_variables(Term, All),
        All == Once
    ->  (   cut_off_goal(Written, Lone, Found)
        ->  Finding = Found
        ;   capitalised_names(Written, Lone, Finding)
        )
    ;   member(Variable, Lone),
        lone_variable(Written, Body, Variable, Finding)
    ->  true
    ).

is_named(Written, Variable) :-
    variable_name(Written, Variable, Name),
    \+ sub_atom(Name, 0, _, _, '_').

%   An indented fact just after a rule, with that rule's variables, was meant as its last goal.
cut_off_goal(Written, Lone, found(punctuation, Fact, Format, [Fact], text("End the line before `~w` with a comma.", [Fact]))) :-
    Written = written(Fact, _, _, line(Label, _), span(Start, _)),
    typed(written((_ :- _), Names, _, line(Label, _), span(_, End))),
    Gap is Start - End,
    between(3, 12, Gap),
    forall(member(Variable, Lone), ( variable_name(Written, Variable, Name), memberchk(Name=_, Names) )),
    Format = "The full stop before ~w ends the rule, so this is a fact of its own, which holds for anything.".

capitalised_names(Written, Lone, found(capitalised_name, Fact, Format, [First], whole(Mended))) :-
    Written = written(Fact, _, _, _, _),
    \+ ( arg(_, Fact, Argument), Argument == [] ),
    exclude(is_placeholder(Written), Lone, [First|More]),
    foldl(as_name(Written), [First|More], Fact, Mended),
    Format = "~w starts with a capital, so it is a variable, and this fact holds for anything at all. \c
              A name is in lower case or in 'quotes'; write _ for anything.".

%   By its name, or by the numbers that other facts have in its place, it stands for a value that is not known.
is_placeholder(Written, Variable) :-
    variable_name(Written, Variable, Name),
    (   memberchk(Name, ['X', 'Y', 'Z', 'N', 'L', 'H', 'T'])
    ->  true
    ;   usual_value(Written, Variable, Value)
    ->  number(Value)
    ;   atom_codes(Name, Codes),
        nextto(Before, Code, Codes),
        ( code_type(Code, digit) ; Before == 0'_, code_type(Code, lower) )
    ->  true
    ).

usual_value(written(Fact, _, Module, _, _), Variable, Value) :-
    arg(Position, Fact, Argument),
    Argument == Variable,
    functor(Fact, Name, Arity),
    defining_module(Module, Name/Arity, Owner),
    functor(Other, Name, Arity),
    limit(20, clause(Owner:Other, _)),
    arg(Position, Other, Value),
    atomic(Value).

as_name(Written, Variable, Fact0, Fact) :-
    variable_name(Written, Variable, Name),
    downcase_atom(Name, Lower),
    (   once(usual_value(Written, Variable, Usual)),
        \+ downcase_atom(Usual, Usual)
    ->  ( string(Usual) -> atom_string(Name, Value) ; Value = Name )
    ;   Value = Lower
    ),
    replaced(Fact0, Variable, Value, Fact).

lone_variable(Written, _, Variable, Finding) :-
    Written = written(Term, Names, _, _, _),
    variable_name(Written, Variable, Name),
    member(OtherName=Other, Names),
    Other \== Variable,
    is_slip(Name, OtherName),
    % Of two that each stand once, the later is taken for the slip.
    \+ ( term_singletons(Term, Once), occurs_in(Other, Once), \+ comes_first(Names, OtherName, Name) ),
    Finding = found(misspelled_variable, Term, "~w occurs only once, and is nearly ~w. They are two unrelated variables.",
                    [Variable, Other], with(Variable, Other)).
lone_variable(Written, Body, Variable, Finding) :-
    body_step(Body, step(Goal, _, _)),
    variable_name(Written, Variable, Name),
    written_module(Written, Module),
    stored_name(Module, Goal, Variable, Name, Value),
    Finding = found(capitalised_name, Goal, "~w starts with a capital, so it is a variable and matches anything. The name is ~w.",
                    [Variable, Value], with(Variable, Value)).

comes_first(Names, First, Second) :-
    once(( member(Name=_, Names), memberchk(Name, [First, Second]) )),
    Name == First.

%   X1 and X2, or Item and Items, are meant to differ.
is_slip(Name, Other) :-
    \+ sub_atom(Other, 0, _, _, '_'),
    (   downcase_atom(Name, Lower),
        downcase_atom(Other, Lower)
    ->  true
    ;   atom_length(Name, Length),
        Length >= 4,
        dwim_match(Name, Other),
        \+ ( member(Either, [Name, Other]), sub_atom(Either, _, 1, 0, Last), \+ char_type(Last, lower) ),
        \+ atom_concat(Name, s, Other),
        \+ atom_concat(Other, s, Name)
    ).

%!  value_mistake(+Written, -Finding) is semidet.
value_mistake(Written, Finding) :-
    Written = written(Term, _, _, _, _),
    once(( odd_value(Term, Value), value_finding(Written, Value, Finding) )).

odd_value(Term, Value) :-
    compound(Term),
    (   is_odd(Term)
    ->  Value = Term
    ;   arg(_, Term, Argument),
        odd_value(Argument, Value)
    ).

is_odd(Left-Right) => integer(Right), date_text(Left-Right, _).
is_odd(Left/Right) => integer(Right), date_text(Left/Right, _).
is_odd($(Name)) => atom(Name), Name \== [].
is_odd('‘’'(_)) => true.
is_odd('“”'(_)) => true.
is_odd(_) => fail.

value_finding(Written, Value, found(curly_quotes, Value, Format, [], whole(Mended))) :-
    curly_quoted(Value, _),
    Written = written(Term, _, _, _, _),
    mapsubterms(curly_quoted, Term, Mended),
    Format = "Curly quotes do not make a name in Prolog. Use straight ones.".
value_finding(Written, Value, found(foreign_syntax, Value, Format, [], with(Value, Variable))) :-
    Value = $(Name),
    written_parts(Written, _, Body),
    \+ ( body_step(Body, step(Goal, _, _)), same_term(Goal, Value) ),
    variable_for(Written, Name, Variable),
    Format = "A variable is a name that starts with a capital, and has no $ before it.".
value_finding(Written, Value, found(unquoted_date, Value, Format, [Number], whole(Mended))) :-
    date_text(Value, _),
    is_written_as_date(Written, Value),
    Written = written(Term, _, _, _, _),
    \+ ( sub_term(Part, Term), treats_as_term(Part) ),
    Number is Value,
    mapsubterms(with_quoted_dates, Term, Mended),
    Format = "A date without quotes is an expression, which arithmetic and `<` take for ~w. \c
              Quote each date as 'YYYY-MM-DD', and compare them with @< and @>.".

treats_as_term(Year-Month-Day) =>
    maplist(var, [Year, Month, Day]).
treats_as_term(Goal) =>
    compound(Goal),
    compound_name_arity(Goal, Name, 2),
    sub_atom(Name, 0, _, _, @).

%   A sum has spaces, or at least no zero before a digit.
is_written_as_date(Written, Value) :-
    Value =.. [Sign, Start, Third],
    Start =.. [Sign, First, Second],
    (   written_text(Written, Text)
    ->  member(Width, [2, 1]),
        format(string(Spelt), "~|~`0t~d~*+~w~|~`0t~d~*+~w~|~`0t~d~*+",
               [First, Width, Sign, Second, Width, Sign, Third, Width]),
        sub_string(Text, _, _, _, Spelt),
        (   Width == 2,
            min(First, min(Second, Third)) < 10
        ->  true
        ;   \+ is_calculated(Written, Value)
        )
    ;   \+ is_calculated(Written, Value)
    ),
    !.

is_calculated(Written, Value) :-
    written_parts(Written, _, Body),
    body_step(Body, step(Goal, _, _)),
    ( subsumes_term(_ is _, Goal) ; is_constraint(Goal) ),
    odd_value(Goal, Inner),
    same_term(Inner, Value),
    !.

with_quoted_dates(Term, Mended) :-
    (   date_text(Term, Date)
    ->  Mended = Date
    ;   compound(Term),
        compound_name_arguments(Term, Name, [Left, Right]),
        comparison(Name, _, Ordering),
        ( date_text(Left, _) ; date_text(Right, _) )
    ->  mapsubterms(date_text, [Left, Right], Dates),
        Mended =.. [Ordering|Dates]
    ).
