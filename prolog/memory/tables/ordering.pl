/** <module> Comparisons that standard order would answer, but wrongly

It puts '' before every date, a string before every atom, and '11/12/2024' after '05/01/2025'. Once a memory is
exact, its own rules get an error for those. Libraries keep the built-ins as they are, since they sort anything.
*/

:- module(hornbox_ordering,
          [ guard_order/0,
            term_kind/2,                % @Term, -Kind
            must_be_no_stray_cell/2,    % +Parsed, @Value
            disorder_text/2,            % +Disorder, -Text
            date_text/2                 % +Term, -Date
          ]).
:- use_module(library(lists), [member/2]).
:- use_module(library(pcre), [re_match/2]).
:- use_module(library(prolog_wrap), [wrap_predicate/4]).
:- use_module('../../engine/interception', [intercept_as/5]).
:- use_module('../../library/days', [date_moment/2]).
:- use_module('../memories', [loading/2, module_home/2]).
:- use_module(missing, [column/1, has_cell/2, is_marker/1, is_missing_cell/1, missing/1]).
:- use_module('../predicates', [as_system/1]).
:- use_module('../../engine/attributes', [set_attribute/3]).

:- set_prolog_flag(optimise, true).

:- dynamic
    is_no_text_cell/1.                  % A value that has been looked for

%!  guard_order is det.
guard_order :-
    forall(member(Head, [L @< R, L @> R, L @=< R, L @>= R, compare(_, L, R)]),
           ( as_system(set_attribute(system:Head, transparent, true)),
             intercept_as(hornbox_ordering, Head, _, Original,
                          (   ( number(L), number(R) ; context_module(Caller), hornbox_ordering:check(Caller, L, R) )
                          ->  Original
                          ))
           )),
    forall(member(Head, [max_member(_, List), min_member(_, List)]),
           wrap_predicate(lists:Head, hornbox_ordering, Original, ( hornbox_ordering:check_list(List), Original ))),
    forall(member(Head, [keep_larger(L, R), keep_smaller(L, R)]),
           as_system(intercept_as(hornbox_ordering, step(Head), _, Original,
                                  ( hornbox_ordering:must_have_order(L, R), Original )))).

check(Caller, Left, Right) :-
    ( module_home(Caller, _) -> must_have_order(Left, Right) ; true ).

check_list(List) :-
    ( is_list(List), List = [First|Others] -> forall(member(Other, Others), must_have_order(First, Other)) ; true ).

must_have_order(Left, Right) :-
    term_kind(Left, One),
    term_kind(Right, Other),
    (   One == Other,
        ( One == word ; One == date ; One == number )
    ->  true
    ;   disorder(One, Left, Other, Right, Disorder)
    ->  throw(error(Disorder, _))
    ;   disorder(Other, Right, One, Left, Disorder)
    ->  throw(error(Disorder, _))
    ;   first_difference(Left, Right, Inner, Beside)
    ->  must_have_order(Inner, Beside)
    ;   true
    ).

first_difference(Left, Right, Inner, Beside) :-
    compound(Left),
    compound(Right),
    compound_name_arity(Left, Name, Arity),
    compound_name_arity(Right, Name, Arity),
    arg(Position, Left, Inner),
    arg(Position, Right, Beside),
    Inner \== Beside,
    !,
    acyclic_term(Inner).

