/** <module> Columns by name

A *row* is a dict such as staff{city: City}. The engine cannot call one, so as a goal it is compiled
to row(Module, Row), which finds its columns when it runs: a rule may be older than its table, and
outlives a reload that moves them.
*/

:- module(hornbox_columns,
          [ note_columns/3,             % +Module, +Indicator, +Columns
            predicate_columns/3,        % ?Module, ?Indicator, ?Columns
            declare_columns/3,          % +Module, +Indicator, +Columns
            declared_columns/3,         % ?Module, ?Indicator, ?Columns
            table_columns/3,            % ?Module, ?Indicator, ?Columns
            is_row/1,                   % @Term
            row_goal/3,                 % @Goal, -Module, -Row
            scan_row/3,                 % +Module, +Row, +Tests
            row_head/4,                 % +Module, +Row, -Owner:Head, -Skipped
            row_heads/3,                % +Module, +Row, -Heads
            warn_of_unnamed/1,          % +Heads
            row_fact/3,                 % +Module, +Row, -Fact
            column_key/2,               % +Name, -Key
            skipped_bit/3               % +Position, +Bits0, -Bits
          ]).
:- use_module(library(apply), [foldl/4, include/3, maplist/2, maplist/3]).
:- use_module(library(lists), [list_to_set/2, member/2, nth1/3, same_length/2]).
:- use_module(library(pairs), [pairs_keys/2, pairs_values/2]).
:- use_module(cells, [fit_cell/1]).
:- use_module('../../base/host', [refuse/3, tool_advice/3, warn/2, warn/3]).
:- use_module('../memories', [module_home/2]).
:- use_module('../predicates', [defining_module/3, own_predicate/2]).
:- use_module('../aliases', [alias_home/2, must_reach/1]).
:- use_module(served, [scanning/4, served/2]).

%   For a check of a write, whose rules may be older than their tables.
:- multifile counts_as_empty/1.         % Name

:- dynamic
    loaded/4,                           % Name, Arity, Module, a list of Column-Type
    declared/4,                         % The same, from columns/1
    shape/4.                            % A row with unbound values, Module, Tests, the goal that runs it

%!  note_columns(+Module, +Indicator, +Columns:pairs) is det.
%   The first table of a predicate names its columns.
note_columns(Module, Name/Arity, Columns) :-
    retractall(shape(_, _, _, _)),
    (   retract(loaded(Name, Arity, Module, Earlier))
    ->  maplist(common_column, Earlier, Columns, Common)
    ;   Common = Columns
    ),
    assertz(loaded(Name, Arity, Module, Common)).

%!  declare_columns(+Module, +Indicator, +Columns:pairs) is det.
declare_columns(Module, Name/Arity, Columns) :-
    retractall(shape(_, _, _, _)),
    forall(\+ declared(Name, Arity, Module, _), assertz(declared(Name, Arity, Module, Columns))).

%!  declared_columns(?Module, ?Indicator, ?Columns:pairs) is nondet.
declared_columns(Module, Name/Arity, Columns) :-
    declared(Name, Arity, Module, Columns).

%!  table_columns(?Module, ?Indicator, ?Columns:pairs) is nondet.
table_columns(Module, Name/Arity, Columns) :-
    loaded(Name, Arity, Module, Columns).

columns(Name, Arity, Module, Columns) :-
    declared(Name, Arity, Module, Columns).
columns(Name, Arity, Module, Columns) :-
    loaded(Name, Arity, Module, Columns),
    \+ declared(Name, Arity, Module, _).

common_column(Name-Earlier, _-Later, Name-Type) :-
    (   Earlier == Later
    ->  Type = Later
    ;   msort([Earlier, Later], [Wider, Other]),
        memberchk(Wider-Other-Type, [integer-number-number, decimal-integer-decimal, decimal-number-number])
    ->  true
    ;   Type = any
    ).

%!  predicate_columns(?Module, ?Indicator, ?Columns:pairs) is nondet.
predicate_columns(Module, Name/Arity, Columns) :-
    columns(Name, Arity, Module, Columns).

%!  is_row(@Term) is semidet.
is_row(Term) :-
    is_dict(Term, Tag),
    atom(Tag).

