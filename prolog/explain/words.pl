/** <module> A goal as a sentence

The words are those of a `says`, or else are made from the names of the predicate and its columns.
*/

:- module(hornbox_words,
          [ goal_words/3,               % +Module:Goal, +Truth, -Text
            said_words/3,               % +Module:Goal, +Truth, -Text
            question_words/3,           % +Owner:Row, +Positions, -Text
            answer_phrase/3,            % +Owner:Row, +Positions, -Text
            answer_name/3,              % +Owner:Row, +Position, -Name
            tested_words/2,             % +Tested, -Text
            value_text/2,               % +Value, -Text
            listed_words/3,             % +Texts, +Joint, -Text
            is_unknown/1                % @Term
          ]).
:- use_module(library(apply), [maplist/2, maplist/3]).
:- use_module(library(lists), [append/3, member/2, nth1/3]).
:- use_module(library(solution_sequences), [limit/2]).
:- use_module(library(terms), [mapsubterms/3]).
:- use_module('../load/clauses/canonical', [readable_text/3]).
:- use_module('../memory/tables/columns', [predicate_columns/3]).
:- use_module('../memory/tables/decisions', [decision_table/2]).
:- use_module('../base/messages', [shortened/3]).
:- use_module('../base/notation', [in_notation/2]).
:- use_module('../analyse/rows', [as_written/2]).
:- use_module('../memory/declared/vocabulary', [askable_modes/3, wording/4]).
:- use_module('../analyse/rules', [called_head/3]).

%!  goal_words(+Goal, +Truth, -Text:string) is det.
goal_words(Module:Goal, Truth, Text) :-
    (   said_words(Module:Goal, Truth, Said)
    ->  Text = Said
    ;   once(sentence(Goal, Module, Truth, Parts)),
        parts_text(Parts, Text)
    ).

%!  said_words(+Goal, +Truth, -Text:string) is semidet.
said_words(Module:Goal, Truth, Text) :-
    called_head(Module, Goal, Owner:Head),
    wording(Owner, Head, Truth, Parts),
    parts_text(Parts, Text).

parts_text(Parts, Text) :-
    maplist(part_text, Parts, Texts),
    atomic_list_concat(Texts, Joined),
    normalize_space(string(Line), Joined),
    shortened(Line, 600, Text).

part_text(Part, Text) :-
    ( Part = value(Value) -> value_text(Value, Text) ; Text = Part ).

%!  value_text(+Value, -Text) is det.
value_text(Value, Text), var(Value) => Text = "anything".
value_text(Value, Text), is_unknown(Value) => Text = "an unknown value".
value_text('', Text) => Text = "empty".
value_text(Value, Text), rational(Value), \+ integer(Value) =>
    in_notation(exact, atom_string(Value, Written)),
    (   sub_string(Written, _, _, _, "r")
    ->  format(string(Text), "about ~4f", [Value])
    ;   sub_string(Written, _, 1, 1, ".")
    ->  string_concat(Written, "0", Text)
    ;   Text = Written
    ).
value_text(Value, Text), float(Value), abs(Value) < 1.0e15, Value =:= truncate(Value) => Text is truncate(Value).
value_text(Value, Text), atomic(Value), Value \== [] => Text = Value.
value_text(List, Text), is_list(List), List \== [] =>
    maplist(value_text, List, Texts),
    atomic_list_concat(Texts, ', ', Text).
value_text(Value, Text) =>
    term_text(Value, Text).

term_text(Term, Text) :-
    as_written(Term, Written),
    mapsubterms(unknown_as_variable, Written, Plain),
    readable_text(user, Plain, Text).

unknown_as_variable(Term, _) :-
    is_unknown(Term).

%!  listed_words(+Texts, +Joint, -Text:string) is det.
listed_words(Texts, Joint, Text) :-
    (   append(Firsts, [Last], Texts),
        Firsts \== []
    ->  atomic_list_concat(Firsts, ', ', Start),
        format(string(Text), "~w ~w ~w", [Start, Joint, Last])
    ;   atomic_list_concat(Texts, Joined),
        atom_string(Joined, Text)
    ).

label(Name, Label) :-
    atomic_list_concat(Words, '_', Name),
    atomic_list_concat(Words, ' ', Label).

sentence(Goal, Module, Truth, [Text]) :-
    nonvar(Goal),
    memberchk(Goal, [\+ Inner, not(Inner), tnot(Inner)]),
    ( Truth == true -> Opposite = false ; Opposite = true ),
    goal_words(Module:Inner, Opposite, Text).
