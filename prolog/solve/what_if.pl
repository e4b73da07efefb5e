/** <module> The goal of a request, and the what-if that it runs under */

:- module(hornbox_what_if,
          [ lay_over_memory/2,          % +Request, -Module
            lay_over_for_next/1,        % +Request
            request_goal/4              % +Request, +Module, -Goal, -Bindings
          ]).
:- use_module('../load/clauses/clauses', [compilable/3]).
:- use_module('../load/clauses/written', [note_question/4]).
:- use_module('../base/host', [atom_field/3, field/3, field/4, refuse/3]).
:- use_module('../base/json_values', [data_term/4]).
:- use_module(last_resort, [import_named/2]).
:- use_module('../load/loader', [load_program/4, name_files/1]).
:- use_module('../load/tables', [load_given_tables/2]).
:- use_module('../memory/memories', [address_memory/2, module_home/2]).
:- use_module('../memory/origins', [name_file/2]).
:- use_module('../load/clauses/patterns', [hide_matches/2]).
:- use_module('../memory/problems', [must_be_whole/0, warn_of_skipped/0]).
:- use_module('../memory/aliases', [qualifiers/2, reach_named/1, seal_unknown/1]).
:- use_module('../analyse/rows', [must_know_columns/2]).
:- use_module(culprits, [note_goal/1]).
:- use_module('../analyse/joins', [must_join_like_with_like/2]).
:- use_module('../memory/tables/columns', [is_row/1]).
:- use_module(shared_tables, [drop_kept_tables/0]).
:- use_module('../load/sharing', [warn_of_sharing/0]).
:- use_module('../base/reader', [read_goal/4]).
:- use_module('../engine/compiler', [work_in_module/1]).
:- use_module(plans/switching, [watch_large_goals/0]).

%   For the toolsets of other systems.
:- multifile
    before_program/2,                   % Request, Home
    written_goal/5.                     % Request, Text, Module, Goal, Bindings

:- dynamic
    laid_over/1.                        % The module that goals run in, when a request of its own did the laying

%!  lay_over_memory(+Request, -Module) is det.
%   Changes the addressed memory in this view. Module is its home, unless `program` has a header.
lay_over_memory(_, Module) :-
    retract(laid_over(Module)),
    !.
lay_over_memory(Request, Module) :-
    address_memory(Request, Home),
    % The image was copied with its random state.
    hornbox_shim:entropy(Seed),
    set_random(seed(Seed)),
    work_in_module(Home),
    ( ( field(Request, keeps_going, true) ; atom_field(Request, op, check) ) -> true ; must_be_whole ),
    warn_of_skipped,
    warn_of_sharing,
    load_given_tables(Request, Home),
    forall(before_program(Request, Home), true),
    forall(field(Request, without, Patterns), hide_matches(Home, Patterns)),
    (   field(Request, program, Program)
    ->  drop_kept_tables,
        name_files(Request),
        program_file(Request, File),
        load_program(Home, File, Program, Module),
        work_in_module(Module),
        watch_large_goals
    ;   Module = Home
    ).

program_file(Request, File) :-
    field(Request, program_label, "program", Text),
    atom_string(Label, Text),
    (   atom_field(Request, program_path, File)
    ->  name_file(File, Label)
    ;   File = Label
    ).

%!  lay_over_for_next(+Request) is det.
%   So that the host can take the program's files away again before the goal runs.
lay_over_for_next(Request) :-
    nb_setval(hornbox_explaining, true),
    lay_over_memory(Request, Module),
    assertz(laid_over(Module)).

%!  request_goal(+Request, +Module, -Goal, -Bindings) is det.
request_goal(Request, Module, Goal, Bindings) :-
    (   field(Request, goal_data, Data)
    ->  data_term(Data, Written, [], Bindings),
        Text = unknown
    ;   field(Request, goal, Text),
        (   written_goal(Request, Text, Module, Written, Bindings)
        ->  true
        ;   read_goal(Text, Module, Written, Bindings)
        )
    ),
    note_question(Written, Bindings, Module, Text),
    qualifiers(Written, Names),
    reach_named(Names),
    seal_unknown(Names),
    module_home(Module, Home),
    import_named(Home, Written),
    (   ( callable(Written) ; is_row(Written) )
    ->  must_know_columns(Module, (:- Written)),
        compilable(Module, ('$goal'(Bindings) :- Written), Clause)
    ;   refuse(invalid_argument, "A goal is a call such as parent(X, bob), not a lone variable, number \c
                                  or string. A predicate's name starts with a lower-case letter.", [])
    ),
    (   Clause = (_ :- Expanded)
    ->  Goal = Expanded
    ;   Goal = true
    ),
    must_join_like_with_like(Module, Goal),
    note_goal(Module:Goal).
