/** <module> Terms as short text for people and models */

:- module(hornbox_messages,
          [ message_text/2,             % +Message, -Text
            brief_text/3,               % +Module, +Term, -Text
            shortened/3,                % +Text, +Limit, -Short
            name_variables/3,           % +Term, +Names0, -Names
            without_overrides/2         % +Text, -Readable
          ]).
:- use_module(library(apply), [foldl/6, maplist/2, maplist/3]).
:- use_module(library(lists), [append/3, member/2]).

%!  message_text(+Message, -Text:string) is det.
%   What print_message/2 would say, without its prefix.
message_text(Message, Text) :-
    phrase(prolog:translate_message(Message), Lines),
    with_output_to(string(Printed), print_message_lines(current_output, '', Lines)),
    split_string(Printed, "", " \n", [Trimmed]),
    shortened(Trimmed, 1500, Text).

%!  brief_text(+Module, +Term, -Text:string) is det.
%   One line, however large or cyclic Term is.
brief_text(Module, Term, Text) :-
    copy_term(Term, Copy, _),
    (   acyclic_term(Copy)
    ->  numbervars(Copy, 0, _, [singletons(true)])
    ;   true
    ),
    format(string(Written), "~W",
           [Copy, [quoted(true), numbervars(true), max_depth(10), module(Module)]]),
    shortened(Written, 200, Text).

%!  shortened(+Text, +Limit, -Short) is det.
shortened(Text, Limit, Short) :-
    (   sub_string(Text, 0, Limit, Left, Kept),
        Left > 0
    ->  string_concat(Kept, "…", Short)
    ;   Short = Text
    ).

%!  name_variables(+Term, +Names0, -Names) is det.
%   Names is Names0 and a name for each other variable of Term: `_` where it occurs once.
name_variables(Term, Names0, Names) :-
    term_variables(Names0, Named),
    term_variables(Named-Term, All),
    append(Named, Unnamed, All),
    % term_singletons/2 visits a shared subterm each time it occurs, which may never end.
    (   Unnamed \== [],
        write_length(Term, _, [max_length(16_000)])
    ->  term_singletons(Named-Named-Term, Once)
    ;   Once = []
    ),
    findall(Flags, ( maplist(=(once), Once), maplist(occurrence, Unnamed, Flags) ), [Occurrences]),
    foldl(fresh_name(Names0), Unnamed, Occurrences, Fresh, 0, _),
    append(Names0, Fresh, Names).

occurrence(Variable, Flag) :-
    (   Variable == once
    ->  Flag = once
    ;   Flag = shared
    ).

fresh_name(_, Variable, once, Binding, Count0, Count) =>
    Binding = ('_'=Variable),
    Count = Count0.
fresh_name(Taken, Variable, shared, Binding, Count0, Count) =>
    format(atom(Name), "_~W", ['$VAR'(Count0), [numbervars(true)]]),
    Count1 is Count0 + 1,
    (   memberchk(Name=_, Taken)
    ->  fresh_name(Taken, Variable, shared, Binding, Count1, Count)
    ;   Binding = (Name=Variable),
        Count = Count1
    ).

%!  without_overrides(+Text, -Readable:string) is det.
%   The engine writes the marks that override text direction as they are, and then refuses to read
%   them. Text is quoted Prolog, so they are inside quotes, where an escape means the same.
without_overrides(Text, Readable) :-
    Marks = "\x202A\\x202B\\x202C\\x202D\\x202E\\x2066\\x2067\\x2068\\x2069\",
    (   split_string(Text, Marks, "", [_])
    ->  Readable = Text
    ;   string_chars(Text, Chars),
        with_output_to(string(Readable), forall(member(Char, Chars), put_escaped(Marks, Char)))
    ).

put_escaped(Marks, Char) :-
    (   sub_string(Marks, _, _, _, Char)
    ->  char_code(Char, Code),
        format("\\x~16R\\", [Code])
    ;   put_char(Char)
    ).
