/** <module> Clauses of a call that sit badly beside those that the memory has

The call's text is read once more, since the loaders take plain facts without noting them. All its clauses are in the
view by now, so an *old* clause is one that is not among them.
*/

:- module(hornbox_new_clauses,
          [ new_clauses/3,              % +Module, +Label, -Clauses
            new_clause_hint/3,          % +Clauses, +Manner, -Hint
            is_old/2                    % +Clauses, +Clause
          ]).
:- use_module(library(apply), [maplist/2, maplist/3]).
:- use_module(library(lists), [append/3, is_set/1, member/2, nth1/3]).
:- use_module(library(occurs), [sub_term/2]).
:- use_module(library(solution_sequences), [limit/2]).
:- use_module('../analyse/forms', [conjuncts/2]).
:- use_module('../base/hint_events', [take_step/0]).
:- use_module('../load/clauses/canonical', [written_clause/3]).
:- use_module('../load/clauses/written', [question/1, typed_text/1]).
:- use_module('../memory/declared/vocabulary', [askable_modes/3, askable_name/2, askable_predicate/2]).
:- use_module('../memory/indexes', [lookup_cost/2]).
:- use_module('../memory/predicates', [defining_module/3, own_predicate/2]).
:- use_module('../memory/tables/missing', [missing/1]).
:- use_module('../memory/tables/types', [has_type/2]).
:- use_module(near_misses, [exchanged/4, is_respelt/2, relates_equals/1, with_argument/4]).
:- use_module(near_names, [misspelt_name/3, near_predicate/4]).
:- use_module(wording, [finding_hint/3]).

%!  new_clauses(+Module, +Label, -Clauses:list) is det.
%   As written/5. A long text is taken for a program that was meant as it is, and gives none.
new_clauses(Module, Label, Clauses) :-
    (   typed_text(Text),
        string_length(Text, Length),
        Length =< 2000
    ->  string_concat(Text, "\n.", Ended),
        setup_call_cleanup(open_string(Ended, Stream), read_clauses(Stream, Module-Label, Clauses), close(Stream))
    ;   Clauses = []
    ).

read_clauses(Stream, Module-Label, Clauses) :-
    (   catch(read_term(Stream, Term, [module(Module), variable_names(Names), term_position(Position)]), error(_, _), fail),
        Term \== end_of_file
    ->  stream_position_data(line_count, Position, Line),
        stream_position_data(char_count, Position, Start),
        character_count(Stream, End),
        Clauses = [written(Term, Names, Module, line(Label, Line), span(Start, End))|Later],
        read_clauses(Stream, Module-Label, Later)
    ;   Clauses = []
    ).

%!  is_old(+Clauses, +Clause) is semidet.
is_old(Clauses, Clause) :-
    \+ ( member(written(New, _, _, _, _), Clauses), New =@= Clause ).

%!  new_clause_hint(+Clauses, +Manner, -Hint) is nondet.
%   Manner is `stored`, or `tried` for a program.
new_clause_hint(Clauses, Manner, Hint) :-
    limit(20, member(Written, Clauses)),
    take_step,
    Written = written(Term, _, Module, _, _),
    callable(Term),
    (   Term = (_ :- _)
    ->  once(( revised_rule(Term, Module, Clauses, Manner, Finding) ; misspelt_head(Term, Module, Clauses, Finding) ))
    ;   ground(Term),
        compound(Term),
        \+ is_dict(Term),
        once(fact_finding(Term, Written, Clauses, Manner, Finding))
    ),
    finding_hint(Written, Finding, Hint).

fact_finding(Denial, _, _, _, found(negative_fact, Denial, Format, [Denial], whole(known_false(Goal)))) :-
    memberchk(Denial, [not(Goal), no(Goal), false(Goal), -Goal, ~(Goal), neg(Goal)]),
    compound(Goal),
    ( Denial = not(_) -> true ; functor(Goal, Name, _), askable_name(_, Name) ),
    Format = "~w is a fact of its own, and denies nothing. What has no fact is false already. To answer an askable \c
              question with no, use known_false/1.".
fact_finding(Fact, written(_, _, Module, _, _), _, _, found(negative_fact, Fact, Format, [Question], whole(Mended))) :-
    Fact =.. [Name|Arguments],
    append(Subject, [Truth], Arguments),
    Question =.. [Name|Subject],
    memberchk(Truth-Mended, [true-Question, yes-Question, false-known_false(Question), no-known_false(Question)]),
    functor(Question, _, Arity),
    askable_modes(Module, Name/Arity, Modes),
    \+ memberchk(answer(_), Modes),
    Format = "The question is ~w, with no argument for its answer. That fact says yes, and known_false/1 says no.".
