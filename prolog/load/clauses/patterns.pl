/** <module> Clauses that match a pattern: for `forget`, `replace` and `without`

A pattern with no body matches facts only, and `Head :- _` matches rules as well. Matching is
unification, as in retract/1. A remembered clause is removed from the store. A loaded one stays in
its file, and the store keeps the pattern as a change that is laid over that file.
*/

:- module(hornbox_patterns,
          [ report_matches/1,           % +Request
            report_file_matches/1,      % +Request
            hide_matches/2,             % +Home, +Text
            hide_in_file/4,             % +File, +Module, +Pattern, +Most
            matching_spelling/3,        % +Module, +Pattern0, -Pattern
            has_hidden_clauses/0,
            report_hiding/4,            % +File, +Change, +Clauses, +Module
            has_equal_clause/3,         % +Module, +Term, -Clause
            note_unneeded/2,            % +Module, +Term
            drop_unneeded/2             % +Module, +Term
          ]).
:- use_module(library(apply), [maplist/2, maplist/3, partition/4]).
:- use_module(library(lists), [member/2]).
:- use_module(library(pairs), [group_pairs_by_key/2, pairs_keys/2]).
:- use_module(library(solution_sequences), [limit/2]).
:- use_module(library(terms), [mapargs/3]).
:- use_module(canonical).
:- use_module(clauses, [clause_head/2, clause_indicator/2, clause_module/4, is_fact/1]).
:- use_module('../../memory/declarations', [stored_declaration/3]).
:- use_module('../../base/hint_events', [give_found_hints/1, hint_about/2]).
:- use_module('../../base/host').
:- use_module('../../memory/indexes', [report_new_indexes/1]).
:- use_module('../../base/json_values', [data_term/2]).
:- use_module(literals, [has_spellings/1, stored_text/3, take_stored_text/3]).
:- use_module('../../memory/memories', [address_memory/2, module_home/2]).
:- use_module('../../base/messages', [brief_text/3, shortened/3]).
:- use_module('../../base/notation', [is_exact_notation/0]).
:- use_module('../../memory/origins').
:- use_module('../../memory/owners', [named_module/3, note_matched/2, own_module/3]).
:- use_module('../../memory/predicates', [emptied_predicate/2, memory_predicate/3, own_predicate/2]).
:- use_module('../../memory/aliases', [written_name/2]).
:- use_module('../../base/reader', [read_named_terms/4]).
:- use_module('../../memory/tables/cells', [equal_number/2]).
:- use_module('../../memory/tables/decisions', [is_decision_file/1]).
:- use_module('../../memory/tables/forgetting', [forgotten_rows/4, is_table_file/1]).
:- use_module('../../analyse/rows', [as_written/2, row_pattern/3]).
:- use_module(schema, [clause_text/3]).
:- use_module('../../memory/tables/served', [count_rows/3, hide_rows/2, numbered_row/4, stub_body/3]).
:- use_module(source_text, [source_clause/5]).
:- use_module('../../memory/errors/unknown_predicates', [near_own_predicate/3, unknown_message/3]).
:- use_module('../../memory/tables/own_clauses', [own_clause/3, served_part/4]).

:- dynamic
    has_hidden_clauses/0,
    unneeded/3.                         % Head, Module, a remembered clause that is left out since a source has it

%!  report_matches(+Request) is det.
%   Tells the host which stored clauses to remove. The view loses them too. With `keep`, only lists them.
report_matches(Request) :-
    get_time(Began),
    address_memory(Request, Home),
    request_patterns(Request, Home, Patterns),
    field(Request, most, infinite, Most),
    atom_field(Request, label, Label),
    (   field(Request, keep, true)
    ->  forall(( member(Given, Patterns), placed(Home, Given, Module, Pattern), matching_clause(Module, Pattern, Clause) ),
               list_match(Module, Clause))
    ;   forall(member(Pattern, Patterns), report_pattern(Home, Label, Most, Pattern))
    ),
    report_new_indexes(Began).

