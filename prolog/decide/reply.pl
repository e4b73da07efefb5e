/** <module> The parts of a decision as JSON

Each is first made with citations, and filled in once the host has said where remembered clauses came from.
*/

:- module(hornbox_reply,
          [ reason_parts/2,             % +Reasons, -Parts
            question_part/2,            % +Question, -Part
            doubt_part/2,               % +Doubt, -Part
            described_doubt/2,          % +Doubt, -Described
            doubt_text/2,               % +Doubt, -Text
            cited_json/2                % +Part, -Json
          ]).
:- use_module(library(apply), [convlist/3, exclude/3, maplist/3, partition/4]).
:- use_module(library(lists), [append/3, list_to_set/2, member/2, nth1/3]).
:- use_module(library(solution_sequences), [limit/2]).
:- use_module(library(terms), [mapsubterms/3]).
:- use_module(asking, [bit_record/2]).
:- use_module(uses, [answer_use/3]).
:- use_module('../explain/citations', [citation_assumptions/2, citation_supports/3, cite/3]).
:- use_module('../memory/tables/columns', [row_goal/3, row_head/4]).
:- use_module('../memory/tables/decisions', [decision_table/2]).
:- use_module('../memory/declared/effective', [row_in_force/4]).
:- use_module(edits, [fact_text/2]).
:- use_module(notes, [next_number/2, note/2]).
:- use_module('../explain/outline', [clause_text/3, fact_citation/3, goal_text/4]).
:- use_module(questions, [is_empty_cell/3, subject/3]).
:- use_module('../load/clauses/source_text', [clause_comment/3]).
:- use_module(unknowns, [abstracted/3, term_questions/2]).
:- use_module('../memory/declared/vocabulary', [askable_modes/3]).
:- use_module('../explain/words').
:- use_module('../memory/tables/own_clauses', [own_clause/3, own_rule/3]).
:- use_module('../analyse/forms', [planned_goal/4]).
:- use_module('../analyse/rules', [called_head/3, traced_owner/3]).

%!  reason_parts(+Reasons, -Parts) is det.
%   Those that have the same words are one, with the tests of the first few.
reason_parts(Reasons, Parts) :-
    ( exclude(says_nothing, Reasons, [First|Others]) -> Telling = [First|Others] ; Telling = Reasons ),
    findall(Part, ( limit(300, member(Reason, Telling)), once(reason_part(Reason, Part)) ), All),
    forall(nth1(301, Reasons, _), note(is_cut(reasons), true)),
    joined_reasons(All, Parts).

%   That a question has some answer, or that a name is itself.
says_nothing(reason(Module:Goal, true, Values, _, _)) :-
    (   memberchk(Goal, [Left == Right, Left = Right])
    ->  Values == [],
        Left == Right
    ;   called_head(Module, Goal, _),
        \+ term_questions(Goal, 0)
    ).

joined_reasons([], []).
joined_reasons([First|Others], [object([words-Words, because-Because|Pairs])|Parts]) :-
    arg(1, First, Words),
    partition(has_words(Words), Others, Alike, Further),
    partition(has_comment, [First|Alike], Commented, Bare),
    findall(Reason, limit(4, ( member(Reason, Commented) ; member(Reason, Bare) )), Shown),
    Shown = [reason(_, _, _, Start, End)|_],
    findall(Detail, ( member(reason(_, Details, _, _, _), Shown), member(Detail, Details) ), AllDetails),
    findall(Value, ( member(reason(_, _, Values, _, _), Shown), member(Value, Values) ), AllValues),
    maplist(list_to_set, [AllDetails, AllValues], [Distinct, Cited]),
    atomic_list_concat(Distinct, '; ', Because),
    append(Start, [values-Cited|End], Pairs),
    joined_reasons(Further, Parts).

has_comment(reason(_, _, _, _, Place)) :-
    memberchk(comment-_, Place).

has_words(Words, reason(Own, _, _, _, _)) :-
    atom_string(Words, Text),
    atom_string(Own, Text).

