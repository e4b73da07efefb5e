/** <module> Where a predicate is called, and what renaming it would change */

:- module(hornbox_refactor,
          [ report_references/1,        % +Request
            report_renaming/1           % +Request
          ]).
:- use_module(library(apply), [maplist/3]).
:- use_module(library(lists), [member/2]).
:- use_module('../load/clauses/canonical', [canonical_text/2, written_clause/3]).
:- use_module('../load/clauses/literals', [stored_text/3]).
:- use_module('../load/clauses/clauses', [clause_indicator/2, is_fact/1]).
:- use_module('../memory/declarations', [declared_predicates/2, predicate_doc/3, stored_declaration/3]).
:- use_module('../analyse/mapping', [database_argument/4, map_goals/4]).
:- use_module('../base/host').
:- use_module('../memory/memories', [address_memory/2, memory_module/2]).
:- use_module('../base/messages', [name_variables/3]).
:- use_module('../memory/origins', [clause_file/3, file_label/2, is_stored_file/1, place_text/3]).
:- use_module('../memory/predicates', [claim_predicate/2, memory_predicate/3, own_predicate/2]).
:- use_module('../analyse/call_graph', [goal_part/3, goal_part/4]).
:- use_module('../engine/attributes', [has_rules/1]).

%!  report_references(+Request) is det.
%   The rules of any mounted memory that call the addressed memory's predicate.
report_references(Request) :-
    address_memory(Request, Module),
    target(Request, Name/Arity),
    forall(calling_rule(Module:Name/Arity, Owner, _, Rule),
           ( memory_module(Memory, Owner),
             rule_texts(Owner, Rule, Head, Body),
             emit(reference, object([memory-Memory, head-Head, body-Body]))
           )).

target(Request, Name/Arity) :-
    atom_field(Request, name, Name),
    ignore(field(Request, arity, Arity)).

calling_rule(Module:Name/Arity, Owner, Clause, Rule) :-
    memory_module(_, Owner),
    own_head(Owner, _, Head),
    has_rules(Owner:Head),
    clause(Owner:Head, Body, Clause),
    \+ \+ ( goal_part(Owner, Body, Called), calls(Called, Module:Name/Arity) ),
    written_clause(Owner, Clause, Rule).

calls(Module:Goal, Module:Name/Arity) :-
    (   functor(Goal, Name, Arity, _)
    ;   database_argument(Goal, Clause, _, _),
        callable(Clause),
        clause_indicator(Clause, Name/Arity)
    ).

own_head(Module, Name/Arity, Head) :-
    own_predicate(Module, Name/Arity),
    functor(Head, Name, Arity).

rule_texts(Module, Rule, HeadText, BodyText) :-
    (   is_fact(Rule)
    ->  Head-Body = Rule-true
    ;   Rule =.. [_, Head, Body]
    ),
    name_variables(Rule, [], Names),
    Options = [quoted(true), module(Module), spacing(next_argument), variable_names(Names)],
    format(string(HeadText), "~W", [Head, Options]),
    format(string(BodyText), "~W", [Body, Options]).

%!  report_renaming(+Request) is det.
%   Reports each predicate that has a clause to change, with all its clauses in order, so that the
%   store can keep that order. Changes nothing.
report_renaming(Request) :-
    address_memory(Request, Module),
    target(Request, Old/Given),
    atom_field(Request, to, New),
    forall(member(Name-Role, [Old-old, New-new]), must_be_free(Name, Role)),
    forall(( memory_predicate(Module, Other, Old/Given), Other \== Module ),
           refuse(permission, "~q belongs to the module ~q. Rename it in that file, and load it again.", [Old/Given, Other])),
    findall(Given, ( own_head(Module, Old/Given, Head), \+ \+ clause(Module:Head, _) ), Arities),
    (   Arities = [_, _|_]
    ->  emit(obstacle, several_arities)
    ;   ignore(Arities = [Given]),
        (   nonvar(Given),
            own_head(Module, New/Given, Taken),
            clause(Module:Taken, _)
        ->  emit(obstacle, collision)
        ;   forall(nonvar(Given), ( claim_predicate(Module, New/Given), emit(arity, Given) )),
            report_rewrites(Module:Old/Given, New)
        )
    ).

must_be_free(Name, Role) :-
    (   current_op(_, _, system:Name)
    ->  atom_concat(Role, '_is_operator', Obstacle),
        emit(obstacle, Obstacle)
    ;   true
    ).

