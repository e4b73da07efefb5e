/** <module> Reading clauses that are to be stored

This runs in a view. Each clause is added there, to learn that the engine accepts it and that it
fits, and is then reported in canonical form, with its place in the text. Text is read in batches,
so that the host can store one while the next is read.
*/

:- module(hornbox_intake,
          [ begin_reading/1,            % +Request
            read_batch/1,               % +Request
            read_rows/1,                % +Request
            declared_encoding/1         % +Request
          ]).
:- use_module(library(apply), [maplist/2, maplist/3]).
:- use_module(library(lists), [member/2]).
:- use_module(library(occurs), [sub_term/2]).
:- use_module(library(pairs), [group_pairs_by_key/2]).
:- use_module('../memory/clauses', [clause_indicator/2, is_fact/1]).
:- use_module(comments, [doc_comment/4]).
:- use_module(conditions).
:- use_module('../memory/declarations', [declared_predicates/2, is_declaration/1]).
:- use_module('../protocol/errors', [refuse_at_line/3]).
:- use_module('../protocol/host').
:- use_module('../memory/indexes', [pause_atom_collection/0]).
:- use_module('../protocol/json_values', [data_term/2]).
:- use_module('../memory/memories', [address_memory/2]).
:- use_module('../protocol/messages', [brief_text/3]).
:- use_module(reader).
:- use_module('../memory/stored', [add_stored/2]).

% The global variable hornbox_readings is a stack, because of include/1, of
% reading(Source, Conditions, Purpose, Flags, Previous, Next), changed in place:
%   Purpose is `knowledge`, `constraint_rules` (knowledge that has imported CHR), `store` or `facts`,
%   Flags are the values that the reader's flags get back at the end of the text,
%   Previous is the last predicate seen, and Next is what the host must do after this batch.
% A row is Predicate-row(Line, Start, End, Term), where Start and End count characters.

%!  begin_reading(+Request) is det.
begin_reading(Request) :-
    address_memory(Request, Module),
    atom_field(Request, source, Label),
    (   field(Request, text, Text)
    ->  open_text(Label, Text, Source)
    ;   open_attachment(Stream),
        file_source(Label, Stream, Source)
    ),
    atom_field(Request, purpose, Purpose),
    findall(Flag-Value, ( reader_flag(Flag), current_prolog_flag(Module:Flag, Value) ), Flags),
    no_conditions(Conditions),
    (   nb_current(hornbox_readings, Outer)
    ->  true
    ;   Outer = []
    ),
    pause_atom_collection,
    nb_setval(hornbox_readings, [reading(Source, Conditions, Purpose, Flags, none, more)|Outer]).

reader_flag(double_quotes).
reader_flag(back_quotes).
reader_flag(character_escapes).
reader_flag(rational_syntax).

%!  read_batch(+Request) is det.
read_batch(Request) :-
    address_memory(Request, Module),
    nb_getval(hornbox_readings, [Reading|Outer]),
    nb_setarg(6, Reading, more),
    findall(Row, batch_row(Reading, Module, Row), Rows),
    Reading = reading(Source, Conditions, _, Flags, _, Next),
    source_label(Source, Label),
    emit_rows(Label, Rows),
    (   Next == end
    ->  must_be_closed(Conditions),
        forall(member(Flag-Value, Flags), set_prolog_flag(Module:Flag, Value)),
        close_source(Source),
        nb_setval(hornbox_readings, Outer)
    ;   true
    ),
    (   conditions_ran_goals(Conditions)
    ->  emit(ran_goals, @(true))
    ;   true
    ),
    emit(next, Next).

batch_row(Reading, Module, Row) :-
    Reading = reading(Source, Conditions, _, _, _, _),
    between(1, 2000, _),
    (   Reading = reading(_, _, _, _, _, more)
    ->  true
    ;   !,
        fail
    ),
    next_term(Source, Module, [term_position(Position), singletons(Singletons), comments(Comments)], Term),
    Position = '$stream_position'(Start, Line, _, _),
    source_stream(Source, Stream),
    character_count(Stream, End),
    (   Term == end_of_file
    ->  nb_setarg(6, Reading, end),
        fail
    ;   % Nearly all of a large file is further facts of the predicate before.
        Singletons == [],
        Reading = reading(_, conditions([], _), _, _, Name/Arity, _),
        compound(Term),
        functor(Term, Name, Arity, compound)
    ->  assertz(Module:Term),
        Row = Name/Arity-row(Line, Start, End, Term)
    ;   catch(( \+ skipped_term(Term, Module, Conditions),
                term_rows(Term, Reading, Module, place(Line, Start, End, Comments), Rows)
              ),
              Exception,
              ( source_label(Source, Label), refuse_at_line(Label, Line, Exception) )),
        (   Singletons == []
        ->  true
        ;   warn_of_singletons(Source, Line, Singletons)
        ),
        member(Row, Rows)
    ).

