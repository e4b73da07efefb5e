/** <module> The facts that break a `columns`, a `key` or an `askable` declaration

A *misfit* is one of

  - mistyped(Module, Fact, Column, Type)
  - clash(Module, Fact, Key, Copies), where another fact has the same Key, and Fact is there Copies times
  - other_arity(Module, Fact)
  - unknown_column(Name, Column), of a key
  - misplaced(Module, Indicator, Column), which a table has at another position than the declaration
  - contradictory(Name, Contradiction), found at a fact of that name; contradictions.pl has the kinds
*/

:- module(hornbox_bad_facts,
          [ is_shaped/2,                % +Home, ?Name
            misfit/4,                   % +Home, +Name, +Extent, -Misfit
            is_misfit/2,                % +Home, +Misfit
            must_not_contradict/1,      % +Home
            misfit_text/2               % +Misfit, -Text
          ]).
:- use_module(library(aggregate), [aggregate_all/3]).
:- use_module(library(apply), [maplist/2]).
:- use_module(library(lists), [member/2, nth1/3]).
:- use_module(library(solution_sequences), [call_nth/2, distinct/2, limit/2]).
:- use_module('../load/clauses/canonical', [readable_text/3]).
:- use_module('../memory/tables/columns', [declared_columns/3, predicate_columns/3, table_columns/3]).
:- use_module('../base/host', [refuse/3]).
:- use_module('../memory/memories', [module_home/2]).
:- use_module('../base/messages', [shortened/3]).
:- use_module('../memory/tables/missing', [missing/1]).
:- use_module('../base/notation', [exact_value/2]).
:- use_module('../memory/origins', [clause_file/3, clause_place/2]).
:- use_module('../memory/predicates', [has_clauses/2, memory_predicate/3]).
:- use_module('../memory/tables/served', [served/2]).
:- use_module(contradictions).
:- use_module('../memory/declared/shapes', [declared_key/3]).
:- use_module('../memory/tables/own_clauses', [own_clause/3]).
:- use_module('../memory/tables/types', [has_type/2]).

%!  is_shaped(+Home, ?Name) is nondet.
is_shaped(Home, Name) :-
    distinct(Name, (   declared_columns(Owner, Name/_, _),
                       module_home(Owner, Home)
                   ;   declared_key(Name, Home, _)
                   ;   can_contradict(Home, Name)
                   )).

%!  misfit(+Home, +Name, +Extent, -Misfit) is nondet.
%   Among the facts of that name. Extent is `all`, `unserved`, or like(Head) for those that a write has brought.
misfit(Home, Name, _, Misfit) :-
    bad_declaration(Home, Name, Misfit).
misfit(Home, Name, Extent, Misfit) :-
    ( Extent = like(Head) -> functor(Head, Name, Arity) ; true ),
    memory_predicate(Home, Module, Name/Arity),
    functor(Head, Name, Arity),
    (   has_other_arity(Module, Name/Arity)
    ->  Extent = like(_),
        once(clause(Module:Head, true)),
        Misfit = other_arity(Module, Head)
    ;   findall(Position-Column, ( declared_columns(Module, Name/Arity, All), nth1(Position, All, Column) ), Columns),
        findall(key(Key, Head, Probe), key_probe(Home, Module, Head, Key, Probe), Keys),
        Columns-Keys \== []-[],
        fact(Extent, Module:Head),
        fact_misfit(Module, Head, Columns, Keys, Misfit)
    ).
misfit(Home, Name, Extent, contradictory(Name, Contradiction)) :-
    once(can_contradict(Home, Name)),
    ( Extent = like(Head) -> functor(Head, Name, Arity) ; true ),
    memory_predicate(Home, Module, Name/Arity),
    functor(Head, Name, Arity),
    fact(Extent, Module:Head),
    contradiction(Home, Module:Head, Contradiction).

fact(unserved, Module:Head), \+ \+ served(Head, Module) =>
    own_clause(Module:Head, true, _).
fact(_, Head) =>
    clause(Head, true).

has_other_arity(Module, Name/Arity) :-
    \+ declared_columns(Module, Name/Arity, _),
    once(declared_columns(Module, Name/_, _)).

