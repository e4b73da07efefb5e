/** <module> The `query` request: solutions, a page at a time

A full page makes query/1 succeed, which pauses the guest with the goal's choice points intact. The
next run backtracks into it. Nothing is computed ahead, so a slow solution never costs earlier ones.
*/

:- module(hornbox_solve,
          [ query/1,                    % +Request
            answer_text/5,              % +Module, +Style, +Bindings, +Truth, -Text
            generations/1,              % -Generations
            solution/3                  % :Goal, -Truth, -Last
          ]).
:- use_module(library(lists), [append/3]).
:- use_module(library(occurs), [sub_term/2]).
:- use_module(answers, [answer_json/4, page_size/1]).
:- use_module('../base/hint_events', [give_hints/1, give_last_hints/1, hint_about/2, notice/1]).
:- use_module('../base/host').
:- use_module('../memory/indexes', [report_new_indexes/1]).
:- use_module('../memory/memories', [module_home/2]).
:- use_module('../memory/errors/position', [call_noting_errors/1]).
:- use_module(what_if, [lay_over_memory/2, request_goal/4]).
:- use_module(shared_tables, [begin_sharing/1, drop_kept_tables/0]).
:- use_module(stray_modules, [warn_of_stray_modules/0]).
:- use_module(plans/obstacles, [warn_of_obstacle/1]).
:- use_module(plans/switching, [at_best_speed/3, at_best_speed/5]).

:- meta_predicate
    solution(0, -, -).

% page(Room, Characters, Status, Generations, Began, Which) is changed in place: the answers and characters
% that still fit, the best truth value so far, the state of the memories when last warned about, the
% time when the page was opened, and `first` until a page has had its hints.

%!  query(+Request) is nondet.
query(Request) :-
    lay_over_memory(Request, Module),
    request_goal(Request, Module, Goal, Bindings),
    (   atom_field(Request, values, Style)
    ->  true
    ;   Style = text
    ),
    generations(Generations),
    duplicate_term(page(0, 0, false, Generations, 0, first), Page),
    open_page(Request, Page),
    ( passing_setting(Goal, Setting) -> warn_of_setting(Setting), drop_kept_tables ; begin_sharing(Request) ),
    (   field(Request, paused, true),
        ( close_page(Page) ; reopen_page(Page), fail )
    ;   solution(at_best_speed(some, Bindings, Module:Goal), Truth, Last),
        answer_text(Module, Style, Bindings, Truth, Text),
        notice(answer(Bindings, Text)),
        offer(Text, Truth, Last, Page)
    ;   close_page(Page),
        forall(arg(6, Page, first), ( arg(3, Page, Status), give_last_hints(hint_about(outcome(Status))) )),
        fail
    ).

%!  solution(:Goal, -Truth, -Last) is nondet.
%   Truth is `true` or `undefined`. Last is `true` when Goal left no choice point.
solution(Goal, Truth, Last) :-
    prolog_current_choice(Before),
    call_delays(call_noting_errors(Goal), Condition),
    prolog_current_choice(After),
    notrace,
    (   Before == After
    ->  Last = true
    ;   Last = false
    ),
    (   strip_module(Condition, _, true)
    ->  Truth = true
    ;   Truth = undefined
    ).

%!  answer_text(+Module, +Style, +Bindings, +Truth, -Text) is det.
%   Text is the event.
answer_text(Module, Style, Bindings, Truth, Text) :-
    answer_json(Module, Style, Bindings, Values),
    (   Truth == true
    ->  Pairs = Values
    ;   append(Values, ['_truth'-undefined], Pairs)
    ),
    event_text(answer, object(Pairs), Text).

offer(Text, Truth, Last, Page) :-
    string_length(Text, Length),
    arg(2, Page, Characters),
    (   Length > Characters,
        \+ page_size(Characters)
    ->  (   pause(Page)
        ;   reopen_page(Page),
            deliver(Text, Truth, Last, Page)
        )
    ;   deliver(Text, Truth, Last, Page)
    ).

deliver(Text, Truth, Last, Page) :-
    emit_text(Text),
    Page = page(Room0, Characters0, Status, _, _, _),
    string_length(Text, Length),
    Room is Room0 - 1,
    Characters is Characters0 - Length,
    nb_setarg(1, Page, Room),
    nb_setarg(2, Page, Characters),
    (   Status == true
    ->  true
    ;   nb_setarg(3, Page, Truth)
    ),
    Room =< 0,
    Last == false,
    (   pause(Page)
    ;   reopen_page(Page),
        fail
    ).

pause(Page) :-
    forall(arg(6, Page, first), give_hints(hint_about(outcome(paused)))),
    nb_setarg(6, Page, later),
    close_page(Page).

open_page(Request, Page) :-
    field(Request, limit, 20, Limit),
    page_size(Characters),
    nb_setarg(1, Page, Limit),
    nb_setarg(2, Page, Characters),
    get_time(Began),
    nb_setarg(5, Page, Began).

reopen_page(Page) :-
    forget_warnings,
    read_request(Request),
    open_page(Request, Page).

close_page(Page) :-
    flush_output(user_output),
    Page = page(_, _, Status, Before, Began, _),
    generations(Now),
    (   Now == Before
    ->  true
    ;   nb_setarg(4, Page, Now),
        tool_advice("`remember` and `forget` make lasting changes", "Edit the program to make a lasting change", Advice),
        warn("What the goal asserted or retracted ends with this call. ~w.", [Advice])
    ),
    warn_of_stray_modules,
    report_new_indexes(Began),
    warn_of_obstacle(Began),
    emit(status, Status).

%!  generations(-Generations) is det.
%   Differs after any change to a memory's clauses.
generations(Generations) :-
    findall(Generation,
            ( module_home(Module, _),
              module_property(Module, last_modified_generation(Generation))
            ),
            Generations).

%   A shared table is completed without the goal's settings, so such a goal completes its own.
passing_setting(Goal, Name/Arity) :-
    sub_term(Part, Goal),
    compound(Part),
    compound_name_arity(Part, Name, Arity),
    setting(Name/Arity),
    !.

warn_of_setting(Setting) :-
    warn("What ~q changes ends with this call.", [Setting]).

setting(op/3).
setting(set_prolog_flag/2).
setting(nb_setval/2).
setting(use_module/1).
setting(consult/1).
setting(abolish/1).
setting(recorda/2).
setting(recordz/2).