fact_finding(known_false(Goal), written(_, _, Module, _, _), _, _, found(no_match, Goal, Format, [Goal, Name/Arity], text(Advice, [Any]))) :-
    callable(Goal),
    functor(Goal, Name, Given),
    askable_predicate(Module, Name/Arity),
    \+ askable_modes(Module, Name/Given, _),
    functor(Any, Name, Arity),
    Format = "~w answers no question, since that is ~w.",
    Advice = "Give all its arguments, with _ for any: known_false(~w)".
fact_finding(Fact, written(_, _, Module, _, span(Start, End)), _, _, found(grouped_digits, Fact, Format, [Whole], whole(Mended))) :-
    Fact =.. [Name|Arguments],
    append(Before, [High, Low|After], Arguments),
    integer(High),
    number(Low),
    between(1, 999, High),
    typed_text(Text),
    Low >= 0,
    Floor is floor(Low),
    format(string(Spelt), "~d,~|~`0t~d~3+", [High, Floor]),
    sub_string(Text, At, _, _, Spelt),
    between(Start, End, At),
    Whole is High * 1000 + Low,
    append(Before, [Whole|After], Joined),
    Mended =.. [Name|Joined],
    functor(Mended, _, Arity),
    ( Low < 100 ; defining_module(Module, Name/Arity, _) ),
    Format = "A comma parts two arguments, so this fact has one too many. Write the number as ~w.".
fact_finding(Fact, Written, Clauses, Manner, Finding) :-
    arg(3, Written, Module),
    functor(Fact, Name, Arity),
    defining_module(Module, Name/Arity, Owner),
    functor(Any, Name, Arity),
    findall(Any, ( limit(60, clause(Owner:Any, Body)), Body == true, ground(Any), is_old(Clauses, Any) ), Olds),
    (   Olds == []
    ->  Manner == tried,
        near_predicate(Module, Fact, is_old(Clauses), Finding)
    ;   misplaced_value(Fact, Olds, Finding)
    ;   second_value(Owner:Fact, Olds, Clauses, Manner, Finding)
    ).

misplaced_value(Fact, Olds, found(argument_order, Fact, Format, [Old], whole(Mended))) :-
    Olds = [Old|_],
    arg(First, Fact, One),
    arg(Second, Fact, Other),
    First < Second,
    maplist(column(Olds), [First, Second], [Firsts, Seconds]),
    (   maplist(is_kind_of, [One, Other], [Seconds, Firsts]),
        \+ is_kind_of(One, Firsts)
    ;   functor(Fact, Name, _),
        \+ relates_equals(Name),
        atom(One),
        Olds = [_, _|_],
        memberchk(One, Seconds),
        \+ ( member(Value, Firsts), memberchk(Value, Seconds) ),
        \+ memberchk(Other, Seconds)
    ),
    exchanged(Fact, First, Second, Mended),
    Format = "The other facts are like ~w. Are two arguments the other way round?".
misplaced_value(Fact, Olds, found(near_miss, Fact, Format, [Old, Value, Usual], whole(Mended))) :-
    arg(Position, Fact, Value),
    \+ number(Value),
    atomic(Value),
    column(Olds, Position, Values),
    \+ memberchk(Value, Values),
    (   nth1(Nth, Values, Usual),
        is_respelt(Value, Usual)
    ;   maplist(number, Values),
        atom_number(Value, Usual),
        Nth = 1
    ;   string(Value),
        maplist(atom, Values),
        atom_string(Usual, Value),
        Nth = 1
    ),
    nth1(Nth, Olds, Old),
    with_argument(Fact, Position, Usual, Mended),
    Format = "The other facts are like ~w, and to a rule ~w is not ~w.".

column(Facts, Position, Values) :-
    findall(Value, ( member(Fact, Facts), arg(Position, Fact, Value) ), Values).

is_kind_of(Value, Values) :-
    kind(Value, Kind),
    forall(( member(Other, Values), \+ missing(Other) ), kind(Other, Kind)).

kind(Value, Kind) :-
    ( number(Value) -> Own = number ; atom(Value), has_type(date, Value) -> Own = date ; Own = other ),
    Kind = Own.

%   Each subject has had one value so far, and its kind or its name says that it can have only one.
second_value(Owner:Fact, Olds, Clauses, Manner, found(second_value, Fact, Format, [Old], text(Advice, [Pattern]))) :-
    Fact =.. [Name, Subject, First|Rest],
    functor(Fact, Name, Arity),
    functor(Pattern, Name, Arity),
    arg(1, Pattern, Subject),
    lookup_cost(Owner:Pattern, small),
    findall(Pattern, ( limit(3, clause(Owner:Pattern, true)), Pattern \== Fact ), [Old]),
    is_old(Clauses, Old),
    column(Olds, 1, Subjects),
    is_set(Subjects),
    findall(Value, ( nth1(Nth, [First|Rest], Value), Position is Nth + 1, \+ arg(Position, Old, Value) ), [Changed]),
    (   is_attribute(Name)
    ;   Olds = [_, _|_],
        \+ kind(Changed, other),
        \+ relates_equals(Name),
        \+ is_event(Name)
    ),
    Format = "~w is there too, so rules now see both values.",
    in_its_place(Manner, Advice).

