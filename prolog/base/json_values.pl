/** <module> Terms as JSON: plain where that is exact, and tagged where it is not */

:- module(hornbox_json_values,
          [ term_json/3,                % +Term, +WriteOptions, -Json
            data_term/2,                % +Json, -Term
            data_term/4                 % +Json, -Term, +Names0, -Names
          ]).
:- use_module(library(apply), [foldl/5, maplist/3]).
:- use_module(library(lists), [append/3]).
:- use_module(notation, [as_literal/2, exact_value/2, is_exact_notation/0]).

%!  term_json(+Term, +WriteOptions, -Json) is det.
%   JSON parsers refuse deep nesting, so below 40 levels a term is given as text.
term_json(Term, Options, Json) :-
    json(40, Options, Term, Json).

json(_, Options, Term, Json), var(Term) =>
    tagged(variable, Term, Options, Json).
json(_, _, [], Json) =>
    Json = [].
json(_, _, Term, Json), atom(Term) =>
    atom_string(Term, Json).
json(_, _, Term, Json), string(Term) =>
    Json = object([string-Term]).
json(_, Options, Term, Json), integer(Term) =>
    (   abs(Term) < 2**53
    ->  Json = Term
    ;   tagged(integer, Term, Options, Json)
    ).
json(_, Options, Term, Json), rational(Term) =>
    (   is_exact_notation,
        abs(Term) > 1.0e-20,
        abs(Term) < 1.0e20,
        Float is float(Term),
        exact_value(Float, Term)
    ->  Json = Float
    ;   tagged(rational, Term, Options, Json)
    ).
json(_, Options, Term, Json), float(Term) =>
    (   float_class(Term, Class),
        memberchk(Class, [infinite, nan])
    ->  tagged(float, Term, Options, Json)
    ;   Json = Term
    ).
json(Room, Options, Term, Json), compound(Term), Room > 0 =>
    Inner is Room - 1,
    compound_json(Term, json(Inner, Options), Json).
json(_, Options, Term, Json) =>
    tagged(term, Term, Options, Json).

compound_json(List, Convert, Json), is_list(List) =>
    maplist(Convert, List, Json).
compound_json(Dict, Convert, Json), is_dict(Dict) =>
    dict_pairs(Dict, Tag, Pairs),
    maplist(member_json(Convert), Pairs, Members),
    (   atom(Tag)
    ->  Json = object([dict-object(Members), tag-Tag])
    ;   Json = object([dict-object(Members)])
    ).
compound_json(Term, Convert, Json) =>
    compound_name_arguments(Term, Name, Arguments),
    maplist(Convert, Arguments, Converted),
    format(string(Functor), "~w", [Name]),
    Json = object([functor-Functor, args-Converted]).

member_json(Convert, Key-Value, Name-Json) :-
    atom_string(Key, Name),
    call(Convert, Value, Json).

tagged(Tag, Term, Options, object([Tag-Text])) :-
    format(string(Text), "~W", [Term, Options]).

%!  data_term(+Json, -Term) is det.
data_term(Json, Term) :-
    data_term(Json, Term, [], _).

%!  data_term(+Json, -Term, +Names0, -Names) is det.
%   Term is data that the host built, in which no text is ever read as Prolog: a string is an atom.
%   Only the host makes the tagged objects. Names has the named variables, in order.
data_term(Text, Term, Names0, Names), string(Text) =>
    atom_string(Term, Text),
    Names = Names0.
data_term(Items, Term, Names0, Names), is_list(Items) =>
    foldl(data_term, Items, Term, Names0, Names).
data_term(Object, Term, Names0, Names), is_dict(Object), get_dict(variable, Object, Text) =>
    atom_string(Name, Text),
    (   ( Name == '_' ; memberchk(Name=Term, Names0) )
    ->  Names = Names0
    ;   append(Names0, [Name=Term], Names)
    ).
data_term(Object, Term, Names0, Names), is_dict(Object), ( get_dict(integer, Object, Digits) ; get_dict(decimal, Object, Digits) ) =>
    number_string(Term, Digits),
    Names = Names0.
data_term(Object, Term, Names0, Names), is_dict(Object) =>
    get_dict(functor, Object, Text),
    get_dict(args, Object, Items),
    atom_string(Name, Text),
    foldl(data_term, Items, Arguments, Names0, Names),
    Term =.. [Name|Arguments].
data_term(Constant, Term, Names0, Names) =>
    as_literal(Constant, Term),
    Names = Names0.
