/** <module> Each call is worked out once, and a loop until nothing changes

A call that meets itself takes the answers that it has so far, and the first call of the loop then runs
it all again. Under any one set of answers, each round but the last makes another of those solutions true. So as
many rounds as there are such solutions are enough, even while the formulas still look different.

A call is call(Depth, Size, Stalls, Unknowns, Loop). Stalls counts the calls above it that were no smaller than
their callers, and Unknowns those of them that had unknowns. Loop is changed in place, and is Depth-Key of
the earliest running call whose answers it took, or `none`.
*/

:- module(hornbox_loops,
          [ first_call/1,               % -Call
            remembered_answers/7        % +Owner:Goal, +Mode, +Barrier, +Caller, :Work, -Answers, -Errors
          ]).
:- use_module(library(lists), [append/3, member/2]).
:- use_module(formulas).
:- use_module(notes).
:- use_module(unknowns).
:- use_module('../engine/attributes', [attribute/3]).
:- use_module('../engine/tabling', [has_modes/1]).

:- set_prolog_flag(optimise, true).

:- meta_predicate
    remembered_answers(+, +, +, +, 6, -, -).

%!  first_call(-Call) is det.
first_call(Call) :-
    duplicate_term(call(0, 0, 0, 0, none), Call).

%!  remembered_answers(+Goal, +Mode, +Barrier, +Caller, :Work, -Answers, -Errors) is det.
%   Work(Goal, Mode, Barrier, Call, Answers, Errors) runs the clauses.
remembered_answers(Owner:Goal, Mode, Barrier, Caller, Work, Answers, Errors) :-
    (   attribute(Owner:Goal, tabled, 1)
    ->  tabled_answers(Owner:Goal, Mode, Barrier, Caller, Work, Answers, Errors)
    ;   answers(call(Owner, Goal, Mode), Barrier, Caller, Work, Answers, Errors)
    ).

tabled_answers(Owner:Goal, Mode, Barrier, Caller, Work, Answers, Errors) :-
    (   has_modes(Owner:Goal)
    ->  % Its clauses still tell which questions it rests on.
        answers(call(Owner, Goal, set), Barrier, Caller, Work, Found, Errors),
        findall(Formula, member(_-Formula, Found), Formulas),
        any_of(Formulas, Any),
        formula_questions(Any, Own),
        term_questions(Found, Values),
        Questions is Own \/ Values,
        findall(Goal-Unsure, unsure_solution(Goal, "its table combines answers", Questions, Unsure), Answers)
    ;   answers(call(Owner, Goal, set), Barrier, Caller, Work, Found, Errors),
        (   Mode == ordered,
            Found = [_, _|_]
        ->  findall(First, any_first(Found, First), Firsts),
            append(Firsts, Found, Answers)
        ;   Answers = Found
        )
    ).

any_first(Answers, Goal-Formula) :-
    member(Goal-Own, Answers),
    next_number(first, Number),
    doubt(Goal-Number, "a table gives its answers in no fixed order", 0, IsFirst),
    both(Own, IsFirst, Formula).

answers(Key, Barrier, Caller, Work, Answers, Errors) :-
    ( noted(Key, State) -> true ; State = new ),
    (   State = done(Answers, Errors)
    ->  true
    ;   unfinished(State, Key, Depth-Running)
    ->  (   ( Depth =< Barrier ; \+ arg(3, Key, set) )
        ->  arg(2, Key, Goal),
            Answers = [],
            doubt(Goal, "it depends on itself through a negation, a cut or an aggregate", 0, Errors)
        ;   note_loop(Caller, Depth-Running),
            so_far(State, Key, Answers, Errors)
        )
    ;   Key = call(_, Goal, _),
        inner_call(Goal, Caller, Call),
        (   Call = call(_, _, Stalls, Unknowns, _),
            ( Stalls > 400 ; Unknowns > 60 ; Unknowns > 0, is_far_in_list(Goal) )
        ->  Errors = -1,
            findall(Goal-Unsure, unsure_solution(Goal, "the recursion was cut short here", 0, Unsure), Answers)
        ;   catch(worked_out(Key, Barrier, Caller-Call, Work, Answers, Errors), Ball, ( note(Key, new), throw(Ball) ))
        )
    ).

