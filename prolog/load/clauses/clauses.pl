/** <module> From a term as written to a clause of a memory */

:- module(hornbox_clauses,
          [ add_clause/3,               % +Module, +Term, +Origins
            new_predicate/2,            % +Module, +Indicator
            clause_module/4,            % +Default, +Term, -Module, -Plain
            clause_indicator/2,         % +Term, -Indicator
            clause_head/2,              % +Term, -Head
            is_fact/1,                  % +Term
            has_dict_access/1,          % +Term
            compilable/3                % +Module, +Term, -Clause
          ]).
:- use_module(library(apply), [maplist/2]).
:- use_module(arithmetic, [compile_again/1, compile_clause/4]).
:- use_module('../../analyse/mapping', [adapt_rule/3, compiled_inline/1]).
:- use_module('../../base/host', [refuse/3]).
:- use_module('../../memory/memories', [memory_module/2]).
:- use_module('../../base/messages', [brief_text/3]).
:- use_module('../../memory/origins', [note_origin/2]).
:- use_module('../../memory/predicates', [claim_predicate/2, own_predicate/2]).
:- use_module('../../analyse/rows', [with_row_goals/3]).
:- use_module('../../engine/attributes', [has_rules/1]).

%!  add_clause(+Module, +Term, +Origins:list) is det.
%   Adds a fact, rule or grammar rule at the end of its predicate.
add_clause(Module, Term, Origins) :-
    clause_indicator(Term, Indicator),
    (   own_predicate(Module, Indicator)
    ->  true
    ;   claim_predicate(Module, Indicator),
        new_predicate(Module, Indicator)
    ),
    compilable(Module, Term, Clause),
    compile_clause(Module, Clause, assertz, Reference),
    maplist(note_origin(Reference), Origins).

%!  new_predicate(+Module, +Indicator) is det.
%   Earlier rules of a home may have been compiled for the built-in of that name.
new_predicate(Module, Name/Arity) :-
    functor(Head, Name, Arity),
    forall(( compiled_inline(Head),
             memory_module(_, Module),
             own_predicate(Module, Caller/Count),
             functor(Calling, Caller, Count),
             has_rules(Module:Calling)
           ),
           compile_again(Module:Calling)).

%!  clause_module(+Default, +Term, -Module, -Plain) is det.
%   Term is a clause of Module, and Plain is the same with no module before it or its head.
clause_module(_, Qualifier:Term, Module, Plain), atom(Qualifier) =>
    clause_module(Qualifier, Term, Module, Plain).
clause_module(Default, Term, Module, Plain),
        compound(Term), compound_name_arguments(Term, Neck, [Left, Body]), memberchk(Neck, [:-, -->, =>, ?=>]) =>
    (   subsumes_term((_, _), Left)
    ->  Left = (Qualified, More),
        clause_module(Default, Qualified, Module, Head),
        Plain =.. [Neck, (Head, More), Body]
    ;   clause_module(Default, Left, Module, Head),
        Plain =.. [Neck, Head, Body]
    ).
clause_module(Default, Term, Module, Plain) =>
    Module-Plain = Default-Term.

%!  compilable(+Module, +Term, -Clause) is det.
%   Clause is what assertz/1 needs for Term.
compilable(Module, Term, Clause), \+ is_fact(Term), with_row_goals(Module, Term, Calling), Calling \== Term =>
    expand_dict_access(Calling, Expanded),
    adapt_rule(Module, Expanded, Clause).
compilable(Module, Term, Clause), ( Term = (_ --> _) ; Term = (_ ==> _) ) =>
    dcg_translate_rule(Term, Translated),
    compilable(Module, Translated, Clause).
compilable(_, Term, Clause), is_fact(Term) =>
    Clause = Term.
compilable(Module, Term, Clause) =>
    expand_dict_access(Term, Expanded),
    adapt_rule(Module, Expanded, Clause).

%   Turns Dict.key into calls. expand_term/2 is slow, so only the rules that need it get it.
expand_dict_access(Rule0, Rule) :-
    (   has_dict_access(Rule0)
    ->  expand_term(Rule0, Rule)
    ;   Rule = Rule0
    ).

%!  has_dict_access(+Term) is semidet.
has_dict_access(Term) :-
    compound(Term),
    (   compound_name_arity(Term, '.', 2)
    ->  true
    ;   arg(_, Term, Argument),
        compound(Argument),
        has_dict_access(Argument)
    ->  true
    ).

%!  is_fact(+Term) is semidet.
is_fact((_ :- _)) => fail.
is_fact((_ --> _)) => fail.
is_fact((_ => _)) => fail.
is_fact((_ ==> _)) => fail.
is_fact(?=>(_, _)) => fail.
is_fact(_) => true.

%!  clause_indicator(+Term, -Indicator) is det.
%   Indicator is the predicate that Term adds a clause to.
clause_indicator(Term, Name/Arity) :-
    clause_head(Term, Head),
    functor(Head, Name, Arity, _).

%!  clause_head(+Term, -Head) is det.
%   The head of a grammar rule has its two list arguments.
clause_head((Left :- _), Head) =>
    callable_head(Left, Head).
clause_head(((Left, _Guard) => _), Head) =>
    callable_head(Left, Head).
clause_head((Left => _), Head) =>
    callable_head(Left, Head).
clause_head(?=>(Left, _), Head) =>
    callable_head(Left, Head).
clause_head((Left --> _), Head) =>
    nonterminal_head(Left, Head).
clause_head((Left ==> _), Head) =>
    nonterminal_head(Left, Head).
clause_head(Fact, Head) =>
    callable_head(Fact, Head).

nonterminal_head((Nonterminal, _PushBack), Head) =>
    nonterminal_head(Nonterminal, Head).
nonterminal_head(Nonterminal, Head) =>
    callable_head(Nonterminal, Short),
    dcg_translate_rule((Short --> []), Clause),
    clause_head(Clause, Head).

callable_head(Term, _) :-
    compound(Term),
    compound_name_arity(Term, '.', 2),
    !,
    refuse(syntax, "A full stop needs a space or a new line after it; without one, it joins two terms.", []).
callable_head(Term, Head) :-
    (   callable(Term),
        \+ is_dict(Term)
    ->  Head = Term
    ;   brief_text(user, Term, Text),
        refuse(invalid_argument,
               "~w cannot be a clause or its head. Write name(Argument, …), with a lower-case name.",
               [Text])
    ).
