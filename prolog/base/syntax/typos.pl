/** <module> Habits of other languages, and slips of the pen

Each rule takes some text where Prolog could not read it, and gives what was meant. A rule sees
at(Last, Open, Part, Module):

  - Last is `start` of a clause, `operand`, `operator`, or a `name` whose arguments come next.
  - Open lists the open brackets, each `arguments`, `group` or `if`.
  - Part is `head`, `body`, or `sum` in a goal that has had an arithmetic operator.
*/

:- module(hornbox_typos,
          [ slip//4,                    % +At, -Mended, -Cause, -Last
            cause_text/3,               % +Cause, -Code, -Text
            is_guess/1,                 % +Cause
            is_operator/3               % +Module, +Name, +Types
          ]).
:- use_module(library(lists), [append/2, append/3, member/2]).
:- use_module(tokens).

%!  slip(+At, -Mended:codes, -Cause, -Last)// is semidet.
%   Last is what Mended ends in, or `same`.
slip(At, Mended, Cause, Last) -->
    (   any_slip(At, Mended, Cause, Last)
    ;   { At = at(operand, _, _, _) }
    ->  after_operand(At, Mended, Cause, Last)
    ;   before_operand(At, Mended, Cause, Last)
    ),
    !.

any_slip(At, [0'%|Text], comment(Mark), same) -->
    comment_mark(At, Mark),
    rest_of_line(Text).
any_slip(_, `.\n`, escaped, start) -->
    ".\\n".
any_slip(_, Mended, escaped, same) -->
    ( "\\n", { Mended = `\n` } ; "\\t", { Mended = ` ` } ),
    \+ "'".
any_slip(_, Mended, escaped, operator) -->
    { member(Given-Mended, ["\\\\+"-`\\+`, "\\\\=="-`\\==`, "\\\\="-`\\=`, "=\\\\="-`=\\=`, "&gt;="-`>=`, "&gt;"-`>`,
                            "=&lt;"-`=<`, "&lt;="-`=<`, "&lt;"-`<`, "-&gt;"-`->`]) },
    literal(Given).

comment_mark(at(Last, _, _, _), Mark) -->
    { member(Mark, ["//", "--", "#"]) },
    literal(Mark),
    (   { Last \== operand }
    ->  \+ ( symbols([Next|_]), { \+ memberchk(Next, `#-/`) } )
    ;   % `Total // 2` is a division.
        ahead(( spaces(_), word(_), spaces([_|_]), word(Second), { Second \== `mod` } ))
    ;   { Mark == "#" },
        ahead(( spaces([_|_]), word(_) ))
    ).

before_operand(at(start, [], _, _), [0'%, 0'\s|Line], prose, start) -->
    ( ahead("```") ; ahead(prose) ),
    rest_of_line(Line).
before_operand(at(_, [arguments|_], _, Module), Mended, unquoted(Text), operand) -->
    bare_text(Codes),
    spaces(_),
    ahead(( "," ; ")" ; "]" )),
    { string_codes(Text, Codes),
      \+ catch(term_string(_, Text, [module(Module)]), error(_, _), fail),
      \+ sub_string(Text, 0, _, _, "not "),
      atom_string(Atom, Text),
      format(codes(Mended), "~q", [Atom])
    }.
before_operand(_, Mended, apostrophe, operand) -->
    "'",
    apostrophes(Codes, true),
    { atom_codes(Atom, Codes), format(codes(Mended), "~q", [Atom]) }.
before_operand(at(_, _, _, Module), `\\+ `, operator(Given, "\\+"), operator) -->
    (   word(Codes),
        { string_codes(Given, Codes), string_lower(Given, "not"), \+ is_operator(Module, not, [fy, fx]) },
        spaces([_|_])
    ;   { member(Given, ["!", "~", "¬"]) },
        literal(Given),
        spaces(_)
    ),
    ahead(( word(_) ; "(" )).
before_operand(at(_, _, _, Module), `(`, if_then, if) -->
    "if",
    spaces([_|_]),
    { \+ is_operator(Module, if, [fy, fx]) }.
before_operand(_, Mended, marked_variable, operand) -->
    "?",
    word([First|Rest]),
    { upcase_code(First, Capital), Mended = [Capital|Rest] }.
before_operand(_, Mended, capital(Given), name) -->
    word(Codes),
    ahead("("),
    { Codes = [First|_], code_type(First, upper), string_codes(Given, Codes), snake_case(Codes, Mended) }.
before_operand(at(_, _, _, Module), Codes, space_before_bracket, name) -->
    word(Codes),
    spaces([_|_]),
    ahead("("),
    { Codes = [First|_], code_type(First, lower), atom_codes(Name, Codes), \+ is_operator(Module, Name, [fy, fx]) }.
before_operand(_, Mended, membership, operand) -->
    simple_operand(Item), spaces([_|_]), "in", spaces([_|_]), "[",
    rest_of_list(Items),
    { format(codes(Mended), "member(~s, [~s)", [Item, Items]) }.
before_operand(_, Mended, chained, operand) -->
    simple_operand(Left), spaces(_), ordering(First), spaces(_), simple_operand(Middle), spaces(_), ordering(Second),
    spaces(_), simple_operand(Right),
    { format(codes(Mended), "~s ~s ~s, ~s ~s ~s", [Left, First, Middle, Middle, Second, Right]) }.

after_operand(at(_, _, Part, _), `=\\=`, operator(Given, "=\\="), operator) -->
    { member(Given, ["!==", "!=", "<>", "≠"]) },
    literal(Given),
    (   { Part == sum }
    ->  []
    ;   ahead(( spaces(_), simple_operand(_), spaces(_), symbols([Sign]), { memberchk(Sign, `+*/-`) } ))
    ).
after_operand(At, Mended, operator(Given, Meant), operator) -->
    (   infix_word(At, Given, Meant)
    ;   spaces(_),
        infix_word(At, Given, ","),
        { Meant = "," }
    ),
    { string_codes(Meant, Mended) }.
after_operand(at(_, [if|_], _, _), Mended, if_then, operator) -->
    ( "then", { Mended = `->` } ; "else if", { Mended = `;` } ; ( "elif" ; "else" ), { Mended = `;` } ),
    word_end.
after_operand(at(_, [if|_], _, _), `)`, if_then, end_if) -->
    ahead(( token(stop, _) ; spaces(_), text_end )).
after_operand(_, Mended, remainder, operator) -->
    spaces(_), "%", spaces(_), simple_operand(Divisor), spaces(_),
    { member(Given-Meant, ["=="-"=:=", "=:="-"=:=", "!="-"=\\=", "\\="-"=\\=", "="-"=:="]) },
    literal(Given),
    ahead(( spaces(_), simple_operand(_), spaces(_), ( "," ; "." ; ")" ; "->" ; text_end ) )),
    { format(codes(Mended), " mod ~s ~w", [Divisor, Meant]) }.
after_operand(_, ` mod`, remainder, operator) -->
    spaces(_),
    "%",
    ahead(( spaces(_), simple_operand([First|_]), { \+ code_type(First, lower) }, spaces(_),
            ( ">" ; "<" ; "=\\=" ; ")" ; ( "," ; "." ; [] ), line_end ) )).
after_operand(at(_, [], Part, _), `.`, clause_end(Given), start) -->
    (   "?",
        line_end,
        { Given = "?" }
    ;   [Code],
        { memberchk(Code, `,;`), string_codes(Given, [Code]) },
        ( layout(_), token(stop, _) ; ahead(( layout(_), text_end )) ; { Part == head }, line_end )
    ).
after_operand(at(_, [_|_], _, _), [], spare_comma, same) -->
    ",",
    ahead(( layout(_), token(close, _) )).
after_operand(At, Mended, Cause, Last) -->
    ahead(( layout(Gap), next_operand(At) )),
    { missing_mark(At, Gap, Mended, Cause, Last) }.

missing_mark(at(_, [], Part, _), Gap, `.`, full_stop, start) :-
    append(_, [0'\n|Indent], Gap),
    \+ memberchk(0'\n, Indent),
    ( Part == head ; Indent == [] ),
    !.
missing_mark(at(_, [], head, _), [_|_], `.`, full_stop, start) :-
    !.
missing_mark(_, [_|_], `,`, comma, operator).

next_operand(At) -->
    \+ infix_word(At, _, _),
    token(Kind, Codes),
    { At = at(_, _, _, Module), atom_codes(Name, Codes) },
    (   { Kind == name }
    ->  { \+ is_operator(Module, Name, [xfx, xfy, yfx]), \+ memberchk(Name, [then, else, elif]) },
        % A word between two operands is meant as an operator, as in `Name like 'a%'`.
        \+ ( spaces([_|_]), simple_operand(_) )
    ;   { memberchk(Kind, [variable, value]) ; memberchk(Name, [\+, '[']) }
    ).

infix_word(at(_, Open, Part, Module), Given, Meant) -->
    (   word(Codes)
    ->  { string_codes(Given, Codes), string_lower(Given, Key) }
    ;   { member(Given, ["!==", "!=", "#!=", "||", "≠", "≤", "≥", "∧", "∨", "←", "×", "÷"]) },
        literal(Given)
    ->  { Key = Given }
    ;   symbols(Codes),
        \+ ( "gt;" ; "lt;" ),
        { string_codes(Given, Codes), Key = Given }
    ),
    { foreign_infix(Key, Open-Part, Meant),
      atom_string(Name, Given),
      ( Name == (=>) ; \+ is_operator(Module, Name, [xfx, xfy, yfx]) )
    },
    !.

foreign_infix(Key, _, ",") :- memberchk(Key, ["and", "&&", "&", "∧"]).
foreign_infix(Key, _, ";") :- memberchk(Key, ["or", "||", "∨"]).
foreign_infix(Key, _, "\\=") :- memberchk(Key, ["!=", "<>", "/=", "≠", "=/="]).
foreign_infix(Key, []-head, ":-") :- memberchk(Key, ["if", "<-", "←", "<--"]).
foreign_infix("!==", _, "\\==").
foreign_infix("===", _, "==").
foreign_infix("<=", _, "=<").
foreign_infix("≤", _, "=<").
foreign_infix("≥", _, ">=").
foreign_infix("=>", _-Part, ">=") :- Part \== head.
foreign_infix("#<=", _, "#=<").
foreign_infix("#=>", _, "#>=").
foreign_infix("#==", _, "#=").
foreign_infix("#!=", _, "#\\=").
foreign_infix("@<=", _, "@=<").
foreign_infix("×", _, "*").
foreign_infix("÷", _, "/").

%!  is_operator(+Module, +Name, +Types:list) is semidet.
%   Those of CLP(FD) count too, since a text may lack its import besides.
is_operator(Module, Name, Types) :-
    member(Owner, [Module, clpfd]),
    current_op(_, Type, Owner:Name),
    memberchk(Type, Types),
    !.

%   With the comments of other languages, which are mended after the mark that is missing before them.
layout(Codes) -->
    (   ( token(layout, First) ; comment_mark(at(operand, [], head, user), _), rest_of_line(First) )
    ->  layout(More),
        { append(First, More, Codes) }
    ;   { Codes = [] }
    ).

prose -->
    word([First|_]),
    (   spaces([_|_]),
        word(Second),
        { \+ memberchk(Second, [`is`, `in`, `ins`, `mod`, `if`, `and`, `or`]) }
    ;   ":",
        line_end,
        { code_type(First, upper) }
    ),
    rest_of_line(Rest),
    { \+ memberchk(0'(, Rest) }.

bare_text([First|Codes]) -->
    [First],
    { code_type(First, alnum) ; memberchk(First, `#@/`) },
    bare_codes(Codes).

bare_codes(Codes) -->
    (   spaces(Gap),
        [Code],
        { code_type(Code, csym) ; memberchk(Code, `'’@.-/:&+#!?`) }
    ->  { append(Gap, [Code|More], Codes) },
        bare_codes(More)
    ;   { Codes = [] }
    ).

%   Up to the closing quote of text that has a quote between two letters.
apostrophes([Before, 0'', After|Codes], true) -->
    [Before, 0'', After],
    { code_type(Before, alpha), code_type(After, alpha) },
    !,
    apostrophes(Codes, _).
apostrophes([], Found) -->
    "'",
    !,
    { Found = false }.
apostrophes([Code|Codes], Found) -->
    [Code],
    { \+ memberchk(Code, `\n\\`) },
    apostrophes(Codes, Found).

rest_of_list(Codes) -->
    token(Kind, First),
    (   { First == `]` }
    ->  { Codes = First }
    ;   { \+ memberchk(Kind, [open, close, stop]), append(First, More, Codes) },
        rest_of_list(More)
    ).

simple_operand(Codes) -->
    token(Kind, Codes),
    { memberchk(Kind, [variable, value]) }.

ordering(Meant) -->
    symbols(Codes),
    { memberchk(Codes-Meant, [`<`-`<`, `>`-`>`, `=<`-`=<`, `<=`-`=<`, `>=`-`>=`, `#<`-`#<`, `#=<`-`#=<`]) }.

upcase_code(Code, Capital) :-
    char_code(Char, Code),
    upcase_atom(Char, Upper),
    char_code(Upper, Capital).

snake_case([First|Codes], Snake) :-
    findall(Piece,
            ( append(_, [Before, Code|_], [First|Codes]),
              ( code_type(Before, lower), code_type(Code, upper) -> Piece = [0'_, Code] ; Piece = [Code] )
            ),
            Pieces),
    append([[First]|Pieces], Parted),
    string_codes(Mixed, Parted),
    string_lower(Mixed, Lower),
    string_codes(Lower, Snake).

%!  is_guess(+Cause) is semidet.
%   The rule fits other mistakes too, so it counts only where the text then reads.
is_guess(Cause) :-
    memberchk(Cause, [comma, full_stop, prose, unquoted(_), apostrophe, remainder]).

%!  cause_text(+Cause, -Code, -Text:string) is det.
cause_text(Cause, Code, Text) :-
    once(cause(Cause, Code, Format, Arguments)),
    format(string(Text), Format, Arguments).

cause(comment(Mark), foreign_comment, "A comment starts with %, not with ~w.", [Mark]).
cause(prose, foreign_comment, "This line is not Prolog. Leave it out, or make it a comment with %.", []).
cause(operator(Given, ","), foreign_syntax, "Prolog writes `~w` as a comma.", [Given]).
cause(operator(Given, ";"), foreign_syntax,
      "Prolog writes `~w` as a semicolon (`;`). Among commas, put the alternatives in parentheses.", [Given]).
cause(operator(Given, "\\="), foreign_syntax, "Prolog writes `~w` as `\\=`, or as `=\\=` for arithmetic.", [Given]).
cause(operator(Given, Meant), foreign_syntax, "Prolog writes `~w` as `~w`.", [Given, Meant]).
cause(if_then, foreign_syntax, "Prolog writes if-then-else as ( If -> Then ; Else ).", []).
cause(membership, foreign_syntax, "Prolog writes `X in List` as member(X, List).", []).
cause(chained, foreign_syntax, "Comparisons cannot be chained. Write each as a goal of its own.", []).
cause(remainder, foreign_syntax, "`%` starts a comment. The remainder is `mod`, and `=:=` compares numbers.", []).
cause(marked_variable, foreign_syntax, "A variable is a name that starts with a capital, and has no ? before it.", []).
cause(escaped, escaped_text, "The text is escaped once too often. Send new lines, backslashes, < and > as they are.", []).
cause(capital(Given), capitalised_predicate,
      "~w starts with a capital, so it is a variable. A predicate's name starts with a lower-case letter.", [Given]).
cause(unquoted(Text), missing_quotes, "As one value, ~w needs 'single quotes'. Several values need commas.", [Text]).
cause(apostrophe, missing_quotes, "An apostrophe ends quoted text. Inside 'quotes', write it as \\' or as ''.", []).
cause(space_before_bracket, punctuation, "No space may come between a name and its opening bracket.", []).
cause(clause_end(Given), punctuation, "A clause or goal ends in a full stop, with no `~w` before it or in its place.", [Given]).
cause(spare_comma, punctuation, "No comma may come before a closing bracket.", []).
cause(full_stop, punctuation, "A full stop is missing at the end of a clause.", []).
cause(comma, punctuation, "A comma is missing.", []).