%!  report_file_matches(+Request) is det.
%   As report_matches/1, for all the clauses of the file at `path`.
report_file_matches(Request) :-
    address_memory(Request, Home),
    atom_field(Request, path, File),
    forall(setof(Clause, clause_of_file(Home, File, Module, Clause), Clauses),
           report_hiding(File, hide(File), Clauses, Module)).

clause_of_file(Home, File, Module, Clause) :-
    memory_predicate(Home, Module, Name/Arity),
    functor(Head, Name, Arity),
    own_clause(Module:Head, _, Clause),
    clause_file(Clause, File, _).

list_match(Module, Clause) :-
    stored_term(Module, Clause, Term),
    stored_text(Module, Term, Text),
    emit(match, Text),
    forall(clause_place(Clause, Place), emit(match_source, Place)).

request_patterns(Request, Home, Patterns) :-
    (   field(Request, data, Data)
    ->  maplist(data_term, Data, Patterns)
    ;   field(Request, text, Text),
        atom_field(Request, label, Label),
        read_patterns(Label, Text, Home, Written),
        field(Request, widen, none, Widening),
        maplist(widened(Widening), Written, Patterns)
    ).

read_patterns(Label, Text, Home, Patterns) :-
    read_named_terms(Label, Text, Home, Read),
    findall(Pattern-Names,
            ( member(Given-Names, Read), ( is_list(Given) -> member(Written, Given) ; Written = Given ), row_pattern(Home, Written, Pattern) ),
            Named),
    findall(Hint,
            ( member(Given-Names, Named),
              Given \= (:- _),
              placed(Home, Given, Module, Pattern),
              hint_about(pattern(Label, Module, Pattern, Names), Hint)
            ),
            Hints),
    give_found_hints(Hints),
    pairs_keys(Named, Patterns).

widened("key", Fact, Pattern), compound(Fact), compound_name_arity(Fact, Name, Arity), Arity > 1 =>
    functor(Head, Name, Arity),
    arg(1, Fact, Key),
    arg(1, Head, Key),
    Pattern = (Head :- _).
widened(Widening, Head, Pattern), Widening \== none, is_fact(Head) =>
    Pattern = (Head :- _).
widened(_, Written, Pattern) =>
    Pattern = Written.

report_pattern(Home, _, _, (:- Directive)) =>
    findall(Place-Stored,
            ( module_home(Module, Home), stored_declaration(Module, Stored, Place), \+ Stored \= Directive ),
            Found),
    findall(Text, ( member(store-Stored, Found), take_stored_text(Home, (:- Stored), Text) ), Texts),
    emit(matches, object([group-declaration, texts-Texts])),
    forall(limit(5, member(_-Stored, Found)), report_removed(Home, (:- Stored))),
    forall(member(file(File, Line)-Stored, Found),
           ( must_be_stored(File, Line, Home, (:- Stored)),
             report_hiding(File, hide_declaration(File, Stored), [], Home)
           )).
report_pattern(Home, Label, Most, Given) =>
    placed_and_spelt(Home, Given, Module, Pattern),
    clause_indicator(Pattern, Indicator),
    findall(Clause, matching_clause(Most, Module, Pattern, Clause), Clauses),
    findall(Table-File, matching_table(Most, Module, Pattern, Table, File), Tables),
    forall(limit(5, ( member(Clause, Clauses), written_clause(Module, Clause, Term)
                    ; member(Table-_, Tables), clause_head(Pattern, Term), numbered_row(Table, Term, _, _)
                    )),
           report_removed(Module, Term)),
    partition(is_loaded, Clauses, Loaded, Remembered),
    report_remembered(Module, Indicator, Remembered),
    report_loaded(Module, Pattern, Most, Loaded),
    maplist(report_served(Module, Pattern), Tables),
    maplist(erase_clause, Clauses),
    (   Clauses-Tables \== []-[]
    ->  note_matched(Module, Indicator)
    ;   ( Label \== replace ; looks_misspelt(Module, Indicator) )
    ->  warn_of_no_match(Module, Pattern)
    ;   true
    ).

