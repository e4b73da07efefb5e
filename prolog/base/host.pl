/** <module> Requests in, events out

A request is one JSON object. A reply is a run of events, one JSON object each, which the embedder
can read even when the goal is stopped halfway. docs/guest.md describes them.
*/

:- module(hornbox_host,
          [ read_request/1,             % -Request
            field/3,                    % +Request, +Key, -Value
            field/4,                    % +Request, +Key, +Default, -Value
            atom_field/3,               % +Request, +Key, -Atom
            open_attachment/1,          % -Stream
            emit/2,                     % +Name, +Json
            event_text/3,               % +Name, +Json, -Text
            emit_text/1,                % +Text
            warn/2,                     % +Format, +Arguments
            warn/3,                     % +Code, +Format, +Arguments
            begin_warnings/1,           % +Request
            can_restart/0,
            has_tools/0,
            tool_advice/3,              % +WithTools, +Without, -Advice
            forget_warnings/0,
            restart_clock/0,
            start_directive_clock/0,
            refuse/3,                   % +Kind, +Format, +Arguments
            refuse/4,                   % +Kind, +Code, +Format, +Arguments
            json_value/2,               % +Read, -Value
            quietly/1                   % :Goal
          ]).
:- use_module(library(apply), [maplist/3]).
:- use_module(json_text, [json_text/2]).
:- use_module(notation, [in_notation/2]).

%!  read_request(-Request:dict) is det.
%   JSON with a space after each colon is also Prolog syntax, and Prolog's reader is in C.
read_request(Request) :-
    hornbox_shim:request_text(Text),
    in_notation(plain, term_string(Read, Text, [module(system), double_quotes(string)])),
    json_value(Read, Request).

%!  json_value(+Read, -Value) is det.
%   Value is the JSON that read_term/2 gave as Read, with dicts for objects.
json_value({}, Dict) :-
    !,
    dict_pairs(Dict, json, []).
json_value({Members}, Dict) :-
    !,
    json_members(Members, Pairs),
    dict_pairs(Dict, json, Pairs).
json_value(Items, Values) :-
    is_list(Items),
    !,
    maplist(json_value, Items, Values).
json_value(Value, Value).

json_members((Member, Members), [Pair|Pairs]) :-
    !,
    json_members(Member, [Pair]),
    json_members(Members, Pairs).
json_members(Name:Read, [Key-Value]) :-
    atom_string(Key, Name),
    json_value(Read, Value).

%!  field(+Request, +Key, -Value) is semidet.
%   Fails when the field is absent or null.
field(Request, Key, Value) :-
    get_dict(Key, Request, Given),
    Given \== null,
    Value = Given.

%!  field(+Request, +Key, +Default, -Value) is det.
field(Request, Key, Default, Value) :-
    (   field(Request, Key, Given)
    ->  Value = Given
    ;   Value = Default
    ).

%!  atom_field(+Request, +Key, -Atom) is semidet.
atom_field(Request, Key, Atom) :-
    field(Request, Key, Text),
    atom_string(Given, Text),
    Atom = Given.

%!  open_attachment(-Stream) is det.
%   Bulk text comes beside the request, so that it is never copied to the stacks.
open_attachment(Stream) :-
    open('/dev/attachment', read, Stream, [encoding(utf8), bom(false), newline(posix)]).

%!  emit(+Name, +Json) is det.
emit(Name, Json) :-
    event_text(Name, Json, Text),
    emit_text(Text).

%!  event_text(+Name, +Json, -Text:string) is det.
event_text(Name, Json, Text) :-
    json_text(object([Name-Json]), Text).

%!  emit_text(+Text) is det.
emit_text(Text) :-
    hornbox_shim:put_event(Text).

%!  warn(+Format, +Arguments) is det.
warn(Format, Arguments) :-
    warn(advice, Format, Arguments).

%!  warn(+Code, +Format, +Arguments) is det.
%   Adds a warning to the reply. A flood of them is cut, and the cut is flagged. What was `skipped`
%   bears on the answers, so it is counted apart, and no other warnings can crowd it out.
warn(Code, Format, Arguments) :-
    (   Code == skipped
    ->  flag(hornbox_skipped, Count, Count + 1)
    ;   flag(hornbox_warnings, Count, Count + 1)
    ),
    (   Count < 20
    ->  format(string(Message), Format, Arguments),
        emit_warning(Code, Message)
    ;   Count =:= 20
    ->  emit_warning(Code, "There are more warnings; only the first 20 are shown.")
    ;   true
    ).

emit_warning(Code, Message) :-
    emit(warning, object([code-Code, message-Message])).

%!  begin_warnings(+Request) is det.
begin_warnings(Request) :-
    field(Request, restarts, false, Restarts),
    nb_setval(hornbox_restarts, Restarts),
    field(Request, tools, true, HasTools),
    nb_setval(hornbox_has_tools, HasTools),
    forget_warnings.

%!  has_tools is semidet.
%   Advice may name the server's tools and their arguments. A page that has none sends `"tools": false`.
has_tools :-
    \+ nb_current(hornbox_has_tools, false).

%!  tool_advice(+WithTools, +Without, -Advice) is det.
tool_advice(WithTools, Without, Advice) :-
    ( has_tools -> Advice = WithTools ; Advice = Without ).

%!  can_restart is semidet.
%   The host can build another image and ask again, which one with a single instance cannot.
can_restart :-
    nb_current(hornbox_restarts, true).

%!  forget_warnings is det.
forget_warnings :-
    flag(hornbox_warnings, _, 0),
    flag(hornbox_skipped, _, 0).

%!  restart_clock is det.
%   Tells a host that is loading a memory that one step is done. Any other host finds no such file.
restart_clock :-
    ignore(exists_file('/dev/step')).

%!  start_directive_clock is det.
%   As restart_clock/0, for a step that runs a user's goal and so gets a goal's time.
start_directive_clock :-
    ignore(exists_file('/dev/directive')).

%!  refuse(+Kind, +Format, +Arguments) is erroneous.
%   Ends the request with an error of that kind.
refuse(Kind, Format, Arguments) :-
    format(string(Message), Format, Arguments),
    throw(hornbox_error(Kind, Message, [])).

%!  refuse(+Kind, +Code, +Format, +Arguments) is erroneous.
%   Code names the cause, for a host that treats it apart from others of its kind.
refuse(Kind, Code, Format, Arguments) :-
    format(string(Message), Format, Arguments),
    throw(hornbox_error(Kind, Message, [code-Code])).

:- meta_predicate quietly(0).

%!  quietly(:Goal) is semidet.
%   Parts of the goal run again for the analysis, and must not print a second time.
quietly(Goal) :-
    current_output(Output),
    setup_call_cleanup(( open_null_stream(Null), set_output(Null) ),
                       once(Goal),
                       ( set_output(Output), close(Null) )).
