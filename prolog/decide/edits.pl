/** <module> Facts to add and to take away, as a `program` and a `without`

An *edit* is add(Owner:Fact), deny(Owner:Goal) for a known_false/1, drop(Owner:Fact), or change(Owner:Old, New).
*/

:- module(hornbox_edits,
          [ instance_edits/3,           % +Model, +Instance, -Edits
            answers_twice/1,            % +Edits
            edit_texts/3,               % +Edits, -Program, -Without
            edits_json/2,               % +Edits, -Json
            apply_edits/1,              % +Edits
            under_edits/2,              % +Edits, :Goal
            fact_text/2                 % +Owner:Fact, -Text
          ]).
:- use_module(library(apply), [exclude/3, maplist/3]).
:- use_module(library(lists), [append/3, member/2, nth1/3]).
:- use_module('../load/clauses/arithmetic', [within_inferences/2]).
:- use_module('../load/clauses/clauses', [clause_indicator/2]).
:- use_module('../memory/memories', [addressed_module/1]).
:- use_module('../memory/tables/missing', [missing/1]).
:- use_module(notes).
:- use_module('../explain/outline', [goal_text/4]).
:- use_module('../load/clauses/patterns', [hide_matches/2]).
:- use_module('../memory/predicates', [defining_module/3]).
:- use_module(questions, [subject/3, with_arguments/4]).
:- use_module('../base/reader', [read_terms/4]).
:- use_module(solver).
:- use_module(model_values).
:- use_module(unknowns).
:- use_module('../memory/declared/vocabulary', [askable_modes/3]).
:- use_module('../explain/words').

:- meta_predicate
    under_edits(+, 0).

%!  instance_edits(+Model, +Instance, -Edits) is det.
%   What makes the instance be as Model has it.
instance_edits(Model, instance(_, Owner, Row, Holds, Old), Edits) :-
    (   model_truth(Model, Holds, false)
    ->  ( Old == none -> Gone = Row, Edits = Denials ; Gone = Old, Edits = [drop(Owner:Old)|Denials] ),
        findall(deny(Owner:Subject), denied(Model, Owner, Gone, Subject), Denials)
    ;   Old == none
    ->  model_term(Model, Row, Fact),
        Edits = [add(Owner:Fact)]
    ;   model_questions(Model, Needed),
        findall(Position,
                ( compound(Row), arg(Position, Row, Cell), term_questions(Cell, Questions), Questions /\ Needed =\= 0,
                  \+ is_left_empty(Model, Cell) ),
                Positions),
        findall(Value, ( member(Position, Positions), arg(Position, Row, Cell), model_term(Model, Cell, Value) ), Values),
        with_arguments(Old, Positions, Values, New),
        findall(deny(Owner:Subject),
                once(( compound(Row), arg(_, Row, Cell), is_left_empty(Model, Cell), closed_subject(Owner, Old, Subject) )),
                Denials),
        ( New == Old -> Edits = Denials ; Edits = [change(Owner:Old, New)|Denials] )
    ).

is_left_empty(Model, '$unknown'(Id, _, _, _, _, _)) :-
    noted(stays_missing(Id), Formula),
    model_truth(Model, Formula, true).

closed_subject(Owner, Row, Subject) :-
    functor(Row, Name, Arity),
    askable_modes(Owner, Name/Arity, Modes),
    subject(Row, Modes, Subject).

%   Without this, the question would be open.
denied(Model, Owner, Row, Subject) :-
    (   each_noted(bit(_), question(Owner, Asked, _, _)),
        subsumes_term(Asked, Row)
    ->  true
    ;   closed_subject(Owner, Row, Asked)
    ),
    model_term(Model, Asked, Subject).

%!  answers_twice(+Edits) is semidet.
%   Two questions about unknown subjects can turn out to be one.
answers_twice(Edits) :-
    append(_, [add(Owner:Fact)|Later], Edits),
    functor(Fact, Name, Arity),
    askable_modes(Owner, Name/Arity, Modes),
    subject(Fact, Modes, Subject),
    ( memberchk(add(Owner:Subject), Later) ; memberchk(deny(Owner:Subject), Edits) ),
    !.

%!  fact_text(+Fact, -Text:string) is det.
fact_text(Owner:Fact, Text) :-
    goal_text(Owner, Fact, operators, Text).

