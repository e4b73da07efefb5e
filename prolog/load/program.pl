/** <module> The `program` of a call

Its clauses join the memory's own module, for this view only, and all its directives run. This is
not load_files/2, which would make the predicates static, replace the memory's clauses and carry on
after an error. It is also several times faster.
*/

:- module(hornbox_program,
          [ load_program/3              % +Module, +Label, +Text
          ]).
:- use_module(library(apply), [maplist/2]).
:- use_module(library(lists), [member/2]).
:- use_module(arithmetic, [note_source_text/1]).
:- use_module('../memory/clauses', [add_clause/3, clause_head/2, clause_indicator/2, is_fact/1]).
:- use_module(conditions, [must_be_closed/1, no_conditions/1, skipped_term/3]).
:- use_module('../protocol/errors', [at_line/3]).
:- use_module('../protocol/host', [warn/2]).
:- use_module(libraries, [preloaded_library/1]).
:- use_module('../memory/memories', [claim_predicate/2, memory_module/2]).
:- use_module('../protocol/messages', [brief_text/3]).
:- use_module('../solve/position', [call_noting_errors/1]).
:- use_module(reader).
:- use_module(static_code, [note_goal_to_run/1, note_unreadable_code/0]).
:- use_module('../memory/declarations', [declared_predicates/2]).

:- dynamic
    postponed/2,                        % Goal, file(Label, Line) of its initialization directive
    expanding/0.                        % Terms go through expand_term/2, which is slow

%!  load_program(+Module, +Label, +Text) is det.
load_program(Module, Label, Text) :-
    note_source_text(Text),
    open_text(Label, Text, Source),
    setup_call_cleanup(enter(Module, Source, Outer), load_source(Source), leave(Source, Outer)),
    forall(retract(postponed(Goal, file(From, Line))),
           at_line(From, Line, run_goal(Goal, file(From, Line)))),
    retractall(expanding).

%   Libraries such as CHR and PlUnit ask the system which file and module are being loaded.
enter(Module, Source, Outer) :-
    '$push_input_context'(load_file),
    source_label(Source, Label),
    source_stream(Source, Stream),
    set_stream(Stream, file_name(Label)),
    '$set_source_module'(Outer, Module).

leave(Source, Outer) :-
    '$set_source_module'(Outer),
    '$pop_input_context',
    close_source(Source).

load_source(Source) :-
    no_conditions(Conditions),
    repeat,
    '$current_source_module'(Module),
    next_term(Source, Module,
              [term_position(Position), singletons(Singletons), variable_names(Names)], Term),
    stream_position_data(line_count, Position, Line),
    source_label(Source, Label),
    (   Term == end_of_file
    ->  !,
        must_be_closed(Conditions),
        at_line(Label, Line, take_term(Term, Module, file(Label, Line)))
    ;   \+ at_line(Label, Line, skipped_term(Term, Module, Conditions)),
        warn_of_singletons(Source, Line, Singletons),
        b_setval('$variable_names', Names),
        b_setval('$term_position', Position),
        at_line(Label, Line, take_term(Term, Module, file(Label, Line))),
        fail
    ).

take_term(Term, Module, Origin) :-
    (   expanding,
        \+ subsumes_term((:- table(_)), Term)
    ->  expand_term(Term, Expanded),
        (   is_list(Expanded)
        ->  forall(member(Each, Expanded), take_expanded(Each, Origin))
        ;   take_expanded(Expanded, Origin)
        )
    ;   add_term(Term, Module, Origin)
    ).

take_expanded(Term, Origin) :-
    '$current_source_module'(Module),
    add_term(Term, Module, Origin).

add_term(end_of_file, _, _) =>
    true.
add_term('$source_location'(_, _):Term, Module, Origin) =>
    add_term(Term, Module, Origin).
add_term((:- Directive), Module, Origin) =>
    run_directive(Directive, Module, Origin).
add_term((?- Directive), Module, Origin) =>
    run_directive(Directive, Module, Origin).