%   A call that has ended inside a loop counts for this round only.
unfinished(running(Depth), Key, Depth-Key).
unfinished(waiting(Round, Earlier, _, _), _, Loop) :-
    last_number(round, Round),
    noted(Earlier, State),
    unfinished(State, Earlier, Loop).

so_far(waiting(_, _, Answers, Errors), _, Answers, Errors).
so_far(running(_), Key, Answers, -1) :-
    ( noted(so_far(Key), Known) -> Answers = Known ; Answers = [], note(so_far(Key), []) ).

note_loop(Call, Depth-Key) :-
    ( arg(5, Call, Known-_), Known =< Depth -> true ; nb_setarg(5, Call, Depth-Key) ).

inner_call(Goal, call(Above, Earlier, Stalls0, Unknowns0, _), Call) :-
    Depth is Above + 1,
    term_size(Goal, Size),
    (   Size < Earlier
    ->  Stalls-Unknowns = Stalls0-Unknowns0
    ;   Stalls is Stalls0 + 1,
        ( term_questions(Goal, 0) -> Unknowns = Unknowns0 ; Unknowns is Unknowns0 + 1 )
    ),
    duplicate_term(call(Depth, Size, Stalls, Unknowns, none), Call).

worked_out(Key, Barrier, Caller-Call, Work, Answers, Errors) :-
    arg(1, Call, Depth),
    note(Key, running(Depth)),
    last_number(witness, Witnesses),
    last_number(waiting, Waiting),
    last_number(width, Width),
    rounds(Key, Barrier, Call, Work, 1, Width, Answers, Errors),
    (   arg(5, Call, Earlier-Running),
        Earlier < Depth
    ->  note_loop(Caller, Earlier-Running),
        last_number(round, Round),
        note(Key, waiting(Round, Running, Answers, Errors)),
        next_number(waiting, Place),
        note(waiting(Place), Key)
    ;   last_number(witness, Witnesses)
    ->  note(Key, done(Answers, Errors)),
        finish_waiting(Waiting, done)
    ;   ( Key = call(_, Goal, set), ground(Goal) -> note(Key, done(Answers, Errors)) ; note(Key, new) ),
        finish_waiting(Waiting, new)
    ).

rounds(Key, Barrier, Call, Work, Count, Width, Answers, Errors) :-
    Key = call(Owner, Goal, Mode),
    last_number(change, Changes),
    call(Work, Owner:Goal, Mode, Barrier, Call, Found, Failing),
    note_progress(Key, Found),
    (   Call = call(Depth, _, _, _, Depth-_),
        \+ last_number(change, Changes),
        last_number(width, Wider),
        Count =< Wider - Width
    ->  next_number(round, _),
        Next is Count + 1,
        rounds(Key, Barrier, Call, Work, Next, Width, Answers, Errors)
    ;   Answers-Errors = Found-Failing
    ).

%   Only for a call that has met itself.
note_progress(Key, Answers) :-
    (   noted(so_far(Key), Earlier),
        \+ ( msort(Earlier, Sorted), msort(Answers, Again), Sorted =@= Again )
    ->  note(so_far(Key), Answers),
        next_number(change, _),
        length(Earlier, Before),
        length(Answers, After),
        last_number(width, Width),
        Wider is Width + max(0, After - Before),
        note(count(width), Wider)
    ;   true
    ).

finish_waiting(Since, Fate) :-
    last_number(waiting, Last),
    (   Last =:= Since
    ->  true
    ;   First is Since + 1,
        last_number(round, Round),
        forall(( between(First, Last, Place), noted(waiting(Place), Key), noted(Key, waiting(Own, _, Answers, Errors)) ),
               ( Fate-Own == done-Round -> note(Key, done(Answers, Errors)) ; note(Key, new) )),
        note(count(waiting), Since)
    ).
