/** <module> A stored fact that a call nearly matches

The time is bounded. The facts of a small predicate are compared one by one. In a larger one, each
usual spelling is looked up in an index that is there already.
*/

:- module(hornbox_near_misses,
          [ near_miss/3,                % +Module, +Goal, -Miss
            swapped_arguments/3,        % +Module, +Goal, -Miss
            miss_finding/4,             % +Written, +Part, +Miss, -Finding
            stored_name/5,              % +Module, +Goal, +Variable, +Name, -Value
            with_argument/4,            % +Goal, +Position, +Value, -Changed
            exchanged/4,                % +Goal, +First, +Second, -Exchanged
            relates_equals/1,           % +Name
            is_respelt/2                % +Asked, +Stored
          ]).
:- use_module(library(apply), [foldl/5]).
:- use_module(library(lists), [member/2, nth1/3, nth1/4]).
:- use_module(library(solution_sequences), [limit/2]).
:- use_module(library(terms), [mapsubterms/3, same_functor/2]).
:- use_module('../memory/tables/columns', [is_row/1, predicate_columns/3, row_head/4]).
:- use_module('../memory/indexes', [lookup_cost/2]).
:- use_module('../memory/predicates', [defining_module/3]).
:- use_module('../explain/spellings').

compared_facts(40).

%!  near_miss(+Module, +Goal, -Miss) is semidet.
%   Goal matches no clause. Miss is respelt(Fact, Pairs), where each pair is Asked-Stored.
near_miss(Module, Goal, respelt(Fact, Pairs)) :-
    owner(Module, Goal, Owner),
    findall(Position-Key, ( arg(Position, Goal, Asked), nonvar(Asked), spelling_key(Asked, Key) ), Keys),
    ( Keys \== [] ; arg(_, Goal, Nested), compound(Nested) ),
    !,
    candidate(Owner, Goal, Fact),
    forall(member(Position-Key, Keys), ( arg(Position, Fact, Stored), ( var(Stored) ; spelling_key(Stored, Key) ) )),
    differences(Goal, Fact, Pairs, []),
    Pairs \== [],
    !.

owner(Module, Goal, Owner) :-
    functor(Goal, Name, Arity, compound),
    defining_module(Module, Name/Arity, Owner).

candidate(Owner, Goal, Fact) :-
    functor(Goal, Name, Arity),
    functor(Fact, Name, Arity),
    compared_facts(Count),
    (   nth_clause(Owner:Fact, Count, _)
    ->  (   looked_up(Owner, Goal, Fact)
        ;   % A column with few values has them among its first facts.
            ( lookup_cost(Owner:Goal, scan) -> Sample = Count ; Sample = 3 ),
            limit(Sample, clause(Owner:Fact, _))
        )
    ;   clause(Owner:Fact, _)
    ).

%   With one argument changed, a call can use the index that Goal did.
looked_up(Owner, Goal, Fact) :-
    \+ lookup_cost(Owner:Goal, scan),
    arg(Position, Goal, Asked),
    nonvar(Asked),
    other_spelling(Asked, Spelling),
    with_argument(Goal, Position, Spelling, Changed),
    copy_term(Changed, Fact),
    once(clause(Owner:Fact, _)).
%   Several may be misspelt, so one is asked for alone too, where that has an index.
looked_up(Owner, Goal, Fact) :-
    arg(Position, Goal, Asked),
    nonvar(Asked),
    once(( arg(Other, Goal, Given), Other \== Position, nonvar(Given) )),
    \+ \+ ( arg(Position, Fact, Asked), lookup_cost(Owner:Fact, small) ),
    ( Spelling = Asked ; other_spelling(Asked, Spelling) ),
    arg(Position, Fact, Spelling),
    limit(10, clause(Owner:Fact, _)).

%!  with_argument(+Goal, +Position, +Value, -Changed) is det.
with_argument(Goal, Position, Value, Changed) :-
    Goal =.. [Name|Arguments],
    nth1(Position, Arguments, _, Others),
    nth1(Position, New, Value, Others),
    Changed =.. [Name|New].

%!  exchanged(+Goal, +First, +Second, -Exchanged) is det.
exchanged(Goal, First, Second, Exchanged) :-
    arg(First, Goal, One),
    arg(Second, Goal, Other),
    with_argument(Goal, First, Other, Half),
    with_argument(Half, Second, One, Exchanged).

differences(Asked, Stored, Pairs, Tail) :-
    (   \+ Asked \= Stored
    ->  Pairs = Tail
    ;   is_respelt(Asked, Stored)
    ->  Pairs = [Asked-Stored|Tail]
    ;   compound(Asked),
        compound(Stored),
        compound_name_arguments(Asked, Name, AskedArguments),
        compound_name_arguments(Stored, Name, StoredArguments),
        foldl(differences, AskedArguments, StoredArguments, Pairs, Tail)
    ).

%!  is_respelt(+Asked, +Stored) is semidet.
is_respelt(Asked, Stored) :-
    Asked \== Stored,
    spelling_key(Asked, Key),
    spelling_key(Stored, Key),
    % Version '1.1' is not '1.10'.
    (   number(Key),
        \+ number(Asked),
        \+ number(Stored)
    ->  value_text(Asked, Text),
        value_text(Stored, Text)
    ;   true
    ).