report_rewrites(Target, New) :-
    Target = Module:Old/Arity,
    findall(Owner-Indicator,
            (   Owner-Indicator = Module-(Old/Arity),
                own_predicate(Module, Indicator)
            ;   calling_rule(Target, Owner, _, Rule),
                clause_indicator(Rule, Indicator)
            ),
            Found),
    sort(Found, Predicates),
    forall(( member(Owner-Indicator, Predicates), own_head(Owner, Indicator, Head), clause(Owner:Head, _, Clause) ),
           report_clause(Owner, Clause, Target, New)),
    forall(( stored_declaration(Module, Directive, Place),
             declared_predicates(Directive, Declared),
             memberchk(Old/Arity, Declared)
           ),
           ( renamed_declaration(Old/Arity, New, Directive, Renamed),
             report_note(Module, declaration, Directive, Renamed, Place)
           )),
    forall(predicate_doc(Module, Old/Arity, Doc),
           report_note(Module, doc, doc(Old/Arity, Doc), doc(New/Arity, Doc), store)).

report_clause(Owner, Clause, Target, New) :-
    written_clause(Owner, Clause, Term),
    renamed_clause(Term, Owner, Target, New, Renamed),
    (   clause_file(Clause, File, Line),
        \+ is_stored_file(File)
    ->  (   Renamed == Term
        ->  true
        ;   place_text(File, Line, Place),
            refuse(permission, "~w would have to change, and Hornbox never rewrites that file. \c
                                Nothing was changed.", [Place])
        )
    ;   maplist(group_json, [Term, Renamed], [From, To]),
        rule_texts(Owner, Term, _, OldBody),
        rule_texts(Owner, Renamed, Head, NewBody),
        clause_indicator(Term, Name/Arity),
        functor(General, Name, Arity),
        findall(Json,
                ( clause_file(Clause, File, Line), loaded(file(File, Line), hide(File, user, (General :- _), infinite), Json) ),
                Loaded),
        report_rewrite(Owner, From-Term, To-Renamed, [head-Head, old_body-OldBody, new_body-NewBody|Loaded])
    ).

report_note(Module, Group, Directive, Renamed, Place) :-
    findall(Json, ( Place = file(File, _), loaded(Place, hide_declaration(File, Directive), Json) ), Loaded),
    report_rewrite(Module, Group-(:- Directive), Group-(:- Renamed), Loaded).

%   The file keeps its text, so the old clause is hidden, and the new one is remembered.
loaded(file(File, Line), Change, Field) :-
    is_stored_file(File),
    file_label(File, Label),
    functor(Change, Group, _),
    canonical_text((:- Change), Text),
    member(Field, [line-Line, hiding-object([group-Group, label-Label, canonical-Text])]).

report_rewrite(Owner, From-Term, To-Renamed, Details) :-
    memory_module(Memory, Owner),
    stored_text(Owner, Term, OldText),
    canonical_text(Renamed, NewText),
    emit(rewrite, object([memory-Memory, from-From, old-OldText, to-To, new-NewText|Details])).

group_json(Term, object([clauses-object([name-Name, arity-Arity])])) :-
    clause_indicator(Term, Name/Arity).

renamed_clause((Head --> Body), Owner, Target, New, Renamed) =>
    dcg_translate_rule((Head --> Body), Plain),
    renamed_clause(Plain, Owner, Target, New, Changed),
    (   Changed == Plain
    ->  Renamed = (Head --> Body)
    ;   Renamed = Changed
    ).
renamed_clause((Head0 :- Body0), Owner, Target, New, Renamed) =>
    renamed_clause(Head0, Owner, Target, New, Head),
    map_goals(renamed_goal(Target, New), Owner, Body0, Body),
    Renamed = (Head :- Body).
renamed_clause((Left0 => Body0), Owner, Target, New, Renamed) =>
    map_goals(renamed_goal(Target, New), Owner, (Left0, Body0), (Left, Body)),
    Renamed = (Left => Body).
renamed_clause(Fact, Owner, Target, New, Renamed) =>
    (   callable(Fact),
        renamed_call(Target, New, Owner, Fact, Changed)
    ->  Renamed = Changed
    ;   Renamed = Fact
    ).

renamed_goal(Target, New, Module, Goal, Renamed) :-
    (   database_argument(Goal, Clause, Renamed, NewClause)
    ->  renamed_clause(Clause, Module, Target, New, NewClause)
    ;   renamed_call(Target, New, Module, Goal, Renamed)
    ).

renamed_call(Module:Old/Arity, New, Module, Goal, Renamed) :-
    \+ \+ functor(Goal, Old, Arity, _),
    Goal =.. [_|Arguments],
    Renamed =.. [New|Arguments].

renamed_declaration(Old/Arity, New, Part, Renamed) :-
    (   Part == Old/Arity
    ->  Renamed = New/Arity
    ;   subsumes_term(Old//_, Part)
    ->  Part = _//Lists,
        Renamed = New//Lists
    ;   compound(Part),
        Part \= _/_
    ->  compound_name_arguments(Part, Name, Arguments),
        (   functor(Part, Old, Arity)
        ->  compound_name_arguments(Renamed, New, Arguments)
        ;   maplist(renamed_declaration(Old/Arity, New), Arguments, NewArguments),
            compound_name_arguments(Renamed, Name, NewArguments)
        )
    ;   Renamed = Part
    ).
