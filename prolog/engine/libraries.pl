/** <module> What the library has, and which parts of it are loaded ahead of time */

:- module(hornbox_libraries,
          [ preload_libraries/0,
            trust_library_index/0,
            importable/2,               % ?Indicator, ?Library
            operator_module/2,          % ?Library, ?Module
            autoloadable/2,             % ?Indicator, ?Library
            is_convenience/1,           % +Indicator
            library_module/1,           % ?Module
            near_library/2,             % +Name, -Meant
            has_own_functions/0
          ]).

:- dynamic
    library_module/1.                   % Name of a module that is, or may get, loaded

%   Loaded, but imported nowhere. None of them rewrites a program's terms.
preloaded_library(Name) :-
    (   needs_import(Name, _)
    ;   member(Name, [ lists, apply, aggregate, pairs, assoc, ordsets, yall, dicts, strings,
                       solution_sequences, error, debug, option, dif, when, random, readutil,
                       listing, json, http/json, csv, pcre, date, ugraphs, rbtrees, heaps, nb_set,
                       occurs, terms, gensym, tables, wfs, varnumbers, prolog_code, prolog_wrap,
                       backcomp, time
                     ])
    ).

%   Libraries that the autoloader leaves out, and their modules.
needs_import(clpfd, clpfd).
needs_import(clpq, clpq).
needs_import(clpr, clpr).
needs_import(clpb, clpb).
needs_import(simplex, simplex).
needs_import(dcg/basics, dcg_basics).
needs_import(dcg/high_order, dcg_high_order).

%!  preload_libraries is det.
preload_libraries :-
    forall(preloaded_library(Name), use_module(library(Name), [])),
    forall(chr_operator(Priority, Type, Name), op(Priority, Type, hornbox_chr_operators:Name)),
    tame_expansions,
    forall(module_name(Name), note_module(Name)).

%!  trust_library_index is det.
%   The autoloader would look for new libraries once a minute, and so in every view.
trust_library_index :-
    retractall('$autoload':index_checked_at(_)),
    assertz('$autoload':index_checked_at(1.0e15)).

%   Enough of them to recognise a CHR program. The compiler is too large to load for a hint.
chr_operator(1180, xfx, <=>).
chr_operator(1150, fx, chr_constraint).
chr_operator(1150, fx, chr_type).
chr_operator(1100, xfx, \).
chr_operator(1200, xfx, @).

%   A loaded library rewrites the goals of all later code, and natively these are not loaded yet.
%   yall would change what a lambda's free variables mean, and arithmetic would drop a clause with
%   a misspelt function. CLP(FD) means the same either way, and a proof should show it as written.
tame_expansions :-
    create_prolog_flag(optimise_clpfd, false, []),
    current_prolog_flag(access_level, Level),
    set_prolog_flag(access_level, system),
    forall(( clause(system:goal_expansion(_, _), _, Clause),
             clause_property(Clause, module(Library)),
             memberchk(Library, [yall, arithmetic])
           ),
           erase(Clause)),
    assertz((system:goal_expansion(Goal, Expanded) :-
                hornbox_libraries:has_own_functions,
                arithmetic:math_goal_expansion(Goal, Expanded))),
    set_prolog_flag(access_level, Level).

%!  has_own_functions is semidet.
%   A program has declared arithmetic functions.
has_own_functions :-
    arithmetic:evaluable(_, Module),
    \+ library_module(Module),
    !.

module_name(Name) :-
    current_module(Name),
    module_property(Name, class(library)).
module_name(Name) :-
    '$find_library'(user, append, 3, _, _),
    '$autoload':library_index(_, Name, _).
module_name(Name) :-
    file_below('/swipl/library', File),
    file_name_extension(Name, qlf, File).

file_below(Folder, File) :-
    directory_files(Folder, Names),
    member(Name, Names),
    (   File = Name
    ;   atomic_list_concat([Folder, Name], /, Path),
        exists_directory(Path),
        file_below(Path, File)
    ).

note_module(Name) :-
    (   library_module(Name)
    ->  true
    ;   assertz(library_module(Name))
    ).

%!  importable(?Indicator, ?Library) is nondet.
%   Library defines Indicator, but only for a program that imports it.
importable(Indicator, Library) :-
    needs_import(Library, Module),
    module_property(Module, exports(Exports)),
    member(Indicator, Exports).
importable(find_chr_constraint/1, chr).

%!  operator_module(?Library, ?Module) is nondet.
%   Module has the operators that importing Library brings.
operator_module(clpfd, clpfd).
operator_module(clpb, clpb).
operator_module(chr, hornbox_chr_operators).

%!  autoloadable(?Indicator, ?Library) is nondet.
autoloadable(Name/Arity, Library) :-
    (   ground(Name/Arity)
    ->  functor(Head, Name, Arity)
    ;   true
    ),
    '$autoload':library_index(Head, _, File),
    Head \= _:_,
    functor(Head, Name, Arity),
    file_base_name(File, Library).

%!  is_convenience(+Indicator) is semidet.
%   Natively there is no such predicate, so a program that has its own hides nothing.
is_convenience(Indicator) :-
    memberchk(Indicator, [ missing/1, rounded/3, rounded/4, shares/4, bracketed/3, in_force/2, date_plus/3, date_difference/3,
                           weekday/2, date_parts/4, time_parts/4, local_time/3, today/1, today/2, now/1 ]).

%!  near_library(+Name, -Meant) is semidet.
%   There is no library(Name), and library(Meant) is spelt nearly so, or does its job here.
near_library(Name, Meant) :-
    bare_letters(Name, Letters),
    (   memberchk(Letters-Meant, [clpz-clpfd, fd-clpfd, clp-clpfd, bounds-clpfd, clpqr-clpq, dcg-dcg/basics, regex-pcre])
    ;   member(Test, [==, dwim_match]),
        ( preloaded_library(Meant) ; library_module(Meant) ),
        bare_letters(Meant, Others),
        call(Test, Letters, Others),
        exists_source(library(Meant))
    ),
    !.

bare_letters(Name, Letters) :-
    format(string(Text), "~w", [Name]),
    string_lower(Text, Lower),
    split_string(Lower, "_-/() ", "", Parts),
    atomic_list_concat(Parts, Letters).

:- multifile hornbox_syntax_errors:library_operators/2.

hornbox_syntax_errors:library_operators(Library, Module) :-
    operator_module(Library, Module).
