/** <module> The value that a person means by what they typed

The host's reader of tables says which numbers and dates a text can be. The question's use picks among them.
*/

:- module(hornbox_typed_values,
          [ typed_value/4,              % +Text, +Use, +Allowed, -Value
            says_none/3,                % +Text, +Use, +Allowed
            is_no_answer/2,             % +Text, +Modes
            take_readings/1             % +Request
          ]).
:- use_module(library(apply), [maplist/3]).
:- use_module(library(lists), [member/2]).
:- use_module(library(occurs), [sub_term/2]).
:- use_module('../base/host', [field/3, field/4, refuse/3]).
:- use_module('../base/notation', [exact_value/2]).
:- use_module('../explain/spellings', [spelling_key/2]).
:- use_module('../explain/words', [listed_words/3]).
:- use_module('../memory/predicates', [own_predicate/2]).
:- use_module('../memory/declared/vocabulary', [is_allowed/2]).
:- use_module('../memory/tables/own_clauses', [own_clause/3]).
:- use_module('../memory/tables/types', [has_type/2]).

:- dynamic
    readings/3.                         % A text, `number` or `date`, what it can be

%!  take_readings(+Request) is det.
take_readings(Request) :-
    field(Request, readings, [], All),
    forall(( member(Reading, All), member(Kind-Key, [number-numbers, date-dates]), field(Reading, text, Typed), field(Reading, Key, Texts) ),
           ( normalize_space(atom(Text), Typed), assertz(readings(Text, Kind, Texts)) )).

%!  is_no_answer(+Text, +Modes) is semidet.
%   The question then stays open.
is_no_answer(Text, Modes) :-
    spelling_key(Text, Key),
    memberchk(Key, ["unknown", "notknown", "idontknow", "dontknow", "idonotknow", "donotknow", "notsure", "unsure", "noidea", "n/a", "?", "tbc", "tbd"]),
    \+ ( member(answer(Allowed), Modes), is_list(Allowed), spelt_like(Text, Allowed, _) ).

%!  says_none(+Text, +Use, +Allowed) is semidet.
%   Refuses it where the rules cannot do without a value.
says_none(Text, use(Type, Named, Need), Allowed) :-
    downcase_atom(Text, none),
    \+ ( member(Values, [Allowed, Named]), is_list(Values), spelt_like(none, Values, _) ),
    (   Need == required
    ->  ( Type == date -> Wanted = "a date" ; Wanted = "a number, such as 0" ),
        refuse(invalid_argument, "The rules need a value here, so give ~w.", [Wanted])
    ;   true
    ).

%!  typed_value(+Text, +Use, +Allowed, -Value) is det.
%   Refuses a text that has no possible reading, or two.
typed_value(Text, use(Type, Named, _), Allowed, Value) :-
    atom_string(Atom, Text),
    ( is_list(Allowed) -> Known = Allowed ; Known = Named ),
    (   Type \== date,
        spelt_like(Atom, Known, Same),
        \+ number(Same)
    ->  Value = Same
    ;   downcase_atom(Atom, Word),
        member(Words, [[yes, y, true], [no, n, false]]),
        memberchk(Word, Words),
        member(Same, Words),
        memberchk(Same, Known)
    ->  Value = Same
    ;   reading(Type, Atom, Known, Value),
        Value \== '',
        fits(Type, Value),
        is_allowed(Allowed, Value)
    ->  true
    ;   possible_answers(Allowed, Type, Possible),
        refuse(invalid_argument, "~w is not a possible answer. ~w", [Text, Possible])
    ).

fits(date, Value), string(Value) => atom_string(Date, Value), has_type(date, Date).
fits(list, _) => true.
fits(text, Value) => \+ number(Value).
fits(Type, Value) => has_type(Type, Value).

%   Digits are a code, whose zeros count.
spelt_like(Atom, Values, Value) :-
    (   findall(Same, ( member(Same, Values), atomic(Same), atom_string(Same, Text), atom_string(Atom, Text) ), Found),
        Found \== []
    ->  true
    ;   spelling_key(Atom, Key),
        \+ number(Key),
        digit_groups(Atom, Digits),
        findall(Same, ( member(Same, Values), spelling_key(Same, Key), atomic(Same), digit_groups(Same, Digits) ), Found)
    ),
    ( Found = [_, _|_] -> maplist(term_to_atom, Found, Texts), two_ways(Atom, Texts) ; Found = [Value] ).

%   1-2 is not 12.
digit_groups(Text, Groups) :-
    split_string(Text, " _-", "", Words),
    findall(Word, ( member(Word, Words), number_string(_, Word) ), Groups).

