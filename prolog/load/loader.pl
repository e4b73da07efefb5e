/** <module> The one loader

A stored file, a `knowledge.pl` and a `program` are all loaded by the engine's own load_files/2. The
other files of this folder stand in front of its steps: terms.pl reads, translation.pl settles paths
and module names, compiling.pl adds clauses, and directives.pl runs directives.
*/

:- module(hornbox_loader,
          [ load_source/1,              % +Request
            load_file/2,                % +Home, +File
            load_program/4,             % +Home, +File, +Text, -Module
            name_files/1                % +Request
          ]).
:- use_module(library(lists), [member/2]).
:- use_module(library(readutil), [read_file_to_string/3]).
:- use_module(compiling, [begin_source/0]).
:- use_module('../memory/decimals', [foresee_decimals/2, use_notation_of/1]).
:- use_module(directives, [run_directive/3]).
:- use_module(clauses/written, [keep_typed_text/1]).
:- use_module('../base/host').
:- use_module('../memory/indexes', [pause_atom_collection/0]).
:- use_module('../engine/interception', [intercept/3]).
:- use_module('../memory/memories').
:- use_module(load_errors).
:- use_module('../memory/origins', [file_label/2, is_own_file/1, name_files_from/1]).
:- use_module(progress, [begin_progress/1, note_file_read/1, was_read/1]).
:- use_module('../memory/aliases', [link_aliases/0]).
:- use_module('../base/reader', [close_source/1, open_text/3, source_stream/2]).
:- use_module(sharing, [watching_shared_state/2]).
:- use_module(clauses/source_text, [keep_text/2]).
:- use_module(terms, [forget_plain_facts/0, read_from/1]).
:- use_module('../engine/compiler', [forget_search_results/1, included_file/2, main_goal/3]).

:- meta_predicate
    loading_into(+, +, 0).

:- dynamic
    earlier_source/1,                   % A file that was loaded as a source of its own
    loads/2.                            % File, a file that it loads

%!  load_source(+Request) is det.
%   Loads the file at `path`, with `folder` as the working directory, unless a source has loaded it.
load_source(Request) :-
    atom_field(Request, memory, Name),
    mount_memory(Name, Home),
    atom_field(Request, path, File),
    name_files(Request),
    begin_progress(Request),
    pause_atom_collection,
    (   was_read(File)
    ->  true
    ;   watching_shared_state(Home, in_folder(Request, load_file(Home, File))),
        assertz(earlier_source(File))
    ),
    forall(atom_field(Request, count, all), report_uses(File)).

%!  name_files(+Request) is det.
name_files(Request) :-
    forall(( field(Request, labels_from, Folders), member(Text, Folders), atom_string(Folder, Text) ),
           name_files_from(Folder)).

:- meta_predicate in_folder(+, 0).

in_folder(Request, Goal) :-
    (   atom_field(Request, folder, Folder),
        exists_directory(Folder)
    ->  setup_call_cleanup(working_directory(Before, Folder), Goal, working_directory(_, Before))
    ;   call(Goal)
    ).

%!  load_file(+Home, +File) is det.
load_file(Home, File) :-
    % Our own host starts again where it has to, which spares a large file this second reading.
    forall(( \+ can_restart, exists_file(File) ), ( read_file_to_string(File, Text, []), foresee_decimals(Home, Text) )),
    % So that a directive draws the same numbers in every process.
    set_random(seed(0)),
    findall(Stream, stream_property(Stream, input), Open),
    call_cleanup(loading_into(Home, stored, ( link_aliases, load_files(Home:File, []) )), link_aliases),
    leave_nothing_running(Open).

%   An image outlives the host's descriptors, and later clauses would not reach a table of answers.
leave_nothing_running(Open) :-
    forall(( stream_property(Stream, input), \+ memberchk(Stream, Open) ), close(Stream, [force(true)])),
    set_output(user_output),
    abolish_all_tables,
    forall(hornbox_time:scheduled(Number, _, _), hornbox_time:remove_alarm('$alarm'(Number))),
    forall(current_prolog_flag(debug, true), ( notrace, nodebug )),
    % Another memory may give the same alias to a folder of its own.
    forget_search_results(is_own_file).

%!  load_program(+Home, +File, +Text, -Module) is det.
%   File names the text, and need not exist. Module is the one that its header declares, or Home.
load_program(Home, File, Text, Module) :-
    foresee_decimals(Home, Text),
    file_label(File, Label),
    open_text(Label, Text, Source),
    source_stream(Source, Stream),
    forall(nb_current(hornbox_explaining, true), keep_text(File, Stream)),
    read_from(Source),
    keep_typed_text(Text),
    nb_setval(hornbox_program, File),
    call_cleanup(loading_into(Home, program,
                              ( load_files(Home:File, [stream(Stream), check_script(false), modified(0.0)]),
                                run_main(File)
                              )),
                 close_source(Source)),
    (   source_file_property(File, module(Declared)),
        \+ module_property(Declared, class(test))
    ->  Module = Declared
    ;   Module = Home
    ).

%   A program is a script, and its caller wants what that prints.
run_main(File) :-
    forall(main_goal(File, Line, Goal), run_directive(Goal, File, Line)).

loading_into(Home, Manner, Goal) :-
    begin_source,
    use_notation_of(Home),
    style_check(-discontiguous),
    nb_delete(hornbox_place),
    setup_call_cleanup(set_prolog_flag(warn_override_implicit_import, true),
                       while_loading(Home, Manner, catch(Goal, Exception, end_at_place(Exception))),
                       ( set_prolog_flag(warn_override_implicit_import, false), use_notation_of(Home) )),
    rethrow_if_ended.

end_at_place(Exception) :-
    (   current_place(File, Line)
    ->  placed_error(File, Line, Exception, Error)
    ;   Error = Exception
    ),
    catch(end_load(Error), _, true).

%   The files that File loads, and those that they load: loading it again reads them all again.
report_uses(File) :-
    trie_new(Seen),
    forall(uses(File, Seen, Used), emit(uses, Used)).

uses(File, Seen, Used) :-
    trie_insert(Seen, File),
    (   Used = File
    ;   ( loads(File, Next) ; included_file(File, Next) ),
        is_own_file(Next),
        uses(Next, Seen, Used)
    ).

%   Without threads, the engine does not record who loaded a file first.
note_load(File) :-
    forall(( loading(_, stored), is_own_file(File), once(( source_location(From, _) ; current_place(From, _) )) ),
           assertz(loads(From, File))).

%   A file is one source, whether it was loaded by name or by another file.
opening(Input, Parents) :-
    (   loading(_, _),
        ( Input = stream(File, _, _) -> true ; File = Input ),
        is_own_file(File)
    ->  (   memberchk(File, Parents)
        ->  file_label(File, Label),
            refuse(invalid_argument, "~w includes itself.", [Label])
        ;   Parents \== [],
            retract(earlier_source(File))
        ->  unload_file(File)
        ;   true
        ),
        forget_plain_facts,
        note_file_read(File)
    ;   true
    ).

:- intercept(step(open_source(Input, Parents)), Original, ( hornbox_loader:opening(Input, Parents), Original )).
:- intercept(step(is_loaded_already(File)), Original,
             ( hornbox_loader:note_load(File), ( hornbox_loader:earlier_source(File) -> true ; Original ) )).
