/** <module> The directives that can be stored

A declaration runs no goal of the caller's. Those of a loaded file are noted here too, for `schema`.
*/

:- module(hornbox_declarations,
          [ is_declaration/1,           % @Directive
            is_our_declaration/1,       % @Directive
            is_own_goal/2,              % +Module, @Directive
            declare_ours/3,             % +Module, +Directive, :Define
            declared_predicates/2,      % @Directive, -Indicators
            documented_predicate/2,     % @Directive, -Indicator
            declared_in/4,              % +Module, @Directive, -Owner, -Indicator
            declare/2,                  % +Module, +Directive
            note_declaration/3,         % +Module, +Directive, +Place
            stored_declaration/3,       % ?Module, ?Directive, ?Place
            is_declared/2,              % +Module, +Indicator
            note_doc/3,                 % +Module, +Indicator, +Text
            drop_doc/3,                 % +Module, +Indicator, +Text
            predicate_doc/3             % ?Module, ?Indicator, ?Text
          ]).
:- use_module(library(apply), [maplist/2]).
:- use_module(library(lists), [member/2]).
:- use_module(library(occurs), [sub_term/2]).
:- use_module(decimals, [declare_decimals/2, imply_decimals/1, is_decimals_declaration/1]).
:- use_module('../base/host', [refuse/3]).
:- use_module(predicates, [claim_predicate/2, defining_module/3]).
:- use_module(declared/shapes, [declare_constraint/3, is_constraint_declaration/1]).
:- use_module(declared/vocabulary, [declare_decision/3, is_decision_declaration/1]).

:- meta_predicate
    declare_ours(+, +, 2).

:- dynamic
    stored_declaration/3,               % Module, Directive, `store` or file(File, Line)
    declared/3,                         % Name, Arity, Module
    doc/4.                              % Name, Arity, Module, Text

%!  is_declaration(@Directive) is semidet.
%   A declaration that names a module could reach out of its memory, so it does not count.
is_declaration(Directive) :-
    is_our_declaration(Directive),
    !.
is_declaration(Directive) :-
    callable(Directive),
    \+ ( sub_term(Part, Directive), subsumes_term(_:_, Part) ),
    (   declared_predicates(Directive, _)
    ->  true
    ;   declaration_form(Form),
        subsumes_term(Form, Directive)
    ->  true
    ).

%!  is_our_declaration(@Directive) is semidet.
%   One that SWI-Prolog itself does not have.
is_our_declaration(Directive) :-
    once(( is_constraint_declaration(Directive) ; is_decision_declaration(Directive) ; is_decimals_declaration(Directive) )).

%!  is_own_goal(+Module, @Directive) is semidet.
%   Directive looks like one of ours, but the program has a predicate of that name.
is_own_goal(Module, Directive) :-
    is_our_declaration(Directive),
    functor(Directive, Name, Arity),
    defining_module(Module, Name/Arity, _).

%!  declare_ours(+Module, +Directive, :Define) is det.
%   Define(Module, Indicator) gives Module a predicate that has no clauses yet.
declare_ours(Module, Directive, Define) :-
    (   is_decimals_declaration(Directive)
    ->  declare_decimals(Module, Directive)
    ;   imply_decimals(Module),
        (   is_constraint_declaration(Directive)
        ->  declare_constraint(Module, Directive, Define)
        ;   declare_decision(Module, Directive, Define)
        )
    ).

declaration_form(op(_, _, _)).
declaration_form(use_module(library(_))).
declaration_form(use_module(library(_), _)).
declaration_form(ensure_loaded(library(_))).
declaration_form(autoload(library(_))).
declaration_form(autoload(library(_), _)).

%!  declared_predicates(@Directive, -Indicators:list) is semidet.
%   Directive says something about these predicates of the module that it runs in.
declared_predicates(Directive, Indicators) :-
    compound(Directive),
    compound_name_arguments(Directive, Name, [Subject]),
    memberchk(Name, [dynamic, discontiguous, multifile, table, meta_predicate, module_transparent, public, det]),
    phrase(indicators(Subject), Indicators),
    \+ memberchk(_:_, Indicators).

