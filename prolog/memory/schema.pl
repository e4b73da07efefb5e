/** <module> What a memory holds: its predicates, and the clauses of one */

:- module(hornbox_schema,
          [ list_predicates/1,          % +Request
            list_clauses/1,             % +Request
            render_clauses/1            % +Request
          ]).
:- use_module(library(apply), [maplist/3]).
:- use_module(library(lists), [last/2, member/2]).
:- use_module(library(solution_sequences), [limit/2, offset/2]).
:- use_module(canonical).
:- use_module(clauses, [is_fact/1]).
:- use_module('../protocol/host').
:- use_module(memories, [address_memory/2, own_predicate/2]).
:- use_module('../load/reader', [read_terms/4]).
:- use_module(stored, [is_declared/2, predicate_doc/3, stored_declaration/3]).
:- use_module('../solve/unknown', [near_own_predicate/3]).

%!  list_predicates(+Request) is det.
%   In order of name. One that has lost its clauses is listed only when it is declared or asked for.
list_predicates(Request) :-
    address_memory(Request, Module),
    selected(Request, Module, Indicators),
    field(Request, examples, Examples),
    page(Request, Indicator, member(Indicator, Indicators), Page),
    forall(member(Each, Page), describe(Module, Examples, Each)),
    forall(stored_declaration(Module, Directive, _),
           ( readable_text(Module, Directive, Text),
             emit(declaration, Text)
           )).

:- meta_predicate page(+, ?, 0, -).

page(Request, Template, Goal, Page) :-
    field(Request, offset, Offset),
    field(Request, limit, Limit),
    findall(Template, limit(Limit, offset(Offset, Goal)), Page).

selected(Request, Module, Indicators) :-
    (   field(Request, predicate, Text)
    ->  read_terms(predicate, Text, Module, Terms),
        (   Terms = [Term],
            named(Term, Wanted)
        ->  true
        ;   refuse(invalid_argument, "`predicate` is a name, or name/arity such as parent/2.", [])
        ),
        findall(Wanted, own_predicate(Module, Wanted), Found),
        must_exist(Found, Module, Wanted)
    ;   findall(Indicator, ( own_predicate(Module, Indicator), in_use(Module, Indicator) ), Found)
    ),
    sort(Found, Indicators).

named(Name/Arity, Wanted), atom(Name), integer(Arity) =>
    Wanted = Name/Arity.
named(Name//Lists, Wanted), atom(Name), integer(Lists) =>
    Arity is Lists + 2,
    Wanted = Name/Arity.
named(Name, Wanted), atom(Name) =>
    Wanted = Name/_.
named(Head, Wanted) =>
    compound(Head),
    compound_name_arity(Head, Name, Arity),
    Wanted = Name/Arity.

must_exist([_|_], _, _).
must_exist([], Module, Name/Arity) :-
    (   var(Arity)
    ->  Shown = Name,
        Arity = 0
    ;   Shown = Name/Arity
    ),
    findall(Near, limit(5, near_own_predicate(Module, Name/Arity, _-Near)), Suggestions),
    refuse(unknown_predicate, "This memory has no predicate ~q. Those with a near name are ~q; \c
                               `schema` with no `predicate` lists all.", [Shown, Suggestions]).

in_use(Module, Name/Arity) :-
    \+ sub_atom(Name, 0, _, _, $),
    functor(Head, Name, Arity),
    (   \+ \+ clause(Module:Head, _)
    ->  true
    ;   is_declared(Module, Name/Arity)
    ).

describe(Module, Examples, Name/Arity) :-
    functor(Head, Name, Arity),
    predicate_property(Module:Head, number_of_clauses(Count)),
    predicate_property(Module:Head, number_of_rules(Rules)),
    (   Rules =:= 0
    ->  Type = fact
    ;   Rules =:= Count
    ->  Type = rule
    ;   Type = both
    ),
    findall(Text, predicate_doc(Module, Name/Arity, Text), Docs),
    (   last(Docs, Doc)
    ->  true
    ;   Doc = @(null)
    ),
    findall(Clause, limit(Examples, clause(Module:Head, _, Clause)), Clauses),
    maplist(clause_json(Module), Clauses, Shown),
    emit(predicate, object([name-Name, arity-Arity, type-Type, count-Count, rules-Rules, doc-Doc, examples-Shown])).

%!  list_clauses(+Request) is det.
list_clauses(Request) :-
    address_memory(Request, Module),
    selected(Request, Module, Indicators),
    page(Request, Clause,
         ( member(Name/Arity, Indicators),
           functor(Head, Name, Arity),
           clause(Module:Head, _, Clause)
         ),
         Page),
    forall(( member(Each, Page), clause_json(Module, Each, Json) ), emit(clause, Json)).

clause_json(Module, Clause, object([canonical-Canonical, readable-Readable])) :-
    written_clause(Module, Clause, Term),
    canonical_text(Term, Canonical),
    clause_text(Module, Term, Readable).

%!  render_clauses(+Request) is det.
%   Gives loadable text for each [Canonical, AsWritten]. A rule keeps its layout and its variables'
%   names where its text still means the same; facts are all written alike.
render_clauses(Request) :-
    address_memory(Request, Module),
    field(Request, clauses, Clauses),
    maplist(rendered(Module), Clauses, Texts),
    emit(texts, Texts).

rendered(Module, [Canonical, Written], Text) :-
    canonical_term(Canonical, Term),
    (   string(Written),
        \+ is_fact(Term),
        catch(term_string(Again, Written, [module(Module)]), error(syntax_error(_), _), fail),
        Again =@= Term
    ->  Text = Written
    ;   clause_text(Module, Term, Text)
    ).

clause_text(Module, Term, Text) :-
    (   Term = (:- Directive)
    ->  readable_text(Module, Directive, Bare),
        string_concat(":- ", Bare, Plain)
    ;   readable_text(Module, Term, Plain)
    ),
    % A stop right after a symbol character would become part of that token.
    (   sub_string(Plain, _, 1, 0, Last),
        char_type(Last, prolog_symbol)
    ->  string_concat(Plain, " .", Text)
    ;   string_concat(Plain, ".", Text)
    ).
