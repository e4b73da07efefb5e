/** <module> What a person has typed in answer to questions, as facts */

:- module(hornbox_interview,
          [ take_typed_answers/3        % +Request, +Module:Goal, -Edits
          ]).
:- use_module(library(apply), [foldl/4, include/3, maplist/3]).
:- use_module(library(lists), [append/3, member/2, nth1/3, same_length/2, select/3, select/4, subtract/3]).
:- use_module(edits, [apply_edits/1, fact_text/2]).
:- use_module('../base/host', [field/4, refuse/3, warn/2]).
:- use_module('../memory/memories', [addressed_module/1, module_home/2]).
:- use_module('../load/clauses/patterns', [hide_in_file/4]).
:- use_module(questions,
              [ has_whole_key/2, is_empty_cell/3, stated_false/2, subject/3, unbound_positions/2,
                with_arguments/4
              ]).
:- use_module('../base/reader', [read_goal/4, read_terms/4]).
:- use_module(typed_values).
:- use_module(uses, [all_uses/2, known_use/4]).
:- use_module(verdicts, [outcome/3]).
:- use_module('../memory/declared/vocabulary', [askable_modes/3]).
:- use_module('../memory/tables/own_clauses', [own_clause/3]).
:- use_module('../analyse/rules', [traced_owner/3]).

%!  take_typed_answers(+Request, +Goal, -Edits) is det.
%   Each is the `goal` of a question, and the text that was typed; or + or -, and facts to add or take away.
%   They hold from now on in this view.
take_typed_answers(Request, Module:Goal, Edits) :-
    b_setval(hornbox_decided_goal, Module:Goal),
    field(Request, typed, [], Answers),
    take_readings(Request),
    nb_setval(hornbox_uses, unknown),
    foldl(take_answer(Module), Answers, []-[], All-Answered),
    include(yields_to_rule, Answered, Overruled),
    subtract(All, Overruled, Edits).

take_answer(Module, [Sign, Text], Edits0-Answered, Edits-Answered) :-
    memberchk(Sign, ["+", "-"]),
    !,
    read_terms(program, Text, Module, Facts),
    maplist(signed_edit(Sign, Module), Facts, New),
    apply_edits(New),
    nb_setval(hornbox_uses, unknown),
    foldl(joined, New, Edits0, Edits).
take_answer(Module, [Text, Typed], State0, State) :-
    catch(take_answer(Module, Text, Typed, State0, State),
          hornbox_error(invalid_argument, Why, _),
          ( format(string(Message), "~w: ~w", [Text, Why]), throw(hornbox_error(invalid_argument, Message, [question-Text])) )).

take_answer(Module, Text, Typed, Edits0-Answered0, Edits-Answered) :-
    read_goal(Text, Module, Written, _),
    strip_module(Module:Written, Named, Row),
    (   traced_owner(Named, Row, Owner),
        modes(Owner:Row, Modes)
    ->  split_string(Typed, "\n", " \r\n", Lines),
        atomic_list_concat(Lines, '; ', OneLine),
        normalize_space(atom(Answer), OneLine),
        as_it_is_now(Owner:Row, Edits0, Current),
        ( is_no_answer(Answer, Modes) -> Edit = none ; answer_edit(Owner:Current, Modes, Answer, Edit) ),
        (   ( Edit == none ; Edit = add(Fact), clause(Fact, true) )
        ->  Edits-Answered = Edits0-Answered0
        ;   forall(obstacle(Edit, Modes, Format, Goal), refuse_because(Format, Goal)),
            apply_answer(Edit),
            joined(Edit, Edits0, Edits),
            Answered = [Edit|Answered0]
        )
    ;   refuse(invalid_argument, "That is no askable question. Give the whole `goal` that `ask` has, such as income(al, _).", [])
    ).

modes(Owner:Row, Modes) :-
    functor(Row, Name, Arity),
    askable_modes(Owner, Name/Arity, Modes).

%   A `without` cannot name a row of another memory.
apply_answer(change(Owner:Old, New)), \+ ( addressed_module(Home), module_home(Owner, Home) ) =>
    hide_in_file(_, Owner, Old, infinite),
    apply_edits([add(Owner:New)]).
apply_answer(Edit) =>
    apply_edits([Edit]).

%   It is tried last, since the other answers may be what makes the rule apply.
yields_to_rule(add(Owner:Row)) :-
    modes(Owner:Row, Modes),
    memberchk(answer(_), Modes),
    subject(Row, Modes, Subject),
    \+ predicate_property(Owner:Subject, number_of_rules(0)),
    \+ \+ ( own_clause(Owner:Subject, Body, _), Body \== true, outcome(Owner:Body, Outcome, _), Outcome == yes ),
    once(retract(Owner:Row)),
    abolish_all_tables,
    fact_text(Owner:Row, Text),
    warn("A rule gives that value, so the answer ~w was left out.", [Text]).

