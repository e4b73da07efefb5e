/** <module> Rows by column name, in clauses and patterns as they were written */

:- module(hornbox_table_rows,
          [ with_row_goals/3,           % +Module, +Clause0, -Clause
            with_row_head/3,            % +Module, +Clause0, -Clause
            row_pattern/3,              % +Module, +Pattern0, -Pattern
            must_know_columns/2,        % +Module, +Clause
            as_written/2,               % +Term0, -Term
            by_position/2,              % +Term0, -Term
            has_row/1                   % @Term
          ]).
:- use_module(library(apply), [foldl/4, maplist/2, maplist/3]).
:- use_module(library(occurs), [sub_term/2]).
:- use_module(library(terms), [mapsubterms/3]).
:- use_module('../memory/tables/columns').
:- use_module(mapping, [database_argument/4, map_goals/4]).
:- use_module(inspection, [note_rewritten/1]).
:- use_module('../memory/memories', [addressed_module/1, memory_module/2, module_home/2]).
:- use_module('../memory/predicates', [defining_module/3]).
:- use_module(scans, [without_scans/2]).
:- use_module(forms, [qualified_module/3]).

%!  has_row(@Term) is semidet.
has_row(Term) :-
    compound(Term),
    (   is_row(Term)
    ->  true
    ;   arg(_, Term, Argument),
        compound(Argument),
        has_row(Argument)
    ->  true
    ).

%!  with_row_goals(+Module, +Clause0, -Clause) is det.
%   Each row that stands where a goal does becomes one. Clause0 may be a directive too.
with_row_goals(Module, Clause0, Clause) :-
    (   compound(Clause0),
        compound_name_arity(Clause0, Neck, _),
        memberchk(Neck, [:-, ?-, =>, -->]),
        has_row(Clause0),
        ( Neck == (-->) -> dcg_rule(Clause0, Rule) ; Rule = Clause0 ),
        rule_with_goals(Module, Rule, Changed),
        Changed \== Rule
    ->  Clause = Changed,
        forall(compound_name_arguments(Clause, _, [Head, _]), note_rewritten(Head))
    ;   Clause = Clause0
    ).

dcg_rule(Grammar, Rule) :-
    mapsubterms(wrapped, Grammar, Wrapped),
    dcg_translate_rule(Wrapped, Translated),
    mapsubterms(unwrapped, Translated, Rule).

rule_with_goals(Module, ((Head, Guard0) => Body0), Rule) =>
    maplist(body_with_goals(Module), [Guard0, Body0], [Guard, Body]),
    Rule = ((Head, Guard) => Body).
rule_with_goals(Module, Rule0, Rule), compound_name_arguments(Rule0, Neck, [Head, Body0]) =>
    body_with_goals(Module, Body0, Body),
    Rule =.. [Neck, Head, Body].
rule_with_goals(Module, Directive0, Directive) =>
    Directive0 =.. [Neck, Body0],
    body_with_goals(Module, Body0, Body),
    Directive =.. [Neck, Body].

%   A dict is no goal to map_goals/4, so all rows are wrapped, and those that turn out to be data unwrapped.
body_with_goals(Module, Body0, Body) :-
    mapsubterms(wrapped, Body0, Wrapped),
    map_goals(called_row, Module, Wrapped, Mapped),
    mapsubterms(unwrapped, Mapped, Body).

wrapped(Row, '$row'(Row)) :-
    is_row(Row).

unwrapped('$row'(Row), Row).

called_row(Module, '$row'(Row), hornbox_columns:row(Module, Row)) :-
    !.
called_row(Module, Goal, hornbox_table_rows:with_row(Module, Goal)) :-
    database_argument(Goal, Clause, _, _),
    strip_module(Clause, _, Plain),
    subsumes_term('$row'(_), Plain).

