/** <module> The tokens of text that Prolog cannot read

The engine's reader stops at the first error and shows no tokens. This one takes any text, a token at
a time, so that a caller can step over a comment of another language before its quotes are met.
*/

:- module(hornbox_tokens,
          [ token//2,                   % -Kind, -Codes
            word//1,                    % -Codes
            word_end//0,
            symbols//1,                 % -Codes
            spaces//1,                  % -Codes
            rest_of_line//1,            % -Codes
            ahead//1,                   % :Body
            text_end//0,
            line_end//0,
            literal//1                  % +String
          ]).
:- use_module(library(lists), [append/3]).

:- meta_predicate
    ahead(//, ?, ?).

%!  token(-Kind, -Codes)// is semidet.
%   Kind is layout, name, variable, value (a number or quoted text), symbols, stop, open, close or other.
token(Kind, Codes) -->
    any_token(Kind, Codes),
    !.

any_token(layout, [Code]) --> [Code], { code_type(Code, space) }.
any_token(layout, [0'%|Codes]) --> "%", rest_of_line(Codes).
any_token(layout, [0'/, 0'*|Codes]) --> "/*", block_comment(Codes).
any_token(value, [0'0, 0'', 0'\\, Code]) --> "0'\\", [Code].
any_token(value, [0'0, 0'', Code]) --> "0'", [Code].
any_token(Kind, Codes) --> word(Word), word_token(Word, Kind, Codes).
any_token(value, [Quote|Codes]) --> [Quote], { memberchk(Quote, `'"\``) }, quoted(Quote, Codes).
any_token(value, [Open|Codes]) --> [Open], { memberchk(Open-Close, [0'‘-0'’, 0'“-0'”]) }, quoted(Close, Codes).
any_token(stop, `.`) --> ".", ahead(( text_end ; "%" ; [Code], { code_type(Code, space) } )).
any_token(symbols, Codes) --> symbols(Codes).
any_token(open, [Code]) --> [Code], { memberchk(Code, `([{`) }.
any_token(close, [Code]) --> [Code], { memberchk(Code, `)]}`) }.
any_token(value, `!`) --> "!".
any_token(other, [Code]) --> [Code].

word_token([First|Rest], Kind, Codes) -->
    (   { code_type(First, digit) }
    ->  { Kind = value },
        (   ".", ahead(( [Digit], { code_type(Digit, digit) } )), word(Fraction)
        ->  { append([First|Rest], [0'.|Fraction], Codes) }
        ;   { Codes = [First|Rest] }
        )
    ;   { Codes = [First|Rest] },
        { code_type(First, prolog_var_start) -> Kind = variable ; Kind = name }
    ).

block_comment(`*/`) --> "*/", !.
block_comment([Code|Codes]) --> [Code], block_comment(Codes).

quoted(Quote, [Quote, Quote|Codes]) --> [Quote, Quote], !, quoted(Quote, Codes).
quoted(Quote, [Quote]) --> [Quote], !.
quoted(Quote, [0'\\, Code|Codes]) --> "\\", [Code], !, quoted(Quote, Codes).
quoted(Quote, [Code|Codes]) --> [Code], { Code \== 0'\n }, quoted(Quote, Codes).

%!  word(-Codes)// is semidet.
word([Code|Codes]) --> [Code], { code_type(Code, prolog_identifier_continue) }, ( word(Codes) -> [] ; { Codes = [] } ).

%!  word_end// is semidet.
word_end --> \+ word(_).

%!  symbols(-Codes)// is semidet.
symbols([Code|Codes]) --> [Code], { memberchk(Code, `#$&*+-./:<=>?@\\^~`) }, ( symbols(Codes) -> [] ; { Codes = [] } ).

%!  spaces(-Codes)// is det.
%   Within a line.
spaces([Code|Codes]) --> [Code], { memberchk(Code, ` \t\r`) }, !, spaces(Codes).
spaces([]) --> [].

%!  rest_of_line(-Codes)// is det.
rest_of_line([Code|Codes]) --> [Code], { Code \== 0'\n }, !, rest_of_line(Codes).
rest_of_line([]) --> [].

%!  ahead(:Body)// is semidet.
ahead(Body, Codes, Codes) :-
    once(phrase(Body, Codes, _)).

%!  text_end// is semidet.
text_end([], []).

%!  line_end// is semidet.
%   Only spaces or a comment are left on this line. Takes nothing.
line_end --> ahead(( spaces(_), ( "\n" ; "%" ; text_end ) )).

%!  literal(+String)// is semidet.
literal(String, Codes, Rest) :-
    string_codes(String, Wanted),
    append(Wanted, Rest, Codes).
