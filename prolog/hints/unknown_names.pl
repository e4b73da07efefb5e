/** <module> What was meant by a predicate that nothing defines */

:- module(hornbox_unknown_names,
          [ unknown_finding/5           % +Module, +Indicator, +Written, +Part, -Finding
          ]).
:- use_module(library(lists), [append/3, nth1/3]).
:- use_module(library(solution_sequences), [limit/2]).
:- use_module(library(terms), [mapsubterms/3]).
:- use_module('../engine/libraries', [importable/2]).
:- use_module('../memory/predicates', [memory_predicate/3]).
:- use_module('../memory/aliases', [alias_home/2]).
:- use_module('../memory/errors/unknown_predicates', [near_predicates/3]).
:- use_module('../analyse/steps', [has_only_facts/2]).
:- use_module('../load/clauses/written', [written_module/2, written_parts/3]).
:- use_module('../base/host', [has_tools/0]).
:- use_module('../analyse/forms', [conjunction/2, conjuncts/2]).

%!  unknown_finding(+Module, +Indicator, +Written, +Part, -Finding) is nondet.
%   Part is the goal of Written that calls Indicator in Module.
unknown_finding(_, Indicator, _, Part, found(foreign_syntax, Part, Cause, [], with(Part, Mended))) :-
    foreign_call(Indicator, Part, Mended, Cause).
unknown_finding(Called, Name/Arity, Written, Part, Finding) :-
    \+ importable(Name/Arity, _),
    (   alias_home(Called, Home)
    ->  Module = Home
    ;   Module = Called
    ),
    (   near_predicates(Module, Name/Arity, [Meant/Count|_]),
        is_slip(Name/Arity, Meant/Count)
    ->  example(Module, Meant/Count, Example),
        renamed(Written, Part, Module:Meant/Count, Arity, Fix),
        Finding = found(misspelled_predicate, Part, "There is no ~w, but there is ~w.", [Name/Arity, Example], Fix)
    ;   written_parts(Written, [], _),
        written_module(Written, Module),
        has_tools,
        \+ nb_current(hornbox_program, _),
        \+ memory_predicate(Module, _, Name/Arity),
        functor(Head, Name, Arity),
        stored_names(Module, Arity, Stored),
        Finding = found(earlier_program, Part,
                        "Nothing defines ~w. If an earlier call's `program` did: a program lasts for its own call only.~w",
                        [Name/Arity, '$text'(Stored)],
                        text("Send the clauses of ~w again in `program`, or store them once with `remember`.", [Head]))
    ).

%   big_order/1 is rather a rule about order/2 than a slip for it.
is_slip(Name/Arity, Meant/Count) :-
    (   ( Name == Meant ; dwim_match(Name, Meant) )
    ->  true
    ;   Arity == Count
    ).

stored_names(Module, Arity, Sentence) :-
    findall(Text, limit(8, ( memory_predicate(Module, _, Name/Arity), term_to_atom(Name/Arity, Text) )), Texts),
    (   Texts == []
    ->  Sentence = ""
    ;   atomic_list_concat(Texts, ', ', Listed),
        format(string(Sentence), " Or it has another name here, such as ~w; `schema` lists them all.", [Listed])
    ).

renamed(written(Term, _, _, _, _), Part, _:Meant/Arity, Arity, Fix) =>
    functor(Part, Name, Given, _),
    mapsubterms(with_name(Name/Given, Meant), Term, Mended),
    Fix = whole(Mended).
renamed(_, Part, Module:Meant/Count, Arity, Fix) =>
    Part =.. [_|Given],
    length(Given, Length),
    Needed is max(0, Length + Count - Arity),
    length(Arguments, Needed),
    Mended =.. [Meant|Arguments],
    (   Count > Arity
    ->  ( placed(Module, Given, Mended) -> true ; append(Given, _, Arguments) )
    ;   append(Arguments, _, Given)
    ),
    Fix = with(Part, Mended).

with_name(Name/Arity, Meant, Goal, Renamed) :-
    callable(Goal),
    functor(Goal, Name, Arity, _),
    Goal =.. [_|Arguments],
    Renamed =.. [Meant|Arguments].

%   A first argument that a fact has further on starts there, and the others go to the end.
placed(Module, [First|Others], Mended) :-
    atomic(First),
    functor(Mended, Name, Arity),
    functor(Fact, Name, Arity),
    has_only_facts(Module, Fact),
    limit(40, clause(Module:Fact, _)),
    arg(Position, Fact, Value),
    Value == First,
    !,
    Position > 1,
    Mended =.. [_|Arguments],
    append(Start, Others, Arguments),
    nth1(Position, Start, First).

foreign_call((+)/1, +Goal, \+ Goal, "The backslash of `\\+` is missing. In JSON it is written twice.").
foreign_call((=>)/2, (Before => After), Mended, "Prolog writes `=>` as `>=`.") :-
    conjuncts(Before, Firsts),
    once(append(Earlier, [Left], Firsts)),
    conjuncts(After, [Right|Later]),
    append(Earlier, [Left >= Right|Later], Goals),
    conjunction(Goals, Mended).
foreign_call(len/2, len(List, Count), length(List, Count), "Prolog calls this length/2.").
foreign_call(sum/2, sum(List, Sum), sum_list(List, Sum), "Prolog calls this sum_list/2.").
foreign_call(max/2, max(List, Max), max_list(List, Max), "Prolog calls this max_list/2.").
foreign_call(min/2, min(List, Min), min_list(List, Min), "Prolog calls this min_list/2.").
foreign_call(count/2, count(Goal, Count), aggregate_all(count, Goal, Count), "aggregate_all/3 counts solutions.") :-
    callable(Goal),
    \+ is_list(Goal).
foreign_call(contains/2, contains(List, Item), memberchk(Item, List), "Prolog calls this memberchk/2, with the item first.").
foreign_call(Name/2, Goal, sub_string(Text, _, _, _, Piece), "sub_string/5 finds a piece of text.") :-
    memberchk(Name, [string_contains, atom_contains, contains_string]),
    Goal =.. [_, Text, Piece].
foreign_call(fd_domain/3, fd_domain(Unknown, Least, Most), in(Unknown, '..'(Least, Most)),
             "That is GNU Prolog's; this is CLP(FD).").
foreign_call(fd_labeling/1, fd_labeling(Unknowns), label(Unknowns), "That is GNU Prolog's; this is CLP(FD).").

%   A fact shows what each argument is for.
example(Module, Name/Arity, Example) :-
    functor(Head, Name, Arity),
    (   has_only_facts(Module, Head)
    ->  once(clause(Module:Head, _)),
        Example = Head
    ;   Example = Name/Arity
    ).