sentence(Goal, Module, Truth, ["for ", Given, ", the ", Found]) :-
    called_head(Module, Goal, Head),
    decision_table(Head, table(_, _, Count, _)),
    Head = _:Plain,
    Plain =.. [_|Arguments],
    length(Outputs, Count),
    append(Inputs, Outputs, Arguments),
    findall(Text, named_value(Head, Inputs, Text), Texts),
    listed_words(Texts, and, Given),
    ( Truth == true -> Verb = " is " ; Verb = " is not " ),
    length(Inputs, Skipped),
    findall(Text,
            ( nth1(Nth, Outputs, Value), nonvar(Value), Position is Skipped + Nth, answer_name(Head, Position, Name),
              label(Name, Label), parts_text([Label, Verb, value(Value)], Text) ),
            Results),
    ( Results == [] -> Found = "table has no row" ; listed_words(Results, 'and the', Found) ).
sentence(Goal, Module, Truth, Parts) :-
    called_head(Module, Goal, Owner:Head),
    Head =.. [Name|Arguments],
    label(Name, Label),
    fact_sentence(Arguments, Label, Owner:Head, Truth, Parts).
sentence(Goal, _, Truth, [value(First), " ", Relation, " ", value(Second)]) :-
    compound(Goal),
    compound_name_arguments(Goal, Operator, [Left, Right]),
    relation(Operator, Kind, Holding, Failing),
    ( Truth == true -> Relation = Holding ; Relation = Failing ),
    maplist(operand(Kind), [Left, Right], [First, Second]).
sentence(Result is Expression, _, Truth, [Text, Verb, value(Result)]) :-
    term_text(Expression, Text),
    ( Truth == true -> Verb = " is " ; Verb = " is not " ).
sentence(Goal, _, Truth, [value(Item), Verb, value(List)]) :-
    memberchk(Goal, [member(Item, List), memberchk(Item, List)]),
    ( Truth == true -> Verb = " is one of " ; Verb = " is none of " ).
sentence(in_force(Date, Row), Module, Truth, ["on ", value(Date), ", ", Text]) :-
    goal_words(Module:Row, Truth, Text).
sentence(Goal, _, Truth, Parts) :-
    ( Truth == true -> Verb = " is " ; Verb = " is not " ),
    library_sentence(Goal, Verb, Parts).
sentence(Goal, _, Truth, [Text, Verb]) :-
    term_text(Goal, Text),
    ( Truth == true -> Verb = " holds" ; Verb = " does not hold" ).

library_sentence(date_plus(Date, Period, Later), Verb, [Length, Side, value(Date), Verb, value(Later)]) :-
    period_words(Period, Length, Count),
    ( number(Count), Count < 0 -> Side = " before " ; Side = " after " ).
library_sentence(date_difference(From, To, Period), Verb, ["from ", value(From), " to ", value(To), Verb, Sign, Length]) :-
    period_words(Period, Length, Count),
    ( number(Count), Count < 0 -> Sign = "minus " ; Sign = "" ).
library_sentence(findall(_, _, List), Verb, ["what is found", Verb, Found]) :-
    is_list(List),
    ( List == [] -> Found = "nothing" ; Found = value(List) ).
library_sentence(Goal, Verb, ["the ", Kind, " of ", value(List), Verb, value(Result)]) :-
    memberchk(Goal-Kind, [sum_list(List, Result)-sum, max_list(List, Result)-largest, min_list(List, Result)-smallest, length(List, Result)-count]),
    is_list(List),
    List \== [].
library_sentence(weekday(Date, Name), Verb, [value(Date), Verb, "a ", value(Name)]).
library_sentence(today(Date), Verb, ["today", Verb, value(Date)]).
library_sentence(today(Zone, Date), Verb, ["today in ", value(Zone), Verb, value(Date)]).
library_sentence(now(Date), Verb, ["the time", Verb, value(Date), " in UTC"]).
library_sentence(local_time(Utc, Zone, Local), Verb, [value(Utc), " in UTC", Verb, value(Local), " in ", value(Zone)]).
library_sentence(bracketed(Amount, _, Total), Verb, ["by the scale, the total for ", value(Amount), Verb, value(Total)]).
library_sentence(rounded(Expression, _, Result), Verb, [value(Value), ", rounded,", Verb, value(Result)]) :-
    operand(number, Expression, Value).