term_rows((:- Directive), Reading, Module, Place, Rows) =>
    directive_rows(Directive, Reading, Module, Place, Rows).
term_rows((?- Directive), Reading, Module, Place, Rows) =>
    directive_rows(Directive, Reading, Module, Place, Rows).
term_rows((Head :- true), Reading, Module, Place, Rows), clause_indicator(Head, Indicator), Indicator \== (:-)/1 =>
    term_rows(Head, Reading, Module, Place, Rows).
term_rows(Term, reading(_, _, constraint_rules, _, _, _), _, place(Line, Start, End, _), Rows),
        compound(Term), compound_name_arity(Term, Name, 2), memberchk(Name, [<=>, ==>, @, pragma]) =>
    Rows = [constraint_rule-row(Line, Start, End, Term)].
term_rows(Term, Reading, Module, Place, Rows) =>
    Place = place(Line, Start, End, _),
    clause_indicator(Term, Indicator),
    (   arg(5, Reading, Indicator)
    ->  Rows = [Indicator-row(Line, Start, End, Term)],
        add_stored(Module, Term)
    ;   Indicator = Name/_,
        memberchk(Name, [term_expansion, goal_expansion])
    ->  skip(Reading, Line, "~q is skipped: stored clauses are not expanded. It works in `program`.", [Indicator]),
        Rows = []
    ;   arg(3, Reading, facts),
        \+ is_fact(Term)
    ->  refuse(invalid_argument, "This must be a fact, not a rule.", [])
    ;   Indicator == (:)/2
    ->  refuse(permission, "A stored clause cannot name a module in its head. To write to another \c
                            memory, use the `memory` argument.", [])
    ;   nb_setarg(5, Reading, Indicator),
        add_stored(Module, Term),
        doc_rows(Indicator, Module, Place, Rows, [Indicator-row(Line, Start, End, Term)])
    ).

doc_rows(Indicator, Module, place(Line, Start, _, Comments), Rows, Tail) :-
    (   doc_comment(Comments, Line, Start, Text)
    ->  Doc = (:- doc(Indicator, Text)),
        add_stored(Module, Doc),
        Rows = [doc-row(Line, 0, 0, Doc)|Tail]
    ;   Rows = Tail
    ).

directive_rows(module(_, Exports), _, Module, place(Line, _, _, _), Rows), is_list(Exports) =>
    findall(declaration-row(Line, 0, 0, (:- op(Priority, Type, Name))),
            ( member(op(Priority, Type, Name), Exports),
              add_stored(Module, (:- op(Priority, Type, Name)))
            ),
            Rows).
directive_rows(use_module(library(chr)), reading(_, _, Purpose, _, _, _), _, _, _), memberchk(Purpose, [store, facts]) =>
    refuse(invalid_argument, "CHR compiles a file at a time, so its rules cannot be stored one by one. \c
                              Put them in `program`, or in the memory's knowledge.pl.", []).
directive_rows(Directive, reading(_, _, constraint_rules, _, _, _), _, place(Line, Start, End, _), Rows),
        compound(Directive), compound_name_arity(Directive, Name, _), sub_atom(Name, 0, _, _, chr_) =>
    Rows = [constraint_rule-row(Line, Start, End, (:- Directive))].
directive_rows(Directive, Reading, Module, Place, Rows), is_declaration(Directive) =>
    Place = place(Line, Start, End, _),
    add_stored(Module, (:- Directive)),
    Row = declaration-row(Line, Start, End, (:- Directive)),
    (   Directive == use_module(library(chr))
    ->  nb_setarg(3, Reading, constraint_rules)
    ;   true
    ),
    (   declared_predicates(Directive, [Indicator])
    ->  doc_rows(Indicator, Module, Place, Rows, [Row])
    ;   Rows = [Row]
    ).
directive_rows(Directive, Reading, Module, place(Line, _, _, _), Rows) =>
    Rows = [],
    reading_directive(Directive, Reading, Module, Line).

%   These change how the text is read, and leave nothing to store.
reading_directive(set_prolog_flag(Flag, Value), _, Module, _), atom(Flag), reader_flag(Flag) =>
    set_prolog_flag(Module:Flag, Value).
reading_directive(encoding(_), _, _, _) =>
    true.
reading_directive(style_check(_), _, _, _) =>
    true.
reading_directive(Directive, Reading, _, Line), included_files(Directive, Files) =>
    (   Directive = include(_)
    ->  Once = @(false)
    ;   Once = @(true)
    ),
    nb_setarg(6, Reading, object([include-object([files-Files, once-Once, line-Line])])).
reading_directive((First, Rest), _, _, _), ( is_declaration(First) ; is_declaration(Rest) ) =>
    refuse(invalid_argument, "Write each declaration as a directive of its own.", []).
reading_directive(Directive, Reading, Module, Line) =>
    brief_text(Module, Directive, Text),
    skip(Reading, Line, "the directive ~w is skipped. Only declarations are stored; `program` runs any directive.", [Text]).

included_files(Directive, Files) :-
    (   is_list(Directive)
    ->  Specifications = Directive
    ;   compound(Directive),
        compound_name_arguments(Directive, Name, [Subject|_]),
        memberchk(Name, [include, consult, ensure_loaded, use_module]),
        (   is_list(Subject)
        ->  Specifications = Subject
        ;   Specifications = [Subject]
        )
    ),
    maplist(path_text, Specifications, Files).

path_text(Folder/File, Path) =>
    path_text(Folder, Start),
    path_text(File, End),
    atomic_list_concat([Start, End], /, Path).
path_text(Name, Path) =>
    ( atom(Name) ; string(Name) ),
    !,
    Path = Name.

skip(reading(Source, _, _, _, _, _), Line, Format, Arguments) :-
    source_label(Source, Label),
    format(string(Message), Format, Arguments),
    warn("~w:~d: ~w", [Label, Line, Message]).

%!  read_rows(+Request) is det.
%   Makes a fact of each row of data in the attachment: a JSON array that starts with its line.
read_rows(Request) :-
    address_memory(Request, Module),
    atom_field(Request, source, Label),
    atom_field(Request, name, Name),
    pause_atom_collection,
    open_attachment(Stream),
    read_term(Stream, Read, []),
    close(Stream),
    maplist(fact_row(Module, Name), Read, Facts),
    (   field(Request, doc, Text),
        Facts = [Indicator-row(Line, _, _, _)|_]
    ->  Doc = (:- doc(Indicator, Text)),
        add_stored(Module, Doc),
        Rows = [doc-row(Line, 0, 0, Doc)|Facts]
    ;   Rows = Facts
    ),
    emit_rows(Label, Rows).

fact_row(Module, Name, [Line|Cells], Name/Arity-row(Line, 0, 0, Fact)) :-
    maplist(cell_term, Cells, Arguments),
    Fact =.. [Name|Arguments],
    functor(Fact, _, Arity),
    add_stored(Module, Fact).

cell_term(Cell, Term) :-
    (   string(Cell)
    ->  atom_string(Term, Cell)
    ;   json_value(Cell, Json),
        data_term(Json, Term)
    ).

%   One event for each run of a predicate, with a line of text for each row.
emit_rows(Label, Rows) :-
    group_pairs_by_key(Rows, Runs),
    maplist(emit_run(Label), Runs).

emit_run(Label, Predicate-Rows) :-
    with_output_to(string(Text), write_rows(Rows)),
    warn_of_dotted_name(Label, Text, Rows),
    (   Predicate = Name/Arity
    ->  Group = object([clauses-object([name-Name, arity-Arity])])
    ;   Group = Predicate
    ),
    emit(rows, object([source-Label, group-Group])),
    emit_text(Text).

%   report.txt reads as access to a dict. The text is searched first, since that is far quicker.
warn_of_dotted_name(Label, Text, Rows) :-
    (   sub_string(Text, _, _, _, "'.'("),
        member(row(Line, _, _, Term), Rows),
        sub_term(Part, Term),
        compound(Part),
        compound_name_arguments(Part, '.', [Name, Key]),
        atom(Name)
    ->  warn("~w:~d: ~w.~w is not one name, and no goal can ask for it. Put it in single quotes.", [Label, Line, Name, Key])
    ;   true
    ).

%   Every character counts here: the host works a line out from the offsets, where there are any.
write_rows([]).
write_rows([row(Line, Start, End, Term)|Rows]) :-
    (   End == 0
    ->  format("~w 0 ~k~n", [Line, Term])
    ;   format("~w ~w ~k~n", [Start, End, Term])
    ),
    write_rows(Rows).

%!  declared_encoding(+Request) is det.
%   Reports an encoding/1 directive in the start of a file, which may be cut anywhere.
declared_encoding(Request) :-
    field(Request, text, Text),
    open_string(Text, Stream),
    (   between(1, 20, _),
        catch(read_term(Stream, (:- encoding(Encoding)), []), error(syntax_error(_), _), fail),
        atom(Encoding)
    ->  emit(encoding, Encoding)
    ;   true
    ),
    close(Stream).
