/** <module> Which files of a folder are loaded by the others

Those must wait for the file that loads them, which may give them their operators or their module.
Nothing runs here, so this is a guess: a file that is missed is loaded by itself afterwards.
*/

:- module(hornbox_entries,
          [ report_loaded_by_others/1   % +Request
          ]).
:- use_module(library(lists), [last/2, member/2]).
:- use_module(library(occurs), [sub_term/2]).
:- use_module(directives, [loads_files/1]).
:- use_module('../base/host', [emit/2, field/3, restart_clock/0]).

%!  report_loaded_by_others(+Request) is det.
%   Each `reference` has the file that has it, and the path that it gives, without any alias.
report_loaded_by_others(Request) :-
    field(Request, paths, Paths),
    forall(( member(File, Paths), restart_clock, directive_in(File, Directive), named_file(Directive, Name) ),
           emit(loads, object([file-File, name-Name]))).

%   Most of a large file is facts, so the text is searched for directives before any of it is read.
directive_in(File, Directive) :-
    setup_call_cleanup(open(File, read, In, [encoding(iso_latin_1)]), read_string(In, _, Text), close(In)),
    ( Neck = ":-" ; Neck = "?-" ),
    sub_string(Text, At, _, After, Neck),
    starts_term(Text, At),
    Length is min(After + 2, 4000),
    sub_string(Text, At, Length, _, Start),
    catch(term_string(Term, Start, [module(hornbox_entries)]), error(_, _), fail),
    arg(1, Term, Directive).

starts_term(Text, At) :-
    From is max(0, At - 200),
    Length is At - From,
    sub_string(Text, From, Length, _, Before),
    split_string(Before, "\n", " \t\r", Lines),
    last(Lines, Line),
    ( Line == "" ; sub_string(Line, _, 1, 0, "."), \+ sub_string(Line, _, _, _, "%") ),
    !.

named_file(Directive, Name) :-
    sub_term(Goal, Directive),
    loads_files(Goal),
    (   is_list(Goal)
    ->  Goal == Directive,
        Files = Goal
    ;   arg(1, Goal, Files)
    ),
    (   is_list(Files)
    ->  member(File, Files)
    ;   File = Files
    ),
    path_text(File, Name).

path_text(Folder/File, Path) =>
    path_text(Folder, Start),
    path_text(File, End),
    atomic_list_concat([Start, End], /, Path).
path_text(_:File, Path) =>
    path_text(File, Path).
path_text(Aliased, Path), compound(Aliased), compound_name_arguments(Aliased, Alias, [File]), Alias \== library =>
    path_text(File, Path).
path_text(Name, Path) =>
    ( atom(Name) ; string(Name) ),
    !,
    Path = Name.
