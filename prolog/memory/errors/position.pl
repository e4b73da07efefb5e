/** <module> Where a goal is

At a limit the shim raises a signal, and the handler here says what was running. For an uncaught
error, a hook notes the caller's clauses before the stack is unwound.
*/

:- module(hornbox_position,
          [ call_noting_errors/1,       % :Goal
            thrown_from/1,              % -Sentence
            note_innermost_caller/2,    % +Indicator, +Place
            running_clauses/1,          % -Clauses
            was_thrown_within/1         % +Module:Indicator
          ]).
:- use_module(library(apply), [maplist/3]).
:- use_module(library(lists), [member/2, list_to_set/2]).
:- use_module(library(solution_sequences), [limit/2]).
:- use_module('../../base/host', [emit/2]).
:- use_module('../memories', [memory_module/2, module_home/2]).
:- use_module('../origins', [clause_place/2]).

:- meta_predicate
    call_noting_errors(0).

:- multifile
    limit_hints/2.                      % The predicates on the stack, hints as JSON

:- on_signal(usr1, _, report_position).

report_position(_Signal) :-
    prolog_current_frame(Frame),
    prolog_frame_attribute(Frame, level, Depth),
    findall(Own, limit(30, own_frame(Frame, Own)), Frames),
    (   position_text(Frames, Depth, Text)
    ->  emit(position, object([depth-Depth, text-Text]))
    ;   true
    ),
    findall(Predicate, ( member(Each, Frames), frame_predicate(Each, Predicate) ), Running),
    forall(( limit_hints(Running, Hints), Hints \== [] ), emit(limit_hints, Hints)),
    (   hornbox_shim:interrupted
    ->  hornbox_shim:abandon
    ;   true
    ).

%   The frames of the caller's own predicates, innermost first, within a thousand frames.
own_frame(Start, Frame) :-
    limit(1000, frame_or_ancestor(Start, Frame)),
    frame_predicate(Frame, Module:_),
    module_home(Module, _).

frame_predicate(Frame, Module:Indicator) :-
    prolog_frame_attribute(Frame, predicate_indicator, Given),
    strip_module(Given, Module, Indicator).

frame_or_ancestor(Frame, Frame).
frame_or_ancestor(Frame, Ancestor) :-
    prolog_frame_attribute(Frame, parent, Parent),
    frame_or_ancestor(Parent, Ancestor).

position_text([Innermost|Outer], Depth, Text) :-
    frame_text(Innermost, Running),
    (   Depth > 1000,
        recurring([Innermost|Outer], Indicator)
    ->  format(string(Text),
               "It was in ~w, ~D calls deep, and ~q keeps calling itself. If that recursion is on the \c
                left or follows a cycle, add `:- table ~q.`; otherwise check its base case.",
               [Running, Depth, Indicator, Indicator])
    ;   format(string(Text), "It was in ~w.", [Running])
    ).

recurring([Frame|Outer], Indicator) :-
    (   frame_predicate(Frame, Module:Indicator),
        member(Other, Outer),
        frame_predicate(Other, Module:Indicator)
    ->  true
    ;   recurring(Outer, Indicator)
    ).

frame_text(Frame, Text) :-
    frame_predicate(Frame, Module:Indicator),
    (   memory_module(_, Module)
    ->  Shown = Indicator
    ;   Shown = Module:Indicator
    ),
    (   prolog_frame_attribute(Frame, clause, Clause),
        clause_place(Clause, Place)
    ->  format(string(Text), "~q (~w)", [Shown, Place])
    ;   format(string(Text), "~q", [Shown])
    ).

%!  call_noting_errors(:Goal) is nondet.
%   After an error leaves Goal, thrown_from/1 tells which of the caller's clauses it came from.
call_noting_errors(Goal) :-
    catch(Goal, Ball, throw(Ball)),
    keep_frame.

keep_frame.

:- multifile prolog:prolog_exception_hook/5.
:- dynamic prolog:prolog_exception_hook/5.

prolog:prolog_exception_hook(_, _, Frame, Catcher, _) :-
    integer(Catcher),
    prolog_frame_attribute(Catcher, predicate_indicator, Indicator),
    strip_module(Indicator, _, call_noting_errors/1),
    note_callers(Frame),
    fail.

note_callers(Frame) :-
    findall(Own, limit(30, ( own_frame(Frame, Own), prolog_frame_attribute(Own, clause, _) )), Frames),
    maplist(frame_text, Frames, Texts),
    list_to_set(Texts, Distinct),
    findall(Text, limit(4, member(Text, Distinct)), Callers),
    nb_setval(hornbox_callers, Callers),
    findall(Module:Clause,
            limit(1, ( member(Own, Frames), frame_predicate(Own, Module:_), prolog_frame_attribute(Own, clause, Clause) )),
            Clauses),
    findall(Predicate, ( limit(12, frame_or_ancestor(Frame, Near)), frame_predicate(Near, Predicate) ), Predicates),
    nb_setval(hornbox_thrown, Clauses-Predicates).

%!  note_innermost_caller(+Indicator, +Place) is det.
%   The noted error came from a goal at Place, or at `none`, in a clause of Indicator.
note_innermost_caller(Indicator, Place) :-
    format(string(Name), "~q", [Indicator]),
    (   Place == none
    ->  Own = Name
    ;   format(string(Own), "~w (~w)", [Name, Place])
    ),
    (   nb_current(hornbox_callers, [First|Further])
    ->  (   is_frame_of(First, Name)
        ->  Outer = Further
        ;   Outer = [First|Further]
        )
    ;   Outer = []
    ),
    nb_setval(hornbox_callers, [Own|Outer]).

%   Text is as frame_text/2 gives it: perhaps a module, the predicate, and perhaps a place.
is_frame_of(Text, Name) :-
    atomic_list_concat([:, Text, ' '], Whole),
    atomic_list_concat([:, Name, ' '], Part),
    sub_atom(Whole, _, _, _, Part).

%!  running_clauses(-Clauses:list) is det.
%   The innermost of the caller's clauses at the noted error, as Module:Clause, if there was one.
running_clauses(Clauses) :-
    (   nb_current(hornbox_thrown, Noted-_)
    ->  Clauses = Noted
    ;   Clauses = []
    ).

%!  was_thrown_within(+Predicate) is semidet.
was_thrown_within(Predicate) :-
    nb_current(hornbox_thrown, _-Predicates),
    memberchk(Predicate, Predicates).

%!  thrown_from(-Sentence) is semidet.
%   True once for each noted error.
thrown_from(Sentence) :-
    nb_current(hornbox_callers, Callers),
    nb_setval(hornbox_callers, []),
    Callers \== [],
    atomic_list_concat(Callers, ', called from ', Chain),
    format(string(Sentence), "In ~w.", [Chain]).