period_words(Period, Text, Count) :-
    compound(Period),
    compound_name_arguments(Period, Name, [Expression|_]),
    operand(number, Expression, Count),
    label(Name, Plural),
    ( number(Count) -> Size is abs(Count) ; Size = Count ),
    ( Size == 1, atom_concat(Singular, s, Plural) -> Unit = Singular ; Unit = Plural ),
    parts_text([value(Size), " ", Unit], Text).

%!  tested_words(+Tested, -Text:string) is det.
%   For a cell of a decision table that an input has passed.
tested_words(tested(Column, Value, Test), Text) :-
    label(Column, Label),
    test_words(Test, Words),
    ( atomic(Test) -> parts_text([Label, " is ", Words], Text) ; parts_text([Label, " is ", value(Value), ", which is ", Words], Text) ).

test_words([Word|Choices], Text), memberchk(Word-Start, [either-"", not-"not "]) =>
    maplist(test_words, Choices, Texts),
    listed_words(Texts, or, Listed),
    string_concat(Start, Listed, Text).
test_words([Sign, Bound|Range], Text) =>
    (   number(Bound)
    ->  memberchk(Sign-Words, [(<)-"less than ", (=<)-"at most ", (>)-"more than ", (>=)-"at least "])
    ;   memberchk(Sign-Words, [(<)-"before ", (=<)-"not after ", (>)-"after ", (>=)-"not before "])
    ),
    ( Range == [] -> More = [] ; test_words(Range, Other), More = [" and ", Other] ),
    parts_text([Words, value(Bound)|More], Text).
test_words(Value, Text) =>
    parts_text([value(Value)], Text).

relation(<, number, "is less than", "is not less than").
relation(=<, number, "is at most", "is more than").
relation(>, number, "is more than", "is not more than").
relation(>=, number, "is at least", "is less than").
relation(=:=, number, "equals", "does not equal").
relation(=\=, number, "does not equal", "equals").
relation(@<, term, "is before", "is not before").
relation(@=<, term, "is not after", "is after").
relation(@>, term, "is after", "is not after").
relation(@>=, term, "is not before", "is before").
relation(Same, term, "is", "is not") :- memberchk(Same, [=, ==]).
relation(Other, term, "is not", "is") :- memberchk(Other, [\=, \==, dif]).

operand(Kind, Operand, Value) :-
    ( Kind == number, catch(Number is Operand, error(_, _), fail) -> Value = Number ; Value = Operand ).

fact_sentence([], Label, _, Truth, [Label, Verb]) :-
    ( Truth == true -> Verb = " holds" ; Verb = " does not hold" ).
fact_sentence([Value], Label, Owner:Head, Truth, Parts) :-
    functor(Head, Name, _),
    once(( askable_modes(Owner, Name/1, [answer(_)]) ; \+ atom(Value), predicate_property(Owner:Head, number_of_rules(0)) )),
    (   var(Value)
    ->  ( Truth == true -> Parts = ["there is some ", Label] ; Parts = ["there is no ", Label] )
    ;   ( Truth == true -> Verb = " is " ; Verb = " is not " ),
        Parts = ["the ", Label, Verb, value(Value)]
    ).
fact_sentence([Subject], Label, _, Truth, [value(Subject), Verb, Label]) :-
    ( Truth == true -> Verb = ": " ; Verb = ": not " ).
fact_sentence([Subject, Value], Label, Head, Truth, Parts) :-
    nonvar(Subject),
    is_attribute(Head, Value),
    (   var(Value)
    ->  ( Truth == true -> Parts = [value(Subject), " has some ", Label] ; Parts = [value(Subject), " has no ", Label] )
    ;   ( Truth == true -> Verb = " is " ; Verb = " is not " ),
        Parts = ["the ", Label, " of ", value(Subject), Verb, value(Value)]
    ).
fact_sentence(Arguments, Label, Head, Truth, Parts) :-
    columns_of(Head, _),
    findall(Text, limit(8, named_value(Head, Arguments, Text)), Texts),
    (   Arguments = [Key|_],
        nonvar(Key),
        Texts = [_, Second|Later]
    ->  ( Truth == true -> Verb = " has " ; Verb = " does not have " ),
        listed_words([Second|Later], and, Listed),
        Parts = [Label, " ", value(Key), Verb, Listed]
    ;   ( Truth == true -> Start = "there is some " ; Start = "there is no " ),
        ( Texts == [] -> With = "" ; With = " with " ),
        listed_words(Texts, and, Listed),
        Parts = [Start, Label, With, Listed]
    ).