%   Goal is assertz/1, retract/1 or the like, of a row.
with_row(Module, Goal) :-
    database_argument(Goal, Row, Changed, Clause),
    (   functor(Goal, Name, _),
        memberchk(Name, [assert, asserta, assertz])
    ->  with_row_head(Module, Row, Clause),
        call(Module:Changed)
    ;   functor(Goal, retractall, _)
    ->  forall(row_pattern(Module, Row, Clause), Module:Changed)
    ;   row_pattern(Module, Row, Clause),
        call(Module:Changed)
    ).

%!  with_row_head(+Module, +Clause0, -Clause) is det.
%   A fact or a rule's head that is a row is then written by position.
with_row_head(Module, Clause0, Clause) :-
    (   head_row(Module, Clause0, Inner, Row, Fact, Changed)
    ->  row_fact(Inner, Row, Fact),
        Clause = Changed
    ;   Clause = Clause0
    ).

%!  row_pattern(+Module, +Pattern0, -Pattern) is multi.
%   As with_row_head/3, but a column that is not named matches anything.
row_pattern(Module, Pattern0, Pattern) :-
    (   head_row(Module, Pattern0, Inner, Row, Head, Changed)
    ->  row_head(Inner, Row, _:Head, _),
        Pattern = Changed
    ;   Pattern = Pattern0
    ).

%   Changed is Clause with Head in the place of Row.
head_row(Module, Clause, Inner, Row, Head, Changed), is_row(Clause) =>
    Inner-Row-Changed = Module-Clause-Head.
head_row(Module, Qualifier:Clause, Inner, Row, Head, Changed), atom(Qualifier) =>
    qualified_module(Module, Qualifier, Meant),
    head_row(Meant, Clause, Inner, Row, Head, Plain),
    Changed = Qualifier:Plain.
head_row(Module, (Left :- Body), Inner, Row, Head, Changed) =>
    head_row(Module, Left, Inner, Row, Head, Plain),
    Changed = (Plain :- Body).
head_row(_, _, _, _, _, _) =>
    fail.

%!  must_know_columns(+Module, +Clause) is det.
%   Refuses a column that its table lacks. A table that is not there may yet be loaded.
must_know_columns(Module, Clause) :-
    forall(( has_row(Clause),
             with_row_goals(Module, Clause, Compiled),
             sub_term(Goal, Compiled),
             row_goal(Goal, Inner, Row),
             is_dict(Row, Name),
             once(( predicate_columns(_, Name/Arity, _), defining_module(Inner, Name/Arity, _) ))
           ),
           row_heads(Inner, Row, _)).

%!  as_written(+Term0, -Term) is det.
%   Term is what a compiled goal or rule was made from.
as_written(Term0, Term) :-
    without_scans(Term0, Plain),
    mapsubterms(written_row, Plain, Term).

written_row(hornbox_table_rows:with_row(_, Goal), Goal).
written_row(hornbox_columns:row(Module, Row), Written) :-
    (   \+ addressed_module(Module),
        memory_module(Memory, Module)
    ->  Written = Memory:Row
    ;   Written = Row
    ).

%!  by_position(+Term0, -Term) is det.
%   Term is a compiled goal or rule as plain Prolog. A row stays as it is where its columns are unknown.
by_position(Term0, Term) :-
    without_scans(Term0, Plain),
    mapsubterms(positional_goal, Plain, Term).

positional_goal(Goal, Positional) :-
    row_goal(Goal, Module, Row),
    catch(findall(Row-Head, row_head(Module, Row, Head, _), Found), hornbox_error(_, _, _), fail),
    maplist(plain_head(Goal, Module, Row), Found, [First|Others]),
    foldl(either, Others, First, Positional).

plain_head(Goal, Module, Row, Row-(Owner:Head), Plain) :-
    functor(Head, Name, Arity),
    (   Goal = Qualifier:_:_
    ->  Plain = Qualifier:Head
    ;   defining_module(Module, Name/Arity, Owner),
        module_home(Module, Home),
        addressed_module(Home)
    ->  Plain = Head
    ;   Plain = Owner:Head
    ).

either(Later, Earlier, (Earlier ; Later)).
