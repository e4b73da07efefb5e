/** <module> Mending text that has a syntax error

The text is mended well past its first error, so that one retry is enough.
*/

:- module(hornbox_repairs,
          [ syntax_hints/4,             % +Start, +Text, +Module, -Hints
            import_hint/3,              % +Label, +Library, -Hint
            reads/2,                    % +Text, +Module
            remainder_mended/3          % +Text, +Module, -Mended
          ]).
:- use_module(library(aggregate), [aggregate_all/3]).
:- use_module(library(lists), [append/2, member/2, nth0/3]).
:- use_module(library(solution_sequences), [distinct/2]).
:- use_module(languages, [other_language/3]).
:- use_module(typos).
:- use_module(tokens, [ahead//1, token//2]).

%!  syntax_hints(+Start, +Text, +Module, -Hints:list) is det.
%   Text starts with the term that could not be read, at start(Label, Line, Before), where Before
%   is what its line has before it.
syntax_hints(start(Label, First, Before), Whole, Module, Hints) :-
    opening_lines(Whole, Text),
    (   other_language(Text, Cause, Fix)
    ->  Hints = [hint(other_language, Label, Cause, Fix)]
    ;   mended(Label, Text, Module, Mended, Slips),
        Slips = [_-Earliest|_],
        ( \+ is_guess(Earliest) ; reads(Mended, Module) ; reads(Mended, clpfd) )
    ->  string_concat(Before, Mended, FromLineStart),
        split_string(FromLineStart, "\n", " \t\r", Lines),
        findall(hint(Code, Place, Cause, Fix),
                (   distinct(Code-Fix, slip_hint(Label:First, Slips, Lines, hint(Code, Place, Cause, Fix)))
                ;   \+ reads(Mended, Module),
                    reads(Mended, clpfd),
                    import_hint(Label, clpfd, hint(Code, Place, Cause, Fix))
                ),
                Hints)
    ;   Hints = []
    ).

%!  import_hint(+Label, +Library, -Hint) is det.
import_hint(Label, Library, hint(missing_import, Label, Cause, Fix)) :-
    format(string(Fix), ":- use_module(library(~w)).", [Library]),
    format(string(Cause), "It uses operators of library(~w): put `~w` before it, at the top of `program` or of the clauses.",
           [Library, Fix]).

slip_hint(Label:First, Slips, Lines, hint(Code, Place, Cause, Fix)) :-
    member(Index-Slip, Slips),
    cause_text(Slip, Code, _),
    findall(Text, distinct(Text, ( member(_-Alike, Slips), cause_text(Alike, Code, Text) )), Texts),
    atomic_list_concat(Texts, ' ', Cause),
    nth0(Index, Lines, Fix),
    Line is First + Index,
    (   Label == goal
    ->  Place = goal
    ;   format(string(Place), "~w:~d", [Label, Line])
    ).

opening_lines(Whole, Text) :-
    (   sub_string(Whole, 0, 3000, _, Start)
    ->  (   aggregate_all(max(End), sub_string(Start, End, _, _, ".\n"), Last)
        ->  succ(Last, Length),
            sub_string(Start, 0, Length, _, Text)
        ;   Text = Start
        )
    ;   Text = Whole
    ).

%!  reads(+Text, +Module) is semidet.
%   The first term of Text has no syntax error, under the operators of Module.
reads(Text, Module) :-
    string_concat(Text, "\n.", Ended),
    catch(term_string(_, Ended, [module(Module)]), error(syntax_error(_), _), fail).

%!  remainder_mended(+Text, +Module, -Mended:string) is semidet.
%   Text reads, but only because a `%` that was meant as an operator made the rest a comment.
remainder_mended(Text, Module, Mended) :-
    mended(goal, Text, Module, Spaced, [_-remainder]),
    split_string(Spaced, "", " \n", [Mended]).

%   Slips are Line-Cause, with lines counted from 0 in Mended.
mended(Label, Text, Module, Mended, Slips) :-
    string_codes(Text, Codes),
    (   Label == goal
    ->  At = at(operator, [], body, Module)
    ;   At = at(start, [], head, Module)
    ),
    phrase(pieces(At, 0, Pieces, Slips), Codes),
    !,
    append(Pieces, Joined),
    string_codes(Mended, Joined).

pieces(At, Line, [Piece|Pieces], Slips) -->
    (   slip(At, Piece, Cause, Last)
    ->  { Slips = [Line-Cause|More], after_slip(Last, Piece, At, Next) }
    ;   next_token(At, Piece, Next)
    ->  { Slips = More }
    ),
    !,
    { findall(x, member(0'\n, Piece), Breaks), length(Breaks, Count), Later is Line + Count },
    pieces(Next, Later, Pieces, More).
pieces(_, _, [], []) -->
    [].

after_slip(same, _, At, Next) =>
    Next = At.
after_slip(start, _, at(_, _, _, Module), Next) =>
    Next = at(start, [], head, Module).
after_slip(if, _, at(_, Open, Part, Module), Next) =>
    Next = at(operator, [if|Open], Part, Module).
after_slip(end_if, _, at(_, [_|Open], Part, Module), Next) =>
    Next = at(operand, Open, Part, Module).
after_slip(_, `:-`, at(_, Open, _, Module), Next) =>
    Next = at(operator, Open, body, Module).
after_slip(Last, _, at(_, Open, Part, Module), Next) =>
    Next = at(Last, Open, Part, Module).

next_token(At, Codes, Next) -->
    token(Kind, Codes),
    { At = at(_, Open, Part, Module) },
    (   { memberchk(Kind, [name, value]), \+ ( At = at(operand, _, _, _), Kind == name ) },
        ahead("(")
    ->  { Next = at(name, Open, Part, Module) }
    ;   { after_token(Kind, Codes, At, Next) }
    ).

after_token(layout, _, At, Next) =>
    Next = At.
after_token(stop, _, At, Next) =>
    after_slip(start, [], At, Next).
after_token(open, Codes, at(Last, Open, Part, Module), Next) =>
    (   ( Last == name ; Codes == `[` )
    ->  Next = at(operator, [arguments|Open], Part, Module)
    ;   Next = at(operator, [group|Open], Part, Module)
    ).
after_token(close, _, at(_, [_|Open], Part, Module), Next) =>
    Next = at(operand, Open, Part, Module).
after_token(symbols, Codes, at(_, [], _, Module), Next), memberchk(Codes, [`:-`, `-->`, `?-`, `=>`]) =>
    Next = at(operator, [], body, Module).
after_token(_, Codes, at(operand, Open, Part, Module), Next),
        Part \== head, memberchk(Codes, [`+`, `-`, `*`, `/`, `//`, `mod`]) =>
    Next = at(operator, Open, sum, Module).
after_token(_, Codes, at(_, Open, sum, Module), Next), memberchk(Codes, [`,`, `;`, `->`]) =>
    Next = at(operator, Open, body, Module).
after_token(name, Codes, at(Last, Open, Part, Module), Next) =>
    atom_codes(Name, Codes),
    (   Last == operand
    ->  Types = [xfx, xfy, yfx]
    ;   Types = [fy, fx]
    ),
    (   is_operator(Module, Name, Types)
    ->  Next = at(operator, Open, Part, Module)
    ;   Next = at(operand, Open, Part, Module)
    ).
after_token(Kind, _, at(_, Open, Part, Module), Next), memberchk(Kind, [variable, value, close]) =>
    Next = at(operand, Open, Part, Module).
after_token(_, _, at(_, Open, Part, Module), Next) =>
    Next = at(operator, Open, Part, Module).