%!  swapped_arguments(+Module, +Goal, -Miss) is semidet.
%   Goal matches no clause, but would with two arguments exchanged. Where the two hold the same kind
%   of thing, as in parent/2, the question makes sense as it stands.
swapped_arguments(Module, Goal, swapped(Fact, First, Second)) :-
    owner(Module, Goal, Owner),
    functor(Goal, Name, Arity),
    between(2, 8, Arity),
    arg(First, Goal, Asked),
    atomic(Asked),
    arg(Second, Goal, _),
    Second \== First,
    functor(Fact, Name, Arity),
    arg(Second, Fact, Asked),
    lookup_cost(Owner:Fact, small),
    exchanged(Goal, First, Second, Exchanged),
    copy_term(Exchanged, Fact),
    once(clause(Owner:Fact, true)),
    ground(Fact),
    column(Owner, Goal, First, Firsts),
    column(Owner, Goal, Second, Seconds),
    Seconds = [_, _|_],
    \+ ( member(Value, [Asked|Seconds]), memberchk(Value, Firsts) ),
    Firsts = [Usual|_],
    (   number(Asked)
    ->  \+ number(Usual)
    ;   ( number(Usual) ; \+ relates_equals(Name) )
    ),
    !.

%!  relates_equals(+Name) is semidet.
%   With few facts, only its name shows that a predicate has the same kind of thing on both sides.
relates_equals(Name) :-
    member(Stem, [ parent, child, father, mother, sibling, spouse, married, friend, like, love, know, follow, manage, report,
                   supervis, boss, mentor, edge, link, connect, road, route, flight, path, adjacent, border, depend, require,
                   prereq, before, after, preced, call, import, part, contain, beat, is_a, subclass ]),
    sub_atom(Name, _, _, _, Stem),
    !.

column(Owner, Goal, Position, Values) :-
    functor(Goal, Name, Arity),
    functor(Fact, Name, Arity),
    arg(Position, Fact, Value),
    compared_facts(Count),
    findall(Value, limit(Count, clause(Owner:Fact, _)), Values).

%!  miss_finding(+Written, +Part, +Miss, -Finding) is det.
%   Part is the goal of Written that missed, or that led to the call that did.
miss_finding(Written, Part, respelt(Fact, Pairs), found(near_miss, Part, Format, [Shown, Asked, Stored, '$text'(Why)], Fix)) :-
    Pairs = [Asked-Stored|_],
    ( \+ same_functor(Part, Fact), respelt_cells(Fact, Pairs, Row) -> Shown = Row ; Shown = Fact ),
    spelling_difference(Asked, Stored, Why),
    Format = "There is ~w, but ~w is not ~w: ~w.",
    Written = written(Term, _, _, _, _),
    mapsubterms(respelt_as(Pairs), Term, Mended),
    (   Mended \== Term
    ->  Fix = whole(Mended)
    ;   Fix = text("Spell it one way wherever it is stored or asked for: ~w", [Stored])
    ).
miss_finding(_, Part, swapped(Fact, First, Second), found(argument_order, Part, Format, [Fact, First, Second], Fix)) :-
    Format = "Nothing matches in this order, but there is ~w. Are arguments ~w and ~w the other way round?",
    exchanged(Part, First, Second, Mended),
    Fix = with(Part, Mended).

%   A goal that names columns is not shown the rest of someone's record.
respelt_cells(Fact, Pairs, Row) :-
    functor(Fact, Name, Arity),
    once(predicate_columns(_, Name/Arity, Columns)),
    findall(Column-Cell, ( nth1(Position, Columns, Column-_), arg(Position, Fact, Cell), memberchk(_-Cell, Pairs) ), Cells),
    dict_pairs(Row, Name, Cells).

respelt_as(Pairs, Term, Stored) :-
    member(Asked-Stored, Pairs),
    Asked == Term,
    !.

%!  stored_name(+Module, +Goal, +Variable, +Name, -Value) is semidet.
%   Where Goal has Variable, a fact has a Value that is spelt like the variable's Name.
stored_name(Module, Written, Variable, Name, Value) :-
    atom_length(Name, Length),
    Length >= 3,
    ( is_row(Written) -> catch(once(row_head(Module, Written, _:Goal, _)), hornbox_error(_, _, _), fail) ; Goal = Written ),
    owner(Module, Goal, Owner),
    arg(Position, Goal, Argument),
    Argument == Variable,
    functor(Goal, Predicate, Arity),
    functor(Fact, Predicate, Arity),
    downcase_atom(Name, Lower),
    member(Text, [Lower, Name]),
    ( Value = Text ; atom_string(Text, Value) ),
    arg(Position, Fact, Value),
    lookup_cost(Owner:Fact, small),
    (   is_row(Written)
    ->  once(Owner:Fact)
    ;   once(clause(Owner:Fact, true, Clause)),
        clause(Owner:Stored, _, Clause),
        ground(Stored)
    ),
    !.
