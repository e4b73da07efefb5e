/** <module> The ways to spell what a person would call one value */

:- module(hornbox_spellings,
          [ spelling_key/2,             % +Value, -Key
            other_spelling/2,           % +Value, -Other
            spelling_difference/3,      % +Asked, +Stored, -Difference
            value_text/2,               % +Value, -Text
            curly_quoted/2              % +Term, -Atom
          ]).
:- use_module(library(apply), [exclude/3, maplist/3]).
:- use_module(library(lists), [member/2]).
:- use_module('../memory/tables/ordering', [date_text/2]).
:- use_module(accents).

%!  value_text(+Value, -Text:string) is semidet.
%   Fails for what nobody would take for one short word, phrase or number.
value_text(Value, Text) :-
    (   atomic(Value)
    ->  atom_length(Value, Length),
        Length =< 200,
        atom_string(Value, Text)
    ;   ( date_text(Value, Atom) ; curly_quoted(Value, Atom) ; date_term(Value, Atom) )
    ->  atom_string(Atom, Text)
    ;   compound(Value),
        compound_name_arguments(Value, Sign, [Left, Right]),
        memberchk(Sign, [-, /, :]),
        value_text(Left, Start),
        value_text(Right, End),
        atomics_to_string([Start, Sign, End], Text)
    ).

date_term(Value, Date) :-
    subsumes_term(date(_, _, _), Value),
    Value = date(Year, Month, Day),
    date_text(Year-Month-Day, Date).

%!  curly_quoted(+Term, -Atom) is semidet.
%   Term is what the reader makes of text in curly quotes.
curly_quoted(Term, Atom) :-
    compound(Term),
    memberchk(Term, ['‘’'(Text), '“”'(Text)]),
    string(Text),
    atom_string(Atom, Text).

%!  spelling_key(+Value, -Key) is semidet.
%   Two values have the same key when they differ only in type, case, accents, quotes or what parts their words.
spelling_key(Value, Key) :-
    (   number(Value)
    ->  number_key(Value, Key)
    ;   value_text(Value, Text),
        (   plain_number(Text, Number)
        ->  number_key(Number, Key)
        ;   string_lower(Text, Lower),
            without_accents(Lower, Plain),
            split_string(Plain, " _-'’‘\"“”\xA0\", "", Words),
            % Grade B- is not B.
            ( sub_string(Plain, _, _, 0, "-") -> Parts = [-|Words] ; Parts = Words ),
            atomics_to_string(Parts, Key),
            Key \== ""
        )
    ).

number_key(Number, Key) :-
    (   float(Number),
        abs(Number) < 1.0e15,
        Number =:= truncate(Number)
    ->  Key is truncate(Number)
    ;   Key = Number
    ).

plain_number(Text, Number) :-
    split_string(Text, "", "0123456789.- ", [""]),
    number_string(Number, Text).

without_accents(Text, Plain) :-
    (   is_ascii(Text)
    ->  Plain = Text
    ;   string_codes(Text, Codes),
        decomposed(Codes, Parts),
        exclude(is_accent, Parts, Letters),
        string_codes(Plain, Letters)
    ).

is_ascii(Text) :-
    string_bytes(Text, Bytes, utf8),
    length(Bytes, Length),
    string_length(Text, Length).

%!  other_spelling(+Value, -Other) is nondet.
%   The usual values with the key of Value, for looking up by index.
other_spelling(Value, Other) :-
    value_text(Value, Text),
    (   plain_number(Text, Number)
    ->  number_key(Number, Key),
        ( Other = Key ; integer(Key), abs(Key) < 1.0e15, Other is float(Key) ; as_text(Text, Other) )
    ;   findall(Respelt, respelt(Text, Respelt), Texts),
        sort(Texts, Distinct),
        member(Spelling, Distinct),
        as_text(Spelling, Other)
    ;   atomic(Value),
        once(sub_string(Text, _, _, _, "-")),
        split_string(Text, "", "abcdefghijklmnopqrstuvwxyz0123456789_-", [""]),
        catch(term_string(Other, Text), error(_, _), fail),
        ground(Other)
    ),
    Other \== Value.

as_text(Text, Value) :-
    ( atom_string(Value, Text) ; Value = Text ).

respelt(Text, Respelt) :-
    other_form(Text, Form),
    split_string(Form, " _-", "", Words),
    (   Respelt = Form
    ;   member(Case, [=, string_lower, string_upper, capitalised]),
        maplist(Case, Words, Cased),
        (   Cased = [Respelt]
        ->  true
        ;   member(Joint, [' ', '_', -]),
            atomic_list_concat(Cased, Joint, Joined),
            atom_string(Joined, Respelt)
        )
    ).

capitalised(Word, Capitalised) :-
    string_lower(Word, Lower),
    (   sub_string(Lower, 0, 1, _, First)
    ->  string_concat(First, Rest, Lower),
        string_upper(First, Capital),
        string_concat(Capital, Rest, Capitalised)
    ;   Capitalised = Word
    ).

other_form(Text, Text).
other_form(Text, Other) :-
    \+ is_ascii(Text),
    string_codes(Text, Codes),
    decomposed(Codes, Parts),
    ( Form = Parts ; composed(Parts, Form) ),
    string_codes(Other, Form).
other_form(Text, Other) :-
    split_string(Text, "'’", "", [First, Second|More]),
    member(Apostrophe, ['\'', '’']),
    atomic_list_concat([First, Second|More], Apostrophe, Joined),
    atom_string(Joined, Other).

%!  spelling_difference(+Asked, +Stored, -Difference:string) is det.
spelling_difference(Asked, Stored, Difference) :-
    value_text(Asked, AskedText),
    value_text(Stored, StoredText),
    kind(Asked, AskedKind),
    kind(Stored, StoredKind),
    (   AskedKind \== StoredKind
    ->  format(string(Difference), "~w is never equal to ~w", [AskedKind, StoredKind])
    ;   string_lower(AskedText, Lower),
        string_lower(StoredText, Lower)
    ->  Difference = "letter case counts"
    ;   maplist(string_codes, [AskedText, StoredText], [AskedCodes, StoredCodes]),
        decomposed(AskedCodes, Parts),
        decomposed(StoredCodes, Parts)
    ->  Difference = "the two look alike, but one has its accents as separate Unicode characters"
    ;   Difference = "each space, hyphen, accent and quote counts"
    ).

kind(Value, Kind), string(Value) => Kind = "a \"string\"".
kind(Value, Kind), integer(Value) => Kind = "an integer".
kind(Value, Kind), rational(Value) => Kind = "an exact number".
kind(Value, Kind), number(Value) => Kind = "a float".
kind(Value, Kind), atomic(Value) => Kind = "an atom (a name, with or without 'single quotes')".
kind(Value, Kind), curly_quoted(Value, _) => Kind = "text in curly quotes".
kind(date(_, _, _), Kind) => Kind = "a date/3 term".
kind(_, Kind) => Kind = "an expression (words joined by a sign, with no quotes)".
