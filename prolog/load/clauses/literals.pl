/** <module> The stored text of a clause whose numbers do not tell how they were spelt

A memory may turn exact, or plain again, long after a clause was remembered. So the store keeps 7.0 apart from 7,
1r2 from 0.5, and 1.0e-9 from 0.000000001, though an image may not. Such a literal is *odd*, and the image
notes the text of each clause that has one.
*/

:- module(hornbox_literals,
          [ spelt_text/4,               % +Plain, +Exact, :Write, -Text
            note_spelling/3,            % +Home, +Term, +Text
            drop_spelling/2,            % +Home, +Text
            has_spellings/1,            % +Home
            stored_text/3,              % +Module, +Term, -Text
            take_stored_text/3          % +Module, +Term, -Text
          ]).
:- use_module(library(apply), [foldl/5, foldl/6]).
:- use_module(canonical, [canonical_term/2, canonical_text/2]).
:- use_module('../../memory/decimals', [module_notation/2]).
:- use_module('../../memory/memories', [module_home/2]).
:- use_module('../../base/notation', [as_stored/1, exact_value/2, in_notation/2]).

:- meta_predicate
    spelt_text(+, +, 2, -).

:- dynamic
    spelling/3.                         % The hash of a term, Home, its text in the store

%!  spelt_text(+Plain, +Exact, :Write, -Text:string) is det.
%   Plain and Exact are one text as the two notations read it. Text is as call(Write, Plain, Text) has it, but
%   reads back as both.
spelt_text(Plain, Exact, Write, Text) :-
    in_notation(plain, call(Write, Plain, Usual)),
    between(1, inf, Number),
    atom_concat(hornbox_literal_, Number, Stem),
    atom_concat(Stem, '_', Mark),
    \+ sub_string(Usual, _, _, _, Mark),
    !,
    marked(Mark, Plain, Exact, Marked, Literals, []),
    in_notation(plain, call(Write, Marked, WithMarks)),
    atomic_list_concat([First|Pieces], Mark, WithMarks),
    foldl(joined, Literals, Pieces, First, Joined),
    atom_string(Joined, Text).

marked(Mark, Plain, Exact, Marked, Literals, Tail) :-
    (   float(Plain),
        odd_text(Plain, Exact, Text)
    ->  Marked-Literals = Mark-[Text|Tail]
    ;   compound(Plain)
    ->  compound_name_arguments(Plain, Name, Plains),
        compound_name_arguments(Exact, _, Exacts),
        foldl(marked(Mark), Plains, Exacts, Arguments, Literals, Tail),
        compound_name_arguments(Marked, Name, Arguments)
    ;   Marked-Literals = Plain-Tail
    ).

odd_text(Plain, Exact, Text), float(Exact) =>
    abs(Plain) > 0,
    abs(Plain) < inf,
    as_stored(in_notation(exact, atom_string(Plain, Text))).
odd_text(Plain, Exact, Text) =>
    \+ ( exact_value(Plain, Exact), ( Exact == 0 ; abs(Plain) >= 0.0001, abs(Plain) < 1.0e15 ) ),
    in_notation(exact, atom_string(Exact, Digits)),
    ( integer(Exact) -> string_concat(Digits, ".0", Text) ; Text = Digits ).

%   A minus sign would join a symbol before it.
joined(Literal, Piece, Before, Joined) :-
    (   sub_string(Literal, 0, 1, _, "-"),
        sub_atom(Before, _, 1, 0, Last),
        char_type(Last, prolog_symbol)
    ->  Gap = ' '
    ;   Gap = ''
    ),
    atomic_list_concat([Before, Gap, Literal, Piece], Joined).

%!  note_spelling(+Home, +Term, +Text) is det.
note_spelling(Home, Term, Text) :-
    variant_hash(Term, Hash),
    assertz(spelling(Hash, Home, Text)).

%!  drop_spelling(+Home, +Text) is det.
drop_spelling(Home, Text) :-
    canonical_term(Text, Term),
    variant_hash(Term, Hash),
    ignore(retract(spelling(Hash, Home, Text))).

%!  has_spellings(+Home) is semidet.
has_spellings(Home) :-
    once(spelling(_, Home, _)).

%!  stored_text(+Module, +Term, -Text:string) is det.
%   Text is what the store has for Term, or would have, in the memory of Module.
stored_text(Module, Term, Text) :-
    spelling_of(Module, Term, Text, _).

%!  take_stored_text(+Module, +Term, -Text:string) is det.
%   For a clause that goes. An equal one may be left, with another spelling.
take_stored_text(Module, Term, Text) :-
    spelling_of(Module, Term, Text, Noted),
    forall(Noted \== none, erase(Noted)).

spelling_of(Module, Term, Text, Noted) :-
    once(( module_home(Module, Home) ; Home = user )),
    module_notation(Home, Notation),
    in_notation(Notation,
                (   variant_hash(Term, Hash),
                    clause(spelling(Hash, Home, Text), true, Noted),
                    canonical_term(Text, Again),
                    Again =@= Term
                ;   canonical_text(Term, Text),
                    Noted = none
                )).
