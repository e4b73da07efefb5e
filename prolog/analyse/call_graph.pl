/** <module> What goals and rules can call

A *part* of a goal is Module:Called for a call that it may make, or `unknown` for one that only a run can
tell. A predicate is Owner:Name/Arity. The graph is read from the clauses as they are, so it is never stale.
*/

:- module(hornbox_call_graph,
          [ goal_part/3,                % +Module, +Goal, -Part
            goal_part/4,                % +Module, +Goal, -Way, -Part
            called_predicate/3,         % +Module, +Body, -Predicate
            predicate_rule/5,           % +Predicate, +Most, -Head, -Body, -Clause
            reached_predicate/4,        % +Module, +Body, +Most, -Predicate
            recursive_call/5,           % +Predicates, -Caller, -Way, -Callee, -Clause
            reaches_only/3,             % :Admit, +Known, +Start
            has_side_effect/1           % +Goal
          ]).
:- use_module(library(lists), [member/2]).
:- use_module('../memory/aliases', [alias/2, alias_home/2]).
:- use_module('../memory/tables/columns', [row_heads/3]).
:- use_module(components, [components/3]).
:- use_module(forms, [goal_form/3, inner_goal/5, meta_arguments/3]).
:- use_module(rules, [goal_owner/3, rule_of/3, rule_of/5]).

:- meta_predicate
    reaches_only(3, +, +).

%!  goal_part(+Module, +Goal, -Part) is nondet.
%!  goal_part(+Module, +Goal, -Way, -Part) is nondet.
%   Way is the furthest from `positive` of those that inner_goal/5 gives on the way to Part.
goal_part(Module, Goal, Part) :-
    part(Module, Goal, positive, _, Part).

goal_part(Module, Goal, Way, Part) :-
    part(Module, Goal, positive, Found, Part),
    Way = Found.

part(Module, Goal, Way0, Way, Part) :-
    (   is_out_of_reach(Module),
        Way-Part = Way0-unknown
    ;   goal_form(Module, Goal, Form),
        form_part(Form, Module, Goal, Way0, Way, Part)
    ).

is_out_of_reach(Module) :-
    once(alias(_, Module)),
    \+ alias_home(Module, _).

form_part(Form, _, _, Way0, Way, Part), memberchk(Form, [unknown, in(hornbox_table_rows, _)]) =>
    Way-Part = Way0-unknown.
form_part(Form, _, _, Way0, Way, Part), memberchk(Form, [in(Module, Goal), planned(Module, Goal, _)]) =>
    part(Module, Goal, Way0, Way, Part).
form_part(row(Module, Row), _, _, Way0, Way, Part) =>
    Way = Way0,
    (   \+ is_out_of_reach(Module),
        catch(row_heads(Module, Row, Heads), hornbox_error(_, _, _), fail)
    ->  member(head(Part, _, _), Heads)
    ;   Part = unknown
    ).
form_part(Form, Module, Goal, Way0, Way, Part) =>
    (   \+ memberchk(Form, [and(_, _), or(_, _), if(_, _, _, _), apply(lambda(_, _, _))]),
        Way = Way0,
        ( Part = Module:Goal ; Form == call, looks_at_anything(Module, Goal), Part = unknown )
    ;   inner_goal(Module, Goal, Form, Own, Inner),
        once(( member(Further, [negated, aggregated, tested, positive]), memberchk(Further, [Way0, Own]) )),
        part(Module, Inner, Further, Way, Part)
    ).

looks_at_anything(Module, Goal) :-
    (   memberchk(Goal, [format(Text, _), format(_, Text, _), debug(_, Text, _)])
    ->  \+ ( ground(Text), catch(text_to_string(Text, String), error(_, _), fail), \+ sub_string(String, _, _, _, "~@") )
    ;   functor(Goal, Name, _, _),
        memberchk(Name, [current_predicate, predicate_property, nth_clause])
    ->  true
    ;   meta_arguments(Module, Goal, Specifiers),
        memberchk(:, Specifiers)
    ).

%!  called_predicate(+Module, +Body, -Predicate) is nondet.
%   Predicate belongs to a memory.
called_predicate(Module, Body, Predicate) :-
    goal_part(Module, Body, Part),
    part_predicate(Part, Predicate).