two_ways(Atom, Texts) :-
    listed_words(Texts, 'or as', Listed),
    refuse(invalid_argument, "~w can be read in two ways. Write it as ~w.", [Atom, Listed]).

possible_answers(any, Type, Words) =>
    memberchk(Type-Words, [ date-"Write a date, such as 2026-01-31.", integer-"Write a whole number, such as 12.",
                            boolean-"Answer yes or no.", text-"Write a text.", _-"Write a number, such as 1200.50." ]).
possible_answers(between(Least, Most), _, Words) =>
    ( integer(Least), \+ float(Most) -> Kind = "a whole number " ; Kind = "" ),
    format(string(Words), "It must be ~wfrom ~w to ~w.", [Kind, Least, Most]).
possible_answers(Values, _, Words) =>
    format(string(Words), "It must be one of ~W.", [Values, [quoted(true), max_depth(20), spacing(next_argument)]]).

reading(_, Atom, _, Value), quoted(Atom, Quoted) =>
    ( Value = Quoted, ( atom(Quoted) ; is_in_program(Quoted) ) ; atom_string(Value, Quoted) ).
reading(date, Atom, Known, Value) =>
    only_reading(Atom, date, Text),
    % What is proved of all days is not proved of their hours.
    ( string_length(Text, 10) -> true ; refuse(invalid_argument, "Give the day alone, with no time.", []) ),
    ( member(Other, Known), string(Other) -> Value = Text ; atom_string(Value, Text) ).
reading(list, Atom, _, Value) =>
    ( sub_atom(Atom, _, _, _, '\'') -> Listed = Atom ; atomic_list_concat(Joined, ' and ', Atom), atomic_list_concat(Joined, ',', Listed) ),
    split_string(Listed, ",;", " []", Parts),
    findall(Item, ( member(Part, Parts), Part \== "", atom_string(Text, Part), list_item(Text, Item) ), Value).
reading(boolean, Atom, _, Value) =>
    downcase_atom(Atom, Word),
    memberchk(Word-Value, [yes-true, y-true, true-true, no-false, n-false, false-false]).
reading(text, Atom, Known, Value) =>
    text_reading(Atom, Known, Value).
reading(any, Atom, Known, Value) =>
    (   reading(number, Atom, Known, Number)
    ->  Value = Number
    ;   reading(date, Atom, Known, Date)
    ->  Value = Date
    ;   % Arithmetic would take a word such as `e` for a number.
        ( downcase_atom(Atom, no) ; current_arithmetic_function(Atom) ; atom_number(Atom, _) )
    ->  refuse(invalid_argument, "~w can be read in two ways. Write a number as 1200.50, a text in single quotes, and none \c
                                  where there is no value.", [Atom])
    ;   text_reading(Atom, Known, Value)
    ).
reading(Type, Atom, _, Value) =>
    only_reading(Atom, number, Text),
    number_string(Number, Text),
    ( Type == decimal -> exact_value(Number, Value) ; Value = Number ).

list_item(Text, Item) :-
    downcase_atom(Text, Lower),
    (   quoted(Text, Quoted)
    ->  Item = Quoted
    ;   split_string(Text, "", "-.0123456789", [""]),
        atom_number(Text, Number)
    ->  Item = Number
    ;   ( \+ is_in_program(Text), is_in_program(Lower) -> Item = Lower ; text_reading(Text, [], Item) )
    ).

quoted(Atom, Quoted) :-
    sub_atom(Atom, 0, 1, _, Quote),
    memberchk(Quote, ['\'', '"']),
    catch(term_to_atom(Quoted, Atom), error(syntax_error(_), _), fail),
    atomic(Quoted).

only_reading(Atom, Kind, Text) :-
    once(readings(Atom, Kind, Texts)),
    ( Texts = [_, _|_] -> two_ways(Atom, Texts) ; Texts = [Text] ).

text_reading(Atom, Known, Value) :-
    atom_string(Atom, String),
    (   atom_length(Atom, Length),
        Length >= 5,
        downcase_atom(Atom, Lower),
        member(Near, Known),
        atomic(Near),
        downcase_atom(Near, Other),
        \+ ( sub_atom(Other, _, 1, _, Digit), char_type(Digit, digit) ),
        dwim_match(Lower, Other)
    ->  refuse(invalid_argument, "~w is nearly ~w, which the rules know. Write that, or '~w' in quotes.", [Atom, Near, Atom])
    ;   is_in_program(String)
    ->  ( is_in_program(Atom) -> format(string(Quoted), "'~w'", [Atom]), term_to_atom(String, Double), two_ways(Atom, [Quoted, Double])
        ; Value = String )
    ;   Value = Atom
    ).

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