reason_part(reason(Goal, Truth, Repeated, Trail, _), reason(Words, Details, Cited, [under-Under, goal-Shown], Place)) :-
    ( append(Inner, [_], Trail) -> true ; Inner = [] ),
    findall(Said, ( member(within(Outer, Held, _), Inner), with_answers_named(Outer, Named), said_words(Named, Held, Said) ), Around),
    list_to_set(Repeated, Values),
    findall(Text, ( member(Value, Values), term_questions(Value, 0), goal_words(Value, true, Text) ), Given),
    with_answers_named(Goal, Worded),
    (   said_words(Worded, Truth, Own)
    ->  Words-Details-Under = Own-[]-Around
    ;   goal_words(Worded, Truth, Own),
        ( Truth-Given = true-[_|_], Worded = _:Test, memberchk(Test, [Same == Same, Same = Same]) -> All = Given ; append(Given, [Own], All) ),
        (   Around = [Nearest|Further]
        ->  Words-Details-Under = Nearest-All-Further
        ;   atomic_list_concat(All, '; ', Words),
            Details = [],
            findall(Text, ( Inner = [within(Outer, Held, _)|_], with_answers_named(Outer, Named), goal_words(Named, Held, Text) ), Under)
        )
    ),
    ( Truth == true -> append(Values, [Goal], Holding) ; Holding = Values ),
    convlist(cited_value, Holding, Cited),
    Goal = Module:Plain,
    ( Truth == true -> shown_goal(Goal, Shown) ; shown_goal(Module:(\+ Plain), Shown) ),
    trail_pairs(Trail, Place).

%   An unknown is called by what was asked: "the income of ann".
with_answers_named(Term, Named) :-
    ( term_questions(Term, 0) -> Named = Term ; mapsubterms(answer_words, Term, Named) ).

answer_words('$unknown'(Id, Questions, _, _, _, _), Words) :-
    findall(Text, limit(3, ( bit_record(Questions, question(Owner, Row, Positions, _)), asked_words(Owner:Row, Positions, Text) )), Texts),
    listed_words(Texts, and, Listed),
    (   Texts == []
    ->  Words = 'a value that is not known'
    ;   Id == computed
    ->  atom_concat('what is worked out from ', Listed, Words)
    ;   atom_string(Words, Listed)
    ).

asked_words(Owner:Asked, Positions, Text) :-
    abstracted(Asked, Row, _),
    functor(Row, Name, Arity),
    askable_modes(Owner, Name/Arity, Modes),
    subject(Row, Modes, Subject),
    answer_phrase(Owner:Subject, Positions, Text).

shown_goal(Module:Goal, Text) :-
    abstracted(Goal, General, _),
    goal_text(Module, General, operators, Text).

cited_value(Goal, cited(Text, Citation)) :-
    Goal = Module:Plain,
    stored_head(Module, Plain, Owner:Head),
    shown_goal(Goal, Text),
    abstracted(Head, General, _),
    ( findall(Found, once(( ( decision_table(Owner:General, _) ; clause(Owner:General, true) ),
                            fact_citation(Owner, General, Found) )), [Citation]) -> true ; Citation = none ).

stored_head(Module, Goal, Head), planned_goal(Module:Goal, Original, Inner, _) =>
    stored_head(Inner, Original, Head).
stored_head(Module, Goal, Head), row_goal(Module:Goal, Inner, Row) =>
    once(row_head(Inner, Row, Head, _)).
stored_head(Module, in_force(Date, Row), Head), \+ traced_owner(Module, in_force(_, _), _) =>
    abstracted(Row, General, _),
    catch(findall(Owner:Found, once(row_in_force(Date, Module:General, Owner:Found, Found)), [Head]), error(_, _), fail).
stored_head(Module, Goal, Head) =>
    traced_owner(Module, Goal, Owner),
    Head = Owner:Goal.

%   The innermost rule that has a comment is the one that the policy's own words are on.
trail_pairs(Trail, Pairs) :-
    (   member(within(Owner:_, _, Clause), Trail),
        clause_comment(Owner, Clause, Comment)
    ->  cite(Owner, Clause, Citation),
        Pairs = [source-source(Citation), comment-Comment]
    ;   Trail = [within(Owner:_, _, Clause)|_]
    ->  cite(Owner, Clause, Citation),
        Pairs = [source-source(Citation)]
    ;   Pairs = []
    ).

rule_pairs(none, Pairs) =>
    Pairs = [].
rule_pairs(described(Known), Pairs) =>
    Pairs = Known.
rule_pairs(Clause, Pairs) =>
    clause_property(Clause, predicate(Indicator)),
    strip_module(user:Indicator, Owner, _),
    next_number(described, Count),
    % Only the first rules are worth reading again from their files, for their comments and their variables' names.
    (   Count =< 10
    ->  clause_text(Owner, Clause, Text),
        trail_pairs([within(Owner:_, _, Clause)], Place)
    ;   once(own_rule(Owner:_, Compiled, Clause)),
        goal_text(Owner, Compiled, operators, Text),
        cite(Owner, Clause, Citation),
        Place = [source-source(Citation)]
    ),
    Pairs = [rule-Text|Place].

