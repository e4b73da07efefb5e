/** <module> Running the directives of a file or a `program` */

:- module(hornbox_directives,
          [ run_directive/3,            % +Module:Goal, +File, +Line
            loads_files/1               % @Directive
          ]).
:- use_module(compiling, [join_predicate/2]).
:- use_module('../memory/declarations', [declare_ours/3, declared_predicates/2, is_our_declaration/1, is_own_goal/2]).
:- use_module('../engine/interception', [intercept/3]).
:- use_module('../memory/memories', [loading/2]).
:- use_module('../base/messages', [brief_text/3]).
:- use_module(load_errors).
:- use_module('../memory/origins', [is_own_file/1]).
:- use_module('../memory/errors/position', [call_noting_errors/1]).
:- use_module(progress, [was_stopped/3, watched_directive/3]).
:- use_module('../memory/writes', [in_directive/2]).
:- use_module('../engine/compiler', [run_declaration/2, source_module/1]).
:- use_module('../engine/tabling', [is_table_set_up/1]).

%!  run_directive(+Goal, +File, +Line) is det.
run_directive(Module:Goal, File, Line) :-
    (   strip_module(Module:Goal, Inner, Directive),
        is_our_declaration(Directive),
        \+ is_own_goal(Inner, Directive)
    ->  attempt(declare_ours(Inner, Directive, define_empty), Module:Goal, File, Line)
    ;   only_declares(Goal)
    ->  attempt(run_declaration(Module, Goal), Module:Goal, File, Line)
    ;   loading(_, program)
    ->  attempt(with_own_messages(call_noting_errors(Module:Goal)), Module:Goal, File, Line)
    ;   was_stopped(File, Line, Why)
    ->  brief_text(Module, Goal, Text),
        mishap(skipped, File, Line, "the directive ~w is skipped. ~w", [Text, Why])
    ;   attempt(watched_directive(File, Line, in_directive(file(File, Line), call_noting_errors(Module:Goal))),
                Module:Goal, File, Line)
    ).

define_empty(Module, Indicator) :-
    join_predicate(Module, Indicator),
    discontiguous(Module:Indicator).

%   These run none of the user's goals.
only_declares(Goal) :-
    callable(Goal),
    (   loads_files(Goal)
    ;   functor(Goal, Name, _, _),
        memberchk(Name, [ dynamic, discontiguous, multifile, thread_local, volatile, non_terminal, op, style_check,
                          set_prolog_flag, create_prolog_flag, export, import ])
    ;   declared_predicates(Goal, _)
    ;   Goal = initialization(_)
    ;   Goal = initialization(_, _)
    ),
    !.

%!  loads_files(@Directive) is semidet.
loads_files(Directive) :-
    compound(Directive),
    compound_name_arity(Directive, Name, _),
    memberchk(Name, [use_module, ensure_loaded, consult, '[|]', load_files, reexport, autoload, include]).

:- meta_predicate attempt(0, +, +, +).

attempt(Run, Module:Goal, File, Line) :-
    (   catch(Run, Exception, true)
    ->  (   var(Exception)
        ->  rethrow_if_ended
        ;   subsumes_term(error(permission_error(call, sandboxed, halt/1), _), Exception)
        ->  mishap(loading, File, Line, "halt ended this directive, and nothing else.", [])
        ;   brief_text(Module, Goal, Text),
            format(string(What), "the directive ~w", [Text]),
            skip_after(What, File, Line, Exception)
        )
    ;   rethrow_if_ended,
        brief_text(Module, Goal, Text),
        (   loading(_, program)
        ->  mishap(loading, File, Line, "the directive ~w failed.", [Text])
        ;   mishap(skipped, File, Line, "the directive ~w failed, so the rest of it is skipped.", [Text])
        )
    ).

is_ours(File) :-
    loading(_, _),
    is_own_file(File).

directive_here(Goal, File, Line) :-
    source_module(Module),
    run_directive(Module:Goal, File, Line).

initialise(Goal, File, Line) :-
    strip_module(user:Goal, Module, Plain),
    note_place(File, Line),
    (   is_table_set_up(Plain)
    ->  attempt(Module:Plain, Module:Plain, File, Line)
    ;   run_directive(Module:Plain, File, Line)
    ).

:- intercept(step(run_directive(Goal)), Original,
             (   source_location(File, Line),
                 hornbox_directives:is_ours(File)
             ->  hornbox_directives:directive_here(Goal, File, Line)
             ;   Original
             )).
:- intercept(step(run_initialization(Goal, Context)), Original,
             (   nonvar(Context),
                 Context = File:Line,
                 hornbox_directives:is_ours(File)
             ->  hornbox_directives:initialise(Goal, File, Line)
             ;   Original
             )).