fact_misfit(Module, Fact, Columns, Keys, Misfit) :-
    (   member(Position-(Column-Type), Columns),
        arg(Position, Fact, Value),
        \+ has_type(Type, Value)
    ->  Misfit = mistyped(Module, Fact, Column, Type)
    ;   member(key(Key, Fact, Probe), Keys),
        \+ \+ call_nth(clause(Module:Probe, true), 2),
        copies(Module, Fact, Copies),
        Misfit = clash(Module, Fact, Key, Copies)
    ).

copies(Module, Fact, Copies) :-
    aggregate_all(count, limit(100, clause(Module:Fact, true)), Copies).

%   Probe has the key's arguments of Head, and no others.
key_probe(Home, Module, Head, Key, Probe) :-
    functor(Head, Name, Arity),
    functor(Probe, Name, Arity),
    predicate_columns(Module, Name/Arity, Columns),
    distinct(Key, declared_key(Name, Home, Key)),
    maplist(same_cell(Columns, Head, Probe), Key).

same_cell(Columns, Head, Probe, Column) :-
    once(nth1(Position, Columns, Column-_)),
    arg(Position, Head, Value),
    arg(Position, Probe, Value).

%   A key may wait for its table.
bad_declaration(Home, Name, unknown_column(Name, Column)) :-
    declared_key(Name, Home, Key),
    memory_predicate(Home, Module, Name/Arity),
    (   predicate_columns(Module, Name/Arity, Columns)
    ->  true
    ;   \+ predicate_columns(Module, Name/_, _),
        has_clauses(Module, Name/Arity),
        Columns = []
    ),
    once(( member(Column, Key), \+ memberchk(Column-_, Columns) )).
bad_declaration(Home, Name, misplaced(Module, Name/Arity, Column)) :-
    declared_columns(Module, Name/Arity, Declared),
    module_home(Module, Home),
    table_columns(Module, Name/Arity, Loaded),
    once(( nth1(Position, Declared, Column-_), nth1(Other, Loaded, Column-_), Other \== Position )).

%!  must_not_contradict(+Home) is det.
%   For the facts of a `program`, which come after the memory's own and so would not decide.
must_not_contradict(Home) :-
    (   can_contradict(Home, Name),
        memory_predicate(Home, Module, Name/Arity),
        functor(Fact, Name, Arity),
        own_clause(Module:Fact, true, Clause),
        clause_file(Clause, program, _),
        contradiction(Home, Module:Fact, Contradiction),
        (   Contradiction = second_answer(_, Rival, Question),
            \+ forall(( arg(Position, Question, Open), var(Open) ), ( arg(Position, Rival, Cell), missing(Cell) ))
        ;   Contradiction = denied(_:Denied, _:Written),
            ( Name == known_false -> Rival = Denied ; Rival = known_false(Written) )
        )
    ->  brief(Module, Fact, Shown),
        brief(Module, Rival, Other),
        refuse(invalid_argument, "In `program`, ~w contradicts ~w. To suppose it, pass `without` as \"~w\".", [Shown, Other, Other])
    ;   true
    ).

%!  is_misfit(+Home, +Misfit) is semidet.
is_misfit(Home, clash(Module, Fact, Key, Copies)) =>
    functor(Fact, Name, _),
    copy_term(Fact, Like),
    once(( misfit(Home, Name, like(Like), clash(Module, Found, Key, Now)), Found =@= Fact, Now >= Copies )).
is_misfit(_, contradictory(_, Contradiction)) =>
    still_contradicts(Contradiction).
is_misfit(Home, Misfit), arg(2, Misfit, Fact), memberchk(Misfit, [mistyped(_, _, _, _), other_arity(_, _)]) =>
    functor(Fact, Name, _),
    copy_term(Fact, Like),
    once(( misfit(Home, Name, like(Like), Found), Found =@= Misfit )).
is_misfit(Home, Misfit) =>
    once(bad_declaration(Home, _, Misfit)).

%!  misfit_text(+Misfit, -Text:string) is det.
misfit_text(mistyped(Module, Fact, Column, Type), Text) =>
    functor(Fact, Name, Arity),
    once(( declared_columns(Module, Name/Arity, Columns), nth1(Position, Columns, Column-_) )),
    arg(Position, Fact, Value),
    placed_fact(Module, Fact, Shown),
    (   var(Value)
    ->  Advice = " A name with a capital is a variable, unless it is in single quotes."
    ;   meant_value(Type, Value, Meant)
    ->  format(string(Advice), " Write ~q.", [Meant])
    ;   memberchk(Type-Advice, [date-" A date is written as '2026-01-31'.", boolean-" Write true or false.", _-""])
    ),
    format(string(Text), "~w does not fit its declared columns: ~q must be of the type ~w.~w", [Shown, Column, Type, Advice]).
