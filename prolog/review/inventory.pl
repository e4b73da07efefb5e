/** <module> A memory's clauses as hashes, for the host to compare with those of another view

A *part* is `declarations`, predicate(Module, Head) without its served tables, or served(Table).
*/

:- module(hornbox_inventory,
          [ report_digests/1,           % +Request
            report_inventory/1,         % +Request
            row_json/5                  % +Module, +Row, +File, +Line, -Json
          ]).
:- use_module(library(lists), [member/2]).
:- use_module(library(solution_sequences), [call_nth/2]).
:- use_module('../load/clauses/literals', [stored_text/3]).
:- use_module('../memory/declarations', [stored_declaration/3]).
:- use_module('../base/host').
:- use_module('../memory/memories', [addressed_module/1, module_home/2]).
:- use_module('../memory/origins', [is_own_file/1, place_text/3]).
:- use_module('../memory/predicates', [has_source_clauses/2]).
:- use_module('../solve/what_if', [lay_over_memory/2]).
:- use_module('../memory/aliases', [written_name/2]).
:- use_module('../analyse/rows', [as_written/2]).
:- use_module('../load/clauses/schema', [clause_json/3, clause_text/3, listed_predicates/2]).
:- use_module('../memory/tables/served').
:- use_module('../memory/tables/own_clauses', [own_clause/3, own_rule/3, served_part/4]).

:- dynamic
    part/2.                             % Its key, which is the same in every view; Part

%!  report_digests(+Request) is det.
report_digests(Request) :-
    lay_over_memory(Request, Module),
    module_home(Module, Home),
    listed_predicates(Home, Predicates),
    forall(keyed_part(Predicates, Key, Part), assertz(part(Key, Part))),
    forall(( part(Key, Part), is_wanted(Request, Part), digest(Part, Pairs) ), emit(part, object([key-Key|Pairs]))).

keyed_part(_, declarations, declarations).
keyed_part(Predicates, Key, Part) :-
    member(Name/Arity-Module, Predicates),
    functor(Head, Name, Arity),
    in_module(Module, Name/Arity, Indicator),
    (   Part = predicate(Module, Head),
        format(atom(Key), "~q", [Indicator])
    ;   served_part(Module, Head, Table, File),
        Part = served(Table),
        place_text(File, 1, Place),
        format(atom(Key), "~q from ~w", [Indicator, Place])
    ).

in_module(Module, Term, Qualified) :-
    ( module_home(Module, Module) -> Qualified = Term ; written_name(Module, Name), Qualified = Name:Term ).

is_wanted(Request, Part) :-
    (   Part = predicate(Module, Head),
        field(Request, names, Names),
        functor(Head, Name, Arity),
        \+ has_source_clauses(Module, Name/Arity)
    ->  atom_string(Name, Text),
        memberchk(Text, Names)
    ;   true
    ).

%   Fails for a part that has no clauses.
digest(served(Table), Pairs) =>
    table_state(Table, Chunks, Hidden),
    variant_sha1(Chunks-Hidden, Digest),
    ( Hidden == [] -> Pairs = [digest-Digest, chunks-Chunks] ; Pairs = [digest-Digest] ).
digest(Part, Pairs) =>
    findall(Digest, ( findnsols(20_000, Term, part_term(Part, all, Term), Terms), Terms \== [], variant_sha1(Terms, Digest) ), Digests),
    Digests \== [],
    variant_sha1(Digests, Whole),
    Pairs = [digest-Whole].

%   A reference to each of a million facts would cost more than all the rest.
part_term(predicate(Module, Head), _, Term), \+ served(Head, Module), predicate_property(Module:Head, number_of_rules(0)) =>
    in_module(Module, Head, Term),
    clause(Module:Head, true).
part_term(Part, Rows, Term) =>
    part_clause(Part, Rows, Term, _).

%   Describe(Json) lists the clause.
part_clause(declarations, _, (:- Term), declaration_json(Module, Directive, Place)) :-
    addressed_module(Home),
    stored_declaration(Module, Directive, Place),
    module_home(Module, Home),
    \+ module_property(Module, class(test)),
    in_module(Module, Directive, Term).
part_clause(predicate(Module, Head), _, Term, clause_json(Module, Clause)) :-
    own_clause(Module:Head, Body, Clause),
    (   Body == true
    ->  Plain = Head
    ;   \+ stub_body(Body, _, _),
        \+ ( clause_property(Clause, file(File)), \+ is_own_file(File) ),
        once(own_rule(Module:_, Compiled, Clause)),
        as_written(Compiled, Plain)
    ),
    in_module(Module, Plain, Term).
part_clause(served(Table), Rows, Term, row_json(Module, Row, File, Line)) :-
    once(served_table(Table, Module, Row, File)),
    in_module(Module, Row, Term),
    (   Rows == all
    ->  numbered_row(Table, Row, _, Line)
    ;   member([From, Count], Rows),
        row_from(Table, From, Count, Row, Line)
    ).

%!  report_inventory(+Request) is nondet.
report_inventory(Request) :-
    field(Request, parts, Parts),
    (   field(Request, numbers, Numbers)
    ->  Left =.. [left, Numbers],
        call_nth(( wanted_part(Parts, Part, Rows), part_clause(Part, Rows, _, Describe) ), Nth),
        Left = left([Next|Later]),
        Nth =:= Next + 1,
        once(call(Describe, Json)),
        emit(clause, Json),
        nb_linkarg(1, Left, Later),
        Later == [],
        !,
        fail
    ;   call_nth(( wanted_part(Parts, Part, Rows), part_term(Part, Rows, Term) ), Nth),
        variant_sha1(Term, Hash),
        hornbox_shim:hand_over(row(Hash)),
        Nth mod 100_000 =:= 0
    ).

wanted_part(Parts, Part, Rows) :-
    member(Wanted, Parts),
    atom_field(Wanted, key, Key),
    field(Wanted, rows, all, Rows),
    part(Key, Part).

declaration_json(Module, Directive, Place, Json) :-
    ( Place = file(File, Line) -> row_json(Module, (:- Directive), File, Line, Json) ; term_pairs(Module, (:- Directive), Pairs), Json = object(Pairs) ).

%!  row_json(+Module, +Row, +File, +Line, -Json) is det.
row_json(Module, Row, File, Line, object([source-Place|Pairs])) :-
    place_text(File, Line, Place),
    term_pairs(Module, Row, Pairs).

term_pairs(Module, Term, [canonical-Canonical, readable-Readable]) :-
    stored_text(Module, Term, Canonical),
    clause_text(Module, Term, Readable).
