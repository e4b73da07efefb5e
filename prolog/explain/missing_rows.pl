/** <module> Why no row of a table matches a goal

The goal's values are taken in the order of the columns, so the key comes first. The rows that agree
with it up to some column are shown, with only the columns that the goal asked about.
*/

:- module(hornbox_missing_rows,
          [ missing_row/4,              % +Module:Goal, +Named, -Note, -Steps
            named_positions/3           % +Module:Goal, +Row, -Named
          ]).
:- use_module(library(apply), [maplist/2, maplist/3]).
:- use_module(library(lists), [append/3, member/2, nth1/3]).
:- use_module(library(solution_sequences), [limit/2]).
:- use_module('../memory/tables/columns', [column_key/2, predicate_columns/3]).
:- use_module('../base/messages', [brief_text/3]).

%!  named_positions(+Goal, +Row, -Named:list) is det.
named_positions(Module:Goal, Row, Named) :-
    columns_of(Module:Goal, Columns),
    findall(Position, ( nth1(Position, Columns, Name-_), once(( ( Key = Name ; column_key(Name, Key) ), get_dict(Key, Row, _) )) ), Named).

columns_of(Module:Goal, Columns) :-
    functor(Goal, Name, Arity),
    once(predicate_columns(Module, Name/Arity, Columns)).

%!  missing_row(+Goal, +Named:list, -Note, -Steps) is semidet.
%   No clause matches Goal. Named are the positions to show besides its bound ones. Fails unless it is a table's.
missing_row(Module:Goal, Named, Note, Steps) :-
    columns_of(Module:Goal, Columns),
    findall(Position, ( arg(Position, Goal, Value), nonvar(Value) ), Bound),
    append(Agreeing, [Differing|_], Bound),
    probe(Goal, [Differing|Agreeing], Wider),
    \+ clause(Module:Wider, _),
    !,
    maplist(cell_text(Module, Goal, Columns), [Differing|Agreeing], [Lacking|Shared]),
    (   Shared == []
    ->  format(string(Note), "no row has ~w", [Lacking]),
        Steps = []
    ;   atomic_list_concat(Shared, ' and ', Key),
        format(string(Note), "no row with ~w has ~w", [Key, Lacking]),
        append(Bound, Named, Asked),
        sort(Asked, Shown),
        probe(Goal, Agreeing, Near),
        findall(near_row(Module, Row, Clause, Differences),
                ( limit(3, clause(Module:Near, true, Clause)),
                  shown_row(Near, Columns, Shown, Row),
                  differences(Goal, Near, Columns, Differences)
                ),
                Steps)
    ).

%   Probe has Goal's arguments at these positions alone.
probe(Goal, Positions, Probe) :-
    functor(Goal, Name, Arity),
    functor(Probe, Name, Arity),
    copy_term(Goal, Copy),
    maplist(same_argument(Copy, Probe), Positions).

same_argument(First, Second, Position) :-
    arg(Position, First, Argument),
    arg(Position, Second, Argument).

cell_text(Module, Goal, Columns, Position, Text) :-
    nth1(Position, Columns, Name-_),
    arg(Position, Goal, Value),
    brief_text(Module, Value, Shown),
    format(string(Text), "~w ~w", [Name, Shown]).

shown_row(Fact, Columns, Positions, Row) :-
    findall(Key-Value,
            ( member(Position, Positions), nth1(Position, Columns, Name-_), column_key(Name, Key), arg(Position, Fact, Value) ),
            Pairs),
    functor(Fact, Tag, _),
    dict_pairs(Row, Tag, Pairs).

differences(Goal, Fact, Columns, Text) :-
    findall(Name, ( nth1(Position, Columns, Name-_), \+ same_argument(Goal, Fact, Position) ), Names),
    atomic_list_concat(Names, ', ', Listed),
    format(string(Text), "differs in ~w", [Listed]).