part_predicate(Module:Goal, Owner:Name/Arity) :-
    goal_owner(Module, Goal, Owner),
    functor(Goal, Name, Arity, _).

%!  predicate_rule(+Predicate, +Most, -Head, -Body, -Clause) is nondet.
%   As rule_of/5.
predicate_rule(Owner:Name/Arity, Most, Head, Body, Clause) :-
    functor(Head, Name, Arity),
    rule_of(Owner, Most, Head, Body, Clause).

callee(Most, Caller, Callee) :-
    Caller = Owner:_,
    predicate_rule(Caller, Most, _, Body, _),
    called_predicate(Owner, Body, Callee).

%!  reached_predicate(+Module, +Body, +Most, -Predicate) is nondet.
%   Each that Body can come to through the first Most clauses of any, once, and nearest first.
reached_predicate(Module, Body, Most, Predicate) :-
    trie_new(Seen),
    findall(First, ( called_predicate(Module, Body, First), trie_insert(Seen, First) ), Layer),
    from_layer(Layer, Most, Seen, Predicate).

from_layer(Layer, Most, Seen, Predicate) :-
    Layer \== [],
    (   member(Predicate, Layer)
    ;   findall(Next, ( member(Caller, Layer), callee(Most, Caller, Next), trie_insert(Seen, Next) ), Following),
        from_layer(Following, Most, Seen, Predicate)
    ).

%!  recursive_call(+Predicates:list, -Caller, ?Way, -Callee, -Clause) is nondet.
%   Clause of Caller, which is one of Predicates, calls Callee in that Way, and Callee leads back to Caller.
recursive_call(Predicates, Caller, Way, Callee, Clause) :-
    components(callee(infinite), Predicates, Marks),
    member(Caller, Predicates),
    trie_lookup(Marks, Caller, Component),
    Caller = Owner:_,
    predicate_rule(Caller, infinite, _, Body, Clause),
    goal_part(Owner, Body, Way, Part),
    part_predicate(Part, Callee),
    trie_lookup(Marks, Callee, Component).

%!  reaches_only(:Admit, +Known, +Start) is semidet.
%   Admit(Module, Goal, Next) holds of all that Start can come to, and none of that is unknown. Start is
%   body(Module, Body) or a predicate. Next is `leaf`, or the predicate whose rules count too. The trie
%   Known keeps what was found of each predicate, for later calls with the same Admit.
reaches_only(Admit, Known, Start) :-
    (   Start = _:_,
        trie_lookup(Known, Start, Found)
    ->  Found == true
    ;   trie_new(Visited),
        admits(Start, Admit, Known, Visited),
        % Inside a loop, a predicate is known to pass only once all of the loop does.
        forall(trie_gen(Visited, Predicate), trie_update(Known, Predicate, true))
    ).

admits(leaf, _, _, _).
admits(body(Module, Body), Admit, Known, Visited) :-
    forall(goal_part(Module, Body, Part),
           ( Part = Inner:Goal, call(Admit, Inner, Goal, Next), admits(Next, Admit, Known, Visited) )).
admits(Owner:Indicator, Admit, Known, Visited) :-
    (   trie_lookup(Known, Owner:Indicator, Found)
    ->  Found == true
    ;   \+ trie_insert(Visited, Owner:Indicator)
    ->  true
    ;   forall(predicate_rule(Owner:Indicator, infinite, _, Body, _), admits(body(Owner, Body), Admit, Known, Visited))
    ->  true
    ;   trie_update(Known, Owner:Indicator, false),
        fail
    ).

%!  has_side_effect(+Goal) is semidet.
%   One that later goals can see. It would happen under some answers and not under others.
has_side_effect(Goal) :-
    functor(Goal, Name, _, _),
    member(Start, [assert, retract, abolish, erase, record, nb_, b_setval, setarg, flag, set_flag, set_prolog_flag, trie_,
                   ht_, consult, load_files, gensym, read, open]),
    sub_atom(Name, 0, _, _, Start),
    Name \== assertion,
    !.
