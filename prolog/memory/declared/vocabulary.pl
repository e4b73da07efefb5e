/** <module> The declarations askable/1, askable/2, changeable/1, decision/1, says/2, says/3, effective/1 and trusts/1

The *mode* of an argument is `key` for `+`, answer(Allowed) for `-`, or `other`. Allowed is `any`, a list or between/2.
In a `decision` it is input(Allowed) or `output`.
*/

:- module(hornbox_vocabulary,
          [ is_decision_declaration/1,  % @Directive
            name_placeholders/3,        % +Module, ?Term, +Names
            declare_decision/3,         % +Module, +Directive, :Define
            askable_modes/3,            % +Owner, +Indicator, -Modes
            askable_name/2,             % ?Home, ?Name
            askable_predicate/2,        % -Owner, -Indicator
            decision_modes/3,           % +Owner, +Indicator, -Modes
            decision_name/2,            % +Home, -Indicator
            trusted_memory/2,           % ?Home, ?Name
            is_allowed/2,               % +Allowed, +Value
            is_changeable/2,            % ?Owner, ?Indicator
            wording/4                   % +Owner, +Goal, +Truth, -Parts
          ]).
:- use_module(library(apply), [maplist/2, maplist/3, maplist/4]).
:- use_module(library(lists), [append/3, member/2, nth1/3]).
:- use_module(library(occurs), [sub_term/2]).
:- use_module(library(terms), [mapsubterms/3]).
:- use_module('../tables/columns', [is_row/1, predicate_columns/3, row_head/4]).
:- use_module('../../base/host', [refuse/3]).
:- use_module('../memories', [module_home/2]).
:- use_module('../../base/messages', [brief_text/3]).
:- use_module('../../base/notation', [as_literal/2]).
:- use_module('../predicates', [defining_module/3, memory_predicate/3]).
:- use_module(effective, [declare_effective/2]).
:- use_module('../tables/types', [has_type/2]).

:- meta_predicate
    declare_decision(+, +, 2).

:- dynamic
    askable/3,                          % Name, Home, a term or a row of modes
    changeable/3,                       % Name, Arity, Home
    decision/4,                         % Name, Arity, Home, its modes
    trusted_memory/2,                   % Home, the name of a memory that the gate's rules may read
    says/5.                             % Name, Home, Goal, its parts when true, those when false or `none`

%!  is_decision_declaration(@Directive) is semidet.
is_decision_declaration(Directive) :-
    compound(Directive),
    compound_name_arity(Directive, Name, Arity),
    memberchk(Name/Arity, [askable/1, askable/2, changeable/1, decision/1, says/2, says/3, effective/1, trusts/1]).

%!  name_placeholders(+Module, ?Term, +Names) is det.
%   The store keeps no names of variables. So where Term is a `says` directive, its variable P becomes '{P}'.
name_placeholders(Module, Term, Names) :-
    (   nonvar(Term),
        Term = (:- Directive),
        is_decision_declaration(Directive),
        functor(Directive, says, Arity),
        \+ defining_module(Module, says/Arity, _)
    ->  maplist(placeholder, Names)
    ;   true
    ).

placeholder(Name=Variable) :-
    atomic_list_concat(['{', Name, '}'], Variable).

%!  declare_decision(+Module, +Directive, :Define) is det.
%   Define(Module, Indicator) gives Module a predicate that has no clauses yet.
declare_decision(Module, Directive, Define) :-
    ( module_home(Module, Home) -> true ; Home = user ),
    forall(declared(Directive, Module, Home, Indicator),
           ( defining_module(Module, Indicator, _) -> true ; call(Define, Module, Indicator) )).

%   Gives the predicates that must now exist.
declared(askable(Subject), Module, Home, Indicator) =>
    declared(askable(Subject, any), Module, Home, Indicator).
declared(askable(Subject, Allowed), Module, Home, Indicator) =>
    listed(Subject, Question),
    (   is_row(Question)
    ->  dict_pairs(Question, Name, Pairs),
        findall(Column-Mode, ( member(Column-Written, Pairs), mode(Module, Allowed, Written, Mode) ), Modes),
        assertz(askable(Name, Home, columns(Modes))),
        fail
    ;   callable(Question),
        \+ memberchk(Question, [_/_, _:_])
    ->  Question =.. [Name|Arguments],
        maplist(mode(Module, Allowed), Arguments, Modes),
        length(Modes, Arity),
        assertz(askable(Name, Home, positions(Modes))),
        Indicator = Name/Arity
    ;   refuse(invalid_argument, "Give each argument a mode, as in askable(income(+, -)): + picks the question, and - is its answer.", [])
    ).
