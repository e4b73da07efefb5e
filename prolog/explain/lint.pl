/** <module> Problems that can be seen in rules without running them */

:- module(hornbox_lint,
          [ rule_problem/2,             % +Home, -Problem
            own_head/3                  % +Home, -Module, -Head
          ]).
:- use_module(library(lists), [member/2]).
:- use_module(library(occurs), [sub_term/2]).
:- use_module(library(solution_sequences), [distinct/2, limit/2]).
:- use_module('../memory/tables/columns', [row_goal/3, row_heads/3]).
:- use_module('../analyse/rows', [by_position/2]).
:- use_module('../load/clauses/canonical', [written_clause/3]).
:- use_module('../engine/libraries', [autoloadable/2]).
:- use_module('../memory/memories', [module_home/2]).
:- use_module('../memory/origins', [clause_file/3]).
:- use_module('../memory/predicates').
:- use_module('../memory/problems', [load_problem/5]).
:- use_module('../memory/aliases', [alias/2, alias_home/2, reach_named/1]).
:- use_module('../load/clauses/stored', [has_remembered/2]).
:- use_module(citations, [ask_about/3, cite/3]).
:- use_module('../analyse/components', [components/3]).
:- use_module('../analyse/call_graph', [goal_part/3, goal_part/4, predicate_rule/5, recursive_call/5]).
:- use_module('../analyse/forms', [goal_form/3]).
:- use_module('../analyse/rules', [traced_owner/3]).
:- use_module('../engine/attributes', [attribute/3, has_rules/1]).

%!  rule_problem(+Home, -Problem) is nondet.
%   Problem is problem(Severity, Kind, Citation, Message).
rule_problem(Home, Problem) :-
    findall(Module:Name/Arity, ( own_head(Home, Module, Head), has_rules(Module:Head), functor(Head, Name, Arity) ), Predicates),
    (   load_problem(Home, Severity, Kind, Place, Message),
        Problem = problem(Severity, Kind, place(Place), Message)
    ;   unknown_call(Predicates, Problem)
    ;   unknown_column(Predicates, Problem)
    ;   left_recursion(Predicates, Problem)
    ;   negative_loop(Predicates, Problem)
    ;   singletons(Home, Problem)
    ;   odd_name(Home, Problem)
    ).

%!  own_head(+Home, -Module, -Head) is nondet.
%   CHR's compiler writes names with three underscores, and its rules need no advice.
own_head(Home, Module, Head) :-
    memory_predicate(Home, Module, Name/Arity),
    \+ is_generated(Name),
    \+ sub_atom(Name, _, _, _, '___'),
    functor(Head, Name, Arity).

plain_rule(Predicate, Head, Body, Clause) :-
    predicate_rule(Predicate, infinite, Head, Planned, Clause),
    by_position(Planned, Body).

%   A row that is still there has found no columns.
unknown_column(Predicates, problem(error, unknown_column, Citation, Message)) :-
    member(Module:Indicator, Predicates),
    plain_rule(Module:Indicator, _, Body, Clause),
    once(( sub_term(Goal, Body),
           row_goal(Goal, Inner, Row),
           catch(( row_heads(Inner, Row, _), fail ), hornbox_error(_, Message, _), true)
         )),
    cite(Module, Clause, Citation).

rule_call(Predicates, Module:Indicator, Clause, Module:Body, Inner:Goal) :-
    member(Module:Indicator, Predicates),
    plain_rule(Module:Indicator, _, Body, Clause),
    goal_part(Module, Body, Inner:Goal).

%   The call comes before anything that would make progress.
first_call(Caller, Callee, Clause) :-
    Caller = Module:_,
    \+ is_tabled(Caller),
    module_home(Module, _),
    plain_rule(Caller, Head, Body, Clause),
    first_goal(Module, Body, Owner:Goal),
    ( \+ descends(Head, Goal), \+ meets_cut(Head, Owner:Goal) -> true ; is_grammar_rule(Module, Clause, Head, Goal) ),
    callee(Owner:Goal, Callee).

first_call(Caller, Callee) :-
    first_call(Caller, Callee, _).

callee(Module:Goal, Owner:Name/Arity) :-
    functor(Goal, Name, Arity, _),
    (   traced_owner(Module, Goal, Defining)
    ->  Owner = Defining
    ;   Owner = Module
    ).

written_head(Write, Head) :-
    Write =.. [Name, Clause],
    memberchk(Name, [assert, asserta, assertz, retractall]),
    strip_module(Clause, _, Plain),
    (   subsumes_term((_ :- _), Plain)
    ->  arg(1, Plain, Head)
    ;   Head = Plain
    ),
    callable(Head).

first_goal(Module, Body, First) :-
    goal_form(Module, Body, Form),
    (   Form = in(Inner, Goal)
    ->  first_goal(Inner, Goal, First)
    ;   Form == call
    ->  First = Module:Body
    ;   ( memberchk(Form, [and(Goal, _), not(Goal), once(Goal), or(Goal, _), if(_, Goal, _, _)]) ; memberchk(Form, [or(_, Goal), if(_, _, _, Goal)]) ),
        first_goal(Module, Goal, First)
    ).

