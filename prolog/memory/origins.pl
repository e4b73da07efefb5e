/** <module> Where a clause came from

The engine knows the file and line of a clause that it loaded. A remembered fact has no origin: it
is its own canonical form, and there may be millions.
*/

:- module(hornbox_origins,
          [ clause_origin/2,            % ?Clause, ?Origin
            note_origin/2,              % +Clause, +Origin
            erase_clause/1,             % +Clause
            clause_file/3,              % +Clause, -File, -Line
            clause_place/2,             % +Clause, -Place
            is_own_file/1,              % +File
            is_stored_file/1,           % +File
            file_label/2,               % +File, -Label
            place_text/3,               % +File, +Line, -Place
            name_file/2,                % +File, +Label
            name_files_from/1           % +Folder
          ]).

:- dynamic
    clause_origin/2,                    % Clause, file(File, Line), written(Canonical) or optimised
    own_label/2,                        % File, Label
    label_prefix/1.                     % What a label leaves out of a path; the later ones are longer

label_prefix('/memories/').

%!  note_origin(+Clause, +Origin) is det.
note_origin(Clause, Origin) :-
    assertz(clause_origin(Clause, Origin)).

%!  erase_clause(+Clause) is det.
erase_clause(Clause) :-
    (   clause_origin(Clause, _)
    ->  retractall(clause_origin(Clause, _))
    ;   true
    ),
    erase(Clause).

%!  clause_file(+Clause, -File, -Line) is semidet.
%   Fails for a clause that was remembered, or that a goal asserted.
clause_file(Clause, File, Line) :-
    (   clause_origin(Clause, file(Noted, At))
    ->  File-Line = Noted-At
    ;   clause_property(Clause, file(File)),
        clause_property(Clause, line_count(Line))
    ).

%!  clause_place(+Clause, -Place:string) is semidet.
clause_place(Clause, Place) :-
    clause_file(Clause, File, Line),
    place_text(File, Line, Place).

%!  place_text(+File, +Line, -Place:string) is det.
place_text(File, Line, Place) :-
    file_label(File, Label),
    format(string(Place), "~w:~d", [Label, Line]).

%!  is_own_file(+File) is semidet.
%   File is a user's, and not a library or a part of our runtime.
is_own_file(File) :-
    \+ sub_atom(File, 0, _, _, '/swipl/'),
    \+ sub_atom(File, 0, _, _, '/hornbox/').

%!  is_stored_file(+File) is semidet.
%   The host serves File out of the store, so changes can be laid over it.
is_stored_file(File) :-
    sub_atom(File, 0, _, _, '/files/').

%!  file_label(+File, -Label) is det.
%   The name that a user knows File by.
file_label(File, Label) :-
    (   own_label(File, Given)
    ->  Label = Given
    ;   label_prefix(Prefix),
        atom_concat(Prefix, Rest, File),
        ( sub_atom(Prefix, _, _, 0, /) ; sub_atom(Rest, 0, _, _, /) )
    ->  Label = Rest
    ;   Label = File
    ).

%!  name_file(+File, +Label) is det.
name_file(File, Label) :-
    assertz(own_label(File, Label)).

%!  name_files_from(+Folder) is det.
%   A label leaves out Folder. Give an outer folder before one inside it.
name_files_from(Folder) :-
    (   label_prefix(Folder)
    ->  true
    ;   asserta(label_prefix(Folder))
    ).
