/** <module> The requests by which a host checks a write against the memory's constraints

host/src/workspace/constraints.rs has their order. A suspect is a misfit, or Owner:Violation.
*/

:- module(hornbox_suspects,
          [ report_constraints/1,       % +Request
            report_having_constraints/1, % +Home
            report_suspects/1,          % +Request
            report_fresh/1,             % +Request
            report_violations/1,        % +Request
            violation_text/3            % +Module, +Violation, -Text
          ]).
:- use_module(library(apply), [maplist/2]).
:- use_module(library(lists), [append/3, member/2, nth0/3]).
:- use_module(library(solution_sequences), [call_nth/2, distinct/2, limit/2]).
:- use_module('../load/clauses/canonical', [canonical_text/2, with_plain_flags/1]).
:- use_module('../load/clauses/clauses', [clause_head/2, clause_module/4, is_fact/1]).
:- use_module('../memory/tables/columns', [declared_columns/3]).
:- use_module('../memory/declarations', [stored_declaration/3]).
:- use_module('../analyse/dependencies').
:- use_module('../explain/explain', [proof_options/4, when_cited/1]).
:- use_module('../explain/formats', [outline_text/3]).
:- use_module('../base/host').
:- use_module('../base/host', [quietly/1]).
:- use_module('../memory/indexes', [report_new_indexes/1]).
:- use_module('../solve/last_resort', []).
:- use_module('../memory/memories', [address_memory/2, module_home/2]).
:- use_module(bad_facts).
:- use_module(narrowing).
:- use_module('../explain/outline', [goal_text/4, outline/3]).
:- use_module('../memory/errors/position', [call_noting_errors/1]).
:- use_module('../memory/predicates', [memory_predicate/3, shadowed_definition/3]).
:- use_module('../explain/proof', [prove_at_best_speed/3]).
:- use_module('../memory/aliases', [alias/2]).
:- use_module('../memory/declared/shapes', [is_constraint_declaration/1, is_enforced/1]).
:- use_module('../solve/shared_tables', [drop_kept_tables/0]).
:- use_module('../load/clauses/stored', [each_attached/2]).
:- use_module('../memory/errors/unknown_predicates', [near_own_predicate/3]).
:- use_module('../memory/tables/own_clauses', [own_clause/3]).
:- use_module('../analyse/rules', [rule_of/3, rule_of/5, rule_parts/4]).
:- use_module('../solve/plans/switching', [at_best_speed/3, at_best_speed/5]).

:- multifile
    hornbox_last_resort:define_unknown/2,
    hornbox_columns:counts_as_empty/1.

:- dynamic
    change/1,                           % fact(Head), rule(Head) or `anything`
    is_checking/0.

%!  report_constraints(+Request) is det.
report_constraints(Request) :-
    address_memory(Request, Home),
    forall(is_enforced(Home), emit(enforced, @(true))),
    forall(once(is_shaped(Home, _)), emit(has_constraints, @(true))),
    settle_dependencies,
    forall(has_open_calls, emit(open_calls, @(true))),
    findall(Text, ( constraint(Home, Directive), canonical_text(Directive, Text) ), Texts),
    emit(texts, Texts),
    forall(( declared_columns(Owner, Name/_, Columns), module_home(Owner, Home) ),
           ( findall(object([name-Column, type-Type]), member(Column-Type, Columns), Named),
             emit(shape, object([name-Name, columns-Named]))
           )).

constraint(Home, Directive) :-
    member(Directive, [columns(_), key(_)]),
    stored_declaration(Module, Directive, _),
    module_home(Module, Home).

%!  report_having_constraints(+Home) is det.
report_having_constraints(Home) :-
    (   ( is_shaped(Home, _) ; is_enforced(Home) ; memory_predicate(Home, _, integrity_violation/1) )
    ->  emit(has_constraints, @(true))
    ;   true
    ).

%!  report_suspects(+Request) is det.
report_suspects(Request) :-
    get_time(Began),
    address_memory(Request, Home),
    forall(is_enforced(Home), emit(enforced, @(true))),
    atom_field(Request, check, Check),
    quietly(suspects(Check, Home, Request, Suspects)),
    (   Suspects == []
    ->  true
    ;   nb_setval(hornbox_suspects, Suspects),
        with_plain_flags(findall(Text, ( member(Suspect, Suspects), format(string(Text), "~k", [Suspect]) ), Texts)),
        emit(texts, Texts)
    ),
    report_new_indexes(Began).

