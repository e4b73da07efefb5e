/** <module> The clauses that a ZPM memory holds, from its sources, a snapshot and a journal

This recovers the state that was meant, and not ZPM's own order of loading. Nothing is compiled
until the end, so a bad record costs only itself. Text in double quotes becomes a string.
*/

:- module(hornbox_journal,
          [ replay_journal/1            % +Request
          ]).
:- use_module(library(lists), [list_to_set/2, member/2]).
:- use_module('../load/clauses/canonical', [canonical_text/2]).
:- use_module('../load/clauses/clauses', [clause_head/2, clause_indicator/2, is_fact/1]).
:- use_module('../memory/declarations', [declared_predicates/2, is_declaration/1]).
:- use_module('../memory/errors/errors', [describe_error/4]).
:- use_module('../base/host').
:- use_module('../memory/memories', [address_memory/2]).
:- use_module('../base/reader', [read_terms/4]).
:- use_module('../load/clauses/stored', [add_stored/2]).

:- dynamic
    held/3,                             % Head, Clause, Place
    declared/1.                         % Directive

%!  replay_journal(+Request) is det.
%   Each of the request's `steps` has an `op`, a `text` and a `place`.
replay_journal(Request) :-
    address_memory(Request, Module),
    atom_field(Request, own_name, Own),
    field(Request, steps, Steps),
    forall(member(Step, Steps), take_step(Step, Own, Module)),
    findall(Directive, declared(Directive), Directives),
    list_to_set(Directives, Distinct),
    forall(member(Directive, Distinct), ( canonical_text((:- Directive), Text), emit(kept, object([text-Text])) )),
    forall(( held(_, Clause, Place), \+ is_marker(Clause) ), or_skip(Place, report_clause(Module, Clause))).

take_step(Step, Own, Module) :-
    atom_field(Step, op, Operation),
    field(Step, text, Text),
    field(Step, place, Place),
    or_skip(Place, step(Operation, Text, Place, Own, Module)).

:- meta_predicate or_skip(+, 0).

or_skip(Place, Goal) :-
    catch(Goal, Ball, ( describe_error(Ball, _, Message, _), skip(Place, Message) )).

skip(Place, Reason) :-
    split_string(Reason, "\n", "", [FirstLine|_]),
    format(string(Text), "~w: ~w", [Place, FirstLine]),
    emit(skipped, Text).

step(Kind, Text, Label, Own, Module), memberchk(Kind, [source, snapshot]) =>
    open_string(Text, Stream),
    repeat,
    catch(read_term(Stream, Term, [module(Module), term_position(Position)]), error(syntax_error(What), Where), true),
    (   nonvar(What)
    ->  arg(2, Where, Line),
        format(string(Place), "~w:~d", [Label, Line]),
        format(string(Reason), "syntax error (~w)", [What]),
        skip(Place, Reason),
        fail
    ;   Term == end_of_file
    ->  !,
        close(Stream)
    ;   stream_position_data(line_count, Position, Line),
        format(string(Place), "~w:~d", [Label, Line]),
        or_skip(Place, file_term(Term, Kind, Label-Place, Own, Module)),
        fail
    ).
step(Operation, Text, Place, Own, Module) =>
    read_terms(record, Text, Module, Terms),
    forall(member(Term, Terms), ( unprefixed(Term, Own, Clause), record(Operation, Clause, Place) )).

file_term((:- module(_, _)), _, _, _, _) =>
    true.
file_term((:- Directive), Kind, Label-_, _, Module), is_declaration(Directive) =>
    (   declared_predicates(Directive, Indicators)
    ->  forall(( Kind == snapshot, member(Name/Arity, Indicators), functor(Head, Name, Arity) ),
               forall(( clause(held(Head, _, From), true, Held), \+ sub_string(From, 0, _, _, Label) ), erase(Held)))
    ;   Indicators = []
    ),
    (   member(Name/Arity, Indicators),
        functor(Head, Name, Arity),
        is_marker(Head)
    ->  true
    ;   add_stored(Module, (:- Directive)),
        assertz(declared(Directive))
    ).
file_term((:- Directive), _, _, _, _) =>
    refuse(invalid_argument, "the directive ~q is not a declaration", [Directive]).
file_term(Term, _, _-Place, Own, _) =>
    unprefixed(Term, Own, Clause),
    record(assert, Clause, Place).

%   Version 0.4.0 wrote the memory's name before a clause, where it binds to a rule's head only.
unprefixed(Prefix:Term, Own, Clause), Prefix == Own =>
    unprefixed(Term, Own, Clause).
unprefixed((Prefix:Head :- Body), Own, Clause), Prefix == Own =>
    Clause = (Head :- Body).
unprefixed((Head :- true), _, Clause) =>
    Clause = Head.
unprefixed(Term, _, Clause) =>
    Clause = Term.

record(assert, Clause, Place) =>
    clause_head(Clause, Head),
    assertz(held(Head, Clause, Place)).
record(retract, Clause, Place) =>
    clause_head(Clause, Head),
    (   retract(held(Head, Clause, _))
    ->  true
    ;   skip(Place, "this retract matches no clause")
    ).
record(retractall, Pattern, _) =>
    clause_head(Pattern, Head),
    retractall(held(Head, _, _)).

is_marker(Clause) :-
    clause_indicator(Clause, Indicator),
    memberchk(Indicator, [tms_justification/2, zpm_source/2, portray/1]).

report_clause(Module, Clause) :-
    (   clause_indicator(Clause, (:)/2)
    ->  refuse(permission, "the clause belongs to another module", [])
    ;   add_stored(Module, Clause)
    ),
    canonical_text(Clause, Text),
    findall(Name, marked(tms_justification, Clause, Name), Assumptions),
    findall(Name, marked(zpm_source, Clause, Name), Sources),
    emit(kept, object([text-Text, assumptions-Assumptions, sources-Sources])).

marked(Marker, Fact, Name) :-
    is_fact(Fact),
    copy_term(Fact, Marked),
    Head =.. [Marker, Marked, Value],
    held(Head, _, _),
    format(string(Name), "~w", [Value]).
