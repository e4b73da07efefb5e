/** <module> Exceptions as errors that a model can act on */

:- module(hornbox_errors,
          [ describe_error/4,           % +Exception, -Kind, -Message, -Place
            error_at/4,                 % +Place, +Line, +Error0, -Error
            refuse_at_line/3            % +Label, +Line, +Exception
          ]).
:- use_module(library(lists), [selectchk/3]).
:- use_module(library(terms), [mapsubterms/3]).
:- use_module('../tables/ordering', [disorder_text/2]).
:- use_module('../../engine/libraries', [near_library/2]).
:- use_module('../memories', [addressed_module/1, loading/2]).
:- use_module('../../base/messages', [brief_text/3, message_text/2]).
:- use_module(position, [thrown_from/1, was_thrown_within/1]).
:- use_module(unknown_predicates, [unknown_message/3]).
:- use_module('../../base/host', [has_tools/0]).

:- multifile
    error_text/2.                       % The formal part of an error, its message

%!  refuse_at_line(+Label, +Line, +Exception) is erroneous.
refuse_at_line(Label, Line, Exception) :-
    describe_error(Exception, Kind, Message, Place),
    (   memberchk(line-_, Place)
    ->  throw(Exception)
    ;   format(string(Where), "~w:~d", [Label, Line]),
        error_at(Where, Line, hornbox_error(Kind, Message, Place), Error),
        throw(Error)
    ).

%!  error_at(+Place:text, +Line, +Error0, -Error) is det.
%   Error0 does not say where it is, and its hint, if it has one, is for `here`.
error_at(Place, Line, hornbox_error(Kind, Why, Known), hornbox_error(Kind, Message, [line-Line|Details])) :-
    format(string(Message), "~w: ~w", [Place, Why]),
    (   selectchk(hints-[hint(Code, here, Cause, Fix)], Known, Others)
    ->  Details = [hints-[hint(Code, Place, Cause, Fix)]|Others]
    ;   Details = Known
    ).

%!  describe_error(+Exception, -Kind, -Message, -Place:pairs) is det.
describe_error(Exception, Kind, Message, Place) :-
    subsumes_term(hornbox_error(_, _, _), Exception),
    !,
    Exception = hornbox_error(Kind, Message, Place).
describe_error(Exception, not_found, Message, [hints-[hint(unknown_library, here, Message, Fix)]]) :-
    subsumes_term(error(existence_error(source_sink, library(_)), _), Exception),
    Exception = error(existence_error(_, library(Name)), _),
    near_library(Name, Meant),
    !,
    format(string(Message), "There is no library(~q). Did you mean library(~q)?", [Name, Meant]),
    format(string(Fix), ":- use_module(library(~q)).", [Meant]).
describe_error(Exception, Kind, Message, []) :-
    (   thrown_from(Callers)
    ->  Sentences = [Text, Callers]
    ;   Sentences = [Text]
    ),
    classify(Exception, Kind, Text),
    atomic_list_concat(Sentences, '\n', Message).

classify(error(existence_error(procedure, Indicator), _), Kind, Text),
        strip_module(user:Indicator, Module, Name/Arity),
        ground(Module:Name/Arity) =>
    Kind = unknown_predicate,
    unknown_message(Module, Name/Arity, Text).
classify(error(permission_error(call, sandboxed, Indicator), context(_, Reason)), Kind, Text) =>
    Kind = permission,
    format(string(Text), "~q is not available: ~w.", [Indicator, Reason]).
classify(error(permission_error(use, memory, Name), _), Kind, Text) =>
    Kind = permission,
    format(string(Text), "While a source loads, it can use only its own memory, and not ~q. Call that one from a rule.", [Name]).
classify(error(existence_error(memory, Name), _), Kind, Text) =>
    Kind = not_found,
    format(string(Text), "No memory named ~q is mounted; the `memories` tool lists and mounts them.", [Name]).
classify(error(domain_error(_, Mode), _), Kind, Text), atom(Mode), memberchk(Mode, [to_positive, to_negative, to_zero]) =>
    Kind = exception,
    format(string(Text), "Floats cannot be rounded ~q here, since WebAssembly rounds only to_nearest. \c
                          Use rationals, or nexttoward/2.", [Mode]).
classify(error(Formal, _), Kind, Text), nonvar(Formal), ( error_text(Formal, Known) ; disorder_text(Formal, Known) ) =>
    Kind-Text = exception-Known.
classify(error(resource_error(_), _), Kind, Text) =>
    Kind = memory_limit,
    Text = "The goal needs more memory than Prolog's stacks can have. Nothing was lost. \c
            Look for a recursion with no base case, or work on less data at once.".
classify(error(Formal, Context), Kind, Text), nonvar(Formal) =>
    without_own_module(error(Formal, Context), Plain),
    message_text(Plain, Standard),
    (   advice(Formal, Known, Advice)
    ->  Kind = Known,
        format(string(Text), "~w. ~w", [Standard, Advice])
    ;   Kind = exception,
        Text = Standard
    ).
classify(Ball, Kind, Text) =>
    Kind = exception,
    addressed_module(Module),
    brief_text(Module, Ball, Written),
    format(string(Text), "The goal threw ~w, and nothing caught it.", [Written]).

%   Callers never wrote the module's name, so it would only puzzle them.
without_own_module(Error, Plain) :-
    addressed_module(Module),
    (   acyclic_term(Error),
        term_size(Error, Cells),
        Cells < 1000
    ->  mapsubterms(unqualified(Module), Error, Plain)
    ;   Plain = Error
    ).

unqualified(Module, Qualifier:Term, Term) :-
    Qualifier == Module.

advice(existence_error(source_sink, library(_)), not_found,
       "That library is not part of this build, which has no threads, sockets, processes or packs.").
advice(existence_error(Type, _), not_found, "There are no files here.") :-
    \+ has_tools,
    memberchk(Type, [source_sink, file, directory]).
advice(existence_error(Type, _), not_found,
       "A goal can read only the folders of mounted memories, as /memories/NAME; \c
        the `load` tool reads the project's files.") :-
    \+ loading(_, stored),
    memberchk(Type, [source_sink, file, directory]).
advice(existence_error(source_sink, _), not_found, "A path starts from the folder of the file that gives it.").
advice(permission_error(_, Type, _), permission,
       "A goal can read the folders of mounted memories, and write nowhere.") :-
    memberchk(Type, [source_sink, file, directory]).
advice(permission_error(_, Type, _), permission,
       "If that predicate is yours, give it another name.") :-
    memberchk(Type, [static_procedure, private_procedure, built_in_procedure, procedure]).
advice(instantiation_error, exception, "Each variable that is labelled needs a finite domain, as in X in 0..9.") :-
    was_thrown_within(clpfd:labeling/2).
advice(instantiation_error, exception,
       "A variable had no value yet: reorder the goals, or use library(clpfd) for arithmetic \c
        that runs both ways.").
advice(type_error(dict, Found), exception,
       "A full stop between two words reads a key of a dict. If it is part of a name, put the name in single quotes.") :-
    atom(Found).
advice(type_error(callable, Found), exception,
       "A row with named columns is a goal only where it is written as one. Put it in a rule and pass that, \c
        or declare the predicate that takes it with meta_predicate.") :-
    is_dict(Found).
advice(type_error(evaluable, _), exception, "Arithmetic needs numbers, and has only its own functions.").