%   The call gets a part of one of the head's arguments, or the head picks out one value.
descends(Head, Goal) :-
    compound(Head),
    arg(Position, Head, Argument),
    nonvar(Argument),
    (   compound(Goal),
        arg(Position, Goal, Passed)
    ->  Passed \== Argument,
        (   nonvar(Passed)
        ;   sub_term(Part, Argument),
            Part == Passed
        )
    ;   compound(Argument)
    ),
    !.

%   A grammar rule's arguments are usually its results, so only reading input is progress.
is_grammar_rule(Module, Clause, Head, Goal) :-
    list_argument(Head, Input),
    list_argument(Goal, Passed),
    Input == Passed,
    written_clause(Module, Clause, (_ --> _)).

list_argument(Goal, Input) :-
    functor(Goal, _, Arity, _),
    succ(Position, Arity),
    Position > 0,
    arg(Position, Goal, Input).

%   A call with other arguments, such as a default, that a clause commits to at once.
meets_cut(Head, Owner:Goal) :-
    Goal \=@= Head,
    functor(Goal, Name, Arity, _),
    own_predicate(Owner, Name/Arity),
    \+ attribute(Owner:Goal, number_of_rules, 0),
    functor(Committing, Name, Arity),
    clause(Owner:Committing, Body),
    ( Body == ! ; subsumes_term((!, _), Body) ),
    \+ Committing \= Goal,
    compound(Goal),
    arg(Position, Goal, Key),
    atomic(Key),
    arg(Position, Committing, Matched),
    Matched == Key,
    !.

unknown_call(Predicates, problem(Severity, Kind, Citation, unknown(Indicator, Callee))) :-
    findall(Added/Count,
            ( rule_call(Predicates, _, _, _, _:Write), written_head(Write, Written), functor(Written, Added, Count, _) ),
            Asserted),
    distinct(Caller-Callee, ( rule_call(Predicates, Caller, Clause, Module:Body, Part), callee(Part, Callee) )),
    Callee = Owner:Name/Arity,
    forall(alias(Memory, Owner), reach_named([Memory])),
    functor(Goal, Name, Arity),
    \+ own_predicate(Owner, Name/Arity),
    \+ memberchk(Name/Arity, Asserted),
    \+ ( module_home(Owner, Home), emptied_predicate(Home, Name/Arity) ),
    \+ ( ( \+ alias(_, Owner) ; alias_home(Owner, _) ), predicate_property(Owner:Goal, defined) ),
    (   ( own_predicate(Owner, Name/_) ; current_predicate(system:Name/_) ; autoloadable(Name/_, _) )
    ->  Kind = wrong_arity
    ;   Kind = undefined
    ),
    (   goal_part(Module, Body, _:Guard),
        functor(Guard, Asking, _, _),
        memberchk(Asking, [current_predicate, catch, predicate_property])
    ->  Severity = warning
    ;   Severity = error
    ),
    Caller = Module:Indicator,
    cite(Module, Clause, Citation).

left_recursion(Predicates, problem(error, left_recursion, Citation, Message)) :-
    components(first_call, Predicates, Marks),
    member(Module:Indicator, Predicates),
    trie_lookup(Marks, Module:Indicator, Component),
    once(( first_call(Module:Indicator, Callee, Clause), trie_lookup(Marks, Callee, Component) )),
    format(string(Message),
           "~q calls itself before anything else, so it loops once its answers run out. \c
            Add `:- table ~q.`, or put another goal first.", [Indicator, Indicator]),
    cite(Module, Clause, Citation).

negative_loop(Predicates, problem(warning, recursion_through_negation, Citation, Message)) :-
    distinct(Module:Indicator, recursive_call(Predicates, Module:Indicator, negated, _:Negated, Clause)),
    format(string(Message),
           "~q depends on itself through the negation of ~q, so on cyclic data it loops or depends on \c
            the order of clauses. Table both, and negate with tnot/1.", [Indicator, Negated]),
    cite(Module, Clause, Citation).

is_tabled(Module:Name/Arity) :-
    own_predicate(Module, Name/Arity),
    functor(Head, Name, Arity),
    predicate_property(Module:Head, tabled).

%   Only the text as written tells a named variable from _, and the host has that of a remembered clause.
singletons(Home, problem(warning, singleton, Written, singletons_of(Written))) :-
    limit(1500, ( own_head(Home, Module, Head),
                  functor(Head, Name, Arity),
                  has_remembered(Module, Name/Arity),
                  clause(Module:Head, Body, Clause),
                  \+ term_singletons(Head-Body, []),
                  \+ clause_file(Clause, _, _)
                )),
    ask_about(Module, Clause, Written).

odd_name(Home, problem(warning, Kind, Citation, Message)) :-
    own_head(Home, Module, Head),
    functor(Head, Name, Arity),
    (   Module == Home,
        shadowed_definition(Module, Name/Arity, Where)
    ->  Kind = shadowed,
        format(string(Message), "~q hides the one from ~w in this memory.", [Name/Arity, Where])
    ;   Name == integrity_violation,
        Arity \== 1
    ->  Kind = wrong_arity,
        format(string(Message), "~q is never checked: only integrity_violation/1 is.", [Name/Arity])
    ),
    once(clause(Module:Head, _, Clause)),
    cite(Module, Clause, Citation).
