/** <module> A loaded clause as it was written

The loader notes where terms start, and the text is read again when someone asks. The file may have
changed since, or been read under other operators, so what is read counts only if it compiles to
the clause.
*/

:- module(hornbox_source_text,
          [ note_term_start/2,          % +File, +Position
            keep_text/2,                % +File, +Stream
            clause_comment/3,           % +Module, +Clause, -Text
            source_clause/5             % +Module, +Clause, -Term, -Names, -Text
          ]).
:- use_module(arithmetic, [as_compiled/2]).
:- use_module(canonical, [rule_key/2, stored_term/3]).
:- use_module('../../base/comments', [doc_comment/4]).
:- use_module('../../memory/decimals', [module_notation/2]).
:- use_module('../../base/notation', [in_notation/2]).
:- use_module('../../memory/declarations', [predicate_doc/3]).
:- use_module('../../memory/memories', [module_home/2]).
:- use_module(clauses, [clause_indicator/2, clause_module/4, compilable/3]).
:- use_module('../../memory/origins', [clause_file/3]).
:- use_module('../../memory/tables/own_clauses', [own_rule/3]).
:- use_module(library(lists), [last/2]).

:- dynamic
    term_start/3,                       % Line, File, stream position
    file_text/2.                        % A label that names no file, its text

%!  note_term_start(+File, +Position) is det.
%   At least one term in a hundred must be noted.
note_term_start(File, Position) :-
    stream_position_data(line_count, Position, Line),
    (   term_start(Line, File, _)
    ->  true
    ;   assertz(term_start(Line, File, Position))
    ).

%!  keep_text(+File, +Stream) is det.
%   Stream has the text of File, and is left where it is.
keep_text(File, Stream) :-
    stream_property(Stream, position(Start)),
    seek(Stream, 0, bof, _),
    read_string(Stream, _, Text),
    set_stream_position(Stream, Start),
    assertz(file_text(File, Text)).

%!  source_clause(+Module, +Clause, -Term, -Names, -Text:string) is semidet.
%   Term names no module. Fails for a clause that an expansion or a directive made.
source_clause(Module, Clause, Term, Names, Text) :-
    clause_file(Clause, File, Line),
    start_before(File, Line, Start),
    own_rule(Module:_, Compiled, Clause),
    !,
    module_notation(Module, Notation),
    catch(setup_call_cleanup(open_source(File, Stream),
                             in_notation(Notation, find_term(Stream, Start, Line, Module-Compiled, found(Term, Names, Text))),
                             close(Stream)),
          error(_, _),
          fail).

%!  clause_comment(+Module, +Clause, -Text:string) is semidet.
%   The comment right above a rule.
clause_comment(Module, Clause, Text) :-
    (   clause_file(Clause, File, Line)
    ->  \+ \+ term_start(_, File, _),
        catch(setup_call_cleanup(open_source(File, Stream), comment_above(Stream, File, Line, Module, Text), close(Stream)), error(_, _), fail)
    ;   stored_term(Module, Clause, Term),
        rule_key(Term, Key),
        module_home(Module, Home),
        findall(Doc, predicate_doc(Home, Key, Doc), Docs),
        last(Docs, Text)
    ).

comment_above(Stream, File, Line, Module, Text) :-
    Above is Line - 1,
    forall(start_before(File, Above, Start), set_stream_position(Stream, Start)),
    between(1, 500, _),
    read_term(Stream, Term, [module(Module), syntax_errors(quiet), term_position(Position), comments(Comments)]),
    stream_position_data(line_count, Position, At),
    ( Term == end_of_file ; At >= Line ),
    !,
    stream_position_data(char_count, Position, Offset),
    doc_comment(Comments, Line, Offset, Text).

start_before(File, Line, Start) :-
    \+ \+ term_start(_, File, _),
    between(0, 2000, Distance),
    Earlier is Line - Distance,
    term_start(Earlier, File, Start),
    !.

open_source(File, Stream) :-
    (   file_text(File, Text)
    ->  open_string(Text, Stream)
    ;   open(File, read, Stream)
    ).

find_term(Stream, Start, Line, Module-Compiled, found(Term, Names, Text)) :-
    set_stream_position(Stream, Start),
    between(1, 500, _),
    read_term(Stream, Read, [module(Module), term_position(Position), variable_names(Names)]),
    stream_position_data(line_count, Position, At),
    (   ( Read == end_of_file ; At > Line )
    ->  !,
        fail
    ;   At =:= Line,
        clause_module(Module, Read, _, Term),
        catch(compiles_to(Module, Term, Compiled), _, fail)
    ->  !,
        text_since(Stream, Position, Text)
    ).

compiles_to(Module, Term, Compiled) :-
    (   Term =@= Compiled
    ->  true
    ;   clause_indicator(Term, Indicator),
        clause_indicator(Compiled, Indicator),
        compilable(Module, Term, Clause),
        as_compiled(Clause, Again),
        once(( Again =@= Compiled ; as_compiled(Compiled, Plain), Again =@= Plain ))
    ).

text_since(Stream, Position, Text) :-
    character_count(Stream, End),
    stream_position_data(char_count, Position, Begin),
    Length is End - Begin,
    set_stream_position(Stream, Position),
    read_string(Stream, Length, Raw),
    split_string(Raw, "\r", "", Pieces),
    atomics_to_string(Pieces, Text).

atomics_to_string(Pieces, Text) :-
    atomic_list_concat(Pieces, Joined),
    split_string(Joined, "", " \t\n", [Text]).
