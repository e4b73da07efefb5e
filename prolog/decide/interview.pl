/** <module> What a person has typed in answer to questions, as facts */

:- module(hornbox_interview,
          [ take_typed_answers/3        % +Request, +Module, -Edits
          ]).
:- use_module(library(apply), [foldl/4, maplist/3, maplist/4]).
:- use_module(library(lists), [append/3, member/2, nth1/3, select/3, select/4]).
:- use_module('../tables/columns', [exact/1]).
:- use_module(edits, [apply_edits/1]).
:- use_module('../protocol/host', [field/4, refuse/3]).
:- use_module('../constraints/misfits', [has_type/2]).
:- use_module('../explain/proof', [traced_owner/3]).
:- use_module(questions, [column_type/4, is_empty_cell/3, subject/3, has_whole_key/2, unbound_positions/2]).
:- use_module('../protocol/reader', [read_goal/4, read_terms/4]).
:- use_module(vocabulary, [askable_modes/3, is_allowed/2]).

%!  take_typed_answers(+Request, +Module, -Edits) is det.
%   Each is the `goal` of a question, and the text that was typed; or + or -, and facts to add or take away.
%   They hold from now on in this view.
take_typed_answers(Request, Module, Edits) :-
    field(Request, typed, [], Answers),
    foldl(take_answer(Module), Answers, [], Edits).

take_answer(Module, [Sign, Text], Edits0, Edits) :-
    memberchk(Sign, ["+", "-"]),
    !,
    read_terms(program, Text, Module, Facts),
    maplist(signed_edit(Sign, Module), Facts, New),
    apply_edits(New),
    foldl(joined, New, Edits0, Edits).
take_answer(Module, [Text, Typed], Edits0, Edits) :-
    read_goal(Text, Module, Written, _),
    strip_module(Module:Written, Named, Row),
    (   traced_owner(Named, Row, Owner),
        functor(Row, Name, Arity),
        askable_modes(Owner, Name/Arity, Modes)
    ->  normalize_space(atom(Answer), Typed),
        answer_edit(Owner:Row, Modes, Answer, Edit),
        apply_edits([Edit]),
        joined(Edit, Edits0, Edits)
    ;   refuse(invalid_argument, "~w is not askable.", [Text])
    ).

signed_edit(Sign, Module, Written, Edit) :-
    strip_module(Module:Written, Owner, Fact),
    (   ( \+ callable(Fact) ; memberchk(Fact, [(_ :- _), (:- _), (_ --> _), (_ => _)]) )
    ->  refuse(invalid_argument, "After + or - in `answers` come only facts.", [])
    ;   Sign == "-"
    ->  Edit = drop(Owner:Fact)
    ;   Fact = known_false(Denied)
    ->  Edit = deny(Owner:Denied)
    ;   Edit = add(Owner:Fact)
    ).

%   A row may have had two cells filled in, and a change comes as a fact that goes and one that takes its place.
joined(Edit, Edits0, Edits) :-
    (   Edit = change(Owner:Between, New),
        select(change(Owner:Old, Between), Edits0, Others)
    ->  append(Others, [change(Owner:Old, New)], Edits)
    ;   Edit = drop(Fact),
        select(add(Fact), Edits0, Others)
    ->  Edits = Others
    ;   Edit = add(Owner:New),
        functor(New, Name, Arity),
        functor(Old, Name, Arity),
        select(drop(Owner:Old), Edits0, change(Owner:Old, New), Changed),
        Arity > 1,
        arg(1, Old, Key),
        arg(1, New, Key)
    ->  Edits = Changed
    ;   append(Edits0, [Edit], Edits)
    ).

answer_edit(Owner:Row, Modes, Answer, Edit) :-
    downcase_atom(Answer, Word),
    unbound_positions(Row, Positions),
    (   Positions == []
    ->  (   memberchk(Word, [y, yes])
        ->  Edit = add(Owner:Row)
        ;   memberchk(Word, [n, no])
        ->  Edit = deny(Owner:Row)
        ;   refuse(invalid_argument, "Answer yes or no.", [])
        )
    ;   memberchk(Word, [y, yes]),
        \+ has_whole_key(Row, Modes)
    ->  refuse(invalid_argument, "Then give it, or answer no.", [])
    ;   ( Word == none ; memberchk(Word, [n, no]), \+ has_whole_key(Row, Modes) ),
        \+ ( member(answer(Allowed), Modes), is_list(Allowed), memberchk(none, Allowed) )
    ->  subject(Row, Modes, Subject),
        Edit = deny(Owner:Subject)
    ;   findall(Row, ( Positions = [Position], once(( clause(Owner:Row, true), is_empty_cell(Row, Modes, Position) )) ), Stored),
        ( Positions = [_] -> Texts = [Answer] ; split_string(Answer, ";", " ", Texts) ),
        length(Positions, Count),
        ( length(Texts, Count) -> true ; refuse(invalid_argument, "Give ~d values, with a semicolon between them.", [Count]) ),
        maplist(fill(Owner:Row, Modes), Positions, Texts),
        ( Stored = [Old] -> Edit = change(Owner:Old, Row) ; Edit = add(Owner:Row) )
    ).

fill(Owner:Row, Modes, Position, Text) :-
    column_type(Owner, Row, Position, Type),
    ( nth1(Position, Modes, answer(Allowed)) -> true ; Allowed = any ),
    atom_string(Atom, Text),
    (   typed_value(Atom, Type, Allowed, Value),
        Value \== '',
        has_type(Type, Value),
        is_allowed(Allowed, Value)
    ->  arg(Position, Row, Value)
    ;   refuse(invalid_argument, "~w is not a possible answer. Write a number as 1200.50, and a date as 2026-01-31.", [Text])
    ).

typed_value(Atom, Type, _, Value) :-
    atom_number(Atom, Number),
    ( Type == decimal -> exact(Number-Value) ; Value = Number ).
typed_value(Atom, _, Allowed, Value) :-
    is_list(Allowed),
    member(Value, Allowed),
    atomic(Value),
    maplist(downcase_atom, [Atom, Value], [Same, Same]).
typed_value(Atom, boolean, _, Value) :-
    downcase_atom(Atom, Word),
    memberchk(Word-Value, [yes-true, y-true, no-false, n-false]).
typed_value(Atom, _, _, Atom).
