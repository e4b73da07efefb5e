/** <module> What a person has typed in answer to questions, as facts */

:- module(hornbox_interview,
          [ take_typed_answers/3        % +Request, +Module, -Edits
          ]).
:- use_module(library(apply), [foldl/4, maplist/3, maplist/4]).
:- use_module(library(lists), [append/3, member/2, nth1/3, same_length/2, select/3, select/4, subtract/3]).
:- use_module('../tables/columns', [exact/1]).
:- use_module(edits, [apply_edits/1, fact_text/2]).
:- use_module('../protocol/host', [field/4, refuse/3]).
:- use_module('../constraints/misfits', [has_type/2]).
:- use_module('../explain/proof', [traced_owner/3]).
:- use_module(questions, [column_type/4, is_empty_cell/3, subject/3, has_whole_key/2, unbound_positions/2, with_arguments/4]).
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
        as_it_is_now(Owner:Row, Edits0, Current),
        answer_edit(Owner:Current, Modes, Answer, Edit),
        (   Edit = add(Fact),
            clause(Fact, true)
        ->  Edits = Edits0
        ;   must_be_open(Edit, Module, Modes),
            apply_edits([Edit]),
            joined(Edit, Edits0, Edits)
        )
    ;   refuse(invalid_argument, "~w is not askable.", [Text])
    ).

%   An earlier answer may have filled another cell of the row that a question is about.
as_it_is_now(Owner:Row, Edits, Current) :-
    (   member(change(Owner:Old, New), Edits),
        subsumes_term(Row, Old)
    ->  unbound_positions(Row, Positions),
        same_length(Positions, Open),
        with_arguments(New, Positions, Open, Current)
    ;   Current = Row
    ).

%   The fact would still decide, whatever the answer said.
must_be_open(Edit, Module, Modes) :-
    (   contradicted(Edit, Module, Modes, Fact)
    ->  fact_text(Fact, Text),
        refuse(invalid_argument, "That question is not open, since ~w is known. To suppose otherwise, take that fact \c
                                  away first, with \"-\" in `answers`.", [Text])
    ;   true
    ).

contradicted(Edit, _, Modes, Owner:Known) :-
    memberchk(Edit, [add(Owner:Row), deny(Owner:Row)]),
    subject(Row, Modes, Known),
    has_whole_key(Known, Modes),
    clause(Owner:Known, true),
    \+ ( nth1(Position, Modes, answer(_)), is_empty_cell(Known, Modes, Position) ).
contradicted(add(_:Row), Module, _, Module:known_false(Row)) :-
    ground(Row),
    current_predicate(Module:known_false/1),
    clause(Module:known_false(Denied), true),
    Denied == Row.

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
    ;   possible_answers(Allowed, Possible),
        refuse(invalid_argument, "~w is not a possible answer. ~wWrite a number as 1200.50, and a date as 2026-01-31.",
               [Text, Possible])
    ).

possible_answers(any, Words) =>
    Words = "".
possible_answers(between(Least, Most), Words) =>
    ( integer(Least), \+ float(Most) -> Kind = "a whole number " ; Kind = "" ),
    format(string(Words), "It must be ~wfrom ~w to ~w. ", [Kind, Least, Most]).
possible_answers(Values, Words) =>
    format(string(Words), "It must be one of ~W. ", [Values, [quoted(true), max_depth(20), spacing(next_argument)]]).

typed_value(Atom, _, _, Value) :-
    sub_atom(Atom, 0, 1, _, Quote),
    memberchk(Quote, ['\'', '"']),
    catch(term_to_atom(Value, Atom), error(syntax_error(_), _), fail),
    atomic(Value).
typed_value(Atom, any, any, _) :-
    is_ambiguous(Atom),
    refuse(invalid_argument, "~w can be read in two ways. Write a number as 1200.50, a text in quotes as '~w', and none \c
                              where there is no value.", [Atom, Atom]).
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

%   Where no type says what is meant: `no`, a word such as `e` that arithmetic would take for a number, a number
%   with a zero in front, or one with commas or a currency.
is_ambiguous(Atom) :-
    downcase_atom(Atom, no).
is_ambiguous(Atom) :-
    current_arithmetic_function(Atom).
is_ambiguous(Atom) :-
    atom_chars(Atom, Characters),
    subtract(Characters, [',', '.', '$', '£', '€'], [First|Rest]),
    forall(member(Digit, [First|Rest]), char_type(Digit, digit)),
    (   atom_number(Atom, _)
    ->  Characters = ['0', Second|_],
        Second \== '.'
    ;   member(Mark, [',', '$', '£', '€']),
        memberchk(Mark, Characters)
    ).
