/** <module> What a load does when something goes wrong

A `program` ends at its first error. A stored source goes on, as it does natively, and keeps a
problem instead; only what cannot be read ends it.
*/

:- module(hornbox_load_errors,
          [ note_place/2,               % +File, +Line
            current_place/2,            % -File, -Line
            skip_after/4,               % +What, +File, +Line, +Exception
            mishap/5,                   % +Kind, +File, +Line, +Format, +Arguments
            end_load/1,                 % +Error
            placed_error/4,             % +File, +Line, +Exception, -Error
            rethrow_if_ended/0,
            with_own_messages/1,        % :Goal
            has_bad_bytes/0,
            forget_bad_bytes/0
          ]).
:- use_module('../memory/errors/errors', [describe_error/4, error_at/4]).
:- use_module('../base/host', [emit/2]).
:- use_module('../engine/interception', [intercept/3]).
:- use_module('../memory/memories', [loading/2]).
:- use_module('../base/messages', [message_text/2]).
:- use_module('../memory/origins', [is_own_file/1, place_text/3]).
:- use_module('../memory/problems', [note_problem/4, note_unaccepted/2]).

:- meta_predicate
    with_own_messages(0).

:- dynamic
    ended/1,                            % Error
    printing/0,                         % Messages go to the output, as a goal's do
    has_bad_bytes/0.                    % The last read met bytes that are not of the file's encoding

%!  note_place(+File, +Line) is det.
note_place(File, Line) :-
    nb_setval(hornbox_place, File:Line).

%!  current_place(-File, -Line) is semidet.
%   Where the term starts that was read last.
current_place(File, Line) :-
    nb_current(hornbox_place, File:Line).

%!  skip_after(+What:text, +File, +Line, +Exception) is det.
skip_after(What, File, Line, Exception) :-
    rethrow_if_ended,
    placed_error(File, Line, Exception, Error),
    (   loading(_, program)
    ->  end_load(Error)
    ;   describe_error(Exception, _, Why, _),
        forall(is_missing_file(Exception), report_missing(File, Line)),
        mishap(skipped, File, Line, "~w is skipped. ~w", [What, Why])
    ).

is_missing_file(error(Formal, _)) :-
    (   subsumes_term(existence_error(source_sink, _), Formal)
    ;   subsumes_term(permission_error(_, source_sink, _), Formal)
    ),
    !.

%   The host knows whether it kept that file from us.
report_missing(File, Line) :-
    emit(missing_file, object([file-File, line-Line])).

%!  placed_error(+File, +Line, +Exception, -Error) is det.
placed_error(File, Line, Exception, Error) :-
    describe_error(Exception, Kind, Why, Known),
    (   memberchk(line-_, Known)
    ->  Error = hornbox_error(Kind, Why, Known)
    ;   forall(is_missing_file(Exception), report_missing(File, Line)),
        place_text(File, Line, Place),
        error_at(Place, Line, hornbox_error(Kind, Why, Known), Error)
    ).

%!  mishap(+Kind, +File, +Line, +Format, +Arguments) is det.
mishap(Kind, File, Line, Format, Arguments) :-
    loading(Home, _),
    !,
    place_text(File, Line, Place),
    format(string(Message), Format, Arguments),
    note_problem(Home, Kind, Place, Message),
    forall(( Kind == skipped, sub_atom(File, 0, _, _, '/memories/') ), note_unaccepted(Place, Message)).

%!  end_load(+Error) is erroneous.
%   It is noted as well as thrown, since a directive may catch all that its own load throws.
end_load(Error) :-
    assertz(ended(Error)),
    throw(Error).

%!  rethrow_if_ended is det.
rethrow_if_ended :-
    (   ended(Error)
    ->  (   loading(_, _)
        ->  true
        ;   retractall(ended(_))
        ),
        throw(Error)
    ;   true
    ).

%!  forget_bad_bytes is det.
forget_bad_bytes :-
    retractall(has_bad_bytes).

%!  with_own_messages(:Goal) is semidet.
%   For a goal of a `program`, whose messages are its output.
with_own_messages(Goal) :-
    setup_call_cleanup(asserta(printing, Noted), once(Goal), erase(Noted)).

%   The engine's loader reports its errors and warnings as messages.
takes_message(Kind) :-
    atom(Kind),
    memberchk(Kind, [error, warning]),
    loading(_, _),
    \+ printing,
    current_place(_, _).

take_message(_, io_warning(_, _)) =>
    assertz(has_bad_bytes).
take_message(_, compiler_warnings(_, _)) =>
    true.
take_message(_, discontiguous(_, _, _)) =>
    true.
take_message(_, ignored_weak_import(_, From:_)), module_property(From, file(File)), \+ is_own_file(File) =>
    true.
take_message(_, error(conditional_compilation_error(_, _), _)) =>
    current_place(File, Line),
    placed_error(File, Line, hornbox_error(syntax, "Each `:- if` needs one `:- endif`, in the same file.", []), Error),
    end_load(Error).
take_message(error, error(Formal, Context)) =>
    current_place(File, Line),
    skip_after("this", File, Line, error(Formal, Context)).
take_message(_, Message) =>
    current_place(File, Line),
    message_text(Message, Text),
    normalize_space(string(OneLine), Text),
    mishap(loading, File, Line, "~w", [OneLine]).

:- intercept(print_message(Kind, Message), Original,
             (   hornbox_load_errors:takes_message(Kind)
             ->  hornbox_load_errors:take_message(Kind, Message)
             ;   Original
             )).
