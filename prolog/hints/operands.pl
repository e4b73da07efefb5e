/** <module> Arithmetic on what is no number */

:- module(hornbox_operands,
          [ not_a_number/3,             % +Type, +Found, -Value
            operand_finding/4           % +Value, +Written, +Goal, -Finding
          ]).
:- use_module(library(apply), [maplist/3]).
:- use_module(library(lists), [member/2]).
:- use_module(library(occurs), [sub_term/2]).
:- use_module(library(pcre), [re_match/2]).
:- use_module('../memory/predicates', [defining_module/3]).
:- use_module('../analyse/steps', [comparison/3]).
:- use_module(functions, [foreign_function/2]).
:- use_module('../explain/spellings', [spelling_key/2]).
:- use_module(wording, [new_variable/3, replaced/4]).
:- use_module('../load/clauses/written', [written_module/2]).
:- use_module('../memory/tables/ordering', [date_text/2]).

%!  not_a_number(+Type, +Found, -Value) is nondet.
%   Value is what arithmetic met, by its type_error(Type, Found).
not_a_number(evaluable, Name/0, Name).
not_a_number(evaluable, date/_, date(_)).
not_a_number(_, Found, Found) :-
    ( string(Found) ; is_list(Found) ).

%!  operand_finding(+Value, +Written, +Goal, -Finding) is nondet.
%   Goal is an arithmetic one that may have met Value.
operand_finding(Value, Written, Goal, found(text_in_arithmetic, Goal, Format, [Goal], Fix)) :-
    date_form(Value, Form),
    Format = "`~w` does arithmetic on a date. Use date_plus(Date, days(30), Later) or date_difference(From, To, days(N)), \c
              and @< to compare two of exactly the same form.",
    (   date_goal(Form, Written, Goal, Mended)
    ->  Fix = with(Goal, Mended)
    ;   Fix = text("Store dates as 'YYYY-MM-DD' and times as 'HH:MM', with leading zeros, and compare them with @<.", [])
    ).
operand_finding(Value, _, Goal, found(list_in_arithmetic, Goal, Format, [Goal], text(Example, []))) :-
    is_list(Value),
    \+ ( arg(_, Goal, Side), foreign_function(Side, Call), Call \= [_|_] ),
    Format = "`~w` does arithmetic on a list. Take a number out of it first.",
    Example = "sum_list(List, Sum), length(List, Count), max_list(List, Max)".
operand_finding(Value, Written, Goal, found(text_in_arithmetic, Goal, Format, [Value, Goal], with(Goal, Mended))) :-
    spelling_key(Value, Number),
    number(Number),
    Format = "~w is text, and `~w` needs a number. Convert it with atom_number/2, or store it with no quotes.",
    operand_of(Goal, Value, Operand),
    (   Operand == Value
    ->  replaced(Goal, Value, Number, Mended)
    ;   new_variable(Written, 'Number', Converted),
        replaced(Goal, Operand, Converted, Then),
        Mended = ((number(Operand) -> Converted = Operand ; atom_number(Operand, Converted)), Then)
    ).
operand_finding(Value, Written, Goal, found(text_in_arithmetic, Goal, Format, [Value, Goal], Fix)) :-
    atomic(Value),
    written_module(Written, Module),
    \+ ( atom(Value), defining_module(Module, Value/1, _) ),
    Format = "~w is text, and `~w` works only on numbers. Text is compared with ==, \\== and @<, and is given to a \c
              variable with =. A variable starts with a capital.",
    (   text_goal(Goal, Mended)
    ->  Fix = with(Goal, Mended)
    ;   Fix = text("Put a number, or a variable that has one, in place of ~w.", [Value])
    ).

date_form(Value, Form) :-
    (   compound(Value)
    ->  Value = date(_),
        Form = term
    ;   re_match("^\\d{4}-\\d\\d-\\d\\d", Value)
    ->  Form = iso
    ;   re_match("^\\d{1,4}[-/.]\\d{1,2}[-/.]\\d{1,4}|^\\d\\d?:\\d\\d", Value),
        Form = other
    ).

%   An atom and a string never compare by their text, so dates in text go by their seconds.
date_goal(iso, Written, Goal, (parse_time(One, First), parse_time(Other, Second), Mended)) :-
    new_variable(Written, 'Time1', First),
    new_variable(Written, 'Time2', Second),
    (   subsumes_term(_ is _ - _, Goal)
    ->  Goal = (Days is Left - Right),
        Mended = (Days is round((First - Second) / 86400))
    ;   Goal =.. [Name, Left, Right],
        comparison(Name, _, _),
        Mended =.. [Name, First, Second]
    ),
    as_text(Left, One),
    as_text(Right, Other).
date_goal(term, _, Goal, Mended) :-
    Goal =.. [Name, Left, Right],
    comparison(Name, _, Ordering),
    as_term(Left, One),
    as_term(Right, Other),
    Mended =.. [Ordering, One, Other].

as_text(Operand, Text) :-
    (   compound(Operand)
    ->  date_text(Operand, Text)
    ;   Text = Operand
    ).

as_term(Operand, Term) :-
    (   ( var(Operand) ; Operand = date(_, _, _) )
    ->  Term = Operand
    ;   as_text(Operand, Text),
        split_string(Text, "-", "", Parts),
        maplist(number_string, [Year, Month, Day], Parts),
        Term = date(Year, Month, Day)
    ).

text_goal(Result is Expression, Mended) =>
    (   compound(Expression)
    ->  phrase(summands(Expression), Parts),
        once(( member(Part, Parts), ( atom(Part) ; string(Part) ) )),
        \+ ( member(Other, Parts), ( number(Other) ; compound(Other) ) ),
        Mended = atomic_list_concat(Parts, Result)
    ;   nonvar(Expression),
        Mended = (Result = Expression)
    ).
text_goal(Goal, Mended) =>
    Goal =.. [Name, Left, Right],
    comparison(Name, _, Ordering),
    \+ ( member(Side, [Left, Right]), ( compound(Side) ; number(Side) ) ),
    Mended =.. [Ordering, Left, Right].

summands(Expression) -->
    (   { subsumes_term(_ + _, Expression), Expression = Left + Right }
    ->  summands(Left),
        [Right]
    ;   [Expression]
    ).

operand_of(Goal, Value, Operand) :-
    (   Goal = (_ is Expression)
    ->  true
    ;   Expression = Goal
    ),
    (   sub_term(Operand, Expression),
        Operand == Value
    ->  true
    ;   term_variables(Expression, [Operand|_])
    ).
