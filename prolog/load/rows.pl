/** <module> Reporting the clauses that were read, for the store */

:- module(hornbox_rows,
          [ emit_rows/2                 % +Label, +Rows
          ]).
:- use_module(library(apply), [maplist/2]).
:- use_module(library(lists), [member/2]).
:- use_module(library(occurs), [sub_term/2]).
:- use_module(library(pairs), [group_pairs_by_key/2]).
:- use_module('../memory/canonical', [with_plain_flags/1]).
:- use_module('../protocol/host', [emit/2, emit_text/1, warn/2]).

%!  emit_rows(+Label, +Rows:pairs) is det.
%   One event for each run of a predicate, with a line of text for each row.
emit_rows(Label, Rows) :-
    group_pairs_by_key(Rows, Runs),
    maplist(emit_run(Label), Runs).

emit_run(Label, Predicate-Rows) :-
    with_plain_flags(with_output_to(string(Text), write_rows(Rows))),
    warn_of_dotted_name(Label, Text, Rows),
    (   Predicate = Name/Arity
    ->  Group = object([clauses-object([name-Name, arity-Arity])])
    ;   Group = Predicate
    ),
    emit(rows, object([source-Label, group-Group])),
    emit_text(Text).

%   report.txt reads as access to a dict. The text is searched first, since that is far quicker.
warn_of_dotted_name(Label, Text, Rows) :-
    (   sub_string(Text, _, _, _, "'.'("),
        member(row(Line, _, _, Term), Rows),
        sub_term(Part, Term),
        compound(Part),
        compound_name_arguments(Part, '.', [Name, Key]),
        atom(Name)
    ->  warn("~w:~d: ~w.~w is not one name, and no goal can ask for it. Put it in single quotes.", [Label, Line, Name, Key])
    ;   true
    ).

%   Every character counts here: the host works a line out from the offsets, where there are any.
write_rows([]).
write_rows([row(Line, Start, End, Term)|Rows]) :-
    (   End == 0
    ->  format("~w 0 ~k~n", [Line, Term])
    ;   format("~w ~w ~k~n", [Start, End, Term])
    ),
    write_rows(Rows).
