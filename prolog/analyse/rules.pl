/** <module> Whose predicate a goal calls, and the rules that it has */

:- module(hornbox_rules,
          [ goal_owner/3,               % +Module, +Goal, -Owner
            rule_owner/3,               % +Module, +Goal, -Owner
            called_head/3,              % +Module, +Goal, -Owner:Head
            traced_owner/3,             % +Module, +Goal, -Owner
            rule_of/3,                  % +Owner, ?Head, -Body
            rule_of/5,                  % +Owner, +Most, ?Head, -Body, -Clause
            rule_parts/4                % +Module, +Clause, -Head, -Body
          ]).
:- use_module(library(solution_sequences), [limit/2]).
:- use_module('../memory/tables/columns', [row_goal/3, row_head/4]).
:- use_module(forms, [planned_goal/4]).
:- use_module('../memory/aliases', [alias_home/2]).
:- use_module('../memory/memories', [module_home/2]).
:- use_module('../memory/predicates', [defining_module/3, private_predicate/3, shadowed_definition/3]).
:- use_module('../memory/tables/own_clauses', [own_clause/3, own_rule/3]).
:- use_module('../memory/tables/served', [stub_body/3]).
:- use_module('../engine/attributes', [attribute/3, has_rules/1, is_chr_module/1]).

%!  goal_owner(+Module, +Goal, -Owner) is semidet.
%   Goal calls a predicate of a memory, which Owner defines.
goal_owner(Module, Goal, Owner) :-
    callable(Goal),
    functor(Goal, Name, Arity, _),
    (   defining_module(Module, Name/Arity, Defining)
    ->  Owner = Defining
    ;   once(( alias_home(Module, Home) ; module_home(Module, Module), Home = Module )),
        private_predicate(Home, Name/Arity, Owner),
        \+ shadowed_definition(Home, Name/Arity, _)
    ).

%!  rule_owner(+Module, +Goal, -Owner) is semidet.
%   As goal_owner/3, for a predicate that has rules.
rule_owner(Module, Goal, Owner) :-
    goal_owner(Module, Goal, Owner),
    has_rules(Owner:Goal).

%!  traced_owner(+Module, +Goal, -Owner) is semidet.
%   As goal_owner/3, for a predicate that means no more than its clauses say.
traced_owner(Module, Goal, Owner) :-
    goal_owner(Module, Goal, Owner),
    attribute(Owner:Goal, defined, 1),
    \+ attribute(Owner:Goal, transparent, 1),
    \+ is_chr_constraint(Owner:Goal).

%!  called_head(+Module, +Goal, -Head) is semidet.
%   Owner:Head, for a Goal that calls one predicate of a memory in whatever notation.
called_head(Module, Goal, Head), planned_goal(Module:Goal, Original, Inner, _) =>
    called_head(Inner, Original, Head).
called_head(Module, Goal, Head), row_goal(Module:Goal, Inner, Row) =>
    once(row_head(Inner, Row, Head, _)).
called_head(_, Qualifier:Goal, Head) =>
    atom(Qualifier),
    called_head(Qualifier, Goal, Head).
called_head(Module, Goal, Head) =>
    traced_owner(Module, Goal, Owner),
    Head = Owner:Goal.

is_chr_constraint(Module:Goal) :-
    is_chr_module(Module),
    functor(Goal, Name, Arity, _),
    format(atom(First), '~w___~w__0', [Name, Arity]),
    current_predicate(Module:First/_).

%!  rule_of(+Owner, ?Head, -Body) is nondet.
%!  rule_of(+Owner, +Most, ?Head, -Body, -Clause) is nondet.
%   Among the first Most clauses, which may be `infinite`. Facts and the rows of tables are left out.
rule_of(Owner, Head, Body) :-
    rule_of(Owner, infinite, Head, Body, _).

rule_of(Owner, Most, Head, Body, Clause) :-
    has_rules(Owner:Head),
    copy_term_nat(Head, Like),
    limit(Most, own_clause(Owner:Like, Compiled, Clause)),
    Compiled \== true,
    \+ stub_body(Compiled, _, _),
    rule_parts(Owner, Clause, Head, Body).

%!  rule_parts(+Module, +Clause, -Head, -Body) is det.
%   The commit of a `=>` rule is a cut in Body.
rule_parts(Module, Clause, Head, Body) :-
    own_rule(Module:_, Rule, Clause),
    (   Rule = (Left :- Right)
    ->  Head-Body = Left-Right
    ;   Rule = ((Left, Guard) => Right)
    ->  Head-Body = Left-(Guard, !, Right)
    ;   Rule = (Left => Right)
    ->  Head-Body = Left-(!, Right)
    ;   Rule = ?=>(Left, Right)
    ->  Head-Body = Left-Right
    ;   Head-Body = Rule-true
    ).