is_attribute(Name) :-
    atomic_list_concat(Words, '_', Name),
    member(Word, Words),
    memberchk(Word, [ age, status, state, salary, price, balance, limit, cap, rate, stock, address, city, lives, born, tier, grade,
                      level, priority, deadline, due, threshold, budget, income, weight, total, version ]).

is_event(Name) :-
    member(Stem, [pay, paid, purchase, bought, sale, order, score, visit, reading, expense, transaction, mark, rating, log]),
    sub_atom(Name, _, _, _, Stem).

in_its_place(stored, "If it is meant to take its place, send it again with this as `replace`: ~w").
in_its_place(tried, "If it is meant to take its place, add this as `without`: ~w").

revised_rule(Rule, Module, Clauses, Manner, found(rule_beside_old, Head, Format, [Old], text(Advice, [Old]))) :-
    Rule = (Head :- _),
    callable(Head),
    functor(Head, Name, Arity),
    defining_module(Module, Name/Arity, Owner),
    functor(Any, Name, Arity),
    limit(30, clause(Owner:Any, _, Clause)),
    written_clause(Owner, Clause, Old),
    Old = (_ :- _),
    is_old(Clauses, Old),
    is_revision(Old, Rule),
    numbervars(Old, 0, _, [singletons(true)]),
    Format = "The rule ~w is there too. Rules are alternatives, so whatever it allows still holds.",
    in_its_place(Manner, Advice).

%   Nothing of this call uses it, and an old predicate has nearly its name.
misspelt_head((Head :- Body), Module, Clauses, found(near_predicate, Head, Format, [Name/Arity, Other/Arity], whole((Meant :- Body)))) :-
    compound(Head),
    Head =.. [Name|Arguments],
    length(Arguments, Arity),
    functor(Any, Name, Arity),
    \+ ( clause(Module:Any, _, Clause), written_clause(Module, Clause, Old), is_old(Clauses, Old) ),
    misspelt_name(Module, Name, Other),
    own_predicate(Module, Other/Arity),
    \+ ( ( member(written(Term, _, _, _, _), Clauses) ; question(written(Term, _, _, _, _)) ), sub_term(Part, Term), compound(Part),
         ( functor(Part, Other, _), Term \= (?- _) ; functor(Part, Name, _), Term \= (Part :- _) ) ),
    Meant =.. [Other|Arguments],
    Format = "~w is a new predicate, and is nearly ~w.".

%   It has one other number, or all the same goals and more.
is_revision(Old, New) :-
    maplist(outline, [Old, New], [Shape-Before, Same-After]),
    Shape =@= Same,
    findall(Value, ( nth1(Nth, Before, Value), \+ nth1(Nth, After, Value) ), Changed),
    ( Changed = [_] ; Changed = [Sign, _], atom(Sign) ),
    \+ ( Old = (Head :- _), New = (Other :- _), Head \=@= Other, arg(1, Head, First), atomic(First) ).
is_revision((Head0 :- Body0), (Head1 :- Body1)) :-
    copy_term(Head0-Body0, Head-Old),
    \+ ( conjuncts(Old, Goals), memberchk(!, Goals) ),
    \+ \+ ( numbervars(Head1-Body1, 0, _),
            Head = Head1,
            maplist(conjuncts, [Old, Body1], [Few, Many]),
            maplist(length, [Few, Many], [Count, More]),
            More > Count,
            among(Few, Many) ).

among([], _).
among([Goal|Goals], Many) :-
    take_step,
    member(Goal, Many),
    among(Goals, Many).

%   With bounds and the sharpness of their comparisons taken out. An equality picks a case, and stays.
outline(Term, Shape-Values) :-
    phrase(outline(Term, Shape), Values).

outline(Term, Shape) -->
    (   { var(Term) }
    ->  { Shape = Term }
    ;   { atomic(Term), \+ kind(Term, other) }
    ->  [Term],
        { Shape = value }
    ;   { compound(Term), \+ is_dict(Term), compound_name_arguments(Term, Name, Arguments), \+ memberchk(Name, [=:=, ==]) }
    ->  (   { memberchk(Name-Way, [(<)-less, (=<)-less, (>)-more, (>=)-more, (@<)-less, (@=<)-less, (@>)-more, (@>=)-more]) }
        ->  [Name]
        ;   { Way = Name }
        ),
        outlines(Arguments, Shapes),
        { Shape = [Way|Shapes] }
    ;   { Shape = Term }
    ).

outlines([], []) --> [].
outlines([Term|Terms], [Shape|Shapes]) --> outline(Term, Shape), outlines(Terms, Shapes).
