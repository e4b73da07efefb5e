/** <module> Reading Prolog text

Plain read_term/2 habits hide mistakes: term_string/2 drops all after the first full stop, and a
load carries on past a syntax error. Here every character is accounted for, and the first error ends
the request, with its line and a caret.
*/

:- module(hornbox_reader,
          [ read_goal/4,                % +Text, +Module, -Goal, -Bindings
            read_terms/4,               % +Label, +Text, +Module, -Terms
            read_named_terms/4,         % +Label, +Text, +Module, -Terms
            open_text/3,                % +Label, +Text, -Source
            file_source/3,              % +Label, +Stream, -Source
            close_source/1,             % +Source
            source_label/2,             % +Source, -Label
            source_stream/2,            % +Source, -Stream
            next_term/4,                % +Source, +Module, +Options, -Term
            singleton_advice/2,         % +Singletons, -Advice
            singletons_in/3,            % +Text, +Module, -Names
            term_start/3                % +Position, -Offset, -Line
          ]).
:- use_module(library(apply), [convlist/3]).
:- use_module(library(lists), [last/2]).
:- use_module(library(pairs), [pairs_keys/2]).
:- use_module(host, [refuse/3, tool_advice/3, warn/2]).
:- use_module(notation, [needs_plain_reading/1, read_again/5, with_kept_floats/3]).
:- use_module(syntax/syntax_errors, [refuse_at/4, refuse_syntax/5]).

% A source is source(Label, Stream, LastStop), where LastStop is `added` or `required`.

%!  open_text(+Label, +Text, -Source) is det.
%   Text as a caller typed it: it may be in a code fence, and lack its last full stop.
open_text(Label, Text, source(Label, Stream, LastStop)) :-
    without_fence(Text, Plain),
    (   plainly_has_stop(Plain)
    ->  Whole = Plain,
        LastStop = required
    ;   string_concat(Plain, "\n.", Whole),
        LastStop = added
    ),
    open_string(Whole, Stream),
    skip_interpreter_line(Stream).

%   Where a comment could hide the stop, one is added, and the reader passes over it if it is spare.
plainly_has_stop(Text) :-
    split_string(Text, "", " \t\r\n", [Trimmed]),
    sub_string(Trimmed, _, 2, 0, ")."),
    string_length(Trimmed, Length),
    Kept is min(Length, 2000),
    sub_string(Trimmed, _, Kept, 0, End),
    split_string(End, "\n", "", [_|Lines]),
    last([Trimmed|Lines], LastLine),
    \+ sub_string(LastLine, _, _, _, "%").

%!  file_source(+Label, +Stream, -Source) is det.
%   A file that lacks its last full stop may have been cut short, so that stays an error.
file_source(Label, Stream, source(Label, Stream, required)) :-
    skip_interpreter_line(Stream).

