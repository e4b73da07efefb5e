/** <module> Telling the host how a load goes

A limit is a trap, so the host learns beforehand which directive is running, and can load again
without it. It also learns whether any of the user's goals ran: they could see the clauses before
them, so none of those can be taken away later without loading again.
*/

:- module(hornbox_progress,
          [ begin_progress/1,           % +Request
            watched_directive/3,        % +File, +Line, :Goal
            was_stopped/3,              % +File, +Line, -Why
            note_goals_ran/0,
            note_term_read/0,
            note_file_read/1,           % +File
            was_read/1,                 % ?File
            is_counted/1,               % +File
            report_fingerprints/3       % +File, +Kind, +Numbers
          ]).
:- use_module(library(lists), [member/2]).
:- use_module('../base/host').
:- use_module('../base/json_text', [json_text/2]).
:- use_module('../memory/memories', [loading/2]).

:- meta_predicate
    watched_directive(+, +, 0).

:- dynamic
    was_read/1,                         % File
    started/2,                          % Line, File: once for each directive there that has been met
    stopped/4,                          % File, Line, which directive of that line, why
    counting/1,                         % `all`, or `new` for all files but the uncounted ones
    uncounted/1,                        % File
    goals_ran/0.

%!  begin_progress(+Request) is det.
%   `stopped` lists the directives to skip, and `count` says of which files the host wants fingerprints.
begin_progress(Request) :-
    retractall(goals_ran),
    retractall(counting(_)),
    forall(atom_field(Request, count, Which), assertz(counting(Which))),
    forall(field(Request, uncounted, Files),
           ( retractall(uncounted(_)),
             forall(( member(Text, Files), atom_string(File, Text) ), assertz(uncounted(File)))
           )),
    forall(( field(Request, stopped, Directives), member(Directive, Directives) ),
           ( atom_field(Directive, file, File),
             field(Directive, line, Line),
             field(Directive, nth, Nth),
             field(Directive, why, Why),
             assertz(stopped(File, Line, Nth, Why))
           )).

%!  was_stopped(+File, +Line, -Why) is semidet.
%   The next directive on that line met a limit before. It counts as met when this succeeds.
was_stopped(File, Line, Why) :-
    next_on_line(File, Line, Nth),
    stopped(File, Line, Nth, Why),
    !,
    assertz(started(Line, File)).

next_on_line(File, Line, Nth) :-
    findall(x, started(Line, File), Earlier),
    length(Earlier, Nth).

%!  watched_directive(+File, +Line, :Goal) is semidet.
watched_directive(File, Line, Goal) :-
    next_on_line(File, Line, Nth),
    assertz(started(Line, File)),
    note_goals_ran,
    setup_call_cleanup(( emit(directive, object([file-File, line-Line, nth-Nth])), start_directive_clock ),
                       once(Goal),
                       ( emit(directive, @(null)), restart_clock )).

%!  note_goals_ran is det.
note_goals_ran :-
    (   ( goals_ran ; loading(_, program) )
    ->  true
    ;   assertz(goals_ran),
        emit(ran_goals, @(true))
    ).

%!  note_term_read is det.
note_term_read :-
    flag(hornbox_terms_read, Count, Count + 1),
    (   Count mod 100 =:= 0,
        loading(_, stored)
    ->  restart_clock
    ;   true
    ).

%!  note_file_read(+File) is det.
note_file_read(File) :-
    (   was_read(File)
    ->  true
    ;   assertz(was_read(File))
    ),
    forall(loading(_, stored),
           ( ( is_counted(File) -> Counted = true ; Counted = false ),
             emit(reading, object([file-File, counted- @(Counted)]))
           )).

%!  is_counted(+File) is semidet.
is_counted(File) :-
    counting(Which),
    ( Which == all ; \+ uncounted(File) ),
    !.

%!  report_fingerprints(+File, +Kind, +Numbers:list) is det.
%   Kind is `clauses` or `declarations`.
report_fingerprints(File, Kind, Numbers) :-
    (   Numbers \== [],
        is_counted(File)
    ->  json_text(File, Name),
        % The engine writes a list of integers as JSON does, and far faster than json_text/2.
        format(string(Event), '{"fingerprints":{"file":~w,"~w":~W}}', [Name, Kind, Numbers, []]),
        emit_text(Event)
    ;   true
    ).