suspects(shapes, Home, Request, Suspects), is_shaped(Home, _) =>
    note_changes(Request, is_shaped(Home)),
    field(Request, earlier, Earlier),
    findall(Misfit, limit(5001, distinct(Misfit, changed_misfit(Home, Earlier, Misfit))), Found),
    ( length(Found, 5001) -> once(append(Found, [too_many], Suspects)) ; Suspects = Found ).
suspects(integrity, Home, Request, Suspects), memory_predicate(Home, _, integrity_violation/1) =>
    settle_dependencies,
    note_changes(Request, is_watched),
    (   \+ change(_)
    ->  Suspects = []
    ;   begin_checking,
        (   can_narrow(Home),
            forall(change(fact(Fact)), note_changed_fact(Fact)),
            catch(solutions(Home, new_solution, Narrowed), hornbox_too_wide, fail)
        ->  Suspects = Narrowed
        ;   solutions(Home, any_solution, Suspects)
        )
    ).
suspects(_, _, _, Suspects) =>
    Suspects = [].

changed_misfit(Home, Earlier, Misfit) :-
    is_shaped(Home, Name),
    (   constraint(Home, Directive),
        arg(1, Directive, Shape),
        functor(Shape, Name, _),
        canonical_text(Directive, Text),
        \+ memberchk(Text, Earlier)
    ->  Whole = all
    ;   change(anything)
    ->  Whole = unserved
    ;   Whole = none
    ),
    (   Whole \== none,
        misfit(Home, Name, Whole, Misfit)
    ;   member(Kind, [fact, rule]),
        Change =.. [Kind, Head],
        change(Change),
        functor(Head, Name, _, _),
        misfit(Home, Name, like(Head), Misfit)
    ).

can_narrow(Home) :-
    \+ change(anything),
    \+ change(rule(_)),
    \+ change(fact(integrity_violation(_))),
    \+ replaces_library(Home),
    \+ call_nth(change(_), 20_000),
    forall(memory_predicate(Home, Owner, integrity_violation/1), can_unfold(Owner, integrity_violation(_))).

%   The first fact of such a name hides all that the library's predicate gave, and the last brings it back.
replaces_library(Home) :-
    distinct(Name/Arity, ( change(fact(Fact)), functor(Fact, Name, Arity, _) )),
    shadowed_definition(Home, Name/Arity, _).

:- meta_predicate solutions(+, 2, -).

solutions(Home, Solve, Suspects) :-
    findall(Owner:Plain,
            distinct(Owner:Plain, ( memory_predicate(Home, Owner, integrity_violation/1),
                                    call_noting_errors(call(Solve, Owner, Violation)),
                                    copy_term_nat(Violation, Plain)
                                  )),
            Suspects).

any_solution(Owner, Violation) :-
    (   can_unfold(Owner, integrity_violation(_))
    ->  rule_of(Owner, integrity_violation(Violation), Body),
        at_best_speed(all, Violation, Owner:Body)
    ;   call(Owner:integrity_violation(Violation))
    ).

:- meta_predicate note_changes(+, 1).

%   Matters(Name) tells which predicates are of interest.
note_changes(Request, Matters) :-
    retractall(change(_)),
    forall(field(Request, files, true), assertz(change(anything))),
    field(Request, tables, Tables),
    forall(( member(Table, Tables), atom_field(Table, name, Name), field(Table, arity, Arity), functor(Head, Name, Arity) ),
           note_change(Matters, fact(Head))),
    each_attached(Term, forall(change_of(Term, Change), note_change(Matters, Change))).

note_change(Matters, Change) :-
    (   compound(Change),
        arg(1, Change, Head),
        functor(Head, Name, _, _),
        \+ call(Matters, Name)
    ->  true
    ;   assertz(change(Change))
    ).

change_of((:- doc(_, _)), _) =>
    fail.
change_of((:- hide(_, _, Pattern, _)), Change) =>
    change_of(Pattern, Change).
change_of((:- hide_declaration(_, Directive)), Change) =>
    change_of((:- Directive), Change).
change_of((:- Directive), Change) =>
    \+ ( is_constraint_declaration(Directive), Directive \= columns(_) ),
    Change = anything.
change_of(Clause, Change) =>
    clause_module(user, Clause, _, Plain),
    clause_head(Plain, Head),
    ( is_fact(Plain) -> Change = fact(Head) ; Change = rule(Head) ).

%   A rule is often written before the facts that it guards.
begin_checking :-
    drop_kept_tables,
    assertz(is_checking).

hornbox_last_resort:define_unknown(Caller, Indicator) :-
    is_checking,
    once(( module_home(Caller, _) ; alias(_, Caller) )),
    warn_of_empty(Indicator),
    dynamic(Caller:Indicator).

