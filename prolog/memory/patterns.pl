/** <module> Clauses that match a pattern: for `forget`, `replace` and `without`

A pattern with no body matches facts only, and `Head :- _` matches rules as well. Matching is
unification, as in retract/1.
*/

:- module(hornbox_patterns,
          [ report_matches/1,           % +Request
            hide_matches/2              % +Module, +Text
          ]).
:- use_module(library(apply), [maplist/2, maplist/3]).
:- use_module(library(lists), [member/2]).
:- use_module(library(solution_sequences), [limit/2]).
:- use_module(canonical, [canonical_text/2, written_clause/3]).
:- use_module(clauses, [clause_head/2, is_fact/1]).
:- use_module('../protocol/host').
:- use_module(indexes, [report_new_indexes/1]).
:- use_module('../protocol/json_values', [data_term/2]).
:- use_module(memories).
:- use_module('../protocol/messages', [brief_text/3]).
:- use_module('../load/reader', [read_terms/4]).
:- use_module(stored, [stored_declaration/3]).
:- use_module('../solve/unknown', [near_own_predicate/3, unknown_message/3]).

%!  report_matches(+Request) is det.
%   Tells the host which stored clauses to remove. The view loses them too. With `keep`, only lists them.
report_matches(Request) :-
    get_time(Began),
    address_memory(Request, Module),
    request_patterns(Request, Module, Patterns),
    field(Request, most, infinite, Most),
    atom_field(Request, label, Label),
    (   field(Request, keep, true)
    ->  forall(( member(Pattern, Patterns), matching_clause(Module, Pattern, Clause) ),
               ( written_clause(Module, Clause, Term), canonical_text(Term, Text), emit(match, Text) ))
    ;   forall(member(Pattern, Patterns), report_pattern(Module, Label, Most, Pattern))
    ),
    report_new_indexes(Began).

request_patterns(Request, Module, Patterns) :-
    (   field(Request, data, Data)
    ->  maplist(data_term, Data, Patterns)
    ;   field(Request, text, Text),
        atom_field(Request, label, Label),
        read_terms(Label, Text, Module, Written),
        field(Request, widen, none, Widening),
        maplist(widened(Widening), Written, Patterns)
    ).

widened("key", Fact, Pattern), compound(Fact), compound_name_arity(Fact, Name, Arity), Arity > 1 =>
    functor(Head, Name, Arity),
    arg(1, Fact, Key),
    arg(1, Head, Key),
    Pattern = (Head :- _).
widened(Widening, Head, Pattern), Widening \== none, is_fact(Head) =>
    Pattern = (Head :- _).
widened(_, Written, Pattern) =>
    Pattern = Written.

report_pattern(Module, _, _, (:- Directive)) =>
    findall(Text,
            ( stored_declaration(Module, Stored, Place),
              \+ Stored \= Directive,
              must_be_stored(Place, Module, (:- Stored)),
              canonical_text((:- Stored), Text)
            ),
            Texts),
    emit(matches, object([group-declaration, texts-Texts])).
report_pattern(Module, Label, Most, Pattern) =>
    findall(Text, limit(Most, take_match(Module, Pattern, Text)), Texts),
    pattern_head(Pattern, Head),
    functor(Head, Name, Arity, _),
    emit(matches, object([group-object([clauses-object([name-Name, arity-Arity])]), texts-Texts])),
    (   Texts == [],
        ( Label \== replace ; looks_misspelt(Module, Name/Arity) )
    ->  warn_of_no_match(Module, Pattern)
    ;   true
    ).

%   The first write of a predicate has nothing to replace, and that is no mistake.
looks_misspelt(Module, Indicator) :-
    \+ own_predicate(Module, Indicator),
    near_own_predicate(Module, Indicator, _).

take_match(Module, Pattern, Text) :-
    matching_clause(Module, Pattern, Clause),
    written_clause(Module, Clause, Term),
    forall(clause_origin(Clause, file(Label, Line)), must_be_stored(file(Label, Line), Module, Term)),
    canonical_text(Term, Text),
    erase_clause(Clause).

must_be_stored(store, _, _).
must_be_stored(file(Label, Line), Module, Term) :-
    brief_text(Module, Term, Text),
    format(string(Message),
           "~w comes from ~w:~d, which Hornbox never rewrites. Edit that file, narrow the pattern, \c
            or hide the clause for one call with `without`. Nothing was changed.",
           [Text, Label, Line]),
    throw(hornbox_error(permission, Message, [line-Line])).

%!  hide_matches(+Module, +Text) is det.
hide_matches(Module, Text) :-
    read_terms(without, Text, Module, Patterns),
    maplist(hide(Module), Patterns).

hide(Module, Pattern) :-
    (   \+ matching_clause(Module, Pattern, _)
    ->  warn_of_no_match(Module, Pattern)
    ;   forall(matching_clause(Module, Pattern, Clause), erase_clause(Clause))
    ).

matching_clause(Module, Pattern, Clause) :-
    pattern_head(Pattern, Head),
    functor(Head, Name, Arity, _),
    own_predicate(Module, Name/Arity),
    clause(Module:Head, Body, Clause),
    body_matches(Pattern, Body, Module, Clause).

body_matches(Fact, Body, _, _), is_fact(Fact) =>
    Body == true.
body_matches((_ :- Wanted), Body, _, _), ( var(Wanted) ; \+ Wanted \= Body ) =>
    true.
body_matches(Rule, _, Module, Clause) =>
    written_clause(Module, Clause, Rule).

pattern_head(Pattern, Head) :-
    (   ( var(Pattern) ; Pattern = (Left :- _), var(Left) )
    ->  refuse(invalid_argument, "A pattern names its predicate, as in age(_, _). To empty a memory, \c
                                  `restore` it to revision 0.", [])
    ;   clause_head(Pattern, Head),
        (   ( Head = _:_ ; Head = (_, _) ; Head = (:- _) )
        ->  refuse(invalid_argument, "A pattern is a fact or a rule of this memory. End each pattern with \c
                                      a full stop, and name another memory with `memory`.", [])
        ;   true
        )
    ).

warn_of_no_match(Module, Pattern) :-
    pattern_head(Pattern, Head),
    functor(Head, Name, Arity, _),
    brief_text(Module, Pattern, Text),
    (   Head = Meant/Count,
        atom(Meant),
        integer(Count)
    ->  functor(Any, Meant, Count),
        brief_text(Module, Any, Shown),
        warn("Nothing matches ~w. A pattern is a term: `~w :- _` matches all its clauses.", [Text, Shown])
    ;   \+ own_predicate(Module, Name/Arity)
    ->  unknown_message(Module, Name/Arity, Unknown),
        warn("Nothing matches ~w. ~w", [Text, Unknown])
    ;   is_fact(Pattern),
        \+ \+ clause(Module:Head, _)
    ->  warn("No fact matches ~w. To match rules too, write `~w :- _`.", [Text, Text])
    ;   warn("Nothing matches ~w.", [Text])
    ).