%!  question_part(+Question, -Part) is det.
question_part(question(Owner, Asked, Positions, Clause), object([goal-Text, words-Words|Pairs])) :-
    abstracted(Asked, Row, _),
    functor(Row, Name, Arity),
    askable_modes(Owner, Name/Arity, Modes),
    subject(Row, Modes, Subject),
    question_words(Owner:Subject, Positions, Words),
    findall(Own, ( member(Position, Positions), allowed_pair(Owner:Row, Modes, Position, Own), Positions = [_] ), Bounds),
    findall(replace-Old,
            once(( Positions = [Position], copy_term(Row, Stored), clause(Owner:Stored, true),
                   is_empty_cell(Stored, Modes, Position), fact_text(Owner:Stored, Old) )),
            Replaced),
    fact_text(Owner:Row, Text),
    rule_pairs(Clause, Rule),
    append(Replaced, Rule, More),
    append(Bounds, More, Pairs).

allowed_pair(Owner:Row, _, Position, Pair) :-
    answer_use(Owner:Row, Position, use(Type, Named, _)),
    (   Type \== any,
        Pair = type-Type
    ;   memberchk(Type, [any, text]),
        findall(Text, limit(30, ( member(Value, Named), \+ number(Value), atom_string(Value, Text) )), Texts),
        Pair = examples-Texts
    ).
allowed_pair(_, Modes, Position, choices-Texts) :-
    nth1(Position, Modes, answer(Allowed)),
    is_list(Allowed),
    findall(Text, ( member(Value, Allowed), value_text(Value, Shown), atom_string(Shown, Text) ), Texts).
allowed_pair(_, Modes, Position, allowed-Text) :-
    nth1(Position, Modes, answer(Allowed)),
    (   Allowed = between(Least, Most)
    ->  ( Most == inf -> format(string(Text), "~w or more", [Least]) ; format(string(Text), "~w to ~w", [Least, Most]) )
    ;   is_list(Allowed),
        maplist(value_text, Allowed, Texts),
        listed_words(Texts, or, Text)
    ).

%!  doubt_part(+Doubt, -Part) is det.
doubt_part(doubt(Goal, Why, Clause), object([goal-Text, why-Why|Pairs])) :-
    doubted_goal(Goal, Clause, Text),
    rule_pairs(Clause, Pairs).

%   The rule that throws says more than the ball does.
doubted_goal(Goal, _, Text), var(Goal) =>
    Text = "".
doubted_goal(throw(_), Clause, Text), blob(Clause, clause) =>
    once(own_clause(Owner:Head, _, Clause)),
    shown_goal(Owner:Head, Text).
doubted_goal(Goal, _, Text) =>
    shown_goal(user:Goal, Text).

%!  described_doubt(+Doubt, -Described) is det.
%   With no reference to a clause, so that it can go to another view.
described_doubt(doubt(Goal, Why, Clause), doubt(Goal, Why, described(Pairs))) :-
    rule_pairs(Clause, Cited),
    cited_json(object(Cited), object(Pairs)).

%!  doubt_text(+Doubt, -Text:string) is det.
doubt_text(doubt(Goal, Why, Clause), Text) :-
    doubted_goal(Goal, Clause, Shown),
    ( Shown == "" -> At = "" ; string_concat(" at ", Shown, At) ),
    format(string(Text), "could not be followed~w: ~w.", [At, Why]).

%!  cited_json(+Part, -Json) is det.
%   Leaves out what is empty.
cited_json(object(Pairs), Json) =>
    findall(Key-Value, ( member(Key-Part, Pairs), cited_json(Part, Value), \+ memberchk(Value, [[], "", '']) ), Kept),
    Json = object(Kept).
cited_json(Parts, Json), is_list(Parts) =>
    maplist(cited_json, Parts, Json).
cited_json(source(Citation), Json) =>
    citation_assumptions(Citation, Assumptions),
    citation_supports(Citation, Assumptions, Json).
cited_json(cited(Text, Citation), Json) =>
    cited_json(source(Citation), Source),
    ( Source == '' -> Json = Text ; format(string(Json), "~w  [~w]", [Text, Source]) ).
cited_json(as_it_is(Value), Json) =>
    Json = Value.
cited_json(Value, Json) =>
    Json = Value.
