/** <module> What a term of a file means in the sandbox

Natively a program has the machine's paths and all module names to itself. Here its files are in a
tree of their own, and another memory may be in the same image.
*/

:- module(hornbox_translation,
          [ translated/4                % +Written, +File, +Module, -Term
          ]).
:- use_module(library(apply), [exclude/3, maplist/3]).
:- use_module(library(terms), [mapsubterms/3]).
:- use_module(clauses/clauses, [clause_indicator/2]).
:- use_module(directives, [loads_files/1]).
:- use_module('../engine/interception', [call_original/2, intercept/4]).
:- use_module('../memory/memories', [loading/2, memory_module/2, take_module/2]).
:- use_module('../memory/origins', [is_own_file/1]).
:- use_module('../memory/predicates', [make_room_for/2, own_predicate/2]).
:- use_module('../memory/aliases').

%!  translated(+Written, +File, +Module, -Term) is det.
translated(Written, File, Module, Term) :-
    loading(Home, Manner),
    !,
    (   Manner == program
    ->  check_program_term(Written, Module)
    ;   true
    ),
    (   subsumes_term((:- _), Written)
    ->  Written = (:- Given),
        with_tree_paths(Given, File, Placed),
        eagerly(Placed, Directive),
        (   has_own_names(Home)
        ->  mapsubterms(own_qualified(Home), (:- Directive), Term)
        ;   Term = (:- Directive)
        )
    ;   has_own_names(Home)
    ->  own_head(Home, Written, Term)
    ;   Term = Written
    ).

check_program_term(Term, Module) :-
    (   is_list(Term),
        Term \== []
    ->  clause_indicator(Term, Indicator),
        make_room_for(Module, Indicator)
    ;   qualifiers(Term, Names),
        reach_named(Names),
        seal_unknown(Names)
    ).

%   A file that is loaded only at the first call would not be in the store by then.
eagerly(autoload(File), Directive), \+ subsumes_term(library(_), File) =>
    Directive = use_module(File).
eagerly(autoload(File, Imports), Directive), \+ subsumes_term(library(_), File) =>
    Directive = use_module(File, Imports).
eagerly(Given, Directive) =>
    Directive = Given.

with_tree_paths(Given, File, Directive) :-
    (   loads_files(Given),
        tree_of(File, Tree)
    ->  (   is_list(Given)
        ->  in_tree(Tree, Given, Directive)
        ;   Given =.. [Name, Files|Options],
            in_tree(Tree, Files, Placed),
            Directive =.. [Name, Placed|Options]
        )
    ;   Directive = Given
    ).

tree_of(File, Tree) :-
    atomic_list_concat(['', Top, Name|_], /, File),
    memberchk(Top, [files, program]),
    atomic_list_concat(['', Top, Name], /, Tree).

in_tree(Tree, Files, Placed), is_list(Files) =>
    maplist(in_tree(Tree), Files, Placed).
in_tree(Tree, Path, Placed), ( atom(Path) ; string(Path) ), sub_atom(Path, 0, _, _, /), is_own_file(Path) =>
    atom_concat(Tree, Path, Placed).
in_tree(_, Other, Placed) =>
    Placed = Other.

own_qualified(Home, Name:Inner0, Module:Inner) :-
    atom(Name),
    \+ ( memberchk(Inner0, [file_search_path(_, _), file_search_path/2]), Name == user ),
    own_qualifier(Home, Name, Module),
    mapsubterms(own_qualified(Home), Inner0, Inner).

own_head(Home, Name:Inner, Term), atom(Name) =>
    own_qualifier(Home, Name, Module),
    Term = Module:Inner.
own_head(Home, Rule, Term),
        compound(Rule), compound_name_arguments(Rule, Neck, [Left, Body]), memberchk(Neck, [:-, -->, =>, ',']) =>
    own_head(Home, Left, Head),
    Term =.. [Neck, Head, Body].
own_head(_, Written, Term) =>
    Term = Written.

%   Module and Exports are what the header of a user's file will declare.
header(Name, Public, Module, Exports) :-
    loading(Home, Manner),
    !,
    (   own_qualifier(Home, Name, Name),
        is_taken(Name, Home)
    ->  rename_module(Home, Name, Module)
    ;   own_qualifier(Home, Name, Module),
        give_up_alias(Module)
    ),
    (   Manner == program,
        nb_current(hornbox_program, File),
        source_location(File, _),
        is_list(Public)
    ->  exclude(joins_memory(Home), Public, Exports)
    ;   Exports = Public
    ).

is_taken(Name, Home) :-
    Home \== user,
    alias(Name, Name),
    \+ memory_module(Name, Home).
% Every image has the common libraries, where a native process would not have loaded them.
is_taken(Name, _) :-
    current_module(Name),
    module_property(Name, file(File)),
    \+ is_own_file(File).

joins_memory(Home, Export) :-
    ground(Export),
    own_predicate(Home, Export).

start_module(Closure, Name, Public, State, Options) :-
    header(Name, Public, Module, Exports),
    call_original(Closure, [Module, Exports, State, Options]),
    once(loading(Home, _)),
    take_module(Module, Home).

is_ours :-
    loading(_, _),
    source_location(File, _),
    is_own_file(File).

:- intercept(step(start_module(Name, Public, State, Options)), Closure, Original,
             (   hornbox_translation:is_ours
             ->  hornbox_translation:start_module(Closure, Name, Public, State, Options)
             ;   Original
             )).
% Natively this is an error, and the file's predicates would be missing from every answer.
:- intercept(step(start_plain_file(File, Term, State, Options)), Closure, Original,
             (   hornbox_translation:is_ours,
                 lists:selectchk(must_be_module(true), Options, Others)
             ->  hornbox_interception:call_original(Closure, [File, Term, State, Others])
             ;   Original
             )).