declared(changeable(Subject), _, Home, Indicator) =>
    listed(Subject, Indicator),
    (   Indicator = Name/Arity,
        atom(Name),
        integer(Arity)
    ->  assertz(changeable(Name, Arity, Home))
    ;   refuse(invalid_argument, "Name the predicate and its number of arguments, as in changeable(income/2).", [])
    ).
declared(decision(Subject), Module, Home, _) =>
    listed(Subject, Decided),
    (   compound(Decided),
        \+ is_row(Decided),
        compound_name_arguments(Decided, Name, Arguments),
        maplist(decision_mode(Module), Arguments, Modes),
        memberchk(output, Modes)
    ->  length(Modes, Arity),
        assertz(decision(Name, Arity, Home, Modes)),
        fail
    ;   refuse(invalid_argument, "Give each argument a mode, as in decision(fare(+, -)): + is the subject, and - its one value.", [])
    ).
declared(trusts(Subject), _, Home, _) =>
    listed(Subject, Name),
    ( atom(Name) -> assertz(trusted_memory(Home, Name)) ; refuse(invalid_argument, "Name a memory, as in trusts(default).", []) ),
    fail.
declared(effective(Dating), _, Home, _) =>
    declare_effective(Home, Dating),
    fail.
declared(Says, _, Home, _) =>
    Says =.. [says, Named|Texts],
    findall(Part, ( sub_term(Part, Named), is_placeholder(Part) ), Found),
    sort(Found, Placeholders),
    findall(Placeholder-_, member(Placeholder, Placeholders), Pairs),
    mapsubterms(paired(Pairs), Named, Goal),
    (   ( is_row(Goal) -> is_dict(Goal, Name) ; callable(Goal), \+ is_placeholder(Named), functor(Goal, Name, _, _) ),
        forall(member(Text, Texts), ( string(Text) ; atom(Text) ))
    ->  maplist(template(Pairs), Texts, [True|Others]),
        ( Others = [False] -> true ; False = none ),
        assertz(says(Name, Home, Goal, True, False)),
        fail
    ;   refuse(invalid_argument, "Give a goal and its words, as in says(adult(P), \"{P} is an adult\", \"{P} is under age\").", [])
    ).

listed(Subject, Item) :-
    (   is_list(Subject)
    ->  member(Item, Subject)
    ;   nonvar(Subject),
        Subject = (First, Rest)
    ->  ( Item = First ; listed(Rest, Item) )
    ;   Item = Subject
    ).

mode(_, _, Written, Mode), ( var(Written) ; Written == (?) ) =>
    Mode = other.
mode(_, _, +, Mode) =>
    Mode = key.
mode(Module, Allowed, -, Mode) =>
    ( Allowed == any -> Mode = answer(any) ; mode(Module, any, -Allowed, Mode) ).
mode(_, _, -Values, Mode), is_list(Values), ground(Values), Values \== [] =>
    mapsubterms(float_as_literal, Values, Literals),
    Mode = answer(Literals).
mode(_, _, -between(Least, Most), Mode), ( number(Least), number(Most) ; atom(Least), atom(Most) ; Most == inf ), Least @=< Most =>
    Mode = answer(between(Least, Most)).
mode(Module, _, Written, _) =>
    brief_text(Module, Written, Text),
    refuse(invalid_argument,
           "~w is no mode. Write +, ?, -, or - with the allowed answers, as in -[single, married] or -between(0, 120).", [Text]).

decision_mode(_, +, Mode) => Mode = input(any).
decision_mode(_, -, Mode) => Mode = output.
decision_mode(Module, +Values, Mode) => mode(Module, any, -Values, answer(Allowed)), Mode = input(Allowed).
decision_mode(_, _, _) => fail.

float_as_literal(Float, Literal) :-
    float(Float),
    as_literal(Float, Literal).

is_placeholder(Part) :-
    atom(Part),
    sub_atom(Part, 0, 1, _, '{'),
    sub_atom(Part, _, 1, 0, '}'),
    Part \== {}.

