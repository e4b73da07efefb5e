/** <module> Which open questions can still matter, and which to ask first */

:- module(hornbox_asking,
          [ shortest_way/3,             % +Formulas, +Model0, -Model
            wanted_questions/4,         % +Holds, +Errors, +First, -Questions
            bit_record/2                % +Bits, -Record
          ]).
:- use_module(library(apply), [convlist/3]).
:- use_module(library(lists), [nth1/3]).
:- use_module(library(pairs), [pairs_values/2]).
:- use_module(formulas).
:- use_module(notes).
:- use_module(solver).
:- use_module(unknowns, [term_questions/2]).

%!  shortest_way(+Formulas, +Model0, -Model) is det.
%   Model needs the fewest answers that a short search finds. If it is cut, `is_cut(order)` is noted.
shortest_way(Formulas, Model0, Model) :-
    duplicate_term(left(2000), Budget),
    shorter_way(Formulas, Budget, Model0, Model).

shorter_way(Formulas, Budget, Model0, Model) :-
    model_questions(Model0, Questions),
    Most is popcount(Questions) - 1,
    ( Most < 1 -> Result = clash(0) ; satisfy(Formulas, [most(Most), budget(Budget)], Result) ),
    (   Result = model(Shorter)
    ->  shorter_way(Formulas, Budget, Shorter, Model)
    ;   forall(Result == unknown, note(is_cut(order), true)),
        Model = Model0
    ).

%!  bit_record(+Bits, -Record) is nondet.
bit_record(Bits, Record) :-
    bit_of(Bits, Number),
    noted(bit(Number), Record).

bit_of(Bits, Number) :-
    last_number(bit, Count),
    between(1, Count, Number),
    getbit(Bits, Number - 1) =:= 1.

%!  wanted_questions(+Holds, +Errors, +First, -Questions:list) is det.
%   Those of the bits First come first. A question is left out only where a search shows that no answer to it
%   changes anything. If such a search is cut, `is_cut(relevance)` is noted.
wanted_questions(Holds, Errors, First, Questions) :-
    formula_questions(Holds, Deciding),
    formula_questions(Errors, Failing),
    All is Deciding \/ Failing,
    findall(Number-Question, ( bit_of(All, Number), noted(bit(Number), Question), Question = question(_, _, _, _) ), Candidates),
    statistics(inferences, Now),
    % Of many questions, most will be settled by the answers to the first, and so are not worth a long search.
    ( nth1(21, Candidates, _) -> Last is Now + 40_000 ; Last is Now + 400_000 ),
    convlist(ranked(Holds-Failing, First, Last), Candidates, Ranked),
    keysort(Ranked, Sorted),
    pairs_values(Sorted, Questions).

ranked(Holds-Failing, First, Last, Number-Question, rank(Waits, Later, Count)-Question) :-
    Bit is 1 << (Number - 1),
    (   Bit /\ Failing =:= 0
    ->  answers_needed(Holds, Bit, Last, Needed)
    ;   Needed = inf
    ),
    ( term_questions(Question, 0) -> Waits = 0 ; Waits = 1 ),
    ( Bit /\ First =\= 0 -> Later-Count = 0-0 ; Later-Count = 1-Needed ).

%   It matters if two sets of answers differ in it alone, and the goal holds under just one of them.
answers_needed(Holds, Bit, Last, Count) :-
    statistics(inferences, Now),
    (   Now > Last
    ->  Result = unknown
    ;   asked_again(Bit, Holds, Again),
        Fails is -Again,
        Steps is (Last - Now) // 40,
        duplicate_term(left(Steps), Budget),
        satisfy([Fails, Holds], [budget(Budget)], Result)
    ),
    (   Result = model(Model)
    ->  model_questions(Model, Questions),
        Count is popcount(Questions)
    ;   Result == unknown,
        note(is_cut(relevance), true),
        Count = inf
    ).