report_removed(Module, Term) :-
    clause_text(Module, Term, Text),
    shortened(Text, 500, Short),
    emit(removed, Short).

is_loaded(Clause) :-
    clause_file(Clause, _, _).

report_remembered(Module, Indicator, Clauses) :-
    findall(Term, ( member(Clause, Clauses), stored_term(Module, Clause, Term) ), Terms),
    report_stored(matches, Module, Indicator, Terms).

%   The store keeps the clauses that name a module as one predicate.
report_stored(Event, Module, Indicator, Terms) :-
    partition(subsumes_term(_:_), Terms, Qualified, Plain),
    forall(( Name/Arity-Group = Indicator-Plain ; Qualified \== [], Name/Arity-Group = (:)/2-Qualified ),
           ( stored_texts(Module, Group, Texts),
             emit(Event, object([group-object([clauses-object([name-Name, arity-Arity])]), texts-Texts]))
           )).

stored_texts(Module, Terms, Texts) :-
    (   module_home(Module, Home),
        has_spellings(Home)
    ->  maplist(take_stored_text(Module), Terms, Texts)
    ;   with_plain_flags(findall(Text, ( member(Term, Terms), format(string(Text), "~k", [Term]) ), Texts))
    ).

report_loaded(_, _, _, []) =>
    true.
report_loaded(Module, Pattern, Most, Clauses) =>
    findall(File-Clause, ( member(Clause, Clauses), clause_file(Clause, File, _) ), Pairs),
    keysort(Pairs, Sorted),
    group_pairs_by_key(Sorted, Files),
    forall(member(File-[First|More], Files),
           ( clause_file(First, _, Line),
             written_clause(Module, First, Term),
             must_be_stored(File, Line, Module, Term),
             written_name(Module, Named),
             report_hiding(File, hide(File, Named, Pattern, Most), [First|More], Module)
           )),
    % These were remembered too, and must not come back when the file lets go of them.
    findall(Stored,
            ( \+ \+ unneeded(_, Module, _),
              member(Clause, Clauses),
              written_clause(Module, Clause, Term),
              take_unneeded(Module, Term, Stored)
            ),
            Unneeded),
    clause_indicator(Pattern, Indicator),
    report_stored(unneeded, Module, Indicator, Unneeded).

report_served(Module, Pattern, Table-File) :-
    clause_head(Pattern, Head),
    count_rows(Table, Head, Count),
    findall(Head, limit(1000, numbered_row(Table, Head, _, _)), Rows),
    forgotten_rows(File, Count, Rows, Hidden),
    written_name(Module, Named),
    emit_hiding(File, hide(File, Named, Pattern, infinite), Hidden),
    findall(Stored, ( unneeded(Head, Module, _), once(numbered_row(Table, Head, _, _)), take_unneeded(Module, Head, Stored) ), Unneeded),
    clause_indicator(Pattern, Indicator),
    report_stored(unneeded, Module, Indicator, Unneeded),
    hide_rows(Table, Head).

%!  report_hiding(+File, +Change, +Clauses, +Module) is det.
%   Asks the host to lay Change over File, which takes those Clauses away.
report_hiding(File, Change, Clauses, Module) :-
    findall(Term, ( member(Clause, Clauses), written_clause(Module, Clause, Term) ), Terms),
    (   is_table_file(File)
    ->  length(Terms, Count),
        forgotten_rows(File, Count, Terms, Hidden)
    ;   maplist(fingerprint, Terms, Hidden)
    ),
    emit_hiding(File, Change, Hidden).

emit_hiding(File, Change, Hidden) :-
    canonical_text((:- Change), Text),
    file_label(File, Label),
    functor(Change, Group, _),
    emit(hiding, object([group-Group, label-Label, canonical-Text, hidden-Hidden])).

