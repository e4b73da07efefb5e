/** <module> The exports of the WASI component

Each runs an ordinary request, and lays its events out as wasm/hornbox.wit says. Every field of those
types fills whole 32-bit words, so a value is a list of them.
*/

:- module(hornbox_component, []).
:- use_module('../memory/decimals', [foresee_decimals/2]).
:- use_module('../base/host', [refuse/3]).
:- use_module(main, [serve/1]).
:- use_module('../load/loader', [load_file/2]).
:- use_module('../memory/memories', [give_user_to/1]).
:- use_module('../memory/aliases', [list_memories/2]).
:- use_module(library(apply), [exclude/3, foldl/4, maplist/3]).
:- use_module(library(json), [json_read/3, json_write/3]).
:- use_module(library(lists), [append/3, list_to_set/2, member/2, nth0/3]).
:- use_module(library(time), [alarm/3]).

% The shim registers these only in a component.
shim(Goal) :-
    Module = hornbox_shim,
    call(Module:Goal).

query(Goal, Program, Memory, Limit, Result) :-
    answer(_{op: "query", goal: Goal, program: Program}, Memory, limit-Limit, Result).

explain(Goal, Program, Memory, Depth, Result) :-
    answer(_{op: "explain", goal: Goal, program: Program}, Memory, depth-Depth, Result).

decide(Goal, Program, Memory, _, Result) :-
    answer(_{op: "decide", goal: Goal, program: Program}, Memory, none-(-1), Result).

check(_, Program, Memory, _, Result) :-
    answer(_{op: "check", program: Program}, Memory, none-(-1), Result).

answer(Fields, Memory, Key-Number, Result) :-
    put_dict(hints, Fields, true, Hinted),
    (   Number < 0
    ->  Request = Hinted
    ;   put_dict(Key, Hinted, Number, Request)
    ),
    set_limits,
    catch(serve_in_time(Memory, Request, More), hornbox_error(time_limit, Late, _), report_lateness(Late, More)),
    events(First, Printed),
    % There is no store here, so nothing is known about where a clause came from.
    (   memberchk(cite=_, First)
    ->  \+ serve(=(_{op: "cited", citations: [], hints: true})),
        events(Events, Output)
    ;   Events-Output = First-Printed
    ),
    findall(Hint, hint_text(Events, Hint), Hints),
    (   memberchk(error=json(Error), Events)
    ->  texts([kind, message], Error, [Kind, Message]),
        atomic_list_concat([Message|Hints], '\n', Lines),
        atom_string(Lines, Whole),
        Value = [1, [Kind, Whole]]
    ;   get_dict(op, Request, Operation),
        findall(Warning,
                (   member(warning=json(Said), Events),
                    memberchk(message=Warning, Said)
                ;   Operation \== "check",
                    member(Warning, Hints)
                ),
                Repeated),
        list_to_set(Repeated, Warnings),
        Value = [0, Fitted, list(Warnings)],
        result(Operation, Events, More, Output, Fitted)
    ),
    phrase(words(Value), Words),
    store_words(Words, Result).

serve_in_time(Memory, Request, More) :-
    (   catch(serve(with_memory(Memory, Request)), unwind(_), fail)
    ->  More = 1
    ;   More = 0
    ),
    set_prolog_flag(heartbeat, 0).

%   The alarm can go off outside the goal, such as while its own error is being reported.
report_lateness(Late, 0) :-
    set_prolog_flag(heartbeat, 0),
    \+ serve(too_late(Late)).

too_late(Late, _) :-
    throw(hornbox_error(time_limit, Late, [])).

%   The types have no field for hints, so they go as text.
hint_text(Events, Text) :-
    member(hint=json(Members), Events),
    texts([place, cause, fix], Members, Parts),
    format(string(Text), "Hint (~w): ~w~n    ~w", Parts).

%   A goal can catch these, so the guarantee is the host's own limits. But those trap, which ends the instance.
set_limits :-
    set_prolog_flag(stack_limit, 512_000_000),
    Late = "The goal did not finish in 10 s. Look for an endless loop, or narrow the search.",
    alarm(10, throw(hornbox_error(time_limit, Late, [])), _).

with_memory("", Request, Request) :-
    !.
with_memory(Memory, Fields, Request) :-
    put_dict(memory, Fields, Memory, Request),
    knowledge_file(Memory, Path),
    atom_string(Name, Memory),
    give_user_to(Name),
    list_memories([Name], []),
    forall(get_dict(program, Fields, Program), foresee_decimals(user, Program)),
    load_file(user, Path).

