/** <module> What a memory holds: its predicates, and the clauses of one */

:- module(hornbox_schema,
          [ list_predicates/1,          % +Request
            list_clauses/1,             % +Request
            listed_predicates/2,        % +Home, -Predicates
            clause_of/2,                % +Indicator-Module, -Clause
            clause_json/3,              % +Module, +Clause, -Json
            clause_text/3               % +Module, +Term, -Text
          ]).
:- use_module(library(apply), [maplist/3]).
:- use_module(library(lists), [last/2, member/2]).
:- use_module(library(solution_sequences), [limit/2, offset/2]).
:- use_module(canonical).
:- use_module(literals, [stored_text/3]).
:- use_module('../../memory/tables/columns', [predicate_columns/3]).
:- use_module('../../memory/tables/decisions', [decision_table/2]).
:- use_module('../../memory/declarations', [is_declared/2, predicate_doc/3, stored_declaration/3]).
:- use_module('../../base/host').
:- use_module('../../memory/memories', [address_memory/2, module_home/2]).
:- use_module('../../memory/origins', [clause_place/2, is_own_file/1]).
:- use_module('../../memory/predicates', [emptied_predicate/2, is_generated/1, memory_predicate/3]).
:- use_module('../../memory/problems', [load_problem/5]).
:- use_module('../../memory/aliases', [own_qualifier/3, written_name/2]).
:- use_module('../../base/reader', [read_terms/4]).
:- use_module(source_text, [source_clause/5]).
:- use_module('../../memory/errors/unknown_predicates', [near_own_predicate/3]).
:- use_module('../../engine/attributes', [attribute/3, is_chr_module/1, is_linked/1]).

% A predicate is Name/Arity-Module, so that they sort by name.

%!  list_predicates(+Request) is det.
%   In order of name. One that has lost its clauses is listed only when it is declared or asked for.
list_predicates(Request) :-
    address_memory(Request, Home),
    selected(Request, Home, Predicates),
    field(Request, examples, Examples),
    page(Request, Predicate, member(Predicate, Predicates), Page),
    forall(member(Each, Page), describe(Examples, Each)),
    forall(stored_declaration(Home, Directive, _),
           ( readable_text(Home, Directive, Text),
             emit(declaration, Text)
           )),
    forall(load_problem(Home, _, _, Place, Message), warn("~w: ~w", [Place, Message])).

:- meta_predicate page(+, ?, 0, -).

page(Request, Template, Goal, Page) :-
    field(Request, offset, Offset),
    field(Request, limit, Limit),
    findall(Template, limit(Limit, offset(Offset, Goal)), Page).

selected(Request, Home, Predicates) :-
    (   field(Request, predicate, Text)
    ->  read_terms(predicate, Text, Home, Terms),
        (   Terms = [Term],
            qualified(Term, Named, Wanted)
        ->  ignore(( atom(Named), own_qualifier(Home, Named, Module) ))
        ;   refuse(invalid_argument, "`predicate` is a name, or name/arity such as parent/2.", [])
        ),
        findall(Wanted-Module,
                ( memory_predicate(Home, Module, Wanted) ; emptied_predicate(Home, Wanted), Module = Home ),
                Found),
        must_exist(Found, Home, Wanted),
        sort(Found, Predicates)
    ;   listed_predicates(Home, Predicates)
    ).

%!  listed_predicates(+Home, -Predicates:pairs) is det.
listed_predicates(Home, Predicates) :-
    findall(Indicator-Module, ( memory_predicate(Home, Module, Indicator), in_use(Module, Indicator) ), Found),
    sort(Found, Predicates).

qualified(Qualifier:Term, Module, Wanted), atom(Qualifier) =>
    Module = Qualifier,
    named(Term, Wanted).