misfit_text(clash(Module, Fact, Key, _), Text) =>
    module_home(Module, Home),
    once(key_probe(Home, Module, Fact, Key, Probe)),
    ( findall(Probe, once(( clause(Module:Probe, true), Probe \=@= Fact )), [Other]) -> true ; Other = Fact ),
    findall(Place, limit(2, fact_place(Module, Fact, Place)), Places),
    placed_fact(Module, Fact, Shown),
    ( Other == Fact, Places = [_, Second] -> format(string(Rival), "its copy [~w]", [Second]) ; placed_fact(Module, Other, Rival) ),
    brief(Module, Probe, Pattern),
    atomic_list_concat(Key, ' and ', Columns),
    functor(Fact, Name, _),
    format(string(Text), "~w has the same ~w as ~w, and the key of ~q allows only one. To change the fact, \c
                          remember the new one with replace: \"~w\".", [Shown, Columns, Rival, Name, Pattern]).
misfit_text(contradictory(_, second_answer(Module:Fact, Rival, Question)), Text) =>
    placed_fact(Module, Fact, Shown),
    placed_fact(Module, Rival, Other),
    brief(Module, Question, Pattern),
    format(string(Text), "~w and ~w answer one question, which `askable` allows only one answer. To change the answer, \c
                          remember the new one with replace: \"~w\".", [Shown, Other, Pattern]).
misfit_text(contradictory(Name, denied(Module:Fact, Denier:Written)), Text) =>
    Both = [Denier:known_false(Written), Module:Fact],
    ( Name == known_false -> Both = [Own:New, Other:Old] ; Both = [Other:Old, Own:New] ),
    placed_fact(Own, New, Shown),
    placed_fact(Other, Old, Rival),
    brief(Other, Old, Pattern),
    format(string(Text), "~w contradicts ~w. To change the answer, remember it with replace: \"~w\".", [Shown, Rival, Pattern]).
misfit_text(other_arity(Module, Fact), Text) =>
    functor(Fact, Name, Arity),
    once(declared_columns(Module, Name/Declared, _)),
    placed_fact(Module, Fact, Shown),
    format(string(Text), "~w has ~d arguments, but ~q has ~d declared columns. If both are meant, declare the columns of ~q too.",
           [Shown, Arity, Name, Declared, Name/Arity]).
misfit_text(unknown_column(Name, Column), Text) =>
    findall(Known, ( predicate_columns(_, Name/_, Columns), member(Known-_, Columns) ), Names),
    (   Names == []
    ->  format(string(Text), "The key of ~q names ~q, but that has no named columns. Declare them too, as in \c
                              `:- columns(~q(~q:text, …)).`", [Name, Column, Name, Column])
    ;   format(string(Text), "The key of ~q names ~q, which is none of its columns: ~q.", [Name, Column, Names])
    ).
misfit_text(misplaced(Module, Indicator, Column), Text) =>
    findall(Name, ( table_columns(Module, Indicator, Columns), member(Name-_, Columns) ), Names),
    format(string(Text), "The loaded table of ~q has the column ~q at another position than the declaration. Declare the \c
                          columns in its order, ~q, or declare them before you load it.", [Indicator, Column, Names]).

meant_value(text, Value, Meant) :-
    atomic(Value),
    atom_string(Meant, Value).
meant_value(decimal, Value, Meant) :-
    exact_value(Value, Meant),
    rational(Meant).
meant_value(Type, Value, Meant) :-
    ( atom(Value) ; string(Value) ),
    atom_string(Atom, Value),
    ( Meant = Atom ; atom_number(Atom, Meant) ),
    has_type(Type, Meant).

placed_fact(Module, Fact, Text) :-
    brief(Module, Fact, Shown),
    ( fact_place(Module, Fact, Place) -> format(string(Text), "~w [~w]", [Shown, Place]) ; Text = Shown ).

fact_place(Module, Fact, Place) :-
    copy_term(Fact, Like),
    clause(Module:Like, true, Clause),
    clause_place(Clause, Place).

brief(Module, Term, Short) :-
    readable_text(Module, Term, Text),
    shortened(Text, 400, Short).