paired(Pairs, Part, Variable) :-
    atom(Part),
    memberchk(Part-Variable, Pairs).

%   Parts are strings and value(Term). So a value that has braces in it is never read as a placeholder.
template(Pairs, Text, Parts) :-
    split_string(Text, "{", "", [First|Pieces]),
    maplist(piece(Pairs), Pieces, Values, Rests),
    interleaved(Values, Rests, Later),
    Parts = [First|Later].

piece(Pairs, Piece, Value, Rest) :-
    (   once(sub_string(Piece, Length, 1, After, "}")),
        sub_string(Piece, 0, Length, _, Name),
        string_code(1, Name, Initial),
        code_type(Initial, prolog_var_start)
    ->  atomic_list_concat(['{', Name, '}'], Placeholder),
        (   memberchk(Placeholder-Variable, Pairs)
        ->  Value = value(Variable),
            sub_string(Piece, _, After, 0, Rest)
        ;   refuse(invalid_argument, "The words have ~w, but the goal has no variable ~w.", [Placeholder, Name])
        )
    ;   Value-Rest = "{"-Piece
    ).

interleaved([], [], []).
interleaved([Value|Values], [Rest|Rests], [Value, Rest|Parts]) :-
    interleaved(Values, Rests, Parts).

%!  askable_modes(+Owner, +Indicator, -Modes:list) is semidet.
askable_modes(Owner, Name/Arity, Modes) :-
    module_home(Owner, Home),
    findall(Found, ( askable(Name, Home, Declared), modes_of(Declared, Owner, Name/Arity, Found) ), All),
    append(_, [Modes], All),
    !.

modes_of(positions(Modes), _, _/Arity, Modes) :-
    length(Modes, Arity).
modes_of(columns(Named), Owner, Name/Arity, Modes) :-
    (   predicate_columns(Owner, Name/Arity, Columns),
        forall(member(Column-_, Named), memberchk(Column-_, Columns))
    ->  findall(Mode, ( nth1(_, Columns, Column-_), ( memberchk(Column-Mode, Named) -> true ; Mode = other ) ), Modes)
    ;   refuse(invalid_argument, "The `askable` of ~q names a column that ~q does not have.",
               [Name, Name/Arity])
    ).

%!  askable_name(?Home, ?Name) is nondet.
askable_name(Home, Name) :-
    askable(Name, Home, _).

%!  askable_predicate(-Owner, -Indicator) is nondet.
askable_predicate(Owner, Name/Arity) :-
    askable(Name, Home, _),
    memory_predicate(Home, Owner, Name/Arity),
    askable_modes(Owner, Name/Arity, _).

%!  decision_modes(+Owner, +Indicator, -Modes:list) is semidet.
decision_modes(Owner, Name/Arity, Modes) :-
    module_home(Owner, Home),
    once(decision(Name, Arity, Home, Modes)).

%!  decision_name(+Home, -Indicator) is nondet.
decision_name(Home, Name/Arity) :-
    decision(Name, Arity, Home, _).

%!  is_allowed(+Allowed, +Value) is semidet.
is_allowed(any, _) =>
    true.
is_allowed(between(Least, Most), Value), number(Least) =>
    number(Value),
    ( integer(Least), \+ float(Most) -> integer(Value) ; true ),
    Least =< Value,
    Value =< Most.
is_allowed(between(Least, Most), Value) =>
    atom(Value),
    has_type(date, Value),
    Least @=< Value,
    Value @=< Most.
is_allowed(Values, Value) =>
    memberchk(Value, Values).

%!  is_changeable(?Owner, ?Indicator) is nondet.
is_changeable(Owner, Name/Arity) :-
    changeable(Name, Arity, Home),
    module_home(Owner, Home).

%!  wording(+Owner, +Goal, +Truth, -Parts:list) is semidet.
%   From the first `says` that covers Goal.
wording(Owner, Goal, Truth, Parts) :-
    functor(Goal, Name, _, _),
    once(( module_home(Owner, Home) ; Home = user )),
    says(Name, Home, Written, True, False),
    ( is_row(Written) -> catch(row_head(Owner, Written, _:Head, _), hornbox_error(_, _, _), fail) ; Head = Written ),
    subsumes_term(Head, Goal),
    !,
    Head = Goal,
    ( Truth == true -> Parts = True ; False == none -> Parts = ["it is not so that "|True] ; Parts = False ).
