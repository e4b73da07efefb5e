/** <module> The comment that documents a predicate */

:- module(hornbox_comments,
          [ doc_comment/4               % +Comments, +Line, +Start, -Text
          ]).
:- use_module(library(apply), [exclude/3, include/3, maplist/3]).
:- use_module(library(lists), [last/2]).
:- use_module(messages, [shortened/3]).

%!  doc_comment(+Comments, +Line, +Start, -Text:string) is semidet.
%   Text is the comment right above the clause that starts on Line, at character Start. A PlDoc
%   comment may have blank lines after it. Comments are those that read_term/3 gave.
doc_comment(Comments, Line, Start, Text) :-
    include(before(Start), Comments, Earlier),
    last(Earlier, Position-Comment),
    split_string(Comment, "\n", "", AllLines),
    length(AllLines, Count),
    stream_position_data(line_count, Position, First),
    (   First + Count =:= Line
    ->  true
    ;   is_pldoc(Comment)
    ),
    without_trailing_remark(Position, AllLines, Lines),
    maplist(without_markers, Lines, Bare),
    exclude(==(""), Bare, Words),
    Words \== [],
    atomic_list_concat(Words, ' ', Joined),
    normalize_space(string(Spaced), Joined),
    shortened(Spaced, 600, Text).

before(Start, Position-_) :-
    stream_position_data(char_count, Position, Offset),
    Offset < Start.

is_pldoc(Comment) :-
    ( sub_string(Comment, 0, _, _, "%!") ; sub_string(Comment, 0, _, _, "/**") ),
    \+ sub_string(Comment, _, _, _, "<module>"),
    !.

%   A comment that starts in the middle of a line is about the clause before it.
without_trailing_remark(Position, [First|Rest], Lines) :-
    stream_position_data(line_position, Position, Column),
    (   Column =< 1
    ->  Lines = [First|Rest]
    ;   Lines = Rest
    ).

without_markers(Line, Text) :-
    split_string(Line, "", " \t\r%!/*", [Text]).