%!  documented_predicate(@Directive, -Indicator) is semidet.
%   A comment above Directive is about this predicate.
documented_predicate(columns(Shape), Indicator), compound(Shape) =>
    compound_name_arity(Shape, Name, Arity),
    Indicator = Name/Arity.
documented_predicate(Directive, Indicator) =>
    declared_predicates(Directive, [Indicator]).

%!  declared_in(+Module, @Directive, -Owner, -Indicator) is nondet.
%   Directive, in a file of Module, defines Indicator in Owner even if it has no clauses.
declared_in(Module, Directive, Owner, Indicator) :-
    compound(Directive),
    compound_name_arguments(Directive, Name, [Subject|_]),
    memberchk(Name, [dynamic, discontiguous, multifile, table, thread_local]),
    phrase(indicators(Subject), Indicators),
    member(Qualified, Indicators),
    strip_module(Module:Qualified, Owner, Indicator).

indicators(Subject) --> { var(Subject) }, !, { fail }.
indicators([]) --> !.
indicators([First|Rest]) --> !, indicators(First), indicators(Rest).
indicators((First, Rest)) --> !, indicators(First), indicators(Rest).
indicators(Module:Subject) --> !,
    { atom(Module), phrase(indicators(Subject), Inner) },
    qualified(Inner, Module).
indicators(Subject as _) --> !, indicators(Subject).
indicators(Name/Arity) --> !, { atom(Name), integer(Arity) }, [Name/Arity].
indicators(Name//Lists) --> !, { atom(Name), integer(Lists), Arity is Lists + 2 }, [Name/Arity].
indicators(Head) --> { callable(Head), functor(Head, Name, Arity, _) }, [Name/Arity].

qualified([], _) --> [].
qualified([Indicator|Indicators], Module) --> [Module:Indicator], qualified(Indicators, Module).

%!  declare(+Module, +Directive) is det.
declare(Module, Directive) :-
    is_our_declaration(Directive),
    !,
    declare_ours(Module, Directive, claim_predicate).
declare(Module, Directive) :-
    (   declared_predicates(Directive, Indicators)
    ->  maplist(claim_predicate(Module), Indicators)
    ;   true
    ),
    run_declaration(Directive, Module).

run_declaration(op(Priority, Type, Names), Module) =>
    op(Priority, Type, Module:Names).
run_declaration(Directive, Module), arg(1, Directive, Library), subsumes_term(library(_), Library) =>
    % Only the engine's own library is the same in every process, and at every revision.
    absolute_file_name(Library, File, [file_type(prolog), access(read)]),
    (   ( sub_atom(File, 0, _, _, '/swipl/library/') ; sub_atom(File, 0, _, _, '/hornbox/library/') )
    ->  once(Module:Directive)
    ;   refuse(permission, "~q is not one of SWI-Prolog's libraries. `load` stores a file of your own.", [Library])
    ).
run_declaration(Directive, Module) =>
    once(Module:Directive).

%!  note_declaration(+Module, +Directive, +Place) is det.
note_declaration(Module, Directive, Place) :-
    assertz(stored_declaration(Module, Directive, Place)),
    forall(( declared_predicates(Directive, Indicators) -> member(Name/Arity, Indicators) ; documented_predicate(Directive, Name/Arity) ),
           assertz(declared(Name, Arity, Module))).

%!  is_declared(+Module, +Indicator) is semidet.
is_declared(Module, Name/Arity) :-
    once(declared(Name, Arity, Module)).

%!  note_doc(+Module, +Indicator, +Text) is det.
note_doc(Module, Name/Arity, Text) :-
    assertz(doc(Name, Arity, Module, Text)).

%!  drop_doc(+Module, +Indicator, +Text) is semidet.
drop_doc(Module, Name/Arity, Text) :-
    once(retract(doc(Name, Arity, Module, Text))).

%!  predicate_doc(?Module, ?Indicator, ?Text) is nondet.
predicate_doc(Module, Name/Arity, Text) :-
    doc(Name, Arity, Module, Text).