qualified(Term, _, Wanted) =>
    named(Term, Wanted).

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
    ( Suggestions == [] -> Advice = "" ; format(string(Advice), "Those with a near name are ~q; ", [Suggestions]) ),
    refuse(unknown_predicate, "This memory has no predicate ~q. ~w`schema` with no `predicate` lists all.", [Shown, Advice]).

in_use(Module, Name/Arity) :-
    \+ is_generated(Name),
    \+ is_compiled_constraint(Module, Name),
    (   counts(Module, Name/Arity, Count, _),
        Count > 0
    ->  true
    ;   is_declared(Module, Name/Arity)
    ->  true
    ;   predicate_columns(Module, Name/Arity, _)
    ).

is_compiled_constraint(Module, Name) :-
    is_chr_module(Module),
    (   sub_atom(Name, _, _, _, '___')
    ;   memberchk(Name, [attr_unify_hook, attribute_goals])
    ),
    !.

counts(Module, Name/Arity, Count, Rules) :-
    functor(Head, Name, Arity),
    (   is_linked(Module:Head),
        attribute(Module:Head, number_of_clauses, Count)
    ->  attribute(Module:Head, number_of_rules, Rules)
    ;   Count-Rules = 0-0
    ).

%!  clause_of(+Predicate, -Clause) is nondet.
%   A library may have clauses in a hook such as user:goal_expansion/2, and those are left out.
clause_of(Name/Arity-Module, Clause) :-
    counts(Module, Name/Arity, Count, _),
    Count > 0,
    functor(Head, Name, Arity),
    clause(Module:Head, _, Clause),
    \+ ( clause_property(Clause, file(File)), \+ is_own_file(File) ).

describe(Examples, Name/Arity-Module) :-
    counts(Module, Name/Arity, Count, Rules),
    (   Rules =:= 0
    ->  Type = fact
    ;   Rules =:= Count
    ->  Type = rule
    ;   Type = both
    ),
    findall(Text, predicate_doc(Module, Name/Arity, Text), Docs),
    functor(Head, Name, Arity),
    (   decision_table(Module:Head, table(_, Inputs, _, _))
    ->  length(Inputs, Tested),
        ( last(Docs, Own) -> true ; Own = Name ),
        format(string(Doc), "~w is a decision table. Give a value for its first ~d columns.", [Own, Tested]),
        Clauses = []
    ;   ( last(Docs, Doc) -> true ; Doc = @(null) ),
        findall(Clause, limit(Examples, clause_of(Name/Arity-Module, Clause)), Clauses)
    ),
    maplist(clause_json(Module), Clauses, Shown),
    findall(module-Named, ( \+ module_home(Module, Module), written_name(Module, Named) ), Place),
    findall(object([name-Column, type-Kind]), ( predicate_columns(Module, Name/Arity, All), member(Column-Kind, All) ), Columns),
    emit(predicate,
         object([name-Name, arity-Arity, type-Type, count-Count, rules-Rules, doc-Doc, columns-Columns, examples-Shown|Place])).

%!  list_clauses(+Request) is det.
list_clauses(Request) :-
    address_memory(Request, Home),
    selected(Request, Home, Predicates),
    page(Request, Module-Clause, ( member(Indicator-Module, Predicates), clause_of(Indicator-Module, Clause) ), Page),
    forall(( member(Module-Clause, Page), clause_json(Module, Clause, Json) ), emit(clause, Json)).

%!  clause_json(+Module, +Clause, -Json) is det.
%   The host has the text and the supports of a remembered clause, under its canonical form.
clause_json(Module, Clause, object([canonical-Canonical, readable-Readable|Source])) :-
    stored_term(Module, Clause, Term),
    stored_text(Module, Term, Canonical),
    (   source_clause(Module, Clause, _, _, Written)
    ->  Readable = Written
    ;   clause_text(Module, Term, Readable)
    ),
    findall(source-Place, clause_place(Clause, Place), Source).

%!  clause_text(+Module, +Term, -Text:string) is det.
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