add_term(Term, Module, Origin), user_clause(Term, Plain, Name/Arity), \+ current_predicate(user:Name/Arity) =>
    % Natively a program is loaded into user, so only a hook means anything by that name.
    add_term(Plain, Module, Origin).
add_term(Term, Module, Origin) =>
    clause_head(Term, Head),
    (   Head \= _:_,
        memory_module(_, Module)
    ->  origins(Term, Origin, Origins),
        add_clause(Module, Term, Origins)
    ;   add_foreign_clause(Module, Term)
    ),
    (   strip_module(Head, _, Plain),
        functor(Plain, Name, _, _),
        memberchk(Name, [term_expansion, goal_expansion])
    ->  start_expanding
    ;   true
    ).

user_clause(Term, Plain, Indicator) :-
    (   subsumes_term(user:_, Term)
    ->  Term = _:Plain
    ;   subsumes_term((user:_ :- _), Term),
        Term = (_:Head :- Body),
        Plain = (Head :- Body)
    ),
    clause_indicator(Plain, Indicator).

%   An explanation shows a rule with its variables' names.
origins(Term, Origin, Origins) :-
    (   \+ is_fact(Term),
        nb_current(hornbox_explaining, true),
        nb_current('$variable_names', Names)
    ->  Origins = [Origin, named(Term, Names)]
    ;   Origins = [Origin]
    ).

%   A hook of another module may be static, and only the compiler can add to it.
add_foreign_clause(Module, Term) :-
    note_unreadable_code,
    (   expanding
    ->  Clause = Term
    ;   expand_term(Term, Clause)
    ),
    clause_head(Clause, Head),
    strip_module(Module:Head, Owner, _),
    (   memory_module(_, Owner)
    ->  assertz(Module:Clause)
    ;   compile_aux_clauses(Clause)
    ).

start_expanding :-
    (   expanding
    ->  true
    ;   assertz(expanding)
    ).

run_directive(module(Name, Exports), Module, _) =>
    forall(member(op(Priority, Type, Operator), Exports), op(Priority, Type, Module:Operator)),
    (   current_module(Name)
    ->  true
    ;   set_module(Name:base(Module))
    ).
run_directive(initialization(Goal), Module, Origin) =>
    assertz(postponed(Module:Goal, Origin)).
run_directive(initialization(Goal, When), Module, Origin), When \== now =>
    assertz(postponed(Module:Goal, Origin)).
run_directive(encoding(_), _, _) =>
    true.
run_directive(include(File), Module, _) =>
    absolute_file_name(File, Path, [file_type(prolog), access(read)]),
    open(Path, read, Stream),
    file_source(Path, Stream, Source),
    setup_call_cleanup(enter(Module, Source, Outer), load_source(Source), leave(Source, Outer)).
run_directive(Directive, Module, Origin) =>
    (   memory_module(_, Module),
        declared_predicates(Directive, Indicators)
    ->  maplist(claim_predicate(Module), Indicators)
    ;   may_bring_expansions(Directive)
    ->  start_expanding
    ;   true
    ),
    run_goal(Module:Directive, Origin).

may_bring_expansions(Directive) :-
    compound(Directive),
    compound_name_arguments(Directive, Name, [File|_]),
    memberchk(Name, [use_module, ensure_loaded, consult, '[|]', ',', begin_tests, expects_dialect]),
    \+ ( subsumes_term(library(_), File),
         File = library(Library),
         preloaded_library(Library)
       ).

%   Scripts end in halt, which here ends only the directive.
run_goal(Module:Goal, file(Label, Line)) :-
    note_goal_to_run(Module:Goal),
    (   catch(call_noting_errors(Module:Goal),
              error(permission_error(call, sandboxed, halt/1), _),
              warn("~w:~d: halt ended this directive, and nothing else.", [Label, Line]))
    ->  true
    ;   brief_text(Module, Goal, Text),
        warn("~w:~d: the directive ~w failed.", [Label, Line, Text])
    ).