%   The first write of a predicate has nothing to replace, and that is no mistake.
looks_misspelt(Module, Indicator) :-
    \+ is_known(Module, Indicator),
    near_own_predicate(Module, Indicator, _).

is_known(Module, Indicator) :-
    once(( own_predicate(Module, Indicator) ; emptied_predicate(Module, Indicator) )).

must_be_stored(File, Line, Module, Term) :-
    (   is_decision_file(File)
    ->  place_text(File, Line, Place),
        refuse(permission, "That is part of the decision table at ~w. Edit the file and load it again, or forget it as a `source`. \c
                            Nothing was changed.", [Place])
    ;   is_stored_file(File)
    ->  true
    ;   brief_text(Module, Term, Text),
        place_text(File, Line, Place),
        format(string(Message),
               "~w comes from ~w, which Hornbox never rewrites. Narrow the pattern, edit that file \c
                (unless the store is shared), or hide the clause for one call with `without`. Nothing was changed.",
               [Text, Place]),
        throw(hornbox_error(permission, Message, [line-Line]))
    ).

%!  hide_matches(+Home, +Text) is det.
hide_matches(Home, Text) :-
    read_patterns(without, Text, Home, Patterns),
    maplist(hide(Home), Patterns).

hide(Home, Given) :-
    placed_and_spelt(Home, Given, Module, Pattern),
    (   \+ matching_clause(Module, Pattern, _)
    ->  warn_of_no_match(Module, Pattern)
    ;   hide_in_file(_, Module, Pattern, infinite),
        clause_indicator(Pattern, Indicator),
        note_matched(Module, Indicator)
    ).

placed_and_spelt(Home, Given, Module, Pattern) :-
    placed(Home, Given, Module, Placed),
    ( is_exact_notation -> matching_spelling(Module, Placed, Pattern) ; Pattern = Placed ).

%!  matching_spelling(+Module, +Pattern0, -Pattern) is det.
%   Where Pattern0 matches nothing, Pattern may have floats for its decimals, or the reverse: a column may
%   hold floats, and a memory may have turned exact or plain since a stored pattern was.
matching_spelling(Module, Pattern0, Pattern) :-
    (   \+ matching_clause(Module, Pattern0, _),
        limit(1024, respelt(Pattern0, Other)),
        \+ \+ matching_clause(Module, Other, _)
    ->  Pattern = Other
    ;   Pattern = Pattern0
    ).

respelt(Term, Other), number(Term) =>
    ( integer(Term) -> ( Other = Term ; equal_number(Term, Other) ) ; ( equal_number(Term, Other) ; Other = Term ) ).
respelt(Term, Other), compound(Term) =>
    mapargs(respelt, Term, Other).
respelt(Term, Other) =>
    Other = Term.

%!  hide_in_file(?File, +Module, +Pattern, +Most) is det.
%   With no File, wherever the clauses came from.
hide_in_file(File, Module, Pattern, Most) :-
    forall(\+ has_hidden_clauses, assertz(has_hidden_clauses)),
    ( Most == infinite -> Matching = matching_clause(infinite) ; Matching = matching_clause ),
    forall(limit(Most, ( call(Matching, Module, Pattern, Clause), ( var(File) -> true ; clause_file(Clause, File, _) ) )),
           erase_clause(Clause)),
    forall(( matching_table(Most, Module, Pattern, Table, File), clause_head(Pattern, Head) ), hide_rows(Table, Head)).

%   A served table may lose millions of rows, so they are not taken one by one unless their number is limited.
matching_clause(infinite, Module, Pattern, Clause) =>
    own_head(Module, Pattern, Head),
    own_clause(Module:Head, Compiled, Clause),
    \+ stub_body(Compiled, _, _),
    ( Compiled == true -> Body = true ; as_written(Compiled, Body) ),
    body_matches(Pattern, Body, Module, Clause).
matching_clause(Most, Module, Pattern, Clause) =>
    limit(Most, matching_clause(Module, Pattern, Clause)).

matching_table(infinite, Module, Pattern, Table, File) :-
    own_head(Module, Pattern, Head),
    \+ \+ ( is_fact(Pattern) ; Pattern = (_ :- true) ),
    served_part(Module, Head, Table, File),
    \+ \+ numbered_row(Table, Head, _, _).

own_head(Module, Pattern, Head) :-
    clause_head(Pattern, Head),
    functor(Head, Name, Arity, _),
    own_predicate(Module, Name/Arity).

matching_clause(Module, Pattern, Clause) :-
    own_head(Module, Pattern, Head),
    clause(Module:Head, Body, Clause),
    body_matches(Pattern, Body, Module, Clause).

body_matches(Fact, Body, _, _), is_fact(Fact) =>
    Body == true.
body_matches((_ :- Wanted), Body, _, _), ( var(Wanted) ; \+ Wanted \= Body ) =>
    true.
body_matches(Rule, _, Module, Clause) =>
    % A grammar rule may have been compiled to a fact.
    once(( written_clause(Module, Clause, Rule) ; source_clause(Module, Clause, Source, _, _), Source = Rule )).

%!  has_equal_clause(+Module, +Term, -Clause) is nondet.
has_equal_clause(Module, Term, Clause) :-
    copy_term(Term, Copy),
    clause_head(Copy, Head),
    clause(Module:Head, _, Clause),
    written_clause(Module, Clause, Written),
    Written =@= Term.

%!  note_unneeded(+Module, +Stored) is det.
note_unneeded(Module, Stored) :-
    clause_module(Module, Stored, _, Term),
    clause_head(Term, Head),
    assertz(unneeded(Head, Module, Stored)).

%!  drop_unneeded(+Module, +Term) is semidet.
drop_unneeded(Module, Term) :-
    take_unneeded(Module, Term, _).

take_unneeded(Module, Term, Stored) :-
    copy_term(Term, Copy),
    clause_head(Copy, Head),
    clause(unneeded(Head, Module, _), true, Noted),
    clause(unneeded(_, _, Stored), true, Noted),
    clause_module(Module, Stored, _, Plain),
    Plain =@= Term,
    !,
    erase(Noted).

%   Pattern is Given without its module, and Module has the clauses that it means.
placed(Home, Given, Module, Pattern) :-
    clause_module([], Given, Qualifier, Pattern),
    (   ( var(Pattern) ; Pattern = (Left :- _), var(Left) )
    ->  refuse(invalid_argument, "A pattern names its predicate, as in age(_, _). To empty a memory, \c
                                  `restore` it to revision 0.", [])
    ;   clause_indicator(Pattern, Indicator),
        \+ memberchk(Indicator, [(:)/2, (',')/2, (:-)/1]),
        (   Qualifier == []
        ->  named_module(Home, Indicator, Module)
        ;   own_module(Home, Qualifier, Module)
        )
    ->  true
    ;   refuse(invalid_argument, "A pattern is one fact or rule of this memory, and can have no condition. To remove only \c
                                  some facts, find them with `query`, and give each with a full stop after it. Name another \c
                                  memory with `memory`.", [])
    ).

warn_of_no_match(Module, Pattern) :-
    clause_head(Pattern, Head),
    functor(Head, Name, Arity, _),
    brief_text(Module, Pattern, Text),
    (   Head = Meant/Count,
        atom(Meant),
        integer(Count)
    ->  functor(Any, Meant, Count),
        brief_text(Module, Any, Shown),
        warn("Nothing matches ~w. A pattern is a term: `~w :- _` matches all its clauses.", [Text, Shown])
    ;   \+ is_known(Module, Name/Arity)
    ->  unknown_message(Module, Name/Arity, Unknown),
        warn("Nothing matches ~w. ~w", [Text, Unknown])
    ;   is_fact(Pattern),
        own_predicate(Module, Name/Arity),
        \+ \+ clause(Module:Head, _)
    ->  warn("No fact matches ~w. To match rules too, write `~w :- _`.", [Text, Text])
    ;   warn("Nothing matches ~w.", [Text])
    ).
