/** <module> Rows that hold from a date: the declaration effective/1, and in_force/2

A *series* is all the rows of one key, as Keys-Periods. Periods has an argument Since-Until for each row, in their order.
*/

:- module(hornbox_effective,
          [ in_force/2,                 % +Date, :Goal
            declare_effective/2,        % +Home, +Dating
            row_in_force/4,             % +Date, +Module:Goal, -Owner:Head, -Found
            dated_head/4,               % +Module:Goal, -Owner:Head, -Keys, -Since
            dated_series/3              % +Owner:Head, +Keys, -Series
          ]).
:- use_module(library(apply), [maplist/2, maplist/3]).
:- use_module(library(error), [instantiation_error/1]).
:- use_module(library(lists), [append/3, member/2, min_member/2, nth1/3, selectchk/3]).
:- use_module(library(pairs), [group_pairs_by_key/2]).
:- use_module('../../base/host', [refuse/3]).
:- use_module('../../engine/attributes', [has_rules/1]).
:- use_module('../../library/days', [date_moment/2, moment_date/2]).
:- use_module('../errors/errors', []).
:- use_module('../memories', [module_home/2]).
:- use_module('../aliases', [alias_home/2]).
:- use_module('../predicates', [defining_module/3]).
:- use_module('../tables/columns', [predicate_columns/3, row_goal/3, row_head/4]).
:- use_module('../tables/missing', [is_missing_in/2]).
:- use_module('../tables/served', [served_table/4, table_state/3]).
:- use_module(shapes, [declared_key/3]).

:- meta_predicate
    in_force(+, 0).

:- dynamic
    effective/3.                        % The name of a predicate, Home, the names of one or two columns

