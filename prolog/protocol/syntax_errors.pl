/** <module> Syntax errors that say where, and what to do */

:- module(hornbox_syntax_errors,
          [ refuse_syntax/5,            % +Label, +Text, +Offsets, +What, +Module
            refuse_at/4                 % +Label, +Text, +Offset, +Explanation
          ]).
:- use_module(library(aggregate), [aggregate_all/3]).
:- use_module(library(lists), [last/2, member/2]).
:- use_module('../memory/libraries', [operator_module/2]).
:- use_module(messages, [message_text/2]).

%!  refuse_syntax(+Label, +Text, +Offsets, +What, +Module) is erroneous.
%   Offsets is TermStart-Reported, both in characters from the start of Text.
refuse_syntax(Label, Text, Start-Reported, What, Module) :-
    message_text(error(syntax_error(What), _), Standard),
    (   string_concat("Syntax error: ", Problem, Standard)
    ->  true
    ;   Problem = Standard
    ),
    sub_string(Text, Start, _, 0, Rest),
    (   advice(What, Rest, Module, Advice)
    ->  format(string(Explanation), "~w. ~w", [Problem, Advice])
    ;   format(string(Explanation), "~w.", [Problem])
    ),
    Known is max(Start, Reported),
    next_token_offset(Text, Known, Offset),
    refuse_at(Label, Text, Offset, Explanation).

%   The reader often points at the layout before the token that it could not use.
next_token_offset(Text, Offset0, Offset) :-
    (   sub_string(Text, Offset0, 1, After, Char),
        After > 0,
        char_type(Char, space)
    ->  Offset1 is Offset0 + 1,
        next_token_offset(Text, Offset1, Offset)
    ;   Offset = Offset0
    ).

advice(_, Rest, Module, Advice) :-
    operator_module(Library, Operators),
    string_concat(Rest, "\n.", Ended),
    \+ reads(Ended, Module),
    reads(Ended, Operators),
    !,
    format(string(Advice),
           "It uses operators of library(~w): put `:- use_module(library(~w)).` before it, \c
            at the top of `program` or of the clauses.",
           [Library, Library]).
advice(operator_expected, Rest, _, Advice) :-
    member(Foreign-Native, ["<="-"=<", "!="-"\\= or =\\=", "&&"-"a comma", "||"-"a semicolon"]),
    first_clause(Rest, Clause),
    sub_string(Clause, _, _, _, Foreign),
    !,
    format(string(Advice), "Prolog writes ~w as ~w.", [Foreign, Native]).
advice(What, Rest, _, "A bracket is never closed.") :-
    memberchk(What, [operator_expected, cannot_start_term, end_of_clause]),
    first_clause(Rest, Clause),
    member(Open-Close, ["("-")", "["-"]"]),
    aggregate_all(count, sub_string(Clause, _, _, _, Open), Opened),
    aggregate_all(count, sub_string(Clause, _, _, _, Close), Closed),
    Opened > Closed.
advice(operator_expected, _, _,
       "Look for a missing comma or full stop, or text with spaces that needs 'quotes'.").
advice(cannot_start_term, _, _, "Look for an unbalanced bracket or a stray comma.").
advice(end_of_clause, _, _, "Look for a comma or an operator with nothing after it.").
advice(end_of_file, _, _, "The last clause has no full stop.").
advice(end_of_file_in_quoted(_), _, _, "A quote is never closed; inside 'quotes', write ' as ''.").
advice(undefined_char_escape(_), _, _, "Inside quotes, write a backslash as \\\\.").

first_clause(Text, Clause) :-
    (   sub_string(Text, End, _, _, ".\n")
    ->  sub_string(Text, 0, End, _, Clause)
    ;   Clause = Text
    ).

reads(Text, Module) :-
    catch(term_string(_, Text, [module(Module)]), error(syntax_error(_), _), fail).

%!  refuse_at(+Label, +Text, +Offset, +Explanation) is erroneous.
%   Throws a `syntax` error that shows the line around Offset, with a caret under it.
refuse_at(Label, Text, Offset0, Explanation) :-
    string_length(Text, Length),
    Offset is min(Offset0, Length),
    sub_string(Text, 0, Offset, Left, Before),
    split_string(Before, "\n", "", Lines),
    length(Lines, Line),
    last(Lines, LineStart),
    string_length(LineStart, Indent),
    Column is Indent + 1,
    Shown is min(Indent, 80),
    sub_string(LineStart, _, Shown, 0, Head),
    Ahead is min(Left, 60),
    sub_string(Text, Offset, Ahead, _, Following),
    split_string(Following, "\r\n", "", [Tail|_]),
    string_concat(Head, Tail, Excerpt),
    split_string(Excerpt, "\t", "", Pieces),
    atomic_list_concat(Pieces, ' ', Untabbed),
    format(string(Message), "Syntax error in ~w, line ~d, column ~d: ~w~n~w~n~*c^",
           [Label, Line, Column, Explanation, Untabbed, Shown, 0'\s]),
    throw(hornbox_error(syntax, Message, [line-Line, column-Column])).
