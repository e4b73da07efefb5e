/** <module> Hints for a goal that threw */

:- module(hornbox_failures,
          [ error_hint/2                % +Exception, -Hint
          ]).
:- use_module(library(lists), [append/3, member/2]).
:- use_module(library(occurs), [sub_term/2]).
:- use_module(library(pcre), [re_match/2]).
:- use_module('../memory/libraries', [importable/2]).
:- use_module('../memory/predicates', [defining_module/3]).
:- use_module('../solve/position', [running_clauses/1, was_thrown_within/1]).
:- use_module('../solve/unknown', [near_predicates/3]).
:- use_module(flow).
:- use_module(functions, [foreign_function/2]).
:- use_module(mistakes, [mistake_hint/3, typed_hint/2]).
:- use_module(reached, [naming_goal/4, question_rules/1]).
:- use_module(spellings, [spelling_key/2]).
:- use_module(wording, [finding_hint/3, new_variable/3, replaced/4]).
:- use_module(written).

%!  error_hint(+Exception, -Hint) is nondet.
error_hint(Exception, Hint) :-
    (   subsumes_term(error(_, _), Exception),
        Exception = error(Formal, Context),
        nonvar(Formal)
    ->  (   once(( cause(Formal, Context, Written, Finding), finding_hint(Written, Finding, Hint) ))
        ;   evidence(Formal, Evidence),
            ( typed_hint(Evidence, Hint) ; stored_hint(Formal, Evidence, Hint) )
        )
    ;   typed_hint(none, Hint)
    ).

evidence(Formal, Evidence) :-
    (   Formal == instantiation_error,
        \+ is_labelling
    ->  Evidence = instantiation_error
    ;   Evidence = none
    ).

is_labelling :-
    was_thrown_within(clpfd:labeling/2).

stored_hint(Formal, Evidence, Hint) :-
    memberchk(Formal-Code, [instantiation_error-unbound_arithmetic, type_error(evaluable, _)-not_a_function]),
    suspect(Written),
    \+ arg(5, Written, span(_, _)),
    Written \= written((?- _), _, _, _, _),
    mistake_hint(Written, Evidence, Hint),
    arg(1, Hint, Code),
    !.

%   Where the error may have come from, likeliest first.
suspect(Written) :-
    (   running_clauses([Module:Clause|_]),
        clause_written(Module, Clause, Written)
    ;   question(Written)
    ;   question_rules(Rules),
        member(rule(Module, _, _, Clause), Rules),
        clause_written(Module, Clause, Written)
    ).

suspect_goal(Written, Goal) :-
    suspect(Written),
    written_parts(Written, _, Body),
    body_step(Body, step(Goal, _, _)).

cause(existence_error(procedure, Called), _, Written, Finding) :-
    strip_module(user:Called, Module, Indicator),
    running_clauses(Running),
    naming_goal(Running, Indicator, Written, Part),
    unknown_finding(Module, Indicator, Written, Part, Finding).
cause(instantiation_error, _, Written, found(no_domain, Goal, Format, [], with(Goal, (Domain, Goal)))) :-
    is_labelling,
    suspect_goal(Written, Goal),
    memberchk(Goal, [label(Unknowns), labeling(_, Unknowns)]),
    Domain = ins(Unknowns, '..'(0, 1000)),
    Format = "Labelling needs a finite domain for each variable, and for the one that it optimises. \c
              Give bounds that fit the problem.".
cause(type_error(Type, Found), Context, Written, Finding) :-
    subsumes_term(context(_:_/2, _), Context),
    Context = context(_:Name/2, _),
    not_a_number(Type, Found, Value),
    (   suspect_goal(Written, Goal),
        is_arithmetic(Goal),
        functor(Goal, Name, 2)
    ;   suspect_goal(Written, Goal),
        is_arithmetic(Goal)
    ),
    value_finding(Value, Written, Goal, Finding).

is_arithmetic(Goal) :-
    functor(Goal, Name, 2, compound),
    once(( Name == is ; comparison(Name, _, _) )).

not_a_number(evaluable, Name/0, Name).
not_a_number(evaluable, date/_, date(_)).
not_a_number(_, Found, Found) :-
    ( string(Found) ; is_list(Found) ).

value_finding(Value, _, Goal, found(text_in_arithmetic, Goal, Format, [Goal], Fix)) :-
    is_date(Value),
    Format = "`~w` does arithmetic on a date. Dates in the form 'YYYY-MM-DD', or date(Y, M, D), compare with @< and @>. \c
              To calculate with one, parse_time/3 gives its seconds.",
    (   by_ordering(Goal, Mended)
    ->  Fix = with(Goal, Mended)
    ;   Fix = text("parse_time(From, iso_8601, Start), parse_time(To, iso_8601, End), Days is round((End - Start) / 86400)", [])
    ).
