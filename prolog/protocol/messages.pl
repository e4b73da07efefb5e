/** <module> Terms as short text for people and models */

:- module(hornbox_messages,
          [ message_text/2,             % +Message, -Text
            brief_text/3,               % +Module, +Term, -Text
            shortened/3                 % +Text, +Limit, -Short
          ]).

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