%!  row_goal(@Goal, -Module, -Row) is semidet.
row_goal(Goal, Module, Row) :-
    nonvar(Goal),
    Goal = Qualifier:Inner,
    nonvar(Inner),
    (   Qualifier == hornbox_columns
    ->  Inner = row(Module, Row)
    ;   row_goal(Inner, Module, Row)
    ).

row(Module, Row) :-
    scan_row(Module, Row, []).

%!  scan_row(+Module, +Row, +Tests) is nondet.
%   Runs Row as a goal, which Tests follow.
scan_row(Module, Row, Tests) :-
    (   shape(Row, Module, Tests, Goal)
    ->  true
    ;   is_dict(Row, Name),
        must_reach(Module),
        \+ columns(Name, _, _, _),
        counts_as_empty(Name)
    ->  Goal = fail
    ;   learn_shape(Module, Row),
        once(shape(Row, Module, Tests, Goal))
    ),
    call(Goal).

learn_shape(Module, Row) :-
    dict_pairs(Row, Name, Pairs),
    findall(Key-_, member(Key-_, Pairs), Open),
    dict_pairs(General, Name, Open),
    row_heads(Module, General, Heads),
    warn_of_unnamed(Heads),
    maplist(head_goal(Tests), Heads, [First|Others]),
    foldl(either, Others, First, Goal),
    assertz(shape(General, Module, Tests, Goal)).

