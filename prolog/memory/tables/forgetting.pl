/** <module> What a pattern takes out of a table, for the store's counts */

:- module(hornbox_forgetting,
          [ note_table_file/1,          % +File
            is_table_file/1,            % +File
            forgotten_rows/4            % +File, +Count, +Rows, -Json
          ]).
:- use_module(library(lists), [member/2]).
:- use_module(library(solution_sequences), [limit/2]).

:- dynamic
    is_table_file/1.

%!  note_table_file(+File) is det.
note_table_file(File) :-
    assertz(is_table_file(File)).

%!  forgotten_rows(+File, +Count, +Rows:list, -Json) is det.
%   Rows are the first of them.
forgotten_rows(File, Count, Rows, object([path-Path, count-Count, hashes-Hashes])) :-
    atomic_list_concat(['', files, _|Names], /, File),
    atomic_list_concat([''|Names], /, Path),
    findall(Hash, ( limit(1000, member(Row, Rows)), hornbox_shim:ask_host(ask(hash), Row, none, Hash) ), Hashes).
