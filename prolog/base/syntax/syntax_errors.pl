/** <module> Syntax errors that say where, and what to do */

:- module(hornbox_syntax_errors,
          [ refuse_syntax/5,            % +Label, +Text, +Offsets, +What, +Module
            refuse_at/4                 % +Label, +Text, +Offset, +Explanation
          ]).
:- use_module(library(aggregate), [aggregate_all/3]).
:- use_module(library(lists), [append/3, last/2, member/2]).
:- use_module(repairs, [import_hint/3, reads/2, syntax_hints/4]).
:- use_module('../messages', [message_text/2]).

:- multifile
    library_operators/2.                % A library, a module that has its operators

%!  refuse_syntax(+Label, +Text, +Offsets, +What, +Module) is erroneous.
%   Offsets is TermStart-Reported, both in characters from the start of Text.
refuse_syntax(Label, Text, Start-Reported, What, Module) :-
    message_text(error(syntax_error(What), _), Standard),
    (   string_concat("Syntax error: ", Problem, Standard)
    ->  true
    ;   Problem = Standard
    ),
    sub_string(Text, Start, _, 0, Rest),
    line_at(Text, Start, Line, LineStart),
    once(advice(What, start(Label, Line, LineStart), Rest, Module, Advice, Hints)),
    format(string(Explanation), "~w. ~w", [Problem, Advice]),
    Known is max(Start, Reported),
    next_token_offset(Text, Known, Offset),
    refuse_at(Label, Text, Offset, Explanation, [hints-Hints]).

%   LineStart is what that line has before Offset.
line_at(Text, Offset, Line, LineStart) :-
    sub_string(Text, 0, Offset, _, Before),
    split_string(Before, "\n", "", Lines),
    length(Lines, Line),
    last(Lines, LineStart).

%   The reader often points at the layout before the token that it could not use.
next_token_offset(Text, Offset0, Offset) :-
    (   sub_string(Text, Offset0, 1, After, Char),
        After > 0,
        char_type(Char, space)
    ->  Offset1 is Offset0 + 1,
        next_token_offset(Text, Offset1, Offset)
    ;   Offset = Offset0
    ).

advice(What, Start, Rest, Module, Advice, Hints) :-
    catch(syntax_hints(Start, Rest, Module, Found), error(_, _), Found = []),
    (   \+ ( Found = [hint(Code, _, _, _)|_], memberchk(Code, [other_language, foreign_syntax, missing_quotes]) ),
        library_operators(Library, Operators),
        \+ reads(Rest, Module),
        reads(Rest, Operators)
    ->  arg(1, Start, Label),
        import_hint(Label, Library, Hint),
        Hint = hint(_, _, Advice, _),
        Hints = [Hint]
    ;   Found = [hint(_, _, Advice, _)|_]
    ->  Hints = Found
    ;   general_advice(What, Rest, Advice),
        Hints = []
    ).

general_advice(What, Rest, Advice) :-
    memberchk(What, [operator_expected, cannot_start_term, end_of_clause]),
    first_clause(Rest, Clause),
    member(Open-Close, ["("-")", "["-"]"]),
    aggregate_all(count, sub_string(Clause, _, _, _, Open), Opened),
    aggregate_all(count, sub_string(Clause, _, _, _, Close), Closed),
    (   Opened > Closed
    ->  format(string(Advice), "A bracket is never closed: a ~w is missing.", [Close])
    ;   Opened < Closed,
        format(string(Advice), "There is one ~w too many.", [Close])
    ).
general_advice(operator_expected, _, "Look for a missing comma or full stop, or text with spaces that needs 'quotes'.").
general_advice(operator_clash, _, "Two operators meet that cannot be mixed. Add parentheses, or write separate goals.").
general_advice(cannot_start_term, _, "Look for an unbalanced bracket or a stray comma.").
general_advice(end_of_clause, _, "Look for a comma or an operator with nothing after it.").
general_advice(end_of_file, _, "The last clause has no full stop.").
general_advice(end_of_file_in_quoted(_), _, "A quote is never closed; inside 'quotes', write ' as ''.").
general_advice(undefined_char_escape(_), _, "Inside quotes, write a backslash as \\\\.").
general_advice(_, _, "Look at and just before the caret; text that is not one plain word needs 'quotes'.").

first_clause(Text, Clause) :-
    (   sub_string(Text, End, _, _, ".\n")
    ->  sub_string(Text, 0, End, _, Clause)
    ;   Clause = Text
    ).

%!  refuse_at(+Label, +Text, +Offset, +Explanation) is erroneous.
%   Throws a `syntax` error that shows the line around Offset, with a caret under it.
refuse_at(Label, Text, Offset, Explanation) :-
    refuse_at(Label, Text, Offset, Explanation, []).

refuse_at(Label, Text, Offset0, Explanation, Details) :-
    string_length(Text, Length),
    Offset is min(Offset0, Length),
    line_at(Text, Offset, Line, LineStart),
    string_length(LineStart, Indent),
    Column is Indent + 1,
    Shown is min(Indent, 80),
    sub_string(LineStart, _, Shown, 0, Head),
    Ahead is min(Length - Offset, 60),
    sub_string(Text, Offset, Ahead, _, Following),
    split_string(Following, "\r\n", "", [Tail|_]),
    string_concat(Head, Tail, Excerpt),
    split_string(Excerpt, "\t", "", Pieces),
    atomic_list_concat(Pieces, ' ', Untabbed),
    format(string(Message), "Syntax error in ~w, line ~d, column ~d: ~w~n~w~n~*c^",
           [Label, Line, Column, Explanation, Untabbed, Shown, 0'\s]),
    append(Details, [line-Line, column-Column], Known),
    throw(hornbox_error(syntax, Message, Known)).