hornbox_columns:counts_as_empty(Name) :-
    is_checking,
    warn_of_empty(Name).

warn_of_empty(Indicator) :-
    (   Indicator = _/_,
        near_own_predicate(user, Indicator, _-Near)
    ->  format(string(Guess), " Did you mean ~q?", [Near])
    ;   Guess = ""
    ),
    warn("An integrity rule calls ~q, which the memory does not have, so that counts as having no facts.~w", [Indicator, Guess]).

%!  report_fresh(+Request) is det.
%   The attachment has suspects. Reports the positions of those that do not hold here.
report_fresh(Request) :-
    get_time(Began),
    address_memory(Request, Home),
    atom_field(Request, check, Check),
    retractall(change(_)),
    each_attached(Term, assertz(change(Term))),
    findall(Suspect, change(Suspect), Suspects),
    quietly(old_test(Check, Home, Suspects, IsOld)),
    quietly(findall(Number, ( nth0(Number, Suspects, Suspect), \+ call(IsOld, Suspect) ), Numbers)),
    emit(numbers, Numbers),
    report_new_indexes(Began).

old_test(shapes, Home, _, IsOld) =>
    IsOld = is_old_misfit(Home).
old_test(integrity, Home, Suspects, IsOld) =>
    begin_checking,
    (   length(Suspects, Count),
        Count =< 20,
        forall(memory_predicate(Home, Owner, integrity_violation/1), can_unfold(Owner, integrity_violation(_)))
    ->  IsOld = is_old_violation(Home)
    ;   trie_new(Trie),
        forall(memory_predicate(Home, Owner, integrity_violation/1), note_solutions(Owner, Trie)),
        IsOld = is_in(Trie)
    ).

is_old_misfit(Home, Misfit) :-
    Misfit \== too_many,
    is_misfit(Home, Misfit).

%   A rule may have moved to another module.
is_old_violation(Home, _:Violation) :-
    memory_predicate(Home, Owner, integrity_violation/1),
    has_solution(Owner, Violation).

%   The write may be the one that mends a rule which throws.
note_solutions(Owner, Trie) :-
    catch(forall(any_solution(Owner, Violation), ( copy_term_nat(Violation, Plain), ignore(trie_insert(Trie, Plain)) )),
          error(_, _),
          true).

is_in(Trie, _:Violation) :-
    trie_lookup(Trie, Violation, _).

%!  report_violations(+Request) is det.
report_violations(Request) :-
    nb_getval(hornbox_suspects, Suspects),
    field(Request, numbers, Numbers),
    proof_options(Request, 6, 1500, Options),
    findall(Description,
            ( member(Number, Numbers), nth0(Number, Suspects, Suspect), quietly(describe(Suspect, Options, Description)) ),
            Descriptions),
    when_cited(maplist(emit_violation, Descriptions)).

describe(too_many, _, Description) =>
    Description = ""-"More than 5,000 facts do not fit their declarations. `check` lists some.".
describe(Owner:Violation, Options, Description) =>
    violation_text(Owner, Violation, Text),
    get_dict(recorded, Options, Depth),
    (   violation_step(Owner, Violation, Depth, Step)
    ->  outline([Step], Options, [Node]),
        Description = Text-Node
    ;   Description = Text-Text
    ).
describe(Misfit, _, Description) =>
    misfit_text(Misfit, Text),
    Description = ""-Text.

%   It is quickest to prove with its arguments given, but a rule may need them open.
violation_step(Owner, Violation, Depth, rule(Owner, Head, Clause, Steps)) :-
    ( copy_term(Violation, Found) ; true ),
    own_clause(Owner:integrity_violation(_), _, Clause),
    Head = integrity_violation(Found),
    rule_parts(Owner, Clause, Head, Body),
    catch(prove_at_best_speed(Owner:Body, Depth, Steps), error(_, _), fail),
    copy_term_nat(Found, Plain),
    Plain =@= Violation,
    !.

emit_violation(Text-Why) :-
    ( string(Why) -> Explanation = Why ; outline_text(text, Why, Explanation) ),
    emit(violation, object([violation-Text, explanation-Explanation])).

%!  violation_text(+Module, +Violation, -Text:string) is det.
violation_text(Module, What, Text) :-
    goal_text(Module, What, operators, Spaced),
    (   catch(term_string(Plain, Spaced, [module(Module), variable_names(Names)]), error(syntax_error(_), _), fail)
    ->  format(string(Text), "~W", [Plain, [quoted(true), module(Module), variable_names(Names)]])
    ;   Text = Spaced
    ).