%   An earlier answer may have filled another cell of the row that a question is about.
as_it_is_now(Owner:Row, Edits, Current) :-
    (   member(change(Owner:Old, New), Edits),
        subsumes_term(Row, Old)
    ->  unbound_positions(Row, Positions),
        same_length(Positions, Open),
        with_arguments(New, Positions, Open, Current)
    ;   Current = Row
    ).

refuse_because(Format, Goal) :-
    fact_text(Goal, Text),
    refuse(invalid_argument, Format, [Text]).

%   Why an answer would not mean what it says.
obstacle(Edit, Modes, "That question is not open, since ~w is known. To suppose otherwise, take that fact \c
                       away first, with \"-\" in `answers`.", Owner:Known) :-
    memberchk(Edit, [add(Owner:Row), deny(Owner:Row)]),
    stored_row(Owner:Row, Modes, Known),
    \+ ( Edit = deny(_), is_empty_cell(Known, Modes, _) ).
obstacle(Edit, _, "That question is not open, since known_false/1 denies ~w. To suppose otherwise, add that fact \c
                   with \"+\" in `answers`.", Owner:Row) :-
    memberchk(Edit, [add(Owner:Row), change(Owner:_, Row)]),
    stated_false(Owner, Row).
obstacle(deny(Owner:Row), Modes, "That would close the other empty cells of ~w too. Answer those first. If none of them has \c
                                  a value, add its known_false/1 with \"+\" in `answers`.", Owner:Known) :-
    stored_row(Owner:Row, Modes, Known),
    findall(Position, is_empty_cell(Known, Modes, Position), [_, _|_]).
obstacle(change(Old, _), _, "There are several rows ~w, and one answer would merge them. Fill them in at their source.", Old) :-
    findall(row, clause(Old, true), [_, _|_]).

stored_row(Owner:Row, Modes, Known) :-
    subject(Row, Modes, Known),
    has_whole_key(Known, Modes),
    clause(Owner:Known, true).

signed_edit(Sign, Module, Written, Edit) :-
    strip_module(Module:Written, Owner, Fact),
    (   ( \+ callable(Fact) ; memberchk(Fact, [(_ :- _), (:- _), (_ --> _), (_ => _)]) )
    ->  refuse(invalid_argument, "After + or - in `answers` come only facts.", [])
    ;   Sign == "-"
    ->  Edit = drop(Owner:Fact)
    ;   Fact = known_false(Denied)
    ->  strip_module(Owner:Denied, Named, Goal),
        ( traced_owner(Named, Goal, Defining) -> Edit = deny(Defining:Goal) ; Edit = add(Owner:Fact) )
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
        ;   sub_atom(Answer, _, _, 0, ')')
        ->  refuse(invalid_argument, "Answer yes or no. In `answers`, each goal is followed by its answer. Facts go in `program`.", [])
        ;   refuse(invalid_argument, "Answer yes or no.", [])
        )
    ;   memberchk(Word, [y, yes]),
        \+ has_whole_key(Row, Modes)
    ->  refuse(invalid_argument, "Then give it, or answer no.", [])
    ;   (   Word == none,
            \+ ( member(Position, Positions), nth1(Position, Modes, answer(Allowed)), use(Owner:Row, Modes, Position, Use),
                 \+ says_none(Word, Use, Allowed) )
        ;   memberchk(Word, [n, no]),
            \+ has_whole_key(Row, Modes)
        )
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
    use(Owner:Row, Modes, Position, Use),
    nth1(Position, Modes, Mode),
    ( Mode = answer(Allowed) -> true ; Allowed = any ),
    ( Mode \== key, says_none(Text, Use, Allowed) -> Value = '' ; typed_value(Text, Use, Allowed, Value) ),
    arg(Position, Row, Value).

%   The goal is followed before the first answer, while all of its questions are open.
use(Owner:Row, Modes, Position, Use) :-
    (   nb_getval(hornbox_uses, unknown)
    ->  b_getval(hornbox_decided_goal, Goal),
        all_uses(Goal, Found),
        nb_setval(hornbox_uses, Found)
    ;   true
    ),
    nb_getval(hornbox_uses, Cells),
    known_use(Cells, Owner:Row, Position, Own),
    ( has_whole_key(Row, Modes) -> Use = Own ; Own = use(Type, Named, _), Use = use(Type, Named, optional) ).