skip_interpreter_line(Stream) :-
    (   peek_string(Stream, 2, "#!")
    ->  skip(Stream, 0'\n)
    ;   true
    ).

%!  close_source(+Source) is det.
close_source(source(_, Stream, _)) :-
    close(Stream).

%!  source_label(+Source, -Label) is det.
source_label(source(Label, _, _), Label).

%!  source_stream(+Source, -Stream) is det.
source_stream(source(_, Stream, _), Stream).

%   The opening line turns to spaces, so that positions stay those of the caller's text.
without_fence(Text, Plain) :-
    split_string(Text, "", " \t\r\n", [Trimmed]),
    sub_string(Trimmed, 0, _, _, "```"),
    sub_string(Trimmed, Closing, _, 0, "```"),
    Closing >= 3,
    !,
    once(sub_string(Text, Indent, _, _, "```")),
    (   once(sub_string(Trimmed, LineEnd, _, _, "\n"))
    ->  Opening = LineEnd
    ;   Opening = 3
    ),
    Length is Closing - Opening,
    sub_string(Text, 0, Indent, _, Before),
    sub_string(Trimmed, Opening, Length, _, Inside),
    format(string(Plain), "~s~*c~s", [Before, Opening, 0'\s, Inside]).
without_fence(Text, Text).

%!  next_term(+Source, +Module, +Options, -Term) is det.
%   Term is the next term, or `end_of_file`. Options are those of read_term/3.
next_term(Source, Module, Given, Term) :-
    Source = source(_, Stream, _),
    ( memberchk(term_position(Position), Given) -> Options = Given ; Options = [term_position(Position)|Given] ),
    character_count(Stream, Start),
    catch(read_term(Stream, Read, [module(Module)|Options]),
          error(syntax_error(What), Where),
          true),
    (   nonvar(What)
    ->  must_be_spare_stop(Source, Start, What, Where, Module),
        read_term(Stream, Term, Options)
    ;   Read == end_of_file,
        \+ only_layout_left(Stream)
    ->  source_label(Source, Label),
        warn("~w has the term end_of_file, so all after it is ignored.", [Label]),
        Term = Read
    ;   needs_plain_reading(Read)
    ->  read_again(Stream, Position, Module, plain, Plain),
        with_kept_floats(Read, Plain, Term)
    ;   Term = Read
    ).

only_layout_left(Stream) :-
    read_string(Stream, _, Rest),
    split_string(Rest, "", " \t\r\n.", [""]).

must_be_spare_stop(source(Label, Stream, LastStop), Start, What, Where, Module) :-
    whole_text(Stream, Text),
    (   LastStop == added
    ->  sub_string(Text, 0, _, 2, Given)
    ;   Given = Text
    ),
    (   LastStop == added,
        What == end_of_clause,
        sub_string(Given, Start, _, 0, Rest),
        open_string(Rest, Spare),
        read_term(Spare, end_of_file, [module(Module), syntax_errors(quiet)])
    ->  true
    ;   (   compound(Where)
        ->  arg(4, Where, Offset)
        ;   Offset = Start
        ),
        refuse_syntax(Label, Given, Start-Offset, What, Module)
    ).

whole_text(Stream, Text) :-
    seek(Stream, 0, bof, _),
    ignore(( peek_char(Stream, '\xFEFF\'), get_char(Stream, _) )),
    read_string(Stream, _, Text).

%!  read_terms(+Label, +Text, +Module, -Terms:list) is det.
read_terms(Label, Text, Module, Terms) :-
    read_named_terms(Label, Text, Module, Named),
    pairs_keys(Named, Terms).

%!  read_named_terms(+Label, +Text, +Module, -Terms:pairs) is det.
%   Each is a term, with the names of its variables.
read_named_terms(Label, Text, Module, Terms) :-
    open_text(Label, Text, Source),
    remaining_terms(Source, Module, Terms),
    close_source(Source).

remaining_terms(Source, Module, Terms) :-
    next_term(Source, Module, [variable_names(Names)], Term),
    (   Term == end_of_file
    ->  Terms = []
    ;   Terms = [Term-Names|Rest],
        remaining_terms(Source, Module, Rest)
    ).

%!  read_goal(+Text, +Module, -Goal, -Bindings) is det.
%   Text is exactly one goal, with or without `?-` and a full stop.
read_goal(Text, Module, Goal, Bindings) :-
    open_text(goal, Text, Source),
    next_term(Source, Module, [variable_names(Bindings)], Term),
    next_term(Source, Module, [term_position(Position)], Extra),
    close_source(Source),
    (   Extra == end_of_file
    ->  goal_of_term(Term, Goal)
    ;   stream_position_data(char_count, Position, Offset),
        refuse_at(goal, Text, Offset,
                  "There is more after the goal's full stop. Join goals with commas; \c
                   clauses go in `program`.")
    ).

goal_of_term(Term, _), Term == end_of_file =>
    refuse(invalid_argument, "The goal is empty. Send one such as member(X, [a,b]).", []).
goal_of_term((?- Prompted), Goal) =>
    Goal = Prompted.
goal_of_term((:- Directive), Goal) =>
    Goal = Directive.
goal_of_term(Term, _), ( subsumes_term((_ :- _), Term) ; subsumes_term((_ --> _), Term) ) =>
    tool_advice("`program` (or `remember` it)", "the program", Place),
    refuse(invalid_argument, "This is a rule, not a goal. Put it in ~w, and ask for its head.", [Place]).
goal_of_term(Term, Goal) =>
    Goal = Term.

%!  singleton_advice(+Singletons, -Advice:string) is semidet.
%   Singletons are as read_term/3 gave them.
singleton_advice(Singletons, Advice) :-
    listed_names(Singletons, Names),
    format(string(Advice), "singleton variable ~w. It matches anything: check its spelling, and that it is not \c
                            a name with a capital. If anything is meant, write _.", [Names]).

%!  singletons_in(+Text, +Module, -Names:atom) is semidet.
singletons_in(Text, Module, Names) :-
    catch(term_string(_, Text, [module(Module), singletons(Singletons)]), error(syntax_error(_), _), fail),
    listed_names(Singletons, Names).

listed_names(Singletons, Listed) :-
    convlist(plain_name, Singletons, Names),
    Names \== [],
    atomic_list_concat(Names, ', ', Listed).

plain_name(Name=Variable, Name) :-
    var(Variable),
    \+ sub_atom(Name, 0, _, _, '_').

%!  term_start(+Position, -Offset, -Line) is det.
%   Position is a stream's, as read_term/2 gives it for `term_position`.
term_start(Position, Offset, Line) :-
    stream_position_data(char_count, Position, Offset),
    stream_position_data(line_count, Position, Line).
