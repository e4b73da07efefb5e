/** <module> The directives that can be stored

A declaration runs no goal of the caller's, so it is safe to run in an image.
*/

:- module(hornbox_declarations,
          [ is_declaration/1,           % @Directive
            declared_predicates/2,      % @Directive, -Indicators
            declare/2                   % +Module, +Directive
          ]).
:- use_module(library(apply), [maplist/2]).
:- use_module(library(occurs), [sub_term/2]).
:- use_module(memories, [claim_predicate/2]).

%!  is_declaration(@Directive) is semidet.
%   A declaration that names a module could reach out of its memory, so it does not count.
is_declaration(Directive) :-
    callable(Directive),
    \+ ( sub_term(Part, Directive), subsumes_term(_:_, Part) ),
    (   declared_predicates(Directive, _)
    ->  true
    ;   declaration_form(Form),
        subsumes_term(Form, Directive)
    ->  true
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
    phrase(indicators(Subject), Indicators).

indicators(Subject) --> { var(Subject) }, !, { fail }.
indicators([]) --> !.
indicators([First|Rest]) --> !, indicators(First), indicators(Rest).
indicators((First, Rest)) --> !, indicators(First), indicators(Rest).
indicators(Subject as _) --> !, indicators(Subject).
indicators(Name/Arity) --> !, { atom(Name), integer(Arity) }, [Name/Arity].
indicators(Name//Lists) --> !, { atom(Name), integer(Lists), Arity is Lists + 2 }, [Name/Arity].
indicators(Head) --> { callable(Head), Head \= _:_, functor(Head, Name, Arity, _) }, [Name/Arity].

%!  declare(+Module, +Directive) is det.
declare(Module, Directive) :-
    (   declared_predicates(Directive, Indicators)
    ->  maplist(claim_predicate(Module), Indicators)
    ;   true
    ),
    run_declaration(Directive, Module).

run_declaration(op(Priority, Type, Names), Module) =>
    op(Priority, Type, Module:Names).
run_declaration(Directive, Module) =>
    once(Module:Directive).
