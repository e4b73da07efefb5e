/** <module> Static code for a long goal

A memory's predicates are dynamic, so that a goal may change any of them. But the engine picks a
clause faster in a static one. So once a goal has run for a while, the rules are read through, and
the predicates that they provably leave alone become static for the rest of the call.
*/

:- module(hornbox_static_code,
          [ note_goal_to_run/1,         % +Module:Goal
            note_unreadable_code/0,
            make_static_if_long/0
          ]).
:- use_module(library(aggregate), [aggregate_all/3]).
:- use_module(library(apply), [foldl/5]).
:- use_module(library(lists), [member/2]).
:- use_module(library(time), []).
:- use_module(arithmetic, [calls_are_watched/0]).
:- use_module('../memory/goals', [extended_goal/3, meta_arguments/3]).
:- use_module('../memory/memories', [memory_module/2, own_predicate/2]).

:- dynamic
    goal_to_run/1,                      % Module:Goal, a directive or the query
    has_unreadable_code/0,
    waiting_since/1.                    % Inferences

%   In inferences. A goal must first have run about as long as reading the rules will take.
beat(20_000).
wait_per_rule(1000).
%   A larger predicate has an index, which is as fast either way.
most_clauses(300).

%!  note_goal_to_run(+Goal) is det.
note_goal_to_run(Goal) :-
    assertz(goal_to_run(Goal)).

%!  note_unreadable_code is det.
%   There is code outside the memories' own predicates, such as a hook.
note_unreadable_code :-
    assertz(has_unreadable_code).

%!  make_static_if_long is det.
make_static_if_long :-
    (   \+ has_unreadable_code,
        \+ calls_are_watched,
        current_prolog_flag(heartbeat, 0)
    ->  statistics(inferences, Now),
        assertz(waiting_since(Now)),
        beat(Beat),
        set_prolog_flag(heartbeat, Beat)
    ;   true
    ).

hornbox_time:on_heartbeat :-
    waiting_since(Start),
    statistics(inferences, Now),
    beat(Beat),
    Now - Start >= Beat,
    aggregate_all(sum(Count), ( own_head(Head), predicate_property(Head, number_of_rules(Count)) ), Rules),
    wait_per_rule(Wait),
    Now - Start >= Wait * Rules,
    retract(waiting_since(Start)),
    hornbox_time:rest_unless_scheduled,
    catch(make_static, error(_, _), true).

own_head(Module:Head) :-
    memory_module(_, Module),
    own_predicate(Module, Name/Arity),
    functor(Head, Name, Arity).

is_small(Head) :-
    most_clauses(Most),
    predicate_property(Head, number_of_clauses(Count)),
    between(1, Most, Count).

make_static :-
    findall(Head, own_head(Head), Heads),
    forall(member(Head, Heads), ( is_small(Head) ; \+ has_rules(Head) )),
    findall(Module:Body,
            ( member(Module:Head, Heads), has_rules(Module:Head), clause(Module:Head, Body)
            ; goal_to_run(Module:Body)
            ),
            Bodies),
    phrase(all_changed(Bodies), Changed),
    forall(( member(Module:Head, Heads),
             is_small(Module:Head),
             \+ ( member(Mode, [tabled, incremental, monotonic, multifile]), predicate_property(Module:Head, Mode) ),
             functor(Head, Name, Arity),
             \+ memberchk(Module:Name/Arity, Changed)
           ),
           compile_predicates([Module:Name/Arity])).

has_rules(Head) :-
    predicate_property(Head, number_of_rules(Count)),
    Count > 0.

all_changed([]) --> [].
all_changed([Module:Body|Bodies]) --> changed(Body, Module), !, all_changed(Bodies).

