/** <module> A table's rows as facts */

:- module(hornbox_tables,
          [ load_table/1,               % +Request
            load_given_tables/2,        % +Request, +Home
            attached_facts/2            % +Name, -Facts
          ]).
:- use_module(library(apply), [maplist/3]).
:- use_module(library(lists), [member/2, nth0/3]).
:- use_module(library(solution_sequences), [limit/2]).
:- use_module('../memory/tables/asserted', [assert_table/3]).
:- use_module('../memory/tables/cells', [match_floats_by_position/2]).
:- use_module('../memory/decimals', [foresee/2, foresee_decimals/2, imply_decimals/1, memory_decimals/2, use_notation_of/1]).
:- use_module('../analyse/joins', [note_numerals/3]).
:- use_module(clauses/arithmetic, [compile_again/1]).
:- use_module('../memory/tables/columns', [note_columns/3]).
:- use_module(compiling, [begin_source/0, join_predicate/2]).
:- use_module(decisions, [add_decision_table/5]).
:- use_module('../memory/declarations', [note_doc/3]).
:- use_module('../memory/tables/forgetting', [note_table_file/1]).
:- use_module('../base/host').
:- use_module('../memory/indexes', [pause_atom_collection/0]).
:- use_module('../analyse/inspection', [inspect_served/1]).
:- use_module('../base/json_values', [data_term/2]).
:- use_module(loader, [name_files/1]).
:- use_module('../memory/memories', [mount_memory/2]).
:- use_module('../memory/origins', [name_file/2]).
:- use_module('../memory/owners', [clause_owner/3]).
:- use_module('../memory/predicates', [own_predicate/2]).
:- use_module('../analyse/scans', [with_scans/3, without_scans/2]).
:- use_module('../memory/tables/served', [read_table/4, serve_table/5, served/2]).
:- use_module('../memory/tables/own_clauses', [own_clause/3]).
:- use_module('../engine/attributes', [has_rules/1]).
:- use_module('../engine/compiler', [keeping_modules/1, record_clause/3, work_in_module/1]).

%!  load_table(+Request) is det.
%   A file with nothing in it has no columns, and defines no predicate.
load_table(Request) :-
    atom_field(Request, memory, Memory),
    mount_memory(Memory, Home),
    imply_decimals(Home),
    use_notation_of(Home),
    name_files(Request),
    field(Request, columns, Given),
    ( memory_decimals(Home, float) -> field(Request, guessed_decimals, [], Floats) ; Floats = [] ),
    findall(Column, ( nth0(Position, Given, Each), column(Each, Position, Floats, Column) ), Columns),
    (   field(Request, deciding, Deciding)
    ->  maplist(atom_field(Request), [path, chunks], [File, Chunks]),
        begin_table(Request, Home, Columns, Head),
        Head = Module:_,
        keeping_modules(( work_in_module(Module), add_decision_table(Head, File, Chunks-Floats, Columns, Deciding) ))
    ;   forall(Columns \== [], add_table(Request, Home, Columns, Floats))
    ).

column(Given, Position, Floats, Name-Type) :-
    atom_field(Given, name, Name),
    ( memberchk(Position, Floats) -> Type = number ; atom_field(Given, type, Type) ).

add_table(Request, Home, Columns, Floats) :-
    maplist(atom_field(Request), [path, chunks], [File, Chunks]),
    begin_table(Request, Home, Columns, Module:Head),
    note_table_file(File),
    (   field(Request, served, true)
    ->  field(Request, rows, Count),
        ( served(Head, Module) -> Planning = true ; Planning = plan_earlier_rules ),
        serve_table(Module, Head, File, Chunks-Floats, Count),
        inspect_served(Head),
        call(Planning)
    ;   pause_atom_collection,
        assert_table(Module:Head, File, Chunks-Floats)
    ),
    findall(Row, limit(200, read_table(Chunks-Floats, Head, _, Row)), Sample),
    note_numerals(Module:Head, Columns, Sample),
    match_floats_by_position(Module:Head, Columns).

begin_table(Request, Home, Columns, Module:Head) :-
    atom_field(Request, name, Name),
    length(Columns, Arity),
    functor(Head, Name, Arity),
    clause_owner(Home, Name/Arity, Module),
    begin_source,
    join_predicate(Module, Name/Arity),
    multifile(Module:Name/Arity),
    forall(field(Request, doc, Doc), note_doc(Module, Name/Arity, Doc)),
    note_columns(Module, Name/Arity, Columns).

%!  load_given_tables(+Request, +Home) is det.
%   A host that has no store sends its tables with each request. A row is its line, and then its cells.
load_given_tables(Request, Home) :-
    (   field(Request, tables, Tables),
        Tables \== []
    ->  forall(field(Request, program, Program), foresee_decimals(Home, Program)),
        foresee(Home, implied),
        use_notation_of(Home),
        forall(member(Table, Tables), load_given_table(Table, Home))
    ;   true
    ).

load_given_table(Table, Home) :-
    atom_field(Table, path, File),
    name_file(File, File),
    field(Table, columns, Given),
    findall(Column, ( member(Each, Given), column(Each, none, [], Column) ), Columns),
    begin_table(Table, Home, Columns, Module:Head),
    functor(Head, Name, _),
    field(Table, rows, Rows),
    forall(( member([Line|Cells], Rows), maplist(given_cell, Cells, Arguments), Row =.. [Name|Arguments] ),
           record_clause(File, File:Line, Module:Row)),
    findall(Head, limit(200, Module:Head), Sample),
    note_numerals(Module:Head, Columns, Sample),
    match_floats_by_position(Module:Head, Columns).

given_cell(Cell, Term) :-
    (   is_dict(Cell),
        get_dict(float, Cell, Text)
    ->  number_string(Number, Text),
        Term is float(Number)
    ;   data_term(Cell, Term)
    ).

plan_earlier_rules :-
    forall(( own_predicate(Module, Name/Arity), functor(Head, Name, Arity), gains_by_planning(Module:Head) ),
           compile_again(Module:Head)).

gains_by_planning(Module:Head) :-
    has_rules(Module:Head),
    \+ \+ ( own_clause(Module:Head, Body, _),
            Body \== true,
            without_scans((Head :- Body), Plain),
            with_scans(Module, Plain, Planned),
            Planned \== (Head :- Body)
          ).

%!  attached_facts(+Name, -Facts:pairs) is det.
%   The attachment is a JSON array of rows, each its line and then the arguments of its fact.
attached_facts(Name, Facts) :-
    open_attachment(Stream),
    read_term(Stream, Rows, [module(hornbox_tables)]),
    close(Stream),
    maplist(row_fact(Name), Rows, Facts).

row_fact(Name, [Line|Cells], Line-Fact) :-
    maplist(cell_term, Cells, Arguments),
    Fact =.. [Name|Arguments].

cell_term(Cell, Term) :-
    (   string(Cell)
    ->  atom_string(Term, Cell)
    ;   json_value(Cell, Json),
        data_term(Json, Term)
    ).
