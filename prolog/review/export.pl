/** <module> A memory as one Prolog file

Declarations come first, then the predicates by name, each with its clauses in their order. What
belongs to a module is qualified, so the file needs no other.
*/

:- module(hornbox_export,
          [ export_memory/1,            % +Request
            render_clauses/1            % +Request
          ]).
:- use_module(library(apply), [maplist/3]).
:- use_module(library(lists), [last/2, member/2]).
:- use_module(library(solution_sequences), [distinct/2]).
:- use_module('../load/clauses/canonical').
:- use_module('../memory/decimals', [memory_decimals/2]).
:- use_module('../memory/tables/columns', [table_columns/3]).
:- use_module('../load/clauses/literals', [stored_text/3]).
:- use_module('../load/clauses/clauses', [is_fact/1]).
:- use_module('../memory/declarations', [predicate_doc/3, stored_declaration/3]).
:- use_module('../base/host').
:- use_module('../memory/memories', [address_memory/2, module_home/2]).
:- use_module('../memory/origins', [clause_file/3]).
:- use_module('../memory/predicates', [own_predicate/2]).
:- use_module('../load/clauses/schema', [clause_of/2, clause_text/3, listed_predicates/2]).
:- use_module('../load/clauses/source_text', [source_clause/5]).
:- use_module('../analyse/rows', [as_written/2, by_position/2, with_row_goals/3]).
:- use_module('../memory/tables/served', [served/2, stub_body/3]).
:- use_module('../load/decisions', [without_input_check/2]).
:- use_module('../load/sharing', [unusual_flag/2]).
:- use_module('../load/terms', [verbatim_term/2]).
:- use_module('../memory/tables/own_clauses', [own_clause/3]).
:- use_module('../engine/attributes', [attribute/3, is_linked/1]).

%!  export_memory(+Request) is nondet.
%   Pauses after each batch of `lines`. A line that was remembered has its canonical form too.
export_memory(Request) :-
    address_memory(Request, Home),
    findnsols(5000, Line, line(Home, Line), Lines),
    emit(lines, Lines).

line(Home, object([text-Text])) :-
    distinct(Text, ( declaration(Home, Term), clause_text(Home, Term, Text) )).
line(Home, Line) :-
    listed_predicates(Home, Predicates),
    member(Name/Arity-Module, Predicates),
    \+ is_constraint(Module, Name/Arity),
    (   Line = object([text-""])
    ;   findall(Doc, predicate_doc(Module, Name/Arity, Doc), Docs),
        last(Docs, Doc),
        string_concat("%! ", Doc, Text),
        Line = object([text-Text])
    ;   functor(Head, Name, Arity),
        served(Head, Module)
    ->  own_clause(Module:Head, Body, Clause),
        (   stub_body(Body, _, Row)
        ->  call(Body),
            in_module(Home, Module, Row, Fact),
            clause_text(Home, Fact, Text),
            Line = object([text-Text])
        ;   clause_line(Home, Module, Clause, Line)
        )
    ;   clause_of(Name/Arity-Module, Clause),
        clause_line(Home, Module, Clause, Line)
    ).

% An export has a table's rows as plain facts, and native SWI-Prolog loads it too.
declaration(Home, (:- Directive)) :-
    memory_decimals(Home, implied),
    once(table_columns(_, _, _)),
    member(Directive, [if(current_module(hornbox_decimals)), decimals(exact), endif]).
declaration(_, (:- set_prolog_flag(Flag, Value))) :-
    unusual_flag(Flag, Value).
declaration(Home, (:- Operator)) :-
    module_home(Module, Home),
    module_property(Module, exported_operators(Operators)),
    member(Operator, Operators).
declaration(Home, (:- Directive)) :-
    module_home(Module, Home),
    \+ module_property(Module, class(test)),
    stored_declaration(Module, Declared, _),
    in_module(Home, Module, Declared, Directive).
declaration(Home, (:- Directive)) :-
    module_home(Module, Home),
    \+ module_property(Module, class(test)),
    setof(Owner:Name/Arity, imports(Module, Owner:Name/Arity), Imports),
    member(Owner:Indicator, Imports),
    (   Directive = export(Owner:Indicator)
    ;   in_module(Home, Module, import(Owner:Indicator), Directive)
    ).
declaration(Home, Term) :-
    verbatim_term(Home, Term).

imports(Module, Owner:Name/Arity) :-
    is_linked(Module:Head),
    attribute(Module:Head, imported, Owner),
    \+ module_home(Owner, Owner),
    functor(Head, Name, Arity, _),
    own_predicate(Owner, Name/Arity).

is_constraint(Module, Name/Arity) :-
    format(atom(First), '~w___~w__0', [Name, Arity]),
    current_predicate(Module:First/_).

in_module(Home, Module, Term, Qualified) :-
    (   Module == Home
    ->  Qualified = Term
    ;   Qualified = Module:Term
    ).

clause_line(Home, Module, Clause, object(Pairs)) :-
    written_clause(Module, Clause, Checked),
    without_input_check(Checked, Named),
    without_rows(Module, Named, Written),
    (   Module \== Home,
        Written = (_ --> _)
    ->  dcg_translate_rule(Written, Plain)
    ;   Plain = Written
    ),
    in_module(Home, Module, Plain, Term),
    (   \+ clause_file(Clause, _, _)
    ->  clause_text(Home, Term, Text),
        stored_term(Module, Clause, Stored),
        stored_text(Module, Stored, Canonical),
        ( is_fact(Plain) -> Fact = true ; Fact = false ),
        Pairs = [text-Text, canonical-Canonical, fact- @(Fact)]
    ;   \+ is_fact(Term),
        source_clause(Module, Clause, _, _, Source)
    ->  loadable_text(Home, Term, Source, Text),
        Pairs = [text-Text]
    ;   clause_text(Home, Term, Text),
        Pairs = [text-Text]
    ).

%   An export has no tables to name the columns.
without_rows(Module, Clause, Plain) :-
    (   with_row_goals(Module, Clause, Calling),
        Calling \== Clause
    ->  by_position(Calling, Positional),
        as_written(Positional, Plain)
    ;   Plain = Clause
    ).

%!  render_clauses(+Request) is det.
%   Gives loadable text for each [Canonical, AsWritten].
render_clauses(Request) :-
    address_memory(Request, Home),
    field(Request, clauses, Clauses),
    maplist(rendered(Home), Clauses, Texts),
    emit(texts, Texts).

rendered(Home, [Canonical, Written], Text) :-
    canonical_term(Canonical, Named),
    without_rows(Home, Named, Term),
    loadable_text(Home, Term, Written, Text).

%   A rule keeps its layout and its variables' names where its text means the same under the usual
%   flags. Facts are all written alike.
loadable_text(Home, Term, Written, Text) :-
    (   string(Written),
        \+ is_fact(Term),
        catch(term_string(Again, Written, [module(Home), double_quotes(string), back_quotes(codes)]),
              error(syntax_error(_), _),
              fail),
        Again =@= Term
    ->  Text = Written
    ;   clause_text(Home, Term, Text)
    ).