fact_sentence(Arguments, Label, _, Truth, Parts) :-
    findall(Text, ( member(Argument, Arguments), nonvar(Argument), value_text(Argument, Text) ), Texts),
    listed_words(Texts, and, Given),
    ( Texts == [] -> For = "" ; For = " for " ),
    (   \+ ( member(Argument, Arguments), var(Argument) )
    ->  ( Truth == true -> Parts = [Label, " holds", For, Given] ; Parts = [Label, " does not hold", For, Given] )
    ;   ( Truth == true -> Parts = ["there is some ", Label, For, Given] ; Parts = ["there is no ", Label, For, Given] )
    ).

is_attribute(Owner:Head, Value) :-
    functor(Head, Name, _),
    once(( askable_modes(Owner, Name/2, [key, answer(_)]) ; number(Value) ; is_unknown(Value) ; var(Value), \+ columns_of(Owner:Head, _) )).

columns_of(Owner:Head, Columns) :-
    functor(Head, Name, Arity),
    once(predicate_columns(Owner, Name/Arity, Columns)).

named_value(Head, Arguments, Text) :-
    columns_of(Head, Columns),
    nth1(Position, Arguments, Value),
    nonvar(Value),
    nth1(Position, Columns, Column-_),
    label(Column, Label),
    parts_text([Label, " ", value(Value)], Text).

%!  answer_name(+Row, +Position, -Name) is det.
%   That of its column, or of the predicate.
answer_name(Owner:Row, Position, Name) :-
    ( columns_of(Owner:Row, Columns) -> nth1(Position, Columns, Name-_) ; functor(Row, Name, _) ).

%!  question_words(+Row, +Positions, -Text:string) is det.
%   The arguments of Row at Positions are asked for. Row has only those and the ones that pick the question.
question_words(Owner:Row, Positions, Text) :-
    (   ground(Row)
    ->  (   said_words(Owner:Row, true, Claim)
        ->  Parts = ["Is it true that ", Claim, "?"]
        ;   Row =.. [Name|Arguments],
            label(Name, Label),
            ( Arguments == [] -> Parts = ["Is this so: ", Label, "?"] ; Parts = ["Is this so of ", value(Arguments), ": ", Label, "?"] )
        )
    ;   copy_term(Row, Blank),
        term_variables(Blank, Blanks),
        maplist(=('…'), Blanks),
        ( Positions = [_, _|_] ; Positions == [] ; \+ ( member(Position, Positions), other_blank(Row, Position) ) ),
        said_words(Owner:Blank, true, Claim)
    ->  Parts = ["Complete this: ", Claim]
    ;   asked_for(Owner:Row, Positions, Parts)
    ),
    parts_text(Parts, Text).

other_blank(Row, Asked) :-
    arg(Position, Row, Argument),
    Position \== Asked,
    var(Argument).

asked_for(Owner:Row, Positions, Parts) :-
    Row =.. [Name|Arguments],
    label(Name, Label),
    findall(Text, ( member(Given, Arguments), nonvar(Given), value_text(Given, Text) ), Givens),
    listed_words(Givens, and, Subject),
    findall(Own, ( member(Position, Positions), answer_name(Owner:Row, Position, Column), label(Column, Own) ), Labels),
    sort(Labels, Distinct),
    listed_words(Distinct, and, Wanted),
    (   Positions == []
    ->  Parts = ["Is there any further ", Label, Of, "?"]
    ;   Givens == [],
        Arguments = [_, _|_],
        Distinct \== [Label]
    ->  Parts = ["Is there any further ", Label, ", and what is its ", Wanted, "?"]
    ;   Arguments = [_, _, _|_],
        Distinct \== [Label]
    ->  Parts = ["What is the ", Wanted, " of ", Label, " ", Subject, "?"]
    ;   Arguments = [_, _|_],
        Distinct \== [Label]
    ->  Parts = ["What is the ", Label, " (", Wanted, ")", Of, "?"]
    ;   Parts = ["What is the ", Label, Of, "?"]
    ),
    ( Givens == [] -> Of = "" ; string_concat(" of ", Subject, Of) ).

%!  answer_phrase(+Row, +Positions, -Text:string) is semidet.
%   What a question asks for, such as "the income of ann".
answer_phrase(Row, Positions, Text) :-
    asked_for(Row, Positions, ["What is the "|Rest]),
    once(append(Middle, ["?"], Rest)),
    parts_text(["the "|Middle], Text).

%!  is_unknown(@Term) is semidet.
is_unknown(Term) :-
    compound(Term),
    compound_name_arity(Term, '$unknown', 6).