knowledge_file(Memory, Path) :-
    format(atom(Path), '/memories/~w/knowledge.pl', [Memory]),
    exists_file(Path),
    !.
knowledge_file(Memory, Path) :-
    granted_folders(3, Folders),
    findall(File, ( member(Folder, Folders), knowledge_in(Folder, Memory, File) ), Repeated),
    list_to_set(Repeated, Files),
    (   Files = [Path]
    ->  true
    ;   Files = [One, Other|_]
    ->  refuse(invalid_argument, "Both ~w and ~w could be that memory. Grant only one of them.", [One, Other])
    ;   refuse(not_found,
               "There is no ~w/knowledge.pl in the granted folders, ~q. The component's host must grant that \c
                folder, the one above it, or its project.",
               [Memory, Folders])
    ).

granted_folders(Descriptor, [Folder|Folders]) :-
    shim(granted_folder(Descriptor, Folder)),
    !,
    Next is Descriptor + 1,
    granted_folders(Next, Folders).
granted_folders(_, []).

knowledge_in(Granted, Memory, File) :-
    split_string(Granted, "/", "", Names),
    exclude(==(""), Names, Parts),
    (   append(Above, [Memory], Parts)
    ;   member(Below, [[], [memories], ['.hornbox', memories]]),
        append(Parts, Below, Above)
    ),
    append([''|Above], [Memory, 'knowledge.pl'], All),
    atomic_list_concat(All, /, File),
    exists_file(File).

events(Events, Output) :-
    shim(reply_so_far(Text, Output, WasCut)),
    split_string(Text, "\n", "", Lines),
    findall(Event,
            ( member(Line, Lines),
              Line \== "",
              open_string(Line, Stream),
              json_read(Stream, json([Event]), [value_string_as(string)])
            ),
            Said),
    findall(warning=json([message="The output is cut after 16 KB."]), WasCut == 1, Cut),
    append(Said, Cut, Events).

result("query", Events, More, Output, [Status, list(Answers), More, Output]) :-
    status(Events, Status),
    findall([list(Bindings), list(Constraints)],
            ( member(answer=json(Members), Events),
              findall([Name, Value], ( member(Name=Value, Members), Name \== '_constraints' ), Bindings),
              findall(Goal, ( member('_constraints'=Goals, Members), member(Goal, Goals) ), Constraints)
            ),
            Answers).
result("explain", Events, _, Output, [Status, Explanation, Output]) :-
    status(Events, Status),
    memberchk(explanation=Explanation, Events).
result("decide", Events, _, _, [Number, Details]) :-
    memberchk(decision=json(Members), Events),
    memberchk(outcome=Outcome, Members),
    once(nth0(Number, ["yes", "no", "open"], Outcome)),
    with_output_to(string(Details), json_write(current_output, json(Members), [width(0)])).
result("check", Events, _, _, [list(Violations), list(Problems)]) :-
    findall(Texts, ( member(violation=json(Members), Events), texts([violation, explanation], Members, Texts) ), Violations),
    findall(Texts, ( member(problem=json(Members), Events), texts([kind, severity, message, source], Members, Texts) ), Problems).

status(Events, Number) :-
    memberchk(status=Status, Events),
    once(nth0(Number, ["true", "false", "undefined"], Status)).

texts(Keys, Members, Texts) :-
    maplist(text_of(Members), Keys, Texts).

text_of(Members, Key, Text) :-
    (   memberchk(Key=Found, Members)
    ->  Text = Found
    ;   Text = ""
    ).

%   A record is a list of its fields, and list(Items) is a list.
words([]) --> !.
words([Field|Fields]) --> !, words(Field), words(Fields).
words(Number) --> { integer(Number) }, !, [Number].
words(list(Items)) --> !,
    { phrase(words(Items), Words), store_words(Words, Address), length(Items, Count) },
    [Address, Count].
words(Text) -->
    { shim(store_text(Text, Address, Length)) },
    [Address, Length].

store_words(Words, Address) :-
    length(Words, Count),
    Bytes is 4 * Count,
    format(string(Room), "~*c", [Bytes, 0'\s]),
    shim(store_text(Room, Address, _)),
    foldl(store_word, Words, Address, _).

store_word(Word, Address, Next) :-
    shim(store_word(Address, Word)),
    Next is Address + 4.