%   The predicates whose facts Goal adds or removes. Fails when it could do anything else to a predicate.
changed(Goal, _) --> { \+ callable(Goal) }, !, { fail }.
changed(@(_, _), _) --> !, { fail }.
changed(erase(_), _) --> !, { fail }.
changed(Module:Goal, _) --> !, { atom(Module) }, changed(Goal, Module).
changed(Goal, Module) --> { functor(Goal, Name, Arity, _), own_predicate(Module, Name/Arity) }, !.
changed(Goal, Module) --> { changes(Goal, Fact) }, !,
    { strip_module(Module:Fact, Owner, Plain),
      callable(Plain),
      functor(Plain, Name, Arity, _),
      \+ memberchk(Name, [:, :-, =>, ?=>])
    },
    [Owner:Name/Arity].
changed(Goal, _) --> { only_reads(Goal) }, !.
changed(Goal, Module) --> { is_library(Module:Goal, Owner) },
    (   { library_meta_arguments(Owner, Module, Goal, Specifiers) }
    ->  { Goal =.. [_|Arguments] },
        foldl(changed_by_argument(Module), Specifiers, Arguments)
    ;   % Such as clause/3 and abolish/1, which take a module without saying in which argument.
        { \+ predicate_property(Owner:Goal, transparent) }
    ).

changed_by_argument(_, Specifier, _) --> { memberchk(Specifier, [?, +, -, ++, --, *, @]) }, !.
changed_by_argument(_, _, Argument) --> { var(Argument) }, !, { fail }.
changed_by_argument(Module, ^, _^Goal) --> !, changed_by_argument(Module, ^, Goal).
changed_by_argument(Module, ^, Goal) --> !, changed(Goal, Module).
changed_by_argument(Module, //, Grammar) --> !,
    { catch(dcg_translate_rule((grammar --> Grammar), (_ :- Body)), error(_, _), fail) },
    changed(Body, Module).
changed_by_argument(Module, Count, Parameters>>Body) --> !,
    { is_list(Parameters), length(Parameters, Length), Length == Count },
    changed(Body, Module).
changed_by_argument(Module, Count, Closure) -->
    { integer(Count), length(Extra, Count), extended_goal(Closure, Extra, Goal) },
    changed(Goal, Module).

changes(Goal, Fact) :-
    compound(Goal),
    compound_name_arguments(Goal, Name, [Fact]),
    memberchk(Name, [assert, asserta, assertz, retract, retractall]).

%   These take a module, as all that can reach a predicate do, but treat static and dynamic ones alike.
only_reads(clause(_, _)) :-
    current_prolog_flag(iso, false).
% The one way to see which predicates became static.
only_reads('$get_predicate_attribute'(_, _, _)).
only_reads(Declaration) :-
    functor(Declaration, Name, _, _),
    memberchk(Name, [op, set_prolog_flag, dynamic, discontiguous, table, put_attr, get_attr]).
only_reads(use_module(Library)) :-
    subsumes_term(library(_), Library).
only_reads(Print) :-
    ( Print = format(Format, _) ; Print = format(_, Format, _) ),
    ( atom(Format) ; string(Format) ),
    \+ sub_atom(Format, _, _, _, @).

%   Asking Module itself about a predicate that it lacks would link the library's into it.
is_library(Module:Goal, Owner) :-
    (   '$c_current_predicate'(_, Module:Goal),
        '$get_predicate_attribute'(Module:Goal, defined, 1)
    ->  (   predicate_property(Module:Goal, imported_from(Owner))
        ->  module_property(Owner, class(Class)),
            memberchk(Class, [library, system])
        ;   Owner = Module,
            \+ has_rules(Module:Goal)
        )
    ;   Owner = hornbox_probe
    ).

library_meta_arguments(hornbox_probe, Module, Goal, Specifiers) :-
    !,
    meta_arguments(Module, Goal, Specifiers).
library_meta_arguments(Owner, _, Goal, Specifiers) :-
    predicate_property(Owner:Goal, meta_predicate(Declaration)),
    Declaration =.. [_|Specifiers].
