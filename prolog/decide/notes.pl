/** <module> What one evaluation has worked out so far

Notes outlast backtracking and snapshot/1, and an evaluation inside another one has its own.
*/

:- module(hornbox_notes,
          [ with_new_notes/1,           % :Goal
            note/2,                     % +Key, +Value
            noted/2,                    % +Key, -Value
            each_noted/2,               % ?Key, -Value
            all_notes/1,                % -Pairs
            next_number/2,              % +Counter, -Number
            last_number/2               % +Counter, -Number
          ]).
:- use_module(library(lists), [member/2]).

:- set_prolog_flag(optimise, true).

:- meta_predicate
    with_new_notes(0).

%!  with_new_notes(:Goal) is semidet.
with_new_notes(Goal) :-
    ( nb_current(hornbox_notes, Outer) -> true ; Outer = none ),
    trie_new(Notes),
    setup_call_cleanup(nb_setval(hornbox_notes, Notes), once(Goal), nb_setval(hornbox_notes, Outer)).

%!  note(+Key, +Value) is det.
note(Key, Value) :-
    nb_getval(hornbox_notes, Notes),
    trie_update(Notes, Key, Value).

%!  noted(+Key, -Value) is semidet.
%   Key must be a variant of the one that was noted.
noted(Key, Value) :-
    nb_getval(hornbox_notes, Notes),
    trie_lookup(Notes, Key, Value).

%!  each_noted(?Key, -Value) is nondet.
%   In no particular order.
each_noted(Key, Value) :-
    nb_getval(hornbox_notes, Notes),
    findall(Key-Value, trie_gen(Notes, Key, Value), Pairs),
    member(Key-Value, Pairs).

%!  all_notes(-Pairs) is det.
all_notes(Pairs) :-
    nb_getval(hornbox_notes, Notes),
    findall(Key-Value, trie_gen(Notes, Key, Value), Pairs).

%!  next_number(+Counter, -Number) is det.
%   Counts from 1.
next_number(Counter, Number) :-
    nb_getval(hornbox_notes, Notes),
    ( trie_lookup(Notes, count(Counter), Last) -> Number is Last + 1 ; Number = 1 ),
    trie_update(Notes, count(Counter), Number).

%!  last_number(+Counter, -Number) is det.
last_number(Counter, Number) :-
    nb_getval(hornbox_notes, Notes),
    ( trie_lookup(Notes, count(Counter), Last) -> Number = Last ; Number = 0 ).