%!  edit_texts(+Edits, -Program:string, -Without:string) is det.
edit_texts(Edits, Program, Without) :-
    findall(Text, ( member(Edit, Edits), added_text(Edit, Text) ), Added),
    findall(Text, ( member(Edit, Edits), memberchk(Edit, [drop(Old), change(Old, _)]), fact_text(Old, Text) ), Dropped),
    maplist(clauses_text, [Added, Dropped], [Program, Without]).

added_text(add(Fact), Text) :-
    fact_text(Fact, Text).
added_text(change(Owner:_, New), Text) :-
    fact_text(Owner:New, Text).
added_text(deny(Goal), Text) :-
    fact_text(Goal, Denied),
    format(string(Text), "known_false(~w)", [Denied]).

clauses_text(Texts, Text) :-
    findall(Clause, ( member(Bare, Texts), string_concat(Bare, ".", Clause) ), Clauses),
    atomic_list_concat(Clauses, ' ', Joined),
    atom_string(Joined, Text).

%!  edits_json(+Edits, -Json) is det.
edits_json(Edits, object([words-Words, program-Program, without-Without])) :-
    edit_texts(Edits, Program, Without),
    exclude(is_implied(Edits), Edits, Shown),
    maplist(edit_words, Shown, Texts),
    listed_words(Texts, and, Words).

is_implied(Edits, deny(Owner:Goal)) :-
    \+ \+ memberchk(drop(Owner:Goal), Edits).

edit_words(add(Fact), Text) =>
    goal_words(Fact, true, Text).
edit_words(change(Owner:Old, New), Text) =>
    findall(Position, ( arg(Position, Old, Before), \+ arg(Position, New, Before) ), Changed),
    functor(Old, Name, Arity),
    (   ( Arity =< 2 ; said_words(Owner:New, true, _) )
    ->  goal_words(Owner:New, true, Now)
    ;   findall(Part, ( member(Position, Changed), cell_words(Owner:New, Position, Part) ), Parts),
        listed_words(Parts, and, Cells),
        ( askable_modes(Owner, Name/Arity, Modes), nth1(Key, Modes, key) -> true ; Key = 1 ),
        arg(Key, New, Subject),
        value_text(Subject, Which),
        format(string(Now), "~w ~w has ~w", [Name, Which, Cells])
    ),
    findall(Was, ( member(Position, Changed), arg(Position, Old, Value), \+ missing(Value), value_text(Value, Was) ), Earlier),
    listed_words(Earlier, and, Instead),
    ( Earlier == [] -> Text = Now ; format(string(Text), "~w (now ~w)", [Now, Instead]) ).
edit_words(deny(Owner:Goal), Text), \+ \+ clause(Owner:Goal, true), \+ ground(Goal) =>
    goal_words(Owner:Goal, false, None),
    string_concat(None, " beyond those that are known", Text).
edit_words(Edit, Text) =>
    arg(1, Edit, Goal),
    goal_words(Goal, false, Text).

cell_words(Owner:Row, Position, Text) :-
    answer_name(Owner:Row, Position, Name),
    arg(Position, Row, Value),
    value_text(Value, Shown),
    format(string(Text), "~w ~w", [Name, Shown]).

%!  apply_edits(+Edits) is det.
%   By their texts, as a caller would send them.
apply_edits(Edits) :-
    edit_texts(Edits, Program, Without),
    addressed_module(Home),
    forall(Without \== "", hide_matches(Home, Without)),
    read_terms(program, Program, Home, Facts),
    forall(member(Fact, Facts), add_fact(Home, Fact)),
    abolish_all_tables.

add_fact(Home, Written) :-
    strip_module(Home:Written, Module, Fact),
    clause_indicator(Fact, Indicator),
    ( defining_module(Module, Indicator, Owner) -> true ; Owner = Module ),
    assertz(Owner:Fact).

%!  under_edits(+Edits, :Goal) is semidet.
%   Fails also if that ends in an error, or takes long: the edits may lead a rule into a loop.
under_edits(Edits, Goal) :-
    call_cleanup(catch(snapshot(( apply_edits(Edits), within_inferences(Goal, 10_000_000) )),
                       Ball,
                       ( subsumes_term(unwind(_), Ball), throw(Ball) )),
                 abolish_all_tables).