%!  warn_of_unnamed(+Heads:list) is det.
%   A row that was remembered by name is stored by position, and a reload may have added a column since.
warn_of_unnamed([head(Owner:Head, _, _)|_]) :-
    functor(Head, Name, _),
    forall(( own_predicate(Owner, Name/Arity),
             \+ columns(Name, Arity, Owner, _),
             functor(Other, Name, Arity),
             predicate_property(Owner:Other, number_of_rules(0)),
             once(clause(Owner:Other, true))
           ),
           warn(skipped, "~q{…} does not see the facts of ~q, which has no named columns. If those are older rows of this \c
                          table, forget them and remember them again.", [Name, Name/Arity])).

head_goal(Tests, head(Owner:Head, Skipped, Cells), Goal) :-
    (   served(Head, Owner)
    ->  Call = scanning(Owner:Head, Tests, Skipped, Owner:Head)
    ;   Call = Owner:Head
    ),
    (   Cells == []
    ->  Goal = Call
    ;   Goal = fitting(Cells, Call)
    ).

either(Later, Earlier, (Earlier ; Later)).

fitting(Cells, Call) :-
    maplist(fit_cell, Cells),
    call(Call).

%!  row_head(+Module, +Row, -Head, -Skipped) is multi.
%   Head is Row by position. There are several where the files of a predicate have different numbers of columns.
row_head(Module, Row, Head, Skipped) :-
    row_heads(Module, Row, Heads),
    member(head(Head, Skipped, Cells), Heads),
    maplist(fit_cell, Cells).

%!  row_heads(+Module, +Row, -Heads:list) is det.
row_heads(Module, Row, Heads) :-
    dict_pairs(Row, Name, Pairs),
    layouts(Module, Name, Layouts),
    include(has_keys(Pairs), Layouts, Fitting),
    (   Fitting == []
    ->  refuse_keys(Name, Pairs, Layouts)
    ;   maplist(layout_head(Name, Pairs), Fitting, Heads)
    ).

layouts(Module, Name, Layouts) :-
    must_reach(Module),
    once(( alias_home(Module, Home) ; module_home(Module, Home) ; Home = user )),
    findall(Owner-Columns,
            ( columns(Name, Arity, Owner, Columns),
              ( defining_module(Module, Name/Arity, Visible) -> Visible == Owner ; module_home(Owner, Home) )
            ),
            Layouts),
    (   Layouts == []
    ->  findall(Other, ( columns(Other, _, Owner, _), module_home(Owner, Home) ), Others),
        sort(Others, Tables),
        brief_list(Tables, Listed),
        refuse(unknown_predicate, "~q{…} names columns, but no loaded table is called ~q. The tables are: ~w. \c
                                   Any other predicate takes its arguments by position, until `:- columns(…)` names them.", [Name, Name, Listed])
    ;   true
    ).

%!  column_key(+Name, -Key) is det.
%   A column such as 2019 is written with no quotes, and is then an integer.
column_key(Name, Key) :-
    (   atom_number(Name, Number),
        integer(Number),
        between(0, 1_000_000, Number),
        atom_number(Again, Number),
        Again == Name
    ->  Key = Number
    ;   Key = Name
    ).

key_name(Key, Name) :-
    ( integer(Key) -> atom_number(Name, Key) ; Name = Key ).

has_keys(Pairs, _-Columns) :-
    forall(member(Key-_, Pairs), ( key_name(Key, Name), memberchk(Name-_, Columns) )).

layout_head(Name, Pairs, Owner-Columns, head(Owner:Head, Skipped, Cells)) :-
    length(Columns, Arity),
    functor(Head, Name, Arity),
    foldl(place(Columns, Head), Pairs, Cells, []),
    findall(Position, ( nth1(Position, Columns, Column-_), \+ ( member(Key-_, Pairs), key_name(Key, Column) ) ), Unnamed),
    foldl(skipped_bit, Unnamed, 0, Skipped).

place(Columns, Head, Key-Value, Cells, Tail) :-
    key_name(Key, Name),
    once(nth1(Position, Columns, Name-Type)),
    arg(Position, Head, Argument),
    (   memberchk(Type, [decimal, number])
    ->  Cells = [cell(Type, Value, Argument)|Tail]
    ;   Argument-Cells = Value-Tail
    ).

%!  skipped_bit(+Position, +Bits0, -Bits) is det.
%   The host takes one word, so it sends the columns after those whether they are needed or not.
skipped_bit(Position, Bits0, Bits) :-
    ( Position =< 63 -> Bits is Bits0 \/ 1 << (Position - 1) ; Bits = Bits0 ).

%!  row_fact(+Module, +Row, -Fact) is det.
%   An unbound argument would match anything, so a column that Row does not name is an empty cell.
row_fact(Module, Row, Fact) :-
    once(row_head(Module, Row, Owner:Fact, _)),
    functor(Fact, Name, Arity),
    once(columns(Name, Arity, Owner, Columns)),
    findall(Position-Column,
            ( nth1(Position, Columns, Column-_), \+ ( get_dict(Key, Row, _), key_name(Key, Column) ) ),
            Unnamed),
    maplist(empty_cell(Fact), Unnamed),
    pairs_values(Unnamed, Names),
    forall(( Names \== [], brief_list(Names, Listed) ),
           warn("A row of ~q names no value for ~w, and so has the empty cell '' there.", [Name, Listed])).

empty_cell(Fact, Position-_) :-
    arg(Position, Fact, '').

refuse_keys(Name, Pairs, Layouts) :-
    findall(Column, ( member(_-Columns, Layouts), member(Column-_, Columns) ), Found),
    list_to_set(Found, Known),
    (   member(Key-_, Pairs),
        key_name(Key, Unknown),
        \+ memberchk(Unknown, Known)
    ->  include(is_near(Unknown), Known, Near),
        (   Near == []
        ->  brief_list(Known, Listed),
            refuse(invalid_argument, "~q has no column ~q. Its columns are: ~w.", [Name, Key, Listed])
        ;   brief_list(Near, Listed),
            tool_advice(" `schema` lists all.", "", Advice),
            refuse(invalid_argument, "~q has no column ~q. Those with a near name are: ~w.~w", [Name, Key, Listed, Advice])
        )
    ;   pairs_keys(Pairs, Keys),
        refuse(invalid_argument, "No one file of ~q has all of the columns ~q.", [Name, Keys])
    ).

is_near(Unknown, Column) :-
    maplist(squeezed, [Unknown, Column], [Asked, Known]),
    (   dwim_match(Asked, Known)
    ;   member(Part-Whole, [Asked-Known, Known-Asked]),
        atom_length(Part, Length),
        Length >= 2,
        sub_atom(Whole, _, _, _, Part)
    ),
    !.

squeezed(Name, Squeezed) :-
    downcase_atom(Name, Lower),
    split_string(Lower, "_ -", "", Words),
    atomic_list_concat(Words, Squeezed).

brief_list(Names, Text) :-
    findall(Written,
            ( nth1(Position, Names, Name), Position =< 60, column_key(Name, Key), format(atom(Written), "~q", [Key]) ),
            Shown),
    atomic_list_concat(Shown, ', ', Listed),
    (   Names == []
    ->  Text = none
    ;   same_length(Shown, Names)
    ->  Text = Listed
    ;   atom_concat(Listed, ', …', Text)
    ).