value_finding(Value, _, Goal, found(list_in_arithmetic, Goal, Format, [Goal], text(Example, []))) :-
    is_list(Value),
    \+ ( arg(_, Goal, Side), foreign_function(Side, Call), Call \= [_|_] ),
    Format = "`~w` does arithmetic on a list. Take a number out of it first.",
    Example = "sum_list(List, Sum), length(List, Count), max_list(List, Max)".
value_finding(Value, Written, Goal, found(text_in_arithmetic, Goal, Format, [Value, Goal], Fix)) :-
    spelling_key(Value, Number),
    number(Number),
    Format = "~w is text, and `~w` needs a number. Convert it with atom_number/2, or store it with no quotes.",
    operand_of(Goal, Value, Operand),
    (   Operand == Value
    ->  replaced(Goal, Value, Number, Mended)
    ;   new_variable(Written, 'Number', Converted),
        replaced(Goal, Operand, Converted, Then),
        Mended = (atom_number(Operand, Converted), Then)
    ),
    Fix = with(Goal, Mended).
value_finding(Value, Written, Goal, found(text_in_arithmetic, Goal, Format, [Value, Goal], Fix)) :-
    atomic(Value),
    written_module(Written, Module),
    \+ ( atom(Value), defining_module(Module, Value/1, _) ),
    Format = "~w is text, and `~w` works only on numbers. Text is compared with ==, \\== and @<, and is given to a \c
              variable with =. A variable starts with a capital.",
    (   by_ordering(Goal, Mended)
    ->  Fix = with(Goal, Mended)
    ;   Goal = (Result is Operand),
        \+ compound(Operand)
    ->  Fix = with(Goal, Result = Operand)
    ;   Fix = text("Put a number, or a variable that has one, in place of ~w. atom_concat/3 joins text.", [Value])
    ).

is_date(Value) :-
    (   compound(Value)
    ->  Value = date(_)
    ;   re_match("^\\d{1,4}[-/.]\\d{1,2}[-/.]\\d{1,4}|^\\d\\d?:\\d\\d", Value)
    ).

by_ordering(Goal, Mended) :-
    Goal =.. [Name, Left, Right],
    comparison(Name, _, Ordering),
    \+ ( member(Side, [Left, Right]), compound(Side), current_arithmetic_function(Side) ),
    Mended =.. [Ordering, Left, Right].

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

unknown_finding(_, Indicator, _, Part, found(foreign_syntax, Part, Cause, [], with(Part, Mended))) :-
    foreign_call(Indicator, Part, Mended, Cause).
unknown_finding(Module, Name/Arity, Written, Part, Finding) :-
    \+ importable(Name/Arity, _),
    (   near_predicates(Module, Name/Arity, [Meant/Count|_])
    ->  Part =.. [_|Given],
        length(Given, Length),
        Needed is max(0, Length + Count - Arity),
        length(Arguments, Needed),
        once(( append(Given, _, Arguments) ; append(Arguments, _, Given) )),
        Mended =.. [Meant|Arguments],
        example(Module, Meant/Count, Example),
        Finding = found(misspelled_predicate, Part, "There is no ~w, but there is ~w.", [Name/Arity, Example], with(Part, Mended))
    ;   written_parts(Written, [], _),
        \+ nb_current(hornbox_program, _),
        functor(Head, Name, Arity),
        Finding = found(earlier_program, Part,
                        "Nothing defines ~w. If an earlier call's `program` did: a program lasts for its own call only.",
                        [Name/Arity],
                        text("Send the clauses of ~w again in `program`, or store them once with `remember`.", [Head]))
    ).

foreign_call((+)/1, +Goal, \+ Goal, "The backslash of `\\+` is missing. In JSON it is written twice.").
foreign_call((=>)/2, (Before => After), Mended, "Prolog writes `=>` as `>=`.") :-
    conjuncts(Before, Firsts),
    once(append(Earlier, [Left], Firsts)),
    conjuncts(After, [Right|Later]),
    append(Earlier, [Left >= Right|Later], Goals),
    conjunction(Goals, Mended).
foreign_call(len/2, len(List, Count), length(List, Count), "Prolog calls this length/2.").
foreign_call(sum/2, sum(List, Sum), sum_list(List, Sum), "Prolog calls this sum_list/2.").
foreign_call(max/2, max(List, Max), max_list(List, Max), "Prolog calls this max_list/2.").
foreign_call(min/2, min(List, Min), min_list(List, Min), "Prolog calls this min_list/2.").
foreign_call(count/2, count(Goal, Count), aggregate_all(count, Goal, Count), "aggregate_all/3 counts solutions.") :-
    callable(Goal),
    \+ is_list(Goal).
foreign_call(contains/2, contains(List, Item), memberchk(Item, List), "Prolog calls this memberchk/2, with the item first.").

%   A fact shows what each argument is for.
example(Module, Name/Arity, Example) :-
    functor(Head, Name, Arity),
    (   has_only_facts(Module, Head)
    ->  once(clause(Module:Head, _)),
        Example = Head
    ;   Example = Name/Arity
    ).
