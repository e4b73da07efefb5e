/** <module> The events for a request that ended in an exception */

:- module(hornbox_error_reports,
          [ report_error/1              % +Exception
          ]).
:- use_module(library(lists), [append/2, member/2, selectchk/3]).
:- use_module('../solve/culprits', [find_culprit/1, missing_text/2]).
:- use_module('../memory/errors/errors', [describe_error/4]).
:- use_module('../hints/failures', [error_hint/2]).
:- use_module('../base/hint_events', [give_last_hints/1, wants_hints/0]).
:- use_module('../hints/called_rules', [naming_goal/4]).
:- use_module('../load/clauses/written', [part_line/3, part_place/3, written_head/2]).
:- use_module('../base/host', [emit/2]).
:- use_module('../memory/errors/position', [note_innermost_caller/2, running_clauses/1]).

%!  report_error(+Exception) is det.
report_error(Exception) :-
    findall(line-Line, catch(place_unknown(Exception, Line), error(_, _), fail), Placed),
    catch(find_culprit(Exception), error(_, _), true),
    describe_error(Exception, Kind, Message, Known),
    (   selectchk(hints-Hints, Known, Place)
    ->  true
    ;   Hints-Place = []-Known
    ),
    findall(unknown-Group, unknown_group(Exception, Group), Unknown),
    append([[kind-Kind, message-Message], Place, Placed, Unknown], Members),
    emit(error, object(Members)),
    give_last_hints(any_hint(Hints, Exception)).

any_hint(Hints, Exception, Hint) :-
    (   member(Hint, Hints)
    ;   \+ ( subsumes_term(error(type_error(_, _), _), Exception), arg(1, Exception, Formal), missing_text(Formal, _) ),
        error_hint(Exception, Hint)
    ).

unknown_predicate(Exception, Name/Arity) :-
    subsumes_term(error(existence_error(procedure, _), _), Exception),
    Exception = error(existence_error(_, Called), _),
    strip_module(Called, _, Name/Arity),
    atom(Name),
    integer(Arity).

%   The stack shows neither a rule that has made its last call, nor the rules that `explain` follows.
place_unknown(Exception, Line) :-
    wants_hints,
    unknown_predicate(Exception, Indicator),
    running_clauses(Running),
    naming_goal(Running, Indicator, Written, Part),
    written_head(Written, Caller),
    (   part_line(Written, Part, Line)
    ->  part_place(Written, Part, Place),
        note_innermost_caller(Caller, Place)
    ;   note_innermost_caller(Caller, none),
        fail
    ).

%   Only the host knows the memories that are not in this image, and whether one has the predicate.
unknown_group(Exception, object([clauses-object([name-Name, arity-Arity])])) :-
    unknown_predicate(Exception, Name/Arity).
