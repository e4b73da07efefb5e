/** <module> Reading clauses that are to be stored

This runs in a view, for `remember`. Each clause is added there, to learn that the engine accepts it
and that it fits, and is then reported in canonical form, with its place in the text. No directive
runs. Text is read in batches, so that no reply is large.
*/

:- module(hornbox_remembering,
          [ begin_reading/1,            % +Request
            read_batch/1,               % +Request
            read_rows/1                 % +Request
          ]).
:- use_module(library(apply), [maplist/3, maplist/4]).
:- use_module(library(lists), [member/2]).
:- use_module('../load/clauses/canonical', [canonical_term/2, canonical_text/2, rule_key/2, stored_term/3]).
:- use_module('../load/clauses/clauses', [clause_indicator/2, clause_module/4, has_dict_access/1, is_fact/1]).
:- use_module('../base/comments', [doc_comment/4]).
:- use_module('../load/conditions').
:- use_module('../memory/decimals', [only_trying/1]).
:- use_module('../load/clauses/literals', [note_spelling/3, spelt_text/4, stored_text/3]).
:- use_module('../base/notation', [has_read_odd_literal/0, keeps_its_floats/1, read_again/5]).
:- use_module('../memory/declarations', [documented_predicate/2, is_declaration/1]).
:- use_module('../memory/errors/errors', [refuse_at_line/3]).
:- use_module('../base/hint_events', [give_hints/1]).
:- use_module('../base/syntax/languages', [must_not_be_json/1]).
:- use_module('../hints/write_mistakes', [forget_write/0, note_new_predicate/4, remember_hint/3]).
:- use_module('../load/clauses/written', [keep_typed_text/1, note_typed/6]).
:- use_module('../base/host').
:- use_module('../memory/indexes', [pause_atom_collection/0]).
:- use_module('../memory/memories', [address_memory/2]).
:- use_module('../base/messages', [brief_text/3]).
:- use_module('../memory/origins', [clause_file/3]).
:- use_module('../memory/owners', [clause_owner/3, own_module/3]).
:- use_module('../load/clauses/patterns', [has_equal_clause/3]).
:- use_module('../memory/predicates', [has_source_clauses/2, own_predicate/2]).
:- use_module('../memory/aliases', [written_name/2]).
:- use_module('../base/reader').
:- use_module('../analyse/rows', [must_know_columns/2, with_row_head/3]).
:- use_module('../load/row_events', [emit_rows/2]).
:- use_module('../load/clauses/stored', [add_stored/2]).
:- use_module('../constraints/suspects', [report_having_constraints/1]).
:- use_module('../load/tables', [attached_facts/2]).
:- use_module('../memory/declared/vocabulary', [name_placeholders/3]).
:- use_module('../memory/writes', [plain_assertz/1]).

:- dynamic
    reporting_present/0.                % A directive may have retracted what the store still has

% The global variable hornbox_readings is a stack, because of include/1, of
% reading(Source, Conditions, Purpose, Flags, Previous, Next), changed in place:
%   Purpose is `store` or `facts`,
%   Flags are the values that the reader's flags get back at the end of the text,
%   Previous is the last predicate seen, or plain(Predicate) when its facts need only adding,
%   and Next is what the host must do after this batch.
% A row is Predicate-row(Line, Start, End, Term), where Start and End count characters.

