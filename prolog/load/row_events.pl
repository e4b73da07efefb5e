/** <module> Reporting the clauses that were read, for the store */

:- module(hornbox_row_events,
          [ emit_rows/2                 % +Label, +Rows
          ]).
:- use_module(library(apply), [maplist/2]).
:- use_module(library(lists), [member/2]).
:- use_module(library(occurs), [sub_term/2]).
:- use_module(library(pairs), [group_pairs_by_key/2]).
:- use_module(clauses/canonical, [with_plain_flags/1]).
:- use_module('../base/host', [emit/2, emit_text/1, warn/2]).
:- use_module(clauses/literals, [has_spellings/1, stored_text/3]).
:- use_module('../memory/memories', [addressed_module/1]).

%!  emit_rows(+Label, +Rows:pairs) is det.
%   One event for each run of a predicate, with a line of text for each row. A row has a term, or is
%   spelt(Line, Start, End, Text).
emit_rows(Label, Rows) :-
    group_pairs_by_key(Rows, Runs),
    maplist(emit_run(Label), Runs).

emit_run(Label, Predicate-Rows) :-
    addressed_module(Home),
    (   ( has_spellings(Home) ; Predicate == declaration )
    ->  maplist(spelt_row(Home), Rows, Spelt)
    ;   Spelt = Rows
    ),
    with_plain_flags(with_output_to(string(Text), write_rows(Spelt))),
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

spelt_row(Home, row(Line, Start, End, Term), Spelt) =>
    stored_text(Home, Term, Text),
    Spelt = spelt(Line, Start, End, Text).
spelt_row(_, Row, Spelt) =>
    Spelt = Row.

%   Every character counts here: the host works a line out from the offsets, where there are any.
write_rows([]).
write_rows([Row|Rows]) :-
    (   Row = row(Line, Start, End, Term)
    ->  Format = "~w ~w ~k~n"
    ;   Row = spelt(Line, Start, End, Term),
        Format = "~w ~w ~s~n"
    ),
    ( End == 0 -> format(Format, [Line, 0, Term]) ; format(Format, [Start, End, Term]) ),
    write_rows(Rows).