%!  declare_effective(+Home, +Dating) is det.
declare_effective(Home, Dating) :-
    (   compound(Dating),
        compound_name_arguments(Dating, Name, Columns),
        memberchk(Columns, [[_], [_, _]]),
        maplist(atom, Columns)
    ->  asserta(effective(Name, Home, Columns))
    ;   refuse(invalid_argument, "Name the table and the column of a row's first day, as in effective(vat(since)). \c
                                  That of its last day may follow: effective(vat(since, until)).", [])
    ).

%!  in_force(+Date, :Goal) is nondet.
in_force(Date, Goal) :-
    row_in_force(Date, Goal, Head, Found),
    Head = _:Found,
    call(Head).

%!  row_in_force(+Date, +Goal, -Head, -Found) is nondet.
%   Head is Goal by position. Found has the key and the first day of a row that is in force, and no other value.
row_in_force(Given, Goal, Owner:Head, Found) :-
    dated_head(Goal, Owner:Head, Keys, _),
    as_date(Given, Date),
    dated_series(Owner:Head, Keys, Series),
    must_have_begun(Series, Date, Head),
    member(Keys-Periods, Series),
    compound_name_arity(Periods, _, Count),
    latest(Periods, Date, 0, Count, Since-Until),
    \+ has_ended(Until, Date),
    functor(Head, Name, Arity),
    functor(Found, Name, Arity),
    dating(Owner:Found, Keys, Since, _).

as_date(Given, Date) :-
    (   date_moment(Given, Moment)
    ->  ( atom_length(Given, 10) -> Date = Given ; moment_date(Moment, Date) )
    ;   ( var(Given) -> instantiation_error(Given) ; throw(error(no_date(Given), _)) )
    ).

must_have_begun(Series, Date, Head) :-
    (   ( Series == [] ; member(_-Periods, Series), arg(1, Periods, Since-_), Since @=< Date )
    ->  true
    ;   findall(Since, ( member(_-Periods, Series), arg(1, Periods, Since-_) ), Starts),
        min_member(First, Starts),
        functor(Head, Name, _),
        throw(error(before_first_row(Name, Date, First), _))
    ).

hornbox_errors:error_text(before_first_row(Name, Date, First), Text) :-
    ( var(Date) -> Day = "an earlier day" ; Day = Date ),
    format(string(Text), "No such row of ~q is in force on ~w, since the first starts on ~w.", [Name, Day, First]).

%   The period at Low starts by Date, unless Low is 0, and none after High does.
latest(Periods, Date, Low, High, Period) :-
    (   Low =:= High
    ->  arg(Low, Periods, Period)
    ;   Middle is (Low + High + 1) // 2,
        arg(Middle, Periods, Since-_),
        ( Since @=< Date -> latest(Periods, Date, Middle, High, Period) ; succ(Below, Middle), latest(Periods, Date, Low, Below, Period) )
    ).

%   A last day counts to its end.
has_ended(Until, Date) :-
    Until \== none,
    ( atom_length(Until, 10) -> sub_atom(Date, 0, 10, _, Compared) ; Compared = Date ),
    Compared @> Until.

%!  dated_head(+Goal, -Head, -Keys:list, -Since) is nondet.
dated_head(Goal, Owner:Head, Keys, Since) :-
    strip_module(Goal, Module, Plain),
    (   row_goal(Module:Plain, Inner, Row)
    ->  row_head(Inner, Row, Owner:Head, _)
    ;   Plain = planned(Original, Inner, _),
        Module == hornbox_scans
    ->  dated_head(Inner:Original, Owner:Head, _, _)
    ;   callable(Plain),
        functor(Plain, Name, Arity),
        once(( alias_home(Module, Home) ; Home = Module )),
        defining_module(Home, Name/Arity, Owner)
    ->  Head = Plain
    ;   refuse(invalid_argument, "in_force/2 takes a date and one row of a table, as in in_force(Date, vat{kind: K, rate: R}).", [])
    ),
    dating(Owner:Head, Keys, Since, _).

dating(Owner:Head, Keys, Since, Until) :-
    functor(Head, Name, Arity),
    module_home(Owner, Home),
    (   effective(Name, Home, [Start|End]),
        predicate_columns(Owner, Name/Arity, Columns)
    ->  true
    ;   refuse(invalid_argument, "Nothing says from when a row of ~q holds. It needs named columns, and a declaration such as \c
                                  `:- effective(~q(since)).`", [Name, Name])
    ),
    (   declared_key(Name, Home, Key),
        selectchk(Start, Key, Others)
    ->  true
    ;   refuse(invalid_argument, "in_force/2 needs to know which rows of ~q follow each other. Declare a key with ~q in it, as \c
                                  `:- key(~q(kind, ~q)).`, or `:- key(~q(~q)).` if they all do.", [Name, Start, Name, Start, Name, Start])
    ),
    maplist(cell_of(Head, Columns), [Start|Others], [Since|Keys]),
    ( End = [Last] -> cell_of(Head, Columns, Last, Until) ; Until = '' ).

cell_of(Head, Columns, Column, Cell) :-
    (   nth1(Position, Columns, Column-_)
    ->  arg(Position, Head, Cell)
    ;   functor(Head, Name, _),
        refuse(invalid_argument, "The `effective` or `key` of ~q names the column ~q, which it does not have.", [Name, Column])
    ).

%!  dated_series(+Head, +Keys:list, -Series:list) is det.
%   Those of Head's predicate that match Keys. A table is sorted once for each key, for as long as it stays the same.
dated_series(Owner:Head, Keys, Series) :-
    functor(Head, Name, Arity),
    functor(General, Name, Arity),
    (   version(Owner:General, Version)
    ->  ( nb_current(hornbox_series, Known) -> true ; trie_new(Known), nb_setval(hornbox_series, Known) ),
        (   trie_lookup(Known, Owner:General-Keys, Version-Found)
        ->  Series = Found
        ;   sorted_series(Owner:General, Keys, Series),
            trie_update(Known, Owner:General-Keys, Version-Series)
        )
    ;   sorted_series(Owner:General, Keys, Series)
    ).

version(Owner:Head, Generation-States) :-
    \+ current_transaction(_),
    findall(Chunks-Hidden, ( served_table(Table, Owner, Head, _), table_state(Table, Chunks, Hidden) ), States),
    ( States == [] -> \+ has_rules(Owner:Head) ; predicate_property(Owner:Head, number_of_rules(0)) ),
    predicate_property(Owner:Head, last_modified_generation(Generation)).

sorted_series(Head, Keys, Series) :-
    findall(Keys-(First-Last), ( dating(Head, Keys, Since, Until), call(Head), as_date(Since, First), last_day(Until, Last) ), Rows),
    sort(Rows, Sorted),
    group_pairs_by_key(Sorted, Groups),
    findall(Own-Periods, ( member(Own-List, Groups), compound_name_arguments(Periods, periods, List) ), Series),
    forall(( member(_-List, Groups), append(_, [Since-_, Since-_|_], List) ),
           throw(error(calendar("Two rows with one key start on ~w, and end on different days.", [Since]), _))).

last_day(Until, Last) :-
    ( is_missing_in(date, Until) -> Last = none ; as_date(Until, Last) ).