%!  begin_reading(+Request) is det.
begin_reading(Request) :-
    address_memory(Request, Module),
    atom_field(Request, source, Label),
    (   field(Request, text, Text)
    ->  open_text(Label, Text, Source),
        keep_typed_text(Text)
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
    forall(field(Request, report_present, true), assertz(reporting_present)),
    pause_atom_collection,
    only_trying(true),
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
        give_hints(remember_hint(Module, Label)),
        report_having_constraints(Module),
        forget_write,
        only_trying(false),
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
    ignore(has_read_odd_literal),
    next_term(Source, Module, [term_position(Position), singletons(Singletons), comments(Comments), variable_names(Names)], Term),
    term_start(Position, Start, Line),
    source_stream(Source, Stream),
    character_count(Stream, End),
    ( has_read_odd_literal -> note_readings(Stream, Position, Module, Term) ; true ),
    (   Term == end_of_file
    ->  nb_setarg(6, Reading, end),
        fail
    ;   % Nearly all of a large file is further facts of the predicate before.
        Singletons == [],
        Reading = reading(_, conditions([], _), _, _, plain(Name/Arity), _),
        compound(Term),
        functor(Term, Name, Arity, compound)
    ->  plain_assertz(Module:Term),
        Row = Name/Arity-row(Line, Start, End, Term)
    ;   source_label(Source, Label),
        name_placeholders(Module, Term, Names),
        catch(( \+ skipped_term(Term, Module, Conditions),
                note_typed(Term, Names, Module, Label, Position, Stream),
                term_rows(Term, Reading, Module, place(Line, Start, End, Comments), Rows)
              ),
              Exception,
              refuse_at_line(Label, Line, Exception)),
        forall(singleton_advice(Singletons, Advice), warn(singleton, "~w:~d: ~w", [Label, Line, Advice])),
        member(Row, Rows)
    ).

%   A clause that is there already keeps its own spelling, so that the store finds it.
note_readings(Stream, Position, Home, Term) :-
    read_again(Stream, Position, Home, plain, Plain),
    read_again(Stream, Position, Home, exact, Exact),
    forall(( \+ keeps_its_floats(Term),
             stored_around(Home, Term, Stored, Plain-Exact, StoredPlain-StoredExact)
           ),
           ( spelt_text(StoredPlain, StoredExact, canonical_text, Text), note_spelling(Home, Stored, Text) )).

stored_around(Home, Term, Stored, Readings, StoredReadings) :-
    (   subsumes_term((:- _), Term)
    ->  Stored-StoredReadings = Term-Readings
    ;   Readings = Plain-Exact,
        maplist(clause_module([]), [Term, Plain, Exact], [Qualifier, _, _], [Bare|Bares]),
        catch(clause_indicator(Bare, Indicator), hornbox_error(_, _, _), fail),
        ( Qualifier == [] -> clause_owner(Home, Indicator, Module) ; own_module(Home, Qualifier, Module) ),
        \+ ( own_predicate(Module, Indicator), has_equal_clause(Module, Bare, Clause), \+ clause_file(Clause, _, _) ),
        ( Module == Home -> Wholes = [Bare|Bares] ; written_name(Module, Name), maplist(qualified(Name), [Bare|Bares], Wholes) ),
        Wholes = [Stored, StoredPlain, StoredExact],
        StoredReadings = StoredPlain-StoredExact
    ).

qualified(Name, Clause, Name:Clause).

term_rows((:- Directive), Reading, Module, Place, Rows) =>
    directive_rows(Directive, Reading, Module, Place, Rows).
term_rows((?- Directive), Reading, Module, Place, Rows) =>
    directive_rows(Directive, Reading, Module, Place, Rows).
term_rows(Term, Reading, Module, Place, Rows), with_row_head(Module, Term, Headed), Headed \== Term =>
    term_rows(Headed, Reading, Module, Place, Rows).
term_rows((Head :- true), Reading, Module, Place, Rows), clause_indicator(Head, Indicator), Indicator \== (:-)/1 =>
    term_rows(Head, Reading, Module, Place, Rows).
term_rows(Term, Reading, Home, Place, Rows) =>
    Place = place(Line, Start, End, _),
    clause_module([], Term, Qualifier, Plain),
    clause_indicator(Plain, Indicator),
    (   Indicator = Name/_,
        memberchk(Name, [term_expansion, goal_expansion])
    ->  skip(Reading, Line, "~q is skipped: remembered clauses are not expanded. It works in a file and in `program`.",
             [Indicator]),
        Rows = []
    ;   must_be_storable(Plain, Indicator, Reading),
        must_know_columns(Home, Plain),
        stored_form(Home, Qualifier, Plain, Indicator, Module, Stored),
        arg(1, Reading, Source),
        source_label(Source, Label),
        note_new_predicate(Module, Plain, Label, Line),
        take_clause(Home, Module, Plain, Stored),
        (   Stored = Named:_
        ->  Group = (:)/2,
            Documented = Named:Indicator
        ;   Group = Indicator,
            Documented = Indicator
        ),
        Row = Group-row(Line, Start, End, Stored),
        (   ( arg(5, Reading, Documented) ; arg(5, Reading, plain(Documented)) )
        ->  Rows = Own
        ;   doc_rows(Documented, Home, Place, Rows, Own)
        ),
        (   is_fact(Plain)
        ->  Own = [Row]
        ;   rule_key(Stored, Key),
            doc_rows(Key, Home, Place, Own, [Row])
        ),
        (   Module == Home,
            is_fact(Plain),
            \+ needs_comparing(Module, Indicator)
        ->  nb_setarg(5, Reading, plain(Indicator))
        ;   nb_setarg(5, Reading, Documented)
        )
    ).

must_be_storable(Clause, Indicator, Reading) :-
    must_not_be_json(Clause),
    (   arg(3, Reading, facts),
        \+ is_fact(Clause)
    ->  refuse(invalid_argument, not_a_fact, "This must be a fact, not a rule.", [])
    ;   Indicator == (:=)/2,
        has_dict_access(Clause)
    ->  refuse(invalid_argument, "A function on dicts belongs to a module. Put it in a module file, and `load` that.", [])
    ;   true
    ).

%   Stored names its module, so that it means the same whatever is loaded later.
stored_form(Home, Qualifier, Plain, Indicator, Module, Stored) :-
    (   Qualifier == [],
        Indicator \== (:)/2
    ->  clause_owner(Home, Indicator, Module)
    ;   Qualifier \== [],
        own_module(Home, Qualifier, Module)
    ->  true
    ;   refuse(permission, "A stored clause can name only a loaded module of its memory in its head. To write to \c
                            another memory, use the `memory` argument.", [])
    ),
    (   Module == Home
    ->  Stored = Plain
    ;   own_predicate(Module, Indicator),
        has_equal_clause(Module, Plain, Clause),
        \+ clause_file(Clause, _, _)
    ->  stored_term(Module, Clause, Stored)
    ;   written_name(Module, Name),
        Stored = Name:Plain
    ),
    must_read_back(Stored).

must_read_back(Stored) :-
    canonical_text(Stored, Text),
    (   catch(canonical_term(Text, Again), error(_, _), fail),
        Again =@= Stored
    ->  true
    ;   brief_text(user, Stored, Shown),
        refuse(invalid_argument, "~w cannot be stored, since it has no text that reads back as it.", [Shown])
    ).

%   The store knows what was remembered, but not what the sources gave or what their directives took.
take_clause(Home, Module, Plain, Stored) :-
    clause_indicator(Plain, Indicator),
    (   needs_comparing(Module, Indicator),
        findall(Clause, has_equal_clause(Module, Plain, Clause), Equal),
        Equal \== []
    ->  stored_text(Home, Stored, Text),
        (   member(Loaded, Equal),
            clause_file(Loaded, _, _)
        ->  emit(in_source, Text)
        ;   emit(present, Text)
        )
    ;   add_stored(Home, Stored)
    ).

needs_comparing(Module, Indicator) :-
    own_predicate(Module, Indicator),
    ( reporting_present ; has_source_clauses(Module, Indicator) ),
    !.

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
                              Put them in a file, and `load` that.", []).
directive_rows(Directive, _, Module, Place, Rows), is_declaration(Directive) =>
    Place = place(Line, Start, End, _),
    add_stored(Module, (:- Directive)),
    Row = declaration-row(Line, Start, End, (:- Directive)),
    (   documented_predicate(Directive, Indicator)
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
    skip(Reading, Line, "the directive ~w is skipped. `remember` stores only declarations; \c
                         a file or a `program` runs any directive.", [Text]).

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
    address_memory(Request, Home),
    atom_field(Request, source, Label),
    atom_field(Request, name, Name),
    forall(field(Request, report_present, true), assertz(reporting_present)),
    attached_facts(Name, Facts),
    findall(Name/Arity-row(Line, 0, 0, Fact),
            ( member(Line-Fact, Facts), functor(Fact, _, Arity), take_clause(Home, Home, Fact, Fact) ),
            Added),
    (   field(Request, doc, Text),
        Added = [Indicator-row(Line, _, _, _)|_]
    ->  Doc = (:- doc(Indicator, Text)),
        add_stored(Home, Doc),
        Rows = [doc-row(Line, 0, 0, Doc)|Added]
    ;   Rows = Added
    ),
    emit_rows(Label, Rows).