%!  term_kind(@Term, -Kind) is det.
%   An atom is a `date`, a `stamp` with a T in it, an `other_date`, a `time`, a `marker` of a missing value, or a `word`.
term_kind(Term, Kind) :-
    (   atom(Term)
    ->  (   string_code(5, Term, 0'-),
            string_code(8, Term, 0'-),
            is_digit_at(1, Term),
            is_digit_at(7, Term),
            is_digit_at(10, Term)
        ->  (   \+ is_in_calendar(Term)
            ->  Kind = other_date
            ;   ( string_code(11, Term, 0'T) -> Kind = stamp ; Kind = date )
            )
        ;   is_marker(Term)
        ->  Kind = marker
        ;   is_digit_at(1, Term),
            sub_atom(Term, _, _, _, :),
            re_match("^\\d+:[0-5]\\d(:[0-5]\\d(\\.\\d+)?)?( ?[ap]m)?$"/i, Term)
        ->  Kind = time
        ;   atom_length(Term, Length),
            Length >= 6,
            ( is_digit_at(1, Term) ; is_digit_at(Length, Term) ),
            is_other_date(Term)
        ->  Kind = other_date
        ;   Kind = word
        )
    ;   number(Term)
    ->  Kind = number
    ;   var(Term)
    ->  Kind = variable
    ;   Kind = term
    ).

is_in_calendar(Date) :-
    sub_atom(Date, 0, 10, _, Day),
    date_moment(Day, _).

is_digit_at(Position, Atom) :-
    string_code(Position, Atom, Code),
    Code >= 0'0,
    Code =< 0'9.

is_other_date(Atom) :-
    split_string(Atom, "-/. ", "", [_, _, _|_]),
    re_match("^(\\d\\d?([-/])\\d\\d?\\2(\\d\\d){1,2}|\\d\\d?\\.\\d\\d?\\.\\d{4}|\\d{4}([-/])(\\d\\4\\d\\d?|\\d\\d\\4\\d)|\c
                (\\d\\d?[- ])?(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*[- ](\\d\\d?,? )?(\\d\\d){1,2})( |$)"/i, Atom).

disorder(marker, Value, Kind, _, missing_value(Value)) :-
    Kind \== variable,
    (   memberchk(Kind, [date, stamp])
    ->  missing(Value)
    ;   is_missing_cell(Value)
    ).
disorder(other_date, Text, Kind, _, unordered_date(Text)) :-
    memberchk(Kind, [other_date, date, stamp]),
    % As a bound, '2026-02-31' is in its right place.
    ( has_iso_order(Text) -> text_column_with(Text, _) ; true ).
disorder(Kind, Date, OtherKind, Other, not_a_date(Date, Other)) :-
    memberchk(Kind, [date, stamp]),
    memberchk(OtherKind, [word, time, marker, number, term]).
disorder(time, Time, time, Other, unordered_time(Time, Other)) :-
    (   re_match("m$"/i, Time)
    ->  true
    ;   once(sub_atom(Time, Digits, _, _, :)),
        \+ sub_atom(Other, Digits, _, _, :)
    ).
disorder(stamp, Stamp, date, Date, unordered_date(Stamp)) :-
    sub_atom(Date, 0, 10, Rest, Day),
    Rest > 0,
    sub_atom(Stamp, 0, 10, _, Day).

has_iso_order(Text) :-
    re_match("^\\d{4}-(0\\d|1[0-2])-\\d\\d", Text).

%!  must_be_no_stray_cell(+Parsed:boolean, @Value) is det.
%   Throws for a cell that was meant as a date, but is missing, mistyped or spelt in another way.
must_be_no_stray_cell(Parsed, Value) :-
    term_kind(Value, Kind),
    (   Kind == marker,
        is_missing_cell(Value)
    ->  throw(error(missing_value(Value), _))
    ;   Kind == other_date,
        text_column_with(Value, _)
    ->  throw(error(unordered_date(Value), _))
    ;   Kind-Parsed == word-false,
        text_column_with(Value, Column),
        once(has_cell(Column, Cell-[hornbox_ordering:term_kind(Cell, date)]))
    ->  throw(error(unordered_date(Value), _))
    ;   true
    ).

text_column_with(Value, Column) :-
    \+ is_no_text_cell(Value),
    Column = column(_, _, _, text),
    (   column(Column),
        \+ \+ has_cell(Column, Cell-[Cell == Value])
    *-> true
    ;   \+ loading(_, _),
        assertz(is_no_text_cell(Value)),
        fail
    ).

%!  disorder_text(+Disorder, -Text:string) is semidet.
disorder_text(not_a_date(Date, Other), Text) :-
    correction(Other, Advice),
    (   string(Other)
    ->  Shown = "a string in double quotes"
    ;   format(string(Shown), "~W", [Other, [quoted(true), max_depth(8)]])
    ),
    format(string(Text), "The date ~q cannot be ordered against ~w, which is not a date. ~w", [Date, Shown, Advice]).
disorder_text(no_date(Term), Text) :-
    (   atom(Term),
        text_column_with(Term, _)
    ->  disorder_text(unordered_date(Term), Text)
    ;   atom(Term),
        re_match("^\\d{4}-\\d\\d-\\d\\d( \\d\\d:\\d\\d(:\\d\\d)?)?$", Term)
    ->  format(string(Text), "The calendar has no ~q.", [Term])
    ;   correction(Term, Advice),
        format(string(Text), "~W is not a date. ~w", [Term, [quoted(true), max_depth(8)], Advice])
    ).
disorder_text(calendar(Format, Arguments), Text) :-
    format(string(Text), Format, Arguments).
disorder_text(unordered_time(One, Other), Text) :-
    (   member(Time, [One, Other]),
        \+ re_match("^\\d{3}|^\\d\\d:.*\\d$", Time),
        text_column_with(Time, column(_:Table/_, _, Name, _))
    ->  format(string(Advice), "Load ~q again with `columns` as \"~w:text(time)\".", [Table, Name])
    ;   Advice = "Write both with as many digits for the hours, and with no am or pm, as '09:05' and '17:30'."
    ),
    format(string(Text), "~q and ~q would be ordered by their characters, and not as times. ~w", [One, Other, Advice]).
disorder_text(unordered_date(Value), Text) :-
    (   text_column_with(Value, column(_:Table/_, _, Name, _)),
        ( term_kind(Value, word) ; term_kind(Value, other_date), re_match("^\\d{4}-\\d\\d-\\d\\d", Value) )
    ->  format(string(Text), "The column ~q of ~q has ~q, which is not a date. Mend or empty that cell, and load the table \c
                              again with `columns` as \"~w:date\".", [Name, Table, Value, Name])
    ;   text_column_with(Value, column(_:Table/_, _, Name, _))
    ->  (   term_kind(Value, stamp)
        ->  format(string(Ways), "\"~w:date\"", [Name])
        ;   format(string(Ways), "\"~w:date(dmy)\" if the day comes first, or \"~w:date(mdy)\" if the month does", [Name, Name])
        ),
        format(string(Text), "The column ~q of ~q is text, and ~q would be ordered by its characters. Load the table again \c
                              with `columns` as ~w.", [Name, Table, Value, Ways])
    ;   correction(Value, Advice),
        format(string(Text), "~q would be ordered by its characters, and not as a date. ~w", [Value, Advice])
    ).

correction(Term, Advice) :-
    findall(Date, meant_date(Term, Date), Found),
    sort(Found, Dates),
    (   Dates = [Date]
    ->  format(string(Advice), "Write ~q.", [Date])
    ;   Dates = [One, Other]
    ->  format(string(Advice), "Write ~q or ~q, with the month before the day.", [One, Other])
    ;   Advice = "Write a date in single quotes, as '2026-03-31', or with a time as '2026-03-31 13:30:00'."
    ).

meant_date(Term, Date) :-
    date_parts(Term, [First, Second, Third]),
    member(Parts, [First-Second-Third, Third-Second-First, Third-First-Second]),
    Parts = Year-Month-Day,
    Year > 31,
    Month =< 12,
    date_text(Year-Month-Day, Date).

date_parts(Term, Parts) :-
    (   compound(Term)
    ->  memberchk(Term, [date(First, Second, Third), First-Second-Third, First/Second/Third]),
        Parts = [First, Second, Third]
    ;   integer(Term)
    ->  Year is Term // 10_000,
        Month is Term // 100 mod 100,
        Day is Term mod 100,
        Parts = [Year, Month, Day]
    ;   \+ number(Term),
        atom_string(Term, Text),
        split_string(Text, "-/.", "", Pieces),
        findall(Number, ( member(Piece, Pieces), number_string(Number, Piece) ), Parts)
    ),
    forall(member(Part, Parts), integer(Part)).

%!  date_text(+Term, -Date:atom) is semidet.
%   Term is what the reader makes of a date with no quotes, and Date is that date as 'YYYY-MM-DD'.
date_text(Term, Date) :-
    compound(Term),
    memberchk(Term, [Start-Third, Start/Third]),
    integer(Third),
    compound(Start),
    compound_name_arity(Term, Sign, _),
    compound_name_arguments(Start, Sign, [First, Second]),
    integer(First),
    integer(Second),
    member(Year-Month-Day, [First-Second-Third, Third-Second-First, Third-First-Second]),
    between(1800, 2200, Year),
    between(1, 12, Month),
    between(1, 31, Day),
    !,
    format(atom(Date), "~d-~|~`0t~d~2+-~|~`0t~d~2+", [Year, Month, Day]).
